"""Runs in threads of one process give what each gives alone."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from mutant_agents.checkpoint import open_checkpoint
from mutant_experiments import tournament, train
from support import TINY

QUIET = {"baselines": [], "evaluations": 1, "device": "cpu"}
SELF_PLAY = {"learner": "self-play", "network": [8, 16, 8], "steps": 3000, "lanes": 256}
SELF_PLAY |= {"rollout_steps": 2, "minibatch": 256, "opponents": "self"}
SHARED = {"learner": "shared", "network": [8, 16], "steps": 200, "lanes": 8}
SHARED |= {"rollout_steps": 8, "minibatch": 64, "opponents": "self"}


class GlobalRngAgent:
    """Ignores its seeds, and draws on all three global generators."""

    def act(self, observations, masks, seeds=None):
        time.sleep(0)  # Lets another thread in.
        seed = [random.getrandbits(30), np.random.randint(2**30), int(torch.randint(2**30, ()))]  # noqa: NPY002
        return (np.random.default_rng(seed).random(masks.shape) * masks).argmax(axis=1)


CONFIGS = {
    "ppo": {"training": TINY | QUIET | {"opponents": ["self", "raider"]}},
    "ppo against a user's agent": {"training": TINY | {"opponents": f"{__name__}:GlobalRngAgent"}},
    "self-play": {"training": SELF_PLAY | QUIET},
    "shared": {"game": "wasteland-v1", "training": SHARED | QUIET},
}


def weights(config, out, callback=None):
    trained = train(config, out=out, progress=False, callback=callback)
    return open_checkpoint(trained.folder).files["weights"]


@pytest.mark.slow
@pytest.mark.parametrize("name", CONFIGS)
def test_two_trainings_in_threads_get_the_weights_that_each_gets_alone(name, tmp_path):
    configs = [CONFIGS[name] | {"seed": seed} for seed in (1, 2)]
    alone = [weights(config, tmp_path / f"alone-{n}") for n, config in enumerate(configs)]
    both = threading.Barrier(2, timeout=120)

    def in_thread(number):
        met = []

        def meet_once(progress):
            if not met:
                met.append(both.wait())

        return weights(configs[number], tmp_path / f"thread-{number}", meet_once)

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(in_thread, range(2))) == alone
    assert alone[0] != alone[1]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ppo", "self-play", "shared"])
def test_a_thread_that_draws_on_torch_changes_no_weights(name, tmp_path):
    alone = weights(CONFIGS[name], tmp_path / "alone")
    done = threading.Event()

    def draw():
        while not done.wait(0.0001):
            torch.rand(1)

    with ThreadPoolExecutor(1) as threads:
        threads.submit(draw)
        try:
            assert weights(CONFIGS[name], tmp_path / "disturbed") == alone
        finally:
            done.set()


@pytest.mark.slow
@pytest.mark.parametrize("name", CONFIGS)
def test_the_programs_lane_rngs_go_on_undisturbed_during_a_training(name, tmp_path):
    def draw():
        return random.random(), float(torch.rand(()))

    random.seed(5)
    torch.manual_seed(5)
    drawn = []
    weights(CONFIGS[name], tmp_path, lambda progress: drawn.append(draw()))
    random.seed(5)
    torch.manual_seed(5)
    assert drawn == [draw() for _ in drawn] != []


@pytest.mark.slow
def test_two_tournaments_in_threads_play_the_games_that_each_plays_alone(tmp_path):
    def games(place, seed):
        out = tmp_path / f"{place}-{seed}"
        tournament(
            [GlobalRngAgent, "builder"], games=32, seed=seed, workers=1, out=out, progress=False
        )
        return (out / "games.csv").read_text()

    alone = [games("alone", seed) for seed in (1, 2)]
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(games, ["thread"] * 2, (1, 2))) == alone
