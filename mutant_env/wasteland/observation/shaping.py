"""The potential for reward shaping: a rough measure of who is ahead, from public facts.

See Ng, Harada and Russell (1999), "Policy invariance under reward transformations: Theory and
application to reward shaping".
"""

import numpy as np

from mutant_env.arrays import Floats
from mutant_env.wasteland.constants import BOARD_SIZE, MAX_PLAYERS, START_SQUARES
from mutant_env.wasteland.derived_stats import WINNING_XP
from mutant_env.wasteland.layout import MAX_VALUES, SLICES
from mutant_env.wasteland.layout_records import Sheet
from mutant_env.wasteland.rules import Rules

# As shares of a win: a chip anywhere, and bringing it all the way home.
_CHIP_VALUE, _CARRYING_VALUE = 0.4, 0.4


def shaping_potential(rules: Rules, observations: Floats) -> Floats:
    """Return the observer's `progress` minus the mean of its rivals', for each observation."""
    shares = progress(observations)
    rivals = shares[..., 1:].sum(-1) / np.maximum(_sheets(observations)["playing"].sum(-1) - 1, 1)
    return np.asarray(shares[..., 0] - rivals, np.float32)


def progress(observations: Floats) -> Floats:
    """Return the XP and chip of the observer and each seat after it, as shares of a win.

    The result has the shape (..., 4), with zeros for empty seats.
    """
    sheets = _sheets(observations)
    home_x, home_y = START_SQUARES[-1]
    nearness = 1 - (abs(sheets["x"] - home_x) + abs(sheets["y"] - home_y)) / (2 * BOARD_SIZE)
    chip = (sheets["chips"] > 0) * (_CHIP_VALUE + _CARRYING_VALUE * nearness)
    return np.asarray(sheets["xp"] / WINNING_XP + chip, np.float32)


def _sheets(observations: Floats) -> dict[str, Floats]:
    numbers = observations[..., SLICES["sheets"]] * MAX_VALUES[SLICES["sheets"]]
    columns = np.moveaxis(numbers.reshape(*numbers.shape[:-1], MAX_PLAYERS, -1), -1, 0)
    return dict(zip(Sheet._fields, columns, strict=True))
