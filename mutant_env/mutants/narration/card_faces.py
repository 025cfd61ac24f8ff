"""What each kind of card says on its face in an edition."""

from typing import NamedTuple

from mutant_env.mutants.constants import CARD_LETTERS, CARD_NAMES
from mutant_env.mutants.narration import relevance
from mutant_env.mutants.narration.rulebook import EffectRule, Rule, effect_list, printed_rules
from mutant_env.mutants.phrases import all_kinds, any_kind
from mutant_env.mutants.rules import Rules

# The event that playing a kind of card for its own use sets off.
_OWN_EVENTS = {"H": "make", "G": "patch", "F": "load"}


class CardFace(NamedTuple):
    """The face of one kind of card.

    Attributes:
        letter: H, G or F.
        name: The kind's name.
        copies: How many the deck has.
        lines: What it beats and does.
        effects: The effects that its own use sets off, or that name it.
    """

    letter: str
    name: str
    copies: int
    lines: list[Rule]
    effects: list[EffectRule]


def card_faces(rules: Rules) -> list[CardFace]:
    """Return the face of each kind of card that the deck has."""
    printed = printed_rules(rules)
    faces = []
    for card in relevance.kinds_in_deck(rules):
        lines = [
            Rule(text, changed=text not in _lines(printed, card)) for text in _lines(rules, card)
        ]
        copies = rules.deck[CARD_LETTERS.index(card)]
        faces.append(CardFace(card, CARD_NAMES[card], copies, lines, _effects(rules, card)))
    return faces


def _lines(rules: Rules, card: str) -> list[str]:
    lines = []
    if relevance.has_pushes(rules):
        beaten = relevance.beaten_walls(rules)
        fellers = "".join(other for other, walls in beaten.items() if card in walls)
        lines.append(f"Beats {all_kinds(beaten[card])}.")
        lines.append(
            f"As a wall, falls to {any_kind(fellers)}." if fellers else "As a wall, never falls."
        )
    else:
        lines.append("Stands as a wall.")
    if card == "H":
        fev = "all" if rules.make_uses_all_fev else "1"
        lines.append(f"Makes a mutant with {fev} FEV in a vat.")
    elif card == "F":
        lines.append("Loads into a finished vat.")
    elif walls := relevance.patchable_walls(rules):
        kinds = "any fallen" if walls == CARD_LETTERS else f"a fallen {any_kind(walls)}"
        lines.append(f"Patches {kinds} wall.")
    return lines


def _effects(rules: Rules, card: str) -> list[EffectRule]:
    found = []
    for listed in effect_list(rules):
        effect = rules.effects[listed.number - 1]
        if effect.when == _OWN_EVENTS[card] or card in (effect.card or "") + (effect.wall or ""):
            found.append(listed)
    return found
