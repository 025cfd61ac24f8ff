"""Each legal move in words, with its cost and its odds.

Only the hero to act is read in full. Of the rest of the world, it reads what is public.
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
    chance,
    item_text,
    quest_text,
    site_uses,
    skill_use,
)

Choice = dict[str, Any]
_CORNERS = dict(
    zip(START_SQUARES, ("north-west", "south-west", "north-east", "south-east"), strict=True)
)
_RISKY = "Failing is a crime"
_CARES = {
    "wounds": f"Heal {{}} by {skills.HEALED_HP} HP",
    "rads": f"Rid {{}} of {skills.HEALED_RADS} rads",
    "addiction": "Rid {} of 1 addiction",
    "weapon": "Repair the weapon of {}",
    "armour": "Repair the armour of {}",
}


def choices(engine: Engine) -> list[Choice]:
    """Each has its `move`, `kind` and `label`.

    One may also have a `menu` that it belongs in, a `key` for it, and the square that it is `at`.
    Those that are or may be a `crime` come last, so that the first key is a safe one. A step
    that is `deadly` has to be asked for by itself: no walk takes it.
    """
    moves = (MOVES[action] for action in sorted(engine.legal))
    found = [{"move": str(move), "kind": move.verb} | _choice(engine, move) for move in moves]
    return sorted(found, key=lambda choice: choice.get("crime", False))


def _choice(engine: Engine, move: Move) -> Choice:
    world, actor, hero = engine.world, engine.actor, engine.world.hero
    aimed = move.number and move.verb != "choose"
    target = engine.targets[(move.number or 0) - 1][1] if aimed else actor
    match move.verb:
        case "end":
            return {"label": "End turn" if actor is hero else "End its turn"}
        case "move":
            return _walk(engine, move.argument)
        case "site":
            return {"label": _site(world), "at": hero.at}
        case "attack" | "steal" | "talk":
            label, crime = _on_figure(engine, move.verb, target)
            label += crime and f". {crime}"
            if move.verb == "attack" and isinstance(target, Hero) and not crime:
                label += f". A kill is {karma.HERO_KILL_PENALTY} karma"
            return {"label": label, "at": target.at, "crime": bool(crime)}
        case "choose":
            return _option(world, turn.options(world)[move.number or 0])
        case "raise":
            level = hero.skills[move.argument] + 1
            return {"label": f"{move.argument.title()} to {level}: {skill_use(move.argument)}"}
        case "use" | "buy" | "discard":
            return _with_item(world, move.verb, move.argument)
        case "sneak":
            label = f"Sneak, so that mobs miss you {_check(world, 'sneak', ap=skills.SNEAK_AP)}"
        case "barter":
            label = f"Barter, for a better price on your next deal {_check(world, 'barter')}"
        case "lay":
            label = f"Lay a trap to the {move.argument} {_check(world, 'traps', ap=traps.LAY_AP)}"
        case _:
            care = _CARES[move.argument].format(
                "your hero" if target is hero else _name(target, hero)
            )
            label = f"{care} {_check(world, move.verb, ap=skills.TREATMENT_AP)}"
    return {"label": label, "menu": "skills"}


def _walk(engine: Engine, direction: str) -> Choice:
    world, actor = engine.world, engine.actor
    squares = movement.path(world, actor, direction)
    crossed = [world.board.terrain.get(square, GROUND) for square in squares]
    ap, rads = sum(each.ap for each in crossed), sum(each.rads for each in crossed)
    ground = "" if crossed[-1] is GROUND else f" into {crossed[-1].name}"
    hero = world.hero
    if actor is not hero or death.is_immune(hero):
        rads = 0
    deadly = hero.rads + rads > derived_stats.radiation_limit(hero.special["endurance"])
    harm = f", {rads} rads" * (rads > 0)
    label = f"Walk {direction}{ground} ({ap} AP{harm}){'. That kills you' * deadly}"
    return {"label": label, "key": direction[0], "at": squares[-1], "deadly": deadly}


def _site(world: World) -> str:
    site = world.board.sites[world.hero.at].name
    label = site_uses(world.rules)[site]
    if site in sites.SKILL_AT:
        penalty = world.rules.hard * (site == "strongroom")
        return f"{label} {_check(world, sites.SKILL_AT[site], penalty)}"
    odds = f"{chance(world.hero.special['luck'], 12)}, " * (site == "casino")
    return f"{label} ({odds}{sites.SITE_AP} AP)"


def _on_figure(engine: Engine, verb: str, target: Figure) -> tuple[str, str]:
    """The label, and a warning if it is or may be a crime."""
    world, hero, rules = engine.world, engine.world.hero, engine.world.rules
    mob, name = target if isinstance(target, Mob) else None, _name(target, engine.actor)
    hostile = mob is not None and hero.owner in mob.hostile_to
    if verb == "attack":
        blow, guarded = current_attack(engine.actor), world.board.tile_at(target.at).card.guards > 0
        crime = "A crime" if mob and not hostile else "A kill here is a crime" * guarded
        return f"Attack {name} ({chance(blow.hits)}, {blow.damage} damage, {blow.ap} AP)", crime
    if verb == "steal":
        chip = mob.has_chip if mob else bool(world.heroes[target.owner].chips)
        check = _check(world, "steal", rules.hard * chip + rules.rival_penalty * (mob is None))
        return f"Steal {'the chip ' * chip}from {name} {check}", _RISKY
    assert mob is not None
    if mob.is_boss:
        return f"Convince {name} {_check(world, 'speech', rules.hard)}", _RISKY
    check = _check(world, "speech", skills.TALK_PENALTY * hostile)
    if companions.can_win_over(world, hero, mob):
        steps = f"step {mob.joining.get(hero.owner, 0) + 1} of {companions.JOINING_TRACK}"
        return f"Talk {name} into joining you, {steps} {check}", ""
    return f"Talk {name} out of the fight {check}", ""


def _with_item(world: World, verb: str, name: str) -> Choice:
    hero = world.hero
    if name == BROKEN_CHIP:
        check = _check(world, "repair", world.rules.hard, skills.TREATMENT_AP)
        return {"label": f"Mend the broken chip {check}"}
    if name == CHIP and (offer := trade.chip_offer(world, hero)):
        return {"label": f"Buy the water chip from {offer[1].name}, for {offer[0]} caps"}
    item, words = hero.items[name], display_name(name)
    about, price = item_text(item, hero), item.price or 0
    if verb == "buy":
        return {
            "label": f"Buy {words} for {trade.buying_price(hero, price)} caps: {about}",
            "menu": "shop",
        }
    if verb == "use":
        deed = "Take" if item.kind in CONSUMABLE else "Equip"
        return {"label": f"{deed} {words} ({USE_AP} AP): {about}", "menu": "pack"}
    if trade.shop_at(world, hero):
        return {
            "label": f"Sell {words} for {trade.selling_price(hero, price)} caps",
            "menu": "shop",
        }
    return {"label": f"Throw away {words}", "menu": "pack"}


def _option(world: World, option: object) -> Choice:
    hero = world.hero
    if isinstance(option, Companion):
        return {"label": f"Move {_name(option, hero)}", "at": option.at}
    if isinstance(option, Quest):
        return {"label": quest_text(option, world.rules)}
    if isinstance(option, Prize):
        about = option.item and item_text(hero.items[option.item], hero)
        return {"label": f"Keep {option}{about and ': ' + about}"}
    assert isinstance(option, tuple)
    return {"label": f"Start on the {_CORNERS[option]} square", "at": option}


def _check(world: World, skill: str, penalty: int = 0, ap: int = 0) -> str:
    threshold = skill_checks.success_threshold(world.hero, skill, penalty)
    return f"({chance(threshold)}{f', {ap} AP' * (ap > 0)})"


def _name(figure: Figure, seen_from: Figure) -> str:
    """With where it stands, since several may have one name."""
    unknown = isinstance(figure, Mob) and figure.kind == TOKEN
    return f"{'the unknown mob' if unknown else figure.name} [{way(seen_from.at, figure.at)}]"


def way(start: Any, end: Any) -> str:
    east, south = end[0] - start[0], end[1] - start[1]
    legs = (east, "east", "west"), (south, "south", "north")
    return ", ".join(f"{abs(n)} {on if n > 0 else back}" for n, on, back in legs if n) or "here"
