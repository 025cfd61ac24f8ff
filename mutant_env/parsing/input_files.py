"""Reading input files within limits: the YAML or JSON that people write, and stored records.

PyYAML finds the structure, and one convention gives each unquoted value its type. It is a
decimal number (10, 010, 10_000, 1e4, 0.02), a truth value (true, false, yes, no, on, off), null
(null, none, ~ or nothing), or else text. Keys, and the value of a key `name`, are text.
"""

import itertools
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pydantic_core
import yaml

from mutant_env.errors import COMMENT_HINT, InputError, shorten
from mutant_env.parsing.typo_hints import AMBIGUOUS_NUMBER, SEPARATORS_HINT, line_hint

# Far above real use, and low enough to refuse quickly.
MAX_TEXT_BYTES = 256 * 1024
MAX_DEPTH = 20
MAX_VALUES = 50_000
MAX_VALUE_LENGTH = 4096
# For the JSON that runs write, which grows with their length.
MAX_RECORD_BYTES = 32 * 2**20

# By their first bytes, since a document that was renamed to .yaml is still a document.
_DOCUMENT_SIGNATURES = {
    b"PK\x03\x04": "a Word, Excel or other office document, or a zip archive",
    b"\xd0\xcf\x11\xe0": "a Word, Excel or other office document",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a rich text (RTF) document",
}
_LITERALS = {
    **dict.fromkeys(["true", "yes", "on"], True),
    **dict.fromkeys(["false", "no", "off"], False),
    **dict.fromkeys(["null", "none", "~", ""], None),
}
_INTEGER = re.compile(r"[-+]?[0-9]+(_[0-9]+)*")
_DECIMAL = re.compile(r"[-+]?([0-9]+(_[0-9]+)*(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_UNTAGGED, _TEXT_TAG = "?", "tag:yaml.org,2002:str"


class _Loader(yaml.BaseLoader):
    """A loader that gives no value a type. YAML 1.1 reads 010 as 8, 1:30 as 90 and 1e-3 as text."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        return _UNTAGGED


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """Read a Unicode text file of at most `limit` bytes.

    Raises:
        InputError: If the file is missing, too large or not such text.
    """
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"cannot read {str(path)!r}: {error}") from None
    for signature, kind in _DOCUMENT_SIGNATURES.items():
        if content.startswith(signature):
            raise InputError(f"{path} is {kind}; copy its text into a plain text file")
    if len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 1024} KiB")
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8") from None


def read_json(path: Path) -> Any:
    """Read a file from `write_json`, exactly as it was written.

    Raises:
        InputError: If the file is missing, too large or damaged.
    """
    text = read_text(path, MAX_RECORD_BYTES)
    try:
        data = pydantic_core.from_json(text)
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}") from None
    level = [data]
    for _ in range(MAX_DEPTH + 5):  # A record holds a config, a few levels down.
        if not all(math.isfinite(value) for value in level if type(value) is float):
            raise InputError(f"{path} is damaged: it holds a number that is not finite")
        containers = (value for value in level if type(value) in (dict, list))
        level = [
            child
            for container in containers
            for child in (container.values() if type(container) is dict else container)
        ]
    if level:
        raise InputError(f"{path} is damaged: it has more than {MAX_DEPTH + 5} levels")
    return data


def read_data(path: Path) -> Any:
    """Read a YAML or JSON file, whatever its name says. See `parse_data`."""
    return parse_data(read_text(path), str(path))


def parse_data(text: str, source: str) -> Any:
    """Parse YAML or JSON by this module's convention.

    Args:
        text: A file's content, or the value of a flag.
        source: What messages call the text.

    Returns:
        Dicts, lists and plain values, or None for an empty text.

    Raises:
        InputError: If the text is malformed, repeats a key or is past a limit.
    """
    root = parse_nodes(text, source)
    try:
        return None if root is None else _to_data(root, 1, itertools.count(1))
    except InputError as error:
        raise InputError(f"{shorten(source)}, {error}") from None


def parse_nodes(text: str, source: str) -> yaml.Node | None:
    """Parse the structure of a text for `parse_data`, as YAML nodes that know their lines."""
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"{source:.40}... is larger than the limit of 256 KiB")
    source = shorten(source)
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    if text.lstrip().startswith(("{", "[")):
        text = text.replace("\t", " ")  # JSON may be indented with tabs, though YAML may not.
    try:
        root: yaml.Node | None = yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{source}, {_explain_syntax(error, text)}") from None
    except RecursionError:
        raise InputError(f"{source}: more than {MAX_DEPTH} levels") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise InputError(f"{source}: {str(error).splitlines()[0]}") from None
    return root


def _explain_syntax(error: yaml.MarkedYAMLError, text: str) -> str:
    """Describe a syntax error, with a hint if a line holds a known typing mistake.

    YAML takes a mistyped line for the start of a long text, and stumbles only at the next. So the
    line before the reported one is searched too.
    """
    last = error.problem_mark.line + 1 if error.problem_mark else 1
    lines = [line.partition("#")[0].rstrip(" ") for line in text.splitlines()[:last]]
    content_lines = [(number, line) for number, line in enumerate(lines, start=1) if line]
    comments = [
        (number, line) for number, line in content_lines if line.lstrip().startswith(("//", "/*"))
    ]
    for number, line in comments + content_lines[-2:]:
        if hint := line_hint(line):
            return f"line {number}: cannot read '{shorten(line.strip(), 80)}'; {hint}"
    start = error.context_mark.line + 1 if error.context_mark else last
    place = f"line {last}" if start == last else f"lines {start} to {last}"
    return (
        f"{place}: this is not YAML or JSON; check the indentation, the colons, and that "
        "each bracket and quote is closed"
    )


def _to_data(node: yaml.Node, depth: int, counter: Iterator[int]) -> Any:
    """Convert a YAML node to plain data. `counter` counts the values of the whole document."""
    # An alias counts each time that it is used, so a small file cannot swell.
    if depth > MAX_DEPTH or next(counter) > MAX_VALUES:
        raise _error_at(node, f"more than {MAX_DEPTH} levels or {MAX_VALUES} values")
    if node.tag not in (_UNTAGGED, _TEXT_TAG):
        raise _error_at(node, "tags (!!name) are not supported; write the plain value")
    if isinstance(node, yaml.ScalarNode):
        return _scalar_text(node) if node.style or node.tag == _TEXT_TAG else _parse_unquoted(node)
    if isinstance(node, yaml.SequenceNode):
        return [_to_data(item, depth + 1, counter) for item in node.value]
    mapping = {}
    for key_node, value in node.value:
        key = _parse_key(key_node)
        if key in mapping:
            raise _error_at(key_node, f"the key '{shorten(key, 80)}' appears twice")
        is_name = key.lower() == "name" and isinstance(value, yaml.ScalarNode)
        if is_name and value.value.lower() not in ("null", "~", ""):
            mapping[key] = _scalar_text(value)
        else:
            mapping[key] = _to_data(value, depth + 1, counter)
    return mapping


def _parse_key(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise _error_at(node, "a key cannot stand in brackets")
    # YAML would keep a line that was meant to be left out, or put it on another level.
    if not node.style and re.match(r"//\s|/\*", node.value):
        raise _error_at(node, COMMENT_HINT)
    if not node.style and node.value.startswith("\N{IDEOGRAPHIC SPACE}"):
        raise _error_at(node, "found a full-width space; indent with plain spaces")
    return _scalar_text(node)


def _scalar_text(node: yaml.ScalarNode) -> str:
    if len(node.value) > MAX_VALUE_LENGTH:
        raise _error_at(node, f"a value is longer than the limit of {MAX_VALUE_LENGTH} letters")
    # JSON writes an emoji as two escapes, which YAML leaves as halves.
    return str(node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _parse_unquoted(node: yaml.ScalarNode) -> Any:
    """Give an unquoted value its type, by the convention in this module's docstring."""
    text, start = _scalar_text(node), node.start_mark
    # In brackets, 1,000 would be the list of 1 and 0.
    before = (start.buffer or "")[max(start.pointer - 2, 0) : start.pointer]
    if re.fullmatch(r"[-+]?[0-9][0-9,.]*", text) and re.search(r"[0-9],0[0-9]", before + text):
        raise _error_at(node, f"found a comma in a number; {SEPARATORS_HINT}")
    if _INTEGER.fullmatch(text):
        return int(text)
    # 1.000 stays text, which a key for a fraction takes and a key for a count refuses.
    if _DECIMAL.fullmatch(text) and not AMBIGUOUS_NUMBER.fullmatch(text):
        return float(text)
    return _LITERALS.get(text.lower(), text)


def _error_at(node: yaml.Node, problem: str) -> InputError:
    return InputError(f"line {node.start_mark.line + 1}: {problem}")
