"""From the people's games and their matches to each figure, and which of those differ."""

import collections
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mutant_env.arrays import Doubles, Records
from mutant_experiments.stats.few_games import (
    MatchedCounts,
    MatchedResult,
    habit_interval,
    length_interval,
    matched_test,
    win_interval,
)
from mutant_experiments.stats.intervals import ALPHA, Estimate
from mutant_experiments.studies.balance.metrics.measures import ratio_estimate
from mutant_experiments.studies.explain.people.counting import (
    PEOPLE_WINS,
    Figure,
    Kind,
    all_counts,
    habit_figures,
    result_figures,
)
from mutant_experiments.studies.explain.people.matches import RuleSet
from mutant_experiments.studies.explain.people.played import PlayedGame

# By the name of a count, its value for one deal: first in the played games, then in each match.
_DealCounts = dict[str, Doubles]


@dataclass(frozen=True)
class FigureComparison:
    """One figure for the people, and for the agent in their seats.

    Attributes:
        figure: What is measured.
        deals: The different deals in which the people's figure came up.
        count: The people's total above the line.
        out_of: Their total below the line.
        people: Their figure, with the interval for many more such games.
        agent: The agent's figure, or None if it never came up for the agent.
        test: Whether the agent could have given the people's figure by chance.
    """

    figure: Figure
    deals: int
    count: float
    out_of: float
    people: Estimate
    agent: Estimate | None
    test: MatchedResult

    @property
    def differs(self) -> str | None:
        """The word "higher" or "lower" if the people's figure is shown to be so, or else None."""
        if self.test.p_value > ALPHA or not self.agent or self.people.value == self.agent.value:
            return None
        return "higher" if self.people.value > self.agent.value else "lower"

    def row(self) -> dict[str, Any]:
        """Return a row of figures.csv."""
        no_agent = dict.fromkeys(self.people.columns("agent"))
        return {
            "measure": self.figure.key,
            "kind": self.figure.kind.value,
            "deals": self.deals,
            "count": self.count,
            "out_of": self.out_of,
            **self.people.columns("people"),
            **(self.agent.columns("agent") if self.agent else no_agent),
            **self.test._asdict(),
            "differs": self.differs,
        }


@dataclass(frozen=True)
class Comparison:
    """The figures of one set of rules, or those that several sets of one game have in common.

    Attributes:
        name: Its name in the report and the files, such as "rules 2".
        rule_sets: The rules, with their games. They all have the same agent.
        figures: The figures that came up in the people's games.
    """

    name: str
    rule_sets: list[RuleSet]
    figures: list[FigureComparison]

    @property
    def games(self) -> list[PlayedGame]:
        """The people's games."""
        return [game for rule_set in self.rule_sets for game in rule_set.games]

    @property
    def agent(self) -> str:
        """The name of the agent in the people's seats."""
        return self.rule_sets[0].agent.name

    @property
    def is_pooled(self) -> bool:
        """Whether it takes several sets of rules together."""
        return len(self.rule_sets) > 1


class _Scope(NamedTuple):
    """A comparison before its test: its name, its rules, and the counts of each figure."""

    name: str
    rule_sets: list[RuleSet]
    counts: dict[Figure, MatchedCounts]


def compare(
    rule_sets: Sequence[RuleSet], matched: Sequence[Records], seed: int
) -> list[Comparison]:
    """Compare the people with the agent under each set of rules, and over all those of a game.

    Args:
        rule_sets: The played games.
        matched: For each rule set, the records that `RuleSet.with_matches` gives.
        seed: Seeds the test, which holds for all figures of all comparisons together.
    """
    scopes = _scopes(rule_sets, matched)
    tests = iter(matched_test([each for scope in scopes for each in scope.counts.values()], seed))
    return [
        Comparison(
            scope.name,
            scope.rule_sets,
            [
                _compare_figure(figure, counts, next(tests), scope.rule_sets[0])
                for figure, counts in scope.counts.items()
            ],
        )
        for scope in scopes
    ]


def _scopes(rule_sets: Sequence[RuleSet], matched: Sequence[Records]) -> list[_Scope]:
    scopes, first_unit = [], 0
    deals_by_number: dict[int, dict[int, _DealCounts]] = {}
    pools = collections.defaultdict(list)
    for number, (rule_set, records) in enumerate(zip(rule_sets, matched, strict=True), start=1):
        deals = {first_unit + unit: each for unit, each in _by_deal(rule_set, records).items()}
        first_unit += len(rule_set.games)
        figures = [*result_figures(rule_set.rules), *habit_figures(rule_set.rules)]
        scopes.append(_Scope(f"rules {number}", [rule_set], _figure_counts(figures, deals)))
        deals_by_number[number] = deals
        pools[rule_set.rules.game, rule_set.agent.source].append(number)
    for numbers in (each for each in pools.values() if len(each) > 1):
        members = [rule_sets[number - 1] for number in numbers]
        deals = {unit: each for n in numbers for unit, each in deals_by_number[n].items()}
        counts = _figure_counts([PEOPLE_WINS, *habit_figures(members[0].rules)], deals)
        scopes.append(_Scope(f"rules {'+'.join(map(str, numbers))}", members, counts))
    return scopes


def _by_deal(rule_set: RuleSet, matched: Records) -> dict[int, _DealCounts]:
    """Add up the counts of the games that have the same deal, and those of their matches."""
    deals: dict[int, _DealCounts] = collections.defaultdict(dict)
    for game, unit, records in zip(rule_set.games, rule_set.units, matched, strict=True):
        for name, counts in all_counts(game, records).items():
            deals[unit][name] = deals[unit].get(name, 0) + counts
    return deals


def _figure_counts(
    figures: Sequence[Figure], deals: dict[int, _DealCounts]
) -> dict[Figure, MatchedCounts]:
    """Pick each figure's counts. One that never came up for the people is left out."""
    return {
        figure: MatchedCounts(
            {unit: counts[figure.total] for unit, counts in deals.items()},
            {unit: counts[figure.per] for unit, counts in deals.items()},
        )
        for figure in figures
        if any(counts[figure.per][0] for counts in deals.values())
    }


def _compare_figure(
    figure: Figure, counts: MatchedCounts, test: MatchedResult, rule_set: RuleSet
) -> FigureComparison:
    totals, pers = (np.array([each[0] for each in by_deal.values()]) for by_deal in counts)
    totals, pers = totals[pers > 0], pers[pers > 0]
    # A deal's matches together weigh as much as the deal, however many they are.
    agent_totals, agent_pers = (
        np.concatenate([each[1:] / (len(each) - 1) for each in by_deal.values()])
        for by_deal in counts
    )
    agent = None
    if agent_pers.any():
        agent = ratio_estimate(agent_totals, agent_pers, share=figure.kind != Kind.LENGTH)
    if figure.kind == Kind.HABIT:
        people = habit_interval(totals, pers)
    elif figure.kind == Kind.RESULT:
        people = win_interval(float(totals.sum() / pers.sum()), pers.sum() ** 2 / (pers @ pers))
    else:
        lengths = agent_totals[agent_pers > 0] / agent_pers[agent_pers > 0]
        longest = float(rule_set.rules.to_dict().get("max_rounds") or np.inf)
        people = length_interval(totals, pers, float(lengths.std() / lengths.mean()), longest)
    return FigureComparison(
        figure, len(pers), float(totals.sum()), float(pers.sum()), people, agent, test
    )


@dataclass(frozen=True)
class PeopleFindings:
    """All that the comparison of a folder of games found, which its report is written from.

    Attributes:
        folder: The run's folder.
        seed: The run's seed.
        comparisons: One for each set of rules, and then any that take several together.
        skipped: By file, why a saved game was left out.
        agent_games: The number of matches.
        has_own_agent: Whether the user named the agent.
    """

    folder: Path
    seed: int
    comparisons: list[Comparison] = field(repr=False)
    skipped: dict[str, str]
    agent_games: int
    has_own_agent: bool

    @property
    def by_rules(self) -> list[Comparison]:
        """The comparisons that are of one set of rules each."""
        return [each for each in self.comparisons if not each.is_pooled]

    @property
    def games(self) -> list[PlayedGame]:
        """All of the people's games."""
        return [game for each in self.by_rules for game in each.games]

    @property
    def differences(self) -> list[tuple[Comparison, FigureComparison]]:
        """The figures that are shown to differ, the surest first."""
        found = [(each, one) for each in self.comparisons for one in each.figures if one.differs]
        return sorted(found, key=lambda pair: (pair[1].test.p_value, not pair[0].is_pooled))
