"""What each effect of an edition does: how often it happens, and the same deals without it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mutant_env import Rules
from mutant_env.arrays import Doubles, Records
from mutant_env.switches import changed_switches
from mutant_experiments.config.figures import (
    PACE_FIGURES,
    Figure,
    Source,
    distinct_effect_names,
    game_figures,
)
from mutant_experiments.config.variants import Variant
from mutant_experiments.stats.intervals import ALPHA, Estimate, paired_difference
from mutant_experiments.studies.balance.analysis.figure_changes import FigureChange
from mutant_experiments.studies.balance.metrics.measures import column, ratio_estimate
from mutant_experiments.studies.explain.rulings import RulingEffect

# What became of an effect. The first four are the ways in which it can be dead.
NEVER_REACHED = "never reached"
NEVER_MET = "conditions never hold"
NEVER_ACTS = "never does anything"
NO_CHANGE = "no detectable change"
MATTERS = "matters"
UNDECIDED = "too few games"
_DEAD = (NEVER_REACHED, NEVER_MET, NEVER_ACTS, NO_CHANGE)
# If so many deals all end alike without an effect, it changes under 3% of them, at 95% confidence.
_UNCHANGED_GAMES = 100
_TALLY_FIGURES = [
    figure for figure in game_figures(Rules.game).values() if figure.source == Source.TALLY
]


def variants_without(rules: Rules) -> list[Variant]:
    """Return, for each effect in turn, the rules without it."""
    variants = []
    for index, name in enumerate(distinct_effect_names(rules)):
        others = rules.effects[:index] + rules.effects[index + 1 :]
        without = Rules(**changed_switches(rules) | {"effects": others})
        variants.append(Variant(f"without {name}", without))
    return variants


@dataclass(frozen=True)
class PlayedGames:
    """The games of one set of rules: all their outcomes, and the traces of the first."""

    outcomes: Records
    traces: Records


@dataclass(frozen=True)
class EffectResult:
    """How often one effect happens, and what changes without it.

    Attributes:
        name: What reports call the effect.
        reached: How often its event comes up in a game.
        met: How often its conditions then hold.
        uses: How often it then does something.
        games_with_use: The share of games in which it does something at all.
        removal: What taking it out does to the win rates and the length.
        changes: What taking it out does to each figure. `old` is with the effect.
    """

    name: str
    reached: Estimate
    met: Estimate
    uses: Estimate
    games_with_use: Estimate
    removal: RulingEffect
    changes: list[FigureChange]

    @classmethod
    def from_games(cls, rules: Rules, index: int, old: PlayedGames, new: PlayedGames) -> Self:
        """Compare the `old` games, under the rules as they are, with those without one effect.

        By Bonferroni's correction, the intervals of the changes hold together for all sides,
        figures and effects.
        """
        games = np.ones(len(old.outcomes))
        reached, met, uses = (
            column(old.outcomes, f"effect_{index}_{count}") for count in ("reached", "met", "acted")
        )
        comparisons = rules.side_count + 1 + len(_TALLY_FIGURES) + len(PACE_FIGURES)
        alpha = ALPHA / comparisons / len(rules.effects)
        changes = [
            *(_paired_change(each, new.outcomes, old.outcomes, alpha) for each in _TALLY_FIGURES),
            *(_paired_change(each, new.traces, old.traces, alpha) for each in PACE_FIGURES),
        ]
        name, without = distinct_effect_names(rules)[index], variants_without(rules)[index]
        return cls(
            name=name,
            reached=ratio_estimate(reached, games, share=False),
            met=ratio_estimate(met, games, share=False),
            uses=ratio_estimate(uses, games, share=False),
            games_with_use=ratio_estimate(np.minimum(uses, 1), games, share=True),
            removal=RulingEffect.from_outcomes(name, without, new.outcomes, old.outcomes, alpha),
            changes=[change for change in changes if change],
        )

    @property
    def status(self) -> str:
        """Whether the effect matters, or in which way it is dead, or that the games cannot tell."""
        counts = {NEVER_REACHED: self.reached, NEVER_MET: self.met, NEVER_ACTS: self.uses}
        for status, count in counts.items():
            if count.value == 0:
                return status
        if self.removal.matters or any(change.noticeable for change in self.changes):
            return MATTERS
        same_games = not self.removal.changed and self.removal.games >= _UNCHANGED_GAMES
        return NO_CHANGE if same_games or self.removal.dead else UNDECIDED

    @property
    def dead(self) -> bool:
        """Whether it did nothing in any game, or nothing that these games can detect."""
        return self.status in _DEAD

    def row(self) -> dict[str, Any]:
        """Return a row of effects.csv. The changes are those of rulings.csv, without the effect."""
        verdict = {"name": self.name, "status": self.status, "dead": self.dead}
        counts = {"reached": self.reached.value, "conditions_met": self.met.value}
        counts |= self.uses.columns("uses") | self.games_with_use.columns("games_with_use")
        return verdict | counts | {"side": self.removal.moved_side} | self.removal.changes()


def _paired_change(figure: Figure, new: Records, old: Records, alpha: float) -> FigureChange | None:
    """Estimate a figure's change on the deals that both have, unless one has no such figure."""
    games = min(len(new), len(old))
    new_values, old_values = (_per_game(figure, records[:games]) for records in (new, old))
    if new_values is None or old_values is None:
        return None
    change = paired_difference(new_values, old_values, alpha)
    return FigureChange(figure, float(old_values.mean()), float(new_values.mean()), change)


def _per_game(figure: Figure, records: Records) -> Doubles | None:
    """Linearise a ratio of totals into a value for each game, whose mean is the ratio.

    This is the delta method. The values have the ratio's variance, so deals can be paired.
    """
    numerators, denominators = column(records, figure.total), column(records, figure.per)
    if not denominators.any():
        return None
    ratio = numerators.sum() / denominators.sum()
    return np.asarray(ratio + (numerators - ratio * denominators) / denominators.mean())
