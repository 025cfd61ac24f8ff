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
    "Give a commented rule file to start from, and no sheet: loot, push-cost, patch-reward, "
    "catch-up, lone-player or seat-powers."
)


def rules(
    *,
    rule_flags: options.RuleFlags,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A .html page to print, with cards to cut out.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace a file that is there.")] = False,
    example: Annotated[str | None, Option(metavar="NAME", help=_EXAMPLE_HELP)] = None,
    schema: Annotated[
        bool, Option("--schema", help="Give the JSON Schema of rule files, and no sheet.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Write the rule sheet of any edition of the card game, to read or to print."""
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
