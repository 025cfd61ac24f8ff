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
# Of a hero: told when they are not empty.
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


def news(known: SeatKnowledge) -> Iterator[str]:
    for seat, entries in itertools.groupby(
        known.log[known.last_decision :], lambda entry: entry.seat
    ):
        told = [" ".join([f"{entry.move}.", *entry.events]) for entry in entries]
        runs = [(text, len(list(same))) for text, same in itertools.groupby(told)]
        moves = (text if count == 1 else f"{count} times {text}" for text, count in runs)
        yield f"{'You' if seat == known.seat else f'Seat {seat}'}: {' '.join(moves)}"


def situation(known: SeatKnowledge) -> Iterator[str]:
    position = known.position
    order = ", ".join(map(str, position["order"]))
    yield (
        f"You are seat {known.seat}. This is round {position['round']} of "
        f"{position['max_rounds']}. The seats play in the order {order}."
    )
    for offset in range(known.rules.players):
        yield from _hero(known, (known.seat + offset) % known.rules.players)
    yield "The map:"
    yield from (f"  {line}" for line in _map(known))
    if position["mobs"]:
        yield "Mobs:"
        yield from (f"  {_mob(known, mob)}" for mob in position["mobs"])
    if position["chips_given"]:
        yield f"Sources that have given their chip: {', '.join(position['chips_given'])}."


def question(known: SeatKnowledge) -> str:
    position = known.position
    if position["phase"] != "act":
        return _QUESTIONS[position["phase"]]
    hero, here = position["heroes"][known.seat], position["acting_at"]
    actor = next((each for each in hero["companions"] if each["at"] == here), hero)
    home = min(START_SQUARES, key=lambda square: distance(here, square))
    return (
        f"Your {'hero' if actor is hero else 'companion'} acts, at {_square(here)} with "
        f"{actor['ap']} AP. Vault 13 is {_way(here, home)}."
    )


def label(known: SeatKnowledge, text: str) -> str:
    position, move = known.position, MOVES[MOVE_TEXTS.index(text)]
    hero, here = position["heroes"][known.seat], position["acting_at"]
    match move.verb:
        case "move" | "lay":
            east, south = DIRECTIONS[move.argument]
            there = [here[0] + east, here[1] + south]
            verb = "Step to" if move.verb == "move" else "Lay a trap on"
            return ", ".join([f"{verb} {_square(there)}", *_features(known, there)])
        case "site":
            return f"Use the {' and '.join(_features(known, here))} here"
        case "attack" | "steal" | "talk":
            return f"{_VERBS[move.verb]} {_target(known, move.number)}"
        case "medicine" | "repair":
            verb = "Treat" if move.verb == "medicine" else "Repair"
            return f"{verb} the {move.argument} of {_target(known, move.number)}"
        case "use" | "buy" | "discard":
            return _item_label(known, move.verb, move.argument)
        case "choose":
            return _option(known, position["options"][move.number])
        case "raise":
            return f"Raise {move.argument} to {hero['skills'][move.argument] + 1}"
    return _PLAIN_LABELS[move.verb]


def spelling(rules: Rules, seat: int, text: str) -> str | None:
    action = parse_move(text)
    return None if action is None else MOVE_TEXTS[action]


def _hero(known: SeatKnowledge, seat: int) -> Iterator[str]:
    hero = known.position["heroes"][seat]
    place = f"at {_square(hero['at'])}" if hero["at"] else "off the board"
    who = "you" if seat == known.seat else "rival"
    yield f"Seat {seat} ({who}): {hero['name']}, level {hero['level']}, {place}."
    lines = [*render_text.sheet_lines(hero), _listed(hero["special"]), _listed(hero["skills"])]
    if hero["armed"]:
        weapon = known.rules.content().items[hero["wielding"]]
        lines.append(f"in hand: {display_name(hero['wielding'])} ({_worth(weapon)})")
    lines += [
        name + ("" if hero[key] is True else f": {_listed(hero[key])}")
        for key, name in _EXTRAS.items()
        if hero[key] and hero[key] != HIDDEN
    ]
    lines += [
        f"{each['name']} at {_square(each['at'])}, HP {each['hp']}/{each['max_hp']}, "
        f"armour {each['armour']}"
        for each in hero["companions"]
    ]
    yield from (f"  {line.replace('  ', ', ')}" for line in lines)


def _map(known: SeatKnowledge) -> Iterator[str]:
    position = known.position
    for tile in position["tiles"]:
        if tile["revealed"]:
            corner = tile["corner"]
            far = [each + TILE_SIZE - 1 for each in corner]
            things = "; ".join(_grouped(tile["sites"] + tile["terrain"])) or "empty"
            yield f"{_square(corner)} to {_square(far)}, {display_name(tile['land'])}: {things}."
    if not all(tile["revealed"] for tile in position["tiles"]):
        yield "All other tiles are hidden."
    yield from (f"Your trap is at {_square(trap['at'])}." for trap in position["traps"])
    for heap in position["dropped"]:
        things = ", ".join("water chip" if it in CHIP_SOURCES else it for it in heap["items"])
        yield f"Dropped at {_square(heap['at'])}: {display_name(things)}."


def _grouped(things: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    for name, alike in itertools.groupby(sorted(things, key=_name), _name):
        yield f"{name} at {' '.join(_square(each['at']) for each in alike)}"


def _name(thing: Mapping[str, Any]) -> str:
    return display_name(thing["name"])


def _mob(known: SeatKnowledge, mob: Mapping[str, Any]) -> str:
    facts = ["hostile" if known.seat in mob["hostile_to"] else "neutral"]
    facts += [f"fighting seat {seat}" for seat in mob["fighting"]]
    facts += [f"half won over by seat {seat}" for seat, steps in enumerate(mob["joining"]) if steps]
    if mob["hp"] == HIDDEN:
        return f"unknown mob at {_square(mob['at'])}: {', '.join(facts)}"
    # Guards are of one kind, but have different cards.
    kind = mob["name"].lower() if mob["kind"] == "guard" else mob["kind"]
    card = known.rules.content().mobs[kind]
    facts += [f"HP {mob['hp']}", f"armour {mob['armour']}", f"damage {card.damage}"]
    facts += [f"range {card.range}", f"perception {card.perception}", f"worth {card.xp} XP"]
    if mob["has_chip"]:
        facts.append("has a chip")
    return f"{display_name(kind)} at {_square(mob['at'])}: {', '.join(facts)}"


def _features(known: SeatKnowledge, square: Sequence[int]) -> list[str]:
    things = (each for tile in known.position["tiles"] for each in tile["sites"] + tile["terrain"])
    return [_name(each) for each in things if each["at"] == square]


def _target(known: SeatKnowledge, number: int | None) -> str:
    if not number:
        return "your hero"
    target = known.position["targets"][number - 1]
    return f"{target['name']} at {_square(target['at'])}"


def _item_label(known: SeatKnowledge, verb: str, name: str) -> str:
    item = known.rules.content().items[name]
    if name == BROKEN_CHIP:
        return "Try to mend the broken chip"
    if name == CHIP:
        return f"Buy a water chip for {known.rules.chip_price} caps, less any discount"
    if verb == "discard":
        return f"Get rid of {display_name(name)}; a shop pays for it"
    if verb == "use":
        return f"{_USES.get(item.kind, 'Use')} {display_name(name)}: {_worth(item)}"
    stock = f"{known.position['stock'][name]} in stock"
    return f"Buy {display_name(name)}: list price {item.price}, {stock}, {_worth(item)}"


def _option(known: SeatKnowledge, option: Any) -> str:
    phase, items = known.position["phase"], known.rules.content().items
    if phase in ("start", "companion"):
        return f"{'Start' if phase == 'start' else 'Act with the companion'} at {_square(option)}"
    if phase == "quest":
        return f"Take the quest {option}"
    item = items.get(option.replace(" ", "_")) if phase == "loot" else None
    return f"Take {option}: {_worth(item)}" if item else f"Take {option}"


def _worth(item: Item) -> str:
    facts = item.model_dump(exclude_defaults=True, exclude={"kind", "price", "trader", "effects"})
    effects = (_listed(effect.model_dump(exclude_defaults=True)) for effect in item.effects)
    names = {"strength": "needs strength", "points": "protects"}
    numbers = _listed({names.get(key, key): value for key, value in facts.items()})
    cost = f"{ATTACK_AP[item.skill]} AP an attack" if item.kind == "weapon" else ""
    return ", ".join(filter(None, [item.kind, numbers, cost, " or ".join(effects)]))


def _listed(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{display_name(key)} {_listed(each)}" for key, each in value.items())
    return ", ".join(map(_listed, value)) if isinstance(value, list) else display_name(str(value))


def _square(at: Sequence[int]) -> str:
    return f"{at[0]},{at[1]}"


def _way(start: Sequence[int], goal: Sequence[int]) -> str:
    east, south = goal[0] - start[0], goal[1] - start[1]
    legs = {"east": east, "west": -east, "south": south, "north": -south}
    return " and ".join(f"{steps} {way}" for way, steps in legs.items() if steps > 0) or "here"


WORDING = TextInterface(describe_rules, news, situation, question, label, spelling)
