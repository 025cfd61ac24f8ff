"""The report of a balance study of one set of rules."""

from collections.abc import Iterable

from mutant_env.games import implementation
from mutant_env.protocol import GameRules, Measure
from mutant_env.switches import changed_switches, differing_switches, switches_text
from mutant_experiments.reports import Bars, Report, Section, Table
from mutant_experiments.reports.formatting import percent_text, rules_text, signed_points_text
from mutant_experiments.runs.results import Rows
from mutant_experiments.studies.balance.analysis.advantage import Advantage
from mutant_experiments.studies.balance.analysis.findings import Finding, StudyFindings
from mutant_experiments.studies.balance.analysis.target_checks import (
    NOTABLE_UNFINISHED,
    TargetCheck,
    check_targets,
    shortfall_text,
    targets_section,
)
from mutant_experiments.studies.balance.metrics.measures import length_quantiles, measures_by_topic
from mutant_experiments.studies.balance.report.roles import role_sections, role_verdict
from mutant_experiments.studies.balance.report.verdicts import levels_text, side_name, verdict
from mutant_experiments.studies.balance.running.conditions import LevelResult

_INTERVALS = (
    "One agent plays every seat, and only finished games count. The margin after ± is that of a "
    "95% interval, widened to hold for all seats at once."
)


def study_report(study: StudyFindings) -> Report:
    (finding,) = study.findings
    subtitle = f"{games_text(study)} of {rules_text(finding.variant.rules)}, seed {study.seed}"
    sentences, checks = verdict(finding), stated_checks(study, finding)
    if checks:
        short = shortfall_text(checks)
        said = f"Against your targets, it has {short}." if short else "It meets all your targets."
        stalled = max(finding.target_levels, key=lambda level: level.mean("unfinished"))
        if (unfinished := stalled.mean("unfinished")) > NOTABLE_UNFINISHED:
            said += f" With {stalled.name}, {unfinished:.1%} of the games were unfinished."
        # Straight after the answer, since a designer who states targets asks this.
        sentences.insert(len(role_verdict(finding)) + 1, said)
    sections = [Section("Verdict", findings=sentences), *role_sections(finding), seats(finding)]
    sections += turn_order_sections([finding])
    sections.append(Section("How each level plays", findings=levels_text(finding)))
    if checks:
        sections.append(targets_section(checks))
    if study.references:
        sections.append(levels_section(study.all_findings, "Against the baseline"))
    if study.pace:
        sides = finding.variant.rules.side_count
        sections.append(study.pace.section(finding.strongest.outcomes, sides))
    sections += [play(finding, topic, topic) for topic in measures_by_topic(finding.variant.rules)]
    sections += rulebook_sections(rulebook(study))
    return Report(title("Balance", study.name), subtitle, sections)


def stated_checks(study: StudyFindings, finding: Finding) -> list[TargetCheck]:
    return check_targets(finding, study.baseline_finding(finding), study.rule_file.targets)


def rulebook(study: StudyFindings) -> Rows:
    """What the rules under study change in their baseline."""
    rules = (finding.variant.rules for finding in study.findings)
    return amendments((each, study.rule_file.baseline_for(each)) for each in rules)


def title(kind: str, name: str) -> str:
    return f"{kind}: {name}" if name else kind


def games_text(study: StudyFindings) -> str:
    games = sum(
        level.fairness.games * len(level.condition.agents)
        for finding in study.all_findings
        for level in finding.levels.values()
    )
    return f"{games:,} games"


def seats(finding: Finding, heading: str = "Who wins", plot: str = "seats") -> Section:
    rules, levels = finding.variant.rules, finding.levels.values()
    names = [side_name(rules, side) for side in sorted(set(rules.sides))]
    rows = [[name, *(_rate(level, side) for level in levels)] for side, name in enumerate(names)]
    rows += [["games", *(f"{level.fairness.games:,}" for level in levels)]]
    groups = {
        e.name: dict(zip(names, e.fairness.distances, strict=True))
        for e in finding.levels_with_verdict
    }
    plots = [Bars(plot, "Points above a fair share", 0.0, groups)] if groups else []
    table = Table(["% of wins", *finding.levels], rows)
    return Section(heading, table, plots, method=seats_method(rules))


def seats_method(rules: GameRules) -> str:
    """Explain how to read the seats' figures."""
    if rules.metadata.seats_play_in_order:
        return f"Seat 0 goes first. {_INTERVALS}"
    return _INTERVALS


def turn_order_sections(findings: list[Finding]) -> list[Section]:
    """For uneven teams, set what turn order is worth beside what each team wins."""
    rows = [
        [
            f"{side_name(finding.variant.rules, side)} in {finding.variant.name}",
            percent_text(rate),
            signed_points_text(effect),
        ]
        for finding in findings
        if (effects := finding.advantage.turn_order)
        for side, (rate, effect) in enumerate(zip(finding.advantage.rates, effects, strict=True))
    ]
    if not rows:
        return []
    method = (
        "Uneven teams also play with each other seat starting. Turn order is worth what a team "
        "wins more than its mean over all of those. turn_order.csv has every level."
    )
    table = Table(["Team", "% of wins", "Points from turn order"], rows)
    return [Section("Turn order", table, method=method)]


def furthest(level: LevelResult) -> list[str]:
    """The side that is furthest from fair, and its points."""
    if level.fairness.no_verdict_reason:
        return ["", "no verdict"]
    found = Advantage([level])
    name = side_name(level.condition.variant.rules, found.furthest)
    return [name, signed_points_text(found.distances[found.furthest])]


def levels_section(findings: list[Finding], heading: str) -> Section:
    rows = [
        [
            f"{name}: {finding.variant.name}",
            *furthest(level),
            f"{level.mean('rounds'):.1f}",
            f"{level.mean('unfinished'):.1%}",
            f"{level.mean('shared_wins'):.1%}",
        ]
        for name in dict.fromkeys(name for each in findings for name in reversed(each.levels))
        for finding in findings
        if (level := finding.levels.get(name))
    ]
    columns = ["Level and rules", "Furthest", "Points", "Rounds", "Unfinished", "Shared"]
    method = "Furthest is the seat furthest from its fair share, and Points how far above it."
    return Section(heading, Table(columns, rows), method=method)


def play(finding: Finding, heading: str, topic: str) -> Section:
    levels, measures = finding.levels.values(), measures_by_topic(finding.variant.rules)[topic]
    rows = [[each.label, *(measure_text(level, each) for level in levels)] for each in measures]
    if measures[0].name == "rounds":
        spreads = (
            "{short} to {long}".format(**length_quantiles(level.outcomes)) for level in levels
        )
        rows.insert(1, ["Rounds in 8 of 10 games", *spreads])
    method = "Shares of wins are over finished games, the rest over all. See measures.csv."
    return Section(heading, Table(["", *finding.levels], rows), method=method)


def measure_text(level: LevelResult, measure: Measure) -> str:
    if (found := level.measures.get(measure.name)) is None:
        return ""
    return f"{found.value:.1%}" if measure.share else f"{found.value:.1f}"


def _rate(level: LevelResult, side: int) -> str:
    return (
        "no verdict"
        if level.fairness.no_verdict_reason
        else percent_text(level.fairness.rates[side])
    )


def amendments(pairs: Iterable[tuple[GameRules, GameRules]]) -> Rows:
    """For each pair, what the first rules change in the second. None comes twice."""
    found: dict[tuple[str, str], None] = {}
    for rules, before in pairs:
        if amendment := implementation(rules).rulebook_sentence:
            moved = differing_switches(rules, before)
            if moved.get("finish_round"):  # A finished round needs its rule for a tie.
                moved["tie_break"] = changed_switches(rules).get("tie_break", "share")
            elif "finish_round" in moved:
                moved.pop("tie_break", None)
            for name, value in moved.items():
                found[switches_text({name: value}), amendment(rules, name)] = None
    return [{"switch": switch, "sentence": sentence} for switch, sentence in found]


def rulebook_sections(rows: Rows, heading: str = "Words for the rulebook") -> list[Section]:
    table_rows = [[row["switch"], row["sentence"]] for row in rows]
    return [Section(heading, Table(["Switch", "Rule"], table_rows, prose=True))] if rows else []
