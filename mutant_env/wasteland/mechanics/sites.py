"""What a hero can do at each site (H5)."""

from mutant_env.wasteland.constants import BROKEN_CHIP
from mutant_env.wasteland.mechanics import chips, companions, factions, loot, quests, skill_checks
from mutant_env.wasteland.mechanics.levels import gain_xp
from mutant_env.wasteland.state.figures import Hero
from mutant_env.wasteland.state.world import World

SITE_AP = 1
# These sites take a skill check in place of the AP.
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
    """Return whether a hero may use the site that it stands on."""
    site = world.board.sites.get(hero.at)
    if site is None or hero.at in hero.visited or not site.admits(hero.karma):
        return False
    ready = SKILL_AT[site.name] not in hero.tried if site.name in SKILL_AT else hero.ap >= SITE_AP
    return ready and _has_business(world, hero, site.name)


def _has_business(world: World, hero: Hero, site: str) -> bool:
    """Return whether a site has anything to offer this hero."""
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
    """Use the site that the current hero stands on."""
    hero = world.hero
    site = world.board.sites[hero.at].name
    hero.visited.add(hero.at)
    if site not in SKILL_AT:
        hero.ap -= SITE_AP
    if site not in ("cache", *SKILL_AT):
        _use_permanent_site(world, hero, site)
    elif _use_one_time_site(world, hero, site):
        del world.board.sites[hero.at]


def _use_one_time_site(world: World, hero: Hero, site: str) -> bool:
    """Try a site that works once a game, and return whether that used it up."""
    rules = world.rules
    if site == "recruit":
        return companions.recruit(world, hero)
    penalty = rules.hard if site == "strongroom" else 0
    if site != "cache" and not skill_checks.attempt(world, hero, SKILL_AT[site], penalty):
        return False
    world.log_event(f"{hero.name} opens a {site}.")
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


def _use_permanent_site(world: World, hero: Hero, site: str) -> None:
    """Use a site that stays on the board."""
    match site:
        case "doctor":
            hero.caps -= world.rules.doctor_price
            hero.hp = hero.max_hp
            hero.rads = 0
            hero.addiction = 0
            world.log_event(f"The doctor cures {hero.name}.")
        case "casino":
            won = world.roll_check("luck", 12, hero.special["luck"], hero.owner)
            hero.caps += world.rules.stake if won else -world.rules.stake
            world.log_event(f"{hero.name} {'wins' if won else 'loses'} at the casino.", hero.owner)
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
