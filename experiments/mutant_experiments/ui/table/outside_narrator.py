"""The `Narrator` of every outside game, which has only the terminal."""

from typing import Any, ClassVar

from mutant_env.games import implementation
from mutant_env.outside.game import OutsideGame
from mutant_experiments.reports.formatting import outcome_text


class OutsideNarrator:
    """Shows one seat the game's own text and its own words for each move."""

    page: ClassVar[str] = ""
    advisers: ClassVar[tuple[str, ...]] = ("heuristic", "random")
    samples: ClassVar[int] = 200
    legend: ClassVar[str] = "A move that you did not see is shown as ?."

    def __init__(self, game: OutsideGame, seat: int) -> None:
        self._game, self._seat = game, seat

    def rules_card(self) -> dict[str, str]:
        """Return the game's description and its settings, by heading."""
        return implementation(self._game.rules).text_interface.rules(self._game.rules)

    def facts(self) -> dict[str, Any]:
        """Return nothing, as there is no page."""
        return {}

    def note_move(self) -> None:
        """Do nothing, because the game's log has every move."""

    def state(self, since: int) -> dict[str, Any]:
        """Return the prompt, the seat's choices, and a scene for each move after `since`."""
        labels = self._game.position(self._seat)["labels"]
        choices = [{"move": move, "label": label} for move, label in labels.items()]
        if all(move.isdecimal() for move in labels):
            # Moves that are numbers are typed as they are, and not by their place in the list.
            choices = [choice | {"key": choice["move"]} for choice in choices]
        scenes = [
            {"turn": number, "done": f"Seat {entry.seat}: {entry.text}", "passed": ""}
            for number, entry in enumerate(self._game.log(self._seat)[since:])
        ]
        return {"prompt": "Your move.", "choices": choices, "scenes": scenes}

    def futile_moves(self) -> list[str]:
        """Return no move."""
        return []

    def text(self) -> str:
        """Render the game for the terminal, with its outcome once it is over."""
        text = self._game.render(self._seat)
        return f"{text}\n\n{outcome_text(self._game)}" if self._game.over else text
