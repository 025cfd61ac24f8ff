"""Narrators, which put a game into words for the table, and the one of each game."""

from typing import Any, ClassVar, Protocol

from mutant_env import Game, InputError, Rules, wasteland
from mutant_env.mutants.display.render_text import position_text
from mutant_env.mutants.narration import descriptions, rulebook_views
from mutant_env.outside.rules import OutsideRules
from mutant_env.protocol import GameRules
from mutant_experiments.ui.table.outside_narrator import OutsideNarrator
from mutant_experiments.ui.table.wasteland.narrator import WastelandNarrator


class Narrator(Protocol):
    """Describes one game to one seat, and says only what that seat may know."""

    # The template of the page.
    page: ClassVar[str]
    # The agents that may give hints. The first that can play does.
    advisers: ClassVar[tuple[str, ...]]
    # How many actions are sampled for a hint from an agent without probabilities.
    samples: ClassVar[int]
    # What a player in the terminal must know besides the rules.
    legend: ClassVar[str]

    def __init__(self, game: Any, seat: int) -> None: ...

    def rules_card(self) -> dict[str, str]:
        """Return the rules in brief, by heading."""

    def facts(self) -> dict[str, Any]:
        """Return the data that the page needs and that stays the same all game."""

    def note_move(self) -> None:
        """Record the move that was just made. It is called after every move."""

    def state(self, since: int) -> dict[str, Any]:
        """Return the `prompt`, the `choices`, and the `scenes` after the first `since` moves.

        A choice has its `move` and a `label`, and perhaps a `menu`, a `key` and a question to
        `confirm` it by. A scene has the form that the card game's `narrate_game` gives it. An
        `opening` tells what happened before the first move.
        """

    def futile_moves(self) -> list[str]:
        """Return the legal moves that cannot work, which a hint leaves out."""

    def text(self) -> str:
        """Render the game for the terminal."""


class CardNarrator:
    """The `Narrator` of Making Mutants."""

    page: ClassVar[str] = "cards/play.html"
    advisers: ClassVar[tuple[str, ...]] = ("expert",)
    samples: ClassVar[int] = 400
    legend: ClassVar[str] = (
        "In the table, H is a Human, G a Ghoul and F is FEV. ? is face down, and - is no wall."
    )

    def __init__(self, game: Game, seat: int) -> None:
        self._game, self._seat = game, seat

    def rules_card(self) -> dict[str, str]:
        """Return the rules in brief, by heading."""
        return rulebook_views.rules_card(self._game.rules)

    def facts(self) -> dict[str, Any]:
        """Return each seat's goal, hand limit and vat, what beats what, and who reaches whom."""
        rules = self._game.rules
        seats = range(rules.players)
        return {
            "goals": rules.goals,
            "hand_limits": rules.hand_limits,
            "walls": rules.vat_sizes,
            "beats": dict(rules.beats),
            "reaches": [[rules.within_reach(seat, other) for other in seats] for seat in seats],
        }

    def note_move(self) -> None:
        """Do nothing, because the game's log already has every position."""

    def state(self, since: int) -> dict[str, Any]:
        """Return the prompt, the seat's choices, and the scenes after `since` moves."""
        game, seat = self._game, self._seat
        position = game.position(seat)
        moves = game.legal_moves() if game.to_act == seat else []
        return {
            "prompt": descriptions.prompt(game.rules, position, seat),
            "choices": [
                descriptions.describe_move(game.rules, move, position, seat) for move in moves
            ],
            "scenes": list(descriptions.narrate_game(game, seat, since)),
            "opening": descriptions.narrate_opening(game, seat),
        }

    def futile_moves(self) -> list[str]:
        """Return no move: even a push that must fail has the use of clearing the hand."""
        return []

    def text(self) -> str:
        """Render the game for the terminal."""
        # The game's own `render` would repeat the effects that the log has just told.
        return position_text(self._game.rules, self._game.position(self._seat))


def table_facts(
    narrator: Narrator, rules: Any, agents: list[str], people: list[int]
) -> dict[str, Any]:
    """Return what the page needs besides a position: the seats, the rules, the narrator's facts."""
    has_teams = getattr(rules, "teams", None) is not None
    rules_card = list(narrator.rules_card().items())
    return {
        "agents": agents,
        "people": people,
        "sides": rules.sides,
        "teams": has_teams,
        "rules": rules_card,
    } | narrator.facts()


_NARRATORS: dict[str, type[Narrator]] = {
    Rules.game: CardNarrator,
    wasteland.Rules.game: WastelandNarrator,
    wasteland.RulesV1.game: WastelandNarrator,
}


def narrator_class(rules: GameRules) -> type[Narrator]:
    """Look up the narrator of the game that these rules are for.

    Raises:
        InputError: If that game has none.
    """
    if isinstance(rules, OutsideRules):
        return OutsideNarrator
    if rules.game not in _NARRATORS:
        raise InputError(f"the table cannot show {rules.game}; it shows {', '.join(_NARRATORS)}")
    return _NARRATORS[rules.game]
