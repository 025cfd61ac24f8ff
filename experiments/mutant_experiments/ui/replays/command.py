"""`mutant replay`: write a game as a page, a GIF, text or a JSON file."""

from pathlib import Path

from mutant_env.atomic_files import write_file
from mutant_env.errors import InputError, check_integer, option
from mutant_env.games import GAMES, open_game
from mutant_experiments.evaluation.entrants import Agents, labelled_agents
from mutant_experiments.runs.played_games import is_played_run, load_played_game
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.ui.replays.export import as_gif, as_page, as_text
from mutant_experiments.ui.replays.from_runs import replay_from_run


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
    """Write a saved game, or one game of a run, as an HTML page, a GIF, text or a JSON file.

    Args:
        source: A `Replay`, the path of a saved game, or a run's folder.
        number: For a run, the game's number in its games.csv, or in the folder `games` of a
            table's run; by default 0.
        agents: For a run, those of its agents that are Python code or have moved, by name.
        game: If given, the game that the source must be of. A game in a Python file must be
            named here, since a stored game never runs one by itself.
        seat: Show only what this seat saw. By default everything is open.
        out: A path that ends in .html, .gif, .txt or .json. By default a saved game becomes a page
            beside it, and a run's game becomes game-N.json and game-N.html in the current folder.
            An outside game becomes text in the place of a page.
        force: Whether to replace a file that has other content.
        review: Whether a page of the card game includes `expert`'s review of the seats.

    Returns:
        The paths that were written.

    Raises:
        InputError: If the source is damaged, an argument does not fit it, a run's game comes out
            differently when played again, or a file would be replaced without `force`.

    Example:
        >>> replay("runs/my-tournament", 17, out="game.gif")  # doctest: +SKIP
    """
    is_run = not isinstance(source, Replay) and Path(source).is_dir()
    if not is_run and (number is not None or agents):
        raise InputError("a game's number and agents are for a run's folder, not for a saved game")
    if out is not None:
        if (suffix := Path(out).suffix.lower()) not in (".html", ".gif", ".txt", ".json"):
            raise InputError(f"{out} must end in .html, .gif, .txt or .json")
        if suffix == ".json" and seat is not None:
            raise InputError("a saved game holds every card, so it cannot be one seat's view")
    game = None if game is None else open_game(game)

    if isinstance(source, Replay):
        saved_game = source
    elif is_run and is_played_run(Path(source)):
        saved_game = load_played_game(Path(source), number or 0)
    elif is_run:
        agents_by_name = {
            name or getattr(spec, "__name__", str(spec)): spec
            for name, spec in labelled_agents(agents)
        }
        saved_game = replay_from_run(Path(source), number or 0, agents_by_name)
    else:
        saved_game = Replay.load(source)
    if game not in (None, saved_game.game.rules.game):
        raise InputError(f"that is a game of {saved_game.game.rules.game}, not of {game}")
    if seat is not None:
        check_integer("seat", seat, 0, saved_game.game.rules.players - 1)
    default_suffix = ".html" if saved_game.game.rules.game in GAMES else ".txt"
    if out is not None:
        paths = [Path(out)]
    elif is_run:
        paths = [Path(f"game-{number or 0}{suffix}") for suffix in (".json", default_suffix)]
        if seat is not None:
            paths = paths[1:]  # The JSON file would show every card.
    else:
        paths = [Path("game" if isinstance(source, Replay) else source).with_suffix(default_suffix)]
    contents = {path: _render(saved_game, path.suffix.lower(), seat, review) for path in paths}
    for path, content in contents.items():
        if not force and path.exists() and path.read_bytes() != content:
            raise InputError(
                f"{path} is there already; choose another {option('out', 'FILE')}, "
                f"or add {option('force')}"
            )
    for path, content in contents.items():
        write_file(path, content)
    return paths


def _render(saved_game: Replay, suffix: str, seat: int | None, review: bool) -> bytes:
    if suffix == ".gif":
        return as_gif(saved_game, seat)
    if suffix == ".txt":
        return as_text(saved_game, seat).encode()
    return (
        saved_game.to_json() if suffix == ".json" else as_page(saved_game, seat, review)
    ).encode()
