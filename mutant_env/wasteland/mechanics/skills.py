"""W3 and H11: Sneak, Steal, Speech, Medicine and Repair, as actions."""

from mutant_env.wasteland.mechanics import chips, companions, inventory, karma, skill_checks
from mutant_env.wasteland.mechanics.engagement import calm, draw_card
from mutant_env.wasteland.state.decks import GIZMOS_QUEST, display_name
from mutant_env.wasteland.state.figures import Figure, Hero, Mob
from mutant_env.wasteland.state.world import World

SNEAK_AP, TREATMENT_AP = 2, 4
TALK_RANGE = 3
TALK_PENALTY = 2
HEALED_HP, HEALED_RADS, REPAIRED = 4, 5, 6


def sneak(world: World) -> None:
    hero = world.hero
    hero.ap -= SNEAK_AP
    hero.sneaking = skill_checks.attempt(world, hero, "sneak")
    if hero.sneaking:
        world.tell(f"{hero.name} sneaks.")


def can_steal_from(hero: Hero, victim: Figure) -> bool:
    """Whatever the victim holds, so that the mask tells nothing."""
    if isinstance(victim, Mob):
        return hero.owner not in victim.fights
    return victim.owner != hero.owner


def steal(world: World, victim: Figure) -> None:
    hero = world.hero
    if isinstance(victim, Mob):
        draw_card(world, victim)
        penalty = world.rules.hard if victim.has_chip else 0
    else:
        for_a_chip = world.rules.hard if world.heroes[victim.owner].chips else 0
        penalty = world.rules.rival_penalty + for_a_chip
    if not skill_checks.attempt(world, hero, "steal", penalty):
        karma.commit_crime(world, hero, victim)
        return
    world.tell(f"{hero.name} picks the pockets of {victim.name}.")
    if not isinstance(victim, Mob):
        _rob(world, hero, world.heroes[victim.owner])
    elif victim.has_chip:
        world.counts["chips_stolen"] += 1
        chips.take_from(world, hero, victim)
    else:
        hero.finds += victim.card.loot and not victim.robbed
        victim.robbed = True


def _rob(world: World, thief: Hero, rival: Hero) -> None:
    pack = [name for name, copies in rival.pack.items() for _ in range(copies)]
    if not (things := rival.chips[:1] or rival.story + pack):
        return
    if (thing := world.dice.pick(things)) in rival.story:
        world.counts["chips_robbed"] += thing in rival.chips
        rival.story.remove(thing)
        chips.receive(world, thief, thing)
    else:
        inventory.remove(rival, thing)
        inventory.add(thief, thing)
        world.tell(f"They held: {display_name(thing)}.", thief.owner, rival.owner)


def can_talk_to(world: World, hero: Hero, mob: Figure) -> bool:
    if not isinstance(mob, Mob):
        return False
    if mob.kind == "master":
        sent = hero.quest == GIZMOS_QUEST and not hero.dealt_with_master
        return sent and hero.owner not in mob.hostile_to
    fighting = hero.owner in mob.fights and not mob.is_boss
    return fighting or companions.can_win_over(world, hero, mob)


def talk(world: World, mob: Figure) -> None:
    assert isinstance(mob, Mob)
    hero = world.hero
    draw_card(world, mob)
    penalty = 0
    if mob.is_boss:
        penalty = world.rules.hard
    elif hero.owner in mob.hostile_to:
        penalty = TALK_PENALTY
    if not skill_checks.attempt(world, hero, "speech", penalty):
        if mob.is_boss:
            karma.commit_crime(world, hero, mob)
        return
    world.tell(f"{hero.name} talks {mob.name} round.")
    hero.dealt_with_master |= mob.is_boss
    if not (companions.can_win_over(world, hero, mob) and companions.win_over(world, hero, mob)):
        calm(world, mob, hero.owner)


def treatable_conditions(figure: Figure) -> list[str]:
    """What Medicine or Repair could improve. All of it is public."""
    found = []
    if figure.hp < figure.max_hp:
        found.append("wounds")
    if figure.armour < figure.max_armour:
        found.append("armour")
    if isinstance(figure, Hero):
        if figure.rads > 0:
            found.append("rads")
        if figure.addiction > 0:
            found.append("addiction")
        if figure.wear.get(figure.wielding, 0) > 0:
            found.append("weapon")
    return found


def treat(world: World, skill: str, need: str, figure: Figure) -> None:
    hero = world.hero
    hero.ap -= TREATMENT_AP
    if not skill_checks.attempt(world, hero, skill):
        return
    world.tell(f"{hero.name} sees to the {need} of {figure.name}.")
    if need == "wounds":
        figure.hp = min(figure.hp + HEALED_HP, figure.max_hp)
    elif need == "armour":
        figure.armour = min(figure.armour + REPAIRED, figure.max_armour)
    elif isinstance(figure, Hero):
        if need == "rads":
            figure.rads = max(figure.rads - HEALED_RADS, 0)
        elif need == "addiction":
            figure.addiction -= 1
        else:
            figure.wear[figure.wielding] = max(figure.wear[figure.wielding] - REPAIRED, 0)
