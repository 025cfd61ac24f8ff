"""Twin games of random editions: a seat that has seen the same in both is told the same."""

import itertools

import numpy as np
import pytest

from mutant_env import IllegalMoveError, View
from mutant_env.mutants.narration import descriptions
from twins import edition_twins


def all_that_is_told(game, seat):
    told = [
        [str(entry) for entry in game.log(seat)],
        list(descriptions.narrate_game(game, seat)),
        descriptions.prompt(game.rules, game.position(seat), seat),
        game.render(seat),
    ]
    if game.to_act == seat:
        told.append(View(game.rules, game, seat, 0).text)
        for action in np.flatnonzero(game.action_mask() == 0)[::23]:
            with pytest.raises(IllegalMoveError) as refusal:
                game.play(int(action))
            told.append(str(refusal.value))
    return told


def effects_in_the_open(game):
    return {entry.effect for entry in game.log(open_cards=True) if entry.effect}


def compare_twins(seed, **fixed):
    """Require the same texts, and return the actions whose cards differed between the twins."""
    kept_secret = set()
    for one, other, seat in itertools.islice(edition_twins(seed, **fixed), 30):
        assert all_that_is_told(one.game, seat) == all_that_is_told(other.game, seat)
        differing = effects_in_the_open(one.game) ^ effects_in_the_open(other.game)
        kept_secret |= {effect.do for effect in differing}
    return kept_secret


@pytest.mark.parametrize("seed", range(12))
def test_no_text_tells_a_seat_what_it_has_not_seen(seed):
    compare_twins(seed)


@pytest.mark.parametrize("action", ["draw", "steal_card", "build"])
def test_no_text_names_a_card_that_an_effect_moved_in_secret(action):
    # Random effects seldom move a secret between two other seats.
    effects = [{"when": "turn_starts", "who": "rivals", "do": action}]
    fixed = {"players": 4, "teams": None, "visibility": "hidden", "effects": effects}
    assert action in set().union(*(compare_twins(seed, **fixed) for seed in range(4)))
