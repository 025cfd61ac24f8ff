"""The pictures on the cards, as plain shapes in a square of 100, for SVG and for Pillow alike.

Each kind has an outline of its own, so none is told by colour alone.
"""

from typing import NamedTuple

INK, PAPER, BACK, TRIM = "#20262b", "#f4ecd8", "#2f5d7c", "#e9b949"
_SKIN, _SUIT, _ROT = "#e8b48a", "#2f6fb0", "#a79bb5"
_VIRUS, _GLASS, _BRUTE = "#5cc24a", "#d5e6e6", "#8fb84a"


class Shape(NamedTuple):
    """One shape of a picture.

    Attributes:
        kind: "oval", "polygon" or "line".
        points: An oval's bounding box, or else the corners as x, y, x, y and so on.
        colour: The fill, or a line's colour.
        outlined: Whether an oval or a polygon has a dark outline.
    """

    kind: str
    points: tuple[float, ...]
    colour: str
    outlined: bool = True


def _oval(colour: str, *box: float, outlined: bool = True) -> Shape:
    return Shape("oval", box, colour, outlined)


def _polygon(colour: str, *points: float, outlined: bool = True) -> Shape:
    return Shape("polygon", points, colour, outlined)


def _line(*points: float, colour: str = INK) -> Shape:
    return Shape("line", points, colour)


LINE_WIDTH = 3
ART = {
    "H": [
        _polygon(_SUIT, 12, 96, 16, 78, 36, 68, 64, 68, 84, 78, 88, 96),
        _polygon(TRIM, 36, 68, 64, 68, 55, 82, 55, 96, 45, 96, 45, 82),
        _oval(_SKIN, 26, 12, 74, 70),
        _polygon("#6b4226", 25, 38, 27, 18, 40, 7, 62, 6, 74, 18, 75, 38, 66, 24, 46, 27, 34, 24),
        _oval(INK, 39, 38, 43, 43),
        _oval(INK, 57, 38, 61, 43),
        _line(40, 54, 46, 58, 54, 58, 60, 54),
    ],
    "G": [
        _polygon("#6d5a4a", 14, 96, 22, 80, 38, 74, 50, 86, 62, 74, 78, 80, 86, 96, 50, 92),
        _polygon(_ROT, 22, 30, 32, 10, 54, 5, 74, 14, 80, 36, 68, 54, 64, 76, 38, 76, 33, 55),
        _oval(INK, 31, 30, 46, 45),
        _oval(INK, 55, 28, 70, 46),
        _oval(TRIM, 37, 36, 41, 40, outlined=False),
        _oval(TRIM, 60, 35, 65, 40, outlined=False),
        _polygon(INK, 50, 47, 47, 54, 53, 54),
        _polygon(PAPER, 39, 61, 63, 61, 62, 69, 40, 69),
        _line(47, 61, 47, 69),
        _line(55, 61, 55, 69),
        _line(54, 6, 50, 15, 56, 21),
    ],
    "F": [
        _polygon(_GLASS, 40, 14, 60, 14, 60, 38, 88, 86, 82, 95, 18, 95, 12, 86, 40, 38),
        _polygon(_VIRUS, 29, 57, 71, 57, 88, 86, 82, 95, 18, 95, 12, 86),
        _polygon("#a9784a", 36, 5, 64, 5, 62, 16, 38, 16),
        _oval(PAPER, 33, 72, 45, 84),
        _oval(PAPER, 55, 66, 63, 74),
        _oval(PAPER, 62, 81, 68, 87),
        _oval(_VIRUS, 46, 42, 53, 49),
    ],
    "?": [
        _polygon(TRIM, 50, 8, 86, 50, 50, 92, 14, 50, outlined=False),
        _polygon(BACK, 50, 17, 78, 50, 50, 83, 22, 50, outlined=False),
        _line(41, 42, 44, 36, 50, 34, 56, 36, 59, 42, 56, 48, 50, 52, 50, 57, colour=TRIM),
        _oval(TRIM, 47, 62, 53, 68, outlined=False),
    ],
    "mutant": [
        _polygon(_BRUTE, 2, 96, 6, 66, 28, 48, 72, 48, 94, 66, 98, 96),
        _polygon(_BRUTE, 28, 22, 38, 8, 62, 8, 72, 22, 78, 66, 64, 78, 36, 78, 22, 66),
        _line(32, 28, 46, 36),
        _line(68, 28, 54, 36),
        _polygon(PAPER, 34, 54, 66, 54, 66, 65, 34, 65),
    ],
}


def as_svg_symbols() -> str:
    """Return each picture as a <symbol> with the id "art-H" and so on; the back is "art-back"."""
    symbols = []
    for name, shapes in ART.items():
        body = "".join(map(_as_svg, shapes))
        name = name.replace("?", "back")
        symbols.append(f'<symbol id="art-{name}" viewBox="0 0 100 100">{body}</symbol>')
    return "\n".join(symbols)


def _as_svg(shape: Shape) -> str:
    if shape.kind == "line":
        fill, stroke = "none", shape.colour
    else:
        fill, stroke = shape.colour, INK if shape.outlined else "none"
    paint = f'fill="{fill}" stroke="{stroke}" '
    paint += f'stroke-width="{LINE_WIDTH}" stroke-linejoin="round" stroke-linecap="round"'
    if shape.kind == "oval":
        left, top, right, bottom = shape.points
        centre = f'cx="{(left + right) / 2}" cy="{(top + bottom) / 2}"'
        return f'<ellipse {centre} rx="{(right - left) / 2}" ry="{(bottom - top) / 2}" {paint}/>'
    tag = "polyline" if shape.kind == "line" else "polygon"
    return f'<{tag} points="{" ".join(map(str, shape.points))}" {paint}/>'
