"""Random numbers for compiled code: SplitMix64, whose whole state is one integer.

See Steele, Lea and Flood (2014), "Fast splittable pseudorandom number generators".
"""

import numpy as np

from mutant_env.arrays import Bits, Ints
from mutant_env.jit.compiling import compiled, helper

# A generator's state advances by adding this.
GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


@helper
def mix64(bits: Bits) -> Bits:
    """Turn a generator's state into 64 random bits. This is SplitMix64's output function."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def fold_in(seed: Bits, label: int) -> Bits:
    """Derive 64 random bits from a seed and a label. Each label gives unrelated bits."""
    return mix64(mix64(np.uint64(seed) + GOLDEN_GAMMA) + np.uint64(label) * GOLDEN_GAMMA)


@helper
def random_below(bits: Bits, count: int) -> int:
    """Map random bits to an integer from 0 to count - 1."""
    return int(np.int64(((bits >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)))


@helper
def uniform(bits: Bits) -> float:
    """Map random bits to a float strictly between 0 and 1."""
    return (float(bits >> np.uint64(12)) + 0.5) / 2.0**52


@compiled
def decision_seed(deal: int, seat: int, decision: int) -> int:
    """Compute the seed that a seat's agent gets after `decision` moves of a deal."""
    # An agent could invert either hash to find the deal, and so the deck, but not their XOR.
    first_hash = fold_in(fold_in(deal, -1 - seat), decision)
    second_hash = fold_in(fold_in(deal, -101 - seat), decision)
    return int(np.int64((first_hash ^ second_hash) >> np.uint64(1)))


@compiled
def fill_decision_seeds(rows: Ints, deals: Ints, seats: Ints, decisions: Ints, seeds: Ints) -> None:
    """Write the `decision_seed` of `rows[i]` to `seeds[i]`. The other arrays are indexed by row."""
    for index, row in enumerate(rows):
        seeds[index] = decision_seed(deals[row], seats[row], decisions[row])
