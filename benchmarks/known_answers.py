"""Check our learner and our verdicts against games whose answers are known.

python benchmarks/known_answers.py [ROW ...] [--seed N] [--workers N] [--steps N] [--no-time-limit]

Each row runs `balance` as a user would, with the packaged recipe for practice. It exits with 1 if
a goal is missed. docs/own-game.md has the results.
"""

import argparse
import os
import random
import runpy
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel

import mutant_agents
from mutant_env import Player, Rules, View, game_rules
from mutant_env.protocol import GameRules
from mutant_experiments import balance

EXAMPLE = Path(__file__).parents[1] / "examples/mutants_with_thieves.py"
# The exact chances between random players of tic-tac-toe.
FIRST_WINS, DRAWN = 737 / 1260, 8 / 63
SOLVER_ITERATIONS = 100
Study = Callable[..., dict[str, Any]]
# A row's findings in words, and whether they meet its goal.
Outcome = tuple[str, bool]


def interval_text(estimate: dict[str, float]) -> str:
    """Write a share with its 95% interval."""
    return f"{estimate['value']:.1%} ({estimate['low']:.1%} to {estimate['high']:.1%})"


def first_seat_rate(result: dict[str, Any]) -> dict[str, float]:
    """Return seat 0's win rate in a study's verdict."""
    seat = result["seats"][0]
    return {"value": seat["win_rate"], "low": seat["low"], "high": seat["high"]}


def random_tic_tac_toe(study: Study) -> Outcome:
    """The first of two random players wins 58.5%, and 12.7% of the games are drawn."""
    result = study(game_rules("pettingzoo:tictactoe_v3"), ["random"], games=20_000)
    first, draws = result["measures"]["first_seat_wins"], result["measures"]["draws"]
    is_met = first["low"] < FIRST_WINS < first["high"] and draws["low"] < DRAWN < draws["high"]
    return f"the first wins {interval_text(first)}, and {interval_text(draws)} are drawn", is_met


def practised_tic_tac_toe(study: Study) -> Outcome:
    """Good players draw."""
    result = study(game_rules("pettingzoo:tictactoe_v3"))
    draws, verdict = result["measures"]["draws"], result["sentences"][0]
    is_met = draws["value"] >= 0.95 and "Nearly all games are drawn" in verdict
    return f"{interval_text(draws)} are drawn, after {result['practice']}. {verdict}", is_met


def liars_dice(study: Study) -> Outcome:
    """The value is the one that OpenSpiel's CFR+ finds, and the agent is hard to exploit."""
    rules, game = game_rules("openspiel:liars_dice"), pyspiel.load_game("liars_dice")
    result = study(rules, games=100_000)
    found = {key: 2 * rate - 1 for key, rate in first_seat_rate(result).items()}
    exploitability = pyspiel.exploitability(game, tabular_policy(game, rules))
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(SOLVER_ITERATIONS):
        solver.evaluate_and_update_policy()
    solution = solver.average_policy()
    value = pyspiel.expected_returns(game.new_initial_state(), solution, -1, True)[0]
    text = (
        f"the first player's value is {found['value']:+.3f} ({found['low']:+.3f} to "
        f"{found['high']:+.3f}), with an exact exploitability of {exploitability:.3f}, after "
        f"{result['practice']}. CFR+ gives {value:+.4f}, with "
        f"{pyspiel.exploitability(game, solution):.4f}"
    )
    return text, abs(found["value"] - value) < 0.03 and exploitability < 0.1


def tabular_policy(game: Any, rules: GameRules) -> dict[str, list[tuple[int, float]]]:
    """Ask the practised agent for its policy at every information state of an OpenSpiel game."""
    decisions, states = {}, [game.new_initial_state()]
    while states:
        state = states.pop()
        if state.is_player_node() and state.information_state_string() not in decisions:
            inputs = state.information_state_tensor(), state.legal_actions_mask()
            decisions[state.information_state_string()] = inputs
        states += [state.child(action) for action in state.legal_actions()]
    observations, masks = map(np.array, zip(*decisions.values(), strict=True))
    agent: Any = mutant_agents.load("practised", rules)
    policies = agent.probabilities(observations, masks).astype(np.float64)
    policies /= policies.sum(axis=1, keepdims=True)
    return {
        key: [(action, policy[action]) for action in np.flatnonzero(mask).tolist()]
        for key, policy, mask in zip(decisions, policies, masks, strict=True)
    }


class ExampleHeuristic(Player):
    """Plays the example's scripted agent on our own engine."""

    example = runpy.run_path(str(EXAMPLE))["MutantsWithThieves"]

    def choose(self, view: View) -> str:
        """Translate the view for the heuristic, which reads only its hand from an observation."""
        hand = view.position["seats"][view.seat]["hand"]
        observation = [hand.count(card) / 4 for card in "HGFT"]
        moves = [tuple(move.split()) for move in view.legal_moves]
        return " ".join(self.example.heuristic(observation, moves, random.Random(view.seed)))


def example(study: Study) -> Outcome:
    """Without thieves, the example gives the verdict that our engine gives for the same agent."""
    lines, is_met = [], True
    for name, ours, games in (("random", "random", 1000), ("heuristic", ExampleHeuristic, 2000)):
        results = [
            study(game_rules(EXAMPLE, thieves=0), [name], games=games),
            study(Rules(), [ours], games=games),
        ]
        rates = [first_seat_rate(result) for result in results]
        rounds = [result["measures"]["rounds"] for result in results]
        for first, second in (rates, rounds):
            is_met &= first["low"] <= second["high"] and second["low"] <= first["high"]
        lines.append(
            f"with {name}, seat 0 wins {interval_text(rates[0])} in {rounds[0]['value']:.1f} "
            f"rounds, and on our engine {interval_text(rates[1])} in {rounds[1]['value']:.1f}"
        )
    return "; ".join(lines), is_met


ROWS = {
    row.__name__: row for row in (random_tic_tac_toe, practised_tic_tac_toe, liars_dice, example)
}


def main() -> None:
    """Run the rows that are named, or all of them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    parser.add_argument(
        "--no-time-limit", action="store_true", help="Practise all steps, even on a busy machine."
    )
    parser.add_argument("--steps", type=int, help="The length of practice, if not the recipe's.")
    options = parser.parse_args()
    if unknown := set(options.rows) - ROWS.keys():
        parser.error(f"there is no row {min(unknown)}; choose from {', '.join(ROWS)}")
    training: dict[str, Any] = {"steps": options.steps} if options.steps else {}
    if options.no_time_limit:
        training["max_minutes"] = None
    all_met = True
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder  # So that the agents practise anew.

        def study(rules: GameRules, agents: Any = (), **keywords: Any) -> dict[str, Any]:
            if not agents:
                keywords["training"] = training
            out = tempfile.mkdtemp(dir=folder)
            keywords |= {"seed": options.seed, "workers": options.workers, "out": out}
            return balance(rules, agents, **keywords).to_dict()

        for name in options.rows or ROWS:
            start, cpu_start = time.perf_counter(), time.process_time()
            text, is_met = ROWS[name](study)
            seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
            print(f"{name}: {'met' if is_met else 'MISSED'}; {text}")
            print(f"  {seconds:.0f} s, and {cpu_seconds:.0f} s of this process's CPU", flush=True)
            all_met &= is_met
    sys.exit(not all_met)


if __name__ == "__main__":
    main()
