"""What the heuristic teaches the shared network: how it ranks the goals, and the move for each."""

import numpy as np

from mutant_agents.wasteland.goals import Goal, all_goals, goal_priority
from mutant_agents.wasteland.heuristic import Heuristic, decide
from mutant_agents.wasteland.situation import Situation
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.wasteland.constants import SITES
from mutant_env.wasteland.layout import FIGURES, PLACES
from mutant_env.wasteland.mechanics.trade import SHOPS
from mutant_env.wasteland.moves import ACTIONS

_ROWS = {place: row for row, place in enumerate(FIGURES + PLACES)}
# A goal with twice the urge is taught as 16 times as likely, which leaves something to explore.
_SHARPNESS = 4
# For the same reason, it also teaches a slight wish for what it would pass by.
_SLIGHT = 1.5
_IDLE_GOALS = (
    Goal("home", _SLIGHT / 2, ""),
    Goal("foe", _SLIGHT, "attack"),
    *(Goal(site, _SLIGHT, "trade" if site in SHOPS else "use") for site in SITES),
)


def imitation_targets(
    teacher: Heuristic, observations: Floats, masks: Masks, places: Ints
) -> tuple[Floats, Ints]:
    """For each row: the odds of each place as a goal, and the action if `places` has the goal."""
    urges = np.zeros((len(masks), len(_ROWS)), np.float32)
    actions = np.empty(len(masks), np.int64)
    for row, place in enumerate(places.tolist()):
        now = teacher.situation(observations[row], masks[row])
        goals = {_ROWS[goal.place]: goal for goal in sorted(_goals(now), key=lambda g: g.worth)}
        urges[row, list(goals)] = [goal_priority(now, goal) for goal in goals.values()]
        goal = goals.get(place) or Goal((FIGURES + PLACES)[place], 0, "")
        actions[row] = ACTIONS[decide(now, goal)]
    odds = urges**_SHARPNESS
    return odds / odds.sum(1, keepdims=True).clip(min=1e-30), actions


def _goals(now: Situation) -> tuple[Goal, ...]:
    if now.seen.phase != "act":
        return ()
    if now.table.companion_acts:
        return (Goal("foe" if now.seen.sighting("foe").engaged else "hero", 1),)
    return *_IDLE_GOALS, *all_goals(now)
