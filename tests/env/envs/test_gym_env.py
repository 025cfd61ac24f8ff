"""The three single-agent environments: Gymnasium's, its vector form, and SB3's."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from moviepy.video.io.VideoFileClip import VideoFileClip
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecVideoRecorder

import mutant_agents
from mutant_env import IllegalMoveError, InputError, RandomAgent, Rules, observation_fields
from mutant_env.sb3 import LearnerVecEnv
from support import sample

ID = "mutant_env/Mutants-v0"
OVER_PHASE = 7


def single(**options):
    return gymnasium.make(ID, **options)


def vector(**options):
    return gymnasium.make_vec(ID, num_envs=8, **options)


def sb3(seed=None, **options):
    return LearnerVecEnv(Rules(max_rounds=options.pop("max_rounds", 500)), 8, seed=seed, **options)


def trace(env, steps=150):
    rng, trajectory = np.random.default_rng(0), []
    for _ in range(steps):
        unwrapped = env if isinstance(env, LearnerVecEnv) else env.unwrapped
        observation, reward, *flags = env.step(sample(unwrapped.action_masks(), rng))
        trajectory.append((observation.tobytes(), np.asarray(reward).tobytes()))
        if isinstance(env, gymnasium.Env) and (flags[0] or flags[1]):
            env.reset()
    return trajectory


def make_and_reset(make, seed, **options):
    env = make(**options)
    if make is sb3:
        env.seed(seed)
        env.reset()
    else:
        env.reset(seed=seed)
    return env


EACH_ENV = pytest.mark.parametrize("make", [single, vector, sb3])


@EACH_ENV
def test_the_seed_fixes_the_opponents_too(make):
    def run(seed, agent_seed):
        return trace(make_and_reset(make, seed, opponents=RandomAgent(Rules(), agent_seed)))

    assert run(0, 1) == run(0, 2) != run(1, 1)


@EACH_ENV
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_game_continues_identically(make, duplicate):
    env = make_and_reset(make, 0, opponents=mutant_agents.load("heuristic", Rules()))
    trace(env, 20)
    other = duplicate(env)
    assert trace(other) == trace(env)


@EACH_ENV
def test_returned_arrays_are_not_reused(make):
    env = make_and_reset(make, 0)
    action = 0 if make is single else np.zeros(8, int)
    first = env.step(action)[0]
    snapshot = first.copy()
    trace(env, 5)
    assert (first == snapshot).all()


@EACH_ENV
def test_an_illegal_action_may_raise_and_then_changes_nothing(make):
    env, other = (make_and_reset(make, 0, on_illegal="raise") for _ in range(2))
    with pytest.raises(IllegalMoveError):
        env.step(38 if make is single else np.array([0] * 7 + [38]))
    assert trace(env) == trace(other)


@EACH_ENV
def test_an_illegal_action_falls_back_to_a_pass_and_is_flagged(make):
    env, other = make_and_reset(make, 0), make_and_reset(make, 0)
    ones = 1 if make is single else np.ones(8, int)
    replaced, passed = env.step(38 * ones), other.step(0 * ones)
    assert (replaced[0] == passed[0]).all()
    infos = [step[-1][0] if make is sb3 else step[-1] for step in (replaced, passed)]
    assert np.all(infos[0]["illegal_action"])
    assert not np.any(infos[1].get("illegal_action"))
    with pytest.raises(InputError, match="64"):
        env.step(64 * ones)


@EACH_ENV
def test_a_name_is_not_an_agent(make):
    with pytest.raises(InputError, match=r"mutant_agents\.load"):
        make(opponents="heuristic")


def test_the_learner_always_has_a_choice_and_takes_every_seat():
    env, rng, seats = single(players=3, max_rounds=10), np.random.default_rng(0), set()
    for seed in range(20):
        (observation, info), ended = env.reset(seed=seed), False
        seats.add(info["seat"])
        while not ended:
            assert info["action_mask"][1:].any()
            assert observation_fields(observation)["to_act"][0] == 1
            observation, _, ended, _, info = env.step(sample(info["action_mask"], rng))
    assert seats == {0, 1, 2}
    assert single(players=3, seat=2).reset()[1]["seat"] == 2


def test_a_loss_on_the_opponents_turn_is_paid():
    env = single(seat=0, opponents=mutant_agents.load("builder", Rules()))
    winner = {"hand": "HH", "walls": "GGGG", "fev": 1, "mutants": 2}
    env.reset(options={"position": {"phase": "push", "seats": [{"hand": "G"}, winner]}})
    _, reward, terminated, truncated, info = env.step(0)
    assert (reward, terminated, truncated, info["win_share"]) == (-1, True, False, 0)


def test_partners_play_the_teammates_and_opponents_the_rest():
    class Spy(RandomAgent):
        def __init__(self, rules):
            super().__init__(rules)
            self.seats = set()

        def choose(self, observations, masks, seeds):
            self.seats |= set(-observation_fields(observations)["first"].argmax(axis=1) % 4)
            return super().choose(observations, masks, seeds)

    rules = Rules(teams="2v2")
    opponent, partner = Spy(rules), Spy(rules)
    env = LearnerVecEnv(rules, 4, opponent, partners=partner, seat=1, seed=0)
    env.reset()
    trace(env, 20)
    assert (opponent.seats, partner.seats) == ({0, 2}, {3})


def test_rules_that_never_ask_the_learner_are_refused():
    rules = Rules(
        players=5, deck=[1, 1, 1], walls_per_vat=1, starting_hand=0, max_rounds=1, max_pushes=0
    )
    for env in (single(rules=rules, seat=4), vector(rules=rules, seat=4)):
        with pytest.raises(InputError, match="1000 games"):
            env.reset(seed=0)


def test_next_step_autoreset_shows_the_end_and_then_the_new_game():
    env = RecordEpisodeStatistics(vector(opponents=mutant_agents.load("builder", Rules())))
    _, info = env.reset(seed=0)
    rng, ended, losses = np.random.default_rng(0), np.zeros(8, bool), 0
    for _ in range(300):
        seats = info["seat"]
        observations, rewards, terminated, truncated, info = env.step(
            sample(info["action_mask"], rng)
        )
        fields = observation_fields(observations)
        assert env.observation_space.contains(observations)
        assert (fields["mutants"][ended] == 0).all()
        assert (info["seat"] == seats)[~ended].all()
        ended = terminated | truncated
        assert (fields["phase"][:, OVER_PHASE] == ended).all()
        assert (rewards == (fields["mutants"] == 3) @ [1, -1]).all()
        losses += (info["episode"]["r"] == -1).sum() if ended.any() else 0
    assert losses > 20


def test_same_step_autoreset_keeps_the_final_observation():
    env = vector(autoreset_mode=AutoresetMode.SAME_STEP, max_rounds=1)
    env.reset(seed=0)
    observations, _, _, truncated, info = env.step(np.zeros(8, int))
    assert truncated.any()
    assert (info["_final_obs"] == truncated).all()
    assert observation_fields(np.stack(info["final_obs"][truncated]))["phase"][:, OVER_PHASE].all()
    assert not observation_fields(observations)["phase"][:, OVER_PHASE].any()


@pytest.mark.parametrize(("max_rounds", "truncated"), [(3, True), (500, False)])
def test_sb3_reports_how_each_game_ended(max_rounds, truncated):
    env = make_and_reset(
        sb3, 0, max_rounds=max_rounds, opponents=mutant_agents.load("raider", Rules())
    )
    rng, endings = np.random.default_rng(0), 0
    for _ in range(200):
        _, rewards, dones, infos = env.step(sample(env.action_masks(), rng))
        assert [bool(info) for info in infos] == dones.tolist()
        for lane in np.flatnonzero(dones):
            endings += 1
            last = observation_fields(infos[lane]["terminal_observation"])
            assert last["phase"][OVER_PHASE] == 1
            assert infos[lane]["unfinished"] is truncated
            assert infos[lane]["TimeLimit.truncated"] is False
            assert rewards[lane] == infos[lane]["episode"]["r"] == (last["mutants"] == 3) @ [1, -1]
    assert endings > 5


def test_sb3_runs_with_neighbouring_seeds_share_no_deal():
    deals = [set(make_and_reset(sb3, seed).single_agent_batch.batch.deals) for seed in (0, 1)]
    assert len(deals[0] | deals[1]) == 16


@pytest.mark.parametrize("make", [single, sb3])
def test_stock_maskable_ppo_finds_the_masks(make):
    model = MaskablePPO(
        "MlpPolicy", make(on_illegal="raise"), n_steps=32, batch_size=32, n_epochs=1, device="cpu"
    )
    assert model.learn(256).num_timesteps == 256


def test_sb3_refuses_settings_that_would_change_nothing():
    env = sb3()
    for options in ({"position": {}}, [{}] * 7 + [{"position": {}}]):
        with pytest.raises(InputError, match="options"):
            env.set_options(options)
    for name in ("opponents", "seat", "rules", "max_rounds"):
        with pytest.raises(AttributeError, match=f"^{name}"):
            env.set_attr(name, 1)
    env.set_options([{}] * 8)
    env.set_attr("note", "mine")
    assert env.get_attr("note", [0, 1]) == ["mine", "mine"]


def test_sb3_renders_each_lane_as_its_learner_sees_it(capsys):
    env = make_and_reset(sb3, 0, render_mode="human")
    batch = env.single_agent_batch.batch
    assert (env.get_images()[3] == batch.picture(3, batch.to_act[3])).all()
    env.step(np.zeros(8, int))
    assert batch.render(3, batch.to_act[3]) in capsys.readouterr().out


@pytest.mark.slow
def test_sb3_records_a_video(tmp_path):
    env = LearnerVecEnv(Rules(), 2, seed=0, render_mode="rgb_array")
    recorder = VecVideoRecorder(env, str(tmp_path), lambda step: step == 0, video_length=3)
    recorder.reset()
    for _ in range(4):
        recorder.step(np.zeros(2, int))
    recorder.close()
    (video,) = tmp_path.glob("*.mp4")
    with VideoFileClip(str(video)) as clip:
        assert (clip.fps, clip.duration) == (2, 2)
