"""The learner behind `expert`."""

import numpy as np
import pytest
import torch

import mutant_agents
from mutant_agents.checkpoint import open_checkpoint
from mutant_agents.expert.agent import ExpertAgent
from mutant_env import Batch, InputError, Rules, is_held_out
from mutant_experiments import load_config, tournament, train
from mutant_experiments.training.learner import Start
from mutant_experiments.training.self_play.batches import Minibatch, RolloutBatch
from mutant_experiments.training.self_play.learner import SelfPlayLearner
from mutant_experiments.training.self_play.match_sampler import MatchSampler
from mutant_experiments.training.self_play.network import Network
from mutant_experiments.training.self_play.rollouts import RolloutCollector
from mutant_experiments.training.training_log import TrainingLog
from support import random_rules, sample

SMALL = {
    "learner": "self-play",
    "steps": 6000,
    "lanes": 512,
    "rollout_steps": 2,
    "minibatch": 256,
    "network": [8, 16, 8],
    "opponents": ["self", "past", "raider"],
    "tables": ["2p", "2v1", "varied"],
    "baselines": "builder",
    "teacher": "builder",
    "imitation_steps": 1,
    "evaluations": 1,
    "evaluation_games": 6,
    "device": "cpu",
}
STAGED = {
    "opening": [
        {"share": 0.3, "tables": "4p", "opponents": "heuristic", "minibatch": 128},
        {"share": 0.3, "tables": "3p", "learning_rate": 1e-4},
    ],
    "tables": "2p",
    "imitation_steps": 0,
}
STAGED_CAST = ("heuristic", "raider")


def config(**training):
    return {"rules": {"max_rounds": 30}, "training": SMALL | training}


def weights(run):
    return open_checkpoint(run.folder).files["weights"]


def test_torch_and_compiled_code_agree_on_tables_of_all_sizes_at_once():
    torch.manual_seed(0)
    network, generator = Network([8, 16, 12], torch.Generator()), np.random.default_rng(0)
    for tensor in network.parameters():
        torch.nn.init.normal_(tensor, std=0.25)
    played = {name: each.detach().numpy() for name, each in network.named_parameters()}
    parts, policies, critics, surprises = [], [], [], []
    for seed in range(12):
        batch = Batch(rules := random_rules(seed), 24, seed)
        for _ in range(40):
            batch.step(sample(batch.masks, generator))
        observations, masks = batch.observations.copy(), batch.masks.copy()
        policy, values = ExpertAgent(rules, played).judge(observations, masks)
        ones, copies = np.ones(24, np.float32), seed % 3 > 0
        parts.append(
            Minibatch.of(
                rules, RolloutBatch(observations, masks, policy, ones, ones, values, ones), copies
            )
        )
        policies.append(policy[masks > 0])
        critics.append(values[:, -1])
        chances = values[:, :-1]
        surprises.append(
            -(chances * np.log(chances + 1e-30)).sum(axis=1) if copies else ones * np.nan
        )
    with torch.no_grad():
        judged = network(Minibatch._make(map(torch.from_numpy, Minibatch.joined(parts))))
    assert judged.log_probabilities.exp() == pytest.approx(np.concatenate(policies), abs=1e-4)
    assert judged.critic.sigmoid() == pytest.approx(np.concatenate(critics), abs=1e-4)
    known = ~np.isnan(surprises := np.concatenate(surprises))
    assert judged.surprise[known] == pytest.approx(surprises[known], abs=1e-3)


@pytest.mark.parametrize("penalty", [0, 1])
def test_every_seat_is_told_how_its_game_ended(penalty):
    """With λ at 1, a critic's target is the end of the seat's game, whoever made the last move."""
    rules = Rules(teams="2v1", walls_per_vat=1, mutants_to_win=1, max_rounds=3)
    keys = {"gae_lambda": 1, "gamma": 1, "rollout_steps": 32, "stall_penalty": penalty}
    table = RolloutCollector(
        rules, None, mutant_agents.load("builder", rules), np.random.default_rng(0)
    )
    expert = mutant_agents.load("expert", rules)
    lessons = table.play(expert.weights, load_config(config(**keys)).training, imitating=True)
    assert 0 < table.unfinished < table.games
    targets, counts = np.unique(lessons.values[:, -1], return_counts=True)
    assert set(targets[counts > 300]) == {0, 1, (1 - penalty) / 2}
    assert lessons.values[:, :-1].sum(axis=1) == pytest.approx(1, abs=1e-4)
    late = lessons.values[lessons.values[:, -1] == 1]
    assert late[:, 0].mean() > 0.7


@pytest.mark.parametrize(("stage", "scripted"), [(2, {"Builder", "Raider"}), (3, {"Builder"})])
def test_the_recipe_never_draws_held_out_rules_and_meets_all_its_opponents(stage, scripted):
    recipe = load_config("expert").stages()[stage]
    agents = {
        name: mutant_agents.load(name, Rules())
        for name in ("heuristic", "ppo", "builder", "raider")
    }
    mixture = MatchSampler(recipe, agents, np.random.default_rng(0))
    past = [mutant_agents.load("expert", Rules()).weights]
    tables = [mixture.tables[place] for place in mixture.draw(150, past)]
    assert not any(is_held_out(table.rules) for table in tables)
    assert len({table.rules for table in tables}) > 40
    kinds = {type(table.opponent).__name__ for table in tables}
    assert kinds == {"NoneType", "ExpertAgent", "MlpAgent", "Heuristic"} | scripted


def test_drawn_rules_lean_to_large_tables():
    """Three single draws in ten have five players or more, and so half of the pairs do."""
    keys = {"tables": "varied", "opponents": "self", "imitation_steps": 0}
    mixture = MatchSampler(load_config(config(**keys)), {}, np.random.default_rng(0))
    players = np.array([mixture.tables[place].rules.players for place in mixture.draw(200, [])])
    assert 0.4 < (players >= 5).mean() < 0.65
    assert players.min() == 2


def test_a_table_waits_in_mid_game_and_drawn_rules_give_way_once_played():
    keys = {"tables": ["2v2", "varied"], "opponents": "self", "imitation_steps": 0}
    mixture = MatchSampler(load_config(config(**keys)), {}, np.random.default_rng(0))
    for _ in range(400):
        mixture.draw(1, [])
    before = dict(mixture.tables)
    spent = {place for place in before if place[1] in ("self", "0", "1")}
    for place in spent:
        before[place].games_a_lane = 1
    for _ in range(1000):
        mixture.draw(1, [])
    replaced = {place for place, table in before.items() if mixture.tables[place] is not table}
    assert replaced == spent - {("2v2 to 3", "self", 0)} != set()


@pytest.mark.parametrize(("won", "games", "stays"), [(50, 1, True), (50, 8, False), (99, 1, False)])
def test_drawn_rules_stay_for_a_while_if_the_learner_loses(won, games, stays):
    keys = {"tables": "varied", "opponents": "self", "imitation_steps": 0}
    mixture = MatchSampler(load_config(config(**keys)), {}, np.random.default_rng(0))
    (place,) = mixture.draw(1, [])
    table = mixture.tables[place]
    table.won, table.due, table.games_a_lane = won, 100, games
    while mixture.draw(1, []) != [place]:
        pass
    assert (mixture.tables[place] is table) == stays


@pytest.mark.parametrize(("opponent", "low", "high"), [(None, 0.999, 1.001), ("random", 1.3, 2)])
def test_a_table_counts_the_learners_wins_against_its_fair_share(opponent, low, high):
    rules = Rules(teams="2v2", walls_per_vat=2, mutants_to_win=1)
    other = opponent and mutant_agents.load(opponent, rules)
    table, settings = (
        RolloutCollector(rules, other, None, np.random.default_rng(0)),
        config(rollout_steps=32),
    )
    table.play(mutant_agents.load("expert", rules).weights, load_config(settings).training, False)
    assert table.due == pytest.approx(table.games / (2 if opponent else 1))
    assert low < table.won / table.due <= high


@pytest.mark.parametrize(("share", "goals"), [(0, {3}), (0.5, {1, 3}), (1, {1})])
def test_only_large_teams_play_short_games(share, goals):
    keys = {"tables": ["2v2", "3v3"], "opponents": "self", "imitation_steps": 0}
    mixture = MatchSampler(
        load_config(config(short_games=share, **keys)), {}, np.random.default_rng(0)
    )
    for _ in range(30):
        mixture.draw(1, [])
    found = {(table.rules.players, table.rules.mutants_to_win) for table in mixture.tables.values()}
    assert found == {(4, 3)} | {(6, goal) for goal in goals}


@pytest.mark.slow
def test_a_run_repeats_resumes_and_reports_each_table(tmp_path):
    run = train(config(), out=tmp_path / "a")
    assert weights(run) == weights(train(config(), out=tmp_path / "b"))
    assert list(run.rates()) == ["builder at 2p", "builder at 2v1"]
    assert (run.folder / "plots/curve-2v1.svg").is_file()
    stopped = train(config(), out=tmp_path / "c", callback=lambda progress: progress.done < 0.3)
    so_far, resumed = weights(stopped), train(config(), out=tmp_path / "c", resume=True)
    assert (stopped.finished, resumed.finished) == (False, True)
    assert so_far != weights(resumed)
    mutant_agents.load(run.folder, Rules(teams="3v2v2", hand_limit=3))  # With no warning.


@pytest.mark.slow
@pytest.mark.parametrize("steps", [40_000, 10**9], ids=["by steps", "under a time limit"])
def test_each_stage_has_its_own_settings_and_schedule(steps):
    staged = load_config(config(steps=steps, lanes=256, **STAGED))
    agents = {name: mutant_agents.load(name, staged.game_rules()) for name in STAGED_CAST}
    learner, rates = SelfPlayLearner(staged, agents, Start()), {}
    while learner.steps < 40_000:
        optimizer, mixture = learner._optimizer, learner._mixture
        learner.improve(learner.steps / 40_000)
        (players,) = {table.rules.players for table in mixture.tables.values()}
        rates.setdefault(players, []).append(optimizer.param_groups[0]["lr"])
    assert list(rates) == [4, 3, 2]
    assert [falling[0] for falling in rates.values()] == pytest.approx([2e-3, 1e-4, 2e-3], rel=0.4)
    for falling in rates.values():
        assert falling == sorted(falling, reverse=True)
        assert falling[0] > 2 * falling[-1]


@pytest.mark.slow
def test_a_run_resumes_in_any_stage(tmp_path):
    staged = config(steps=18_000, **STAGED)
    train(staged, out=tmp_path, callback=lambda progress: progress.done < 0.2)
    train(staged, out=tmp_path, resume=True, callback=lambda progress: progress.done < 0.5)
    assert train(staged, out=tmp_path, resume=True).finished


@pytest.mark.slow
def test_under_a_time_limit_a_run_resumes_in_the_stage_that_it_had_reached(tmp_path, monkeypatch):
    after, begin, begun = TrainingLog.after, SelfPlayLearner._begin, []
    monkeypatch.setattr(TrainingLog, "after", lambda log, steps, _: after(log, steps, 3.0))
    staged = config(steps=10**9, max_minutes=1, **STAGED)
    train(staged, out=tmp_path, callback=lambda progress: progress.done < 0.85)
    monkeypatch.setattr(SelfPlayLearner, "_begin", lambda *a: (begun.append(a[2]), begin(*a)))
    train(staged, out=tmp_path, resume=True)
    assert begun == [2]


@pytest.mark.slow
def test_the_recipe_trains_under_rules_that_ppo_cannot_play(tmp_path):
    keys = {"steps": 2000, "imitation_steps": 1, "opening": None, "lanes": 256, "minibatch": 256}
    keys |= {"tables": "2p", "evaluations": 1, "evaluation_games": 2, "threads": 1}
    run = train(load_config("expert").changed(rules={"mixing": False}, training=keys), out=tmp_path)
    assert list(run.rates()) == ["heuristic at 2p"]


@pytest.mark.slow
def test_a_minibatch_may_be_smaller_than_the_number_of_tables(tmp_path):
    keys = {"steps": 1, "lanes": 1024, "rollout_steps": 1, "minibatch": 2, "tables": "2p"}
    assert train(config(**keys, imitation_steps=0, opponents="self"), out=tmp_path).finished


@pytest.mark.slow
def test_ray_gathers_the_same_games(tmp_path):
    here = train(config(), out=tmp_path / "a")
    assert weights(here) == weights(train(config(), out=tmp_path / "b", backend="ray", workers=1))


@pytest.mark.slow
def test_it_learns_by_self_play_alone(tmp_path):
    rules = Rules(walls_per_vat=1, mutants_to_win=1, max_rounds=10)
    keys = {
        "tables": None,
        "opponents": "self",
        "imitation_steps": 0,
        "steps": 150_000,
        "rollout_steps": 8,
        "learning_rate": 0.005,
    }
    run = train(config(**keys) | {"rules": rules}, out=tmp_path / "run")
    played = tournament(
        {"mine": run.folder, "random": "random"},
        rules,
        games=600,
        workers=1,
        out=tmp_path / "games",
    )
    assert played.rates["mine"].low > 0.7


@pytest.mark.slow
def test_start_from_expert_needs_no_other_key(tmp_path):
    rules = Rules(players=5, mixing=False)
    keys = {"start_from": "expert", "steps": 1, "lanes": 256, "rollout_steps": 4, "baselines": []}
    run = train({"rules": rules, "training": keys}, out=tmp_path)
    before, after = (
        mutant_agents.load(each, rules).weights["first.weight"] for each in ("expert", run.folder)
    )
    assert 0 < np.abs(before - after).max() < 0.01
    with pytest.warns(mutant_agents.OtherRulesWarning):
        mutant_agents.load(run.folder, Rules())


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"learner": "ppo"}, "tables"),
        ({"learner": "ppo", "tables": None, "opening": {"share": 0.5}}, "opening"),
        ({"learner": "ppo", "tables": None, "short_games": 0.5}, "short_games"),
        ({"opening": {"share": 0.5, "tables": "17p"}}, "players"),
        ({"opening": {"share": 0.5, "minibatch": 100}}, r"minibatch \(100\)"),
        ({"opening": {"share": 0.5, "steps": 100}}, "steps"),
        ({"opening": [{"share": 0.5}, {"share": 0.5}]}, "shares"),
        ({"shaping": 0.5}, "shaping"),
        ({"partners": "builder"}, "partners"),
        ({"network": [64, 64]}, r"network.*\[64, 64\]"),
        ({"tables": "three"}, "3p.*'three'"),
        ({"tables": "17p"}, "players"),
        ({"start_from": "ppo"}, "mlp"),
        ({"start_from": "expert", "imitation_steps": 0}, r"network.*\[8, 16, 8\]"),
        ({"start_from": "expert", "network": [64, 192, 128]}, "imitation_steps.*adapt"),
        ({"start_from": "expert:8", "imitation_steps": 0}, "and 'expert:8' is none$"),
        ({"opponents": "mutant_env:RandomAgent"}, "baselines.*RandomAgent"),
    ],
)
def test_what_it_would_ignore_is_refused(keys, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        train(config(**keys), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_workers_are_refused_where_they_would_idle(tmp_path):
    with pytest.raises(InputError, match="threads"):
        train(config(), out=tmp_path, workers=2)
    with pytest.raises(InputError, match="self-play"):
        train({}, out=tmp_path, backend="ray")
