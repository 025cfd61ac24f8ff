"""Random rules and random play, shared by the tests."""

import random
from pathlib import Path

import numpy as np

from mutant_env import Game, Player, Rules, RulesError

ROOT = Path(__file__).parents[1]
TABLES = {
    "2": {"players": 2},
    "3": {"players": 3},
    "2v2": {"players": 4, "teams": [0, 1, 0, 1]},
    "8": {"players": 8},
}
# Training settings that take a moment.
TINY = {
    "steps": 4096,
    "lanes": 64,
    "rollout_steps": 8,
    "minibatch": 256,
    "network": [32, 16],
    "baselines": ["builder"],
    "evaluations": 2,
    "evaluation_games": 20,
    "device": "cpu",
}


class Passer:
    """An agent that passes whenever it may."""

    def act(self, observations, masks, seeds=None):
        return masks.argmax(axis=1)


class PassingPlayer(Player):
    """The same as `Passer`, through the `Player` interface."""

    def choose(self, view):
        return view.legal_moves[0]


def random_rules(seed, **fixed):
    """Sample valid rules that use every switch, leaning to small decks and short games."""
    rng = random.Random(seed)
    while True:
        players = fixed.get("players") or rng.choice([2, 2, 3, 4, 4, 5, 6, 9, 16])
        switches = {
            "players": players,
            "teams": rng.choice([None, [rng.randrange(3) for _ in range(players)]]),
            "deck": rng.choice([None, [rng.randrange(3 * players + 2) for _ in range(3)]]),
            "hand_limit": rng.choice([None, rng.randint(1, 5)]),
            "starting_hand": rng.choice([1, 0, 3, [rng.randrange(4) for _ in range(players)]]),
            "mutants_to_win": rng.randint(1, 3),
            "walls_per_vat": rng.randint(1, 4),
            "max_pushes": rng.choice([None, None, 0, 1, 2]),
            "max_rounds": rng.choice([1, 5, 20, 40]),
            "visibility": rng.choice(["hidden", "hidden", "team", "open"]),
            "finish_round": rng.random() < 0.4,
            "make_uses_all_fev": rng.random() < 0.4,
            "patch_saves_fev": rng.random() < 0.6,
            "patch_stops_attacker": rng.random() < 0.4,
            "draw_on_full_hand": rng.random() < 0.4,
        }
        if switches["finish_round"]:
            switches["tie_break"] = rng.choice(["share", "play_on"])
        switches["rotate_start"] = rng.random() < 0.3
        walls = [rng.randint(0, switches["walls_per_vat"]) for _ in range(players)]
        switches["starting_walls"] = rng.choice([0, 0, walls[0], walls])
        switches["truce_rounds"] = rng.choice([0, 0, 0, 1, 4])
        switches |= {name: rng.random() < 0.8 for name in ("mixing", "patching", "assisting")}
        try:
            return Rules(**switches | fixed)
        except RulesError:
            continue


def random_move(game, rng):
    """Sample a move, mostly a load, make or patch if there is one, so that games get far."""
    legal = game.legal_moves()
    preferred = [move for move in legal if move.startswith(("load", "make", "patch"))]
    return rng.choice(preferred if preferred and rng.random() < 0.8 else legal)


def walk(rules, seed, limit=600):
    """Yield one game at each of its decisions, with the move that is about to be played."""
    game, rng = Game(rules, seed), random.Random(seed)
    while not game.over and game.decisions < limit:
        move = random_move(game, rng)
        yield game, move
        game.play(move)


def sample(masks, rng):
    """Sample a legal action uniformly, for one mask or for rows of them."""
    return ((rng.random(np.shape(masks)) + 1) * masks).argmax(axis=-1)
