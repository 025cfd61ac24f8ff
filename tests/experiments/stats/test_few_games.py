"""The intervals and the test for a handful of games, against simulated games."""

import numpy as np
import pytest
from scipy.stats import binomtest

from mutant_experiments.stats.few_games import (
    MatchedCounts,
    habit_interval,
    length_interval,
    matched_test,
    win_interval,
)


@pytest.mark.parametrize(("wins", "games"), [(0, 1), (1, 2), (4, 5), (5, 5), (31, 80)])
def test_wins_get_the_exact_interval(wins, games):
    interval = win_interval(wins / games, games)
    assert (interval.low, interval.high) == pytest.approx(binomtest(wins, games).proportion_ci())


@pytest.mark.parametrize("games", [1, 2, 5, 30])
@pytest.mark.parametrize("shape", [(30, 70), (1, 1), (0.5, 2)])
def test_a_habit_s_interval_holds_however_much_games_vary(games, shape):
    rng = np.random.default_rng(0)
    truth, held = shape[0] / sum(shape), 0
    for _ in range(500):
        chances = 1 + rng.poisson(rng.gamma(3, 15, games))
        uses = rng.binomial(chances, rng.beta(*shape, games))
        interval = habit_interval(uses.astype(float), chances.astype(float))
        held += interval.low <= truth <= interval.high
    assert held / 500 > 0.92


def test_a_habit_s_interval_narrows_with_games_and_not_with_moves():
    def margin(games, chances):
        return habit_interval(np.full(games, chances / 2), np.full(games, float(chances))).margin

    assert margin(1, 10_000) == 0.5
    assert margin(5, 10_000) > 0.15
    assert margin(50, 40) < 0.03


@pytest.mark.parametrize("games", [1, 2, 5, 30])
def test_a_length_s_interval_holds_for_skewed_lengths(games):
    rng = np.random.default_rng(0)
    held = 0
    for _ in range(500):
        interval = length_interval(5 + rng.exponential(10, games), np.ones(games), 0.5, 500)
        held += interval.low <= 15 <= interval.high
    assert held / 500 > 0.92


def simulated_figures(rng, games, matches, shift):
    """Eight habits that vary from game to game. The first is shifted in the real games."""
    figures = []
    for figure in range(8):
        rates = rng.beta(4, 8, (games, matches + 1))
        if figure == 0:
            rates[:, 0] = np.minimum(rates[:, 0] + shift, 1)
        chances = 1.0 + rng.poisson(20, rates.shape)
        uses = rng.binomial(chances.astype(int), rates).astype(float)
        figures.append(MatchedCounts(dict(enumerate(uses)), dict(enumerate(chances))))
    return figures


@pytest.mark.slow
@pytest.mark.parametrize(("games", "matches"), [(1, 200), (5, 4)])
def test_false_alarms_are_rare_over_all_figures_together(games, matches):
    rng = np.random.default_rng(0)
    tests = (matched_test(simulated_figures(rng, games, matches, 0), seed) for seed in range(100))
    # Without the correction for eight figures, a third of them would raise one.
    assert sum(any(each.p_value <= 0.05 for each in test) for test in tests) <= 12


def test_a_planted_difference_is_found():
    rng = np.random.default_rng(0)
    tests = [matched_test(simulated_figures(rng, 5, 100, 0.4), seed) for seed in range(20)]
    assert sum(test[0].p_value <= 0.05 for test in tests) >= 18
