import os
import shutil
import signal

import pytest


def pytest_configure():
    # A shell starts a background job with SIGINT ignored, and child processes would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium: the one in $CHROMIUM, or else one on the PATH."""
    from playwright.sync_api import sync_playwright

    names = os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if "CHROMIUM" in os.environ else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=path)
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
