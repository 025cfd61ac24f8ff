"""The search's prior over hidden cards, and its value function for unfinished games.

benchmarks/fit_search.py measured these numbers, in games of `heuristic` against itself and against
`builder` on training deals.
"""

import math

import numpy as np

from mutant_agents.scripted.evaluation import side_stage
from mutant_agents.scripted.features import missing_walls, observer_seat
from mutant_agents.search.worlds import IN_HAND, IN_WALL
from mutant_env.arrays import Doubles, Floats, Record
from mutant_env.jit.compiling import helper
from mutant_env.mutants.constants import FEV, HUMAN, KINDS, MAKE, OVER
from mutant_env.mutants.observation.encoding import seat_view
from mutant_env.mutants.state import seat_at, side_score, total_cards
from mutant_env.mutants.vat import wall_count, walls_of_kind
from mutant_env.mutants.winning import leading_sides

# By a seat's stage: the share of each kind in its walls, and in its hand.
_CARD_PRIORS = np.array(
    [
        [[0.19, 0.47, 0.34], [0.59, 0.06, 0.35]],
        [[0.3, 0.43, 0.27], [0.41, 0.02, 0.57]],
        [[0.3, 0.5, 0.21], [0.23, 0.06, 0.71]],
        [[0.2, 0.56, 0.24], [0.33, 0.33, 0.33]],
    ]
)
# A seat that could have made a mutant and did not is very unlikely to own a Human.
_HUMAN_AFTER_NOT_MAKING = 0.05

FEATURE_COUNT = 11
# By the mutants that a side still needs (1, 2, more): the weight of each of `fill_features`.
_STRENGTH_WEIGHTS = np.array(
    [
        [2.0, -0.59, 1.23, -0.29, 0.58, 0.58, -0.26, 0.83, -1.06, 0.71, 1.15],
        [-0.26, -0.24, 0.37, 0.02, 0.02, 0.8, -0.05, 0.68, -0.41, 0.2, 0.18],
        [-1.74, -0.21, 0.01, -0.18, 0.17, 0.56, -0.06, 0.54, -0.06, 0.25, 0.1],
    ]
)
# Two-player games never need more than three, so this one is a guess.
_EACH_FURTHER_MUTANT = 0.9


@helper
def fill_card_priors(rules: Record, observation: Floats, card_priors: Doubles) -> None:
    """Write the prior weight of each card into an array of shape (players, location, KINDS)."""
    observer = observer_seat(rules, observation)
    for offset in range(rules.players):
        view = seat_view(observation, offset)
        stage = side_stage(missing_walls(rules, view, seat_at(rules, observer, offset)), view.fev)
        for location in (IN_WALL, IN_HAND):
            for card in range(KINDS):
                card_priors[offset, location, card] = _CARD_PRIORS[stage, location, card]
            if view.passed[MAKE]:
                card_priors[offset, location, HUMAN] *= _HUMAN_AFTER_NOT_MAKING


@helper
def estimate_win_share(rules: Record, state: Record, seat: int, features: Doubles) -> float:
    """Return the seat's win share if the game is over, and else an estimate of it.

    The estimate is a softmax over the sides' linear strengths. `features` is scratch space.
    """
    seat_strength = total_strength = 0.0
    sides = 0
    for first_seat in range(rules.players):
        if rules.side[first_seat] == sides:
            if state.phase == OVER:
                strength = float(leading_sides(rules, state) >> sides & 1)
            else:
                needed = fill_features(rules, state, first_seat, features)
                exponent = -_EACH_FURTHER_MUTANT * min(max(needed - 3, 0), 500)
                for index in range(FEATURE_COUNT):
                    exponent += _STRENGTH_WEIGHTS[min(needed, 3) - 1, index] * features[index]
                strength = math.exp(exponent)
            total_strength += strength
            seat_strength += strength * (sides == rules.side[seat])
            sides += 1
    return seat_strength / total_strength if total_strength > 0 else 0.0


@helper
def fill_features(rules: Record, state: Record, seat: int, features: Doubles) -> int:
    """Write the features of the seat's side, and return how many mutants it still needs."""
    needed = max(rules.goal[seat] - side_score(rules, state, seat), 1)
    missing = rules.walls_per_vat[seat]
    loaded = humans = fev = fev_in_hand = cards = on_turn = 0
    for other in range(rules.players):
        if rules.side[other] == rules.side[seat]:
            player = state.seats[other]
            missing = min(missing, rules.walls_per_vat[other] - wall_count(player))
            loaded += player.fev
            humans += player.hand[HUMAN] + walls_of_kind(player, HUMAN)
            fev += player.hand[FEV] + walls_of_kind(player, FEV)
            fev_in_hand += player.hand[FEV]
            cards += total_cards(player.hand)
            on_turn += other == state.turn
    can_make = humans > 0 and (loaded > 0 or (missing == 0 and fev_in_hand > 0))
    features[0], features[1], features[2] = 1, missing, min(cards, 2)
    features[3] = min(loaded, needed, 3)
    features[4], features[5] = humans > 0, min(humans, needed, 3)
    features[6], features[7] = fev_in_hand > 0 and loaded < needed, min(fev + loaded, needed, 3)
    features[8], features[9], features[10] = on_turn, can_make, can_make and on_turn > 0
    return int(needed)
