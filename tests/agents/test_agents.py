import numpy as np
import pytest

import mutant_agents
from mutant_env import Batch, Game, InputError, Rules
from mutant_experiments import tournament
from support import random_rules, sample

SCRIPTED = ["random", "builder", "raider", "heuristic"]
VAT = {"walls": "GGGG"}


def moves_played(name, position, rules=None, before=()):
    """The moves that the agent plays here, over many seeds."""
    game = Game.from_position(rules or Rules(), position)
    for move in before:
        game.play(move)
    rows = [np.tile(row, (200, 1)) for row in (game.observe(game.to_act), game.action_mask())]
    return {game.move(action) for action in mutant_agents.load(name, game.rules).act(*rows)}


@pytest.mark.slow
@pytest.mark.parametrize("name", SCRIPTED)
@pytest.mark.parametrize("seed", range(25))
def test_it_plays_legally_under_any_rules_and_each_row_alone(name, seed):
    rules = random_rules(seed)
    agent, other = mutant_agents.load(name, rules, 1), mutant_agents.load(name, rules, 2)
    batch, rng = Batch(rules, 16, seed), np.random.default_rng(seed)
    for step in range(200):
        inputs = batch.observations, batch.masks, batch.seeds()
        actions = agent.act(*inputs)
        assert batch.masks[np.arange(16), actions].all()
        assert (other.act(*(rows[9:2:-1] for rows in inputs)) == actions[9:2:-1]).all()
        batch.step(actions if step % 4 else sample(batch.masks, rng))


def test_without_seeds_it_follows_the_seed_it_was_loaded_with():
    batch = Batch(Rules(), 200)
    one, same, other = (
        mutant_agents.load("random", Rules(), seed).act(batch.observations, batch.masks).tolist()
        for seed in (1, 1, 2)
    )
    assert one == same != other


def test_random_is_uniform():
    masks = np.zeros((9000, 64), np.int8)
    masks[:, [0, 17, 63]] = 1
    actions = mutant_agents.load("random", Rules()).act(np.zeros((9000, 172)), masks)
    assert np.bincount(actions)[[0, 17, 63]] == pytest.approx([3000] * 3, abs=150)


def test_builder_pushes_only_for_a_sure_hit_or_to_clear_a_useless_hand():
    def pushes(hand, rules=None):
        position = {"phase": "push", "seats": [VAT | {"hand": hand}, {"walls": "GF--"}]}
        return moves_played("builder", position, rules)

    assert pushes("G") == pushes("GF") == {"pass"}
    assert pushes("HG") == {"push G 1 n", "push G 1 e"}
    assert pushes("G", Rules(visibility="open")) == {"push G 1 e"}


def test_raider_pushes_whenever_it_may_pay():
    position = {"phase": "push", "seats": [{"hand": "F"}, {"walls": "G---"}]}
    assert moves_played("raider", position) == {"push F 1 n"}
    assert moves_played("raider", position, Rules(visibility="open")) == {"pass"}


@pytest.mark.parametrize("name", SCRIPTED[1:])
def test_it_mixes_a_human_out_of_its_wall_to_win(name):
    seats = [{"hand": "G", "walls": "GGHG", "fev": 1, "mutants": 2}, VAT]
    assert moves_played(name, {"phase": "mix", "seats": seats}) == {"mix GGGG"}


def test_heuristic_counts_cards():
    def pushes(discards):
        seats = [VAT | {"hand": "HF"}, {"walls": "HHHH" if "G" in discards else "GGGG", "fev": 1}]
        return {
            m[:6]
            for m in moves_played(
                "heuristic", {"phase": "push", "discards": discards, "seats": seats}
            )
        }

    assert pushes("G" * 16) == {"push F"}
    assert pushes("H" * 19) == {"push H"}


def test_heuristic_remembers_a_wall_that_held():
    seats = [VAT | {"hand": "HG"}, {"hand": "GG", "walls": "FFGF", "fev": 1}]
    before = ["push G 1 s", *["pass"] * 6]
    assert moves_played("heuristic", {"phase": "push", "seats": seats}, before=before) == {
        "push H 1 s"
    }


def test_heuristic_varies_its_mix():
    assert (
        len(
            moves_played(
                "heuristic", {"phase": "mix", "seats": [{"hand": "HF", "walls": "GH--"}, {}]}
            )
        )
        > 1
    )


def test_heuristic_helps_a_teammate():
    rules = Rules(teams="2v2", visibility="open")
    seats = [{"hand": "H"}, {"walls": "FFFF", "fev": 2}, {"hand": "GF"}, {}]
    assert moves_played("heuristic", {"phase": "push", "seats": seats}, rules, ["push H 1 n"]) == {
        "assist G"
    }
    seats = [{"hand": "H"}, {}, VAT | {"fev": 1}, {}]
    assert moves_played("heuristic", {"phase": "make", "seats": seats}, rules) == {"make 2"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("opponent", "floor"), [("random", 0.95), ("builder", 0.5), ("raider", 0.5)]
)
def test_heuristic_beats_the_other_scripted_agents(opponent, floor, tmp_path):
    standings = tournament(["heuristic", opponent], games=10_000, workers=1, out=tmp_path)
    assert standings.rates["heuristic"].low > floor


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda o, m, s: (o[0], m[0], None), r"array\[None\]"),
        (lambda o, m, s: (o[:, 1:], m, s), r"shape \(rows, 172\)"),
        (lambda o, m, s: (o, m[:, 1:], s), r"shape \(rows, 64\)"),
        (lambda o, m, s: (o[1:], m, s), "2 observations.*3 masks"),
        (lambda o, m, s: (o * np.nan, m, s), "is nan"),
        (lambda o, m, s: (o * 1e9, m, s), "outside 0 to"),
        (lambda o, m, s: (o, m * 0, s), "at least one legal action"),
        (lambda o, m, s: (o, m * 2, s), "zeros and ones"),
        (lambda o, m, s: (o, m, s[1:]), "seeds.*shape"),
        (lambda o, m, s: (o.astype(str), m, s), "must be numbers"),
    ],
)
def test_bad_arrays_never_reach_compiled_code(change, cause):
    batch = Batch(Rules(), 3)
    with pytest.raises(InputError, match=cause):
        mutant_agents.load("heuristic", Rules()).act(
            *change(batch.observations, batch.masks, batch.seeds())
        )


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("heuristc", "'heuristc'.*'heuristic'"),
        ("heuristic-v9", "'heuristic-v9'.*'heuristic-v1'"),
        ("runs/nowhere", "runs/nowhere.*no such file"),
        ("no_such_module:make", "import.*'no_such_module'"),
        ("mutant_env:RandomAgnt", "'mutant_env'.*'RandomAgnt'"),
        ("builtins:object", r"'builtins:object'.*act\("),
    ],
)
def test_a_bad_name_says_what_to_use(spec, cause):
    with pytest.raises(InputError, match=cause):
        mutant_agents.load(spec, Rules())


def test_a_factory_gets_the_rules():
    assert mutant_agents.load("mutant_env:RandomAgent", Rules(players=3)).rules.players == 3


def test_heuristic_does_not_sit_on_its_only_card():
    games = [mutant_agents.play_game(["heuristic"] * 2, Rules(hand_limit=1), n) for n in range(20)]
    assert all(game.winners for game in games)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("serch:500", "search"),
        ("Expret:256", "expert"),
        ("practise", "practised"),
        ("practised:16", "practised"),
    ],
)
def test_a_mistyped_name_gets_the_right_one_suggested(typed, meant):
    with pytest.raises(InputError, match=f"unknown agent '{typed}'; did you mean '{meant}'"):
        mutant_agents.load(typed, Rules())
