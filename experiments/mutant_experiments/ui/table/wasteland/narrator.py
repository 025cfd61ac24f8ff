"""A game of Wasteland, as one seat sees it."""

import textwrap
from typing import Any, ClassVar

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import CHIP_SOURCES, SITES, START_SQUARES, TILE_SIZE, distance
from mutant_env.wasteland.display import render_text
from mutant_env.wasteland.game import Game
from mutant_env.wasteland.position import Position
from mutant_env.wasteland.state.board import GROUND, SWAMP, WATER, WELCOMES
from mutant_env.wasteland.state.decks import display_name
from mutant_experiments.ui.table.wasteland.choices import choices, way
from mutant_experiments.ui.table.wasteland.descriptions import site_uses
from mutant_experiments.ui.table.wasteland.rules_card import rules_card
from mutant_experiments.ui.table.wasteland.sheet import (
    figure_lines,
    mob_cards,
    own_sheet,
    sheet_lines,
)

# What no event speaks of, when it changes for the person's own hero.
_GAINS = {"xp": "XP", "rads": "rads", "karma": "karma", "caps": "caps"}
_PROMPTS = {
    "start": "Pick a square to start on.",
    "loot": "You have found loot. Keep one.",
    "quest": "Pick a quest. It replaces any that you hold.",
    "skill": "You have reached a new level. Raise a skill.",
    "companion": "Pick the companion that moves next.",
}
# How far the terminal's map reaches from the figure that acts: east and west, north and south.
_REACH = 12, 6


class WastelandNarrator:
    page: ClassVar[str] = "wasteland/play.html"
    advisers: ClassVar[tuple[str, ...]] = ("ppo", "heuristic")
    samples: ClassVar[int] = 10
    legend: ClassVar[str] = (
        "Walk with n, e, s and w, or the arrow keys, and Enter: nnee and 2n2e are the same. "
        "Type map for the whole map and every hero."
    )

    def __init__(self, game: Game, seat: int) -> None:
        self._game, self._seat, self._seen = game, seat, game.position(seat)
        self._world = game._engine.world
        self._scenes: list[dict[str, Any]] = []
        # The steps in a row that the latest line of the log tells of.
        self._steps = 0

    def rules_card(self) -> dict[str, str]:
        return rules_card(self._game.rules)

    def facts(self) -> dict[str, Any]:
        uses = site_uses(self._game.rules)
        return {
            "home": START_SQUARES,
            "tile_size": TILE_SIZE,
            "terrain": {each.name: each._asdict() for each in (GROUND, WATER, SWAMP)},
            "sites": {name: {"mark": mark, "use": uses[name]} for name, mark in SITES.items()},
            "mobs": mob_cards(self._game.rules),
            "welcomes": WELCOMES,
            "chips": CHIP_SOURCES,
            "winning_xp": derived_stats.WINNING_XP,
        }

    def note_move(self) -> None:
        before, after = self._seen, self._game.position(self._seat)
        self._seen, actor = after, before["to_act"]
        move, lines = self._game.last_move(self._seat)
        lines += self._gains(before, after)
        if actor == self._seat:
            # Only what follows the person's own move is shown step by step.
            for scene in reversed(self._scenes):
                if scene.pop("position", None) is None:
                    break
        walks, name = move == "move", self._acting_name(before)
        last = self._scenes[-1] if self._scenes else None
        goes_on = walks and last is not None and last["quiet"] and self._steps > 0
        self._steps = (self._steps * goes_on + 1) * walks
        deed = f"{name} walks {_squares(self._steps)}." * walks
        if move == "end" and not lines:
            deed = f"{name} ends the turn."
        text = " ".join(filter(None, [deed, *lines]))
        scene = {"moves": self._game.decisions, "round": before["round"], "seat": actor}
        own_name = self._world.heroes[self._seat].name
        yours = any(actor == self._seat or own_name in line for line in lines)
        scene |= {"text": text, "quiet": not lines, "yours": yours, "position": after}
        turn = last["turn"] if last and goes_on else self._game.decisions
        self._scenes.append(scene | {"turn": turn, "done": text, "passed": ""})

    def state(self, since: int) -> dict[str, Any]:
        asked = self._game.to_act == self._seat
        return {
            "prompt": self._prompt(),
            "choices": choices(self._game._engine) if asked else [],
            "scenes": self._scenes[since:],
            "goal": self._goal(),
            "sheet": self._sheet(),
        }

    def text(self) -> str:
        seen = self._seen
        x, y = self._centre()
        rows = render_text.map_rows(seen)[max(y - _REACH[1], 0) : y + _REACH[1] + 1]
        near = [row[2 * max(x - _REACH[0], 0) : 2 * (x + _REACH[0]) + 1] for row in rows]
        marks = set("".join(near))
        sites = [f"{mark} {display_name(name)}" for name, mark in SITES.items() if mark in marks]
        hero = seen["heroes"][self._seat]
        you = f"You are the {hero['name']}, {self._seat} on the map."
        lines = [render_text.headline(seen), *near, *render_text.LEGEND, "  ".join(sites), "", you]
        figures = figure_lines(seen, self._seat, (x, y), self._game.rules)
        words = [
            *render_text.sheet_lines(hero),
            *sheet_lines(self._sheet()),
            *figures,
            self._goal(),
        ]
        return "\n".join(
            lines + [textwrap.fill(line, 80, subsequent_indent="  ") for line in words]
        )

    def _sheet(self) -> dict[str, Any]:
        return own_sheet(self._world.heroes[self._seat], self._game.rules)

    def _centre(self) -> tuple[int, int]:
        seen = self._seen
        acting = seen["acting_at"] if seen["to_act"] == self._seat else None
        x, y = acting or seen["heroes"][self._seat]["at"] or START_SQUARES[0]
        return x, y

    def _prompt(self) -> str:
        seen, world = self._seen, self._world
        if seen["to_act"] != self._seat:
            ending = render_text.headline(seen).partition(": ")[2]
            return f"{'You win! ' * (seen['winners'] == [self._seat])}{ending}."
        if seen["phase"] != "act" or world.actor is None:
            return _PROMPTS[seen["phase"]]
        who = "You have" if world.actor is world.hero else f"{world.actor.name} has"
        site = world.board.sites.get(world.actor.at) if world.actor is world.hero else None
        shut = ""
        if site and not site.admits(world.hero.karma):
            side = "above" if site.welcomes > 0 else "below"
            shut = f" The {display_name(site.name)} admits only karma {side} 0."
        return f"{who} {world.actor.ap} AP left.{shut}"

    def _goal(self) -> str:
        if self._game.over:
            return "The game is over."
        return " ".join([self._own_goal(), *self._threats()])

    def _threats(self) -> list[str]:
        """A rival's walk home is far off the screen, and ends the game."""
        threats = []
        for rival in self._world.heroes:
            if rival.chips and rival.owner != self._seat:
                # Next to a start square is home already.
                steps = min(distance(square, rival.at) for square in START_SQUARES) - 1
                threats.append(f"{rival.name} has a chip, and wins in {_squares(steps)}!")
        return threats

    def _own_goal(self) -> str:
        seen, here = self._seen, self._centre()
        home = way(here, min(START_SQUARES, key=lambda square: distance(square, here)))
        if self._world.heroes[self._seat].chips:
            return f"Goal: take your water chip home to Vault 13, {home}."
        held = [(mob["name"], mob["at"]) for mob in seen["mobs"] if mob["has_chip"]]
        for seat, hero in enumerate(seen["heroes"]):
            if hero["at"] and set(hero["story"]) & set(CHIP_SOURCES):
                held.append((f"{hero['name']} {seat}", hero["at"]))
        for heap in seen["dropped"]:
            held += [("on the ground", heap["at"])] * bool(set(heap["items"]) & set(CHIP_SOURCES))
        goal = f"Goal: bring a water chip home, or reach {derived_stats.WINNING_XP} XP."
        if not held:
            return goal
        holder, at = min(held, key=lambda each: distance(each[1], here))
        return f"{goal} Nearest chip: {holder}, {way(here, at)}."

    def _gains(self, before: Position, after: Position) -> list[str]:
        old, new = (each["heroes"][self._seat] for each in (before, after))
        gains = [f"{new[k] - old[k]:+} {name}" for k, name in _GAINS.items() if new[k] != old[k]]
        return [f"You: {', '.join(gains)}."] if gains else []

    def _acting_name(self, seen: Position) -> str:
        hero = seen["heroes"][seen["to_act"]]
        acting = (each["name"] for each in hero["companions"] if each["at"] == seen["acting_at"])
        return str(next(acting, f"{hero['name']} {seen['to_act']}"))


def _squares(count: int) -> str:
    return f"{count} square{'s' * (count != 1)}"
