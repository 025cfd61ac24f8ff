"""What all the environments do with options, foreign arguments and a missing seed."""

import copy
import os
import pickle
import warnings

import gymnasium
import numpy as np
import pettingzoo
import pytest

import mutant_env
from mutant_env import InputError, Rules
from mutant_env.sb3 import LearnerVecEnv

ID = "mutant_env/Mutants-v0"
SHORT = {"max_rounds": 1, "hand_limit": 6, "starting_hand": 5}


def aec(seed):
    env = mutant_env.env(**SHORT)
    env.reset(seed=seed)
    return env


def single(seed):
    env = gymnasium.make(ID, **SHORT)
    env.reset(seed=seed)
    return env


def vector(seed):
    env = gymnasium.make_vec(ID, 2, **SHORT)
    env.reset(seed=seed)
    return env


def sb3(seed):
    env = LearnerVecEnv(Rules(**SHORT), 2, seed=seed)
    env.reset()
    return env


def by_resets(env):
    seen = []
    for _ in range(12):
        given = env.reset()
        given = env.last()[0]["observation"] if given is None else given[0]
        seen.append(given.tobytes())
    return seen


def by_steps(env):
    return [env.step(np.zeros(2, int))[0].tobytes() for _ in range(40)]


def copied(env, play):
    return play(copy.deepcopy(env))


def unpickled(env, play):
    return play(pickle.loads(pickle.dumps(env)))


def forked(env, play):
    reading, writing = os.pipe()
    with warnings.catch_warnings(action="ignore"):  # Of the threads that other tests left.
        child = os.fork()
    if child == 0:
        try:
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(play(env), pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        seen = pickle.load(pipe)
    os.waitpid(child, 0)
    return seen


@pytest.mark.parametrize("twin", [copied, unpickled, *[forked] * hasattr(os, "fork")])
@pytest.mark.parametrize(
    ("make", "play"),
    [(make, by_resets) for make in (aec, single, vector, sb3)]
    + [(make, by_steps) for make in (vector, sb3)],
)
def test_copies_deal_alike_only_after_a_seed(make, play, twin):
    seeded, unseeded = make(0), make(None)
    assert twin(seeded, play) == twin(seeded, play) == play(seeded)
    first, second = twin(unseeded, play), twin(unseeded, play)
    assert first != second != play(unseeded)


@pytest.mark.parametrize("make", [single, vector])
def test_a_generator_that_the_user_set_counts_as_a_seed(make):
    env = make(None)
    env.unwrapped.np_random = np.random.default_rng(0)
    assert copied(env, by_resets) == by_resets(env)


@pytest.mark.parametrize("make", [aec, single])
def test_an_unknown_option_is_not_dropped_without_a_word(make):
    env = make(0)
    with pytest.warns(UserWarning, match=r"'positoin'.*'position'"):
        env.reset(options={"positoin": {}})
    env.reset(options={"options": 1})  # As PettingZoo's checker does. A warning would fail here.
    with pytest.raises(InputError, match=r"options.*dict"):
        env.unwrapped.reset(options="position")


@pytest.mark.parametrize("game", ["mutants", "wasteland"])
@pytest.mark.parametrize(
    ("key", "hint"), [("max_cycles", "max_rounds"), ("max_steps", "max_rounds"), ("seed", "reset")]
)
def test_an_argument_of_another_library_gets_the_right_hint(game, key, hint):
    with pytest.raises(InputError, match=f"{key}.*{hint}"):
        pettingzoo.make("aec", f"mutant_env/{game}-v0", **{key: 10})
