"""Elo-scale ratings, fitted to all games at once with the effect of the seat taken out.

A side wins with odds in proportion to 10 ** ((its agent's rating + its seat's effect) / 400). That
is Bradley and Terry's model with two sides, and Luce's with more.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, ndtri, softmax

from mutant_env.arrays import Bools, Doubles, Ints
from mutant_experiments.stats.intervals import ERROR, Estimate, padded
from mutant_experiments.stats.scores import Scores, side_shares

MEAN_RATING = 1500
RESAMPLES = 2000
_ELO = 400 / math.log(10)
# Each rating and seat effect gets this much of a win and of a loss against the mean. That keeps a
# clean sweep finite, and hardly moves anything else.
_PRIOR = 0.5
_NUMBERS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Ratings:
    """Points above the mean: one for each agent, and then one for each side's seat."""

    agents: int
    fitted: Doubles
    # The same for each resample of the deals.
    resampled: Doubles

    def rating(self, agent: int) -> Estimate:
        return _estimate(MEAN_RATING + self.fitted[agent], MEAN_RATING + self.resampled[:, agent])

    def seat(self, side: int) -> Estimate:
        return _estimate(self.fitted[self.agents + side], self.resampled[:, self.agents + side])

    def gap(self, agent: int, other: int) -> Estimate:
        gaps = self.resampled[:, agent] - self.resampled[:, other]
        return _estimate(self.fitted[agent] - self.fitted[other], gaps)


def fit_ratings(scores: Scores, generator: np.random.Generator) -> Ratings:
    """Unfinished games are left out, and a shared win counts in parts."""
    schedule = scores.schedule
    sides, lineups = schedule.rotations, schedule.lineups
    # By line-up, rotation and side: who sits there, and how much it won.
    seated = lineups[:, schedule.places_of_sides]
    wins = np.zeros(seated.shape)
    for rotation in range(sides):
        won = side_shares(scores.winners[:, rotation], sides) * scores.counts[:, None]
        np.add.at(wins[:, rotation], scores.lineups, won)
    design = _design(seated.reshape(-1, sides), schedule.agents)
    fitted, chances, inverse = _fit(design, wins.reshape(-1, sides), schedule.agents)
    surprises = _surprises(scores, chances.reshape(seated.shape))
    pulls = _resample(surprises, scores.counts, generator)
    # The imagined games are resampled too, or a clean sweep would have no interval.
    won, lost = generator.gamma(_PRIOR, size=(2, *pulls.shape)) - _PRIOR
    pulls += won * expit(-fitted) - lost * expit(fitted)
    missing = _missing_variance(surprises, scores, design, wins.reshape(-1, sides), chances)
    pulls += generator.normal(size=pulls.shape) * np.sqrt(missing)
    # One Newton step from the full fit stands for refitting each resample.
    return Ratings(schedule.agents, fitted * _ELO, (fitted + pulls @ inverse) * _ELO)


def _design(seated: Ints, agents: int) -> sparse.csr_array:
    """A row for each side of each seating, which picks its agent and its seat."""
    columns = np.stack(np.broadcast_arrays(seated, agents + np.arange(seated.shape[1])), axis=-1)
    return _rows(np.ones((seated.size, 2)), columns.reshape(-1, 2), agents + seated.shape[1])


def _rows(values: Doubles, columns: NDArray[np.integer], width: int) -> sparse.csr_array:
    starts = np.arange(len(values) + 1) * values.shape[1]
    return sparse.csr_array((values.ravel(), columns.ravel(), starts), (len(values), width))


def _fit(design: sparse.csr_array, wins: Doubles, agents: int) -> tuple[Doubles, Doubles, Doubles]:
    """Newton's method. Returns the strengths, each side's chance, and the inverse Hessian."""
    games, size = wins.sum(axis=1, keepdims=True), design.shape[1]
    # Only differences matter, so the ratings and the seat effects each stay centred on zero.
    group = np.arange(size) < agents
    level = (group[:, None] == group) / np.where(group, agents, size - agents)
    centre, strengths = np.eye(size) - level, np.zeros(size)
    cells = np.arange(wins.size).reshape(wins.shape)
    for _ in range(200):
        chances = softmax((design @ strengths).reshape(wins.shape), axis=1)
        slope = design.T @ (wins - games * chances).ravel() + _PRIOR * (1 - 2 * expit(strengths))
        means = _rows(chances * np.sqrt(games), cells, wins.size) @ design
        squares = design.T @ (design * (games * chances).reshape(-1, 1))
        hessian = (squares - means.T @ means).toarray()
        hessian += np.diag(2 * _PRIOR * expit(strengths) * expit(-strengths))
        inverse = np.linalg.inv(centre @ hessian @ centre + level) - level
        step = inverse @ slope
        strengths += step / max(np.abs(step).max(), 1)  # A long step could overshoot.
        if np.abs(step).max() < 1e-5:
            break
    return strengths, chances, inverse


def _surprises(scores: Scores, chances: Doubles) -> sparse.csr_array:
    """For each distinct result of a deal: how much more each agent and seat won than expected."""
    schedule, sides = scores.schedule, scores.schedule.rotations
    values = np.zeros((len(scores.counts), 2 * sides))
    for rotation, places in enumerate(schedule.places_of_sides):
        shares = side_shares(scores.winners[:, rotation], sides)
        more = shares - shares.sum(axis=1, keepdims=True) * chances[scores.lineups, rotation]
        values[:, places] += more
        values[:, sides:] += more
    deals = np.bincount(scores.lineups, scores.counts)
    if deals.min() >= 2:
        # Line-ups have a fixed number of deals, so what differs between them is not noise.
        totals = np.zeros((len(deals), 2 * sides))
        np.add.at(totals, scores.lineups, values * scores.counts[:, None])
        values -= (totals / deals[:, None])[scores.lineups]
        values *= np.sqrt(deals / (deals - 1))[scores.lineups, None]
    seats = np.tile(schedule.agents + np.arange(sides), (len(schedule.lineups), 1))
    columns = np.hstack([schedule.lineups, seats], dtype=np.int32)[scores.lineups]
    return _rows(values, columns, schedule.agents + sides)


def _resample(surprises: sparse.csr_array, counts: Ints, generator: np.random.Generator) -> Doubles:
    """Draw whole deals with replacement, and add up how that changes the surprises."""
    deals, at_once = int(counts.sum()), max(_NUMBERS_AT_ONCE // len(counts), 1)
    sizes = np.diff([*range(0, RESAMPLES, at_once), RESAMPLES])
    draws = (generator.multinomial(deals, counts / deals, size) - counts for size in sizes)
    return np.vstack([(surprises.T @ drawn.T).T for drawn in draws])


def _missing_variance(
    surprises: sparse.csr_array,
    scores: Scores,
    design: sparse.csr_array,
    wins: Doubles,
    chances: Doubles,
) -> Doubles:
    """What to add to each agent's and seat's resamples, which can only repeat the deals seen.

    It is the room that win rates leave for rare results, up to the variance of independent games.
    """
    agents, sides = scores.schedule.agents, scores.schedule.rotations
    seen = surprises.power(2).T @ scores.counts
    # A deal that is won whole gives this many more wins than a tied one.
    reach, z = sides - 1, float(ndtri(1 - ERROR / 2))
    wanted = np.array([padded(each, reach, z) for each in seen])
    independent = design.T @ (wins.sum(axis=1, keepdims=True) * chances * (1 - chances)).ravel()
    missing = np.maximum(np.minimum(wanted, independent) - seen, 0)
    # The fit keeps only differences from the mean, which takes away one part of this noise.
    rivals = np.repeat([agents, sides], [agents, sides])
    return np.asarray(missing * rivals / (rivals - 1))


def _estimate(value: float, resampled: Doubles) -> Estimate:
    low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
    return Estimate(float(value), min(low, float(value)), max(high, float(value)))


MOST_CYCLES = 10


def shortest_cycles(beats: Bools) -> list[list[int]]:
    """For each win that lies on a cycle, the shortest such cycle. The shortest come first."""
    if len(beats) < 3:
        return []
    from scipy.sparse import csgraph

    distances, before = csgraph.shortest_path(beats, unweighted=True, return_predecessors=True)
    found = set()
    for winner, loser in np.argwhere(beats & np.isfinite(distances.T)).tolist():
        cycle = [winner]
        while cycle[0] != loser:
            cycle.insert(0, int(before[loser, cycle[0]]))
        first = cycle.index(min(cycle))
        found.add((*cycle[first:], *cycle[:first]))
    return [list(cycle) for cycle in sorted(found, key=lambda c: (len(c), c))[:MOST_CYCLES]]
