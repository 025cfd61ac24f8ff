"""The action space: every move, its text and its integer action."""

from typing import NamedTuple

from mutant_env.protocol import MAX_MOVE_LENGTH
from mutant_env.wasteland.constants import DIRECTIONS, SKILLS, TARGETS, TREATMENTS
from mutant_env.wasteland.content import load_content

ITEMS = tuple(load_content({}).items)
MAX_OPTIONS = 5


class Move(NamedTuple):
    """A move, split into its verb and what the verb applies to."""

    verb: str
    # A direction, an item, a skill, or what to treat.
    argument: str = ""
    # A target or an option.
    number: int | None = None

    def __str__(self) -> str:
        return " ".join(str(part) for part in self if part not in ("", None))


_TARGET_NUMBERS = range(1, TARGETS + 1)
MOVES = (
    *map(Move, ("end", "site", "sneak", "barter")),
    *(Move(verb, direction) for verb in ("move", "lay") for direction in DIRECTIONS),
    *(Move(verb, "", target) for verb in ("attack", "steal", "talk") for target in _TARGET_NUMBERS),
    *(
        Move(verb, condition, target)
        for verb in TREATMENTS
        for condition in TREATMENTS[verb]
        for target in (0, *_TARGET_NUMBERS)
    ),
    *(Move(verb, item) for verb in ("use", "buy", "discard") for item in ITEMS),
    *(Move("choose", "", option) for option in range(MAX_OPTIONS)),
    *(Move("raise", skill) for skill in SKILLS),
)
MOVE_TEXTS = tuple(map(str, MOVES))
ACTIONS = {text: action for action, text in enumerate(MOVE_TEXTS)}


def actions_for_verb(verb: str) -> dict[str, int]:
    """Return a verb's actions by their argument. Of numbered moves, it gives the first."""
    return {
        move.argument: action
        for action, move in reversed(list(enumerate(MOVES)))
        if move.verb == verb
    }


def parse_move(text: str) -> int | None:
    """Return the action for a move's text, or None if it is no move.

    The text may be in any case, and an item's name in one word or several.
    """
    if len(text) > MAX_MOVE_LENGTH:
        return None
    verb, *rest = text.lower().replace("-", " ").split() or [""]
    return ACTIONS.get(" ".join([verb, *rest]), ACTIONS.get(f"{verb} {'_'.join(rest)}"))
