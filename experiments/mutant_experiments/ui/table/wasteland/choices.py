"""Describe each legal move of Wasteland in words, with its cost and its odds.

Only the hero to act is read in full. Of the rest of the world, only what is public is read.
"""

from typing import Any

from mutant_env.wasteland import derived_stats, turn
from mutant_env.wasteland.constants import BROKEN_CHIP, CHIP, START_SQUARES
from mutant_env.wasteland.engine import Engine
from mutant_env.wasteland.mechanics import (
    companions,
    death,
    karma,
    movement,
    sites,
    skill_checks,
    skills,
    trade,
    traps,
)
from mutant_env.wasteland.mechanics.combat import current_attack
from mutant_env.wasteland.mechanics.drugs import CONSUMABLE
from mutant_env.wasteland.mechanics.inventory import USE_AP
from mutant_env.wasteland.moves import MOVES, Move
from mutant_env.wasteland.state.board import GROUND
from mutant_env.wasteland.state.decks import Prize, Quest, display_name
from mutant_env.wasteland.state.figures import TOKEN, Companion, Figure, Hero, Mob
from mutant_env.wasteland.state.world import World
from mutant_experiments.ui.table.wasteland.descriptions import (
    chance_text,
    item_text,
    quest_text,
    site_uses,
    skill_use,
)

Choice = dict[str, Any]
_CORNERS = dict(
    zip(START_SQUARES, ("north-west", "south-west", "north-east", "south-east"), strict=True)
)
_CRIME_WARNING = "Failing is a crime"
_TREATMENTS = {
    "wounds": f"Heal {{}} by {skills.HEALED_HP} HP",
    "rads": f"Rid {{}} of {skills.HEALED_RADS} rads",
    "addiction": "Rid {} of 1 addiction",
    "weapon": "Repair the weapon of {}",
    "armour": "Repair the armour of {}",
}


def describe_choices(engine: Engine) -> list[Choice]:
    """Describe every legal move, as a dict with its `move`, `kind` and `label`.

    One may also have a `menu` that it belongs in, a `key` for it, and the square that it is `at`.
    Those that are or may be a `crime` come last, so that the first key is a safe one. A step that
    is `deadly` has to be asked for by itself: no walk takes it.
    """
    moves = (MOVES[action] for action in sorted(engine.legal))
    described = [
        {"move": str(move), "kind": move.verb} | _describe_move(engine, move) for move in moves
    ]
    return sorted(described, key=lambda choice: choice.get("crime", False))


def _describe_move(engine: Engine, move: Move) -> Choice:
    world, actor, hero = engine.world, engine.actor, engine.world.hero
    has_target = move.number and move.verb != "choose"
    target = engine.targets[(move.number or 0) - 1][1] if has_target else actor
    match move.verb:
        case "end":
            return {"label": "End turn" if actor is hero else "End its turn"}
        case "move":
            return _walk_choice(engine, move.argument)
        case "site":
            return {"label": _site_label(world), "at": hero.at}
        case "attack" | "steal" | "talk":
            label, crime = _figure_label(engine, move.verb, target)
            if crime:
                label += f". {crime}"
            elif move.verb == "attack" and isinstance(target, Hero):
                label += f". A kill is {karma.HERO_KILL_PENALTY} karma"
            return {"label": label, "at": target.at, "crime": bool(crime)}
        case "choose":
            return _option_choice(world, turn.options(world)[move.number or 0])
        case "raise":
            level = hero.skills[move.argument] + 1
            return {"label": f"{move.argument.title()} to {level}: {skill_use(move.argument)}"}
        case "use" | "buy" | "discard":
            return _item_choice(world, move.verb, move.argument)
        case "sneak":
            label = (
                f"Sneak, so that mobs miss you {_check_text(world, 'sneak', ap=skills.SNEAK_AP)}"
            )
        case "barter":
            label = f"Barter, for a better price on your next deal {_check_text(world, 'barter')}"
        case "lay":
            label = (
                f"Lay a trap to the {move.argument} {_check_text(world, 'traps', ap=traps.LAY_AP)}"
            )
        case _:
            patient = "your hero" if target is hero else _figure_name(target, hero)
            treatment = _TREATMENTS[move.argument].format(patient)
            label = f"{treatment} {_check_text(world, move.verb, ap=skills.TREATMENT_AP)}"
    return {"label": label, "menu": "skills"}


def _walk_choice(engine: Engine, direction: str) -> Choice:
    world, actor = engine.world, engine.actor
    squares = movement.path(world, actor, direction)
    crossed = [world.board.terrain.get(square, GROUND) for square in squares]
    ap = sum(terrain.ap for terrain in crossed)
    rads = sum(terrain.rads for terrain in crossed)
    ground = "" if crossed[-1] is GROUND else f" into {crossed[-1].name}"
    hero = world.hero
    if actor is not hero or death.is_immune(hero):
        rads = 0
    deadly = hero.rads + rads > derived_stats.radiation_limit(hero.special["endurance"])
    harm = f", {rads} rads" if rads > 0 else ""
    label = f"Walk {direction}{ground} ({ap} AP{harm})"
    if deadly:
        label += ". That kills you"
    return {"label": label, "key": direction[0], "at": squares[-1], "deadly": deadly}


def _site_label(world: World) -> str:
    site = world.board.sites[world.hero.at].name
    label = site_uses(world.rules)[site]
    if site in sites.SKILL_AT:
        penalty = world.rules.hard if site == "strongroom" else 0
        return f"{label} {_check_text(world, sites.SKILL_AT[site], penalty)}"
    odds = f"{chance_text(world.hero.special['luck'], 12)}, " if site == "casino" else ""
    return f"{label} ({odds}{sites.SITE_AP} AP)"


def _figure_label(engine: Engine, verb: str, target: Figure) -> tuple[str, str]:
    """Return the label of an attack, a theft or a talk, and a warning if it may be a crime."""
    world, hero, rules = engine.world, engine.world.hero, engine.world.rules
    mob = target if isinstance(target, Mob) else None
    name = _figure_name(target, engine.actor)
    hostile = mob is not None and hero.owner in mob.hostile_to
    if verb == "attack":
        attack = current_attack(engine.actor)
        if mob and not hostile:
            crime = "A crime"
        elif world.board.tile_at(target.at).card.guards > 0:
            crime = "A kill here is a crime"
        else:
            crime = ""
        return (
            f"Attack {name} ({chance_text(attack.hits)}, {attack.damage} damage, {attack.ap} AP)",
            crime,
        )
    if verb == "steal":
        has_chip = mob.has_chip if mob else bool(world.heroes[target.owner].chips)
        penalty = rules.hard if has_chip else 0
        if mob is None:
            penalty += rules.rival_penalty
        verb_text = "Steal the chip" if has_chip else "Steal"
        return f"{verb_text} from {name} {_check_text(world, 'steal', penalty)}", _CRIME_WARNING
    assert mob is not None
    if mob.is_boss:
        return f"Convince {name} {_check_text(world, 'speech', rules.hard)}", _CRIME_WARNING
    check = _check_text(world, "speech", skills.TALK_PENALTY if hostile else 0)
    if companions.can_win_over(world, hero, mob):
        steps = f"step {mob.joining.get(hero.owner, 0) + 1} of {companions.JOINING_TRACK}"
        return f"Talk {name} into joining you, {steps} {check}", ""
    return f"Talk {name} out of the fight {check}", ""


def _item_choice(world: World, verb: str, name: str) -> Choice:
    hero = world.hero
    if name == BROKEN_CHIP:
        check = _check_text(world, "repair", world.rules.hard, skills.TREATMENT_AP)
        return {"label": f"Mend the broken chip {check}"}
    if name == CHIP and (offer := trade.chip_offer(world, hero)):
        return {"label": f"Buy the water chip from {offer[1].name}, for {offer[0]} caps"}
    item = hero.items[name]
    item_name = display_name(name)
    description = item_text(item, hero)
    price = item.price or 0
    if verb == "buy":
        return {
            "label": f"Buy {item_name} for {trade.buying_price(hero, price)} caps: {description}",
            "menu": "shop",
        }
    if verb == "use":
        verb_text = "Take" if item.kind in CONSUMABLE else "Equip"
        return {"label": f"{verb_text} {item_name} ({USE_AP} AP): {description}", "menu": "pack"}
    if trade.shop_at(world, hero):
        return {
            "label": f"Sell {item_name} for {trade.selling_price(hero, price)} caps",
            "menu": "shop",
        }
    return {"label": f"Throw away {item_name}", "menu": "pack"}


def _option_choice(world: World, option: object) -> Choice:
    hero = world.hero
    if isinstance(option, Companion):
        return {"label": f"Move {_figure_name(option, hero)}", "at": option.at}
    if isinstance(option, Quest):
        return {"label": quest_text(option, world.rules)}
    if isinstance(option, Prize):
        description = option.item and item_text(hero.items[option.item], hero)
        return {"label": f"Keep {option}: {description}" if description else f"Keep {option}"}
    assert isinstance(option, tuple)
    return {"label": f"Start on the {_CORNERS[option]} square", "at": option}


def _check_text(world: World, skill: str, penalty: int = 0, ap: int = 0) -> str:
    """Write the chance of a skill check and its cost, such as "(70%, 2 AP)"."""
    threshold = skill_checks.success_threshold(world.hero, skill, penalty)
    return f"({chance_text(threshold)}, {ap} AP)" if ap > 0 else f"({chance_text(threshold)})"


def _figure_name(figure: Figure, seen_from: Figure) -> str:
    """Name a figure with where it stands, since several may have the same name."""
    unknown = isinstance(figure, Mob) and figure.kind == TOKEN
    return (
        f"{'the unknown mob' if unknown else figure.name} [{offset_text(seen_from.at, figure.at)}]"
    )


def offset_text(start: Any, end: Any) -> str:
    """Write the offset from one square to another, such as "3 east, 1 north"."""
    east, south = end[0] - start[0], end[1] - start[1]
    legs = []
    if east:
        legs.append(f"{abs(east)} {'east' if east > 0 else 'west'}")
    if south:
        legs.append(f"{abs(south)} {'south' if south > 0 else 'north'}")
    return ", ".join(legs) or "here"
