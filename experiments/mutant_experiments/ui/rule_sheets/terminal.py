"""A rule sheet as plain text, which reads the same in a terminal and in a file."""

import textwrap
from collections.abc import Iterator

from mutant_env.mutants.narration.rulebook import Rule
from mutant_experiments.reports import Table
from mutant_experiments.ui.rule_sheets.sheet import CREDIT, RuleSheet, example_table, note_on_marks

_CHANGED, _UNCHANGED = "* ", "- "


def sheet_text(sheet: RuleSheet, width: int) -> str:
    """Write the sheet in lines of at most `width` characters. Only a table may be wider."""
    blocks = [[*_wrap(sheet.title, width), sheet.subtitle]]
    if sheet.differences:
        blocks.append(_wrap(note_on_marks("a star (*)"), width))
    for heading, rules in sheet.sections.items():
        blocks.append([heading.upper(), *_rule_lines(rules, width)])
        if heading == "Cards":
            blocks[-1] += _rule_lines(_card_rules(sheet), width)
        if heading == "Vats" and sheet.seats:
            blocks.append(["SEATS", *_table_lines(sheet.seats)])
        if heading == "Effects":
            for effect in sheet.effects:
                text = f"{effect.name}: {effect.text}"
                blocks[-1] += _wrap(text, width, f"{_CHANGED}({effect.number}) ")
    if example := sheet.example:
        blocks.append(["AN EXAMPLE TURN", *_wrap(example.introduction, width)])
        blocks.append(list(_table_lines(example_table(sheet.rules, example))))
        blocks.append(
            [line for step in example.steps for line in _wrap(step.text, width, f"{step.name:<9}")]
        )
    if sheet.differences:
        lines = (line for text in sheet.differences for line in _wrap(text, width, _CHANGED))
        blocks.append(["WHAT DIFFERS FROM THE ORIGINAL GAME", *lines])
    blocks.append(_wrap(CREDIT, width))
    return "\n\n".join("\n".join(block) for block in blocks)


def _card_rules(sheet: RuleSheet) -> list[Rule]:
    return [
        Rule(
            f"{card.name}: {' '.join(line.text for line in card.lines)}",
            changed=any(line.changed for line in card.lines),
        )
        for card in sheet.cards
    ]


def _rule_lines(rules: list[Rule], width: int) -> Iterator[str]:
    for rule in rules:
        yield from _wrap(rule.text, width, _CHANGED if rule.changed else _UNCHANGED)


def _wrap(text: str, width: int, prefix: str = "") -> list[str]:
    indent = " " * len(prefix)
    return textwrap.wrap(
        text, width, initial_indent=prefix, subsequent_indent=indent, break_on_hyphens=False
    )


def _table_lines(table: Table) -> Iterator[str]:
    rows = [table.columns, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(["", *map(str.ljust, row, widths)]).rstrip()
