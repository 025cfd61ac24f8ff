"""Gathers the site's pages into one folder for Sphinx.

The manual is written for a code host, so its links are paths in the repository. Here each link is
pointed at the site's page for that path, and a file that is not a page gets one that shows it.
"""

import re
import shutil
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat

from website import api_reference, command_reference, markdown

# Folders that are published whole, with their titles. Any other file must be linked to.
_WHOLE_FOLDERS = {"examples": "Example files", "configs": "Config files"}
_LANGUAGES = {".py": "python", ".yaml": "yaml", ".cff": "yaml", ".json": "json", ".toml": "toml"}
_PICTURES = {".gif", ".jpg", ".png", ".svg"}
# The pages that only the site has: for each section of the home page, their rows in its table.
_ADDED_ROWS = {
    "Tutorials": [
        ("The course's notebooks", "notebooks/index.md", "Learning algorithms that you wrote")
    ],
    "Reference": [
        ("Python API", api_reference.INDEX, "Every public class and function"),
        ("Commands", command_reference.INDEX, "Every command, with its options and examples"),
        ("Example files", "files/examples/index.md", "Learners, games and rule files to copy"),
        ("Config files", "files/configs/index.md", "The packaged training configs and rule files"),
    ],
}


class Sources:
    """The folder that Sphinx reads.

    Args:
        root: The repository.
        folder: A new folder to write into.
    """

    def __init__(self, root: Path, folder: Path) -> None:
        self._root, self._folder = root.resolve(), folder
        self._published: set[Path] = set()
        self._problems: list[str] = []

    def write(self) -> list[str]:
        """Write every page, and return a line for each link to a file that does not exist."""
        for path in (*self._root.glob("*.md"), *self._root.glob("docs/**/*.md")):
            self._publish(path)
        for name in ("notebooks", *_WHOLE_FOLDERS):
            self._publish(self._root / name)
        api_page = (self._folder / "api.md").read_text("utf-8")
        generated = api_reference.pages(api_page) | command_reference.pages()
        generated["api.md"] = api_reference.link_names(api_page)
        generated["index.md"] = _with_navigation((self._folder / "index.md").read_text("utf-8"))
        for page, text in generated.items():
            self._write(page, text)
        return self._problems

    def _write(self, page: str, text: str) -> None:
        (self._folder / page).parent.mkdir(parents=True, exist_ok=True)
        (self._folder / page).write_text(text, encoding="utf-8")

    def _name(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()

    def _publish(self, path: Path) -> str:
        """Write the page of a file or a folder, unless that is done, and return the page's path."""
        name = self._name(path)
        write: Callable[[Path], str]
        if name == "docs":
            return "index.md"
        if path.suffix == ".md" and path.parent == self._root:
            page, write = name.lower(), self._markdown_page
        elif path.suffix == ".md" and name.startswith("docs/"):
            page, write = name.removeprefix("docs/"), self._markdown_page
        elif path.suffix == ".ipynb":
            page, write = name, self._notebook_page
        elif name in ("notebooks", "notebooks/solutions"):
            page, write = f"{name}/index.md", self._notebook_list
        elif path.is_dir():
            page, write = f"files/{name}/index.md", self._folder_page
        else:
            page, write = f"files/{name}.md", self._file_page
        if path not in self._published:
            self._published.add(path)
            self._write(page, write(path))
        return page

    def _original(self, path: Path) -> str:
        """Copy a file as it is, to show or to download, and return the copy's path."""
        copy = f"/originals/{self._name(path)}"
        (self._folder / copy[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, self._folder / copy[1:])
        return copy

    def _relinked(self, text: str, source: Path) -> str:
        """Point the links in some Markdown from the file `source` at the site's pages."""

        def site_target(target: str, is_image: bool) -> str:
            url = urlsplit(target)
            if url.scheme or not url.path:
                return target
            path = (source.parent / unquote(url.path)).resolve()
            if not (path.is_relative_to(self._root) and path.exists()):
                self._problems.append(f"{self._name(source)}: {target} is not in the repository")
                return target
            if is_image:
                return self._original(path)
            return f"/{self._publish(path)}#{url.fragment}".rstrip("#")

        return markdown.replace_targets(text, site_target)

    def _markdown_page(self, path: Path) -> str:
        return self._relinked(path.read_text("utf-8"), path)

    def _notebook_page(self, path: Path) -> str:
        notebook = nbformat.read(path, 4)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = self._relinked(cell.source, path)
        links = f"{{download}}`Download this notebook <{self._original(path)}>` to run it."
        if (solution := path.parent / "solutions" / path.name).exists():
            links += f" Its exercises have [solutions](/{self._publish(solution)})."
        else:
            notebook.metadata.update(orphan=True, nosearch=True)
            links = f"This copy has the solutions to the exercises. {links}"
        first = next(cell for cell in notebook.cells if cell.cell_type == "markdown")
        title, _, rest = first.source.partition("\n")
        first.source = f"{title}\n\n{links}\n\n{rest}"
        return str(nbformat.writes(notebook))

    def _notebook_list(self, folder: Path) -> str:
        entries = [(_title(path), self._publish(path)) for path in sorted(folder.glob("*.ipynb"))]
        links = "\n".join(f"- [{markdown.escape(title)}](/{page})" for title, page in entries)
        if folder.name == "solutions":
            return f"{markdown.UNLISTED}# The notebooks with their solutions\n\n{links}"
        blocks = [
            "# The course's notebooks",
            "These notebooks teach reinforcement learning through the game. Each page shows a "
            "notebook with its output. To do the exercises, download the notebook and open it in "
            "Jupyter. [Teach a class](/tutorials/teach-a-class.md) says what to install.",
            links,
            markdown.navigation(entries),
        ]
        return "\n\n".join(blocks)

    def _folder_page(self, folder: Path) -> str:
        name = self._name(folder)
        if name.partition("/")[0] in _WHOLE_FOLDERS:
            paths = [path for path in folder.rglob("*") if path.suffix in _LANGUAGES]
            rows = [
                (f"[`{path.relative_to(folder).as_posix()}`](/{self._publish(path)})", _about(path))
                for path in sorted(paths, key=lambda path: (path.parent, path.name))
            ]
            listing = markdown.table(["File", "What it is"], rows)
        else:
            paths = [path for path in sorted(folder.iterdir()) if path.name != "__pycache__"]
            listing = "\n".join(f"- `{path.name}`" for path in paths)
        header = "" if name in _WHOLE_FOLDERS else markdown.UNLISTED
        title = _WHOLE_FOLDERS.get(name, markdown.escape(name))
        return f"{header}# {title}\n\nThe files in the repository's `{name}/`:\n\n{listing}"

    def _file_page(self, path: Path) -> str:
        copy = self._original(path)
        if path.suffix in _PICTURES:
            content = f"![{path.name}]({copy})"
        elif path.suffix in _LANGUAGES or path.suffix in ("", ".txt"):
            content = markdown.fenced(_LANGUAGES.get(path.suffix, ""), path.read_text("utf-8"))
        else:
            content = ""
        title = f"{markdown.UNLISTED}# {markdown.escape(self._name(path))}"
        return f"{title}\n\n{{download}}`Download {path.name} <{copy}>`\n\n{content}"


def _title(notebook: Path) -> str:
    """Return a notebook's first heading."""
    cells = nbformat.read(notebook, 4).cells
    first = next(cell for cell in cells if cell.cell_type == "markdown")
    return str(first.source).partition("\n")[0].removeprefix("# ")


def _about(path: Path) -> str:
    """Return the first sentence of the docstring or the comment with which a file begins."""
    opening = re.match(r'"""(?s:.*?)"""|(#.*\n)*', path.read_text("utf-8"))
    lines = [line.strip('#" ') for line in opening[0].splitlines()] if opening else []
    text = " ".join(line for line in lines if not line.startswith("yaml-language-server"))
    return markdown.escape(re.split(r"(?<=[.?])\s", text.strip())[0]).replace("\\`", "`")


def _with_navigation(home: str) -> str:
    """Add the site's own pages to the home page's tables, and make the sidebar from the tables."""
    sections = re.split(r"^(?=## )", home, flags=re.MULTILINE)
    sidebar = [markdown.navigation([("Overview and installation", "readme.md")])]
    for index, section in enumerate(sections):
        title = section.partition("\n")[0].removeprefix("## ")
        if title in _ADDED_ROWS:
            rows = "".join("| [{}](/{}) | {} |\n".format(*row) for row in _ADDED_ROWS[title])
            table = re.findall(r"^\|.*\n", section, re.MULTILINE)
            # The generated references come first, since they are looked up most often.
            row_before = table[1] if title == "Reference" else table[-1]
            sections[index] = section.replace(row_before, row_before + rows)
        if entries := re.findall(r"^\| \[(.+?)\]\(/([^)#]+)\)", sections[index], re.MULTILINE):
            sidebar.append(markdown.navigation(entries, title))
    # Before the first section, or else the sidebar's pages would count as parts of the last.
    return "\n".join([sections[0], *sidebar, "".join(sections[1:])])
