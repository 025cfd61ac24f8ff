"""`search` behind the agent protocol."""

import numpy as np

from mutant_agents.scripted.agent import check_card_rules
from mutant_agents.scripted.weights import frozen_weights
from mutant_agents.search.evaluation import FEATURE_COUNT
from mutant_agents.search.root import Race, search
from mutant_agents.search.sampler import check_possible
from mutant_agents.search.simulation import Workspace
from mutant_agents.search.tree import ENTRY, tree_size
from mutant_env import CheckedAgent, Rules
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.errors import check_integer
from mutant_env.mutants.constants import KINDS
from mutant_env.mutants.state import STATE, rules_record

DEFAULT_SIMULATIONS = 2000
_TUNING = {
    # Turns that a simulation plays before it estimates the rest; at least two rounds.
    "horizon": 6,
    # Win share for one card of the heuristic's score, and the largest gap believed.
    "card_worth": 0.03,
    "widest_gap": 2.0,
    # The root: how far a move may be from what the heuristic makes of it.
    "prior_doubt": 0.04,
    # A move is dropped once, with this many deviations added, it gains less than a trifle. The
    # trifle is divided by the root of the budget.
    "confidence": 2.0,
    "trifle": 0.2,
    # The tree. A node follows the heuristic for this many visits before it tries other moves.
    "patience": 100,
    "prior_visits": 30,
    "exploration": 0.1,
}
_TUNING_RECORD = np.dtype([(name, np.float64) for name in ("simulations", *_TUNING)])
_LONGEST_PATH = 64


class Search(CheckedAgent):
    """Information-set Monte Carlo tree search, with at most `simulations` for each move.

    It expects the other seats to play like `heuristic`, each from its own observation.
    """

    def __init__(self, rules: Rules, seed: int = 0, simulations: int = DEFAULT_SIMULATIONS) -> None:
        super().__init__(check_card_rules(rules), seed)
        self.simulations = check_integer("search's simulations", simulations, 1, 10**7)
        self._card_rules = rules
        self._weights = frozen_weights(rules)
        self._tuning = np.array([(self.simulations, *_TUNING.values())], _TUNING_RECORD)

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        rules = self._card_rules
        actions: Ints = masks.argmax(axis=1)
        open_rows = np.flatnonzero(masks.sum(axis=1) > 1)
        check_possible(rules, observations[open_rows], masks[open_rows])
        record, (space, race) = rules_record(rules), self._buffers()
        # One call a row, so that Ctrl-C is heard.
        for row in open_rows:
            decision = observations[row], masks[row], seeds[row]
            actions[row] = search(record, self._weights, self._tuning, space, race, *decision)
        return actions

    def _buffers(self) -> tuple[Workspace, Race]:
        actions = self._action_count
        space = Workspace(
            states=np.zeros(3, STATE),
            observation=np.empty_like(self._observation_high),
            mask=np.empty(actions, np.int8),
            scores=np.empty(actions),
            odds=np.empty((self.rules.players, 2, KINDS)),
            features=np.empty(FEATURE_COUNT),
            tree=np.empty(tree_size(self.simulations), ENTRY),
            path=np.empty(_LONGEST_PATH, np.int64),
        )
        race = Race(
            actions=np.empty(actions, np.int64),
            running=np.empty(actions, np.int8),
            priors=np.empty(actions),
            latest=np.empty(actions),
            totals=np.empty(actions),
            squares=np.empty((actions, actions)),
        )
        return space, race
