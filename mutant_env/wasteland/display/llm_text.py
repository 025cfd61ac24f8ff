"""A decision of Wasteland for a reader who has only text. Squares are named, and not drawn."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from mutant_env.protocol import SeatKnowledge, TextInterface
from mutant_env.wasteland.constants import (
    BROKEN_CHIP,
    CHIP,
    CHIP_SOURCES,
    DIRECTIONS,
    START_SQUARES,
    TILE_SIZE,
    distance,
)
from mutant_env.wasteland.content import Item
from mutant_env.wasteland.display import render_text
from mutant_env.wasteland.display.rules_text import describe_rules
from mutant_env.wasteland.mechanics.combat import ATTACK_AP
from mutant_env.wasteland.moves import MOVE_TEXTS, MOVES, parse_move
from mutant_env.wasteland.position import HIDDEN
from mutant_env.wasteland.rules import Rules
from mutant_env.wasteland.state.decks import display_name

_QUESTIONS = {
    "start": "Pick your start square.",
    "loot": "Pick the loot to keep.",
    "quest": "Pick a quest.",
    "skill": "Pick a skill to raise.",
    "companion": "Pick the companion that acts next.",
}
_PLAIN_LABELS = {
    "end": "End this figure's turn",
    "sneak": "Try to go unseen",
    "barter": "Try for a better price in this turn",
}
_VERBS = {"attack": "Attack", "steal": "Steal from", "talk": "Talk to"}
_USES = {"weapon": "Wield", "armour": "Wear"}
# Facts about a hero that are mentioned only when they are not empty.
_EXTRAS = {
    "weapon_wear": "wear of that weapon",
    "boosts": "turns left of boosts",
    "addiction": "addiction",
    "implants": "implants",
    "tried": "skills tried in this turn",
    "haggled": "the next price is bartered",
    "joining": "steps towards a companion",
    "factions_joined": "factions joined",
    "reward_raised": "the quest's reward is raised",
    "dealt_with_master": "has dealt with the Master",
    "paid_by_gizmo": "was paid by Gizmo",
}


def describe_recent_moves(knowledge: SeatKnowledge) -> Iterator[str]:
    """Yield a line for each run of moves by one seat since the reader's last decision."""
    for seat, entries in itertools.groupby(
        knowledge.log[knowledge.last_decision :], lambda entry: entry.seat
    ):
        texts = [" ".join([f"{entry.move}.", *entry.events]) for entry in entries]
        runs = [(text, len(list(same))) for text, same in itertools.groupby(texts)]
        moves = (text if count == 1 else f"{count} times {text}" for text, count in runs)
        yield f"{'You' if seat == knowledge.seat else f'Seat {seat}'}: {' '.join(moves)}"


def describe_position(knowledge: SeatKnowledge) -> Iterator[str]:
    """Yield the lines that describe the round, the heroes, the map and the mobs."""
    position = knowledge.position
    order = ", ".join(map(str, position["order"]))
    yield (
        f"You are seat {knowledge.seat}. This is round {position['round']} of "
        f"{position['max_rounds']}. The seats play in the order {order}."
    )
    for offset in range(knowledge.rules.players):
        yield from _describe_hero(knowledge, (knowledge.seat + offset) % knowledge.rules.players)
    yield "The map:"
    yield from (f"  {line}" for line in _describe_map(knowledge))
    if position["mobs"]:
        yield "Mobs:"
        yield from (f"  {_describe_mob(knowledge, mob)}" for mob in position["mobs"])
    if position["chips_given"]:
        yield f"Sources that have given their chip: {', '.join(position['chips_given'])}."


def describe_decision(knowledge: SeatKnowledge) -> str:
    """Return the sentence that says what the reader must decide."""
    position = knowledge.position
    if position["phase"] != "act":
        return _QUESTIONS[position["phase"]]
    hero = position["heroes"][knowledge.seat]
    here = position["acting_at"]
    actor = next((companion for companion in hero["companions"] if companion["at"] == here), hero)
    home = min(START_SQUARES, key=lambda square: distance(here, square))
    return (
        f"Your {'hero' if actor is hero else 'companion'} acts, at {_format_square(here)} with "
        f"{actor['ap']} AP. Vault 13 is {_format_offset(here, home)}."
    )


def describe_move(knowledge: SeatKnowledge, text: str) -> str:
    """Return a short explanation of a legal move."""
    position = knowledge.position
    move = MOVES[MOVE_TEXTS.index(text)]
    hero = position["heroes"][knowledge.seat]
    here = position["acting_at"]
    match move.verb:
        case "move" | "lay":
            east, south = DIRECTIONS[move.argument]
            there = [here[0] + east, here[1] + south]
            verb = "Step to" if move.verb == "move" else "Lay a trap on"
            return ", ".join([f"{verb} {_format_square(there)}", *_features_at(knowledge, there)])
        case "site":
            return f"Use the {' and '.join(_features_at(knowledge, here))} here"
        case "attack" | "steal" | "talk":
            return f"{_VERBS[move.verb]} {_describe_target(knowledge, move.number)}"
        case "medicine" | "repair":
            verb = "Treat" if move.verb == "medicine" else "Repair"
            return f"{verb} the {move.argument} of {_describe_target(knowledge, move.number)}"
        case "use" | "buy" | "discard":
            return _describe_item_move(knowledge, move.verb, move.argument)
        case "choose":
            return _describe_option(knowledge, position["options"][move.number])
        case "raise":
            return f"Raise {move.argument} to {hero['skills'][move.argument] + 1}"
    return _PLAIN_LABELS[move.verb]


def canonical_move(rules: Rules, seat: int, text: str) -> str | None:
    """Return the standard spelling of a move, or None if the text is no move."""
    action = parse_move(text)
    return None if action is None else MOVE_TEXTS[action]


def _describe_hero(knowledge: SeatKnowledge, seat: int) -> Iterator[str]:
    hero = knowledge.position["heroes"][seat]
    place = f"at {_format_square(hero['at'])}" if hero["at"] else "off the board"
    who = "you" if seat == knowledge.seat else "rival"
    yield f"Seat {seat} ({who}): {hero['name']}, level {hero['level']}, {place}."
    lines = [
        *render_text.sheet_lines(hero),
        _format_value(hero["special"]),
        _format_value(hero["skills"]),
    ]
    if hero["armed"]:
        weapon = knowledge.rules.content().items[hero["wielding"]]
        lines.append(f"in hand: {display_name(hero['wielding'])} ({_describe_item(weapon)})")
    lines += [
        name + ("" if hero[key] is True else f": {_format_value(hero[key])}")
        for key, name in _EXTRAS.items()
        if hero[key] and hero[key] != HIDDEN
    ]
    lines += [
        f"{companion['name']} at {_format_square(companion['at'])}, "
        f"HP {companion['hp']}/{companion['max_hp']}, armour {companion['armour']}"
        for companion in hero["companions"]
    ]
    yield from (f"  {line.replace('  ', ', ')}" for line in lines)


def _describe_map(knowledge: SeatKnowledge) -> Iterator[str]:
    position = knowledge.position
    for tile in position["tiles"]:
        if tile["revealed"]:
            corner = tile["corner"]
            far = [coordinate + TILE_SIZE - 1 for coordinate in corner]
            contents = "; ".join(_group_by_name(tile["sites"] + tile["terrain"])) or "empty"
            area = f"{_format_square(corner)} to {_format_square(far)}"
            yield f"{area}, {display_name(tile['land'])}: {contents}."
    if not all(tile["revealed"] for tile in position["tiles"]):
        yield "All other tiles are hidden."
    yield from (f"Your trap is at {_format_square(trap['at'])}." for trap in position["traps"])
    for heap in position["dropped"]:
        contents = ", ".join(
            "water chip" if item in CHIP_SOURCES else item for item in heap["items"]
        )
        yield f"Dropped at {_format_square(heap['at'])}: {display_name(contents)}."


def _group_by_name(features: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    for name, group in itertools.groupby(sorted(features, key=_name), _name):
        yield f"{name} at {' '.join(_format_square(feature['at']) for feature in group)}"


def _name(feature: Mapping[str, Any]) -> str:
    return display_name(feature["name"])


def _describe_mob(knowledge: SeatKnowledge, mob: Mapping[str, Any]) -> str:
    facts = ["hostile" if knowledge.seat in mob["hostile_to"] else "neutral"]
    facts += [f"fighting seat {seat}" for seat in mob["fighting"]]
    facts += [f"half won over by seat {seat}" for seat, steps in enumerate(mob["joining"]) if steps]
    if mob["hp"] == HIDDEN:
        return f"unknown mob at {_format_square(mob['at'])}: {', '.join(facts)}"
    # Guards are of one kind, but have different cards.
    kind = mob["name"].lower() if mob["kind"] == "guard" else mob["kind"]
    card = knowledge.rules.content().mobs[kind]
    facts += [f"HP {mob['hp']}", f"armour {mob['armour']}", f"damage {card.damage}"]
    facts += [f"range {card.range}", f"perception {card.perception}", f"worth {card.xp} XP"]
    if mob["has_chip"]:
        facts.append("has a chip")
    return f"{display_name(kind)} at {_format_square(mob['at'])}: {', '.join(facts)}"


def _features_at(knowledge: SeatKnowledge, square: Sequence[int]) -> list[str]:
    features = (
        feature
        for tile in knowledge.position["tiles"]
        for feature in tile["sites"] + tile["terrain"]
    )
    return [_name(feature) for feature in features if feature["at"] == square]


def _describe_target(knowledge: SeatKnowledge, number: int | None) -> str:
    if not number:
        return "your hero"
    target = knowledge.position["targets"][number - 1]
    return f"{target['name']} at {_format_square(target['at'])}"


def _describe_item_move(knowledge: SeatKnowledge, verb: str, name: str) -> str:
    item = knowledge.rules.content().items[name]
    if name == BROKEN_CHIP:
        return "Try to mend the broken chip"
    if name == CHIP:
        return f"Buy a water chip for {knowledge.rules.chip_price} caps, less any discount"
    if verb == "discard":
        return f"Get rid of {display_name(name)}; a shop pays for it"
    if verb == "use":
        return f"{_USES.get(item.kind, 'Use')} {display_name(name)}: {_describe_item(item)}"
    stock = f"{knowledge.position['stock'][name]} in stock"
    return f"Buy {display_name(name)}: list price {item.price}, {stock}, {_describe_item(item)}"


def _describe_option(knowledge: SeatKnowledge, option: Any) -> str:
    phase = knowledge.position["phase"]
    items = knowledge.rules.content().items
    if phase in ("start", "companion"):
        verb = "Start" if phase == "start" else "Act with the companion"
        return f"{verb} at {_format_square(option)}"
    if phase == "quest":
        return f"Take the quest {option}"
    item = items.get(option.replace(" ", "_")) if phase == "loot" else None
    return f"Take {option}: {_describe_item(item)}" if item else f"Take {option}"


def _describe_item(item: Item) -> str:
    facts = item.model_dump(exclude_defaults=True, exclude={"kind", "price", "trader", "effects"})
    effects = (_format_value(effect.model_dump(exclude_defaults=True)) for effect in item.effects)
    names = {"strength": "needs strength", "points": "protects"}
    numbers = _format_value({names.get(key, key): value for key, value in facts.items()})
    cost = f"{ATTACK_AP[item.skill]} AP an attack" if item.kind == "weapon" else ""
    return ", ".join(filter(None, [item.kind, numbers, cost, " or ".join(effects)]))


def _format_value(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(
            f"{display_name(key)} {_format_value(entry)}" for key, entry in value.items()
        )
    return (
        ", ".join(map(_format_value, value))
        if isinstance(value, list)
        else display_name(str(value))
    )


def _format_square(at: Sequence[int]) -> str:
    return f"{at[0]},{at[1]}"


def _format_offset(start: Sequence[int], goal: Sequence[int]) -> str:
    east, south = goal[0] - start[0], goal[1] - start[1]
    legs = {"east": east, "west": -east, "south": south, "north": -south}
    return (
        " and ".join(f"{steps} {direction}" for direction, steps in legs.items() if steps > 0)
        or "here"
    )


WORDING = TextInterface(
    describe_rules,
    describe_recent_moves,
    describe_position,
    describe_decision,
    describe_move,
    canonical_move,
)
