"""Tables in a browser."""

import contextlib

import pytest
from playwright.sync_api import expect

from mutant_experiments.ui.table.host import TableHost
from mutant_experiments.ui.table.server import Server

# The machine may be busy.
expect.set_options(timeout=60_000)

TOUCH = {"has_touch": True, "is_mobile": True}
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 720}},
    "phone": {"viewport": {"width": 375, "height": 667}} | TOUCH,
    "sideways": {"viewport": {"width": 844, "height": 390}} | TOUCH,
}


@pytest.fixture(autouse=True)
def _runs_go_to_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _agents_count_as_quick(monkeypatch):
    """The agents' moves come with the answer to a person's, however busy the machine is."""
    monkeypatch.setattr("mutant_experiments.ui.table.routes._AGENT_SECONDS", 60)


@pytest.fixture(params=["desktop", "phone"])
def screen(request):
    """A test that asks for this runs at both sizes."""
    return request.param


@pytest.fixture(params=SCREENS)
def any_screen(request):
    """A test that asks for this also runs on a phone that is held sideways."""
    return request.param


@pytest.fixture
def page(browser, request):
    """A page that may have no error in its scripts, nor may a second tab."""
    asked = [name for name in ("screen", "any_screen") if name in request.fixturenames]
    screen = request.getfixturevalue(asked[0]) if asked else "desktop"
    errors = []
    with browser.new_context(**SCREENS[screen]) as context:
        context.set_default_timeout(120_000)
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert errors == []


@pytest.fixture
def open_table(page):
    """Opens a table. Returns its host, and a list that fills with all that the browser gets."""
    with contextlib.ExitStack() as tables:

        def open_table(rules, agent="heuristic", seat=0, seed=0, hint=None, before=None):
            host, responses = TableHost([agent], rules, seat, hint, seed), []
            if before:
                before(host.current)
            table = tables.enter_context(contextlib.closing(Server(host)))
            page.on("response", responses.append)
            page.goto(table.address)
            page.get_by_role("button", name="Got it").click()
            page.evaluate("SETTLING.ms = 0")  # A test plays faster than a person can look.
            return host, responses

        yield open_table
