"""What the environments share when they reset: the options, and copies that have no seed."""

import os
import warnings
from collections.abc import Mapping
from typing import Any

from mutant_env.errors import InputError, suggest


def start_position(options: Mapping[str, Any] | None) -> Any:
    """The position to start from, or None."""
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

    Its random numbers came along, so each copy would deal the same cards as the others.
    """

    def __init__(self) -> None:
        self.seeded = False
        self._process: int | None = os.getpid()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_process": None}

    def needs_entropy(self) -> bool:
        """True once in each such copy."""
        if self.seeded or self._process == os.getpid():
            return False
        self._process = os.getpid()
        return True

    def renew(self, env: Any) -> bool:
        """The same for a Gymnasium environment, which is given the entropy too."""
        # Gymnasium notes a seed of -1 when the user sets `np_random`.
        if renewed := self.needs_entropy() and env.np_random_seed != -1:
            env._np_random = None
        return renewed
