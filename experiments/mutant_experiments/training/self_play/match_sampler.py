"""Chooses the matchups of each iteration. A matchup is a set of rules and an opponent.

`FixedMatchups` plays all of them every time. `RandomMatchups` draws some, for a network that trains
at more tables than one iteration has room for.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mutant_agents import baselines
from mutant_agents.expert.table_kinds import table_kind
from mutant_agents.networks.agent import NetworkAgent, Weights
from mutant_agents.scripted.agent import check_card_rules
from mutant_env import Agent, InputError, Rules, draw_rules, is_held_out
from mutant_env.deals import MAX_SEED
from mutant_env.mutants.constants import CARD_LETTERS
from mutant_env.parsing.model import normalize_keys
from mutant_env.protocol import GameRules
from mutant_experiments.config.configs import Config
from mutant_experiments.config.training import DRAWN_TABLES, EDITIONS, PAST, SELF
from mutant_experiments.training.self_play.rollouts import RolloutCollector
from mutant_experiments.training.training_agents import agent_for_rules

# Stands for the config's own rules, if it lists no `tables`.
_CONFIG_TABLE = ""
# A randomly drawn matchup has this many seats over all of its lanes. With more players it has fewer
# lanes and plays more moves, so that each seat decides as often.
_SEATS_PER_MATCHUP = 512
# Where only one matchup is possible, many draws add no variety, and larger batches are faster.
_SEATS_PER_ONLY_MATCHUP = 2048
# Each of the tables `varied` and `editions` is a pool of this many sets of random rules.
_VARIED_POOL_SIZE = 64
# A set is replaced once it has ended one game in each lane, or each seat has decided this often.
_MAX_DECISIONS_PER_SEAT = 640
# Rules under which the learner wins less than this fraction of its fair share have more to teach,
# and stay for more games in each lane. A fair share is 1 / side_count of the games. Where the
# learner holds every seat, it falls short only by leaving games unfinished.
_LOSING_THRESHOLD = 0.97
_GAMES_PER_LANE_WHILE_LOSING = 8
# The key `short_games` applies to tables with a team of at least this many seats.
_LARGE_TEAM = 3
# About one draw in ten has the rarest kind of table, so this many fail only if none can have it.
_MAX_DRAWS_FOR_A_TABLE_KIND = 300
# For the kind "changed-beats": how many cards are drawn anew, and which walls each then fells.
_CHANGED_CARD_CHANCES = {1: 0.6, 2: 0.2, 3: 0.2}
_WEIGHT_OF_WALLS_FELLED = {"": 3, "H": 5, "G": 5, "F": 5, "HG": 3, "HF": 3, "GF": 3, "HGF": 1}


class MatchupKey(NamedTuple):
    """Identifies a collector from one iteration to the next.

    Attributes:
        table: The table, perhaps with its goal in mutants, as in "2v2 to 3". Or a drawn table.
        choice: The opponent's name, or for a drawn table the index in its pool of random rules.
        repeat: How often the same matchup was drawn before in this iteration.
    """

    table: str
    choice: str | int
    repeat: int


class MatchSampler(ABC):
    """Picks matchups by the weights in the config's `tables` and `opponents`.

    Args:
        config: The config of the current stage.
        agents: The agents that it names.
        make_agent: Makes an agent from the learner's weights, for the opponent `past`.
        rng: The source of all choices, and of the collectors' own generators.

    Attributes:
        collectors: The collector of every matchup that has been picked so far.
    """

    def __init__(
        self,
        config: Config,
        agents: dict[str, Agent],
        make_agent: Callable[[GameRules, Weights], NetworkAgent],
        rng: np.random.Generator,
    ) -> None:
        self._config = config
        self._settings = config.training
        self._agents = agents
        self._make_agent = make_agent
        self._rng = rng
        self._table_weights = self._settings.tables or {_CONFIG_TABLE: 1}
        self._rules_by_table = config.named_tables() | {_CONFIG_TABLE: config.game_rules()}
        self.collectors: dict[MatchupKey, RolloutCollector] = {}

    @abstractmethod
    def draw(self, snapshots: list[Weights]) -> list[MatchupKey]:
        """Pick an iteration's matchups, make sure that each has a collector, and return their keys.

        The opponent `past` plays one of the `snapshots`, which are earlier weights of the learner.
        """

    def _make_collector(
        self, rules: GameRules, opponent_name: str, snapshots: list[Weights], lanes: int, moves: int
    ) -> RolloutCollector:
        opponent: Agent | None = None
        if opponent_name.lower() == PAST:
            opponent = self._make_agent(rules, self._random_snapshot(snapshots))
        elif opponent_name.lower() != SELF:
            opponent = self._fixed_agent(opponent_name, rules)
        teacher = None
        if self._settings.imitation_steps:
            teacher = self._fixed_agent(self._settings.teacher, rules)
        rng, seating = self._rng.spawn(1)[0], self._settings.seating
        return RolloutCollector(rules, opponent, teacher, rng, lanes, moves, seating)

    def _refresh_past(self, key: MatchupKey, snapshots: list[Weights]) -> None:
        """If the opponent is `past`, give it another snapshot. It keeps its memory of the games."""
        if str(key.choice).lower() == PAST:
            opponent = self.collectors[key].opponent
            assert isinstance(opponent, NetworkAgent)
            opponent.set_weights(self._random_snapshot(snapshots))

    def _random_snapshot(self, snapshots: list[Weights]) -> Weights:
        return snapshots[int(self._rng.integers(len(snapshots)))]

    def _fixed_agent(self, name: str, rules: GameRules) -> Agent:
        """Return the named agent, or `heuristic` if it has no weights for these rules.

        `ppo` plays only four tables under the printed rules, and `heuristic` is the strongest
        scripted agent that plays any.
        """
        agent = agent_for_rules(self._config, self._agents, name, rules)
        return agent or baselines.baseline_factory("heuristic-v1", rules)(0)


class FixedMatchups(MatchSampler):
    """Plays every table against every opponent in each iteration, with lanes by weight."""

    def draw(self, snapshots: list[Weights]) -> list[MatchupKey]:
        """Return the keys of all matchups."""
        settings = self._settings
        total_weight = sum(self._table_weights.values()) * sum(settings.opponents.values())
        for table, table_weight in self._table_weights.items():
            for name, weight in settings.opponents.items():
                key = MatchupKey(table, name, 0)
                if key in self.collectors:
                    self._refresh_past(key, snapshots)
                    continue
                lanes = max(settings.lanes * table_weight * weight // total_weight, 1)
                self.collectors[key] = self._make_collector(
                    self._rules_by_table[table], name, snapshots, lanes, settings.rollout_steps
                )
        return list(self.collectors)


class RandomMatchups(MatchSampler):
    """Draws each iteration's matchups anew, at any tables of the card game and under random rules.

    A matchup's games stay paused until it is drawn again. Discarding them would teach nothing where
    games are long, since no game would reach its reward.
    """

    def draw(self, snapshots: list[Weights]) -> list[MatchupKey]:
        """Draw matchups, and return their keys. One that is drawn twice gets two collectors."""
        keys: list[MatchupKey] = []
        # `training.lanes` is a budget of 2 × lanes seats, which is split among the matchups.
        count = max(2 * self._settings.lanes // self._seats_per_matchup(), 1)
        for _ in range(count):
            table = self._weighted_choice(self._table_weights)
            if table in DRAWN_TABLES:
                keys.append(self._draw_varied(table, keys, snapshots))
            else:
                keys.append(self._draw_fixed(table, keys, snapshots))
        return keys

    def _draw_fixed(
        self, table: str, drawn: list[MatchupKey], snapshots: list[Weights]
    ) -> MatchupKey:
        """Draw an opponent for a table whose rules the config gives."""
        rules = check_card_rules(self._rules_by_table[table])
        rules = self._maybe_shorten(rules)
        opponent_name = self._weighted_choice(self._settings.opponents)
        key = _unused_key(f"{table} to {rules.mutants_to_win}", opponent_name, drawn)
        if key not in self.collectors:
            self.collectors[key] = self._sized_collector(rules, opponent_name, snapshots)
        else:
            self._refresh_past(key, snapshots)
        return key

    def _draw_varied(
        self, table: str, drawn: list[MatchupKey], snapshots: list[Weights]
    ) -> MatchupKey:
        """Draw a place in the pool of random rules, and refill it if it is empty or used up."""
        key = _unused_key(table, int(self._rng.integers(_VARIED_POOL_SIZE)), drawn)
        if key not in self.collectors or self._should_replace(self.collectors[key]):
            rules = self._maybe_shorten(self._random_rules(editions=table == EDITIONS))
            opponent_name = self._weighted_choice(self._settings.opponents)
            self.collectors[key] = self._sized_collector(rules, opponent_name, snapshots)
        return key

    def _random_rules(self, editions: bool) -> Rules:
        """Draw a set of random rules. Switches that the config sets keep their values.

        Most draws have few players, and those are learnt soonest, so of two draws the one with more
        players is taken. An edition takes one draw, since effects are easiest to learn with few.
        """
        pinned = normalize_keys(self._config.rules)
        if pinned.get("players") is None:
            pinned.pop("players", None)
        kind = self._settings.table_kind
        draws_beats = kind == "changed-beats" and "beats" not in pinned
        for _ in range(_MAX_DRAWS_FOR_A_TABLE_KIND):
            if draws_beats:
                pinned["beats"] = self._random_beats()
            # Within one kind of table, there is no need to favour the larger ones.
            seeds = self._rng.integers(MAX_SEED, size=1 if editions or kind else 2).tolist()
            candidates = (draw_rules(seed, editions=editions, **pinned) for seed in seeds)
            rules = max(candidates, key=lambda rules: rules.players)
            if kind in (None, table_kind(rules)):
                return rules
        raise InputError(
            f"the rules allow no table of the kind {kind}; change table_kind, or leave players, "
            "teams and beats out of the rules"
        )

    def _random_beats(self) -> dict[str, str]:
        """Draw new walls for some cards to fell. `draw_rules` would only ever change one card."""
        count = self._rng.choice(list(_CHANGED_CARD_CHANCES), p=[*_CHANGED_CARD_CHANCES.values()])
        cards = self._rng.choice(list(CARD_LETTERS), count, replace=False).tolist()
        return {card: self._weighted_choice(_WEIGHT_OF_WALLS_FELLED) for card in cards}

    def _maybe_shorten(self, rules: Rules) -> Rules:
        """Sometimes lower the goal to one mutant for tables with large teams.

        Large teams play so long that a win says little about any move. Short games teach the same
        teamwork, and it carries over. Rules are left alone if shortening would turn them into
        held-out rules, which are reserved for testing generalisation.
        """
        probability = self._settings.short_games
        largest_team = np.bincount(rules.sides).max()
        if not probability or largest_team < _LARGE_TEAM or self._rng.random() >= probability:
            return rules
        short_rules = rules.model_copy(update={"mutants_to_win": 1})
        return rules if is_held_out(short_rules) else short_rules

    def _should_replace(self, collector: RolloutCollector) -> bool:
        """Return whether a set of random rules has been played for long enough."""
        decisions_per_seat = collector.rollouts * self._settings.rollout_steps
        is_losing = collector.wins < _LOSING_THRESHOLD * collector.fair_share_wins
        games = _GAMES_PER_LANE_WHILE_LOSING if is_losing else 1
        return collector.games_per_lane >= games or decisions_per_seat >= _MAX_DECISIONS_PER_SEAT

    def _seats_per_matchup(self) -> int:
        settings = self._settings
        has_variety = settings.tables or settings.short_games or len(settings.opponents) > 1
        if has_variety or 2 * settings.lanes % _SEATS_PER_ONLY_MATCHUP:
            return _SEATS_PER_MATCHUP
        return _SEATS_PER_ONLY_MATCHUP

    def _sized_collector(
        self, rules: Rules, opponent_name: str, snapshots: list[Weights]
    ) -> RolloutCollector:
        lanes = self._seats_per_matchup() // rules.players
        if opponent_name.lower() != SELF:
            # The learner may hold as few as 1 / side_count of the seats, and should decide as often
            # as in pure self-play. The cap bounds the time that the opponent's moves take.
            lanes *= min(rules.side_count, 3)
        moves = self._settings.rollout_steps * rules.players
        return self._make_collector(rules, opponent_name, snapshots, lanes, moves)

    def _weighted_choice(self, mixture: dict[str, int]) -> str:
        weights = np.array(list(mixture.values()))
        return list(mixture)[self._rng.choice(len(weights), p=weights / weights.sum())]


def _unused_key(table: str, choice: str | int, drawn: list[MatchupKey]) -> MatchupKey:
    repeat = sum((key.table, key.choice) == (table, choice) for key in drawn)
    return MatchupKey(table, choice, repeat)
