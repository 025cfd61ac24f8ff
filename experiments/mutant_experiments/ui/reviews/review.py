"""Review one seat's game: its chance to win after each move, its mistakes and its bad luck."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.shipped import shipped_expert
from mutant_env import Game, InputError, Rules
from mutant_env.errors import check_integer
from mutant_env.mutants.constants import CARD_NAMES
from mutant_env.mutants.narration import descriptions
from mutant_experiments.runs.progress import progress_bar
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.ui.reviews.move_evaluation import Mistake, MoveEvaluator

# Of a longer game, only the last so many choices are judged.
MAX_CHOICES = 150
# How many of each a review names.
_MAX_MISTAKES = 4
_MAX_SETBACKS = 2
# The least fall of the chance to win that counts as a setback, as a part of a fair share.
_MIN_SETBACK = 0.16

Note = dict[str, Any]


class Review:
    """The review of one seat in a game of Making Mutants.

    Exhaust `run()`, which evaluates one choice at a time so that a caller can show progress, and
    then read `to_dict()`.

    Attributes:
        mistakes: The mistakes found so far, by the number of moves before each.
    """

    def __init__(self, replay: Replay, seat: int) -> None:
        rules, deal, moves = replay.game.rules, replay.deal, replay.moves
        if not isinstance(rules, Rules):
            raise InputError(f"only Making Mutants has a review, not {rules.game}")
        check_integer("seat", seat, 0, rules.players - 1)
        expert = shipped_expert("expert-v1", rules)
        assert isinstance(expert, ExpertAgent)
        self._expert, self._moves, self._seat = expert, moves, seat
        self._game = Game(rules, deal)
        self._chances: list[float] = []
        choices = []
        game = Game(rules, deal)
        for number, move in enumerate(moves):
            if game.to_act == seat and np.count_nonzero(game.action_mask()) > 1:
                choices.append(number)
            self._chances.append(self._win_chance(game))
            game.play(move)
        self._chances.append(self._win_chance(game))
        self._total_choices = len(choices)
        self._choices = choices[-MAX_CHOICES:]
        self._scenes = list(descriptions.narrate_game(game, seat))
        self.mistakes: dict[int, Mistake] = {}
        self._notes: dict[int, Note] = {}
        self._evaluator = MoveEvaluator(expert, seat, self.choices)
        self._evaluated = 0

    @property
    def choices(self) -> int:
        """How many of the seat's choices are evaluated. A forced move is no choice."""
        return len(self._choices)

    def run(self) -> Iterator[float]:
        """Evaluate the remaining choices, and yield the fraction that is done after each.

        A later call resumes where an abandoned one stopped.
        """
        game, evaluator = self._game, self._evaluator
        for number in self._choices[self._evaluated :]:
            for move in self._moves[game.decisions : number]:
                game.play(move)
            if mistake := evaluator.find_mistake(game, game.action(self._moves[number])):
                self.mistakes[number] = mistake
                self._notes[number] = self._mistake_note(number, mistake)
            self._evaluated += 1
            yield self._evaluated / self.choices

    def to_dict(self) -> dict[str, Any]:
        """Return the finished review. A note's `moves` is the point at which to show the game."""
        worst = sorted(
            self.mistakes, key=lambda n: (not self.mistakes[n].missed_win, -self.mistakes[n].cost)
        )
        return {
            "seat": self._seat,
            "chances": [round(chance, 3) for chance in self._chances],
            "verdict": self._verdict(),
            "mistakes": [self._notes[number] for number in worst[:_MAX_MISTAKES]],
            "setbacks": self._setbacks(),
        }

    def _win_chance(self, game: Game) -> float:
        if game.over:
            return float(game.win_shares()[self._seat])
        chances = self._expert.win_chances(game.observe(self._seat)[None])
        return float(chances[0, game.rules.sides[self._seat]])

    def _verdict(self) -> str:
        choices = "1 choice" if self.choices == 1 else f"{self.choices} choices"
        if self.choices < self._total_choices:
            choices = f"the last {choices}"
        count = len(self.mistakes)
        if count == 0:
            return f"expert finds no clear mistake in {choices}."
        mistakes = "1 clear mistake" if count == 1 else f"{count} clear mistakes"
        verdict = f"expert finds {mistakes} in {choices}."
        if count > _MAX_MISTAKES:
            verdict += f" These {_MAX_MISTAKES} cost most."
        return verdict

    def _mistake_note(self, number: int, mistake: Mistake) -> Note:
        game = self._game
        position = game.position(self._seat)
        played, better = (
            descriptions.describe_move(game.rules, move, position, self._seat)
            for move in (self._moves[number], game.move(mistake.better))
        )
        points = max(round(100 * mistake.cost), 1)
        if mistake.missed_win:
            reason = "That wins at once."
        else:
            unit = "point" if points == 1 else "points"
            reason = f"That adds about {points} {unit} to the chance to win."
        return {
            "moves": number,
            "round": position["round"],
            "points": points,
            "better": better,
            "text": f"Played: {played['label']}. expert would play: {better['label']}. {reason}",
        }

    def _setbacks(self) -> list[Note]:
        """Return the largest falls that no mistake explains: the cards, or the rivals' play."""
        falls = -np.diff(self._chances)
        min_fall = _MIN_SETBACK / self._game.rules.side_count
        first = self._choices[0] if self.choices < self._total_choices else 0
        numbers = [
            number
            for number in np.argsort(-falls, kind="stable").tolist()
            if falls[number] >= min_fall
            and number >= first
            and number not in self.mistakes
            and self._reveals_something(number)
        ]
        return [self._setback_note(number, falls[number]) for number in numbers[:_MAX_SETBACKS]]

    def _setback_note(self, number: int, fall: float) -> Note:
        scene = self._scenes[number]
        text = scene["text"] + self._draw_text(number)
        if number in self._choices:
            text += " expert finds no fault with that move."
        return {
            "moves": number + 1,
            "round": scene["round"],
            "points": round(100 * fall),
            "text": text,
        }

    def _reveals_something(self, number: int) -> bool:
        """Return whether a move turned a wall up, brought a draw, or was a rival's doing.

        Any other fall is noise in the value estimate, and no bad luck.
        """
        scene, sides = self._scenes[number], self._game.rules.sides
        by_rival = sides[scene["seat"]] != sides[self._seat] and not scene["quiet"]
        reveals = scene["turned_up"] or self._draw_text(number) or by_rival
        return bool(reveals) and scene["position"]["phase"] != "over"

    def _draw_text(self, number: int) -> str:
        """Describe the seat's draw, which comes with the last move of the turn before."""
        before, after = (self._scenes[n]["position"] for n in (max(number - 1, 0), number))
        hands = [Counter(position["seats"][self._seat]["hand"]) for position in (before, after)]
        drawn = hands[1] - hands[0] if before["turn"] != after["turn"] == self._seat else {}
        return "".join(f" You drew {CARD_NAMES[card]}." for card in drawn)


def review_seats(replay: Replay, seats: Sequence[int]) -> dict[int, dict[str, Any]]:
    """Review several seats with a progress bar, and return each one's `to_dict()`."""
    reviews = {seat: Review(replay, seat) for seat in seats}
    total = sum(review.choices for review in reviews.values())
    done = 0
    with progress_bar("Reviewing", total, "choices", shown=True) as advance:
        for seat, review in reviews.items():
            for _ in review.run():
                done += 1
                advance(done, f"seat {seat}")
    return {seat: review.to_dict() for seat, review in reviews.items()}
