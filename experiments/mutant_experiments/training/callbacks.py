"""The argument and the type of the callback that `train` calls after each update."""

from collections.abc import Callable
from dataclasses import dataclass, field

from mutant_env import Agent


@dataclass(frozen=True)
class Progress:
    """The state of a training after an update or a report, as `train` passes it to its callback.

    Attributes:
        steps: The learner's decisions since the start of the run, also after resuming.
        seconds: The time spent on training since the start of the run, also after resuming.
        done: The fraction of the run that is done, from 0 to 1.
        figures: The metrics that TensorBoard gets for this update, by the curves' names.
        agent: An agent that plays the weights of this moment.
    """

    steps: int
    seconds: float
    done: float
    figures: dict[str, float]
    agent: Agent = field(repr=False)


# Returning False stops the training.
Callback = Callable[[Progress], bool | None]
