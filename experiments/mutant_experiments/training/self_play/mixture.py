"""Drawing the rules and the opponent of each new table."""

import functools

import numpy as np

from mutant_agents import baselines
from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.network import Weights
from mutant_agents.scripted.agent import card_rules
from mutant_env import Agent, Rules, draw_rules
from mutant_env.deals import MAX_SEED
from mutant_experiments.config.configs import Config
from mutant_experiments.config.training import VARIED
from mutant_experiments.training.casts import PAST, SELF, agent_at
from mutant_experiments.training.self_play.tables import Table

# How many of each seat's decisions a table lasts: a few games.
_DECISIONS = range(160, 320)
# With two sides, self-play mends weaknesses. With more, the copies learn to hold each other down,
# and then lose to players who race. So the learner meets itself this much more at two sides.
_SELF_AT_TWO_SIDES = 3


class Mixture:
    def __init__(
        self, config: Config, agents: dict[str, Agent], generator: np.random.Generator
    ) -> None:
        self._config, self._settings, self._generator = config, config.training, generator
        self._named = config.named_tables()
        self._agent = functools.partial(agent_at, config, agents)

    def draw(self, snapshots: list[Weights], imitating: bool) -> Table:
        rules, generator = self._draw_rules(), self._generator
        more = _SELF_AT_TWO_SIDES if rules.side_count == 2 else 1
        opponents = self._settings.opponents.items()
        name = self._pick({n: w * (more if n.lower() in (SELF, PAST) else 1) for n, w in opponents})
        opponent: Agent | None = None
        if name.lower() == PAST and snapshots:
            opponent = ExpertAgent(rules, snapshots[generator.integers(len(snapshots))])
        elif name.lower() not in (SELF, PAST):
            opponent = self._agent(name, rules) or self._stand_in(rules)
        teacher = (
            self._agent(self._settings.teacher, rules) or self._stand_in(rules)
            if imitating
            else None
        )
        rollouts = 1 + int(generator.choice(_DECISIONS)) // self._settings.rollout_steps
        return Table(rules, opponent, teacher, rollouts, generator.spawn(1)[0])

    def _draw_rules(self) -> Rules:
        if not self._settings.tables:
            return card_rules(self._config.game_rules())
        if (name := self._pick(self._settings.tables)) == VARIED:
            return draw_rules(int(self._generator.integers(MAX_SEED)), **self._config.rules)
        return card_rules(self._named[name])

    def _pick(self, mixture: dict[str, int]) -> str:
        weights = np.array(list(mixture.values()))
        return list(mixture)[self._generator.choice(len(weights), p=weights / weights.sum())]

    def _stand_in(self, rules: Rules) -> Agent:
        """For an agent that cannot play these rules."""
        return baselines.baseline_maker("heuristic-v1", rules)(0)
