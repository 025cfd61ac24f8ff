"""What people are told about which card beats which wall, against what the engine does."""

import itertools

import pytest

from mutant_env import Game, Rules, rules_text
from mutant_env.mutants.constants import CARD_NAMES
from mutant_experiments.ui.table.narrators import CardNarrator


@pytest.mark.parametrize(("card", "wall"), list(itertools.product("HGF", repeat=2)))
def test_the_texts_and_the_page_agree_with_the_engine(card, wall):
    seats = [{"hand": card}, {"walls": f"{wall}---"}]
    game = Game.from_position(Rules(), {"phase": "push", "seats": seats})
    narrator = CardNarrator(game, 0)
    game.play(f"push {card} 1 n")
    fell = game.position()["seats"][1]["walls"] == "----"
    claim = f"{CARD_NAMES[card]} beats {CARD_NAMES[wall]}"
    assert (claim in rules_text(game.rules)) == fell
    assert (narrator.facts()["beats"][card] == wall) == fell
