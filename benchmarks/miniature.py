"""Solves the miniature, and measures every figure that docs/open-spiel.md gives for it.

    python benchmarks/miniature.py [solve] [secrets] [mixing] [exploit] [look-ahead] [search]

Without a part it runs them all. `solve --save FILE` writes the solution as a table.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
from open_spiel.python.algorithms import ismcts, mcts
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from mutant_agents.tabular import TabularAgent
from mutant_env import Rules
from mutant_env.mutants.extensive.nodes import Node
from mutant_env.mutants.extensive.position_graph import Peek, TerminalNode
from mutant_env.mutants.extensive.tree import ChanceNode, Tree
from mutant_env.open_spiel import BotPlayer, solve, whole_tree
from mutant_experiments import exploit, tournament, train
from mutant_experiments.config.rule_files import read_rule_file
from mutant_experiments.reports.formatting import interval_text
from mutant_experiments.studies.exact import ExactExploitability, exact_exploitability

FILE = Path(__file__).parents[1] / "configs/rules/miniature.yaml"
RULES = Rules.parse(read_rule_file(FILE, []).rules)
SEARCHED = Rules(mutants_to_win=1, walls_per_vat=2, max_rounds=12)


def solve_miniature(options: argparse.Namespace) -> None:
    """Solve the game, and print its size, its value and the solution's exploitability."""
    tree = whole_tree(RULES)
    result = solve(tree)
    agent = TabularAgent.of(tree, result.strategy)
    print(f"{len(tree.nodes):,} nodes, {len(tree.info_sets):,} information states")
    print(f"{result.iterations} iterations, value {result.value:.4f}")
    print(f"exploitability as a table: {exact_exploitability(agent, tree).exploitability:.5f}")
    if options.save:
        agent.save(options.save)


def secrets(options: argparse.Namespace) -> None:
    """Print the value of the game if one seat always sees the other's wall."""

    def peek_by(peeker: int) -> Peek:
        def peek(node: Node, seat: int) -> str:
            assert node.game
            return node.game.position()["seats"][1 - seat]["walls"] if seat == peeker else ""

        return peek

    for peeker in (0, 1):
        payoffs, plans = sequence_form(whole_tree(RULES, peek=peek_by(peeker)))
        print(f"seat {peeker} sees: value {security_value(payoffs, plans[0], plans[1], 0):.4f}")


def mixing(options: argparse.Namespace) -> None:
    """Print the most that each seat can guarantee, with a mixed strategy and with a pure one."""
    payoffs, plans = sequence_form(whole_tree(RULES))
    for seat, own in enumerate((payoffs, -payoffs.T)):
        mixed, pure = (
            security_value(own, plans[seat], plans[1 - seat], integral) for integral in (0, 1)
        )
        print(f"seat {seat}: mixed {mixed:.4f}, pure at most {pure:.4f}")


def sequence_form(tree: Tree) -> tuple[Any, list[Any]]:
    """Return seat 0's payoff for each pair of move sequences, and each seat's constraints."""
    counts, firsts = [1, 1], dict[int, int]()
    plans: list[list[tuple[float, int, int]]] = [[(1, 0, 0)], [(1, 0, 0)]]
    payoffs, stack = [], [(1.0, [0, 0])]
    for node in tree.nodes:
        chance, latest = stack.pop()
        if isinstance(node, TerminalNode):
            payoffs.append((chance * (node.win_shares[0] - node.win_shares[1]), *latest))
        elif isinstance(node, ChanceNode):
            stack += [
                (chance * probability, latest) for probability in reversed(node.probabilities)
            ]
        else:
            seat, width = tree.info_sets[node].seat, len(tree.info_sets[node].actions)
            if node not in firsts:
                firsts[node], row = counts[seat], plans[seat][-1][1] + 1
                counts[seat] += width
                plans[seat].append((-1, row, latest[seat]))
                plans[seat] += [(1, row, move) for move in range(firsts[node], counts[seat])]
            for move in reversed(range(firsts[node], firsts[node] + width)):
                stack.append((chance, [latest[0], move] if seat else [move, latest[1]]))

    def matrix(entries: list[Any], shape: Any = None) -> Any:
        values, rows, columns = zip(*entries, strict=True)
        return sparse.csr_array((values, (rows, columns)), shape)

    return matrix(payoffs, tuple(counts)), [matrix(plan) for plan in plans]


def security_value(payoffs: Any, own: Any, other: Any, integral: int) -> float:
    """Return the most that a seat can guarantee, by the sequence-form linear program.

    See Koller, Megiddo and von Stengel (1994), "Fast Algorithms for Finding Randomized Strategies
    in Game Trees". With `integral` at 1 the plan is pure, and the result is an upper bound.
    """
    moves, values, scale = own.shape[1], other.shape[0], 1000
    root = np.arange(own.shape[0]) == 0
    constraints = [
        LinearConstraint(sparse.hstack([-scale * payoffs.T, other.T]), ub=0),
        LinearConstraint(sparse.hstack([own, sparse.csr_array((len(root), values))]), root, root),
    ]
    is_move = np.arange(moves + values) < moves
    result = milp(
        -1.0 * (np.arange(moves + values) == moves),
        constraints=constraints,
        integrality=integral * is_move,
        bounds=Bounds(np.where(is_move, 0, -np.inf), np.where(is_move, 1, np.inf)),
        options={"node_limit": 1},  # The bound holds wherever the search stops.
    )
    bound = result.mip_dual_bound if integral else result.fun
    assert bound is not None, result.message
    return -float(bound) / scale


def run_options(options: argparse.Namespace, name: str) -> dict[str, Any]:
    """Return the keywords for a run that resumes where it stopped."""
    return {"out": options.out / name, "resume": (options.out / name).exists(), "progress": False}


def exploit_agents(options: argparse.Namespace) -> None:
    """Print what trained exploiters gain against three agents, beside the exact figure.

    There is no penalty for an unfinished game, so that a learner plays for the reward alone.
    """
    training = {"steps": options.steps, "opponents": {"self": 3, "past": 1}, "stall_penalty": 0}
    config = {"rules": RULES.to_dict(), "training": training | {"evaluations": 1}}
    trained = train(config, **run_options(options, "trained")).checkpoint
    overrides = {"steps": options.steps}
    for name, agent in {"random": "random", "heuristic": "heuristic", "trained": trained}.items():
        run = run_options(options, f"exploit-{name}")
        # One of each kind. Only a network has weights to start from.
        run["exploiters"] = 3 if agent is trained else 2
        result = exploit(
            agent, RULES, training=overrides, games=100_000, search_games=0, workers=1, **run
        )
        exact = result.exact
        assert isinstance(exact, ExactExploitability), exact
        print(f"{name}: exact {exact.exploitability:.4f}, from {exact.samples} samples")
        for exploiter, response in result.responses.items():
            reward = response.reward
            picked = ", picked" if exploiter == result.best else ""
            print(
                f"  {exploiter}: {reward.value:.3f} ({interval_text(reward, '.3f')}){picked}",
                flush=True,
            )


def look_ahead(options: argparse.Namespace) -> None:
    """Print what the exploiter's search gains on top of the best trained response.

    With `--steps 1 --exploiters 1` it has next to no training to lean on.
    """
    overrides = {"steps": options.steps, "evaluations": 1}
    for name in options.targets:
        run = run_options(options, f"look-ahead-{name}-{options.steps}")
        run |= {"search_games": options.search_games, "exploiters": options.exploiters}
        result = exploit(name, RULES, training=overrides, workers=1, **run)
        assert isinstance(result.exact, ExactExploitability), result.exact
        print(f"{name}: exact {result.exact.exploitability:.4f}")
        for exploiter, response in result.responses.items():
            reward = response.reward
            print(f"  {exploiter}: {reward.value:.3f} ({interval_text(reward, '.3f')})", flush=True)


def make_search(game: Any, seat: int, seed: int) -> Any:
    """Make OpenSpiel's information set MCTS bot for one seat."""
    rng = np.random.RandomState(seed)
    rollouts = mcts.RandomRolloutEvaluator(1, rng)
    bot = ismcts.ISMCTSBot(game, rollouts, 1.0, 30, max_world_samples=5, random_state=rng)
    bot.set_resampler(lambda state, seat: state.resample_from_infostate(seat, rng.uniform))
    return bot


def search(options: argparse.Namespace) -> None:
    """Play that bot against `random`, in a game that is too large to solve."""
    agents = {"is-mcts": BotPlayer(make_search), "random": "random"}
    played = tournament(agents, SEARCHED, games=100, workers=1, **run_options(options, "search"))
    print(*(f"{name}: {rate}" for name, rate in played.rates.items()), sep="\n")


PARTS = {
    "solve": solve_miniature,
    "secrets": secrets,
    "mixing": mixing,
    "exploit": exploit_agents,
    "look-ahead": look_ahead,
    "search": search,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--save", type=Path)
    parser.add_argument("--steps", type=int, default=2_000_000, help="of each training")
    parser.add_argument("--search-games", type=int, default=4000)
    parser.add_argument("--exploiters", type=int, default=3, help="for look-ahead")
    parser.add_argument("--targets", nargs="+", default=["random", "heuristic", "expert"])
    parser.add_argument("--out", type=Path, default=Path("runs/miniature"))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part '{min(unknown)}'; choose from {', '.join(PARTS)}")
    for part in options.parts or PARTS:
        start = time.process_time()
        PARTS[part](options)
        print(f"{part} took {time.process_time() - start:.0f} CPU seconds", flush=True)
