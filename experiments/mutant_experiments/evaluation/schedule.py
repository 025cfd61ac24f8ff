"""Who sits where in each game of a tournament."""

import functools
import itertools
import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mutant_env.arrays import Bools, Ints
from mutant_env.deals import EVALUATION, check_seed, deal_numbers
from mutant_env.errors import InputError, advice, check_integer, option

MAX_GAMES = 10**8
# With more possible line-ups than this, a sample of this many stands for them.
MAX_LINEUPS = 5000


@dataclass(frozen=True)
class Schedule:
    """The deal and the seating of every game of a contest.

    Each deal goes to one line-up, which plays it once in each rotation through the sides. With at
    least as many agents as sides, a line-up holds different agents and scores them all. With fewer,
    it is one agent against a table of another, and scores only the lone agent. Games are numbered
    deal by deal.

    Attributes:
        sides: The side of each seat.
        agents: The number of agents, not counting a teammate.
        deals: The number of deals.
        seed: Picks the deals and the order of the line-ups.
        pool: The range of deal numbers to pick from.
        challenge: Whether agent 0 plays alone against a table of each other agent, however many
            there are.
        teammate: Whether, in a challenge, agent 0 has only one seat of its side. One more agent,
            the last, has the rest.
        min_part_size: The fewest games in a part. Small parts share slow games out among workers,
            and large ones are played faster.
    """

    sides: tuple[int, ...]
    agents: int
    deals: int
    seed: int
    pool: range = EVALUATION
    challenge: bool = False
    teammate: bool = False
    min_part_size: int = 8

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
        """Return a schedule of at least `games` games, since the last deal is played in full.

        Raises:
            InputError: There are fewer than two agents, or too few games for all of them to play.
        """
        if agents < 2:
            raise InputError("a tournament needs at least two agents; one may be named twice")
        deals = math.ceil(check_integer("games", games, 1, MAX_GAMES) / (max(sides) + 1))
        schedule = cls(sides, agents, deals, check_seed(seed), pool, challenge)
        used_lineups = schedule.lineups[:deals]
        if len(np.unique(used_lineups if challenge else used_lineups[:, schedule.scored])) < agents:
            games_needed = len(schedule.lineups) * schedule.rotations
            raise InputError(
                f"{games} games leave an agent out; {games_needed} let all line-ups play"
            )
        return schedule

    @property
    def rotations(self) -> int:
        """How many times each deal is played, which is the number of sides."""
        return max(self.sides) + 1

    @property
    def games(self) -> int:
        """The number of games."""
        return self.deals * self.rotations

    @property
    def against_tables(self) -> bool:
        """Whether each line-up is one agent against a table of another."""
        return self.challenge or self.agents < self.rotations

    @property
    def scored(self) -> Bools:
        """For each place in a line-up, whether its agent's results count."""
        return np.arange(self.rotations) < (1 if self.against_tables else self.rotations)

    @functools.cached_property
    def lineups(self) -> Ints:
        """The agent in each place, of shape (line-ups, sides). Deals go to the rows in turn."""
        places = self.rotations
        rng = np.random.default_rng(self.seed)
        if self.against_tables:
            pairs = itertools.permutations(range(self.agents), 2)
            rows = [(a, *[b] * (places - 1)) for a, b in pairs if a == 0 or not self.challenge]
            return np.array(rows) if self.challenge else rng.permutation(rows)
        if math.perm(self.agents, places) // places > MAX_LINEUPS:
            everyone = np.tile(np.arange(self.agents), (MAX_LINEUPS, 1))
            return rng.permuted(everyone, axis=1)[:, :places]
        # Rotation moves the first agent round the table, so only the others' order must vary.
        groups = itertools.combinations(range(self.agents), places)
        return rng.permutation(
            [(group[0], *rest) for group in groups for rest in itertools.permutations(group[1:])]
        )

    @property
    def places_of_sides(self) -> Ints:
        """For each rotation and side, the place in the line-up that sits there."""
        turns = np.arange(self.rotations)
        return np.asarray((turns - turns[:, None]) % self.rotations)

    def deal_numbers(self, games: Ints) -> Ints:
        """Return the deal of each of these games."""
        return deal_numbers(self.pool, self.seed, games // self.rotations)

    def lineup_indices(self, games: Ints) -> Ints:
        """Return the row of `lineups` that plays each of these games."""
        return games // self.rotations % len(self.lineups)

    def seating(self, games: Ints) -> Ints:
        """Return the index of the agent in each seat, with shape (games, seats)."""
        places = self.places_of_sides[:, self.sides][games % self.rotations]
        seating = self.lineups[self.lineup_indices(games)[:, None], places]
        teammates = self._teammates(games)
        if teammates is None:
            return seating
        # The first agent keeps one seat of its side: with each deal of a line-up, the next one.
        on_side = places == 0
        times_played = games // self.rotations // len(self.lineups)
        agent_position = times_played % on_side.sum(axis=1)
        position_on_side = on_side.cumsum(axis=1) - 1
        is_teammate = on_side & (position_on_side != agent_position[:, None])
        return np.where(is_teammate, teammates[:, None], seating)

    def _teammates(self, games: Ints) -> Ints | None:
        """Return for each game the teammate of its line-up's first agent, if it has one."""
        return np.full(len(games), self.agents) if self.teammate else None


class MixedTeamSchedule(Schedule):
    """A schedule in which each team of two agents plays against a table of each agent.

    A team is an agent in one seat of a side, and a teammate in the others. The two may be the same.
    """

    @classmethod
    def covering(cls, sides: tuple[int, ...], agents: int, games: int, seed: int) -> Self:
        """Return a schedule of at least `games` games, with equally many for every line-up.

        Raises:
            InputError: A side has only one seat, or there are too few games for all line-ups.
        """
        team_sizes = np.bincount(sides).tolist()
        if min(team_sizes) < 2:
            teams = advice(command="--set teams=2v2", python='Rules(teams="2v2")')
            raise InputError(
                f"{option('mixed_teams')} needs at least two seats on every side, as with {teams}"
            )
        # In a cycle, every line-up plays with its agent in each seat equally often.
        schedule = cls(sides, agents, 0, check_seed(seed))
        deals_per_cycle = len(schedule.lineups) * math.lcm(*team_sizes)
        games_per_cycle = deals_per_cycle * schedule.rotations
        if check_integer("games", games, 1, MAX_GAMES) < games_per_cycle:
            raise InputError(
                f"{games} games are too few for all teams to meet all opponents in every seat; "
                f"that takes {option('games', str(games_per_cycle))}"
            )
        return replace(schedule, deals=math.ceil(games / games_per_cycle) * deals_per_cycle)

    @property
    def against_tables(self) -> bool:
        """Whether each line-up is one side against a table of one agent, which it always is."""
        return True

    @functools.cached_property
    def teams(self) -> Ints:
        """The agent and the teammate of each team, of shape (teams, 2).

        Where every side has two seats, their order makes no other team, and only one is played.
        """
        agents = range(self.agents)
        if np.bincount(self.sides).max() == 2:
            return np.array(list(itertools.combinations_with_replacement(agents, 2)))
        return np.array(list(itertools.product(agents, repeat=2)))

    @functools.cached_property
    def lineups(self) -> Ints:
        """Each team's agent against each opponent, team by team, of shape (line-ups, sides)."""
        agents = self.teams[:, 0].repeat(self.agents)
        opponents = np.tile(np.arange(self.agents), len(self.teams))
        return np.column_stack([agents, *[opponents] * (self.rotations - 1)])

    def _teammates(self, games: Ints) -> Ints:
        return self.teams[:, 1][self.lineup_indices(games) // self.agents]


class SelfPlaySchedule(Schedule):
    """A schedule with one agent in every seat, so that each deal is played once."""

    @property
    def games(self) -> int:
        """The number of games, which is one a deal."""
        return self.deals

    @functools.cached_property
    def lineups(self) -> Ints:
        """The only line-up, with agent 0 in every place."""
        return np.zeros((1, self.rotations), np.int64)

    def deal_numbers(self, games: Ints) -> Ints:
        """Return the deal of each of these games."""
        return deal_numbers(self.pool, self.seed, games)
