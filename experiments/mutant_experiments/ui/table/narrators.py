"""What the table must know of a game beyond the protocol: how to put it into words."""

from typing import Any, ClassVar, Protocol

from mutant_env import Game, InputError, Rules, wasteland
from mutant_env.mutants.narration import descriptions
from mutant_env.protocol import GameRules
from mutant_experiments.ui.table.wasteland.narrator import WastelandNarrator


class Narrator(Protocol):
    """It tells one game to one seat, and says only what that seat may know."""

    # The template of the page.
    page: ClassVar[str]
    # The agents that may give hints. The first that can play does.
    advisers: ClassVar[tuple[str, ...]]
    # How often an agent without probabilities is asked for a hint.
    samples: ClassVar[int]
    # What a player in the terminal must know besides the rules.
    legend: ClassVar[str]

    def __init__(self, game: Any, seat: int) -> None: ...

    def rules_card(self) -> dict[str, str]:
        """The rules in brief, by heading."""

    def facts(self) -> dict[str, Any]:
        """What the page needs, and stays the same all game."""

    def note_move(self) -> None:
        """Called after each move."""

    def state(self, since: int) -> dict[str, Any]:
        """The `prompt`, the `choices`, and the `scenes` after the first `since` moves.

        A choice has its `move` and a `label`, and perhaps a `menu` and a `key`. A scene is as
        `mutants.telling.scenes` gives it.
        """

    def text(self) -> str:
        """The table, for the terminal."""


class CardNarrator:
    page: ClassVar[str] = "cards/play.html"
    advisers: ClassVar[tuple[str, ...]] = ("expert",)
    samples: ClassVar[int] = 400
    legend: ClassVar[str] = (
        "In the table, H is a Human, G a Ghoul and F is FEV. ? is face down, and - is no wall."
    )

    def __init__(self, game: Game, seat: int) -> None:
        self._game, self._seat = game, seat

    def rules_card(self) -> dict[str, str]:
        return descriptions.rules_card(self._game.rules)

    def facts(self) -> dict[str, Any]:
        rules = self._game.rules
        return {
            "goals": rules.goals,
            "walls": rules.walls_per_vat,
            "beats": descriptions.BEATS_BY_LETTER,
        }

    def note_move(self) -> None:
        """The game's log has every position already."""

    def state(self, since: int) -> dict[str, Any]:
        game, seat, seen = self._game, self._seat, self._game.position(self._seat)
        moves = game.legal_moves() if game.to_act == seat else []
        return {
            "prompt": descriptions.prompt(game.rules, seen, seat),
            "choices": [descriptions.describe_move(move, seen, seat) for move in moves],
            "scenes": list(descriptions.narrate_game(game, seat, since)),
        }

    def text(self) -> str:
        return self._game.render(self._seat)


def table_facts(narrator: Narrator, rules: Any, agents: list[str]) -> dict[str, Any]:
    teams = getattr(rules, "teams", None) is not None
    card = list(narrator.rules_card().items())
    return {
        "agents": agents,
        "sides": rules.sides,
        "teams": teams,
        "rules": card,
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
    if rules.game not in _NARRATORS:
        raise InputError(f"the table cannot show {rules.game}; it shows {', '.join(_NARRATORS)}")
    return _NARRATORS[rules.game]
