"""Tune the weights of `heuristic` by an evolution strategy, on training deals only.

    python benchmarks/tune_heuristic.py duel --minutes 5 --out duel.json

It starts from the frozen weights, or from `--start`. The result is for a new version of the
baseline: `heuristic-v1` never changes.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np

from mutant_agents.scripted.agent import Builder, Heuristic, Raider
from mutant_agents.scripted.weights import WEIGHTS, frozen_weights, weights_record
from mutant_env import Agent, Batch, Rules
from mutant_env.arrays import Doubles, Ints
from mutant_env.deals import TRAINING, deal_numbers

# A short round limit keeps the time even, and counts a stall as a loss.
TABLES = {
    "duel": [Rules(max_rounds=80)],
    "crowd": [Rules(players=3, max_rounds=80), Rules(players=4, max_rounds=80)],
    "teams": [Rules(teams="2v2", max_rounds=80), Rules(teams="3v3", max_rounds=80)],
    "one_card": [Rules(hand_limit=1, max_rounds=60), Rules(players=3, hand_limit=1, max_rounds=60)],
}
# In each step: the pairs of mirrored candidates, the games of each, and the noise's deviation.
PAIRS, GAMES, NOISE_STD = 16, 192, 0.12


def win_rates(rules: Rules, candidates: Doubles, mean_weights: Doubles, deals: Ints) -> Doubles:
    """Return each candidate's win rate on the same deals.

    Half of the games are against the mean weights, and the rest against `builder` and `raider`.
    """
    agents: list[Agent] = [
        Heuristic(rules, 0, row.view(WEIGHTS)) for row in (*candidates, mean_weights)
    ]
    agents += [Builder(rules), Raider(rules)]
    count, sides = len(candidates), np.array(rules.sides)
    candidate, game = np.divmod(np.arange(count * len(deals)), len(deals))
    candidate_seats = sides == (game // 4 % rules.side_count)[:, None]
    agent_by_seat = np.where(
        candidate_seats, candidate[:, None], count + np.array([0, 0, 1, 2])[game % 4, None]
    )
    batch = Batch(rules, len(game), deals=deals[game], skip_forced=True)
    wins = np.zeros(len(game))
    while not batch.done:
        rows = batch.active
        result = batch.ask_and_step(agents, agent_by_seat[rows, batch.to_act[rows]], rows)
        wins[result.games] = (result.win_shares * candidate_seats[result.games]).max(axis=1)
    return np.asarray(wins.reshape(count, -1).mean(axis=1))


def tune(kind: str, weights: Doubles, minutes: float, learning_rate: float, seed: int) -> Doubles:
    """Improve the weights by an evolution strategy with mirrored sampling and momentum.

    See Salimans et al. (2017), "Evolution strategies as a scalable alternative to reinforcement
    learning".
    """
    rng = np.random.default_rng(seed)
    start = time.monotonic()
    momentum = np.zeros_like(weights)
    step = 0
    while (progress := (time.monotonic() - start) / 60 / minutes) < 1:
        rules = TABLES[kind][step % len(TABLES[kind])]
        deals = deal_numbers(TRAINING, seed, step * GAMES + np.arange(GAMES))
        noise = rng.standard_normal((PAIRS, len(weights)))
        rates = win_rates(rules, weights + NOISE_STD * np.vstack([noise, -noise]), weights, deals)
        advantage = rates[:PAIRS] - rates[PAIRS:]
        momentum = 0.7 * momentum + 0.3 * (advantage / (advantage.std() + 1e-9)) @ noise / np.sqrt(
            PAIRS
        )
        weights = weights + learning_rate * (1 - progress) * momentum
        step += 1
        if step % 100 == 0:
            print(f"step {step}: candidates win {rates.mean():.3f}", flush=True)
    return weights


def main() -> None:
    """Tune the weights for one kind of table, and write them as JSON."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=list(TABLES))
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--rate", type=float, default=0.02)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    start = frozen_weights(TABLES[args.kind][0])
    if args.start:
        start = weights_record(json.loads(args.start.read_text(encoding="utf-8")))
    tuned = tune(args.kind, start.view(np.float64), args.minutes, args.rate, args.seed)
    record = tuned.round(2).view(WEIGHTS)[0]
    text = json.dumps({name: record[name].tolist() for name in WEIGHTS.names or ()})
    args.out.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
