"""The report of a balance study of several sets of rules."""

import math
import statistics

from mutant_env.games import value_text
from mutant_experiments.reports import HeatMap, Report, Section, Table
from mutant_experiments.reports.words import listed
from mutant_experiments.studies.lab.cells import Level, has_uneven_teams
from mutant_experiments.studies.lab.findings import Finding, Findings
from mutant_experiments.studies.lab.measures import by_topic
from mutant_experiments.studies.lab.role_report import swept_roles, tied_roles
from mutant_experiments.studies.lab.study_report import INTERVALS, games_text, measured, title
from mutant_experiments.studies.lab.verdicts import points

_MOST_NAMED = 6


def sweep_report(study: Findings) -> Report:
    environment = study.findings[0].variant.rules.environment
    subtitle = f"{games_text(study)} of {environment} in {len(study.findings)} variants"
    levels = list(dict.fromkeys(name for finding in study.everything for name in finding.levels))
    sections = [Section("Verdict", findings=_verdict(study)), *swept_roles(study), *_topics(study)]
    sections.append(_first_seat(study, levels))
    if any(study.changes(finding) for finding in study.findings):
        sections.append(_against_printed(study, levels))
    sections.append(_every_seat(study, levels))
    return Report(title("Balance sweep", study.name), f"{subtitle}, seed {study.seed}", sections)


def _verdict(study: Findings) -> list[str]:
    judged = sorted((f for f in study.findings if f.judged), key=lambda f: f.unfairness or 0)
    unfair = [finding for finding in judged if finding.verdict == "unfair"]
    sentences = _on_roles(study)
    sentences += [
        f"The seats are shown to be uneven in {len(unfair)} of {len(study.findings)} variants."
    ]
    sentences += tied_roles(study.findings)
    # A level without a verdict could hide anything.
    whole = [finding for finding in judged if finding.fully_judged]
    if len(whole) > 1 and whole[0].variant.rules.guide.seats_play_in_order:
        among = "Of those with a verdict at every level, the" if whole != judged else "The"
        sentences.append(
            f"{among} fairest is {_at_worst(whole[0])}. The least fair is {_at_worst(whole[-1])}."
        )
    if any(has_uneven_teams(finding.variant.rules) for finding in study.findings):
        sentences.append("For uneven teams this judges only the order of play, not their sizes.")
    groups = {
        "No seat is shown to have an advantage in": [f for f in whole if f.verdict != "unfair"],
        "The skill levels disagree in": [f for f in study.findings if f.disagreement()],
        "Some level gives no verdict in": [f for f in study.findings if not f.fully_judged],
    }
    for opening, findings in groups.items():
        names = [f"“{finding.variant.name}”" for finding in findings]
        if len(names) > _MOST_NAMED:
            names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} more"]
        sentences += [f"{opening} {listed(names)}."] if names else []
    return sentences + [f"Left out, “{name}”: {why}." for name, why in study.left_out.items()]


def _on_roles(study: Findings) -> list[str]:
    """On the game's first role."""
    if not (roles := study.findings[0].variant.rules.roles()):
        return []
    role, judged = roles[0], [f for f in study.findings if f.judged]
    found = {f.variant.name: c for f in judged if (c := f.top.roles.get(role.name))}
    if not found:
        return []
    gaps = {
        name: max(abs(rate.win_rate - each.fair_share) for rate in each.rates.values())
        for name, each in found.items()
    }
    uneven, least = sum(each.uneven for each in found.values()), min(gaps.values())
    said = [f"{role.heading} are shown to be uneven in {uneven} of {len(found)} variants."]
    closest = [name for name, gap in gaps.items() if math.isclose(gap, least)]
    if len(closest) == 1 < len(gaps):
        said.append(
            f"They are closest in “{closest[0]}”, where the furthest is {100 * least:.1f} "
            "points from a fair share."
        )
    return [" ".join(said)]


def _topics(study: Findings) -> list[Section]:
    """The topics that the game adds, for each variant at its top level."""
    (*topics, _), sections = by_topic(study.findings[0].variant.rules).items(), []
    for topic, measures in topics:
        grid = [[f"With {study.findings[0].top.name}", *(each.label for each in measures)]]
        grid += [
            [f.variant.name, *(measured(f.top, m) for m in measures)] for f in study.everything
        ]
        # The longer side goes down.
        header, *rows = grid if len(grid) > len(grid[0]) else map(list, zip(*grid, strict=True))
        method = "measures.csv has the intervals, and every level."
        sections.append(Section(topic, Table(header, rows), method=method))
    return sections


def _at_worst(finding: Finding) -> str:
    worst = max(finding.judged, key=lambda level: level.fairness.unfairness)
    furthest = max(worst.fairness.distances, key=lambda distance: round(abs(distance.value), 9))
    return (
        f"“{finding.variant.name}”, whose furthest seat is at {points(furthest)} with {worst.name}"
    )


def _first_seat(study: Findings, levels: list[str]) -> Section:
    def cell(level: Level | None) -> str:
        if level is None:
            return ""
        return "no verdict" if level.fairness.withheld else points(level.fairness.distances[0])

    findings, measure = study.everything, "Seat 0's points above a fair share"
    rows = [[f.variant.name, *(cell(f.levels.get(name)) for name in levels)] for f in findings]
    edges = {
        (finding.variant.name, level.name): level.fairness.distances[0].value
        for finding in findings
        for level in finding.judged
    }
    plots = [HeatMap("first_seat", measure, 0.0, [row[0] for row in rows], levels, edges)]
    plots += _by_axes(study)
    return Section(measure, Table(["Variant", *levels], rows), plots, method=INTERVALS)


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
    measure = "Largest distance from fair, at any level"
    return [HeatMap("unfairness", measure, 0.0, rows, columns, known)] if down else []


def _against_printed(study: Findings, levels: list[str]) -> Section:
    rows = []
    for finding in study.findings:
        if change := study.changes(finding):
            edges = [
                points(change[name]["first_seat"]) if name in change else "" for name in levels
            ]
            rounds, shared = (
                statistics.fmean(each[name].value for each in change.values())
                for name in ("rounds", "shared_wins")
            )
            rows.append([finding.variant.name, *edges, f"{rounds:+z.1f}", f"{100 * shared:+z.1f}"])
    guide = study.findings[0].variant.rules.guide
    return Section(
        f"Change from the {guide.defaults} rules",
        Table(["Seat 0's points", *levels, "Rounds", "Shared wins"], rows),
        method=f"Against the {guide.defaults} rules for the same {listed(guide.seating)}. "
        "Rounds and shared wins (in points) are means over the levels; comparison.csv has each.",
    )


def _every_seat(study: Findings, levels: list[str]) -> Section:
    players = max(finding.variant.rules.players for finding in study.everything)
    seats = [f"seat {seat}" for seat in range(players)]
    plots = []
    for number, name in enumerate(levels, start=1):
        values = {
            (finding.variant.name, seats[seat]): level.fairness.distances[side].value
            for finding in study.everything
            for level in finding.judged
            for seat, side in enumerate(finding.variant.rules.sides)
            if level.name == name
        }
        rows = list(dict.fromkeys(row for row, _ in values))
        measure = f"Points above a fair share, with {name}"
        plots += [HeatMap(f"seats_{number}", measure, 0.0, rows, seats, values)] if rows else []
    return Section("Every seat", plots=plots, method="summary.csv has the intervals.")
