"""The sections and phrases that the reports of a study, a sweep and a fix share."""

from collections.abc import Sequence

from mutant_env.outside.rules import OutsideRules
from mutant_env.protocol import GameRules, Measure
from mutant_experiments.config.figures import shared_wins_phrase
from mutant_experiments.reports import Bars, Section, Table
from mutant_experiments.reports.formatting import (
    percent_text,
    signed_points_text,
)
from mutant_experiments.studies.balance.analysis.findings import Finding, StudyFindings
from mutant_experiments.studies.balance.analysis.side_bias import SideBias, side_name
from mutant_experiments.studies.balance.analysis.target_checks import (
    TargetCheck,
)
from mutant_experiments.studies.balance.running.conditions import LevelResult

_INTERVALS = (
    "One agent plays every seat, and only finished games count. The margin after ± is that of a "
    "95% interval, widened to hold for all seats at once."
)


def report_title(kind: str, name: str) -> str:
    """Join the kind of report with the rule file's name, if it has one."""
    return f"{kind}: {name}" if name else kind


def games_text(study: StudyFindings) -> str:
    """Write how many games the study's levels played in all."""
    games = sum(
        level.fairness.games * level.condition.rotation_count
        for finding in study.all_findings
        for level in finding.levels.values()
    )
    return f"{games:,} games"


def seats_section(finding: Finding, heading: str = "Who wins", plot: str = "seats") -> Section:
    """Build the table and the plot of each side's win rate at every level."""
    rules, levels = finding.variant.rules, finding.levels.values()
    names = [side_name(rules, side) for side in sorted(set(rules.sides))]
    rows = [
        [name, *(_rate_cell(level, side) for level in levels)] for side, name in enumerate(names)
    ]
    rows += [["games", *(f"{level.fairness.games:,}" for level in levels)]]
    groups = {
        level.name: dict(zip(names, level.fairness.distances, strict=True))
        for level in finding.conclusive_levels
    }
    plots = [Bars(plot, "Points above a fair share", 0.0, groups)] if groups else []
    table = Table(["% of wins", *finding.levels], rows)
    return Section(heading, table, plots, method=seats_method(rules))


def _rate_cell(level: LevelResult, side: int) -> str:
    return (
        "no verdict"
        if level.fairness.no_verdict_reason
        else percent_text(level.fairness.rates[side])
    )


def seats_method(rules: GameRules) -> str:
    """Explain how to read the seats' figures."""
    if rules.metadata.seats_play_in_order:
        return f"Seat 0 goes first. {_INTERVALS}"
    return _INTERVALS


def turn_order_sections(findings: list[Finding]) -> list[Section]:
    """For uneven teams, set what turn order is worth beside what each team wins."""
    rows = [
        [
            side_name(finding.variant.rules, side)
            + (f" in “{finding.variant.name}”" if len(findings) > 1 else ""),
            percent_text(rate),
            signed_points_text(effect),
        ]
        for finding in findings
        if (effects := finding.side_bias.turn_order)
        for side, (rate, effect) in enumerate(zip(finding.side_bias.rates, effects, strict=True))
    ]
    if not rows:
        return []
    method = (
        "Uneven teams also play with each other seat starting. Turn order is worth what a team "
        "wins more than its mean over all of those. turn_order.csv has every level."
    )
    table = Table(["Team", "% of wins", "Points from turn order"], rows)
    return [Section("Turn order", table, method=method)]


def furthest_cells(level: LevelResult) -> list[str]:
    """Write two table cells: the side that is furthest from fair, and its points."""
    if level.fairness.no_verdict_reason:
        return ["", "no verdict"]
    bias = SideBias([level])
    name = side_name(level.condition.variant.rules, bias.furthest_side)
    return [name, signed_points_text(bias.distances[bias.furthest_side])]


def shared_wins_heading(findings: Sequence[Finding]) -> str:
    """Write the heading of a column of shared wins, which must fit the variant with most sides."""
    rules = max((finding.variant.rules for finding in findings), key=lambda each: each.side_count)
    return shared_wins_phrase(rules).capitalize()


def round_sentences(rules: GameRules) -> list[str]:
    """Say what a round is, if this is an outside game that does not count its own."""
    if not isinstance(rules, OutsideRules) or rules.layout.counts_rounds:
        return []
    return [
        "A round here is as many moves as there are players, whoever makes them. To count "
        "rounds in another way, give the game a member called round."
    ]


def levels_section(findings: list[Finding], heading: str) -> Section:
    """Build a table that compares several sets of rules at each level, strongest first."""
    rows = [
        [
            f"{name}: {finding.variant.name}",
            *furthest_cells(level),
            f"{level.mean('rounds'):.1f}",
            f"{level.mean('unfinished'):.1%}",
            f"{level.mean('shared_wins'):.1%}",
        ]
        for name in dict.fromkeys(name for finding in findings for name in reversed(finding.levels))
        for finding in findings
        if (level := finding.levels.get(name))
    ]
    columns = [
        "Level and rules",
        "Furthest",
        "Points",
        "Rounds",
        "Unfinished",
        shared_wins_heading(findings),
    ]
    method = "Furthest is the seat furthest from its fair share, and Points how far above it."
    return Section(heading, Table(columns, rows), method=method)


def targets_section(checks: Sequence[TargetCheck], heading: str = "Targets") -> Section:
    """Build the report's table of targets."""
    rows = [
        [f"{check.requirement}, with {check.level}", check.measured, check.result]
        for check in checks
    ]
    method = "A target is met, or missed, only if its whole 95% interval says so."
    return Section(heading, Table(["Target", "Found", "Result"], rows), method=method)


def measure_text(level: LevelResult, measure: Measure) -> str:
    """Write a measure's value for a table cell, which is empty if it was not measured."""
    if (estimate := level.measures.get(measure.name)) is None:
        return ""
    return f"{estimate.value:.1%}" if measure.share else f"{estimate.value:.1f}"
