"""Who sits where in each game of a tournament."""

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from mutant_env.arrays import Bools, Ints
from mutant_env.deals import EVALUATION, check_seed, deal_numbers
from mutant_env.errors import InputError, check_integer

MAX_GAMES = 10**8
# With more possible line-ups than this, a sample of this many stands for them.
MAX_LINEUPS = 5000


@dataclass(frozen=True)
class Schedule:
    """Each deal goes to one line-up, which plays it once in each rotation through the sides.

    With at least as many agents as sides, a line-up holds different agents and scores them all.
    With fewer, it is one agent against a table of another, and scores only the lone agent.
    Games are numbered deal by deal.
    """

    sides: tuple[int, ...]
    agents: int
    deals: int
    seed: int
    pool: range = EVALUATION
    # Schedule agent 0 alone against a table of each other agent, however many there are.
    challenge: bool = False
    # In a challenge, agent 0 has only one seat of its side. One more agent, the last, has the rest.
    teammate: bool = False
    # In games. Small parts share slow games out among workers, and large ones are played faster.
    least_part: int = 8

    @classmethod
    def for_games(
        cls,
        sides: tuple[int, ...],
        agents: int,
        games: int,
        seed: int,
        pool: range = EVALUATION,
        challenge: bool = False,
    ) -> "Schedule":
        """At least `games` games: the last deal is played in full."""
        if agents < 2:
            raise InputError("a tournament needs at least two agents; one may be named twice")
        deals = math.ceil(check_integer("games", games, 1, MAX_GAMES) / (max(sides) + 1))
        schedule = cls(sides, agents, deals, check_seed(seed), pool, challenge)
        played = schedule.lineups[:deals]
        if len(np.unique(played if challenge else played[:, schedule.scored])) < agents:
            enough = len(schedule.lineups) * schedule.rotations
            raise InputError(f"{games} games leave an agent out; {enough} let all line-ups play")
        return schedule

    @property
    def rotations(self) -> int:
        return max(self.sides) + 1

    @property
    def games(self) -> int:
        return self.deals * self.rotations

    @property
    def against_tables(self) -> bool:
        return self.challenge or self.agents < self.rotations

    @property
    def scored(self) -> Bools:
        """For each place in a line-up, whether its agent's results count."""
        return np.arange(self.rotations) < (1 if self.against_tables else self.rotations)

    @functools.cached_property
    def lineups(self) -> Ints:
        """One row a line-up, one agent a place. Deals go to the rows in turn."""
        places, generator = self.rotations, np.random.default_rng(self.seed)
        if self.against_tables:
            pairs = itertools.permutations(range(self.agents), 2)
            rows = [(a, *[b] * (places - 1)) for a, b in pairs if a == 0 or not self.challenge]
            return np.array(rows) if self.challenge else generator.permutation(rows)
        if math.perm(self.agents, places) // places > MAX_LINEUPS:
            everyone = np.tile(np.arange(self.agents), (MAX_LINEUPS, 1))
            return generator.permuted(everyone, axis=1)[:, :places]
        # Rotation moves the first agent round the table, so only the others' order must vary.
        groups = itertools.combinations(range(self.agents), places)
        return generator.permutation(
            [(group[0], *rest) for group in groups for rest in itertools.permutations(group[1:])]
        )

    @property
    def places_of_sides(self) -> Ints:
        """For each rotation and side, the place in the line-up that sits there."""
        turns = np.arange(self.rotations)
        return np.asarray((turns - turns[:, None]) % self.rotations)

    def deal_numbers(self, games: Ints) -> Ints:
        return deal_numbers(self.pool, self.seed, games // self.rotations)

    def lineup_indices(self, games: Ints) -> Ints:
        return games // self.rotations % len(self.lineups)

    def seating(self, games: Ints) -> Ints:
        """For each game and seat, the agent that sits there."""
        places = self.places_of_sides[:, self.sides][games % self.rotations]
        seating = self.lineups[self.lineup_indices(games)[:, None], places]
        if self.teammate:
            # With each deal of a line-up, the agent moves on to its side's next seat.
            own, lap = seating == 0, games // self.rotations // len(self.lineups)
            seating[own & (own.cumsum(axis=1) - 1 != (lap % own.sum(axis=1))[:, None])] = (
                self.agents
            )
        return seating


class SelfPlaySchedule(Schedule):
    """One agent in every seat, so each deal is played once."""

    @property
    def games(self) -> int:
        return self.deals

    @functools.cached_property
    def lineups(self) -> Ints:
        return np.zeros((1, self.rotations), np.int64)

    def deal_numbers(self, games: Ints) -> Ints:
        return deal_numbers(self.pool, self.seed, games)
