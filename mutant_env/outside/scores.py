"""Who wins a library's game, which gives each seat a score."""

import math
from collections.abc import Sequence


def highest_scorers(scores: Sequence[float]) -> list[int]:
    """List the seats with the highest score. Sums that differ only by rounding are equal."""
    best = max(scores)
    return [seat for seat, score in enumerate(scores) if math.isclose(score, best, abs_tol=1e-9)]
