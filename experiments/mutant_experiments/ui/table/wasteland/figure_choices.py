"""Describe the moves that are aimed at a figure: attacks, thefts, talks and treatments."""

from mutant_env.wasteland.mechanics import companions, karma, skills
from mutant_env.wasteland.mechanics.combat import current_attack
from mutant_env.wasteland.moves import Move
from mutant_env.wasteland.state.decks import display_name
from mutant_env.wasteland.state.figures import TOKEN, Companion, Figure, Hero, Mob
from mutant_env.wasteland.state.world import World
from mutant_experiments.ui.table.wasteland.descriptions import (
    Choice,
    chance_text,
    check_choice,
    offset_text,
)

_CRIME = f"crime, at {karma.CRIME_PENALTY} karma"


def attack_choice(world: World, actor: Hero | Companion, target: Figure) -> Choice:
    """Describe an attack, with what it does to the weapon and to the hero's karma."""
    attack, name = current_attack(actor), figure_name(target, actor)
    numbers = f"{chance_text(attack.hits)}, {attack.damage} damage, {attack.ap} AP"
    choice: Choice = {"futile": attack.hits <= 0}
    sentences = [f"Attack {name} ({numbers})"]
    if isinstance(actor, Hero):
        sentences += _weapon_costs(world, actor)
        if actor.is_armed and actor.weapon.skill == "explosives" and actor.weapon.price is None:
            weapon = display_name(actor.wielding)
            choice["confirm"] = f"Use up the {weapon}? No shop sells another."
    if isinstance(target, Mob) and actor.owner not in target.hostile_to:
        sentences.append(f"A {_CRIME}")
        choice["crime"] = True
        choice["confirm"] = (
            f"Attack {name}, who is not hostile? That is a {_CRIME}. "
            "It turns against you, and so do any guards of its tile."
        )
    elif world.board.tile_at(target.at).card.guards > 0:
        sentences.append(f"A kill here is a {_CRIME}")
        choice["crime"] = True
    if isinstance(target, Hero):
        sentences.append(f"Killing a hero is {karma.HERO_KILL_PENALTY} karma")
    return choice | {"label": ". ".join(sentences)}


def steal_choice(world: World, target: Figure) -> Choice:
    """Describe a theft. A mob's card is public, and so it is known when it has no loot."""
    hero, rules = world.hero, world.rules
    if isinstance(target, Mob):
        has_chip, penalty = target.has_chip, 0
        has_loot = target.kind == TOKEN or (target.card.loot and not target.robbed)
    else:
        has_chip, penalty = bool(world.heroes[target.owner].chips), rules.rival_penalty
        has_loot = True
    if has_chip:
        penalty += rules.hard
    action = f"Steal the chip from {figure_name(target, hero)}"
    if not has_chip:
        action = f"Steal from {figure_name(target, hero)}"
    choice = check_choice(action, hero, "steal", penalty)
    if not (has_chip or has_loot):
        choice["label"] += ". It has nothing to take"
        choice["futile"] = True
    return _crime_if_it_fails(choice)


def talk_choice(world: World, mob: Figure) -> Choice:
    """Describe a talk, which convinces a boss, wins a mob over, or ends its fight."""
    assert isinstance(mob, Mob)
    hero = world.hero
    name = figure_name(mob, hero)
    if mob.is_boss:
        choice = check_choice(f"Convince {name}", hero, "speech", world.rules.hard)
        return _crime_if_it_fails(choice)
    action = f"Talk {name} out of the fight"
    if companions.can_win_over(world, hero, mob):
        step = mob.joining.get(hero.owner, 0) + 1
        action = f"Talk {name} into joining you, step {step} of {companions.JOINING_TRACK}"
    penalty = skills.TALK_PENALTY if hero.owner in mob.hostile_to else 0
    return check_choice(action, hero, "speech", penalty)


def treatment_choice(hero: Hero, move: Move, patient: Figure) -> Choice:
    """Describe Medicine or Repair, with the amount by which it would help this figure."""
    name = "your hero" if patient is hero else figure_name(patient, hero)
    if move.argument == "wounds":
        action = f"Heal {name} by {min(skills.HEALED_HP, patient.max_hp - patient.hp)} HP"
    elif move.argument == "armour":
        points = min(skills.REPAIRED, patient.max_armour - patient.armour)
        action = f"Repair the armour of {name} by {points}"
    else:
        assert isinstance(patient, Hero)
        wear = patient.wear.get(patient.wielding, 0)
        action = {
            "rads": f"Rid {name} of {min(skills.HEALED_RADS, patient.rads)} rads",
            "addiction": f"Rid {name} of 1 addiction",
            "weapon": f"Repair the weapon of {name}, for {min(skills.REPAIRED, wear)} more attacks",
        }[move.argument]
    return check_choice(action, hero, move.verb, ap=skills.TREATMENT_AP)


def figure_name(figure: Figure, seen_from: Figure) -> str:
    """Name a figure with where it stands, since several may have the same name."""
    unknown = isinstance(figure, Mob) and figure.kind == TOKEN
    name = "the unknown mob" if unknown else figure.name
    return f"{name} [{offset_text(seen_from.at, figure.at)}]"


def _weapon_costs(world: World, hero: Hero) -> list[str]:
    """Say if the hero has only its fists, or if this attack is the last of its weapon."""
    weapon = display_name(hero.wielding)
    if not hero.is_armed:
        return ["With your fists"]
    if hero.weapon.skill == "explosives":
        return [f"It uses up the {weapon}"]
    if hero.wear.get(hero.wielding, 0) + 1 == world.rules.weapon_wear:
        return [f"{'A hit' if hero.weapon.skill == 'melee' else 'It'} wears out the {weapon}"]
    return []


def _crime_if_it_fails(choice: Choice) -> Choice:
    label = f"{choice['label']}. Failing is a {_CRIME}"
    question = {"confirm": f"{label}. Try it, with nothing to gain?"} if choice["futile"] else {}
    return choice | question | {"label": label, "crime": True}
