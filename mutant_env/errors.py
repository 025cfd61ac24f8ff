"""The errors for mistakes that the caller can fix, and helpers that build their messages."""

import contextlib
import difflib
import operator
import os
import re
import reprlib
import sys
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from importlib import metadata
from typing import Any

# An environment variable, so that a command's worker processes inherit it.
_COMMAND_VARIABLE = "MUTANT_ENV_COMMAND"
# C0 and C1 controls except tab and newline, and the marks that reverse the direction of text.
_CONTROL_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
COMMENT_HINT = "a comment starts with #, not with // or /*"
# Patterns of characters that word processors and other keyboards put in, each with its hint.
_LOOK_ALIKES = {
    r"(^|\s)(//\s|/\*)|^\s*//": COMMENT_HINT,
    r"[\u2018-\u201f\u00ab\u00bb]": 'write straight quotes ("), not curly ones',
    r"[\u2010-\u2015\u2212]": "write a plain hyphen (-), not a dash",
    r"\u3001": "write a plain comma (,), not an ideographic one",
    r"[\u3010\u3011]": "write plain square brackets, not full-width ones",
    r"[\u200b-\u200d\u2060\ufeff]": "it holds an invisible character; type it again",
}


class InputError(ValueError):
    """Raised for bad input of any kind. The message names the cause, and nothing was changed.

    It is the base of `RulesError`, `PositionError` and `IllegalMoveError`.
    """

    # Whether a run that this stops can go on with the same settings, once the cause is fixed.
    resumable = False


class RulesError(InputError):
    """Raised for rules that cannot be played, such as an unknown switch or too small a deck."""


class PositionError(InputError):
    """Raised when a game is asked to start from a position that cannot occur."""


class IllegalMoveError(InputError):
    """Raised for a move that the seat to act cannot make now. The game is unchanged."""


class GameError(InputError):
    """Raised when a game from outside fails, breaks its interface or does not end.

    Attributes:
        deal: The seed from which that game was dealt.
        moves: The moves that led there, as text. If a move itself failed, it is the last.
    """

    deal: int
    moves: list[str]


class SpaceMismatchError(InputError):
    """Raised for an agent whose spaces differ, as it was made for another number of players."""


class MissingExtraError(ImportError):
    """Raised when an optional dependency is missing. The message says how to install it."""


@contextlib.contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional extra, to raise `MissingExtraError` if one is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name}, which comes with the '{extra}' extra. "
            f'In a checkout of mutant-env, run pip install ".[{extra}]"{_pip_hint(extra)}'
        ) from error


def _pip_hint(extra: str) -> str:
    """Build a pip command for the extra's packages, which works outside a checkout.

    It does not say "mutant-env[extra]", since that name on an index may be someone else's.
    """
    try:
        requirements = [line.partition(";") for line in metadata.requires("mutant-env") or ()]
    except metadata.PackageNotFoundError:
        return ""
    packages = [
        f'"{package.strip()}"'
        for package, _, marker in requirements
        if f"extra == '{extra}'" in marker.replace('"', "'")
    ]
    if not packages:
        return ""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"; or from anywhere:\n  {python} -m pip install {' '.join(packages)}"


@contextlib.contextmanager
def under_command() -> Iterator[None]:
    """Make messages advise command-line flags, as the `mutant` command needs."""
    os.environ[_COMMAND_VARIABLE] = "1"
    try:
        yield
    finally:
        os.environ.pop(_COMMAND_VARIABLE, None)


def advice(*, command: str, python: str) -> str:
    """Choose the wording that fits the caller: the `mutant` command, or a Python program."""
    return command if _COMMAND_VARIABLE in os.environ else python


def option(keyword: str, value: str | bool | None = True) -> str:
    """Write an option as the caller would type it.

    `option("resume")` is `--resume` or `resume=True`, `option("out", "DIR")` is `--out DIR` or
    `out=DIR`, and `option("games", None)` is `--games` or `games=`.
    """
    flag = keyword.replace("_", "-")
    if value is None:
        return advice(command=f"--{flag}", python=f"{keyword}=")
    if isinstance(value, bool):
        return advice(command=f"--{flag}" if value else f"--no-{flag}", python=f"{keyword}={value}")
    return advice(command=f"--{flag} {value}", python=f"{keyword}={value}")


def printable(text: str) -> str:
    """Escape the control codes in a text, so that a terminal shows them and does not obey them."""
    return _CONTROL_CODE.sub(lambda code: code[0].encode("unicode_escape").decode(), text)


def suggest(word: str, choices: Iterable[str]) -> str:
    """Write a hint for an unknown word: the nearest choice, or else all of them."""
    known = list(choices)
    nearest = difflib.get_close_matches(word[:100].lower(), known, n=1)
    choice = f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(known)}"
    hint = character_hint(word)
    return f"{choice} ({hint})" if hint else choice


def character_hint(text: str) -> str | None:
    """Name a character that only looks like the one that was needed, if the text has one."""
    searched = shorten(text)
    if match := re.search(r"[\uff01-\uff5e]", searched):
        name = unicodedata.name(match[0]).lower().replace("fullwidth", "full-width")
        return f"'{match[0]}' is a {name}; write '{unicodedata.normalize('NFKC', match[0])}'"
    hints = (hint for pattern, hint in _LOOK_ALIKES.items() if re.search(pattern, searched))
    return next(hints, None)


def shorten(text: str, max_length: int = 300) -> str:
    """Shorten a user's text for a message, by leaving out its middle."""
    if len(text) <= max_length:
        return text
    return f"{text[: max_length // 2]} ... {text[-max_length // 2 :]}"


def check_choice(kind: str, name: Any, choices: Collection[str]) -> str:
    """Return `name` if it is among the choices, or else raise `InputError` about this `kind`."""
    if not isinstance(name, str) or name not in choices:
        raise InputError(f"unknown {kind} {name!r:.80}; {suggest(str(name), choices)}")
    return name


def check_integer(
    name: str, value: Any, low: int, high: int, error: type[InputError] = InputError
) -> int:
    """Return `value` as an int from `low` to `high`, both included, or else raise `error`."""
    try:
        number = None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        number = None
    if number is None or not low <= number <= high:
        expected = f"a whole number from {low} to {high}"
        raise error(f"{name} must be {expected}, not {reprlib.repr(value)}")
    return number
