"""Twin games of random editions: a seat that has seen the same in both is told the same."""

import random

import numpy as np
import pytest

from mutant_env import Game, IllegalMoveError, View
from mutant_env.mutants.narration import descriptions
from support import random_edition, random_move, walk

SECRET_ACTIONS = {"draw", "steal_card", "build"}


def twin_of(game, seat, rng):
    """Start a game at the same position, but with the cards that `seat` does not know shuffled."""
    position, seen = game.position(), game.position(seat)
    unknown = list(position["deck"])
    for cards, seen_cards in zip(position["seats"], seen["seats"], strict=True):
        hand = list(cards["hand"])
        for card in seen_cards["hand"].replace("?", ""):
            hand.remove(card)
        walls = zip(cards["walls"], seen_cards["walls"], strict=True)
        unknown += hand + [card for card, face in walls if face == "?"]
    rng.shuffle(unknown)
    for cards in seen["seats"]:
        for part in ("hand", "walls"):
            cards[part] = "".join(unknown.pop() if card == "?" else card for card in cards[part])
    return Game.from_position(game.rules, seen | {"deck": "".join(unknown)}, rng.randrange(1000))


def all_that_is_told(game, seat):
    told = [
        [str(entry) for entry in game.log(seat)],
        list(descriptions.narrate_game(game, seat)),
        descriptions.prompt(game.rules, game.position(seat), seat),
        game.render(seat),
    ]
    if game.to_act == seat:
        told.append(View(game.rules, game, seat, 0).text)
        for action in np.flatnonzero(game.action_mask() == 0)[::7]:
            with pytest.raises(IllegalMoveError) as refusal:
                game.play(int(action))
            told.append(str(refusal.value))
    return told


def effects_in_the_open(game):
    return {entry.effect for entry in game.log(open_cards=True) if entry.effect}


@pytest.mark.slow
def test_no_text_tells_a_seat_what_it_has_not_seen():
    kept_secret = set()
    for seed in range(24):
        rules, rng = random_edition(seed, players=3 + seed % 2), random.Random(seed)
        # Random effects seldom move a secret between two other seats, so each edition gets one.
        secret = {"when": "mix", "who": "rivals", "do": sorted(SECRET_ACTIONS)[seed % 3]}
        rules = rules.model_copy(update={"effects": [*rules.effects[:15], secret]})
        for played, _ in walk(rules, seed, limit=25):
            seat = rng.randrange(rules.players)
            game = Game.from_position(rules, played.position(), seed)
            twin = twin_of(game, seat, rng)
            move = random_move(game, rng)
            if move not in twin.legal_moves():
                continue
            game.play(move)
            twin.play(move)
            # Else the move showed the seat a card that differs.
            if np.array_equal(game.history(seat), twin.history(seat)):
                assert all_that_is_told(game, seat) == all_that_is_told(twin, seat)
                differing = effects_in_the_open(game) ^ effects_in_the_open(twin)
                kept_secret |= {effect.do for effect in differing}
    assert kept_secret == SECRET_ACTIONS
