"""`mutant explain` under an edition."""

import json
import re

import numpy as np
import pytest
from typer.testing import CliRunner

from mutant_env import Game, Rules
from mutant_experiments import explain, load_run
from mutant_experiments.cli import app
from mutant_experiments.studies.balance.metrics.decisions import Decisions
from mutant_experiments.studies.explain import effects, habits

EDITION = """
mutants_to_win: 2
max_rounds: 60
variants:
  Printed: {}
  Mixed bag:
    mixing: no
    effects:
      - {name: Power, when: turn_starts, seats: 0, do: draw}
      - {name: No event, when: mix, do: draw}
      - {name: No match, when: wall_falls, card: H, wall: H, do: draw}
      - {name: No room, when: make, do: build}
      - {name: No matter, when: make, do: skip, phase: place}
"""


@pytest.mark.slow
def test_each_way_to_be_dead_is_told_from_an_effect_that_matters(tmp_path):
    (tmp_path / "ideas.yaml").write_text(EDITION)
    command = ["explain", "--rules", str(tmp_path / "ideas.yaml"), "--games", "800", "--json"]
    # An agent that reads the history would see the entry that a skip leaves there.
    command += ["--no-practice", "--agent", "expert-v1"]
    command += ["--workers", "1", "--out", str(tmp_path / "run")]
    refused = CliRunner().invoke(app, command)
    assert (refused.exit_code != 0, "'Mixed bag'" in refused.output) == (True, True)
    result = json.loads(CliRunner().invoke(app, [*command, "--variant", "mixed bag"]).stdout)
    assert [row["status"] for row in result["effects"]] == [
        effects.MATTERS,
        effects.NEVER_REACHED,
        effects.NEVER_MET,
        effects.NEVER_ACTS,
        effects.NO_CHANGE,
    ]
    assert result["dead_effects"] == ["No event", "No match", "No room", "No matter"]
    power, *dead = result["effects"]
    assert (power["side"], power["seat_high"] < -10) == (0, True)
    games = load_run(tmp_path / "run").games
    assert power["uses"] == pytest.approx(games["effect_0_acted"].mean())
    # The deals and the players' choices are the same, so a dead effect changes no game at all.
    assert [row["changed"] for row in dead] == [0] * 4
    changes = load_run(tmp_path / "run").effect_changes
    assert set(changes[changes["shown"]]["effect"]) == {"Power"}
    assert "did not cover" in result["sentences"][0]
    assert all(row["name"] in result["sentences"][1] for row in result["effects"])


def test_few_games_give_no_margin_wider_than_a_change_can_be(tmp_path):
    rules = Rules(
        mutants_to_win=1, effects=[{"when": "wall_holds", "do": "reveal", "who": "other"}]
    )
    explanation = explain(rules, games=20, practice=False, workers=1, out=tmp_path)
    tables = [section.table for section in explanation.report().sections if section.table]
    text = " ".join(cell for table in tables for row in table.rows for cell in row)
    assert max(map(float, re.findall(r"±([\d.]+)", text))) <= 50
    assert explanation.effects[0].status == effects.UNDECIDED


@pytest.mark.slow
def test_an_effect_without_which_nobody_would_decide_is_explained(tmp_path):
    gift = {"when": "turn_starts", "do": "score", "count": 3}
    tax = {"when": "turn_starts", "do": "lose_mutant", "count": 2}
    rules = Rules(max_rounds=10, effects=[gift, tax])
    result = explain(rules, games=40, practice=False, workers=1, out=tmp_path).to_dict()
    assert result["effects"][1]["uses"] == 5
    assert result["effects"][1]["length"] == pytest.approx(-200 / 3)
    json.dumps(result, allow_nan=False)


def count_push(rules, seats, move, turn=0, round_number=1):
    position = {"phase": "push", "turn": turn, "round": round_number, "seats": seats}
    game = Game.from_position(rules, position)
    probabilities = np.zeros((1, rules.action_count), np.float32)
    seen = game.observe(turn)[None], game.action_mask()[None]
    decision = Decisions(
        rules, np.array([round_number]), *seen, probabilities, np.array([game.action(move)])
    )
    return {name: counts[0] for name, counts in habits.count_habits(decision).items()}


@pytest.mark.parametrize("rotate_start", [False, True])
def test_a_rivals_vat_and_lead_are_judged_by_that_seats_own_counts(rotate_start):
    rules = Rules(
        players=3, walls_per_vat=[2, 4, 4], mutants_to_win=[2, 3, 6], rotate_start=rotate_start
    )
    seats = [{"walls": "GG--", "mutants": 1}, {"hand": "H"}, {"walls": "GGG-", "mutants": 2}]
    counts = count_push(rules, seats, "push H 0 n", turn=1, round_number=9)
    assert (counts["push_when_finished"], counts["push_at_leader"]) == (1, 1)


def test_a_rival_out_of_reach_is_no_choice():
    seats = [{"hand": "H"}, {"walls": "G---"}, {"walls": "GG--"}, {}]
    assert count_push(Rules(players=4), seats, "push H 1 n")["push_with_choice"]
    assert not count_push(Rules(players=4, reach=1), seats, "push H 1 n")["push_with_choice"]
