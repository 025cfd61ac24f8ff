"""Random numbers for compiled code: SplitMix64, whose whole state is one integer."""

import numpy as np

from mutant_env.arrays import Bits, Ints
from mutant_env.jit.compiling import compiled, helper

# A stream moves on by adding this.
GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


@helper
def mix64(bits: Bits) -> Bits:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def fold_in(seed: Bits, label: int) -> Bits:
    """Random bits that depend on both arguments; each label gives unrelated bits."""
    return mix64(mix64(np.uint64(seed) + GOLDEN_GAMMA) + np.uint64(label) * GOLDEN_GAMMA)


@helper
def random_below(bits: Bits, count: int) -> int:
    """A number from 0 to count - 1."""
    return int(np.int64(((bits >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)))


@helper
def uniform(bits: Bits) -> float:
    """A number strictly between 0 and 1."""
    return (float(bits >> np.uint64(12)) + 0.5) / 2.0**52


@compiled
def decision_seed(deal: int, seat: int, decision: int) -> int:
    """The seed that a runner gives to the agent that makes this decision."""
    # Each half can be run backwards to the deal, and so to the deck. Their mixture cannot.
    one = fold_in(fold_in(deal, -1 - seat), decision)
    other = fold_in(fold_in(deal, -101 - seat), decision)
    return int(np.int64((one ^ other) >> np.uint64(1)))


@compiled
def fill_decision_seeds(rows: Ints, deals: Ints, seats: Ints, decisions: Ints, seeds: Ints) -> None:
    for index, row in enumerate(rows):
        seeds[index] = decision_seed(deals[row], seats[row], decisions[row])
