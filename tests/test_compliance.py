"""The libraries' own checkers. Any warning fails a test: see pyproject.toml."""

import gymnasium
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, render_test, seed_test
from stable_baselines3.common.env_checker import check_env as check_sb3_env

import mutant_env
from support import TABLES

pytestmark = pytest.mark.parametrize("switches", TABLES.values(), ids=list(TABLES))


def test_pettingzoo_api(switches, capsys):
    api_test(pettingzoo.make("aec", "mutant_env/mutants-v0", **switches), num_cycles=3000)
    assert "Passed API test" in capsys.readouterr().out


def test_pettingzoo_seed(switches):
    seed_test(lambda: mutant_env.env(**switches))


def test_pettingzoo_render(switches):
    render_test(lambda **options: mutant_env.env(**switches, **options))


def test_gymnasium(switches):
    check_env(gymnasium.make("mutant_env/Mutants-v0", **switches).unwrapped)


def test_sb3(switches):
    check_sb3_env(gymnasium.make("mutant_env/Mutants-v0", **switches))
