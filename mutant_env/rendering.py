"""The render modes that every environment offers."""

from typing import Any

from mutant_env.errors import InputError, suggest

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2


def check_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise InputError(f"unknown render_mode {mode!r}; {suggest(str(mode), RENDER_MODES)}")
    return mode


def show(mode: str | None, table: Any, *which: int) -> Any:
    """`table` is a game or a batch, and `which` is what its `render` and `picture` take."""
    if mode is None:
        raise InputError(
            f"to render, give the environment a render_mode: {', '.join(RENDER_MODES)}"
        )
    if mode == "human":
        print(table.render(*which), end="\n\n")
        return None
    return table.render(*which) if mode == "ansi" else table.picture(*which)
