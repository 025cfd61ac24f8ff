"""Finding the line of a file that each line of an error message is about.

A message begins with the keys that lead to the mistake, as in "variants.Loot: effects (2nd
entry).when: ...". Those keys are followed through the file's YAML nodes, which know their lines.
"""

import re
from pathlib import Path

import yaml

from mutant_env.parsing.input_files import parse_nodes, read_text

# What may stand before a key in a message.
_BEFORE_KEY = r"[.: ]*(?:unknown key |the key )?'?"
_LIST_ENTRY = re.compile(r" ?\((\d+)\w\w entry\)")


def with_line_numbers(file: Path, message: str) -> str:
    """Start each line of a message with the file, and with the line in it if that can be told."""
    root = parse_nodes(read_text(file), str(file))
    lines = []
    for mistake in message.splitlines():
        number = _line_number(root, mistake)
        lines.append(f"{file}, line {number}: {mistake}" if number else f"{file}: {mistake}")
    return "\n".join(lines)


def _line_number(root: yaml.Node | None, mistake: str) -> int | None:
    """Find the line of a mistake. Switches may stand at the top, under `rules` or in a variant."""
    if not mistake.startswith("with "):
        return _follow(root, mistake) or _follow(root, f"rules.{mistake}", skip=1)
    in_variant = f"variants.{mistake.removeprefix('with ')}"
    return (
        _follow(root, in_variant, skip=2)
        or _line_number(root, mistake.partition(": ")[2])
        or _follow(root, in_variant, skip=1)
        or _follow(root, f"sweep.{mistake.removeprefix('with ')}", skip=1)
    )


def _follow(node: yaml.Node | None, text: str, skip: int = 0) -> int | None:
    """Follow the keys that begin the text, and return the last one's line.

    The first `skip` keys do not count, so None is returned unless more are found.
    """
    lines = []
    while step := _step(node, text):
        line, node, text = step
        lines.append(line)
    return lines[-1] if len(lines) > skip else None


def _step(node: yaml.Node | None, text: str) -> tuple[int, yaml.Node, str] | None:
    """Find the key or list entry that begins the text: its line, its value, and the text's rest."""
    if isinstance(node, yaml.SequenceNode):
        entry = _LIST_ENTRY.match(text)
        if entry and int(entry[1]) <= len(node.value):
            item = node.value[int(entry[1]) - 1]
            return item.start_mark.line + 1, item, text[entry.end() :]
    if isinstance(node, yaml.MappingNode):
        # The longest key comes first, since "Loot" also begins the name "Loot twice".
        for key, value in sorted(node.value, key=lambda pair: -len(pair[0].value)):
            words = re.split(r"[-_\s]+", key.value.strip())
            pattern = _BEFORE_KEY + r"[-_\s]+".join(map(re.escape, words)) + r"(?!\w)"
            if key.value and (match := re.match(pattern, text, re.IGNORECASE)):
                return key.start_mark.line + 1, value, text[match.end() :]
    return None
