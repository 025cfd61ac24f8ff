"""Tables on loopback, and requests to them."""

import contextlib
import http.client
import json
import threading
from urllib.parse import urlsplit

from mutant_env import Game, Player
from mutant_experiments.ui.table import hosted_game
from mutant_experiments.ui.table.links import Links
from mutant_experiments.ui.table.server import Server


def request(link, path, body=None, **headers):
    """Send a request with the link's key, if it has one. Return the status and the text."""
    link = urlsplit(link)
    if link.query:
        path += f"{'&' if '?' in path else '?'}{link.query}"
    headers = {"Content-Type": "application/json"} | {
        name.replace("_", "-"): value for name, value in headers.items()
    }
    with contextlib.closing(http.client.HTTPConnection(link.netloc)) as connection:
        connection.request(
            "GET" if body is None else "POST", path, body and json.dumps(body), headers
        )
        response = connection.getresponse()
        return response.status, response.read().decode()


def call(link, path, body=None):
    """Call a route that must accept the request, and return its JSON."""
    status, text = request(link, f"/api/{path}", body)
    assert status == 200, text
    return json.loads(text)


def move_body(state, move=None):
    """The request for a move, by default the last choice."""
    move = move or state["choices"][-1]["move"]
    return {"move": move, "game": state["game"], "moves": state["moves"]}


@contextlib.contextmanager
def hosted(table):
    """Host a table. Yields each person's link by their seat, and the host's under "host"."""
    links, game = Links("127.0.0.1"), table.current
    with contextlib.closing(Server(table, links=links)) as server:
        people = {seat: game.names[seat] for seat in game.people} | {"host": None}
        yield {seat: links.url(server.address, person) for seat, person in people.items()}


def start_from(monkeypatch, position):
    monkeypatch.setattr(
        hosted_game, "new_game", lambda rules, deal: Game.from_position(rules, position, deal)
    )


class Gate:
    """Holds an agent back, so that a test decides when each of its choices is made."""

    def __init__(self):
        self._questions, self._answers = threading.Semaphore(0), threading.Semaphore(0)

    def player(self):
        questions, answers = self._questions, self._answers

        class Slow(Player):
            def choose(self, view):
                questions.release()
                assert answers.acquire(timeout=60)
                return view.legal_moves[-1]

        return Slow

    def wait_for_question(self):
        assert self._questions.acquire(timeout=60)

    def answer(self, count=1):
        for _ in range(count):
            self._answers.release()
