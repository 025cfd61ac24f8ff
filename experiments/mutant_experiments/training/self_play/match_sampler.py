"""Chooses the matchups of each iteration. A matchup is a set of rules and an opponent.

Each iteration draws anew, and a matchup's games stay paused until it is drawn again. Discarding
them would teach nothing where games are long, since no game would reach its reward.
"""

from typing import NamedTuple

import numpy as np

from mutant_agents import baselines
from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.networks.agent import Weights
from mutant_agents.scripted.agent import check_card_rules
from mutant_env import Agent, Rules, draw_rules, is_held_out
from mutant_env.deals import MAX_SEED
from mutant_env.parsing.model import normalize_keys
from mutant_experiments.config.configs import Config
from mutant_experiments.config.training import VARIED
from mutant_experiments.training.self_play.rollouts import RolloutCollector
from mutant_experiments.training.training_agents import PAST, SELF, agent_for_rules

# Stands for the config's own rules, if it lists no `tables`.
_CONFIG_TABLE = ""
# The table `varied` is a pool of this many sets of random rules.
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


class MatchupKey(NamedTuple):
    """Identifies a collector from one iteration to the next.

    Attributes:
        table: The table and its goal in mutants, such as "2v2 to 3", or else "varied".
        choice: The opponent's name, or for "varied" the index in the pool of random rules.
        repeat: How often the same matchup was drawn before in this iteration.
    """

    table: str
    choice: str | int
    repeat: int


class MatchSampler:
    """Draws matchups by the weights in the config's `tables` and `opponents`.

    Attributes:
        collectors: The collector of every matchup that has been drawn so far.
    """

    def __init__(self, config: Config, agents: dict[str, Agent], rng: np.random.Generator) -> None:
        self._config = config
        self._settings = config.training
        self._agents = agents
        self._rng = rng
        self._rules_by_table = config.named_tables()
        self.collectors: dict[MatchupKey, RolloutCollector] = {}

    def draw(self, count: int, snapshots: list[Weights]) -> list[MatchupKey]:
        """Draw `count` matchups, make sure that each has a collector, and return their keys.

        A matchup that is drawn twice gets two collectors. The opponent `past` plays one of the
        `snapshots`, which are earlier weights of the learner.
        """
        keys: list[MatchupKey] = []
        for _ in range(count):
            table = self._weighted_choice(self._settings.tables or {_CONFIG_TABLE: 1})
            if table == VARIED:
                keys.append(self._draw_varied(keys, snapshots))
            else:
                keys.append(self._draw_fixed(table, keys, snapshots))
        return keys

    def _draw_fixed(
        self, table: str, drawn: list[MatchupKey], snapshots: list[Weights]
    ) -> MatchupKey:
        """Draw an opponent for a table whose rules the config gives."""
        rules = check_card_rules(self._rules_by_table.get(table) or self._config.game_rules())
        rules = self._maybe_shorten(rules)
        opponent_name = self._weighted_choice(self._settings.opponents)
        key = _unused_key(f"{table} to {rules.mutants_to_win}", opponent_name, drawn)
        if key not in self.collectors:
            self.collectors[key] = self._make_collector(rules, opponent_name, snapshots)
        elif opponent_name.lower() == PAST:
            self.collectors[key].opponent = self._snapshot_agent(rules, snapshots)
        return key

    def _draw_varied(self, drawn: list[MatchupKey], snapshots: list[Weights]) -> MatchupKey:
        """Draw a place in the pool of random rules, and refill it if it is empty or used up."""
        key = _unused_key(VARIED, int(self._rng.integers(_VARIED_POOL_SIZE)), drawn)
        if key not in self.collectors or self._should_replace(self.collectors[key]):
            rules = self._maybe_shorten(self._random_rules())
            opponent_name = self._weighted_choice(self._settings.opponents)
            self.collectors[key] = self._make_collector(rules, opponent_name, snapshots)
        return key

    def _random_rules(self) -> Rules:
        """Draw two sets of random rules, and return the one with more players.

        Most draws have few players, and those are learnt soonest. Switches that the config sets
        keep their values.
        """
        seeds = self._rng.integers(MAX_SEED, size=2).tolist()
        pinned = normalize_keys(self._config.rules)
        if pinned.get("players") is None:
            pinned.pop("players", None)
        candidates = (draw_rules(seed, **pinned) for seed in seeds)
        return max(candidates, key=lambda rules: rules.players)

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

    def _make_collector(
        self, rules: Rules, opponent_name: str, snapshots: list[Weights]
    ) -> RolloutCollector:
        opponent = teacher = None
        if opponent_name.lower() == PAST:
            opponent = self._snapshot_agent(rules, snapshots)
        elif opponent_name.lower() != SELF:
            opponent = self._fixed_agent(opponent_name, rules)
        if self._settings.imitation_steps:
            teacher = self._fixed_agent(self._settings.teacher, rules)
        return RolloutCollector(rules, opponent, teacher, self._rng.spawn(1)[0])

    def _snapshot_agent(self, rules: Rules, snapshots: list[Weights]) -> Agent:
        return ExpertAgent(rules, snapshots[self._rng.integers(len(snapshots))])

    def _weighted_choice(self, mixture: dict[str, int]) -> str:
        weights = np.array(list(mixture.values()))
        return list(mixture)[self._rng.choice(len(weights), p=weights / weights.sum())]

    def _fixed_agent(self, name: str, rules: Rules) -> Agent:
        """Return the named agent, or `heuristic` if it has no weights for these rules.

        `ppo` plays only four tables under the printed rules, and `heuristic` is the strongest
        scripted agent that plays any.
        """
        agent = agent_for_rules(self._config, self._agents, name, rules)
        return agent or baselines.baseline_factory("heuristic-v1", rules)(0)


def _unused_key(table: str, choice: str | int, drawn: list[MatchupKey]) -> MatchupKey:
    repeat = sum((key.table, key.choice) == (table, choice) for key in drawn)
    return MatchupKey(table, choice, repeat)
