"""`mutant rules`: write the rule sheet of an edition."""

import dataclasses
import hashlib
import warnings
from pathlib import Path

from mutant_env import Rules
from mutant_env.atomic_files import write_file
from mutant_env.errors import InputError, option
from mutant_env.games import GAMES
from mutant_experiments.studies.balance.options import RuleSource, as_rule_file
from mutant_experiments.ui.rule_sheets.page import sheet_page
from mutant_experiments.ui.rule_sheets.sheet import RuleSheet


def rule_sheet(
    rules: RuleSource = None,
    *,
    variant: str | None = None,
    out: str | Path | None = None,
    force: bool = False,
) -> RuleSheet:
    """Write the whole rulebook of an edition of the card game, with an example turn.

    Args:
        rules: The rules, their switches as a dict, or a rule file. The default is the printed game.
        variant: The name of one of a rule file's variants. A file with several needs it.
        out: A path that ends in .html, for a page to print. It also has a reference card, and the
            deck's cards to cut out.
        force: Whether to replace a file at `out` that is not an unedited rule sheet.

    Returns:
        The sheet.

    Raises:
        InputError: If the rules are invalid or are another game's, if `out` is no .html file, or if
            it would replace another file without `force`.

    Example:
        >>> rule_sheet({"mutants_to_win": 2}).differences
        ['You need 2 mutants to win.']
    """
    rule_file = as_rule_file(rules).with_variant(variant).single()
    game_rules = rule_file.game_rules()
    if not isinstance(game_rules, Rules):
        where = "docs/wasteland-rules.md" if game_rules.game in GAMES else "its own code"
        raise InputError(
            f"a rule sheet is for the card game, not for {game_rules.game}. That game's rules are "
            f"in {where}, and mutant_env.rules_text(rules) sums them up"
        )
    path = None if out is None else Path(out)
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path} must end in .html; for a PDF, print that page from a browser")
    if path and not force and path.exists() and not _is_unedited_sheet(path):
        raise InputError(
            f"{path} is there already, and is no rule sheet or has been edited; choose another "
            f"{option('out', 'FILE')}, or add {option('force')}"
        )
    sheet = RuleSheet.from_rules(game_rules, rule_file.name)
    for sentence in sheet.left_out:
        warnings.warn(sentence, stacklevel=2)
    if path:
        page = sheet_page(sheet).encode()
        write_file(path, page + _checksum_line(page))
    return dataclasses.replace(sheet, path=path)


def _checksum_line(page: bytes) -> bytes:
    """Write the page's last line, by which a later run knows that replacing it loses nothing."""
    return f"\n<!-- {hashlib.sha256(page).hexdigest()} -->\n".encode()


def _is_unedited_sheet(path: Path) -> bool:
    content = path.read_bytes()
    page = content[: -len(_checksum_line(b""))]
    return content == page + _checksum_line(page)
