"""The decks and the shops' stock (W12, W13, W15, H15).

Cards are drawn from the front of a deck, and go back under it.
"""

from collections import deque
from typing import NamedTuple

from mutant_env.wasteland.constants import DEEDS, KEY
from mutant_env.wasteland.content import Content
from mutant_env.wasteland.rules import PrintedRules
from mutant_env.wasteland.state.dice import Dice

KEYS_FOR_A_CHIP = 3
_COMPUTER_CAPS, _QUEST_KARMA = 200, 2
# V5: how often a bound quest wants its deed done.
BOUND_DEEDS = {"kill": 2, "cache": 2, "lock": 1, "hack": 1, "reveal": 3}


class Prize(NamedTuple):
    """A loot card or a computer card."""

    item: str = ""
    xp: int = 0
    caps: int = 0

    def __str__(self) -> str:
        return display_name(self.item) or (f"{self.xp} XP" if self.xp else f"{self.caps} caps")


class Quest(NamedTuple):
    """A quest card: the deed that fulfils it, and the karma that its holder then gains."""

    # One of DEEDS, or "gizmo" for his quest, which is in no deck.
    deed: str
    karma: int = 0
    # How often the holder of a bound quest has yet to do the deed. It is 0 for an unbound quest.
    deeds_left: int = 0

    def __str__(self) -> str:
        bound = f"bound, {self.deeds_left} to do, " if self.deeds_left else ""
        return f"{self.deed} ({bound}{self.karma:+} karma)" if self.karma else self.deed


GIZMOS_QUEST = Quest("gizmo")


class Decks:
    """The shuffled decks of one game, and the shops' stock."""

    def __init__(self, content: Content, printed: PrintedRules, dice: Dice) -> None:
        self._content, self._dice = content, dice
        self.loot = self._new_loot()
        enemies = (name for name, mob in content.mobs.items() for _ in range(mob.cards))
        self.enemies = deque(dice.shuffled(enemies))
        computers = [Prize(KEY), Prize(caps=_COMPUTER_CAPS)] * KEYS_FOR_A_CHIP
        self.computers = deque(dice.shuffled(computers))
        quests = (Quest(deed, sign * _QUEST_KARMA) for deed in DEEDS for sign in (1, -1))
        self.quests = deque(dice.shuffled(quests))
        guards = (name for name, mob in content.mobs.items() for _ in range(mob.guard_cards))
        self.guards = deque(dice.shuffled(guards) if printed.guard_deck else ["guard"])
        bound = (
            Quest(deed, sign * _QUEST_KARMA, count)
            for deed, count in BOUND_DEEDS.items()
            for sign in (1, -1)
        )
        self.bound_quests = deque(dice.shuffled(bound) if printed.bound_quests else ())
        self._bound_is_next = False
        # Face up: the copies of each item that the traders or the doctors have.
        self.stock = {name: content.doctor.get(name, 0) for name in content.items}
        self.restock()

    def restock(self) -> None:
        """Refill the shops, except for the implants, each of which exists only once (W7)."""
        for name, item in self._content.items.items():
            if item.kind != "implant":
                self.stock[name] = self._content.doctor.get(name, item.trader)

    def draw_loot(self) -> Prize:
        """Draw a loot card. An empty deck is first replaced by a new one."""
        self.loot = self.loot or self._new_loot()
        return self.loot.popleft()

    def draw_enemy(self) -> str:
        """Return the top enemy card's name, and put the card under the deck."""
        self.enemies.rotate(-1)
        return self.enemies[-1]

    def draw_guard(self) -> str:
        """Return the top guard card's name, and put the card under the deck."""
        self.guards.rotate(-1)
        return self.guards[-1]

    def draw_quest(self) -> Quest:
        """Draw a quest from the bound and the unbound deck in turn.

        The unbound deck never runs out, since it has 12 cards.
        """
        self._bound_is_next = not self._bound_is_next
        bound = self._bound_is_next and self.bound_quests
        return (self.bound_quests if bound else self.quests).popleft()

    def put_back(self, quest: Quest) -> None:
        """Put a quest under its own deck, with its progress reset."""
        if quest.deeds_left:
            self.bound_quests.append(quest._replace(deeds_left=BOUND_DEEDS[quest.deed]))
        elif quest != GIZMOS_QUEST:
            self.quests.append(quest)

    def _new_loot(self) -> deque[Prize]:
        loot = self._content.loot
        cards = [*map(Prize, loot.items), *(Prize(xp=xp) for xp in loot.xp)]
        return deque(self._dice.shuffled(cards + [Prize(caps=caps) for caps in loot.caps]))


def display_name(name: str) -> str:
    """Return an identifier as it is shown to people, with spaces for underscores."""
    return name.replace("_", " ")
