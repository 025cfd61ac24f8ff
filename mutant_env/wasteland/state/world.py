"""The whole state of a game."""

import collections
import operator
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from mutant_env.wasteland.constants import AXIS_DISTANCES, BOARD_SIZE, Square
from mutant_env.wasteland.rules import Rules
from mutant_env.wasteland.state.board import Board
from mutant_env.wasteland.state.decks import Decks
from mutant_env.wasteland.state.dice import Dice
from mutant_env.wasteland.state.figures import Companion, Figure, Hero, Mob

# Figures with their distances, the nearest first.
FiguresByDistance: TypeAlias = list[tuple[int, Figure]]
_DISTANCE = operator.itemgetter(0)


class Event(NamedTuple):
    text: str
    # If there are any: the only seats that learn it.
    secret_to: tuple[int, ...]


class Roll(NamedTuple):
    what: str
    sides: int
    shown: int
    # The highest that succeeds.
    needed: int
    # The seats that learn it: what was needed can betray a hidden item.
    known_to: tuple[int, ...]
    # How many of the move's events came before it.
    after: int

    def __str__(self) -> str:
        needed = f"needing {self.needed} or less" if self.needed > 0 else "with no chance"
        return f"{self.what.capitalize()}: {self.shown} on a d{self.sides}, {needed}."


class World:
    def __init__(self, rules: Rules, deal: int) -> None:
        self.rules, self.printed, self.content = rules, rules.printed, rules.content()
        # Apart from the dice, so that a deal has the same heroes, map and decks whoever plays it.
        shuffler, self.dice = Dice(2 * deal), Dice(2 * deal + 1)
        builds = list(rules.builds)
        if not rules.heroes_are_seated:
            builds = shuffler.shuffled(builds) * rules.players
        self.heroes = [
            Hero(seat, builds[seat], self.content, rules.weapon_wear)
            for seat in range(rules.players)
        ]
        # W17.
        self.order = sorted(shuffler.shuffled(self.heroes), key=lambda hero: -hero.perception)
        self.board = Board(self.content, rules.trap_damage, shuffler, not self.printed.mobs_join)
        self.decks = Decks(self.content, self.printed, shuffler)
        # The living mobs of revealed tiles, in the order in which they appeared.
        self.mobs: list[Mob] = []
        self.occupants: dict[Square, Figure] = {}
        self.chips_given: set[str] = set()

        self.round = 1
        # Whose turn it is, which of their figures acts, and who is still to.
        self.hero = self.order[0]
        self.actor: Hero | Companion | None = None
        self.waiting: list[Companion] = []
        # One of start, act, loot, quest, skill, companion and over.
        self.phase = "start"
        self.winners: list[int] = []
        # A chip's source, "xp" or "limit".
        self.ending = ""

        self.counts: collections.Counter[str] = collections.Counter()
        # What the latest move brought about.
        self.events: list[Event] = []
        self.rolls: list[Roll] = []
        # What is worked out from the world is kept while these two stay the same. `shifts` rises
        # when a figure moves or a trap is laid. `changes` rises for all else but the turn, AP and
        # what the skills did in this turn: `Engine` sees to it, unless a rule tells nobody.
        self.shifts = self.changes = 0
        # For replays: called when a turn is over, and before the next begins.
        self.on_turn_end: Callable[[], object] | None = None

    def succeeds(self, what: str, sides: int, needed: int, *known_to: int) -> bool:
        shown = self.dice.roll(sides)
        self.rolls.append(Roll(what, sides, shown, needed, known_to, len(self.events)))
        return shown <= needed

    def tell(self, text: str, *secret_to: int) -> None:
        self.events.append(Event(text, secret_to))

    def place(self, figure: Figure, square: Square) -> None:
        self.lift(figure)
        figure.at, figure.on_board = square, True
        self.occupants[square] = figure

    def lift(self, figure: Figure) -> None:
        if self.occupants.get(figure.at) is figure:
            del self.occupants[figure.at]
        figure.on_board = False
        self.shifts += 1

    def arrive(self, figure: Figure, square: Square) -> None:
        """H1: at the nearest free square. A mob keeps off sites, which it would block for good."""
        self.lift(figure)
        sites = self.board.sites if isinstance(figure, Mob) else {}
        for reach in range(2 * BOARD_SIZE):
            for across in range(-reach, reach + 1):
                for down in (abs(across) - reach, reach - abs(across)):
                    near = square[0] + across, square[1] + down
                    if near not in self.occupants and near not in sites and near in self.board.open:
                        return self.place(figure, near)
        raise AssertionError("the start tiles alone have more squares than there are figures")

    def figures(self) -> list[Figure]:
        """Those on the board: heroes, then companions, then mobs."""
        figures: list[Figure] = [hero for hero in self.heroes if hero.on_board]
        for hero in self.heroes:
            figures += hero.companions
        return figures + self.mobs

    def near(self, centre: Figure, figures: list[Figure] | None = None) -> FiguresByDistance:
        """The other figures. Ties keep the order of `figures`."""
        across, down, figures = (
            AXIS_DISTANCES[centre.at[0]],
            AXIS_DISTANCES[centre.at[1]],
            figures or self.figures(),
        )
        near = [(across[f.at[0]] + down[f.at[1]], f) for f in figures if f is not centre]
        near.sort(key=_DISTANCE)
        return near

    def end(self, winners: list[Hero], ending: str) -> None:
        if not self.ending:
            self.winners, self.ending = sorted(hero.owner for hero in winners), ending
            names = " and ".join(hero.name for hero in winners)
            self.tell(f"{names} {'wins' if len(winners) == 1 else 'share the win'}.")
