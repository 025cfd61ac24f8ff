"""What is counted in each game, and what a balance study makes of those counts."""

from collections.abc import Sequence

import numpy as np

from mutant_env.protocol import Measure, Role
from mutant_env.wasteland.constants import MAX_PLAYERS

ENDINGS = {
    "horrigan": "Horrigan's chip",
    "wesker": "Wesker's chip",
    "mended": "The mended chip",
    "bunker": "The bunker's chip",
    "gizmo": "Gizmo's chip",
    "keys": "The three keys",
    "xp": "XP",
    "limit": "The round limit",
}
COUNTS = {
    "tiles_revealed": "Tiles revealed",
    "mobs_killed": "Mobs killed",
    "deaths": "Deaths of heroes",
    "quests_done": "Quests done",
    "companions_joined": "Companions recruited",
    "factions_joined": "Factions joined",
    "chips_bought": "Chips bought from a boss",
    "chips_stolen": "Chips stolen from a boss",
    "chips_won": "Chips from a dead boss",
    "chips_robbed": "Chips stolen from a rival",
}
_COUNTS_V1 = {"bound_quests_done": "Bound quests done"}
_TURNS = ("first", "second", "third", "fourth")
TALLY = np.dtype(
    [(f"won_by_{ending}", np.uint8) for ending in ENDINGS]
    + [(name, np.uint16) for name in COUNTS]
    + [(f"{role}_{seat}", np.uint8) for role in ("hero", "turn") for seat in range(MAX_PLAYERS)]
)
MEASURES = (
    *(
        Measure(
            f"won_by_{name}",
            label,
            f"won_by_{name}",
            share=True,
            topic="How games are won",
            phrase=f"games ended by {label.replace('The ', 'the ')}",
        )
        for name, label in ENDINGS.items()
    ),
    *(Measure(name, label, name) for name, label in COUNTS.items()),
)
TALLY_V1 = np.dtype(TALLY.descr + [(name, np.uint16) for name in _COUNTS_V1])
MEASURES_V1 = (*MEASURES, *(Measure(name, label, name) for name, label in _COUNTS_V1.items()))


def roles(heroes: Sequence[str], players: int, seated: bool) -> tuple[Role, ...]:
    """Return the roles that a balance study compares: the heroes, and the turn order.

    Args:
        heroes: The names of the heroes that may play.
        players: The number of seats.
        seated: Whether each seat always has the same hero.
    """
    names = tuple(dict.fromkeys(heroes))
    heroes_differ = len(names) > 1
    caveat = (
        "Perception sets the order, so this mixes in the heroes' strengths. To see the order "
        "alone, give all seats one hero."
    )
    return (
        Role("hero", "Heroes", names, tied_to_seats=seated and heroes_differ),
        Role("turn", "Turn order", _TURNS[:players], caveat if heroes_differ else ""),
    )
