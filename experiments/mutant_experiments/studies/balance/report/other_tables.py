"""What a report says about the seats' results at differently trained tables."""

from collections.abc import Sequence

from mutant_experiments.reports import Section, Table
from mutant_experiments.reports.formatting import estimate_phrase, percent_text, points_text
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.analysis.side_bias import NOTABLE_SHIFT, side_name

_METHOD = (
    "Each table is one agent in every seat. agent-N is the practising agent after round N, and "
    "exploiter-N is one that then learnt to beat the final agent. The advantage depends on the "
    f"table if a seat's wins at two tables differ by over {points_text(NOTABLE_SHIFT)} and their "
    "intervals do not overlap, or if two are shown to favour different seats. A table with too "
    "many unfinished games is left out."
)


def other_table_sentences(finding: Finding) -> list[str]:
    """Say whether the seats' results depend on the table, and give their range."""
    if not _has_other_tables(finding):
        return []
    bias = finding.across_tables
    tables = f"{len(bias.levels)} tables of differently trained players"
    if not (bias.depends_on_play or bias.widest_spread > NOTABLE_SHIFT):
        return [f"At {tables}, a seat's wins differ by at most {points_text(bias.widest_spread)}."]
    side = bias.most_variable_side
    least, most = (
        f"{estimate_phrase(table.fairness.rates[side])} with {table.name}"
        for table in bias.extreme_levels(side)
    )
    found = f"at {tables}, {side_name(finding.variant.rules, side)} wins from {least} to {most}"
    if bias.depends_on_play:
        return [f"The advantage depends on how the table plays: {found}."]
    return [
        f"The advantage may depend on how the table plays: {found}. Chance could explain that, "
        "and more games would tell."
    ]


def other_table_sections(findings: Sequence[Finding]) -> list[Section]:
    """Build a table of each side's wins at each compared table, for each finding that has some."""
    sections: list[Section] = []
    for finding in filter(_has_other_tables, findings):
        rules = finding.variant.rules
        sides = [side_name(rules, side) for side in range(rules.side_count)]
        rows = [
            [table.name, *map(percent_text, table.fairness.rates), f"{table.fairness.games:,}"]
            for table in finding.across_tables.levels
        ]
        heading = "Other tables" + (f" in “{finding.variant.name}”" if len(findings) > 1 else "")
        method = "" if sections else _METHOD
        sections.append(
            Section(heading, Table(["% of wins", *sides, "games"], rows), method=method)
        )
    return sections


def _has_other_tables(finding: Finding) -> bool:
    return len(finding.across_tables.levels) > len(finding.side_bias.levels)
