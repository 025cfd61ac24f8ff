"""H5: what a hero can do at each site."""

from mutant_env.wasteland.constants import BROKEN_CHIP
from mutant_env.wasteland.mechanics import chips, companions, factions, loot, quests, skill_checks
from mutant_env.wasteland.mechanics.levels import gain_xp
from mutant_env.wasteland.state.figures import Hero
from mutant_env.wasteland.state.world import World

SITE_AP = 1
# These take a check in place of the AP.
SKILL_AT = {
    "lock": "lockpick",
    "strongroom": "lockpick",
    "computer": "hacking",
    "recruit": "speech",
}
FACTION_AT = {
    "bunker": "brotherhood",
    "barracks": "enclave",
    "ghoul_camp": "ghoul",
    "vat": "super_mutant",
}


def can_use(world: World, hero: Hero) -> bool:
    site = world.board.sites.get(hero.at)
    if site is None or hero.at in hero.visited or not site.admits(hero.karma):
        return False
    ready = SKILL_AT[site.name] not in hero.tried if site.name in SKILL_AT else hero.ap >= SITE_AP
    return ready and _has_business(world, hero, site.name)


def _has_business(world: World, hero: Hero, site: str) -> bool:
    match site:
        case "trader":
            return False  # Trade has actions of its own.
        case "doctor":
            return hero.caps >= world.rules.doctor_price
        case "casino":
            return hero.caps >= world.rules.stake
        case "harris":
            return BROKEN_CHIP in hero.story and hero.caps >= world.rules.mend_price
        case "gizmo":
            return quests.has_business_with_gizmo(hero)
        case "recruit":
            return companions.has_free_slot(hero)
        case "bunker" if factions.can_swap_grenade(world, hero):
            return True
    return site not in FACTION_AT or factions.can_join(world, hero, FACTION_AT[site])


def use(world: World) -> None:
    hero = world.hero
    site = world.board.sites[hero.at].name
    hero.visited.add(hero.at)
    hero.ap -= 0 if site in SKILL_AT else SITE_AP
    if site not in ("cache", *SKILL_AT):
        _do_business(world, hero, site)
    elif _use_up(world, hero, site):
        del world.board.sites[hero.at]


def _use_up(world: World, hero: Hero, site: str) -> bool:
    """The sites that work once a game. A failed check leaves one as it was."""
    rules = world.rules
    if site == "recruit":
        return companions.recruit(world, hero)
    penalty = rules.hard if site == "strongroom" else 0
    if site != "cache" and not skill_checks.attempt(world, hero, SKILL_AT[site], penalty):
        return False
    world.tell(f"{hero.name} opens a {site}.")
    if site == "strongroom":
        chips.receive(world, hero, BROKEN_CHIP)
    elif site != "computer":
        hero.finds += 1
    elif world.decks.computers:
        loot.collect(world, hero, world.decks.computers.popleft())
    xp, deed = {
        "cache": (0, "cache"),
        "lock": (rules.lock_xp, "lock"),
        "strongroom": (rules.strongroom_xp, "lock"),
        "computer": (rules.computer_xp, "hack"),
    }[site]
    gain_xp(world, hero, xp)
    quests.do_deed(world, hero, deed)
    return True


def _do_business(world: World, hero: Hero, site: str) -> None:
    match site:
        case "doctor":
            hero.caps -= world.rules.doctor_price
            hero.hp, hero.rads, hero.addiction = hero.max_hp, 0, 0
            world.tell(f"The doctor cures {hero.name}.")
        case "casino":
            won = world.succeeds("luck", 12, hero.special["luck"], hero.owner)
            hero.caps += world.rules.stake if won else -world.rules.stake
            world.tell(f"{hero.name} {'wins' if won else 'loses'} at the casino.", hero.owner)
        case "harris":
            hero.caps -= world.rules.mend_price
            chips.mend(world, hero)
        case "quest":
            quests.draw(world, hero)
        case "gizmo":
            quests.visit_gizmo(world, hero)
        case "bunker" if factions.can_swap_grenade(world, hero):
            factions.swap_grenade(world, hero)
        case _:
            factions.join(world, hero, FACTION_AT[site])
