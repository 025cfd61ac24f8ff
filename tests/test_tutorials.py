"""Follow each tutorial as a reader does: save its files, and run its commands to their end."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mutant_experiments.cli import app
from test_docs import save_named_samples, text
from test_docs_commands import shell_lines

pytestmark = pytest.mark.slow

# Added to a command, so that it overrides the tutorial's own budget.
SHORT_TRAINING = ["--with", "steps=8192", "--with", "evaluations=1"]
FEW_GAMES = ["--games", "12", "--workers", "1"]


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Run the commands of a tutorial's steps with further flags, and return all that they print."""
    monkeypatch.chdir(tmp_path)

    def run(name, **flags):
        steps = steps_of(name)
        save_named_samples(steps)
        printed = []
        for program, command, *arguments in shell_lines(steps):
            # A table in the browser would wait for a player.
            if program == "mutant" and (command != "play" or "--terminal" in arguments):
                words = [command, *arguments, *flags.get(command, [])]
                result = CliRunner().invoke(app, words, input="quit\n", env={"COLUMNS": "120"})
                assert result.exit_code == 0, f"{words}\n{result.output}{result}"
                printed.append(result.stdout)
        return "\n".join(printed)

    return run


def steps_of(name):
    return text(f"tutorials/{name}.md").partition("\n## Next steps")[0]


def figures(output):
    """The figures with a margin in each row of the tables."""
    rows = (re.findall(r"  ([+-]?[\d.]+ ±[\d.]+)", line) for line in output.splitlines())
    return {tuple(row) for row in rows if row}


def test_evaluate_an_algorithm_ends_with_a_figure_beside_the_baselines(follow):
    experiment = [*SHORT_TRAINING, "--seeds", "2", "--workers", "1"]
    printed = follow("evaluate-an-algorithm", train=SHORT_TRAINING, experiment=experiment)
    assert all(name in printed for name in ("reinforce ", "Plain PPO", "NFSP"))
    assert Path("figure/plots/exploitability.svg").exists()


def test_design_an_edition_gives_the_figures_on_its_page_and_a_rule_sheet(follow):
    printed = follow("design-an-edition", balance=["--workers", "1"])
    assert set() < figures(steps_of("design-an-edition")) <= figures(printed)
    assert "Salvage" in Path("sheet.html").read_text("utf-8")


def test_teach_a_class_gives_every_student_a_page(follow):
    follow("teach-a-class", tournament=FEW_GAMES)
    results = json.loads(Path("runs/final/results.json").read_text("utf-8"))
    assert {agent["name"] for agent in results["agents"]} == {"ana", "ben", "builder", "random"}
    assert [entry["name"] for entry in results["excluded"]] == ["cy"]
    assert {"ana", "ben", "cy"} <= {page.stem for page in Path("runs/final/entries").iterdir()}


def test_use_in_ci_has_a_job_that_passes(follow):
    follow("use-in-ci")
    command = [sys.executable, "-m", "pytest", "-q"]
    job = subprocess.run(command, capture_output=True, text=True, check=False)
    assert job.returncode == 0, job.stdout
    assert "3 passed" in job.stdout


def test_add_a_game_gives_the_figures_on_its_page_and_an_agent(follow):
    printed = follow(
        "add-a-game", balance=["--workers", "1"], train=SHORT_TRAINING, tournament=FEW_GAMES
    )
    assert set() < figures(steps_of("add-a-game")) <= figures(printed)
    assert re.search(r"^runs/pig-agent +[\d.]+%", printed, re.MULTILINE)
