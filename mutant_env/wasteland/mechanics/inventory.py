"""H13: what a hero carries."""

from mutant_env.wasteland.state.figures import Hero

USE_AP = 1
FIRST_WEAPON = "pistol"


def add(hero: Hero, item: str) -> None:
    hero.pack[item] = hero.pack.get(item, 0) + 1


def remove(hero: Hero, item: str) -> None:
    """The copy that leaves is the worn one."""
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
    if hero.items[item].kind == "weapon":
        return item != hero.wielding and hero.can_use(item)
    return hero.items[item].kind == "armour" and item != hero.wearing


def equip(hero: Hero, item: str) -> None:
    if hero.items[item].kind == "weapon":
        hero.wielding = item
    else:
        hero.wearing = item
        hero.update_attributes()


def give_first_weapon(hero: Hero) -> None:
    """H4 and H16: at the start, and after each death."""
    add(hero, FIRST_WEAPON)
    equip(hero, FIRST_WEAPON)
