"""Whole games that a seat cannot tell from the one that it has seen.

This reads only that seat's history and observation, so it can give no secret away. It guesses the
cards that are hidden now, and then solves for draws, walls and mixes that lead to them.
"""

import functools

import numpy as np

from mutant_env.arrays import Events, Floats, Ints
from mutant_env.errors import InputError
from mutant_env.mutants.constants import FEV, KINDS, MOVE_NAMES, NONE, PASS_KIND
from mutant_env.mutants.extensive.card_constraints import Ledger
from mutant_env.mutants.extensive.chance import ORDER_OUTCOMES
from mutant_env.mutants.extensive.information_states import Event, read_events
from mutant_env.mutants.extensive.nodes import Node
from mutant_env.mutants.extensive.piles import fill
from mutant_env.mutants.layout import observation_fields
from mutant_env.mutants.moves import MOVES, Move
from mutant_env.mutants.rules import Rules

_ACTIONS = {move: action for action, move in enumerate(MOVES)}


class Resampler:
    """For one seat at one point of a game, which may not be a chance node."""

    def __init__(self, rules: Rules, seat: int, history: Events, observation: Floats) -> None:
        self._rules = rules
        self._events = read_events(history, seat, rules.players)
        ledger = Ledger(rules)
        # For each event, a pile of one for each card that it draws or makes a wall.
        self._cards = [ledger.follow(event) for event in self._events]
        self._places = ledger.lay_out()
        self._constraint, self._bounds = ledger.piles.constraint(), ledger.piles.bounds()
        self._pile_count = len(ledger.piles.sizes)
        fields = observation_fields(observation)
        self._discards = (fields["discards"] * rules.deck).round().astype(np.int64)
        self._seen = {
            name: np.roll(fields[name], seat, axis=0).astype(np.int64)
            for name in ("hand", "face", "shown_cards", "fev")
        }

    def sample(self, generator: np.random.Generator) -> Node:
        # The guess outweighs the noise, which chooses among the pasts that lead to it.
        worth = np.zeros((self._pile_count, KINDS))
        singles = [pile for cards in self._cards for pile in cards]
        worth[singles] = generator.random((len(singles), KINDS))
        for pile, card in self._guess(generator).items():
            worth[pile, card] += len(singles)
        return self._replay(fill(self._constraint, self._bounds, worth).argmax(axis=1))

    def _guess(self, generator: np.random.Generator) -> dict[int, int]:
        """A seat gets the cards that it is known to own, and the other places any unseen card."""
        guess: dict[int, int] = {}
        free: list[int] = []
        unseen = np.subtract(self._rules.deck, self._discards)
        unseen[FEV] -= self._seen["fev"].sum()
        for seat, (hand, walls) in enumerate(self._places):
            in_hand, faces = self._seen["hand"][seat], self._seen["face"][seat]
            guess |= zip(hand, _listed(in_hand), strict=False)
            guess |= {walls[slot]: card for slot, card in np.argwhere(faces).tolist()}
            placed = in_hand + faces.sum(axis=0)
            owned = np.maximum(self._seen["shown_cards"][seat], placed)
            hidden = [pile for pile in (*hand, *walls.values()) if pile not in guess]
            generator.shuffle(hidden)
            guess |= zip(hidden, _listed(owned - placed), strict=False)
            free += [pile for pile in hidden if pile not in guess]
            unseen -= owned
        cards = _listed(unseen)
        generator.shuffle(cards)
        return guess | dict(zip(free, cards, strict=False))

    def _replay(self, kinds: Ints) -> Node:
        node = Node(self._rules)
        for event, piles in zip(self._events, self._cards, strict=True):
            cards = kinds[piles].tolist()
            if event.kind in ("draw", "walls"):
                actions = cards
            elif event.kind == "mix":
                mix = Move(MOVE_NAMES.index("mix"), mix=tuple(sorted(cards)))
                actions = [_ACTIONS[mix], ORDER_OUTCOMES[tuple(cards)]]
            else:
                actions = [] if event.kind in ("holds", "falls") else [self._action(event, cards)]
            for action in actions:
                node = node.child(action)
        return node

    def _action(self, event: Event, cards: list[int]) -> int:
        if event.kind.startswith("pass"):
            return _ACTIONS[Move(PASS_KIND)]
        offset = NONE if event.target == NONE else (event.target - event.seat) % self._rules.players
        card = cards[0] if event.kind == "wall" else event.card
        slot = event.slot if event.kind == "push" else NONE
        return _ACTIONS[Move(MOVE_NAMES.index(event.kind), card, offset, slot)]


@functools.lru_cache(maxsize=4)
def resampler_at(node: Node, seat: int) -> Resampler:
    """Kept, since a search asks for many samples at one node."""
    if node.chance_probs or node.game is None:
        raise InputError("a chance node cannot be resampled; apply one of its outcomes first")
    return Resampler(node.rules, seat, node.history(seat), node.game.observe(seat))


def _listed(counts: Ints) -> list[int]:
    return [card for card, count in enumerate(counts.tolist()) for _ in range(count)]
