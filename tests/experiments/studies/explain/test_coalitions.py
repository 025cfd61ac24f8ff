"""`mutant explain` measures what two sides gain by playing for each other."""

import numpy as np
import pytest

from mutant_agents.expert.history_agent import HistoryExpertAgent
from mutant_agents.loading.specs import resolve_agent
from mutant_env import RandomAgent, Rules
from mutant_env.mutants.layout import observation_fields
from mutant_experiments import explain
from mutant_experiments.evaluation.game_loop import OUTCOME_DTYPE
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.explain.coalition_report import coalition_summary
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


def test_a_pair_that_reads_the_history_sees_its_partner_too(monkeypatch):
    rules, calls = Rules(players=4, **QUICK), set()
    probabilities = HistoryExpertAgent.probabilities

    def watch(agent, observations, masks, histories):
        allies = observation_fields(observations)["ally"].sum(axis=1).tolist()
        calls.update((count, histories.shape[1]) for count in allies)
        return probabilities(agent, observations, masks, histories)

    monkeypatch.setattr(HistoryExpertAgent, "probabilities", watch)
    pair, table = resolve_agent("expert", rules), resolve_agent("random", rules)
    PairContest(rules, PairSchedule(rules.sides, 2, 3, 0, challenge=True), [pair, table]).play(0)
    assert calls == {(2, pair.make(0).history)}


@pytest.mark.parametrize(
    ("pair_gain", "lone_steps", "phrase"),
    [
        (0.1, 1000, "ganging up pays."),
        (0.1, 500, "not known how much of that takes a partner"),
        (0.0, 1000, "a longer training may find more"),
        (-0.1, 1000, "their training failed"),
    ],
)
def test_the_summary_claims_only_what_the_two_trainings_show(pair_gain, lone_steps, phrase):
    gain, nothing = Estimate(pair_gain, pair_gain - 0.01, pair_gain + 0.01), Estimate(0, 0, 0)
    coalition = Coalition(1000, lone_steps, 600, 3, gain, nothing, gain, {})
    assert phrase in coalition_summary(coalition, Rules(players=3))


def test_the_others_lose_what_the_pair_gains():
    schedule = PairSchedule((0, 1, 2, 3), 2, 300, 0, challenge=True)
    games = np.arange(schedule.games)
    pair, alone = np.zeros((2, schedule.games), OUTCOME_DTYPE)
    # Neighbours always win, and otherwise side 0 does.
    first_sides = 1 << games % 4
    pair["winners"], alone["winners"] = np.where(schedule.distances(games) == 2, 1, first_sides), 1
    data = Coalition.from_games(CoalitionGames(1, 1, schedule, pair, alone)).to_dict()
    gains = [
        data[key] for key in ("neighbours_gain", "apart_gain", "gain", "others_loss", "lone_gain")
    ]
    assert gains == pytest.approx([50, 0, 100 / 3, 50 / 3, 0])
    assert data["gain_low"] < data["gain"] < data["gain_high"]


def test_a_gain_of_neighbours_is_not_hidden_by_a_loss_of_the_others():
    mean = Estimate(0, -0.04, 0.04)
    seatings = {"neighbours": Estimate(0.2, 0.15, 0.25), "apart": Estimate(-0.4, -0.5, -0.3)}
    text = coalition_summary(Coalition(9, 9, 600, 4, mean, mean, mean, seatings), Rules(players=4))
    assert ("too short" in text, "gains 20.0" in text, "at most" in text) == (True, True, False)


def test_a_report_says_that_ganging_up_was_not_tested(tmp_path):
    result = explain(QUICK | {"players": 3}, games=20, practice=False, workers=1, out=tmp_path)
    assert any("Ganging up was not tested" in each for each in result.to_dict()["sentences"])


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["expert", "expert-v1"])
def test_explain_trains_a_pair_against_the_named_agent(agent, tmp_path):
    options = {"games": 24, "training": TINY_PRACTICE, "workers": 1, "out": tmp_path}
    data = explain(QUICK | {"players": 3}, agent, **options).to_dict()
    coalition = data["coalition"]
    assert (data["practice"], coalition["games"], coalition["steps"] > 0) == (None, 12, True)
    assert coalition["others_loss"] == coalition["gain"]
    assert "Ganging up" in (tmp_path / "report.html").read_text("utf-8")
