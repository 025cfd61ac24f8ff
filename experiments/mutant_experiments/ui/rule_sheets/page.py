"""A rule sheet as one HTML file to print, which runs no script and fetches nothing."""

import functools
import itertools
import math
from pathlib import Path
from typing import NamedTuple

import jinja2

from mutant_env.mutants.constants import CARD_NAMES
from mutant_env.mutants.display.card_art import as_svg_symbols
from mutant_env.mutants.narration import relevance
from mutant_env.mutants.narration.card_faces import CardFace
from mutant_env.mutants.narration.rulebook_views import reference_card
from mutant_env.mutants.phrases import SLOT_NAMES
from mutant_experiments.ui.rule_sheets.sheet import (
    CREDIT,
    GAME_TITLE,
    RuleSheet,
    example_table,
    note_on_marks,
)

# Four rows of four cards, each 44 by 60 mm, fit both A4 and Letter.
_CARDS_A_PAGE = 16
# A larger deck gets one page for each kind, to be printed several times.
_MAX_CARD_PAGES = 8


class _CardPage(NamedTuple):
    cards: list[CardFace]
    instruction: str


def sheet_page(sheet: RuleSheet) -> str:
    """Render the rulebook, the reference card and the cards to cut out."""
    rules = sheet.rules
    return _template().render(
        sheet=sheet,
        game_title=GAME_TITLE,
        credit=CREDIT,
        note_on_marks=note_on_marks("a black diamond"),
        art=as_svg_symbols(),
        card_names=CARD_NAMES,
        beaten=relevance.beaten_walls(rules),
        slots=[*SLOT_NAMES.values()][: max(rules.vat_sizes)],
        example_table=sheet.example and example_table(rules, sheet.example),
        reference=reference_card(rules),
        card_pages=_card_pages(sheet.cards),
    )


def _card_pages(faces: list[CardFace]) -> list[_CardPage]:
    total = sum(face.copies for face in faces)
    if total > _MAX_CARD_PAGES * _CARDS_A_PAGE:
        return [_page_to_repeat(face) for face in faces]
    deck = list(itertools.chain.from_iterable([face] * face.copies for face in faces))
    starts = range(0, total, _CARDS_A_PAGE)
    return [
        _CardPage(deck[start : start + _CARDS_A_PAGE], f"Page {number} of {len(starts)}.")
        for number, start in enumerate(starts, start=1)
    ]


def _page_to_repeat(face: CardFace) -> _CardPage:
    copies = math.ceil(face.copies / _CARDS_A_PAGE)
    if copies == 1:
        return _CardPage([face] * face.copies, "Print this page once.")
    instruction = f"Print this page {copies} times, and keep {face.copies:,} cards."
    return _CardPage([face] * _CARDS_A_PAGE, instruction)


@functools.cache
def _template() -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("sheet.html")
