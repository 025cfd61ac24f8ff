"""The example turn of a rule sheet, which is taken from a game that the engine really plays."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from mutant_env.mutants import phrases
from mutant_env.mutants.constants import CARD_NAMES, SLOT_LETTERS
from mutant_env.mutants.game import Game
from mutant_env.mutants.log import LogEntry
from mutant_env.mutants.narration import descriptions, relevance
from mutant_env.mutants.narration.descriptions import LoggedMove
from mutant_env.mutants.position import Position
from mutant_env.mutants.rules import Rules

# The search for a good turn plays `_GAMES` games, and up to `_MAX_GAMES` until an effect shows.
_GAMES, _MAX_GAMES = 6, 40
_MAX_MOVES_A_GAME = 500
# What a turn is worth for showing each thing at least once, and what each of its lines costs.
_POINTS = {
    "fell": 6,
    "make": 6,
    "wall": 2,
    "load": 2,
    "patch": 2,
    "held": 1.5,
    "assist": 1.5,
    "mix": 1,
    "spill": 1,
    "over": -3,  # The last turn of a game is cut short.
}
_POINTS_AN_EFFECT, _COST_A_LINE = 1.5, 0.6


class ExampleStep(NamedTuple):
    """One decision of the example turn.

    Attributes:
        name: The step, such as "Push".
        move: The move, as `Game.play` takes it.
        text: What was done, and what came of it.
    """

    name: str
    move: str
    text: str


class ExampleTurn(NamedTuple):
    """One turn of a game.

    Attributes:
        deal: The game's deal.
        earlier_moves: The moves that lead from that deal to `position`.
        introduction: Whose turn it is, and what effects did as it began.
        position: The table at the turn's first decision, with all cards open.
        steps: The turn's decisions.
    """

    deal: int
    earlier_moves: list[str]
    introduction: str
    position: Position
    steps: list[ExampleStep]


class _Turn(NamedTuple):
    deal: int
    # The whole game's moves, of which those from `start` up to `stop` are this turn's.
    game_moves: list[LoggedMove]
    start: int
    stop: int
    position: Position
    opening_effects: list[LogEntry]

    @property
    def moves(self) -> list[LoggedMove]:
        return self.game_moves[self.start : self.stop]


def example_turn(rules: Rules) -> ExampleTurn | None:
    """Play some games, and return the turn that shows most of the rules in few lines.

    The same rules always give the same turn. If they let nobody make a move, there is none.
    """
    turn = _best_turn(rules)
    if turn is None:
        return None
    position = turn.position
    sentences = [
        f"It is round {position['round']}, and seat {position['turn']} has just had its draw step.",
        # The first of these would say again that the turn began.
        *list(descriptions.effect_sentences(rules, turn.opening_effects, None))[1:],
        "This is the table now, with every card shown for the example.",
    ]
    positions = [position, *(move.entry.seen or {} for move in turn.moves)]
    steps = [
        _step(rules, move, before) for move, before in zip(turn.moves, positions, strict=False)
    ]
    earlier_moves = [move.entry.move for move in turn.game_moves[: turn.start]]
    return ExampleTurn(turn.deal, earlier_moves, " ".join(sentences), position, steps)


def _best_turn(rules: Rules) -> _Turn | None:
    turns: list[_Turn] = []
    wants_effect = bool(relevance.live_effects(rules))
    for deal in range(_MAX_GAMES):
        game, rng = Game(rules, deal), random.Random(deal)
        first_position = game.position()
        while not game.over and game.decisions < _MAX_MOVES_A_GAME:
            game.play(_plausible_move(game, rng))
        played = list(_whole_turns(game, deal, first_position))
        turns += played
        if any(_turn_effects(rules, turn) for turn in played):
            wants_effect = False
        if deal + 1 >= _GAMES and not wants_effect:
            break
    # However long it is, a turn with an effect goes before any without.
    return max(
        turns,
        key=lambda turn: (
            bool(_turn_effects(rules, turn)),
            not _has_needless_skip(rules, turn),
            _points(rules, turn),
        ),
        default=None,
    )


def _whole_turns(game: Game, deal: int, position: Position) -> Iterator[_Turn]:
    effects, moves = descriptions.split_log(game.log(open_cards=True))
    start = 0
    for number, move in enumerate(moves):
        after, turn = move.entry.seen or {}, (position["round"], position["turn"])
        if after["phase"] == "over" or (after["round"], after["turn"]) != turn:
            opening_effects = [
                entry
                for entry in _in_rulebook(game.rules, effects)
                if descriptions.event_of(game.rules, entry) == "turn_starts"
                and entry.effect
                and (entry.round, entry.effect.player) == turn
            ]
            yield _Turn(deal, moves, start, number + 1, position, opening_effects)
            start, position, effects = number + 1, after, move.effects


def _plausible_move(game: Game, rng: random.Random) -> str:
    """Choose a move that a person might: mostly one that builds towards a mutant."""
    legal = game.legal_moves()
    plays = [move for move in legal if move != "pass"]
    kind = plays[0].split()[0] if plays else "pass"
    if urgent := [move for move in plays if move.startswith(("load", "make", "patch"))]:
        return rng.choice(urgent)
    chance = {"pass": 0, "mix": 0.2, "push": 0.3, "assist": 0.5}.get(kind, 1)
    if rng.random() >= chance:
        return "pass"
    if kind in ("push", "assist"):
        seen = game.position(game.to_act)
        plays = [move for move in plays if _may_fell(game.rules, seen, move)]
    return rng.choice(plays or ["pass"])


def _may_fell(rules: Rules, seen: Position, move: str) -> bool:
    """Tell whether a push or an assist adds a chance of felling its wall, for all the seat sees."""
    _, card, *target = move.split()
    push = seen["push"] or {"card": None, "seat": int(target[0]), "slot": target[1]}
    wall = seen["seats"][push["seat"]]["walls"][SLOT_LETTERS.index(push["slot"])]
    return bool(card != push["card"] and (wall == "?" or wall in rules.beats[card]))


def _own_effects(rules: Rules, move: LoggedMove) -> list[LogEntry]:
    """List the effects of a move, without those of the next turn's start."""
    effects = _in_rulebook(rules, move.effects)
    return [entry for entry in effects if descriptions.event_of(rules, entry) != "turn_starts"]


def _in_rulebook(rules: Rules, effects: list[LogEntry]) -> list[LogEntry]:
    """Drop the entries of effects that the rulebook leaves out, such as a skip that is too late."""
    return [
        entry
        for entry in effects
        if entry.effect and not relevance.why_never(rules, rules.effects[entry.effect.index])
    ]


def _turn_effects(rules: Rules, turn: _Turn) -> list[LogEntry]:
    caused = (entry for move in turn.moves for entry in _own_effects(rules, move))
    return [*turn.opening_effects, *caused]


def _has_needless_skip(rules: Rules, turn: _Turn) -> bool:
    """Tell whether an effect skips a step in which the seat could have done nothing anyway."""
    moments = [(turn.opening_effects, turn.position)]
    moments += [(_own_effects(rules, move), move.entry.seen or {}) for move in turn.moves]
    return any(
        not _could_take_step(rules, turn, moves_made, position, entry.effect.phase)
        for moves_made, (effects, position) in enumerate(moments)
        for entry in effects
        if entry.effect and entry.effect.phase
    )


def _could_take_step(
    rules: Rules, turn: _Turn, moves_made: int, position: Position, step: str
) -> bool:
    """Tell whether, but for a skip, the seat could play in `step` after some moves of its turn."""
    seat, seats = turn.position["turn"], position["seats"]
    made = [move.entry.move.split()[0] for move in turn.moves[:moves_made]]
    hand = seats[seat]["hand"]
    past_steps = {"wall": ["place"], "load": ["place"], "mix": ["place", "mix"]}
    if made and step in past_steps.get(made[-1], []):
        return bool(hand) and any(move.entry.fell for move in turn.moves[moves_made:])
    if step == "mix":
        return bool(seats[seat]["walls"].strip("-"))
    if step == "push":
        walls = any(seats[other]["walls"].strip("-") for other in relevance.targets(rules, seat))
        pushes_left = rules.max_pushes is None or made.count("push") < rules.max_pushes
        return bool(hand and walls and pushes_left and turn.position["round"] > rules.truce_rounds)
    if step == "make":
        allies = (other for other, side in enumerate(rules.sides) if side == rules.sides[seat])
        return "H" in hand and any(seats[ally]["fev"] for ally in allies)
    return bool(hand)


def _points(rules: Rules, turn: _Turn) -> float:
    shown, effects = set(), _turn_effects(rules, turn)
    for move in turn.moves:
        entry = move.entry
        shown.add(entry.move.split()[0])
        if (entry.seen or {})["phase"] == "over":
            shown.add("over")
        if entry.turned_up:
            shown.add("fell" if entry.fell else "held")
        if entry.spilled:
            shown.add("spill")
    different_effects = len({entry.effect.index for entry in effects if entry.effect})
    points = sum(_POINTS.get(thing, 0) for thing in shown)
    # Past a few, more effects only make the example hard to follow.
    points += _POINTS_AN_EFFECT * min(different_effects, 3)
    return points - _COST_A_LINE * (len(turn.moves) + len(effects) / 2)


def _step(rules: Rules, move: LoggedMove, before: Position) -> ExampleStep:
    entry, phase = move.entry, before["phase"]
    own_move = LoggedMove(entry, _own_effects(rules, move))
    outcome = list(descriptions.outcome_sentences(rules, own_move, before, None))
    if entry.turned_up:
        outcome.insert(1, _push_reason(rules, entry, before))
    sentences = [f"Seat {entry.seat} {descriptions.move_phrase(entry, before, None)}."]
    if entry.move.startswith("wall"):
        owner = int(entry.move.split()[-1])
        slot = SLOT_LETTERS[before["seats"][owner]["walls"].index("-")]
        sentences.append(f"It went face down into the {phrases.SLOT_NAMES[slot]} slot.")
    sentences += outcome
    after = entry.seen or {}
    same_turn = (after["round"], after["turn"]) == (before["round"], before["turn"])
    if same_turn and phase in ("push", "assist", "patch") and after["phase"] in ("place", "mix"):
        sentences.append(f"Seat {after['turn']} went back to the {after['phase']} step.")
    if not same_turn and after["phase"] != "over":
        sentences.append("That ended the turn.")
    return ExampleStep(phase.capitalize(), entry.move, " ".join(sentences))


def _push_reason(rules: Rules, entry: LogEntry, before: Position) -> str:
    """Say why the wall that this move turned up fell or held."""
    kind, *words = entry.move.split()
    cards = [words[0]] if kind == "push" else [before["push"]["card"], *words]
    wall = entry.turned_up or ""
    if entry.fell:
        winner = next(card for card in cards if wall in relevance.beaten_walls(rules)[card])
        return f"That is because {CARD_NAMES[winner]} beats {CARD_NAMES[wall]}."
    if len(cards) == 1:
        return (
            f"{CARD_NAMES[cards[0]]} does not beat {CARD_NAMES[wall]}, so the card was discarded."
        )
    return f"Neither card beats {CARD_NAMES[wall]}, so both were discarded."
