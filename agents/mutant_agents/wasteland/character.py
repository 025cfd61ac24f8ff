"""What the heuristic knows of its own hero that a step across the map does not change."""

import collections

from mutant_env.wasteland import Rules, Seen, derived_stats
from mutant_env.wasteland.mechanics.factions import HOLY_GRENADE
from mutant_env.wasteland.mechanics.skill_checks import MAX_THRESHOLD

# From this skill on, a hero counts as good at something.
SKILLED_LEVEL = 5
_ROWS = (
    *(("own", ""), ("chips_given", ""), ("items", "pack"), ("supply", "wear"), ("supply", "stock")),
    *((block, 0) for block in ("special", "skills", "boosts", "faction")),
)


class Character:
    def __init__(self, rules: Rules, seen: Seen) -> None:
        self.rules, self.content = rules, rules.content()
        self.items, self.pack = self.content.items, seen.counts("items", "pack")
        self.wear, self.stock = seen.counts("supply", "wear"), seen.counts("supply", "stock")
        self.caps, self.haggled = seen.own.caps, seen.own.haggled
        self.special, self.boosts = seen.counts("special", 0), seen.counts("boosts", 0)
        self.skills = collections.defaultdict(int, seen.counts("skills", 0))
        self.faction = next(iter(seen.counts("faction", 0)), "")
        self.spent = seen.counts("chips_given")
        self.gear = dict(sorted(pair for n in self.pack for pair in self.items[n].helps.items()))
        self.ap_a_turn = derived_stats.action_points(self.special["agility"])
        self.spare_load = derived_stats.carry_limit(self.special["strength"]) - seen.own.load
        self._sober = seen.sheet().addiction < derived_stats.addiction_limit(
            self.special["endurance"]
        )

    @staticmethod
    def key(seen: Seen) -> tuple[object, ...]:
        """All that it reads."""
        return seen.sheet().addiction, *(seen.row(*row) for row in _ROWS)

    def chance(self, skill: str, penalty: int = 0) -> float:
        """With a dose of Mentats, if the check is hard enough to be worth one."""
        dosed = "checks" in self.boosts or (penalty >= self.rules.hard and self.may_take("mentats"))
        mentats = self.items["mentats"].effects[0].boosts.get("checks", 0) if dosed else 0
        odds = self.skills[skill] + self.gear.get(skill, 0) + mentats - penalty
        return max(min(odds, MAX_THRESHOLD), 0) / 10

    def may_take(self, drug: str) -> bool:
        return drug in self.pack and self._sober

    @property
    def keeps_grenade(self) -> bool:
        """For the Brotherhood's chip."""
        may_join = self.faction not in derived_stats.MUTATIONS
        return HOLY_GRENADE in self.pack and "bunker" not in self.spent and may_join
