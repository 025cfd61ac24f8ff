"""Making Mutants for two to four, with a fourth kind of card. Copy this file to make your own game.

    mutant check-game examples/mutants_with_thieves.py
    mutant play --game examples/mutants_with_thieves.py --terminal
    mutant balance --game examples/mutants_with_thieves.py --sweep thieves=0,6 --no-practice

With thieves=0 it is the printed game of docs/rules.md. docs/own-game.md explains the members.
"""

import random
from dataclasses import dataclass, field
from itertools import combinations_with_replacement
from typing import Any

HUMAN, GHOUL, FEV, THIEF = "H", "G", "F", "T"
WALL_CARDS = (HUMAN, GHOUL, FEV)
CARDS = (*WALL_CARDS, THIEF)
BEATS = {HUMAN: GHOUL, GHOUL: FEV, FEV: HUMAN}
SLOTS = "nesw"
PHASES = ("place", "mix", "push", "patch", "make")

# A move is a tuple, such as ("push", "H", 1, "n"). A number in it is a rival, counted in seats
# from the player, so that a move means the same from every seat.
Move = tuple[Any, ...]


@dataclass
class Seat:
    """One player's cards and score."""

    hand: list[str] = field(default_factory=list)
    # The card in each slot that has a wall, and the slots whose card everybody has seen.
    walls: dict[str, str] = field(default_factory=dict)
    shown: set[str] = field(default_factory=set)
    fev: int = 0
    mutants: int = 0


class MutantsWithThieves:
    """Lay four cards face down as the walls of a vat, load it with FEV, and spend a Human and one
    FEV to make a mutant. Three mutants win. A turn is: draw, place, mix, push and make. A push
    plays a card against a rival's wall: H beats G, G beats F, and F beats H. If the wall falls,
    the vat spills and you start again from place. A Ghoul can patch a Human wall. A Thief is
    played instead of placing, and takes a random card from a rival's hand.
    """  # noqa: D205 (players are shown this text as the rules)

    # The members that every game needs.

    def __init__(
        self,
        seed: int,
        players: int = 2,
        thieves: int = 6,
        mutants_to_win: int = 3,
        max_rounds: int = 500,
    ) -> None:
        """Deal a game. Every keyword after the seed is a switch, for `--set` and `--sweep`."""
        if not 2 <= players <= 4:
            raise ValueError("players must be from 2 to 4")
        if thieves < 0 or mutants_to_win < 1 or max_rounds < 1:
            raise ValueError("thieves must be at least 0, and the other settings at least 1")
        self.players, self.mutants_to_win, self.max_rounds = players, mutants_to_win, max_rounds
        self.rng = random.Random(seed)  # All chance comes from here.
        self.deck = [*WALL_CARDS * 20, *THIEF * thieves]
        self.rng.shuffle(self.deck)
        self.discards: list[str] = []
        self.seats = [Seat() for _ in range(players)]
        for seat in self.seats:
            self.draw(seat)
        self.round, self.turn, self.phase = 1, 0, "place"
        self.to_act: int | None = 0
        self.winners: list[int] = []
        self.unfinished = False
        self.fallen_slot = ""  # The wall that may be patched.
        self.pushes = self.thefts = 0
        self.draw(self.seats[0])

    def moves(self) -> list[Move]:
        """List every move that can ever be legal. A move's place in the list is its action."""
        rivals = range(1, self.players)
        mixes = [
            "".join(cards)
            for walls in range(1, len(SLOTS) + 1)
            for cards in combinations_with_replacement(WALL_CARDS, walls)
        ]
        return [
            *[("pass",), ("load",), ("patch",), ("make",)],
            *[("wall", card) for card in WALL_CARDS],
            *[("mix", cards) for cards in mixes],
            *[("push", c, rival, slot) for c in WALL_CARDS for rival in rivals for slot in SLOTS],
            *[("steal", rival) for rival in rivals],
        ]

    def legal_moves(self) -> list[Move]:
        """List the moves that the seat to act can make now."""
        me, rivals = self.seat_at(0), range(1, self.players)
        playable = [card for card in WALL_CARDS if card in me.hand]
        moves: list[Move] = [("pass",)]
        if self.phase == "place":
            if len(me.walls) < len(SLOTS):
                moves += [("wall", card) for card in playable]
            elif FEV in me.hand:
                moves.append(("load",))
            if THIEF in me.hand:
                moves += [("steal", rival) for rival in rivals]
        elif self.phase == "mix":
            owned = [*me.hand, *me.walls.values()]
            for cards in combinations_with_replacement(WALL_CARDS, len(me.walls)):
                if all(cards.count(card) <= owned.count(card) for card in WALL_CARDS):
                    moves.append(("mix", "".join(cards)))
        elif self.phase == "push":
            for rival in rivals:
                slots = self.seat_at(rival).walls
                moves += [("push", card, rival, slot) for card in playable for slot in slots]
        elif self.phase == "patch" and GHOUL in me.hand:
            moves.append(("patch",))
        elif self.phase == "make" and HUMAN in me.hand:
            moves.append(("make",))
        return moves

    def play(self, move: Move) -> None:
        """Make a legal move, and go on to the next decision."""
        me = self.seat_at(0)
        match move:
            case ("wall", card):
                me.hand.remove(card)
                me.walls[next(slot for slot in SLOTS if slot not in me.walls)] = card
                self.ask_from("mix")
            case ("load",):
                me.hand.remove(FEV)
                me.fev += 1
                self.ask_from("mix")
            case ("steal", rival):
                self.steal(me, self.seat_at(rival))
            case ("mix", cards):
                self.mix(me, cards)
            case ("push", card, rival, slot):
                self.push(me, card, (self.turn + rival) % self.players, slot)
            case ("patch",):
                me.hand.remove(GHOUL)
                me.walls[self.fallen_slot] = GHOUL
                me.shown.add(self.fallen_slot)
                self.ask_from("place")
            case ("make",):
                self.make(me)
            case ("pass",) if self.phase == "patch":
                self.spill(me)
                self.ask_from("place")
            case ("pass",):
                following = {"place": "mix", "mix": "push", "push": "make", "make": "end"}
                self.ask_from(following[self.phase])

    def observe(self, seat: int) -> list[float]:
        """Give what a seat knows as numbers, with its own cards first and then each rival's."""
        numbers: list[float] = [self.seats[seat].hand.count(card) / 4 for card in CARDS]
        for place in range(self.players):
            other = self.seats[(seat + place) % self.players]
            for slot in SLOTS:
                card = self.visible_wall(other, slot, is_owner=place == 0)
                numbers += [card == HUMAN, card == GHOUL, card == FEV, card == "?"]
            numbers += [len(other.hand) / 4, other.fev / 4, other.mutants / self.mutants_to_win]
        numbers += [self.phase == phase for phase in PHASES]
        return [*numbers, self.round / self.max_rounds]

    # The rules.

    def seat_at(self, place: int) -> Seat:
        """Return the seat that is this many places after the one to act."""
        return self.seats[((self.to_act or 0) + place) % self.players]

    def draw(self, seat: Seat) -> None:
        """Take the top card. An empty deck is first refilled from the discards."""
        if not self.deck:
            self.deck, self.discards = self.discards, []
            self.rng.shuffle(self.deck)
        if self.deck:
            seat.hand.append(self.deck.pop())

    def discard(self, seat: Seat, card: str) -> None:
        """Move a card from the hand to the discards."""
        seat.hand.remove(card)
        self.discards.append(card)

    def spill(self, seat: Seat) -> None:
        """Discard all the FEV in a broken vat."""
        self.discards += FEV * seat.fev
        seat.fev = 0

    def steal(self, me: Seat, rival: Seat) -> None:
        """Spend a Thief to take a random card from a rival's hand, if it holds any."""
        self.discard(me, THIEF)
        if rival.hand:
            me.hand.append(rival.hand.pop(self.rng.randrange(len(rival.hand))))
            self.thefts += 1
        self.ask_from("mix")

    def mix(self, me: Seat, cards: str) -> None:
        """Take the walls into the hand, and lay these cards in their slots at random."""
        me.hand += me.walls.values()
        for card in cards:
            me.hand.remove(card)
        me.walls = dict(zip(me.walls, self.rng.sample(cards, len(cards)), strict=True))
        me.shown.clear()
        self.ask_from("push")

    def push(self, me: Seat, card: str, owner: int, slot: str) -> None:
        """Play a card against a wall."""
        self.pushes += 1
        rival = self.seats[owner]
        if BEATS[card] != rival.walls[slot]:
            self.discard(me, card)
            rival.shown.add(slot)
            self.ask_from("make")
            return
        self.discards.append(rival.walls.pop(slot))
        rival.shown.discard(slot)
        if card == FEV and rival.hand:
            self.phase, self.to_act, self.fallen_slot = "patch", owner, slot
        else:
            self.spill(rival)
            self.ask_from("place")

    def make(self, me: Seat) -> None:
        """Turn a Human and one FEV into a mutant."""
        self.discard(me, HUMAN)
        self.discards.append(FEV)
        me.fev -= 1
        me.mutants += 1
        if me.mutants >= self.mutants_to_win:
            self.winners, self.to_act = [self.turn], None
        else:
            self.ask_from("end")

    def ask_from(self, phase: str) -> None:
        """Stop at the next phase in which the player might act, as far as the others can tell.

        Skipping a phase for lack of the right card would give the hand away.
        """
        self.to_act, me = self.turn, self.seats[self.turn]
        can_be_pushed = any(seat.walls for seat in self.seats if seat is not me)
        is_asked = {
            "place": bool(me.hand),
            "mix": bool(me.walls),
            "push": bool(me.hand) and can_be_pushed,
            "make": bool(me.hand) and me.fev > 0,
            "end": True,
        }
        phases = list(is_asked)
        self.phase = next(each for each in phases[phases.index(phase) :] if is_asked[each])
        if self.phase == "end":
            self.next_turn()

    def next_turn(self) -> None:
        """Let the next player draw, or cut the game off after its last round."""
        self.turn = (self.turn + 1) % self.players
        if self.turn == 0 and self.round == self.max_rounds:
            self.unfinished, self.to_act = True, None
            return
        self.round += self.turn == 0
        if len(self.seats[self.turn].hand) < self.players:
            self.draw(self.seats[self.turn])
        self.ask_from("place")

    def visible_wall(self, seat: Seat, slot: str, is_owner: bool) -> str:
        """Return a wall's card, "?" if it is face down for this viewer, or "-" for no wall."""
        if slot not in seat.walls:
            return "-"
        return seat.walls[slot] if is_owner or slot in seat.shown else "?"

    # The optional members: text, measures and a scripted agent.

    def render(self, seat: int | None) -> str:
        """Write the table as a seat sees it, or for None with every card open."""
        lines = [f"Round {self.round}, {self.phase}"]
        for number, other in enumerate(self.seats):
            is_open = seat in (None, number)
            walls = " ".join(self.visible_wall(other, slot, is_open) for slot in SLOTS)
            hand = "".join(sorted(other.hand)) if is_open else "?" * len(other.hand)
            lines.append(
                f"Seat {number}: walls {walls}, FEV {other.fev}, mutants {other.mutants}, "
                f"hand {hand or '-'}"
            )
        return "\n".join(lines)

    def describe(self, move: Move, seat: int) -> str:
        """Say what a seat sees of a move that is about to be made."""
        match move:
            case ("wall" | "mix" as verb, _) if seat != self.to_act:
                return str(verb)
            case ("push", card, rival, slot):
                return f"push {card} at wall {slot} of seat {(self.turn + rival) % self.players}"
            case ("steal", rival):
                return f"steal from seat {(self.turn + rival) % self.players}"
        return " ".join(move)

    def measures(self) -> dict[str, int]:
        """Count what a balance study should report, beside wins and rounds."""
        return {"pushes": self.pushes, "thefts": self.thefts}

    @staticmethod
    def heuristic(observation: list[float], legal_moves: list[Move], rng: random.Random) -> Move:
        """Choose a move from what the seat knows: make, patch, build, and push with spare cards."""
        humans = 4 * observation[CARDS.index(HUMAN)]
        for verb in ("make", "patch", "load", "wall", "steal", "push"):
            options = [move for move in legal_moves if move[0] == verb]
            if verb == "push" and humans == 1:
                options = [move for move in options if move[1] != HUMAN]
            if options:
                return rng.choice(options)
        return ("pass",)
