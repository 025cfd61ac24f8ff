"""The actions that use Sneak, Steal, Speech, Medicine and Repair (W3, H11)."""

from mutant_env.wasteland.mechanics import chips, companions, inventory, karma, skill_checks
from mutant_env.wasteland.mechanics.engagement import calm, draw_card
from mutant_env.wasteland.state.decks import GIZMOS_QUEST, display_name
from mutant_env.wasteland.state.figures import Figure, Hero, Mob
from mutant_env.wasteland.state.world import World

SNEAK_AP, TREATMENT_AP = 2, 4
TALK_RANGE = 3
TALK_PENALTY = 2
HEALED_HP = 4
HEALED_RADS = 5
REPAIRED = 6


def sneak(world: World) -> None:
    """Let the current hero try to go unseen until its next turn."""
    hero = world.hero
    hero.ap -= SNEAK_AP
    hero.sneaking = skill_checks.attempt(world, hero, "sneak")
    if hero.sneaking:
        world.log_event(f"{hero.name} sneaks.")


def can_steal_from(hero: Hero, victim: Figure) -> bool:
    """Return whether a hero may try to steal from a figure.

    It does not depend on what the victim holds, so that the action mask reveals nothing.
    """
    if isinstance(victim, Mob):
        return hero.owner not in victim.fights
    return victim.owner != hero.owner


def steal(world: World, victim: Figure) -> None:
    """Let the current hero try to steal from a figure. Failing is a crime."""
    hero = world.hero
    if isinstance(victim, Mob):
        draw_card(world, victim)
        penalty = world.rules.hard if victim.has_chip else 0
    else:
        chip_penalty = world.rules.hard if world.heroes[victim.owner].chips else 0
        penalty = world.rules.rival_penalty + chip_penalty
    if not skill_checks.attempt(world, hero, "steal", penalty):
        karma.commit_crime(world, hero, victim)
        return
    world.log_event(f"{hero.name} picks the pockets of {victim.name}.")
    if not isinstance(victim, Mob):
        _rob(world, hero, world.heroes[victim.owner])
    elif victim.has_chip:
        world.counts["chips_stolen"] += 1
        chips.take_from(world, hero, victim)
    else:
        if victim.card.loot and not victim.robbed:
            hero.finds += 1
        else:
            world.log_event("They are empty.")
        victim.robbed = True


def _rob(world: World, thief: Hero, rival: Hero) -> None:
    """Take a rival's chip, or else one of its items at random."""
    pack = [name for name, copies in rival.pack.items() for _ in range(copies)]
    if not (candidates := rival.chips[:1] or rival.story + pack):
        world.log_event("They are empty.", thief.owner, rival.owner)
        return
    if (item := world.dice.pick(candidates)) in rival.story:
        world.counts["chips_robbed"] += item in rival.chips
        rival.story.remove(item)
        chips.receive(world, thief, item)
    else:
        inventory.remove(rival, item)
        inventory.add(thief, item)
        world.log_event(f"They held: {display_name(item)}.", thief.owner, rival.owner)


def can_talk_to(world: World, hero: Hero, mob: Figure) -> bool:
    """Return whether talking could calm a mob, recruit it, or convince the Master."""
    if not isinstance(mob, Mob):
        return False
    if mob.kind == "master":
        on_quest = hero.quest == GIZMOS_QUEST and not hero.dealt_with_master
        return on_quest and hero.owner not in mob.hostile_to
    fighting = hero.owner in mob.fights and not mob.is_boss
    return fighting or companions.can_win_over(world, hero, mob)


def talk(world: World, mob: Figure) -> None:
    """Let the current hero try Speech on a mob. Failing with a boss is a crime."""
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
    world.log_event(f"{hero.name} talks {mob.name} round.")
    if mob.is_boss:
        hero.dealt_with_master = True
    if not (companions.can_win_over(world, hero, mob) and companions.win_over(world, hero, mob)):
        calm(world, mob, hero.owner)


def treatable_conditions(figure: Figure) -> list[str]:
    """Return what Medicine or Repair could improve on a figure. All of it is public."""
    conditions = []
    if figure.hp < figure.max_hp:
        conditions.append("wounds")
    if figure.armour < figure.max_armour:
        conditions.append("armour")
    if isinstance(figure, Hero):
        if figure.rads > 0:
            conditions.append("rads")
        if figure.addiction > 0:
            conditions.append("addiction")
        if figure.wear.get(figure.wielding, 0) > 0:
            conditions.append("weapon")
    return conditions


def treat(world: World, skill: str, condition: str, figure: Figure) -> None:
    """Let the current hero try Medicine or Repair on one of a figure's conditions."""
    hero = world.hero
    hero.ap -= TREATMENT_AP
    if not skill_checks.attempt(world, hero, skill):
        return
    world.log_event(f"{hero.name} sees to the {condition} of {figure.name}.")
    if condition == "wounds":
        figure.hp = min(figure.hp + HEALED_HP, figure.max_hp)
    elif condition == "armour":
        figure.armour = min(figure.armour + REPAIRED, figure.max_armour)
    elif isinstance(figure, Hero):
        if condition == "rads":
            figure.rads = max(figure.rads - HEALED_RADS, 0)
        elif condition == "addiction":
            figure.addiction -= 1
        else:
            figure.wear[figure.wielding] = max(figure.wear[figure.wielding] - REPAIRED, 0)
