"""The fixed suite."""

import numpy as np
import pytest

from mutant_agents.checkpoint import open_checkpoint, save_checkpoint
from mutant_agents.shipped import shipped_checkpoints
from mutant_env import InputError, Rules
from mutant_env.deals import EVALUATION, SUITE, TRAINING
from mutant_experiments import load_run, suite
from mutant_experiments.evaluation.suites import SUITES


@pytest.mark.slow
def test_every_agent_meets_the_same_deals_which_nothing_else_uses(tmp_path):
    cards = suite(["builder", "raider"], games=12, workers=1, out=tmp_path)
    run = load_run(tmp_path)
    first, second = (run.games[run.games["folder"].str.startswith(f"agent-{n}")] for n in (1, 2))
    assert first["deal"].tolist() == second["deal"].tolist()
    assert len(first) == 4 * 5 * 12
    deals = first["deal"].tolist()
    assert all(d in SUITE and d not in TRAINING and d not in EVALUATION for d in deals)
    rates = run.head_to_head[run.head_to_head["name"] == "builder"]["win_rate"]
    assert (len(rates), rates.mean()) == (20, pytest.approx(cards.score("builder").win_rate))
    assert not run.summary["comparable"].any()
    assert "do not cite" in cards.report().subtitle


@pytest.mark.slow
def test_an_agent_plays_the_tables_that_it_fits(tmp_path):
    for table, shipped in shipped_checkpoints("ppo-v1").items():
        weights = {"weights": shipped.tensors("weights")}
        save_checkpoint(tmp_path / table, shipped.rules, {}, weights, shipped.architecture)
    agents = {"small": tmp_path / "3p", "all": tmp_path / "{table}", "ppo": "ppo"}
    cards = suite(agents, games=4, workers=1, out=tmp_path / "run")
    assert open_checkpoint(tmp_path / "3p").rules == Rules(players=3)
    assert list(cards.by_table("small")) == ["3p"]
    assert cards.by_table("all") == cards.by_table("ppo")
    assert cards.ranked[-1] == "small"


def test_the_first_version_never_changes():
    first = SUITES["suite-v1"]
    schedules = [first.schedule(table, first.games) for table in first.tables]
    assert [schedule.games for schedule in schedules] == [30_000] * 4
    last_deals = [each.deal_of(np.arange(each.games))[-1] for each in schedules]
    assert last_deals == [958355717401039, 976420210172912, 983162207269945, 933601426871842]


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"version": "suite-v9"}, "unknown suite"), ({"tables": ["5p"]}, "unknown table")],
)
def test_bad_input_writes_nothing(options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        suite("builder", out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()
