"""Whether a ruling matters: the same deals, with the ruling turned round."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mutant_env import Rules
from mutant_env.arrays import Records
from mutant_env.switches import changed_switches, switches_text
from mutant_experiments.config.variants import Variant
from mutant_experiments.stats.intervals import ALPHA, Estimate, paired_difference
from mutant_experiments.studies.balance.running.mechanics import shares_with_draws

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


def flipped_variants(rules: Rules) -> dict[str, Variant]:
    """Return, by each ruling's switch, the rules with that ruling turned round."""
    variants = {}
    for switch in QUESTIONS:
        flipped = {switch: not getattr(rules, switch)}
        variants[switch] = Variant(
            switches_text(flipped), Rules(**changed_switches(rules) | flipped)
        )
    return variants


@dataclass(frozen=True)
class RulingEffect:
    """What turning one ruling round does, on the same deals.

    Attributes:
        switch: The ruling's switch.
        variant: The name of the rules with the switch flipped.
        moved_side: The side whose win rate it moves most.
        side: The change in that win rate.
        length: The change in the mean rounds, as a share of them.
        games: The deals that were played both ways.
        changed: The deals that got another winner or length.
    """

    switch: str
    variant: str
    moved_side: int
    side: Estimate
    length: Estimate
    games: int
    changed: int

    @classmethod
    def from_outcomes(
        cls, switch: str, variant: Variant, new: Records, old: Records, alpha: float | None = None
    ) -> Self:
        """Compare the `new` outcomes, with the ruling turned round, with the `old` ones.

        `alpha` is the significance level of each interval. By default it has Bonferroni's
        correction, so that they hold together for all sides, the length, and all rulings.
        """
        sides, games = variant.rules.side_count, min(len(new), len(old))
        alpha = alpha or ALPHA / (sides + 1) / len(QUESTIONS)
        after, before = (shares_with_draws(values[:games], sides).T for values in (new, old))
        changes = [
            paired_difference(new_shares, old_shares, alpha)
            for new_shares, old_shares in zip(after, before, strict=True)
        ]
        new_rounds, old_rounds = (
            values["rounds"][:games].astype(np.float64) for values in (new, old)
        )
        length = paired_difference(new_rounds, old_rounds, alpha).times(
            1 / float(old_rounds.mean())
        )
        length = Estimate(length.value, max(length.low, -1.0), length.high)
        moved_side = max(range(sides), key=lambda side: round(abs(changes[side].value), 9))
        side = changes[moved_side]
        side = Estimate(side.value, max(side.low, -1.0), min(side.high, 1.0))
        changed = int(((after != before).any(axis=0) | (new_rounds != old_rounds)).sum())
        return cls(switch, variant.name, moved_side, side, length, games, changed)

    @property
    def matters(self) -> bool:
        """Whether a change in a win rate or in the length is both significant and noticeable."""
        figures = (self.side, MIN_WIN_RATE_EFFECT), (self.length, MIN_LENGTH_EFFECT)
        return any(effect.sign and abs(effect.value) >= threshold for effect, threshold in figures)

    @property
    def dead(self) -> bool:
        """Whether it does not matter, and the intervals also rule out a large change."""
        figures = (self.side, MIN_WIN_RATE_EFFECT), (self.length, MIN_LENGTH_EFFECT)
        small = all(
            max(-effect.low, effect.high) < DEAD_FACTOR * threshold for effect, threshold in figures
        )
        return small and not self.matters

    def changes(self) -> dict[str, Any]:
        """Return table columns, in percentage points for the seat and in percent for the length."""
        columns = self.side.times(100).columns("seat") | self.length.times(100).columns("length")
        return columns | {"games": self.games, "changed": self.changed}

    def row(self) -> dict[str, Any]:
        """Return a row of rulings.csv."""
        return {"name": self.switch, "matters": self.matters, "dead": self.dead} | self.changes()
