"""What a tournament's referee is asked to enforce."""

import os
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool

from mutant_env.errors import InputError
from mutant_env.model import Model, Real, lower_case

# With forfeits there is always a limit, or an endless loop would still hang the run.
USUAL_MOVE_TIME = 10.0
# For running an agent's file, and for making an agent.
LOAD_TIME = 30.0


class Terms(Model):
    on_error: Annotated[Literal["stop", "forfeit"], BeforeValidator(lower_case)] = "stop"
    move_time: Annotated[Real, Field(gt=0, le=86_400)] | None = None
    secret_deals: StrictBool = False

    @classmethod
    def of(cls, **choices: Any) -> Self | None:
        """None if there is nothing to enforce."""
        terms = cls.parse(choices)
        if terms == cls():
            return None
        if not hasattr(os, "fork"):
            raise InputError(f"{terms.flags[0]} needs Linux or macOS; on Windows, use WSL")
        if terms.forfeits and terms.move_time is None:
            return terms.model_copy(update={"move_time": USUAL_MOVE_TIME})
        return terms

    @property
    def forfeits(self) -> bool:
        return self.on_error == "forfeit"

    @property
    def load_time(self) -> float | None:
        return self.move_time and max(self.move_time, LOAD_TIME)

    @property
    def flags(self) -> list[str]:
        words = ["--on-error", "forfeit"] * self.forfeits
        words += ["--move-time", f"{self.move_time:.15g}"] if self.move_time else []
        return words + ["--secret-deals"] * self.secret_deals
