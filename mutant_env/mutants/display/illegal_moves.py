"""Why a move is illegal, in words. These use only what the seat to act knows."""

from mutant_env.mutants import constants
from mutant_env.mutants.moves import MOVES, Move
from mutant_env.mutants.phrases import plural
from mutant_env.mutants.position import Position
from mutant_env.mutants.rules import Rules

_CARD_NEEDED = {
    constants.LOAD: constants.FEV,
    constants.PATCH: constants.GHOUL,
    constants.MAKE: constants.HUMAN,
}


def why_illegal(rules: Rules, position: Position, action: int) -> str:
    """Explain why the seat to act cannot play this action, which must be illegal."""
    move = MOVES[action]
    player = position["seats"][position["to_act"]]
    if move.kind == constants.PASS_KIND:
        return "the discard phase has no pass"
    phase = constants.PLACE if move.kind == constants.LOAD else move.kind
    if constants.PHASE_NAMES[phase] != position["phase"]:
        if constants.PHASE_NAMES[phase] in position.get("skipped", []):
            return f"an effect skips the {constants.PHASE_NAMES[phase]} phase in this turn"
        return f"this is the {position['phase']} phase"
    if move.kind == constants.MIX:
        walls = player["walls"].replace("-", "")
        return (
            f"a mix names {len(walls)} cards out of its walls ({walls}) "
            f"and hand ({player['hand'] or 'empty'})"
        )
    card = _CARD_NEEDED.get(move.kind, move.card)
    if move.offset == constants.NONE or constants.CARD_LETTERS[card] not in player["hand"]:
        return f"it holds no {constants.CARD_NAMES[constants.CARD_LETTERS[card]]}"
    return _why_illegal_target(rules, position, move)


def _why_illegal_target(rules: Rules, position: Position, move: Move) -> str:
    seat = (position["to_act"] + move.offset) % rules.players
    ally = rules.sides[seat] == rules.sides[position["to_act"]]
    if move.kind == constants.PUSH:
        if ally:
            return f"seat {seat} is a teammate"
        if not rules.within_reach(position["to_act"], seat):
            return f"seat {seat} is out of reach, which is {plural(rules.reach or 0, 'place')}"
        if move.slot >= rules.vat_sizes[seat]:
            return f"the vat of seat {seat} has only {plural(rules.vat_sizes[seat], 'slot')}"
        return f"seat {seat} has no wall in slot {constants.SLOT_LETTERS[move.slot]}"
    if not ally:
        return f"seat {seat} is an opponent"
    reason = {
        constants.WALL: "is finished",
        constants.LOAD: "is not finished",
        constants.MAKE: "holds no FEV",
    }[move.kind]
    return f"the vat of seat {seat} {reason}"
