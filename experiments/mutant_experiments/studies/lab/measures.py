"""How the games go: their length, and whatever else the game counts."""

import math

import numpy as np

from mutant_env.arrays import Doubles, Records
from mutant_env.protocol import GameRules, Measure
from mutant_experiments.stats.intervals import Estimate, wilson

_Z = 1.96
COMMON = (
    Measure("rounds", "Rounds a game", "rounds"),
    Measure("unfinished", "Unfinished games", "unfinished", share=True),
    Measure("shared_wins", "Shared wins", "shared", "finished", share=True),
)


def measures_of(rules: GameRules) -> tuple[Measure, ...]:
    return COMMON + rules.measures


def by_topic(rules: GameRules) -> dict[str, list[Measure]]:
    """The common topic comes last."""
    topics = dict.fromkeys(each.topic for each in rules.measures + COMMON)
    return {topic: [m for m in measures_of(rules) if m.topic == topic] for topic in topics}


def measure(rules: GameRules, outcomes: Records) -> dict[str, Estimate]:
    """By name, with plain 95% intervals. A share of something that never happened is left out."""
    found = {}
    for each in measures_of(rules):
        count, per = _column(outcomes, each.total), _column(outcomes, each.per)
        if per.any():
            found[each.name] = ratio(count, per, each.share)
    return found


def _column(outcomes: Records, name: str) -> Doubles:
    sides = np.bitwise_count(outcomes["winners"])
    flags = {
        "games": sides >= 0,
        "unfinished": sides == 0,
        "finished": sides > 0,
        "shared": sides > 1,
    }
    return np.asarray(flags[name] if name in flags else outcomes[name], np.float64)


def ratio(count: Doubles, per: Doubles, share: bool, z: float = _Z) -> Estimate:
    """The game is the unit: a game's pushes are not independent of each other."""
    value = float(count.sum() / per.sum())
    error = math.sqrt(float(((count - value * per) ** 2).sum())) / float(per.sum())
    if not share:
        return Estimate(value, max(value - z * error, 0.0), value + z * error)
    effective = value * (1 - value) / error**2 if error > 1e-12 else np.count_nonzero(per)
    return Estimate(value, *wilson(value, float(effective), z))
