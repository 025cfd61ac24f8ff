"""The review of a game. No test depends on the exact moves of `expert`."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import mutant_agents
from browsing import fits_the_screen, in_view
from mutant_env import Game, InputError, Rules, wasteland
from mutant_env.mutants.constants import CARD_LETTERS
from mutant_env.mutants.narration.descriptions import describe_move
from mutant_env.mutants.state import STATE
from mutant_env.mutants.vat import pack_walls
from mutant_experiments import Replay, replay
from mutant_experiments.runs.saved_games import ForfeitNote
from mutant_experiments.ui.reviews import move_evaluation
from mutant_experiments.ui.reviews import review as review_module
from mutant_experiments.ui.reviews.curve import Curve, GameTrace, win_curve
from mutant_experiments.ui.reviews.move_evaluation import Evaluation, Mistake
from mutant_experiments.ui.reviews.notes import SeatStory
from mutant_experiments.ui.reviews.reasons import why_better
from mutant_experiments.ui.reviews.review import Review

pytestmark = pytest.mark.slow
# In deal 6, the network of expert-v1 thinks better of seat 0 after a mistake than before.
BAD_LOAD = 62
MISJUDGED = [
    "wall H 0",
    "mix H",
    "wall H 1",
    "pass",
    "pass",
    "wall F 0",
    "mix HF",
    "pass",
    "wall H 1",
    "mix HG",
    "pass",
    "wall G 0",
    "mix HGF",
    "pass",
    "wall H 1",
    "mix HHG",
    "pass",
    "wall F 0",
    "mix HGFF",
    "pass",
    "pass",
    "mix HHG",
    "push G 0 n",
    "wall G 1",
    "mix HGGG",
    "pass",
    "wall H 0",
    "mix HHGF",
    "pass",
    "load 1",
    "mix HGGG",
    "pass",
    "make 1",
    "load 0",
    "mix HGFF",
    "pass",
    "make 0",
    "pass",
    "mix HHGG",
    "push G 0 e",
    "pass",
    "mix HHGG",
    "push G 0 n",
    "wall H 0",
    "mix HHGF",
    "pass",
    "mix HHGG",
    "pass",
    "pass",
    "mix HHHG",
    "pass",
    "load 1",
    "mix HGGG",
    "pass",
    "make 1",
    "load 0",
    "mix HHHG",
    "pass",
    "make 0",
    "pass",
    "mix HGGG",
    "pass",
    "load 0",
    "mix HHHG",
    "pass",
    "mix GGGG",
    "push H 0 s",
    "pass",
    "mix HGGG",
    "push G 0 w",
    "wall H 0",
    "mix HHHH",
    "load 1",
    "mix GGGG",
    "pass",
    "make 1",
]


def run_review(game, deal, seat=0):
    review = Review(Replay(game, deal, []), seat)
    progress = list(review.run())
    assert progress == sorted(progress)
    assert progress[-1] == 1
    return review


def play_moves(deal, moves, rules=None):
    game = Game(rules, deal)
    for move in moves:
        game.play(move)
    return game


def moves_played_by(names, deal, rules=None):
    return Replay(mutant_agents.play_game(names, rules, deal), deal, names).moves


@pytest.mark.parametrize("rules", [Rules(mutants_to_win=1), Rules(teams="2v2", mutants_to_win=1)])
def test_passing_up_the_winning_mutant_comes_first(rules):
    *moves, last = moves_played_by(["builder"] * rules.players, 0, rules)
    seat = play_moves(0, moves, rules).to_act
    review = run_review(play_moves(0, [*moves, "pass"], rules), 0, seat)
    first = review.to_dict()["mistakes"][0]
    assert (first["moves"], first["better"]["kind"]) == (len(moves), last.split()[0])
    assert review.mistakes[len(moves)].missed_win


def test_random_moves_are_faulted_and_experts_own_hardly_ever():
    def count(agent, deals):
        games = {deal: mutant_agents.play_game([agent, "heuristic"], deal=deal) for deal in deals}
        reviews = [run_review(game, deal) for deal, game in games.items()]
        return sum(len(r.mistakes) for r in reviews) / sum(r.choices for r in reviews)

    assert count("expert", range(4)) < 0.03 < 0.06 < count("random", range(2))


def test_games_that_looked_alike_to_a_seat_are_judged_alike():
    """So no verdict can rest on a hidden card, or on how the move turned out."""

    def opening(deal):
        game = Game(Rules(), deal)
        while game.position()["round"] < 4:
            game.play("pass" if game.to_act == 0 else game.legal_moves()[-1] if lays(game) else 0)
        return game

    def lays(game):
        return game.position()["phase"] == "place"

    seen = {}
    for deal in range(1000):
        game = opening(deal)
        twin_deal, twin = seen.setdefault(game.history(0).tobytes(), (deal, game))
        if twin.position()["seats"] != game.position()["seats"]:
            break
    one, other = run_review(game, deal).to_dict(), run_review(twin, twin_deal).to_dict()
    assert deal != twin_deal
    assert one["mistakes"]
    assert one == other


def test_the_curve_ends_at_the_result_and_a_fall_that_was_no_mistake_is_bad_luck():
    setbacks = 0
    for deal in range(3):
        game = mutant_agents.play_game(["expert", "expert"], deal=deal)
        review = run_review(game, deal, 1 - game.winners[0])
        data = review.to_dict()
        assert (len(data["chances"]), data["chances"][-1]) == (game.decisions + 1, 0)
        for note in data["setbacks"]:
            before, after = data["chances"][note["moves"] - 1 : note["moves"] + 1]
            assert (note["before"] <= before, note["after"]) == (True, after)
            assert note["points"] == pytest.approx(100 * (note["before"] - after), abs=0.7)
            assert note["moves"] - 1 not in review.mistakes
            setbacks += 1
    assert setbacks


def test_the_curve_falls_at_each_named_mistake_by_the_points_of_its_note():
    lost = {deal: mutant_agents.play_game(["raider", "expert-v1"], deal=deal) for deal in (0, 1)}
    named = {}
    for deal, game in (lost | {6: play_moves(6, MISJUDGED)}).items():
        data, log = run_review(game, deal).to_dict(), game.log(0)
        named[deal] = [note["moves"] for note in data["mistakes"]]
        for note in data["mistakes"]:
            before, next_move = data["chances"][note["moves"] : note["moves"] + 2]
            assert note["after"] < note["before"] == before
            assert note["points"] == pytest.approx(100 * (before - note["after"]), abs=0.7)
            assert next_move < before
            assert next_move == note["after"] or log[note["moves"]].turned_up
    assert len(named[0]) >= 3
    assert BAD_LOAD in named[6]


@pytest.mark.parametrize(("version", "rises"), [("expert-v1", True), ("expert-v2", False)])
def test_only_the_first_experts_chance_to_win_rises_at_a_bad_move(version, rises):
    expert = mutant_agents.load(version, Rules())
    before, after = (
        expert.win_chances(play_moves(6, MISJUDGED[:moves]).observe(0)[None])[0, 0]
        for moves in (BAD_LOAD, BAD_LOAD + 1)
    )
    assert (after > before) == rises


def test_a_mistake_that_luck_made_up_for_is_counted_and_not_named():
    review = Review(Replay(play_moves(6, MISJUDGED), 6, []), 1)
    push = MISJUDGED.index("push G 0 n")  # The wall falls, and seat 1 chooses again.
    review.evaluations[push] = Evaluation(0.4, 1, 0.1, Mistake(0, False, {}))
    for then, named in ((0.35, [push]), (0.6, [])):
        review.evaluations[push + 1] = Evaluation(then, 1)
        data = review.to_dict()
        assert [note["moves"] for note in data["mistakes"]] == named
        assert ("1 clear" in data["verdict"], "Luck" in data["verdict"]) == (True, not named)


def test_the_choices_of_a_turn_share_one_estimate_which_only_costs_and_news_change():
    # Two choices, a rival's mix, a rival's mutant, a third choice and the end.
    own, news = [True, True, False, False, False, True], [False] * 3 + [True, False, False]
    trace = GameTrace([0.9, 0.1, 0.5, 0.5, 0.2, 0.9, 0], own, news, over=True)
    evaluations = {
        0: Evaluation(0.6, 300, 0.1),
        1: Evaluation(0.7, 100, 0.15),
        5: Evaluation(0.3, 1),
    }
    # The second choice implies 0.8 at the start, and has a quarter of the weight.
    assert win_curve(trace, evaluations).chances == pytest.approx(
        [0.65, 0.55, 0.4, 0.4, 1 / 7, 0.3, 0]
    )
    evaluations[1] = Evaluation(1, 100, 0.6, can_win=True)
    assert win_curve(trace, evaluations).chances[:3] == pytest.approx([1, 1, 0.4])


def test_a_setback_names_a_cause_and_never_a_pass_a_mix_or_a_wall_that_was_laid(monkeypatch):
    monkeypatch.setattr(review_module, "_MIN_SETBACK", 0.001)
    monkeypatch.setattr(review_module, "_MAX_SETBACKS", 1000)
    game = mutant_agents.play_game(["raider", "expert-v1"], deal=1)
    notes = Review(Replay(game, 1, []), 0).to_dict()["setbacks"]
    assert {note["title"] for note in notes} == {"Bad luck", "Setback"}
    for note in notes:
        assert re.search("drew|held|fell|loaded|mutant|patched", note["text"])
        assert not re.search("mix|did not|passed|laid", note["text"])


@pytest.mark.parametrize(
    ("seat", "played", "better", "reason"),
    [
        ({"walls": "GGG-"}, "pass", "wall H 0", "finishes"),
        ({"walls": "GGG-", "hand": "H"}, "wall H 0", "pass", "only card"),
        ({"walls": "GGG-"}, "wall H 0", "pass", "^$"),
        ({}, "pass", "load 0", "empty"),
        ({}, "load 0", "pass", "spill"),
        ({"fev": 1}, "pass", "make 0", "scores"),
        ({"fev": 1}, "mix HGGG", "mix GGGG", "Human"),
        ({}, "mix GGGF", "pass", "FEV"),
        ({}, "mix HGGG", "pass", "^$"),
        ({}, "push H 1 n", "pass", "20%.*loses"),
        ({}, "push H 1 n", "push F 1 n", "70%.*20%"),
        ({}, "pass", "push F 1 n", "70%.*2 FEV"),
    ],
)
def test_a_reason_is_given_only_where_the_position_shows_one(seat, played, better, reason):
    rules = Rules()
    position = Game(rules).position(0)
    position["seats"][0] |= {"hand": "HF", "walls": "GGGG"} | seat
    position["seats"][1]["fev"] = 2
    moves = (describe_move(rules, move, position, 0) for move in (played, better))
    chances = {"push H 1 n": 0.22, "push F 1 n": 0.68}
    assert re.search(reason, why_better(rules, position, *moves, chances))


def test_the_chance_of_a_push_is_that_of_the_walls_in_the_sampled_worlds():
    game = Game(Rules(starting_walls=4, starting_hand=2), 0)
    while not (pushes := [move for move in game.legal_moves() if move.startswith("push")]):
        game.play("pass")
    card, worlds = pushes[0].split()[1], np.zeros(4, STATE)
    beaten, own = (CARD_LETTERS.index(letter) for letter in (game.rules.beats[card], card))
    for world, north in zip(worlds, [beaten, own, own, own], strict=True):
        world["seats"]["walls"][1] = pack_walls([north, beaten, beaten, beaten])
    assert move_evaluation._push_chance(game, worlds, game.action(f"push {card} 1 n")) == 0.25


def test_of_a_long_game_only_the_last_choices_are_judged(monkeypatch):
    monkeypatch.setattr(review_module, "MAX_CHOICES", 3)
    review = run_review(mutant_agents.play_game(["raider", "raider"], deal=1), 1)
    assert review.choices == 3
    assert "3" in re.findall(r"\d+", review.to_dict()["verdict"])


@pytest.mark.parametrize(
    ("players", "seat", "seats"), [(2, None, ["0", "1"]), (2, 1, ["1"]), (5, None, ["3"])]
)
def test_a_page_holds_its_reviews_and_is_the_same_every_time(tmp_path, players, seat, seats):
    game = mutant_agents.play_game(["builder"] * players, Rules(players=players, max_rounds=2))
    saved = Replay(game, 0, ["a", "b", "c", "person", "e"][:players])
    for _ in range(2):  # A page that differed would be refused.
        (path,) = replay(saved, seat=seat, out=tmp_path / "game.html")
    assert list(page_data(path)["reviews"]) == seats


@pytest.mark.parametrize(
    ("who", "do", "is_setback"),
    [("rivals", "discard", True), ("player", "score", True), ("player", "draw", False)],
)
def test_an_effect_is_a_setback_only_if_it_harms_the_seat(who, do, is_setback):
    effect = {"name": "Omen", "when": "turn_starts", "seats": [1], "who": who, "do": do}
    rules, moves = Rules(effects=[effect]), []
    game = Game(rules, 0)
    while game.to_act == 0:
        moves.append("pass")
        game.play("pass")
    story = SeatStory(game, Game(rules, 0), moves, 0)
    note = story.setback_note(len(moves) - 1, Curve([0.5] * len(moves) + [0.3], {}))
    assert story.is_news(len(moves) - 1)
    assert bool(note and note["text"].startswith("Omen")) == is_setback


def page_data(path):
    return json.loads(re.search(r'<script id="data".*?>(.*?)</script>', path.read_text("utf-8"))[1])


def test_at_a_large_table_each_person_is_reviewed(tmp_path):
    game = mutant_agents.play_game(["builder"] * 5, Rules(players=5, max_rounds=1))
    (path,) = replay(Replay(game, 0, list("abcde"), people=[1, 4]), out=tmp_path / "game.html")
    reviews = page_data(path)["reviews"]
    assert {seat: review["seat"] for seat, review in reviews.items()} == {"1": 1, "4": 4}


def test_a_replay_that_can_have_no_review_opens_and_says_why(page, tmp_path):
    skip = {"name": "<Loot>", "when": "load", "do": "skip", "phase": "make"}
    game = mutant_agents.play_game(["builder"] * 2, Rules(max_rounds=2, effects=[skip]))
    saved = Replay(game, 0, ["a", "b"])
    (path,) = replay(saved, out=tmp_path / "game.html")
    page.goto(path.as_uri())
    page.keyboard.press("ArrowRight")
    expect(page.locator("#review")).to_contain_text("<Loot>")
    expect(page.locator("#count")).to_have_text(re.compile("^1 of"))
    assert "<Loot>" in review_module.review_lines(page_data(path)["reviews"]["0"])[0]


@pytest.fixture(scope="module")
def authors_page(tmp_path_factory):
    """Seat 1's author has a game that the agent forfeited, after it had passed for six rounds."""
    game, folder = Game(Rules(), 3), tmp_path_factory.mktemp("entries")
    while (game.position()["round"], game.to_act) != (7, 1):
        game.play("pass")
    forfeit = ForfeitNote(seat=1, problem="raised KeyError: '<b>HF</b>'")
    Replay(game, 3, ["a", "mine"], opening_seat=1, forfeit=forfeit).save(folder / "game.json")
    return replay(folder / "game.json")[0]


def test_an_authors_replay_opens_on_their_seat_with_the_forfeit(page, authors_page, any_screen):
    page.goto(authors_page.as_uri())
    expect(page.locator("#view")).to_have_value("Seat 1")
    expect(page.locator("#review h2")).to_contain_text("seat 1")
    expect(page.locator("#forfeit")).to_have_text(re.compile("mine.*forfeit.*'<b>HF</b>'"))
    assert (in_view(page.locator("#forfeit, #choices button")), fits_the_screen(page)) == (
        True,
        True,
    )
    # On the screen, y grows downwards.
    falls = page.locator(".fall-by-mistake").evaluate_all(
        "all => all.map((path) => path.getPointAtLength(999).y - path.getPointAtLength(0).y)"
    )
    assert (len(falls), min(falls) > 0) == (page.locator(".note.mistake").count(), True)
    page.locator("#forfeit").click()
    expect(page.locator("#count")).to_have_text(re.compile(r"^(\d+) of \1$"))


def test_a_forfeits_reason_is_not_in_another_seats_view_and_its_seat_must_exist(tmp_path):
    forfeit, out = ForfeitNote(seat=1, problem="held a secret"), tmp_path / "game.html"
    for game in (Game(), wasteland.Game()):
        saved = Replay(game, 0, ["a", "b"], forfeit=forfeit)
        for seat in (None, 0, 1):
            text = replay(saved, seat=seat, out=out, force=True, review=False)[0].read_text("utf-8")
            assert ("(b) forfeits" in text, "held a secret" in text) == (True, seat != 0)
    for key in ({"opening_seat": 2}, {"forfeit": ForfeitNote(seat=-1, problem="")}):
        Replay(Game(), 0, ["a", "b"], **key).save(tmp_path / "game.json")
        with pytest.raises(InputError, match=next(iter(key))):
            Replay.load(tmp_path / "game.json")


def test_only_the_card_game_has_a_review():
    with pytest.raises(InputError, match="Making Mutants"):
        Review(Replay(wasteland.Game(), 0, ["a", "b"]), 0)
