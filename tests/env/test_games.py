"""The registry of games."""

import subprocess
import sys
from typing import ClassVar

import pytest

from mutant_env import Batch, InputError, Rules, wasteland
from mutant_env.games import GAMES, new_game
from mutant_experiments.ui.table.narrators import narrator_class


class Chess(wasteland.Rules):
    game: ClassVar[str] = "chess"


@pytest.mark.parametrize("use", [lambda rules: new_game(rules, 0), Batch, narrator_class])
def test_a_game_that_is_not_registered_is_refused_by_name(use):
    with pytest.raises(InputError, match="chess") as refusal:
        use(Chess())
    assert Rules.game in str(refusal.value)


@pytest.mark.parametrize("rules_class", GAMES.values())
def test_every_registered_game_can_be_played_and_narrated(rules_class):
    game = new_game(rules_class(), 0)
    assert type(game.rules) is rules_class
    choices = narrator_class(game.rules)(game, game.to_act).state(0)["choices"]
    assert {choice["move"] for choice in choices} == set(game.legal_moves())


def test_the_card_game_does_not_load_wastelands_engine():
    code = "import sys, mutant_env; mutant_env.games.implementation(mutant_env.Rules()); "
    code += "print(*sys.modules)"
    process = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "mutant_env.mutants.engine" in process.stdout.split()
    assert "mutant_env.wasteland.engine" not in process.stdout.split()
