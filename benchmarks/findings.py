"""Runs the studies of docs/findings.md, and writes that page. `make findings` runs this.

Each study is a run in --out, with a report that holds its long tables. An interrupted one goes on.
The page's text is findings.jinja. Its figures come from the studies, and where a sentence rests on
one, `require` checks it. So a result that outdates the text stops this script at that line.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import jinja2
from passer import Passer

from mutant_env import Rules
from mutant_env.atomic_files import write_file
from mutant_env.switches import printed_rules
from mutant_experiments import balance, explain, tournament
from mutant_experiments.config.targets import ANY, Targets
from mutant_experiments.reports import formatting
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.balance.analysis import target_checks
from mutant_experiments.studies.balance.analysis.advantage import Advantage
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.metrics.measures import length_quantiles
from mutant_experiments.studies.balance.report.study import amendments
from mutant_experiments.studies.balance.report.verdicts import side_name
from mutant_experiments.studies.balance.results import Study
from mutant_experiments.studies.explain.results import Explanation

HERE = Path(__file__).parent
DOCS = HERE.parent / "docs"
TABLES: dict[str, dict[str, Any]] = {f"{n} players": {"players": n} for n in range(2, 9)}
TABLES |= {teams: {"teams": teams} for teams in ("2v2", "3v3")}
# The games for each mechanic. Larger tables play longer.
EXPLAINED = {"2 players": 4000, "4 players": 1600, "2v2": 800}
# The house rules to put to the test, with their games. Other deals picked them.
_TURN_RULES = {"rotate_start": True, "finish_round": True, "tie_break": "play_on"}
HOUSE_RULES: dict[str, tuple[dict[str, Any], int]] = {
    "2 players": (_TURN_RULES | {"max_pushes": 1, "starting_walls": 1}, 100_000),
    "3 players": (_TURN_RULES | {"mutants_to_win": 5}, 20_000),
    "4 players": (_TURN_RULES | {"mutants_to_win": 5}, 20_000),
}


class Studies:
    def __init__(self, folder: Path, workers: int | None) -> None:
        self._folder, self._workers = folder, workers

    def seats(self) -> Study:
        return self._balance("seats", {"variants": TABLES}, ["heuristic", "expert"], games=3000)

    def mechanics(self, table: str) -> Explanation:
        return explain(TABLES[table], games=EXPLAINED[table], **self._run(f"explain {table}"))

    def specialists(self) -> Study:
        tables = {table: TABLES[table] for table in HOUSE_RULES}
        return self._balance("ppo", {"variants": tables}, "ppo", games=1000)

    def stalls(self, draws: bool) -> Estimate:
        """The games that `heuristic` cannot end against a player who only passes."""
        rules, run = Rules(draw_on_full_hand=draws), self._run(f"stall {draws}")
        rates = tournament(["heuristic", Passer], rules, games=2000, **run).rates
        assert rates["Passer"].win_rate == 0
        return rates["heuristic"].estimate.minus(1).times(-1)

    def house_rule(self, table: str) -> Finding:
        switches, games = HOUSE_RULES[table]
        rules = TABLES[table] | switches
        study = self._balance(f"house rule {table}", rules, "expert", train=3, games=games)
        return study.findings[0]

    def _balance(self, name: str, *args: Any, **options: Any) -> Study:
        study = balance(*args, **(options | self._run(name)))
        assert isinstance(study, Study)
        return study

    def _run(self, name: str) -> dict[str, Any]:
        out = self._folder / name.lower().replace(" ", "-")
        print(f"Study {out}", file=sys.stderr)
        return {"out": out, "resume": (out / "run.json").exists(), "workers": self._workers}


def outcome(finding: Finding, before: Finding) -> str:
    """Against the usual targets for fairness, length and shared wins."""
    targets = Targets(skill=ANY).fill_defaults(finding.variant.rules.side_count)
    found = target_checks.check_targets(finding, before, targets)
    nearest = "is the nearest that we found"
    if any(each.result in (target_checks.MISSED, target_checks.NO_VERDICT) for each in found):
        return f"{nearest}, but it has {target_checks.shortfall_text(found)}"
    if close := list(dict.fromkeys(c.target for c in found if c.result == target_checks.UNSURE)):
        return f"{nearest}. It is at the goal's limit for {formatting.join_with_and(close)}"
    return "meets the goal"


def rulebook(rules: Rules) -> list[dict[str, str]]:
    return amendments([(rules, printed_rules(rules))])


def require(*facts: object) -> str:
    if not all(facts):
        raise ValueError("the results no longer bear out the text after this line; rewrite it")
    return ""


def page(**results: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    for each in (
        formatting.estimate_phrase,
        formatting.join_with_and,
        formatting.signed_points_text,
        formatting.points_text,
    ):
        environment.filters[each.__name__] = each
    helpers = (Advantage, length_quantiles, require, outcome, rulebook, side_name)
    environment.globals |= {each.__name__: each for each in helpers}
    return environment.get_template("findings.jinja").render(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/findings"))
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    studies = Studies(args.out, args.workers)
    seats = studies.seats()
    text = page(
        printed={finding.variant.name: finding for finding in seats.findings},
        house={table: studies.house_rule(table) for table in HOUSE_RULES},
        explained={table: studies.mechanics(table) for table in EXPLAINED},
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


if __name__ == "__main__":
    main()
