"""Which actions are legal. Nothing here reads what the player to act may not know."""

from mutant_env.protocol import PASS
from mutant_env.wasteland import inventory, levels, movement, sites, skills, trade, traps, turn
from mutant_env.wasteland.combat import attack_of
from mutant_env.wasteland.drugs import CONSUMABLE
from mutant_env.wasteland.figures import Companion, Figure, Hero
from mutant_env.wasteland.moves import ACTIONS, actions_of
from mutant_env.wasteland.words import BROKEN_CHIP, CARES
from mutant_env.wasteland.world import World

Targets = list[tuple[int, Figure]]
_SITE, _SNEAK, _BARTER, _CHOOSE = (ACTIONS[n] for n in ("site", "sneak", "barter", "choose 0"))
_ATTACK, _STEAL, _TALK = (ACTIONS[f"{verb} 1"] for verb in ("attack", "steal", "talk"))
_MOVE, _LAY, _RAISE = map(actions_of, ("move", "lay", "raise"))
_USE, _BUY, _DISCARD = map(actions_of, ("use", "buy", "discard"))
_CARE = {need: (verb, at) for verb in CARES for need, at in actions_of(verb).items()}


def legal_actions(world: World, targets: Targets) -> list[int]:
    """In no particular order."""
    if world.phase == "skill":
        return [_RAISE[skill] for skill in levels.raisable(world.hero)]
    if world.phase != "act" or world.actor is None:
        return [_CHOOSE + number for number in range(len(turn.options(world)))]
    actor = world.actor
    legal = [PASS, *_attacks(actor, targets)]
    legal += [action for way, action in _MOVE.items() if movement.path(world, actor, way)]
    if isinstance(actor, Hero):
        legal += [_SITE] * sites.can_use(world, actor)
        legal += _on_figures(world, actor, targets) + _other_skills(world, actor) + _items(actor)
        # Sellers are sites, or bosses next to the hero. Most moves can skip the search for them.
        if actor.at in world.board.sites or (targets and targets[0][0] == 1):
            legal += [_BUY[name] for name in trade.affordable(world, actor)]
    return legal


def _attacks(actor: Hero | Companion, targets: Targets) -> list[int]:
    attack = attack_of(actor)
    return [
        _ATTACK + number
        for number, (gap, figure) in enumerate(targets if actor.ap >= attack.ap else ())
        if gap <= attack.range
        and figure.owner != actor.owner
        and not (gap > 1 and isinstance(figure, Hero) and figure.sneaking)
    ]


def _on_figures(world: World, hero: Hero, targets: Targets) -> list[int]:
    legal = _care(hero, hero, 0)
    for number, (gap, figure) in enumerate(targets):
        if gap > skills.TALK_RANGE:
            break
        if "speech" not in hero.tried and skills.can_talk_to(world, hero, figure):
            legal.append(_TALK + number)
        if gap == 1:
            if "steal" not in hero.tried and skills.can_steal_from(hero, figure):
                legal.append(_STEAL + number)
            legal += _care(hero, figure, number + 1)
    return legal


def _care(hero: Hero, figure: Figure, target: int) -> list[int]:
    cares = map(_CARE.__getitem__, skills.needs(figure) if hero.ap >= skills.CARE_AP else ())
    return [action + target for skill, action in cares if skill not in hero.tried]


def _other_skills(world: World, hero: Hero) -> list[int]:
    legal = [] if "barter" in hero.tried else [_BARTER]
    if "sneak" not in hero.tried and hero.ap >= skills.SNEAK_AP:
        legal.append(_SNEAK)
    if "traps" not in hero.tried and hero.ap >= traps.LAY_AP:
        for direction, action in _LAY.items():
            square = traps.beside(hero, direction)
            if square not in world.occupants and square in world.board.open:
                legal.append(action)
    if BROKEN_CHIP in hero.story and "repair" not in hero.tried and hero.ap >= skills.CARE_AP:
        legal.append(_USE[BROKEN_CHIP])
    return legal


def _items(hero: Hero) -> list[int]:
    legal = []
    for name in hero.pack:
        item = hero.items[name]
        if item.price is not None:
            legal.append(_DISCARD[name])
        usable = item.kind in CONSUMABLE or inventory.can_equip(hero, name)
        if usable and hero.ap >= inventory.USE_AP:
            legal.append(_USE[name])
    return legal
