"""What the log, the narration, `view.text` and the renderings say of effects."""

import re

import pytest

import mutant_agents
from mutant_env import Game, IllegalMoveError, Player, Rules, View
from mutant_env.mutants import effect_words
from mutant_env.mutants.effect_text import effect_name, effect_names
from mutant_env.mutants.narration import descriptions
from mutant_env.mutants.narration.scenes import replay_scenes
from support import random_edition, walk

# Seat 0 fells seat 1's north wall. Seat 1's other cards, and the deck, are all Ghouls.
SEATS = [{"hand": "F"}, {"hand": "GG", "walls": "HGGG", "fev": 3, "mutants": 1}, {}]


def after_push(*effects, **switches):
    effects = [{"when": "wall_falls"} | effect for effect in effects]
    rules = Rules(players=3, deck=[1, 20, 4], effects=effects, **{"patching": False} | switches)
    game = Game.from_position(rules, {"phase": "push", "seats": SEATS})
    game.play("push F 1 n")
    return game


def told(game, seat):
    *_, scene = descriptions.narrate_game(game, seat)
    return scene


@pytest.mark.parametrize(
    ("effect", "facts", "knowers"),
    [
        ({"do": "draw", "count": 2}, ["seat 0", "2"], [0]),
        ({"do": "discard", "who": "other"}, ["seat 1"], [0, 1, 2]),
        ({"do": "steal_card"}, ["seat 0", "seat 1's hand"], [0, 1]),
        ({"do": "steal_fev", "count": 9}, ["seat 0", "3 FEV", "seat 1's vat"], []),
        ({"do": "spill", "who": "other", "count": 2}, ["2 FEV", "seat 1's vat"], []),
        ({"do": "build", "count": 2}, ["seat 0", "north", "east"], [0]),
        ({"do": "reveal", "who": "other", "count": 2}, ["seat 1", "east", "south"], [0, 1, 2]),
        ({"do": "score", "count": 2}, ["seat 0", "2 mutants"], []),
        ({"do": "lose_mutant", "who": "other", "count": 2}, ["seat 1", "1 mutant"], []),
        ({"do": "lose_card"}, ["seat 0", "FEV"], []),
        ({"do": "skip", "phase": "make"}, ["seat 0", "make"], []),
    ],
    ids=lambda value: value["do"] if isinstance(value, dict) else "",
)
def test_an_effect_is_told_under_its_name_with_its_cards_for_those_who_saw_them(
    effect, facts, knowers
):
    game = after_push({"name": "Surprise"} | effect)
    for seat in range(3):
        (entry,) = [entry for entry in game.log(seat) if entry.effect]
        (sentence,) = told(game, seat)["effects"]
        assert sentence in told(game, seat)["text"]
        assert sentence in told(game, seat)["done"]
        assert str(entry) in game.render(seat)
        for text in (str(entry), sentence):
            assert text.startswith("Surprise")
            assert ("Ghoul" in text) == (seat in knowers)
        assert all(fact in str(entry) for fact in facts)
        assert f"seat {seat}" not in sentence


def test_every_action_has_a_default_name_of_its_own():
    names = {effect_name(None, action, "mix") for action in effect_words.DO_NAMES}
    assert len(names) == len(effect_words.DO_NAMES)
    game = after_push({"do": "steal_fev"})
    assert str(game.log()[-1]).startswith(effect_names(game.rules)[0])


def test_a_theft_is_told_before_the_spill_and_a_patchs_effect_after_it():
    text = told(after_push({"name": "Loot", "do": "steal_fev"}), 2)["text"]
    assert re.search("fell.*Loot.*1 FEV.*2 FEV spilled", text)
    reward = {"name": "Reward", "when": "patch", "do": "draw"}
    game = after_push(reward, patching=True, patch_saves_fev=False)
    game.play("patch")
    assert re.search("patched.*3 FEV spilled from seat 1.*Reward", told(game, 2)["text"])


def test_a_wall_that_is_rebuilt_at_once_fell_and_spilled_nothing():
    scene = told(after_push({"do": "build", "who": "other"}), 2)
    assert scene["turned_up"]["fell"]
    assert "spill" not in scene["text"]


def test_a_picture_shows_the_last_effects_and_keeps_its_size():
    game = after_push(*[{"name": "W" * 60, "do": "draw", "who": "everyone"}] * 4)
    same_table = Game.from_position(game.rules, game.position())
    assert game.picture().shape == same_table.picture().shape
    assert game.picture().shape[0] % 16 == 0
    assert (game.picture() != same_table.picture()).any()


def test_a_reader_of_every_text_hears_of_each_effect_once():
    views = []

    class Reader(Player):
        def choose(self, view):
            views.append(view)
            return view.random.choice(view.legal_moves)

    effects = [{"name": "Gift", "when": when, "do": "draw"} for when in ("turn_starts", "mix")]
    rules = Rules(max_rounds=6, effects=effects)
    game = mutant_agents.play_game([Reader, "random"], rules, deal=1)
    happened = [entry for entry in views[-1].history if entry.effect]
    assert sum(view.text.count("Gift:") for view in views) == len(happened) > 10
    moves = [entry.move for entry in game.log(open_cards=True) if entry.move]
    scenes = replay_scenes(Game(rules, 1), moves, 1)
    assert "Gift" in scenes[0]["text"]
    in_replay = sum(scene["text"].count("Gift:") for scene in scenes)
    assert in_replay == len(game.log()) - game.decisions


@pytest.mark.parametrize("seed", range(12))
def test_any_edition_is_narrated_move_by_move(seed):
    rules = random_edition(seed, players=2 + seed % 3)
    game = Game(rules, seed)
    for game, _ in walk(rules, seed, limit=40):
        view = View(rules, game, game.to_act, 0)
        assert len(re.findall(r"^\d+\. ", view.text, re.MULTILINE)) == len(view.legal_moves)
    scenes = list(descriptions.narrate_game(game, 0))
    assert [scene["moves"] for scene in scenes] == list(range(1, game.decisions + 1))
    assert not any(scene["quiet"] and scene["effects"] for scene in scenes)
    assert list(descriptions.narrate_game(game, 0, 17)) == scenes[17:]


def test_the_texts_follow_each_seats_own_counts():
    rules = Rules(mutants_to_win=[5, 7], hand_limit=[6, 8], walls_per_vat=[2, 3])
    game = Game.from_position(rules, {"seats": [{"hand": "F", "walls": "G---"}, {"hand": "H"}]})
    own, other = View(rules, game, 0, 0).text.split("Seat 1 (")
    assert re.search("of 5.*east empty[^,].*", own, re.DOTALL)
    assert re.search("of 7.*south empty[^,].*1 more wall", other, re.DOTALL)
    rows = [line.lstrip(">").split() for line in game.render().splitlines()[-2:]]
    assert rows == [list("0G-0056F"), list("1---0078H")]


@pytest.mark.parametrize(
    ("move", "cause"),
    [("push H 2 n", "reach"), ("push H 1 w", "2 slots"), ("make 0", "skips the make")],
)
def test_an_illegal_move_is_explained_by_the_editions_rule(move, cause):
    ferment = {"when": "load", "do": "skip", "phase": "make"}
    rules = Rules(players=4, reach=1, walls_per_vat=[1, 2, 4, 4], effects=[ferment])
    seats = [{"hand": "HF", "walls": "G---"}, {"walls": "GG--"}, {"walls": "G---"}, {}]
    game = Game.from_position(rules, {"seats": seats})
    game.play("load 0")
    game.play("pass")
    with pytest.raises(IllegalMoveError, match=cause):
        game.play(move)


def test_a_picture_shows_no_boxes_for_the_letters_of_a_name():
    def picture(name):
        return after_push({"name": name, "do": "draw"}).picture().tobytes()

    # Two rows of boxes would look the same.
    assert picture("Добыча") != picture("Грабёж")
    assert picture("掠夺") == picture("Effect 1")
