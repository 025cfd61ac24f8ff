"""The report of a balance study of several sets of rules."""

import dataclasses
import math
from typing import Any

from mutant_agents import baselines
from mutant_env.switches import changed_switches, switches_text, value_text
from mutant_experiments.config.figures import FAIRNESS, SKILL, figure_phrase
from mutant_experiments.reports import HeatMap, Report, Section, Table
from mutant_experiments.reports.formatting import join_with_and, signed_points_text
from mutant_experiments.studies.balance.analysis.figure_changes import study_comparisons
from mutant_experiments.studies.balance.analysis.findings import Finding, StudyFindings, row_labels
from mutant_experiments.studies.balance.analysis.side_bias import side_name
from mutant_experiments.studies.balance.analysis.target_checks import (
    NOTABLE_UNFINISHED,
    drawbacks,
    stated_checks,
)
from mutant_experiments.studies.balance.metrics.measures import measures_by_topic
from mutant_experiments.studies.balance.report.figure_changes import changes_sections, table_text
from mutant_experiments.studies.balance.report.practice import practice_sections
from mutant_experiments.studies.balance.report.roles import sweep_role_sections
from mutant_experiments.studies.balance.report.rulebook import rulebook_sections, study_rulebook
from mutant_experiments.studies.balance.report.sections import (
    games_text,
    levels_section,
    measure_text,
    report_title,
    round_sentences,
    seats_method,
    shared_wins_heading,
    targets_section,
    turn_order_sections,
)
from mutant_experiments.studies.balance.report.sweep_verdicts import sweep_verdict
from mutant_experiments.studies.balance.report.verdicts import style_text
from mutant_experiments.studies.balance.running.skill_tests import REFERENCE_AGENT

# With a floor, a nearly fair game looks pale. With a cap, one hopeless variant does not make all of
# the others look so.
_MIN_COLOUR_RANGE, _MAX_COLOUR_RANGE = 0.1, 0.25


def sweep_report(study: StudyFindings) -> Report:
    """Build the report of a study that compares variants."""
    environment = study.findings[0].variant.rules.environment
    tables = list(dict.fromkeys(table_text(finding.variant.rules) for finding in study.findings))
    subtitle = (
        f"{games_text(study)} of {environment} in {len(study.findings)} variants, with "
        f"{' or '.join(tables)}"
    )
    if shared := _shared_switches(study):
        subtitle += f" and {switches_text(shared)}"
    sections = [Section("Verdict", findings=sweep_verdict(study)), *sweep_role_sections(study)]
    sections += [
        *_topic_sections(study),
        _leaders_section(study),
        *turn_order_sections(study.all_findings),
    ]
    sections += [
        _costs_section(study),
        *_targets_sections(study),
        *changes_sections(study_comparisons(study), named=True),
        _seat_maps_section(study),
    ]
    sections.append(levels_section(study.all_findings, "Level by level"))
    sections += practice_sections(study.all_findings)
    sections += rulebook_sections(study_rulebook(study))
    return Report(
        report_title("Balance sweep", study.name), f"{subtitle}, seed {study.seed}", sections
    )


def _shared_switches(study: StudyFindings) -> dict[str, Any]:
    """Find the switches, other than of the table, that all variants change in the same way."""
    first, *others = (changed_switches(finding.variant.rules) for finding in study.findings)
    return {
        name: value
        for name, value in first.items()
        if name not in ("players", "teams") and all(other.get(name) == value for other in others)
    }


def _targets_sections(study: StudyFindings) -> list[Section]:
    """Build the table of how each variant fares against the stated targets, if there are any."""
    checks = [
        dataclasses.replace(check, requirement=f"{finding.variant.name}. {check.requirement}")
        for finding in study.findings
        for check in stated_checks(study, finding)
    ]
    return [targets_section(checks)] if checks else []


def _topic_sections(study: StudyFindings) -> list[Section]:
    """Build a section for each topic that the game adds, at the levels of the verdicts."""
    *topics, _common_topic = measures_by_topic(study.findings[0].variant.rules).items()
    sections = []
    levels = [finding.verdict_level for finding in study.all_findings]
    heading, names = row_labels(study.all_findings, levels)
    for topic, measures in topics:
        grid = [[f"With {heading}", *(measure.label for measure in measures)]]
        grid += [
            [name, *(measure_text(level, measure) for measure in measures)]
            for name, level in zip(names, levels, strict=True)
        ]
        # The longer side goes down.
        header, *rows = grid if len(grid) > len(grid[0]) else map(list, zip(*grid, strict=True))
        method = "measures.csv has the intervals, and every level."
        sections.append(Section(topic, Table(header, rows), method=method))
    return sections


def _leaders_section(study: StudyFindings) -> Section:
    """Build the table of each variant's leading and last side."""

    def leader_cells(finding: Finding) -> list[str]:
        bias, rules = finding.side_bias, finding.variant.rules
        if not finding.conclusive_levels:
            return ["no verdict", "", "", "", ""]
        ends = (
            [side_name(rules, side), signed_points_text(bias.distances[side])]
            for side in (bias.leading_side, bias.trailing_side)
        )
        return [bias.agent, *(cell for end in ends for cell in end)]

    rows = [[finding.variant.name, *leader_cells(finding)] for finding in study.all_findings]
    table = Table(
        ["Variant", "Level", "Leads", "Leader's points", "Trails", "Trailer's points"], rows
    )
    method = "Points are above a fair share, at the strongest level with a verdict. "
    method += seats_method(study.findings[0].variant.rules)
    return Section("Who leads", table, _unfairness_maps(study), method=method)


def _costs_section(study: StudyFindings) -> Section:
    """Build the table of each variant's length, unfinished games, shared wins and skill."""
    rows, has_skill = [], any(finding.skill_edge for finding in study.all_findings)
    # An outside game may have no scripted agent.
    has_reference = REFERENCE_AGENT in baselines.names(study.findings[0].variant.rules.game)
    heading, names = row_labels(
        study.all_findings, [finding.strongest for finding in study.all_findings]
    )
    for label, finding in zip(names, study.all_findings, strict=True):
        level, faults = finding.strongest, drawbacks(study, finding)
        figures = [f"{level.mean(name):.1%}" for name in ("unfinished", "shared_wins")]
        if has_skill:
            edge = finding.skills[0].reference_edge if finding.skills else None
            edges = [finding.skill_edge, edge] if has_reference else [finding.skill_edge]
            figures += [signed_points_text(estimate) if estimate else "" for estimate in edges]
        name = label + (f" ({join_with_and(faults)})" if faults else "")
        rows.append([name, f"{level.mean('rounds'):.1f}", *figures])
    columns = [f"With {heading}", "Rounds", "Unfinished", shared_wins_heading(study.all_findings)]
    method = _drawback_limits_text(study, has_skill)
    if has_skill and not has_reference:
        columns.append("Skill")
        method = f"Skill is how many points above a fair share it is against random play. {method}"
    elif has_skill:
        columns += ["Skill", f"Against {REFERENCE_AGENT}"]
        method = (
            "Skill is how many points above a fair share a strong player is against weaker ones. "
            f"The last column has that against {REFERENCE_AGENT}, and says how far to trust the "
            f"row. {method}"
        )
    notes = round_sentences(study.findings[0].variant.rules)
    return Section("What each costs", Table(columns, rows), findings=notes, method=method)


def _drawback_limits_text(study: StudyFindings, has_skill: bool) -> str:
    """Explain which limits a variant must keep to have no drawback."""
    targets = study.rule_file.targets.fill_defaults(2)
    edition = "the baseline" if study.rule_file.baseline else "the game's own rules"
    rules = study.findings[0].variant.rules
    requirements = [
        f"{figure_phrase(target.figure, rules)} {target.limit}".replace(
            "baseline", f"that under {edition}"
        )
        for target in targets.stated()
        if target.figure != FAIRNESS and (has_skill or target.figure != SKILL)
    ]
    requirements.insert(0, f"unfinished games at most {NOTABLE_UNFINISHED:.0%}")
    return (
        f"A variant without a drawback keeps {join_with_and(requirements)}. comparison.csv has "
        "each level's change from the baseline."
    )


def _colour_range(study: StudyFindings) -> float:
    """Choose one colour scale for all of a report's maps, in steps of five points."""
    unfairness = (
        level.fairness.unfairness
        for finding in study.all_findings
        for level in finding.conclusive_levels
    )
    widest = math.ceil(20 * max(unfairness, default=0)) / 20
    return min(max(widest, _MIN_COLOUR_RANGE), _MAX_COLOUR_RANGE)


def _unfairness_maps(study: StudyFindings) -> list[HeatMap]:
    """Map the unfairness of a sweep with two or more axes: the last across, the others down."""
    *down, across = study.findings[0].variant.point
    values = {}
    for finding in study.findings:
        point = finding.variant.point
        row = ", ".join(f"{key}={value_text(point[key])}" for key in down)
        values[row, f"{across}={value_text(point[across])}"] = finding.unfairness
    rows, columns = (list(dict.fromkeys(axis)) for axis in zip(*values, strict=True))
    known = {place: value for place, value in values.items() if value is not None}
    measure = "Largest distance of a seat from fair"
    return (
        [HeatMap("unfairness", measure, 0.0, rows, columns, known, _colour_range(study))]
        if down
        else []
    )


def _seat_maps_section(study: StudyFindings) -> Section:
    """Map every seat of every variant at each level, strongest first."""
    players = max(finding.variant.rules.players for finding in study.all_findings)
    seats = [f"seat {seat}" for seat in range(players)]
    levels = {
        name: level for finding in study.all_findings for name, level in finding.levels.items()
    }
    order = sorted(
        levels,
        key=lambda name: (levels[name].condition.trained, levels[name].condition.must_meet_targets),
    )
    rows, plots = [finding.variant.name for finding in study.all_findings], []
    for number, name in enumerate(order, start=1):
        values = {
            (finding.variant.name, seats[seat]): level.fairness.distances[side].value
            for finding in study.all_findings
            for level in finding.conclusive_levels
            for seat, side in enumerate(finding.variant.rules.sides)
            if level.name == name
        }
        measure = f"Points above a fair share, with {name}"
        if values:
            plots.append(
                HeatMap(f"seats_{number}", measure, 0.0, rows, seats, values, _colour_range(study))
            )
    styles = [f"{name} {style_text(levels[name])}." for name in reversed(order)]
    method = (
        "All maps have one scale. A blank was not played, or has no verdict. summary.csv has the "
        "intervals."
    )
    return Section("Every seat, at every level", None, plots[::-1], styles, method)
