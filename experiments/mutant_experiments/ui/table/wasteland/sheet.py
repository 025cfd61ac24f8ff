"""The person's character sheet, and for the terminal also the figures nearby."""

from collections.abc import Iterator, Sequence
from typing import Any

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import Square, distance
from mutant_env.wasteland.display.render_text import MOB_MARKS
from mutant_env.wasteland.mechanics.death import is_immune
from mutant_env.wasteland.position import Position
from mutant_env.wasteland.rules import Rules
from mutant_env.wasteland.state.decks import display_name
from mutant_env.wasteland.state.figures import TOKEN, Hero
from mutant_env.wasteland.state.world import World
from mutant_experiments.ui.table.wasteland.descriptions import (
    boost_text,
    item_text,
    mob_text,
    offset_text,
    quest_text,
    story_text,
)

# How far off a mob is still listed in the terminal.
_LISTING_RADIUS = 8


def hero_sheet(hero: Hero, world: World) -> dict[str, Any]:
    """Describe the hero beyond its position. `status` and `pack` are (title, text) pairs."""
    return {
        "status": list(_status(hero, world)),
        "pack": [
            (f"{_item_title(name, hero, world.rules)}:", item_text(name, hero))
            for name in hero.pack
        ],
        "load": hero.load,
        "carry": derived_stats.carry_limit(hero.special["strength"]),
        "immune": is_immune(hero),
    }


def sheet_lines(hero: Hero, world: World) -> Iterator[str]:
    """Yield the lines of a `hero_sheet` that the terminal's short sheet lacks."""
    for title, text in _status(hero, world):
        yield f"{title}: {text}"
    for name in filter(None, (hero.wielding, hero.wearing)):
        yield f"{_item_title(name, hero, world.rules)}: {item_text(name, hero)}"


def _status(hero: Hero, world: World) -> Iterator[tuple[str, str]]:
    for story_item in hero.story:
        yield "Holds", story_text(story_item)
    if hero.quest:
        yield "Quest", quest_text(hero.quest, world, hero.reward_raised)
    if hero.faction:
        yield "Faction", display_name(hero.faction)
    if hero.sneaking:
        yield "Sneaking", "until your next turn, attack or crime"
    if hero.haggled:
        yield "Bartered", "your next deal in this turn has a better price"
    if hero.on_board and not hero.is_armed:
        yield "Unarmed", "You fight with your fists."
    if hero.addiction:
        limit = derived_stats.addiction_limit(hero.special["endurance"])
        yield "Addiction", f"{hero.addiction} (over {limit} kills)"
    strength = hero.special["strength"]
    if cost := derived_stats.overload_cost(strength, hero.load):
        carry = derived_stats.carry_limit(strength)
        yield (
            "Overloaded",
            f"Your pack weighs {hero.load} of {carry}, which costs {cost} AP a turn.",
        )
    for name, (amount, turns) in hero.boosts.items():
        # The count includes the turn that is under way, or that has just ended.
        later = {1: "until your next turn", 2: "through your next turn"}
        duration = later.get(turns, f"through your next {turns - 1} turns")
        yield "Boost", f"{boost_text(name, amount)}, {duration}"
    for name in hero.implants:
        yield "Has", display_name(name)


def _item_title(name: str, hero: Hero, rules: Rules) -> str:
    """Name an item of the pack, with its copies, whether it is in use, and its wear."""
    copies, item = hero.pack[name], hero.items[name]
    labels = [f"{display_name(name)} ×{copies}" if copies > 1 else display_name(name)]
    if name == hero.wearing or (name == hero.wielding and hero.is_armed):
        labels.append("in use")
    if item.kind == "weapon" and item.skill != "explosives":
        left = rules.weapon_wear - hero.wear.get(name, 0)
        wording = {0: "worn out until it is repaired", 1: "1 attack left"}
        labels.append(wording.get(left, f"{left} attacks left"))
    return ", ".join(labels)


def mob_descriptions(rules: Rules) -> dict[str, str]:
    """Describe each mob by its name, because different guards share one kind."""
    return {
        display_name(name).title(): mob_text(card) for name, card in rules.content().mobs.items()
    }


def figure_lines(position: Position, seat: int, here: Square, rules: Rules) -> Iterator[str]:
    """Yield a line for each companion, rival and nearby mob, which the map shows as letters."""

    def line(mark: object, name: str, at: Sequence[int], description: str) -> str:
        return f"{mark} {name} [{offset_text(here, at)}]: {description}"

    for companion in position["heroes"][seat]["companions"]:
        yield line("c", companion["name"], companion["at"], _health_text(companion))
    for number, hero in enumerate(position["heroes"]):
        if number != seat and hero["at"]:
            yield line(number, hero["name"], hero["at"], f"{_health_text(hero)}, {hero['xp']} XP")
    descriptions = mob_descriptions(rules)
    for mob in sorted(position["mobs"], key=lambda mob: distance(mob["at"], here)):
        if mob["kind"] != TOKEN and distance(mob["at"], here) <= _LISTING_RADIUS:
            attitude = "hostile" if seat in mob["hostile_to"] else "neutral"
            description = f"{attitude}, {_health_text(mob)}; {descriptions[mob['name']]}"
            yield line(MOB_MARKS.get(mob["kind"], "m"), mob["name"], mob["at"], description)


def _health_text(figure: dict[str, Any]) -> str:
    return f"{figure['hp']} HP, {figure['armour']} armour"
