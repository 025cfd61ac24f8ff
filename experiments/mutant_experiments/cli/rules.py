"""The `mutant rules` command."""

import json
import shutil
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import exit_on_error, print_text

_MIN_WIDTH, _MAX_WIDTH = 40, 100
_EXAMPLE_HELP = (
    "Write an example rule file instead of a rulebook: loot, push-cost, patch-reward, "
    "catch-up, lone-player or seat-powers."
)


def rules(
    *,
    rule_flags: options.RuleFlags,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="The file to write. A rulebook is a .html page, with cards to cut out.",
        ),
    ] = None,
    force: Annotated[bool, Option("--force", help="Overwrite the file if it exists.")] = False,
    example: Annotated[str | None, Option(metavar="NAME", help=_EXAMPLE_HELP)] = None,
    schema: Annotated[
        bool, Option("--schema", help="Write the JSON Schema of rule files instead of a rulebook.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Write the rulebook for any rules of the card game, to read or to print.

    Examples:
        # Read the rules for two teams of two.
        mutant rules --set teams=2v2
        # Copy an example rule file, to edit.
        mutant rules --example loot --out loot.yaml
        # Make its rulebook and cards, as a page to print.
        mutant rules --rules loot.yaml --out sheet.html
    """
    from mutant_experiments.cli import arguments
    from mutant_experiments.config import packaged_rule_files

    with exit_on_error():
        if not schema and example is None:
            _show_sheet(rule_flags, out, force, as_json)
            return
        sheet_flags = {
            "--game": rule_flags.game,
            "--rules": rule_flags.rules,
            "--variant": rule_flags.variant,
            "--set": rule_flags.switches,
        }
        if example is None:
            arguments.reject_flags(sheet_flags, "--schema")
            text = packaged_rule_files.SCHEMA_FILE.read_text(encoding="utf-8")
        else:
            others = {"--schema": schema or None, "--json": as_json or None}
            arguments.reject_flags(sheet_flags | others, "--example")
            text = packaged_rule_files.example_text(example)
        if out is None:
            print(text, end="")
        else:
            packaged_rule_files.save_copy(text, out, force)
            print_text(json.dumps({"path": str(out)}) if as_json else f"Wrote {out}", sys.stdout)


def _show_sheet(flags: options.RuleFlags, out: Path | None, force: bool, as_json: bool) -> None:
    from mutant_experiments.cli import arguments
    from mutant_experiments.ui.rule_sheets.terminal import sheet_text

    sheet = mutant_experiments.rule_sheet(arguments.load_rule_file(flags), out=out, force=force)
    if as_json:
        print(json.dumps(sheet.to_dict()))
    elif out:
        print_text(f"Wrote {out}. Open it in a browser, and print it.", sys.stdout)
    else:
        columns = shutil.get_terminal_size().columns
        print_text(sheet_text(sheet, min(max(columns, _MIN_WIDTH), _MAX_WIDTH)), sys.stdout)
