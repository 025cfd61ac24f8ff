"""Reading the policies of agents that have a memory or read the history."""

import numpy as np
import pytest

import mutant_agents
from mutant_agents.networks.agent import sample_actions
from mutant_env import Batch, InputError, Player, RecurrentAgent, Rules
from mutant_env.mutants.extensive.decisions import decisions_of
from mutant_env.mutants.extensive.information_states import information_state
from mutant_env.mutants.extensive.sequence_form import sequence_form
from mutant_env.mutants.extensive.tree import whole_tree
from mutant_experiments.evaluation.tree_policies import exact_policy, sample_policy
from mutant_experiments.studies.exact import exact_exploitability

VAT = {"walls_per_vat": 1, "starting_walls": 1, "starting_hand": 0, "mutants_to_win": 1}
RULES = Rules(**VAT, deck=[2, 1, 2], max_rounds=2, mixing=False, max_pushes=1, patching=False)
# A hand of two equal cards must discard one. The agent is asked, although it has no choice.
DISCARDS = RULES.model_copy(
    update={"deck": [4, 0, 2], "starting_hand": 1, "hand_limit": 1, "draw_on_full_hand": True}
)


@pytest.fixture(scope="module")
def tree():
    return whole_tree(RULES)


class Remembers(RecurrentAgent):
    """Its probabilities depend on all that it is given, now and at every earlier decision."""

    history = 3

    def blank_memory(self):
        return np.ones(1)

    def probabilities_in(self, context, observations, masks):
        inputs = observations.astype(float).sum(axis=1) + context.history.sum(axis=(1, 2))
        context.memory[:, 0] += np.sin(inputs + context.seats + 2 * context.starts)
        weights = masks * (1.1 + np.sin(context.memory * np.arange(1, 1 + masks.shape[1])))
        return weights / weights.sum(axis=1, keepdims=True)

    def choose_in(self, context, observations, masks, seeds):
        self.latest = self.probabilities_in(context, observations, masks)
        return sample_actions(self.latest, masks, seeds)


def test_a_recurrent_policy_is_the_one_that_it_plays_in_real_games():
    tree, agent = whole_tree(DISCARDS), Remembers(DISCARDS)
    assert decisions_of(tree).by_info_set.shape[1] > 1
    strategy = sequence_form(tree).strategy(exact_policy(agent, "agent", tree))
    read = {info_set.text: row for info_set, row in zip(tree.info_sets, strategy, strict=True)}
    batch, compared = Batch(DISCARDS, 200, skip_forced=True, history=64), 0
    for _ in range(8):
        actions = batch.ask(agent)
        for row, history in enumerate(batch.history()):
            if expected := read.get(information_state(history, batch.to_act[row], 2)):
                assert agent.latest[row, batch.masks[row] == 1] == pytest.approx(expected)
                compared += 1
        batch.step(actions)
    assert compared > 500


class Moody(RecurrentAgent):
    """Tosses a coin once a game, and then always plays its first action or always its last."""

    def blank_memory(self):
        return np.zeros(1)

    def choose_in(self, context, observations, masks, seeds):
        context.memory[context.starts, 0] = seeds[context.starts] % 2
        last = (masks * np.arange(masks.shape[1])).argmax(axis=1)
        return np.where(context.memory[:, 0], last, masks.argmax(axis=1))


class MoodyPlayer(Player):
    def __init__(self):
        self.coins = []

    def choose(self, view):
        self.coins.append(view.random.integers(2))
        return int(view.mask.nonzero()[0][-self.coins[0]])


@pytest.mark.parametrize("moody", [Moody, MoodyPlayer])
def test_a_sampled_memory_keeps_its_own_random_draws(moody, tree):
    form, agent = sequence_form(tree), mutant_agents.load(moody, RULES)
    is_first, is_last = np.zeros((2, form.size))
    is_first[form.starts] = is_last[form.starts + form.widths - 1] = 1
    mixture = form.plan(form.normalized(is_first)) + form.plan(form.normalized(is_last))
    counts = sample_policy(agent, "moody", tree, 16, np.random.default_rng(0)).counts.sum(axis=0)
    assert (counts[1:] > 0).tolist() == (mixture[1:] > 0).tolist()


class Alternates(RecurrentAgent):
    """Plays its last action twice and then its first, over and over."""

    def blank_memory(self):
        return np.zeros(1)

    def choose_in(self, context, observations, masks, seeds):
        context.memory[:] += 1
        last = (masks * np.arange(masks.shape[1])).argmax(axis=1)
        return np.where(context.memory[:, 0] % 3, last, masks.argmax(axis=1))


class AlternatesPlayer(Player):
    decisions = 0

    def choose(self, view):
        self.decisions += 1
        return int(view.mask.nonzero()[0][-1 if self.decisions % 3 else 0])


def test_a_deterministic_memory_gives_an_exact_figure_in_either_form(tree):
    result = exact_exploitability(Alternates, tree, samples=2)
    assert result == exact_exploitability(AlternatesPlayer, tree, seed=1, samples=2)
    assert (result.samples, result.lower_estimate) == (0, result.exploitability)
    assert result.exploitability > 0.05


def test_the_two_estimates_of_a_noisy_policy_lie_on_either_side_of_the_truth(tree):
    class Sampled(RecurrentAgent):
        def choose_in(self, context, observations, masks, seeds):
            return sample_actions(masks / masks.sum(axis=1, keepdims=True), masks, seeds)

    results = [exact_exploitability(Sampled, tree, seed, samples=4) for seed in range(40)]
    low, high = np.mean([(run.lower_estimate, run.exploitability) for run in results], axis=0)
    assert low < exact_exploitability("random", tree).exploitability < high


def test_illegal_answers_and_too_few_samples_are_refused(tree):
    class Illegal(Remembers):
        def probabilities_in(self, context, observations, masks):
            return np.ones(masks.shape) / masks.shape[1]

    with pytest.raises(InputError, match="legal"):
        exact_exploitability(Illegal, tree)
    with pytest.raises(InputError, match="samples"):
        exact_exploitability(Moody, tree, samples=1)
