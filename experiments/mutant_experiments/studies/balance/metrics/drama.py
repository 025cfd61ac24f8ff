"""How the lead moves in a game, from each side's chance to win as each round begins."""

import numpy as np

from mutant_env.arrays import Floats, Ints, Records

# A side leads once its chance is this far above every other's, and until another's is.
CLEAR_LEAD = 0.1
# A game counts as decided once a side's chance is this high.
DECIDED_PROBABILITY = 0.9
# A game is cut into this many stages of equal length.
STAGES = 5
LEAD_FIELDS = [
    ("lead_changes", np.uint32),
    # The first round that began with a side all but sure to win, or 0, and whether that side won.
    ("known_in", np.uint32),
    ("known_rightly", np.uint8),
    # In each stage: the rounds, and those whose favourite went on to win.
    ("looks", np.uint32, (STAGES,)),
    ("called", np.uint32, (STAGES,)),
]
_NOBODY = -1


class LeadTracker:
    """Follows who leads each game, and fills in the `LEAD_FIELDS` of the games' records."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._leaders = np.full(len(records), _NOBODY)
        self._decided_for = np.zeros(len(records), np.int64)
        self._favourites: list[tuple[Ints, Ints, Ints]] = []

    def record_round(self, games: Ints, rounds: Ints, chances: Floats) -> None:
        """Record the start of a round in some of the games.

        Args:
            games: The rows of those games in the records.
            rounds: The round that begins in each.
            chances: Each side's probability of winning, of shape (games, sides).
        """
        favourites = chances.argmax(axis=1)
        second, best = np.sort(chances)[:, -2:].T
        before = self._leaders[games]
        after = np.where(best - second >= CLEAR_LEAD, favourites, before)
        self._records["lead_changes"][games] += (after != before) & (before != _NOBODY)
        self._leaders[games] = after
        decided = (best >= DECIDED_PROBABILITY) & (self._records["known_in"][games] == 0)
        self._records["known_in"][games[decided]] = rounds[decided]
        self._decided_for[games[decided]] = favourites[decided]
        self._favourites.append((games, rounds, favourites))

    def finish(self) -> None:
        """Compare the favourites with the winners, once the records have `winners` and `rounds`."""
        records, winners = self._records, self._records["winners"].astype(np.int64)
        # A leader who does not win has lost the lead in the last round.
        beaten = (winners >> np.maximum(self._leaders, 0)) & 1 == 0
        records["lead_changes"] += beaten & (self._leaders != _NOBODY) & (winners > 0)
        records["known_rightly"] = (records["known_in"] > 0) & (
            winners >> self._decided_for & 1 > 0
        )
        if not self._favourites:
            return
        games, rounds, favourites = map(np.concatenate, zip(*self._favourites, strict=True))
        stages = (2 * rounds - 1) * STAGES // (2 * records["rounds"][games])
        np.add.at(records["looks"], (games, stages), 1)
        np.add.at(records["called"], (games, stages), (winners[games] >> favourites & 1) > 0)
