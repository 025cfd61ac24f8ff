import numpy as np
import pytest

import mutant_agents
from mutant_agents import sample_games
from mutant_env import Batch, Game, InputError, Rules, observation_slices
from mutant_experiments import tournament
from support import random_rules, walk


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_a_sample_gives_back_the_same_observation_and_mask(seed):
    rules = random_rules(seed)
    for game, _ in walk(rules, seed, limit=150):
        seat = game.to_act if game.decisions % 2 else game.decisions // 2 % rules.players
        (sample,) = sample_games(rules, game.observe(seat), seed=game.decisions)
        assert (sample.observe(seat) == game.observe(seat)).all()
        assert (sample.action_mask(seat) == game.action_mask(seat)).all()
        Game.from_position(rules, sample.position())  # Its cards add up.


def test_samples_vary_uniformly_over_the_unseen_cards():
    seats = [{"hand": "HH"}, {"hand": "G", "walls": "FF--"}]
    game = Game.from_position(Rules(), {"discards": "H" * 8, "seats": seats})
    samples = sample_games(game.rules, game.observe(0), 4000)
    for place in (lambda seat: seat["hand"], lambda seat: seat["walls"][1]):
        cards = [place(sample.position()["seats"][1]) for sample in samples]
        assert [cards.count(card) / 4000 for card in "HGF"] == pytest.approx(
            [0.2, 0.4, 0.4], abs=0.03
        )


def test_samples_keep_what_is_remembered_through_a_mix():
    seats = [{"hand": "HH"}, {"hand": "GG", "walls": "F---"}]
    game = Game.from_position(Rules(), {"phase": "push", "seats": seats})
    for move in ["push H 1 n", "pass", "mix G"]:
        game.play(move)
    opponent_seats = [
        sample.position()["seats"][1] for sample in sample_games(game.rules, game.observe(0), 200)
    ]
    assert all("F" in seat["hand"] + seat["walls"] for seat in opponent_seats)
    assert {seat["walls"][0] for seat in opponent_seats} == set("HGF")


def test_a_changed_observation_is_refused_or_is_sampled_faithfully():
    rules, rng, refused = Rules(teams="2v2"), np.random.default_rng(0), 0
    for game, _ in walk(rules, 0, limit=500):
        observation = game.observe(game.to_act)
        flipped = rng.integers(len(observation), size=2)
        observation[flipped] = observation[flipped] == 0
        try:
            (sample,) = sample_games(rules, observation)
        except InputError:
            refused += 1
        else:
            assert any((sample.observe(seat) == observation).all() for seat in range(4))
    assert refused > 100


def test_search_refuses_a_mask_or_an_observation_that_no_game_gives():
    game, agent = Game(), mutant_agents.load("search:50", Rules())
    observation, mask = game.observe(0)[None], game.action_mask()[None]
    with pytest.raises(InputError, match=r"rules.*observation"):
        agent.act(observation, np.ones_like(mask))
    observation[0, observation_slices(2)["seat1.hand_size"]] = 60
    with pytest.raises(InputError, match=r"rules.*observation"):
        agent.act(observation, mask)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_it_plays_legally_under_any_rules_and_each_row_alone(seed):
    rules = random_rules(seed)
    agent, batch = mutant_agents.load("search:200", rules), Batch(rules, 3, seed)
    for _ in range(40):
        inputs = batch.observations, batch.masks, batch.seeds()
        actions = agent.act(*inputs)
        assert agent.act(*(rows[2:] for rows in inputs)) == actions[2]
        batch.step(actions)


def test_it_stops_a_win_that_only_a_push_can_stop():
    seats = [
        {"hand": "H", "walls": "FF--"},
        {"hand": "HH", "walls": "GGGG", "fev": 1, "mutants": 2},
    ]
    game = Game.from_position(Rules(), {"phase": "push", "seats": seats})
    action = mutant_agents.load("search", game.rules).act(
        game.observe(0)[None], game.action_mask()[None]
    )
    assert game.move(action[0]).startswith("push H 1")


@pytest.mark.slow
def test_a_small_search_already_beats_the_heuristic(tmp_path):
    standings = tournament(["search:300", "heuristic"], games=1000, workers=1, out=tmp_path)
    assert standings.rates["search:300"].low > 0.5


@pytest.mark.parametrize("spec", ["search:0", "search:many", "search:", "builder:5"])
def test_a_bad_budget_is_refused(spec):
    with pytest.raises(InputError, match="simulations"):
        mutant_agents.load(spec, Rules())
