"""What items are worth to this hero: what to wield, keep, buy and sell."""

import functools
from typing import NamedTuple

from mutant_agents.wasteland.character import SKILLED_LEVEL, Character
from mutant_env.wasteland.content import Item
from mutant_env.wasteland.mechanics.combat import ATTACK_AP, attack_damage, hit_threshold
from mutant_env.wasteland.mechanics.factions import HOLY_GRENADE

# In caps.
_A_POINT_OF_DAMAGE, _A_POINT_OF_ARMOUR, _THE_GRENADE = 70, 45, 3000
# Each with its worth, and the copies that are worth having.
_SUPPLIES = {
    "stimpak": (110, 3),
    "super_stimpak": (200, 2),
    "radaway": (60, 1),
    "mentats": (60, 2),
    "jet": (60, 1),
    "psycho": (60, 1),
}
_NEARLY_WORN_OUT = 3


class Arsenal(NamedTuple):
    # Of the best weapon, and of the fists.
    firepower: float
    fists: float
    # The damage that all weapons will deal before they are worn out.
    in_store: float


class Equipment:
    def __init__(self, hero: Character) -> None:
        self.hero = hero
        self._bargains: dict[str, str | None] = {}

    def blow(self, weapon: Item) -> float:
        """The mean damage of one attack."""
        hero, skill = self.hero, self.hero.skills[weapon.skill]
        if weapon.strength > hero.special["strength"]:
            return 0
        criticals = 1 + 2 * hero.special["luck"] / 30
        hits = hit_threshold(skill, hero.special["perception"]) / 10
        return hits * attack_damage(weapon.damage, skill) * criticals

    def firepower(self, weapon: Item) -> float:
        """The mean damage of a turn, less the AP that a short range loses to walking."""
        ap = self.hero.ap_a_turn - max(3 - weapon.range, 0)
        return self.blow(weapon) * ap / ATTACK_AP[weapon.skill]

    def uses_left(self, name: str) -> int:
        hero = self.hero
        if hero.items[name].skill == "explosives":
            return hero.pack.get(name, 0)
        return hero.pack.get(name, 0) * hero.rules.weapon_wear - hero.wear.get(name, 0)

    @functools.cached_property
    def weapons(self) -> list[str]:
        """Those that can be used again and again, the best first."""
        items, worn = self.hero.items, self.hero.wear
        names = [n for n in self.hero.pack if items[n].kind == "weapon" and self.blow(items[n])]
        names = [n for n in names if items[n].skill != "explosives"]
        names = [n for n in names if worn.get(n, 0) < self.hero.rules.weapon_wear]
        return sorted(names, key=lambda name: -self.firepower(items[name]))

    @functools.cached_property
    def weapon(self) -> Item:
        return self.hero.items[self.weapons[0]] if self.weapons else self.hero.content.fists

    @functools.cached_property
    def arsenal(self) -> Arsenal:
        items, fists = self.hero.items, self.hero.content.fists
        in_store = sum(self.blow(items[name]) * self.uses_left(name) for name in self.weapons)
        return Arsenal(self.firepower(self.weapon), self.firepower(fists), in_store)

    @functools.cached_property
    def armour(self) -> str | None:
        suits = [name for name in self.hero.pack if self._points_left(name) > 0]
        return max(suits, key=self._points_left, default=None)

    def worth(self, name: str, held: bool = False) -> float:
        """In caps: what it adds to the rest of the pack, or would add."""
        hero, item = self.hero, self.hero.items[name]
        if name == HOLY_GRENADE:
            return _THE_GRENADE if "bunker" not in hero.spent else 0
        if item.kind == "weapon":
            return self._worth_of_weapon(name, held)
        if item.kind == "armour":
            if held:
                return self._points_left(name) * _A_POINT_OF_ARMOUR if name == self.armour else 0.0
            return (item.points - self._points_left(self.armour)) * _A_POINT_OF_ARMOUR
        if item.kind == "gear":
            copies = hero.pack.get(name, 0) - held
            return 0 if copies else sum(self._worth_of_help(*pair) for pair in item.helps.items())
        worth, wanted = _SUPPLIES.get(name, (0, 0))
        dosed_skills = ("steal", "lockpick", "speech")
        if name == "mentats" and max(hero.skills[s] for s in dosed_skills) > SKILLED_LEVEL:
            worth *= 3
        return worth if hero.pack.get(name, 0) - held < wanted else 0

    def to_buy(self, shop: str) -> str | None:
        if shop not in self._bargains:
            self._bargains[shop] = self._bargain(shop)
        return self._bargains[shop]

    def _bargain(self, shop: str) -> str | None:
        """The best bargain that it can pay for and carry."""
        hero, best, most = self.hero, None, 0.0
        # One who barters well is saving up for a chip.
        thrift = 1.6 if hero.chance("barter") * 10 >= SKILLED_LEVEL else 1
        for name in hero.stock:
            item = hero.items[name]
            price = (item.price or 0) // (1 + hero.haggled)
            sold_here = bool(item.trader) == (shop == "trader")
            if sold_here and price <= hero.caps and item.weight <= max(hero.spare_load, 0):
                gain = self.worth(name) - 0.5 * thrift * price
                best, most = (name, gain) if gain > most else (best, most)
        return best

    @functools.cached_property
    def to_sell(self) -> list[str]:
        """The dearest first."""
        prices = {name: self.hero.items[name].price or 0 for name in self.hero.pack}
        spare = [name for name, price in prices.items() if self.worth(name, True) < price / 6]
        return sorted(spare, key=lambda name: -prices[name])

    def to_drop(self) -> str | None:
        """When overloaded: what is worth least for its weight."""
        if self.hero.spare_load >= 0:
            return None
        items = self.hero.items
        heavy = [name for name in self.hero.pack if items[name].weight and items[name].price]

        def density(name: str) -> float:
            return max(self.worth(name, True), (items[name].price or 0) / 3) / items[name].weight

        return min(heavy, key=density, default=None)

    def _worth_of_weapon(self, name: str, held: bool) -> float:
        item = self.hero.items[name]
        if item.skill == "explosives" or (held and name not in self.weapons[:2]):
            return 0
        # A weapon that is nearly worn out is no measure for the next.
        others = [n for n in self.weapons if self.uses_left(n) > _NEARLY_WORN_OUT]
        others = [n for n in others if not (held and n == name)]
        instead = self.hero.items[others[0]] if others else self.hero.content.fists
        gain = max(self.firepower(item) - self.firepower(instead), 0)
        as_spare = self.firepower(item) / 4 if held or len(others) < 2 else 0
        return _A_POINT_OF_DAMAGE * (gain + as_spare)

    def _worth_of_help(self, skill: str, bonus: int) -> float:
        if self.hero.gear.get(skill, 0) > bonus:
            return 0
        good = self.hero.skills[skill] >= SKILLED_LEVEL
        a_point = {"steal": 250, "lockpick": 150, "hacking": 80, "repair": 60}.get(skill, 0)
        return bonus * a_point * (1 if good else 0.3)

    def _points_left(self, name: str | None) -> int:
        return self.hero.items[name].points - self.hero.wear.get(name, 0) if name else 0
