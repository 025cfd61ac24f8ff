"""Chooses the matches of each iteration. A match is a set of rules and an opponent.

Each iteration draws anew, and a match's games stay paused until it is drawn again. Discarding them
would teach nothing where games are long, since no game would reach its reward.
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

# The table `varied` is a pool of this many sets of random rules.
_VARIED_POOL_SIZE = 64
# A set is replaced once it has ended one game in each lane, or each seat has decided this often.
_MAX_DECISIONS_PER_SEAT = 640
# Rules under which the learner wins less than this fraction of its fair share have more to teach,
# and stay for more games in each lane.
_LOSING_THRESHOLD = 0.97
_GAMES_PER_LANE_WHILE_LOSING = 8
# The key `short_games` applies to tables with a team of at least this many seats.
_LARGE_TEAM = 3


class MatchKey(NamedTuple):
    """Identifies a collector from one iteration to the next.

    Attributes:
        table: The table and its goal in mutants, such as "2v2 to 3", or else "varied".
        entry: The opponent's name, or for "varied" the index in the pool of random rules.
        repeat: How often the same match was drawn before in this iteration.
    """

    table: str
    entry: str
    repeat: int


class MatchSampler:
    """Draws matches by the weights in the keys `tables` and `opponents`.

    Attributes:
        collectors: The collector of every match that has been drawn so far.
    """

    def __init__(self, config: Config, agents: dict[str, Agent], rng: np.random.Generator) -> None:
        self._config = config
        self._settings = config.training
        self._agents = agents
        self._rng = rng
        self._rules_by_table = config.named_tables()
        self.collectors: dict[MatchKey, RolloutCollector] = {}

    def draw(self, count: int, snapshots: list[Weights]) -> list[MatchKey]:
        """Draw `count` matches, make sure that each has a collector, and return their keys.

        A match that is drawn twice gets two collectors. The opponent `past` plays one of the
        `snapshots`, which are earlier weights of the learner.
        """
        keys: list[MatchKey] = []
        opponents = self._settings.opponents
        for _ in range(count):
            # Without `tables`, the only table is that of the config's own rules.
            table = self._weighted_choice(self._settings.tables or {"": 1})
            if table == VARIED:
                entry = str(self._rng.integers(_VARIED_POOL_SIZE))
            else:
                rules = check_card_rules(
                    self._rules_by_table.get(table) or self._config.game_rules()
                )
                rules = self._maybe_shorten(rules)
                entry = self._weighted_choice(opponents)
                table = f"{table} to {rules.mutants_to_win}"
            repeat = sum((key.table, key.entry) == (table, entry) for key in keys)
            key = MatchKey(table, entry, repeat)
            collector = self.collectors.get(key)
            if table == VARIED and (collector is None or self._should_replace(collector)):
                rules = self._maybe_shorten(self._random_rules())
                opponent_name = self._weighted_choice(opponents)
                self.collectors[key] = self._make_collector(rules, opponent_name, snapshots)
            elif collector is None:
                self.collectors[key] = self._make_collector(rules, entry, snapshots)
            elif entry.lower() == PAST:
                collector.opponent = self._snapshot_agent(rules, snapshots)
            keys.append(key)
        return keys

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
        teamwork, and it carries over. Rules are left alone if shortening would make them held out.
        """
        probability = self._settings.short_games
        largest_team = np.bincount(rules.sides).max()
        if not probability or largest_team < _LARGE_TEAM or self._rng.random() >= probability:
            return rules
        short_rules = rules.model_copy(update={"mutants_to_win": 1})
        return rules if is_held_out(short_rules) else short_rules

    def _should_replace(self, collector: RolloutCollector) -> bool:
        """Return whether a set of random rules has been played for long enough."""
        decisions = collector.rollouts * self._settings.rollout_steps
        is_losing = collector.wins < _LOSING_THRESHOLD * collector.fair_share_wins
        games = _GAMES_PER_LANE_WHILE_LOSING if is_losing else 1
        return collector.games_per_lane >= games or decisions >= _MAX_DECISIONS_PER_SEAT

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
        """Return the named agent, or `heuristic` if it has no weights for these rules."""
        agent = agent_for_rules(self._config, self._agents, name, rules)
        return agent or baselines.baseline_factory("heuristic-v1", rules)(0)
