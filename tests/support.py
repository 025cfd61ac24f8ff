"""Random rules and random play, shared by the tests."""

import random
from pathlib import Path

import numpy as np

from mutant_env import EVENT_KINDS, Effect, Game, Player, Rules, RulesError
from mutant_env.mutants import effect_words

ROOT = Path(__file__).parents[1]
TABLES = {
    "2": {"players": 2},
    "3": {"players": 3},
    "2v2": {"players": 4, "teams": [0, 1, 0, 1]},
    "8": {"players": 8},
}
# The example of docs/editions.md, and an edition that has every action and event.
SECOND_EDITION = {
    "teams": "2v1",
    "mutants_to_win": [3, 2, 3],
    "patchable": "HGF",
    "effects": [
        {"name": "Loot", "when": "wall_falls", "do": "steal_fev"},
        {"name": "Ferment", "when": "load", "do": "skip", "phase": "make"},
        {"name": "Catch up", "when": "turn_starts", "if": "behind", "do": "draw"},
    ],
}
BUSY_EDITION = {
    "players": 4,
    "hand_limit": [4, 3, 2, 5],
    "walls_per_vat": [2, 4, 3, 2],
    "beats": {"G": "GF"},
    "reach": 1,
    "max_rounds": 40,
    "effects": [
        {"when": "turn_starts", "do": "draw"},
        {"when": "turn_starts", "seats": [1], "do": "build"},
        {"when": "wall_laid", "who": "rivals", "do": "reveal"},
        {"when": "load", "do": "skip", "phase": "push"},
        {"when": "mix", "if": "ahead", "do": "discard"},
        {"when": "wall_falls", "do": "steal_fev"},
        {"when": "wall_falls", "card": "H", "do": "steal_card", "count": 2},
        {"when": "wall_falls", "wall": "F", "do": "lose_card"},
        {"when": "wall_holds", "do": "lose_mutant"},
        {"when": "patch", "do": "score"},
        {"when": "make", "who": "everyone", "do": "spill"},
    ],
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

# The settings of a practice that takes a second or so.
TINY_PRACTICE = {
    "steps": 1,
    "lanes": 256,
    "rollout_steps": 4,
    "minibatch": 1024,
    "league.rounds": 1,
    "league.games": 12,
    "league.exploiter.lanes": 256,
    "league.exploiter.rollout_steps": 4,
    "league.exploiter.minibatch": 1024,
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


def random_edition(seed, **fixed):
    """Sample `random_rules` with effects, and often with the other switches of an edition."""
    rng = random.Random(f"edition {seed}")
    while True:
        table = {name: fixed[name] for name in ("players", "teams") if name in fixed}
        base = random_rules(rng.getrandbits(32), **{"players": rng.choice([2, 2, 3, 4, 5])} | table)
        seats = range(base.players)
        changes = {
            "mutants_to_win": [rng.randint(1, 5) for _ in seats],
            "hand_limit": [rng.randint(1, 5) for _ in seats],
            "walls_per_vat": [rng.randint(1, 4) for _ in seats],
            "beats": {card: rng.sample("HGF", rng.randint(0, 3)) for card in "HGF"},
            "patchable": rng.sample("HGF", rng.randint(0, 3)),
            "reach": rng.randint(1, 2),
        }
        switches = {name: value for name, value in changes.items() if rng.random() < 0.4}
        switches["max_rounds"] = rng.choice([3, 12, 20])
        switches["effects"] = [random_effect(rng, seats) for _ in range(rng.choice([1, 3, 6, 16]))]
        try:
            return base.model_copy(update=switches | fixed)
        except RulesError:
            continue


def random_effect(rng, seats):
    """Sample a valid effect for a table with these seats."""
    action = rng.choice(effect_words.DO_NAMES)
    while True:
        optional = {
            "name": f"Rule {rng.randrange(100)}",
            "seats": rng.sample(seats, rng.randint(1, len(seats))),
            "if": rng.choice(effect_words.IF_NAMES),
            "card": rng.sample("HGF", 2),
            "wall": rng.sample("HGF", 2),
            "count": rng.choice([2, 3, 9]),
        }
        keys = {key: value for key, value in optional.items() if rng.random() < 0.25}
        keys["when"] = rng.choice(effect_words.WHEN_NAMES)
        if action == "skip":
            keys["phase"] = rng.choice(effect_words.SKIPPABLE_PHASES)
        elif action != "lose_card":
            keys["who"] = rng.choice(effect_words.WHO_NAMES)
        try:
            return Effect.parse(keys | {"do": action})
        except RulesError:
            continue


def rules_or_edition(seed, **fixed):
    """Sample `random_rules` for a seed below 100, and a `random_edition` from there on."""
    return (random_rules if seed < 100 else random_edition)(seed, **fixed)


def true_events(game):
    """List a game's events with all cards open: (kind, seat, target, letters, slot letters)."""
    histories = np.array([game.history(seat) for seat in range(game.rules.players)])
    # Some seat has seen each card, and "unseen" is the largest value. Seat 0's offsets are seats.
    cards_by_event = histories[:, :, 3:].min(axis=0).tolist()
    events = []
    for (kind, seat, target), cards in zip(
        histories[0, :, :3].tolist(), cards_by_event, strict=True
    ):
        letters = "".join(" HGF?"[card] for card in cards if card)
        slots = "".join(slot for slot, card in zip("nesw", cards[1:], strict=True) if card)
        events.append((EVENT_KINDS[kind - 1], seat - 1, target - 1, letters, slots))
    return events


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
