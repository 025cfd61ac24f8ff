"""Targets on any figure, and the figures that a sweep's variants move."""

import json
from pathlib import Path

import numpy as np
import pytest

from mutant_agents.loading.specs import resolve_agent
from mutant_env import InputError, Rules
from mutant_experiments import balance, load_run
from mutant_experiments.config.figures import Source, all_figures, game_figures
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.targets import Targets
from mutant_experiments.config.variants import Variant
from mutant_experiments.evaluation.game_loop import OUTCOME_DTYPE
from mutant_experiments.stats.intervals import difference
from mutant_experiments.studies.balance.analysis.figure_changes import (
    compare_figures,
    largest_changes,
    study_comparisons,
)
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.analysis.target_checks import (
    MET,
    MISSED,
    NO_VERDICT,
    UNSURE,
    check_targets,
)
from mutant_experiments.studies.balance.results import Study
from mutant_experiments.studies.balance.running.conditions import Condition, LevelResult

AGENT = resolve_agent("random", Rules())


def simulated(rng, games=400, pushes=4.0, patches=0.02, name="rules", rules=None):
    """Make a finding from games whose counts are skewed, tied to each other, and partly rare."""
    rules = rules or Rules()
    outcomes = np.zeros(games, OUTCOME_DTYPE.descr + [(n, "u4") for n in rules.tally.names])
    length = rng.gamma(2, 0.5, games)
    outcomes["winners"] = 1 << rng.integers(rules.side_count, size=games)
    outcomes["rounds"] = 9 + rng.poisson(5 * length)
    outcomes["pushes"] = rng.poisson(pushes * length)
    outcomes["walls_felled"] = rng.binomial(outcomes["pushes"], 0.4)
    outcomes["chains"] = rng.binomial(outcomes["walls_felled"], 0.8)
    outcomes["chains_of_2"] = rng.binomial(outcomes["chains"], 0.1)
    outcomes["patches"] = rng.poisson(patches * length)
    outcomes["mixes"] = rng.poisson(8 * length**2)
    outcomes["comeback"] = rng.random(games) < 0.3
    variant = Variant(name, rules, {"variant": name})
    level = LevelResult.from_outcomes(Condition(variant, "expert", [AGENT], games), [outcomes])
    return Finding(variant, {"expert": level})


@pytest.mark.parametrize(
    ("targets", "results"),
    [
        ({"pushes": "at least 5"}, [MET]),
        ({"pushes": "at least 6"}, [UNSURE]),
        ({"pushes": "7..9"}, [MET, MISSED]),
        ({"pushes": "at least 120% of baseline"}, [MET]),
        ({"pushes": "at most 150% of baseline"}, [UNSURE]),
        ({"pushes": "at most 110%"}, [MISSED]),
        ({"comebacks": "at least 20%"}, [MET]),
        ({"comebacks": "at least 200% of baseline"}, [MISSED]),
        ({"assists": 0, "patches": 0}, [MISSED, MET]),
        ({"assists": "at least 150% of baseline"}, [MISSED]),
        ({"spill_share": "at least 10%"}, [NO_VERDICT]),
        ({"effects": {"Loot": "at least 1"}}, [MISSED]),
        ({"pushes": "any", "fairness": "any"}, []),
    ],
)
def test_a_target_on_any_figure_is_judged_on_its_interval(targets, results):
    rng = np.random.default_rng(0)
    baseline, finding = simulated(rng, 2000), simulated(rng, 2000, pushes=6)
    checks = check_targets(finding, baseline, Targets(**targets))
    assert [check.result for check in checks] == results


def test_every_figure_is_a_described_target():
    properties = Targets.model_json_schema()["properties"]
    assert properties.keys() == all_figures().keys() - {"rounds"} | {"length", "effects"}
    assert all(schema["description"] for schema in properties.values())


@pytest.mark.slow
@pytest.mark.parametrize("games", [40, 400])
def test_variants_that_play_alike_seldom_show_any_change(games):
    rng, sweeps = np.random.default_rng(0), 150

    def alarms():
        first, *others = (simulated(rng, games) for _ in range(6))
        comparisons = compare_figures([(other, first) for other in others])
        pairs = [(each.strongest.figures, first.strongest.figures) for each in others]
        return (
            any(change.change.sign for each in comparisons for change in each.changes),
            any(
                difference(new[key], old[key]).sign
                for new, old in pairs
                for key in new.keys() & old
            ),
        )

    corrected, uncorrected = np.mean([alarms() for _ in range(sweeps)], axis=0)
    assert corrected <= 0.05 < uncorrected, (corrected, uncorrected)


def test_a_sweep_names_its_table_and_the_figures_that_move_most():
    rng = np.random.default_rng(0)
    findings = [
        simulated(rng, 3000, name="printed", rules=Rules(players=3)),
        simulated(rng, 3000, 5, 0.8, "mending", Rules(players=3, patchable="HGF")),
        simulated(rng, 3000, name="same", rules=Rules(players=3, max_rounds=400)),
    ]
    study = Study(Path("run"), RuleFile(), 0, findings)
    mending, same = (largest_changes(each.changes) for each in study_comparisons(study))
    assert ([change.figure.key for change in mending], same) == (["patches", "pushes"], [])
    (sentence,) = (text for text in study.to_dict()["sentences"] if "patches" in text)
    assert all(fact in sentence for fact in ("3 players", "“mending”", f"{mending[0].new:.2f}"))
    assert "3 players" in study.report().subtitle


@pytest.mark.parametrize(
    ("content", "references"),
    [
        ({"sweep": {"hand_limit": [3, 4]}}, [Rules(), Rules()]),
        ({"mixing": False, "sweep": {"hand_limit": [3, 4]}}, [Rules(mixing=False, hand_limit=3)]),
        ({"sweep": {"players": [2, 3]}}, [Rules()]),
        ({"mixing": False, "variants": {"A": {"hand_limit": 3}, "B": {}}}, [Rules(mixing=False)]),
    ],
)
def test_a_variant_is_compared_with_rules_that_differ_only_by_the_sweep(content, references):
    rng, rule_file = np.random.default_rng(0), RuleFile.from_dict(content)
    findings = [simulated(rng, name=each.name, rules=each.rules) for each in rule_file.expand()[0]]
    study = Study(Path("run"), rule_file, 0, findings, [simulated(rng)])
    assert [each.reference.variant.rules for each in study_comparisons(study)] == references


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "agent"),
    [
        ({"teams": "2v2", "mutants_to_win": 1, "max_rounds": 30}, "expert"),
        ({"game": "wasteland-v1", "max_rounds": 2}, "random"),
    ],
)
def test_a_study_judges_a_target_on_each_figure_of_its_game(content, agent, tmp_path):
    figures = game_figures(content.get("game", "mutants"))
    keys = [key for key, figure in figures.items() if figure.source != Source.SKILL]
    targets = dict.fromkeys(keys, "at most 20%") | {"fairness": 20}
    targets |= {key: "at most 20" for key in keys if figures[key].unit.value != "%"}
    study = balance(content | {"targets": targets}, agent, games=30, workers=1, out=tmp_path)
    result = json.loads(json.dumps(study.to_dict(), allow_nan=False))
    rows = {row["target"].replace("length", "rounds"): row for row in result["targets"]}
    assert {key.replace("length", "rounds") for key in keys} == rows.keys()
    measured = load_run(tmp_path).figures.set_index("figure")["value"]
    for key in set(measured.index) & rows.keys() - {"fairness"}:
        assert rows[key]["value"] == pytest.approx(measured[key], abs=1e-5), key
    if agent == "expert":
        assert {"lead_changes", "patch_worth", "luck"} <= set(measured.index)


def test_a_target_on_the_lead_needs_an_agent_that_can_say_who_leads(tmp_path):
    with pytest.raises(InputError, match=r"lead_changes.*builder"):
        balance({"targets": {"lead_changes": "1+"}}, "builder", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
