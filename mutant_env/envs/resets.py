"""What the environments share when they reset: the options, and copies that have no seed."""

import os
import warnings
from collections.abc import Mapping
from typing import Any

from mutant_env.errors import InputError, suggest


def start_position(options: Mapping[str, Any] | None) -> Any:
    """Return the position in `reset`'s options, or None. Unknown options get a warning."""
    if not options:
        return None
    if not isinstance(options, Mapping):
        raise InputError(f"reset options must be a dict, not {options!r:.80}")
    # PettingZoo's checker passes {"options": 1}, and Minari's collector passes its own option on.
    for key in sorted(map(str, options.keys() - {"position", "options", "minari_autoseed"})):
        hint = suggest(key, ["position"])
        warnings.warn(f"reset ignores the unknown option {key!r:.80}; {hint}", stacklevel=3)
    return options.get("position")


class CopyDetector:
    """Notices that an environment without a seed was copied, unpickled or forked.

    Its generator came along, so each copy would deal the same cards as the others.

    Attributes:
        seeded: Whether the user gave a seed. A copy is then meant to deal the same.
    """

    def __init__(self) -> None:
        self.seeded = False
        self._process_id: int | None = os.getpid()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_process_id": None}

    def needs_entropy(self) -> bool:
        """Return True at the first call in each unseeded copy, and False otherwise."""
        if self.seeded or self._process_id == os.getpid():
            return False
        self._process_id = os.getpid()
        return True

    def reseed_if_copied(self, env: Any) -> bool:
        """Give a Gymnasium environment fresh entropy if it needs any, and tell whether it did."""
        # Gymnasium notes a seed of -1 when the user sets `np_random`.
        if not self.needs_entropy() or env.np_random_seed == -1:
            return False
        env._np_random = None  # Gymnasium makes a new generator when it next needs one.
        return True
