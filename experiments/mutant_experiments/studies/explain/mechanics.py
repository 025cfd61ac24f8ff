"""What each mechanic is worth: the points that one side loses when it alone may not use it."""

import dataclasses
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mutant_agents.loading.specs import AgentSpec
from mutant_env import Agent, Rules
from mutant_env.arrays import Bools, Doubles, Floats, Ints, Masks, Records
from mutant_env.deals import EVALUATION
from mutant_env.mutants.constants import ASSIST, LOAD, MIX, PATCH, PUSH, WALL
from mutant_env.mutants.moves import KIND_OF, OFFSET_OF
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.stats.intervals import Estimate, share_interval
from mutant_experiments.stats.scores import side_shares, with_draws
from mutant_experiments.studies.balance.metrics.decisions import Decisions
from mutant_experiments.studies.balance.running.conditions import LargeBatchContest


@dataclass(frozen=True)
class Mechanic:
    name: str
    # As the subject of a sentence.
    label: str
    # For every action of the largest table, whether it is a use.
    actions: Bools = dataclasses.field(repr=False)
    # Why some rules have no such move, if they have none.
    why_absent: Callable[[Rules], str | None] = dataclasses.field(repr=False)


def _needs_switch(name: str) -> Callable[[Rules], str | None]:
    return lambda rules: None if getattr(rules, name) else "switched off"


def _needs_teams(rules: Rules) -> str | None:
    return None if rules.side_count < rules.players else "only for teams"


def _needs_pushing(rules: Rules) -> str | None:
    return (
        "switched off" if rules.max_pushes == 0 or rules.truce_rounds >= rules.max_rounds else None
    )


MECHANICS = (
    Mechanic("push", "pushing", KIND_OF == PUSH, _needs_pushing),
    Mechanic("mix", "mixing", KIND_OF == MIX, _needs_switch("mixing")),
    Mechanic(
        "patch",
        "patching",
        KIND_OF == PATCH,
        lambda r: _needs_switch("patching")(r) or _needs_pushing(r),
    ),
    Mechanic(
        "assist",
        "assisting",
        KIND_OF == ASSIST,
        lambda rules: (
            _needs_teams(rules) or _needs_switch("assisting")(rules) or _needs_pushing(rules)
        ),
    ),
    Mechanic(
        "build_for_teammate",
        "building for a teammate",
        np.isin(KIND_OF, [WALL, LOAD]) & (OFFSET_OF > 0),
        _needs_teams,
    ),
)


@dataclass(frozen=True)
class MechanicWorth:
    mechanic: Mechanic
    why_absent: str | None
    # In a game, by all players together, and as a share of the times that it was legal.
    uses: Estimate
    taken: Estimate | None
    # As a share of the wins.
    worth: Estimate

    def row(self) -> dict[str, Any]:
        """The worth is in percentage points."""
        points = self.worth.times(100)
        named = {"name": self.mechanic.name, "uses": self.uses.value, "worth": points.value}
        more = {"taken": self.taken and self.taken.value, "available": not self.why_absent}
        return named | {"low": points.low, "high": points.high} | more


def count_uses(decisions: Decisions) -> dict[str, Bools]:
    counts = {}
    for each in MECHANICS:
        own = each.actions[: decisions.rules.action_count]
        counts[each.name] = own[decisions.actions]
        counts[f"could_{each.name}"] = np.asarray(decisions.masks[:, own].any(axis=1))
    return counts


class RestrictedAgent:
    """An agent that is not offered some actions. A pass is always left in their place."""

    def __init__(self, make: Callable[[int], Agent], forbidden: Bools, seed: int) -> None:
        self._agent, self._allowed = make(seed), ~forbidden

    def act(self, observations: Floats, masks: Masks, seeds: ArrayLike | None = None) -> Ints:
        return self._agent.act(observations, masks * self._allowed[: masks.shape[1]], seeds)


def restricted_contest(
    mechanic: Mechanic, rules: Rules, agent: AgentSpec, games: int, seed: int
) -> LargeBatchContest:
    """Each deal is played once with each side as the one that may not."""
    make = functools.partial(RestrictedAgent, agent.make, mechanic.actions)
    restricted = dataclasses.replace(agent, name=f"no {mechanic.name}", make=make)
    schedule = Schedule.for_games(rules.sides, 2, games, seed, EVALUATION, challenge=True)
    return LargeBatchContest(rules, schedule, [restricted, agent])


def win_rate_loss(outcomes: Records, sides: int) -> Estimate:
    """Below a fair share. If the restriction changes no game, every deal gives exactly 0."""
    shares = shares_with_draws(outcomes, sides).reshape(-1, sides, sides)
    deals = shares.diagonal(axis1=1, axis2=2).mean(axis=1)
    variance = float(deals.var()) / (len(deals) - 1) if len(deals) > 1 else 0.25
    return share_interval(float(deals.mean()), variance, len(deals)).minus(1 / sides).times(-1)


def shares_with_draws(outcomes: Records, sides: int) -> Doubles:
    """Win shares by side, with an unfinished game as a draw."""
    return side_shares(with_draws(outcomes, sides)["winners"], sides)
