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

_NEARBY = 10


class Target(NamedTuple):
    number: int
    distance: int
    figure: Sighting


class Situation:
    def __init__(self, seen: Seen, mask: Masks, kit: Equipment) -> None:
        self.seen, self._mask, self.kit, self.hero = seen, mask.tobytes(), kit, kit.hero
        self.rules, self.table, self.me = kit.hero.rules, seen.table, seen.sheet()
        self.quest = next(iter(seen.counts("quest", 0)), "")
        self.deeds_left = seen.row("bound")[0]
        self.targets = []
        for number, name in enumerate(FIGURES[:TARGETS], start=1):
            bearing, figure = seen.bearing(name), seen.sighting(name)
            # Forgetting a pursuer would turn a flight round.
            if bearing.known and (bearing.distance <= _NEARBY or figure.engaged):
                self.targets.append(Target(number, bearing.distance, figure))

    def can(self, move: str) -> bool:
        return bool(self._mask[ACTIONS[move]])

    def first_legal(self, *moves: str) -> str | None:
        return next(filter(self.can, moves), None)

    def at(self, place: str) -> bool:
        return bool(self.seen.bearing(place).here)

    @functools.cached_property
    def party(self) -> list[Follower]:
        """Version 0 does not describe the companions, since they are all alike."""
        if self.rules.version:
            return self.seen.party()
        card, acting = self.hero.content.mobs["companion"], self.table.companion_acts
        stock = Follower(card.hp, card.armour, card.range, card.hits, card.damage, acting)
        return [stock] * self.me.companions

    @property
    def spare_rads(self) -> int:
        if self.hero.faction in derived_stats.MUTATIONS or "rad_proof" in self.hero.boosts:
            return 99
        return derived_stats.radiation_limit(self.hero.special["endurance"]) - self.me.rads

    @property
    def leaning(self) -> int:
        """The sign of the karma that it works towards."""
        if self.hero.keeps_grenade or self.me.broken_chips:
            return 1
        if self.me.karma:
            return 1 if self.me.karma > 0 else -1
        return (
            -1 if max(self.hero.skills["steal"], self.hero.skills["melee"]) >= SKILLED_LEVEL else 1
        )
