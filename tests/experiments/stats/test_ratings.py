"""Ratings, cycles and statistics over seeds, against answers that are known."""

import re

import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import binom

from mutant_agents.loading.specs import AgentSpec
from mutant_env import Rules
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.game_loop import OUTCOME_DTYPE
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.evaluation.standings import Standings
from mutant_experiments.stats.across_seeds import interquartile_mean, probability_of_improvement
from mutant_experiments.stats.ratings import fit_ratings
from mutant_experiments.stats.scores import Scores

REPEATS = 2000


def simulate(schedule, ratings, seats, rng):
    """In half of the deals each seat has the same luck in every game, as with real cards."""
    seating = schedule.seating(np.arange(schedule.games))
    luck = rng.gumbel(size=(schedule.deals, schedule.rotations, len(seats)))
    same = rng.random(schedule.deals) < 0.5
    luck[same] = luck[same, :1]
    power = (np.array(ratings)[seating] + seats) * np.log(10) / 400
    outcomes = np.zeros(schedule.games, OUTCOME_DTYPE)
    outcomes["winners"] = 1 << (power + luck.reshape(power.shape)).argmax(axis=1)
    return outcomes


def coverage(estimates, truth):
    return np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ratings", "seats"),
    [([1650, 1480, 1370], [90, -90]), ([1600, 1400], [120, 0, -120])],
    ids=["two seats", "against tables"],
)
def test_intervals_cover_the_true_ratings_under_a_seat_advantage(ratings, seats):
    schedule = Schedule.for_games(tuple(range(len(seats))), len(ratings), 1200, seed=0)
    rng = np.random.default_rng(0)
    games = (simulate(schedule, ratings, seats, rng) for _ in range(REPEATS))
    fits = [fit_ratings(Scores.from_outcomes(schedule, outcomes), rng) for outcomes in games]
    for estimates, truth in [
        ([fit.rating(0) for fit in fits], ratings[0]),
        ([fit.seat(0) for fit in fits], seats[0]),
        ([fit.gap(0, 1) for fit in fits], ratings[0] - ratings[1]),
    ]:
        assert 0.93 <= coverage(estimates, truth) <= 0.97


def test_ratings_recover_known_strengths_at_a_table_of_four():
    ratings, seats = [1800, 1600, 1500, 1450, 1150], [200, 50, -100, -150]
    schedule, rng = Schedule.for_games((0, 1, 2, 3), 5, 200_000, 0), np.random.default_rng(0)
    outcomes = simulate(schedule, ratings, seats, rng)
    fit = fit_ratings(Scores.from_outcomes(schedule, outcomes), rng)
    assert [fit.rating(agent).value for agent in range(5)] == pytest.approx(ratings, abs=8)
    assert [fit.seat(side).value for side in range(4)] == pytest.approx(seats, abs=8)


def make_standings(chances, games):
    """`chances[a][b]` is how often a beats b."""
    schedule = Schedule.for_games((0, 1), len(chances), games, 0)
    first, second = schedule.seating(np.arange(games)).T
    outcomes = np.zeros(games, OUTCOME_DTYPE)
    outcomes["winners"] = 2 - (np.random.default_rng(0).random(games) < chances[first, second])
    entrants = [AgentSpec(name, name, None) for name in "abcd"[: len(chances)]]
    return Standings.from_outcomes(None, Contest(Rules(), schedule, entrants), outcomes)


def test_a_cycle_is_pointed_out():
    ahead = np.array([[0, 1, -1, 1], [-1, 0, 1, 1], [1, -1, 0, 1], [-1, -1, -1, 0]])
    standings = make_standings(0.5 + 0.2 * ahead, 6000)
    (cycle,) = standings.cycles
    assert "".join(cycle) in "abcab"
    assert standings.undecided == []
    paragraphs = re.findall(r"<p\b[^>]*>(.*?)</p>", standings._repr_html_(), re.DOTALL)
    assert [*cycle, cycle[0]] in [re.findall(r"\b[abcd]\b", text)[:4] for text in paragraphs]


def test_equals_cannot_be_told_apart_and_make_no_cycle():
    standings = make_standings(np.array([[0.5, 0.5, 0.7], [0.5, 0.5, 0.7], [0.3, 0.3, 0.5]]), 3000)
    assert [set(pair) for pair in standings.indistinct + standings.undecided] == [{"a", "b"}] * 2
    assert standings.cycles == []


def test_a_clean_sweep_has_a_finite_rating_with_an_interval():
    rating = make_standings(np.array([[0, 1], [0, 0]]), 200).ratings["a"]
    assert 1700 < rating.low < rating.value < rating.high < 3500


def rating_gap_with_ties(won, lost, rng):
    """The rating gap after 3,000 deals that the cards decide, but for these."""
    schedule = Schedule.for_games((0, 1), 2, 6000, 0, challenge=True)
    outcomes = np.zeros(6000, OUTCOME_DTYPE)
    tied = np.resize([1, 1, 2, 2], 2 * (3000 - won - lost))
    outcomes["winners"] = [*[1, 2] * won, *[2, 1] * lost, *tied]
    return fit_ratings(Scores.from_outcomes(schedule, outcomes), rng).gap(0, 1)


def test_four_won_deals_among_tied_ones_do_not_part_the_ratings_but_ten_do():
    rng = np.random.default_rng(0)
    assert rating_gap_with_ties(4, 0, rng).low < 0 < rating_gap_with_ties(10, 0, rng).low


@pytest.mark.slow
def test_ratings_are_covered_when_few_deals_differ():
    rng, counts = np.random.default_rng(0), np.arange(60)
    gaps = [rating_gap_with_ties(won, 0, rng) for won in counts]
    for expected in np.arange(0.5, 25, 0.5):
        truth = 400 * np.log10((3000 + expected) / (3000 - expected))
        covers = [gap.low <= truth <= gap.high for gap in gaps]
        assert binom.pmf(counts, 3000, expected / 3000) @ covers >= 0.93, expected


def test_the_interquartile_mean_ignores_the_outer_quarters():
    scores = [0, 0.1, 0.4, 0.5, 0.5, 0.6, 0.7, 1]
    assert interquartile_mean(scores, 1000).value == pytest.approx(0.5)


def test_seeds_that_agree_get_the_interval_of_seeds_that_nearly_agree():
    agree, nearly = (interquartile_mean([score, score, 1, 1, 1], 1000) for score in (1, 0.999))
    assert 0.99 < nearly.low < agree.low < 0.999
    assert interquartile_mean([0.6], 1000).margin == 0.6


def test_the_probability_of_improvement_counts_pairs():
    assert probability_of_improvement([3, 2, 1], [2, 0]).value == 4.5 / 6


@pytest.mark.parametrize("seeds", [5, 10, 30])
def test_intervals_over_seeds_cover_the_truth(seeds):
    runs = np.random.default_rng(0).normal(0.5, 0.03, (REPEATS, 2, seeds))
    assert 0.93 <= coverage([interquartile_mean(first, 1000) for first, _ in runs], 0.5) <= 0.97
    chances = [probability_of_improvement(first + 0.02, second) for first, second in runs]
    assert 0.93 <= coverage(chances, ndtr(0.02 / 0.03 / 2**0.5)) <= 0.97
