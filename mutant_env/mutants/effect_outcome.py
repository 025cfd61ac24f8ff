"""What one effect did to one seat, as data and in words."""

from typing import NamedTuple

from mutant_env.mutants import phrases
from mutant_env.mutants.constants import CARD_NAMES
from mutant_env.mutants.effect_text import effect_name
from mutant_env.mutants.phrases import SLOT_NAMES, join, plural, possessive


class EffectOutcome(NamedTuple):
    """What one effect did to one seat, which is the `seat` of its log entry.

    Attributes:
        index: The effect's index in `rules.effects`.
        name: Its name, or None if it has none.
        do: Its action, such as "steal_fev".
        player: The player of the event that it followed. In a theft, that is the thief.
        count: How many cards, walls or mutants it came to. A skip counts 1.
        cards: A letter for each card that was moved or shown, or "?" if the reader did not see it.
        slots: For "build" and "reveal", the slot of each of `cards`.
        phase: For "skip", the phase. Otherwise None.
    """

    index: int  # type: ignore[assignment]
    name: str | None
    do: str
    player: int
    count: int  # type: ignore[assignment]
    cards: str = ""
    slots: str = ""
    phase: str | None = None


def outcome_text(outcome: EffectOutcome, seat: int, reader: int | None = None) -> str:
    """Say what an effect did to a seat, as in "Loot: you took 1 FEV from seat 1's vat"."""
    name = effect_name(outcome.name, outcome.do, outcome.phase)
    return f"{name}: {_outcome_clause(outcome, seat, reader)}"


def _outcome_clause(outcome: EffectOutcome, seat: int, reader: int | None) -> str:
    subject, whose = phrases.subject(seat, reader), possessive(seat, reader)
    if outcome.do == "skip":
        verb = "skip" if seat == reader else "skips"
        return f"{subject} {verb} the {outcome.phase} step for the rest of the turn"
    if outcome.do in ("score", "lose_mutant"):
        verb = "scored" if outcome.do == "score" else "lost"
        return f"{subject} {verb} {plural(outcome.count, 'mutant')}"
    if outcome.do == "build":
        return f"the deck gave {subject} {join(map(_new_wall, outcome.slots, outcome.cards))}"
    if outcome.do == "reveal":
        walls = zip(outcome.slots, outcome.cards, strict=True)
        return join(
            f"{whose} {SLOT_NAMES[slot]} wall is {CARD_NAMES[card]}" for slot, card in walls
        )
    cards, thief = phrases.counted_cards(outcome.cards), phrases.subject(outcome.player, reader)
    return {
        "draw": f"{subject} drew {cards}",
        "discard": f"{subject} discarded {cards} at random",
        "steal_card": f"{thief} took {cards} from {whose} hand",
        "steal_fev": f"{thief} took {outcome.count} FEV from {whose} vat",
        "spill": f"{outcome.count} FEV spilled from {whose} vat",
        "lose_card": f"{subject} discarded {cards} after pushing with it",
    }[outcome.do]


def _new_wall(slot: str, card: str) -> str:
    wall = f"{'an' if slot == 'e' else 'a'} {SLOT_NAMES[slot]} wall"
    return wall if card == "?" else f"{phrases.a_card(card)} as {wall}"
