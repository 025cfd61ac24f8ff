"""Which rules a study practises, and why a verdict without practice is only a first look."""

import enum
import functools
import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mutant_agents import baselines
from mutant_agents.shipped import expert_checkpoint, shipped_exploiters
from mutant_env import InputError, Rules, wasteland
from mutant_env.deals import MAX_SEED
from mutant_env.errors import MissingExtraError, advice, needs_extra, option
from mutant_env.games import parse_rules
from mutant_env.protocol import GameRules
from mutant_env.switches import differing_switches
from mutant_experiments.config.practice import practice_config
from mutant_experiments.config.tables import table_name, table_switches
from mutant_experiments.runs.workers import Workers
from mutant_experiments.training.practice.league import League

# A new network needs hours to reach the scripted agents of these games.
_TOO_SLOW_TO_PRACTISE = (wasteland.Rules.game, wasteland.RulesV1.game)


class FirstLook(enum.Enum):
    """Why some rules were not practised, although a verdict on them calls for that."""

    TURNED_OFF = enum.auto()
    NO_TORCH = enum.auto()
    ONLY_SCREENED = enum.auto()


@dataclass(frozen=True)
class PracticePlan:
    """What a study's options say about practice.

    Attributes:
        choice: True practises any rules and False none. None practises those that need it.
        expert: The versioned name of the study's `expert`, if the game has one.
        has_own_agents: Whether the user named the agents, which then need no practice.
        train_seeds: The number of seeds that `--train` asks for, or 0.
        settings: Changes to the recipe.
        seed: The first seed of practice.
        needs_win_chances: Whether the study asks the practised agent who is ahead in a game.
    """

    choice: bool | None = None
    expert: str | None = None
    has_own_agents: bool = False
    train_seeds: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    needs_win_chances: bool = False

    @property
    def is_requested(self) -> bool:
        """Whether the user asked for practice, whatever the rules."""
        return bool(self.choice or self.train_seeds)

    @property
    def is_automatic(self) -> bool:
        """Whether it is left to the study to practise the rules that need it."""
        return self.choice is None and not (self.train_seeds or self.has_own_agents)

    def applies_to(self, rules: GameRules) -> bool:
        """Say whether these rules are practised, unless a screen passes them over."""
        return self.is_requested or (self._is_needed(rules) and has_train_extra())

    def first_look(self, rules: GameRules, agent: str) -> FirstLook | None:
        """Say why a verdict without practice is a first look, or return None if it is not.

        Args:
            rules: The rules of the verdict.
            agent: The source of the agent that gave it, such as "expert-v2" or a path.
        """
        if not baselines.versioned_name(agent, rules.game):
            return None  # The user's own agent may well have practised these rules.
        if self.choice is False:
            return FirstLook.TURNED_OFF
        if self.has_own_agents and agent in baselines.versions("expert", rules.game):
            return None if expert_knows(agent, rules) else FirstLook.TURNED_OFF
        if self._is_needed(rules):
            return FirstLook.ONLY_SCREENED if has_train_extra() else FirstLook.NO_TORCH
        return None

    def leagues(self, rules: GameRules, workers: Workers) -> list[League]:
        """Make a league for each seed. That checks the recipe, and trains nothing."""
        if rules.game in _TOO_SLOW_TO_PRACTISE:
            training = advice(command="mutant train", python="train()")
            raise InputError(
                f"{rules.game} is too slow to practise in a study; train an agent with {training}, "
                f"and name its run as {option('agent', None)}"
            )
        seeds = ((self.seed + offset) % MAX_SEED for offset in range(self.train_seeds or 1))
        configs = (
            practice_config(rules, each, self.settings, self.needs_win_chances) for each in seeds
        )
        return [League.from_config(config, workers) for config in configs]

    def refuse_unused_settings(self) -> None:
        """Raise `InputError` if there are settings. Call it if the study will train nothing."""
        if self.settings:
            settings = advice(command="--with", python="training=")
            raise InputError(
                f"{settings} changes the practice, and this study has none; it needs "
                f"{option('practice')}"
            )

    def _is_needed(self, rules: GameRules) -> bool:
        if not self.is_automatic or rules.game in _TOO_SLOW_TO_PRACTISE:
            return False
        return not (self.expert and expert_knows(self.expert, rules))


def expert_knows(expert: str, rules: GameRules) -> bool:
    """Say whether a version of `expert` can be trusted with these rules without practice.

    That holds for the printed game at each table that its recipe names, unless the package comes
    with an exploiter that beats it there. Other rules it met briefly at most, among random draws.
    """
    table = table_name(rules.sides)
    trained_tables = expert_checkpoint(expert, rules).training["config"]["training"]["tables"]
    if table not in trained_tables:
        return False
    if differing_switches(rules, parse_rules(Rules.game, table_switches(table))):
        return False
    return not any(each.folder.name.startswith(f"{expert}-") for each in shipped_exploiters(rules))


@functools.cache
def has_train_extra() -> bool:
    """Say whether torch and the rest of the `train` extra can be imported."""
    try:
        with needs_extra("train"):
            importlib.import_module("mutant_experiments.training.curves")
    except MissingExtraError:
        return False
    return True
