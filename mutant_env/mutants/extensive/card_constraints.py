"""Turning a seat's history into linear equations between piles of cards.

This only counts cards. The engine then replays the solution, and so checks it.
"""

from mutant_env.mutants.constants import FEV, HUMAN, KINDS, NONE
from mutant_env.mutants.extensive.information_states import UNSEEN, Event
from mutant_env.mutants.extensive.piles import Piles
from mutant_env.mutants.rules import Rules

# The card that a move takes from the hand, where its event names none.
_SPENT = {"load": FEV, "make": HUMAN}


class CardConstraints:
    """The equations that the cards of a game must satisfy, built up event by event.

    The deck, each hand and each wall is a pile in `piles`. An event replaces the piles that it
    changes by new ones, and adds the equations that tie the new to the old.
    """

    def __init__(self, rules: Rules) -> None:
        self.piles, self._rules = Piles(), rules
        self._all_cards = self._deck = self.piles.add_known(rules.deck)
        self._hands = [self.piles.add_unknown(0)] * rules.players
        self._walls: list[dict[int, int]] = [{} for _ in range(rules.players)]
        self._fev = [0] * rules.players
        # What the latest fall spilled, which a patch may save.
        self._spilled = 0
        # The seat and the card of a push and of its assist, until the wall is turned up.
        self._attack: list[tuple[int, int]] = []

    def add_event(self, event: Event) -> list[int]:
        """Add an event's equations. Return a pile for each card that it draws or makes a wall."""
        kind = event.kind
        if kind == "draw":
            card = self._new_pile(event.card)
            self._draw([card])
            self._add_to_hand(event.seat, card)
            return [card]
        if kind in ("walls", "wall", "mix", "patch"):
            return self._place_walls(event)
        if kind in ("holds", "falls"):
            self._turn_up(event)
        elif not kind.startswith("pass"):
            self._spend(event)
        return []

    def final_locations(self) -> list[tuple[list[int], dict[int, int]]]:
        """Return each seat's piles at the end: one for each card in hand and each filled slot."""
        self._return_attack_cards()
        hands = [
            [self._new_pile(UNSEEN) for _ in range(self.piles.sizes[hand])] for hand in self._hands
        ]
        for hand, cards in zip(self._hands, hands, strict=True):
            self.piles.equate([hand], cards)
        return list(zip(hands, self._walls, strict=True))

    def _new_pile(self, card: int, count: int = 1) -> int:
        if card == UNSEEN:
            return self.piles.add_unknown(count)
        return self.piles.add_known([count if kind == card else 0 for kind in range(KINDS)])

    def _add_to_hand(self, seat: int, card: int) -> None:
        self._hands[seat] = self.piles.remainder([self._hands[seat], card])

    def _draw(self, cards: list[int]) -> None:
        if self.piles.sizes[self._deck] == 0:
            # The discards refill it, and they are all the cards that are not in play.
            walls = [wall for vat in self._walls for wall in vat.values()]
            in_play = [*self._hands, *walls, self._new_pile(FEV, sum(self._fev))]
            self._deck = self.piles.remainder([self._all_cards], in_play)
        self._deck = self.piles.remainder([self._deck], cards)

    def _place_walls(self, event: Event) -> list[int]:
        seat = event.seat
        owner = seat if event.target == NONE else event.target
        new_walls = {
            slot: self._new_pile(card) for slot, card in enumerate(event.slots) if card != NONE
        }
        cards = list(new_walls.values())
        if event.kind == "walls":
            self._draw(cards)
        else:
            old_walls = self._walls[seat].values() if event.kind == "mix" else ()
            self._hands[seat] = self.piles.remainder([self._hands[seat], *old_walls], cards)
        if event.kind == "patch" and self._rules.patch_saves_fev:
            self._fev[seat] = self._spilled
        self._walls[owner] |= new_walls
        return cards

    def _spend(self, event: Event) -> None:
        card = self._new_pile(_SPENT.get(event.kind, event.card))
        self._hands[event.seat] = self.piles.remainder([self._hands[event.seat]], [card])
        if event.kind in ("push", "assist"):
            self._attack.append((event.seat, card))
        elif event.kind == "load":
            self._fev[event.target] += 1
        elif event.kind == "make":
            fev_left = self._fev[event.target] - 1
            self._fev[event.target] = 0 if self._rules.make_uses_all_fev else fev_left

    def _turn_up(self, event: Event) -> None:
        walls = self._walls[event.seat]
        self.piles.equate([walls[event.slot]], [self._new_pile(event.slots[event.slot])])
        if event.kind == "falls":
            del walls[event.slot]
            self._spilled, self._fev[event.seat] = self._fev[event.seat], 0
            self._return_attack_cards()
        self._attack.clear()

    def _return_attack_cards(self) -> None:
        while self._attack:
            self._add_to_hand(*self._attack.pop())
