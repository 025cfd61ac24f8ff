"""The table's web server. It listens on loopback, unless the table is hosted."""

import threading

from mutant_env.errors import needs_extra
from mutant_experiments.ui.table import network
from mutant_experiments.ui.table.host import TableHost
from mutant_experiments.ui.table.links import Links
from mutant_experiments.ui.table.routes import make_app

with needs_extra("play"):
    import uvicorn

# How long closing waits for requests that are under way, such as a review that is compiling.
_SHUTDOWN_SECONDS = 5


class Server:
    """Serves the table from a thread, so that a notebook's own event loop is left alone.

    Args:
        host: The table.
        port: The port, or 0 for the one that the links had before, or else any free one.
        links: The links of a hosted table, which other devices may then reach.

    Attributes:
        address: The table's URL, without any key.
        listens_on: The address of this machine on which it listens.
    """

    def __init__(self, host: TableHost, port: int = 0, links: Links | None = None) -> None:
        if links is None:
            address = network.LOOPBACK
        else:
            address, port = network.link_address(links.named_address), port or links.port
        listener = network.listen(address, port)
        self.listens_on, port = listener.getsockname()
        self.address = f"http://{address}:{port}"
        if links is not None:
            links.port = port
        app = make_app(host, port, links, self.address, lambda: self._server.should_exit)
        config = uvicorn.Config(
            app,
            log_level="warning",
            log_config=None,
            ws="none",
            proxy_headers=False,
        )
        self._server: uvicorn.Server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Block until the server stops."""
        while self._thread.is_alive():
            self._thread.join(0.2)  # Windows cannot interrupt a wait without a limit.

    def close(self) -> None:
        """Stop the server, and wait for its thread to end."""
        self._server.should_exit = True
        self._thread.join(_SHUTDOWN_SECONDS)
