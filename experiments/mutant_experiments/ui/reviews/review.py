"""One seat's review: its chance to win after each move, its mistakes, and its bad luck."""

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
from mutant_experiments.ui.reviews.move_evaluation import Judge, Mistake

# Of a longer game, only the last so many choices are judged.
MAX_CHOICES = 150
_MOST_MISTAKES, _MOST_SETBACKS = 4, 2
# A fall of the chance to win that is worth a word, as a part of a fair share.
_LEAST_FALL = 0.16

Note = dict[str, Any]


class Review:
    """`work` does it a choice at a time, so that its caller can show progress."""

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
        choices, game = [], Game(rules, deal)
        for number, move in enumerate(moves):
            if game.to_act == seat and np.count_nonzero(game.action_mask()) > 1:
                choices.append(number)
            self._chances.append(self._chance(game))
            game.play(move)
        self._chances.append(self._chance(game))
        self._all_choices, self._choices = len(choices), choices[-MAX_CHOICES:]
        self._scenes = list(descriptions.narrate_game(game, seat))
        # By the number of moves before each.
        self.mistakes: dict[int, Mistake] = {}
        self._notes: dict[int, Note] = {}
        self._judge, self._judged = Judge(expert, seat, self.choices), 0

    @property
    def choices(self) -> int:
        return len(self._choices)

    def work(self) -> Iterator[float]:
        """Yields the part that is done. A later call goes on where this one was left."""
        game, judge = self._game, self._judge
        for number in self._choices[self._judged :]:
            for move in self._moves[game.decisions : number]:
                game.play(move)
            if mistake := judge.mistake(game, game.action(self._moves[number])):
                self.mistakes[number] = mistake
                self._notes[number] = self._mistake_note(number, mistake)
            self._judged += 1
            yield self._judged / self.choices

    def to_dict(self) -> dict[str, Any]:
        """Once the work is done. Each note has the number of `moves` at which to show the game."""
        worst = sorted(
            self.mistakes, key=lambda n: (not self.mistakes[n].missed_win, -self.mistakes[n].cost)
        )
        return {
            "seat": self._seat,
            "chances": [round(chance, 3) for chance in self._chances],
            "verdict": self._verdict(),
            "mistakes": [self._notes[number] for number in worst[:_MOST_MISTAKES]],
            "setbacks": self._setbacks(),
        }

    def _chance(self, game: Game) -> float:
        if game.over:
            return float(game.win_shares()[self._seat])
        chances = self._expert.win_chances(game.observe(self._seat)[None])
        return float(chances[0, game.rules.sides[self._seat]])

    def _verdict(self) -> str:
        last = "the last " * (self.choices < self._all_choices)
        choices = f"{last}{self.choices} choice{'s' * (self.choices != 1)}"
        if not (count := len(self.mistakes)):
            return f"expert finds no clear mistake in {choices}."
        worst = f" These {_MOST_MISTAKES} cost most." * (count > _MOST_MISTAKES)
        return f"expert finds {count} clear mistake{'s' * (count > 1)} in {choices}.{worst}"

    def _mistake_note(self, number: int, mistake: Mistake) -> Note:
        game = self._game
        seen = game.position(self._seat)
        played, better = (
            descriptions.describe_move(move, seen, self._seat)
            for move in (self._moves[number], game.move(mistake.better))
        )
        points = max(round(100 * mistake.cost), 1)
        gain = f"adds about {points} point{'s' * (points > 1)} to the chance to win"
        why = f"That {'wins at once' if mistake.missed_win else gain}."
        return {
            "moves": number,
            "round": seen["round"],
            "points": points,
            "better": better,
            "text": f"Played: {played['label']}. expert would play: {better['label']}. {why}",
        }

    def _setbacks(self) -> list[Note]:
        """The largest falls that no mistake explains: the cards, or the rivals' play."""
        falls = -np.diff(self._chances)
        least = _LEAST_FALL / self._game.rules.side_count
        judged = set(self._choices)
        first = self._choices[0] if self.choices < self._all_choices else 0
        numbers = [
            number
            for number in np.argsort(-falls, kind="stable").tolist()
            if falls[number] >= least
            and number >= first
            and number not in self.mistakes
            and self._is_news(number)
        ]
        return [
            {
                "moves": number + 1,
                "round": self._scenes[number]["round"],
                "points": round(100 * falls[number]),
                "text": self._scenes[number]["text"]
                + self._draw(number)
                + " expert finds no fault with that move." * (number in judged),
            }
            for number in numbers[:_MOST_SETBACKS]
        ]

    def _is_news(self, number: int) -> bool:
        """A wall turned up, a draw, or a rival's deed. Other falls are no luck, but noise."""
        scene, sides = self._scenes[number], self._game.rules.sides
        by_rival = sides[scene["seat"]] != sides[self._seat] and not scene["quiet"]
        news = scene["turned_up"] or self._draw(number) or by_rival
        return bool(news) and scene["position"]["phase"] != "over"

    def _draw(self, number: int) -> str:
        """A draw comes with the last move of the turn before."""
        before, after = (self._scenes[n]["position"] for n in (max(number - 1, 0), number))
        hands = [Counter(each["seats"][self._seat]["hand"]) for each in (before, after)]
        drawn = hands[1] - hands[0] if before["turn"] != after["turn"] == self._seat else {}
        return "".join(f" You drew {CARD_NAMES[card]}." for card in drawn)


def review_seats(replay: Replay, seats: Sequence[int]) -> dict[int, dict[str, Any]]:
    reviews = {seat: Review(replay, seat) for seat in seats}
    total, done = sum(review.choices for review in reviews.values()), 0
    with progress_bar("Reviewing", total, "choices", shown=True) as advance:
        for seat, review in reviews.items():
            for _ in review.work():
                advance(done := done + 1, f"seat {seat}")
    return {seat: review.to_dict() for seat, review in reviews.items()}
