import os
import shutil
import signal
import uuid

import pytest

from mutant_env.outside.rules import OPENED

_UNUSED_CHROMIUM_FEATURES = [
    # For every window, these start renderers that no test looks at.
    "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    "SpareRendererForSitePerProcess",
    # This list replaces Playwright's own, which keeps the browser predictable and off the network.
    "AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,PaintHolding",
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades",
    "SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin,ThirdPartyStoragePartitioning",
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints",
    "PreconnectToSearch,Translate",
]
_CHROMIUM_FLAGS = ["--disable-gpu", f"--disable-features={','.join(_UNUSED_CHROMIUM_FEATURES)}"]


def pytest_configure():
    # A shell starts a background job with SIGINT ignored, and child processes would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _session_cache(tmp_path_factory):
    """Keep the fixtures that outlive a test out of the user's cache of trained agents."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder := tmp_path_factory.mktemp("cache")))
        yield folder


@pytest.fixture(autouse=True)
def user_cache(_session_cache):
    """Give each test an empty cache of its own, so that none builds on another's agents."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder := _session_cache / uuid.uuid4().hex))
        yield folder / "mutant-env"


@pytest.fixture(autouse=True)
def _no_open_games():
    """Start each test as a new process does, in which no user's game has been opened."""
    OPENED.clear()


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium: the one in $CHROMIUM, or else one on the PATH."""
    from playwright.sync_api import sync_playwright

    names = os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if "CHROMIUM" in os.environ else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=path, args=_CHROMIUM_FLAGS)
        yield started
        started.close()


@pytest.fixture(autouse=True)
def _no_narrow_plots(request, monkeypatch):
    """Draw a phone's plots only in the tests of reports and commands. They double a page's time."""
    if "experiments" in request.path.parts and request.path.parent.name not in ("reports", "cli"):
        monkeypatch.setattr("mutant_experiments.reports.narrow_plots.split", lambda plot: [])


@pytest.fixture
def page(browser):
    """A page that may have no error in its scripts."""
    opened, errors = browser.new_page(viewport={"width": 1280, "height": 800}), []
    opened.on("pageerror", errors.append)
    yield opened
    opened.close()
    assert errors == []
