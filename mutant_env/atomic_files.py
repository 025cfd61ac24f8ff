"""Writing files atomically, so that none is ever left half done."""

import contextlib
import json
import os
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import yaml

# The seconds to wait for a virus scanner or a viewer to let go of a file.
_RETRY_DELAYS = (0.05, 0.1, 0.2, 0.4)


@contextlib.contextmanager
def atomic_file(path: Path, private: bool = False) -> Iterator[IO[bytes]]:
    """Open a temporary file beside `path`, which replaces `path` only when it is complete.

    A `private` file is one that only its owner may read, where the system has such modes.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        if private:
            temporary.touch(0o600)
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace_with_retries(path, temporary)
    except OSError as error:
        if error.errno:
            error.filename = str(path)  # A failed write names no file, or the temporary one.
        raise
    finally:
        temporary.unlink(missing_ok=True)


def _replace_with_retries(path: Path, temporary: Path) -> None:
    """Move the temporary file to `path`. Windows refuses while a program has either one open."""
    for delay in (*_RETRY_DELAYS, None):
        try:
            temporary.replace(path)
            return
        except PermissionError as error:
            if delay is None:
                error.strerror = f"{error.strerror}; close any program that has it open"
                raise
            time.sleep(delay)


def write_file(path: Path, content: str | bytes, private: bool = False) -> None:
    """Write a whole file atomically. Text is stored as UTF-8. See `atomic_file` for `private`."""
    with atomic_file(path, private) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def write_json(path: Path, data: Any) -> None:
    """Write data atomically as indented JSON."""
    write_file(path, json.dumps(data, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def as_yaml(data: Any) -> str:
    """Format data as YAML, with its keys in their order."""
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True)
