"""Only a name that the user typed may mean a file of theirs."""

import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import mutant_agents
import mutant_experiments
from mutant_env import InputError, Rules
from mutant_experiments.cli import app
from mutant_experiments.config.loading import load_packaged_config
from mutant_experiments.studies import benchmarks
from mutant_experiments.training.training_agents import load_training_agents
from mutant_experiments.ui.table.host import TableHost
from support import ROOT


@pytest.fixture(autouse=True)
def saved_agents_with_the_baselines_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in mutant_agents.names():
        shutil.copytree(ROOT / "agents/mutant_agents/weights/ppo-v1/2p", name)


@pytest.mark.slow
def test_explain_uses_the_shipped_expert():
    result = CliRunner().invoke(app, "explain --games 20 --workers 1 --out run")
    assert result.exit_code == 0, result.output
    assert "agent: expert-v2" in Path("run/config.yaml").read_text()


def test_balance_uses_the_shipped_baselines():
    study = mutant_experiments.balance(games=20, workers=1, out="run", progress=False)
    assert "expert-v2" in (study.folder / "contests.json").read_text()


def test_adapt_starts_from_the_shipped_expert_and_plays_the_baselines():
    sources = {
        agent.source
        for agent in load_training_agents(load_packaged_config("adapt", "mutants")).values()
    }
    assert "expert-v2" in sources
    assert all(source.endswith(("-v1", "-v2")) for source in sources)


def test_the_table_offers_the_baselines_and_hints_with_the_shipped_expert():
    rules = Rules(players=5)  # The saved agents play only two seats.
    host = TableHost([], rules, seat=0, hint=None, seed=0)
    assert host.current.adviser == "expert"
    assert "expert" in host.opponents(rules)


def test_a_file_called_benchmark_is_not_the_default_config(monkeypatch):
    def stop(kind, config, **_):
        raise InterruptedError(config)

    Path("benchmark").write_text("seed: 99\n")
    monkeypatch.setattr(benchmarks, "make_trainer", stop)
    with pytest.raises(InterruptedError) as stopped:
        mutant_experiments.benchmark()
    assert stopped.value.args == (load_packaged_config("benchmark", "mutants"),)


@pytest.mark.parametrize(
    "use",
    [
        lambda name: mutant_agents.load(name, Rules()),
        lambda name: mutant_experiments.tournament([name, "random-v1"], games=2, workers=1),
        lambda name: mutant_experiments.suite(name, games=2, workers=1),
    ],
)
def test_a_typed_name_that_fits_a_baseline_and_a_saved_agent_is_refused(use):
    with pytest.raises(InputError, match=r"\./ppo .* ppo-v1"):
        use("ppo")


def test_the_path_and_the_version_tell_them_apart():
    rules = Rules()
    assert type(mutant_agents.load("./heuristic", rules)).__name__ == "MlpAgent"
    assert type(mutant_agents.load("heuristic-v1", rules)).__name__ == "Heuristic"
