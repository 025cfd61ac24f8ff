import itertools

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import best_response

from mutant_env import InputError, Rules, wasteland
from mutant_env.mutants.extensive.position_graph import TerminalNode, TooLargeError
from mutant_env.mutants.extensive.tree import ChanceNode
from mutant_env.open_spiel import best_rewards, best_win_rates, load_game, solve, whole_tree
from mutant_env.step_result import rewards_from_win_shares

SMALL = {"walls_per_vat": 1, "starting_walls": 1, "starting_hand": 0, "mutants_to_win": 1}
TINY = Rules(**SMALL, deck=[2, 1, 2], max_rounds=2, mixing=False, max_pushes=1, patching=False)


@pytest.fixture(scope="module")
def tree():
    return whole_tree(TINY)


def uniform_strategy(tree):
    return [[1 / len(info_set.actions)] * len(info_set.actions) for info_set in tree.info_sets]


@pytest.mark.slow
def test_the_short_tree_gives_what_open_spiel_finds_in_the_whole_game():
    rules = TINY.model_copy(update={"deck": [2, 0, 2]})
    game, tree = load_game(rules), whole_tree(rules)
    responses = (
        best_response.BestResponsePolicy(game, seat, policy.UniformRandomPolicy(game))
        for seat in (0, 1)
    )
    expected = [response.value(game.new_initial_state()) for response in responses]
    assert best_rewards(tree, uniform_strategy(tree)) == pytest.approx(expected)


def open_spiel_best_rewards(tree, strategy):
    """Have OpenSpiel's compiled best response work on the tree, written in Gambit's format."""
    counters = [itertools.count(1) for _ in range(tree.rules.players)]
    numbers = [next(counters[info_set.seat]) for info_set in tree.info_sets]

    def line(node):
        if isinstance(node, TerminalNode):
            rewards = rewards_from_win_shares(np.array(node.win_shares)).tolist()
            return f't "" 1 "" {{ {" ".join(map(repr, rewards))} }}'
        if isinstance(node, ChanceNode):
            outcomes = (f'"{index}" {share!r}' for index, share in enumerate(node.probabilities))
            return f'c "" 1 "" {{ {" ".join(outcomes)} }} 0'
        seat, _, actions, _ = tree.info_sets[node]
        names = " ".join(f'"{index}"' for index in range(len(actions)))
        return f'p "" {seat + 1} {numbers[node]} "" {{ {names} }} 0'

    seats = range(tree.rules.players)
    names = " ".join(f'"{seat}"' for seat in seats)
    lines = [f'EFG 2 R "mutants" {{ {names} }}', *map(line, tree.nodes)]
    game = pyspiel.load_efg_game("\n".join(lines) + "\n")
    table = {
        f"{info_set.seat}-{info_set.seat}-{number}-": list(enumerate(row))
        for info_set, number, row in zip(tree.info_sets, numbers, strategy, strict=True)
    }
    responses = (pyspiel.TabularBestResponse(game, seat, table) for seat in seats)
    return [response.value_from_state(game.new_initial_state()) for response in responses]


THREE = Rules(
    **SMALL | {"starting_hand": [1, 1, 0]}, deck=[3, 0, 4], max_rounds=1, mixing=False, players=3
)


@pytest.mark.parametrize("rules", [TINY.model_copy(update={"patching": True}), THREE], ids="23")
def test_the_best_response_agrees_with_open_spiels_to_six_places(rules):
    tree, rng = whole_tree(rules), np.random.default_rng(0)
    strategy = [rng.dirichlet([0.5] * len(actions)).tolist() for _, _, actions, _ in tree.info_sets]
    expected = open_spiel_best_rewards(tree, strategy)
    assert max(expected) > 0.05
    assert best_rewards(tree, strategy) == pytest.approx(expected, abs=1e-7)


def test_a_solution_holds_each_seat_to_the_value(tree):
    solution = solve(tree, target=0.002)
    assert solution.exploitability < 0.002 < sum(best_rewards(tree, uniform_strategy(tree))) / 2
    assert best_rewards(tree, solution.strategy) == pytest.approx(
        [solution.value, -solution.value], abs=0.004
    )
    assert solve(tree, iterations=1).exploitability > 0.01


def test_the_best_win_rate_of_a_race_is_the_chance_of_the_cards():
    """Seat 0 has a vat and one turn, so it wins if its two cards are an H and an F."""
    race = SMALL | {"starting_hand": [1, 0], "starting_walls": [1, 0], "players": 2}
    tree = whole_tree(Rules(**race, deck=[2, 1, 3], max_rounds=1, mixing=False))
    assert best_win_rates(tree, uniform_strategy(tree)) == pytest.approx([2 * 2 / 6 * 3 / 5, 0])


def test_rules_in_which_nothing_matters_are_solved():
    tree = whole_tree(Rules(max_rounds=1, starting_hand=0))
    assert (len(tree.nodes), solve(tree).exploitability, best_rewards(tree, [])) == (1, 0, [0, 0])


def test_each_example_is_a_history_of_its_information_state(tree):
    for info_set, node in zip(tree.info_sets, tree.examples(), strict=True):
        assert node.information_state(info_set.seat) == info_set.text
        assert (node.to_act, node.legal_actions()) == (info_set.seat, info_set.actions)


STALLING = Rules(**SMALL, hand_limit=1, mixing=False, max_pushes=0, max_rounds=10**6)


@pytest.mark.parametrize(
    "rules", [Rules(), Rules(players=16), STALLING, wasteland.Rules()], ids=range(4)
)
def test_large_rules_are_refused(rules):
    with pytest.raises(TooLargeError):
        whole_tree(rules)


def test_the_limit_is_that_of_the_tree(tree):
    assert whole_tree(TINY, limit=len(tree.nodes)).nodes == tree.nodes
    with pytest.raises(TooLargeError, match=f"{len(tree.nodes) - 1:,} nodes"):
        whole_tree(TINY, limit=len(tree.nodes) - 1)


def test_bad_arguments_are_named(tree):
    with pytest.raises(InputError, match="target"):
        solve(tree, target=0)
    with pytest.raises(InputError, match=r"strategy.*choice"):
        best_rewards(tree, [])
    with pytest.raises(InputError, match="probabilities"):
        best_rewards(tree, [[1.0] * len(info_set.actions) for info_set in tree.info_sets])
