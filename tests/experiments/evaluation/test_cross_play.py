"""Tournaments with mixed teams."""

import json
from collections import Counter

import numpy as np
import pytest
from typer.testing import CliRunner

from mutant_env import InputError, Rules
from mutant_experiments import Replay, load_run, replay, tournament
from mutant_experiments.cli import app
from mutant_experiments.evaluation.schedule import MixedTeamSchedule

PAIRS = Rules(teams="2v2", mutants_to_win=1, max_rounds=30)
OPTIONS = {"mixed_teams": True, "workers": 1, "progress": False}


@pytest.mark.parametrize(("teams", "count"), [("2v2", 6), ("2v2v2", 6), ("3v3", 9), ("3v2", 9)])
def test_every_team_meets_every_opponent_from_every_side_and_seat(teams, count):
    rules = Rules(teams=teams)
    schedule = MixedTeamSchedule.covering(rules.sides, agents=3, games=500, seed=0)
    sides, meetings = np.array(rules.sides), Counter()
    for game, seats in enumerate(schedule.seating(np.arange(schedule.games))):
        side = game % rules.side_count
        (opponent,) = set(seats[sides != side].tolist())
        meetings[side, tuple(seats[sides == side].tolist()), opponent] += 1
    assert (len(schedule.teams), schedule.games >= 500) == (count, True)
    for side, size in enumerate(np.bincount(sides).tolist()):
        for seat, opponent in np.ndindex(size, 3):
            lone_zero = tuple(0 if other == seat else 1 for other in range(size))
            assert meetings[side, lone_zero, opponent] == meetings[side, (0, *[1] * (size - 1)), 0]
            assert meetings[side, lone_zero, opponent] > 0


@pytest.mark.parametrize("teams", ["2v2", "3v3", "2v2v2"])
def test_each_cell_is_its_teams_win_rate_in_the_rows_of_games(teams, tmp_path):
    rules = Rules(teams=teams, mutants_to_win=1, max_rounds=6)
    agents = {"007": "builder", "raider": "raider"}
    result = tournament(agents, rules, games=200, out=tmp_path, **OPTIONS)
    run, shares = load_run(tmp_path), {}
    for row in run.games.to_dict("records"):
        seats = [s for s, side in enumerate(rules.sides) if side == row["game"] % rules.side_count]
        members = tuple(sorted(row[f"agent_{seat}"] for seat in seats))
        shares.setdefault(members, []).append(row[f"win_share_{seats[0]}"])
    assert len(run.cross_play) == 4
    for row in run.cross_play.to_dict("records"):
        members = tuple(sorted([row["name"], *[row["teammate"]] * (len(seats) - 1)]))
        assert row["win_rate"] == pytest.approx(np.mean(shares[members]), abs=1e-5)
        assert row["games"] == len(shares[members])
        assert row["low"] <= row["win_rate"] < row["high"]
    matrix = np.reshape([rate.win_rate for rate in result.cross_play.values()], (2, 2))
    assert [rate.win_rate for rate in result.rates.values()] == pytest.approx(matrix.mean(axis=1))
    assert result.self_play_gap.value == pytest.approx((2 * matrix.trace() - matrix.sum()) / 2)
    assert result.unfinished == (run.games["finished"] == 0).sum() > 0


def test_the_command_resumes_and_its_games_replay(tmp_path):
    out = tmp_path / "run"
    command = "tournament builder raider --set teams=2v2 --set mutants_to_win=1 --games 48 --json"
    arguments = [*command.split(), "--workers", "1", "--out", str(out)]
    first = CliRunner().invoke(app, [*arguments, "--mixed-teams"])
    assert len(json.loads(first.stdout)["cross_play"]) == 4
    assert "--mixed-teams" in load_run(out).record["command"]

    next((out / "parts").rglob("*.*")).unlink()
    assert CliRunner().invoke(app, [*arguments, "--mixed-teams", "--resume"]).stdout == first.stdout
    assert CliRunner().invoke(app, [*arguments, "--resume"]).exit_code == 2

    games = load_run(out).games
    mixed = games[games["agent_0"] != games["agent_2"]].iloc[-1]
    (path,) = replay(out, int(mixed["game"]), out=tmp_path / "game.json")
    assert Replay.load(path).agents == [mixed[f"agent_{seat}"] for seat in range(4)]


@pytest.mark.parametrize(
    ("rules", "options", "cause"),
    [
        (Rules(), {}, "two seats"),
        (Rules(teams="2v1"), {}, "two seats"),
        (PAIRS, {"games": 23}, "games=24"),
        (PAIRS, {"on_error": "forfeit"}, "drop on_error"),
        (PAIRS, {"move_time": 1}, "drop move_time"),
        (PAIRS, {"secret_deals": True}, "secret_deals=False"),
    ],
)
def test_bad_input_writes_nothing(rules, options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        tournament(["builder", "raider"], rules, out=tmp_path / "run", **OPTIONS, **options)
    assert not (tmp_path / "run").exists()
