"""A position as text, for terminals and logs."""

from typing import Any, NamedTuple

from mutant_env.wasteland.constants import (
    BOARD_SIZE,
    CHIP_SOURCES,
    SITES,
    START_SQUARES,
    TILE_SIZE,
    Square,
)
from mutant_env.wasteland.derived_stats import WINNING_XP
from mutant_env.wasteland.measures import ENDINGS
from mutant_env.wasteland.position import HIDDEN, Position
from mutant_env.wasteland.state.decks import display_name

MOB_MARKS = {"token": "?", "guard": "g", "horrigan": "H", "wesker": "W", "master": "M"}
_TERRAIN_MARKS = {"water": "~", "swamp": "#"}
LEGEND = (
    "0-3 hero  c companion  ? token  m mob  g guard  H W M boss  * story item",
    "= Vault 13  ~ water  # swamp  ^ trap  : not yet revealed",
)
# No weapon reaches further.
_MAX_LISTED_DISTANCE = 16
_PHASE_LABELS = {
    "act": "to act",
    "start": "picks a start square",
    "loot": "picks loot",
    "quest": "picks a quest",
    "skill": "raises a skill",
    "companion": "picks a companion",
}


class Trail(NamedTuple):
    """Where one figure went in a turn. A mob's steps are not known, only where it stopped."""

    owner: int
    squares: list[Square]
    died: bool


class Turn(NamedTuple):
    """What a replay shows of a turn, over the position at its end."""

    title: str
    seat: int
    trails: list[Trail]


def render_position(position: Position) -> str:
    """Return a position as text: the map, its legend, the heroes, the targets and the options."""
    sites = {site["name"] for tile in position["tiles"] for site in tile["sites"]}
    marks = [f"{mark} {display_name(name)}" for name, mark in SITES.items() if name in sites]
    lines = [headline(position), *map_rows(position), *LEGEND]
    lines += ["  ".join(marks[at : at + 7]) for at in range(0, len(marks), 7)]
    for seat, hero in enumerate(position["heroes"]):
        marker = ">" if seat == position["to_act"] else " "
        lines += [f"{marker} {seat} {hero['name']}", *(f"    {line}" for line in sheet_lines(hero))]
    for number, target in enumerate(position["targets"], start=1):
        if target["distance"] <= _MAX_LISTED_DISTANCE:
            lines.append(f"target {number}: {target['name']}, {target['distance']} away")
    if position["options"] and HIDDEN not in position["options"]:
        lines += [f"choose {number}: {option}" for number, option in enumerate(position["options"])]
    return "\n".join(lines)


def headline(position: Position) -> str:
    """Return one line with the round, and who must decide or who has won."""

    def name(seat: int) -> str:
        return f"{position['heroes'][seat]['name']} {seat}"

    if winners := position["winners"]:
        verb = "wins" if len(winners) == 1 else "share the win"
        state = f"{' and '.join(map(name, winners))} {verb} ({ENDINGS[position['ending']]})"
    else:
        state = f"{name(position['to_act'])} {_PHASE_LABELS[position['phase']]}"
    return f"Round {position['round']} of {position['max_rounds']}: {state}"


def sheet_lines(hero: dict[str, Any]) -> list[str]:
    """Return the lines of a hero's character sheet, from its entry in a position."""
    story = ["WATER CHIP" if item in CHIP_SOURCES else item for item in hero["story"]]
    unusable = f" ({hero['wielding']} unusable)" if hero["wielding"] else ""
    weapon = hero["wielding"] if hero["armed"] else f"fists{unusable}"
    status = [weapon, hero["wearing"], *story, hero["faction"]]
    if hero["quest"]:
        status.append(f"quest: {hero['quest']}")
    if hero["sneaking"]:
        status.append("sneaking")
    status += [f"{name} boost" for name in hero["boosts"]]
    lines = [
        f"HP {hero['hp']}/{hero['max_hp']}  armour {hero['armour']}  "
        f"rads {hero['rads']}/{hero['rad_limit']}  AP {hero['ap']}",
        f"XP {hero['xp']}/{WINNING_XP}  karma {hero['karma']}  caps {hero['caps']}",
        display_name(", ".join(filter(None, status))),
    ]
    if hero["pack"] not in (HIDDEN, {}):
        items = [
            f"{name} x{copies}" if copies > 1 else name for name, copies in hero["pack"].items()
        ]
        lines.append(f"pack: {display_name(', '.join(items))}")
    return lines


def map_rows(position: Position) -> list[str]:
    """Return the map as one line of marks for each row of squares."""
    grid = [["."] * BOARD_SIZE for _ in range(BOARD_SIZE)]
    marks: list[tuple[Any, str]] = [(square, "=") for square in START_SQUARES]
    for tile in position["tiles"]:
        left, top = tile["corner"]
        if not tile["revealed"]:
            for row in grid[top : top + TILE_SIZE]:
                row[left : left + TILE_SIZE] = ":" * TILE_SIZE
        marks += [(terrain["at"], _TERRAIN_MARKS[terrain["name"]]) for terrain in tile["terrain"]]
        marks += [(site["at"], SITES[site["name"]]) for site in tile["sites"]]
    marks += [(trap["at"], "^") for trap in position["traps"]]
    marks += [(heap["at"], "*") for heap in position["dropped"]]
    marks += [(mob["at"], MOB_MARKS.get(mob["kind"], "m")) for mob in position["mobs"]]
    for seat, hero in enumerate(position["heroes"]):
        marks += [(companion["at"], "c") for companion in hero["companions"]]
        if hero["at"]:
            marks.append((hero["at"], str(seat)))
    for (x, y), mark in marks:
        grid[y][x] = mark
    return [" ".join(row) for row in grid]
