"""A config's `league` section, which has its training alternate with that of exploiters."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from mutant_env.parsing.model import Integer, Model, Real, normalize_keys
from mutant_experiments.config.training import Count, Training

# The league sets these itself, from the main agent's training.
_INHERITED_KEYS = {
    "architecture", "baselines", "imitation_steps", "learner", "max_minutes", "network", "opening",
    "opponents", "seating", "start_from", "steps",
}  # fmt: skip


def _parse_exploiter_keys(keys: dict[str, Any]) -> dict[str, Any]:
    """Parse the values too, so that `1e-3` and `0.001` find the same kept agent."""
    keys = Training.resolve_aliases(normalize_keys(keys))
    if inherited := keys.keys() & _INHERITED_KEYS:
        raise ValueError(f"the league sets an exploiter's {min(inherited)} itself")
    parsed = Training.parse(keys).model_dump(mode="json", include=set(keys))
    return dict(sorted(parsed.items()))


class LeagueSettings(Model):
    """The `league` section of a config.

    Each key's description is its row in docs/practice.md, which `docs/generate.py` writes.
    """

    rounds: Annotated[Count, Field(le=1000)] = Field(
        default=3,
        description="The largest number of rounds. In each round the agent trains for an equal "
        "part of `training.steps`, and one exploiter trains against it",
    )
    exploiter_ratio: Annotated[Real, Field(gt=0, le=100)] = Field(
        default=0.7,
        description="The number of steps that an exploiter trains, as a multiple of the agent's "
        "steps in one round",
    )
    final_exploiter_ratio: Annotated[Real, Field(gt=0, le=100)] | None = Field(
        default=None,
        description="The same for the two exploiters that measure the final agent. With `null` it "
        "is `exploiter_ratio`, but practice.yaml sets its own",
    )
    exploiter: Annotated[dict[str, Any], AfterValidator(_parse_exploiter_keys)] = Field(
        default={},
        description="The exploiters' training keys, such as `entropy`. Without `tables` of their "
        "own, they train at the agent's",
    )
    exploiter_weight: Annotated[Integer, Field(ge=1, le=1000)] = Field(
        default=2, description="The weight of each exploiter among the agent's `opponents`"
    )
    pool: Annotated[Count, Field(le=30)] = Field(
        default=3, description="How many of the latest exploiters the agent trains against"
    )
    little_gain: Annotated[Real, Field(ge=0, le=1)] = Field(
        default=0.02,
        description="Practice ends early when two exploiters in a row each beat a fair share of "
        "the wins by less than this fraction of that share. With 0, all rounds are played",
    )
    games: Count = Field(
        default=10_000,
        description="The largest number of games that measure an exploiter. Rules with long games, "
        "and short trainings, get fewer",
    )
