"""The result of `mutant balance --fix`, as tables, as JSON and as a report."""

from dataclasses import dataclass
from typing import Any, Self

from mutant_env.atomic_files import as_yaml, write_file
from mutant_env.errors import option
from mutant_env.switches import changed_switches, differing_switches, printed_rules
from mutant_experiments.config.targets import ANY, percent_to_fraction
from mutant_experiments.reports import Report, Scatter, Section, Table
from mutant_experiments.reports.formatting import (
    estimate_phrase,
    join_with_and,
    points_text,
    rules_text,
    signed_points_text,
)
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.stats.intervals import difference
from mutant_experiments.stats.rankings import Ranking
from mutant_experiments.studies.balance.analysis.advantage import Advantage
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.analysis.target_checks import (
    MET,
    NOTABLE_UNFINISHED,
    UNSURE,
    faults,
    hedged_faults,
    shortfall_text,
    targets_section,
    unmet_secondary_targets,
)
from mutant_experiments.studies.balance.fix.confirmation import ConfirmedFix
from mutant_experiments.studies.balance.fix.search import Candidate
from mutant_experiments.studies.balance.metrics.measures import mean_text
from mutant_experiments.studies.balance.report.study import (
    amendments,
    furthest,
    levels_section,
    rulebook_sections,
    seats,
    title,
    turn_order_sections,
)
from mutant_experiments.studies.balance.report.verdicts import (
    levels_text,
    standing_text,
    strength_sentences,
    turn_order,
)
from mutant_experiments.studies.balance.results import Study
from mutant_experiments.studies.balance.running.conditions import LevelResult

_WHO_PLAYS = (
    "The usual ladder of a fix leaves out random, which does not try to win, and ppo, which plays "
    "only the printed rules."
)


@dataclass(frozen=True)
class FixResult(ConfirmedFix, Result):
    @property
    def confirmed(self) -> list[Finding]:
        """All that played fresh deals, the best first."""
        others = [self.before.finding if self.best.size else None, self.baseline]
        return [self.best.finding, *filter(None, others)]

    @property
    def rulebook(self) -> Rows:
        return amendments([(self.best.finding.variant.rules, self.before.finding.variant.rules)])

    def tables(self) -> dict[str, Rows]:
        study = Study(
            self.folder, self.rule_file, self.seed, self.confirmed[:1], self.confirmed[1:]
        )
        return study.tables() | {
            "targets": [each.row() for each in self.best.checks],
            "changes": [*map(_row, self.ranked)],
            "changes_by_level": [row for change in self.ranked for row in _level_rows(change)],
            "screening": [*map(_row, self.screened)],
        }

    def to_dict(self) -> dict[str, Any]:
        """At the top stand the rules as they are, on fresh deals."""
        best = _row(self.best) | {
            "switches": self.best.switches,
            "bound": self.best.unfairness_bound,
        }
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

    def best_rule_file(self) -> dict[str, Any]:
        """Build the content of best-rules.yaml: the user's rule file, with the change made."""
        rule_file, before = self.rule_file, self.before.finding.variant.rules
        content: dict[str, Any] = {"name": rule_file.name} if rule_file.name else {}
        content |= changed_switches(self.best.finding.variant.rules)
        if targets := rule_file.targets.explicit_limits():
            content["targets"] = targets
        if rule_file.may_change is not None:
            content["may_change"] = {
                name: each or ANY for name, each in rule_file.may_change.items()
            }
        if rule_file.baseline is not None:
            content["baseline"] = rule_file.baseline or "printed"
        elif percent_to_fraction(rule_file.targets.length) or percent_to_fraction(
            rule_file.targets.skill
        ):
            # The fix compared with the rules as they were. A study would take the printed ones.
            content["baseline"] = differing_switches(before, printed_rules(before)) or "printed"
        return content

    def save(self) -> Self:
        write_file(self.folder / "best-rules.yaml", as_yaml(self.best_rule_file()))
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
            *turn_order_sections([best]),
            Section("How each level plays", findings=levels_text(best), method=_WHO_PLAYS),
            levels_section(self.confirmed, "Level by level, on fresh deals"),
            _trade_offs_section(self),
            *rulebook_sections(self.rulebook),
        ]
        return Report(
            title("Balance fix", self.rule_file.name), f"{subtitle}, seed {self.seed}", sections
        )


def _row(change: Candidate) -> dict[str, Any]:
    """Rounds and shared wins are those of the strongest level."""
    finding = change.finding
    levels_with_verdict = all(
        not level.fairness.no_verdict_reason for level in finding.target_levels
    )
    return {
        "variant": finding.variant.name,
        "size": change.size,
        "unfairness": change.unfairness if levels_with_verdict else None,
        "rounds": finding.strongest.mean("rounds"),
        "shared_wins": finding.strongest.mean("shared_wins"),
        **(finding.skill.columns("skill") if finding.skill else {}),
        "drawbacks": "; ".join(faults(unmet_secondary_targets(change.checks))),
    }


def _level_rows(change: Candidate) -> Rows:
    return [
        {"variant": change.finding.variant.name, "level": level.name}
        | {"unfairness": None if level.fairness.no_verdict_reason else level.fairness.unfairness}
        | {name: level.mean(name) for name in ("rounds", "unfinished", "shared_wins")}
        for level in change.finding.levels.values()
    ]


def _verdict(fix: FixResult) -> list[str]:
    best = fix.best.finding
    sentences = [_answer(fix)]
    if words := [row["sentence"] for row in fix.rulebook]:
        sentences.append(f"At the table, that reads: “{' '.join(words)}”")
    sentences += [*_effect_on_seats(fix), *_side_effects(fix), *turn_order(best)]
    sentences += [*_other_levels(fix), *_fairer_at_a_cost(fix)]
    if best.levels_with_verdict:
        sentences += strength_sentences(best)
    if {each.result for each in fix.best.checks} - {MET} == {UNSURE}:
        more = f"{option('minutes', None)} or {option('games', None)}"
        sentences.append(f"To be sure of the targets, raise {more}.")
    return [*sentences, f"The rule file is {fix.folder / 'best-rules.yaml'}"]


def _answer(fix: ConfirmedFix) -> str:
    best = fix.best.finding
    if fix.fair:
        answer = f"Play with {best.variant.name}." if fix.best.size else "The rules need no change."
        answer += (
            f" On fresh deals with {join_with_and([level.name for level in best.target_levels])}, every "
            "seat is "
            f"within {points_text(fix.tolerance)} of its fair share, a point being one win in 100 "
            "games, and every other target is met."
        )
    else:
        unmet = [each for each in fix.best.checks if each.result != MET]
        at_fault = [each for each in unmet if each.result != UNSURE] or unmet
        levels = join_with_and(list(dict.fromkeys(each.level for each in at_fault)))
        choice = f"chose {best.variant.name}" if fix.best.size else "kept the game as it is"
        answer = (
            f"No change that was tried is shown to meet every target. The search {choice}, but "
            f"on fresh deals with {levels} it has {shortfall_text(fix.best.checks)}."
        )
    if fix.best.size and fix.before.meets_targets:
        answer += " The rules as they are met every target on those deals, so you may keep them."
    return answer


def _compared_levels(fix: ConfirmedFix) -> tuple[LevelResult, LevelResult]:
    """Pick the strongest level before and after the change. Trained agents play only after it."""
    old = [level for level in fix.before.finding.levels.values() if not level.condition.trained][-1]
    return old, fix.best.finding.levels[old.name]


def _effect_on_seats(fix: ConfirmedFix) -> list[str]:
    old, new = _compared_levels(fix)
    rules, before, after = fix.best.finding.variant.rules, Advantage([old]), Advantage([new])
    if new.fairness.no_verdict_reason:
        said = [f"With {new.name} there is no verdict, as {new.fairness.no_verdict_reason}."]
    else:
        said = [f"With {new.name} in every seat, {standing_text(rules, after)}."]
    if fix.best.size and not old.fairness.no_verdict_reason:
        said.append(f"Before the change, {standing_text(rules, before)}.")
        if not new.fairness.no_verdict_reason and difference(before.gap, after.gap).sign <= 0:
            said.append("These games do not show that the change makes the seats more even.")
    return [" ".join(said)]


def _side_effects(fix: ConfirmedFix) -> list[str]:
    if not fix.best.size:
        return []
    old, new = _compared_levels(fix)
    said = [
        f"A game takes {mean_text(new.measures['rounds'], ' rounds')}, and took "
        f"{mean_text(old.measures['rounds'])} before."
    ]
    if shared := new.measures.get("shared_wins"):
        said.append(
            f"{estimate_phrase(shared)} of wins are shared."
            if shared.value
            else "No win was shared."
        )
    if new.mean("unfinished") > NOTABLE_UNFINISHED:
        unfinished = estimate_phrase(new.measures["unfinished"])
        said.append(f"{unfinished} of games reach the round limit with no winner.")
    if (after := fix.best.finding.skill) and (before := fix.before.finding.skill):
        said.append(
            f"Skill is worth {estimate_phrase(after, ' points', '+z')} against weaker players, and was "
            f"worth {estimate_phrase(before, '', '+z')}."
        )
    return [" ".join(said)]


def _other_levels(fix: ConfirmedFix) -> list[str]:
    best, said = fix.best.finding, []
    for level in best.levels_with_verdict:
        if level.condition.trained or not level.condition.is_target_level:
            said.append(
                f"With {level.name}, {standing_text(best.variant.rules, Advantage([level]))}."
            )
        if level.condition.trained:
            said.append(f"Its games take {mean_text(level.measures['rounds'], ' rounds')}.")
    if best.advantage.favourites:
        said.append(
            "The runs favour different seats, so what is left depends on how the table plays."
        )
    return [" ".join(said)] if said else []


def _fairer_at_a_cost(fix: ConfirmedFix) -> list[str]:
    """Name the change that the search showed to be more even, but passed over for its costs."""
    levels_with_verdict = {
        c.finding.variant.name: c
        for c in fix.ranked
        if not c.finding.strongest.fairness.no_verdict_reason
    }
    chosen = fix.best.finding.variant.name
    if fix.fair or chosen not in levels_with_verdict:
        return []
    ranking = Ranking(
        {name: Advantage([c.finding.strongest]).gap for name, c in levels_with_verdict.items()}
    )
    fairest = ranking.order[0]
    drawbacks = hedged_faults(unmet_secondary_targets(levels_with_verdict[fairest].checks))
    if not (drawbacks and ranking.is_lower(fairest, chosen)):
        return []
    return [
        f"On the search's own deals, {fairest} was more even, but had {join_with_and(drawbacks)}. "
        "To allow that, loosen the target."
    ]


def _trade_offs_section(fix: ConfirmedFix) -> Section:
    rows, places, chosen = [], {}, []
    for number, change in enumerate(fix.ranked, start=1):
        finding, level = change.finding, change.finding.strongest
        notes = (
            f" ({join_with_and(found)})"
            if (found := hedged_faults(unmet_secondary_targets(change.checks)))
            else ""
        )
        figures = [
            *furthest(level),
            f"{level.mean('rounds'):.1f}",
            f"{level.mean('shared_wins'):.0%}",
        ]
        skill = signed_points_text(finding.skill) if finding.skill else ""
        rows.append([f"{number}. {finding.variant.name}{notes}", *figures, skill])
        if not level.fairness.no_verdict_reason:
            places[str(number)] = level.mean("rounds"), level.fairness.unfairness
        if change.switches == fix.best.switches:
            chosen.append(str(number))
    strongest, measure = fix.shortlist[0].finding.strongest.name, "Furthest seat's points from fair"
    return Section(
        "The trade-offs on the search's own deals, fairest first",
        Table([f"With {strongest}", "Furthest", "Points", "Rounds", "Shared", "Skill"], rows),
        [Scatter("changes", measure, fix.tolerance, "Rounds a game", places, chosen)],
        method="In the picture, numbers are rows of the table, the dashed line is the target, and "
        "the diamond is the choice. Skill is how many points above a fair share a strong player is "
        "against tables of weaker ones. These games picked the best, so they flatter it; the "
        "sections above do not. Rows within each other's margins could be in either order. "
        "changes_by_level.csv has every level.",
    )
