"""The matches of a played game: its table on fresh deals, with an agent in the people's seats."""

import dataclasses
import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mutant_agents import baselines
from mutant_agents.loading.specs import AgentSpec
from mutant_env import InputError, Rules
from mutant_env.arrays import Bools, Ints, Records
from mutant_env.deals import EVALUATION, MAX_SEED, TRAINING, deal_numbers
from mutant_env.protocol import GameRules
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import load_entrants
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.studies.balance.running.runner import StudyRunner
from mutant_experiments.studies.explain.people.counting import count_games, record_dtype
from mutant_experiments.studies.explain.people.played import PlayedGame

# The test is valid with any number of matches, but with fewer it would miss more.
MIN_MATCHES = 4
_DEFAULT_GAMES = 4000
# The moves that take up to half a minute on one core: in the card game, and in a game in Python.
_CARD_MOVES, _PYTHON_MOVES = 2_000_000, 45_000
_CARD_PART, _PYTHON_PART = 500, 16
_TRIAL_GAMES = 4


@dataclass(frozen=True)
class RuleSet:
    """The played games of one set of rules, and the agents that play their matches.

    Attributes:
        games: The played games.
        agents: First the agent that takes the people's seats, and then the other seats' baselines.
        lineups: For each game, the index of the agent in each seat.
        replaced: The names of the agents at those tables whose seats the first agent takes too.
        refusal: Why the agent that the user named does not play these rules, if it does not.
    """

    games: list[PlayedGame]
    agents: list[AgentSpec]
    lineups: list[list[int]]
    replaced: list[str]
    refusal: str | None

    @classmethod
    def seat_agents(cls, games: list[PlayedGame], agent: Any) -> Self:
        """Load the agents for some games of one set of rules. `agent` is the user's, or None.

        An opponent keeps its seat if it is a baseline that does not search. A search would take
        too long, and a folder of games may not make us load anyone's code.
        """
        rules, refusal = games[0].rules, None
        name = "expert" if "expert" in baselines.names(rules.game) else "heuristic"
        default = (name, baselines.newest_version(name, rules.game))
        try:
            agents = load_entrants([default if agent is None else agent], rules)
        except InputError as error:
            if agent is None:
                raise
            agents, refusal = load_entrants([default], rules), str(error)
        lineups, replaced = [], []
        for game in games:
            lineups.append([0] * rules.players)
            for seat, source in game.sources.items():
                index = _seat_opponent(source, rules, agents)
                if index is None:
                    replaced.append(game.replay.agents[seat])
                else:
                    lineups[-1][seat] = index
        return cls(games, agents, lineups, list(dict.fromkeys(replaced)), refusal)

    @property
    def rules(self) -> GameRules:
        """The rules of all its games."""
        return self.games[0].rules

    @property
    def agent(self) -> AgentSpec:
        """The agent that takes the people's seats."""
        return self.agents[0]

    @functools.cached_property
    def units(self) -> list[int]:
        """For each game, the index of the first with its deal. Such games are not independent."""
        first: dict[int, int] = {}
        return [first.setdefault(game.replay.deal, index) for index, game in enumerate(self.games)]

    def with_matches(self, matches: Records) -> Records:
        """Count the played games, and return a row for each: its record, and then its matches'."""
        real = count_games(
            self.rules,
            [game.replay.deal for game in self.games],
            [game.actions for game in self.games],
            [game.by_person for game in self.games],
        )
        return np.concatenate([real[:, None], matches.reshape(len(real), -1)], axis=1)

    def contest(self, matches: int, seed: int, pool: range) -> "MatchContest":
        """Make the contest that plays so many matches of each game."""
        schedule = MatchSchedule(
            self.rules.sides,
            len(self.agents),
            matches,
            seed,
            pool,
            tables=np.array(self.lineups),
            units=np.array(self.units),
        )
        counted = [game.by_person for game in self.games]
        return MatchContest(self.rules, schedule, self.agents, counted=counted)


def _seat_opponent(source: str, rules: GameRules, agents: list[AgentSpec]) -> int | None:
    """Return an opponent's index in `agents`, to which it is added if it is a fast baseline."""
    baseline = baselines.versioned_name(source, rules.game)
    sources = [agent.source for agent in agents]
    if (baseline or source) in sources:
        return sources.index(baseline or source)
    if not baseline or baselines.uses_search(baseline):
        return None
    try:
        agents += load_entrants([baseline], rules)
    except InputError:
        return None
    return len(agents) - 1


@dataclass(frozen=True, kw_only=True)
class MatchSchedule(Schedule):
    """A schedule in which each of some tables plays `deals` games, one table after another.

    Attributes:
        tables: The agent in each seat, of shape (tables, seats).
        units: A number for each table. Tables with the same number get the same deals.
    """

    tables: Ints
    units: Ints

    @property
    def games(self) -> int:
        """The number of games."""
        return self.deals * len(self.tables)

    def deal_numbers(self, games: Ints) -> Ints:
        """Return the deal of each of these games."""
        tables, matches = np.divmod(games, self.deals)
        return deal_numbers(self.pool, self.seed, self.units[tables] * self.deals + matches)

    def seating(self, games: Ints) -> Ints:
        """Return the index of the agent in each seat, with shape (games, seats)."""
        return np.asarray(self.tables[games // self.deals])


@dataclass(frozen=True, kw_only=True)
class MatchContest(Contest):
    """A contest of a `MatchSchedule`, whose records have the habits of the people's seats."""

    # The `by_person` of each played game.
    counted: Sequence[Bools]

    @functools.cached_property
    def parts(self) -> list[range]:
        """The games of each batch."""
        games = self.schedule.games
        size = _CARD_PART if isinstance(self.rules, Rules) else _PYTHON_PART
        return [range(start, min(start + size, games)) for start in range(0, games, size)]

    @property
    def outcome_dtype(self) -> np.dtype[np.void]:
        """The record type, with a field for each count."""
        return record_dtype(self.rules)

    def play(self, part: int) -> Records:
        """Play one batch of games, and count them as the people's are counted."""
        games = self.parts[part]
        actions: dict[int, list[int]] = {game: [] for game in games}
        self.play_games(games, part, actions)
        return count_games(
            self.rules,
            self.schedule.deal_numbers(np.array(games)).tolist(),
            list(actions.values()),
            [self.counted[game // self.schedule.deals] for game in games],
        )


def play_matches(
    rule_sets: Sequence[RuleSet], games: int | None, runner: StudyRunner
) -> list[Records]:
    """Play the matches, and return each rule set's records, as `RuleSet.with_matches` does.

    Args:
        rule_sets: The played games.
        games: The number of matches in all. With None, a trial says how many fit the time.
        runner: Plays and stores them.
    """
    played = sum(len(each.games) for each in rule_sets)
    totals = [games] * len(rule_sets) if games else _games_within_budget(rule_sets, runner)
    contests = [
        rule_set.contest(
            max(math.ceil(total / played), MIN_MATCHES),
            (runner.seed + number) % MAX_SEED,
            EVALUATION,
        )
        for number, (rule_set, total) in enumerate(zip(rule_sets, totals, strict=True))
    ]
    return [
        rule_set.with_matches(records)
        for rule_set, records in zip(rule_sets, runner.play_stage("matches", contests), strict=True)
    ]


def _games_within_budget(rule_sets: Sequence[RuleSet], runner: StudyRunner) -> list[int]:
    """For each rule set, say how many games would fit the time if it were the only one."""
    trials = []
    for rule_set in rule_sets:
        first = dataclasses.replace(
            rule_set, games=rule_set.games[:_TRIAL_GAMES], lineups=rule_set.lineups[:_TRIAL_GAMES]
        )
        trials.append(first.contest(_TRIAL_GAMES // len(first.games), runner.seed, TRAINING))
    totals = []
    for rule_set, records in zip(rule_sets, runner.play_stage("trial", trials), strict=True):
        moves = _CARD_MOVES if isinstance(rule_set.rules, Rules) else _PYTHON_MOVES
        totals.append(min(int(moves / max(records["decisions"].mean(), 1)), _DEFAULT_GAMES))
    return totals
