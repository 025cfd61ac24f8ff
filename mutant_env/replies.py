"""Reading a move out of an untidy reply. Nothing here guesses: all of the reply must agree."""

import re
import unicodedata
from collections.abc import Sequence

from mutant_env.errors import IllegalMoveError
from mutant_env.games import implementation
from mutant_env.protocol import Knowledge

MAX_REPLY_LENGTH = 1000
# With Markdown's marks, and the quotes of other languages.
_QUOTES = "\"'`*\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb\u300c\u300d"
_STOPS = ".\N{IDEOGRAPHIC FULL STOP}"
# Such as 2, #2, (2) and [2]. After a mark that ends the number, the rest of its line may follow.
_NUMBERED = re.compile(r"[#(\[]?([0-9]+)(?:[.:)\]] ?([^0-9].*)?)?")
_LABELLED = re.compile(r"([^(]+) \((.*)\)")


def tidied(reply: str, known: Knowledge, legal_moves: Sequence[str]) -> str:
    """The move that it names, which may be illegal, or else the bare reply.

    It may give the move's number, the move, its label, or its whole line of the list.
    """
    if not isinstance(reply, str):
        raise IllegalMoveError(f"a reply must be text, not {reply!r:.80}")
    if len(reply) > MAX_REPLY_LENGTH:
        raise refusal(reply, f"is past the limit of {MAX_REPLY_LENGTH:,} characters", legal_moves)
    text = _bare(reply)
    if not (numbered := _NUMBERED.fullmatch(text)):
        return _named(text, known, legal_moves)
    if not 1 <= (number := int(numbered[1])) <= len(legal_moves):
        raise refusal(reply, "is not a number of the list", legal_moves)
    move = legal_moves[number - 1]
    if numbered[2] and _named(_bare(numbered[2]), known, legal_moves) != move:
        raise refusal(reply, f"is ambiguous, as number {number} is '{move}'", legal_moves)
    return move


def refusal(reply: str, fault: str, legal_moves: Sequence[str]) -> IllegalMoveError:
    return IllegalMoveError(
        f"{reply!r:.80} {fault}. Give one move, such as '{legal_moves[0]}', "
        f"or its number from 1 to {len(legal_moves)}"
    )


def _named(text: str, known: Knowledge, legal_moves: Sequence[str]) -> str:
    wording = implementation(known.rules).wording
    if move := wording.spelling(known.rules, known.seat, text):
        return move
    labels = {move: _bare(wording.label(known, move)).lower() for move in legal_moves}
    found = {move for move, label in labels.items() if label == text.lower()}
    if line := _LABELLED.fullmatch(text):
        move = wording.spelling(known.rules, known.seat, _bare(line[1]))
        found |= {move} if move and labels.get(move) == _bare(line[2]).lower() else set()
    return found.pop() if len(found) == 1 else text


def _bare(text: str) -> str:
    spaced = " ".join(unicodedata.normalize("NFKC", text).split())
    return spaced.lstrip(_QUOTES + " ").rstrip(_QUOTES + _STOPS + " ")
