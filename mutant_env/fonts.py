"""The fonts of the games' pictures."""

import functools
from pathlib import Path

from PIL import ImageFont


@functools.cache
def ascii_font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Load Pillow's own font, which has little beyond ASCII."""
    return ImageFont.load_default(size)


@functools.cache
def unicode_font(size: int) -> ImageFont.FreeTypeFont:
    """Load Matplotlib's font, which has accents, Greek and Cyrillic, but no Chinese."""
    return ImageFont.truetype(_unicode_font_file(), size)


@functools.cache
def monospace_font(size: int) -> ImageFont.FreeTypeFont:
    """Load the form of Matplotlib's font that keeps the columns of a text in line."""
    return ImageFont.truetype(_unicode_font_file().with_name("DejaVuSansMono.ttf"), size)


def can_draw(text: str) -> bool:
    """Return whether one of these fonts has every character of the text."""
    return text.isascii() or set(map(ord, text)) <= _unicode_code_points()


def _unicode_font_file() -> Path:
    import matplotlib  # Late: it is slow to load, and only its font is needed.

    return Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")


@functools.cache
def _unicode_code_points() -> frozenset[int]:
    from matplotlib.ft2font import FT2Font  # Late, as above.

    return frozenset(FT2Font(str(_unicode_font_file())).get_charmap())
