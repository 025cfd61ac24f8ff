"""The help with writing a rule file that comes with the package: its schema, and examples."""

from pathlib import Path

from mutant_env.atomic_files import write_file
from mutant_env.errors import InputError, check_choice, option

SCHEMA_FILE = Path(__file__).parent / "rule-file.schema.json"
# Editors that use the YAML language server read this comment at the top of a file.
_SCHEMA_COMMENT = "# yaml-language-server: $schema="


def example_files() -> dict[str, Path]:
    """Return the file of each example edition, by its name."""
    # A wheel holds a copy of the repository's examples/editions/ folder.
    package = Path(__file__).parents[1]
    folder = package / "editions"
    if not folder.is_dir():
        folder = package.parents[1] / "examples" / "editions"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def example_text(name: str) -> str:
    """Return an example edition, with a first line that leads an editor to the installed schema.

    Raises:
        InputError: If there is no such example.
    """
    files = example_files()
    stem = name.strip().lower().removesuffix(".yaml").replace("_", "-").replace(" ", "-")
    text = files[check_choice("example", stem, files)].read_text(encoding="utf-8")
    _, _, body = text.partition("\n")
    return f"{_SCHEMA_COMMENT}{SCHEMA_FILE.resolve().as_uri()}\n{body}"


def save_copy(text: str, path: Path, force: bool) -> None:
    """Write the schema or an example to a file of the user's.

    Raises:
        InputError: If a file with other content is there, and `force` is not set.
    """
    if not force and path.exists() and path.read_bytes() != text.encode():
        raise InputError(f"{path} is there already; add {option('force')} to replace it")
    write_file(path, text)
