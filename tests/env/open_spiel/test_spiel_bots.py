import copy
import pickle

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import evaluate_bots, ismcts, mcts

import mutant_agents
from mutant_env import Game, InputError, Player, RecurrentAgent, Rules
from mutant_env.agent_api.player import GameSession
from mutant_env.mutants.extensive.information_states import information_state
from mutant_env.open_spiel import AgentBot, BotPlayer, PolicyPlayer, load_game
from mutant_experiments import tournament

SHORT = Rules(mutants_to_win=1, walls_per_vat=2, max_rounds=8)


def bot(agent, rules=SHORT):
    return AgentBot(mutant_agents.load(agent, rules))


def play(bots, seed, rules=SHORT):
    state = load_game(rules).new_initial_state()
    return evaluate_bots.evaluate_bots(state, bots, np.random.RandomState(seed)), state


@pytest.mark.slow
def test_our_agents_play_as_bots_in_the_compiled_loop():
    game, bots = load_game(SHORT), [pyspiel.make_uniform_random_bot(0, 0), bot("heuristic")]
    rewards = [pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)[1] for seed in range(40)]
    assert np.mean(rewards) > 0.4


def test_a_player_gets_its_own_view_with_the_whole_past():
    views = []

    class Watcher(Player):
        def choose(self, view):
            views.append((self, view.seat, view.position, view.history, view.events))
            return view.legal_moves[-1]

    _, state = play([bot("random"), bot(Watcher)], seed=0)
    assert len(views) > 2
    for player, seat, position, log, events in views:
        assert (player, seat) == (views[0][0], 1)
        assert set(position["deck"]) == {"?"}
        assert log == state.node.log(1)[: len(log)] != []
        assert state.information_state_string(1).startswith(information_state(events, 1, 2))


def test_a_memory_lasts_for_one_game_even_without_a_restart():
    counts = []

    class Counting(RecurrentAgent):
        def blank_memory(self):
            return np.zeros(1)

        def choose_in(self, context, observations, masks, seeds):
            counts[-1].append(int(context.memory[0, 0]))
            context.memory[...] += 1
            return masks.argmax(axis=1)

    counting = bot(Counting)
    for _ in range(2):
        counts.append([])
        state = load_game(SHORT).new_initial_state()
        while not state.is_terminal():
            state.apply_action(counting.step(state) if state.current_player() == 0 else 0)
    assert counts == [list(range(8))] * 2


def test_a_policy_is_not_handed_the_true_state():
    states_given = []

    class Peeking(policy.UniformRandomPolicy):
        def action_probabilities(self, state, player_id=None):
            states_given.append((state.information_state_string(), state.history()))
            return super().action_probabilities(state, player_id)

    rules = Rules()
    agent = mutant_agents.load(PolicyPlayer(Peeking(load_game(rules))), rules)
    for secret in ({"hand": "H"}, {"hand": "F"}):
        game = Game.from_position(rules, {"seats": [{"hand": "HG"}, secret]})
        GameSession(rules, game, deal=0).ask(agent)
    assert states_given[0] == states_given[1]
    assert states_given[0][0] == information_state(game.history(0), 0, 2)


@pytest.mark.slow
def test_policies_and_bots_enter_tournaments_on_any_workers(tmp_path):
    rules = Rules(mutants_to_win=1, starting_walls=4, max_rounds=2)
    agents = [
        PolicyPlayer(policy.UniformRandomPolicy(load_game(rules))),
        BotPlayer(lambda game, seat, seed: pyspiel.make_uniform_random_bot(seat, seed)),
    ]
    for workers in (1, 2):
        tournament(agents, rules, games=12, workers=workers, out=tmp_path / str(workers))
    assert (tmp_path / "1/games.csv").read_text() == (tmp_path / "2/games.csv").read_text()


def test_mistakes_are_named():
    class Illegal:
        def action_probabilities(self, state):
            return {1: 1.0}

    start = load_game(SHORT).new_initial_state()
    for attempt, cause in [
        (lambda: AgentBot("heuristic"), "mutant_agents.load"),
        (lambda: bot("random").step(start), "seat"),
        (lambda: play([bot("random", Rules(players=3))] * 2, 0), "3 players.*2"),
        (lambda: PolicyPlayer("uniform"), "action_probabilities"),
        (lambda: BotPlayer(pyspiel.make_uniform_random_bot(0, 0)), "function"),
        (lambda: mutant_agents.play_game([PolicyPlayer(Illegal())] * 2), "probabilities.*legal"),
    ]:
        with pytest.raises(InputError, match=cause):
            attempt()


def make_ismcts(game, seat, seed):
    rng = np.random.RandomState(seed)
    search_bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 1.0, 20, 4, rng)
    search_bot.set_resampler(lambda state, seat: state.resample_from_infostate(seat, rng.uniform))
    return search_bot


@pytest.mark.slow
def test_information_set_search_beats_random(tmp_path):
    vat = {"walls_per_vat": 1, "starting_walls": 1, "starting_hand": 4, "hand_limit": 5}
    rules = Rules(**vat, mutants_to_win=1, max_rounds=2, mixing=False, max_pushes=1)
    agents = {"search": BotPlayer(make_ismcts), "random": "random"}
    rates = tournament(agents, rules, games=60, workers=1, out=tmp_path / "run").rates
    assert rates["search"].low > rates["random"].high


def test_a_copied_bot_continues_identically():
    state = load_game(Rules(starting_hand=5, hand_limit=6)).new_initial_state()
    bot = AgentBot(mutant_agents.load("random", state.get_game().rules), seed=3)
    copies = []
    for step in range(20):
        while state.is_chance_node():
            state.apply_action(state.legal_actions()[step % len(state.legal_actions())])
        if step == 5:
            copies = [copy.deepcopy(bot), pickle.loads(pickle.dumps(bot))]
        action = bot.step(state)
        assert [clone.step(state) for clone in copies] == [action] * len(copies)
        state.apply_action(action)
