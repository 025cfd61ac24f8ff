"""The result of `mutant balance --fix`, as tables, as JSON and as a report."""

from dataclasses import dataclass
from typing import Any, Self

from mutant_env.files import as_yaml, write_file
from mutant_env.games import changes
from mutant_experiments.reports import HeatMap, Report, Section, Table
from mutant_experiments.reports.words import listed, rules_text
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.studies.lab.fixes import Fix
from mutant_experiments.studies.lab.search import LEAST_SKILL_KEPT, MOST_SHARED_WINS, Change
from mutant_experiments.studies.lab.studies import Study
from mutant_experiments.studies.lab.study_report import play, seats, title
from mutant_experiments.studies.lab.verdicts import points, uneven_teams


@dataclass(frozen=True)
class Repair(Fix, Result):
    @property
    def confirmation(self) -> Study:
        before = [self.before.finding] if self.best.size else []
        return Study(self.folder, self.name, self.seed, [self.best.finding], before)

    def tables(self) -> dict[str, Rows]:
        return self.confirmation.tables() | {
            "changes": [self._row(change, self.shortlist[0]) for change in self.ranked],
            "screening": [self._row(change, change) for change in self.screened],
        }

    def to_dict(self) -> dict[str, Any]:
        """At the top stand the rules as they are, on fresh deals."""
        best = self._row(self.best, self.before) | {"switches": self.best.switches}
        return self.before.finding.to_dict() | {
            "fair": self.fair,
            "tolerance": self.tolerance,
            "best": self.best.finding.to_dict() | best | {"bound": self.bound},
            "changes": self.tables()["changes"],
            "screened": len(self.screened),
            "sentences": _verdict(self),
            "seed": self.seed,
            "folder": str(self.folder),
        }

    def save(self) -> Self:
        switches = changes(self.best.finding.variant.rules)
        write_file(self.folder / "best-rules.yaml", as_yaml(switches))
        return super().save()

    def report(self) -> Report:
        before, best = self.before.finding, self.best.finding
        subtitle = f"{len(self.screened)} changes to {rules_text(before.variant.rules)}"
        sections = [Section("Verdict", findings=_verdict(self)), _ranking(self)]
        sections.append(seats(before, "On fresh deals, as the rules are", "seats_before"))
        if self.best.size:
            sections.append(seats(best, f"On fresh deals, with {best.variant.name}"))
        sections.append(play(best, f"How the games go with {best.variant.name}"))
        return Report(title("Balance fix", self.name), f"{subtitle}, seed {self.seed}", sections)

    @staticmethod
    def _row(change: Change, before: Change) -> dict[str, Any]:
        return {
            "variant": change.finding.variant.name,
            "size": change.size,
            "unfairness": change.finding.unfairness,
            "rounds": change.rounds,
            "shared_wins": change.shared_wins,
            **(change.skill.columns("skill") if change.skill else {}),
            "drawbacks": "; ".join(change.costs(before)),
        }


def _verdict(fix: Fix) -> list[str]:
    best, before, limit = fix.best, fix.before, _points_text(fix.tolerance)
    name = best.finding.variant.name
    if fix.fair:
        answer = f"Play with {name}." if best.size else "The order of play needs no change."
        sentences = [
            f"{answer} On fresh deals, every seat is within {limit} of fair at every level."
        ]
    else:
        faults = best.costs(before)
        if (best.finding.unfairness or 0) > fix.tolerance:
            faults.insert(0, f"a seat more than {limit} from fair")
        elif fix.bound > fix.tolerance and best.finding.fully_judged:
            faults.insert(0, f"intervals that reach {_points_text(fix.bound)} from fair")
        sentences = [
            f"No change that was tried is shown to be fair to within {limit}. "
            f"The best is {name}, but on fresh deals it has {listed(faults)}."
        ]
    sentences[0] = " ".join([*uneven_teams(before.finding), sentences[0]])
    if best.size:
        sentences += _effects(before, best)
    return [*sentences, f"The rule file is {fix.folder / 'best-rules.yaml'}"]


def _effects(before: Change, best: Change) -> list[str]:
    """Trained agents play only the new rules, so they are left out of the comparison."""
    after = best.among(before.finding.levels)
    old, new = before.finding.unfairness, after.finding.unfairness
    sentences = []
    if old is not None and new is not None:
        sentences.append(
            f"The largest distance of a seat from fair goes from {_points_text(old)} "
            f"to {_points_text(new)}."
        )
    trained = [level for level in best.finding.judged if level.name not in before.finding.levels]
    if trained:
        distances = listed([f"{100 * level.fairness.unfairness:.1f}" for level in trained])
        sentences[-1:] = [
            " ".join([*sentences, f"With agents trained for it, that is {distances} points."])
        ]
    costs = f"A game takes {after.rounds:.1f} rounds instead of {before.rounds:.1f}, "
    costs += (
        f"and up to {best.shared_wins:.1%} of wins are shared."
        if best.shared_wins
        else "and no win is shared."
    )
    if best.skill and before.skill:
        costs += (
            f" Skill is worth {_points_text(best.skill.value)} "
            f"instead of {_points_text(before.skill.value)}."
        )
    return [*sentences, costs]


def _ranking(fix: Fix) -> Section:
    first, rows = fix.shortlist[0], []
    for change in fix.ranked:
        left = change.finding.unfairness
        rows.append(
            [
                change.finding.variant.name + "".join(f" ({cost})" for cost in change.costs(first)),
                str(change.size),
                "" if left is None else f"{100 * left:.1f}",
                f"{change.rounds:.1f}",
                f"{change.shared_wins:.0%}",
                points(change.skill) if change.skill else "",
            ]
        )
    edges = {
        (row[0], level.name): level.fairness.distances[0].value
        for row, change in zip(rows, fix.ranked, strict=True)
        for level in change.finding.judged
    }
    measure, levels = "Seat 0's points above a fair share", list(first.finding.levels)
    return Section(
        "The best changes, fairest first",
        Table(["Change", "Rules", "Unfair", "Rounds", "Shared", "Skill"], rows),
        [HeatMap("changes", measure, 0.0, [row[0] for row in rows], levels, edges)],
        method="Unfair is the largest distance of a seat from its fair share at any level, in "
        "points. Skill is how far above a fair share the strongest scripted agent is against "
        f"tables of the others. A change may leave {MOST_SHARED_WINS:.0%} of wins shared, and must "
        f"keep {LEAST_SKILL_KEPT:.0%} of the reward for skill. These figures picked the best, so "
        "they flatter it; those below do not.",
    )


def _points_text(share: float) -> str:
    return "1 point" if share == 0.01 else f"{100 * share:.1f} points"
