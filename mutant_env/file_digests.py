"""Hashes of the files that make up a user's agent or game, by which a run notices a change."""

import ast
import contextlib
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import PathFinder
from pathlib import Path

from mutant_env.user_code import AST_LOCK, is_user_file

# A larger file is known by its size and the time of its last change, as reading it would be slow.
_MAX_HASHED_BYTES = 2**26
# The files that mark a run's folder and a virtual environment, which are no part of an agent.
_FOREIGN_FOLDER_FILES = {"run.json", "pyvenv.cfg"}


def code_digest(file: Path) -> str:
    """Hash a Python file, and the user's own modules that it imports, directly or not."""
    return _digest(_parsed_modules(file))


def data_digest(file: Path, owns_folder: bool = False) -> str:
    """Hash the other files that the code in a Python file may read.

    If it `owns_folder`, as an agent.py does, all of that counts. Other files, and any in the
    working folder, lie among unrelated ones. Only those count that their code names.
    """
    folder = file.resolve().parent
    working_folder = Path.cwd().resolve()
    nodes = (node for tree in _parsed_modules(file).values() for node in ast.walk(tree))
    constants = (node.value for node in nodes if isinstance(node, ast.Constant))
    names = {value for value in constants if isinstance(value, str) and 0 < len(value) < 256}
    files = _named_files([folder, working_folder], names)
    if owns_folder and not working_folder.is_relative_to(folder):
        files.update(_files_below(folder))
    return _digest(sorted(files))


def _parsed_modules(file: Path) -> dict[Path, ast.Module]:
    """Parse a file and all the user's modules that it imports, also inside functions."""
    folder = file.resolve().parent
    trees: dict[Path, ast.Module] = {}
    to_visit = [file.resolve()]
    while to_visit:
        if (path := to_visit.pop()) in trees:
            continue
        trees[path] = ast.Module([], [])
        if is_user_file(str(path)) or path == file.resolve():
            with AST_LOCK, contextlib.suppress(OSError, SyntaxError, ValueError):
                trees[path] = ast.parse(path.read_bytes())
            to_visit += _imported_files(trees[path], path, folder)
    return trees


def _imported_files(tree: ast.Module, file: Path, folder: Path) -> list[Path]:
    """The user's files that a module's import statements lead to. A package counts whole."""
    names, packages, files = set[str](), set[Path](), list[Path]()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level:
            packages.update(file.parents[node.level - 1 : node.level])
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.add(node.module.partition(".")[0])
    for name in sorted(names):
        if spec := PathFinder.find_spec(name, [str(folder), *sys.path]):
            packages.update(map(Path, spec.submodule_search_locations or ()))
            if spec.origin:
                files.append(Path(spec.origin))
    for package in sorted(packages):
        if is_user_file(str(package / "__init__.py")):
            files += _files_below(package)
    return [path.resolve() for path in files if is_user_file(str(path))]


def _named_files(roots: list[Path], names: set[str]) -> set[Path]:
    """The files below `roots` whose paths can be joined from `names`, as data/weights.npy can."""
    files, folders = set[Path](), list(roots)
    for folder in folders:  # The list grows as folders are found.
        # A module may also be imported by its name in a string.
        for path in (folder / file_name for name in names for file_name in (name, f"{name}.py")):
            if not os.path.exists(path) or folder not in path.resolve().parents:  # noqa: PTH110
                continue
            if path.is_file():
                files.add(path.resolve())
            elif path.resolve() not in folders:
                folders.append(path.resolve())
    return files


def _files_below(folder: Path) -> Iterator[Path]:
    """Every file in and below a folder, in a fixed order, without caches and hidden files."""
    for parent, folders, files in os.walk(folder):
        if _FOREIGN_FOLDER_FILES.intersection(files):
            folders[:] = [name for name in folders if name == "checkpoint"]
            continue
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "__pycache__")
        yield from (Path(parent, name) for name in sorted(files) if name[0] != ".")


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in filter(os.path.isfile, files):
        digest.update(os.fsencode(file.name))
        with contextlib.suppress(OSError):  # The agent cannot read it either.
            status = file.stat()
            if status.st_size > _MAX_HASHED_BYTES:
                digest.update(f"{status.st_size} {status.st_mtime_ns}".encode())
            else:
                digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:16]
