"""Whether a ruling matters: the same deals, with the ruling turned round."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mutant_env import Rules
from mutant_env.arrays import Records
from mutant_env.switches import changed_switches, switches_text
from mutant_experiments.config.rule_files import Variant
from mutant_experiments.stats.intervals import ERROR, Estimate, paired_difference
from mutant_experiments.studies.explain.mechanics import shares_with_draws

QUESTIONS = {
    "make_uses_all_fev": "whether a mutant empties the vat",
    "patch_saves_fev": "whether a patch saves the FEV",
    "patch_stops_attacker": "whether a patch stops the attacker",
    "draw_on_full_hand": "whether a full hand draws",
}
# A player would not notice less: of a seat's wins, and of a game's length.
MIN_WIN_RATE_EFFECT, MIN_LENGTH_EFFECT = 0.01, 0.03
# A rule is called dead only if its intervals leave less than this many times as much possible.
DEAD_FACTOR = 3


def turned(rules: Rules) -> dict[str, Variant]:
    """By the switch."""
    found = {}
    for switch in QUESTIONS:
        other = {switch: not getattr(rules, switch)}
        found[switch] = Variant(switches_text(other), Rules(**changed_switches(rules) | other))
    return found


@dataclass(frozen=True)
class RulingEffect:
    switch: str
    variant: str
    # The change for the side that it moves most, and in the length as a share of it.
    side: Estimate
    length: Estimate
    # The deals that were played both ways, and those that got another winner or length.
    games: int
    changed: int

    @classmethod
    def of(cls, switch: str, variant: Variant, new: Records, old: Records) -> Self:
        """The intervals hold together for all sides, the length, and all rulings."""
        sides, games = variant.rules.side_count, min(len(new), len(old))
        error = ERROR / (sides + 1) / len(QUESTIONS)
        after, before = (shares_with_draws(each[:games], sides).T for each in (new, old))
        moves = [paired_difference(a, b, error) for a, b in zip(after, before, strict=True)]
        longer, rounds = (each["rounds"][:games].astype(np.float64) for each in (new, old))
        length = paired_difference(longer, rounds, error).times(1 / float(rounds.mean()))
        side = max(moves, key=lambda each: round(abs(each.value), 9))
        side = Estimate(side.value, max(side.low, -1.0), min(side.high, 1.0))
        changed = int(((after != before).any(axis=0) | (longer != rounds)).sum())
        return cls(switch, variant.name, side, length, games, changed)

    @property
    def matters(self) -> bool:
        figures = (self.side, MIN_WIN_RATE_EFFECT), (self.length, MIN_LENGTH_EFFECT)
        return any(each.sign and abs(each.value) >= least for each, least in figures)

    @property
    def dead(self) -> bool:
        figures = (self.side, MIN_WIN_RATE_EFFECT), (self.length, MIN_LENGTH_EFFECT)
        small = all(max(-each.low, each.high) < DEAD_FACTOR * least for each, least in figures)
        return small and not self.matters

    def row(self) -> dict[str, Any]:
        """In percentage points, and in percent."""
        seat, length = (
            self.side.times(100).columns("seat"),
            self.length.times(100).columns("length"),
        )
        verdict = {"name": self.switch, "matters": self.matters, "dead": self.dead}
        return verdict | seat | length | {"games": self.games, "changed": self.changed}
