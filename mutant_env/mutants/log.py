"""The move log: each move as the table, or one seat, saw it."""

from typing import NamedTuple

from mutant_env.mutants.constants import MIX, NONE, PUSH, SLOT_LETTERS, WALL
from mutant_env.mutants.moves import MOVES, move_text
from mutant_env.mutants.position import Position
from mutant_env.mutants.rules import Rules


class LogEntry(NamedTuple):
    round: int
    seat: int
    # As `Game.play` takes it, but with "?" for each card that the reader did not see.
    move: str
    # The wall that this move turned up, and whether it fell. Both are None for other moves.
    turned_up: str | None = None
    fell: bool | None = None
    # In a seat's own log: the position after the move, as that seat saw it.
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
    """The entry for one move, from the whole positions on either side of it."""
    actor, move = before["to_act"], MOVES[action]
    words = move_text(action, actor, rules.players).split()
    target = actor if move.offset == NONE else (actor + move.offset) % rules.players
    if move.kind in (WALL, MIX) and not _saw_cards(rules, reader, actor, target):
        words[1] = "?" * len(words[1])

    turned_up, fell = None, None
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
