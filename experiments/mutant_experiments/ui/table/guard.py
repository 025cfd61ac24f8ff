"""The checks that every request to the table's server must pass."""

from collections import Counter
from collections.abc import Awaitable, Callable

from mutant_env.errors import needs_extra
from mutant_experiments.ui.table.links import Links, Visitor

with needs_extra("play"):
    import limits
    from fastapi import Request, Response
    from fastapi.responses import JSONResponse, PlainTextResponse

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_MAX_BODY_BYTES = 65_536
# For each link, and for each machine that sends none. A long walk in Wasteland stays well below.
REQUEST_RATE = limits.RateLimitItemPerSecond(300, 5)
# Requests that work on the game wait for each other, so one link may have only a few under way.
MAX_WAITING_REQUESTS = 6
_WRONG_LINK = "this is not a link to this table; ask the host for yours"


class Guard:
    """Middleware that refuses a request, or else notes its sender as `request.state.visitor`.

    Args:
        port: The server's port.
        links: The links of a hosted table. Without them, any page of the table itself that is
            opened on this machine is the host's.
    """

    def __init__(self, port: int, links: Links | None) -> None:
        self._port, self._links = port, links
        self._limiter = limits.strategies.FixedWindowRateLimiter(limits.storage.MemoryStorage())
        self._waiting: Counter[str] = Counter()

    async def __call__(
        self, request: Request, call_next: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        """Answer a request, with the security headers."""
        response = await self._answer(request, call_next)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    async def _answer(
        self, request: Request, call_next: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        path = request.scope["path"]
        if reason := self._foreign_reason(request):
            return _refusal(path, reason, 403)
        if self._links is None:
            request.state.visitor = Visitor(is_host=True, person=None)
            return await call_next(request)

        key = request.query_params.get("key", "")
        request.state.visitor = visitor = self._links.admit(key)
        is_static = path.startswith("/static/")
        machine = request.client.host if request.client else ""
        sender = key if visitor else f"{machine} static={is_static}"
        is_flood = not self._limiter.hit(REQUEST_RATE, sender)
        if is_flood or self._waiting[sender] >= MAX_WAITING_REQUESTS:
            return _refusal(path, "there are too many requests; wait a moment", 429)
        if not (visitor or is_static):
            return _refusal(path, _WRONG_LINK, 403)
        if is_static or path == "/changes":
            return await call_next(request)
        self._waiting[sender] += 1
        try:
            return await call_next(request)
        finally:
            self._waiting[sender] -= 1

    def _foreign_reason(self, request: Request) -> str | None:
        """Return why a request cannot be from the table's own page, or None.

        Any web page can send requests to loopback, also under a host name of its own (DNS
        rebinding). A hosted table answers under any name, since such a page has no key.
        """
        headers = request.headers
        names = [f"{name}:{self._port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]
        if self._links is None and headers.get("host") not in names:
            return f"this table answers only at http://{names[0]}"
        origin = f"http://{headers.get('host')}"
        is_cross_site = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        # A link from elsewhere, such as a notebook or a chat, may open the page, but nothing else.
        is_page = request.scope["path"] == "/"
        if headers.get("origin", origin) != origin or (is_cross_site and not is_page):
            return "requests from other origins are refused"
        if request.method == "POST":
            length = headers.get("content-length", "")
            is_json = headers.get("content-type", "").startswith("application/json")
            is_small = length.isdecimal() and int(length) <= _MAX_BODY_BYTES
            if not (is_json and is_small) or "transfer-encoding" in headers:
                return "send a small JSON object"
        return None


def _refusal(path: str, reason: str, status: int) -> Response:
    """Refuse with a sentence where a person reads the answer, and with JSON for a script."""
    if path in ("/", "/replay"):
        return PlainTextResponse(f"{reason[0].upper()}{reason[1:]}.", status)
    return JSONResponse({"error": reason}, status)
