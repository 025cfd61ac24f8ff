"""contests.json, beside a games.csv: all that it takes to play one of those games again."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import pydantic
from pydantic import Field

from mutant_env.atomic_files import write_json
from mutant_env.deals import MAX_SEED
from mutant_env.errors import InputError, check_integer
from mutant_env.games import parse_rules
from mutant_env.parsing.input_files import MAX_VALUE_LENGTH, read_json
from mutant_env.parsing.model import Integer, Model
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import MAX_AGENTS
from mutant_experiments.evaluation.schedule import MAX_GAMES, Schedule, SelfPlaySchedule

FILE = "contests.json"
_Number = Annotated[Integer, Field(ge=0, le=MAX_SEED)]
_Source = Annotated[str, Field(max_length=MAX_VALUE_LENGTH, pattern=r"^[^\x00]*$")]


class EntrantRecord(Model):
    name: str
    source: _Source
    # For a checkpoint in the same run, its path from this folder, which holds when the run moves.
    inside: _Source | None = None


class ContestRecord(Model):
    game: str
    switches: dict[str, Any]
    # A benchmark adds the agent that it trained, and a suite its own.
    entrants: Annotated[list[EntrantRecord], Field(min_length=1, max_length=2 * MAX_AGENTS)]
    self_play: bool
    challenge: bool
    deals: Annotated[Integer, Field(ge=1, le=MAX_GAMES)]
    seed: _Number
    pool: tuple[_Number, _Number]
    teammate: bool = False
    least_part: Annotated[Integer, Field(ge=1, le=MAX_GAMES)] = Schedule.least_part
    # For refereed games, the folder in parts/ that holds their moves.
    moves: Annotated[str, Field(pattern="^[0-9a-f]{8}$")] | None = None

    @pydantic.model_validator(mode="after")
    def _check_schedule(self) -> Self:
        if not self.pool[0] < self.pool[1] <= MAX_SEED // 2:
            raise ValueError(f"the pool {list(self.pool)} is no range of deals")
        if len(self.entrants) < 2 and not self.self_play:
            raise ValueError("a tournament has at least two entrants")
        if self.teammate and (len(self.entrants) < 3 or not self.challenge):
            raise ValueError("a teammate needs a challenge with three entrants")
        return self

    @property
    def rules(self) -> GameRules:
        return parse_rules(self.game, self.switches)

    @property
    def schedule(self) -> Schedule:
        kind, agents = (
            SelfPlaySchedule if self.self_play else Schedule,
            len(self.entrants) - self.teammate,
        )
        dealt = self.deals, self.seed, range(*self.pool)
        return kind(
            self.rules.sides, agents, *dealt, self.challenge, self.teammate, self.least_part
        )


def write_contests(folder: Path, contests: Sequence[Contest]) -> None:
    """In the order of their games."""
    write_json(folder / FILE, [_describe(folder, contest).model_dump() for contest in contests])


def find_contest(folder: Path, number: int) -> tuple[ContestRecord, int]:
    """The contest that holds a game of games.csv, and the game's number within it."""
    contests = _read_contests(folder)
    left = check_integer(
        "the game's number", number, 0, sum(c.schedule.games for c in contests) - 1
    )
    for contest in contests:
        if left < contest.schedule.games:
            break
        left -= contest.schedule.games
    return contest, left


def _read_contests(folder: Path) -> list[ContestRecord]:
    try:
        if not isinstance(contests := read_json(folder / FILE), list) or not contests:
            raise InputError(f"{FILE} lists no contests")
        return [ContestRecord.parse(each) for each in contests]
    except InputError as error:
        inner = [str(path.parent) for path in sorted(folder.glob(f"*/**/{FILE}"))]
        if inner and not (folder / FILE).exists():
            raise InputError(
                f"name one of the folders that hold games: {', '.join(inner)}"
            ) from None
        raise InputError(f"cannot read the games of {folder}: {error}") from None


def _describe(folder: Path, contest: Contest) -> ContestRecord:
    schedule, entrants = contest.schedule, []
    for entrant in contest.entrants:
        path = Path(entrant.source)
        inside = path.relative_to(folder).as_posix() if folder in path.parents else None
        entrants.append(EntrantRecord(name=entrant.name, source=entrant.source, inside=inside))
    return ContestRecord(
        game=contest.rules.game,
        switches=changed_switches(contest.rules),
        entrants=entrants,
        self_play=isinstance(schedule, SelfPlaySchedule),
        challenge=schedule.challenge,
        deals=schedule.deals,
        seed=schedule.seed,
        pool=(schedule.pool.start, schedule.pool.stop),
        teammate=schedule.teammate,
        least_part=schedule.least_part,
        moves=contest.digest if contest.refereed else None,
    )
