"""The statistics of a balance study, on simulated games with a known answer."""

import numpy as np
import pytest

from mutant_experiments.evaluation.matches import OUTCOME
from mutant_experiments.studies.lab.fairness import Fairness
from mutant_experiments.studies.lab.precision import TRIAL_GAMES, games_needed

REPEATS = 2000


def simulate(chances, games, generator, shared=0.0, unfinished=0.0):
    """A shared win goes to two sides, each drawn by its chance."""
    first, second = 1 << generator.choice(len(chances), (2, games), p=chances)
    outcomes = np.zeros(games, OUTCOME)
    outcomes["winners"] = np.where(generator.random(games) < shared, first | second, first)
    outcomes["winners"] *= generator.random(games) >= unfinished
    return outcomes


def judge(chances, games, generator, levels=1, **options):
    return Fairness.of(
        [(range(len(chances)), simulate(chances, games, generator, **options))], levels
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sides", "levels", "shared"), [(2, 1, 0), (2, 5, 0), (4, 1, 0.6), (8, 1, 0), (3, 3, 0)]
)
def test_a_symmetric_game_seldom_raises_a_false_alarm(sides, levels, shared):
    generator, chances = np.random.default_rng(0), [1 / sides] * sides
    alarms = [
        any(judge(chances, 1000, generator, levels, shared=shared).unfair for _ in range(levels))
        for _ in range(REPEATS)
    ]
    assert 0.025 <= np.mean(alarms) <= 0.065


@pytest.mark.slow
def test_a_planted_advantage_is_found_and_all_intervals_hold_together():
    generator, chances = np.random.default_rng(0), [0.24, 0.24, 0.28, 0.24]
    studies = [judge(chances, 5000, generator, unfinished=0.02) for _ in range(REPEATS)]
    assert np.mean([study.leaning(2) == 1 for study in studies]) > 0.95
    covered = [
        all(rate.low <= true <= rate.high for rate, true in zip(s.rates, chances, strict=True))
        for s in studies
    ]
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.slow
def test_uneven_teams_are_judged_against_their_mean_over_all_starts():
    def study(bonus, generator):
        larger = [0.7 + bonus, 0.7, 0.7 - bonus]
        games = [simulate([p, 1 - p], 2000, generator) for p in larger[:2]]
        # In the last seating the smaller team starts, and so is numbered first.
        last = simulate([1 - larger[2], larger[2]], 2000, generator)
        return Fairness.of([([0, 1], games[0]), ([0, 1], games[1]), ([1, 0], last)])

    generator = np.random.default_rng(0)
    assert np.mean([study(0, generator).unfair for _ in range(REPEATS)]) <= 0.065
    distance = study(0.1, generator).distances[0]
    assert 0.05 < distance.low < 0.1 < distance.high < 0.15


def test_too_many_unfinished_games_give_no_verdict():
    fairness = judge([0.9, 0.1], 5000, np.random.default_rng(0), unfinished=0.07)
    assert "unfinished" in fairness.withheld
    assert not fairness.unfair
    assert sum(rate.value for rate in fairness.rates) == pytest.approx(1)


@pytest.mark.parametrize(
    ("chances", "shared"), [([0.5, 0.5], 0), ([0.45, 0.27, 0.17, 0.11], 0), ([0.125] * 8, 0.5)]
)
def test_a_precision_is_met_without_much_waste(chances, shared):
    generator, margins = np.random.default_rng(0), []
    for _ in range(100):
        trial = simulate(chances, TRIAL_GAMES, generator, shared, 0.02)
        games = games_needed([trial], len(chances), 0.01, levels=3)
        fairness = judge(chances, games, generator, 3, shared=shared, unfinished=0.02)
        margins.append(max(rate.margin for rate in fairness.rates))
    assert 0.007 < min(margins) <= max(margins) <= 0.01
