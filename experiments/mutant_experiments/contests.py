"""contests.json, beside a games.csv: all that it takes to play one of those games again."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mutant_env import InputError
from mutant_env.files import write_json
from mutant_env.games import changes, rules_for
from mutant_env.model import Model
from mutant_env.protocol import GameRules
from mutant_experiments.schedule import Schedule, SelfPlay

if TYPE_CHECKING:
    from mutant_experiments.parts import Parts

FILE = "contests.json"


class Entrant(Model):
    name: str
    source: str
    # For a checkpoint in the same run, its path from this folder, which holds when the run moves.
    inside: str | None = None


class Contest(Model):
    game: str
    switches: dict[str, Any]
    entrants: list[Entrant]
    self_play: bool
    challenge: bool
    deals: int
    seed: int
    pool: tuple[int, int]

    @property
    def rules(self) -> GameRules:
        return rules_for(self.game, self.switches)

    @property
    def schedule(self) -> Schedule:
        kind, agents = SelfPlay if self.self_play else Schedule, len(self.entrants)
        return kind(
            self.rules.sides, agents, self.deals, self.seed, range(*self.pool), self.challenge
        )


def write_contests(folder: Path, contests: Sequence["Parts"]) -> None:
    """In the order of their games."""
    write_json(folder / FILE, [_describe(folder, parts).model_dump() for parts in contests])


def read_contests(folder: Path) -> list[Contest]:
    try:
        return [Contest.parse(each) for each in json.loads((folder / FILE).read_bytes())]
    except (OSError, ValueError, TypeError, RecursionError) as error:
        inner = [str(path.parent) for path in sorted(folder.glob(f"*/**/{FILE}"))]
        if inner and not (folder / FILE).exists():
            raise InputError(
                f"name one of the folders that hold games: {', '.join(inner)}"
            ) from None
        raise InputError(f"cannot read the games of {folder}: {error}") from None


def _describe(folder: Path, parts: "Parts") -> Contest:
    schedule, entrants = parts.schedule, []
    for entrant in parts.entrants:
        path = Path(entrant.source)
        inside = path.relative_to(folder).as_posix() if folder in path.parents else None
        entrants.append(Entrant(name=entrant.name, source=entrant.source, inside=inside))
    return Contest(
        game=parts.rules.game,
        switches=changes(parts.rules),
        entrants=entrants,
        self_play=isinstance(schedule, SelfPlay),
        challenge=schedule.challenge,
        deals=schedule.deals,
        seed=schedule.seed,
        pool=(schedule.pool.start, schedule.pool.stop),
    )
