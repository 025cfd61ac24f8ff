"""The result of `generalization_gap`, as tables, as JSON and as a report."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mutant_env.errors import check_choice
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches, switches_text
from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.reports import Intervals, Report, Section, Table
from mutant_experiments.reports.formatting import reward_text
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.stats.intervals import (
    Estimate,
    difference,
    envelope,
    mean_estimate,
    t_interval,
)

TRAIN, TEST = "train", "test"
_SUBSET_NAMES = {TRAIN: "training", TEST: "test"}
_WORST_RULES_SHOWN = 5


@dataclass(frozen=True)
class Generalization(Result):
    """Agents' scores under training rules and test rules, as `generalization_gap` returns them.

    A score is in fair shares: a win rate divided by 1 / sides, and averaged over the sets of rules.

    Attributes:
        folder: The run's folder.
        rule_sets: The list of rules for "train", and that for "test".
        drawn: Those of "train" and "test" whose rules were drawn at random.
        split: The split that they were drawn from, or None if all were given.
        sources: What loads each agent, by its name.
        opponent: What loads the opponent.
        seed: The seed of the draws and the deals.
        challenges: By agent and subset, the results under each set of rules.

    Example:
        >>> result = generalization_gap("expert", pinned={"players": 2})  # doctest: +SKIP
        >>> result.score("expert", "test"), result.gap("expert")  # doctest: +SKIP
    """

    folder: Path
    rule_sets: dict[str, list[GameRules]]
    drawn: list[str]
    split: str | None
    sources: dict[str, str]
    opponent: str
    seed: int
    challenges: dict[tuple[str, str], list[Challenge]]

    def score(self, agent: str, subset: str) -> Estimate:
        """Return an agent's mean score under the training rules or the test rules.

        Args:
            agent: The agent's name in this run.
            subset: "train" or "test".

        Returns:
            An estimate with `value`, `low` and `high`, in fair shares. The 95% interval covers the
                luck of the games, and for drawn rules also that of the draw.

        Raises:
            InputError: There is no such agent or subset.
        """
        scores = self._scores_by_rules(agent, subset)
        over_games = mean_estimate(scores)
        if subset not in self.drawn:
            return over_games
        # The spread between sets of rules includes the games' luck, but can be too small by chance.
        return envelope([over_games, t_interval([score.value for score in scores])])

    def gap(self, agent: str) -> Estimate:
        """Return an agent's score under the training rules, less that under the test rules.

        Args:
            agent: The agent's name in this run.

        Returns:
            An estimate with `value`, `low` and `high`, in fair shares. Above zero, the agent does
                worse under the test rules. The interval covers what those of `score` do.

        Raises:
            InputError: There is no such agent.
        """
        if len(self.drawn) < len(self.rule_sets):
            return difference(self.score(agent, TRAIN), self.score(agent, TEST))
        # Each drawn pair of rules shares a table, whose effect cancels in a paired interval.
        train, test = self._scores_by_rules(agent, TRAIN), self._scores_by_rules(agent, TEST)
        gaps = [difference(*pair) for pair in zip(train, test, strict=True)]
        return envelope([mean_estimate(gaps), t_interval([gap.value for gap in gaps])])

    def tables(self) -> dict[str, Rows]:
        """Return the rows of `summary` and `by_rules`."""
        summary = [
            {
                "name": agent,
                **self.score(agent, TRAIN).columns(TRAIN),
                **self.score(agent, TEST).columns(TEST),
                **self.gap(agent).columns("gap"),
                "source": source,
            }
            for agent, source in self.sources.items()
        ]
        by_rules = [
            {
                "name": agent,
                "subset": subset,
                "number": number,
                "rules": switches_text(changed_switches(self.rule_sets[subset][number - 1])),
                **vars(challenge.mean),
                **challenge.scaled_score.columns("scaled_score"),
                "unfinished": challenge.unfinished,
            }
            for (agent, subset), challenges in self.challenges.items()
            for number, challenge in enumerate(challenges, start=1)
        ]
        return {"summary": summary, "by_rules": by_rules}

    def to_dict(self) -> dict[str, Any]:
        """Return the results as plain data, with the agents in the order given."""
        tables = self.tables()
        return {
            "games": sum(row["games"] for row in tables["by_rules"]),
            "unfinished": sum(row["unfinished"] for row in tables["by_rules"]),
            "agents": tables["summary"],
            "by_rules": tables["by_rules"],
            "rule_sets": {
                subset: [rules.to_dict() for rules in rule_list]
                for subset, rule_list in self.rule_sets.items()
            },
            "drawn": self.drawn,
            "split": self.split,
            "opponent": self.opponent,
            "environment": self.rule_sets[TRAIN][0].environment,
            "seed": self.seed,
            "folder": str(self.folder),
        }

    def report(self) -> Report:
        """Return the scores and gaps, and the test rules under which each agent did worst."""
        totals = self.to_dict()
        subtitle = (
            f"{totals['games']:,} games of {totals['environment']} against {self.opponent}, "
            f"seed {self.seed}; {totals['unfinished']:,} unfinished"
        )
        return Report("Generalisation", subtitle, [self._gaps_section(), self._worst_section()])

    def _scores_by_rules(self, agent: str, subset: str) -> list[Estimate]:
        key = (
            check_choice("agent", agent, self.sources),
            check_choice("subset", subset, self.rule_sets),
        )
        return [challenge.scaled_score for challenge in self.challenges[key]]

    def _gaps_section(self) -> Section:
        gaps = {agent: self.gap(agent) for agent in self.sources}
        rows = [
            [agent, *map(reward_text, [self.score(agent, TRAIN), self.score(agent, TEST), gap])]
            for agent, gap in gaps.items()
        ]
        findings = ["A gap above zero means that the agent does worse under the test rules."]
        for subset, name in _SUBSET_NAMES.items():
            origin = "given, so the intervals hold for these alone"
            if subset in self.drawn:
                origin = f"drawn from the split '{self.split}', and the intervals cover that draw"
            findings.append(f"Sets of {name} rules: {len(self.rule_sets[subset])}, {origin}.")
        return Section(
            "Win rate over a fair share",
            Table(["Agent", "Training rules", "Test rules", "Gap"], rows),
            [Intervals("gaps", "Training score less test score", 0, gaps, percent=False)],
            findings,
            "With 95% intervals, which do not cover the luck of a training's seed. Under each set "
            "of rules, the agent plays against the opponent, which takes all other seats.",
        )

    def _worst_section(self) -> Section:
        rows = []
        for agent in self.sources:
            scored = zip(self._scores_by_rules(agent, TEST), self.rule_sets[TEST], strict=True)
            for score, rules in sorted(scored, key=lambda pair: pair[0].value)[:_WORST_RULES_SHOWN]:
                rows.append([agent, reward_text(score), switches_text(changed_switches(rules))])
        return Section(
            "The test rules with the lowest scores",
            Table(["Agent", "Score", "Rules"], rows, prose=True),
            method="The lowest of many scores owe something to luck. by_rules.csv has them all.",
        )
