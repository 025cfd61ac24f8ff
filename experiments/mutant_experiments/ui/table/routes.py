"""The table's web app: its pages, and the routes that their scripts call."""

import asyncio
import copy
import dataclasses
import threading
import time
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from mutant_env import Rules
from mutant_env.errors import InputError, needs_extra
from mutant_env.parsing.error_messages import format_validation_errors
from mutant_env.parsing.model import Model
from mutant_experiments.ui.reviews.review import Review
from mutant_experiments.ui.slides import slides_page
from mutant_experiments.ui.table.agent_runner import AgentRunner
from mutant_experiments.ui.table.guard import Guard
from mutant_experiments.ui.table.host import TableHost
from mutant_experiments.ui.table.links import Links, Visitor
from mutant_experiments.ui.table.pages import STATIC, play_page, replay_page
from mutant_experiments.ui.table.views import Views

with needs_extra("play"):
    import segno
    from fastapi import Depends, FastAPI, Request, Response
    from fastapi.exceptions import RequestValidationError
    from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
    from fastapi.staticfiles import StaticFiles

# One request works on a review for this long, and then reports its progress.
_REVIEW_SECONDS = 0.2
# A request for changes is answered after this long at the latest, and looks this often.
_CHANGES_SECONDS, _CHANGES_INTERVAL = 5, 0.05
# A request for the state waits this long for a slow hint, and then tells the page to ask again.
_STATE_SECONDS = 3
# A page's move waits this long for the agents, so that quick ones' moves come with its answer.
_AGENT_SECONDS = 0.3


class _MoveRequest(Model):
    move: Annotated[str, Field(max_length=40)]
    # The game and the number of moves that the page had seen.
    game: int
    moves: int
    # Whether to answer only once the agents have moved. A page follows them by itself.
    wait: bool = True


class _SeatingRequest(Model):
    players: int
    teams: list[int] | None


class _NewGameRequest(_SeatingRequest):
    seat: int = 0
    agents: Annotated[list[str], Field(min_length=1, max_length=16)]
    # The game that is to be replaced, so that a request which is sent twice deals once.
    game: int | None = None
    wait: bool = True


class _SeatRequest(Model):
    game: int
    seat: int


class _HandoverRequest(_SeatRequest):
    name: str


class _RefusalError(InputError):
    """A request that is refused with a status of its own."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


async def _any_visitor(request: Request) -> Visitor:
    visitor: Visitor = request.state.visitor
    return visitor


async def _host_only(request: Request) -> Visitor:
    if not (visitor := await _any_visitor(request)).is_host:
        raise _RefusalError("only the host may do that", 403)
    return visitor


_Anyone = Annotated[Visitor, Depends(_any_visitor)]
_Host = Annotated[Visitor, Depends(_host_only)]


class _Routes:
    """The handlers. Each holds one lock while it reads or changes the table."""

    def __init__(
        self, host: TableHost, links: Links | None, url: str, is_closing: Callable[[], bool]
    ) -> None:
        self._host, self._links, self._url, self._is_closing = host, links, url, is_closing
        self._views = Views(host, links)
        self._lock = threading.Lock()
        self._agents = AgentRunner(self._lock, is_closing)
        # A review can take a minute to compile, and must not hold up the next game.
        self._review_lock = threading.Lock()
        # The reviews of the current game, by seat.
        self._reviews: dict[int, Review] = {}

    def page(self) -> Response:
        """The page to play at, which holds nothing of the game until it asks for the state."""
        return HTMLResponse(play_page(self._host.current.narrator))

    async def changes(self, version: str) -> dict[str, str]:
        """Wait until the table has another version than the page, and return it."""
        deadline = time.monotonic() + _CHANGES_SECONDS
        while version == self._views.version() and time.monotonic() < deadline:
            if self._is_closing():
                raise _RefusalError("the table is closing", 502)
            await asyncio.sleep(_CHANGES_INTERVAL)
        return {"version": self._views.version()}

    def state(
        self, visitor: _Anyone, game: int | None = None, since: int = 0, uncover: int | None = None
    ) -> Response:
        """The visitor's view, with the scenes after `since` moves if `game` is still in play.

        Where people share a screen, there is a view only if `uncover` is that of the person at it.
        """
        if not self._lock.acquire(timeout=_STATE_SECONDS):
            raise _RefusalError("the table is busy", 503)
        try:
            current = self._host.current
            if game != current.id:
                since, uncover = 0, None
            return self._state_for(visitor, since, uncover)
        finally:
            self._lock.release()

    def move(self, visitor: _Anyone, body: _MoveRequest) -> Response:
        """Make the visitor's move, and return their view after all that follows."""
        with self._lock:
            seat = self._check_turn(visitor, body.game, body.moves)
            game = self._host.current
            game.make_person_move(body.move)
            self._play_agents(body.wait)
            if game is not self._host.current:
                return self._state_for(visitor)
            return JSONResponse(self._views.page_state(visitor, seat, body.moves))

    def hint(
        self, visitor: _Anyone, game: int | None = None, moves: int | None = None
    ) -> dict[str, float]:
        """The adviser's probability of each of the visitor's moves."""
        with self._lock:
            self._check_turn(visitor, game, moves)
            return self._host.current.hint()

    def opponents(self, visitor: _Host, body: _SeatingRequest) -> list[str]:
        """The agents that can play at a table with this seating."""
        with self._lock:
            return self._host.opponents(self._host.rules_with(body.players, body.teams))

    def new_game(self, visitor: _Host, body: _NewGameRequest) -> Response:
        """Deal a new game."""
        with self._lock:
            self._check_fresh(body.game)
            is_hosted = self._links is not None
            self._host.new_game(body.players, body.teams, body.seat, body.agents, is_hosted)
            self._reviews.clear()
            self._play_agents(body.wait)
            return self._state_for(visitor)

    def hand_over(self, visitor: _Host, body: _HandoverRequest) -> dict[str, str]:
        """Give a seat to an agent, or back to its person."""
        with self._lock:
            self._check_fresh(body.game)
            self._host.hand_over(body.seat, body.name)
            self._play_agents(wait=False)
            return {"version": self._views.version()}

    def sit(self, visitor: _Host, body: _SeatRequest) -> dict[str, str]:
        """Let a host without a seat play for a person, until that person's own link is used."""
        with self._lock:
            self._check_fresh(body.game)
            links, person = self._link_holder(body.seat)
            if self._views.seat_of(Visitor(True, links.host_person)) is not None:
                raise _RefusalError("you have a seat already", 403)
            if links.is_connected(person):
                raise _RefusalError(f"the seat is taken, since {person} is connected", 403)
            links.seat_host(person)
            return {"version": self._views.version()}

    def link(self, visitor: _Host, seat: int) -> dict[str, str]:
        """The link of a seat's person, and its QR code as a picture."""
        with self._lock:
            links, person = self._link_holder(seat)
            url = links.url(self._url, person)
        return {"url": url, "picture": segno.make_qr(url).svg_data_uri(scale=6, light="white")}

    def replay_page(self, visitor: _Anyone, key: str = "") -> Response:
        """The finished game's replay. Before the end, this leads back to the table."""
        table = f"/?key={key}" if self._links else "/"
        with self._lock:
            game = self._host.current
            if not game.over:
                return RedirectResponse(table)
            if isinstance(game.rules, Rules):
                seat = self._views.seat_of(visitor) or 0
                return HTMLResponse(replay_page(game.replay(), game.id, seat, table))
            # That page holds its own script, and states the rest of its policy itself.
            policy = {"Content-Security-Policy": "frame-ancestors 'none'"}
            return HTMLResponse(slides_page(game.replay(), None), headers=policy)

    def saved_game(self, game: int | None = None) -> Response:
        """The finished game, as its file."""
        with self._lock:
            self._check_fresh(game)
            return Response(self._host.current.replay().to_json(), media_type="application/json")

    def review(self, seat: int, game: int | None = None) -> dict[str, Any]:
        """Work on the review of a seat in the finished game, and return it once it is done."""
        with self._lock:
            self._check_fresh(game)
            if seat not in self._reviews:
                replay = self._host.current.replay()
                # The review runs without the table's lock, so it needs a game of its own.
                own = dataclasses.replace(replay, game=copy.copy(replay.game))
                self._reviews[seat] = Review(own, seat)
            review = self._reviews[seat]
        with self._review_lock:
            deadline = time.monotonic() + _REVIEW_SECONDS
            for done in review.run():
                if time.monotonic() > deadline:
                    return {"done": done, "review": None}
            return {"done": 1, "review": review.to_dict()}

    def _play_agents(self, wait: bool) -> None:
        """Let the agents move. This releases the lock, so the table may have changed afterwards."""
        game = self._host.current
        self._agents.run(game, None if wait else _AGENT_SECONDS)
        if wait and game.failure:
            raise InputError(f"{game.failure}; the host's terminal says how")

    def _state_for(self, visitor: Visitor, since: int = 0, uncover: int | None = None) -> Response:
        seat = self._views.seat_of(visitor)
        if self._views.needs_cover():
            # While agents think, the screen stays with the person who moved last.
            seat = uncover if uncover == self._host.current.seat else None
        return JSONResponse(self._views.page_state(visitor, seat, since))

    def _check_fresh(self, game: int | None, moves: int | None = None) -> None:
        if game not in (None, self._host.current.id):
            raise _RefusalError("another game has been dealt, or the table was started again", 409)
        if moves not in (None, self._host.current.moves):
            raise _RefusalError("the game has moved on in another tab", 409)

    def _check_turn(self, visitor: Visitor, game: int | None, moves: int | None) -> int:
        """Return the visitor's seat, or raise unless their page is fresh and it is their turn."""
        self._check_fresh(game, moves)
        seat = self._views.seat_of(visitor)
        if seat is None or self._host.current.to_act not in (seat, None):
            raise _RefusalError("it is not your turn", 403)
        return seat

    def _link_holder(self, seat: int) -> tuple[Links, str]:
        game = self._host.current
        if self._links is None or seat not in game.people:
            raise InputError("that seat has no link")
        return self._links, game.first_occupants[seat].name


def make_app(
    host: TableHost,
    port: int,
    links: Links | None = None,
    url: str = "",
    is_closing: Callable[[], bool] = lambda: False,
) -> FastAPI:
    """Create the table's web app.

    Args:
        host: The table.
        port: The server's port.
        links: The links of a hosted table. Without them, it answers only requests for loopback.
        url: What the links start with, such as "http://192.168.1.20:8000".
        is_closing: Tells whether the server is stopping, so that no request holds it up.
    """
    # FastAPI's own documentation pages would load scripts from elsewhere.
    app = FastAPI(openapi_url=None)
    app.middleware("http")(Guard(port, links))
    app.exception_handler(InputError)(_handle_input_error)
    app.exception_handler(RequestValidationError)(_handle_invalid_request)
    app.mount("/static", StaticFiles(directory=STATIC))
    routes = _Routes(host, links, url, is_closing)
    app.get("/")(routes.page)
    app.get("/replay")(routes.replay_page)
    app.get("/api/state")(routes.state)
    app.post("/api/move")(routes.move)
    app.get("/api/hint")(routes.hint)
    app.post("/api/opponents")(routes.opponents)
    app.post("/api/new")(routes.new_game)
    app.get("/api/replay")(routes.saved_game)
    app.get("/api/review")(routes.review)
    # These serve only our own pages, and are no part of the public API.
    app.get("/changes", include_in_schema=False)(routes.changes)
    app.post("/api/handover", include_in_schema=False)(routes.hand_over)
    app.post("/api/sit", include_in_schema=False)(routes.sit)
    app.get("/api/link", include_in_schema=False)(routes.link)
    return app


def _handle_input_error(request: Request, error: InputError) -> Response:
    status = error.status if isinstance(error, _RefusalError) else 400
    return JSONResponse({"error": str(error)}, status)


def _handle_invalid_request(request: Request, error: RequestValidationError) -> Response:
    # FastAPI's own answer repeats all that was sent.
    return JSONResponse({"error": format_validation_errors(error.errors())}, 422)
