"""What a league's checkpoints record, validated when they are read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from mutant_agents.checkpoint import INDEX, Checkpoint
from mutant_env import InputError
from mutant_env.parsing.model import Integer, Model, Real
from mutant_experiments.evaluation.responses import reported_gain
from mutant_experiments.runs.folders import DamagedRunError
from mutant_experiments.stats.intervals import Estimate

_Count = Annotated[Integer, Field(ge=0)]


class Score(Model):
    """An exploiter's results at one table. Each estimate is its value, its low and its high end.

    Attributes:
        table: The table's name, such as "4p".
        games: How many games it played.
        gain: Its mean reward, less what a copy of the agent gets in its place.
        shares: Its win rate divided by a fair share, where an unfinished game is a draw.
        unfinished: How many of the games reached the round limit.
    """

    table: str
    games: _Count
    gain: tuple[Real, Real, Real]
    shares: tuple[Real, Real, Real]
    unfinished: _Count = 0


class ExploiterRecord(Model):
    """One exploiter of a league.

    Attributes:
        agent_steps: How long its target had practised.
        start: Whose weights it started from.
        steps: How long it trained.
        selection: Its results on training deals, at the table where it gained most.
        fresh: For the last two exploiters, the results at that table on evaluation deals.
    """

    agent_steps: _Count
    start: str
    steps: _Count
    selection: Score
    fresh: Score | None = None


class LeagueRecord(Model):
    """How a league went.

    Attributes:
        steps: The decisions that the agent trained on.
        planned_steps: Those of all rounds.
        out_of_time: Whether the time limit cut a training short.
        exploiters: One for each round, and then the two that trained against the final agent.
        best: The final one that gained more on training deals.
    """

    format_version: Literal[1] = 1
    steps: _Count
    planned_steps: _Count
    out_of_time: bool
    exploiters: list[ExploiterRecord]
    best: ExploiterRecord


@dataclass(frozen=True)
class PractisedAgent:
    """The outcome of a league.

    Attributes:
        checkpoint: The folder that names the agent.
        seed: The league's seed.
        record: How the league went.
    """

    checkpoint: Path
    seed: int
    record: LeagueRecord

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> Self:
        """Read a league's final checkpoint, or raise `DamagedRunError` if its record is invalid."""
        try:
            record = LeagueRecord.parse(checkpoint.training.get("league"))
            if not isinstance(seed := checkpoint.training.get("seed"), int):
                raise InputError("it has no seed")
        except InputError as error:
            raise DamagedRunError(f"{checkpoint.folder / INDEX} is damaged: {error}") from None
        return cls(checkpoint.folder, seed, record)

    @property
    def final_score(self) -> Score:
        """The results of the best exploiter of the final agent, on fresh deals."""
        return self.record.best.fresh or self.record.best.selection

    @property
    def gain(self) -> Estimate:
        """The gain that is left, which is a lower bound on the agent's exploitability."""
        return reported_gain(self.record.best.selection.gain[0], Estimate(*self.final_score.gain))

    def to_dict(self) -> dict[str, Any]:
        """Return the key `practice` of a study's JSON."""
        return {"steps": self.record.steps} | self.gain.columns("gain")
