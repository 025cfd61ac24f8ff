"""Targets for imitating the heuristic: how it ranks the goals, and its move for a given goal."""

import numpy as np

from mutant_agents.wasteland.goals import Goal, all_goals, goal_priority
from mutant_agents.wasteland.heuristic import Heuristic, decide
from mutant_agents.wasteland.situation import Situation
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.wasteland.constants import SITES
from mutant_env.wasteland.layout import FIGURES, PLACES
from mutant_env.wasteland.mechanics.trade import SHOPS
from mutant_env.wasteland.moves import ACTIONS

_PLACE_INDEX = {place: row for row, place in enumerate(FIGURES + PLACES)}
# A goal with twice the priority is 16 times as likely, which leaves something to explore.
_SHARPNESS = 4
# For the same reason, places that the heuristic would pass by get a small value.
_IDLE_VALUE = 1.5
_IDLE_GOALS = (
    Goal("home", _IDLE_VALUE / 2, ""),
    Goal("foe", _IDLE_VALUE, "attack"),
    *(Goal(site, _IDLE_VALUE, "trade" if site in SHOPS else "use") for site in SITES),
)


def imitation_targets(
    teacher: Heuristic, observations: Floats, masks: Masks, places: Ints
) -> tuple[Floats, Ints]:
    """Return the heuristic's distribution over goals, and its action for the chosen goals.

    Args:
        teacher: The heuristic.
        observations: Shape (rows, observation size).
        masks: Shape (rows, actions).
        places: Shape (rows,). The goal that the learner chose, as an index into `FIGURES + PLACES`.

    Returns:
        The probability of each place as a goal, of shape (rows, places), and the actions, of shape
        (rows,). A row of probabilities is all zeros where there is no goal.
    """
    priorities = np.zeros((len(masks), len(_PLACE_INDEX)), np.float32)
    actions = np.empty(len(masks), np.int64)
    for row, place in enumerate(places.tolist()):
        situation = teacher.read_situation(observations[row], masks[row])
        goals = {
            _PLACE_INDEX[goal.place]: goal
            for goal in sorted(_candidate_goals(situation), key=lambda goal: goal.value)
        }
        priorities[row, list(goals)] = [goal_priority(situation, goal) for goal in goals.values()]
        goal = goals.get(place) or Goal((FIGURES + PLACES)[place], 0, "")
        actions[row] = ACTIONS[decide(situation, goal)]
    weights = priorities**_SHARPNESS
    return weights / weights.sum(1, keepdims=True).clip(min=1e-30), actions


def _candidate_goals(situation: Situation) -> tuple[Goal, ...]:
    if situation.seen.phase != "act":
        return ()
    if situation.table.companion_acts:
        return (Goal("foe" if situation.seen.sighting("foe").engaged else "hero", 1),)
    return *_IDLE_GOALS, *all_goals(situation)
