import copy
import pickle
import random
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import generate_playthrough
from open_spiel.python.algorithms.outcome_sampling_mccfr import OutcomeSamplingSolver
from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation

from mutant_env import Game, IllegalMoveError, InputError, Rules, RulesError, wasteland
from mutant_env.mutants.events import PRINTED_EVENT_KINDS
from mutant_env.mutants.extensive.nodes import Node
from mutant_env.mutants.extensive.tree import whole_tree
from mutant_env.open_spiel import load_game
from mutant_env.open_spiel.observers import max_history_length
from support import random_rules


def state_after_random_moves(game, moves, seed=0):
    state, rng = game.new_initial_state(), random.Random(seed)
    while not state.is_terminal() and (state.is_chance_node() or state.move_number() < moves):
        state.apply_action(rng.choice(state.legal_actions()))
    return state


@pytest.mark.parametrize("table", [{"players": 2}, {"players": 3}, {"teams": "2v2"}], ids=str)
@pytest.mark.parametrize(
    "switches",
    [{"max_rounds": 12}, {"max_rounds": 5, "mutants_to_win": 1, "starting_walls": 4, "deck": 9}],
    ids=["printed", "short"],
)
def test_random_sim_test_passes(table, switches):
    game = pyspiel.load_game("mutants", table | switches)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


@pytest.mark.parametrize("seed", range(25))
def test_any_rules_survive_as_a_string(seed):
    rules = random_rules(seed)
    game = pyspiel.load_game(str(load_game(rules)))
    assert game.rules.to_dict() | {"teams": None} == rules.to_dict() | {"teams": None}
    assert game.rules.sides == rules.sides
    assert game.rules.to_dict().keys() <= game.get_type().parameter_specification.keys()


def test_lists_are_text():
    lists = {"deck_by_kind": "9, 8, 7", "starting_walls_by_seat": "0 1 2", "teams": "0 1 1"}
    expected = Rules(deck=[9, 8, 7], starting_walls=[0, 1, 2], teams=[0, 1, 1])
    assert pyspiel.load_game("mutants", lists).rules == expected


@pytest.mark.parametrize(
    ("parameters", "error", "cause"),
    [
        ({"players": 1}, RulesError, "players.*2"),
        ({"players": 2, "teams": "2v2"}, RulesError, "teams.*4.*players.*2"),
        ({"teams": "many"}, RulesError, "teams.*2v2"),
        ({"deck": 9, "deck_by_kind": "9 9 9"}, RulesError, "deck .*deck_by_kind"),
        ({"deck_by_kind": "9 9"}, RulesError, "deck.*2"),
        ({"starting_walls_by_seat": "0 x"}, RulesError, "starting_walls.*x"),
        ({"max_pushes": -2}, RulesError, "max_pushes"),
        ({"player": 3}, pyspiel.SpielError, "Unknown parameter 'player'"),
        ({"mixing": "no"}, pyspiel.SpielError, "Wrong type for parameter mixing"),
    ],
)
def test_bad_parameters_are_named(parameters, error, cause):
    with pytest.raises(error, match=cause):
        pyspiel.load_game("mutants", parameters)


def test_wasteland_is_refused():
    with pytest.raises(RulesError, match="the card game"):
        load_game(wasteland.Rules())


def test_copies_of_a_state_are_independent():
    game = load_game(Rules(players=3))
    state = state_after_random_moves(game, 40)
    before = str(state), state.history(), state.information_state_string(1)
    text = pyspiel.serialize_game_and_state(game, state)
    copies = state.clone(), copy.deepcopy(state), pickle.loads(pickle.dumps(state))
    for other in (*copies, pyspiel.deserialize_game_and_state(text)[1]):
        assert (str(other), other.history(), other.information_state_string(1)) == before
        other.apply_action(0)
        assert str(other) != before[0]
    assert (str(state), state.history(), state.information_state_string(1)) == before
    assert pickle.loads(pickle.dumps(game)).rules == game.rules


def test_an_illegal_action_changes_nothing():
    state = state_after_random_moves(load_game(Rules()), 0)
    history = state.history()
    for action in (1, 999):
        with pytest.raises(IllegalMoveError):
            state.apply_action(action)
    assert state.history() == history


def test_no_string_or_tensor_of_a_state_leaks_a_secret():
    game = load_game(Rules(starting_walls=[0, 2]))

    def readings(secret, seat):
        state = game.new_initial_state()
        for action in [0, 1, *secret, 0, 0]:
            state.apply_action(action)
        state.apply_action(secret[0])  # Seat 1 draws.
        readers = state.information_state_string, state.observation_string, state.observation_tensor
        return [read(seat) for read in (*readers, state.information_state_tensor)]

    assert readings([0, 0, 0], 0) == readings([2, 1, 2], 0)
    assert all(a != b for a, b in zip(readings([0, 0, 0], 1), readings([2, 1, 2], 1), strict=True))


def test_a_resampled_state_is_a_whole_game_with_the_same_information_state():
    game = load_game(Rules(teams="2v2"))
    state = state_after_random_moves(game, 80)
    for seat in range(4):
        other = state.resample_from_infostate(seat, pyspiel.UniformProbabilitySampler(seat, 0, 1))
        replayed = game.new_initial_state()
        for action in other.history():
            replayed.apply_action_with_legality_check(action)
        assert str(replayed) == str(other) != str(state)
        assert replayed.information_state_string(seat) == state.information_state_string(seat)


def test_the_winner_is_paid():
    game = load_game(Rules(mutants_to_win=1, starting_walls=[4, 0, 0], players=3, mixing=False))
    state = game.new_initial_state()
    for move in [*(f"draw {card}" for card in "HFGGGGGG"), "load 0", "make 0"]:
        assert state.returns() == [0, 0, 0]
        state.apply_action(state.string_to_action(move))
    assert state.returns() == pytest.approx([1, -0.5, -0.5])


def test_the_reinforcement_learning_loop_runs():
    env = rl_environment.Environment("mutants", players=3, max_rounds=3)
    step = env.reset()
    while not step.last():
        seat = step.observations["current_player"]
        assert len(step.observations["info_state"][seat]) == env.observation_spec()["info_state"][0]
        step = env.step(step.observations["legal_actions"][seat][-1:])
    assert step.rewards == [0, 0, 0]


@pytest.mark.parametrize("private_info", ["ALL_PLAYERS", "NONE"])
def test_an_unsupported_observer_is_none(private_info):
    cards = getattr(pyspiel.PrivateInfoType, private_info)
    observation_type = pyspiel.IIGObservationType(perfect_recall=False, private_info=cards)
    assert make_observation(load_game(Rules()), observation_type) is None


def test_a_playthrough_is_generated():
    text = generate_playthrough.playthrough("mutants(max_rounds=2)", None, seed=0)
    assert "InformationStateTensor(1)" in text
    assert "IsTerminal() = True" in text


@pytest.mark.parametrize("seed", range(5))
def test_rules_survive_loading_by_name_as_in_shimmy(seed):
    game = load_game(random_rules(seed))
    name = game.get_type().short_name
    assert str(pyspiel.load_game(name)) == str(game)
    assert str(pyspiel.load_game(name, game.get_parameters())) == str(game)
    changed = pyspiel.load_game(name, {"max_rounds": 7}).rules
    assert (changed.max_rounds, changed.deck) == (7, game.rules.deck)


def test_the_plain_name_is_the_printed_game():
    game = pyspiel.load_game("mutants")
    assert (game.rules, game.get_type().short_name) == (Rules(), "mutants")
    assert pyspiel.load_game("mutants_short(max_rounds=500)").rules == Rules()


@pytest.mark.parametrize("table", [{}, {"teams": "2v2"}, {"players": 16}], ids=str)
def test_outcome_sampling_stays_finite_on_the_short_game(table):
    solver = OutcomeSamplingSolver(pyspiel.load_game("mutants_short", table))
    solver.iteration()
    assert len(solver._infostates) > 40
    assert all(np.isfinite(sums).all() for sums in solver._infostates.values())


def states_of_a_random_game(game, seed):
    state, rng = game.new_initial_state(), random.Random(seed)
    while not state.is_terminal():
        yield state
        state.apply_action(rng.choice(state.legal_actions()))
    yield state


@pytest.mark.parametrize(
    "rules",
    [
        Rules(deck=[2, 1, 2], walls_per_vat=1, starting_walls=1, starting_hand=0, max_rounds=2),
        Rules(teams="2v1", starting_walls=1, max_rounds=2),
    ],
)
def test_tensors_tell_apart_exactly_what_information_states_do(rules):
    """Fewer tensors than texts would be imperfect recall, and more would be a leak."""
    game, pairs = load_game(rules), []
    observer = make_observation(game, INFO_STATE_OBS_TYPE)
    for seed in range(60):
        for state in states_of_a_random_game(game, seed):
            for seat in range(rules.players):
                observer.set_from(state, seat)
                pairs.append((observer.string_from(state, seat), hash(observer.tensor.tobytes())))
    texts, tensors = map(set, zip(*pairs, strict=True))
    assert len(texts) == len(tensors) == len(set(pairs)) > 200


@pytest.mark.parametrize("table", [{}, {"players": 3}, {"players": 4}, {"teams": "2v2"}], ids=str)
def test_the_short_games_tensor_holds_every_event(table):
    game = pyspiel.load_game("mutants_short", table)
    *_, state = states_of_a_random_game(game, 0)
    observer = make_observation(game, INFO_STATE_OBS_TYPE)
    observer.set_from(state, 1)
    kinds = observer.dict["events"][:, : len(PRINTED_EVENT_KINDS)].nonzero()[1] + 1
    assert kinds[::-1].tolist() == state.node.history(1)[:, 0].tolist()


@pytest.mark.parametrize("seed", range(25))
def test_no_history_is_longer_than_its_bound(seed):
    rules = Rules.parse(random_rules(seed).to_dict() | {"max_rounds": 1 + seed % 6})
    game, rng = Game(rules, seed), random.Random(seed)
    while not game.over:
        moves = game.legal_moves()
        game.play(rng.choice([move for move in moves if move.startswith("push")] or moves))
    assert len(game.history(0)) <= max_history_length(rules)


def test_a_long_games_tensor_holds_the_latest_events_and_no_secret():
    state = state_after_random_moves(load_game(Rules()), 80)
    other = state.resample_from_infostate(0, pyspiel.UniformProbabilitySampler(0, 0, 1))
    assert other.information_state_tensor(0) == state.information_state_tensor(0)
    assert other.information_state_tensor(1) != state.information_state_tensor(1)
    observer = make_observation(state.get_game(), INFO_STATE_OBS_TYPE)
    observer.set_from(state, 0)
    kinds = observer.dict["events"][:, : len(PRINTED_EVENT_KINDS)].argmax(axis=1) + 1
    assert kinds[::-1].tolist() == state.node.history(0)[-32:, 0].tolist()


def test_a_network_that_is_sized_as_in_deep_cfr_gets_inputs():
    game = pyspiel.load_game("mutants")
    width = len(game.new_initial_state().information_state_tensor(0))
    assert game.get_type().provides_information_state_tensor
    assert width == game.information_state_tensor_size()
    inputs = np.array(
        [state_after_random_moves(game, moves).information_state_tensor() for moves in (5, 9, 30)]
    )
    assert inputs.shape == (3, width)
    assert np.linalg.matrix_rank(inputs) == 3


@pytest.mark.slow
def test_without_the_extra_the_import_names_it():
    code = "import sys; sys.modules['pyspiel'] = None; import mutant_agents.tabular; print('fine')"
    command = [sys.executable, "-c", f"{code}; import mutant_env.open_spiel"]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.stdout == "fine\n"
    assert 'pip install ".[open-spiel]"' in process.stderr


def test_python_exits_cleanly_while_the_games_are_registered():
    program = "import sys, mutant_env.open_spiel.game as game; sys.kept = game"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_an_editions_switches_pass_through_a_games_string():
    rules = Rules(
        players=4, beats={"H": "", "G": "HF"}, patchable="", reach=1, hand_limit=[1, 2, 3, 4]
    )
    game = pyspiel.load_game(str(load_game(rules)))
    assert game.rules == rules
    pyspiel.random_sim_test(load_game(rules.model_copy(update={"max_rounds": 8})), 2, False, False)


def test_effects_are_refused_by_name_wherever_the_tree_is_used():
    rules = Rules(max_rounds=9, effects=[{"name": "Loot", "when": "wall_falls", "do": "steal_fev"}])
    for use in (load_game, Node, whole_tree):
        with pytest.raises((InputError, RulesError), match="effect 1, 'Loot'"):
            use(rules)
