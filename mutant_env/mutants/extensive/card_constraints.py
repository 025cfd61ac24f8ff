"""Follows the cards through a seat's history, as equations between piles.

It only counts cards. The engine then plays what was found, and so checks it.
"""

from mutant_env.mutants.constants import FEV, HUMAN, KINDS, NONE
from mutant_env.mutants.extensive.information_states import UNSEEN, Event
from mutant_env.mutants.extensive.piles import Piles
from mutant_env.mutants.rules import Rules

# The card that a move takes from the hand, where its event names none.
_SPENT = {"load": FEV, "make": HUMAN}


class Ledger:
    def __init__(self, rules: Rules) -> None:
        self.piles, self._rules = Piles(), rules
        self._all = self._deck = self.piles.known(rules.deck)
        self._hands = [self.piles.unknown(0)] * rules.players
        self._walls: list[dict[int, int]] = [{} for _ in range(rules.players)]
        self._fev = [0] * rules.players
        # What the latest fall spilled, which a patch may save.
        self._spilled = 0
        # The seat and the card of a push and of its assist, until the wall is turned up.
        self._attack: list[tuple[int, int]] = []

    def follow(self, event: Event) -> list[int]:
        """A pile for each card that the event draws or makes a wall."""
        kind, seat = event.kind, event.seat
        if kind == "draw":
            card = self._card(event.card)
            self._draw([card])
            self._give(seat, card)
            return [card]
        if kind in ("walls", "wall", "mix", "patch"):
            return self._build(event)
        if kind in ("holds", "falls"):
            self._turn_up(event)
        elif not kind.startswith("pass"):
            self._spend(event)
        return []

    def lay_out(self) -> list[tuple[list[int], dict[int, int]]]:
        """At the end, for each seat: a pile for each card in its hand, and for each filled slot."""
        self._take_back()
        hands = [[self._card(UNSEEN) for _ in range(self.piles.sizes[h])] for h in self._hands]
        for hand, cards in zip(self._hands, hands, strict=True):
            self.piles.equate([hand], cards)
        return list(zip(hands, self._walls, strict=True))

    def _card(self, card: int, count: int = 1) -> int:
        if card == UNSEEN:
            return self.piles.unknown(count)
        return self.piles.known([count if kind == card else 0 for kind in range(KINDS)])

    def _give(self, seat: int, card: int) -> None:
        self._hands[seat] = self.piles.rest([self._hands[seat], card])

    def _draw(self, cards: list[int]) -> None:
        if self.piles.sizes[self._deck] == 0:
            # The discards refill it, and they are all the cards that are not in play.
            walls = [wall for vat in self._walls for wall in vat.values()]
            in_play = [*self._hands, *walls, self._card(FEV, sum(self._fev))]
            self._deck = self.piles.rest([self._all], in_play)
        self._deck = self.piles.rest([self._deck], cards)

    def _build(self, event: Event) -> list[int]:
        seat, owner = event.seat, event.seat if event.target == NONE else event.target
        new = {slot: self._card(card) for slot, card in enumerate(event.slots) if card != NONE}
        cards = list(new.values())
        if event.kind == "walls":
            self._draw(cards)
        else:
            old = self._walls[seat].values() if event.kind == "mix" else ()
            self._hands[seat] = self.piles.rest([self._hands[seat], *old], cards)
        if event.kind == "patch" and self._rules.patch_saves_fev:
            self._fev[seat] = self._spilled
        self._walls[owner] |= new
        return cards

    def _spend(self, event: Event) -> None:
        card = self._card(_SPENT.get(event.kind, event.card))
        self._hands[event.seat] = self.piles.rest([self._hands[event.seat]], [card])
        if event.kind in ("push", "assist"):
            self._attack.append((event.seat, card))
        elif event.kind == "load":
            self._fev[event.target] += 1
        elif event.kind == "make":
            left = self._fev[event.target] - 1
            self._fev[event.target] = 0 if self._rules.make_uses_all_fev else left

    def _turn_up(self, event: Event) -> None:
        walls = self._walls[event.seat]
        self.piles.equate([walls[event.slot]], [self._card(event.slots[event.slot])])
        if event.kind == "falls":
            del walls[event.slot]
            self._spilled, self._fev[event.seat] = self._fev[event.seat], 0
            self._take_back()
        self._attack.clear()

    def _take_back(self) -> None:
        while self._attack:
            self._give(*self._attack.pop())
