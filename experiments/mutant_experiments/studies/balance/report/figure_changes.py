"""The figures that a change of the rules moves most, as sentences and as a table."""

from collections.abc import Mapping, Sequence

from mutant_env.protocol import GameRules
from mutant_experiments.reports import Section, Table
from mutant_experiments.reports.formatting import capitalize_first, join_with_and
from mutant_experiments.studies.balance.analysis.figure_changes import (
    MIN_NOTICEABLE_SIZE,
    Comparison,
    FigureChange,
    largest_changes,
)
from mutant_experiments.studies.balance.metrics.figure_text import estimate_text, value_text

_FIGURES_IN_SENTENCE = 3
_FIGURES_IN_TABLE = 5
_VARIANTS_IN_VERDICT = 6


def table_text(rules: GameRules) -> str:
    """Name the table of players, as in "3 players" or "teams of 2 and 1"."""
    if rules.side_count == rules.players:
        return f"{rules.players} players"
    sizes = [str(rules.sides.count(side)) for side in range(rules.side_count)]
    return f"teams of {join_with_and(sizes)}"


def changes_text(changes: Sequence[FigureChange]) -> str:
    """Write what the first changes do, as in "raises pushes a game from 3.2 to 6.1"."""
    by_verb: dict[str, list[str]] = {}
    for change in changes[:_FIGURES_IN_SENTENCE]:
        old, new = (value_text(change.figure, value) for value in (change.old, change.new))
        verb = "raises" if change.change.sign > 0 else "lowers"
        text = f"{change.figure.phrase} from {old.removesuffix(' points')} to {new}"
        by_verb.setdefault(verb, []).append(text)
    return ", and ".join(f"{verb} {join_with_and(texts)}" for verb, texts in by_verb.items())


def comparison_sentences(comparisons: Sequence[Comparison]) -> list[str]:
    """Say what the variants that change the game most do to it, and which change nothing."""
    moving = [comparison for comparison in comparisons if largest_changes(comparison.changes)]
    moving.sort(key=lambda comparison: -largest_changes(comparison.changes)[0].size)
    sentences, last_setting = [], ""
    for comparison in moving[:_VARIANTS_IN_VERDICT]:
        changes = changes_text(largest_changes(comparison.changes))
        sentence = f"“{comparison.finding.variant.name}” {changes}."
        # The table and the rules to compare with are only named again where they are others.
        if (setting := _setting_text(comparison)) != last_setting:
            sentence += f" {setting}"
        last_setting = setting
        sentences.append(sentence)
    if further := moving[_VARIANTS_IN_VERDICT:]:
        sentences[-1] += f" The table of changes has {len(further)} more."
    still: dict[str, list[str]] = {}
    for comparison in comparisons:
        if not largest_changes(comparison.changes):
            names = still.setdefault(_setting_text(comparison), [])
            names.append(f"“{comparison.finding.variant.name}”")
    for setting, names in list(still.items())[:_VARIANTS_IN_VERDICT]:
        where = (
            f"{len(names)} variants" if len(names) > _VARIANTS_IN_VERDICT else join_with_and(names)
        )
        sentences.append(f"These games show no noticeable change in {where}. {setting}")
    return sentences


def _setting_text(comparison: Comparison) -> str:
    """Write a sentence on the rules to compare with, the table and the agent."""
    rules, reference = comparison.finding.variant.rules, comparison.reference.variant
    table = f"{table_text(rules)} and " if rules.sides == reference.rules.sides else ""
    return (
        f"That is compared with “{reference.name}”, with {table}{comparison.level} in every seat."
    )


def changes_table(changes_by_name: Mapping[str, Sequence[FigureChange]]) -> Table | None:
    """Tabulate the largest changes under each name, or return None if none is noticeable."""
    rows = []
    for name, changes in changes_by_name.items():
        for change in largest_changes(changes)[:_FIGURES_IN_TABLE]:
            figure = change.figure
            label = f"{name}: {figure.phrase}" if name else capitalize_first(figure.phrase)
            values = [value_text(figure, value) for value in (change.old, change.new)]
            rows.append([label, *values, estimate_text(figure, change.change, signed=True)])
    return Table(["Figure", "From", "To", "Change"], rows) if rows else None


def changes_sections(comparisons: Sequence[Comparison], named: bool = False) -> list[Section]:
    """Build the section of the largest changes, if any. Rows may be `named` by their variant."""
    table = changes_table(
        {each.finding.variant.name if named else "": each.changes for each in comparisons}
    )
    method = (
        "Only changes beyond noise are listed, the largest first. The margins are widened to hold "
        "for all figures and variants at once, and a change of under "
        f"{MIN_NOTICEABLE_SIZE:.0%} of a figure is left out. figure_changes.csv has them all, with "
        "the rules that each variant is compared with."
    )
    return [Section("What changes most", table, method=method)] if table else []
