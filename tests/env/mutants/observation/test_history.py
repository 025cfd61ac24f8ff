"""Histories as events. test_secrecy.py has their twin test, and test_properties.py the batch's."""

import random

import pytest

from mutant_env import EVENT_KINDS, Game, Rules
from support import random_move, random_rules


def history_lines(game, reader):
    """Each event as words, with absolute seats."""
    lines = []
    for kind, seat, target, card, *slots in game.history(reader).tolist():
        seats = [
            str((reader + field - 1) % game.rules.players) for field in (seat, target) if field
        ]
        walls = "".join("-HGF?"[slot] for slot in slots) if any(slots) else ""
        words = [EVENT_KINDS[kind - 1], *seats, " HGF?"[card].strip(), walls]
        lines.append(" ".join(filter(None, words)))
    return lines


def test_a_turn_as_each_seat_saw_it():
    seats = [{"hand": "HF", "walls": "G---"}, {"hand": "G", "walls": "HF--"}, {"hand": "HG"}]
    game = Game.from_position(Rules(teams=[0, 1, 0], deck=[9, 9, 9]), {"seats": seats}, seed=3)
    moves = ["wall H 2", "mix G", "push F 1 n", "pass", "patch", "pass", "pass", "push F 1 e"]
    for move in [*moves, "assist H"]:
        game.play(move)
    drawn = game.position()["seats"][1]["hand"]
    public = ["push 0 1 F ?---", "pass assist 2", "falls 1 H---", "patch 1 G---", "pass place 0"]
    public += ["pass mix 0", "push 0 1 F -?--", "assist 2 H", "holds 1 -F--"]
    assert history_lines(game, 1) == [
        *["draw 0 ?", "draw 0 ?", "walls 0 ?---", "draw 1 G", "walls 1 HF--"],
        *["draw 2 ?", "draw 2 ?", "wall 0 2 ?---", "mix 0 ?---", *public, f"draw 1 {drawn}"],
    ]
    assert history_lines(game, 2)[5:] == [
        *["draw 2 H", "draw 2 G", "wall 0 2 H---", "mix 0 ?---", *public, "draw 1 ?"]
    ]
    assert history_lines(game, 0)[7:9] == ["wall 0 2 H---", "mix 0 G---"]


@pytest.mark.parametrize("seed", range(12))
def test_a_history_forgets_nothing(seed):
    """It only grows, and it tells apart whatever the seat's own observations tell apart."""
    rules = random_rules(seed, players=2 + seed % 2, max_rounds=3, deck=[5, 5, 5])
    views, rng = {}, random.Random(seed)
    for deal in range(40):
        game, before = Game(rules, deal), b""
        while not game.over:
            history, view = game.history(0).tobytes(), game.observe(0).tobytes()
            assert history.startswith(before)
            assert len(history) > len(before)
            assert views.setdefault(history, view) == view
            before = history
            game.play(random_move(game, rng))
