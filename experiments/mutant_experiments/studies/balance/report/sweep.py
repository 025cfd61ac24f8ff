"""The report of a balance study of several sets of rules."""

import math

from mutant_env.games import value_text
from mutant_experiments.config.targets import ANY
from mutant_experiments.reports import HeatMap, Report, Section, Table
from mutant_experiments.reports.formatting import listed, points
from mutant_experiments.studies.balance.analysis.findings import Finding, Findings, row_labels
from mutant_experiments.studies.balance.analysis.target_checks import STALLS
from mutant_experiments.studies.balance.metrics.measures import by_topic
from mutant_experiments.studies.balance.report.roles import swept_roles
from mutant_experiments.studies.balance.report.study import (
    games_text,
    level_by_level,
    measured,
    rulebook,
    rulebook_sections,
    seats_method,
    title,
    turn_order_sections,
)
from mutant_experiments.studies.balance.report.sweep_verdicts import drawbacks, sweep_verdict
from mutant_experiments.studies.balance.report.verdicts import side_name, style
from mutant_experiments.studies.balance.running.skill_gaps import YARDSTICK

# With a floor, a nearly fair game looks pale.
_LEAST_REACH = 0.1


def sweep_report(study: Findings) -> Report:
    environment = study.findings[0].variant.rules.environment
    subtitle = f"{games_text(study)} of {environment} in {len(study.findings)} variants"
    sections = [Section("Verdict", findings=sweep_verdict(study)), *swept_roles(study)]
    sections += [*_topics(study), _leaders(study), *turn_order_sections(study.everything)]
    sections += [_costs(study), _every_seat(study)]
    sections.append(level_by_level(study.everything, "Level by level"))
    sections += rulebook_sections(rulebook(study))
    return Report(title("Balance sweep", study.name), f"{subtitle}, seed {study.seed}", sections)


def _topics(study: Findings) -> list[Section]:
    """The topics that the game adds, for each variant at its top level."""
    (*topics, _), sections = by_topic(study.findings[0].variant.rules).items(), []
    levels = [finding.top for finding in study.everything]
    heading, names = row_labels(study.everything, levels)
    for topic, measures in topics:
        grid = [[f"With {heading}", *(each.label for each in measures)]]
        grid += [
            [name, *(measured(level, each) for each in measures)]
            for name, level in zip(names, levels, strict=True)
        ]
        # The longer side goes down.
        header, *rows = grid if len(grid) > len(grid[0]) else map(list, zip(*grid, strict=True))
        method = "measures.csv has the intervals, and every level."
        sections.append(Section(topic, Table(header, rows), method=method))
    return sections


def _leaders(study: Findings) -> Section:
    def cells(finding: Finding) -> list[str]:
        found, rules = finding.advantage, finding.variant.rules
        if not finding.judged:
            return ["no verdict", "", "", "", ""]
        ends = (
            [side_name(rules, s), points(found.distances[s])] for s in (found.leader, found.last)
        )
        return [found.agent, *(cell for end in ends for cell in end)]

    rows = [[finding.variant.name, *cells(finding)] for finding in study.everything]
    table = Table(["Variant", "Level", "Leads", "Points", "Trails", "Points"], rows)
    method = "Points are above a fair share, at the strongest level with a verdict. "
    method += seats_method(study.findings[0].variant.rules)
    return Section("Who leads", table, _by_axes(study), method=method)


def _costs(study: Findings) -> Section:
    rows, skilled = [], any(finding.skill for finding in study.everything)
    heading, names = row_labels(study.everything, [f.strongest for f in study.everything])
    for label, finding in zip(names, study.everything, strict=True):
        level, faults = finding.strongest, drawbacks(study, finding)
        figures = [f"{level.mean(name):.1%}" for name in ("unfinished", "shared_wins")]
        if skilled:
            edge = finding.skills[0].edge if finding.skills else None
            figures += [points(each) if each else "" for each in (finding.skill, edge)]
        name = label + (f" ({listed(faults)})" if faults else "")
        rows.append([name, f"{level.mean('rounds'):.1f}", *figures])
    columns = [f"With {heading}", "Rounds", "Unfinished", "Shared wins"]
    method = _limits(study, skilled)
    if skilled:
        columns += ["Skill", f"Against {YARDSTICK}"]
        method = (
            "Skill is how many points above a fair share a strong player is against weaker ones. "
            f"The last column has that against {YARDSTICK}, and says how far to trust the row. "
            f"{method}"
        )
    return Section("What each costs", Table(columns, rows), method=method)


def _limits(study: Findings, skilled: bool) -> str:
    """What makes a drawback."""
    targets = study.plan.targets.filled(2)
    edition = "the baseline" if study.plan.baseline else "the game's own rules"
    (least, most), skill = targets.rounds, targets.skill if skilled else ANY
    length = f"at most {targets.length} of the length under {edition}"
    limits = {
        f"{least:g} to {most:g} rounds" if most < math.inf else length: targets.length,
        f"at most {targets.shared_wins} of wins shared": targets.shared_wins,
        f"at least {targets.skill} of the reward for skill under {edition}": skill,
    }
    wanted = [text for text, target in limits.items() if target != ANY]
    wanted.insert(0, f"at most {STALLS:.0%} of games unfinished")
    return (
        f"A variant without a drawback has {listed(wanted)}. comparison.csv has each level's "
        "change from the baseline."
    )


def _reach(study: Findings) -> float:
    """One scale for all of a report's maps, in steps of five points."""
    found = (level.fairness.unfairness for each in study.everything for level in each.judged)
    return max(math.ceil(20 * max(found, default=0)) / 20, _LEAST_REACH)


def _by_axes(study: Findings) -> list[HeatMap]:
    """With two or more axes: the last one across, and the others down."""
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
        [HeatMap("unfairness", measure, 0.0, rows, columns, known, _reach(study))] if down else []
    )


def _every_seat(study: Findings) -> Section:
    """The strongest level comes first."""
    players = max(finding.variant.rules.players for finding in study.everything)
    seats = [f"seat {seat}" for seat in range(players)]
    levels = {name: level for each in study.everything for name, level in each.levels.items()}
    order = sorted(levels, key=lambda name: (levels[name].cell.trained, levels[name].cell.judge))
    rows, plots = [finding.variant.name for finding in study.everything], []
    for number, name in enumerate(order, start=1):
        values = {
            (finding.variant.name, seats[seat]): level.fairness.distances[side].value
            for finding in study.everything
            for level in finding.judged
            for seat, side in enumerate(finding.variant.rules.sides)
            if level.name == name
        }
        measure = f"Points above a fair share, with {name}"
        if values:
            plots.append(
                HeatMap(f"seats_{number}", measure, 0.0, rows, seats, values, _reach(study))
            )
    styles = [f"{name} {style(levels[name])}." for name in reversed(order)]
    method = (
        "All maps have one scale. A blank was not played, or has no verdict. summary.csv has the "
        "intervals."
    )
    return Section("Every seat, at every level", None, plots[::-1], styles, method)
