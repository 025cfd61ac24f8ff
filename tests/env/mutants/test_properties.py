"""Seeded properties over random rules and editions."""

import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

import mutant_agents
from mutant_env import Batch, Game, IllegalMoveError, Rules, observation_fields
from support import BUSY_EDITION, random_move, rules_or_edition, sample, walk

# Seeds from 100 on give editions.
SEEDS = [*range(60), *range(100, 130)]


def reference_legal_moves(rules, position):
    """The legal moves, worked out from the position alone, apart from the engine."""
    actor, seats = position["to_act"], position["seats"]
    hand, phase = seats[actor]["hand"], position["phase"]
    moves = set() if phase == "discard" else {"pass"}
    for number, seat in enumerate(seats):
        ally = rules.sides[number] == rules.sides[actor]
        finished = "-" not in seat["walls"][: rules.vat_sizes[number]]
        if phase == "place" and ally and not finished:
            moves |= {f"wall {card} {number}" for card in hand}
        if phase == "place" and ally and finished and "F" in hand:
            moves.add(f"load {number}")
        if phase == "make" and ally and seat["fev"] and "H" in hand:
            moves.add(f"make {number}")
        places = min((number - actor) % rules.players, (actor - number) % rules.players)
        if phase == "push" and not ally and places <= (rules.reach or places):
            slots = [slot for slot, wall in zip("nesw", seat["walls"], strict=True) if wall != "-"]
            moves |= {f"push {card} {number} {slot}" for card in hand for slot in slots}
    if phase == "mix":
        walls = seats[actor]["walls"].replace("-", "")
        pool = sorted(
            walls + "".join(card * min(hand.count(card), 4) for card in "HGF"), key="HGF".find
        )
        moves |= {"mix " + "".join(cards) for cards in combinations(pool, len(walls))}
    if phase in ("assist", "discard"):
        moves |= {f"{phase} {card}" for card in hand}
    if phase == "patch" and "G" in hand:
        moves.add("patch")
    return moves


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_cards_are_conserved_and_positions_read_back(seed):
    rules = rules_or_edition(seed)
    for game, _ in walk(rules, seed):
        position = game.position()
        cards = position["deck"] + position["discards"]
        cards += "".join(s["hand"] + s["walls"] + "F" * s["fev"] for s in position["seats"])
        assert tuple(cards.count(card) for card in "HGF") == rules.deck
        twin = Game.from_position(rules, position)
        assert (twin.position(), twin.legal_moves()) == (position, game.legal_moves())


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_the_mask_equals_the_legal_moves(seed):
    rules, rng = rules_or_edition(seed), random.Random(seed)
    for game, _ in walk(rules, seed):
        position, mask = game.position(), game.action_mask()
        assert set(game.legal_moves()) == reference_legal_moves(rules, position)
        assert sorted(map(game.action, game.legal_moves())) == np.flatnonzero(mask).tolist()
        with pytest.raises(IllegalMoveError):
            game.play(rng.choice(np.flatnonzero(mask == 0)))
        assert game.position() == position


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_observations_are_in_bounds_and_true(seed):
    rules = rules_or_edition(seed)
    space = rules.observation_space()
    for game, _ in walk(rules, seed, limit=300):
        observer = game.decisions % rules.players
        assert space.contains(game.observe(observer))
        fields = observation_fields(game.observe(observer))
        for offset in range(rules.players):
            seat = game.position()["seats"][(observer + offset) % rules.players]
            hand = np.array([seat["hand"].count(card) for card in "HGF"])
            faces = np.array([[wall == card for card in "HGF"] for wall in seat["walls"]])
            assert (fields["face"][offset] == faces * fields["known"][offset][:, None]).all()
            assert (fields["filled"][offset] == faces.any(axis=1)).all()
            assert (fields["shown"][offset] <= fields["known"][offset]).all()
            assert (fields["known"][offset] <= fields["filled"][offset]).all()
            assert (fields["shown_hand"][offset] <= fields["hand"][offset]).all()
            assert (fields["hand"][offset] <= hand).all()
            assert (fields["shown_cards"][offset] <= hand + faces.sum(axis=0)).all()


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_a_seed_replays_and_a_clone_is_independent(seed):
    rules = rules_or_edition(seed)
    twin, rng = Game(rules, seed), random.Random(0)
    for game, move in walk(rules, seed):
        assert twin.position() == game.position()
        if game.decisions % 7 == 0:
            twin.clone().play(random_move(twin, rng))
            twin = twin.clone()
        assert (twin.observe(0) == game.observe(0)).all()
        twin.play(move)


@pytest.mark.parametrize("seed", [*range(25), *range(100, 112)])
@pytest.mark.parametrize("skip_forced", [False, True])
def test_batch_equals_game(seed, skip_forced):
    rules = rules_or_edition(seed, max_rounds=1 + seed % 6)
    if Game(rules).over:  # test_effects.py covers those.
        rules = rules.model_copy(update={"effects": BUSY_EDITION["effects"][:1]})
    batch = Batch(rules, 5, seed, threads=1 + seed % 3, skip_forced=skip_forced, history=9)

    def new_game(row):
        game = Game(rules, batch.deals[row])
        while skip_forced and game.legal_moves() == ["pass"]:
            game.play("pass")
        return Game(rules, batch.deals[row]) if game.over else game

    games = [new_game(row) for row in range(5)]
    rng, ended = np.random.default_rng(seed), 0
    while ended < 8:
        reader = int(rng.integers(rules.players))
        states, views = batch.states(), batch.observe(reader)
        for row, game in enumerate(games):
            assert (states[row] == game.state()).all()
            assert (views[row] == game.observe(reader)).all()
            for seat, latest in (reader, batch.history(reader)), (game.to_act, batch.history()):
                assert (latest[row] == np.vstack([np.zeros((9, 8)), game.history(seat)])[-9:]).all()
            assert batch.to_act[row] == game.to_act
            assert (batch.observations[row] == game.observe(game.to_act)).all()
            assert (batch.masks[row] == game.action_mask()).all()
        actions = sample(batch.masks, rng)
        result = batch.step(actions)
        for game, action in zip(games, actions, strict=True):
            game.play(action)
            while skip_forced and game.legal_moves() == ["pass"]:
                game.play("pass")
        assert result.rows.tolist() == [row for row, game in enumerate(games) if game.over]
        for index, row in enumerate(result.rows):
            game, ended = games[row], ended + 1
            assert (result.win_shares[index] == game.win_shares()).all()
            assert (result.terminated[row], result.truncated[row]) == (True, not game.winners)
            assert result.rounds[index] == game.position()["round"]
            assert result.decisions[index] == game.decisions
            for seat in range(rules.players):
                assert (result.final_observations[index, seat] == game.observe(seat)).all()
            games[row] = new_game(row)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("only_pass", [False, True])
def test_every_game_ends(seed, only_pass):
    rules = rules_or_edition(seed)
    game, rng = Game(rules, seed), random.Random(seed)
    while not game.over:
        game.play(game.legal_moves()[0] if only_pass else random_move(game, rng))
        assert game.decisions < 100 * rules.players * rules.max_rounds * (1 + len(rules.effects))
    position = game.position()
    assert game.legal_moves() == []
    assert game.winners == position["winners"]
    assert game.winners or position["round"] == rules.max_rounds
    assert rules.effects or not (only_pass and game.winners)
    assert Game.from_position(rules, position).position() == position


def test_a_deal_draws_the_same_cards_however_the_seats_mix():
    def decks(mixing):
        game, seen = Game(Rules(), seed=5), []
        while game.position()["round"] <= 4:
            moves, phase = game.legal_moves(), game.position()["phase"]
            game.play(moves[-1] if phase == "place" or (phase == "mix" and mixing) else "pass")
            seen.append(game.position()["deck"])
        return seen

    assert decks(mixing=True) == decks(mixing=False)


@pytest.mark.slow
def test_draws_and_mixes_are_uniform():
    hands = Counter(
        Game(Rules(deck=[10, 20, 30]), s).position()["seats"][1]["hand"] for s in range(6000)
    )
    assert [hands[card] / 6000 for card in "HGF"] == pytest.approx([1 / 6, 1 / 3, 1 / 2], abs=0.02)
    orders = Counter()
    for seed in range(6000):
        game = Game.from_position(Rules(), {"phase": "mix", "seats": [{"walls": "HGGF"}, {}]}, seed)
        game.play("mix HGGF")
        orders[game.position()["seats"][0]["walls"]] += 1
    assert len(orders) == 12
    assert all(count == pytest.approx(500, abs=80) for count in orders.values())


@pytest.mark.parametrize("rotate_start", [False, True])
def test_the_first_flag_marks_who_starts_the_round_and_agents_still_know_their_seat(rotate_start):
    rules, starters = Rules(players=3, rotate_start=rotate_start, max_rounds=5), {}
    game = Game(rules, 0)
    while not game.over:
        position = game.position()
        starter = starters.setdefault(position["round"], position["turn"])
        for seat in range(3):
            flags = observation_fields(game.observe(seat))["first"]
            assert flags.tolist() == [(seat + offset) % 3 == starter for offset in range(3)]
        (guess,) = mutant_agents.sample_games(rules, game.observe(game.to_act), 1, seed=0)
        assert guess.to_act == game.to_act
        game.play(game.legal_moves()[-1])
    assert list(starters.values()) == ([0, 1, 2, 0, 1] if rotate_start else [0] * 5)
