"""What items are worth to this hero: what to wield, keep, buy and sell."""

import functools
from typing import NamedTuple

from mutant_agents.wasteland.character import SKILLED_LEVEL, Character
from mutant_env.wasteland.content import Item
from mutant_env.wasteland.mechanics.combat import ATTACK_AP, attack_damage, hit_threshold
from mutant_env.wasteland.mechanics.factions import HOLY_GRENADE

# These values are in caps.
_CAPS_PER_DAMAGE = 70
_CAPS_PER_ARMOUR = 45
_GRENADE_VALUE = 3000
# Each supply's value, and how many copies are useful.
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
    """A summary of the damage that the hero can deal."""

    # The mean damage of a turn with the best weapon, and with the fists.
    firepower: float
    fists: float
    # The damage that all weapons will deal before they are worn out.
    total_damage: float


class Equipment:
    """The valuation of items for one `Character`. Its results are cached."""

    def __init__(self, hero: Character) -> None:
        self.hero = hero
        self._best_purchases: dict[str, str | None] = {}

    def damage_per_attack(self, weapon: Item) -> float:
        """Return the mean damage of one attack with a weapon."""
        hero, skill = self.hero, self.hero.skills[weapon.skill]
        if weapon.strength > hero.special["strength"]:
            return 0
        criticals = 1 + 2 * hero.special["luck"] / 30
        hits = hit_threshold(skill, hero.special["perception"]) / 10
        return hits * attack_damage(weapon.damage, skill) * criticals

    def firepower(self, weapon: Item) -> float:
        """Return the mean damage of a turn, in which a short range loses some AP to walking."""
        ap = self.hero.ap_per_turn - max(3 - weapon.range, 0)
        return self.damage_per_attack(weapon) * ap / ATTACK_AP[weapon.skill]

    def uses_left(self, name: str) -> int:
        """Return how many attacks the copies of a weapon in the pack have left."""
        hero = self.hero
        if hero.items[name].skill == "explosives":
            return hero.pack.get(name, 0)
        return hero.pack.get(name, 0) * hero.rules.weapon_wear - hero.wear.get(name, 0)

    @functools.cached_property
    def weapons(self) -> list[str]:
        """The usable weapons in the pack, other than explosives, the best first."""
        items, wear = self.hero.items, self.hero.wear
        names = [
            weapon
            for weapon in self.hero.pack
            if items[weapon].kind == "weapon" and self.damage_per_attack(items[weapon])
        ]
        names = [weapon for weapon in names if items[weapon].skill != "explosives"]
        names = [weapon for weapon in names if wear.get(weapon, 0) < self.hero.rules.weapon_wear]
        return sorted(names, key=lambda name: -self.firepower(items[name]))

    @functools.cached_property
    def weapon(self) -> Item:
        """The best usable weapon, or else the fists."""
        return self.hero.items[self.weapons[0]] if self.weapons else self.hero.content.fists

    @functools.cached_property
    def arsenal(self) -> Arsenal:
        """The damage that the hero's weapons can deal."""
        items, fists = self.hero.items, self.hero.content.fists
        total_damage = sum(
            self.damage_per_attack(items[name]) * self.uses_left(name) for name in self.weapons
        )
        return Arsenal(self.firepower(self.weapon), self.firepower(fists), total_damage)

    @functools.cached_property
    def armour(self) -> str | None:
        """The armour in the pack with the most points left, if there is any."""
        suits = [name for name in self.hero.pack if self._points_left(name) > 0]
        return max(suits, key=self._points_left, default=None)

    def item_value(self, name: str, held: bool = False) -> float:
        """Return, in caps, what an item adds to the rest of the pack, or would add if bought."""
        hero, item = self.hero, self.hero.items[name]
        if name == HOLY_GRENADE:
            return _GRENADE_VALUE if "bunker" not in hero.chips_given else 0
        if item.kind == "weapon":
            return self._weapon_value(name, held)
        if item.kind == "armour":
            if held:
                return self._points_left(name) * _CAPS_PER_ARMOUR if name == self.armour else 0.0
            return (item.points - self._points_left(self.armour)) * _CAPS_PER_ARMOUR
        other_copies = hero.pack.get(name, 0) - (1 if held else 0)
        if item.kind == "gear":
            if other_copies:
                return 0
            return sum(self._skill_bonus_value(skill, bonus) for skill, bonus in item.helps.items())
        value, useful_copies = _SUPPLIES.get(name, (0, 0))
        mentats_skills = ("steal", "lockpick", "speech")
        if (
            name == "mentats"
            and max(hero.skills[skill] for skill in mentats_skills) > SKILLED_LEVEL
        ):
            value *= 3
        return value if other_copies < useful_copies else 0

    def to_buy(self, shop: str) -> str | None:
        """Return the item that is most worth buying at a shop, or None."""
        if shop not in self._best_purchases:
            self._best_purchases[shop] = self._find_best_purchase(shop)
        return self._best_purchases[shop]

    def _find_best_purchase(self, shop: str) -> str | None:
        """Return the item with the most value for its price that the hero can pay and carry."""
        hero = self.hero
        best = None
        best_gain = 0.0
        # One who barters well is saving up for a chip.
        thrift = 1.6 if hero.success_chance("barter") * 10 >= SKILLED_LEVEL else 1
        for name in hero.stock:
            item = hero.items[name]
            price = (item.price or 0) // (2 if hero.haggled else 1)
            sold_here = bool(item.trader) == (shop == "trader")
            if sold_here and price <= hero.caps and item.weight <= max(hero.spare_load, 0):
                gain = self.item_value(name) - 0.5 * thrift * price
                if gain > best_gain:
                    best, best_gain = name, gain
        return best

    @functools.cached_property
    def to_sell(self) -> list[str]:
        """The items that are worth more sold than kept, the dearest first."""
        prices = {name: self.hero.items[name].price or 0 for name in self.hero.pack}
        spare = [
            name for name, price in prices.items() if self.item_value(name, held=True) < price / 6
        ]
        return sorted(spare, key=lambda name: -prices[name])

    def to_drop(self) -> str | None:
        """Return the item with the least value for its weight, if the hero is overloaded."""
        if self.hero.spare_load >= 0:
            return None
        items = self.hero.items
        heavy = [name for name in self.hero.pack if items[name].weight and items[name].price]

        def value_per_weight(name: str) -> float:
            return (
                max(self.item_value(name, held=True), (items[name].price or 0) / 3)
                / items[name].weight
            )

        return min(heavy, key=value_per_weight, default=None)

    def _weapon_value(self, name: str, held: bool) -> float:
        item = self.hero.items[name]
        if item.skill == "explosives" or (held and name not in self.weapons[:2]):
            return 0
        # A weapon that is nearly worn out is no measure for the next.
        others = [weapon for weapon in self.weapons if self.uses_left(weapon) > _NEARLY_WORN_OUT]
        others = [weapon for weapon in others if not (held and weapon == name)]
        alternative = self.hero.items[others[0]] if others else self.hero.content.fists
        gain = max(self.firepower(item) - self.firepower(alternative), 0)
        spare_value = self.firepower(item) / 4 if held or len(others) < 2 else 0
        return _CAPS_PER_DAMAGE * (gain + spare_value)

    def _skill_bonus_value(self, skill: str, bonus: int) -> float:
        if self.hero.gear.get(skill, 0) > bonus:
            return 0
        skilled = self.hero.skills[skill] >= SKILLED_LEVEL
        caps_per_point = {"steal": 250, "lockpick": 150, "hacking": 80, "repair": 60}.get(skill, 0)
        return bonus * caps_per_point * (1 if skilled else 0.3)

    def _points_left(self, name: str | None) -> int:
        return self.hero.items[name].points - self.hero.wear.get(name, 0) if name else 0
