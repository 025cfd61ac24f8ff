"""The result of `mutant balance --fix`, as tables, as JSON and as a report."""

from dataclasses import dataclass
from typing import Any, Self

from mutant_env.files import as_yaml, write_file
from mutant_env.games import changes
from mutant_experiments.reports import Report, Scatter, Section, Table
from mutant_experiments.reports.words import listed, points, points_text, rules_text
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.studies.lab.advantage import Advantage
from mutant_experiments.studies.lab.checks import (
    STALLS,
    costs,
    faults,
    hedged,
    missed,
    shortfall,
    targets_section,
)
from mutant_experiments.studies.lab.findings import Finding
from mutant_experiments.studies.lab.fixes import Fix
from mutant_experiments.studies.lab.rulebook import amendments, rulebook_sections
from mutant_experiments.studies.lab.search import Change
from mutant_experiments.studies.lab.studies import Study
from mutant_experiments.studies.lab.study_report import furthest, level_by_level, seats, title
from mutant_experiments.studies.lab.verdicts import levels_text, standing, trust, uneven_teams

_WHO_PLAYS = (
    "The usual ladder of a fix leaves out random, which does not try to win, and ppo, which plays "
    "only the printed rules."
)


@dataclass(frozen=True)
class Repair(Fix, Result):
    @property
    def confirmed(self) -> list[Finding]:
        """All that played fresh deals, the best first."""
        others = [self.before.finding if self.best.size else None, self.baseline]
        return [self.best.finding, *filter(None, others)]

    @property
    def rulebook(self) -> Rows:
        return amendments([(self.best.finding.variant.rules, self.before.finding.variant.rules)])

    def tables(self) -> dict[str, Rows]:
        study = Study(self.folder, self.plan, self.seed, self.confirmed[:1], self.confirmed[1:])
        return study.tables() | {
            "targets": [each.row() for each in self.best.checks],
            "changes": [*map(_row, self.ranked)],
            "changes_by_level": [row for change in self.ranked for row in _level_rows(change)],
            "screening": [*map(_row, self.screened)],
        }

    def to_dict(self) -> dict[str, Any]:
        """At the top stand the rules as they are, on fresh deals."""
        best = _row(self.best) | {"switches": self.best.switches, "bound": self.best.bound}
        return self.before.finding.to_dict() | {
            "fair": self.fair,
            "tolerance": self.tolerance,
            "best": self.best.finding.to_dict() | best,
            "targets": [each.row() for each in self.best.checks],
            "rulebook": self.rulebook,
            "changes": [*map(_row, self.ranked)],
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
        best = self.best.finding
        subtitle = (
            f"{len(self.screened)} changes to {rules_text(self.before.finding.variant.rules)}"
        )
        sections = [
            Section("Verdict", findings=_verdict(self)),
            targets_section(self.best.checks, "The targets, on fresh deals"),
            seats(best, f"Who wins with {best.variant.name}"),
            Section("How each level plays", findings=levels_text(best), method=_WHO_PLAYS),
            level_by_level(self.confirmed, "Level by level, on fresh deals"),
            _trade_offs(self),
            *rulebook_sections(self.rulebook),
        ]
        return Report(
            title("Balance fix", self.plan.name), f"{subtitle}, seed {self.seed}", sections
        )


def _row(change: Change) -> dict[str, Any]:
    """Rounds and shared wins are those of the strongest level."""
    finding = change.finding
    judged = all(not level.fairness.withheld for level in finding.judges)
    return {
        "variant": finding.variant.name,
        "size": change.size,
        "unfairness": change.unfairness if judged else None,
        "rounds": finding.strongest.mean("rounds"),
        "shared_wins": finding.strongest.mean("shared_wins"),
        **(finding.skill.columns("skill") if finding.skill else {}),
        "drawbacks": "; ".join(faults(costs(change.checks))),
    }


def _level_rows(change: Change) -> Rows:
    return [
        {"variant": change.finding.variant.name, "level": level.name}
        | {"unfairness": None if level.fairness.withheld else level.fairness.unfairness}
        | {name: level.mean(name) for name in ("rounds", "unfinished", "shared_wins")}
        for level in change.finding.levels.values()
    ]


def _verdict(fix: Repair) -> list[str]:
    best, name = fix.best.finding, fix.best.finding.variant.name
    judges = listed([level.name for level in best.judges])
    if fix.fair:
        answer = f"Play with {name}." if fix.best.size else "The rules need no change."
        answer += (
            f" On fresh deals with {judges}, every seat is within {points_text(fix.tolerance)} of "
            "its fair share, a point being one win in 100 games, and every other target is met."
        )
    else:
        levels = list(dict.fromkeys(each.level for each in missed(fix.best.checks)))
        at_fault = levels and listed(levels)
        answer = (
            f"No change that was tried is shown to meet every target. The nearest is {name}, but "
            f"on fresh deals with {at_fault or judges} it has {shortfall(fix.best.checks)}."
        )
    sentences = [" ".join([*uneven_teams(fix.before.finding), answer])]
    if words := [row["sentence"] for row in fix.rulebook]:
        sentences.append(f"At the table, that reads: “{' '.join(words)}”")
    sentences += [*_effects(fix), *_other_levels(fix), *trust(best)]
    if not fix.fair and not missed(fix.best.checks):
        sentences.append("To be sure of the targets, raise --minutes or --games.")
    return [*sentences, f"The rule file is {fix.folder / 'best-rules.yaml'}"]


def _effects(fix: Fix) -> list[str]:
    """Trained agents play only the new rules, so they are left out of the comparison."""
    before, best = fix.before.finding, fix.best.finding
    old = [level for level in before.levels.values() if not level.cell.trained][-1]
    new, rules, said = best.levels[old.name], best.variant.rules, []
    if not new.fairness.withheld:
        said.append(f"With {new.name} in every seat, {standing(rules, Advantage([new]))}.")
    if not fix.best.size:
        return said
    if not old.fairness.withheld:
        said.append(f"Before the change, {standing(rules, Advantage([old]))}.")
    shared = new.mean("shared_wins")
    costs = f"A game takes {new.mean('rounds'):.1f} rounds instead of {old.mean('rounds'):.1f}, "
    costs += f"and {shared:.1%} of wins are shared." if shared else "and no win is shared."
    if (unfinished := new.mean("unfinished")) > STALLS:
        costs += f" {unfinished:.1%} of games reach the round limit with no winner."
    if best.skill and before.skill:
        costs += (
            f" Skill is worth {points_text(best.skill.value)} against weaker players, "
            f"instead of {points_text(before.skill.value)}."
        )
    return [" ".join(said), costs] if said else [costs]


def _other_levels(fix: Fix) -> list[str]:
    judged, said = fix.best.finding.judged, []
    groups = {
        "Among agents trained for it": [level for level in judged if level.cell.trained],
        "Among weaker players": [level for level in judged if not level.cell.judge],
    }
    for opening, levels in groups.items():
        if each := [f"{points_text(e.fairness.unfairness)} with {e.name}" for e in levels]:
            said.append(f"{opening}, the seat furthest from fair is off by {listed(each)}.")
    if rounds := [f"{level.mean('rounds'):.1f}" for level in judged if level.cell.trained]:
        said[0] += f" Their games take {listed(rounds)} rounds."
    if fix.best.finding.advantage.favourites:
        said.append(
            "The runs favour different seats, so what is left depends on how the table plays."
        )
    return said


def _trade_offs(fix: Fix) -> Section:
    rows, places, chosen = [], {}, []
    for number, change in enumerate(fix.ranked, start=1):
        finding, level = change.finding, change.finding.strongest
        notes = f" ({listed(found)})" if (found := hedged(costs(change.checks))) else ""
        figures = [
            *furthest(level),
            f"{level.mean('rounds'):.1f}",
            f"{level.mean('shared_wins'):.0%}",
        ]
        skill = points(finding.skill) if finding.skill else ""
        rows.append([f"{number}. {finding.variant.name}{notes}", *figures, skill])
        if not level.fairness.withheld:
            places[str(number)] = level.mean("rounds"), level.fairness.unfairness
        chosen += [str(number)] * (change.switches == fix.best.switches)
    strongest, measure = fix.shortlist[0].finding.strongest.name, "Furthest seat's points from fair"
    return Section(
        "The trade-offs on the search's own deals, fairest first",
        Table([f"With {strongest}", "Furthest", "Points", "Rounds", "Shared", "Skill"], rows),
        [Scatter("changes", measure, fix.tolerance, "Rounds a game", places, chosen)],
        method="In the picture, numbers are rows of the table, the dashed line is the target, and "
        "the diamond is the choice. Skill is how many points above a fair share a strong player is "
        "against tables of weaker ones. These games picked the best, so they flatter it; the "
        "sections above do not. changes_by_level.csv has every level.",
    )
