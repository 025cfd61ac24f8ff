"""The move log: each move as the table, or one seat, saw it."""

from typing import NamedTuple

from mutant_env.mutants.constants import MIX, NONE, PUSH, SLOT_LETTERS, WALL
from mutant_env.mutants.moves import MOVES, move_text
from mutant_env.mutants.position import Position
from mutant_env.mutants.rules import Rules


class LogEntry(NamedTuple):
    """One move in a game's log.

    Attributes:
        round: The round in which the move was played.
        seat: The seat that played it.
        move: The move as `Game.play` takes it, but with "?" for each card that the reader did not
            see.
        turned_up: The card of the wall that this move turned up, or None if it turned up none.
        fell: Whether that wall fell, or None.
        seen: The position after the move: as that seat saw it in a seat's log, and in full with
            `open_cards`. Otherwise None.
    """

    round: int
    seat: int
    move: str
    turned_up: str | None = None
    fell: bool | None = None
    seen: Position | None = None

    def __str__(self) -> str:
        result = (
            f" ({self.turned_up} {'falls' if self.fell else 'holds'})" if self.turned_up else ""
        )
        return f"seat {self.seat}: {self.move}{result}"


def log_entry(
    rules: Rules,
    before: Position,
    action: int,
    after: Position,
    reader: int | None,
    seen: Position | None,
) -> LogEntry:
    """Build the log entry for one move.

    Args:
        rules: The game's rules.
        before: The position before the move, with all cards open.
        action: The move.
        after: The position after it, with all cards open.
        reader: The seat that reads the log, or None for what everyone saw.
        seen: The position after the move as the reader saw it, which the entry keeps.
    """
    actor, move = before["to_act"], MOVES[action]
    words = move_text(action, actor, rules.players).split()
    target = actor if move.offset == NONE else (actor + move.offset) % rules.players
    if move.kind in (WALL, MIX) and not _saw_cards(rules, reader, actor, target):
        words[1] = "?" * len(words[1])

    turned_up = fell = None
    pushing = move.kind == PUSH or before["phase"] == "assist"
    if pushing and after["phase"] != "assist":
        push = before["push"] or {"seat": target, "slot": SLOT_LETTERS[move.slot]}
        slot = SLOT_LETTERS.index(push["slot"])
        turned_up = before["seats"][push["seat"]]["walls"][slot]
        fell = after["seats"][push["seat"]]["walls"][slot] == "-"
    return LogEntry(before["round"], actor, " ".join(words), turned_up, fell, seen)


def _saw_cards(rules: Rules, reader: int | None, actor: int, target: int) -> bool:
    if rules.visibility == "open":
        return True
    if reader is None:
        return False
    teammate = rules.sides[reader] == rules.sides[actor]
    return reader in (actor, target) or (rules.visibility == "team" and teammate)
