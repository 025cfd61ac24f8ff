"""The log: each move, and what each effect did, as the table or one seat saw it."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from mutant_env.arrays import Ints
from mutant_env.mutants import events
from mutant_env.mutants.constants import ASSIST, CARD_LETTERS, MIX, NONE, PUSH, SLOT_LETTERS, WALL
from mutant_env.mutants.effect_outcome import EffectOutcome, outcome_text
from mutant_env.mutants.moves import MOVES, move_text
from mutant_env.mutants.position import Position
from mutant_env.mutants.rules import Rules


class LogEntry(NamedTuple):
    """One move in a game's log, or one thing that an effect did.

    Attributes:
        round: The round in which it happened.
        seat: The seat that played the move, or that the effect was done to.
        move: The move as `Game.play` takes it, but with "?" for each card that the reader did not
            see. It is empty for an effect.
        turned_up: The card of the wall that this move turned up, or None if it turned up none.
        fell: Whether that wall fell, or None.
        seen: The position after the move and all its effects: as that seat saw it in a seat's log,
            and in full with `open_cards`. Otherwise None.
        spilled: The FEV that spilled in this move from the vat whose wall fell.
        effect: What the effect did, or None for a move.
    """

    round: int
    seat: int
    move: str
    turned_up: str | None = None
    fell: bool | None = None
    seen: Position | None = None
    spilled: int = 0
    effect: EffectOutcome | None = None

    def __str__(self) -> str:
        if self.effect:
            return outcome_text(self.effect, self.seat)
        result = (
            f" ({self.turned_up} {'falls' if self.fell else 'holds'})" if self.turned_up else ""
        )
        return f"seat {self.seat}: {self.move}{result}"


class Reader(NamedTuple):
    """Who reads a log.

    Attributes:
        seat: The reader's seat, or None for what everyone saw.
        open_cards: Whether nothing is hidden.
    """

    seat: int | None
    open_cards: bool

    def sees_cards_of(self, rules: Rules, *seats: int) -> bool:
        """Return whether the reader sees a card that only these seats are shown."""
        if self.open_cards or rules.visibility == "open":
            return True
        if self.seat is None:
            return False
        teammate = rules.sides[self.seat] in (rules.sides[seat] for seat in seats)
        return self.seat in seats or (rules.visibility == "team" and teammate)


def move_entry(
    rules: Rules, before: Position, action: int, after: Position, reader: Reader
) -> LogEntry:
    """Build the log entry for one move, without `seen` and `spilled`.

    Args:
        rules: The game's rules.
        before: The position before the move, with all cards open.
        action: The move.
        after: The position after it, with all cards open.
        reader: Who reads the log.
    """
    actor, move = before["to_act"], MOVES[action]
    words = move_text(action, actor, rules.players).split()
    target = actor if move.offset == NONE else (actor + move.offset) % rules.players
    if move.kind in (WALL, MIX) and not reader.sees_cards_of(rules, actor, target):
        words[1] = "?" * len(words[1])

    turned_up = fell = None
    pushing = move.kind == PUSH or before["phase"] == "assist"
    if pushing and after["phase"] != "assist":
        push = before["push"] or {"card": words[1], "seat": target, "slot": words[3]}
        turned_up = before["seats"][push["seat"]]["walls"][SLOT_LETTERS.index(push["slot"])]
        played = [push["card"], words[1]] if move.kind == ASSIST else [push["card"]]
        fell = any(turned_up in rules.beats[card] for card in played)
    return LogEntry(before["round"], actor, " ".join(words), turned_up, fell)


def effect_entries(
    rules: Rules, recorder: events.Recorder, since: int, reader: Reader
) -> dict[int, list[LogEntry]]:
    """Build the log entries for a game's effects, without `seen`.

    Args:
        rules: The game's rules.
        recorder: The whole game.
        since: Effects that came after fewer moves than this are left out.
        reader: Who reads the log.

    Returns:
        The entries in order, by the number of moves that came before them.
    """
    outcomes = recorder.outcomes[: recorder.counts[events.OUTCOME_COUNT]]
    entries = defaultdict(list)
    for outcome in outcomes[outcomes["decisions"] >= since].tolist():
        decisions, round_, index, player, seat, first_event, count = outcome
        effect = rules.effects[index]
        cards, slots = _cards_seen(rules, recorder.events[first_event:][:count], reader)
        done = EffectOutcome(
            index, effect.name, effect.do, player, count, cards, slots, effect.phase
        )
        entries[decisions].append(LogEntry(round_, seat, "", effect=done))
    return entries


def spilled_by_effects(entries: list[LogEntry]) -> int:
    """Count the FEV that the effects among these entries spilled."""
    effects = [entry.effect for entry in entries if entry.effect]
    return sum(effect.count for effect in effects if effect.do == "spill")


def _cards_seen(rules: Rules, recorded: Ints, reader: Reader) -> tuple[str, str]:
    """Return the letters of the cards in some recorded events, and of the slots that they name."""
    cards = slots = ""
    # Each field holds its value plus one, or zero if it does not apply.
    for kind, seat, target, card, *walls in recorded[:, None].view(np.uint8).tolist():
        if any(walls):
            card = max(walls)
            slots += SLOT_LETTERS[walls.index(card)]
        knowers = [field - 1 for field in (seat, target) if field]
        if kind & events.SECRET and not reader.sees_cards_of(rules, *knowers):
            cards += "?"
        elif card:
            cards += CARD_LETTERS[card - 1]
    return cards, slots
