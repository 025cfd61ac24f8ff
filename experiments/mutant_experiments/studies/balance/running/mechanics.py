"""Ablations: a mechanic is worth the points that one side loses when it alone may not use it."""

import dataclasses
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mutant_agents.loading.specs import AgentSpec
from mutant_env import Agent, Rules
from mutant_env.arrays import Bools, Doubles, Ints, Masks, Records
from mutant_env.mutants.constants import ASSIST, LOAD, MIX, PATCH, PUSH, WALL
from mutant_env.mutants.moves import KIND_OF, OFFSET_OF
from mutant_env.protocol import GameRules
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.stats.intervals import Estimate, share_interval
from mutant_experiments.stats.scores import side_shares, with_draws
from mutant_experiments.studies.balance.metrics.decisions import Decisions
from mutant_experiments.studies.balance.running.conditions import LargeBatchContest
from mutant_experiments.studies.balance.running.wrapped_agent import WrappedAgent


@dataclass(frozen=True)
class Mechanic:
    """A kind of move that can be taken away from a player.

    Attributes:
        name: Its name in the JSON and the CSV files.
        label: Its name as the subject of a sentence.
        actions: For every action of the largest table, whether it uses the mechanic.
        why_absent: Says why some rules have no such move, or returns None if they have it.
    """

    name: str
    label: str
    actions: Bools = dataclasses.field(repr=False)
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
        lambda rules: (
            _needs_switch("patching")(rules)
            or _needs_switch("patchable")(rules)
            or _needs_pushing(rules)
        ),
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
    """How often a mechanic is used, and what it is worth.

    Attributes:
        mechanic: The mechanic.
        why_absent: Why the rules do not have it, or None.
        uses: Its uses in a game, by all players together.
        taken: The share of its chances that were taken, or None if it was never legal.
        worth: The win rate that a side loses without it.
    """

    mechanic: Mechanic
    why_absent: str | None
    uses: Estimate
    taken: Estimate | None
    worth: Estimate

    def row(self) -> dict[str, Any]:
        """Return a row of mechanics.csv, with the worth in percentage points."""
        points = self.worth.times(100)
        return {
            "name": self.mechanic.name,
            "uses": self.uses.value,
            "worth": points.value,
            "low": points.low,
            "high": points.high,
            "taken": self.taken.value if self.taken else None,
            "available": not self.why_absent,
        }


def count_uses(decisions: Decisions) -> dict[str, Bools]:
    """Flag, for each mechanic, the decisions that used it and those that could have."""
    counts = {}
    for mechanic in MECHANICS:
        is_use = mechanic.actions[: decisions.rules.action_count]
        counts[mechanic.name] = is_use[decisions.actions]
        counts[f"could_{mechanic.name}"] = np.asarray(decisions.masks[:, is_use].any(axis=1))
    return counts


class RestrictedAgent(WrappedAgent):
    """An agent that is not offered some actions. A pass is always left in their place."""

    def __init__(self, make: Callable[[int], Agent], forbidden: Bools, seed: int) -> None:
        super().__init__(make(seed))
        self._allowed = ~forbidden

    def change(self, masks: Masks, seeds: Ints) -> tuple[Masks, Ints]:
        """Mask out the forbidden actions."""
        return masks * self._allowed[: masks.shape[1]], seeds


def restricted_contest(
    mechanic: Mechanic, rules: GameRules, agent: AgentSpec, games: int, seed: int, pool: range
) -> LargeBatchContest:
    """Make a contest that plays each deal once with each side as the one without the mechanic."""
    make = functools.partial(RestrictedAgent, agent.make, mechanic.actions)
    restricted = dataclasses.replace(agent, name=f"no {mechanic.name}", make=make)
    schedule = Schedule.for_games(rules.sides, 2, games, seed, pool, challenge=True)
    return LargeBatchContest(rules, schedule, [restricted, agent])


def win_rate_loss(outcomes: Records, sides: int) -> Estimate:
    """Estimate how far below a fair share the restricted side of `restricted_contest` is.

    If the restriction changes no game, every deal gives exactly 0.
    """
    shares = shares_with_draws(outcomes, sides).reshape(-1, sides, sides)
    deal_means = shares.diagonal(axis1=1, axis2=2).mean(axis=1)
    variance = float(deal_means.var()) / (len(deal_means) - 1) if len(deal_means) > 1 else 0.25
    return (
        share_interval(float(deal_means.mean()), variance, len(deal_means))
        .minus(1 / sides)
        .times(-1)
    )


def shares_with_draws(outcomes: Records, sides: int) -> Doubles:
    """Return the win shares, of shape (games, sides), with an unfinished game as a draw."""
    return side_shares(with_draws(outcomes, sides)["winners"], sides)
