"""A training's TensorBoard curves."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

# Takes the metrics by name, and the step that they belong to.
WriteMetrics = Callable[[dict[str, float], int], None]


@contextlib.contextmanager
def curve_writer(folder: Path, steps: int) -> Iterator[WriteMetrics]:
    """Open an event file for a run that has done `steps` so far.

    TensorBoard drops what a stopped run logged after that step.
    """
    with SummaryWriter(folder, purge_step=steps + 1) as writer:

        def write(metrics: dict[str, float], step: int) -> None:
            for name, value in sorted(metrics.items()):
                writer.add_scalar(name, value, step)
            writer.flush()

        yield write
