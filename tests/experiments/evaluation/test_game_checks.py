"""`mutant check-game`, on games with one fault each."""

import pytest

from mutant_env import GameError, InputError, Rules, game_rules, new_game
from mutant_experiments import check_game
from mutant_experiments.evaluation import game_checks
from outside_games import write_race
from support import ROOT

TAKE = "self.stones -= move"
SECRET = "[self.secrets[seat]]"
HEURISTIC = "    @staticmethod\n    def heuristic(observation, legal, rng): return 4"


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("changes", "extra", "cause"),
    [
        ({"random.Random(seed)": "random"}, "", "same seed"),
        (
            {"rng = random.Random(seed)": "rng = random; rng.seed(seed)"}
            | {TAKE: f"{TAKE}; self.secrets[0] = random.random()"},
            "",
            "same seed",
        ),
        ({SECRET: "[self.secrets.append(0) or len(self.secrets)]"}, "", "same seed|nobody looked"),
        ({SECRET: "[0] * (1 + self.big_takes)"}, "", "same size"),
        ({SECRET: "[None if self.big_takes else 0]"}, "", "NaN"),
        ({"in self.moves if": "in (1, 2, 4) if"}, "", "legal move 4"),
        ({"move <= self.stones]": "move < self.stones]"}, "", "no legal move"),
        ({") % self.players": ")"}, "", "2 as to_act"),
        ({"[self.to_act], None": "[True, False], None"}, "", "winners"),
        ({TAKE: "pass"}, "    max_moves = 300", "not ended after 300"),
        ({": self.big_takes}": ": -self.big_takes}"}, "", "big takes"),
        ({}, "    def render(self, seat): print('board')", "render"),
        ({}, "    def render(self, seat): return str(self.secrets[seat])", "render.*seat=None"),
        ({}, HEURISTIC, "heuristic chose 4"),
    ],
)
def test_a_fault_is_found(changes, extra, cause):
    with pytest.raises(GameError, match=cause):
        check_game(game_rules(write_race(changes, extra)), games=20)


def test_an_exception_comes_with_its_line_and_the_deal_and_moves_that_repeat_it():
    rules = game_rules(write_race({TAKE: f"{TAKE}; 1 / (self.stones - 2)"}))
    with pytest.raises(GameError, match=r"ZeroDivisionError.*Race.py, line 25") as failure:
        check_game(rules)
    deal, moves = failure.value.deal, failure.value.moves
    assert str(deal) in str(failure.value)
    assert str(moves) in str(failure.value)
    game = new_game(rules, deal)
    for move in moves[:-1]:
        game.play(move)
    with pytest.raises(GameError):
        game.play(moves[-1])


def test_a_move_that_never_returns_is_stopped(monkeypatch):
    monkeypatch.setattr(game_checks, "MAX_SECONDS_A_MOVE", 0.3)
    rules = game_rules(write_race({TAKE: f"{TAKE}\n        while move == 3: abs(move)"}))
    with pytest.raises(GameError, match=r"hung.*Race.py") as failure:
        check_game(rules)
    assert failure.value.moves[-1] == "3"


@pytest.mark.slow
def test_a_game_that_differs_between_processes_is_found():
    rules = game_rules(write_race({SECRET: "[hash('card') % 100_000]"}))
    with pytest.raises(GameError, match="another process"):
        check_game(rules, games=2)


@pytest.mark.slow
def test_the_example_passes():
    rules = game_rules(ROOT / "examples/mutants_with_thieves.py", players=3, max_rounds=10)
    check = check_game(rules, games=12)
    assert (check.games, check.players, check.unfinished, check.drawn) == (12, 3, 12, 0)


def test_our_own_games_are_refused():
    with pytest.raises(InputError, match="from outside"):
        check_game(Rules())
