"""The render modes that every environment offers."""

from typing import Any

from mutant_env.errors import InputError, check_choice

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2


def check_render_mode(mode: str | None) -> str | None:
    """Return the mode if it is one of `RENDER_MODES` or None, or else raise `InputError`."""
    return None if mode is None else check_choice("render_mode", mode, RENDER_MODES)


def render_in_mode(mode: str | None, source: Any, *arguments: int) -> Any:
    """Draw a game in one of Gymnasium's render modes.

    Args:
        mode: "ansi" returns text, "human" prints it, and "rgb_array" returns an image.
        source: A game or a batch.
        *arguments: What its `render` and `picture` take, such as the row and the seat.

    Raises:
        InputError: If the mode is None.
    """
    if mode is None:
        raise InputError(
            f"to render, give the environment a render_mode: {', '.join(RENDER_MODES)}"
        )
    if mode == "human":
        print(source.render(*arguments), end="\n\n")
        return None
    return source.render(*arguments) if mode == "ansi" else source.picture(*arguments)
