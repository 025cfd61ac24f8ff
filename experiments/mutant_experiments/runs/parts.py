"""Storing parts: the chunks of games that workers play, and that an interrupted run keeps."""

import io
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from mutant_env.arrays import Bools, Records
from mutant_env.atomic_files import write_file


class PartStore(ABC):
    """The finished parts of one contest, on disk and in memory.

    Parts lie under the digest of the agents' code and weights, so a changed agent's old games
    are neither mixed with its new ones nor lost.
    """

    def __init__(self, folder: Path, digest: str, parts: list[range], dtype: np.dtype[np.void]):
        self._parts_folder = folder / "parts" / digest
        self._parts = parts
        # An outcome for each game, and whether that game has been played.
        self.records = np.zeros(parts[-1].stop, dtype)
        self.filled: Bools = np.zeros(parts[-1].stop, np.bool_)

    @abstractmethod
    def add(self, part: int, result: Any) -> None:
        """Save the result of playing a part."""

    @abstractmethod
    def read(self, part: int) -> bool:
        """Load a part, and return whether it was there. A damaged part counts as missing."""

    def _fill(self, part: int, records: Records) -> None:
        rows = slice(self._parts[part].start, self._parts[part].stop)
        self.records[rows] = records
        self.filled[rows] = True


class OutcomeStore(PartStore):
    """Keeps only outcomes, as .npy files, since playing a part again gives the same games."""

    def __init__(
        self,
        folder: Path,
        digest: str,
        parts: list[range],
        dtype: np.dtype[np.void],
        is_valid: Callable[[Records], bool],
    ) -> None:
        super().__init__(folder, digest, parts, dtype)
        self._is_valid = is_valid

    def add(self, part: int, result: Records) -> None:
        """Save a part's outcomes."""
        write_file(self._path(part), _as_npy(result))
        self._fill(part, result)

    def read(self, part: int) -> bool:
        """Load a part's outcomes, and return whether they were there and valid."""
        zeros = np.zeros(len(self._parts[part]), self.records.dtype)
        # The header is compared, never parsed, so it cannot ask for more memory than a part has.
        expected_file = _as_npy(zeros)
        header = expected_file[: -zeros.nbytes]
        try:
            with self._path(part).open("rb") as file:
                content = file.read(len(expected_file) + 1)
        except OSError:
            return False
        if len(content) != len(expected_file) or not content.startswith(header):
            return False
        outcomes = np.frombuffer(content, zeros.dtype, offset=len(header))
        if not self._is_valid(outcomes):
            return False
        self._fill(part, outcomes)
        return True

    def _path(self, part: int) -> Path:
        return self._parts_folder / f"{part:06}.npy"


def warn_if_agents_changed(folder: Path, digest: str) -> None:
    """Warn if the folder holds parts, but none that these agents played."""
    if not (folder / "parts" / digest).exists() and any(folder.glob("parts/*/[0-9]*")):
        message = (
            "an agent or one of its files has changed, or an older release recorded too little "
            f"of it to tell, so the games in {folder} are played again"
        )
        warnings.warn(message, stacklevel=2)


def _as_npy(records: Records) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, records, allow_pickle=False)
    return buffer.getvalue()
