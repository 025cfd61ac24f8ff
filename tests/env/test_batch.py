"""`Batch`: dealing, stepping, threads, copies and bad input."""

import copy
import multiprocessing
import pickle
from types import SimpleNamespace

import numpy as np
import pytest

from mutant_env import Batch, Game, IllegalMoveError, InputError, RandomAgent, Rules
from mutant_env.deals import EVALUATION, TRAINING, deal_numbers
from mutant_env.jit.rng import decision_seed
from mutant_env.jit.threads import run_in_parallel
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


@pytest.mark.parametrize(("size", "threads"), [(576, 2), (577, 3), (901, 2), (901, 4)])
def test_threads_share_a_large_batch_and_play_alike(size, threads):
    assert play_all(range(1000), size, threads=threads) == play_all(range(1000), size)


def test_an_error_on_another_thread_is_raised_once_all_have_finished():
    finished = []
    with pytest.raises(ZeroDivisionError):
        run_in_parallel(lambda: finished.append(0), [lambda: 1 / 0, lambda: finished.append(2)])
    assert sorted(finished) == [0, 2]


def test_a_game_played_alone_with_the_same_seeds_ends_alike():
    game, agent = Game(RULES, seed=9), RandomAgent(RULES)
    while not game.over:
        seeds = [decision_seed(9, game.to_act, game.decisions)]
        game.play(agent.act(game.observe(game.to_act)[None], game.action_mask()[None], seeds)[0])
    assert play_all([9], 1) == [(9, game.decisions, *game.win_shares())]


def test_endless_batches_use_fresh_training_deals():
    deals = []
    for seed in (0, 1):
        batch, rng = Batch(RULES, 16, seed), np.random.default_rng(0)
        for _ in range(200):
            deals += batch.step(sample(batch.masks, rng)).deals.tolist()
    assert len(set(deals)) == len(deals) > 100
    assert all(deal in TRAINING and deal not in EVALUATION for deal in deals)


def test_an_endless_batch_deals_its_series_in_order():
    batch, agent = Batch(RULES, 300, seed=4), RandomAgent(RULES)
    while batch.games.max() < 4000:
        batch.step(agent.act(batch.observations, batch.masks))
        assert (batch.deals == deal_numbers(TRAINING, 4, batch.games)).all()


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))]
)
def test_a_copy_continues_identically_and_independently(duplicate):
    batch, agent = Batch(RULES, 8), RandomAgent(RULES)
    other = duplicate(batch)
    for current in (batch, other):
        assert (current.observations == Batch(RULES, 8).observations).all()
        for _ in range(100):
            current.step(agent.act(current.observations, current.masks, current.seeds()))
    assert (other.observations == batch.observations).all()
    assert other.games.tolist() == batch.games.tolist() != list(range(8))


def test_stepping_some_rows_leaves_the_others():
    batch = Batch(Rules(), 4)
    before = batch.observations.copy()
    batch.step([0, 0], rows=[1, 3])
    assert (batch.observations != before).any(axis=1).tolist() == [False, True, False, True]


@pytest.mark.parametrize(
    ("actions", "rows", "cause"),
    [
        ([0, 0, 38], None, "38.*seat 0.*row 2"),
        ([0, 0, 64], None, "64.*illegal"),
        ([0, 0, -1], None, "-1.*illegal"),
        ([0, 0], None, r"shape \(3,\)"),
        ([[0], [0], [0]], None, r"shape \(3,\)"),
        ([0, 0, [0]], None, "rectangular"),
        ([0.0, 0.0, 0.0], None, "integers"),
        (["pass"] * 3, None, "integers"),
        ([0, 0], [1, 1], "rows.*repeats"),
        ([0], [3], "rows.*0 to 2"),
        ([0], [-1], "rows.*0 to 2"),
        (0, None, r"shape \(3,\)"),
        (None, None, r"shape \(3,\)"),
        ([0, 0, 0], [0, 1], r"shape \(2,\)"),
        ([False] * 3, None, "integers"),
        ([0, 0], [True, False], "integers"),
        ([0], [[0]], "rows must have shape"),
        ([0], [0.0], "integers"),
        ([0, 0], [2, 1], "ascending"),
        # Each of these would be in range if it were cut to fewer bits, or counted from the end.
        ([0, 0, 2**32], None, "action 4294967296"),
        ([0, 0, -64], None, "action -64"),
        ([0, 0, 2**64], None, "integers"),
        (np.array([0, 0, 2**63], np.uint64), None, "action"),
        (np.array([0, 0, 2**64 - 64], np.uint64), None, "action"),
        ([0], [2**32], "rows.*0 to 2"),
        ([0], [2**64], "integers"),
        ([0], np.array([2**64 - 1], np.uint64), "rows"),
        ([0, 0], np.array([0, 2**63], np.uint64), "rows"),
    ],
)
def test_bad_actions_change_nothing(actions, rows, cause):
    batch = Batch(Rules(), 3)
    before = batch.observations.copy()
    with pytest.raises(InputError, match=cause):
        batch.step(actions, rows)
    assert (batch.observations == before).all()


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.uint64, ">i8", np.int64])
def test_any_array_of_integers_will_do(dtype):
    batch, plain = Batch(Rules(), 3), Batch(Rules(), 3)
    actions = [int(np.flatnonzero(mask)[-1]) for mask in batch.masks]
    batch.step(np.repeat(actions, 2).astype(dtype)[::2], np.array([2, 1, 0], dtype)[::-1])
    plain.step(actions)
    assert (batch.observations == plain.observations).all()


@pytest.mark.parametrize("rows", [[3], [-1], [0.5], [[0]], np.array([2**64 - 1], np.uint64)])
def test_every_method_checks_its_rows(rows):
    batch, agent = Batch(Rules(), 3), RandomAgent(Rules())
    for call in (
        lambda: batch.seeds(rows),
        lambda: batch.ask(agent, rows),
        lambda: batch.ask_and_step([agent], [0], rows),
        lambda: batch.render(rows[0]),
    ):
        with pytest.raises(InputError, match="row"):
            call()


@pytest.mark.parametrize("answer", [[0, 0], [[0]], [0.0], [2**40], np.array([2**63], np.uint64)])
def test_an_agents_answer_is_checked(answer):
    agent = SimpleNamespace(act=lambda *inputs: answer)
    with pytest.raises(InputError, match="action"):
        Batch(Rules(), 1).ask_and_step([agent], [0], [0])


@pytest.mark.parametrize(
    "options",
    [
        *({"size": size} for size in (0, 2.5, 2**32 + 1)),
        *({"seed": seed} for seed in (-1, 2**63)),
        *({"threads": threads} for threads in (0, 2**32 + 1)),
        *({"deals": deals} for deals in ([-1], [0.5], [[1]], 1, [2**63], [2**64])),
    ],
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
    play_all(range(600), 600, threads=2)
    child = multiprocessing.get_context("fork").Process(
        target=play_all, args=(range(600), 600), kwargs={"threads": 2}, daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_a_row_can_be_restarted_and_the_series_changed():
    batch, other = Batch(Rules(), 4), Batch(Rules(), 4)
    for rows, deals in ([4], None), ([1, 0], None), ([1], [5, 6]), ([1], [-1]):
        with pytest.raises(InputError):
            batch.restart(rows, deals)
    with pytest.raises(InputError, match="deals"):
        Batch(Rules(), 4, deals=[1]).restart([0])
    batch.restart([1, 3], [7, 9])
    assert batch.deals.tolist() == [other.deals[0], 7, other.deals[2], 9]
    assert (batch.states()[1] == Game(Rules(), 7).state()).all()
    other.restart([1, 3])
    batch.reseed(1)
    for current in (batch, other):
        current.restart([0])
    assert batch.deals[0] != other.deals[0]
