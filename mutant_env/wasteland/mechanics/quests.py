"""Taking and fulfilling quests (W11, H14)."""

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.mechanics import chips, karma, skill_checks
from mutant_env.wasteland.mechanics.levels import gain_xp
from mutant_env.wasteland.state.decks import GIZMOS_QUEST, Quest
from mutant_env.wasteland.state.figures import Hero
from mutant_env.wasteland.state.world import World


def draw(world: World, hero: Hero) -> None:
    """Draw the quests that a hero may choose from. More Charisma draws more."""
    count = derived_stats.quests_drawn(hero.special["charisma"])
    hero.quests_on_offer = [world.decks.draw_quest() for _ in range(count)]


def keep(world: World, hero: Hero, number: int) -> None:
    """Take one of the quests on offer, and put the others back."""
    quest = hero.quests_on_offer.pop(number)
    for rejected in hero.quests_on_offer:
        world.decks.put_back(rejected)
    hero.quests_on_offer = []
    _take_quest(world, hero, quest)


def do_deed(world: World, doer: Hero, deed: str) -> None:
    """Advance or fulfil every quest that asks for a deed that was just done.

    An unbound quest is open to everyone. Karma and a raised reward are for its holder alone.
    """
    for holder in world.order:
        quest = holder.quest
        if not quest or quest.deed != deed or (quest.deeds_left and doer is not holder):
            continue
        if quest.deeds_left > 1:
            holder.quest = quest._replace(deeds_left=quest.deeds_left - 1)
            world.log_event(f"{doer.name} gets on with a quest: {holder.quest}.")
            continue
        world.log_event(f"{doer.name} fulfils the quest of {holder.name}.")
        if quest.deeds_left:
            world.counts["bound_quests_done"] += 1
        _pay_reward(world, doer, holder, *world.rules.reward(bound=quest.deeds_left > 0))
        if doer is holder:
            karma.change(world, doer, quest.karma)


def has_business_with_gizmo(hero: Hero) -> bool:
    """Return whether a hero can take Gizmo's quest or collect its reward."""
    return not hero.paid_by_gizmo and (hero.quest != GIZMOS_QUEST or hero.dealt_with_master)


def visit_gizmo(world: World, hero: Hero) -> None:
    """Take Gizmo's quest, or collect its reward if the hero holds it."""
    if hero.quest != GIZMOS_QUEST:
        _take_quest(world, hero, GIZMOS_QUEST)
        return
    hero.paid_by_gizmo = True
    world.log_event(f"Gizmo pays {hero.name}.")
    chips.grant(world, hero, "gizmo")
    _pay_reward(world, hero, hero, world.rules.gizmo_xp, world.rules.quest_caps)


def _take_quest(world: World, hero: Hero, quest: Quest) -> None:
    if hero.quest:
        world.log_event(f"{hero.name} gives up a quest: {hero.quest}.")
    _discard_quest(world, hero)
    hero.quest = quest
    world.log_event(f"{hero.name} takes a quest: {quest}.")
    if "speech" not in hero.tried:
        world.log_event(f"{hero.name} asks for a higher reward.")
        hero.reward_raised = skill_checks.attempt(world, hero, "speech")
        if hero.reward_raised:
            world.log_event("The caps of the reward are doubled.")


def _pay_reward(world: World, doer: Hero, holder: Hero, xp: int, caps: int) -> None:
    doubled = doer is holder and holder.reward_raised
    paid, remark = (2 * caps, ", as doubled by Speech") if doubled else (caps, "")
    doer.caps += paid
    world.log_event(f"{doer.name} is paid {xp} XP and {paid} caps{remark}.")
    world.counts["quests_done"] += 1
    _discard_quest(world, holder)
    gain_xp(world, doer, xp)


def _discard_quest(world: World, hero: Hero) -> None:
    if hero.quest:
        world.decks.put_back(hero.quest)
    hero.quest, hero.reward_raised = None, False
