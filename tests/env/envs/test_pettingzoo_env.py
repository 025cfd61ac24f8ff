import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest
import supersuit

import mutant_env
from mutant_env import Game, IllegalMoveError, InputError, Rules
from support import sample

LAST_MUTANT = {"hand": "H", "walls": "GGGG", "fev": 1, "mutants": 2}


def play_to_end(env, seed=0):
    """Play to the end, and return all that `last()` gave."""
    rng, trace = np.random.default_rng(seed), []
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        trace.append((agent, observation["observation"].tobytes(), reward, terminated, truncated))
        env.step(None if terminated or truncated else sample(observation["action_mask"], rng))
    return trace


def test_the_environment_plays_the_same_game_as_the_engine():
    env, game = mutant_env.env(players=3), Game(Rules(players=3), seed=7)
    env.reset(seed=7)
    rng = np.random.default_rng(0)
    for _ in range(300):
        observation = env.last()[0]
        assert env.agent_selection == f"player_{game.to_act}"
        assert observation["action_mask"].dtype == np.int8
        assert (observation["action_mask"] == game.action_mask()).all()
        assert (observation["observation"] == game.observe(game.to_act)).all()
        assert env.state_space.contains(env.state())
        action = sample(observation["action_mask"], rng)
        env.step(action)
        game.play(action)


@pytest.mark.parametrize(
    ("switches", "mutants", "rewards"),
    [
        ({"players": 2}, 2, [1, -1]),
        ({"players": 4}, 2, [1, -1 / 3, -1 / 3, -1 / 3]),
        ({"teams": "2v2"}, 5, [2 / 3, -2 / 3, 2 / 3, -2 / 3]),
        ({"teams": [0, 1, 1]}, 2, [1, -1 / 2, -1 / 2]),
    ],
)
def test_every_agent_gets_its_reward_from_last(switches, mutants, rewards):
    env = mutant_env.env(**switches)
    seats = [LAST_MUTANT | {"mutants": mutants}] + [{}] * (len(rewards) - 1)
    env.reset(options={"position": {"phase": "make", "seats": seats}})
    env.step("make 0")
    trace = play_to_end(env)
    assert [step[2] for step in trace] == pytest.approx(rewards)
    assert {step[3:] for step in trace} == {(True, False)}


def test_a_shared_win_is_split():
    env = mutant_env.env(players=3, finish_round=True)
    position = {"turn": 2, "phase": "make", "seats": [{"mutants": 3}, {}, LAST_MUTANT]}
    env.reset(options={"position": position})
    env.step("make 2")
    assert [info["win_share"] for info in env.infos.values()] == [0.5, 0, 0.5]
    assert list(env.rewards.values()) == pytest.approx([0.25, -0.5, 0.25])


def test_the_round_limit_sets_both_flags_and_pays_nothing():
    env = mutant_env.env(max_rounds=2)
    env.reset(seed=0)
    assert [step[2:] for step in play_to_end(env)[-2:]] == [(0, True, True)] * 2


def test_resets_follow_from_the_seed_and_differ():
    def games():
        env = mutant_env.env(max_rounds=5)
        return [env.reset(seed=seed) or tuple(play_to_end(env)) for seed in (3, None, None)]

    assert games() == games()
    assert len(set(games())) == 3


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_game_continues_identically(duplicate):
    env = mutant_env.env(teams="2v2", max_rounds=20)
    env.reset(seed=1)
    for _ in range(30):
        env.step(env.game.legal_moves()[-1])
    other = duplicate(env)
    assert play_to_end(other) == play_to_end(env)


@pytest.mark.parametrize("action", [63, 64, -1, 1.5, True, None, "load 0", [0]], ids=repr)
def test_an_illegal_action_changes_nothing(action):
    env = mutant_env.env()
    env.reset(seed=0)
    other = copy.deepcopy(env)
    with pytest.raises(IllegalMoveError):
        env.step(action)
    assert play_to_end(env) == play_to_end(other)


def test_observations_are_copies():
    env = mutant_env.env()
    env.reset(seed=0)
    observation = env.last()[0]
    observation["action_mask"][:] = 1
    observation["observation"][:] = 9
    assert env.last()[0]["action_mask"].sum() < 5
    assert env.last()[0]["observation"].max() < 9


def test_calls_out_of_order_say_what_to_do():
    env = mutant_env.env(max_rounds=1)
    for call in (env.last, env.state, env.agent_iter, lambda: env.step(0)):
        with pytest.raises(InputError, match="reset"):
            call()
    env.reset()
    with pytest.raises(InputError, match=r"step\(\)"):
        list(env.agent_iter())
    play_to_end(env)
    with pytest.raises(InputError, match="reset"):
        env.step(None)


def test_rendering(capsys):
    position = {"discards": "HF", "seats": [{"hand": "HG", "walls": "G-F-"}, LAST_MUTANT]}
    expected = (
        "Round 1: seat 0 to place\n"
        "Deck 48, discards 1 H, 0 G, 1 F\n"
        "  seat  n e s w  FEV  mutants  hand\n"
        ">    0  G - F -    0        0  HG\n"
        "     1  G G G G    1        2  H"
    )
    env = mutant_env.env(render_mode="ansi")
    env.reset(options={"position": position})
    assert env.render() == expected
    mutant_env.env(render_mode="human").reset(options={"position": position})
    assert capsys.readouterr().out == expected + "\n\n"


def test_the_environments_and_agents_need_no_torch():
    code = (
        "import sys, mutant_experiments.evaluation.tournaments; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_the_card_game_loads_neither_wasteland_nor_pictures():
    code = (
        "import sys, mutant_env; env = mutant_env.env(); env.reset(); env.step(0);"
        "mutant_env.Batch(env.rules, 1); print(*sys.modules);"
        "assert mutant_env.wasteland.content._file.cache_info().currsize == 0"
    )
    process = subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, text=True
    )
    assert not {"mutant_env.wasteland.engine", "PIL", "matplotlib"} & set(process.stdout.split())


@pytest.mark.parametrize("game", ["mutants", "wasteland"])
def test_with_the_mask_in_info_every_seat_is_told_the_same(game):
    box_env, dict_env = (
        mutant_env.env(game=game, players=3, max_rounds=6, mask_in_info=flag)
        for flag in (True, False)
    )
    box_env.reset(seed=0)
    dict_env.reset(seed=0)
    rng = np.random.default_rng(0)
    for agent in box_env.agent_iter():
        for seat in box_env.agents:
            observation = dict_env.observe(seat)
            assert box_env.observation_space(seat).contains(box_env.observe(seat))
            assert (box_env.observe(seat) == observation["observation"]).all()
            assert (box_env.infos[seat]["action_mask"] == observation["action_mask"]).all()
            assert box_env.infos[seat].get("win_share") == dict_env.infos[seat].get("win_share")
        legal = np.flatnonzero(box_env.infos[agent]["action_mask"])
        action = rng.choice(legal) if len(legal) else None
        box_env.step(action)
        dict_env.step(action)
    assert not dict_env.agents


def test_supersuit_stacks_the_plain_observations():
    env = supersuit.frame_stack_v2(mutant_env.env(max_rounds=5, mask_in_info=True), 3)
    env.reset(seed=0)
    frames = {agent: [] for agent in env.agents}
    for agent in env.agent_iter():
        stack, _, terminated, truncated, info = env.last()
        frames[agent].append(env.unwrapped.observe(agent))
        if len(frames[agent]) >= 3:
            assert (stack == np.concatenate(frames[agent][-3:])).all()
        env.step(None if terminated or truncated else info["action_mask"].nonzero()[0][-1])
    assert min(map(len, frames.values())) > 5
