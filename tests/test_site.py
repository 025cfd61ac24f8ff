"""The documentation site. With SITE set to the folder of a build, the tests use that build."""

import functools
import os
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import nbformat
import pytest
import typer

from mutant_experiments.cli import app
from support import ROOT
from test_released import documented
from website import link_check, markdown
from website.building import build

# One process runs them all, so that the site is built once.
pytestmark = pytest.mark.xdist_group("site")
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if "SITE" in os.environ:
        return Path(os.environ["SITE"]).resolve()
    folder = tmp_path_factory.mktemp("site")
    assert build(ROOT, folder) == []
    return folder


@pytest.fixture(scope="module")
def address(site):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def write_files(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.mark.slow
def test_the_references_have_every_public_name_and_every_flag(site):
    api = "".join(path.read_text("utf-8") for path in site.glob("api/*.html"))
    for name, (members, _) in documented().items():
        assert f'id="{name}"' in api
        for member in members:  # A key of a constructor is described among its arguments.
            assert f'id="{name}.{member}"' in api or f"<strong>{member}</strong>" in api
    assert "mutant_experiments.Standings.referee_options" not in api  # It is private.
    for name, command in typer.main.get_command(app).commands.items():
        if not command.hidden:
            text = (site / f"commands/{name}.html").read_text("utf-8")
            flags = [flag for each in command.params for flag in each.opts if flag[0] == "-"]
            assert all(f">{flag}<" in text for flag in flags)


@pytest.mark.slow
def test_the_notebooks_have_their_pictures_and_download_unchanged(site):
    downloads = {path.read_bytes() for path in site.glob("_downloads/*/*.ipynb")}
    for path in NOTEBOOKS:
        outputs = [out for cell in nbformat.read(path, 4).cells for out in cell.get("outputs", [])]
        pictures = sum("image/png" in out.get("data", {}) for out in outputs)
        text = (site / f"notebooks/{path.stem}.html").read_text("utf-8")
        assert text.count('src="../_images/') >= pictures
        assert 'class="cell_output' in text
        assert path.read_bytes() in downloads


@pytest.mark.slow
def test_pages_fit_a_phone_and_fetch_nothing_from_elsewhere(address, page):
    """The build checks each page's addresses. This also sees what scripts fetch."""
    foreign = []

    def refuse(route):
        foreign.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(address), refuse)
    page.set_viewport_size({"width": 390, "height": 800})
    names = ["index", "tutorials/use-in-ci", "results", "api/mutant_env", "commands/balance"]
    for name in (*names, *(f"notebooks/{path.stem}" for path in NOTEBOOKS)):
        assert page.goto(f"{address}{name}.html").ok
        assert page.evaluate("document.documentElement.scrollWidth") == 390, name
    assert foreign == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("exploitability", "exploitability.html"),
        ("load_run", "api/mutant_experiments.html#mutant_experiments.load_run"),
        ("mutant replay", "commands/replay.html"),
    ],
)
def test_search_finds_guides_names_and_commands(words, expected, address, page):
    page.goto(address)
    page.fill(".sidebar-search", words)
    page.press(".sidebar-search", "Enter")
    results = page.locator("ul.search > li > a")
    results.nth(2).wait_for()
    assert expected in [results.nth(index).get_attribute("href") for index in range(3)]


@pytest.mark.slow
def test_a_build_reports_each_mistake_in_the_manual_and_nothing_else(tmp_path):
    sound = "[a](../configs/a.yaml) [b](#whats-new) [c](index.md#guides) [d](https://example.org)"
    broken = "[e](gone.yaml) [f](index.md#no-heading) [g](../../outside.md) ![h](https://h.invalid)"
    listed = ["api.md", "guide.md", "tutorials/teach-a-class.md"]
    rows = "".join(f"| [Page]({name}) |\n" for name in listed)
    table = "| Page |\n| --- |\n"
    files = {
        "../outside.md": "",
        "README.md": "# Readme",
        "configs/a.yaml": "# A config.\nseed: 3",
        "examples/b.py": '"""An example."""',
        "notebooks/build.py": "",
        "docs/index.md": "# Home\n\n"
        + "".join(f"## {title}\n\n{table}\n" for title in ("Tutorials", "Reference"))
        + f"## Guides\n\n{table}{rows}",
        "docs/api.md": "# API\n\n| `mutant_env.is_held_out` | | |",
        "docs/guide.md": f"# Guide\n\n## What's new?\n\n{sound}\n\n{broken}\n\n$x^2$",
        "docs/tutorials/teach-a-class.md": "# Class",
        "docs/unlisted.md": "# Unlisted",
    }
    write_files(tmp_path / "repository", files)
    problems = build(tmp_path / "repository", site := tmp_path / "site")
    mistakes = ["gone.yaml", "no-heading", "outside.md", "h.invalid", "unlisted.md"]
    assert [each for each in mistakes if each not in "".join(problems)] == []
    assert [line for line in problems if not any(each in line for each in mistakes)] == []
    guide = (site / "guide.html").read_text("utf-8")
    assert 'href="files/configs/a.yaml.html"' in guide
    assert "<msup>" in guide
    assert "A config." in (site / "files/configs/a.yaml.html").read_text("utf-8")


@pytest.mark.parametrize(
    "html",
    [
        '<a href="gone.html">',
        '<a href="#gone">',
        '<a href="../other.html#gone">',
        '<a href="../../outside.html">',
        '<a href="/other.html">',
        '<img src="gone.png">',
        '<img srcset="https://example.org/a.png 2x">',
        '<script src="//example.org/a.js"></script>',
        '<link rel="stylesheet" href="https://example.org/a.css">',
        '<p style="background: url(https://example.org/a.png)">',
        '<style>@import "https://example.org/font.css";</style>',
        '<iframe srcdoc="&lt;img src=https://example.org/a.png&gt;"></iframe>',
    ],
)
def test_the_link_check_notices(html, tmp_path):
    sound = '<a href="../other.html#here"><a href="https://example.org"><img src="data:,x">'
    files = {"outside.html": "", "site/other.html": '<p id="here">', "site/a/page.html": sound}
    write_files(tmp_path, files)
    assert link_check.problems(tmp_path / "site") == []
    write_files(tmp_path, {"site/a/page.html": sound + html})
    assert len(link_check.problems(tmp_path / "site")) == 1


def test_the_link_check_notices_a_web_font(tmp_path):
    write_files(tmp_path, {"a.css": "@font-face { src: url('https://example.org/a.woff2') }"})
    assert len(link_check.problems(tmp_path)) == 1


def test_links_are_rewritten_but_code_that_looks_like_one_is_not():
    code = "`agents[0](rules)`\n```python\nagents[0](rules)\n```\n"
    text = code + "[`a[0]`\nb](x.md) ![c](y.png)"
    rewritten = markdown.replace_targets(text, lambda target, is_image: f"{target}?{is_image}")
    assert rewritten == code + "[`a[0]`\nb](x.md?False) ![c](y.png?True)"
