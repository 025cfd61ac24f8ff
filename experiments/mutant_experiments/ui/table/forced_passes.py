"""Whether a seat that can only pass would give anything away by passing at once."""

from mutant_env import Game
from mutant_env.protocol import Playable

# The phases in which a seat may have nothing but a pass, and the card that it then lacks.
_MISSING_CARD = {"place": "F", "patch": "G", "make": "H"}


def knows_pass_is_forced(game: Playable, viewer: int) -> bool:
    """Return whether the viewer can tell that the seat to act has no move but a pass.

    In the card game that takes seeing its whole hand, or every copy of the card that it lacks. In
    another game the moves may depend on anything hidden, such as a hero's pack.
    """
    if not isinstance(game, Game):
        return False
    position = game.position(viewer)
    seats = position["seats"]
    if "?" not in seats[position["to_act"]]["hand"]:
        return True
    if (card := _MISSING_CARD.get(position["phase"])) is None:
        return False
    seen: str = position["discards"] + "".join(
        seat["hand"] + seat["walls"] + "F" * seat["fev"] for seat in seats
    )
    return seen.count(card) == game.rules.deck["HGF".index(card)]
