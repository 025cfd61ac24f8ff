"""Review one seat's game: its chance to win after each move, its mistakes and its setbacks."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.shipped import shipped_expert
from mutant_env import Game, InputError, Rules
from mutant_env.errors import check_integer
from mutant_experiments.runs.progress import progress_bar
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.ui.reviews.curve import Curve, GameTrace, win_curve
from mutant_experiments.ui.reviews.move_evaluation import Evaluation, Mistake, MoveEvaluator
from mutant_experiments.ui.reviews.notes import Note, SeatStory

# Of a longer game, only the last so many choices are judged.
MAX_CHOICES = 150
# How many of each a review names.
_MAX_MISTAKES = 4
_MAX_SETBACKS = 2
# The least fall of the chance to win that counts as a setback, as a part of a fair share.
_MIN_SETBACK = 0.16


class Review:
    """The review of one seat in a game of Making Mutants.

    Exhaust `run()`, which evaluates one choice at a time so that a caller can show progress, and
    then read `to_dict()`.

    Args:
        replay: The game.
        seat: The seat to review.

    Attributes:
        evaluations: The choices that are evaluated so far, by the number of moves before each.

    Raises:
        InputError: If it is another game, or an edition that `expert`'s search cannot follow.
    """

    def __init__(self, replay: Replay, seat: int) -> None:
        rules, deal, moves = replay.game.rules, replay.deal, replay.moves
        if not isinstance(rules, Rules):
            raise InputError(f"only Making Mutants has a review, not {rules.game}")
        check_integer("seat", seat, 0, rules.players - 1)
        expert = shipped_expert("expert-v2", rules)
        assert isinstance(expert, ExpertAgent)
        self._expert, self._moves, self._seat = expert, moves, seat
        self._game = Game(rules, deal)
        network_chances, choices = [], []
        game = Game(rules, deal)
        for number, move in enumerate(moves):
            if game.to_act == seat and np.count_nonzero(game.action_mask()) > 1:
                choices.append(number)
            network_chances.append(self._network_chance(game))
            game.play(move)
        network_chances.append(self._network_chance(game))
        self._total_choices = len(choices)
        self._choices = choices[-MAX_CHOICES:]
        self._story = SeatStory(game, Game(rules, deal), moves, seat)
        own = [self._story.is_own(number) for number in range(len(moves))]
        news = [self._story.is_news(number) for number in range(len(moves))]
        self._trace = GameTrace(network_chances, own, news, game.over)
        self._evaluator = MoveEvaluator(expert, seat, self.choices)
        self.evaluations: dict[int, Evaluation] = {}

    @property
    def choices(self) -> int:
        """How many of the seat's choices are evaluated. A forced move is no choice."""
        return len(self._choices)

    @property
    def mistakes(self) -> dict[int, Mistake]:
        """The mistakes that are found so far, by the number of moves before each."""
        return self._mistakes(win_curve(self._trace, self.evaluations))

    def run(self) -> Iterator[float]:
        """Evaluate the remaining choices, and yield the fraction that is done after each.

        A later call resumes where an abandoned one stopped.
        """
        game = self._game
        for number in self._choices[len(self.evaluations) :]:
            for move in self._moves[game.decisions : number]:
                game.play(move)
            played = game.action(self._moves[number])
            self.evaluations[number] = self._evaluator.evaluate(game, played)
            yield len(self.evaluations) / self.choices

    def to_dict(self) -> dict[str, Any]:
        """Return the finished review: the `chances` by move, a `verdict`, and the notes."""
        curve = win_curve(self._trace, self.evaluations)
        mistakes = self._mistakes(curve)
        chances = [round(chance, 3) for chance in curve.chances]
        # A bad push that happened to succeed is counted, but it explains nothing of the result.
        costly = [number for number in mistakes if chances[number + 1] < chances[number]]
        worst = sorted(
            costly, key=lambda n: (not mistakes[n].missed_win, -self.evaluations[n].cost)
        )
        return {
            "seat": self._seat,
            "chances": chances,
            "verdict": self._verdict(len(mistakes), len(mistakes) - len(costly)),
            "mistakes": [
                self._story.mistake_note(number, mistakes[number], curve)
                for number in worst[:_MAX_MISTAKES]
            ],
            "setbacks": self._setbacks(curve),
        }

    def _mistakes(self, curve: Curve) -> dict[int, Mistake]:
        """Leave out a move that proved to cost nothing, because a win was still at hand."""
        return {
            number: evaluation.mistake
            for number, evaluation in self.evaluations.items()
            if evaluation.mistake and curve.after_choice[number] < curve.chances[number]
        }

    def _network_chance(self, game: Game) -> float:
        if game.over:
            return float(game.win_shares()[self._seat])
        chances = self._expert.win_chances(game.observe(self._seat)[None])
        return float(chances[0, game.rules.sides[self._seat]])

    def _verdict(self, count: int, lucky: int) -> str:
        choices = "1 choice" if self.choices == 1 else f"{self.choices} choices"
        if self.choices < self._total_choices:
            choices = f"the last {choices}"
        if count == 0:
            return f"expert finds no clear mistake in {choices}."
        mistakes = "1 clear mistake" if count == 1 else f"{count} clear mistakes"
        verdict = f"expert finds {mistakes} in {choices}."
        if lucky:
            verdict += f" Luck made up for {'it' if count == 1 else f'{lucky} of them'}."
        if count - lucky > _MAX_MISTAKES:
            verdict += f" These {_MAX_MISTAKES} cost most."
        return verdict

    def _setbacks(self, curve: Curve) -> list[Note]:
        """Return the largest falls that the cards or the rivals plainly brought about."""
        min_fall = _MIN_SETBACK / self._game.rules.side_count
        first = self._choices[0] if self.choices < self._total_choices else 0
        # At a choice, the curve also corrects the network's errors since the last one. A fall that
        # the network does not see at this very move is such a correction, and is not the move's.
        network_falls = -np.diff(self._trace.network_chances)
        notes = [
            self._story.setback_note(number, curve)
            for number in np.flatnonzero(network_falls >= min_fall / 2).tolist()
            if number >= first and number not in self._mistakes(curve)
        ]
        large = [note for note in notes if note and note["before"] - note["after"] >= min_fall]
        return sorted(large, key=lambda note: note["after"] - note["before"])[:_MAX_SETBACKS]


def review_seats(replay: Replay, seats: Sequence[int]) -> dict[int, dict[str, Any]]:
    """Review several seats with a progress bar, and return each one's `to_dict()`.

    Where the game can have no review, each seat has only a `refusal`, which says why.
    """
    try:
        return _run_reviews({seat: Review(replay, seat) for seat in seats})
    except InputError as error:
        return {seat: {"refusal": f"There is no review: {error}."} for seat in seats}


def _run_reviews(reviews: Mapping[int, Review]) -> dict[int, dict[str, Any]]:
    total = sum(review.choices for review in reviews.values())
    done = 0
    with progress_bar("Reviewing", total, "choices", shown=True) as advance:
        for seat, review in reviews.items():
            for _ in review.run():
                done += 1
                advance(done, f"seat {seat}")
    return {seat: review.to_dict() for seat, review in reviews.items()}


def review_lines(review: Mapping[str, Any]) -> list[str]:
    """Return one seat's result of `review_seats` as paragraphs for a terminal."""
    if "refusal" in review:
        return [textwrap.fill(review["refusal"], 80)]
    paragraphs = [review["verdict"]]
    for note in (*review["mistakes"], *review["setbacks"]):
        unit = "point" if note["points"] == 1 else "points"
        paragraphs.append(
            f"{note['title']} in round {note['round']}, {note['points']} {unit} of the chance to "
            f"win. {note['text']}"
        )
    return [textwrap.fill(paragraph, 80, subsequent_indent="  ") for paragraph in paragraphs]
