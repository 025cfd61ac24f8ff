"""What a tournament's referee is asked to enforce."""

import os
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool

from mutant_env.errors import InputError, option
from mutant_env.parsing.model import Model, Real, lower_case

# With forfeits there is always a limit, or an endless loop would still hang the run.
DEFAULT_MOVE_TIME = 10.0
# The least time limit, in seconds, for importing an agent's file and for constructing the agent.
LOAD_TIME = 30.0


class RefereeOptions(Model):
    """The options of a refereed tournament, as its run stores them."""

    on_error: Annotated[Literal["stop", "forfeit"], BeforeValidator(lower_case)] = "stop"
    move_time: Annotated[Real, Field(gt=0, le=86_400)] | None = None
    secret_deals: StrictBool = False

    @classmethod
    def from_choices(
        cls, on_error: str, move_time: float | None, secret_deals: bool | None, has_folder: bool
    ) -> Self | None:
        """Check a user's choices, and fill in the defaults.

        Args:
            on_error: "stop" or "forfeit".
            move_time: The limit for a move, in seconds.
            secret_deals: With None, deals are secret for a folder and for any refereed run.
            has_folder: Whether a folder of entries takes part.

        Returns:
            The options, or None if the tournament needs no referee.
        """
        choices: dict[str, Any] = {"on_error": on_error, "move_time": move_time}
        if secret_deals is None:
            secret_deals = has_folder or cls.parse(choices) != cls()
        options = cls.parse(choices | {"secret_deals": secret_deals})
        if options == cls():
            return None
        if options.forfeits and options.move_time is None:
            return options.model_copy(update={"move_time": DEFAULT_MOVE_TIME})
        return options

    @property
    def forfeits(self) -> bool:
        """Whether a failing agent loses the game, instead of stopping the tournament."""
        return self.on_error == "forfeit"

    @property
    def load_time(self) -> float | None:
        """The seconds that loading an agent may take, or None if moves have no limit."""
        return self.move_time and max(self.move_time, LOAD_TIME)

    @property
    def flags(self) -> list[str]:
        """The command-line flags that choose these options."""
        flags = ["--on-error", "forfeit"] if self.forfeits else []
        if self.move_time:
            flags += ["--move-time", f"{self.move_time:.15g}"]
        return [*flags, "--secret-deals" if self.secret_deals else "--no-secret-deals"]

    def check_available(self, on_ray: bool) -> None:
        """Raise `InputError` where no referee can run, naming the option that needs one."""
        if on_ray:
            limit = "play on this machine only, and not on Ray"
        elif os.name != "posix":
            limit = "need Linux or macOS, or WSL on Windows"
        else:
            return
        if self.forfeits:
            raise InputError(f"tournaments with {option('on_error', 'forfeit')} {limit}")
        if self.move_time:
            raise InputError(f"tournaments with {option('move_time', None)} {limit}")
        raise InputError(
            f"tournaments with secret deals, which are the default for a folder, {limit}; if you "
            f"trust the entries not to work out the cards, use {option('secret_deals', False)}"
        )
