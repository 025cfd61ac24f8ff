"""A position as a picture: the map, and the heroes' sheets beside it."""

import functools
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from mutant_env.arrays import Pixels
from mutant_env.fonts import ascii_font, unicode_font
from mutant_env.protocol import NOBODY
from mutant_env.wasteland.constants import BOARD_SIZE, CHIP_SOURCES, SITES, START_SQUARES, TILE_SIZE
from mutant_env.wasteland.display.render_text import MOB_MARKS, Trail, Turn, headline, sheet_lines
from mutant_env.wasteland.position import HIDDEN, Position
from mutant_env.wasteland.state.decks import display_name

_BACKGROUND = "#141b20"
_PANEL = "#202b33"
_TEXT = "#f1f0ea"
_FAINT = "#a9b6bf"
_INK = "#101418"
_FOG = "#1b242b"
_GOLD = "#ffd84d"
_HOSTILE = "#b3261e"
_NEUTRAL = "#59636b"
_VAULT = "#24518f"
_LANDS = {
    "start": "#a9ab8b",
    "wilds": "#b9a479",
    "vault": "#9fa3a8",
    "good_town": "#9dbb94",
    "brotherhood": "#9dbb94",
    "bad_town": "#bf9a94",
    "enclave": "#bf9a94",
    "mariposa": "#a796b8",
    "horrigan": "#a796b8",
}
_TERRAIN = {"water": "#5b93bd", "swamp": "#4f6b3a"}
# Okabe and Ito's colours, which people with any kind of colour blindness can tell apart.
_SEATS = ("#56b4e9", "#e69f00", "#2fd1a3", "#f08fc6")
# Both sides are multiples of 16, which video encoders want.
_SQUARE = 16
_LEFT = 16
_TOP = 48
_SIZE = (1008, 768)
_SHEET_LEFT, _SHEET = 672, (320, 154)
# Marks are drawn this much too large and then shrunk, which smooths their edges.
_SUPERSAMPLING = 4


@dataclass(frozen=True)
class Frame:
    """A replay's picture, which is drawn when it is called."""

    position: Position
    turn: Turn | None

    def __call__(self) -> Pixels:
        """Draw the picture."""
        return draw_position(self.position, self.turn)

    @property
    def focus(self) -> tuple[int, int]:
        """The pixel that a small screen keeps in view: the middle of the hero's way, or home."""
        squares: Sequence[Sequence[int]] = START_SQUARES
        if self.turn:
            at = self.position["heroes"][self.turn.seat]["at"]
            trails = [trail for trail in self.turn.trails if trail.owner == self.turn.seat]
            # Companions' trails have the same owner, so the hero's is told by where it ends.
            if at:
                paths = [trail.squares for trail in trails if list(trail.squares[-1]) == at]
                squares = paths[0] if paths else [at]
            else:
                squares = next((trail.squares for trail in trails if trail.died), squares)
        xs, ys = zip(*map(_corner, squares), strict=True)
        return (min(xs) + max(xs) + _SQUARE) // 2, (min(ys) + max(ys) + _SQUARE) // 2


def draw_position(position: Position, turn: Turn | None = None) -> Pixels:
    """Draw a position as an RGB image. With `turn`, it also shows who went where."""
    image = Image.new("RGB", _SIZE, _BACKGROUND)
    title = turn.title if turn and not position["winners"] else headline(position)
    _draw_text(image, (_LEFT, 14), title, 19, _TEXT)
    for tile in position["tiles"]:
        _draw_tile(image, tile)
    _draw_home(image)
    if turn:
        for trail in turn.trails:
            _draw_trail(image, trail)
    for at in _chip_squares(position):
        _draw_flag(image, at, "CHIP")
    for at, mark in _marks(position):
        _paste_mark(image, _corner(at), mark)
    for place, seat in enumerate(position["order"]):
        _draw_sheet(image, position, seat, _TOP + place * (_SHEET[1] + 8))
    image.paste(_legend(), (_LEFT, _TOP + BOARD_SIZE * _SQUARE + 10))
    return np.array(image)


def _corner(square: Sequence[int]) -> tuple[int, int]:
    return _LEFT + square[0] * _SQUARE, _TOP + square[1] * _SQUARE


def _draw_tile(image: Image.Image, tile: dict[str, Any]) -> None:
    """Draw a tile's land, terrain and sites. One that nobody has revealed is dimmed."""
    draw = ImageDraw.Draw(image)
    x, y = _corner(tile["corner"])
    side = TILE_SIZE * _SQUARE
    draw.rectangle((x, y, x + side - 2, y + side - 2), _LANDS.get(tile["land"], _FOG))
    for terrain in tile["terrain"]:
        left, top = _corner(terrain["at"])
        draw.rectangle(
            (left, top, left + _SQUARE - 1, top + _SQUARE - 1), _TERRAIN[terrain["name"]]
        )
    for site in tile["sites"]:
        _paste_mark(image, _corner(site["at"]), _site_mark(site["name"]))
    if not tile["revealed"]:
        box = x, y, x + side - 1, y + side - 1
        fog = Image.new("RGB", (side - 1,) * 2, _FOG)
        image.paste(Image.blend(image.crop(box), fog, 0.72), box)
    if tile["land"] not in (HIDDEN, "start"):
        ink = _INK if tile["revealed"] else _FAINT
        _draw_text(image, (x + 3, y + 1), display_name(tile["land"]), 11, ink)


def _draw_home(image: Image.Image) -> None:
    """Draw Vault 13, which is every square to which a chip may be brought."""
    draw = ImageDraw.Draw(image)
    left, top = _corner(START_SQUARES[0])
    side = 2 * _SQUARE - 1
    draw.rectangle((left - _SQUARE, top, left + side + _SQUARE, top + side), _VAULT)
    draw.rectangle((left, top - _SQUARE, left + side, top + side + _SQUARE), _VAULT)
    for at in START_SQUARES:
        _paste_mark(image, _corner(at), _home_mark())
    _draw_flag(image, (START_SQUARES[0][0] + 0.5, START_SQUARES[0][1] - 1), "HOME")


def _draw_trail(image: Image.Image, trail: Trail) -> None:
    draw = ImageDraw.Draw(image)
    colour = _HOSTILE if trail.owner == NOBODY else _SEATS[trail.owner]
    points = [(x + _SQUARE / 2, y + _SQUARE / 2) for x, y in map(_corner, trail.squares)]
    if len(points) > 1:
        draw.line(points, _INK, 7, "curve")
        draw.line(points, colour, 3, "curve")
        draw.circle(points[0], 5, _TEXT, _INK, 2)
    if trail.died:
        _paste_mark(image, _corner(trail.squares[-1]), _death_mark(colour))


def _chip_squares(position: Position) -> list[Sequence[int]]:
    """Return the squares of all water chips."""
    heaps = [(heap["at"], heap["items"]) for heap in position["dropped"]]
    heaps += [(hero["at"], hero["story"]) for hero in position["heroes"] if hero["at"]]
    held = [at for at, items in heaps if any(item in CHIP_SOURCES for item in items)]
    return held + [mob["at"] for mob in position["mobs"] if mob["has_chip"]]


def _draw_flag(image: Image.Image, square: Sequence[float], word: str) -> None:
    """Draw a small label above a square."""
    text_mask = _text_mask(word, 12)
    draw = ImageDraw.Draw(image)
    x = round(_LEFT + (square[0] + 0.5) * _SQUARE)
    y = round(_TOP + square[1] * _SQUARE) - 2
    left = x - text_mask.width // 2
    draw.rounded_rectangle((left - 4, y - 20, left + text_mask.width + 2, y - 5), 4, _GOLD, _INK)
    draw.polygon([(x - 4, y - 5), (x + 4, y - 5), (x, y)], _GOLD)
    image.paste(_INK, (left, y - 20), text_mask)


def _marks(position: Position) -> list[tuple[Sequence[int], Image.Image]]:
    marks = [(trap["at"], _trap_mark(trap["owner"])) for trap in position["traps"]]
    marks += [(heap["at"], _mark("*", _GOLD, _INK, "square")) for heap in position["dropped"]]
    for mob in position["mobs"]:
        letter = MOB_MARKS.get(mob["kind"], "m")
        colour = _HOSTILE if mob["hostile_to"] else _NEUTRAL
        marks.append((mob["at"], _mark(letter, colour, _TEXT, ringed=mob["has_chip"])))
    for seat, hero in enumerate(position["heroes"]):
        marks += [
            (companion["at"], _mark("c", _SEATS[seat], _INK)) for companion in hero["companions"]
        ]
        chip = any(item in CHIP_SOURCES for item in hero["story"])
        if hero["at"]:
            marks.append((hero["at"], _hero_mark(seat, chip)))
    return marks


def _draw_sheet(image: Image.Image, position: Position, seat: int, top: int) -> None:
    hero, left = position["heroes"][seat], _SHEET_LEFT
    highlighted = seat == position["to_act"] or seat in position["winners"]
    box = left, top, left + _SHEET[0] - 1, top + _SHEET[1] - 1
    ImageDraw.Draw(image).rounded_rectangle(
        box, 6, _PANEL, _SEATS[seat] if highlighted else None, 2
    )
    _paste_mark(image, (left + 12, top + 12), _hero_mark(seat, False))
    name = hero["name"][:24] + ("" if hero["at"] else " (off the board)")
    _draw_text(image, (left + 38, top + 9), name, 16, _TEXT)
    lines = [part for line in sheet_lines(hero) for part in textwrap.wrap(line, 48)]
    if len(lines) > 7:
        lines = [*lines[:6], f"{lines[6][:44]} ..."]
    for number, line in enumerate(lines):
        ink = _FAINT if number > 1 else _TEXT
        _draw_text(image, (left + 12, top + 35 + 16 * number), line, 13, ink)


@functools.cache
def _legend() -> Image.Image:
    entries = [(_site_mark(name), display_name(name)) for name in SITES]
    entries += [(_home_mark(), "Vault 13"), (_trap_mark(None), "trap")]
    entries += [(_mark("*", _GOLD, _INK, "square"), "story item")]
    entries += [(_mark("", colour, _INK, "square"), name) for name, colour in _TERRAIN.items()]
    entries += [(_mark("?", _HOSTILE, _TEXT), "token"), (_mark("m", _HOSTILE, _TEXT), "mob")]
    entries += [(_mark("g", _NEUTRAL, _TEXT), "guard"), (_mark("c", _SEATS[0], _INK), "companion")]
    entries += [
        (_mark(MOB_MARKS[kind], _NEUTRAL, _TEXT), kind.title()) for kind in list(MOB_MARKS)[2:]
    ]
    entries += [
        (_mark("", _NEUTRAL, _TEXT, ringed=True), "has a chip"),
        (_death_mark(_HOSTILE), "died"),
    ]
    image = Image.new("RGB", (_SIZE[0] - 2 * _LEFT, 62), _BACKGROUND)
    for number, (mark, name) in enumerate(entries):
        x, y = number % 10 * 98, number // 10 * 20 + 2
        _paste_mark(image, (x, y), mark)
        _draw_text(image, (x + 21, y), name, 12, _FAINT)
    return image


def _site_mark(name: str) -> Image.Image:
    return _mark(SITES[name], _TEXT, _INK, "square")


def _home_mark() -> Image.Image:
    return _mark("13", _VAULT, _GOLD, "square")


def _death_mark(colour: str) -> Image.Image:
    return _mark("X", _INK, _TEXT if colour == _HOSTILE else colour)


def _trap_mark(owner: int | None) -> Image.Image:
    return _mark("", "#d55e00" if owner is None else _SEATS[owner], _INK, "triangle")


def _hero_mark(seat: int, has_chip: bool) -> Image.Image:
    return _mark(str(seat), _SEATS[seat], _INK, ringed=has_chip, size=_SQUARE + 6)


@functools.cache
def _mark(
    text: str, fill: str, ink: str, shape: str = "round", ringed: bool = False, size: int = _SQUARE
) -> Image.Image:
    side, line = size * _SUPERSAMPLING, _SUPERSAMPLING
    image = Image.new("RGBA", (side, side), (*ImageColor.getrgb(_INK), 0))
    draw = ImageDraw.Draw(image)
    if shape == "round":
        outline = _GOLD if ringed else _INK
        draw.ellipse((0, 0, side - 1, side - 1), fill, outline, 2 * line if ringed else line)
    elif shape == "square":
        draw.rounded_rectangle((line, line, side - line, side - line), 2 * line, fill)
    else:
        corners = [(side / 2, 2 * line), (side - line, side - 2 * line), (line, side - 2 * line)]
        draw.polygon(corners, fill, _INK, line)
    font = ascii_font(round(side * (0.72 if len(text) < 2 else 0.6)))
    draw.text((side / 2, side / 2), text, ink, font, "mm", stroke_width=1)
    return image.resize((size, size), Image.Resampling.LANCZOS)


def _paste_mark(image: Image.Image, corner: tuple[int, int], mark: Image.Image) -> None:
    overhang = (mark.width - _SQUARE) // 2
    image.paste(mark, (corner[0] - overhang, corner[1] - overhang), mark)


def _draw_text(image: Image.Image, corner: tuple[int, int], text: str, size: int, ink: str) -> None:
    image.paste(ink, corner, _text_mask(text, size))


@functools.lru_cache(maxsize=1024)
def _text_mask(text: str, size: int) -> Image.Image:
    """Render a line of text as a mask. That is slow, and most lines recur from frame to frame."""
    font = ascii_font(size) if text.isascii() else unicode_font(size)
    mask = Image.new("L", (int(font.getlength(text)) + 2, size + 6))
    ImageDraw.Draw(mask).text((0, 0), text, 255, font)
    return mask
