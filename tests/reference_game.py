"""The card game and its editions in plain Python, written from the rules and not from the engine.

It has no random numbers. It is given the events of a game that the engine played, takes from them
only which card chance brought, and checks that this card could have come.
"""

import contextlib
from collections import Counter
from fractions import Fraction

CHANCE_EVENTS = {"draw", "walls", "mix"}
CHANCE_EVENTS |= {f"effect {action}" for action in ("draw", "build", "discard", "steal_card")}
NEXT_PHASE = {"place": "mix", "mix": "push", "push": "make", "make": "discard"}


class GameWonError(Exception):
    """A side has its goal, and the game stops at once."""


class ReferenceGame:
    """A game as a generator, `decisions`, which yields at each decision and is sent the move.

    Attributes:
        outcomes: (round, effect index, player, seat, count, cards, slots) for all that effects did.
        counts: The tally's counters for effects and moves.
    """

    def __init__(self, rules, events):
        self.rules, self.seats = rules, range(rules.players)
        self.chance = (event[3] for event in events if event[0] in CHANCE_EVENTS)
        self.deck = [card for card, n in zip("HGF", rules.deck, strict=True) for _ in range(n)]
        self.discards, self.outcomes, self.counts = [], [], Counter()
        self.hands = [[] for _ in self.seats]
        self.walls = [["-"] * size for size in rules.vat_sizes]
        self.known_slots = [set() for _ in self.seats]
        self.fev, self.mutants = [0] * rules.players, [0] * rules.players
        self.round, self.turn, self.pushes, self.skipped = 1, 0, 0, set()
        self.phase, self.to_act, self.push = "over", None, None

    def position(self):
        def letters(cards):
            return "".join(sorted(cards, key="HGF".index))

        position = {
            "round": self.round,
            "turn": self.turn,
            "to_act": self.to_act,
            "phase": self.phase,
            "pushes": self.pushes,
            "push": self.push if self.phase in ("assist", "patch") else None,
            "deck": letters(self.deck),
            "discards": letters(self.discards),
            "winners": self.leaders() if self.phase == "over" else [],
            "seats": [
                {
                    "hand": letters(self.hands[seat]),
                    "walls": "".join(self.walls[seat]).ljust(4, "-"),
                    "fev": self.fev[seat],
                    "mutants": self.mutants[seat],
                }
                for seat in self.seats
            ],
        }
        if any(effect.do == "skip" for effect in self.rules.effects):
            position["skipped"] = [phase for phase in NEXT_PHASE if phase in self.skipped]
        return position

    def round_from(self, first):
        return [(first + step) % self.rules.players for step in self.seats]

    def allies(self, seat):
        sides = self.rules.sides
        return [other for other in self.round_from(seat) if sides[other] == sides[seat]]

    def rivals(self, seat):
        return [other for other in self.round_from(seat) if other not in self.allies(seat)]

    def side_score(self, seat):
        return sum(self.mutants[ally] for ally in self.allies(seat))

    def goal(self, seat):
        return sum(self.rules.goal_shares[ally] for ally in self.allies(seat))

    def leaders(self):
        surplus = [self.side_score(seat) - self.goal(seat) for seat in self.seats]
        needed = max(0, *surplus) if self.rules.tie_break == "play_on" else 0
        return [seat for seat in self.seats if surplus[seat] >= needed]

    def decisions(self):
        with contextlib.suppress(GameWonError):
            yield from self.play_rounds()
        self.phase, self.to_act = "over", None
        yield

    def deal(self):
        # The events list the deal seat by seat, with seat 0's first draw among its cards.
        rules, first_draw = self.rules, self.draws_with(0, self.rules.starting_hands[0])
        for seat in self.seats:
            for _ in range(rules.starting_hands[seat] + (seat == 0 and first_draw)):
                self.hands[seat].append(self.take(self.deck))
            if rules.walls_dealt[seat]:
                for slot, card in enumerate(next(self.chance)):
                    self.deck.remove(card)
                    self.walls[seat][slot] = card

    def draws_with(self, seat, cards):
        return self.rules.draw_on_full_hand or cards < self.rules.hand_limits[seat]

    def play_rounds(self):
        rules = self.rules
        self.deal()
        for self.round in range(1, rules.max_rounds + 1):
            for self.turn in self.round_from(self.round - 1 if rules.rotate_start else 0):  # noqa: B020
                yield from self.play_turn()
            leading_sides = {rules.sides[seat] for seat in self.leaders()}
            if len(leading_sides) == 1 or (leading_sides and rules.tie_break == "share"):
                return

    def play_turn(self):
        seat, phase = self.turn, "place"
        self.pushes, self.skipped = 0, set()
        if (self.round, seat) != (1, 0) and self.draws_with(seat, len(self.hands[seat])):
            self.do_draw(seat, seat)
        self.happen("turn_starts", seat)
        while phase != "discard":
            words = (yield from self.ask(seat, phase)) if self.is_asked(phase) else ["pass"]
            if words[0] == "push":
                phase = yield from self.play_push(words[1], int(words[2]), words[3])
                continue
            if words[0] != "pass":
                getattr(self, f"play_{words[0]}")(*words[1:])
            phase = NEXT_PHASE[phase]
        while len(self.hands[seat]) > self.rules.hand_limits[seat]:
            self.discard(seat, (yield from self.ask(seat, "discard"))[1])

    def ask(self, seat, phase):
        self.to_act, self.phase = seat, phase
        return (yield).split()

    def has_wall(self, seat):
        return set(self.walls[seat]) != {"-"}

    def is_asked(self, phase):
        rules, seat = self.rules, self.turn
        if phase in self.skipped:
            return False
        if phase == "mix":
            return rules.mixing and self.has_wall(seat)
        if not self.hands[seat]:
            return False
        if phase == "make":
            return any(self.fev[ally] for ally in self.allies(seat))
        if phase == "push":
            reach = rules.reach or rules.players
            near = {(seat + step) % rules.players for step in range(-reach, reach + 1)}
            return (
                self.round > rules.truce_rounds
                and self.pushes not in (rules.max_pushes, 8 * rules.players)
                and any(self.has_wall(rival) for rival in self.rivals(seat) if rival in near)
            )
        return True

    def play_wall(self, card, owner):
        walls = self.walls[int(owner)]
        self.hands[self.turn].remove(card)
        walls[walls.index("-")] = card
        self.counts["teammate_builds"] += int(owner) != self.turn
        self.happen("wall_laid", self.turn, int(owner))

    def play_load(self, owner):
        self.hands[self.turn].remove("F")
        self.fev[int(owner)] += 1
        self.counts["teammate_builds"] += int(owner) != self.turn
        self.happen("load", self.turn, int(owner))

    def play_mix(self, cards):
        hand, walls, order = self.hands[self.turn], self.walls[self.turn], next(self.chance)
        assert sorted(order) == sorted(cards)
        slots = [slot for slot, card in enumerate(walls) if card != "-"]
        hand += [walls[slot] for slot in slots]
        for slot, card in zip(slots, order, strict=True):
            hand.remove(card)
            walls[slot] = card
        self.known_slots[self.turn].clear()
        self.counts["mixes"] += 1
        self.happen("mix", self.turn)

    def play_make(self, owner):
        self.discard(self.turn, "H")
        used = self.fev[int(owner)] if self.rules.make_uses_all_fev else 1
        self.fev[int(owner)] -= used
        self.discards += "F" * used
        self.mutants[self.turn] += 1
        self.happen("make", self.turn, int(owner))

    def play_push(self, card, owner, slot_letter):
        """Play a push to its end, and return the phase that follows."""
        rules, slot, played = self.rules, "nesw".index(slot_letter), {self.turn: card}
        self.pushes, self.push = self.pushes + 1, {"card": card, "seat": owner, "slot": slot_letter}
        for ally in self.allies(self.turn)[1:]:
            if rules.assisting and self.hands[ally] and len(played) == 1:
                words = yield from self.ask(ally, "assist")
                if words[0] == "assist":
                    played[ally] = words[1]
                    self.counts["assists"] += 1
        wall = self.walls[owner][slot]
        if not any(wall in rules.beats[card] for card in played.values()):
            for seat, played_card in played.items():
                self.discard(seat, played_card)
            self.known_slots[owner].add(slot)
            self.happen("wall_holds", self.turn, owner, card, wall)
            return "make"
        self.walls[owner][slot] = "-"
        self.known_slots[owner].discard(slot)
        self.discards.append(wall)
        try:
            self.happen("wall_falls", self.turn, owner, card, wall)
        except GameWonError:
            if self.walls[owner][slot] == "-":
                self.spill_vat(owner)
            raise
        if self.walls[owner][slot] != "-":
            return "place"
        offered = rules.patching and wall in rules.patchable and self.hands[owner]
        if not offered or (yield from self.ask(owner, "patch")) == ["pass"]:
            self.spill_vat(owner)
            return "place"
        self.hands[owner].remove("G")
        self.walls[owner][slot] = "G"
        self.known_slots[owner].add(slot)
        self.counts["patches"] += 1
        if not rules.patch_saves_fev:
            self.spill_vat(owner)
        self.happen("patch", owner, self.turn)
        return "make" if rules.patch_stops_attacker else "place"

    def discard(self, seat, card):
        self.hands[seat].remove(card)
        self.discards.append(card)

    def spill_vat(self, seat):
        while self.do_spill(seat, seat):
            pass

    def take(self, pile):
        card = next(self.chance)
        pile.remove(card)
        return card

    def take_from_deck(self):
        if not self.deck:
            self.deck, self.discards = self.discards, []
        return self.take(self.deck) if self.deck else None

    def happen(self, when, player, other=None, card=None, wall=None):
        for index, effect in enumerate(self.rules.effects):
            if effect.when != when:
                continue
            self.counts[f"effect_{index}_reached"] += 1
            if self.conditions_hold(effect, player, card, wall):
                self.counts[f"effect_{index}_met"] += 1
                self.counts[f"effect_{index}_acted"] += self.apply(index, player, other)
        if self.leaders() and not self.rules.finish_round:
            raise GameWonError

    def conditions_hold(self, effect, player, card, wall):
        parts = [Fraction(self.side_score(seat), self.goal(seat)) for seat in self.seats]
        best_rival = max(parts[rival] for rival in self.rivals(player))
        standing = {None: True, "behind": parts[player] < best_rival}
        standing["ahead"] = parts[player] > best_rival
        return (
            standing[effect.if_]
            and (effect.seats is None or player in effect.seats)
            and (effect.card is None or card in effect.card)
            and (effect.wall is None or wall in effect.wall)
        )

    def apply(self, index, player, other):
        effect, outcomes_before = self.rules.effects[index], len(self.outcomes)
        seats = {"player": [player], "other": [other], "rivals": self.rivals(player)}
        seats |= {"everyone": self.round_from(player), None: [self.turn]}
        action = getattr(self, f"do_{effect.do}")
        for seat in seats[effect.who]:
            argument = effect.phase or player
            results = [action(seat, argument) for _ in range(effect.count or 1)]
            if done := [result for result in results if result]:
                cards, slots = ("".join(part) for part in zip(*done, strict=True))
                self.outcomes.append((self.round, index, player, seat, len(done), cards, slots))
        return len(self.outcomes) > outcomes_before

    # Each action is done once. It returns its card and slot, or None if it cannot be done.

    def do_draw(self, seat, player):
        if card := self.take_from_deck():
            self.hands[seat].append(card)
            return card, ""
        return None

    def do_discard(self, seat, player):
        if not self.hands[seat]:
            return None
        self.discards.append(self.take(self.hands[seat]))
        return self.discards[-1], ""

    def do_steal_card(self, seat, player):
        if seat == player or not self.hands[seat]:
            return None
        self.hands[player].append(self.take(self.hands[seat]))
        return self.hands[player][-1], ""

    def do_steal_fev(self, seat, player):
        if seat == player or not self.fev[seat]:
            return None
        self.fev[seat] -= 1
        self.hands[player].append("F")
        return "F", ""

    def do_spill(self, seat, player):
        if not self.fev[seat]:
            return None
        self.fev[seat] -= 1
        self.discards.append("F")
        self.counts["fev_spilled"] += 1
        return "F", ""

    def do_build(self, seat, player):
        if "-" not in self.walls[seat] or not (card := self.take_from_deck()):
            return None
        slot = self.walls[seat].index("-")
        self.walls[seat][slot] = card
        return card, "nesw"[slot]

    def do_reveal(self, seat, player):
        for slot, card in enumerate(self.walls[seat]):
            known = slot in self.known_slots[seat] or self.rules.visibility == "open"
            if card != "-" and not known:
                self.known_slots[seat].add(slot)
                return card, "nesw"[slot]
        return None

    def do_score(self, seat, player):
        self.mutants[seat] += 1
        return "", ""

    def do_lose_mutant(self, seat, player):
        if not self.mutants[seat]:
            return None
        self.mutants[seat] -= 1
        return "", ""

    def do_lose_card(self, seat, player):
        if self.push["card"] not in self.hands[seat]:
            return None
        self.discard(seat, self.push["card"])
        return self.push["card"], ""

    def do_skip(self, seat, phase):
        if phase in self.skipped:
            return None
        self.skipped.add(phase)
        return "", ""
