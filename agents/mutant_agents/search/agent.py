"""`search` behind the agent protocol."""

import numpy as np

from mutant_agents.scripted.weights import frozen_weights
from mutant_agents.search.evaluation import FEATURE_COUNT
from mutant_agents.search.root import Race, search
from mutant_agents.search.sampler import check_possible, check_searchable
from mutant_agents.search.simulation import Workspace
from mutant_agents.search.tree import ENTRY, tree_size
from mutant_env import CheckedAgent, Rules
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.errors import check_integer
from mutant_env.mutants.constants import KINDS
from mutant_env.mutants.state import STATE, rules_record

DEFAULT_SIMULATIONS = 2000
_HYPERPARAMETERS = {
    # Turns that a simulation plays before it estimates the rest; at least two rounds.
    "horizon": 6,
    # Priors: the win share for one card of the heuristic's score, and the cap on a score gap.
    "win_share_per_card": 0.03,
    "max_score_gap": 2.0,
    # At the root: the standard deviation of the prior on the difference between two moves.
    "prior_std": 0.04,
    # A move is eliminated once its advantage over the leader, plus `confidence` standard
    # deviations, is at most `min_gain` divided by the square root of the budget.
    "confidence": 2.0,
    "min_gain": 0.2,
    # In the tree: a node follows the heuristic for this many visits before it tries other moves.
    "expansion_visits": 100,
    # The weight of the prior in visits, and the constant of the UCB exploration bonus.
    "prior_visits": 30,
    "exploration": 0.1,
}
_HYPERPARAMETER_RECORD = np.dtype(
    [(name, np.float64) for name in ("simulations", *_HYPERPARAMETERS)]
)
_MAX_PATH_LENGTH = 64


class Search(CheckedAgent):
    """Information-set Monte Carlo tree search, with at most `simulations` for each move.

    It expects the other seats to play like `heuristic`, each from its own observation. See Cowling,
    Powley and Whitehouse (2012), "Information set Monte Carlo tree search".
    """

    def __init__(self, rules: Rules, seed: int = 0, simulations: int = DEFAULT_SIMULATIONS) -> None:
        super().__init__(check_searchable(rules), seed)
        self.simulations = check_integer("search's simulations", simulations, 1, 10**7)
        self._card_rules = rules
        self._weights = frozen_weights(rules)
        self._hyperparameters = np.array(
            [(self.simulations, *_HYPERPARAMETERS.values())], _HYPERPARAMETER_RECORD
        )

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Return an action for each row, searching those with more than one legal action."""
        rules = self._card_rules
        actions: Ints = masks.argmax(axis=1)
        rows_with_choice = np.flatnonzero(masks.sum(axis=1) > 1)
        check_possible(rules, observations[rows_with_choice], masks[rows_with_choice])
        record = rules_record(rules)
        workspace, race = self._buffers()
        # One call a row, so that Ctrl-C is handled in between.
        for row in rows_with_choice:
            decision = observations[row], masks[row], seeds[row]
            actions[row] = search(
                record, self._weights, self._hyperparameters, workspace, race, *decision
            )
        return actions

    def _buffers(self) -> tuple[Workspace, Race]:
        actions = self._action_count
        workspace = Workspace(
            states=np.zeros(3, STATE),
            observation=np.empty_like(self._observation_high),
            mask=np.empty(actions, np.int8),
            scores=np.empty(actions),
            card_priors=np.empty((self.rules.players, 2, KINDS)),
            features=np.empty(FEATURE_COUNT),
            tree=np.empty(tree_size(self.simulations), ENTRY),
            path=np.empty(_MAX_PATH_LENGTH, np.int64),
        )
        race = Race(
            actions=np.empty(actions, np.int64),
            running=np.empty(actions, np.int8),
            priors=np.empty(actions),
            latest_returns=np.empty(actions),
            return_sums=np.empty(actions),
            squared_differences=np.empty((actions, actions)),
        )
        return workspace, race
