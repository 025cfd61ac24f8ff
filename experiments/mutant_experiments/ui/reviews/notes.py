"""Put the falls of a review's curve into words. Every figure in a note is read from the curve."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from mutant_env import Game
from mutant_env.mutants.constants import CARD_NAMES
from mutant_env.mutants.narration import descriptions
from mutant_experiments.ui.reviews.curve import Curve
from mutant_experiments.ui.reviews.move_evaluation import Mistake
from mutant_experiments.ui.reviews.reasons import why_better

# It has a `title`, a `text`, its `round`, the number of `moves` at which to show the game, and the
# chance to win `before` and `after`, which differ by its `points`.
Note = dict[str, Any]
# The effects that help the seat that they are done to.
_GAINS = ("draw", "build", "score")


class SeatStory:
    """One seat's view of a game, move by move. A move's number is that of the moves before it.

    Args:
        game: The game after its last move.
        start: The same game before its first move.
        moves: The moves between them.
        seat: The seat.
    """

    def __init__(self, game: Game, start: Game, moves: Sequence[str], seat: int) -> None:
        self._start, self._moves, self._seat, self._rules = start, moves, seat, game.rules
        self._scenes = list(descriptions.narrate_game(game, seat))
        _, self._log = descriptions.split_log(game.log(seat))
        self._positions = [start.position(seat), *(each["position"] for each in self._scenes)]

    def is_own(self, number: int) -> bool:
        """Return whether the seat made a move."""
        return bool(self._scenes[number]["seat"] == self._seat)

    def is_news(self, number: int) -> bool:
        """Return whether a move showed the seat something that it could not foresee.

        Another seat's pass or mix leaves the table looking as it did, and so it is none.
        """
        scene = self._scenes[number]
        by_another = not self.is_own(number) and self._kind(number) not in ("pass", "mix")
        return bool(by_another or scene["turned_up"] or scene["effects"] or self._drawn(number))

    def mistake_note(self, number: int, mistake: Mistake, curve: Curve) -> Note:
        """Describe a mistake: the better move, why it is better, and the fall of the curve."""
        position, better_move = self._positions[number], self._start.move(mistake.better)
        played, better = (
            descriptions.describe_move(self._rules, move, position, self._seat)
            for move in (self._moves[number], better_move)
        )
        reason = "That wins at once."
        if not mistake.missed_win:
            chances = {self._start.move(each): p for each, p in mistake.push_chances.items()}
            reason = why_better(self._rules, position, played, better, chances)
        sentences = [
            f"Played: {played['label']}.",
            f"expert would play: {better['label']}.",
            reason,
        ]
        before, after = curve.chances[number], curve.after_choice[number]
        if curve.chances[number + 1] > after and self._scenes[number]["turned_up"]:
            sentences.append("Luck then gave a part of the cost back.")
        return _fall(before, after) | {
            "title": "Mistake",
            "moves": number,
            "round": position["round"],
            "better": better,
            "text": " ".join(filter(None, sentences)),
        }

    def setback_note(self, number: int, curve: Curve) -> Note | None:
        """Describe the fall at a move that was no mistake, if the move plainly explains it."""
        scene = self._scenes[number]
        if scene["position"]["phase"] == "over":
            return None
        sides, wall = self._rules.sides, scene["turned_up"]
        by_rival = sides[scene["seat"]] != sides[self._seat]
        title, sentences = "Bad luck", []
        if wall and not wall["fell"] and not by_rival:
            sentences.append(scene["text"])
            if number in curve.after_choice:
                sentences.append("expert finds no clear fault with that move.")
        elif (wall and wall["fell"] and sides[wall["seat"]] == sides[self._seat]) or (
            by_rival and self._kind(number) in ("load", "make", "patch")
        ):
            title = "Setback"
            sentences.append(scene["text"])
        elif self._has_harmful_effect(number):
            title = "Setback"
            sentences += scene["effects"]
        if not scene["effects"]:  # Else the card may be an effect's, which has been told.
            sentences += [f"You drew {CARD_NAMES[card]}." for card in self._drawn(number)]
        if not sentences:
            return None
        before = curve.after_choice.get(number, curve.chances[number])
        return _fall(before, curve.chances[number + 1]) | {
            "title": title,
            "moves": number + 1,
            "round": scene["round"],
            "text": " ".join(sentences),
        }

    def _has_harmful_effect(self, number: int) -> bool:
        """Return whether a move's effects scored for a rival, or took from the seat's side."""
        sides = self._rules.sides
        for entry in self._log[number].effects:
            assert entry.effect is not None
            is_gain = entry.effect.do in _GAINS
            is_own = sides[entry.seat] == sides[self._seat]
            if (is_own and not is_gain) or (not is_own and entry.effect.do == "score"):
                return True
        return False

    def _kind(self, number: int) -> str:
        return self._moves[number].split()[0]

    def _drawn(self, number: int) -> list[str]:
        """Return the seat's draw, which comes with the last move of the turn before."""
        before, after = self._positions[number : number + 2]
        is_new_turn = (before["round"], before["turn"]) != (after["round"], after["turn"])
        if not (is_new_turn and after["turn"] == self._seat):
            return []
        old, new = (Counter(each["seats"][self._seat]["hand"]) for each in (before, after))
        return list((new - old).elements())


def _fall(before: float, after: float) -> Note:
    points = max(round(100 * (before - after)), 1)
    return {"before": round(before, 3), "after": round(after, 3), "points": points}
