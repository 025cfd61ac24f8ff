"""The table's web server. It listens on loopback, and answers only its own page."""

import socket
import sys
import threading
import time
import traceback
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from pydantic import Field

from mutant_env import Rules
from mutant_env.errors import InputError, check_integer, needs_extra
from mutant_env.parsing.error_messages import format_validation_errors
from mutant_env.parsing.model import Model
from mutant_experiments.ui.reviews.review import Review
from mutant_experiments.ui.slides import slides_page
from mutant_experiments.ui.table.host import TableHost
from mutant_experiments.ui.table.hosted_game import AgentFailedError
from mutant_experiments.ui.table.narrators import table_facts
from mutant_experiments.ui.table.pages import STATIC, play_page, replay_page

with needs_extra("play"):
    import uvicorn
    from fastapi import FastAPI, Request, Response
    from fastapi.exceptions import RequestValidationError
    from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
    from fastapi.staticfiles import StaticFiles

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_MAX_BODY_BYTES = 65_536
# One request works on a review for this long, and then reports its progress.
_REVIEW_SECONDS = 0.2


class _MoveRequest(Model):
    move: Annotated[str, Field(max_length=40)]
    # The game and the number of moves that the page had seen.
    game: int
    moves: int


class _SeatingRequest(Model):
    players: int
    teams: list[int] | None


class _NewGameRequest(_SeatingRequest):
    seat: int
    agents: Annotated[list[str], Field(min_length=1, max_length=16)]


class _StalePageError(InputError):
    """A page asks about a game, or a point of it, that has gone by."""


def make_app(host: TableHost, port: int) -> FastAPI:
    """Create the table's web app, which answers only requests for `port` on loopback."""
    # FastAPI's own documentation pages would load scripts from elsewhere.
    app = FastAPI(openapi_url=None)
    lock = threading.Lock()
    app.mount("/static", StaticFiles(directory=STATIC))
    # The reviews of the current game, by seat.
    reviews: dict[int, Review] = {}

    def state(since: int = 0) -> dict[str, Any]:
        game = host.current
        return game.state(since) | {
            "game": host.games,
            "seat": game.seat,
            "adviser": game.adviser,
            "table": table_facts(game.narrator, game.rules, game.names),
            "opponents": host.opponents(game.rules),
            "failure": game.failure and f"{game.failure}; the terminal says how",
        }

    def check_fresh(game: int | None, moves: int | None = None) -> None:
        if game not in (None, host.games):
            raise _StalePageError("a new game has been dealt in another tab")
        if moves not in (None, host.current.moves):
            raise _StalePageError("the game has moved on in another tab")

    @app.middleware("http")
    async def guard(
        request: Request, call_next: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if reason := _refusal_reason(request, port):
            return JSONResponse({"error": reason}, 403)
        response = await call_next(request)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.exception_handler(InputError)
    def handle_input_error(request: Request, error: InputError) -> Response:
        if isinstance(error, AgentFailedError):
            traceback.print_exception(error.__cause__, file=sys.stderr)
            return JSONResponse({"error": f"{error}; the terminal says how"}, 400)
        return JSONResponse(
            {"error": str(error)}, 409 if isinstance(error, _StalePageError) else 400
        )

    @app.exception_handler(RequestValidationError)
    def handle_invalid_body(request: Request, error: RequestValidationError) -> Response:
        # FastAPI's own answer repeats all that was sent.
        return JSONResponse({"error": format_validation_errors(error.errors())}, 422)

    @app.get("/")
    def page() -> Response:
        return HTMLResponse(play_page(host.current.narrator))

    @app.get("/replay")
    def watch_replay() -> Response:
        with lock:
            game = host.current
            if not game.over:
                return RedirectResponse("/")
            if isinstance(game.rules, Rules):
                return HTMLResponse(replay_page(game.replay(), host.games, game.seat))
            # That page holds its own script, and states the rest of its policy itself.
            policy = {"Content-Security-Policy": "frame-ancestors 'none'"}
            return HTMLResponse(slides_page(game.replay(), None), headers=policy)

    @app.get("/api/state")
    def read_state() -> dict[str, Any]:
        with lock:
            return state()

    @app.post("/api/move")
    def move(body: _MoveRequest) -> Any:
        with lock:
            check_fresh(body.game, body.moves)
            host.current.play(body.move)
            return state(body.moves)

    @app.get("/api/hint")
    def hint(game: int | None = None, moves: int | None = None) -> dict[str, float]:
        with lock:
            check_fresh(game, moves)
            return host.current.hint()

    @app.post("/api/opponents")
    def opponents(body: _SeatingRequest) -> list[str]:
        with lock:
            return host.opponents(host.rules_with(body.players, body.teams))

    @app.post("/api/new")
    def new_game(body: _NewGameRequest) -> dict[str, Any]:
        with lock:
            host.new_game(body.players, body.teams, body.seat, body.agents)
            reviews.clear()
            return state()

    @app.get("/api/replay")
    def saved_game(game: int | None = None) -> Response:
        with lock:
            check_fresh(game)
            return Response(host.current.replay().to_json(), media_type="application/json")

    @app.get("/api/review")
    def review(seat: int, game: int | None = None) -> dict[str, Any]:
        with lock:
            check_fresh(game)
            if seat not in reviews:
                reviews[seat] = Review(host.current.replay(), seat)
            deadline = time.monotonic() + _REVIEW_SECONDS
            for done in reviews[seat].run():
                if time.monotonic() > deadline:
                    return {"done": done, "review": None}
            return {"done": 1, "review": reviews[seat].to_dict()}

    return app


def _refusal_reason(request: Request, port: int) -> str | None:
    """Return why a request is refused, or None.

    Any web page can send requests to loopback, also under a host name of its own (DNS rebinding).
    """
    headers = request.headers
    allowed_hosts = [f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]
    if headers.get("host") not in allowed_hosts:
        return f"this table answers only at http://{allowed_hosts[0]}"
    origin = f"http://{headers['host']}"
    is_cross_site = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    # A link from elsewhere, such as a notebook, may open the page, but nothing else.
    if headers.get("origin", origin) != origin or (is_cross_site and request.url.path != "/"):
        return "requests from other origins are refused"
    if request.method == "POST":
        length = headers.get("content-length", "")
        is_json = headers.get("content-type", "").startswith("application/json")
        if not (is_json and length.isdecimal() and int(length) <= _MAX_BODY_BYTES):
            return "send a small JSON object"
    return None


class Server:
    """Serves the table from a thread, so that a notebook's own event loop is left alone.

    Attributes:
        address: The table's URL.
    """

    def __init__(self, host: TableHost, port: int = 0) -> None:
        try:
            listener = socket.create_server(("127.0.0.1", check_integer("port", port, 0, 65_535)))
        except OSError as error:
            raise InputError(f"cannot use port {port}: {error.strerror}") from None
        port = listener.getsockname()[1]
        self.address = f"http://127.0.0.1:{port}"
        app = make_app(host, port)
        config = uvicorn.Config(app, log_level="warning", ws="none", log_config=None)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Block until the server stops."""
        while self._thread.is_alive():
            self._thread.join(0.2)  # Windows cannot interrupt a wait without a limit.

    def close(self) -> None:
        """Stop the server, and wait for its thread to end."""
        self._server.should_exit = True
        self._thread.join()
