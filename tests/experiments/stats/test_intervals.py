"""Intervals against answers that are known, on simulated tournaments."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.evaluation.game_loop import OUTCOME_DTYPE
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.stats.intervals import Sample, difference, mean_rate, share_interval
from mutant_experiments.stats.scores import Scores

COVERAGE = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/interval_coverage.py"))


def simulate(schedule, strengths, rng):
    """In half of the deals the cards pick the winning seat; in the rest, strength decides."""
    games, sides = np.arange(schedule.games), schedule.rotations
    power = np.log(strengths)[schedule.seating(games)]
    by_skill = (power + rng.gumbel(size=power.shape)).argmax(axis=1)
    by_cards = rng.integers(-sides, sides, schedule.deals).repeat(sides)
    outcomes = np.zeros(schedule.games, OUTCOME_DTYPE)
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
    schedule = Schedule.for_games(sides, len(strengths), 1200, seed=0)
    truth, rng = (by_skill + 1 / len(sides)) / 2, np.random.default_rng(0)
    rates = [
        Scores.from_outcomes(schedule, simulate(schedule, strengths, rng)).rate(0)
        for _ in range(2000)
    ]
    assert 0.93 <= np.mean([rate.low <= truth <= rate.high for rate in rates]) <= 0.97


def test_a_clean_sweep_still_has_an_interval():
    schedule = Schedule.for_games((0, 1), 2, 200, seed=0)
    outcomes = np.zeros(200, OUTCOME_DTYPE)
    outcomes["winners"] = [1, 2] * 100
    rate = Scores.from_outcomes(schedule, outcomes).rate(0)
    assert (rate.win_rate, rate.high) == (1, 1)
    assert rate.low == pytest.approx(0.962, abs=0.001)


def test_independent_games_get_wilsons_interval_from_the_textbook():
    estimate = share_interval(0.5, 0.25 / 1000, 1000)
    assert (estimate.low, estimate.high) == pytest.approx((0.4691, 0.5309), abs=1e-4)


def challenge_games(sides, wins, agents=2):
    """Agent 0 against tables of the others. In each deal it wins the first `wins` rotations."""
    schedule = Schedule.for_games(tuple(range(sides)), agents, len(wins) * sides, 0, challenge=True)
    outcomes, turns = np.zeros(schedule.games, OUTCOME_DTYPE), np.arange(sides)
    winners = np.where(turns < np.array(wins)[:, None], turns, (turns + 1) % sides)
    outcomes["winners"] = 1 << winners.ravel()
    return schedule, outcomes


def first_agent_rate(sides, wins, agents=2):
    return Scores.from_outcomes(*challenge_games(sides, wins, agents)).rate(0)


def test_copies_of_an_agent_get_like_margins_whether_or_not_a_few_deals_differ():
    four = first_agent_rate(4, [1] * 1500).estimate.margin
    three = first_agent_rate(3, [1] * 1980 + [0] * 20).estimate.margin
    assert 0.001 < three < four < 1.5 * three


def test_one_lost_game_lowers_the_bound_of_a_clean_sweep():
    assert first_agent_rate(4, [4] * 2999 + [3]).low < first_agent_rate(4, [4] * 3000).low


def test_four_won_deals_among_3000_tied_ones_do_not_beat_but_ten_do():
    for won, beats in (4, False), (10, True):
        scores = Scores.from_outcomes(*challenge_games(2, [1] * 3000 + [2] * won))
        assert (scores.rate(0).low > 0.5) == (scores.head_to_head(0, 1).low > 0.5) == beats


def test_a_mean_of_rates_does_not_jump_at_a_clean_sweep():
    swept, one_lost = (
        Challenge.from_outcomes(*challenge_games(4, [4] * 2999 + [last], agents=6), "abcde").mean
        for last in (4, 3)
    )
    assert swept.low - 0.0002 < one_lost.low < swept.low


def test_a_mean_of_single_deals_is_as_uncertain_as_so_many_games():
    estimate = Challenge.from_outcomes(
        *challenge_games(2, [0, 2] * 10, agents=21), [str(n) for n in range(20)]
    ).mean
    assert (estimate.low, estimate.high) == pytest.approx((0.29, 0.71), abs=0.01)


def test_a_difference_of_tied_deals_leaves_room_for_rare_results():
    new, old = (first_agent_rate(2, [1] * 3000 + [2] * won).estimate for won in (4, 0))
    assert -0.002 < difference(new, old).low < 0


def nearly_constant_deals(rng):
    """Deals in line-ups of any size, of which most have their line-up's usual result."""
    rotations, count = rng.choice([2, 3, 4, 12]), rng.choice([1, 1, 2, 5, 15, 60])
    sizes = rng.choice([1, 2, 3, 5, 20, 200], rng.choice([1, count]))
    strata = np.arange(count).repeat(sizes)

    def some_changed(typical, share):
        others = rng.integers(0, rotations + 1, len(typical))
        return np.where(rng.random(len(typical)) < share, others, typical)

    typical = some_changed(np.full(count, rng.choice([0, 1, rotations])), rng.random() ** 3)
    typical[0] *= rng.integers(2)  # An opponent that always wins.
    wins = some_changed(typical[strata], rng.random() ** 4)
    wins[0] = rng.integers(1, rotations + 1)
    return wins / rotations, strata, 1 / rotations


@pytest.mark.parametrize("samples", [300, pytest.param(5000, marks=pytest.mark.slow)])
def test_a_loss_never_raises_a_bound_and_a_win_never_lowers_one(samples):
    def sample(means, strata):
        return Sample.from_deals(means, np.ones(len(means), np.int64), strata, 1)

    rng = np.random.default_rng(samples)
    for _ in range(samples):
        (means, strata, game), error = nearly_constant_deals(rng), rng.choice([0.05, 0.002])
        other = sample(*nearly_constant_deals(rng)[:2])
        worse = np.append(means[0] - game, means[1:]), strata
        longer = np.append(means, 0), np.append(strata, 0)
        lows, highs = [], []
        for values, groups in (means, strata), worse, longer:
            ours, theirs = sample(values, groups), sample(1 - values, groups)
            lows.append(share_interval(ours.mean, ours.variance, ours.deals, error).low)
            highs.append(share_interval(theirs.mean, theirs.variance, theirs.deals, error).high)
        assert max(lows[1:]) <= lows[0] + 1e-12
        assert min(highs[1:]) >= highs[0] - 1e-12
        before, after = (mean_rate([sample(*each), other]) for each in [(means, strata), worse])
        assert after.low <= before.low + 1e-12


def test_deals_with_two_results_are_covered_at_every_rate():
    least, case = min(COVERAGE["exact_cases"]([30, 76, 300]))
    assert least >= 0.93, case


@pytest.mark.slow
def test_any_share_of_tied_deals_is_covered():
    least, case = min(
        *COVERAGE["one_lineup_cases"]([30, 3000], [0.001, 0.03, 0.4, 0.999], 4000),
        *COVERAGE["few_differ_cases"]([30, 10_000], 2000),
        *COVERAGE["several_lineup_cases"]([30], 500, separate=False),
        *COVERAGE["several_lineup_cases"]([300], 2000, separate=True),
    )
    assert least >= 0.93, case


def test_ordinary_intervals_are_at_most_5_percent_wider_than_the_variance_alone_gives():
    most, case = max(COVERAGE["width_growth_cases"]([1000, 10_000], [0.1, 0.25, 0.5, 0.75, 0.9]))
    assert most <= 0.05, case
