"""The render modes that every environment offers."""

from mutant_env.errors import InputError, suggest

RENDER_MODES = ["ansi", "human"]


def check_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise InputError(f"unknown render_mode {mode!r}; {suggest(str(mode), RENDER_MODES)}")
    return mode


def show(mode: str | None, text: str) -> str | None:
    if mode is None:
        raise InputError("to render, make the environment with render_mode='ansi' or 'human'")
    if mode == "ansi":
        return text
    print(text, end="\n\n")
    return None
