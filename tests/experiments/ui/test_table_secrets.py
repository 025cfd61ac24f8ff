"""The twin test at the table: two games that differ only in what a seat cannot know."""

import contextlib
import random

import limits
import numpy as np
import pytest

from hosting import call, hosted, request
from mutant_env import Game, Rules, wasteland
from mutant_env.wasteland.mechanics import inventory
from mutant_env.wasteland.state.board import Trap
from mutant_experiments.ui.table import guard, hosted_game
from mutant_experiments.ui.table.host import TableHost
from mutant_experiments.ui.table.links import Links, Visitor
from mutant_experiments.ui.table.server import Server
from mutant_experiments.ui.table.views import Views
from support import random_edition, random_move, walk
from twins import legitimate_sight, reshuffled, twin_move

pytestmark = pytest.mark.slow

VIEWER = 0
ROUTES = ["/api/state", "/api/hint", "/api/replay", "/api/review?seat=1", "/replay"]


def card_twins(rules, seed):
    """Two games in which the rivals' hands and walls are the same cards in other places."""
    rng, games = random.Random(seed), []
    position = Game(rules, seed).position()
    places = [(seat, key) for seat in position["seats"][1:] for key in ("hand", "walls")]
    hidden = [card for seat, key in places for card in seat[key] if card != "-"]
    for _ in range(2):
        cards = iter(rng.sample(hidden, len(hidden)))
        for seat, key in places:
            seat[key] = "".join(card if card == "-" else next(cards) for card in seat[key])
        games.append(Game.from_position(rules, position, seed))
    return games


def wasteland_twins(seed):
    games = [wasteland.Game(wasteland.RulesV1(players=3), seed) for _ in range(2)]
    world = games[1]._engine.world
    for rival in world.heroes[1:]:
        rival.caps += 77
        inventory.add(rival, "lockpicks")
        world.board.traps.append(Trap((1, rival.owner), 4, rival.owner))
    for deck in (world.decks.loot, world.decks.quests, world.decks.enemies):
        deck.rotate(3)
    games[1]._engine.prepare()
    return games


def knowledge_after(game, move):
    """All that the viewer's agent would be given after the move."""
    game = game.clone()
    game.play(move)
    last_round = [str(entry) for entry in game.log(VIEWER)[-9:]]
    return game.over, game.observe(VIEWER).tobytes(), game.history(VIEWER).tobytes(), last_round


def pushed_wall(game, move):
    *_, seat, slot = move.split()
    return game.position()["seats"][int(seat)]["walls"]["nesw".index(slot)]


def moves_that_look_alike(games, rng):
    """A move for each game that the viewer cannot tell apart and that ends neither, or None."""
    first, second = (rng.sample(moves, len(moves)) for moves in (g.legal_moves() for g in games))
    for move in first[:4] + [move for move in first if move == "pass"]:
        if move.startswith("push") and len({pushed_wall(game, move) for game in games}) > 1:
            continue  # After an assist, the wall would be turned up and tell the twins apart.
        known = knowledge_after(games[0], move)
        for other in second:
            is_alike = other.split()[0] == move.split()[0] and not known[0]
            if is_alike and knowledge_after(games[1], other) == known:
                return move, other
    return None


def all_that_is_sent(table, links, shared):
    """What the viewer's link, the host's and the shared screen get, without the game's id."""
    game = table.current
    answers = [request(links[VIEWER], route) for route in ROUTES]
    answers += [request(links["host"], "/api/state"), request(shared, "/api/state")]
    # The host then plays the viewer's seat, until the viewer's link is used again.
    call(links["host"], "sit", {"game": game.id, "seat": VIEWER})
    answers += [request(links["host"], "/api/state")]
    answers += [request(shared, f"/api/state?game={game.id}&uncover={VIEWER}")]
    if game.person_to_act == VIEWER:
        answers += [(200, game.narrator.text()), (200, game.text())]
    return [(status, text.replace(str(game.id), "")) for status, text in answers]


def check_twins(games, monkeypatch, steps):
    """Play the twins at two tables, and return how many moves were compared."""
    assert games[0].position() != games[1].position()
    assert np.array_equal(*(game.observe(VIEWER) for game in games))
    rules, rng, waiting = games[0].rules, random.Random(0), iter(games)
    monkeypatch.setattr(hosted_game, "new_game", lambda *_: next(waiting))
    monkeypatch.setattr(guard, "REQUEST_RATE", limits.RateLimitItemPerSecond(10**6))
    monkeypatch.setattr("mutant_experiments.ui.table.links._CONNECTED_SECONDS", 0)
    monkeypatch.setattr(TableHost, "opponents", lambda *_: [])  # It is slow, and sees no game.
    with contextlib.ExitStack() as stack:
        tables = []
        for deal in (123456, 654321):
            table = TableHost(["human"] * rules.players, rules, 0, "heuristic", deal)
            shared = stack.enter_context(contextlib.closing(Server(table))).address
            tables.append((table, stack.enter_context(hosted(table)), shared))
        for step in range(steps):
            first, second = (all_that_is_sent(*each) for each in tables)
            assert first == second
            assert first[0][0] == 200
            if (moves := moves_that_look_alike(games, rng)) is None:
                return step
            for (table, links, _), move in zip(tables, moves, strict=True):
                game = table.current
                body = {"move": move, "game": game.id, "moves": game.moves}
                call(links[game.person_to_act], "move", body)
    return steps


@pytest.mark.parametrize("seating", [{"players": 3}, {"teams": "2v2"}])
def test_a_link_and_the_cover_get_the_same_whatever_cards_are_hidden(seating, monkeypatch):
    rules = Rules(**seating, starting_hand=2, starting_walls=3)
    assert check_twins(card_twins(rules, 1), monkeypatch, 16) >= 10


def test_a_link_and_the_cover_get_the_same_whatever_wasteland_hides(monkeypatch):
    assert check_twins(wasteland_twins(3), monkeypatch, 12) >= 8


def pages_of(table, viewer):
    """The viewer's page at a hosted table, the cover, and what the terminal would print."""
    game = table.current
    game.id = 0
    pages = [
        Views(table, Links()).page_state(Visitor(False, game.names[viewer]), viewer, 0),
        Views(table, None).page_state(Visitor(False, None), None, 0),
    ]
    if game.person_to_act == viewer:
        pages += [game.hint(), game.narrator.text(), game.text()]
    return pages


def test_the_pages_of_random_editions_are_the_same_whatever_cards_are_hidden(monkeypatch):
    compared = with_effects = 0
    for seed in range(30):
        rules, rng = random_edition(seed), random.Random(seed)
        positions = [game.position() for game, _ in walk(rules, seed, limit=20)]
        for position in positions[::10]:
            viewer = rng.randrange(rules.players)
            twin = reshuffled(rules, position, viewer, rng)
            games = [Game.from_position(rules, each, seed) for each in (position, twin)]
            waiting = iter(games)
            monkeypatch.setattr(hosted_game, "new_game", lambda *_, it=waiting: next(it))
            tables = [TableHost(["human"] * rules.players, rules, 0, "raider", n) for n in (1, 2)]
            for _ in range(10):
                first, second = (pages_of(table, viewer) for table in tables)
                assert first == second, seed
                compared += games[0].position() != games[1].position()
                with_effects += any(scene["effects"] for scene in first[0]["scenes"])
                move = None if games[0].over else random_move(games[0], rng)
                if not move or not (other := twin_move(move, games[1], viewer, rng)):
                    break
                tables[0].current.play(move)
                tables[1].current.play(other)
                # Passing for one of the people would show that they had no other move.
                assert games[0].decisions == games[1].decisions, seed
                if legitimate_sight(games[0], viewer) != legitimate_sight(games[1], viewer):
                    break
    assert (compared > 100, with_effects > 30) == (True, True)
