"""Describe a game of Wasteland as one seat sees it."""

import textwrap
from typing import Any, ClassVar

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import CHIP_SOURCES, SITES, START_SQUARES, TILE_SIZE, distance
from mutant_env.wasteland.display import render_text
from mutant_env.wasteland.game import Game
from mutant_env.wasteland.position import Position
from mutant_env.wasteland.state.board import GROUND, SWAMP, WATER, WELCOMES
from mutant_env.wasteland.state.decks import display_name
from mutant_experiments.ui.table.wasteland.choices import describe_choices
from mutant_experiments.ui.table.wasteland.descriptions import boost_text, offset_text, site_uses
from mutant_experiments.ui.table.wasteland.rules_card import rules_card
from mutant_experiments.ui.table.wasteland.sheet import (
    figure_lines,
    hero_sheet,
    mob_descriptions,
    sheet_lines,
)

# The figures of the person's hero whose changes no event reports, with their labels.
_GAINS = {
    "hp": "HP",
    "armour": "armour",
    "xp": "XP",
    "rads": "rads",
    "karma": "karma",
    "caps": "caps",
}
_PROMPTS = {
    "start": "Pick a square to start on.",
    "loot": "You have found loot. Keep one.",
    "quest": "Pick a quest.",
    "skill": "You have reached a new level. Raise a skill.",
    "companion": "Pick the companion that moves next.",
}
# How far the terminal's map reaches from the figure that acts: east and west, north and south.
_MAP_RADIUS = 12, 6


class WastelandNarrator:
    """The `Narrator` of Wasteland. It builds a scene for each move as the game goes."""

    page: ClassVar[str] = "wasteland/play.html"
    advisers: ClassVar[tuple[str, ...]] = ("ppo", "heuristic")
    samples: ClassVar[int] = 10
    legend: ClassVar[str] = (
        "Walk with n, e, s and w, or the arrow keys, and Enter: nnee and 2n2e are the same. "
        "Type map for the whole map and every hero."
    )

    def __init__(self, game: Game, seat: int) -> None:
        self._game, self._seat = game, seat
        self._position = game.position(seat)
        self._world = game._engine.world
        self._scenes: list[dict[str, Any]] = []
        # How many consecutive steps the log's latest line reports as one walk.
        self._steps = 0

    def rules_card(self) -> dict[str, str]:
        """Return the rules in brief, by heading."""
        return rules_card(self._game.rules)

    def facts(self) -> dict[str, Any]:
        """Return what the page needs to draw the map and to explain its marks."""
        uses = site_uses(self._game.rules)
        return {
            "home": START_SQUARES,
            "tile_size": TILE_SIZE,
            "terrain": {terrain.name: terrain._asdict() for terrain in (GROUND, WATER, SWAMP)},
            "sites": {name: {"mark": mark, "use": uses[name]} for name, mark in SITES.items()},
            "mobs": mob_descriptions(self._game.rules),
            "welcomes": WELCOMES,
            "chips": CHIP_SOURCES,
            "winning_xp": derived_stats.WINNING_XP,
        }

    def note_move(self) -> None:
        """Add a scene for the move that was just made. Consecutive steps share a log line."""
        before, after = self._position, self._game.position(self._seat)
        self._position = after
        actor = before["to_act"]
        move, lines = self._game.last_move(self._seat)
        own_lines = self._gains(before, after) + self._changes(before, after)
        lines += own_lines
        if actor == self._seat:
            # Only what follows the person's own move is shown step by step.
            for scene in reversed(self._scenes):
                if scene.pop("position", None) is None:
                    break
        name = self._acting_name(before)
        last = self._scenes[-1] if self._scenes else None
        continues_walk = move == "move" and last is not None and last["quiet"] and self._steps > 0
        if move == "move":
            self._steps = self._steps + 1 if continues_walk else 1
            action_text = f"{name} walks {_squares_text(self._steps)}."
        else:
            self._steps = 0
            action_text = f"{name} ends the turn." if move == "end" and not lines else ""
        text = " ".join(filter(None, [action_text, *lines]))
        scene = {"moves": self._game.decisions, "round": before["round"], "seat": actor}
        own_name = self._world.heroes[self._seat].name
        yours = bool(own_lines) or any(actor == self._seat or own_name in line for line in lines)
        scene |= {"text": text, "quiet": not lines, "yours": yours, "position": after}
        turn = last["turn"] if last and continues_walk else self._game.decisions
        self._scenes.append(scene | {"turn": turn, "done": text, "passed": ""})

    def state(self, since: int) -> dict[str, Any]:
        """Return the prompt, choices, goal and sheet, and the scenes after `since` moves."""
        to_act = self._game.to_act == self._seat
        return {
            "prompt": self._prompt(),
            "choices": describe_choices(self._game._engine) if to_act else [],
            "scenes": self._scenes[since:],
            "goal": self._goal(),
            "sheet": self._sheet(),
        }

    def futile_moves(self) -> list[str]:
        """Return the legal moves that cannot work, such as a check with a chance of 0%."""
        return [each["move"] for each in describe_choices(self._game._engine) if each.get("futile")]

    def text(self) -> str:
        """Render the nearby map, the person's sheet and the goal for the terminal."""
        position = self._position
        x, y = self._centre()
        rows = render_text.map_rows(position)[max(y - _MAP_RADIUS[1], 0) : y + _MAP_RADIUS[1] + 1]
        near = [row[2 * max(x - _MAP_RADIUS[0], 0) : 2 * (x + _MAP_RADIUS[0]) + 1] for row in rows]
        marks = set("".join(near))
        sites = [f"{mark} {display_name(name)}" for name, mark in SITES.items() if mark in marks]
        hero = position["heroes"][self._seat]
        you = f"You are the {hero['name']}, {self._seat} on the map."
        lines = [
            render_text.headline(position),
            *near,
            *render_text.LEGEND,
            "  ".join(sites),
            "",
            you,
        ]
        figures = figure_lines(position, self._seat, (x, y), self._game.rules)
        paragraphs = [
            *render_text.sheet_lines(hero),
            *sheet_lines(self._world.heroes[self._seat], self._world),
            *figures,
            self._goal(),
        ]
        return "\n".join(
            lines + [textwrap.fill(line, 80, subsequent_indent="  ") for line in paragraphs]
        )

    def _sheet(self) -> dict[str, Any]:
        return hero_sheet(self._world.heroes[self._seat], self._world)

    def _centre(self) -> tuple[int, int]:
        position = self._position
        acting = position["acting_at"] if position["to_act"] == self._seat else None
        x, y = acting or position["heroes"][self._seat]["at"] or START_SQUARES[0]
        return x, y

    def _prompt(self) -> str:
        position, world = self._position, self._world
        if self._game.over:
            result = world.result_text()
            return f"You win! {result}" if position["winners"] == [self._seat] else result
        if position["to_act"] != self._seat:
            return f"Waiting for {world.hero.name}."
        if position["phase"] != "act" or world.actor is None:
            return _PROMPTS[position["phase"]]
        who = "You have" if world.actor is world.hero else f"{world.actor.name} has"
        site = world.board.sites.get(world.actor.at) if world.actor is world.hero else None
        refusal = ""
        if site and not site.admits(world.hero.karma):
            side = "above" if site.welcomes > 0 else "below"
            refusal = f" The {display_name(site.name)} admits only karma {side} 0."
        return f"{who} {world.actor.ap} AP left.{refusal}"

    def _goal(self) -> str:
        if self._game.over:
            return "The game is over."
        return " ".join([self._own_goal(), *self._threats()])

    def _threats(self) -> list[str]:
        """Warn of each rival with a chip, whose walk home is off the screen and ends the game."""
        threats = []
        for rival in self._world.heroes:
            if rival.chips and rival.owner != self._seat:
                # Next to a start square is home already.
                steps = min(distance(square, rival.at) for square in START_SQUARES) - 1
                threats.append(f"{rival.name} has a chip, and wins in {_squares_text(steps)}!")
        return threats

    def _own_goal(self) -> str:
        position, here = self._position, self._centre()
        home = offset_text(here, min(START_SQUARES, key=lambda square: distance(square, here)))
        if self._world.heroes[self._seat].chips:
            return f"Goal: take your water chip home to Vault 13, {home}."
        chips = [(mob["name"], mob["at"]) for mob in position["mobs"] if mob["has_chip"]]
        for seat, hero in enumerate(position["heroes"]):
            if hero["at"] and set(hero["story"]) & set(CHIP_SOURCES):
                chips.append((f"{hero['name']} {seat}", hero["at"]))
        for heap in position["dropped"]:
            if set(heap["items"]) & set(CHIP_SOURCES):
                chips.append(("on the ground", heap["at"]))
        goal = f"Goal: bring a water chip home, or reach {derived_stats.WINNING_XP} XP."
        if not chips:
            return goal
        holder, at = min(chips, key=lambda chip: distance(chip[1], here))
        return f"{goal} Nearest chip: {holder}, {offset_text(here, at)}."

    def _gains(self, before: Position, after: Position) -> list[str]:
        old, new = (position["heroes"][self._seat] for position in (before, after))
        if old["hp"] <= 0 < new["hp"]:
            return ["You are back at Vault 13, with full HP and a pistol."]
        gains = [
            f"{new[key] - old[key]:+} {name}"
            for key, name in _GAINS.items()
            if new[key] != old[key]
        ]
        return [f"You: {', '.join(gains)}."] if gains else []

    def _changes(self, before: Position, after: Position) -> list[str]:
        """Report the changes to the person's hero that come about without an event."""
        old, new = (position["heroes"][self._seat] for position in (before, after))
        hero = self._world.heroes[self._seat]
        lines: list[str] = []
        if new["at"] is None:
            return lines  # Its death has been reported, with all that it lost.
        for name, (amount, turns) in hero.boosts.items():
            if turns > old["boosts"].get(name, 0):
                lines.append(f"You have {boost_text(name, amount)} for {turns} turns.")
        for name in old["boosts"]:
            if name not in new["boosts"]:
                lines.append(f"Your boost wears off: {display_name(name)}.")
        strength = hero.special["strength"]
        needed = hero.items[hero.wielding].strength if hero.wielding else 0
        if old["special"]["strength"] >= needed > strength:
            lines.append(f"Your {display_name(hero.wielding)} is too heavy for you now.")
        turn_begins = after["to_act"] == self._seat != before["to_act"]
        if turn_begins and (cost := derived_stats.overload_cost(strength, hero.load)):
            lines.append(f"Your load costs you {cost} AP.")
        return lines

    def _acting_name(self, position: Position) -> str:
        hero = position["heroes"][position["to_act"]]
        acting = (
            companion["name"]
            for companion in hero["companions"]
            if companion["at"] == position["acting_at"]
        )
        return str(next(acting, f"{hero['name']} {position['to_act']}"))


def _squares_text(count: int) -> str:
    return "1 square" if count == 1 else f"{count} squares"
