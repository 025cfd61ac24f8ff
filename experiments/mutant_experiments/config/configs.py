"""Config files. docs/training.md lists the keys."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Self

import pydantic
from pydantic import BeforeValidator, Field

from mutant_agents import baselines
from mutant_env.errors import InputError, check_choice
from mutant_env.games import DEFAULT_GAME, GAMES, merge_switches, parse_rules
from mutant_env.parsing.error_messages import UnknownKey
from mutant_env.parsing.model import KeywordModel, Model, lower_case, normalize_keys, to_plain_data
from mutant_env.protocol import GameRules, is_rules
from mutant_env.switches import changed_switches
from mutant_experiments.config.experiment import Experiment
from mutant_experiments.config.switches import check_switches
from mutant_experiments.config.tables import fitted_tables, table_fits, table_switches
from mutant_experiments.config.training import (
    BASELINES,
    EXPERT_FINE_TUNING_DEFAULTS,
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
            data = {"game": rules.game} | data | {"rules": changed_switches(rules)}
        return dict(to_plain_data(data))

    @pydantic.field_validator("game")
    @classmethod
    def _check_game(cls, game: str) -> str:
        return check_choice("game", game, GAMES)

    @pydantic.field_validator("rules")
    @classmethod
    def _check_rules(cls, rules: dict[str, Any], info: pydantic.ValidationInfo) -> dict[str, Any]:
        if game := info.data.get("game"):
            check_switches(game, rules)
            parse_rules(game, rules)
        return rules

    def game_rules(self) -> GameRules:
        return parse_rules(self.game, self.rules)

    def resolved(self) -> dict[str, Any]:
        """Every key with its value, defaults included."""
        data = self.model_dump(mode="json", exclude={k for k, value in self if value is None})
        return data | {"rules": self.game_rules().to_dict()}

    def editable(self) -> dict[str, Any]:
        data, given = self.resolved(), normalize_keys(self.rules).items()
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
        rules, data = data.get("rules"), super().with_defaults(data)
        game = str(lower_case(data.get("game", DEFAULT_GAME)))
        usual = [name for name in BASELINES if name in baselines.names(game)]
        printed = parse_rules(game, {})
        games = printed.metadata.default_games
        for section, keys in {
            "rules": printed.to_dict(),
            "training": Training.model_fields,
        }.items():
            for key in data.keys() & keys:
                data[key] = UnknownKey(
                    f"'{key}' belongs in a section; indent it under '{section}:'"
                )
        defaults: dict[str, dict[str, Any]] = {
            "training": {"baselines": usual, "evaluation_games": games // 10},
            "tournament": {"agents": usual, "games": 10 * games},
        }
        if game != DEFAULT_GAME:
            defaults["training"]["opponents"] = usual[1:]
        for section, values in defaults.items():
            if isinstance(given := data.get(section, {}), Mapping):
                given = normalize_keys(given)
                start = baselines.versioned_name(str(given.get("start_from")), game) or ""
                data[section] = (
                    values
                    | (EXPERT_FINE_TUNING_DEFAULTS if start.startswith("expert-") else {})
                    | given
                )
        has_tables = isinstance(data["training"], Mapping) and data["training"].get("tables")
        if has_tables and is_rules(rules) and rules.players == parse_rules(game, {}).players:
            # A `Rules` object has a number of players even if nobody chose one.
            del data["rules"]["players"]
        return data

    def editable(self) -> dict[str, Any]:
        data = super().editable()
        if self.experiment and "start_from" in self.experiment.grid:
            # These defaults depend on the start, so written out they would change the experiment.
            for key in EXPERT_FINE_TUNING_DEFAULTS.keys() - self.training.model_fields_set:
                del data["training"][key]
        return data

    def difference_from(self, stored: dict[str, Any]) -> str | None:
        """A start from `expert` is no other setting than one from `expert-v1`."""
        old, new = self.parse(stored), self.training.start_from or ""
        version = baselines.versioned_name(new, self.game)
        if version and version == baselines.versioned_name(
            old.training.start_from or "", self.game
        ):
            stored = old.resolved()
            stored["training"]["start_from"] = new
        return super().difference_from(stored)

    def named_tables(self) -> dict[str, GameRules]:
        """The rules at each table that the training names."""
        tables = {}
        for name in self.training.tables or {}:
            if name == VARIED:
                continue
            if normalize_keys(self.rules).get("teams") and table_fits(name, self.game, self.rules):
                tables[name] = self.game_rules()  # A name does not say in what order teams sit.
            else:
                switches = merge_switches(self.game, self.rules, table_switches(name, self.game))
                tables[name] = parse_rules(self.game, switches)
        return tables

    def stages(self) -> list[Self]:
        """The config of each stage of the opening, and then this one."""
        opening = self.training.opening or []
        return [*(self.changed(training=stage.changes()) for stage in opening), self]

    def changed(self, **changes: Any) -> Self:
        """Return a copy with other values.

        A change holds for the whole run. It replaces the value of every stage of the opening and
        of the experiment's grid, and `players` or `teams` replaces the tables that have others.

        Args:
            **changes: By key of the config. A section is given as a dict of the keys to change.

        Raises:
            InputError: If the result is no valid config.
        """
        if lower_case(changes.get("game") or self.game) != self.game:
            raise InputError(f"a config for {self.game} cannot change its game; make a new one")
        # Keys that were left out stay so, since their defaults can depend on those that change.
        data = self.model_dump() | {"training": self.training.model_dump(exclude_unset=True)}
        for key, value in changes.items():
            if isinstance(value, Mapping) and key == "rules":
                data[key] = merge_switches(self.game, self.rules, value)
            elif isinstance(value, Mapping) and isinstance(old := data.get(key), dict):
                data[key] = old | normalize_keys(value)
            elif value is not None:
                data[key] = value
        return self.parse(data)._without_exceptions(
            *(_keys_of(changes.get(section)) for section in ("rules", "training", "experiment"))
        )

    def _without_exceptions(
        self, switches: set[str], training_keys: set[str], experiment_keys: set[str]
    ) -> Self:
        """Remove what would override these keys, unless it was changed together with them."""
        training = self.training.model_dump(exclude_unset=True)
        stages = [] if "opening" in training_keys else training.get("opening") or []
        for stage in stages:
            for key in training_keys:
                stage.pop(key, None)
        if switches & {"players", "teams"} and "tables" not in training_keys:
            for section in [training, *stages]:
                if tables := section.get("tables"):
                    section["tables"] = fitted_tables(tables, self.game, self.rules)
        if "mutants_to_win" in switches and "short_games" not in training_keys:
            for section in [training, *stages]:
                section.pop("short_games", None)
        data = self.model_dump() | {"training": training}
        if self.experiment and "grid" not in experiment_keys:
            for key in switches | training_keys:
                data["experiment"]["grid"].pop(key, None)
        return self.parse(data)


def _keys_of(section: Any) -> set[str]:
    """The keys that a change to a section names."""
    if is_rules(section):
        return set(changed_switches(section))
    return set(normalize_keys(section)) if isinstance(section, Mapping) else set()
