"""The counters that are kept for each game, and the statistics that balance studies report."""

import functools

import numpy as np

from mutant_env.protocol import Measure

TALLY = np.dtype(
    [
        ("pushes", np.uint32),
        ("walls_felled", np.uint32),
        # Turns in which the attacker felled at least one, two, three and four walls.
        ("chains", np.uint32),
        ("chains_of_2", np.uint32),
        ("chains_of_3", np.uint32),
        ("chains_of_4", np.uint32),
        ("fev_loaded", np.uint32),
        ("fev_spilled", np.uint32),
        ("mixes", np.uint32),
        ("patches", np.uint32),
        ("assists", np.uint32),
        ("teammate_builds", np.uint32),  # walls and loads on a teammate's table
        # The rest are flags.
        ("ran_dry", np.uint8),
        ("nothing_to_draw", np.uint8),
        ("comeback", np.uint8),
        ("long_comeback", np.uint8),
    ],
    align=True,
)

# For each effect: how often its event happened, its conditions held too, and it changed something.
EFFECT_COUNTERS = ("reached", "met", "acted")
REACHED, MET, ACTED = range(len(EFFECT_COUNTERS))


def effect_field(index: int, counter: str) -> str:
    """Name the tally's field for one of the `EFFECT_COUNTERS` of the effect at `index`."""
    return f"effect_{index}_{counter}"


@functools.cache
def tally_dtype(effect_count: int) -> np.dtype[np.void]:
    """Return the record of a game's counters: those of `TALLY`, then those of each effect."""
    fields = [(name, TALLY[name]) for name in TALLY.names or ()]
    for index in range(effect_count):
        fields += [(effect_field(index, name), np.dtype(np.uint32)) for name in EFFECT_COUNTERS]
    return np.dtype(fields, align=True)


MEASURES = (
    Measure("pushes", "Pushes a game", "pushes"),
    Measure("push_success", "Pushes that fell a wall", "walls_felled", "pushes", share=True),
    Measure(
        "chain_length",
        "Walls felled in a chain",
        "walls_felled",
        "chains",
        description="The walls that fall in one turn, over the turns in which any does",
    ),
    *(
        Measure(
            f"chains_of_{walls}",
            f"Chains of {walls} or more",
            f"chains_of_{walls}",
            "chains",
            share=True,
            description=f"Those turns in which at least {walls} walls fall",
            minor=True,
        )
        for walls in (2, 3, 4)
    ),
    Measure("mixes", "Mixes a game", "mixes"),
    Measure("patches", "Patches a game", "patches"),
    Measure("assists", "Assists a game", "assists"),
    Measure(
        "teammate_builds",
        "Cards laid for a teammate",
        "teammate_builds",
        description="Walls and FEV laid on a teammate's table in a game",
    ),
    Measure("fev_spilled", "FEV spilled a game", "fev_spilled"),
    Measure(
        "spill_share", "Loaded FEV that spills", "fev_spilled", "fev_loaded", share=True, minor=True
    ),
    Measure(
        "comebacks",
        "Wins from behind",
        "comeback",
        "finished",
        share=True,
        description="Wins by a side that was once a mutant behind, in proportion to the goals",
    ),
    Measure(
        "long_comebacks",
        "Wins from 2 or more behind",
        "long_comeback",
        "finished",
        share=True,
        minor=True,
    ),
    Measure("deck_ran_dry", "Games where the deck ran dry", "ran_dry", share=True, minor=True),
    Measure("nothing_to_draw", "Games with no card to draw", "nothing_to_draw", share=True),
)
