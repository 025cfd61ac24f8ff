"""Checks a built site: each link leads somewhere, and nothing is fetched from another host.

Links to other hosts are allowed, since a browser follows them only when they are clicked. They are
not checked, so that a build needs no network.
"""

import re
from html.parser import HTMLParser
from os.path import normpath
from pathlib import Path
from urllib.parse import unquote, urlsplit

_STYLE_URL = re.compile(r"""(?:url\(\s*|@import\s+(?=["']))["']?([^"')\s]+)""")


class _References(HTMLParser):
    """Collects a page's anchors, its links, and the addresses that it loads by itself."""

    def __init__(self) -> None:
        super().__init__()
        self.anchors: set[str] = set()
        self.links: set[str] = set()
        self.loaded: set[str] = set()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if value is None:
                continue
            if name == "id":
                self.anchors.add(value)
            elif name == "href" and tag == "a":
                self.links.add(value)
            elif name in ("href", "xlink:href", "src", "poster", "data"):
                self.loaded.add(value)
            elif name == "srcset":
                self.loaded.update(choice.split()[0] for choice in value.split(", "))
            elif name == "style":
                self.loaded.update(_STYLE_URL.findall(value))
            elif name == "srcdoc":  # A whole page within a frame, such as a notebook's replay.
                frame = _read(value)
                self.loaded.update(each for each in frame.loaded if not each.startswith("#"))

    def handle_data(self, data: str) -> None:
        if self.cdata_elem == "style":
            self.loaded.update(_STYLE_URL.findall(data))


def _read(html: str) -> _References:
    references = _References()
    references.feed(html)
    return references


def problems(site: Path) -> list[str]:
    """Return a line for each broken link or anchor, and for each request to another host."""
    site = site.resolve()
    files = {path: _read(path.read_text("utf-8")) for path in site.rglob("*.html")}
    for path in site.rglob("*.css"):
        files[path] = _read(f"<style>{path.read_text('utf-8')}</style>")
    existing = set(site.rglob("*"))
    found = []
    for path, references in sorted(files.items()):
        for address in sorted(references.links | references.loaded):
            url = urlsplit(address)
            if url.scheme or url.netloc:
                is_request = address in references.loaded and url.scheme != "data"
                problem = "is fetched from another host" if is_request else None
            else:
                target = Path(normpath(path.parent / unquote(url.path))) if url.path else path
                problem = _local_problem(target in existing, files.get(target), url.fragment)
            if problem:
                found.append(f"{path.relative_to(site).as_posix()}: {address} {problem}")
    return found


def _local_problem(exists: bool, page: _References | None, anchor: str) -> str | None:
    if not exists:
        return "is not in the site"
    if anchor and page and unquote(anchor) not in page.anchors:
        return "names an anchor that the page lacks"
    return None
