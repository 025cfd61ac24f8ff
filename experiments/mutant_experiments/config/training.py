"""A config's `training` section."""

import re
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field

from mutant_env.deals import MAX_SEED
from mutant_env.parsing.model import Integer, Model, Real, lower_case


def _as_mixture(agents: Any) -> Any:
    """One name, or a list of names, means equal weights."""
    names = [agents] if isinstance(agents, str) else agents
    if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        return {name: names.count(name) for name in names}
    return agents


def _check_device(device: str) -> str:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:(0|[1-9][0-9]?))?", device):
        raise ValueError(f"give auto, cpu, mps, cuda or a GPU such as cuda:1, not {device!r:.80}")
    return device


# Each game takes those of these that it has.
BASELINES = ["random", "builder", "raider", "heuristic"]
# Among `tables`: rules from `draw_rules`.
VARIED = "varied"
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
Mixture = Annotated[
    dict[str, Annotated[Integer, Field(ge=1, le=1000)]],
    BeforeValidator(_as_mixture),
    Field(min_length=1),
]
Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class Stage(Model):
    """An early stage, with other values for some keys of `Training`."""

    share: Annotated[Real, Field(gt=0, lt=1)]
    tables: Mixture | None = None
    opponents: Mixture | None = None
    short_games: Share | None = None
    minibatch: Annotated[Integer, Field(ge=2)] | None = None
    learning_rate: LearningRate | None = None
    entropy: Share | None = None
    gamma: Share | None = None

    def changes(self) -> dict[str, Any]:
        return self.model_dump(exclude={"share"}, exclude_none=True) | {"opening": None}


Stages = Annotated[
    list[Stage], BeforeValidator(lambda v: [v] if isinstance(v, dict) else v), Field(max_length=10)
]


class Training(Model):
    """The description of each key is its entry in the docs."""

    learner: Annotated[
        Literal["auto", "ppo", "self-play", "shared"], BeforeValidator(lower_case)
    ] = Field(
        default="auto",
        description="The training algorithm: `ppo`, `self-play` or `shared`. `auto` continues "
        "with the one that produced the `start_from` checkpoint, and uses `ppo` for a new agent",
    )
    tables: Mixture | None = Field(
        default=None,
        description="Not for `ppo`: tables such as `3p`, `2v2` or `varied`, with weights",
    )
    short_games: Share = Field(
        default=0.0,
        description="For `self-play`: the share of the tables with a team of three or more "
        "that play for one mutant a seat",
    )
    opening: Stages | None = Field(
        default=None,
        description="For `self-play`: a list of stages that come first, each with its `share` of "
        "the steps and its own `tables`, `opponents`, `short_games`, `minibatch`, "
        "`learning_rate`, `entropy` or `gamma`",
    )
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
        default=None,
        description="A checkpoint, `expert` or `ppo` to start from, also for a variant",
    )
    teacher: str = Field(default="heuristic", description="The agent to imitate in the warm start")
    imitation_steps: Annotated[Integer, Field(ge=0)] = Field(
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
    minibatch: Annotated[Integer, Field(ge=2)] = Field(
        default=2048, description="Steps in a gradient step"
    )
    epochs: Count = Field(default=1, description="Passes over each rollout")
    learning_rate: LearningRate = Field(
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
    device: Annotated[str, AfterValidator(_check_device), BeforeValidator(lower_case)] = Field(
        default="auto",
        description="`cpu`, `cuda`, `cuda:1` or `mps`; `auto` takes a CUDA GPU if there is one",
    )
    threads: Annotated[Integer, Field(ge=0, le=256)] = Field(
        default=1, description="Threads on the CPU; 0 means one for each core"
    )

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
        if self.imitation_steps > self.steps:
            raise ValueError(
                f"imitation_steps ({self.imitation_steps:,}) is part of steps ({self.steps:,}); "
                "lower it too"
            )
        return self
