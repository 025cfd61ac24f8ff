"""Measure the constants in mutant_agents/search/evaluation.py, on training deals.

The result is for a new version of the baseline: `search-v1` never changes.
"""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

import mutant_agents
from mutant_agents.search.evaluation import FEATURE_COUNT, fill_features
from mutant_env import Batch, Rules, observation_fields
from mutant_env.arrays import Doubles, Ints, Records
from mutant_env.jit.compiling import compiled
from mutant_env.mutants.state import rules_record

RULES, GAMES = Rules(), 60_000


@compiled
def fill_feature_differences(
    rules: Records, states: Records, rows: Ints, features: Doubles, scratch: Doubles
) -> None:
    """Write seat 0's features less seat 1's, each in the row of weights that it takes."""
    for index, row in enumerate(rows):
        for seat in range(2):
            needed = fill_features(rules[0], states[row], seat, scratch)
            for feature in range(FEATURE_COUNT):
                features[index, needed - 1, feature] += (1 - 2 * seat) * scratch[feature]


def main() -> None:
    """Play the games, and print the fitted constants."""
    agents = [mutant_agents.load(name, RULES) for name in ("heuristic", "builder")]
    batch = Batch(RULES, GAMES, deals=np.arange(GAMES), skip_forced=True)
    backend: Any = batch._backend
    builders = np.arange(GAMES)[:, None] % 6 == np.arange(2)  # A third of the games have one.
    win_shares = np.zeros(GAMES)
    card_counts = np.ones((4, 2, 3))  # By stage, location and kind of card.
    samples, games, last_turn = [], [], np.zeros(GAMES)
    while not batch.done:
        rows = batch.active
        starting = rows[batch.to_act[rows] == backend.states["turn"][rows]]
        starting = starting[batch.to_act[starting] != last_turn[starting]]
        last_turn[starting] = batch.to_act[starting]
        features = np.zeros((len(starting), 3, FEATURE_COUNT))
        fill_feature_differences(
            rules_record(RULES), backend.states, starting, features, np.empty(FEATURE_COUNT)
        )
        samples.append(features.reshape(-1, 3 * FEATURE_COUNT))
        games.append(starting)
        count_cards(
            backend.observe_all_seats(starting)[
                np.arange(len(starting)), 1 - batch.to_act[starting]
            ],
            card_counts,
        )
        result = batch.ask_and_step(agents, builders[rows, batch.to_act[rows]].astype(int), rows)
        win_shares[result.games] = result.win_shares[:, 0]
    card_counts += 0.02 * card_counts.sum(axis=2, keepdims=True)  # Rule nothing out.
    print(
        "_CARD_PRIORS =", (card_counts / card_counts.sum(axis=2, keepdims=True)).round(2).tolist()
    )
    weights = fit_logistic(np.concatenate(samples), win_shares[np.concatenate(games)])
    print("_STRENGTH_WEIGHTS =", weights.round(2).tolist())


def count_cards(observations: Any, card_counts: Doubles) -> None:
    """Count the observers' own cards by stage, where the others have been given no hint."""
    observer = {
        name: value[:, 0]
        for name, value in observation_fields(observations).items()
        if value.ndim > 1
    }
    walls = observer["filled"].sum(axis=1)
    unseen = observer["shown_cards"].sum(axis=1) + observer["passed"][:, -1] == 0
    stage = np.where(walls < 4, walls == 3, 2 + (observer["fev"] > 0))
    np.add.at(
        card_counts,
        stage[unseen],
        np.stack([observer["face"].sum(axis=1), observer["hand"]], axis=1)[unseen],
    )


def fit_logistic(features: Doubles, win_shares: Doubles) -> Doubles:
    """Fit the strength weights by logistic regression, with a small L2 penalty."""

    def loss(weights: Any) -> tuple[float, Any]:
        logits = features @ weights
        error = np.mean(np.logaddexp(0, logits) - win_shares * logits) + 1e-5 * weights @ weights
        return error, features.T @ (expit(logits) - win_shares) / len(win_shares) + 2e-5 * weights

    result = minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B")
    return np.asarray(result.x).reshape(3, FEATURE_COUNT)


if __name__ == "__main__":
    main()
