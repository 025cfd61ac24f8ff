"""TensorBoard's event file, written so that a full disk stops the training cleanly.

The stock writer works in a thread, which then dies with a traceback and leaves half a record.
"""

import io
import os
import time
import uuid
import warnings
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.summary.writer.record_writer import RecordWriter

from mutant_env.files import write_file


class CurveWriter:
    def __init__(self, folder: Path, steps: int = 0) -> None:
        """`steps` is where the run goes on. TensorBoard drops what a stopped run logged later."""
        self._path = folder / f"events.out.tfevents.{time.time():.6f}.{uuid.uuid4().hex[:8]}"
        version = Event(wall_time=time.time(), file_version="brain.Event:2")
        start = Event(
            wall_time=time.time(), step=steps + 1, session_log={"status": SessionLog.START}
        )
        # Twice, since TensorBoard ignores a run's first start, and version 0.1 wrote none.
        write_file(self._path, _record(version) + 2 * _record(start))

    def write(self, figures: dict[str, float], step: int) -> None:
        event = Event(wall_time=time.time(), step=step)
        for name, value in sorted(figures.items()):
            event.summary.value.add(tag=name, simple_value=float(value))
        # Appended, since a running TensorBoard would not follow a file that is replaced.
        whole = self._path.stat().st_size
        try:
            with self._path.open("ab") as file:
                file.write(_record(event))
        except PermissionError:
            warnings.warn(f"cannot add to {self._path}, so its curves have a gap", stacklevel=2)
        except OSError as error:
            os.truncate(self._path, whole)
            error.filename = str(self._path)
            raise


def _record(event: Any) -> bytes:
    buffer = io.BytesIO()
    RecordWriter(buffer).write(event.SerializeToString())
    return buffer.getvalue()
