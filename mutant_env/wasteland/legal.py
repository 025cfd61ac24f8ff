"""Which actions are legal. Nothing here reads what the player to act may not know."""

from typing import NamedTuple, Self

from mutant_env.protocol import PASS
from mutant_env.wasteland import turn
from mutant_env.wasteland.constants import BROKEN_CHIP, DIRECTIONS, TREATMENTS
from mutant_env.wasteland.mechanics import inventory, levels, movement, sites, skills, trade, traps
from mutant_env.wasteland.mechanics.combat import Attack, current_attack
from mutant_env.wasteland.mechanics.drugs import CONSUMABLE
from mutant_env.wasteland.moves import ACTIONS, actions_for_verb
from mutant_env.wasteland.state.figures import Companion, Figure, Hero
from mutant_env.wasteland.state.world import FiguresByDistance, World

_SITE, _SNEAK, _BARTER, _CHOOSE = (ACTIONS[n] for n in ("site", "sneak", "barter", "choose 0"))
_ATTACK, _STEAL, _TALK = (ACTIONS[f"{verb} 1"] for verb in ("attack", "steal", "talk"))
_RAISE, _USE, _BUY, _DISCARD = map(actions_for_verb, ("raise", "use", "buy", "discard"))
_CARE = {need: (verb, at) for verb in TREATMENTS for need, at in actions_for_verb(verb).items()}
_WAYS = [
    (way, *to, ACTIONS[f"move {way}"], ACTIONS[f"lay {way}"]) for way, to in DIRECTIONS.items()
]


class Capabilities(NamedTuple):
    """What a figure could do with its own things, given the AP. A step changes none of it."""

    attack: Attack
    uses: list[int]
    discards: list[int]
    # Each with its skill.
    cares: list[tuple[str, int]]

    @classmethod
    def of(cls, actor: Hero | Companion) -> Self:
        if not isinstance(actor, Hero):
            return cls(current_attack(actor), [], [], [])
        uses, discards = [], []
        for name in actor.pack:
            item = actor.items[name]
            if item.price is not None:
                discards.append(_DISCARD[name])
            if item.kind in CONSUMABLE or inventory.can_equip(actor, name):
                uses.append(_USE[name])
        return cls(current_attack(actor), uses, discards, _cares(actor))


def legal_actions(world: World, means: Capabilities, targets: FiguresByDistance) -> list[int]:
    """In no particular order."""
    if world.phase == "skill":
        return [_RAISE[skill] for skill in levels.raisable_skills(world.hero)]
    if world.phase != "act" or (actor := world.actor) is None:
        return [_CHOOSE + number for number in range(len(turn.options(world)))]
    gap = targets[0][0] if targets else None
    legal = _steps(world, actor)
    if gap is not None and gap <= means.attack.range and actor.ap >= means.attack.ap:
        legal += _attacks(actor, means.attack, targets)
    if isinstance(actor, Hero):
        legal += _by_itself(actor, means)
        if gap is not None and gap <= skills.TALK_RANGE:
            legal += _on_figures(world, actor, targets)
        # Sellers are sites, or bosses next to the hero. Most moves can skip the search for them.
        if actor.at in world.board.sites or gap == 1:
            if sites.can_use(world, actor):
                legal.append(_SITE)
            legal += [_BUY[name] for name in trade.affordable_items(world, actor)]
    return legal


def _steps(world: World, actor: Hero | Companion) -> list[int]:
    """Ending the turn, moving, and laying a trap."""
    legal, (x, y), ap, board = [PASS], actor.at, actor.ap, world.board
    can_lay = isinstance(actor, Hero) and ap >= traps.LAY_AP and "traps" not in actor.tried
    occupants, open_, terrain = world.occupants, board.open, board.terrain
    for way, east, south, move, lay in _WAYS if ap else ():
        if (square := (x + east, y + south)) in occupants:
            if movement.path(world, actor, way):
                legal.append(move)
        elif square in open_:
            if square not in terrain or ap >= terrain[square].ap:
                legal.append(move)
            if can_lay:
                legal.append(lay)
    return legal


def _attacks(actor: Hero | Companion, attack: Attack, targets: FiguresByDistance) -> list[int]:
    return [
        _ATTACK + number
        for number, (gap, figure) in enumerate(targets)
        if gap <= attack.range
        and figure.owner != actor.owner
        and not (gap > 1 and isinstance(figure, Hero) and figure.sneaking)
    ]


def _by_itself(hero: Hero, means: Capabilities) -> list[int]:
    ap, tried = hero.ap, hero.tried
    legal = means.discards + (means.uses if ap >= inventory.USE_AP else [])
    if "barter" not in tried:
        legal.append(_BARTER)
    if ap >= skills.SNEAK_AP and "sneak" not in tried:
        legal.append(_SNEAK)
    if means.cares and ap >= skills.TREATMENT_AP:
        legal += [action for skill, action in means.cares if skill not in tried]
    if BROKEN_CHIP in hero.story and "repair" not in tried and ap >= skills.TREATMENT_AP:
        legal.append(_USE[BROKEN_CHIP])
    return legal


def _on_figures(world: World, hero: Hero, targets: FiguresByDistance) -> list[int]:
    legal, tried = [], hero.tried
    for number, (gap, figure) in enumerate(targets):
        if gap > skills.TALK_RANGE:
            break
        if "speech" not in tried and skills.can_talk_to(world, hero, figure):
            legal.append(_TALK + number)
        if gap == 1:
            if "steal" not in tried and skills.can_steal_from(hero, figure):
                legal.append(_STEAL + number)
            if hero.ap >= skills.TREATMENT_AP:
                legal += [at + number + 1 for skill, at in _cares(figure) if skill not in tried]
    return legal


def _cares(figure: Figure) -> list[tuple[str, int]]:
    """As actions on target 0."""
    return [_CARE[need] for need in skills.treatable_conditions(figure)]
