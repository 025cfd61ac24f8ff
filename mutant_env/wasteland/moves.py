"""The actions, and their text."""

from typing import NamedTuple

from mutant_env.protocol import MAX_MOVE_LENGTH
from mutant_env.wasteland.constants import CARES, DIRECTIONS, SKILLS, TARGETS
from mutant_env.wasteland.content import content_with

ITEMS = tuple(content_with({}).items)
MOST_OPTIONS = 5


class Move(NamedTuple):
    verb: str
    # A direction, an item, a skill, or what to treat.
    what: str = ""
    # A target or an option.
    number: int | None = None

    def __str__(self) -> str:
        return " ".join(str(part) for part in self if part not in ("", None))


_OTHERS = range(1, TARGETS + 1)
MOVES = (
    *map(Move, ("end", "site", "sneak", "barter")),
    *(Move(verb, direction) for verb in ("move", "lay") for direction in DIRECTIONS),
    *(Move(verb, "", target) for verb in ("attack", "steal", "talk") for target in _OTHERS),
    *(Move(verb, need, n) for verb in CARES for need in CARES[verb] for n in (0, *_OTHERS)),
    *(Move(verb, item) for verb in ("use", "buy", "discard") for item in ITEMS),
    *(Move("choose", "", option) for option in range(MOST_OPTIONS)),
    *(Move("raise", skill) for skill in SKILLS),
)
TEXTS = tuple(map(str, MOVES))
ACTIONS = {text: action for action, text in enumerate(TEXTS)}


def actions_of(verb: str) -> dict[str, int]:
    """By `what`. For moves with a number, the action of the lowest."""
    return {move.what: n for n, move in reversed(list(enumerate(MOVES))) if move.verb == verb}


def parse_move(text: str) -> int | None:
    """In any case, and with an item's name in one word or several."""
    if len(text) > MAX_MOVE_LENGTH:
        return None
    verb, *rest = text.lower().replace("-", " ").split() or [""]
    return ACTIONS.get(" ".join([verb, *rest]), ACTIONS.get(f"{verb} {'_'.join(rest)}"))
