"""Practice trains an agent in a league with exploiters, and keeps it for later."""

import itertools
import json
import shutil
import time

import cloudpickle
import numpy as np
import pytest

import mutant_agents
from mutant_agents import shipped
from mutant_agents.cache import PRACTISED, cache_folder, practised_checkpoint
from mutant_agents.checkpoint import copy_checkpoint, open_checkpoint, save_checkpoint
from mutant_env import InputError, Rules, wasteland
from mutant_experiments import load_config, load_run, practise, tournament, train
from mutant_experiments.config.practice import practice_config, with_settings
from mutant_experiments.runs.workers import Workers
from mutant_experiments.training.practice import agent_cache, tasks
from mutant_experiments.training.practice.exploiter_cache import earlier_exploiters
from mutant_experiments.training.practice.league import League
from mutant_experiments.training.practice.peers import read_peers
from mutant_experiments.training.practice.records import (
    ExploiterRecord,
    LeagueRecord,
    PractisedAgent,
    Score,
)
from mutant_experiments.training.practice.report import gain_sentence
from mutant_experiments.training.training_agents import agent_for_rules
from support import ROOT, TINY_PRACTICE

RULES = Rules(walls_per_vat=1, mutants_to_win=1, max_rounds=6)
SMALL = {"steps": 1536, "network": [8], "lanes": 64, "minibatch": 256, "league.games": 20}
SMALL |= {"league.exploiter.lanes": 32, "league.exploiter.minibatch": 256}


def from_scratch(out, settings=(), **options):
    options = {"workers": 1, "training": SMALL | dict(settings)} | options
    return practise(RULES, config="practice-from-scratch", out=out, **options)


def weights_file(result):
    return open_checkpoint(result.folder).files["weights"]


@pytest.fixture
def trainings(monkeypatch):
    """The tasks that run in this process, in order."""
    started, run = [], tasks.TrainingTask.run

    def record(task, on_steps):
        started.append(task)
        return run(task, on_steps)

    monkeypatch.setattr(tasks.TrainingTask, "run", record)
    return started


def exploiters_win(monkeypatch, shares_by_call):
    """Replace the exploiters' games by these results, in fair shares."""

    def score(*_):
        shares = next(shares_by_call)
        return tasks.Score(table="2p", games=2, gain=(shares - 1,) * 3, shares=(shares,) * 3)

    monkeypatch.setattr(tasks.ExploiterTask, "_score", score)


@pytest.mark.slow
def test_each_exploiter_trains_alone_against_the_agent_and_then_joins_its_opponents(
    trainings, tmp_path
):
    result = from_scratch(tmp_path)
    agent = [task for task in trainings if not isinstance(task, tasks.ExploiterTask)]
    assert [task.start.steps > 0 for task in agent] == [False, True, True]
    assert list(agent[2].trainer.config.training.opponents) == ["self", "exploiter-2"]
    exploiters = [task for task in trainings if isinstance(task, tasks.ExploiterTask)]
    assert {task.trainer.config.training.seating for task in exploiters} == {"alone"}
    final = open_checkpoint(result.folder).tensors("weights")["value.bias"]
    targets = [
        agent[1].start.weights["value.bias"],
        agent[2].start.weights["value.bias"],
        final,
        final,
    ]
    assert np.array_equal([task.target["value.bias"] for task in exploiters], targets)
    assert [row["start"] for row in result.to_dict()["exploiters"][2:]] == ["exploiter-3", "agent"]
    peers = read_peers(open_checkpoint(result.folder))
    assert list(peers) == ["agent-1", "agent-2", "exploiter-4", "exploiter-5"]
    assert np.array_equal(peers["agent-2"]["value.bias"], agent[2].start.weights["value.bias"])


@pytest.mark.slow
def test_a_seed_gives_one_agent_whether_or_not_it_was_stopped(user_cache, monkeypatch, tmp_path):
    whole = weights_file(from_scratch(tmp_path / "whole"))
    shutil.rmtree(user_cache)
    calls, run = itertools.count(), tasks.TrainingTask.run

    def interrupt(task, on_steps):
        if next(calls) == 2:
            raise KeyboardInterrupt
        return run(task, on_steps)

    monkeypatch.setattr(tasks.TrainingTask, "run", interrupt)
    with pytest.raises(KeyboardInterrupt):
        from_scratch(tmp_path / "stopped")
    with pytest.raises(InputError, match="practise"):
        mutant_agents.load("practised", RULES)
    assert weights_file(from_scratch(tmp_path / "stopped", resume=True)) == whole
    assert next(calls) == 7 + 1  # Only the interrupted task ran twice.


@pytest.mark.slow
def test_two_workers_give_the_agent_of_one(user_cache, monkeypatch, tmp_path):
    def run_as_pickles(self, work, numbers, devices):
        return ((each, cloudpickle.loads(cloudpickle.dumps(work))(each)) for each in numbers[::-1])

    alone = weights_file(from_scratch(tmp_path / "one", {"league.rounds": 2}))
    shutil.rmtree(user_cache)
    monkeypatch.setattr(Workers, "run", run_as_pickles)
    assert weights_file(from_scratch(tmp_path / "two", {"league.rounds": 2})) == alone


@pytest.mark.slow
def test_a_recipe_is_trained_once_and_again_if_its_files_are_damaged(
    trainings, user_cache, tmp_path
):
    short = {"league.rounds": 1, "steps": 512}
    first = from_scratch(tmp_path / "first", short)
    count = len(trainings)
    assert weights_file(from_scratch(tmp_path / "again", short)) == weights_file(first)
    assert len(trainings) == count
    (kept,) = user_cache.glob("practised/*/*/weights-*")
    kept.write_bytes(b"")
    assert weights_file(from_scratch(tmp_path / "mended", short)) == weights_file(first)
    assert weights_file(from_scratch(tmp_path / "other", short, seed=1)) != weights_file(first)
    assert len(trainings) == 3 * count


@pytest.mark.slow
def test_the_name_practised_seats_the_longest_practice_of_these_rules(tmp_path):
    longer = from_scratch(tmp_path / "longer", {"league.rounds": 1, "steps": 1024})
    from_scratch(tmp_path / "shorter", {"league.rounds": 1, "steps": 512})
    expected = open_checkpoint(longer.folder).tensors("weights")["value.bias"]
    assert mutant_agents.load("practiced", RULES).weights["value.bias"] == expected
    standings = tournament(["practised", "random"], RULES, games=4, workers=1, out=tmp_path / "t")
    assert "practised" in standings.rates
    assert "the name practised" in (longer.folder / "report.html").read_text()
    with pytest.raises(InputError, match="practise"):
        mutant_agents.load("practised", Rules())


@pytest.mark.slow
def test_it_ends_after_two_small_gains_and_reports_the_picked_exploiter_on_other_deals(
    monkeypatch, tmp_path
):
    # Three rounds' exploiters, and then each final one on training deals and on fresh ones.
    exploiters_win(monkeypatch, iter([1.5, 1.01, 1.0, 1.3, 1.1, 1.2, 1.4]))
    settings = {"league.rounds": 6, "steps": 3072, "league.little_gain": 0.02}
    data = from_scratch(tmp_path, settings).to_dict()
    assert (data["gain"], len(data["exploiters"])) == (pytest.approx(0.1), 5)
    assert data["steps"] < 3072
    assert len(earlier_exploiters(RULES, "")) == 1


@pytest.mark.slow
def test_the_time_limit_ends_it_and_is_reported(monkeypatch, tmp_path):
    clock = itertools.count(step=10)
    monkeypatch.setattr(time, "thread_time", lambda: next(clock))
    data = from_scratch(tmp_path, {"league.rounds": 1, "steps": 10**9, "max_minutes": 1}).to_dict()
    assert (data["out_of_time"], data["steps"] < 5000) == (True, True)


@pytest.mark.slow
def test_waiting_for_a_busy_machine_does_not_use_up_the_time(monkeypatch, tmp_path):
    clock = itertools.count(step=1000)
    monkeypatch.setattr(time, "perf_counter", lambda: next(clock))
    data = from_scratch(tmp_path, {"league.rounds": 1, "max_minutes": 1}).to_dict()
    assert (data["out_of_time"], data["steps"] >= SMALL["steps"]) == (False, True)


def test_one_worker_gives_each_training_the_time_that_two_do():
    config = practice_config(RULES, 0, {})
    one, two = (League.from_config(config, Workers.from_options(n, None, None)) for n in (1, 2))
    assert one.seconds_per_task == two.seconds_per_task > 0


@pytest.mark.slow
def test_without_a_cache_the_agent_is_only_in_the_run(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with pytest.warns(UserWarning, match="cannot keep"):
        result = from_scratch(tmp_path / "run", {"league.rounds": 1, "steps": 512})
    assert mutant_agents.load(result.folder, RULES)
    assert "the name practised" not in (result.folder / "report.html").read_text()


@pytest.mark.slow
def test_a_league_over_many_tables_plays_its_exploiters_at_each(trainings, tmp_path):
    settings = TINY_PRACTICE | {"tables": ["2p", "2v1"], "league.rounds": 2, "opponents": "self"}
    config = load_config("practice").changed(rules={"mutants_to_win": 1, "max_rounds": 12})
    result = practise(config=config, training=settings, workers=1, out=tmp_path)
    assert all(list(task.trainer.config.training.tables) == ["2p", "2v1"] for task in trainings)
    trainer = trainings[2].trainer
    agents = {name: spec.make(0) for name, spec in trainer.training_agents.items()}
    elsewhere = agent_for_rules(trainer.config, agents, "exploiter-1", Rules(teams="2v1"))
    assert elsewhere.weights is agents["exploiter-1"].weights
    assert json.loads((result.folder / "results.json").read_text())["gain"] >= 0
    with pytest.raises(InputError, match="no agent has practised these rules"):
        mutant_agents.load("practised", config.game_rules())
    assert earlier_exploiters(config.game_rules(), "") == []
    assert "the name practised" not in (result.folder / "report.html").read_text()


def test_a_kept_agent_whose_weights_do_not_fit_is_passed_over():
    expert = mutant_agents.load("expert", Rules())
    misfit = expert.weights | {"own.bias": expert.weights["own.bias"][:-1]}
    for steps, weights in ((1, expert.weights), (2, misfit)):
        folder = cache_folder(PRACTISED, Rules()) / str(steps)
        save_checkpoint(folder, Rules(), {"steps": steps}, {"weights": weights}, type(expert))
    assert practised_checkpoint(Rules()).training["steps"] == 1


def test_exploiters_at_the_agents_tables_keep_to_its_kind_of_table():
    config = load_config("practice").changed(training={"tables": "varied", "table_kind": "teams"})
    league = League.from_config(config, Workers.from_options(1, None, None))
    exploiter = league.exploiter_trainer(league.trainer.fresh_state().weights, None, 1, False)
    assert exploiter.config.training.table_kind == "teams"


@pytest.mark.parametrize(("final_ratio", "final_steps"), [(None, 500), (0.9, 900)])
def test_the_final_exploiters_can_have_more_steps_than_the_others(final_ratio, final_steps):
    settings = {"steps": 4000, "league.rounds": 4, "league.exploiter_ratio": 0.5}
    config = practice_config(Rules(), 0, settings | {"league.final_exploiter_ratio": final_ratio})
    league = League.from_config(config, Workers.from_options(1, None, None))
    weights = league.trainer.fresh_state().weights
    trainers = [league.exploiter_trainer(weights, None, 1, is_final) for is_final in (False, True)]
    assert [trainer.config.training.steps for trainer in trainers] == [500, final_steps]


@pytest.mark.parametrize(
    ("rules", "settings", "architecture", "has_start"),
    [
        (Rules(hand_limit=5), {}, "shared-seats-history", True),
        (Rules(), {"network": [8]}, "mlp", False),
        (RULES, {}, "mlp", False),
        (wasteland.RulesV1(), {}, "mlp", False),
    ],
)
def test_only_a_long_card_game_starts_from_expert(rules, settings, architecture, has_start):
    trainer = League.from_config(practice_config(rules, 0, settings), Workers()).trainer
    assert trainer.learner.architecture.name == architecture
    assert (trainer.fresh_state().weights is not None) == has_start


@pytest.mark.parametrize("start", ["expert", "expert-v1"])
@pytest.mark.parametrize("players", [2, 5])
def test_a_given_expert_practises_with_the_recipe_of_expert(start, players):
    rules = Rules(players=players, hand_limit=5)
    given = practice_config(rules, 0, {"start_from": start})
    default = practice_config(rules, 0, {})
    assert (given.league, given.training.steps) == (default.league, default.training.steps)
    weights = League.from_config(given, Workers()).trainer.fresh_state().weights
    assert np.array_equal(
        weights["first.bias"], mutant_agents.load(start, rules).weights["first.bias"]
    )


def test_a_given_flat_network_keeps_its_widths_and_imitates_nobody():
    stored = open_checkpoint(ROOT / "tests/released/0.3/practice")
    config = practice_config(stored.rules, 0, {"start_from": str(stored.folder)})
    assert (config.training.imitation_steps, config.training.shaping) == (0, 0)
    weights = League.from_config(config, Workers()).trainer.fresh_state().weights
    assert np.array_equal(weights["value.weight"], stored.tensors("weights")["value.weight"])


def test_a_kept_agent_is_not_reused_once_the_weights_that_it_started_from_change(monkeypatch):
    def key():
        config = practice_config(Rules(hand_limit=5), 0, {})
        return agent_cache._recipe_key(League.from_config(config, Workers()))

    before, weights = key(), shipped._expert_weights
    assert key() == before
    monkeypatch.setattr(
        shipped, "_expert_weights", lambda name: {k: 2 * v for k, v in weights(name).items()}
    )
    assert key() != before


def test_the_name_practised_prefers_a_practised_expert_to_a_new_network_with_more_steps():
    flat = open_checkpoint(ROOT / "tests/released/0.3/practice")
    expert, folder = mutant_agents.load("expert", flat.rules), cache_folder(PRACTISED, flat.rules)
    record = {"steps": 1, "config": {"training": {"start_from": "expert-v2"}}}
    save_checkpoint(
        folder / "expert", flat.rules, record, {"weights": expert.weights}, type(expert)
    )
    copy_checkpoint(flat, folder / "flat")
    assert flat.training["steps"] > record["steps"]
    assert practised_checkpoint(flat.rules).folder.name == "expert"


@pytest.mark.parametrize(
    ("gain", "unfinished", "may_be_luck", "has_draws"),
    [((0.1, 0.05, 0.15), 0, False, False), ((0.1, -0.05, 0.25), 40, True, True)],
)
def test_the_sentence_on_the_gain_admits_luck_and_draws(gain, unfinished, may_be_luck, has_draws):
    shares = tuple(1 + each for each in gain)
    score = Score(table="2p", games=100, gain=gain, shares=shares, unfinished=unfinished)
    best = ExploiterRecord(agent_steps=9, start="agent", steps=9, selection=score, fresh=score)
    record = LeagueRecord(steps=9, planned_steps=9, out_of_time=False, exploiters=[best], best=best)
    sentence = gain_sentence(PractisedAgent(ROOT, 0, record), 2)
    assert ("wins 55.0%" in sentence, "ended early" in sentence) == (True, False)
    longer_plan = record.model_copy(update={"planned_steps": 12})
    assert "ended early" in gain_sentence(PractisedAgent(ROOT, 0, longer_plan), 2)
    assert ("luck" in sentence, "40% of games without" in sentence) == (may_be_luck, has_draws)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"league.round": 2}, "rounds"),
        ({"league.rounds": 0}, "rounds"),
        ({"rounds": 2}, "write league.rounds"),
        ({"league.exploiter.entropi": 0.1}, "entropy"),
        ({"league.exploiter.steps": 5}, "steps"),
        ({"learner": "mine.py"}, "learner"),
    ],
)
def test_a_bad_setting_is_refused_before_anything_is_written(settings, cause, user_cache, tmp_path):
    with pytest.raises(InputError, match=cause):
        practise(training=settings, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
    assert not user_cache.exists()


@pytest.mark.parametrize("spelling", ["0.001", "1e-3", "'0.001'"])
def test_an_exploiters_setting_is_the_same_however_it_is_spelt(spelling, tmp_path):
    recipe = tmp_path / "recipe.yaml"
    recipe.write_text(f"league:\n  exploiter:\n    Learning-Rate: {spelling}\n")
    assert load_config(recipe).resolved()["league"]["exploiter"] == {"learning_rate": 0.001}


def test_a_league_is_not_dropped_by_a_plain_training(tmp_path):
    with pytest.raises(InputError, match="practise"):
        train(with_settings(load_config("adapt"), {"league.rounds": 2}), out=tmp_path)


def test_a_stored_practice_opens_and_is_found_in_the_cache(user_cache):
    stored = ROOT / "tests/released/0.3/practice"
    agent = PractisedAgent.from_checkpoint(open_checkpoint(stored))
    assert agent.to_dict().items() <= json.loads((stored / "results.json").read_text()).items()
    assert len(load_run(stored).summary) == len(agent.record.exploiters) == 2
    shutil.copytree(stored / "checkpoint", user_cache / "practised/a3d6c25618f09ec6/recipe")
    assert mutant_agents.play_game(["practised", "builder"], RULES).over
