"""The engine's counts, against a recount from whole positions."""

from collections import Counter

import numpy as np
import pytest

from mutant_env import Batch, Rules
from support import random_rules, walk


def recount(rules, seed):
    """The game's actions, and what a bystander counts."""
    actions, counts, chain = [], Counter(), 0
    sides, behind = np.array(rules.sides), np.zeros(rules.players)
    for game, move in walk(rules, seed, limit=10**6):
        actions.append(game.action(move))
        before, twin = game.position(), game.clone()
        twin.play(move)
        after = twin.position()
        counts["pushes"] += move.startswith("push")
        counts["fev_loaded"] += move.startswith("load")
        if not move.startswith("make"):
            pairs = zip(before["seats"], after["seats"], strict=True)
            counts["fev_spilled"] += sum(max(old["fev"] - new["fev"], 0) for old, new in pairs)
        scores = np.bincount(sides, [seat["mutants"] for seat in after["seats"]])[sides]
        pace = (np.outer(rules.goals, scores) // rules.goals).max(axis=1)
        behind = np.maximum(behind, pace - scores)
    turn = None
    for entry in game.log():
        chain = chain if entry.move.split()[0] != "push" or turn == (entry.round, entry.seat) else 0
        turn = (entry.round, entry.seat) if entry.move.startswith("push") else turn
        if entry.fell:
            chain += 1
            counts["walls_felled"] += 1
            counts["chains" if chain == 1 else f"chains_of_{chain}"] += chain <= 4
    counts["comeback"] = int(behind[game.winners].max(initial=0) >= 1)
    counts["long_comeback"] = int(behind[game.winners].max(initial=0) >= 2)
    return actions, {name: count for name, count in counts.items() if name in rules.tally.names}


@pytest.mark.parametrize("seed", range(30))
def test_the_tally_equals_a_recount(seed):
    rules = random_rules(seed, players=2 + seed % 3)
    actions, expected = recount(rules, seed)
    batch = Batch(rules, 1, deals=[seed, seed], tallies=True)
    for _ in range(2):  # The second game must start from nothing.
        for action in actions:
            result = batch.step([action])
        assert {name: result.tallies[name].item() for name in expected} == expected


@pytest.mark.parametrize(("deck", "dry", "empty"), [(20, 0, 0), ([2, 2, 1], 1, 1)])
def test_it_notes_a_dry_deck(deck, dry, empty):
    rules = Rules(deck=deck, walls_per_vat=1, hand_limit=9, max_rounds=4)
    batch = Batch(rules, 1, deals=[0], tallies=True)
    while not batch.done:
        tallies = batch.step([0]).tallies
    assert (tallies["ran_dry"].item(), tallies["nothing_to_draw"].item()) == (dry, empty)
