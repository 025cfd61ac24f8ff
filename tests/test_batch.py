import multiprocessing

import numpy as np
import pytest

from mutant_env import Batch, Game, IllegalMoveError, InputError, RandomAgent, Rules
from mutant_env.deals import EVALUATION, TRAINING
from mutant_env.streams import decision_seed
from support import sample

RULES = Rules(walls_per_vat=1, mutants_to_win=1, max_rounds=8)


def play_all(deals, size, **options):
    batch, agent, games = Batch(RULES, size, deals=deals, **options), RandomAgent(RULES), {}
    while not batch.done:
        result = batch.step(agent.act(batch.observations, batch.masks, batch.seeds()))
        assert result.rewards.sum(axis=1) == pytest.approx(0)
        for index, game in enumerate(result.games):
            assert game not in games
            games[game] = (result.deals[index], result.decisions[index], *result.win_shares[index])
    assert (batch.to_act == -1).all()
    return [games[game] for game in range(len(deals))]


def test_given_deals_are_played_once_each_however_they_are_batched():
    deals = [5, 3, 5, *range(100, 140)]
    games = play_all(deals, size=1)
    assert [game[0] for game in games] == deals
    assert games[0] == games[2]
    assert games == play_all(deals, 7, threads=3) == play_all(deals, 100, skip_forced=True)


def test_a_game_played_alone_with_the_same_seeds_ends_alike():
    game, agent = Game(RULES, seed=9), RandomAgent(RULES)
    while not game.over:
        seeds = [decision_seed(9, game.to_act, game.decisions)]
        game.play(agent.act(game.observe(game.to_act)[None], game.action_mask()[None], seeds)[0])
    assert play_all([9], 1) == [(9, game.decisions, *game.win_shares())]


def test_endless_batches_use_fresh_training_deals():
    deals = []
    for seed in (0, 1):
        batch, generator = Batch(RULES, 16, seed), np.random.default_rng(0)
        for _ in range(200):
            deals += batch.step(sample(batch.masks, generator)).deals.tolist()
    assert len(set(deals)) == len(deals) > 100
    assert all(deal in TRAINING and deal not in EVALUATION for deal in deals)


def test_stepping_some_rows_leaves_the_others():
    batch = Batch(Rules(), 4)
    before = batch.observations.copy()
    batch.step([0, 0], rows=[1, 3])
    assert (batch.observations != before).any(axis=1).tolist() == [False, True, False, True]


@pytest.mark.parametrize(
    ("actions", "rows", "cause"),
    [
        ([0, 0, 38], None, "action 38 is illegal for seat 0 in row 2"),
        ([0, 0, 64], None, "action 64 is illegal"),
        ([0, 0, -1], None, "action -1 is illegal"),
        ([0, 0], None, r"shape \(3,\)"),
        ([[0], [0], [0]], None, r"shape \(3,\)"),
        ([0, 0, [0]], None, "rectangular"),
        ([0.0, 0.0, 0.0], None, "integers"),
        (["pass"] * 3, None, "integers"),
        ([0, 0], [1, 1], "without repeats"),
        ([0], [3], "from 0 to 2"),
        ([0], [-1], "from 0 to 2"),
    ],
)
def test_bad_actions_change_nothing(actions, rows, cause):
    batch = Batch(Rules(), 3)
    before = batch.observations.copy()
    with pytest.raises(InputError, match=cause):
        batch.step(actions, rows)
    assert (batch.observations == before).all()


@pytest.mark.parametrize(
    "options",
    [{"size": 0}, {"size": 2.5}, {"seed": -1}, {"threads": 0}, {"deals": [-1]}, {"deals": [0.5]}],
)
def test_bad_arguments_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Batch(Rules(), **options)


def test_masks_cannot_be_edited_to_allow_an_illegal_move():
    batch = Batch(Rules(), 1)
    with pytest.raises(ValueError, match="read-only"):
        batch.masks[0, 38] = 1
    with pytest.raises(IllegalMoveError):
        batch.step([38])


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_work_after_a_fork():
    play_all(range(8), 8, threads=2)
    child = multiprocessing.get_context("fork").Process(
        target=play_all, args=(range(8), 8), kwargs={"threads": 2}, daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0
