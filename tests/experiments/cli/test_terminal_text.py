"""What the command prints holds no control codes of a user's, and advice fits its caller."""

import io

import pytest
from typer.testing import CliRunner

from mutant_env import InputError
from mutant_experiments import play
from mutant_experiments.cli import app
from mutant_experiments.reports import Report, Section, Table
from mutant_experiments.reports.terminal import print_report
from mutant_experiments.runs.progress import print_status

CODES = ["\x1b[2J", "\x9b2J", "\x1b]0;title\x07", "\r", "\u202e"]


def is_plain(text):
    return all(line.replace("─", "").isprintable() for line in text.split("\n"))


@pytest.mark.parametrize("code", CODES)
def test_every_part_of_a_report_is_escaped(code):
    text, out = f"ana{code}x", io.StringIO()
    tables = [Table([text, text], [[text, text]], prose) for prose in (False, True)]
    print_report(
        Report(text, text, [Section(text, table, findings=[text]) for table in tables]), out
    )
    assert is_plain(out.getvalue())
    assert out.getvalue().count("ana\\") == 14


@pytest.mark.parametrize("code", CODES)
def test_errors_and_progress_are_escaped(code, capsys):
    result = CliRunner().invoke(app, ["replay", f"ana{code}x.json"])
    print_status(f"ana{code}x", shown=True)
    assert result.exit_code == 2
    for printed in (result.stderr, capsys.readouterr().err):
        assert is_plain(printed)
        assert "ana\\" in printed


def test_names_at_the_terminal_table_are_escaped(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr("builtins.input", lambda _: "quit")
    play({"ana\x1b[2J": "random"}, terminal=True, seed=0, out=tmp_path)
    printed = capsys.readouterr().out
    assert "\x1b" not in printed
    assert "ana\\x1b[2J" in printed


def test_advice_names_flags_only_under_the_command():
    result = CliRunner().invoke(app, "play random random --terminal")
    assert "--set players=3" in result.stderr
    with pytest.raises(InputError, match="players=3") as error:
        play(["random", "random"], terminal=True)
    assert "--" not in str(error.value)
