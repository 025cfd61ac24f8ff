"""Finding and reading configs, a user's own or a packaged one."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mutant_env.errors import InputError, suggest
from mutant_env.games import DEFAULT_GAME, GAMES, open_game
from mutant_env.parsing.error_messages import with_location
from mutant_env.parsing.input_files import read_data
from mutant_env.parsing.model import normalize_keys
from mutant_env.switches import changed_switches
from mutant_experiments.config.configs import Config
from mutant_experiments.config.learner_files import with_learner_paths
from mutant_experiments.runs.folders import read_run_record

ConfigSource = Config | Mapping[str, Any] | str | Path
# How the name of a packaged config ends that is for any outside game.
_OUTSIDE = "outside"


def load_config(source: ConfigSource, game: str | None = None) -> Config:
    """Load and validate a config.

    Args:
        source: A YAML or JSON file, the name of a packaged config such as "benchmark", the config's
            keys as a dict, or a `Config`. In a file, the path of a `learner` is relative to that
            file.
        game: The game, for a config that names none. A game in a Python file must be named here,
            since a config never runs one by itself.

    Returns:
        The config, with defaults for the keys that were left out.

    Raises:
        InputError: If there is no such config or it is for another game, or else with a line for
            each mistake in it.

    Example:
        >>> load_config("benchmark").game
        'mutants'
        >>> load_config({"training": {"steps": 50_000}}).training.steps
        50000
    """
    game = open_game(game) if game else None
    if isinstance(source, Config | Mapping):
        return _parse_for_game(source, game)
    path = _find_config_file(source, game)
    data = read_config_data(path)
    try:
        if data is None:
            raise InputError("the file is empty")
        if isinstance(data, Mapping):
            data = with_learner_paths(data, lambda file: path.parent / file)
        return _parse_for_game(data, game)
    except InputError as error:
        raise InputError(with_location(str(path), str(error))) from None


def read_config_data(path: Path) -> Any:
    """Read a config or a rule file as plain data, with only the switches that were chosen.

    Runs of version 0.1 wrote their whole record as config.yaml, with the switches that only
    followed from others. Those are dropped, so that they follow again.
    """
    data = read_data(path)
    with contextlib.suppress(InputError):
        if data == read_run_record(path.parent)["config"] and "tournament" in data:
            return data | {"rules": changed_switches(Config.parse(data).game_rules())}
    return data


def packaged_configs() -> dict[str, Path]:
    """Return the file of each config that comes with the package, by its name."""
    # A wheel holds a copy of the repository's configs/ folder.
    package = Path(__file__).parents[1]
    folder = (
        package / "configs" if (package / "configs").is_dir() else package.parents[1] / "configs"
    )
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def load_packaged_config(purpose: str, game: str) -> Config:
    """Load the packaged config for a purpose such as "exploit": exploit-GAME, or else exploit."""
    paths = _packaged_configs_for(game)
    for name in (f"{purpose}-{game}", f"{purpose}-{_OUTSIDE}", purpose):
        if name in paths:
            return load_config(paths[name], game)
    if game not in GAMES:
        raise InputError(
            f"the packaged '{purpose}' is for the card game; for {game}, name a config of your "
            "own, or use mutant train and then mutant tournament"
        )
    raise InputError(
        f"{game} has no packaged '{purpose}' config; train with one of {', '.join(paths)}, "
        "or with a config of your own, and then name the run's folder as an agent"
    )


def _parse_for_game(data: Any, game: str | None) -> Config:
    """Validate a config, with `game` as its default game and as the only one allowed."""
    if game and isinstance(data, Mapping):
        data = {"game": game} | normalize_keys(data)
    config = data if isinstance(data, Config) else Config.parse(data)
    if game and config.game != game:
        raise InputError(f"the config is for {config.game}, not for {game}")
    return config


def _packaged_configs_for(game: str) -> dict[str, Path]:
    if game not in GAMES:
        return {name: path for name, path in packaged_configs().items() if name.endswith(_OUTSIDE)}
    return {
        name: path
        for name, path in packaged_configs().items()
        if read_data(path).get("game", DEFAULT_GAME) == game and not name.endswith(_OUTSIDE)
    }


def _find_config_file(source: str | Path, game: str | None) -> Path:
    if os.path.isfile(path := Path(source)):  # noqa: PTH113 (Path.is_file raises for too long a name)
        return path
    packaged = _packaged_configs_for(game) if game else packaged_configs()
    if str(source) in packaged:
        return packaged[str(source)]
    if str(source) in packaged_configs():
        raise InputError(f"the config {source} is not for {game}, which has {', '.join(packaged)}")
    raise InputError(
        f"there is no config file {path}; for a packaged one, {suggest(path.stem, packaged)}"
    )
