"""Solves the small games, and measures the figures of docs/exploitability.md and open-spiel.md.

    python benchmarks/miniature.py [solve] [agents] [secrets] [mixing] [--game NAME]
    python benchmarks/miniature.py [walls] [exploit] [look-ahead] [search]

Without a part it runs them all. `solve --save FILE` writes the solution as a table.
"""

import argparse
import functools
import itertools
import re
import time
from pathlib import Path
from typing import Any

import numpy as np
from open_spiel.python.algorithms import ismcts, mcts
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from mutant_agents.tabular import SOLVED_GAMES, TabularAgent
from mutant_env import Rules
from mutant_env.mutants.extensive.nodes import Node
from mutant_env.mutants.extensive.position_graph import Peek
from mutant_env.mutants.extensive.sequence_form import EMPTY, SequenceForm, Strategy, sequence_form
from mutant_env.mutants.extensive.tree import Tree
from mutant_env.mutants.moves import move_texts
from mutant_env.open_spiel import BotPlayer
from mutant_env.solving import solve, whole_tree
from mutant_experiments import exploit, tournament, train
from mutant_experiments.config.rule_files import read_rule_file
from mutant_experiments.reports.formatting import interval_text
from mutant_experiments.studies.exact import ExactExploitability, exact_exploitability

RULE_FILES = Path(__file__).parents[1] / "configs/rules"
GAMES = {
    name: Rules.parse(read_rule_file(RULE_FILES / f"{name}.yaml", []).rules)
    for name in SOLVED_GAMES
}
RULES = GAMES["miniature"]
SEARCHED = Rules(mutants_to_win=1, walls_per_vat=2, max_rounds=12)
# A saved solution drops the moves that are rarer than this, which are left from early iterations.
RAREST_MOVE = 0.002


@functools.cache
def tree_of(game: str) -> Tree:
    """Build a game's tree, and print its size."""
    start = time.process_time()
    tree = whole_tree(GAMES[game])
    size = f"{len(tree.nodes):,} nodes, {len(tree.info_sets):,} information states"
    print(f"{game}: {size}, built in {time.process_time() - start:.1f} CPU seconds")
    return tree


def solve_game(options: argparse.Namespace) -> None:
    """Solve a game, and print its value and the solution's exploitability."""
    tree = tree_of(options.game)
    start = time.process_time()
    result = solve(tree, target=options.target)
    print(f"{result.iterations} iterations in {time.process_time() - start:.1f} CPU seconds")
    agent = compact_agent(tree, result.strategy)
    exact = exact_exploitability(agent, tree)
    print(f"value {result.value:.4f}, exploitability as a table {exact.exploitability:.5f}")
    if options.save:
        agent.save(options.save)


def compact_agent(tree: Tree, strategy: Strategy) -> TabularAgent:
    """Make a table without the rarest moves, and without the states that its play never reaches."""
    form = sequence_form(tree)
    policy = form.policy(strategy)
    policy = form.normalized(np.where(policy < RAREST_MOVE, 0, policy))
    rows = TabularAgent.of(tree, form.strategy(policy)).table.items()
    reached = form.plan(policy)[form.parents] > 0
    return TabularAgent(tree.rules, dict(itertools.compress(rows, reached)))


def measure_agents(options: argparse.Namespace) -> None:
    """Print the exploitability of some agents, and the time of a call once the arrays are made."""
    tree = tree_of(options.game)
    for name in ("random", "expert-v1", "expert-v2", "mutant_agents.tabular:solution"):
        exact_exploitability(name, tree)
        start = time.process_time()
        exact = exact_exploitability(name, tree)
        print(f"{name}: {exact.exploitability:.4f}, in {time.process_time() - start:.3f} s")


def secrets(options: argparse.Namespace) -> None:
    """Print the value of the game if one seat always sees the other's wall."""

    def peek_by(peeker: int) -> Peek:
        def peek(node: Node, seat: int) -> str:
            assert node.game
            return node.game.position()["seats"][1 - seat]["walls"] if seat == peeker else ""

        return peek

    for peeker in (0, 1):
        tree = whole_tree(GAMES[options.game], peek=peek_by(peeker))
        print(f"seat {peeker} sees, and gets {security_value(tree, peeker):.4f}")


def mixing(options: argparse.Namespace) -> None:
    """Print the most that each seat can guarantee, with a mixed strategy and with a pure one."""
    tree = tree_of(options.game)
    for seat in (0, 1):
        mixed, pure = (security_value(tree, seat, pure=pure) for pure in (False, True))
        print(f"seat {seat}: mixed {mixed:.4f}, pure at most {pure:.4f}")


def walls(options: argparse.Namespace) -> None:
    """Print what seat 1 can guarantee in Two walls, if it may not push one of the walls."""
    tree = tree_of("two-walls")
    starts, texts = sequence_form(tree).starts, move_texts(1, 2)
    situations = {
        "whenever seat 0 has laid its second wall": r"seat 1; .*0 wall 0 -\?--.*",
        "with two FEV behind a Human wall": (
            r"seat 1; .*; 1 draw F; 1 walls H---; 0 wall 0 -\?--; 0 pass push; 1 draw F; [^;]*"
        ),
    }
    for situation, pattern in situations.items():
        for slot in "ne":
            forbidden = [
                start + place
                for start, info_set in zip(starts, tree.info_sets, strict=True)
                if re.fullmatch(pattern, info_set.text)
                for place, action in enumerate(info_set.actions)
                if re.fullmatch(f"push . 0 {slot}", texts[action])
            ]
            print(f"never {slot} {situation}: {security_value(tree, 1, forbidden=forbidden):.4f}")


def plan_constraints(form: SequenceForm, seat: int) -> Any:
    """Return the matrix that takes a seat's plan to 1 for the empty sequence, and 0 elsewhere.

    Each further row says that an information set's sequences add up to the one that leads there.
    """
    sets = np.concatenate([level.info_sets for level in form.levels[seat]])
    sequences = np.concatenate([level.sequences for level in form.levels[seat]])
    set_rows = 1 + np.arange(len(sets))
    rows = np.concatenate([[0], np.repeat(set_rows, form.widths[sets]), set_rows])
    columns = np.concatenate([[EMPTY], sequences, form.parents[sets]])
    values = np.repeat([1.0, -1.0], [1 + len(sequences), len(sets)])
    return sparse.csr_array((values, (rows, columns)), (1 + len(sets), form.size))


def security_value(tree: Tree, seat: int, pure: bool = False, forbidden: Any = ()) -> float:
    """Return the most that a seat can guarantee, by the sequence-form linear program.

    See Koller, Megiddo and von Stengel (1994), "Fast Algorithms for Finding Randomized Strategies
    in Game Trees".

    Args:
        tree: A game for two.
        seat: The seat whose reward is meant.
        pure: Whether it must play a pure strategy. The result is then an upper bound.
        forbidden: Sequences that it may not play.
    """
    form = sequence_form(tree)
    leaves = form.leaf_sequences[1 - seat], form.leaf_sequences[seat]
    payoffs = sparse.csr_array((form.rewards[seat], leaves), (form.size, form.size))
    own, other = plan_constraints(form, seat), plan_constraints(form, 1 - seat)
    moves, values, scale = form.size, other.shape[0], 1000
    root = np.arange(own.shape[0]) == 0
    constraints = [
        LinearConstraint(sparse.hstack([-scale * payoffs, other.T]), ub=0),
        LinearConstraint(sparse.hstack([own, sparse.csr_array((len(root), values))]), root, root),
    ]
    is_move = np.arange(moves + values) < moves
    highest = np.where(is_move, 1, np.inf)
    highest[list(forbidden)] = 0
    result = milp(
        -1.0 * (np.arange(moves + values) == moves),
        constraints=constraints,
        integrality=is_move.astype(int) if pure else None,
        bounds=Bounds(np.where(is_move, 0, -np.inf), highest),
        options={"node_limit": 1},  # The bound holds wherever the search stops.
    )
    bound = result.mip_dual_bound if pure else result.fun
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
        run |= {"exploiters": 4 if agent is trained else 3, "earlier": False}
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
    "solve": solve_game,
    "agents": measure_agents,
    "secrets": secrets,
    "mixing": mixing,
    "walls": walls,
    "exploit": exploit_agents,
    "look-ahead": look_ahead,
    "search": search,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--game", choices=SOLVED_GAMES, default="miniature")
    parser.add_argument("--target", type=float, default=0.0001, help="for solve")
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
