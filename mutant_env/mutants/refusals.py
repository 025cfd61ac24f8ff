"""Why a move is illegal, in words. These use only what the seat to act knows."""

from mutant_env.mutants import words
from mutant_env.mutants.moves import MOVES, Move
from mutant_env.mutants.position import Position
from mutant_env.mutants.rules import Rules

_CARD_NEEDED = {words.LOAD: words.FEV, words.PATCH: words.GHOUL, words.MAKE: words.HUMAN}


def why_illegal(rules: Rules, position: Position, action: int) -> str:
    move = MOVES[action]
    player = position["seats"][position["to_act"]]
    if move.kind == words.PASSING:
        return "the discard phase has no pass"
    if (
        words.PHASE_NAMES[words.PLACE if move.kind == words.LOAD else move.kind]
        != position["phase"]
    ):
        return f"this is the {position['phase']} phase"
    if move.kind == words.MIX:
        walls = player["walls"].replace("-", "")
        return (
            f"a mix names {len(walls)} cards out of its walls ({walls}) "
            f"and hand ({player['hand'] or 'empty'})"
        )
    card = _CARD_NEEDED.get(move.kind, move.card)
    if move.offset == words.NONE or words.CARD_LETTERS[card] not in player["hand"]:
        return f"it holds no {words.CARD_NAMES[words.CARD_LETTERS[card]]}"
    return _why_not_that_seat(rules, position, move)


def _why_not_that_seat(rules: Rules, position: Position, move: Move) -> str:
    seat = (position["to_act"] + move.offset) % rules.players
    ally = rules.sides[seat] == rules.sides[position["to_act"]]
    if move.kind == words.PUSH:
        if ally:
            return f"seat {seat} is a teammate"
        return f"seat {seat} has no wall in slot {words.SLOT_LETTERS[move.slot]}"
    if not ally:
        return f"seat {seat} is an opponent"
    fault = {words.WALL: "is finished", words.LOAD: "is not finished", words.MAKE: "holds no FEV"}[
        move.kind
    ]
    return f"the vat of seat {seat} {fault}"
