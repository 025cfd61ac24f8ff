import gzip

import pytest

import mutant_agents
from mutant_agents.tabular import TabularAgent
from mutant_env import Game, InputError, Rules
from mutant_env.agent_api.player import GameSession
from mutant_env.errors import SpaceMismatchError
from mutant_env.mutants.extensive.information_states import information_state

RULES = Rules(max_rounds=2)
GAME = Game.from_position(RULES, {"seats": [{"hand": "HG"}, {"hand": "F"}]})
TEXT = "seat 0; 0 draw H; 0 draw G; 1 draw ?"


def moves(agent):
    return [GAME.move(GameSession(RULES, GAME, deal).ask(agent)) for deal in range(200)]


def test_it_plays_its_table_also_from_a_file(tmp_path):
    assert information_state(GAME.history(0), 0, 2) == TEXT
    TabularAgent(RULES, {TEXT: {"wall H 0": 0.8, "pass": 0.2}}).save(tmp_path / "table.json.gz")
    played = moves(TabularAgent.load(tmp_path / "table.json.gz"))
    assert set(played) == {"wall H 0", "pass"}
    assert 135 < played.count("wall H 0") < 185


def test_elsewhere_it_plays_at_random():
    """Also where the key is just the end of the history."""
    agent = TabularAgent(RULES, {"seat 0; 0 draw G; 1 draw ?": {"pass": 1}})
    assert set(moves(agent)) == set(GAME.legal_moves())


def test_an_illegal_move_in_the_table_is_named():
    with pytest.raises(InputError, match="wall F 0"):
        moves(TabularAgent(RULES, {TEXT: {"wall F 0": 1}}))


@pytest.mark.parametrize(
    "content",
    [b"{}", gzip.compress(b"{}")[:-6], gzip.compress(b"{"), gzip.compress(b'{"table": []}')],
    ids=range(4),
)
def test_a_damaged_file_is_named(tmp_path, content):
    (tmp_path / "table").write_bytes(content)
    with pytest.raises(InputError, match=tmp_path.name):
        TabularAgent.load(tmp_path / "table")


def test_the_solution_refuses_other_rules():
    with pytest.raises(InputError, match=r"miniature\.yaml"):
        mutant_agents.load("mutant_agents.tabular:solution", Rules(walls_per_vat=1))
    two_walls = Rules(deck=[3, 1, 3], walls_per_vat=2, starting_walls=1, mutants_to_win=1)
    with pytest.raises(InputError, match=r"two-walls\.yaml.*max_rounds=2"):
        mutant_agents.load("mutant_agents.tabular:solution", two_walls)


def test_a_table_is_refused_under_other_rules():
    with pytest.raises(SpaceMismatchError):
        mutant_agents.load(TabularAgent(Rules(mixing=False), {}), Rules())
