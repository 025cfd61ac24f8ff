"""The outcomes of chance in the deal and in a move, and how to make the engine produce each.

The engine draws from two RNGs. Nothing that it does is overwritten here: a move is tried with other
RNG states until it has the requested outcome.
"""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from mutant_env.arrays import Events, Records
from mutant_env.mutants import backend
from mutant_env.mutants.constants import CARD_LETTERS, KINDS, NONE, SLOTS
from mutant_env.mutants.effect_text import cite_effect
from mutant_env.mutants.game import Game
from mutant_env.mutants.moves import MOVES
from mutant_env.mutants.position import Position
from mutant_env.mutants.rules import Rules
from mutant_env.mutants.state import STATE
from mutant_env.mutants.vat import unpack_walls

# Outcomes by number: first each card, then each order of cards in the filled slots of a vat.
_CARDS = [(card,) for card in range(KINDS)]
_ORDERS = [
    order
    for walls in range(1, SLOTS + 1)
    for order in itertools.product(range(KINDS), repeat=walls)
]
ORDER_OUTCOMES = {order: KINDS + number for number, order in enumerate(_ORDERS)}
OUTCOME_TEXTS = [
    f"{word} {''.join(CARD_LETTERS[card] for card in cards)}"
    for word, listed in (("draw", _CARDS), ("order", _ORDERS))
    for cards in listed
]

# The probability of each outcome that is possible, in the order of their numbers.
Distribution = dict[int, float]


class Trial(NamedTuple):
    """A move, played with chosen states of the two RNGs.

    Attributes:
        before: The game before the move.
        action: The move.
        rng_states: The value of each RNG, by its field in the state.
        after: The game after the move. Its history holds only this move.
        outcomes: The outcome that each RNG gave, for those that the move used. The mix comes before
            the draw.
    """

    before: Game
    action: int
    rng_states: dict[str, int]
    after: Game
    outcomes: dict[str, int]

    def distributions(self) -> tuple[Distribution, ...]:
        """Return the distribution of each of `outcomes`. They are independent."""
        distributions = []
        if "mix_rng" in self.outcomes:
            distributions.append(_order_distribution(MOVES[self.action].mix))
        if "deck_rng" in self.outcomes:
            deck = self.after._states["deck"][0].tolist()
            deck[self.outcomes["deck_rng"]] += 1
            distributions.append(_draw_distribution(deck))
        return tuple(distributions)

    def with_outcomes(self, outcomes: tuple[int, ...]) -> "Trial":
        """Retry the move until chance gives these outcomes, which must be possible."""
        trial = self
        while True:
            pairs = zip(trial.outcomes.items(), outcomes, strict=True)
            missed = [name for (name, actual), outcome in pairs if actual != outcome]
            if not missed:
                return trial
            rng_states = trial.rng_states | {name: trial.rng_states[name] + 1 for name in missed}
            trial = try_move(self.before, self.action, rng_states)

    def events(self) -> Events:
        """Return the events that each seat sees. `Game.history` would take a replay for each."""
        rules = self.before.rules
        states = _copy_states(self.before, self.rng_states)
        # A history first lists the cards that it starts from.
        seats = states["seats"][0]
        start = int(seats["hand"].sum()) + np.count_nonzero(seats["walls"])
        readers = np.arange(rules.players)
        return backend.histories(rules, states.tobytes(), [self.action], readers)[:, start:]


def why_no_tree(rules: Rules) -> str | None:
    """Return why chance cannot be made explicit under these rules, or None if it can."""
    if not rules.effects:
        return None
    return (
        f"the game tree, which OpenSpiel and the exact solvers use, cannot follow "
        f"{cite_effect(rules, 0)}, or any other effect"
    )


def try_move(before: Game, action: int, rng_states: dict[str, int] | None = None) -> Trial:
    """Play an action on a copy of the game with these RNG states, and record what chance did."""
    rng_states = rng_states or {"mix_rng": 0, "deck_rng": 0}
    after = Game._from_states(before.rules, _copy_states(before, rng_states))
    after.play(action)
    state = after._states[0]
    outcomes = {}
    if state["mix_rng"] != rng_states["mix_rng"]:
        walls = unpack_walls(state["seats"]["walls"][before.to_act])
        outcomes["mix_rng"] = ORDER_OUTCOMES[tuple(card for card in walls if card != NONE)]
    if state["deck_rng"] != rng_states["deck_rng"]:
        outcomes["deck_rng"] = int(state["seats"]["drawn"][state["turn"]])
    return Trial(before, action, rng_states, after, outcomes)


def _copy_states(game: Game, rng_states: dict[str, int]) -> Records:
    # As bytes, since NumPy copies records field by field, which takes twenty times as long.
    states: Records = np.frombuffer(bytearray(game._states.tobytes()), STATE)
    for name, value in rng_states.items():
        states[name] = value
    return states


def deal_distribution(rules: Rules, dealt: tuple[int, ...]) -> Distribution:
    """Return the distribution of the next card of the deal. It is empty once all are dealt."""
    if len(dealt) == sum(rules.deck) - len(_start_template(rules)["deck"]):
        return {}
    return _draw_distribution([count - dealt.count(card) for card, count in enumerate(rules.deck)])


def dealt_game(rules: Rules, dealt: tuple[int, ...]) -> Game:
    """Start the game in which these cards were dealt.

    The cards go seat by seat, first to its hand and then to its walls, as histories list them. Seat
    0's first draw is among them.
    """
    letters = (CARD_LETTERS[card] for card in dealt)
    start = _start_template(rules)
    seats = [
        {
            location: "".join(old if old == "-" else next(letters) for old in seat[location])
            for location in ("hand", "walls")
        }
        for seat in start["seats"]
    ]
    return Game.from_position(rules, start | {"seats": seats, "deck": None})


@functools.lru_cache(maxsize=64)
def _start_template(rules: Rules) -> Position:
    """Return a starting position. Every deal puts its cards in the same places."""
    return Game(rules).position()


def _draw_distribution(deck: list[int]) -> Distribution:
    return {card: count / sum(deck) for card, count in enumerate(deck) if count}


@functools.cache
def _order_distribution(cards: tuple[int, ...]) -> Distribution:
    orders = sorted(set(itertools.permutations(cards)))
    return {ORDER_OUTCOMES[order]: 1 / len(orders) for order in orders}
