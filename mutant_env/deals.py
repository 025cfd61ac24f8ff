"""Deal numbers. A deal fixes the deck and the mixes: `Game(rules, seed=deal)` plays it.

Training, tournaments and the suite draw from ranges that do not meet. All stay below 10^15, so
that spreadsheets and JavaScript keep every digit.
"""

import hashlib

import numpy as np

from mutant_env.arrays import Ints
from mutant_env.errors import check_integer

MAX_SEED = 2**63 - 1

TRAINING = range(10**14)
EVALUATION = range(10**14, 9 * 10**14)
SUITE = range(9 * 10**14, 10**15)


def check_seed(seed: int) -> int:
    return check_integer("seed", seed, 0, MAX_SEED)


def deal_numbers(pool: range, seed: int, numbers: Ints) -> Ints:
    """The deals with these ordinal numbers in the series that `seed` picks from `pool`."""
    # Hashed, so that seeds 0 and 1 share no deals.
    digest = hashlib.sha256(str(check_seed(seed)).encode()).digest()
    first = int.from_bytes(digest[:8]) % len(pool)
    return np.asarray(pool.start + (first + numbers) % len(pool), dtype=np.int64)


def random_deal(generator: np.random.Generator) -> int:
    return int(generator.integers(TRAINING.start, TRAINING.stop))
