"""`mutant replay`."""

from pathlib import Path

from mutant_env.atomic_files import write_file
from mutant_env.errors import InputError, check_integer, option
from mutant_env.games import parse_rules
from mutant_experiments.evaluation.entrants import Agents, labelled_agents
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.ui.replays.export import as_gif, as_page
from mutant_experiments.ui.replays.from_runs import replay_of_run


def replay(
    source: Replay | str | Path,
    number: int | None = None,
    agents: Agents = (),
    *,
    game: str | None = None,
    seat: int | None = None,
    out: str | Path | None = None,
    force: bool = False,
    review: bool = True,
) -> list[Path]:
    """Write a saved game, or game `number` of a run's folder, as `out`: .html, .gif or .json.

    Without `out`, a file becomes a page beside it, and a run's game both a file and a page here.
    The source says which game it is of; `game` only checks that. A page of the card game has
    a `review` of each seat that it shows.
    """
    of_run = not isinstance(source, Replay) and Path(source).is_dir()
    if not of_run and (number is not None or agents):
        raise InputError("a game's number and agents are for a run's folder, not for a saved game")
    if out is not None:
        paths = [Path(out)]
    elif of_run:
        paths = [Path(f"game-{number or 0}{suffix}") for suffix in (".json", ".html")]
        paths = paths if seat is None else paths[1:]
    else:
        paths = [Path("game" if isinstance(source, Replay) else source).with_suffix(".html")]
    if (suffix := paths[-1].suffix.lower()) not in (".html", ".gif", ".json"):
        raise InputError(f"{paths[-1]} must end in .html, .gif or .json")
    if suffix == ".json" and seat is not None:
        raise InputError("a saved game holds every card, so it cannot be one seat's view")

    if isinstance(source, Replay):
        found = source
    elif of_run:
        named = {
            name or getattr(spec, "__name__", str(spec)): spec
            for name, spec in labelled_agents(agents)
        }
        found = replay_of_run(Path(source), number or 0, named)
    else:
        found = Replay.load(source)
    if game is not None and parse_rules(game.strip().lower(), {}).game != found.game.rules.game:
        raise InputError(f"that is a game of {found.game.rules.game}, not of {game}")
    if seat is not None:
        check_integer("seat", seat, 0, found.game.rules.players - 1)
    contents = {path: _content(found, path.suffix.lower(), seat, review) for path in paths}
    for path, content in contents.items():
        if not force and path.exists() and path.read_bytes() != content:
            raise InputError(
                f"{path} is there already; choose another {option('out', 'FILE')}, "
                f"or add {option('force')}"
            )
    for path, content in contents.items():
        write_file(path, content)
    return paths


def _content(found: Replay, suffix: str, seat: int | None, review: bool) -> bytes:
    if suffix == ".gif":
        return as_gif(found, seat)
    return (found.to_json() if suffix == ".json" else as_page(found, seat, review)).encode()
