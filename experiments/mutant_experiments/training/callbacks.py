"""What a training tells its caller after each update."""

from collections.abc import Callable
from dataclasses import dataclass, field

from mutant_agents.networks.agent import NetworkAgent


@dataclass(frozen=True)
class Progress:
    # Both count from the start of the run, also after resuming.
    steps: int
    seconds: float
    # The share of the run that is done.
    done: float
    # What TensorBoard gets for this update, by the curves' names.
    figures: dict[str, float]
    # It plays the weights of this moment.
    agent: NetworkAgent = field(repr=False)


# Returning False stops the training.
Callback = Callable[[Progress], bool | None]
