"""Reading a move out of a reply in text, such as a language model's.

A reply loses its thinking, then all but its marked answer, and then the marks round that. What is
left must name exactly one move.
"""

import json
import re
import unicodedata
from collections.abc import Sequence

from mutant_env.errors import IllegalMoveError
from mutant_env.games import implementation
from mutant_env.protocol import SeatKnowledge

MAX_REPLY_LENGTH = 1_000_000
# Of the reply without its thinking, or of its marked answer.
MAX_ANSWER_LENGTH = 1000
# Such as <think>, </reasoning> and [THINK]. The group is the slash of a closing tag.
_THINKING_TAG = re.compile(r"[<\[](/?)(?:think|thinking|thought|reasoning)[>\]]", re.IGNORECASE)
_ANSWER_KEYS = ("answer", "move", "action")
# Each of the three forms has one group, which is the answer.
_MARKED_ANSWER = re.compile(
    r"<(?:answer|move|action)>([^<]*)</(?:answer|move|action)>"
    r"|\\boxed\{(?:\\text\w{0,2}\{)?([^{}]*)\}\}?"
    r"|^[ #*]{0,9}(?:my )?(?:final )?(?:answer|move|action)\*{0,2}:[\s*]*+(?!.{0,9}\\boxed)(.+)",
    re.IGNORECASE | re.MULTILINE,
)
_CODE_FENCE = re.compile(r"```(?:json|text|txt|plaintext)?\s(.*)```", re.DOTALL)
_BRACKETED = re.compile(r"\[+([^\[\]]*)\]+|\(([^()]*)\)|<([^<>]*)>|\u3010([^\u3011]*)\u3011")
# With Markdown's marks, and the quotes of other languages.
_QUOTES = "\"'`*\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb\u300c\u300d"
_STOPS = ".!\N{IDEOGRAPHIC FULL STOP}"
# Such as 2, #2, (2) and [2]. After a mark that ends the number, the rest of its line may follow.
_NUMBERED = re.compile(r"[#(\[]?([0-9]+)(?:[.:)\]] ?([^0-9].*)?)?")
_LABELLED = re.compile(r"([^(]+) \((.*)\)")


def parse_reply(reply: str, knowledge: SeatKnowledge, legal_moves: Sequence[str]) -> str:
    """Find the move that a reply names: by its number, as a move, by its label, or by its line.

    Args:
        reply: The player's text.
        knowledge: What the seat knows, from which the moves get their labels.
        legal_moves: The moves, in the order in which the seat's text numbered them.

    Returns:
        The move, which may be illegal. If the reply names none, what is left of the reply.

    Raises:
        IllegalMoveError: If the reply is too long, has no answer, or contradicts itself.
    """
    if not isinstance(reply, str):
        raise IllegalMoveError(f"a reply must be text, not {reply!r:.80}")
    if len(reply) > MAX_REPLY_LENGTH:
        raise reply_error(
            reply, f"is past the limit of {MAX_REPLY_LENGTH:,} characters", legal_moves
        )
    visible = _without_thinking(reply)
    if reply.strip() and not visible.strip():
        raise reply_error(reply, "has no move after the end of its thinking", legal_moves)
    answers = _marked_answers(visible) or [visible]
    if any(len(answer) > MAX_ANSWER_LENGTH for answer in answers):
        raise reply_error(
            visible, f"is past the limit of {MAX_ANSWER_LENGTH:,} characters", legal_moves
        )
    moves = {_parse_answer(answer, knowledge, legal_moves) for answer in set(answers)}
    if len(moves) > 1:
        raise reply_error(visible, "marks more than one answer", legal_moves)
    return moves.pop()


def _without_thinking(reply: str) -> str:
    """Cut from the first thinking tag to the last, and give nothing if one was left open."""
    tags = list(_THINKING_TAG.finditer(reply))
    if not tags:
        return reply
    closing_count = sum(bool(tag[1]) for tag in tags)
    if not tags[-1][1] or closing_count < len(tags) - closing_count:
        return ""
    # Some chat templates put the opening tag into the prompt, so the reply starts within it.
    starts_within = tags[0][1] or closing_count > len(tags) - closing_count
    before = "" if starts_within else reply[: tags[0].start()]
    return f"{before}\n{reply[tags[-1].end() :]}".strip()


def _marked_answers(text: str) -> list[str]:
    """Find what a text marks as its answer. Words after the last mark might take it back."""
    if fenced := _CODE_FENCE.fullmatch(text.strip()):
        text = fenced[1]
    if answers := _json_answers(text):
        return answers
    marks = list(_MARKED_ANSWER.finditer(text))
    if marks and not any(letter.isalnum() for letter in text[marks[-1].end() :]):
        return [mark[1] or mark[2] or mark[3] or "" for mark in marks]
    return [text] if fenced else []


def _json_answers(text: str) -> list[str]:
    """Return the values of the answer keys, if the text is a JSON object."""
    try:
        pairs = json.loads(text, object_pairs_hook=tuple)  # A dict would drop a repeated key.
    except (ValueError, RecursionError):
        return []
    if not isinstance(pairs, tuple):
        return []
    return [str(value) for key, value in pairs if key.lower() in _ANSWER_KEYS]


def _parse_answer(reply: str, knowledge: SeatKnowledge, legal_moves: Sequence[str]) -> str:
    """Find the move in one answer, which may start with the move's number in the list."""
    text = _strip_decoration(reply)
    numbered = _NUMBERED.fullmatch(text)
    if not numbered:
        return _move_from_words(text, knowledge, legal_moves)
    number = int(numbered[1])
    if not 1 <= number <= len(legal_moves):
        raise reply_error(reply, "is not a number of the list", legal_moves)
    move = legal_moves[number - 1]
    if (
        numbered[2]
        and _move_from_words(_strip_decoration(numbered[2]), knowledge, legal_moves) != move
    ):
        raise reply_error(reply, f"is ambiguous, as number {number} is '{move}'", legal_moves)
    return move


def reply_error(reply: str, problem: str, legal_moves: Sequence[str]) -> IllegalMoveError:
    """Make the error for a reply, with what a valid one looks like."""
    return IllegalMoveError(
        f"{reply!r:.80} {problem}. Give one move, such as '{legal_moves[0]}', "
        f"or its number from 1 to {len(legal_moves)}"
    )


def _move_from_words(text: str, knowledge: SeatKnowledge, legal_moves: Sequence[str]) -> str:
    """Find the move that a text names, as a move, a label or both. Else return the text."""
    interface = implementation(knowledge.rules).text_interface
    if move := interface.spelling(knowledge.rules, knowledge.seat, text):
        return move
    labels = {
        move: _strip_decoration(interface.label(knowledge, move)).lower() for move in legal_moves
    }
    matches = {move for move, label in labels.items() if label == text.lower()}
    if line := _LABELLED.fullmatch(text):
        move = interface.spelling(knowledge.rules, knowledge.seat, _strip_decoration(line[1]))
        if move and labels.get(move) == _strip_decoration(line[2]).lower():
            matches.add(move)
    return matches.pop() if len(matches) == 1 else text


def _strip_decoration(text: str) -> str:
    """Strip the quotes, brackets, bullet and full stop round a text."""
    text = _strip_quotes(_strip_quotes(text).removeprefix("- "))
    if bracketed := _BRACKETED.fullmatch(text):
        return _strip_quotes("".join(bracketed.groups("")))
    return text


def _strip_quotes(text: str) -> str:
    spaced = " ".join(unicodedata.normalize("NFKC", text).split())
    return spaced.lstrip(_QUOTES + " ").rstrip(_QUOTES + _STOPS + " ")
