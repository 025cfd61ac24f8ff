"""`mutant explain` measures what two sides gain by playing for each other."""

import numpy as np
import pytest

from mutant_agents.loading.specs import resolve_agent
from mutant_env import RandomAgent, Rules
from mutant_env.mutants.layout import observation_fields
from mutant_experiments import explain
from mutant_experiments.evaluation.game_loop import OUTCOME_DTYPE
from mutant_experiments.studies.explain.coalitions import (
    Coalition,
    CoalitionGames,
    PairContest,
    PairSchedule,
)
from support import TINY_PRACTICE

QUICK = {"walls_per_vat": 1, "mutants_to_win": 1, "max_rounds": 20}


def test_every_pair_of_sides_plays_equally_often():
    schedule = PairSchedule((0, 1, 2, 3), 2, 6, 0, challenge=True)
    pairs, counts = np.unique(
        schedule.seating(np.arange(schedule.games)), axis=0, return_counts=True
    )
    assert (len(pairs), set(counts), set(pairs.sum(axis=1))) == (6, {4}, {2})


def test_only_the_pair_sees_a_partner():
    rules, allies = Rules(players=4, **QUICK), {"pair": set(), "table": set()}

    def watcher(name):
        class Watcher(RandomAgent):
            def choose(self, observations, masks, seeds):
                allies[name].update(observation_fields(observations)["ally"].sum(axis=1).tolist())
                return super().choose(observations, masks, seeds)

        return resolve_agent(Watcher, rules)

    schedule = PairSchedule(rules.sides, 2, 3, 0, challenge=True)
    PairContest(rules, schedule, [watcher("pair"), watcher("table")]).play(0)
    assert allies == {"pair": {2}, "table": {1}}


def test_the_others_lose_what_the_pair_gains():
    schedule = PairSchedule((0, 1, 2, 3), 2, 300, 0, challenge=True)
    games = np.arange(schedule.games)
    pair, alone = np.zeros((2, schedule.games), OUTCOME_DTYPE)
    # Neighbours always win, and otherwise side 0 does.
    first_sides = 1 << games % 4
    pair["winners"], alone["winners"] = np.where(schedule.distances(games) == 2, 1, first_sides), 1
    data = Coalition.from_games(CoalitionGames(1, schedule, pair, alone)).to_dict()
    gains = [
        data[key] for key in ("neighbours_gain", "apart_gain", "gain", "others_loss", "lone_gain")
    ]
    assert gains == pytest.approx([50, 0, 100 / 3, 50 / 3, 0])
    assert data["gain_low"] < data["gain"] < data["gain_high"]


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["expert", "expert-v1"])
def test_explain_trains_a_pair_against_the_named_agent(agent, tmp_path):
    options = {"games": 24, "training": TINY_PRACTICE, "workers": 1, "out": tmp_path}
    data = explain(QUICK | {"players": 3}, agent, **options).to_dict()
    coalition = data["coalition"]
    assert (data["practice"], coalition["games"], coalition["steps"] > 0) == (None, 12, True)
    assert coalition["others_loss"] == coalition["gain"]
    assert "Ganging up" in (tmp_path / "report.html").read_text("utf-8")
