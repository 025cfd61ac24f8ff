"""Positions as plain data: a state written out in full, or as one seat sees it."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from mutant_env.arrays import Floats, Record, Records
from mutant_env.jit.compiling import compiled
from mutant_env.mutants import constants, layout, winning
from mutant_env.mutants.rules import Rules
from mutant_env.mutants.state import rules_record
from mutant_env.mutants.vat import unpack_walls

Position: TypeAlias = dict[str, Any]


def write_position(rules: Rules, state: Record) -> Position:
    """Convert a state into a position, hidden cards included."""
    phase = constants.PHASE_NAMES[state["phase"]]
    seats = state["seats"][: rules.players]
    push = None
    if state["push_card"] != constants.NONE:
        push = {
            "card": constants.CARD_LETTERS[state["push_card"]],
            "seat": int(state["push_target"]),
            "slot": constants.SLOT_LETTERS[state["push_slot"]],
        }
    flags = int(state["skipped"])
    skipped = [name for bit, name in enumerate(constants.PHASE_NAMES) if flags >> bit & 1]
    can_skip = any(effect.do == "skip" for effect in rules.effects)
    return {
        "round": int(state["round"]),
        "turn": int(state["turn"]),
        "to_act": None if phase == "over" else int(state["to_act"]),
        "phase": phase,
        "pushes": int(state["pushes"]),
        "push": push,
        **({"skipped": skipped} if skipped or can_skip else {}),
        "deck": _card_letters(state["deck"]),
        "discards": _card_letters(state["discards"]),
        "winners": leading_seats(rules, state) if phase == "over" else [],
        "seats": [
            {
                "hand": _card_letters(seat["hand"]),
                "walls": "".join(
                    (constants.CARD_LETTERS + "-")[card] for card in unpack_walls(seat["walls"])
                ),
                "fev": int(seat["fev"]),
                "mutants": int(seat["mutants"]),
            }
            for seat in seats
        ],
    }


def mask_hidden_cards(full_position: Position, observation: Floats, seat: int) -> Position:
    """Return the position with "?" for each card that `seat` does not know.

    The cards come from the seat's observation, so this can reveal no more than that does.
    """
    fields = layout.observation_fields(observation)
    seats = []
    for other, cards in enumerate(full_position["seats"]):
        offset = (other - seat) % len(full_position["seats"])
        hand = _card_letters(fields["hand"][offset]).ljust(len(cards["hand"]), "?")
        walls = ""
        for face, filled in zip(fields["face"][offset], fields["filled"][offset], strict=True):
            if face.any():
                walls += constants.CARD_LETTERS[face.argmax()]
            else:
                walls += "?" if filled else "-"
        seats.append(cards | {"hand": hand, "walls": walls})
    return full_position | {"deck": "?" * len(full_position["deck"]), "seats": seats}


def leading_seats(rules: Rules, state: Record) -> list[int]:
    """List the seats that would win if the game ended now."""
    leaders = _leading_sides(rules_record(rules), np.array([state]))
    return [seat for seat, side in enumerate(rules.sides) if leaders >> side & 1]


def _card_letters(counts: Iterable[Any]) -> str:
    return "".join(
        letter * int(count) for letter, count in zip(constants.CARD_LETTERS, counts, strict=True)
    )


@compiled
def _leading_sides(rules: Records, states: Records) -> int:
    return winning.leading_sides(rules[0], states[0])
