"""Say why one move is better than another, where the position makes that plain."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from mutant_env import Rules
from mutant_env.mutants.position import Position

# As `describe_move` gives it.
Move = Mapping[str, Any]


def why_better(
    rules: Rules, position: Position, played: Move, better: Move, push_chances: Mapping[str, float]
) -> str:
    """Return a sentence on what `better` does that `played` does not, or nothing.

    Args:
        rules: The game's rules.
        position: The position before the move, as the seat to act saw it.
        played: The move that was made.
        better: The better move.
        push_chances: For each of the two that is a push, its chance to fell the wall.
    """
    kind, seat = better["kind"], position["seats"][position["to_act"]]
    if kind == "push" or played["kind"] == "push":
        return _push_reason(position, played, better, push_chances)
    if kind == played["kind"] or "mix" in (kind, played["kind"]):
        return _hand_reason(rules, position, played, better)
    if (kind, played["kind"]) == ("pass", "load"):
        return "That keeps the FEV in your hand, where a fallen wall cannot spill it."
    can_push = rules.max_pushes != 0 and position["round"] > rules.truce_rounds
    if (kind, played["kind"]) == ("pass", "wall") and len(seat["hand"]) == 1 and can_push:
        return "That keeps your only card, without which you cannot push."
    if kind == "patch":
        has_fev = rules.patch_saves_fev and seat["fev"]
        return "That saves the FEV in your vat." if has_fev else "That keeps a wall standing."
    if kind == "wall":
        walls = position["seats"][better["seat"]]["walls"][: rules.vat_sizes[better["seat"]]]
        if walls.count("-") == 1:
            return "That finishes the vat, which can then take FEV."
        return f"The vat lacks {walls.count('-')} walls, and holds no FEV until it has them all."
    if kind == "load" and not position["seats"][better["seat"]]["fev"]:
        return "The vat is empty, and a mutant needs FEV in it."
    return "That scores a mutant while the FEV is there." if kind == "make" else ""


def _push_reason(
    position: Position, played: Move, better: Move, push_chances: Mapping[str, float]
) -> str:
    """Compare the pushes' chances, in tens of percent, since they come from sampled worlds."""
    own, other = (round(push_chances.get(move["move"], 0), 1) for move in (played, better))
    if better["kind"] != "push":
        if own >= 0.5:
            return ""
        return (
            f"Your push had {_chance_text(own)} to fell the wall, and a failed one loses the card."
        )
    facts = []
    if played["kind"] == "push" and other > own:
        facts.append(
            f"has {_chance_text(other)} to fell the wall, where yours had {_chance_text(own)}"
        )
    elif played["kind"] != "push" and other >= 0.3:
        facts.append(f"has {_chance_text(other)} to fell the wall")
    fev = position["seats"][better["seat"]]["fev"]
    if fev and other > 0 and better["seat"] != played.get("seat"):
        facts.append(f"aims at a vat with {fev} FEV to spill")
    return f"That {', and '.join(facts)}." if facts else ""


def _chance_text(chance: float) -> str:
    if chance in (0, 1):
        return "almost every chance" if chance else "almost no chance"
    return f"a chance of about {chance:.0%}"


def _hand_reason(rules: Rules, position: Position, played: Move, better: Move) -> str:
    """Name a card that only the better move leaves in the hand, if the vat is ready for it."""
    seat = position["seats"][position["to_act"]]
    kept = _hand_after(seat, better).keys() - _hand_after(seat, played).keys()
    missing_walls = seat["walls"][: rules.vat_sizes[position["to_act"]]].count("-")
    if "H" in kept and seat["fev"]:
        return "That leaves a Human in your hand, to make a mutant with the FEV in your vat."
    if "F" in kept and not seat["fev"] and missing_walls <= (better["kind"] == "wall"):
        return "That leaves FEV in your hand, to load into your empty vat."
    return ""


def _hand_after(seat: Mapping[str, Any], move: Move) -> Counter[str]:
    if move["kind"] == "mix":
        return Counter(seat["hand"] + seat["walls"].replace("-", "")) - Counter(move["cards"])
    return Counter(seat["hand"]) - Counter(move.get("card", ""))
