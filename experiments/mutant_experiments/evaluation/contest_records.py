"""Reading and writing contests.json, which holds all that it takes to replay a run's games."""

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
from mutant_experiments.evaluation.schedule import (
    MAX_GAMES,
    MixedTeamSchedule,
    Schedule,
    SelfPlaySchedule,
)

FILE = "contests.json"
_Seed = Annotated[Integer, Field(ge=0, le=MAX_SEED)]
_Source = Annotated[str, Field(max_length=MAX_VALUE_LENGTH, pattern=r"^[^\x00]*$")]


class EntrantRecord(Model):
    """An agent's name, and what to load to get it again."""

    name: str
    source: _Source
    # For a checkpoint in the same run, its path from this folder, which holds when the run moves.
    inside: _Source | None = None


class ContestRecord(Model):
    """A stored contest: its rules, its entrants and the fields of its `Schedule`."""

    game: str
    switches: dict[str, Any]
    # A benchmark adds the agent that it trained, and a suite its own.
    entrants: Annotated[list[EntrantRecord], Field(min_length=1, max_length=2 * MAX_AGENTS)]
    self_play: bool
    challenge: bool
    deals: Annotated[Integer, Field(ge=1, le=MAX_GAMES)]
    seed: _Seed
    pool: tuple[_Seed, _Seed]
    teammate: bool = False
    mixed_teams: bool = False
    least_part: Annotated[Integer, Field(ge=1, le=MAX_GAMES)] = Schedule.min_part_size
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
        if self.mixed_teams and (self.self_play or self.challenge):
            raise ValueError("mixed teams play neither a challenge nor self-play")
        return self

    @property
    def rules(self) -> GameRules:
        """The rules under which the games were played."""
        return parse_rules(self.game, self.switches)

    @property
    def schedule(self) -> Schedule:
        """The schedule by which the games were played."""
        schedule_class: type[Schedule] = Schedule
        if self.self_play:
            schedule_class = SelfPlaySchedule
        elif self.mixed_teams:
            schedule_class = MixedTeamSchedule
        agents = len(self.entrants) - 1 if self.teammate else len(self.entrants)
        return schedule_class(
            sides=self.rules.sides,
            agents=agents,
            deals=self.deals,
            seed=self.seed,
            pool=range(*self.pool),
            challenge=self.challenge,
            teammate=self.teammate,
            min_part_size=self.least_part,
        )


def write_contests(folder: Path, contests: Sequence[Contest]) -> None:
    """Write the folder's contests.json. The contests come in the order of their games."""
    write_json(folder / FILE, [_to_record(folder, contest).model_dump() for contest in contests])


def find_contest(folder: Path, number: int) -> tuple[ContestRecord, int]:
    """Return the contest that holds a game of games.csv, and the game's number within it."""
    contests = _read_contests(folder)
    total = sum(contest.schedule.games for contest in contests)
    offset = check_integer("the game's number", number, 0, total - 1)
    for contest in contests:
        if offset < contest.schedule.games:
            break
        offset -= contest.schedule.games
    return contest, offset


def _read_contests(folder: Path) -> list[ContestRecord]:
    try:
        if not isinstance(contests := read_json(folder / FILE), list) or not contests:
            raise InputError(f"{FILE} lists no contests")
        return [ContestRecord.parse(contest) for contest in contests]
    except InputError as error:
        subfolders = [str(path.parent) for path in sorted(folder.glob(f"*/**/{FILE}"))]
        if subfolders and not (folder / FILE).exists():
            raise InputError(
                f"name one of the folders that hold games: {', '.join(subfolders)}"
            ) from None
        raise InputError(f"cannot read the games of {folder}: {error}") from None


def _to_record(folder: Path, contest: Contest) -> ContestRecord:
    schedule = contest.schedule
    entrants = []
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
        mixed_teams=isinstance(schedule, MixedTeamSchedule),
        least_part=schedule.min_part_size,
        moves=contest.digest if contest.refereed else None,
    )
