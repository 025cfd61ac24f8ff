"""The report of a balance study of one set of rules."""

from mutant_env.protocol import Measure
from mutant_experiments.reports import Bars, Report, Section, Table
from mutant_experiments.reports.words import percent, rules_text
from mutant_experiments.studies.lab.cells import Level, seatings
from mutant_experiments.studies.lab.findings import Finding, Findings
from mutant_experiments.studies.lab.measures import by_topic, measures_of
from mutant_experiments.studies.lab.role_report import role_sections
from mutant_experiments.studies.lab.verdicts import points, side_name, verdict

INTERVALS = (
    "One agent plays every seat, and only finished games count. The 95% intervals hold together, "
    "for all seats at all levels of one set of rules."
)


def study_report(study: Findings) -> Report:
    (finding,) = study.findings
    subtitle = f"{games_text(study)} of {rules_text(finding.variant.rules)}, seed {study.seed}"
    sections = [Section("Verdict", findings=verdict(finding)), *role_sections(finding)]
    sections += [seats(finding), *(play(finding, t, t) for t in by_topic(finding.variant.rules))]
    return Report(title("Balance", study.name), subtitle, sections)


def title(kind: str, name: str) -> str:
    return f"{kind}: {name}" if name else kind


def games_text(study: Findings) -> str:
    games = sum(
        level.fairness.games * len(seatings(finding.variant.rules))
        for finding in study.everything
        for level in finding.levels.values()
    )
    return f"{games:,} games"


def seats(finding: Finding, heading: str = "Who wins", plot: str = "seats") -> Section:
    rules, levels = finding.variant.rules, finding.levels.values()
    names = [side_name(rules, side) for side in sorted(set(rules.sides))]
    rows = [[name, *(_rate(level, side) for level in levels)] for side, name in enumerate(names)]
    edges = ["" if e.fairness.withheld else points(e.fairness.distances[0]) for e in levels]
    rows += [[f"{names[0]} over fair", *edges]]
    rows += [["games", *(f"{level.fairness.games:,}" for level in levels)]]
    groups = {e.name: dict(zip(names, e.fairness.distances, strict=True)) for e in finding.judged}
    plots = [Bars(plot, "Points above a fair share", 0.0, groups)] if groups else []
    table = Table(["% of wins", *finding.levels], rows)
    first = "Seat 0 goes first. " * rules.guide.seats_play_in_order
    return Section(heading, table, plots, method=first + INTERVALS)


def play(finding: Finding, heading: str, topic: str | None = None) -> Section:
    """The measures of one topic, or all."""
    rows = [
        [each.label, *(measured(level, each) for level in finding.levels.values())]
        for each in measures_of(finding.variant.rules)
        if topic in (None, each.topic)
    ]
    method = "Shares of wins are over finished games, the rest over all. See measures.csv."
    return Section(heading, Table(["", *finding.levels], rows), method=method)


def measured(level: Level, measure: Measure) -> str:
    if (found := level.measures.get(measure.name)) is None:
        return ""
    return f"{found.value:.1%}" if measure.share else f"{found.value:.1f}"


def _rate(level: Level, side: int) -> str:
    return "no verdict" if level.fairness.withheld else percent(level.fairness.rates[side])
