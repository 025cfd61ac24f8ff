"""Agents with memory, and what a batch shows besides the observation of the seat to act."""

import copy
import gc
import pickle
import weakref

import gymnasium
import numpy as np
import pytest

import mutant_agents
from mutant_env import Batch, Game, InputError, RecurrentAgent, Rules, wasteland
from mutant_env.games import new_game
from mutant_env.sb3 import LearnerVecEnv
from mutant_experiments import load_run, replay, tournament
from support import sample


class HashingAgent(RecurrentAgent):
    """Each move depends on all that its seat has been shown in this game."""

    history = 5

    def blank_memory(self):
        return np.array([7, 0])

    def choose_in(self, context, observations, masks, seeds):
        memory = context.memory
        assert ((memory[:, 1] == 0) == context.starts).all()
        checksum = (observations > 0).sum(axis=1) + context.history.sum(axis=(1, 2)) + context.seats
        memory[:, 0] = (31 * memory[:, 0] + checksum) % 10_007
        memory[:, 1] += 1
        return (masks.cumsum(axis=1) > memory[:, :1] % masks.sum(axis=1, keepdims=True)).argmax(1)


TABLES = [
    Rules(players=3, max_rounds=12),
    Rules(starting_walls=4, mixing=False, truce_rounds=2, max_rounds=8),
    wasteland.Rules(max_rounds=3),
]


@pytest.mark.parametrize("rules", TABLES)
@pytest.mark.parametrize("size", [1, 5])
def test_a_game_is_the_same_in_any_batch_and_alone(rules, size):
    agent, final_observations = HashingAgent(rules), {}
    batch = Batch(rules, size, deals=range(12), skip_forced=True, history=8)
    while not batch.done:
        result = batch.step(batch.ask(agent))
        for deal, observations in zip(result.deals, result.final_observations, strict=True):
            final_observations[deal] = observations[0].tolist()
    for deal in range(12):
        alone = mutant_agents.play_game([HashingAgent] * rules.players, rules, deal)
        assert alone.observe(0).tolist() == final_observations[deal]


@pytest.mark.slow
def test_a_tournament_depends_on_no_worker_and_can_be_replayed(tmp_path):
    rules = Rules(starting_walls=4, max_rounds=15)
    runs = [
        tournament([HashingAgent, "raider"], rules, games=200, workers=n, out=tmp_path / str(n))
        for n in (1, 2)
    ]
    assert load_run(runs[0].folder).games.equals(load_run(runs[1].folder).games)
    for number in range(6):
        (page,) = replay(runs[0].folder, number, [HashingAgent], out=tmp_path / f"{number}.json")
        assert page.exists()


def test_one_agent_keeps_two_batches_apart_and_a_copy_has_memories_of_its_own():
    def play(batch):
        for _ in range(10):
            batch.step(batch.ask(agent))
        return batch.observations.tolist()

    agent, one, other = (
        HashingAgent(Rules()),
        Batch(Rules(), 4, history=5),
        Batch(Rules(), 4, history=5),
    )
    assert play(one) == play(other)
    clone = copy.deepcopy(one, {id(agent): agent})
    assert play(one) == play(clone) == play(other)


def test_a_recurrent_agent_plays_as_an_opponent():
    options = {"opponents": HashingAgent(Rules()), "seat": 1}
    envs = gymnasium.make_vec("mutant_env/Mutants-v0", 1, **options)
    env = gymnasium.make("mutant_env/Mutants-v0", **options)
    envs.reset(seed=[3])
    env.reset(seed=3)
    for _ in range(15):
        assert (envs.step([0])[0][0] == env.step(0)[0]).all()


def test_misuse_of_a_recurrent_agent_names_the_remedy():
    agent, game = HashingAgent(Rules()), Game()
    with pytest.raises(InputError, match=r"batch\.ask"):
        agent.act(game.observe(0)[None], game.action_mask()[None])
    with pytest.raises(InputError, match="history=5"):
        Batch(Rules(), 2).ask(agent)


@pytest.mark.parametrize("rules", [Rules(players=3, max_rounds=4), wasteland.Rules(max_rounds=2)])
def test_states_observations_and_histories_equal_the_games_and_idle_rows_are_zeros(rules):
    batch = Batch(rules, 3, deals=[5, 6], history=6)
    games, rng = [new_game(rules, deal) for deal in (5, 6)], np.random.default_rng(0)
    while not batch.done:
        arrays = batch.states(), batch.observe(1), batch.history(1)
        for row in range(3):
            if row not in batch.active:
                assert not any(array[row].any() for array in arrays)
                continue
            assert (arrays[0][row] == games[row].state()).all()
            assert (arrays[1][row] == games[row].observe(1)).all()
            events = arrays[2][row]
            assert events[events.any(axis=1)].tolist() == games[row].history(1)[-6:].tolist()
        actions = sample(batch.masks, rng)
        for row in batch.active:
            games[row].play(int(actions[row]))
        batch.step(actions)


def test_threads_give_the_same_arrays():
    one, two = (Batch(Rules(), 2000, threads=threads, history=4) for threads in (1, 2))
    actions = sample(one.masks, np.random.default_rng(0))
    one.step(actions), two.step(actions)
    assert (one.states() == two.states()).all()
    assert (one.observe(1) == two.observe(1)).all()
    assert (one.history() == two.history()).all()


def test_a_wasteland_history_hides_what_was_laid_or_discarded():
    rng, hidden = np.random.default_rng(0), 0
    game = wasteland.Game(wasteland.Rules(max_rounds=30))
    while not game.over:
        game.play(int(sample(game.action_mask(), rng)))
    for entry, (_, seat, action) in zip(game.log(1), game.history(1).tolist(), strict=True):
        assert seat - 1 == (entry.seat - 1) % 2
        assert game.move(action - 1) == entry.move if action else entry.move.endswith("?")
        assert bool(action) != entry.move.endswith("?")
        hidden += not action
    assert hidden


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda batch: batch.observe(2), "seat.*0.*1.*2"),
        (lambda batch: batch.observe(None), "seat.*None"),
        (lambda batch: batch.history(), "history=32"),
        (lambda batch: batch.ask(HashingAgent(Rules()), [1, 0]), "ascending"),
        (lambda batch: Batch(Rules(), history=-1), "history"),
        (lambda batch: Batch(Rules(), history=10**9), "history"),
    ],
)
def test_bad_arguments_change_nothing(call, cause):
    batch = Batch(Rules(), 4)
    with pytest.raises(InputError, match=cause):
        call(batch)
    assert (batch.states() == Batch(Rules(), 4).states()).all()


def test_a_copied_batch_remembers_for_the_agent_and_for_its_copy():
    agent, batch = HashingAgent(Rules()), Batch(Rules(), 16, history=5)
    for _ in range(20):
        batch.step(batch.ask(agent))
    alone, (clone, cloned_agent) = copy.deepcopy(batch), copy.deepcopy((batch, agent))
    assert (
        batch.ask(agent).tolist() == alone.ask(agent).tolist() == clone.ask(cloned_agent).tolist()
    )


def test_ask_refuses_what_is_no_agent_or_wants_no_real_history():
    agent, batch = HashingAgent(Rules()), Batch(Rules(), 2, history=8)
    agent.history = -3
    for asked, cause in (agent, "history"), ("heuristic", "'heuristic'"):
        with pytest.raises(InputError, match=cause):
            batch.ask(asked)


class LargeMemoryAgent(HashingAgent):
    """Its memories outweigh all else in a pickle."""

    def blank_memory(self):
        return np.zeros(10_000, int)


def unpickled(value):
    return pickle.loads(pickle.dumps(value))


def as_from_ray(value):
    buffers = []
    data = pickle.dumps(value, 5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=map(bytes, buffers))


DUPLICATES = pytest.mark.parametrize("duplicate", [copy.deepcopy, unpickled, as_from_ray])


def ask_and_step(batch, *agents, steps=10):
    """All the agents are asked at every seat, and the first one's actions are played."""
    actions = []
    for _ in range(steps):
        actions.append([batch.ask(agent).tolist() for agent in agents])
        batch.step(actions[-1][0])
    return actions


@DUPLICATES
@pytest.mark.parametrize("kind", ["single", "vector", "sb3", "wasteland"])
def test_copies_of_copies_of_an_environment_do_not_grow_or_forget(kind, duplicate):
    def make_started_env():
        rules = wasteland.Rules() if kind == "wasteland" else Rules()
        if kind == "sb3":
            env = LearnerVecEnv(rules, 2, LargeMemoryAgent(rules), seat=1, seed=0)
            env.reset()
            return env
        name = f"mutant_env/{rules.environment.capitalize()}"
        make = gymnasium.make if kind == "single" else gymnasium.make_vec
        env = make(name, opponents=LargeMemoryAgent(rules), seat=1)
        env.reset(seed=0)
        return env

    never_copied, copies, sizes = make_started_env(), [make_started_env()], []
    action = np.zeros(getattr(never_copied, "num_envs", ()), int)[()]
    for _ in range(6):
        copies.append(duplicate(copies[-1]))
        assert (copies[-1].step(action)[0] == never_copied.step(action)[0]).all()
        sizes.append(len(pickle.dumps(copies[-1])))
    assert sizes[-1] < 1.2 * len(pickle.dumps(never_copied))


@DUPLICATES
def test_a_copied_batch_keeps_the_memories_of_two_agents_of_one_class_apart(duplicate):
    first, second, batch = (
        HashingAgent(Rules()),
        HashingAgent(Rules()),
        Batch(Rules(), 8, history=5),
    )
    ask_and_step(batch, first)
    ask_and_step(batch, first, second)
    alone, together = duplicate(duplicate(batch)), duplicate(duplicate((batch, second, first)))
    expected = ask_and_step(batch, second, first)
    assert ask_and_step(alone, second, first) == ask_and_step(*together) == expected


def test_a_new_agent_takes_over_the_memories_of_a_batch_from_another_process():
    agent, batch = HashingAgent(Rules()), Batch(Rules(), 8, history=5)
    ask_and_step(batch, agent)
    saved, expected = pickle.dumps(batch), ask_and_step(batch, agent)
    del agent
    assert ask_and_step(pickle.loads(saved), HashingAgent(Rules())) == expected


def test_a_new_agent_is_refused_if_it_could_be_either_of_two():
    agents, batch = [HashingAgent(Rules()), HashingAgent(Rules())], Batch(Rules(), 8, history=5)
    ask_and_step(batch, *agents)
    saved = pickle.dumps(batch)
    del agents
    with pytest.raises(InputError, match="HashingAgent"):
        pickle.loads(saved).ask(HashingAgent(Rules()))


def test_a_batch_frees_an_agent_and_its_memories():
    batch, sizes = Batch(Rules(), 2, history=5), []
    for _ in range(5):
        agent = LargeMemoryAgent(Rules())
        ask_and_step(batch, agent, steps=1)
        sizes.append(len(pickle.dumps(batch)))
    assert sizes[-1] < 1.2 * sizes[0]
    reference = weakref.ref(agent)
    del agent
    gc.collect()
    assert reference() is None
    assert len(pickle.dumps(batch)) < sizes[0] / 4


@pytest.mark.parametrize("make", [Game, wasteland.Game])
def test_a_shallow_copy_of_a_game_plays_apart(make):
    game = make()
    before = game.position()
    clone = copy.copy(game)
    clone.play(clone.legal_moves()[-1])
    assert (game.decisions, game.position()) == (0, before)
