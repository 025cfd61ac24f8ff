"""Config files. docs/training.md lists the keys."""

import itertools
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import pydantic
from pydantic import BeforeValidator, Field

from mutant_agents import baselines
from mutant_env.deals import MAX_SEED
from mutant_env.errors import InputError, suggest
from mutant_env.files import read_data
from mutant_env.games import DEFAULT_GAME, changes, layered, rules_for, switches_text
from mutant_env.model import KeywordModel, Model, Real, Whole, lower_case, plain_data, plain_keys
from mutant_env.protocol import GameRules, is_rules


def _as_mixture(agents: Any) -> Any:
    """One name, or a list of names, means equal weights."""
    names = [agents] if isinstance(agents, str) else agents
    if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        return {name: names.count(name) for name in names}
    return agents


MAX_TRAININGS = 1000
# Each game takes those of these that it has.
BASELINES = ["random", "builder", "raider", "heuristic"]
Count = Annotated[Whole, Field(ge=1)]
Seed = Annotated[Whole, Field(ge=0, le=MAX_SEED)]
Share = Annotated[Real, Field(ge=0, le=1)]
Mixture = Annotated[
    dict[str, Annotated[Whole, Field(ge=1, le=1000)]],
    BeforeValidator(_as_mixture),
    Field(min_length=1),
]
Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class Training(Model):
    """The description of each key is its entry in the docs."""

    steps: Count = Field(
        default=10_000_000, description="Decisions by the learner, without forced passes"
    )
    max_minutes: Annotated[Real, Field(gt=0)] | None = Field(
        default=None, description="Stop after this long, even with steps to go"
    )
    opponents: Mixture = Field(
        default={"builder": 1, "raider": 1, "heuristic": 1},
        description="Agents with weights; `self` is the learner and `past` an earlier snapshot",
    )
    partners: Mixture | None = Field(
        default=None, description="The same for teammates; else `opponents`"
    )
    start_from: str | None = Field(
        default=None, description="A checkpoint to start from, or `ppo`, also for a variant"
    )
    teacher: str = Field(default="heuristic", description="The agent to imitate in the warm start")
    imitation_steps: Annotated[Whole, Field(ge=0)] = Field(
        default=0, description="How many of the steps, at the start, imitate the teacher"
    )
    network: Annotated[
        list[Annotated[Count, Field(le=4096)]], Field(min_length=1, max_length=8)
    ] = Field(default=[128, 128], description="The ReLU layers, which policy and value share")
    lanes: Annotated[Count, Field(le=65_536)] = Field(
        default=2048, description="Games played side by side"
    )
    rollout_steps: Annotated[Count, Field(le=4096)] = Field(
        default=16, description="Steps in each lane between updates"
    )
    minibatch: Annotated[Whole, Field(ge=2)] = Field(
        default=2048, description="Steps in a gradient step"
    )
    epochs: Count = Field(default=1, description="Passes over each rollout")
    learning_rate: Annotated[Real, Field(gt=0, le=1)] = Field(
        default=0.002, description="Adam's rate at the start; it falls linearly to a twentieth"
    )
    entropy: Share = Field(default=0.02, description="The weight of the entropy bonus at the start")
    final_entropy: Share | None = Field(
        default=None, description="Its weight at the end; else `entropy`"
    )
    gamma: Share = Field(default=1.0, description="The discount")
    gae_lambda: Share = Field(default=0.9, description="Lower leans more on the value function")
    clip_range: Share = Field(default=0.2, description="PPO's clip range")
    shaping: Annotated[Real, Field(ge=0)] = Field(
        default=0.0,
        description="The reward for gaining a lead, as in walls and mutants; it falls to nothing",
    )
    stall_penalty: Annotated[Real, Field(ge=0)] = Field(
        default=1.0, description="Taken from the reward of an unfinished game, in training only"
    )
    snapshots: Annotated[Count, Field(le=100)] = Field(
        default=10, description="Snapshots kept for `past`, at even steps over the run"
    )
    baselines: Names = Field(default=BASELINES, description="Agents to draw curves against")
    evaluations: Count = Field(default=10, description="Evaluations over the run; each also saves")
    evaluation_games: Count = Field(default=1000, description="Games against each baseline in each")
    device: Annotated[Literal["auto", "cpu", "cuda"], BeforeValidator(lower_case)] = Field(
        default="auto", description="`auto` takes a CUDA GPU if there is one"
    )
    threads: Annotated[Count, Field(le=256)] = Field(
        default=1, description="Torch's threads on the CPU"
    )

    @pydantic.model_validator(mode="after")
    def _check_sizes(self) -> Self:
        rollout = self.lanes * self.rollout_steps
        if rollout % self.minibatch or rollout > 2**22:
            raise ValueError(
                f"lanes × rollout_steps is {rollout}; "
                f"it must be a multiple of minibatch ({self.minibatch}) and at most {2**22}"
            )
        if self.imitation_steps > self.steps:
            raise ValueError(
                f"imitation_steps ({self.imitation_steps:,}) is part of steps ({self.steps:,}); "
                "lower it too"
            )
        return self


class Contest(Model):
    agents: Annotated[Names, Field(min_length=1)] = Field(default=BASELINES)
    games: Count = 100_000


def _as_grid(grid: Any) -> Any:
    """Keys are those of `training`, and a single value is a list of one."""
    if not isinstance(grid, Mapping):
        return {} if grid is None else grid
    named = plain_keys({str(key).lower().removeprefix("training."): v for key, v in grid.items()})
    for key in named:
        if key not in Training.model_fields:
            raise ValueError(f"'{key}' is no training key; {suggest(key, Training.model_fields)}")
    return {
        key: value if isinstance(value, list | tuple) else [value] for key, value in named.items()
    }


class Experiment(Model):
    # How many, counted up from the config's `seed`, or which.
    seeds: (
        Annotated[Count, Field(le=MAX_TRAININGS)] | Annotated[list[Seed], Field(min_length=1)]
    ) = 5
    grid: Annotated[
        dict[str, Annotated[list[Any], Field(min_length=1)]], BeforeValidator(_as_grid)
    ] = Field(default={})

    @pydantic.field_validator("seeds", mode="wrap")
    @classmethod
    def _explain_seeds(cls, value: Any, check: pydantic.ValidatorFunctionWrapHandler) -> Any:
        try:
            return check(value)
        except pydantic.ValidationError:
            raise ValueError(
                f"give a count from 1 to {MAX_TRAININGS}, or a list of seeds, not {value!r}"
            ) from None

    @pydantic.model_validator(mode="after")
    def _check_runs(self) -> Self:
        seeds = self.seeds_from(0)
        for name, values in {"seeds": seeds, **self.grid}.items():
            if len(set(map(repr, values))) < len(values):
                raise ValueError(f"{name} holds a value twice")
        if (runs := len(seeds) * math.prod(map(len, self.grid.values()))) > MAX_TRAININGS:
            raise ValueError(f"that is {runs:,} trainings, and the limit is {MAX_TRAININGS:,}")
        return self

    def seeds_from(self, first: int) -> list[int]:
        return self.seeds if isinstance(self.seeds, list) else [*range(first, first + self.seeds)]

    def settings(self) -> dict[str, dict[str, Any]]:
        """Each point of the grid, by a name such as "entropy=0.01, epochs=2"."""
        points = [
            dict(zip(self.grid, each, strict=True))
            for each in itertools.product(*self.grid.values())
        ]
        return {switches_text(point) or "as configured": point for point in points}


class Config(KeywordModel):
    game: Annotated[str, BeforeValidator(lower_case)] = DEFAULT_GAME
    rules: dict[str, Any] = Field(default={})
    seed: Seed = 0
    training: Training = Training()
    tournament: Contest = Contest()
    experiment: Experiment | None = None

    if TYPE_CHECKING:
        # Else a checker would refuse a section as a dict.
        def __init__(self, /, **keys: Any) -> None: ...

    @classmethod
    def with_defaults(cls, data: dict[str, Any]) -> dict[str, Any]:
        # A section whose lines are all commented out reads as null.
        data = {key: value for key, value in data.items() if value is not None}
        if is_rules(rules := data.get("rules")):
            data = {"game": rules.game} | data | {"rules": changes(rules)}
        data = dict(plain_data(data))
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
                data[section] = values | plain_keys(given)
        return data

    @pydantic.model_validator(mode="after")
    def _check_rules(self) -> Self:
        try:
            self.game_rules()
        except InputError as error:
            raise ValueError(f"rules: {error}") from None
        return self

    def game_rules(self) -> GameRules:
        return rules_for(self.game, self.rules)

    def resolved(self) -> dict[str, Any]:
        """Every key with its value, defaults included."""
        data = self.model_dump(mode="json", exclude=None if self.experiment else {"experiment"})
        return data | {"rules": self.game_rules().to_dict()}

    def trials(self) -> dict[str, list[Self]]:
        """For each setting of the experiment, a config for each seed."""
        plan, plain = self.experiment or Experiment(), self.model_copy(update={"experiment": None})
        trials = {}
        for name, point in plan.settings().items():
            try:
                seeds = plan.seeds_from(self.seed)
                trials[name] = [plain.changed(seed=seed, training=point) for seed in seeds]
            except InputError as error:
                raise InputError(f"with {name}: {error}") from None
        return trials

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


ConfigSource = Config | Mapping[str, Any] | str | Path


def load_config(source: ConfigSource, game: str | None = None) -> Config:
    """A config from a file, from the name of a packaged one such as "benchmark", or from data.

    `game` is for a config that names none.
    """
    if isinstance(source, Config | Mapping):
        return _for_game(source, game)
    path = _find(source, game)
    data = read_data(path)
    try:
        if data is None:
            raise InputError("the file is empty")
        return _for_game(data, game)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def packaged_configs() -> dict[str, Path]:
    # A wheel holds a copy of the repository's configs/ folder.
    here = Path(__file__).parent
    folder = here / "configs" if (here / "configs").is_dir() else here.parents[1] / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def recipe(job: str, game: str) -> Config:
    """The packaged config for a job such as "exploit": JOB-GAME, or JOB if it is that game's."""
    own = _packaged_for(game)
    if not (name := next((n for n in (f"{job}-{game}", job) if n in own), None)):
        raise InputError(
            f"{game} has no packaged '{job}' config; train with one of {', '.join(own)}, or with "
            "a config of your own, and then name the run's folder as an agent"
        )
    return load_config(own[name])


def _for_game(data: Any, game: str | None) -> Config:
    if game and isinstance(data, Mapping):
        data = {"game": game} | plain_keys(data)
    config = data if isinstance(data, Config) else Config.parse(data)
    if game and config.game != lower_case(game):
        raise InputError(f"the config is for {config.game}, not for {game}")
    return config


def _packaged_for(game: str) -> dict[str, Path]:
    wanted, packaged = rules_for(lower_case(game), {}).game, packaged_configs().items()
    return {n: path for n, path in packaged if read_data(path).get("game", DEFAULT_GAME) == wanted}


def _find(source: str | Path, game: str | None) -> Path:
    if os.path.isfile(path := Path(source)):  # noqa: PTH113 (Path.is_file raises for too long a name)
        return path
    packaged = _packaged_for(game) if game else packaged_configs()
    if str(source) in packaged:
        return packaged[str(source)]
    if str(source) in packaged_configs():
        raise InputError(f"the config {source} is not for {game}, which has {', '.join(packaged)}")
    raise InputError(
        f"there is no config file {path}; for a packaged one, {suggest(path.stem, packaged)}"
    )
