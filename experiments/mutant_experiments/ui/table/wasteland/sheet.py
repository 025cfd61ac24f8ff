"""The person's own sheet, and for the terminal also the figures around them."""

from collections.abc import Iterator, Sequence
from typing import Any

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import Square, distance
from mutant_env.wasteland.display.render_text import MOB_MARKS
from mutant_env.wasteland.position import Position
from mutant_env.wasteland.rules import Rules
from mutant_env.wasteland.state.decks import display_name
from mutant_env.wasteland.state.figures import TOKEN, Hero
from mutant_experiments.ui.table.wasteland.choices import way
from mutant_experiments.ui.table.wasteland.descriptions import (
    item_text,
    mob_text,
    quest_text,
    story_text,
)

# How far off a mob is still listed in the terminal.
_NEAR = 8


def own_sheet(hero: Hero, rules: Rules) -> dict[str, Any]:
    """What the position has only as names or not at all."""
    pack = []
    for name, copies in hero.pack.items():
        state = ["in use"] * (name in (hero.wielding, hero.wearing))
        if hero.items[name].kind == "weapon" and name in hero.wear:
            state.append(f"{rules.weapon_wear - hero.wear[name]} attacks left")
        title = ", ".join([display_name(name) + f" ×{copies}" * (copies > 1), *state])
        pack.append([f"{title}:", item_text(hero.items[name], hero)])
    return {
        "pack": pack,
        "story": [story_text(thing) for thing in hero.story],
        "quest": hero.quest and quest_text(hero.quest, rules),
        "load": hero.load,
        "carry": derived_stats.carry_limit(hero.special["strength"]),
        "addiction_limit": derived_stats.addiction_limit(hero.special["endurance"]),
    }


def sheet_lines(sheet: dict[str, Any]) -> Iterator[str]:
    """What the terminal's short sheet leaves unsaid."""
    if sheet["quest"]:
        yield f"Quest: {sheet['quest']}"
    if sheet["load"] > sheet["carry"]:
        yield f"Your pack weighs {sheet['load']} of {sheet['carry']}, which costs AP each turn."


def mob_cards(rules: Rules) -> dict[str, str]:
    """By a mob's name, since all guards are of one kind."""
    return {
        display_name(name).title(): mob_text(card) for name, card in rules.content().mobs.items()
    }


def figure_lines(seen: Position, seat: int, here: Square, rules: Rules) -> Iterator[str]:
    """The own companions, the rivals and the nearest mobs, of which a map shows only a letter."""

    def line(mark: object, name: str, at: Sequence[int], about: str) -> str:
        return f"{mark} {name} [{way(here, at)}]: {about}"

    for each in seen["heroes"][seat]["companions"]:
        yield line("c", each["name"], each["at"], _health(each))
    for number, hero in enumerate(seen["heroes"]):
        if number != seat and hero["at"]:
            yield line(number, hero["name"], hero["at"], f"{_health(hero)}, {hero['xp']} XP")
    cards = mob_cards(rules)
    for mob in sorted(seen["mobs"], key=lambda mob: distance(mob["at"], here)):
        if mob["kind"] != TOKEN and distance(mob["at"], here) <= _NEAR:
            mood = "hostile" if seat in mob["hostile_to"] else "neutral"
            about = f"{mood}, {_health(mob)}; {cards[mob['name']]}"
            yield line(MOB_MARKS.get(mob["kind"], "m"), mob["name"], mob["at"], about)


def _health(figure: dict[str, Any]) -> str:
    return f"{figure['hp']} HP, {figure['armour']} armour"
