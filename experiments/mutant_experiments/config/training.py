"""The schema of a config's `training` section."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self, TypeGuard

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field

from mutant_agents.expert.table_kinds import TableKind
from mutant_env.deals import MAX_SEED
from mutant_env.errors import suggest
from mutant_env.parsing.model import Integer, Model, Real, lower_case, normalize_word


def _as_mixture(agents: Any) -> Any:
    """Turn one name, or a list of names, into a dict of names with equal weights."""
    names = [agents] if isinstance(agents, str) else agents
    if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        return {name: names.count(name) for name in names}
    return agents


def _check_device(device: str) -> str:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:(0|[1-9][0-9]?))?", device):
        raise ValueError(f"give auto, cpu, mps, cuda or a GPU such as cuda:1, not {device!r:.80}")
    return device


def is_learner_file(learner: Any) -> TypeGuard[str]:
    """Return whether a value of the key `learner` names a user's Python file."""
    return isinstance(learner, str) and learner.lower().endswith(".py")


def _check_learner(learner: Any) -> Any:
    if is_learner_file(path := os.fspath(learner) if isinstance(learner, PurePath) else learner):
        return path
    if (name := lower_case(learner)) not in LEARNERS:
        hint = suggest(str(learner), LEARNERS)
        raise ValueError(f"{learner!r:.80} is no learner and no .py file; {hint}")
    return name


def _check_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings in the order of their names, and as a stored config gives them back."""
    try:
        return dict(json.loads(json.dumps(dict(sorted(settings.items())), allow_nan=False)))
    except (TypeError, ValueError) as error:
        raise ValueError(f"give finite numbers, text, lists and mappings only ({error})") from None


def takes_key(learner: Any, key: str) -> bool:
    """Return whether a training key is for this kind of learner: a user's file, or one of ours."""
    if key.partition(".")[0] == "settings":
        return is_learner_file(learner)
    return key in _KEYS_OF_EVERY_LEARNER or not is_learner_file(learner)


LEARNERS = ("auto", "ppo", "self-play", "shared")
# What a key starts with that sets one of a learner file's settings, as in `settings.eta`.
SETTING_PREFIX = "settings."
_KEYS_OF_EVERY_LEARNER = {
    "learner",
    "steps",
    "max_minutes",
    "baselines",
    "evaluations",
    "evaluation_games",
    "device",
    "threads",
}
# The default baselines. Each game uses those of them that it has.
BASELINES = ["random", "builder", "raider", "heuristic"]
# In a mixture of opponents or partners: the learner, and its earlier snapshots.
SELF, PAST = "self", "past"
# The entries of `tables` that stand for random rules from `draw_rules`, without and with editions.
VARIED, EDITIONS = DRAWN_TABLES = ("varied", "editions")
# The default `network` of a new agent with the architecture `expert`.
EXPERT_NETWORK = (64, 192, 128)
# The defaults that differ for a run that starts from `expert`.
EXPERT_FINE_TUNING_DEFAULTS = {
    "opponents": {"self": 6, "past": 1, "heuristic": 2, "builder": 1},
    "minibatch": 1024,
    "learning_rate": 0.0005,
    "entropy": 0.01,
    "gamma": 0.997,
    "gae_lambda": 0.8,
}
Count = Annotated[Integer, Field(ge=1)]
Seed = Annotated[Integer, Field(ge=0, le=MAX_SEED)]
Share = Annotated[Real, Field(ge=0, le=1)]
LearningRate = Annotated[Real, Field(gt=0, le=1)]
Coefficient = Annotated[Real, Field(ge=0, le=1000)]
Mixture = Annotated[
    dict[str, Annotated[Integer, Field(ge=1, le=1000)]],
    BeforeValidator(_as_mixture),
    Field(min_length=1),
]
Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class Stage(Model):
    """A stage of the `opening` curriculum, which overrides some keys of `Training`.

    `share` is the fraction of the run that it takes. A key that is None keeps its main value.
    """

    share: Annotated[Real, Field(gt=0, lt=1)]
    tables: Mixture | None = None
    opponents: Mixture | None = None
    short_games: Share | None = None
    minibatch: Annotated[Integer, Field(ge=2)] | None = None
    learning_rate: LearningRate | None = None
    entropy: Share | None = None
    gamma: Share | None = None

    def changes(self) -> dict[str, Any]:
        """Return the training keys that turn the main settings into this stage's."""
        return self.model_dump(exclude={"share"}, exclude_none=True) | {"opening": None}


Stages = Annotated[
    list[Stage], BeforeValidator(lambda v: [v] if isinstance(v, dict) else v), Field(max_length=10)
]


def _is_pure_self_play(keys: dict[str, Any]) -> bool:
    """Return whether these keys train by `self-play` against nobody but the learner itself."""
    opponents = set(keys.get("opponents", ()))
    for stage in keys.get("opening") or ():
        opponents.update(stage.opponents or ())
    plays_only_itself = {name.lower() for name in opponents} <= {SELF, PAST}
    return keys.get("learner") == "self-play" and plays_only_itself


def _default_entropy(keys: dict[str, Any]) -> float:
    """Return the default of `entropy`, given the keys before it.

    With little entropy, self-play from nothing stays almost as exploitable as random play. See
    docs/baseline-results.md.
    """
    from_nothing = not (keys.get("start_from") or keys.get("imitation_steps"))
    is_plain_network = keys.get("architecture") in ("flat", "recurrent")
    return 0.1 if _is_pure_self_play(keys) and from_nothing and is_plain_network else 0.02


def _default_stall_penalty(keys: dict[str, Any]) -> float:
    """Return the default of `stall_penalty`, given the keys before it.

    A learner that cannot yet beat a fixed opponent would learn to stall instead. Its own copies are
    never that much stronger.
    """
    return 0.0 if _is_pure_self_play(keys) else 1.0


class Training(Model):
    """The `training` section of a config.

    Each key's description is its row in docs/configs.md, which `docs/generate.py` writes.
    """

    learner: Annotated[str, BeforeValidator(_check_learner)] = Field(
        default="auto",
        description="The [training algorithm](training.md#choosing-a-learner): `ppo`, `self-play`, "
        "or the path of [a Python file of your own](own-learner.md). `auto` means `ppo`, unless "
        "`start_from` names a network that only `self-play` can train. `shared` is short for "
        "`self-play` with the architecture `shared`",
    )
    settings: Annotated[dict[str, Any], AfterValidator(_check_settings)] = Field(
        default={},
        description="For a learner of your own: the keyword arguments of its `train` function. In "
        "a flag or a grid, `settings.KEY` sets one of them",
    )
    architecture: Annotated[
        Literal["auto", "flat", "recurrent", "expert", "shared"], BeforeValidator(lower_case)
    ] = Field(
        default="auto",
        description="For `self-play`: [the kind of network](training.md#networks), which is "
        "`flat`, `recurrent`, `expert` or `shared`. `auto` takes the architecture of `start_from`. "
        "For a new agent it takes `expert` in the card game, `shared` in version 1 of Wasteland, "
        "and `flat` in any other game",
    )
    tables: Mixture | None = Field(
        default=None,
        description="For the architectures `expert` and `shared`: the numbers of players and the "
        "teams to train with, each with a weight, as in `{3p: 2, 2v2: 1}`. The entries `varied` "
        "and `editions` stand for [randomly drawn rules](generalisation.md#training-on-many-rules)",
    )
    table_kind: TableKind | None = Field(
        default=None,
        description="Limits the randomly drawn rules to one kind of table: `two-players`, "
        "`small-tables` (three to five players), `large-tables` (six or more), `teams`, or "
        "`changed-beats` (any table at which the switch `beats` is changed)",
    )
    short_games: Share = Field(
        default=0.0,
        description="For the architecture `expert`: the fraction of the games with a team of three "
        "or more in which the goal is lowered to one mutant for each player. Such games are "
        "otherwise so long that a win says little about any one move",
    )
    random_moves: Share = Field(
        default=0.0,
        description="For the architecture `expert`: the fraction of self-play games in which a few "
        "random moves are played before each rollout. They teach it to judge the positions that "
        "follow a mistake",
    )
    opening: Stages | None = Field(
        default=None,
        description="For `self-play`: a [curriculum](#curricula), as a list of stages that come "
        "before the main one",
    )
    steps: Count = Field(
        default=10_000_000,
        description="The length of the training, counted in the learner's decisions. A decision in "
        "which passing is the only legal move does not count",
    )
    max_minutes: Annotated[Real, Field(gt=0)] | None = Field(
        default=None,
        description="A [time limit](#time-limits) in minutes, which ends the training even if "
        "steps remain",
    )
    opponents: Mixture = Field(
        default={"builder": 1, "raider": 1, "heuristic": 1},
        description="The agents to train against, each with a weight for how often it is drawn. "
        "`self` is the learner's current policy, and `past` is an earlier snapshot of that policy",
    )
    partners: Mixture | None = Field(
        default=None,
        description="For `ppo`: the learner's teammates, given like `opponents`. By default they "
        "are drawn from `opponents`. The learner `self-play` always plays its whole team",
    )
    seating: Annotated[Literal["mixed", "alone", "pair"], BeforeValidator(lower_case)] = Field(
        default="mixed",
        description="For `self-play`: how many sides the learner plays when it meets another "
        "agent. With `alone` it plays one. With `mixed` it plays one in half of the games, and a "
        "random number in the others. With `pair` it plays two sides of the card game, which share "
        "their wins and see each other as allies",
    )
    start_from: str | None = Field(
        default=None,
        description="The initial weights: a checkpoint's folder, `expert` or `ppo`. They may have "
        "been trained under other rules. Of the [five sets](expert.md#the-network) that `expert` "
        "has, it takes the one for the kind of table that is played most. By default the weights "
        "start at random",
    )
    teacher: str = Field(
        default="heuristic",
        description="The agent that the learner imitates during `imitation_steps`",
    )
    imitation_steps: Annotated[Integer, Field(ge=0)] = Field(
        default=0,
        description="How many of the `steps`, at the start of the training, are spent on imitating "
        "the `teacher` instead of on PPO",
    )
    network: Annotated[
        list[Annotated[Count, Field(le=4096)]], Field(min_length=1, max_length=8)
    ] = Field(
        default=[128, 128],
        description="The widths of the hidden layers, which the policy and the value function "
        "share. [What each width means](training.md#networks) depends on the architecture, and "
        "so does [the default](#defaults-that-depend-on-other-keys)",
    )
    lanes: Annotated[Count, Field(le=65_536)] = Field(
        default=2048,
        description="The number of games that are played in parallel, which other libraries call "
        "`n_envs`. The architecture `expert` plays this many with two players, and proportionally "
        "fewer with more",
    )
    rollout_steps: Annotated[Count, Field(le=4096)] = Field(
        default=16,
        description="The number of steps that each of those games plays between two updates",
    )
    minibatch: Annotated[Integer, Field(ge=2)] = Field(
        default=2048,
        description="The number of samples in each gradient step. It must divide `lanes` × "
        "`rollout_steps`",
    )
    epochs: Count = Field(default=1, description="The number of passes over each rollout")
    optimizer: Annotated[Literal["adam", "soap"], BeforeValidator(lower_case)] = Field(
        default="adam",
        description="For `self-play`: `adam`, or `soap`, which runs Adam in the eigenbasis of each "
        "layer's gradients. `soap` often needs far fewer steps, but is slow for very wide layers",
    )
    learning_rate: LearningRate = Field(
        default=0.002,
        description="The initial learning rate. It decays linearly to a twentieth of that value",
    )
    entropy: Share = Field(
        default_factory=_default_entropy,
        description="The coefficient of the entropy bonus at the start of the training. [Its "
        "default depends on other keys](#defaults-that-depend-on-other-keys)",
    )
    final_entropy: Share | None = Field(
        default=None,
        description="The coefficient of the entropy bonus at the end of the training. By default "
        "it stays at `entropy`",
    )
    entropy_decay: Annotated[Literal["linear", "geometric"], BeforeValidator(lower_case)] = Field(
        default="linear",
        description="How the coefficient moves from `entropy` to `final_entropy`: `linear` in "
        "equal steps, or `geometric` in equal ratios",
    )
    kl_to_old: Coefficient = Field(
        default=0.0,
        description="For `self-play`: the coefficient of a KL penalty toward the policy that "
        "played the rollout. Together with the entropy bonus, this is [magnetic mirror "
        "descent](training.md#regularisation)",
    )
    kl_to_average: Coefficient = Field(
        default=0.0,
        description="For `self-play`: the coefficient of a KL penalty toward the policy of a "
        "moving average of the weights",
    )
    average_rate: Annotated[Real, Field(gt=0, le=1)] = Field(
        default=0.02,
        description="For `kl_to_average`: how far the moving average moves toward the current "
        "weights after each update, as a fraction",
    )
    averaging_window: Share = Field(
        default=0.03,
        description="For `self-play`: the saved agent has a moving average of the weights, which "
        "covers about this fraction of the steps so far. With 0 it has the latest weights",
    )
    central_critic: bool = Field(
        default=False,
        description="For `self-play`: whether the advantages come from a second value network that "
        "sees the hidden cards. The trained agent never sees them",
    )
    gamma: Share = Field(default=1.0, description="The discount factor")
    gae_lambda: Share = Field(
        default=0.9,
        description="The λ of generalized advantage estimation. A lower value relies more on the "
        "value function",
    )
    clip_range: Share = Field(default=0.2, description="PPO's clip range for the probability ratio")
    shaping: Annotated[Real, Field(ge=0)] = Field(
        default=0.0,
        description="The coefficient of a potential-based shaping reward for progress, such as a "
        "lead in walls and mutants. With `ppo` it fades to zero over the first nine tenths of the "
        "training",
    )
    stall_penalty: Annotated[Real, Field(ge=0)] = Field(
        default_factory=_default_stall_penalty,
        description="A penalty, in training only, for a game that reaches the round limit without "
        "a winner. `ppo` subtracts it from the reward. For `self-play` it is at most 1, which "
        "makes such a game as bad as a loss. [Its default depends on other "
        "keys](#defaults-that-depend-on-other-keys)",
    )
    snapshots: Annotated[Count, Field(le=100)] = Field(
        default=10,
        description="The number of snapshots that are taken for the opponent `past`, at even "
        "intervals over the training",
    )
    baselines: Names = Field(
        default=BASELINES,
        description="The agents that each evaluation plays against. The win rates against them are "
        "the learning curves",
    )
    evaluations: Count = Field(
        default=10,
        description="The number of evaluations, at even intervals over the training. Each one also "
        "saves the checkpoint",
    )
    evaluation_games: Count = Field(
        default=1000, description="The number of games against each baseline in each evaluation"
    )
    device: Annotated[str, AfterValidator(_check_device), BeforeValidator(lower_case)] = Field(
        default="auto",
        description="The torch device: `cpu`, `cuda`, `cuda:1` or `mps`. `auto` takes a CUDA GPU "
        "if there is one",
    )
    threads: Annotated[Integer, Field(ge=0, le=256)] = Field(
        default=1, description="The number of CPU threads. 0 means one for each core"
    )
    precision: Annotated[Literal["auto", "float32", "bfloat16"], BeforeValidator(lower_case)] = (
        Field(
            default="auto",
            description="For the architecture `expert`: the number type of the matrix products in "
            "the update, `float32` or `bfloat16`. `auto` [chooses by the "
            "device](training.md#speed)",
        )
    )

    @classmethod
    def resolve_aliases(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Move each key such as `settings.eta` into `settings`."""
        dotted = [key for key in data if key.startswith(SETTING_PREFIX)]
        # A section whose lines are all commented out reads as null.
        settings = {} if data.get("settings") is None else data["settings"]
        if not (dotted or "settings" in data) or not isinstance(settings, Mapping):
            return data
        # A dotted key has lost its letter case, which the name of an argument keeps.
        spellings = {normalize_word(name): name for name in settings}
        settings = dict(settings)
        for key in dotted:
            name = key.removeprefix(SETTING_PREFIX)
            settings[spellings.get(name, name)] = data[key]
        return {key: data[key] for key in data if key not in dotted} | {"settings": settings}

    @pydantic.model_validator(mode="after")
    def _check_sizes(self) -> Self:
        rollout = self.lanes * self.rollout_steps
        if rollout % self.minibatch or rollout > 2**22:
            raise ValueError(
                f"lanes × rollout_steps is {rollout}; "
                f"it must be a multiple of minibatch ({self.minibatch}) and at most {2**22}"
            )
        if (share := sum(stage.share for stage in self.opening or ())) >= 1:
            raise ValueError(f"the opening's shares add up to {share:g}; they must stay under 1")
        if self.entropy_decay == "geometric" and not (self.entropy and self.final_entropy):
            raise ValueError("a geometric entropy_decay needs entropy and final_entropy above 0")
        if self.imitation_steps > self.steps:
            raise ValueError(
                f"imitation_steps ({self.imitation_steps:,}) is part of steps ({self.steps:,}); "
                "lower it too"
            )
        return self
