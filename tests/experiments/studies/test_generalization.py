"""The gap between training rules and test rules."""

import numpy as np
import pytest
from scipy import stats

import mutant_agents
from mutant_env import InputError, RandomAgent, Rules, is_held_out, wasteland
from mutant_experiments import Replay, generalization_gap, load_run, replay

OPTIONS = {"opponent": "builder-v1", "workers": 1, "progress": False}


def overfitted(rules):
    """Play like the opponent, but at random under rules that hold out a switch."""
    name = "random" if is_held_out(rules, split="switches") else "builder"
    return mutant_agents.load(name, rules)


def test_an_agent_that_knows_only_the_training_rules_has_a_gap(tmp_path):
    agents = {"overfitted": overfitted, "control": "builder"}
    options = OPTIONS | {"split": "switches", "draws": 5, "deals": 20, "out": tmp_path}
    options["pinned"] = {"players": 4, "mutants_to_win": 2}
    result = generalization_gap(agents, **options)
    assert result.gap("overfitted").low > 0.5
    assert result.gap("control").low < 0 < result.gap("control").high
    train, test = result.rule_sets["train"], result.rule_sets["test"]
    assert [rules.sides for rules in train] == [rules.sides for rules in test]
    assert len({rules.sides for rules in test}) > 1

    run = load_run(tmp_path)
    for side, rule_list in result.rule_sets.items():
        scores = []
        for number, rules in enumerate(rule_list, start=1):
            rows = run.games[run.games["folder"] == f"agent-1/{side}-{number}"].to_dict("records")
            seats = [rules.sides.index(row["game"] % rules.side_count) for row in rows]
            won = [row[f"win_share_{seat}"] for row, seat in zip(rows, seats, strict=True)]
            scores.append(np.mean(won) * rules.side_count)
        assert run.summary[side][0] == pytest.approx(np.mean(scores), abs=1e-5)
    assert generalization_gap(agents, resume=True, **options).to_dict() == result.to_dict()
    (path,) = replay(tmp_path / "agent-2/test-1", 0, out=tmp_path / "game.json")
    assert Replay.load(path).game.rules == test[0]


def test_an_interval_covers_the_draw_of_rules_only_if_they_were_drawn(tmp_path):
    options = OPTIONS | {"deals": 200}
    drawn = generalization_gap(
        "raider", draws=5, pinned={"players": 2}, out=tmp_path / "a", **options
    )
    rows = load_run(drawn.folder).by_rules
    train, test = (rows[rows["subset"] == side]["scaled_score"] for side in ("train", "test"))
    expected = stats.ttest_rel(train, test).confidence_interval()
    gap = drawn.gap("raider")
    assert (gap.low, gap.high) == pytest.approx(tuple(expected), abs=1e-4)

    given = generalization_gap("raider", **drawn.rule_sets, out=tmp_path / "b", **options)
    assert given.gap("raider").margin < gap.margin
    assert (given.to_dict()["drawn"], given.to_dict()["split"]) == ([], None)


def test_test_rules_are_drawn_for_the_tables_of_the_given_training_rules(tmp_path):
    train = [Rules(players=3), Rules(teams="2v2")]
    result = generalization_gap("builder", train=train, draws=4, deals=1, out=tmp_path, **OPTIONS)
    test = result.rule_sets["test"]
    assert [rules.sides for rules in test] == [rules.sides for rules in train] * 2
    assert all(map(is_held_out, test))


@pytest.mark.parametrize(
    ("agent", "options", "cause"),
    [
        ("builder", {"split": "other"}, "split"),
        ("builder", {"draws": 1}, "draws"),
        ("builder", {"train": []}, "number of train"),
        ("builder", {"train": {"players": 2}}, "expected rules"),
        ("builder", {"pinned": 2}, "pinned"),
        ("builder", {"train": Rules(deck=55)}, "are held out"),
        ("builder", {"test": Rules()}, "are not held out"),
        ("builder", {"train": Rules(), "test": [Rules()]}, "both"),
        ("builder", {"train": Rules(), "test": Rules(deck=9), "split": "switches"}, "drawn"),
        ("random", {"train": wasteland.Rules()}, "card game"),
        ("random", {"train": Rules(), "test": wasteland.Rules()}, "one game"),
        (RandomAgent(Rules()), {"train": Rules(), "draws": 2}, "made for other rules"),
        (RandomAgent(Rules()), {"train": Rules(players=7), "draws": 2}, "pinned="),
        ([], {}, "at least one"),
    ],
)
def test_bad_input_writes_nothing(agent, options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        generalization_gap(agent, out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()
