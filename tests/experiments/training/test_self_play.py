"""The self-play learner, with the network of `expert`."""

from typing import get_args

import numpy as np
import pytest
import torch

import mutant_agents
from mutant_agents.checkpoint import open_checkpoint
from mutant_agents.expert.history_agent import HistoryExpertAgent
from mutant_agents.expert.table_kinds import TableKind, table_kind
from mutant_env import InputError, Rules, is_held_out
from mutant_experiments import Config, load_config, tournament, train
from mutant_experiments.training.learner import InitialState
from mutant_experiments.training.self_play.architectures import ExpertLearner
from mutant_experiments.training.self_play.batches import LegalActions, Minibatch
from mutant_experiments.training.self_play.losses import LogPolicy
from mutant_experiments.training.self_play.match_sampler import RandomMatchups
from mutant_experiments.training.self_play.networks.adapter import load_weights
from mutant_experiments.training.self_play.networks.expert import ExpertAdapter, ExpertNetwork
from mutant_experiments.training.self_play.networks.operations import Operations
from mutant_experiments.training.self_play.rollouts import RolloutCollector, RolloutTask
from mutant_experiments.training.trainer import Trainer
from mutant_experiments.training.training_log import Elapsed, Stopwatch
from support import random_edition, random_rules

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
STAGED_AGENTS = ("heuristic", "raider")


def config(**training):
    return {"rules": {"max_rounds": 30}, "training": SMALL | training}


def weights(run):
    return open_checkpoint(run.folder).files["weights"]


def collect(collector, adapter=None, imitating=False, **training):
    if not adapter:
        adapter = ExpertAdapter(ExpertNetwork([64, 192, 128], torch.Generator(), Operations()))
        load_weights(adapter.network, mutant_agents.load("expert", Rules()).weights)
    settings = load_config(config(**training)).training
    return collector.collect(RolloutTask(adapter, settings, imitating))


def new_sampler(training, agents=None, count=1):
    """Make a sampler that draws `count` matchups at a time."""
    sized = load_config(training).changed(training={"lanes": 256 * count, "minibatch": 256})
    return RandomMatchups(sized, agents or {}, HistoryExpertAgent, np.random.default_rng(0))


@pytest.mark.parametrize(
    "tables",
    [
        list(map(random_rules, range(12))),
        [*map(random_edition, range(6)), Rules(effects=[{"when": "mix", "do": "reveal"}])],
        [Rules()] * 2,
        [Rules(players=4)] * 2,
    ],
    ids=["all sizes at once", "editions", "two players", "no teams"],
)
def test_torch_and_compiled_code_agree(tables):
    torch.manual_seed(0)
    adapter = ExpertAdapter(ExpertNetwork([8, 16, 12], torch.Generator(), Operations()))
    for tensor in adapter.network.parameters():
        torch.nn.init.normal_(tensor, std=0.25)
    chunks, policies, cross_entropies = [], [], []
    for seed, rules in enumerate(tables):
        collector = RolloutCollector(rules, None, None, np.random.default_rng(seed), 2, 40)
        rollout = collect(collector, adapter)
        steps = rollout.steps
        decided = np.flatnonzero(steps.masks.any(axis=1))
        agent = HistoryExpertAgent(rules, adapter.weights())
        seen = steps.observations[decided], steps.masks[decided]
        policy, _ = agent.evaluate(*seen, summaries=steps.memory[decided])
        policies.append(policy[steps.masks[decided] > 0])
        chunks.append(rollout._replace(pure_self_play=seed % 3 > 0 or len(tables) == 2))
        entropies = -(rollout.outcome_targets * np.log(steps.outcomes + 1e-30)).sum(axis=1)
        cross_entropies.append(entropies if chunks[-1].pure_self_play else 0 * entropies)

    legal = [LegalActions.from_masks(chunk.steps.masks) for chunk in chunks]
    batch = Minibatch.from_chunks(chunks, legal, adapter.make_inputs(chunks, legal), "cpu")
    with torch.no_grad():
        output = adapter.evaluate(batch)
    log_policy = LogPolicy.from_output(batch, output).actions
    assert log_policy.exp().numpy() == pytest.approx(np.concatenate(policies), abs=1e-4)
    weights = batch.value_weights.numpy()
    values = np.concatenate([chunk.steps.values[:, 0] for chunk in chunks])
    targets = batch.value_targets[:, 0].numpy()
    critic_losses = -targets * np.log(values) - (1 - targets) * np.log(1 - values)
    assert float(output.critic_loss) == pytest.approx(weights @ critic_losses, rel=1e-4)
    outcome_loss = weights @ np.concatenate(cross_entropies)
    assert float(output.outcome_loss) == pytest.approx(outcome_loss, rel=1e-4)


@pytest.mark.parametrize("penalty", [0, 1])
def test_every_seats_return_is_the_result_of_its_game(penalty):
    """With λ at 1, a critic's target is the end of the seat's game, whoever made the last move."""
    rules = Rules(teams="2v1", walls_per_vat=1, mutants_to_win=1, max_rounds=3)
    teacher = mutant_agents.load("builder", rules)
    collector = RolloutCollector(rules, None, teacher, np.random.default_rng(0), 170, 96)
    rollout = collect(collector, imitating=True, gae_lambda=1, gamma=1, stall_penalty=penalty)
    assert 0 < collector.unfinished < collector.games
    targets, counts = np.unique(rollout.value_targets, return_counts=True)
    assert set(targets[counts > 300]) == {0, 1, (1 - penalty) / 2}
    assert rollout.outcome_targets.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert rollout.outcome_targets[rollout.value_targets[:, 0] == 1, 0].mean() > 0.7


def test_some_games_are_learnt_without_the_history():
    collector = RolloutCollector(Rules(), None, None, np.random.default_rng(0), 200, 16)
    steps = collect(collector).steps
    is_decision, has_history = steps.masks.any(axis=1), steps.memory.any(axis=1)
    assert has_history[is_decision].mean() == pytest.approx(0.8, abs=0.08)
    assert not has_history[~is_decision].any()


def test_random_moves_are_played_but_not_learnt_from():
    def moves_played(fraction):
        collector = RolloutCollector(Rules(), None, None, np.random.default_rng(0), 300, 4)
        collect(collector, random_moves=fraction)
        assert collector.decisions == 300 * 4
        return collector._batch._backend.decisions.mean()

    assert moves_played(1) - moves_played(0) > 2


def test_a_step_without_a_decision_is_not_discounted():
    collector = RolloutCollector(Rules(), None, None, np.random.default_rng(0), 64, 4)
    adapter = ExpertAdapter(ExpertNetwork([8, 8, 8], torch.Generator(), Operations()))
    # With λ at 0, its target is the value of the seat's next step, which starts near a half.
    rollout = collect(collector, adapter, gamma=0.5, gae_lambda=0)
    is_decision = rollout.steps.masks.any(axis=1)
    assert rollout.value_targets[~is_decision].mean() == pytest.approx(0.5, abs=0.05)
    assert rollout.value_targets[is_decision].mean() == pytest.approx(0.25, abs=0.05)


@pytest.mark.parametrize(("stage", "scripted"), [(2, {"Builder", "Raider"}), (3, {"Builder"})])
def test_the_recipe_never_draws_held_out_rules_and_meets_all_its_opponents(stage, scripted):
    recipe = load_config("expert").stages()[stage]
    agents = {
        name: mutant_agents.load(name, Rules())
        for name in ("heuristic", "ppo", "builder", "raider")
    }
    sampler = new_sampler(recipe, agents, count=150)
    past = [mutant_agents.load("expert", Rules()).weights]
    collectors = [sampler.collectors[key] for key in sampler.draw(past)]
    assert not any(is_held_out(collector.rules) for collector in collectors)
    assert len({collector.rules for collector in collectors}) > 40
    kinds = {type(collector.opponent).__name__ for collector in collectors}
    assert kinds == {"NoneType", "HistoryExpertAgent", "MlpAgent", "Heuristic"} | scripted


def test_drawn_rules_lean_to_large_tables():
    """Three single draws in ten have five players or more, and so half of the pairs do."""
    training = {"tables": "varied", "opponents": "self", "imitation_steps": 0}
    sampler = new_sampler(config(**training), count=200)
    players = np.array([sampler.collectors[key].rules.players for key in sampler.draw([])])
    assert 0.4 < (players >= 5).mean() < 0.65
    assert players.min() == 2


def test_collectors_persist_and_random_rules_are_replaced_once_played():
    training = {"tables": ["2v2", "varied"], "opponents": "self", "imitation_steps": 0}
    sampler = new_sampler(config(**training))
    for _ in range(400):
        sampler.draw([])
    before = dict(sampler.collectors)
    played_out = {key for key in before if key.choice in ("self", 0, 1)}
    for key in played_out:
        before[key].games_per_lane = 1
    for _ in range(1000):
        sampler.draw([])
    replaced = {
        key for key, collector in before.items() if sampler.collectors[key] is not collector
    }
    assert replaced == played_out - {("2v2 to 3", "self", 0)} != set()


@pytest.mark.parametrize(
    ("wins", "games", "stays"), [(50, 1, True), (50, 8, False), (99, 1, False)]
)
def test_drawn_rules_stay_for_a_while_if_the_learner_loses(wins, games, stays):
    training = {"tables": "varied", "opponents": "self", "imitation_steps": 0}
    sampler = new_sampler(config(**training))
    (key,) = sampler.draw([])
    collector = sampler.collectors[key]
    collector.wins = wins
    collector.fair_share_wins = 100
    collector.games_per_lane = games
    while sampler.draw([]) != [key]:
        pass
    assert (sampler.collectors[key] is collector) == stays


@pytest.mark.parametrize(("opponent", "low", "high"), [(None, 0.999, 1.001), ("random", 1.3, 2)])
def test_a_collector_counts_the_learners_wins_against_its_fair_share(opponent, low, high):
    rules = Rules(teams="2v2", walls_per_vat=2, mutants_to_win=1)
    other = opponent and mutant_agents.load(opponent, rules)
    collector = RolloutCollector(rules, other, None, np.random.default_rng(0), 128, 128)
    collect(collector)
    assert collector.fair_share_wins == pytest.approx(collector.games / (2 if opponent else 1))
    assert low < collector.wins / collector.fair_share_wins <= high


@pytest.mark.parametrize(("share", "goals"), [(0, {3}), (0.5, {1, 3}), (1, {1})])
def test_only_large_teams_play_short_games(share, goals):
    training = {"tables": ["2v2", "3v3"], "opponents": "self", "imitation_steps": 0}
    sampler = new_sampler(config(short_games=share, **training))
    for _ in range(30):
        sampler.draw([])
    goals_by_players = {
        (collector.rules.players, collector.rules.mutants_to_win)
        for collector in sampler.collectors.values()
    }
    assert goals_by_players == {(4, 3)} | {(6, goal) for goal in goals}


@pytest.mark.parametrize("kind", get_args(TableKind))
def test_drawn_rules_keep_to_a_kind_of_table(kind):
    training = {"tables": ["varied", "editions"], "opponents": "self", "imitation_steps": 0}
    sampler = new_sampler(config(table_kind=kind, **training))
    for _ in range(5):
        sampler.draw([])
    drawn = {collector.rules for collector in sampler.collectors.values()}
    assert len(drawn) > 3
    assert {table_kind(rules) for rules in drawn} == {kind}


def test_changed_beats_are_drawn_unless_the_rules_set_them():
    def drawn_beats(rules):
        keys = {"table_kind": "changed-beats", "tables": "varied", "opponents": "self"}
        sampler = new_sampler(load_config("adapt").changed(rules=rules, training=keys), count=8)
        sampler.draw([])
        return {collector.rules.beats for collector in sampler.collectors.values()}

    assert len(drawn_beats({})) > 3
    assert drawn_beats({"Beats": {"H": "F"}}) == {Rules(beats={"H": "F"}).beats}


def test_a_kind_of_table_needs_drawn_rules_that_can_have_it():
    keys = {"table_kind": "teams", "opponents": "self"}
    pinned = load_config("adapt").changed(
        rules={"players": 2}, training=keys | {"tables": "varied"}
    )
    with pytest.raises(InputError, match="no table of the kind teams"):
        new_sampler(pinned).draw([])
    with pytest.raises(InputError, match="add varied or editions"):
        train(load_config("adapt").changed(training=keys | {"tables": "2v2"}))


@pytest.mark.parametrize(
    ("keys", "table"),
    [
        ({}, {}),
        ({"tables": {"2p": 1, "2v2": 3, "varied": 9}}, {"teams": "3v3"}),
        ({"tables": {"2p": 2, "3p": 1, "4p": 1, "5p": 1}}, {"players": 3}),
        ({"tables": "editions", "table_kind": "large-tables"}, {"players": 8}),
    ],
)
def test_a_start_from_expert_takes_its_weights_for_the_tables_that_are_played_most(keys, table):
    trainer = Trainer.from_config("train", load_config("adapt").changed(training=keys))
    expected = mutant_agents.load("expert-v2", Rules(**table)).weights
    assert np.array_equal(trainer.fresh_state().weights["own.bias"], expected["own.bias"])


def test_a_start_from_expert_under_changed_beats_takes_the_weights_that_play_them():
    rules = {"players": 3, "beats": {"H": "F"}}
    adapt = load_config("adapt").changed(rules=rules, training={"opponents": "self"})
    start = Trainer.from_config("train", adapt).fresh_state().weights
    expected = mutant_agents.load("expert-v2", Rules(**rules)).weights
    assert np.array_equal(start["own.bias"], expected["own.bias"])


@pytest.mark.slow
def test_a_run_repeats_resumes_and_reports_each_table(tmp_path):
    run = train(config(), out=tmp_path / "a")
    assert weights(run) == weights(train(config(), out=tmp_path / "b"))
    assert list(run.rates()) == ["builder at 2p", "builder at 2v1"]
    assert (run.folder / "plots/curve-2v1.svg").is_file()
    stopped = train(config(), out=tmp_path / "c", callback=lambda progress: progress.done < 0.3)
    so_far = weights(stopped)
    resumed = train(config(), out=tmp_path / "c", resume=True)
    assert (stopped.finished, resumed.finished) == (False, True)
    assert so_far != weights(resumed)
    mutant_agents.load(run.folder, Rules(teams="3v2v2", hand_limit=3))  # With no warning.


@pytest.mark.slow
@pytest.mark.parametrize("steps", [40_000, 10**9], ids=["by steps", "under a time limit"])
def test_each_stage_has_its_own_settings_and_schedule(steps):
    staged = load_config(config(steps=steps, lanes=256, **STAGED))
    agents = {name: mutant_agents.load(name, staged.game_rules()) for name in STAGED_AGENTS}
    learner = ExpertLearner(staged, agents, InitialState())
    rates = {}
    while learner.steps < 40_000:
        optimizer, sampler = learner._optimizer, learner._match_sampler
        learner.improve(learner.steps / 40_000)
        (players,) = {collector.rules.players for collector in sampler.collectors.values()}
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
    begin = ExpertLearner._start_stage
    begun = []
    monkeypatch.setattr(Stopwatch, "elapsed", lambda _: Elapsed(3.0))
    staged = config(steps=10**9, max_minutes=1, **STAGED)
    train(staged, out=tmp_path, callback=lambda progress: progress.done < 0.85)
    monkeypatch.setattr(ExpertLearner, "_start_stage", lambda *a: (begun.append(a[2]), begin(*a)))
    train(staged, out=tmp_path, resume=True)
    assert begun == [2]


@pytest.mark.slow
def test_the_recipe_trains_under_rules_that_ppo_cannot_play(tmp_path):
    training = {
        "steps": 2000,
        "imitation_steps": 1,
        "opening": None,
        "lanes": 256,
        "minibatch": 256,
    }
    training |= {"tables": "2p", "evaluations": 1, "evaluation_games": 2, "threads": 1}
    run = train(
        load_config("expert").changed(rules={"mixing": False}, training=training), out=tmp_path
    )
    assert list(run.rates()) == ["heuristic at 2p"]


@pytest.mark.slow
def test_a_minibatch_may_be_smaller_than_the_number_of_tables(tmp_path):
    training = {"steps": 1, "lanes": 1024, "rollout_steps": 1, "minibatch": 2, "tables": "2p"}
    assert train(config(**training, imitation_steps=0, opponents="self"), out=tmp_path).finished


@pytest.mark.slow
def test_ray_collects_the_same_games(tmp_path):
    here = train(config(), out=tmp_path / "a")
    assert weights(here) == weights(train(config(), out=tmp_path / "b", backend="ray", workers=1))


@pytest.mark.slow
def test_it_learns_by_self_play_alone(tmp_path):
    rules = Rules(walls_per_vat=1, mutants_to_win=1, max_rounds=10)
    training = {
        "tables": None,
        "opponents": "self",
        "imitation_steps": 0,
        "steps": 150_000,
        "rollout_steps": 8,
        "learning_rate": 0.005,
    }
    run = train(config(**training) | {"rules": rules}, out=tmp_path / "run")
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
    training = {
        "start_from": "expert",
        "steps": 1,
        "lanes": 256,
        "rollout_steps": 4,
        "baselines": [],
    }
    run = train({"rules": rules, "training": training}, out=tmp_path)
    before, after = (
        mutant_agents.load(each, rules).weights["first.weight"] for each in ("expert", run.folder)
    )
    assert 0 < np.abs(before - after).max() < 0.01
    with pytest.warns(mutant_agents.OtherRulesWarning):
        mutant_agents.load(run.folder, Rules())


@pytest.mark.parametrize(
    ("training", "cause"),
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
        ({"start_from": "ppo"}, "tables"),
        ({"start_from": "ppo", "architecture": "expert"}, "mlp"),
        ({"start_from": "expert", "imitation_steps": 0}, r"network.*\[8, 16, 8\]"),
        ({"start_from": "expert", "network": [64, 192, 128]}, "imitation_steps.*adapt"),
        (
            {"start_from": "expert:8", "imitation_steps": 0},
            "start_from(?!.*teacher).*'expert:8'(?!.*teacher)",
        ),
        ({"opponents": "mutant_env:RandomAgent"}, "baselines.*RandomAgent"),
    ],
)
def test_what_it_would_ignore_is_refused(training, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        train(config(**training), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_it_needs_no_network():
    trainer = Trainer.from_config("train", Config(training={"learner": "self-play"}))
    assert trainer.config.training.network == mutant_agents.load("expert-v1", Rules()).sizes


def test_workers_are_refused_where_they_would_idle(tmp_path):
    with pytest.raises(InputError, match="threads"):
        train(config(), out=tmp_path, workers=2)
    with pytest.raises(InputError, match="self-play"):
        train({}, out=tmp_path, backend="ray")
