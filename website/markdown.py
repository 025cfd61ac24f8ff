"""Small pieces for reading and writing the site's Markdown."""

import re
from collections.abc import Callable, Iterable

_CODE_OR_LINK = re.compile(
    r"""
    ^[ ]*(?P<fence>`{3,}).*?^[ ]*(?P=fence)
    | `[^`\n]+`
    | (?P<start>(?P<image>!?)\[(?:[^\[\]]|\[[^\[\]]*\])*\]\()(?P<target>[^()\s]+)
    """,
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
# Put at the top of a page, this keeps it out of the navigation and out of search results.
UNLISTED = "---\norphan: true\nnosearch: true\n---\n"


def replace_targets(text: str, replace: Callable[[str, bool], str]) -> str:
    """Rewrite the target of each link and image, and leave code as it is.

    Args:
        text: Markdown.
        replace: Takes a target and whether it is an image's, and returns the new target.
    """

    def rewrite(match: re.Match[str]) -> str:
        if match["target"] is None:
            return match[0]
        return match["start"] + replace(match["target"], bool(match["image"]))

    return _CODE_OR_LINK.sub(rewrite, text)


def escape(text: str) -> str:
    """Escape plain text, so that Markdown shows it as it is."""
    return re.sub(r"([\\`*_<>\[\]|$])", r"\\\1", text)


def fenced(kind: str, text: str) -> str:
    """Return a fenced block, with a fence that is longer than any in the text."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{kind}\n{text.rstrip()}\n{fence}\n"


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Format a table whose cells are Markdown."""
    titles = list(header)
    lines = [titles, ["---"] * len(titles), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def navigation(entries: Iterable[tuple[str, str]], caption: str = "") -> str:
    """Return a block that lists pages in the sidebar, from each page's label and path."""
    lines = [f":caption: {caption}"] if caption else []
    lines += [":hidden:", "", *(f"{label} </{path}>" for label, path in entries)]
    return fenced("{toctree}", "\n".join(lines))
