"""Intervals against answers that are known, on simulated tournaments."""

import numpy as np
import pytest

from mutant_experiments.evaluation.matches import OUTCOME
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.stats.intervals import wilson
from mutant_experiments.stats.scores import Scores


def simulate(schedule, strengths, generator):
    """In half of the deals the cards pick the winning seat; in the rest, strength decides."""
    games, sides = np.arange(schedule.games), schedule.rotations
    power = np.log(strengths)[schedule.seating_of(games)]
    by_skill = (power + generator.gumbel(size=power.shape)).argmax(axis=1)
    by_cards = generator.integers(-sides, sides, schedule.deals).repeat(sides)
    outcomes = np.zeros(schedule.games, OUTCOME)
    outcomes["winners"] = 1 << np.where(by_cards >= 0, by_cards, by_skill)
    return outcomes


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sides", "strengths", "by_skill"),
    [
        ((0, 1), [3, 1], 3 / 4),
        ((0, 1), [1, 1 / 20, 20], 1 / 2),
        ((0, 1, 2, 3), [3, 1], 1 / 2),
    ],
)
def test_intervals_cover_the_truth_95_times_in_100(sides, strengths, by_skill):
    schedule = Schedule.of_games(sides, len(strengths), 1200, seed=0)
    truth, generator = (by_skill + 1 / len(sides)) / 2, np.random.default_rng(0)
    rates = [
        Scores.of(schedule, simulate(schedule, strengths, generator)).rate(0) for _ in range(2000)
    ]
    assert 0.93 <= np.mean([rate.low <= truth <= rate.high for rate in rates]) <= 0.97


def test_a_clean_sweep_still_has_an_interval():
    schedule = Schedule.of_games((0, 1), 2, 200, seed=0)
    outcomes = np.zeros(200, OUTCOME)
    outcomes["winners"] = [1, 2] * 100
    rate = Scores.of(schedule, outcomes).rate(0)
    assert (rate.win_rate, rate.high) == (1, 1)
    assert rate.low == pytest.approx(0.962, abs=0.001)


def test_wilson_matches_the_textbook():
    assert wilson(0.5, 100, 1.96) == pytest.approx((0.4038, 0.5962), abs=1e-4)
