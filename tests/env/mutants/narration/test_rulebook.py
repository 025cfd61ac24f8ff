"""The rulebook of an edition, against what the engine does under the same rules."""

import itertools
import re

import pytest

from mutant_env import Game, Rules, rules_text
from mutant_env.mutants import effect_words
from mutant_env.mutants.constants import CARD_NAMES
from mutant_env.mutants.narration import descriptions, relevance, rulebook, rulebook_views
from mutant_env.mutants.narration.card_faces import card_faces
from mutant_env.mutants.narration.effect_rules import effect_sentence
from mutant_env.mutants.narration.example_turn import example_turn
from mutant_env.mutants.narration.switch_rules import rulebook_sentence
from support import random_edition, walk

LOOT = {"name": "Loot", "when": "wall_falls", "do": "steal_fev"}


def sentences(rules):
    return [rule for section in rulebook.rulebook(rules).values() for rule in section]


def whole_text(rules):
    return " ".join(rulebook_views.paragraphs(rules, rulebook.Detail.TABLETOP).values())


@pytest.mark.parametrize("table", [{}, {"players": 5}, {"teams": "2v1"}, {"teams": "3v3"}])
def test_the_printed_game_has_no_mark_at_any_table(table):
    rules = Rules(**table)
    lines = [line for face in card_faces(rules) for line in face.lines]
    assert not any(rule.changed for rule in sentences(rules) + lines)
    assert rulebook_views.differences(rules) == []


@pytest.mark.parametrize(
    ("switch", "value", "heading"),
    [
        ("mutants_to_win", [3, 2, 3, 3], "Goal"),
        ("deck", [20, 9, 20], "Cards"),
        ("starting_hand", [0, 1, 1, 2], "Set-up"),
        ("starting_walls", 2, "Set-up"),
        ("walls_per_vat", [4, 3, 4, 4], "Vats"),
        ("rotate_start", True, "Turn"),
        ("hand_limit", [4, 4, 2, 4], "Draw"),
        ("draw_on_full_hand", True, "Draw"),
        ("beats", {"G": "GF"}, "Push"),
        ("reach", 1, "Push"),
        ("truce_rounds", 2, "Push"),
        ("max_pushes", 2, "Push"),
        ("patchable", "HF", "Patch"),
        ("patch_saves_fev", False, "Patch"),
        ("patch_stops_attacker", True, "Patch"),
        ("make_uses_all_fev", True, "Make"),
        ("visibility", "team", "Secrets"),
        ("finish_round", True, "End"),
        ("max_rounds", 30, "End"),
    ],
)
def test_a_changed_switch_is_marked_and_reaches_every_reader(switch, value, heading):
    rules = Rules(teams=[0, 0, 1, 1], **{switch: value})
    (difference,) = rulebook_views.differences(rules)
    assert difference in [rule.text for rule in rulebook.rulebook(rules)[heading] if rule.changed]
    assert difference in rulebook_views.rules_card(rules)[heading]
    assert difference in rules_text(rules)
    by_place = re.sub(r"the (\w+(, | and ))*\w+ players?", "", rulebook_sentence(rules, switch))
    assert by_place.endswith(re.split(r"seats? [\d, and]*\d", difference)[-1])


@pytest.mark.parametrize(
    ("switches", "absent"),
    [
        ({}, "team|effect|assist|than a full hand"),
        ({"teams": [0, 1]}, "team"),
        ({"teams": "2v2", "assisting": False}, "assist|add a card"),
        ({"mixing": False}, "mix"),
        ({"patchable": "none"}, "patch"),
        ({"deck": [9, 0, 9]}, "patch|Ghoul"),
        ({"beats": {"F": "none"}}, "patch"),
        ({"max_pushes": 0, "effects": [LOOT]}, "push|patch|beats|Loot"),
        ({"players": 3, "reach": 1}, "next to"),
        ({"walls_per_vat": 2}, "south|west"),
    ],
)
def test_a_rule_that_cannot_come_up_is_left_out(switches, absent):
    assert not re.search(absent, whole_text(Rules(**switches)), re.IGNORECASE)


@pytest.mark.parametrize(
    ("switches", "marked"),
    [
        ({"effects": [{"when": "make", "do": "draw"}]}, {"Make", "Effects"}),
        ({"starting_hand": 5}, {"Set-up"}),
        ({"starting_hand": 5, "mixing": False}, {"Set-up", "Turn"}),
    ],
)
def test_the_printed_discard_step_is_not_marked_where_it_comes_up(switches, marked):
    book = rulebook.rulebook(Rules(**switches))
    assert "Discard" in book
    assert {heading for heading in book if any(rule.changed for rule in book[heading])} == marked


def test_the_differences_name_what_is_taken_out_but_not_what_changes_nothing():
    assert len(rulebook_views.differences(Rules(teams="2v2", mixing=False, assisting=False))) == 2
    assert rulebook_views.differences(Rules(assisting=False, reach=1, visibility="team")) == []
    assert len(rulebook_views.differences(Rules(patching=False, patch_saves_fev=False))) == 1


def test_effects_that_differ_have_different_sentences():
    conditions = [{}, {"if": "behind"}, {"if": "ahead"}, {"seats": [1]}, {"count": 2}]
    conditions += [{"card": "H"}, {"wall": "H"}, {"wall": "GF"}]
    conditions += [{"who": who} for who in effect_words.WHO_NAMES]
    conditions += [{"phase": phase} for phase in effect_words.SKIPPABLE_PHASES]
    by_effect = {}
    for when, do, more in itertools.product(
        effect_words.WHEN_NAMES, effect_words.DO_NAMES, conditions
    ):
        try:
            rules = Rules(teams="2v2", effects=[{"when": when, "do": do, **more}])
        except ValueError:
            continue
        by_effect[rules.effects[0]] = effect_sentence(rules, rules.effects[0])
    assert len(set(by_effect.values())) == len(by_effect) > 400


@pytest.mark.parametrize("seed", range(40))
def test_what_happens_in_play_is_in_the_rulebook(seed):
    rules = random_edition(seed, players=2 + seed % 4)
    book = rulebook.rulebook(rules)
    listed = [rules.effects[effect.number - 1] for effect in rulebook.effect_list(rules)]
    # The effects that the rulebook leaves out must make no difference.
    by_the_book = Game(rules.model_copy(update={"effects": listed}), seed)
    for game, move in walk(rules, seed, limit=120):
        assert game.legal_moves() == by_the_book.legal_moves()
        assert game.position()["seats"] == by_the_book.position()["seats"]
        by_the_book.play(move)
        if move != "pass":
            assert game.position()["phase"].capitalize() in book
    text = whole_text(rules)
    assert not re.search(r"_|None|[\[{]|\b1 (card|wall|mutant)s|\b(\d), \2\b|  |\.\.", text)
    for paragraph in rulebook_views.rules_card(rules).values():
        assert all(part in text for part in paragraph.split(". "))


@pytest.mark.parametrize("seed", range(8))
def test_the_cards_say_what_the_engine_does(seed):
    beats = random_edition(seed).beats
    rules = Rules(beats=beats, patchable=["H", "GF", "HGF"][seed % 3])
    faces = {face.letter: [line.text for line in face.lines] for face in card_faces(rules)}
    for card, wall in itertools.product("HGF", repeat=2):
        seats = [{"hand": card}, {"hand": "G", "walls": f"{wall}---"}]
        game = Game.from_position(rules, {"phase": "push", "seats": seats})
        game.play(f"push {card} 1 n")
        fell = game.log()[0].fell
        assert (CARD_NAMES[wall] in faces[card][0]) == (CARD_NAMES[card] in faces[wall][1]) == fell
        if fell:
            offered = "patch" in game.legal_moves()
            assert offered == (wall in relevance.patchable_walls(rules))
            assert offered == bool(re.search(f"any|{CARD_NAMES[wall]}", "".join(faces["G"][2:])))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_the_example_turn_is_a_whole_turn_of_a_real_game(seed):
    rules = random_edition(seed, players=2 + seed, max_rounds=8)
    example = example_turn(rules)
    game = Game(rules, example.deal)
    for move in example.earlier_moves:
        game.play(move)
    assert game.position() == example.position
    turn = example.position["round"], example.position["turn"]
    for step in example.steps:
        position = game.position()
        assert (position["round"], position["turn"], position["phase"]) == (
            *turn,
            step.name.lower(),
        )
        game.play(step.move)
    assert game.over or (game.position()["round"], game.position()["turn"]) != turn


@pytest.mark.parametrize("when", effect_words.WHEN_NAMES)
def test_the_example_turn_shows_an_effect_of_any_event(when):
    example = example_turn(Rules(effects=[{"name": "Windfall", "when": when, "do": "draw"}]))
    assert "Windfall" in example.introduction + "".join(step.text for step in example.steps)


def test_the_example_turn_names_no_effect_that_is_left_out():
    late = {"name": "Too late", "when": "make", "do": "skip", "phase": "push"}
    feast = {"name": "Feast", "when": "make", "do": "draw"}
    text = " ".join(step.text for step in example_turn(Rules(effects=[late, feast])).steps)
    assert "Feast" in text
    assert "Too late" not in text


def test_rules_in_which_nobody_moves_have_no_example_turn():
    rules = Rules(mutants_to_win=1, effects=[{"when": "turn_starts", "do": "score"}])
    assert example_turn(rules) is None


@pytest.mark.parametrize("when", effect_words.WHEN_NAMES)
def test_an_effect_is_named_in_the_step_where_it_happens(when):
    rules = Rules(effects=[{"name": "Windfall", "when": when, "do": "draw"}])
    step = rulebook.rulebook(rules)[relevance.STEP_OF_EVENT[when].capitalize()]
    assert sum("Windfall (1)" in rule.text for rule in step) == 1


def test_a_patch_that_skips_the_place_step_is_an_exception_to_going_back():
    truce = {"name": "Truce", "when": "patch", "do": "skip", "phase": "place"}
    assert (
        "Truce" in rulebook_views.paragraphs(Rules(effects=[truce]), rulebook.Detail.FULL)["Patch"]
    )


@pytest.mark.parametrize("goals", [[7, 4], [1, 9]])
def test_the_example_of_being_behind_has_the_editions_goals(goals):
    catch_up = {"when": "turn_starts", "if": "behind", "do": "draw"}
    text = rulebook_views.rules_card(Rules(mutants_to_win=goals, effects=[catch_up]))["Effects"]
    assert sorted(map(int, re.findall(r"of (\d+)", text))) == sorted(goals)


def test_a_lost_card_has_a_proviso_only_after_an_effect_that_can_take_it():
    lose, discard = ({"when": "wall_falls", "do": do} for do in ("lose_card", "discard"))
    alone = rulebook.effect_list(Rules(effects=[lose]))[0].text
    assert rulebook.effect_list(Rules(effects=[lose, discard]))[0].text == alone
    assert rulebook.effect_list(Rules(effects=[discard, lose]))[1].text != alone


def test_the_example_turn_skips_no_push_that_was_already_used_up():
    dizzy = {"name": "Dizzy", "when": "mix", "do": "skip", "phase": "push"}
    steps = example_turn(Rules(max_pushes=1, max_rounds=20, effects=[dizzy])).steps
    assert any("Dizzy" in step.text for step in steps)
    assert not any(step.move.startswith("push") for step in steps)


@pytest.mark.parametrize(
    "switches",
    [
        {"finish_round": True, "tie_break": "play_on"},
        {"rotate_start": True, "max_rounds": 20, "visibility": "open"},
        {"patch_saves_fev": not Rules().patch_saves_fev},
        {"patch_stops_attacker": not Rules().patch_stops_attacker},
    ],
)
def test_the_reference_card_has_each_changed_rule_of_play(switches):
    rules = Rules(**switches)
    card = " ".join(rulebook_views.reference_card(rules).values())
    assert [text in card for text in rulebook_views.differences(rules)] == [True] * len(switches)


def test_a_mix_names_the_swapped_cards_only_to_those_who_see_them():
    swapped = set()
    for deal in range(6):
        game = Game(Rules(starting_hand=2), deal)
        game.play(next(move for move in game.legal_moves() if move.startswith("wall")))
        (wall,) = game.position()["seats"][0]["walls"].strip("-")
        for move in (move for move in game.legal_moves() if move.startswith("mix")):
            mixed = game.clone()
            mixed.play(move)
            own, other = (
                re.findall("Human|Ghoul|FEV", [*descriptions.narrate_game(mixed, seat)][1]["text"])
                for seat in (0, 1)
            )
            expected = [] if move[-1] == wall else [CARD_NAMES[wall], CARD_NAMES[move[-1]]]
            assert (own, other) == (expected, [])
            swapped.add(bool(expected))
    assert swapped == {True, False}


def test_the_reference_card_names_both_costs_of_a_mutant():
    make = rulebook_views.reference_card(Rules())["Make"]
    assert "a Human" in make
    assert "1 FEV" in make
