"""Reading the files that people write, and writing files that are never left half done."""

import codecs
import contextlib
import json
import math
import os
import re
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import pydantic_core
import yaml
from yaml.parser import ParserError
from yaml.scanner import ScannerError

from mutant_env.errors import InputError, brief
from mutant_env.slips import COMMENT, DOTTED, SEPARATORS, Dotted, slip_in_line

# Far above real use, and low enough to refuse quickly.
MAX_TEXT_BYTES = 256 * 1024
MAX_DEPTH = 20
MAX_VALUES = 50_000
MAX_VALUE_LENGTH = 4096
# For the JSON that runs write, which grows with their length.
MAX_RECORD_BYTES = 32 * 2**20
_TEXT = "tag:yaml.org,2002:str"
# The seconds to wait for a virus scanner or a viewer to let go of a file.
_PAUSES = (0.05, 0.1, 0.2, 0.4)


@contextlib.contextmanager
def atomic_file(path: Path) -> Iterator[IO[bytes]]:
    """Write to a neighbour of `path`, which takes its place only when it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(path, draft)
    except OSError as error:
        if error.errno:
            error.filename = str(path)  # A failed write names no file, or else the draft.
        raise
    finally:
        draft.unlink(missing_ok=True)


def _replace(path: Path, draft: Path) -> None:
    """Windows refuses while any other program has either file open."""
    for pause in (*_PAUSES, None):
        try:
            draft.replace(path)
            return
        except PermissionError as error:
            if pause is None:
                error.strerror = f"{error.strerror}; close any program that has it open"
                raise
            time.sleep(pause)


def write_file(path: Path, content: str | bytes) -> None:
    with atomic_file(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def write_json(path: Path, data: Any) -> None:
    write_file(path, json.dumps(data, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def as_yaml(data: Any) -> str:
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True)


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """UTF-8, or UTF-16 with a byte-order mark as Windows tools write it."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"cannot read {str(path)!r}: {error}") from None
    if len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 1024} KiB")
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return content.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8") from None


def read_data(path: Path) -> Any:
    """A YAML or JSON file, whatever its name says."""
    return parse_data(read_text(path), str(path))


def read_json(path: Path) -> Any:
    """A file from `write_json`, read exactly as it was written."""
    text = read_text(path, MAX_RECORD_BYTES)
    try:
        data = pydantic_core.from_json(text)
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}") from None
    level = [data]
    for _ in range(MAX_DEPTH + 5):  # A record holds a config, a few levels down.
        if not all(math.isfinite(value) for value in level if type(value) is float):
            raise InputError(f"{path} is damaged: it holds a number that is not finite")
        nests = (value for value in level if type(value) in (dict, list))
        level = [each for nest in nests for each in (nest.values() if type(nest) is dict else nest)]
    if level:
        raise InputError(f"{path} is damaged: it has more than {MAX_DEPTH + 5} levels")
    return data


def parse_data(text: str, source: str) -> Any:
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"{source:.40}... is larger than the limit of 256 KiB")
    source, text = brief(source), text.replace("\N{NO-BREAK SPACE}", " ")
    if text.lstrip().startswith(("{", "[")):
        text = text.replace("\t", " ")  # JSON may be indented with tabs, though YAML may not.
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        if slip := _slip_behind(error, text):
            raise InputError(f"{source}, {slip}") from None
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = error.problem or "cannot be read"
        if "'\\t'" in problem:
            problem = "found a tab; indent with spaces"
        if "'`'" in problem:
            problem = "found a backtick; remove any ``` lines that came with a pasted sample"
        raise InputError(f"{source}{line}: {problem}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise InputError(f"{source}: {str(error).splitlines()[0]}") from None


def _slip_behind(error: yaml.MarkedYAMLError, text: str) -> str | None:
    """YAML takes a mistyped line for the start of a long text, and stumbles only at the next."""
    if not isinstance(error, ScannerError | ParserError) or not error.problem_mark:
        return None
    lines = enumerate(text.splitlines()[: error.problem_mark.line + 1], start=1)
    written = [(n, kept) for n, line in lines if (kept := line.partition("#")[0].strip())]
    for number, line in written[-2:]:
        # A name may hold any letters.
        if not re.match(r"""["']?name["']?: """, line, re.I) and (slip := slip_in_line(line)):
            return f"line {number}: cannot read '{brief(line, 80)}'; {slip}"
    return None


class _Loader(yaml.SafeLoader):
    """Refuses duplicate keys and huge trees, and reads numbers as people mean them."""

    depth = values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        self.depth += 1
        self.values += 1
        if isinstance(event, yaml.AliasEvent):
            raise _fault("aliases (*name) are not supported; write the value out", event)
        if event.tag not in (None, _TEXT) and event.tag in self.yaml_constructors:
            raise _fault("tags (!!name) are not supported; write the plain value", event)
        if len(getattr(event, "value", "")) > MAX_VALUE_LENGTH:
            raise _fault(f"a value is longer than the limit of {MAX_VALUE_LENGTH} letters", event)
        if self.depth > MAX_DEPTH or self.values > MAX_VALUES:
            raise _fault(f"more than {MAX_DEPTH} levels or {MAX_VALUES} values", event)
        if isinstance(event, yaml.ScalarEvent) and not event.style and not _is_name(index):
            _refuse_misleading(event)
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_scalar(self, node: Any) -> Any:
        """JSON writes an emoji as two escapes, which YAML would leave as halves."""
        text = super().construct_scalar(node)
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode):
                # Keys and names are text: 1.10 is not 1.1, and No is not false.
                key.tag = _TEXT
                is_name = _is_name(key) and isinstance(value, yaml.ScalarNode)
                if is_name and value.value.lower() not in ("null", "~", ""):
                    value.tag = _TEXT
                if key.value in seen:
                    raise _fault(f"the key '{brief(key.value, 80)}' appears twice", key)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def _is_name(key: Any) -> bool:
    return isinstance(key, yaml.ScalarNode) and key.value.lower() == "name"


def _refuse_misleading(event: Any) -> None:
    """Unquoted text that YAML would take, though for something else than was meant."""
    text, start = event.value, event.start_mark.pointer
    if re.match(r"//\s|/\*", text):
        raise _fault(COMMENT, event)
    if text.startswith("\N{IDEOGRAPHIC SPACE}"):
        raise _fault("found a full-width space; indent with plain spaces", event)
    # In brackets, 1,000 would be the list of 1 and 0.
    before = event.start_mark.buffer[max(start - 2, 0) : start]
    if re.fullmatch(r"[-+]?[0-9][0-9,.]*", text) and re.search(r"[0-9],0[0-9]", before + text):
        raise _fault(f"found a comma in a number; {SEPARATORS}", event)


def _fault(problem: str, place: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=place.start_mark)


def _as_float(text: str) -> float:
    return Dotted(text) if DOTTED.fullmatch(text) else float(text)


# YAML 1.1 reads 010 as 8, 1:30 as 90 and 1e-3 as text, and it knows only some letter cases.
_SCALARS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "null": (r"~|null|none|", lambda text: None),
    "bool": (r"true|false|yes|no|on|off", lambda text: text.lower() in ("true", "yes", "on")),
    "int": (r"[-+]?[0-9]+(_[0-9]+)*", int),
    "float": (r"[-+]?([0-9]+(_[0-9]+)*(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?", _as_float),
}


def _read_scalars(name: str, pattern: str, convert: Callable[[str], Any]) -> None:
    tag, matches = f"tag:yaml.org,2002:{name}", re.compile(f"(?:{pattern})$", re.IGNORECASE)
    _Loader.add_implicit_resolver(tag, matches, None)
    _Loader.add_constructor(tag, lambda loader, node: convert(str(node.value)))


_Loader.yaml_implicit_resolvers = {}
for _name, (_pattern, _convert) in _SCALARS.items():
    _read_scalars(_name, _pattern, _convert)
