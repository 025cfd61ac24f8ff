"""The person's character sheet, and for the terminal also the figures nearby."""

from collections.abc import Iterator, Sequence
from typing import Any

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import Square, distance
from mutant_env.wasteland.display.render_text import MOB_MARKS
from mutant_env.wasteland.position import Position
from mutant_env.wasteland.rules import Rules
from mutant_env.wasteland.state.decks import display_name
from mutant_env.wasteland.state.figures import TOKEN, Hero
from mutant_experiments.ui.table.wasteland.choices import offset_text
from mutant_experiments.ui.table.wasteland.descriptions import (
    item_text,
    mob_text,
    quest_text,
    story_text,
)

# How far off a mob is still listed in the terminal.
_LISTING_RADIUS = 8


def hero_sheet(hero: Hero, rules: Rules) -> dict[str, Any]:
    """Describe the hero's items, quest and limits, which a position only names or omits."""
    pack = []
    for name, copies in hero.pack.items():
        labels = [f"{display_name(name)} ×{copies}" if copies > 1 else display_name(name)]
        if name in (hero.wielding, hero.wearing):
            labels.append("in use")
        if hero.items[name].kind == "weapon" and name in hero.wear:
            labels.append(f"{rules.weapon_wear - hero.wear[name]} attacks left")
        title = ", ".join(labels)
        pack.append([f"{title}:", item_text(hero.items[name], hero)])
    return {
        "pack": pack,
        "story": [story_text(story_item) for story_item in hero.story],
        "quest": hero.quest and quest_text(hero.quest, rules),
        "load": hero.load,
        "carry": derived_stats.carry_limit(hero.special["strength"]),
        "addiction_limit": derived_stats.addiction_limit(hero.special["endurance"]),
    }


def sheet_lines(sheet: dict[str, Any]) -> Iterator[str]:
    """Yield the lines of a `hero_sheet` that the terminal's short sheet lacks."""
    if sheet["quest"]:
        yield f"Quest: {sheet['quest']}"
    if sheet["load"] > sheet["carry"]:
        yield f"Your pack weighs {sheet['load']} of {sheet['carry']}, which costs AP each turn."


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
