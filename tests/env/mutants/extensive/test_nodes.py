"""Explicit chance plays the engine's game, and information states tell all that was seen."""

import random
from collections import Counter

import pytest
from scipy.stats import chisquare

from mutant_env import EVENT_KINDS, Game, IllegalMoveError, Rules
from mutant_env.mutants.extensive.chance import OUTCOME_TEXTS
from mutant_env.mutants.extensive.information_states import information_state
from mutant_env.mutants.extensive.nodes import Node
from support import random_move, random_rules


def outcomes(*texts):
    return [OUTCOME_TEXTS.index(text) for text in texts]


def deal_outcomes(game):
    cards = "".join(seat["hand"] + seat["walls"].strip("-") for seat in game.position()["seats"])
    return outcomes(*(f"draw {card}" for card in cards))


def play_with_outcomes(game, move):
    """Play the move, and return its action followed by chance's outcomes."""
    before, action = game.position(), game.action(move)
    game.play(move)
    after, texts = game.position(), []
    if move.startswith("mix"):
        texts.append("order " + after["seats"][before["to_act"]]["walls"].replace("-", ""))
    if before["deck"]:
        texts += [f"draw {card}" for card in Counter(before["deck"]) - Counter(after["deck"])]
    elif (last := game.history(after["turn"])[-1])[0] == EVENT_KINDS.index("draw") + 1:
        texts.append("draw " + "HGF"[last[3] - 1])
    return [action, *outcomes(*texts)]


@pytest.mark.parametrize("seed", range(15))
def test_nodes_follow_a_real_game(seed):
    rules = random_rules(seed, players=2 + seed % 4, max_rounds=8)
    game, rng = Game(rules, seed), random.Random(seed)
    node = Node.from_actions(rules, deal_outcomes(game))
    while not game.over:
        assert (node.to_act, node.game.position()) == (game.to_act, game.position())
        assert (node.game.observe(game.to_act) == game.observe(game.to_act)).all()
        for action in play_with_outcomes(game, random_move(game, rng)):
            node = node.child(action)
    assert node.over
    for seat in range(rules.players):
        assert node.history(seat).tolist() == game.history(seat).tolist()
        assert node.log(seat) == game.log(seat)
        text = information_state(game.history(seat), seat, rules.players)
        assert node.information_state(seat) == text


def chance_sequences(node):
    """The probability of each run of outcomes that follows."""
    if not node.chance_probs:
        return {(): 1.0}
    return {
        (outcome, *rest): probability * rest_probability
        for outcome, probability in node.chance_probs.items()
        for rest, rest_probability in chance_sequences(node.child(outcome)).items()
    }


def assert_agree(counts, distribution):
    assert counts.keys() == distribution.keys()
    expected = [counts.total() * distribution[key] for key in counts]
    assert chisquare(list(counts.values()), expected).pvalue > 1e-4


def test_the_deal_has_the_distribution_of_the_engine():
    rules, distribution = (
        Rules(deck=[4, 2, 3], starting_hand=[1, 0], starting_walls=[0, 1]),
        Counter(),
    )
    for dealt, probability in chance_sequences(Node(rules)).items():
        distribution[tuple(deal_outcomes(Node.from_actions(rules, dealt).game))] += probability
    assert_agree(
        Counter(tuple(deal_outcomes(Game(rules, seed))) for seed in range(3000)), distribution
    )


def test_a_mix_and_the_draw_after_it_have_the_distribution_of_the_engine():
    rules = Rules(deck=[4, 2, 6], starting_hand=0, starting_walls=[4, 0], max_pushes=0)
    node = Node.from_actions(rules, outcomes(*(f"draw {card}" for card in "FHHGF"))).child(0)
    position = node.game.position()
    games = (Game.from_position(rules, position, seed) for seed in range(2000))
    counts = Counter(tuple(play_with_outcomes(game, "mix HHGF")[1:]) for game in games)
    assert len(counts) == 12 * 3
    assert_agree(counts, chance_sequences(node.child(node.game.action("mix HHGF"))))


def test_an_empty_deck_draws_from_the_discards():
    cards = {"deck": [2, 1, 2], "starting_hand": [2, 0], "starting_walls": [0, 1]}
    rules = Rules(**cards, hand_limit=3, walls_per_vat=1, mixing=False)
    node = Node.from_actions(rules, outcomes(*(f"draw {card}" for card in "HHGF")))
    for move in ["pass", "push H 1 n", "draw F", "pass"]:
        node = node.child(outcomes(move)[0] if node.chance_probs else node.game.action(move))
    assert node.chance_probs == {outcomes("draw H")[0]: 1.0}


def test_an_impossible_outcome_is_refused():
    with pytest.raises(IllegalMoveError, match=r"\[0, 2\].*1"):
        Node(Rules(deck=[9, 0, 9])).child(1)


def sample_chance(node, rng):
    while node.chance_probs:
        node = node.child(rng.choices(list(node.chance_probs), node.chance_probs.values())[0])
    return node


@pytest.mark.slow
def test_games_that_differ_in_secret_have_one_information_state():
    """And only those: the log, which is written apart, says which games look alike."""
    phases = set()
    for seed in range(30):
        fixed = {"players": 2 + seed % 3, "max_rounds": 4, "starting_hand": 1 + seed % 2}
        rules, rng = random_rules(seed, **fixed), random.Random(seed)
        seat = rng.randrange(rules.players)
        node = sample_chance(Node(rules), rng)
        others = [sample_chance(Node(rules), rng) for _ in range(30)]
        comparisons = [
            (other, other.game.position(seat) == node.game.position(seat)) for other in others
        ]
        while True:
            for other, alike in comparisons:
                assert (other.information_state(seat) == node.information_state(seat)) == alike
            candidates = [other for other, alike in comparisons if alike]
            if any(candidate.game.position() != node.game.position() for candidate in candidates):
                phases.add(node.game.position()["phase"])
            if node.over:
                break
            move, candidates = random_move(node.game, rng), [node, *candidates]
            kind, node = move.split()[0], sample_chance(node.child(node.game.action(move)), rng)
            comparisons = []
            for candidate in rng.choices(candidates, k=8):
                moves = [
                    legal_move
                    for legal_move in candidate.game.legal_moves()
                    if legal_move.startswith(kind)
                ]
                if moves:
                    chosen = move if move in moves and rng.random() < 0.7 else rng.choice(moves)
                    other = sample_chance(candidate.child(candidate.game.action(chosen)), rng)
                    comparisons.append((other, other.game.log(seat) == node.game.log(seat)))
    assert phases >= {"place", "mix", "push", "assist", "patch", "make", "discard", "over"}


@pytest.mark.slow
def test_information_states_have_perfect_recall():
    """All histories in one agree on the seat's earlier states and moves, and on what is legal."""
    rules = Rules(deck=2, starting_hand=0, starting_walls=[1, 0], walls_per_vat=2, max_rounds=2)
    pasts, sizes, rng = {}, Counter(), random.Random(0)
    for _ in range(1000):
        node, past = sample_chance(Node(rules), rng), [(), ()]
        while (seat := node.to_act) is not None:
            text, action = node.information_state(seat), rng.choice(node.legal_actions())
            known = past[seat], node.legal_actions(), node.game.observe(seat).tobytes()
            assert pasts.setdefault(text, known) == known
            sizes[text, tuple(node.actions())] = len(past[seat])
            past[seat] += ((text, action),)
            node = sample_chance(node.child(action), rng)
    # Late states were reached by several histories.
    late = Counter(text for (text, _), moves in sizes.items() if moves >= 3)
    assert sum(count > 1 for count in late.values()) > 100
