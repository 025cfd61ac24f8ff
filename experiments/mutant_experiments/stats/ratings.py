"""Elo-scale ratings, and the cycles of wins that no rating can express.

Ratings are fitted to all games at once, with the effect of the seat taken out. A side wins with
odds in proportion to 10 ** ((its agent's rating + its seat's effect) / 400). With two sides, that
is the model of Bradley and Terry (1952), "Rank Analysis of Incomplete Block Designs". With more, it
is that of Luce (1959), "Individual Choice Behavior". Intervals come from a bootstrap over deals.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, ndtri, softmax

from mutant_env.arrays import Bools, Doubles, Ints
from mutant_experiments.stats.intervals import ALPHA, Estimate, inflate_variance
from mutant_experiments.stats.scores import Scores, side_shares

MEAN_RATING = 1500
RESAMPLES = 2000
MAX_CYCLES = 10
_ELO_PER_LOGIT = 400 / math.log(10)
# Each rating and seat effect gets this much of a win and of a loss against the mean. That keeps a
# clean sweep finite, and hardly moves anything else.
_PRIOR_GAMES = 0.5
_MAX_CHUNK_SIZE = 2_000_000


@dataclass(frozen=True)
class Ratings:
    """Fitted ratings and seat effects, in Elo points above the mean.

    Attributes:
        agents: The number of agents.
        fitted: One figure for each agent, and then one for each side's seat.
        resampled: A row like `fitted` for each bootstrap resample of the deals.
    """

    agents: int
    fitted: Doubles
    resampled: Doubles

    def rating(self, agent: int) -> Estimate:
        """Return an agent's rating, on a scale whose mean is `MEAN_RATING`."""
        return _percentile_interval(
            MEAN_RATING + self.fitted[agent], MEAN_RATING + self.resampled[:, agent]
        )

    def seat(self, side: int) -> Estimate:
        """Return how many rating points a side's seat is worth."""
        return _percentile_interval(
            self.fitted[self.agents + side], self.resampled[:, self.agents + side]
        )

    def gap(self, agent: int, other: int) -> Estimate:
        """Return how many points `agent` is rated above `other`."""
        gaps = self.resampled[:, agent] - self.resampled[:, other]
        return _percentile_interval(self.fitted[agent] - self.fitted[other], gaps)


def fit_ratings(scores: Scores, rng: np.random.Generator) -> Ratings:
    """Fit the ratings and seat effects, and bootstrap their intervals with `rng`.

    Unfinished games are left out, and a shared win counts in parts.
    """
    schedule = scores.schedule
    sides, lineups = schedule.rotations, schedule.lineups
    # By line-up, rotation and side: who sits there, and how much it won.
    agent_by_side = lineups[:, schedule.places_of_sides]
    wins = np.zeros(agent_by_side.shape)
    for rotation in range(sides):
        won = side_shares(scores.winners[:, rotation], sides) * scores.counts[:, None]
        np.add.at(wins[:, rotation], scores.lineups, won)
    design = _design_matrix(agent_by_side.reshape(-1, sides), schedule.agents)
    fitted, probabilities, inverse_hessian = _fit_strengths(
        design, wins.reshape(-1, sides), schedule.agents
    )
    residuals = _residuals(scores, probabilities.reshape(agent_by_side.shape))
    gradients = _bootstrap_gradients(residuals, scores.counts, rng)
    # The prior's games are resampled too, or a clean sweep would have no interval.
    won, lost = rng.gamma(_PRIOR_GAMES, size=(2, *gradients.shape)) - _PRIOR_GAMES
    gradients += won * expit(-fitted) - lost * expit(fitted)
    missing = _missing_variance(residuals, scores, design, wins.reshape(-1, sides), probabilities)
    gradients += rng.normal(size=gradients.shape) * np.sqrt(missing)
    # One Newton step from the full fit stands for refitting each resample.
    return Ratings(
        schedule.agents,
        fitted * _ELO_PER_LOGIT,
        (fitted + gradients @ inverse_hessian) * _ELO_PER_LOGIT,
    )


def _design_matrix(agent_by_side: Ints, agents: int) -> sparse.csr_array:
    """Build a row for each side of each seating, with ones for its agent and its seat."""
    columns = np.stack(
        np.broadcast_arrays(agent_by_side, agents + np.arange(agent_by_side.shape[1])), axis=-1
    )
    return _sparse_rows(
        np.ones((agent_by_side.size, 2)), columns.reshape(-1, 2), agents + agent_by_side.shape[1]
    )


def _sparse_rows(values: Doubles, columns: NDArray[np.integer], width: int) -> sparse.csr_array:
    """Build a sparse matrix whose row i has `values[i]` in `columns[i]`."""
    starts = np.arange(len(values) + 1) * values.shape[1]
    return sparse.csr_array((values.ravel(), columns.ravel(), starts), (len(values), width))


def _fit_strengths(
    design: sparse.csr_array, wins: Doubles, agents: int
) -> tuple[Doubles, Doubles, Doubles]:
    """Maximise the likelihood by Newton's method.

    Args:
        design: The matrix from `_design_matrix`.
        wins: What each side won, of shape (seatings, sides).
        agents: The number of agents.

    Returns:
        The strengths in logits, each side's probability of winning, and the inverse Hessian.
    """
    games, size = wins.sum(axis=1, keepdims=True), design.shape[1]
    # Only differences matter, so the ratings and the seat effects each stay centred on zero.
    is_agent = np.arange(size) < agents
    group_means = (is_agent[:, None] == is_agent) / np.where(is_agent, agents, size - agents)
    centring = np.eye(size) - group_means
    strengths = np.zeros(size)
    indices = np.arange(wins.size).reshape(wins.shape)
    for _ in range(200):
        probabilities = softmax((design @ strengths).reshape(wins.shape), axis=1)
        gradient = design.T @ (wins - games * probabilities).ravel() + _PRIOR_GAMES * (
            1 - 2 * expit(strengths)
        )
        means = _sparse_rows(probabilities * np.sqrt(games), indices, wins.size) @ design
        squares = design.T @ (design * (games * probabilities).reshape(-1, 1))
        hessian = (squares - means.T @ means).toarray()
        hessian += np.diag(2 * _PRIOR_GAMES * expit(strengths) * expit(-strengths))
        inverse_hessian = np.linalg.inv(centring @ hessian @ centring + group_means) - group_means
        step = inverse_hessian @ gradient
        strengths += step / max(np.abs(step).max(), 1)  # A long step could overshoot.
        if np.abs(step).max() < 1e-5:
            break
    return strengths, probabilities, inverse_hessian


def _residuals(scores: Scores, probabilities: Doubles) -> sparse.csr_array:
    """Compute what each agent and seat won above the model, for each distinct result of a deal."""
    schedule, sides = scores.schedule, scores.schedule.rotations
    values = np.zeros((len(scores.counts), 2 * sides))
    for rotation, places in enumerate(schedule.places_of_sides):
        shares = side_shares(scores.winners[:, rotation], sides)
        excess = (
            shares - shares.sum(axis=1, keepdims=True) * probabilities[scores.lineups, rotation]
        )
        values[:, places] += excess
        values[:, sides:] += excess
    deals = np.bincount(scores.lineups, scores.counts)
    if deals.min() >= 2:
        # Line-ups have a fixed number of deals, so what differs between them is not noise.
        totals = np.zeros((len(deals), 2 * sides))
        np.add.at(totals, scores.lineups, values * scores.counts[:, None])
        values -= (totals / deals[:, None])[scores.lineups]
        values *= np.sqrt(deals / (deals - 1))[scores.lineups, None]
    seats = np.tile(schedule.agents + np.arange(sides), (len(schedule.lineups), 1))
    columns = np.hstack([schedule.lineups, seats], dtype=np.int32)[scores.lineups]
    return _sparse_rows(values, columns, schedule.agents + sides)


def _bootstrap_gradients(
    residuals: sparse.csr_array, counts: Ints, rng: np.random.Generator
) -> Doubles:
    """Draw whole deals with replacement, and return each resample's change in summed residuals."""
    deals, chunk_size = int(counts.sum()), max(_MAX_CHUNK_SIZE // len(counts), 1)
    sizes = np.diff([*range(0, RESAMPLES, chunk_size), RESAMPLES])
    draws = (rng.multinomial(deals, counts / deals, size) - counts for size in sizes)
    return np.vstack([(residuals.T @ drawn.T).T for drawn in draws])


def _missing_variance(
    residuals: sparse.csr_array,
    scores: Scores,
    design: sparse.csr_array,
    wins: Doubles,
    probabilities: Doubles,
) -> Doubles:
    """Compute the variance to add to the resamples, which can only repeat the deals seen.

    It is the allowance that win rates make for rare results, up to the variance of independent
    games. There is one figure for each agent and each seat.
    """
    agents, sides = scores.schedule.agents, scores.schedule.rotations
    measured = residuals.power(2).T @ scores.counts
    # A deal that is won whole gives this many more wins than a tied one.
    deal_influence, z = sides - 1, float(ndtri(1 - ALPHA / 2))
    inflated = np.array([inflate_variance(variance, deal_influence, z) for variance in measured])
    independent = (
        design.T @ (wins.sum(axis=1, keepdims=True) * probabilities * (1 - probabilities)).ravel()
    )
    missing = np.maximum(np.minimum(inflated, independent) - measured, 0)
    # The fit keeps only differences from the mean, which takes away one part of this noise.
    group_sizes = np.repeat([agents, sides], [agents, sides])
    return np.asarray(missing * group_sizes / (group_sizes - 1))


def _percentile_interval(value: float, resampled: Doubles) -> Estimate:
    low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
    return Estimate(float(value), min(low, float(value)), max(high, float(value)))


def shortest_cycles(beats: Bools) -> list[list[int]]:
    """Find the shortest cycle through each win that lies on one.

    Args:
        beats: A square matrix that says whether the row's agent beats the column's.

    Returns:
        Up to `MAX_CYCLES` cycles, the shortest first. In each, every agent beats the next.
    """
    if len(beats) < 3:
        return []
    from scipy.sparse import csgraph

    distances, predecessors = csgraph.shortest_path(
        beats, unweighted=True, return_predecessors=True
    )
    cycles = set()
    for winner, loser in np.argwhere(beats & np.isfinite(distances.T)).tolist():
        cycle = [winner]
        while cycle[0] != loser:
            cycle.insert(0, int(predecessors[loser, cycle[0]]))
        first = cycle.index(min(cycle))
        cycles.add((*cycle[first:], *cycle[:first]))
    return [
        list(cycle) for cycle in sorted(cycles, key=lambda cycle: (len(cycle), cycle))[:MAX_CYCLES]
    ]
