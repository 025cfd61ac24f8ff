"""Describe each legal move of Wasteland in words, with its cost and its odds.

Only the hero to act is read in full. Of the rest of the world, only what is public is read.
"""

from mutant_env.wasteland import turn
from mutant_env.wasteland.constants import START_SQUARES
from mutant_env.wasteland.engine import Engine
from mutant_env.wasteland.mechanics import death, movement, skill_checks, skills, traps
from mutant_env.wasteland.mechanics.combat import attack_damage
from mutant_env.wasteland.moves import MOVES, Move
from mutant_env.wasteland.state.board import GROUND
from mutant_env.wasteland.state.decks import Prize, Quest
from mutant_env.wasteland.state.figures import Companion, Hero
from mutant_env.wasteland.state.world import World
from mutant_experiments.ui.table.wasteland import figure_choices, item_choices
from mutant_experiments.ui.table.wasteland.descriptions import (
    Choice,
    chance_text,
    check_choice,
    is_deadly_dose,
    quest_text,
    skill_use,
)
from mutant_experiments.ui.table.wasteland.site_choices import site_choice

_CORNERS = dict(
    zip(START_SQUARES, ("north-west", "south-west", "north-east", "south-east"), strict=True)
)


def describe_choices(engine: Engine) -> list[Choice]:
    """Describe every legal move, as a dict with its `move`, `kind` and `label`.

    One may also have a `menu` that it belongs in, a `key` for it, and the square that it is `at`.
    A move that is `futile` cannot work. One that brings a loss that cannot be undone has a question
    to `confirm` it by. Those two kinds and any `crime` come last, so that the first key is a safe
    one. A step that is `deadly` has to be asked for by itself: no walk takes it.
    """
    moves = (MOVES[action] for action in sorted(engine.legal))
    described = [
        {"move": str(move), "kind": move.verb} | _describe_move(engine, move) for move in moves
    ]
    return sorted(
        described,
        key=lambda choice: [bool(choice.get(flag)) for flag in ("crime", "confirm", "futile")],
    )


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
            return site_choice(world) | {"at": hero.at}
        case "attack":
            return figure_choices.attack_choice(world, actor, target) | {"at": target.at}
        case "steal":
            return figure_choices.steal_choice(world, target) | {"at": target.at}
        case "talk":
            return figure_choices.talk_choice(world, target) | {"at": target.at}
        case "choose":
            return _option_choice(world, turn.options(world)[move.number or 0])
        case "raise":
            level = hero.skills[move.argument] + 1
            return {"label": f"{move.argument.title()} to {level}: {skill_use(move.argument)}"}
        case "use":
            return item_choices.use_choice(world, move.argument)
        case "buy":
            return item_choices.buy_choice(world, move.argument)
        case "discard":
            return item_choices.discard_choice(world, move.argument)
        case "sneak":
            choice = check_choice("Sneak, so that mobs miss you", hero, "sneak", ap=skills.SNEAK_AP)
        case "barter":
            action = "Barter, for a better price on your next deal in this turn"
            choice = check_choice(action, hero, "barter")
        case "lay":
            choice = _trap_choice(world, move.argument)
        case _:
            choice = figure_choices.treatment_choice(hero, move, target)
    return choice | {"menu": "skills"}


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
    harm = f", {rads} rads" if rads > 0 else ""
    label = f"Walk {direction}{ground} ({ap} AP{harm})"
    choice: Choice = {"label": label, "key": direction[0], "at": squares[-1], "deadly": False}
    if is_deadly_dose(hero, rads):
        choice["label"] += ". That kills you"
        choice["deadly"] = True
        choice["confirm"] = f"Walk {direction}? The rads kill you. {item_choices.COST_OF_DEATH}"
    return choice


def _trap_choice(world: World, direction: str) -> Choice:
    hero = world.hero
    damage, costs = world.rules.trap_damage, []
    if "mine" in hero.pack:
        mine = hero.items["mine"]
        damage = attack_damage(mine.damage, hero.skills[mine.skill])
        costs.append("uses up a mine")
    if len(traps.laid_by(world, hero.owner)) == traps.MAX_TRAPS_LAID:
        costs.append("takes the place of your oldest trap")
    action = f"Lay a trap to the {direction}, for {damage} damage"
    choice = check_choice(action, hero, "traps", ap=traps.LAY_AP)
    if costs:
        choice["label"] += f". It {' and '.join(costs)}"
    return choice


def _option_choice(world: World, option: object) -> Choice:
    hero = world.hero
    if isinstance(option, Companion):
        return {"label": f"Move {figure_choices.figure_name(option, hero)}", "at": option.at}
    if isinstance(option, Quest):
        return {"label": quest_text(option, world) + _doubling_text(hero)}
    if isinstance(option, Prize):
        if not option.item:
            return {"label": f"Keep {option}"}
        return {"label": f"Keep {option}: {item_choices.new_item_text(option.item, hero)}"}
    assert isinstance(option, tuple)
    return {"label": f"Start on the {_CORNERS[option]} square", "at": option}


def _doubling_text(hero: Hero) -> str:
    """Give the chance that Speech doubles the caps of a quest that is taken now, if it has one."""
    threshold = skill_checks.success_threshold(hero, "speech")
    if "speech" in hero.tried or threshold <= 0:
        return ""
    return f". {chance_text(threshold)} that your Speech doubles the caps"
