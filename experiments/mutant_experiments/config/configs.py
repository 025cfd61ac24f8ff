"""The `Config` model of a training, benchmark or experiment. docs/configs.md lists the keys."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import pydantic
from pydantic import BeforeValidator, Field

from mutant_agents import baselines
from mutant_env.errors import InputError
from mutant_env.games import DEFAULT_GAME, GAMES, merge_switches, parse_rules, rules_class
from mutant_env.parsing.error_messages import UnknownKey
from mutant_env.parsing.model import KeywordModel, Model, lower_case, normalize_keys, to_plain_data
from mutant_env.protocol import GameRules, is_rules
from mutant_env.switches import changed_switches
from mutant_experiments.config.experiment import Experiment
from mutant_experiments.config.league import LeagueSettings
from mutant_experiments.config.learner_files import absolute, with_learner_paths
from mutant_experiments.config.switches import check_switches
from mutant_experiments.config.tables import fitted_tables, table_fits, table_switches
from mutant_experiments.config.training import (
    BASELINES,
    DRAWN_TABLES,
    EXPERT_FINE_TUNING_DEFAULTS,
    EXPERT_NETWORK,
    SELF,
    Count,
    Names,
    Seed,
    Training,
    takes_key,
)
from mutant_experiments.runs.settings import Settings

# The training keys that decide which default `network` has.
_KEYS_BEHIND_NETWORK = {"learner", "architecture", "start_from"}


class Tournament(Model):
    """A config's `tournament` section: the opponents of the trained agent, and how many games."""

    agents: Annotated[Names, Field(min_length=1)] = Field(default=BASELINES)
    games: Count = 100_000


class Setup(Settings):
    """The game, the rules and the seed of a run."""

    game: Annotated[str, BeforeValidator(lower_case)] = DEFAULT_GAME
    rules: dict[str, Any] = Field(default={})
    seed: Seed = 0

    @classmethod
    def with_defaults(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Drop empty sections, and turn a `Rules` object into its game and its switches."""
        # A section whose lines are all commented out reads as null.
        data = {key: value for key, value in data.items() if value is not None}
        if is_rules(rules := data.get("rules")):
            data = {"game": rules.game} | data | {"rules": changed_switches(rules)}
        return dict(to_plain_data(data))

    @pydantic.field_validator("game")
    @classmethod
    def _check_game(cls, game: str) -> str:
        return rules_class(game).game

    @pydantic.field_validator("rules")
    @classmethod
    def _check_rules(cls, rules: dict[str, Any], info: pydantic.ValidationInfo) -> dict[str, Any]:
        if game := info.data.get("game"):
            check_switches(game, rules)
            parse_rules(game, rules)
        return rules

    def __getstate__(self) -> dict[Any, Any]:
        # An outside game's rules carry its code, which a worker needs to find it by its name.
        state = super().__getstate__()
        return state if self.game in GAMES else state | {"outside_rules": self.game_rules()}

    def game_rules(self) -> GameRules:
        """Build the game's rules object from the config's switches."""
        return parse_rules(self.game, self.rules)

    def resolved(self) -> dict[str, Any]:
        """Return every key with its value, defaults included.

        Returns:
            Plain data that can be written as JSON or YAML, and that `load_config` reads back.
            `rules` holds every switch, also those whose defaults follow from others.

        Example:
            >>> Config(rules={"players": 3}).resolved()["rules"]["players"]
            3
        """
        absent_sections = {key for key, value in self if value is None}
        data = self.model_dump(mode="json", exclude=absent_sections)
        return data | {"rules": self.game_rules().to_dict()}

    def editable(self) -> dict[str, Any]:
        """Return the resolved config with only the switches that the user set."""
        data = self.resolved()
        switches = normalize_keys(self.rules)
        explicit = {key.partition(".")[0] for key, value in switches.items() if value is not None}
        rules = {key: value for key, value in data["rules"].items() if key in explicit}
        return data | {"rules": rules}


class Config(Setup, KeywordModel):
    """The validated, immutable settings of a training, a benchmark or an experiment.

    Pass the keys of a config file as keyword arguments, with each section as a dict. Keys that are
    left out get their defaults. docs/configs.md describes every key.

    Attributes:
        game: The game's name, such as "mutants" or "wasteland-v1".
        rules: The switches that differ from the game's defaults. The constructor also takes a
            `Rules` object.
        seed: The seed of the training and of the deals.
        training: The learner, its hyperparameters and its opponents.
        tournament: The agents that the trained agent is measured against, and how many games.
        experiment: The seeds and the grid of settings for `experiment`, or None.
        league: The rounds and the exploiters for `practise`, or None.

    Raises:
        InputError: With a line for each key that is unknown or has an invalid value.

    Example:
        >>> config = Config(rules={"players": 3}, training={"steps": 100_000})
        >>> config.training.steps
        100000
    """

    training: Training = Training()
    tournament: Tournament = Tournament()
    experiment: Experiment | None = None
    league: LeagueSettings | None = None

    if TYPE_CHECKING:
        # Without this, a type checker would refuse a section that is passed as a dict.
        def __init__(self, /, **keys: Any) -> None: ...

    @classmethod
    def with_defaults(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Fill in the defaults that depend on the game and on `training.start_from`."""
        rules = data.get("rules")
        data = super().with_defaults(data)
        game = str(lower_case(data.get("game", DEFAULT_GAME)))
        default_agents = [name for name in BASELINES if name in baselines.names(game)]
        default_rules = parse_rules(game, {})
        games = default_rules.metadata.default_games
        section_keys = {"rules": default_rules.to_dict(), "training": Training.model_fields}
        for section, keys in section_keys.items():
            for key in data.keys() & keys:
                data[key] = UnknownKey(
                    f"'{key}' belongs in a section; indent it under '{section}:'"
                )
        defaults: dict[str, dict[str, Any]] = {
            "training": {"baselines": default_agents, "evaluation_games": games // 10},
            "tournament": {"agents": default_agents, "games": 10 * games},
        }
        if game != DEFAULT_GAME:
            defaults["training"]["opponents"] = default_agents[1:] or [SELF]
        for section, default_values in defaults.items():
            if isinstance(user_values := data.get(section, {}), Mapping):
                user_values = normalize_keys(user_values)
                start = baselines.versioned_name(str(user_values.get("start_from")), game) or ""
                fine_tuning = EXPERT_FINE_TUNING_DEFAULTS if start.startswith("expert-") else {}
                data[section] = default_values | fine_tuning | user_values
        has_tables = isinstance(data["training"], Mapping) and data["training"].get("tables")
        if has_tables and is_rules(rules) and rules.players == parse_rules(game, {}).players:
            # A `Rules` object has a number of players even if nobody chose one.
            del data["rules"]["players"]
        return data

    @pydantic.model_validator(mode="after")
    def _default_to_expert_network(self) -> Self:
        """Give a new network with the architecture `expert` the three widths that it needs."""
        training = self.training
        architecture = training.architecture
        is_expert = architecture == "expert" or (architecture, self.game) == ("auto", DEFAULT_GAME)
        is_new_expert = training.learner == "self-play" and is_expert and not training.start_from
        # Each setting of a grid is a config of its own, which gets its own default.
        is_left_to_grid = self._grid_varies({"network", *_KEYS_BEHIND_NETWORK})
        if is_new_expert and "network" not in training.model_fields_set and not is_left_to_grid:
            # This leaves the key unset, so that `changed` works the default out again.
            object.__setattr__(training, "network", list(EXPERT_NETWORK))
        return self

    def _grid_varies(self, keys: set[str]) -> bool:
        return self.experiment is not None and not keys.isdisjoint(self.experiment.grid)

    def editable(self) -> dict[str, Any]:
        """Return the config for config.yaml, without defaults that follow from other keys."""
        data, chosen = super().editable(), self.training.model_fields_set
        if self._grid_varies(_KEYS_BEHIND_NETWORK) and "network" not in chosen:
            del data["training"]["network"]
        if self._grid_varies({"start_from"}):
            # These defaults depend on the start, so written out they would change the experiment.
            for key in EXPERT_FINE_TUNING_DEFAULTS.keys() - chosen:
                del data["training"][key]
        # config.yaml lies in the run's folder, from which a relative path would lead elsewhere.
        return with_learner_paths(data, absolute)

    def difference_from(self, stored: dict[str, Any]) -> str | None:
        """Describe the first difference from a stored run's config, or return None.

        A `start_from` of `expert` counts as equal to the version that it stands for.
        A learner's file may have moved, since each training compares the file's content.
        """
        stored_config = self.parse(stored)
        start = self.training.start_from or ""
        stored_start = stored_config.training.start_from or ""
        version = baselines.versioned_name(start, self.game)
        if version and version == baselines.versioned_name(stored_start, self.game):
            stored = stored_config.resolved()
            stored["training"]["start_from"] = start
        stored = with_learner_paths(stored, _without_folder)
        current = self.parse(with_learner_paths(self.resolved(), _without_folder))
        return Settings.difference_from(current, stored)

    def named_tables(self) -> dict[str, GameRules]:
        """Return the rules of each table in `training.tables`, except the drawn ones."""
        tables = {}
        for name in self.training.tables or {}:
            if name in DRAWN_TABLES:
                continue
            if normalize_keys(self.rules).get("teams") and table_fits(name, self.game, self.rules):
                tables[name] = self.game_rules()  # A name does not say in what order teams sit.
            else:
                switches = merge_switches(self.game, self.rules, table_switches(name, self.game))
                tables[name] = parse_rules(self.game, switches)
        return tables

    def tables_of_all_stages(self) -> set[str]:
        """Return the names in `training.tables` of every stage, the drawn ones included."""
        return {name for stage in self.stages() for name in stage.training.tables or ()}

    def stages(self) -> list[Self]:
        """Return the config of each stage of `training.opening`, followed by this config."""
        opening = self.training.opening or []
        # Its default depends on the opponents of all stages together.
        penalty = {"stall_penalty": self.training.stall_penalty}
        return [*(self.changed(training=penalty | stage.changes()) for stage in opening), self]

    def changed(self, **changes: Any) -> Self:
        """Return a copy with other values.

        A change holds for the whole run. It replaces the value of every stage of the opening and of
        the experiment's grid, and `players` or `teams` replaces the tables that have others. A
        change to or from a `learner` of your own drops the keys that only the other kind takes.

        Args:
            **changes: New values by key of the config. A section is given as a dict of the keys to
                change, and None leaves a key as it is.

        Returns:
            A new, validated config.

        Raises:
            InputError: If the result is no valid config, or is for another game.

        Example:
            >>> config = Config().changed(seed=3, training={"entropy": 0.02})
            >>> config.seed, config.training.entropy
            (3, 0.02)
        """
        if lower_case(changes.get("game") or self.game) != self.game:
            raise InputError(f"a config for {self.game} cannot change its game; make a new one")
        # Keys that were left out stay so, since their defaults can depend on those that change.
        data = self.model_dump() | {"training": self.training.model_dump(exclude_unset=True)}
        for key, value in changes.items():
            if isinstance(value, Mapping) and key == "rules":
                data[key] = merge_switches(self.game, self.rules, value)
            elif isinstance(value, Mapping) and isinstance(section := data.get(key), dict):
                data[key] = section | normalize_keys(value)
            elif value is not None:
                data[key] = value
        return self.parse(data)._without_overrides(
            switches=_changed_keys(changes.get("rules")),
            training_keys=_changed_keys(changes.get("training")),
            experiment_keys=_changed_keys(changes.get("experiment")),
        )

    def _without_overrides(
        self, switches: set[str], training_keys: set[str], experiment_keys: set[str]
    ) -> Self:
        """Remove what would override these keys, unless it was changed together with them."""
        training = self.training.model_dump(exclude_unset=True)
        if "learner" in training_keys:
            kept = {key.partition(".")[0] for key in training_keys}
            kept |= {key for key in training if takes_key(self.training.learner, key)}
            training = {key: value for key, value in training.items() if key in kept}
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


def _without_folder(path: Path) -> Path:
    return Path(path.name)


def _changed_keys(section: Any) -> set[str]:
    """Return the keys that a change to a section sets."""
    if is_rules(section):
        return set(changed_switches(section))
    return set(normalize_keys(section)) if isinstance(section, Mapping) else set()
