"""Which tables an update plays at.

Each update draws anew, and a table waits in mid-game until it is drawn again. Tables that came and
went would teach nothing where games are long, since no game would reach its reward.
"""

import functools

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
from mutant_experiments.training.training_agents import PAST, SELF, agent_at

# How many sets of drawn rules are in play at a time.
_VARIED_TABLES = 64
# One gives way once it has ended a game in each lane, or each seat has decided this often.
_MOST_DECISIONS = 640
# But rules under which the learner wins less than this part of a fair share have more to teach,
# and stay for up to this many games in each lane.
_LOSING, _GAMES_WHILE_LOSING = 0.97, 8
_LARGE_TEAM = 3

Place = tuple[str, str, int]


class MatchSampler:
    def __init__(
        self, config: Config, agents: dict[str, Agent], generator: np.random.Generator
    ) -> None:
        self._config, self._settings, self._generator = config, config.training, generator
        self._named = config.named_tables()
        self._agent = functools.partial(agent_at, config, agents)
        # By the table's name and goal, and the name of its opponent or its number among the varied.
        self.tables: dict[Place, RolloutCollector] = {}

    def draw(self, count: int, snapshots: list[Weights]) -> list[Place]:
        """The places of this many tables. A table that is drawn again gets a twin."""
        places: list[Place] = []
        opponents = self._settings.opponents
        for _ in range(count):
            name = self._pick(self._settings.tables or {"": 1})
            if name == VARIED:
                which = str(self._generator.integers(_VARIED_TABLES))
            else:
                rules = check_card_rules(self._named.get(name) or self._config.game_rules())
                rules, which = self._shortened(rules), self._pick(opponents)
                name = f"{name} to {rules.mutants_to_win}"
            place = name, which, sum(each[:2] == (name, which) for each in places)
            table = self.tables.get(place)
            if name == VARIED and (table is None or self._is_spent(table)):
                rules = self._shortened(self._drawn_rules())
                self.tables[place] = self._table(rules, self._pick(opponents), snapshots)
            elif table is None:
                self.tables[place] = self._table(rules, which, snapshots)
            elif which.lower() == PAST:
                table.opponent = self._past(rules, snapshots)
            places.append(place)
        return places

    def _drawn_rules(self) -> Rules:
        """The larger table of two. Most draws are small, and those are learnt soonest."""
        seeds = self._generator.integers(MAX_SEED, size=2).tolist()
        pinned = normalize_keys(self._config.rules)
        if pinned.get("players") is None:
            pinned.pop("players", None)
        drawn = (draw_rules(seed, **pinned) for seed in seeds)
        return max(drawn, key=lambda rules: rules.players)

    def _shortened(self, rules: Rules) -> Rules:
        """Large teams play so long that a win says little about any move. Short games teach the
        same teamwork, and it carries over."""
        share, largest = self._settings.short_games, np.bincount(rules.sides).max()
        if not share or largest < _LARGE_TEAM or self._generator.random() >= share:
            return rules
        short = rules.model_copy(update={"mutants_to_win": 1})
        return rules if is_held_out(short) else short

    def _is_spent(self, table: RolloutCollector) -> bool:
        decisions = table.rollouts * self._settings.rollout_steps
        games = _GAMES_WHILE_LOSING if table.won < _LOSING * table.due else 1
        return table.games_a_lane >= games or decisions >= _MOST_DECISIONS

    def _table(self, rules: Rules, name: str, snapshots: list[Weights]) -> RolloutCollector:
        opponent = teacher = None
        if name.lower() == PAST:
            opponent = self._past(rules, snapshots)
        elif name.lower() != SELF:
            opponent = self._agent(name, rules) or self._stand_in(rules)
        if self._settings.imitation_steps:
            teacher = self._agent(self._settings.teacher, rules) or self._stand_in(rules)
        return RolloutCollector(rules, opponent, teacher, self._generator.spawn(1)[0])

    def _past(self, rules: Rules, snapshots: list[Weights]) -> Agent:
        return ExpertAgent(rules, snapshots[self._generator.integers(len(snapshots))])

    def _pick(self, mixture: dict[str, int]) -> str:
        weights = np.array(list(mixture.values()))
        return list(mixture)[self._generator.choice(len(weights), p=weights / weights.sum())]

    def _stand_in(self, rules: Rules) -> Agent:
        """For an agent that cannot play these rules."""
        return baselines.baseline_factory("heuristic-v1", rules)(0)
