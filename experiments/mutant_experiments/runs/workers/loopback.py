"""Starting Ray so that it cannot be reached from other machines."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any
from unittest import mock

from ray._private import node, ray_constants

_ENVIRONMENT_VARIABLES = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Ray limits its workers' threads by OMP_NUM_THREADS, which Apple's Accelerate ignores.
    "VECLIB_MAXIMUM_THREADS": "1",
}


@contextlib.contextmanager
def on_loopback() -> Iterator[None]:
    """Make a Ray that starts in the block listen on loopback, with no dashboard process.

    Ray runs any code that it is sent, and by default offers that to the network. Its dashboard
    process asks cloud metadata services about the host, even with the dashboard and the usage
    statistics turned off. Ray has no public setting for either.
    """
    with (
        mock.patch.dict(os.environ, _ENVIRONMENT_VARIABLES),
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        mock.patch.object(node.Node, "start_api_server", _no_dashboard),
    ):
        yield


def _no_dashboard(head: Any, **_: Any) -> None:
    head._webui_url = ""
