"""Deals: the seeds of games. `Game(rules, seed=deal)` always has the same chance events.

Training, evaluation and the benchmark suite take their deals from disjoint ranges, so that no
agent is tested on a deal that it trained on. All stay below 10^15, so that spreadsheets and
JavaScript keep every digit.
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
    """Return the seed as an int from 0 to `MAX_SEED`, or else raise `InputError`."""
    return check_integer("seed", seed, 0, MAX_SEED)


def deal_numbers(deal_range: range, seed: int, game_numbers: Ints) -> Ints:
    """Look up games' deals in the endless series that a seed picks from a range.

    Args:
        deal_range: `TRAINING`, `EVALUATION` or `SUITE`.
        seed: Sets where in the range the series starts. From there it counts up, and wraps round.
        game_numbers: The places in the series, from 0.

    Returns:
        A deal for each game number.
    """
    # Hashed, so that seeds 0 and 1 share no deals.
    digest = hashlib.sha256(str(check_seed(seed)).encode()).digest()
    offset = int.from_bytes(digest[:8]) % len(deal_range)
    return np.asarray(deal_range.start + (offset + game_numbers) % len(deal_range), dtype=np.int64)


def random_deal(rng: np.random.Generator) -> int:
    """Draw a training deal."""
    return int(rng.integers(TRAINING.start, TRAINING.stop))
