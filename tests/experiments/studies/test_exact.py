"""Exact exploitability, alone and as a part of `mutant exploit`."""

import sys
import threading
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from open_spiel.python import policy

import mutant_agents
import mutant_env
from mutant_agents.tabular import TabularAgent, solution
from mutant_env import CheckedAgent, InputError, Player, RandomAgent, Rules
from mutant_env.mutants.extensive.position_graph import TooLargeError
from mutant_env.open_spiel import PolicyPlayer, load_game, solve, whole_tree
from mutant_experiments import exploit, tournament
from mutant_experiments.config.rule_files import read_rule_file
from mutant_experiments.evaluation.exploitability import is_small
from mutant_experiments.evaluation.tree_policies import SAMPLES, NoPolicyError
from mutant_experiments.studies.exact import exact_exploitability
from mutant_experiments.studies.exploiting import search
from support import ROOT, TINY, Passer

MINIATURE = Rules.parse(read_rule_file(ROOT / "configs/rules/miniature.yaml", []).rules)
RULES = MINIATURE.model_copy(update={"mixing": False})
TRAINING = {
    key: value for key, value in TINY.items() if key != "baselines"
}  # Its network is a new one.


@pytest.fixture(scope="module")
def tree():
    return whole_tree(RULES)


class WithoutProbabilities(RandomAgent):
    """Plays as `random` does, but has to be sampled."""


class WithProbabilities(RandomAgent):
    def probabilities(self, observations, masks):
        return masks / masks.sum(axis=1, keepdims=True)


def test_each_way_to_read_a_policy_gives_the_same_figure(tree):
    expected = exact_exploitability("random", tree)
    spiel = PolicyPlayer(policy.UniformRandomPolicy(load_game(RULES)))
    for agent in (WithProbabilities, spiel, TabularAgent(RULES, {})):
        result = exact_exploitability(agent, tree)
        assert result.rewards_by_seat == pytest.approx(expected.rewards_by_seat)
        assert result.samples == 0
    sampled = exact_exploitability(WithoutProbabilities, tree)
    assert sampled.samples == SAMPLES
    assert sampled.exploitability == pytest.approx(expected.exploitability, abs=0.01)


def test_an_agent_that_never_wins_loses_only_by_the_wins_of_the_other(tree):
    result = exact_exploitability(Passer, tree)
    assert result.exploitability == pytest.approx(result.win_rate)
    assert (result.win_rate > 0, result.samples) == (True, 0)


@pytest.mark.slow
def test_a_solution_wins_its_value_in_real_games(tree, tmp_path):
    result = solve(tree)
    agent = TabularAgent.of(tree, result.strategy)
    standings = tournament([agent, agent], RULES, games=10_000, workers=1, out=tmp_path / "run")
    shares = pd.read_csv(standings.folder / "games.csv")
    assert np.mean(shares["win_share_0"] - shares["win_share_1"]) == pytest.approx(
        result.value, abs=0.03
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "value"), [("miniature", 0.342), ("two-walls", 0.1648), ("three-rounds", 0.1598)]
)
def test_the_shipped_solutions_solve_their_games(game, value):
    rules = Rules.parse(read_rule_file(ROOT / f"configs/rules/{game}.yaml", []).rules)
    assert is_small(rules)
    result = exact_exploitability(solution, rules)
    assert 0 <= result.exploitability < 0.001
    assert result.rewards_by_seat == pytest.approx([value, -value], abs=0.002)


def test_what_has_no_figure_says_why(tree):
    class WithLock(Player):
        def __init__(self):
            self.lock = threading.Lock()

        def choose(self, view):
            return view.legal_moves[0]

    class Illegal(CheckedAgent):
        def choose(self, observations, masks, seeds):
            return np.full(len(masks), 999)

    for agent, rules, error, cause in [
        ("random", Rules(), TooLargeError, "1,000,000"),
        ("search", tree, NoPolicyError, "search"),
        (WithLock, tree, NoPolicyError, "copied"),
        (Illegal, tree, InputError, "legal"),
    ]:
        with pytest.raises(error, match=cause):
            exact_exploitability(agent, rules)


def run_exploit(out, search_games=0):
    return exploit(
        "random",
        RULES,
        exploiters=1,
        training=TRAINING,
        games=400,
        search_games=search_games,
        workers=1,
        out=out,
    )


@pytest.mark.slow
def test_exploit_puts_the_exact_figure_beside_the_learned_one(tree, tmp_path):
    result = run_exploit(tmp_path / "run")
    data = result.to_dict()
    assert data["exact"]["exploitability"] == exact_exploitability("random", tree).exploitability
    assert data["reward_low"] < data["exact"]["exploitability"]
    games = pd.read_csv(result.folder / result.best / "games.csv")
    lead = games["win_share_0"] - games["win_share_1"]
    assert data["reward"] == pytest.approx(
        np.where(games["agent_0"] == "random", -lead, lead).mean()
    )
    assert f"{data['exact']['exploitability']:.4f}" in (result.folder / "report.html").read_text()


def test_the_figure_needs_no_open_spiel(monkeypatch, tree):
    expected = exact_exploitability("builder", tree)
    monkeypatch.delattr(mutant_env, "open_spiel")
    for name in [name for name in sys.modules if name.startswith("mutant_env.open_spiel")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    assert exact_exploitability("builder", RULES) == expected


@pytest.mark.slow
def test_search_finds_what_a_barely_trained_exploiter_misses(tmp_path):
    data = run_exploit(tmp_path / "run", search_games=200).to_dict()
    trained, searched, _ = data["exploiters"]
    assert (searched["name"], searched["best"], data["games"]) == ("by-search", True, 200)
    assert trained["reward_high"] < data["reward_low"] < data["exact"]["exploitability"]


@pytest.mark.slow
def test_the_search_starts_from_expert_where_that_beats_the_trained_exploiters(tmp_path):
    rules = Rules(teams="2v2", mutants_to_win=1, max_rounds=40)
    keys = {"exploiters": 1, "training": TRAINING, "games": 40, "search_games": 4, "workers": 1}
    with (
        mock.patch.object(search, "_ROLLOUTS", 1),
        mock.patch.object(
            search, "BestResponseSearch", wraps=search.BestResponseSearch
        ) as exploiter,
    ):
        rates = exploit("builder", rules, out=tmp_path / "run", **keys).rates
    assert rates["by-imitation"].win_rate < 0.2
    start, expert = exploiter.call_args.args[3], mutant_agents.load("expert", rules)
    assert start.weights is expert.weights


def test_search_is_refused_where_it_cannot_ask_the_agent(tmp_path):
    with pytest.raises(InputError, match="search"):
        exploit("search", search_games=10, out=tmp_path / "run")
