"""One decision, as the heuristic reads it from an observation."""

import functools
from typing import NamedTuple

from mutant_agents.wasteland.character import SKILLED_LEVEL
from mutant_agents.wasteland.equipment import Equipment
from mutant_env.arrays import Masks
from mutant_env.wasteland import Seen, derived_stats
from mutant_env.wasteland.constants import TARGETS
from mutant_env.wasteland.layout import FIGURES
from mutant_env.wasteland.layout_records import Follower, Sighting
from mutant_env.wasteland.moves import ACTIONS

_MAX_TARGET_DISTANCE = 10


class Target(NamedTuple):
    """A nearby figure, with the number by which moves name it."""

    number: int
    distance: int
    figure: Sighting


class Situation:
    """A decoded observation and its action mask, with the hero's cached valuations.

    Attributes:
        seen: The decoded observation.
        equipment: The valuation of items for this hero.
        hero: The hero's attributes, skills and pack.
        me: The hero's public sheet.
        table: The round and the acting figure.
        quest: The deed of the hero's quest, or "".
        deeds_left: How often a bound quest's deed must still be done.
        targets: The figures that are near or in a fight with the hero, the nearest first.
    """

    def __init__(self, seen: Seen, mask: Masks, equipment: Equipment) -> None:
        self.seen = seen
        self._mask = mask.tobytes()
        self.equipment = equipment
        self.hero = equipment.hero
        self.rules = equipment.hero.rules
        self.table = seen.table
        self.me = seen.sheet()
        self.quest = next(iter(seen.counts("quest", 0)), "")
        self.deeds_left = seen.row("bound")[0]
        self.targets = []
        for number, name in enumerate(FIGURES[:TARGETS], start=1):
            bearing, figure = seen.bearing(name), seen.sighting(name)
            # Forgetting a pursuer would turn a flight round.
            if bearing.known and (bearing.distance <= _MAX_TARGET_DISTANCE or figure.engaged):
                self.targets.append(Target(number, bearing.distance, figure))

    def can(self, move: str) -> bool:
        """Return whether a move is legal."""
        return bool(self._mask[ACTIONS[move]])

    def first_legal(self, *moves: str) -> str | None:
        """Return the first of these moves that is legal, or None."""
        return next(filter(self.can, moves), None)

    def at(self, place: str) -> bool:
        """Return whether the acting figure stands on this place."""
        return bool(self.seen.bearing(place).here)

    @functools.cached_property
    def party(self) -> list[Follower]:
        """The hero's companions. Version 0 does not observe them, since they are all alike."""
        if self.rules.version:
            return self.seen.party()
        card = self.hero.content.mobs["companion"]
        acting = self.table.companion_acts
        follower = Follower(card.hp, card.armour, card.range, card.hits, card.damage, acting)
        return [follower] * self.me.companions

    @property
    def spare_rads(self) -> int:
        """How many more rads the hero would survive, or 99 if it is immune."""
        if self.hero.faction in derived_stats.MUTATIONS or "rad_proof" in self.hero.boosts:
            return 99
        return derived_stats.radiation_limit(self.hero.special["endurance"]) - self.me.rads

    @property
    def karma_goal(self) -> int:
        """The sign of the karma that it works towards."""
        if self.hero.keeps_grenade or self.me.broken_chips:
            return 1
        if self.me.karma:
            return 1 if self.me.karma > 0 else -1
        return (
            -1 if max(self.hero.skills["steal"], self.hero.skills["melee"]) >= SKILLED_LEVEL else 1
        )
