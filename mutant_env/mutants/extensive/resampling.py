"""Sampling whole games that a seat cannot tell from the one that it has seen.

This reads only that seat's history and observation, so it can give no secret away. It guesses the
cards that are hidden now, and then solves for draws, walls and mixes that lead to them.
"""

import functools

import numpy as np

from mutant_env.arrays import Events, Floats, Ints
from mutant_env.errors import InputError
from mutant_env.mutants.constants import FEV, KINDS, MOVE_NAMES, NONE, PASS_KIND
from mutant_env.mutants.extensive.card_constraints import CardConstraints
from mutant_env.mutants.extensive.chance import ORDER_OUTCOMES
from mutant_env.mutants.extensive.information_states import Event, read_events
from mutant_env.mutants.extensive.nodes import Node
from mutant_env.mutants.extensive.piles import solve_counts
from mutant_env.mutants.layout import observation_fields
from mutant_env.mutants.moves import MOVES, Move
from mutant_env.mutants.rules import Rules

_ACTIONS = {move: action for action, move in enumerate(MOVES)}


class Resampler:
    """A sampler of histories from one seat's information set, which is not at a chance node."""

    def __init__(self, rules: Rules, seat: int, history: Events, observation: Floats) -> None:
        self._rules = rules
        self._events = read_events(history, seat, rules.players)
        constraints = CardConstraints(rules)
        # For each event, a pile of one for each card that it draws or makes a wall.
        self._cards = [constraints.add_event(event) for event in self._events]
        self._locations = constraints.final_locations()
        self._constraint, self._bounds = constraints.piles.constraint(), constraints.piles.bounds()
        self._pile_count = len(constraints.piles.sizes)
        fields = observation_fields(observation)
        self._discards = (fields["discards"] * rules.deck).round().astype(np.int64)
        self._seen = {
            name: np.roll(fields[name], seat, axis=0).astype(np.int64)
            for name in ("hand", "face", "shown_cards", "fev")
        }

    def sample(self, rng: np.random.Generator) -> Node:
        """Return a node with the same information state, and hidden cards drawn at random."""
        # The guess outweighs the noise, which chooses among the pasts that lead to it.
        objective = np.zeros((self._pile_count, KINDS))
        card_piles = [pile for cards in self._cards for pile in cards]
        objective[card_piles] = rng.random((len(card_piles), KINDS))
        for pile, card in self._guess(rng).items():
            objective[pile, card] += len(card_piles)
        return self._replay(solve_counts(self._constraint, self._bounds, objective).argmax(axis=1))

    def _guess(self, rng: np.random.Generator) -> dict[int, int]:
        """Guess each hidden card: first those that a seat is known to own, then any unseen ones."""
        guess: dict[int, int] = {}
        free_piles: list[int] = []
        unseen = np.subtract(self._rules.deck, self._discards)
        unseen[FEV] -= self._seen["fev"].sum()
        for seat, (hand, walls) in enumerate(self._locations):
            in_hand, faces = self._seen["hand"][seat], self._seen["face"][seat]
            guess |= zip(hand, _expand_counts(in_hand), strict=False)
            guess |= {walls[slot]: card for slot, card in np.argwhere(faces).tolist()}
            located = in_hand + faces.sum(axis=0)
            owned = np.maximum(self._seen["shown_cards"][seat], located)
            hidden = [pile for pile in (*hand, *walls.values()) if pile not in guess]
            rng.shuffle(hidden)
            guess |= zip(hidden, _expand_counts(owned - located), strict=False)
            free_piles += [pile for pile in hidden if pile not in guess]
            unseen -= owned
        cards = _expand_counts(unseen)
        rng.shuffle(cards)
        return guess | dict(zip(free_piles, cards, strict=False))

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
    """Return the seat's resampler at a node. It is cached, as a search samples there many times."""
    if node.chance_probs or node.game is None:
        raise InputError("a chance node cannot be resampled; apply one of its outcomes first")
    return Resampler(node.rules, seat, node.history(seat), node.game.observe(seat))


def _expand_counts(counts: Ints) -> list[int]:
    return [card for card, count in enumerate(counts.tolist()) for _ in range(count)]
