"""Validating a position that a user wrote, and converting it into a state."""

import reprlib
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from mutant_env.arrays import Records
from mutant_env.errors import InputError, PositionError
from mutant_env.jit.compiling import compiled
from mutant_env.mutants import constants, layout, public_memory, turn
from mutant_env.mutants.position import leading_seats
from mutant_env.mutants.rules import CardCount, Rules
from mutant_env.mutants.state import STATE, rules_record
from mutant_env.mutants.vat import pack_walls
from mutant_env.parsing.model import Integer, Model, lower_case

# The largest deck that rules allow.
_MAX_DECK_SIZE = 30_000

_ASKED_WHEN = {
    "place": "its hand is not empty",
    "mix": "it has a wall, and mixing is allowed",
    "push": (
        "it has a card, an opponent within reach has a wall, and neither a truce nor max_pushes "
        "forbids it"
    ),
    "assist": "it is the attacker's teammate and its hand is not empty",
    "patch": "its own wall was beaten and its hand is not empty",
    "make": "its hand is not empty and a vat of its side holds FEV",
    "discard": "its hand is over the limit",
}


def _letters_validator(alphabet: str, length: int | None = None) -> BeforeValidator:
    def check(text: Any) -> str:
        text = "" if text is None else text
        if isinstance(text, str) and len(text) > _MAX_DECK_SIZE:
            raise ValueError(f"that is more than the limit of {_MAX_DECK_SIZE:,} cards")
        if not isinstance(text, str) or set(text.upper()) - set(alphabet):
            raise ValueError(f"write only the letters {alphabet}, not {reprlib.repr(text)}")
        if length is not None and len(text) != length:
            raise ValueError(f"write {length} of the letters {alphabet}, not {reprlib.repr(text)}")
        return text.upper()

    return BeforeValidator(check)


_Cards = Annotated[str, _letters_validator(constants.CARD_LETTERS)]
_Number = Annotated[Integer, Field(ge=0)]
_SkippablePhase = Annotated[Literal["place", "mix", "push", "make"], BeforeValidator(lower_case)]


class _SeatModel(Model):
    hand: _Cards = ""
    walls: Annotated[str, _letters_validator(constants.CARD_LETTERS + "-", constants.SLOTS)] = (
        "-" * constants.SLOTS
    )
    fev: CardCount = 0
    mutants: _Number = 0


class _PushModel(Model):
    card: Annotated[str, _letters_validator(constants.CARD_LETTERS, 1)]
    seat: _Number
    slot: Annotated[Literal["n", "e", "s", "w"], BeforeValidator(lower_case)]


class _PositionModel(Model):
    error: ClassVar[type[InputError]] = PositionError

    round: Annotated[Integer, Field(ge=1)] = 1
    turn: _Number = 0
    to_act: _Number | None = None
    phase: Annotated[
        Literal["place", "mix", "push", "assist", "patch", "make", "discard", "over"],
        BeforeValidator(lower_case),
    ] = "place"
    pushes: _Number = 0
    push: _PushModel | None = None
    skipped: tuple[_SkippablePhase, ...] = ()
    deck: _Cards | None = None
    discards: _Cards = ""
    winners: Annotated[list[_Number], Field(max_length=constants.MAX_PLAYERS)] | None = None
    seats: Annotated[list[_SeatModel], Field(max_length=constants.MAX_PLAYERS)] | None = None


def read_position(rules: Rules, data: Mapping[str, Any], seed: int) -> Records:
    """Validate a position, and convert it into a one-row array of states.

    The public memory starts empty, but for the card of a pending push. `seed` fixes later draws and
    mixes.

    Raises:
        PositionError: If the position is malformed, or impossible under these rules.
    """
    parsed = _PositionModel.parse(data)
    seats = parsed.seats if parsed.seats is not None else [_SeatModel()] * rules.players
    phase = constants.PHASE_NAMES.index(parsed.phase)
    over = parsed.phase == "over"
    to_act = parsed.turn if parsed.to_act is None else parsed.to_act
    _check_numbers(rules, parsed, seats)
    deck = _remaining_deck(rules, parsed, seats)
    _check_push(rules, parsed, seats)
    _check_vats(rules, parsed, seats)

    states = np.zeros(1, STATE)
    _clear(rules_record(rules), states, seed)
    state = states[0]
    state["round"], state["turn"], state["pushes"] = parsed.round, parsed.turn, parsed.pushes
    state["phase"], state["to_act"] = phase, constants.NONE if over else to_act
    state["skipped"] = sum(1 << constants.PHASE_NAMES.index(name) for name in set(parsed.skipped))
    state["deck"], state["discards"] = deck, _card_counts(parsed.discards)
    for record, seat in zip(state["seats"], seats, strict=False):
        record["hand"], record["fev"], record["mutants"] = (
            _card_counts(seat.hand),
            seat.fev,
            seat.mutants,
        )
        record["walls"] = pack_walls([constants.CARD_LETTERS.find(letter) for letter in seat.walls])
    _check_ending(rules, parsed, leading_seats(rules, state))
    if parsed.push:
        state["push_card"] = constants.CARD_LETTERS.index(parsed.push.card)
        state["push_target"] = parsed.push.seat
        state["push_slot"] = constants.SLOT_LETTERS.index(parsed.push.slot)
        if _pushed_card_stays(rules, parsed):
            _show_pushed_card(states)
    if parsed.phase in parsed.skipped:
        raise PositionError(f"phase is {parsed.phase}, which is skipped in this turn")
    if not over and not _would_be_asked(rules, states, to_act, bool(seats[to_act].hand)):
        raise PositionError(
            f"seat {to_act} would not be asked to {parsed.phase} in seat {parsed.turn}'s turn: "
            f"a seat is asked only {'' if parsed.push else 'in its own turn, '}"
            f"when {_ASKED_WHEN[parsed.phase]}"
        )
    return states


def _would_be_asked(rules: Rules, states: Records, seat: int, has_cards: bool) -> bool:
    phase, attacker = int(states["phase"][0]), int(states["turn"][0])
    if constants.PHASE_NAMES[phase] == "assist":
        return has_cards and seat != attacker and rules.sides[seat] == rules.sides[attacker]
    if constants.PHASE_NAMES[phase] == "patch":
        return has_cards and bool(seat == states["push_target"][0])
    return seat == attacker and _is_asked(rules_record(rules), states, phase)


def _check_numbers(rules: Rules, parsed: _PositionModel, seats: list[_SeatModel]) -> None:
    if len(seats) != rules.players:
        raise PositionError(f"seats lists {len(seats)}, but the rules have {rules.players} players")
    last_seat = rules.players - 1
    push_limit = layout.pushes_upper_bound(rules.players)
    if rules.max_pushes is not None:
        push_limit = min(push_limit, rules.max_pushes)
    for name, value, limit in (
        ("round", parsed.round, rules.max_rounds),
        ("turn", parsed.turn, last_seat),
        ("to_act", parsed.to_act or 0, last_seat),
        ("pushes", parsed.pushes, push_limit),
        ("push.seat", parsed.push.seat if parsed.push else 0, last_seat),
        ("mutants", max(seat.mutants for seat in seats), rules.mutants_upper_bound),
    ):
        if value > limit:
            raise PositionError(f"{name} is {value}, but these rules allow at most {limit}")


def _remaining_deck(rules: Rules, parsed: _PositionModel, seats: list[_SeatModel]) -> list[int]:
    """Return the deck's counts. If the position gives no deck, it holds all the unlisted cards."""
    listed = _card_counts(parsed.discards + "".join(seat.hand + seat.walls for seat in seats))
    listed[constants.FEV] += sum(seat.fev for seat in seats)
    unlisted = [max(cards - used, 0) for cards, used in zip(rules.deck, listed, strict=True)]
    deck = unlisted if parsed.deck is None else _card_counts(parsed.deck)
    for card, letter in enumerate(constants.CARD_LETTERS):
        if listed[card] + deck[card] != rules.deck[card]:
            raise PositionError(
                f"the cards do not add up: the position has {listed[card] + deck[card]} of "
                f"{letter}, and the rules' deck has {rules.deck[card]}"
            )
    return deck


def _check_push(rules: Rules, parsed: _PositionModel, seats: list[_SeatModel]) -> None:
    push = parsed.push
    if (push is not None) != (parsed.phase in ("assist", "patch")):
        raise PositionError("push must be given during assist and patch, and only then")
    if push is None:
        return
    switch = "assisting" if parsed.phase == "assist" else "patching"
    if not getattr(rules, switch):
        raise PositionError(f"there is no {parsed.phase} phase, as {switch} is false")
    if parsed.phase == "patch" and not rules.patchable:
        raise PositionError("there is no patch phase, as no kind of wall is patchable")
    if parsed.round <= rules.truce_rounds:
        raise PositionError(f"nobody can have pushed in round {parsed.round}, during the truce")
    if rules.sides[push.seat] == rules.sides[parsed.turn]:
        raise PositionError(f"push aims at seat {push.seat}, which is on the attacker's side")
    if not rules.within_reach(parsed.turn, push.seat):
        raise PositionError(f"push aims at seat {push.seat}, which is out of the attacker's reach")
    if _pushed_card_stays(rules, parsed) and push.card not in seats[parsed.turn].hand:
        raise PositionError(f"the pushed {push.card} must be in the hand of seat {parsed.turn}")
    slot = constants.SLOT_LETTERS.index(push.slot)
    empty = seats[push.seat].walls[slot] == "-"
    if slot >= rules.vat_sizes[push.seat] or (parsed.phase == "assist" and empty):
        raise PositionError(f"push aims at slot {push.slot} of seat {push.seat}, which has no wall")
    # A draw from an empty deck takes the fallen wall out of the discards.
    may_reshuffle = _follows_a_fall(rules, "draw", "build")
    discarded = may_reshuffle or any(kind in parsed.discards for kind in rules.patchable)
    if parsed.phase == "patch" and not (empty and discarded):
        kinds = " or ".join(rules.patchable)
        raise PositionError(
            f"during patch the beaten slot is empty and its {kinds} is in the discards"
        )


def _pushed_card_stays(rules: Rules, parsed: _PositionModel) -> bool:
    """Return whether the attacker is sure to hold the card of the pending push."""
    return parsed.phase == "assist" or not _follows_a_fall(rules, "discard", "lose_card")


def _follows_a_fall(rules: Rules, *actions: str) -> bool:
    """Return whether an effect with one of these actions can come between a fall and its patch."""
    return any(effect.when == "wall_falls" and effect.do in actions for effect in rules.effects)


def _check_vats(rules: Rules, parsed: _PositionModel, seats: list[_SeatModel]) -> None:
    for seat_index, (seat, size) in enumerate(zip(seats, rules.vat_sizes, strict=True)):
        if seat.walls[size:].strip("-"):
            raise PositionError(
                f"seat {seat_index} has walls {seat.walls}, "
                f"but its vat uses only the first {size} slots"
            )
        patching = (
            parsed.phase == "patch" and parsed.push is not None and parsed.push.seat == seat_index
        )
        # FEV stays in a vat with one gap while its owner decides whether to patch.
        allowed_gaps = 1 if patching else 0
        if seat.fev and seat.walls[:size].count("-") > allowed_gaps:
            raise PositionError(f"seat {seat_index} has FEV in an unfinished vat ({seat.walls})")


def _check_ending(rules: Rules, parsed: _PositionModel, at_goal: list[int]) -> None:
    over = parsed.phase == "over"
    if at_goal and not over and not rules.finish_round:
        raise PositionError(f"seats {at_goal} have reached their goal, so phase must be over")
    if over and not at_goal and parsed.round < rules.max_rounds:
        raise PositionError("phase is over, but no side is at its goal and rounds remain")
    tied = len({rules.sides[seat] for seat in at_goal}) > 1
    if over and tied and rules.tie_break == "play_on" and parsed.round < rules.max_rounds:
        raise PositionError(f"phase is over, but seats {at_goal} are tied and must play on")
    if over and parsed.to_act is not None:
        raise PositionError("to_act must be null when the game is over")
    winners = at_goal if over else []
    if parsed.winners is not None and sorted(parsed.winners) != winners:
        raise PositionError(f"winners is {parsed.winners}, but phase and scores give {winners}")


def _card_counts(cards: str) -> list[int]:
    return [cards.count(letter) for letter in constants.CARD_LETTERS]


@compiled
def _clear(rules: Records, states: Records, deal: int) -> None:
    turn.clear_table(rules[0], states[0], deal)


@compiled
def _show_pushed_card(states: Records) -> None:
    public_memory.remember_card_shown(states[0].seats[states[0].turn], states[0].push_card)


@compiled
def _is_asked(rules: Records, states: Records, phase: int) -> bool:
    return turn.is_asked(rules[0], states[0], phase)
