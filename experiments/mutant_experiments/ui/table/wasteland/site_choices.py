"""Describe using the site that the hero stands on, as it would turn out for this hero."""

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.mechanics import factions, sites
from mutant_env.wasteland.state.decks import GIZMOS_QUEST, display_name
from mutant_env.wasteland.state.world import World
from mutant_experiments.ui.table.wasteland.descriptions import (
    Choice,
    chance_text,
    check_choice,
    quest_task,
    quest_text,
    site_uses,
)

_COST = f"({sites.SITE_AP} AP)"
_JOINING = {
    "brotherhood": "Join the Brotherhood",
    "enclave": "Join the Enclave, so that Horrigan asks half",
    "ghoul": "Become a ghoul, who takes no rads",
    "super_mutant": "Become a super mutant, who takes no rads",
}


def site_choice(world: World) -> Choice:
    """Describe the `site` move of the hero to act."""
    hero = world.hero
    site = world.board.sites[hero.at].name
    use = site_uses(world.rules)[site]
    if site in sites.SKILL_AT:
        penalty = world.rules.hard if site == "strongroom" else 0
        return check_choice(use, hero, sites.SKILL_AT[site], penalty)
    match site:
        case "casino":
            return {"label": f"{use} ({chance_text(hero.special['luck'], 12)}, {sites.SITE_AP} AP)"}
        case "doctor" if hero.hp == hero.max_hp and not (hero.rads or hero.addiction):
            question = f"{use}? You have no wounds, rads or addiction."
            label = f"{use} {_COST}. There is nothing to cure"
            return {"label": label, "futile": True, "confirm": question}
        case "quest":
            return _new_quest_choice(world, use)
        case "gizmo" if hero.quest == GIZMOS_QUEST:
            quest = quest_text(GIZMOS_QUEST, world, hero.reward_raised)
            return {"label": f"Collect Gizmo's reward {_COST}: {quest}"}
        case "gizmo":
            return _new_quest_choice(
                world, f"Take Gizmo's quest: {quest_text(GIZMOS_QUEST, world)}"
            )
        case "bunker" if factions.can_swap_grenade(world, hero):
            return {"label": f"Swap the Holy Grenade for a water chip {_COST}"}
    if site in sites.FACTION_AT:
        return _faction_choice(world, sites.FACTION_AT[site])
    return {"label": f"{use} {_COST}"}


def _new_quest_choice(world: World, action: str) -> Choice:
    """Describe getting a quest. A drawn one must be taken, so any warning precedes the draw."""
    hero = world.hero
    if not hero.quest:
        return {"label": f"{action} {_COST}"}
    held = quest_text(hero.quest, world, hero.reward_raised)
    return {
        "label": f"{action} {_COST}. You lose your quest: {quest_task(hero.quest)}",
        "confirm": f"Give up your quest for a new one? You hold: {held}.",
    }


def _faction_choice(world: World, faction: str) -> Choice:
    hero = world.hero
    action = f"{_JOINING[faction]}: {_bonus_text(faction)}"
    losses = []
    if hero.faction:
        losses.append(f"You leave the {display_name(hero.faction).title()}")
        losses[-1] += f", and lose its {_bonus_text(hero.faction)}"
    if faction in derived_stats.MUTATIONS or hero.factions_joined + 1 == factions.MAX_JOINS:
        losses.append("You can never join another faction")
    choice = {"label": ". ".join([f"{action} {_COST}", *losses])}
    return choice | {"confirm": f"{action}? {'. '.join(losses)}."} if losses else choice


def _bonus_text(faction: str) -> str:
    attribute, bonus = derived_stats.FACTION_BONUSES[faction]
    return f"{bonus:+} {attribute}"
