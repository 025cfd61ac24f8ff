"""What a hero carries, wields and wears (H13)."""

from mutant_env.wasteland.state.figures import Hero

USE_AP = 1
FIRST_WEAPON = "pistol"


def add(hero: Hero, item: str) -> None:
    """Put one copy of an item into the pack."""
    hero.pack[item] = hero.pack.get(item, 0) + 1


def remove(hero: Hero, item: str) -> None:
    """Take the worn copy of an item out of the pack. Losing the last copy unequips it."""
    hero.pack[item] -= 1
    hero.wear.pop(item, None)
    if not hero.pack[item]:
        del hero.pack[item]
        if item == hero.wielding:
            hero.wielding = ""
        elif item == hero.wearing:
            hero.wearing = ""
            hero.update_attributes()


def can_equip(hero: Hero, item: str) -> bool:
    """Return whether an item is a usable weapon or armour that is not yet equipped."""
    if hero.items[item].kind == "weapon":
        return item != hero.wielding and hero.can_use(item)
    return hero.items[item].kind == "armour" and item != hero.wearing


def equip(hero: Hero, item: str) -> None:
    """Wield a weapon or wear armour from the pack."""
    if hero.items[item].kind == "weapon":
        hero.wielding = item
    else:
        hero.wearing = item
        hero.update_attributes()


def give_first_weapon(hero: Hero) -> None:
    """Equip a hero with a pistol, at the start and after each death (H4, H16)."""
    add(hero, FIRST_WEAPON)
    equip(hero, FIRST_WEAPON)
