"""Config files. docs/training.md lists the keys."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Self

import pydantic
from pydantic import BeforeValidator, Field

from mutant_agents import baselines
from mutant_env.errors import InputError, one_of
from mutant_env.games import DEFAULT_GAME, GAMES, changes, layered, rules_for
from mutant_env.model import KeywordModel, Model, lower_case, plain_data, plain_keys
from mutant_env.protocol import GameRules, is_rules
from mutant_experiments.config.experiment import Experiment
from mutant_experiments.config.switches import check_switches
from mutant_experiments.config.training import (
    ADAPTING,
    BASELINES,
    VARIED,
    Count,
    Names,
    Seed,
    Training,
)
from mutant_experiments.runs.settings import Settings


class Tournament(Model):
    agents: Annotated[Names, Field(min_length=1)] = Field(default=BASELINES)
    games: Count = 100_000


class Setup(Settings):
    """The rules and the seed of a run."""

    game: Annotated[str, BeforeValidator(lower_case)] = DEFAULT_GAME
    rules: dict[str, Any] = Field(default={})
    seed: Seed = 0

    @classmethod
    def with_defaults(cls, data: dict[str, Any]) -> dict[str, Any]:
        # A section whose lines are all commented out reads as null.
        data = {key: value for key, value in data.items() if value is not None}
        if is_rules(rules := data.get("rules")):
            data = {"game": rules.game} | data | {"rules": changes(rules)}
        return dict(plain_data(data))

    @pydantic.field_validator("game")
    @classmethod
    def _check_game(cls, game: str) -> str:
        return one_of("game", game, GAMES)

    @pydantic.field_validator("rules")
    @classmethod
    def _check_rules(cls, rules: dict[str, Any], info: pydantic.ValidationInfo) -> dict[str, Any]:
        if game := info.data.get("game"):
            check_switches(game, rules)
            rules_for(game, rules)
        return rules

    def game_rules(self) -> GameRules:
        return rules_for(self.game, self.rules)

    def resolved(self) -> dict[str, Any]:
        """Every key with its value, defaults included."""
        data = self.model_dump(mode="json", exclude={k for k, value in self if value is None})
        return data | {"rules": self.game_rules().to_dict()}

    def chosen(self) -> dict[str, Any]:
        data, given = self.resolved(), plain_keys(self.rules).items()
        names = {key.partition(".")[0] for key, value in given if value is not None}
        return data | {"rules": {k: value for k, value in data["rules"].items() if k in names}}


class Config(Setup, KeywordModel):
    training: Training = Training()
    tournament: Tournament = Tournament()
    experiment: Experiment | None = None

    if TYPE_CHECKING:
        # Else a checker would refuse a section as a dict.
        def __init__(self, /, **keys: Any) -> None: ...

    @classmethod
    def with_defaults(cls, data: dict[str, Any]) -> dict[str, Any]:
        data = super().with_defaults(data)
        game = str(lower_case(data.get("game", DEFAULT_GAME)))
        usual = [name for name in BASELINES if name in baselines.names(game)]
        games = rules_for(game, {}).guide.games
        defaults: dict[str, dict[str, Any]] = {
            "training": {
                "opponents": usual[1:],
                "baselines": usual,
                "evaluation_games": games // 10,
            },
            "tournament": {"agents": usual, "games": 10 * games},
        }
        for section, values in defaults.items():
            if isinstance(given := data.get(section, {}), Mapping):
                given = plain_keys(given)
                start = baselines.versioned(str(given.get("start_from")), game) or ""
                data[section] = values | (ADAPTING if start.startswith("expert-") else {}) | given
        return data

    def named_tables(self) -> dict[str, GameRules]:
        """The rules at each table that the training names."""
        return {
            name: rules_for(self.game, layered(self.game, self.rules, seating(name, self.game)))
            for name in self.training.tables or {}
            if name != VARIED
        }

    def stages(self) -> list[Self]:
        """The config of each stage of the opening, and then this one."""
        opening = self.training.opening or []
        return [*(self.changed(training=stage.changes()) for stage in opening), self]

    def changed(self, **changes: Any) -> Self:
        """A copy with other values. A section is given as a dict of the keys to change."""
        data = self.model_dump()
        if lower_case(changes.get("game") or self.game) != self.game:
            raise InputError(f"a config for {self.game} cannot change its game; make a new one")
        for key, value in changes.items():
            if isinstance(value, Mapping) and key == "rules":
                data[key] = layered(self.game, self.rules, value)
            elif isinstance(value, Mapping) and isinstance(old := data.get(key), dict):
                data[key] = old | plain_keys(value)
            elif value is not None:
                data[key] = value
        return self.parse(data)


def seating(table: str, game: str = DEFAULT_GAME) -> dict[str, Any]:
    """The switches that a table's name stands for."""
    if re.fullmatch(r"[0-9]{1,2}p", table):
        return {"players": int(table[:-1])} | ({"teams": None} if game == DEFAULT_GAME else {})
    if re.fullmatch(r"[0-9](v[0-9])+", table):
        return {"teams": table}
    raise InputError(f"a table is written like 3p, 2v2 or {VARIED}, not {table!r:.80}")
