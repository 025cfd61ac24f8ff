"""What the heuristic knows of its own hero that a step across the map does not change."""

import collections

from mutant_env.wasteland import Rules, Seen, derived_stats
from mutant_env.wasteland.mechanics.factions import HOLY_GRENADE
from mutant_env.wasteland.mechanics.skill_checks import MAX_THRESHOLD

# From this skill on, a hero counts as good at something.
SKILLED_LEVEL = 5
_CACHE_KEY_ROWS = (
    *(("own", ""), ("chips_given", ""), ("items", "pack"), ("supply", "wear"), ("supply", "stock")),
    *((block, 0) for block in ("special", "skills", "boosts", "faction")),
)


class Character:
    """The observer's hero: its attributes, skills and pack, and the shops' stock."""

    def __init__(self, rules: Rules, seen: Seen) -> None:
        self.rules, self.content = rules, rules.content()
        self.items = self.content.items
        self.pack = seen.counts("items", "pack")
        self.wear = seen.counts("supply", "wear")
        self.stock = seen.counts("supply", "stock")
        self.caps, self.haggled = seen.own.caps, seen.own.haggled
        self.special = seen.counts("special", 0)
        self.boosts = seen.counts("boosts", 0)
        self.skills = collections.defaultdict(int, seen.counts("skills", 0))
        self.faction = next(iter(seen.counts("faction", 0)), "")
        self.chips_given = seen.counts("chips_given")
        self.gear = dict(
            sorted(bonus for name in self.pack for bonus in self.items[name].helps.items())
        )
        self.ap_per_turn = derived_stats.action_points(self.special["agility"])
        self.spare_load = derived_stats.carry_limit(self.special["strength"]) - seen.own.load
        self._can_risk_addiction = seen.sheet().addiction < derived_stats.addiction_limit(
            self.special["endurance"]
        )

    @staticmethod
    def cache_key(seen: Seen) -> tuple[object, ...]:
        """Return every part of an observation that a `Character` depends on."""
        return seen.sheet().addiction, *(seen.row(*row) for row in _CACHE_KEY_ROWS)

    def success_chance(self, skill: str, penalty: int = 0) -> float:
        """Return the probability of passing a check, with Mentats if it is hard enough for them."""
        uses_mentats = "checks" in self.boosts or (
            penalty >= self.rules.hard and self.may_take("mentats")
        )
        mentats = self.items["mentats"].effects[0].boosts.get("checks", 0) if uses_mentats else 0
        threshold = self.skills[skill] + self.gear.get(skill, 0) + mentats - penalty
        return max(min(threshold, MAX_THRESHOLD), 0) / 10

    def may_take(self, drug: str) -> bool:
        """Return whether the hero has a drug, and could survive one more point of addiction."""
        return drug in self.pack and self._can_risk_addiction

    @property
    def keeps_grenade(self) -> bool:
        """Whether the hero holds the Holy Grenade and could still trade it for a chip."""
        may_join = self.faction not in derived_stats.MUTATIONS
        return HOLY_GRENADE in self.pack and "bunker" not in self.chips_given and may_join
