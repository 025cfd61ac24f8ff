"""From an explanation's games to its estimates, and which of those are significant."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from mutant_env import Rules
from mutant_env.arrays import Records
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.stats.rankings import Ranking
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.metrics.measures import ratio_estimate
from mutant_experiments.studies.balance.metrics.pace import Pace
from mutant_experiments.studies.balance.running.mechanics import (
    MECHANICS,
    Mechanic,
    MechanicWorth,
    win_rate_loss,
)
from mutant_experiments.studies.balance.running.practice_plan import FirstLook
from mutant_experiments.studies.balance.running.replayed_deals import luck_share
from mutant_experiments.studies.balance.running.skill_tests import SkillResult
from mutant_experiments.studies.explain.coalitions import Coalition
from mutant_experiments.studies.explain.effects import EffectResult, PlayedGames
from mutant_experiments.studies.explain.games import ExplanationGames
from mutant_experiments.studies.explain.habits import habit_shares
from mutant_experiments.studies.explain.rulings import (
    DEAD_FACTOR,
    MIN_WIN_RATE_EFFECT,
    RulingEffect,
)


@dataclass(frozen=True)
class ExplanationFindings:
    """All that an explanation found, which is what its report is written from.

    Attributes:
        folder: The run's folder.
        name: The rule file's name for the study, which may be empty.
        seed: The run's seed.
        games: The number of games in all.
        finding: The results of the rules as they are. The agent is its strongest level.
        mechanics: What each mechanic is worth.
        rulings: What turning each ruling round does.
        effects: How often each effect of an edition happens, and what changes without it.
        habits: How the agent plays, as shares by name.
        luck: The share of the result that the deal decides, or None if no result varied.
        steps: Each level against a table of the one below, weakest first.
        pace: How the games unfold.
        coalition: What two sides gain by ganging up, if that was measured.
    """

    folder: Path
    name: str
    seed: int
    games: int
    finding: Finding = field(repr=False)
    mechanics: list[MechanicWorth]
    rulings: list[RulingEffect]
    effects: list[EffectResult]
    habits: dict[str, Estimate]
    luck: Estimate | None
    steps: list[SkillResult]
    pace: Pace
    coalition: Coalition | None = None

    @classmethod
    def from_games(
        cls,
        games: ExplanationGames,
        folder: Path,
        name: str,
        seed: int,
        first_look: FirstLook | None,
    ) -> Self:
        """Compute every estimate from the games."""
        unchanged = games.unchanged
        variant = unchanged.condition.variant
        rules = variant.rules
        assert isinstance(rules, Rules)
        rulings = [
            RulingEffect.from_outcomes(
                switch, flipped.condition.variant, flipped.outcomes, unchanged.outcomes
            )
            for switch, flipped in games.with_ruling_flipped.items()
        ]
        with_effects = PlayedGames(unchanged.outcomes, games.traces)
        effects = [
            EffectResult.from_games(rules, index, with_effects, without)
            for index, without in enumerate(games.without_effect)
        ]
        levels = {level.name: level for level in (games.unpractised, unchanged) if level}
        return cls(
            folder=folder,
            name=name,
            seed=seed,
            games=games.total,
            finding=Finding(variant, levels, games.skill_steps[-1:], first_look=first_look),
            mechanics=[_mechanic_worth(mechanic, rules, games) for mechanic in MECHANICS],
            rulings=rulings,
            effects=effects,
            habits=habit_shares(games.traces),
            luck=luck_share(unchanged.outcomes, games.replayed, rules.side_count),
            steps=games.skill_steps,
            pace=Pace(unchanged.name, games.traces),
            coalition=Coalition.from_games(games.coalition) if games.coalition else None,
        )

    @property
    def rules(self) -> Rules:
        """The rules that were explained."""
        rules = self.finding.variant.rules
        assert isinstance(rules, Rules)
        return rules

    @property
    def outcomes(self) -> Records:
        """The games under the rules as they are."""
        return self.finding.strongest.outcomes

    @property
    def ranked(self) -> list[MechanicWorth]:
        """The mechanics that these rules have, the most valuable first."""
        present = [result for result in self.mechanics if not result.why_absent]
        return sorted(present, key=lambda result: -result.worth.value)

    @property
    def most_valuable(self) -> list[MechanicWorth]:
        """The mechanics that may be worth most, since no other is shown to be worth more."""
        highest = Ranking({result.mechanic.name: result.worth for result in self.ranked}).highest
        return [result for result in self.ranked if result.mechanic.name in highest]

    @property
    def not_shown_to_matter(self) -> list[MechanicWorth]:
        """The mechanics that are not shown to be worth a point."""
        return [
            result
            for result in self.ranked
            if result.worth.sign <= 0 or result.worth.value < MIN_WIN_RATE_EFFECT
        ]

    @property
    def dead(self) -> list[MechanicWorth]:
        """Those of `not_shown_to_matter` whose intervals also rule out a large worth."""
        limit = DEAD_FACTOR * MIN_WIN_RATE_EFFECT
        return [result for result in self.not_shown_to_matter if result.worth.high < limit]


def _mechanic_worth(mechanic: Mechanic, rules: Rules, games: ExplanationGames) -> MechanicWorth:
    """Estimate how often a mechanic is used, and what a side loses without it."""
    uses = games.traces[mechanic.name].astype(np.float64)
    chances = games.traces[f"could_{mechanic.name}"].astype(np.float64)
    worth = Estimate(0.0, 0.0, 0.0)
    if mechanic.name in games.without_mechanic:
        worth = win_rate_loss(games.without_mechanic[mechanic.name], rules.side_count)
    return MechanicWorth(
        mechanic=mechanic,
        why_absent=mechanic.why_absent(rules),
        uses=ratio_estimate(uses, np.ones(len(uses)), share=False),
        taken=ratio_estimate(uses, chances, share=True) if chances.any() else None,
        worth=worth,
    )
