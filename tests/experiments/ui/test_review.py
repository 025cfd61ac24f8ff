"""The review of a game. No test depends on the exact moves of `expert`."""

import json
import re

import pytest

import mutant_agents
from mutant_env import Game, InputError, Rules, wasteland
from mutant_experiments import Replay, replay
from mutant_experiments.ui.reviews import review as review_module
from mutant_experiments.ui.reviews.review import Review

pytestmark = pytest.mark.slow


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
            assert note["points"] == pytest.approx(100 * (before - after), abs=0.7)
            assert note["moves"] - 1 not in review.mistakes
            setbacks += 1
    assert setbacks


def test_a_seats_own_move_is_bad_luck_only_if_it_turned_a_wall_up():
    blamed = []
    for deal in range(3):
        game = mutant_agents.play_game(["random", "random"], Rules(max_rounds=12), deal)
        review, log = Review(Replay(game, deal, []), 0), game.log(0)
        # Before the work is done, no fall is put down to a mistake.
        blamed += [log[note["moves"] - 1] for note in review.to_dict()["setbacks"]]
    assert blamed
    assert [entry for entry in blamed if entry.seat == 0 and not entry.turned_up] == []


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
    data = re.search(r'<script id="data".*?>(.*?)</script>', path.read_text("utf-8"))[1]
    assert list(json.loads(data)["reviews"]) == seats


def test_only_the_card_game_has_a_review():
    with pytest.raises(InputError, match="Making Mutants"):
        Review(Replay(wasteland.Game(), 0, ["a", "b"]), 0)
