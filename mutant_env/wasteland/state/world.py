"""The whole state of a game."""

import collections
import operator
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from mutant_env.wasteland.constants import AXIS_DISTANCES, BOARD_SIZE, Square
from mutant_env.wasteland.derived_stats import WINNING_XP
from mutant_env.wasteland.rules import Rules
from mutant_env.wasteland.state.board import Board
from mutant_env.wasteland.state.decks import Decks
from mutant_env.wasteland.state.dice import Dice
from mutant_env.wasteland.state.figures import Companion, Figure, Hero, Mob

# Figures with their distances, the nearest first.
FiguresByDistance: TypeAlias = list[tuple[int, Figure]]
_BY_DISTANCE = operator.itemgetter(0)


class Event(NamedTuple):
    """A line of the game's log."""

    text: str
    # The only seats that learn of it. It is public if this is empty.
    secret_to: tuple[int, ...]


class Roll(NamedTuple):
    """The record of a die that was rolled against a threshold."""

    purpose: str
    sides: int
    result: int
    # The highest result that succeeds.
    threshold: int
    # The seats that learn of it. The threshold could betray a hidden item to the others.
    known_to: tuple[int, ...]
    # How many of the move's events came before it.
    events_before: int

    def __str__(self) -> str:
        requirement = (
            f"needing {self.threshold} or less" if self.threshold > 0 else "with no chance"
        )
        return f"{self.purpose.capitalize()}: {self.result} on a d{self.sides}, {requirement}."


class World:
    """The whole state of one game, hidden parts included. The rules in `mechanics` change it."""

    def __init__(self, rules: Rules, deal: int) -> None:
        self.rules = rules
        self.printed = rules.printed
        self.content = rules.content()
        # Set-up has its own dice, so a deal has the same heroes, map and decks whoever plays it.
        setup_dice = Dice(2 * deal)
        self.dice = Dice(2 * deal + 1)
        builds = list(rules.builds)
        if not rules.heroes_are_seated:
            builds = setup_dice.shuffled(builds) * rules.players
        self.heroes = [
            Hero(seat, builds[seat], self.content, rules.weapon_wear)
            for seat in range(rules.players)
        ]
        # W17: the heroes play in the order of their Perception, with ties broken at random.
        self.order = sorted(setup_dice.shuffled(self.heroes), key=lambda hero: -hero.perception)
        self.board = Board(self.content, rules.trap_damage, setup_dice, not self.printed.mobs_join)
        self.decks = Decks(self.content, self.printed, setup_dice)
        # The living mobs of revealed tiles, in the order in which they appeared.
        self.mobs: list[Mob] = []
        self.occupants: dict[Square, Figure] = {}
        self.chips_given: set[str] = set()

        self.round = 1
        # Whose turn it is, which of their figures acts, and which companions have yet to act.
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
        # Two counters invalidate the caches of legal moves and observations. `position_version`
        # rises when a figure moves or a trap is laid. `state_version` rises for every other change
        # except the turn, AP and what the skills did in this turn. `Engine` sees to that, unless a
        # rule changes something during a step or an attempt without logging an event of its own.
        self.position_version = self.state_version = 0
        # For replays: called when a turn is over, and before the next begins.
        self.on_turn_end: Callable[[], object] | None = None

    def roll_check(self, purpose: str, sides: int, threshold: int, *known_to: int) -> bool:
        """Roll a die, record it for the seats `known_to`, and return whether it succeeded."""
        result = self.dice.roll(sides)
        self.rolls.append(Roll(purpose, sides, result, threshold, known_to, len(self.events)))
        return result <= threshold

    def log_event(self, text: str, *secret_to: int) -> None:
        """Add an event to the log. If seats are given, only they learn of it."""
        self.events.append(Event(text, secret_to))

    def place(self, figure: Figure, square: Square) -> None:
        """Put a figure on a square, which must be free."""
        self.take_off_board(figure)
        figure.at, figure.on_board = square, True
        self.occupants[square] = figure

    def take_off_board(self, figure: Figure) -> None:
        """Take a figure off the board. It keeps its last square in `at`."""
        if self.occupants.get(figure.at) is figure:
            del self.occupants[figure.at]
        figure.on_board = False
        self.position_version += 1

    def place_near(self, figure: Figure, square: Square) -> None:
        """Put a figure on the free square that is nearest to `square` (H1).

        A mob keeps off sites, which it would block for good.
        """
        self.take_off_board(figure)
        sites = self.board.sites if isinstance(figure, Mob) else {}
        for radius in range(2 * BOARD_SIZE):
            for east in range(-radius, radius + 1):
                for south in (abs(east) - radius, radius - abs(east)):
                    candidate = square[0] + east, square[1] + south
                    if (
                        candidate not in self.occupants
                        and candidate not in sites
                        and candidate in self.board.open
                    ):
                        return self.place(figure, candidate)
        raise AssertionError("the start tiles alone have more squares than there are figures")

    def figures(self) -> list[Figure]:
        """Return the figures on the board: heroes, then companions, then mobs."""
        figures: list[Figure] = [hero for hero in self.heroes if hero.on_board]
        for hero in self.heroes:
            figures += hero.companions
        return figures + self.mobs

    def figures_by_distance(
        self, centre: Figure, figures: list[Figure] | None = None
    ) -> FiguresByDistance:
        """Return the other figures with their distances from `centre`, the nearest first.

        Ties keep the order of `figures`, which are all those on the board by default.
        """
        x_distances = AXIS_DISTANCES[centre.at[0]]
        y_distances = AXIS_DISTANCES[centre.at[1]]
        figures = figures or self.figures()
        by_distance = [
            (x_distances[other.at[0]] + y_distances[other.at[1]], other)
            for other in figures
            if other is not centre
        ]
        by_distance.sort(key=_BY_DISTANCE)
        return by_distance

    def end(self, winners: list[Hero], ending: str) -> None:
        """End the game with these winners, unless it has already ended."""
        if not self.ending:
            self.winners = sorted(hero.owner for hero in winners)
            self.ending = ending
            self.log_event(self.result_text())

    def result_text(self) -> str:
        """Say who has won the finished game, and why."""
        winners = [self.heroes[seat] for seat in self.winners]
        names = " and ".join(hero.name for hero in winners)
        verb = "wins" if len(winners) == 1 else "share the win"
        if self.ending == "xp":
            return f"{names} {verb} by reaching {WINNING_XP} XP."
        if self.ending != "limit":
            return f"{names} {verb} by bringing a water chip home."
        holders = [hero for hero in self.heroes if hero.chips]
        if not holders:
            reason = f"with the most XP ({winners[0].xp}), since nobody holds a chip"
        elif len(holders) == 1:
            reason = "as the only one who holds a chip"
        else:
            reason = f"with the most XP ({winners[0].xp}) among those who hold a chip"
        return f"Round {self.round} was the last, and {names} {verb} {reason}."
