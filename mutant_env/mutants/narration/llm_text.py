"""The card game for a reader who has only text. It adds to what the table tells a person."""

import itertools
from collections.abc import Iterator

from mutant_env.arrays import Floats
from mutant_env.mutants import moves
from mutant_env.mutants.constants import CARD_LETTERS, CARD_NAMES
from mutant_env.mutants.layout import observation_fields
from mutant_env.mutants.narration import descriptions
from mutant_env.mutants.rules import Rules
from mutant_env.protocol import SeatKnowledge, TextInterface

_SLOTS = ("north", "east", "south", "west")
_SECRETS = {
    "hidden": "You see only your own hand and walls.",
    "team": "You see the hands and walls of your own side only.",
    "open": "All hands and walls are open.",
}


def rules_in_words(rules: Rules) -> dict[str, str]:
    table = f"Making Mutants is a card game for {rules.players} seats, numbered from 0."
    for side in range(rules.side_count) if rules.teams else ():
        members = ", ".join(str(seat) for seat, its in enumerate(rules.sides) if its == side)
        table += f" One team is: {members}."
    deck = "".join(letter * count for letter, count in zip(CARD_LETTERS, rules.deck, strict=True))
    card = descriptions.rules_card(rules)
    steps = [step.lower() for step in ("Draw", "Place", "Mix", "Push", "Make") if step in card]
    spills = "" if rules.patch_saves_fev or not rules.patching else " A patch saves no FEV."
    return {
        "Game": table,
        "Cards": f"The deck has {_counted(deck)}. In moves they are H, G and F. "
        f"Cards dealt to each seat: {', '.join(map(str, rules.starting_hands))}. "
        f"{_SECRETS[rules.visibility]} A pushed wall is shown to all.{spills}",
        "Turn": f"Its steps are {', '.join(steps)}.",
        **card,
        "Limit": f"If nobody has won after round {rules.max_rounds}, nobody wins.",
    }


def news(known: SeatKnowledge) -> Iterator[str]:
    """A line for each turn."""
    scenes = descriptions.narrate_log(known.log, known.seat, known.last_decision)
    for _, turn in itertools.groupby(scenes, lambda scene: scene["turn"]):
        yield " ".join(scene["text"] for scene in turn)


def situation(known: SeatKnowledge) -> Iterator[str]:
    rules, position, me = known.rules, known.position, known.seat
    turn = "your" if position["turn"] == me else f"seat {position['turn']}'s"
    pushes = f" Pushes in it so far: {position['pushes']}." if position["pushes"] else ""
    yield f"You are seat {me}. This is round {position['round']}, and {turn} turn.{pushes}"
    fields = observation_fields(known.observation)
    for offset in range(rules.players):
        yield from _seat(known, fields, offset)
    yield f"Deck: {len(position['deck'])} cards. Discards: {_counted(position['discards'])}."


def question(known: SeatKnowledge) -> str:
    return descriptions.prompt(known.rules, known.position, known.seat)


def label(known: SeatKnowledge, move: str) -> str:
    return str(descriptions.describe_move(move, known.position, known.seat)["label"])


def spelling(rules: Rules, seat: int, text: str) -> str | None:
    action = moves.parse_move(text, seat, rules.players)
    return None if action is None else moves.move_text(action, seat, rules.players)


def _seat(known: SeatKnowledge, fields: dict[str, Floats], offset: int) -> Iterator[str]:
    rules, seats = known.rules, known.position["seats"]
    number = (known.seat + offset) % rules.players
    seat, side = seats[number], rules.sides[number]
    relation = "teammate" if side == rules.sides[known.seat] else "opponent"
    made = sum(each["mutants"] for each, its in zip(seats, rules.sides, strict=True) if its == side)
    score = f"Mutants{' of the team' if rules.teams else ''}: {made} of {rules.goals[number]}."
    yield f"Seat {number} ({relation if offset else 'you'}). {score} FEV in the vat: {seat['fev']}."

    walls = (
        f"{slot} {CARD_NAMES.get(card, 'unknown' if card == '?' else 'empty')}"
        + (" (known to all)" if shown else "")
        for slot, card, shown in zip(_SLOTS, seat["walls"], fields["shown"][offset], strict=True)
    )
    yield f"  Walls: {', '.join(list(walls)[: rules.walls_per_vat])}."
    yield f"  Hand: {_counted(seat['hand'])}."
    counts = zip(CARD_LETTERS, fields["shown_cards"][offset], strict=True)
    if shown := "".join(letter * int(count) for letter, count in counts):
        yield f"  Known to all: hand and walls together hold at least {_counted(shown)}."


def _counted(cards: str) -> str:
    names = {**CARD_NAMES, "?": "unknown"}
    counts = (f"{cards.count(card)} {name}" for card, name in names.items() if card in cards)
    return ", ".join(counts) or "none"


WORDING = TextInterface(rules_in_words, news, situation, question, label, spelling)
