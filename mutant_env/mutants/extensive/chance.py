"""What chance may do in the deal and in a move, and how to make the engine do just that.

The engine draws from two random streams. Nothing that it does is overwritten here: a move is tried
with other streams until it comes out as wanted.
"""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from mutant_env.arrays import Events, Records
from mutant_env.mutants import backend
from mutant_env.mutants.constants import CARD_LETTERS, KINDS, NONE, SLOTS
from mutant_env.mutants.game import Game
from mutant_env.mutants.moves import MOVES
from mutant_env.mutants.position import Position
from mutant_env.mutants.rules import Rules
from mutant_env.mutants.state import STATE
from mutant_env.mutants.vat import unpack_walls

# Outcomes by number: first each card, then each order of cards in the filled slots of a vat.
_CARDS = [(card,) for card in range(KINDS)]
_ORDERS = [o for n in range(1, SLOTS + 1) for o in itertools.product(range(KINDS), repeat=n)]
ORDER_OUTCOMES = {order: KINDS + number for number, order in enumerate(_ORDERS)}
OUTCOME_TEXTS = [
    f"{word} {''.join(CARD_LETTERS[card] for card in cards)}"
    for word, listed in (("draw", _CARDS), ("order", _ORDERS))
    for cards in listed
]

# The probability of each outcome that is possible, in the order of their numbers.
Odds = dict[int, float]


class Trial(NamedTuple):
    """A move, played with these values of the streams."""

    before: Game
    action: int
    streams: dict[str, int]
    # A game of only this move.
    after: Game
    # By stream, and only for those that the move used: the mix comes before the draw.
    outcomes: dict[str, int]

    def odds(self) -> tuple[Odds, ...]:
        """Of each of `outcomes`. They are independent."""
        found = []
        if "mix_rng" in self.outcomes:
            found.append(_order_odds(MOVES[self.action].mix))
        if "deck_rng" in self.outcomes:
            deck = self.after._states["deck"][0].tolist()
            deck[self.outcomes["deck_rng"]] += 1
            found.append(_card_odds(deck))
        return tuple(found)

    def steered(self, wanted: tuple[int, ...]) -> "Trial":
        """The same move with these outcomes, which must be possible."""
        trial = self
        while missed := [
            name
            for (name, got), outcome in zip(trial.outcomes.items(), wanted, strict=True)
            if got != outcome
        ]:
            streams = trial.streams | {name: trial.streams[name] + 1 for name in missed}
            trial = try_move(self.before, self.action, streams)
        return trial

    def events(self) -> Events:
        """What each seat sees of the move. `Game.history` would take a replay for each."""
        rules, states = self.before.rules, _with_streams(self.before, self.streams)
        # A history first lists the cards that it starts from.
        seats = states["seats"][0]
        start = int(seats["hand"].sum()) + np.count_nonzero(seats["walls"])
        return backend.histories(rules, states, [self.action], np.arange(rules.players))[:, start:]


def try_move(before: Game, action: int, streams: dict[str, int] | None = None) -> Trial:
    streams = streams or {"mix_rng": 0, "deck_rng": 0}
    after = Game._from_states(before.rules, _with_streams(before, streams))
    after.play(action)
    state = after._states[0]
    outcomes = {}
    if state["mix_rng"] != streams["mix_rng"]:
        walls = unpack_walls(state["seats"]["walls"][before.to_act])
        outcomes["mix_rng"] = ORDER_OUTCOMES[tuple(card for card in walls if card != NONE)]
    if state["deck_rng"] != streams["deck_rng"]:
        outcomes["deck_rng"] = int(state["seats"]["drawn"][state["turn"]])
    return Trial(before, action, streams, after, outcomes)


def _with_streams(game: Game, streams: dict[str, int]) -> Records:
    # As bytes, since NumPy copies records field by field, which takes twenty times as long.
    states: Records = np.frombuffer(bytearray(game._states.tobytes()), STATE)
    for name, value in streams.items():
        states[name] = value
    return states


def deal_odds(rules: Rules, dealt: tuple[int, ...]) -> Odds:
    """Of the next card of the deal. Empty once that is complete."""
    if len(dealt) == sum(rules.deck) - len(_any_start(rules)["deck"]):
        return {}
    return _card_odds([count - dealt.count(card) for card, count in enumerate(rules.deck)])


def dealt_game(rules: Rules, dealt: tuple[int, ...]) -> Game:
    """The cards go seat by seat, first to its hand and then to its walls, as histories list them.

    Seat 0's first draw is among them.
    """
    letters = (CARD_LETTERS[card] for card in dealt)
    start = _any_start(rules)
    seats = [
        {
            part: "".join(old if old == "-" else next(letters) for old in seat[part])
            for part in ("hand", "walls")
        }
        for seat in start["seats"]
    ]
    return Game.from_position(rules, start | {"seats": seats, "deck": None})


@functools.lru_cache(maxsize=64)
def _any_start(rules: Rules) -> Position:
    """Every deal puts cards in the same places."""
    return Game(rules).position()


def _card_odds(deck: list[int]) -> Odds:
    return {card: count / sum(deck) for card, count in enumerate(deck) if count}


@functools.cache
def _order_odds(cards: tuple[int, ...]) -> Odds:
    orders = sorted(set(itertools.permutations(cards)))
    return {ORDER_OUTCOMES[order]: 1 / len(orders) for order in orders}
