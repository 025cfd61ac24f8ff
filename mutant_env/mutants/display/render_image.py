"""A position as a picture, for videos, GIFs and notebooks. Its size depends on the rules alone."""

import functools
import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from mutant_env.arrays import Pixels
from mutant_env.fonts import ascii_font, can_draw, unicode_font
from mutant_env.mutants.constants import CARD_LETTERS, CARD_NAMES, SLOT_LETTERS
from mutant_env.mutants.display.card_art import ART, BACK, INK, LINE_WIDTH, PAPER, TRIM
from mutant_env.mutants.display.render_text import headline
from mutant_env.mutants.effect_text import effect_names
from mutant_env.mutants.phrases import sentence
from mutant_env.mutants.position import Position
from mutant_env.mutants.rules import Rules

_TABLE, _PANEL, _LINE, _TEXT, _FAINT = "#141b20", "#202b33", "#4a5a65", "#f1f0ea", "#a9b6bf"
_CARD_SIZE, _PANEL_SIZE = (52, 70), (304, 288)
# All sizes add up to multiples of 16, which video encoders want.
_GAP, _TOP, _BOTTOM = 16, 48, 48
# What effects did takes three more lines of the caption, and this much more room.
_CAPTION_LINES, _EFFECT_LINES, _EFFECT_ROOM = 2, 3, 64
# The corners of the slots n, e, s and w, and of the tank between them, within a seat's panel.
_SLOT_CORNERS, _TANK_CORNER = ((72, 50), (130, 126), (72, 202), (14, 126)), (72, 126)
# Shapes are drawn this much too large and then shrunk, which smooths their edges.
_SUPERSAMPLING = 4


def position_image(
    rules: Rules,
    position: Position,
    caption: str = "",
    turned_up: dict[str, Any] | None = None,
    effects: Sequence[str] = (),
) -> Pixels:
    """Draw a position as an RGB array of shape (height, width, 3).

    Args:
        rules: The game's rules.
        position: The position, with "?" for cards that are drawn face down.
        caption: The text under the table. The default says whose move it is.
        turned_up: A pushed wall to show: its `seat`, `slot` and `wall`, and whether it `fell`.
        effects: What effects just did, a sentence each, which goes before the default caption.
    """
    columns = 2 if rules.players == 4 else min(rules.players, 4)
    steps = _PANEL_SIZE[0] + _GAP, _PANEL_SIZE[1] + _GAP
    width = columns * steps[0] + _GAP
    max_lines, extra_room = _CAPTION_LINES, 0
    if rules.effects:
        max_lines, extra_room = _CAPTION_LINES + _EFFECT_LINES, _EFFECT_ROOM
    height = _TOP + math.ceil(rules.players / columns) * steps[1] + _BOTTOM + extra_room
    image = Image.new("RGB", (width, height), _TABLE)
    pen = ImageDraw.Draw(image)
    discards = ", ".join(f"{position['discards'].count(card)} {card}" for card in CARD_LETTERS)
    pen.text((_GAP, 24), f"Round {position['round']}", _TEXT, ascii_font(20), "lm")
    piles = f"Deck {len(position['deck'])}   Discards {discards}"
    pen.text((width - _GAP, 24), piles, _FAINT, ascii_font(15), "rm")
    for seat in range(rules.players):
        row, column = divmod(seat, columns)
        shown = turned_up if turned_up and turned_up["seat"] == seat else None
        corner = _GAP + column * steps[0], _TOP + row * steps[1]
        image.paste(_seat_panel(rules, position, seat, shown), corner)
    caption = caption or " ".join([*effects, sentence(headline(position))])
    caption = _with_drawable_names(rules, caption)
    lines = textwrap.wrap(caption, width // 8, max_lines=max_lines)
    font = ascii_font(16) if caption.isascii() else unicode_font(13)  # Its letters are wider.
    middle = width / 2, height - 32 - extra_room / 2
    pen.multiline_text(middle, "\n".join(lines), _TEXT, font, "mm", align="center")
    return np.array(image)


def _with_drawable_names(rules: Rules, caption: str) -> str:
    """Call an effect by its number in the rule sheet, if the fonts lack the letters of its name."""
    numbered = enumerate(effect_names(rules), start=1)
    # The longest go first, since one name may end with another.
    for number, name in sorted(numbered, key=lambda pair: -len(pair[1])):
        if not can_draw(name):
            caption = caption.replace(f"{name}:", f"Effect {number}:")
    return caption


def _seat_panel(
    rules: Rules, position: Position, number: int, shown: dict[str, Any] | None
) -> Image.Image:
    seat = position["seats"][number]
    image = Image.new("RGB", _PANEL_SIZE, _TABLE)
    pen = ImageDraw.Draw(image)
    status = ""
    if number in position["winners"]:
        status = "wins"
    elif number == position["to_act"]:
        status = "to play"
    box = 0, 0, _PANEL_SIZE[0] - 1, _PANEL_SIZE[1] - 1
    pen.rounded_rectangle(box, 12, _PANEL, TRIM if status else _LINE, 3 if status else 1)
    team = f", team {rules.sides[number] + 1}" if rules.teams else ""
    pen.text((14, 24), f"Seat {number}{team}", _TEXT, ascii_font(18), "lm")
    pen.text((_PANEL_SIZE[0] - 14, 24), status, TRIM, ascii_font(16), "rm")

    for slot, (x, y) in enumerate(_SLOT_CORNERS[: rules.vat_sizes[number]]):
        box = x, y, x + _CARD_SIZE[0] - 1, y + _CARD_SIZE[1] - 1
        pushed = shown if shown and shown["slot"] == SLOT_LETTERS[slot] else None
        face = pushed["wall"] if pushed else seat["walls"][slot]
        if face == "-":
            pen.rounded_rectangle(box, 6, outline=_LINE)
        else:
            image.paste(_card_image(face), (x, y), _card_image(face))
        if pushed:
            pen.rounded_rectangle((x - 3, y - 3, box[2] + 3, box[3] + 3), 8, None, TRIM, 3)
            pen.rectangle((x - 3, y - 16, box[2] + 3, y + 1), TRIM)
            word = "FALLS" if pushed["fell"] else "HOLDS"
            pen.text((x + _CARD_SIZE[0] / 2, y - 7), word, INK, ascii_font(14), "mm")
    x, y = _TANK_CORNER
    full = seat["fev"] > 0
    pen.ellipse((x, y + 9, x + 51, y + 60), "#5cc24a" if full else _TABLE, _LINE, 2)
    pen.text((x + 26, y + 29), str(seat["fev"]), INK if full else _FAINT, ascii_font(20), "mm")
    pen.text((x + 26, y + 47), "FEV", INK if full else _FAINT, ascii_font(11), "mm")

    pen.text((200, 58), "Mutants", _FAINT, ascii_font(13), "lm")
    image.paste(_art_image("mutant", 32), (200, 70), _art_image("mutant", 32))
    goal = "" if rules.teams else f"/{rules.goals[number]}"
    if rules.teams and isinstance(rules.mutants_to_win, tuple):
        pen.text((200, 42), f"Team needs {rules.goals[number]}", _FAINT, ascii_font(13), "lm")
    pen.text((240, 87), f"{seat['mutants']}{goal}", _TEXT, ascii_font(24), "lm")
    limit = f" of {rules.hand_limits[number]}" if isinstance(rules.hand_limit, tuple) else ""
    pen.text((200, 122), f"Hand: {len(seat['hand'])}{limit}", _FAINT, ascii_font(13), "lm")
    spread = max(len(seat["hand"]) - 1, 1)
    for index, face in enumerate(seat["hand"]):
        corner = 200 + 38 * index // spread, 134 + 70 * index // spread
        image.paste(_card_image(face), corner, _card_image(face))
    return image


@functools.cache
def _card_image(face: str) -> Image.Image:
    size = _CARD_SIZE[0] * _SUPERSAMPLING, _CARD_SIZE[1] * _SUPERSAMPLING
    large = Image.new("RGBA", size)
    box = 0, 0, size[0] - 1, size[1] - 1
    fill = BACK if face == "?" else PAPER
    ImageDraw.Draw(large).rounded_rectangle(box, 6 * _SUPERSAMPLING, fill, INK, _SUPERSAMPLING)
    card = large.resize(_CARD_SIZE, Image.Resampling.LANCZOS)
    card.alpha_composite(_art_image(face, 44), (4, 13 if face == "?" else 5))
    if face != "?":
        ImageDraw.Draw(card).text(
            (_CARD_SIZE[0] / 2, 59), CARD_NAMES[face], INK, ascii_font(13), "mm"
        )
    return card


@functools.cache
def _art_image(name: str, size: int) -> Image.Image:
    image = Image.new("RGBA", (100 * _SUPERSAMPLING,) * 2)
    pen = ImageDraw.Draw(image)
    width = LINE_WIDTH * _SUPERSAMPLING
    for shape in ART[name]:
        points = [value * _SUPERSAMPLING for value in shape.points]
        if shape.kind == "oval":
            left, top, right, bottom = points
            edge = width / 2 if shape.outlined else 0
            box = left - edge, top - edge, right + edge, bottom + edge
            pen.ellipse(box, shape.colour, INK, width if shape.outlined else 0)
        elif shape.kind == "line":
            pen.line(points, shape.colour, width, "curve")
        else:
            pen.polygon(points, shape.colour)
            if shape.outlined:
                pen.line(points + points[:4], INK, width, "curve")
    return image.resize((size, size), Image.Resampling.LANCZOS)
