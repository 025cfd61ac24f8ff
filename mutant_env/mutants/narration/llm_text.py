"""The card game as text for a language model. It adds to what the table tells a person."""

import itertools
from collections.abc import Iterator

from mutant_env.arrays import Floats
from mutant_env.mutants import moves, phrases
from mutant_env.mutants.constants import CARD_LETTERS, CARD_NAMES
from mutant_env.mutants.layout import observation_fields
from mutant_env.mutants.narration import descriptions, relevance, rulebook, rulebook_views
from mutant_env.mutants.rules import Rules
from mutant_env.protocol import SeatKnowledge, TextInterface


def describe_rules(rules: Rules) -> dict[str, str]:
    """Return the rules in full, as a paragraph under each heading."""
    kinds = relevance.kinds_in_deck(rules)
    letters = phrases.join(f"{card} is {CARD_NAMES[card]}" for card in kinds)
    return {
        "Game": f"You are playing the card game Making Mutants. In a move, {letters}.",
        **rulebook_views.paragraphs(rules, rulebook.Detail.FULL),
    }


def describe_recent_moves(knowledge: SeatKnowledge) -> Iterator[str]:
    """Yield a line for each turn since the seat's last decision."""
    rules, log, seat = knowledge.rules, knowledge.log, knowledge.seat
    opening, _ = descriptions.split_log(log)
    if opening and knowledge.last_decision == 0:
        yield " ".join(descriptions.effect_sentences(rules, opening, seat))
    moves_told = sum(entry.effect is None for entry in log[: knowledge.last_decision])
    scenes = descriptions.narrate_log(rules, log, seat, moves_told)
    for _, turn in itertools.groupby(scenes, lambda scene: scene["turn"]):
        yield " ".join(scene["text"] for scene in turn)


def describe_position(knowledge: SeatKnowledge) -> Iterator[str]:
    """Yield lines that describe the table as the seat knows it."""
    rules, position = knowledge.rules, knowledge.position
    turn = phrases.possessive(position["turn"], knowledge.seat)
    pushes = f" Pushes in it so far: {position['pushes']}." if position["pushes"] else ""
    when = f"This is round {position['round']}, and {turn} turn."
    yield f"You are seat {knowledge.seat}. {when}{pushes}"
    if skipped := position.get("skipped"):
        yield f"Skipped for the rest of this turn: {phrases.join(skipped)}."
    fields = observation_fields(knowledge.observation)
    for offset in range(rules.players):
        yield from _seat_lines(knowledge, fields, offset)
    yield f"Deck: {len(position['deck'])} cards. Discards: {_count_cards(position['discards'])}."


def describe_decision(knowledge: SeatKnowledge) -> str:
    """Say what the seat is asked to decide."""
    return descriptions.prompt(knowledge.rules, knowledge.position, knowledge.seat)


def label_move(knowledge: SeatKnowledge, move: str) -> str:
    """Say what a legal move does."""
    parts = descriptions.describe_move(knowledge.rules, move, knowledge.position, knowledge.seat)
    return str(parts["label"])


def normalize_move(rules: Rules, seat: int, text: str) -> str | None:
    """Return a move as `legal_moves` would spell it, or None if the text is no move."""
    action = moves.parse_move(text, seat, rules.players)
    return None if action is None else moves.move_text(action, seat, rules.players)


def _seat_lines(knowledge: SeatKnowledge, fields: dict[str, Floats], offset: int) -> Iterator[str]:
    rules, seats = knowledge.rules, knowledge.position["seats"]
    number = (knowledge.seat + offset) % rules.players
    seat, side = seats[number], rules.sides[number]
    relation = "teammate" if side == rules.sides[knowledge.seat] else "opponent"
    if relation == "opponent" and not rules.within_reach(knowledge.seat, number):
        relation += ", out of your reach"
    mutants = sum(
        member["mutants"]
        for member, seat_side in zip(seats, rules.sides, strict=True)
        if seat_side == side
    )
    score = f"Mutants{' of the team' if rules.teams else ''}: {mutants} of {rules.goals[number]}."
    yield f"Seat {number} ({relation if offset else 'you'}). {score} FEV in the vat: {seat['fev']}."

    walls = (
        f"{slot} {CARD_NAMES.get(card, 'unknown' if card == '?' else 'empty')}"
        + (" (known to all)" if shown else "")
        for slot, card, shown in zip(
            phrases.SLOT_NAMES.values(), seat["walls"], fields["shown"][offset], strict=True
        )
    )
    yield f"  Walls: {', '.join(list(walls)[: rules.vat_sizes[number]])}."
    yield f"  Hand: {_count_cards(seat['hand'])}."
    counts = zip(CARD_LETTERS, fields["shown_cards"][offset], strict=True)
    shown = "".join(letter * int(count) for letter, count in counts)
    if shown:
        yield f"  Known to all: hand and walls together hold at least {_count_cards(shown)}."


def _count_cards(cards: str) -> str:
    names = {**CARD_NAMES, "?": "unknown"}
    counts = (f"{cards.count(card)} {name}" for card, name in names.items() if card in cards)
    return ", ".join(counts) or "none"


TEXT_INTERFACE = TextInterface(
    describe_rules,
    describe_recent_moves,
    describe_position,
    describe_decision,
    label_move,
    normalize_move,
)
