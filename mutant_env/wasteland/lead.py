"""A rough measure of who is ahead, for reward shaping. It uses only public facts."""

import numpy as np

from mutant_env.arrays import Floats
from mutant_env.wasteland.derived import WINNING_XP
from mutant_env.wasteland.layout import SLICES, TOPS
from mutant_env.wasteland.records import Sheet
from mutant_env.wasteland.rules import Rules
from mutant_env.wasteland.words import BOARD_SIZE, MAX_PLAYERS, START_SQUARES

# As shares of a win: a chip anywhere, and bringing it all the way home.
_CHIP, _CARRYING = 0.4, 0.4


def lead(rules: Rules, observations: Floats) -> Floats:
    """The observer's XP and chip less the mean of the rivals', as a share of a win."""
    numbers = observations[..., SLICES["sheets"]] * TOPS[SLICES["sheets"]]
    columns = np.moveaxis(numbers.reshape(*numbers.shape[:-1], MAX_PLAYERS, -1), -1, 0)
    sheets = dict(zip(Sheet._fields, columns, strict=True))
    home_x, home_y = START_SQUARES[-1]
    nearness = 1 - (abs(sheets["x"] - home_x) + abs(sheets["y"] - home_y)) / (2 * BOARD_SIZE)
    progress = sheets["xp"] / WINNING_XP + (sheets["chips"] > 0) * (_CHIP + _CARRYING * nearness)
    rivals = progress[..., 1:].sum(-1) / np.maximum(sheets["playing"][..., 1:].sum(-1), 1)
    return np.asarray(progress[..., 0] - rivals, np.float32)
