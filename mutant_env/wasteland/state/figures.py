"""The figures that stand on the board: heroes, companions and mobs."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from mutant_env.protocol import NOBODY
from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.builds import Build
from mutant_env.wasteland.constants import (
    BOSSES,
    CHIP_SOURCES,
    MAX_ATTRIBUTE,
    START_SQUARES,
    Square,
)
from mutant_env.wasteland.content import Content, Item, MobCard
from mutant_env.wasteland.state.decks import Prize, Quest, display_name

# H9 and H10: the same for every mob and companion.
FIGHTER_LUCK, FIGHTER_ATTACK_AP = 2, 4
TOKEN = "token"
_UNDRAWN = MobCard(perception=0, hp=1, armour=0, hits=0, damage=0, range=1, xp=0)


class Boost(NamedTuple):
    """A timed bonus from a drug or a medicine."""

    by: int
    # How many of the hero's turns it still lasts, this one included.
    turns: int


@dataclass
class Fight:
    """The state of one mob's fight against one player."""

    # The turns that the mob has taken, and whether it took one early in this round.
    turns: int = 0
    interrupted: bool = False


class Hero:
    """A player's main figure, with its attributes, items, companions and progress."""

    def __init__(self, seat: int, build: Build, content: Content, weapon_wear: int) -> None:
        self.owner = seat
        self.build = build
        self.name = f"{build.name} {seat}"
        self.items = content.items
        self._fists = content.fists
        self._weapon_wear = weapon_wear
        self.start: Square | None = None
        self.at, self.on_board = START_SQUARES[0], False
        # The S.P.E.C.I.A.L. attributes, with every bonus. See `update_attributes`.
        self.special = build.attributes
        self.skills = build.skills
        self._update_derived_stats()
        self.hp = self.max_hp
        self.ap = self.rads = self.addiction = self.xp = self.level = self.karma = self.caps = 0
        self.faction, self.factions_joined = "", 0
        self.implants: list[str] = []
        self.boosts: dict[str, Boost] = {}

        # H13: a count and one wear value for each type. What is equipped is in the pack too.
        self.pack: dict[str, int] = {}
        self.wear: dict[str, int] = {}
        self.wielding = self.wearing = ""
        # Keys, the broken chip, and each chip under the name of its source.
        self.story: list[str] = []

        self.companions: list[Companion] = []
        self.joining = 0
        self.quest: Quest | None = None
        # R7: whether Speech raised the reward. Whether it is open to all is on its card.
        self.reward_raised = False
        self.dealt_with_master = self.paid_by_gizmo = False

        # The skills that were tried and the sites that were used in this turn.
        self.tried: set[str] = set()
        self.visited: set[Square] = set()
        self.sneaking = self.haggled = False

        # Choices that are due: finds not yet drawn, cards on offer, and each level's skill points.
        self.finds = 0
        self.loot_on_offer: list[Prize] = []
        self.quests_on_offer: list[Quest] = []
        self.skill_points: list[int] = []
        self.skills_raised: set[str] = set()

    @property
    def max_armour(self) -> int:
        """The points of the worn armour when it is undamaged."""
        return self.items[self.wearing].points if self.wearing else 0

    @property
    def armour(self) -> int:
        """The points that the worn armour has left."""
        return self.max_armour - self.wear.get(self.wearing, 0)

    @armour.setter
    def armour(self, points: int) -> None:
        if self.wearing:
            self.wear[self.wearing] = self.max_armour - points

    @property
    def is_armed(self) -> bool:
        """Whether the hero wields a weapon that it can use."""
        return self.weapon is not self._fists

    @property
    def weapon(self) -> Item:
        """The wielded weapon if it can be used, and otherwise the fists."""
        usable = self.wielding and self.can_use(self.wielding)
        return self.items[self.wielding] if usable else self._fists

    @property
    def chips(self) -> list[str]:
        """The sources of the water chips that the hero carries."""
        return [item for item in self.story if item in CHIP_SOURCES]

    @property
    def load(self) -> int:
        """The weight of the pack and the story items."""
        return len(self.story) + sum(
            [self.items[name].weight * copies for name, copies in self.pack.items()]
        )

    def can_use(self, weapon: str) -> bool:
        """Return whether the hero is strong enough for a weapon, and it is not worn out."""
        strong_enough = self.special["strength"] >= self.items[weapon].strength
        return strong_enough and self.wear.get(weapon, 0) < self._weapon_wear

    def boost(self, name: str) -> int:
        """Return the size of a timed bonus, or 0 if it is not active."""
        return self.boosts[name].by if name in self.boosts else 0

    def update_attributes(self) -> None:
        """Recompute the attributes from the build and all bonuses (W7, R2, H4).

        Bonuses stop at 10. A lowered limit clamps the HP, rads or addiction, and never kills.
        """
        bonuses = [(name, self.boost(name)) for name in ("strength", "luck")]
        bonuses += [derived_stats.FACTION_BONUSES[self.faction]] if self.faction else []
        for item in filter(None, [*self.implants, self.wearing]):
            bonuses += self.items[item].raises.items()
        self.special = self.build.attributes
        for name, bonus in bonuses:
            self.special[name] = min(self.special[name] + bonus, MAX_ATTRIBUTE)
        self._update_derived_stats()
        endurance = self.special["endurance"]
        self.hp = min(self.hp, self.max_hp)
        self.rads = min(self.rads, derived_stats.radiation_limit(endurance))
        self.addiction = min(self.addiction, derived_stats.addiction_limit(endurance))

    def _update_derived_stats(self) -> None:
        self.max_hp = derived_stats.max_hp(self.special["endurance"])
        self.perception = self.special["perception"]


class Fighter:
    """A figure that fights by the numbers on a card."""

    def __init__(self, kind: str, card: MobCard, at: Square, owner: int) -> None:
        self.at = at
        self.owner = owner
        self.on_board = False
        self.ap = 0
        self.take_card(kind, card)

    def take_card(self, kind: str, card: MobCard) -> None:
        """Take the name and the numbers of a mob card, at full health."""
        self.kind = kind
        self.card = card
        self.name = display_name(kind).title()
        self.hp = self.max_hp = card.hp
        self.armour = self.max_armour = card.armour
        self.perception = card.perception


class Companion(Fighter):
    """A fighter that has joined a hero, and is moved by that hero's player."""

    def __init__(self, card: MobCard, hero: Hero, title: str = "companion") -> None:
        super().__init__("companion", card, hero.at, hero.owner)
        self.name = f"{hero.name}'s {title}"


class Mob(Fighter):
    """A fighter that the game moves: a token, an enemy, a guard or a boss."""

    def __init__(self, at: Square, kind: str = TOKEN, card: MobCard = _UNDRAWN) -> None:
        super().__init__(kind, card, at, NOBODY)
        self.home, self.is_boss = at, kind in BOSSES
        self.has_chip, self.robbed = kind in CHIP_SOURCES, False
        # By seat. A guard forgets a player's karma when it changes, but not a crime.
        self.hostile_to: set[int] = set()
        self.wronged_by: set[int] = set()
        # Its fights by seat, the latest last.
        self.fights: dict[int, Fight] = {}
        # V4: each player's steps on its joining track.
        self.joining: dict[int, int] = {}

    @property
    def engaged_with(self) -> int:
        """The player of its latest fight."""
        return next(reversed(self.fights), NOBODY)


Figure: TypeAlias = Hero | Companion | Mob
