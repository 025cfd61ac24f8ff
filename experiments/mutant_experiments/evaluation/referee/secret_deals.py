"""Deals and seeds that follow from a key, which no agent is given."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mutant_env.arrays import Ints
from mutant_env.atomic_files import write_file
from mutant_env.parsing.input_files import read_text
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.runs.folders import DamagedRunError

KEY_FILE = "secret.key"


@dataclass(frozen=True)
class SecretSchedule(Schedule):
    """A schedule whose deals follow from a secret key.

    Each game has a deal of its own, since an agent could remember a deal from another seat.
    """

    key: bytes = b""

    def deal_numbers(self, games: Ints) -> Ints:
        """Return the deal of each of these games."""
        return np.array([secret_deal(self.key, self.pool, n) for n in games.tolist()], np.int64)


def secret_deal(key: bytes, pool: range, number: int, purpose: bytes = b"deal") -> int:
    """Pick a deal from `pool` by the key and a game's number. Each `purpose` has other deals."""
    return pool[_keyed_hash(key, purpose, number) % len(pool)]


def scramble_seed(key: bytes, seed: int) -> int:
    """Hash a seed with the key, or return it as it is if there is no key.

    A decision's seed follows from its deal, which an agent could find by a search through deals.
    """
    return _keyed_hash(key, b"seed", seed) if key else seed


def _keyed_hash(key: bytes, purpose: bytes, number: int) -> int:
    """Return 63 bits that tell nothing of the key or the number."""
    digest = hashlib.blake2b(number.to_bytes(8), digest_size=8, key=key, person=purpose).digest()
    return int.from_bytes(digest) >> 1


def load_or_create_key(folder: Path) -> bytes:
    """Return a run's secret key. A new run draws one, and a resumed run reads it.

    Raises:
        DamagedRunError: The run has begun, and its key is missing or damaged.
    """
    path = folder / KEY_FILE
    if not path.exists() and not (folder / "parts").exists():
        write_file(path, secrets.token_hex(32) + "\n")
        path.chmod(0o600)
    text = read_text(path).strip() if path.exists() else ""
    if not re.fullmatch("[0-9a-f]{64}", text):
        raise DamagedRunError(f"{path} is missing or damaged, so the run's deals are lost")
    return bytes.fromhex(text)
