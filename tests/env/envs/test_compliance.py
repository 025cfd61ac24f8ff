"""The libraries' own checkers. Any warning fails a test: see pyproject.toml."""

import gymnasium
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, render_test, seed_test
from stable_baselines3.common.env_checker import check_env as check_sb3_env

import mutant_env
from mutant_env.games import GAMES
from support import BUSY_EDITION, SECOND_EDITION, TABLES

CASES = {name: ("mutants", switches) for name, switches in TABLES.items()}
CASES |= {"second-edition": ("mutants", SECOND_EDITION), "busy-edition": ("mutants", BUSY_EDITION)}
CASES |= {f"wasteland-{n}": ("wasteland", {"players": n, "max_rounds": 12}) for n in (2, 3, 4)}
CASES |= {f"wasteland-v1-{n}": ("wasteland-v1", {"players": n, "max_rounds": 6}) for n in (2, 4)}
pytestmark = pytest.mark.parametrize(("game", "switches"), CASES.values(), ids=list(CASES))


def gymnasium_id(game):
    return f"mutant_env/{GAMES[game].environment.capitalize()}"


@pytest.mark.slow
def test_pettingzoo_api(game, switches, capsys):
    env = pettingzoo.make("aec", f"mutant_env/{GAMES[game].environment}", **switches)
    api_test(env, num_cycles=3000)
    assert "Passed API test" in capsys.readouterr().out


def test_pettingzoo_api_with_the_mask_in_info(game, switches, capsys):
    api_test(mutant_env.env(game=game, mask_in_info=True, **switches), num_cycles=200)
    assert "Passed API test" in capsys.readouterr().out


@pytest.mark.slow
def test_pettingzoo_seed(game, switches):
    seed_test(lambda: mutant_env.env(game=game, **switches))


def test_pettingzoo_render(game, switches):
    render_test(lambda **options: mutant_env.env(game=game, **switches, **options))


def test_gymnasium(game, switches):
    check_env(gymnasium.make(gymnasium_id(game), **switches).unwrapped)


def test_sb3(game, switches):
    check_sb3_env(gymnasium.make(gymnasium_id(game), **switches))
