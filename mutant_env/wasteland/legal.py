"""The legal actions. Nothing here reads what the player to act may not know."""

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

_SITE, _SNEAK, _BARTER, _CHOOSE = (
    ACTIONS[text] for text in ("site", "sneak", "barter", "choose 0")
)
_ATTACK, _STEAL, _TALK = (ACTIONS[f"{verb} 1"] for verb in ("attack", "steal", "talk"))
_RAISE, _USE, _BUY, _DISCARD = map(actions_for_verb, ("raise", "use", "buy", "discard"))
_TREATMENT = {
    condition: (verb, first_action)
    for verb in TREATMENTS
    for condition, first_action in actions_for_verb(verb).items()
}
_DIRECTION_ACTIONS = [
    (direction, *offset, ACTIONS[f"move {direction}"], ACTIONS[f"lay {direction}"])
    for direction, offset in DIRECTIONS.items()
]


class Capabilities(NamedTuple):
    """What a figure could do with what it carries, given enough AP.

    It is cached, since a step across the map changes none of it.
    """

    attack: Attack
    uses: list[int]
    discards: list[int]
    # The Medicine and Repair actions on itself, each with its skill.
    treatments: list[tuple[str, int]]

    @classmethod
    def for_actor(cls, actor: Hero | Companion) -> Self:
        """Work out the capabilities of a hero or a companion."""
        if not isinstance(actor, Hero):
            return cls(current_attack(actor), [], [], [])
        uses, discards = [], []
        for name in actor.pack:
            item = actor.items[name]
            if item.price is not None:
                discards.append(_DISCARD[name])
            if item.kind in CONSUMABLE or inventory.can_equip(actor, name):
                uses.append(_USE[name])
        return cls(current_attack(actor), uses, discards, _treatments(actor))


def legal_actions(
    world: World, capabilities: Capabilities, targets: FiguresByDistance
) -> list[int]:
    """Return the legal actions of the current decision, in no particular order."""
    if world.phase == "skill":
        return [_RAISE[skill] for skill in levels.raisable_skills(world.hero)]
    if world.phase != "act" or (actor := world.actor) is None:
        return [_CHOOSE + number for number in range(len(turn.options(world)))]
    distance = targets[0][0] if targets else None
    legal = _movement_actions(world, actor)
    if (
        distance is not None
        and distance <= capabilities.attack.range
        and actor.ap >= capabilities.attack.ap
    ):
        legal += _attack_actions(actor, capabilities.attack, targets)
    if isinstance(actor, Hero):
        legal += _untargeted_actions(actor, capabilities)
        if distance is not None and distance <= skills.TALK_RANGE:
            legal += _targeted_actions(world, actor, targets)
        # Sellers are sites, or bosses next to the hero. Most moves can skip the search for them.
        if actor.at in world.board.sites or distance == 1:
            if sites.can_use(world, actor):
                legal.append(_SITE)
            legal += [_BUY[name] for name in trade.affordable_items(world, actor)]
    return legal


def _movement_actions(world: World, actor: Hero | Companion) -> list[int]:
    """Return the legal actions that end the turn, move, or lay a trap."""
    legal = [PASS]
    ap = actor.ap
    if not ap:
        return legal
    x, y = actor.at
    board = world.board
    can_lay = isinstance(actor, Hero) and ap >= traps.LAY_AP and "traps" not in actor.tried
    occupants = world.occupants
    open_squares = board.open
    terrain = board.terrain
    for direction, east, south, move, lay in _DIRECTION_ACTIONS:
        if (square := (x + east, y + south)) in occupants:
            if movement.path(world, actor, direction):
                legal.append(move)
        elif square in open_squares:
            if square not in terrain or ap >= terrain[square].ap:
                legal.append(move)
            if can_lay:
                legal.append(lay)
    return legal


def _attack_actions(
    actor: Hero | Companion, attack: Attack, targets: FiguresByDistance
) -> list[int]:
    return [
        _ATTACK + number
        for number, (distance, figure) in enumerate(targets)
        if distance <= attack.range
        and figure.owner != actor.owner
        and not (distance > 1 and isinstance(figure, Hero) and figure.sneaking)
    ]


def _untargeted_actions(hero: Hero, capabilities: Capabilities) -> list[int]:
    ap, tried = hero.ap, hero.tried
    legal = capabilities.discards + (capabilities.uses if ap >= inventory.USE_AP else [])
    if "barter" not in tried:
        legal.append(_BARTER)
    if ap >= skills.SNEAK_AP and "sneak" not in tried:
        legal.append(_SNEAK)
    if capabilities.treatments and ap >= skills.TREATMENT_AP:
        legal += [action for skill, action in capabilities.treatments if skill not in tried]
    if BROKEN_CHIP in hero.story and "repair" not in tried and ap >= skills.TREATMENT_AP:
        legal.append(_USE[BROKEN_CHIP])
    return legal


def _targeted_actions(world: World, hero: Hero, targets: FiguresByDistance) -> list[int]:
    legal, tried = [], hero.tried
    for number, (distance, figure) in enumerate(targets):
        if distance > skills.TALK_RANGE:
            break
        if "speech" not in tried and skills.can_talk_to(world, hero, figure):
            legal.append(_TALK + number)
        if distance == 1:
            if "steal" not in tried and skills.can_steal_from(hero, figure):
                legal.append(_STEAL + number)
            if hero.ap >= skills.TREATMENT_AP:
                legal += [
                    first_action + number + 1
                    for skill, first_action in _treatments(figure)
                    if skill not in tried
                ]
    return legal


def _treatments(figure: Figure) -> list[tuple[str, int]]:
    """Return the skill and the action on target 0 for each treatable condition of a figure."""
    return [_TREATMENT[condition] for condition in skills.treatable_conditions(figure)]
