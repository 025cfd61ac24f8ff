"""The statistics of a balance study, on simulated games with a known answer."""

import numpy as np
import pytest
from scipy.stats import binom

from mutant_experiments.evaluation.game_loop import OUTCOME_DTYPE
from mutant_experiments.studies.balance.metrics.fairness import Fairness
from mutant_experiments.studies.balance.metrics.measures import ratio_estimate
from mutant_experiments.studies.balance.running.precision import (
    PRECISION_TRIAL_GAMES,
    games_for_precision,
)

REPEATS = 2000


def simulate(chances, games, rng, shared=0.0, unfinished=0.0):
    """A shared win goes to two sides, each drawn by its chance."""
    first, second = 1 << rng.choice(len(chances), (2, games), p=chances)
    outcomes = np.zeros(games, OUTCOME_DTYPE)
    outcomes["winners"] = np.where(rng.random(games) < shared, first | second, first)
    outcomes["winners"] *= rng.random(games) >= unfinished
    return outcomes


def simulated_fairness(chances, games, rng, **options):
    return Fairness.from_outcomes([(range(len(chances)), simulate(chances, games, rng, **options))])


@pytest.mark.slow
@pytest.mark.parametrize(("sides", "shared"), [(2, 0), (4, 0.6), (8, 0), (3, 0)])
def test_a_symmetric_game_seldom_raises_a_false_alarm(sides, shared):
    rng, chances = np.random.default_rng(0), [1 / sides] * sides
    alarms = [simulated_fairness(chances, 1000, rng, shared=shared).unfair for _ in range(REPEATS)]
    assert 0.025 <= np.mean(alarms) <= 0.065


@pytest.mark.slow
def test_a_planted_advantage_is_found_and_all_intervals_hold_together():
    rng, chances = np.random.default_rng(0), [0.24, 0.24, 0.28, 0.24]
    studies = [simulated_fairness(chances, 5000, rng, unfinished=0.02) for _ in range(REPEATS)]
    assert np.mean([study.advantage_sign(2) == 1 for study in studies]) > 0.95
    covered = [
        all(rate.low <= true <= rate.high for rate, true in zip(s.rates, chances, strict=True))
        for s in studies
    ]
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.slow
def test_turn_order_is_measured_against_the_mean_over_all_starts():
    def study(bonus, rng):
        larger = [0.7 + bonus, 0.7, 0.7 - bonus]
        games = [simulate([p, 1 - p], 2000, rng) for p in larger[:2]]
        # In the last seating the smaller team starts, and so is numbered first.
        last = simulate([1 - larger[2], larger[2]], 2000, rng)
        return Fairness.from_outcomes([([0, 1], games[0]), ([0, 1], games[1]), ([1, 0], last)])

    rng = np.random.default_rng(0)
    assert np.mean([abs(study(0, rng).turn_order[0].sign) for _ in range(REPEATS)]) <= 0.065
    effect = study(0.1, rng).turn_order[0]
    assert 0.05 < effect.low < 0.1 < effect.high < 0.15


@pytest.mark.parametrize("unfinished", [0, 0.5])
def test_uneven_teams_are_judged_by_who_wins_whatever_the_other_seatings_show(unfinished):
    rng = np.random.default_rng(0)
    games = [simulate([0.9, 0.1], 2000, rng, unfinished=share) for share in (0, unfinished)]
    fairness = Fairness.from_outcomes([([0, 1], each) for each in games])
    assert (fairness.unfair, fairness.unfairness) == (True, pytest.approx(0.4, abs=0.03))
    assert (fairness.turn_order is None) == bool(unfinished)


def test_too_many_unfinished_games_give_no_verdict():
    fairness = simulated_fairness([0.9, 0.1], 5000, np.random.default_rng(0), unfinished=0.07)
    assert "unfinished" in fairness.no_verdict_reason
    assert not fairness.unfair
    assert sum(rate.value for rate in fairness.rates) == pytest.approx(1)


@pytest.mark.parametrize(
    ("chances", "shared"), [([0.5, 0.5], 0), ([0.45, 0.27, 0.17, 0.11], 0), ([0.125] * 8, 0.5)]
)
def test_a_precision_is_met_without_much_waste(chances, shared):
    rng, margins = np.random.default_rng(0), []
    for _ in range(100):
        trial = simulate(chances, PRECISION_TRIAL_GAMES, rng, shared, 0.02)
        games = games_for_precision([trial], len(chances), 0.01)
        fairness = simulated_fairness(chances, games, rng, shared=shared, unfinished=0.02)
        margins.append(max(rate.margin for rate in fairness.rates))
    assert 0.007 < min(margins) <= max(margins) <= 0.01


def all_shared_but(won, games):
    outcomes = np.zeros(games, OUTCOME_DTYPE)
    outcomes["winners"] = [1] * won + [3] * (games - won)
    return outcomes


def test_a_few_outright_wins_among_shared_ones_show_no_advantage():
    none, four, ten = (
        Fairness.from_outcomes([([0, 1], all_shared_but(won, 3000))]) for won in (0, 4, 10)
    )
    assert (none.unfair, four.unfair, ten.unfair) == (False, False, True)
    assert none.rates[0].margin == pytest.approx(four.rates[0].margin, rel=0.1)


@pytest.mark.parametrize("precision", [0.05, 0.005, 0.001])
def test_a_precision_is_met_when_every_win_is_shared(precision):
    games = games_for_precision([all_shared_but(0, PRECISION_TRIAL_GAMES)], 2, precision)
    assert Fairness.from_outcomes([([0, 1], all_shared_but(0, games))]).rates[0].margin <= precision


@pytest.mark.parametrize("share", [True, False])
def test_a_rare_event_is_covered_as_a_share_and_as_a_count(share):
    games, counts = 1000, np.arange(60)
    estimates = [
        ratio_estimate(1.0 * (np.arange(games) < count), np.ones(games), share) for count in counts
    ]
    for truth in np.arange(0.0001, 0.025, 0.0001):
        covers = [estimate.low <= truth <= estimate.high for estimate in estimates]
        assert binom.pmf(counts, games, truth) @ covers >= 0.93, truth


def test_one_failure_lowers_the_bound_of_a_share_of_many_tries():
    tries = np.resize([2.0, 4, 9], 3000)
    failed = np.arange(3000) == 0
    assert ratio_estimate(tries - failed, tries, True).low < ratio_estimate(tries, tries, True).low


def test_a_count_that_never_varied_still_has_an_interval():
    estimate = ratio_estimate(np.full(100, 12.0), np.ones(100), False)
    assert 11.9 < estimate.low < 12 < estimate.high < 12.1
