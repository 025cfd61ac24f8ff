"""The counters that are kept for each game, and the statistics that balance studies report."""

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
        # The rest are flags.
        ("ran_dry", np.uint8),
        ("nothing_to_draw", np.uint8),
        ("comeback", np.uint8),
        ("long_comeback", np.uint8),
    ],
    align=True,
)

MEASURES = (
    Measure("pushes", "Pushes a game", "pushes"),
    Measure("push_success", "Pushes that fell a wall", "walls_felled", "pushes", share=True),
    Measure("chain_length", "Walls felled in a chain", "walls_felled", "chains"),
    Measure("chains_of_2", "Chains of 2 or more", "chains_of_2", "chains", share=True),
    Measure("chains_of_3", "Chains of 3 or more", "chains_of_3", "chains", share=True),
    Measure("chains_of_4", "Chains of 4 or more", "chains_of_4", "chains", share=True),
    Measure("fev_spilled", "FEV spilled a game", "fev_spilled"),
    Measure("spill_share", "Loaded FEV that spills", "fev_spilled", "fev_loaded", share=True),
    Measure("comebacks", "Wins from behind", "comeback", "finished", share=True),
    Measure(
        "long_comebacks", "Wins from 2 or more behind", "long_comeback", "finished", share=True
    ),
    Measure("deck_ran_dry", "Games where the deck ran dry", "ran_dry", share=True),
    Measure("nothing_to_draw", "Games with no card to draw", "nothing_to_draw", share=True),
)
