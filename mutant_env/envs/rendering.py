"""The render modes that every environment offers, and how a game shows itself."""

from abc import ABC, abstractmethod
from typing import Any

from mutant_env.arrays import Pixels
from mutant_env.errors import InputError, check_choice

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2


class Shown(ABC):
    """A game that prints as text, and draws itself in a notebook."""

    @abstractmethod
    def render(self, seat: int | None = None) -> str: ...

    @abstractmethod
    def picture(self, seat: int | None = None) -> Pixels: ...

    def show(self, seat: int | None = None) -> Any:
        """The picture as a Pillow image, which a notebook displays."""
        from PIL import Image  # Late, since only pictures need it.

        return Image.fromarray(self.picture(seat))

    def _repr_png_(self) -> bytes:
        return bytes(self.show()._repr_png_())

    def __str__(self) -> str:
        return self.render()


def check_render_mode(mode: str | None) -> str | None:
    return None if mode is None else check_choice("render_mode", mode, RENDER_MODES)


def render_in_mode(mode: str | None, games: Any, *which: int) -> Any:
    """`games` is a game or a batch, and `which` is what its `render` and `picture` take."""
    if mode is None:
        raise InputError(
            f"to render, give the environment a render_mode: {', '.join(RENDER_MODES)}"
        )
    if mode == "human":
        print(games.render(*which), end="\n\n")
        return None
    return games.render(*which) if mode == "ansi" else games.picture(*which)
