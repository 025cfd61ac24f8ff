"""Whole reviews, with a progress bar in the terminal."""

from collections.abc import Sequence
from typing import Any

from mutant_experiments.runs.progress import progress_bar
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.ui.reviews.review import Review


def review_seats(replay: Replay, seats: Sequence[int]) -> dict[int, dict[str, Any]]:
    reviews = {seat: Review(replay, seat) for seat in seats}
    total, done = sum(review.choices for review in reviews.values()), 0
    with progress_bar("Reviewing", total, "choices", shown=True) as advance:
        for seat, review in reviews.items():
            for _ in review.work():
                advance(done := done + 1, f"seat {seat}")
    return {seat: review.to_dict() for seat, review in reviews.items()}
