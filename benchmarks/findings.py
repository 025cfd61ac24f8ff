"""Runs the studies of docs/findings.md, and writes that page. `make findings` runs this.

Each study is a run in --out, with a report that holds its long tables. An interrupted one goes on.
The editions that answer the page's questions are in docs/answers, where their sheets are written.
The page's text is findings.jinja. Its figures come from the studies, and where a sentence rests on
one, `require` checks it. So a result that outdates the text stops this script at that line.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import jinja2
from passer import Passer
from practice import exploiter_shares

from mutant_env import Rules
from mutant_env.atomic_files import write_file
from mutant_env.switches import default_rules_for_table
from mutant_experiments import Standings, balance, explain, rule_sheet, tournament
from mutant_experiments.config.limits import ANY
from mutant_experiments.config.targets import Targets
from mutant_experiments.reports import formatting
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.balance.analysis import target_checks
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.analysis.side_bias import SideBias, side_name
from mutant_experiments.studies.balance.analysis.target_checks import TargetCheck
from mutant_experiments.studies.balance.metrics.measures import length_quantiles
from mutant_experiments.studies.balance.report.rulebook import rulebook_changes
from mutant_experiments.studies.balance.results import Study
from mutant_experiments.studies.explain.coalition_report import coalition_summary
from mutant_experiments.studies.explain.results import Explanation

HERE = Path(__file__).parent
DOCS = HERE.parent / "docs"
TABLES: dict[str, dict[str, Any]] = {f"{n} players": {"players": n} for n in range(2, 9)}
TABLES |= {teams: {"teams": teams} for teams in ("2v1", "2v2", "3v3")}
# The games for each mechanic. Larger tables play longer.
GAMES_PER_MECHANIC = {"2 players": 4000, "4 players": 1200, "2v2": 800}
# The house rules to put to the test, with their games. Other deals picked them.
_TURN_RULES = {"rotate_start": True, "finish_round": True, "tie_break": "play_on"}
HOUSE_RULES: dict[str, tuple[dict[str, Any], int]] = {
    "2 players": (_TURN_RULES | {"max_pushes": 1, "starting_walls": 1}, 40_000),
    "3 players": (_TURN_RULES | {"mutants_to_win": 5}, 8_000),
    "4 players": (_TURN_RULES | {"mutants_to_win": 5}, 8_000),
}
# The default practice has to fit five minutes. These studies take a round more.
LONGER_PRACTICE = {
    "steps": 6_000_000,
    "league.rounds": 4,
    "league.exploiter_ratio": 0.7,
    "league.final_exploiter_ratio": None,
}
# For each rule file in docs/answers, its games and its further changes to practice. Its
# targets were set before it was tested, and its rules were picked on other deals.
ANSWERS: dict[str, tuple[int, dict[str, Any]]] = {
    "patching": (8000, {}),
    "one-against-two": (3000, {}),
    # A step of an exploiter costs seven moves of the others here.
    "eight-players": (3200, {"league.exploiter_ratio": 0.3}),
}


class Studies:
    """Runs or resumes each of the page's studies, in a folder of its own."""

    def __init__(self, folder: Path, workers: int | None) -> None:
        self._folder, self._workers = folder, workers

    def seats(self) -> Study:
        """Study the printed rules at every table."""
        return self._balance("seats", {"variants": TABLES}, ["heuristic", "expert"], games=3000)

    def mechanics(self, table: str) -> Explanation:
        """Explain the printed rules at one table, as `expert` plays them."""
        explanation = explain(
            TABLES[table],
            games=GAMES_PER_MECHANIC[table],
            **self._run_options(f"explain {table}"),
        )
        assert isinstance(explanation, Explanation)
        return explanation

    def specialists(self) -> Study:
        """Study the tables that `ppo` has weights for."""
        tables = {table: TABLES[table] for table in HOUSE_RULES}
        return self._balance("ppo", {"variants": tables}, "ppo", games=1000)

    def stalls(self, draws: bool) -> Estimate:
        """Estimate the share of games that `heuristic` cannot end against a player who passes."""
        rules, run = Rules(draw_on_full_hand=draws), self._run_options(f"stall {draws}")
        standings: Standings = tournament(["heuristic", Passer], rules, games=2000, **run)
        rates = standings.rates
        assert rates["Passer"].win_rate == 0
        return rates["heuristic"].estimate.minus(1).times(-1)

    def house_rule(self, table: str) -> Finding:
        """Test a table's house rule with `expert`, before and after it has practised."""
        switches, games = HOUSE_RULES[table]
        rules = TABLES[table] | switches
        return self._practised(f"house rule {table}", rules, games, {}).findings[0]

    def answer(self, name: str) -> Study:
        """Test an edition from docs/answers, before and after practice."""
        return self._practised(name, DOCS / f"answers/{name}.yaml", *ANSWERS[name])

    def printed_pushing_with_eight(self) -> Estimate:
        """Estimate what pushing is worth to one of eight players under the printed rules."""
        rules = TABLES["8 players"] | {"targets": {"push_worth": "at least 3 points"}}
        study = self._balance("push with eight", rules, "expert", games=ANSWERS["eight-players"][0])
        return study.findings[0].strongest.figures["push_worth"]

    def _practised(self, name: str, rules: Any, games: int, changes: dict[str, Any]) -> Study:
        training = LONGER_PRACTICE | changes
        return self._balance(name, rules, "expert", practice=True, training=training, games=games)

    def _balance(self, name: str, *args: Any, **options: Any) -> Study:
        study = balance(*args, **(options | self._run_options(name)))
        assert isinstance(study, Study)
        return study

    def _run_options(self, name: str) -> dict[str, Any]:
        out = self._folder / name.lower().replace(" ", "-")
        print(f"Study {out}", file=sys.stderr)
        return {"out": out, "resume": (out / "run.json").exists(), "workers": self._workers}


def checks_by_target(study: Study) -> list[tuple[TargetCheck, TargetCheck]]:
    """Check each of a study's targets before and after practice."""
    finding = study.findings[0]
    checks = target_checks.check_targets(finding, None, study.rule_file.targets)
    before = [check for check in checks if check.level not in finding.practised_agents]
    after = [check for check in checks if check.level in finding.practised_agents]
    return list(zip(before, after, strict=True))


def outcome(finding: Finding, before: Finding) -> str:
    """Say how a house rule fares after practice against the default targets, other than skill."""
    targets = Targets(skill=ANY).fill_defaults(finding.variant.rules.side_count)
    checks = target_checks.check_targets(finding, before, targets)
    checks = [check for check in checks if check.level in finding.practised_agents]
    nearest = "is the nearest that we found"
    if any(check.result in (target_checks.MISSED, target_checks.NO_VERDICT) for check in checks):
        faults = target_checks.faults(target_checks.missed(checks)) or ["no verdict"]
        return f"{nearest}, but it gives {formatting.join_with_and(faults)}"
    if close := list(
        dict.fromkeys(check.target for check in checks if check.result == target_checks.UNSURE)
    ):
        return f"{nearest}. It is at the goal's limit for {formatting.join_with_and(close)}"
    return "meets the goal"


def rulebook(rules: Rules) -> list[dict[str, str]]:
    """List what the rules change in the printed ones, as sentences."""
    return rulebook_changes([(rules, default_rules_for_table(rules))])


def require(*facts: object) -> str:
    """Stop the rendering unless all the facts hold. The template calls this before a claim."""
    if not all(facts):
        raise ValueError("the results no longer bear out the text after this line; rewrite it")
    return ""


def render_page(**results: Any) -> str:
    """Fill in findings.jinja with the studies' results."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    for function in (
        formatting.estimate_phrase,
        formatting.join_with_and,
        formatting.signed_points_text,
        formatting.points_text,
    ):
        environment.filters[function.__name__] = function
    helpers = (SideBias, length_quantiles, require, outcome, rulebook, side_name)
    for helper in (*helpers, checks_by_target, coalition_summary, exploiter_shares):
        environment.globals[helper.__name__] = helper
    return environment.get_template("findings.jinja").render(results)


def main() -> None:
    """Run the studies, and write the page and its picture."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/findings"))
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    studies = Studies(args.out, args.workers)
    seats = studies.seats()
    text = render_page(
        printed={finding.variant.name: finding for finding in seats.findings},
        house={table: studies.house_rule(table) for table in HOUSE_RULES},
        answers={name: studies.answer(name) for name in ANSWERS},
        printed_pushing_with_eight=studies.printed_pushing_with_eight(),
        explained={table: studies.mechanics(table) for table in GAMES_PER_MECHANIC},
        ppo={
            finding.variant.name: finding.verdict_level
            for finding in studies.specialists().findings
        },
        stalls={draws: studies.stalls(draws) for draws in (False, True)},
    )
    plots = (plot for section in seats.report().sections for plot in section.plots)
    seat_map = next(plot for plot in plots if plot.measure.endswith("with expert"))
    picture = (seats.folder / f"plots/{seat_map.name}.svg").read_bytes()
    write_file(DOCS / "pictures/seats.svg", picture)
    write_file(DOCS / "findings.md", text)
    for name in ANSWERS:
        rule_sheet(DOCS / f"answers/{name}.yaml", out=DOCS / f"answers/{name}.html", force=True)


if __name__ == "__main__":
    main()
