"""Measures how far practice can be trusted, and prints the results as Markdown.

    python benchmarks/practice.py [--editions SEED ... miniature] [--seeds 0 1 2]

For each held-out edition and seed it runs a default balance study, which takes about four minutes
on two cores. For the miniature it compares the practised agent's exact value with the game's.

Each study is a run in --out. An interrupted one goes on, and kept agents are not trained again.
A finished run keeps its agent, so name another --out after a change of the recipe or of `expert`.
"""

import argparse
import itertools
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import mutant_agents
from mutant_env import Rules, draw_rules
from mutant_env.mutants.extensive.sequence_form import sequence_form
from mutant_env.solving import solve, whole_tree
from mutant_experiments import balance, practise
from mutant_experiments.config.assignments import read_assignments
from mutant_experiments.config.rule_files import read_rule_file
from mutant_experiments.config.tables import table_name
from mutant_experiments.evaluation.tree_policies import exact_policy
from mutant_experiments.reports.formatting import interval_text, points_text, signed_points_text
from mutant_experiments.runs.folders import run_exists
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.analysis.side_bias import NOTABLE_SHIFT
from mutant_experiments.studies.balance.results import Study
from mutant_experiments.studies.exact import exact_exploitability

MINIATURE = "miniature"
MINIATURE_FILE = Path(__file__).parents[1] / "configs/rules/miniature.yaml"
# The goals: an exploiter's fair shares, and the distance from the miniature's value.
MOST_SHARES, MOST_VALUE_ERROR = 1.15, 0.03
# The editions from 1000 up to this one were used to tune the priors of `expert`.
FIRST_SEED = 1090


def held_out_editions() -> dict[str, Rules]:
    """Return the first five held-out editions from `FIRST_SEED` with at most four players, by seed.

    This rule was fixed before any of them was played. Each has an effect, and can be won.
    """
    draws = (
        (str(seed), draw_rules(seed, editions=True, held_out=True))
        for seed in itertools.count(FIRST_SEED)
    )
    return dict(itertools.islice((each for each in draws if each[1].players <= 4), 5))


def run_options(name: str, seed: int, options: argparse.Namespace) -> dict[str, Any]:
    """Return the arguments that start or resume one run, in a folder of its own."""
    out = options.out / f"{name}-seed-{seed}"
    return {
        "seed": seed,
        "training": read_assignments(options.settings),
        "workers": options.workers,
        "out": out,
        "resume": run_exists(out),
    }


def study_edition(name: str, rules: Rules, seed: int, options: argparse.Namespace) -> Finding:
    """Run one study, and print its time and its verdict's first paragraph to standard error."""
    start = time.perf_counter()
    study = balance(rules, games=options.games, **run_options(name, seed, options))
    assert isinstance(study, Study)
    took = f"{time.perf_counter() - start:.0f} seconds"
    print(f"{name}, seed {seed}, in {took}: {study.to_dict()['sentences'][0]}", file=sys.stderr)
    return study.findings[0]


def exploiter_shares(finding: Finding) -> Estimate:
    """Return what the best fresh exploiter wins against the practised agent, in fair shares."""
    (agent,) = finding.practised_agents.values()
    return Estimate(*agent.final_score.shares)


def first_seats_edge(finding: Finding) -> Estimate | None:
    """Return the first seat's distance from fair after practice, if the games give a verdict."""
    fairness = finding.strongest.fairness
    return None if fairness.no_verdict_reason else fairness.distances[0]


def dependence_text(finding: Finding) -> str:
    """Write what the verdict says of other tables, and the widest range of a seat's wins."""
    tables = finding.across_tables
    if len(tables.levels) == 1:
        return "not compared"
    answer = "perhaps" if tables.widest_spread > NOTABLE_SHIFT else "no"
    return f"{'yes' if tables.depends_on_play else answer} ({points_text(tables.widest_spread)})"


def study_cells(finding: Finding) -> list[str]:
    """Write one study's row, after its edition and seed."""
    shares, edge = exploiter_shares(finding), first_seats_edge(finding)
    return [
        f"{shares.value:.2f} ({interval_text(shares, '.2f')})",
        signed_points_text(edge) if edge else "no verdict",
        finding.verdict,
        dependence_text(finding),
    ]


def edition_cells(findings: Sequence[Finding]) -> list[str]:
    """Write how one edition's studies meet the two goals."""
    shares = max(exploiter_shares(finding).value for finding in findings)
    cells = [f"{shares:.2f}", goal_text(shares <= MOST_SHARES)]
    edges = [edge.value for edge in map(first_seats_edge, findings) if edge]
    warned = sum(finding.across_tables.depends_on_play for finding in findings)
    said = f"{warned} of {len(findings)}"
    if len(edges) < 2:
        return [*cells, "", said, "too few verdicts"]
    spread = max(edges) - min(edges)
    met = spread <= NOTABLE_SHIFT or warned == len(findings)
    return [*cells, points_text(spread), said, goal_text(met)]


def goal_text(met: bool) -> str:
    """Write whether a goal is met."""
    return "met" if met else "missed"


def print_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print a Markdown table, and an empty line."""
    for cells in [columns, ["---"] * len(columns), *rows]:
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def measure_editions(editions: dict[str, Rules], options: argparse.Namespace) -> None:
    """Print a row for each study, and then one for each edition."""
    studies, summaries = [], []
    for name, rules in editions.items():
        label = f"{name}, {table_name(rules.sides)}"
        findings = {seed: study_edition(name, rules, seed, options) for seed in options.seeds}
        studies += [[label, str(seed), *study_cells(each)] for seed, each in findings.items()]
        summaries.append([label, *edition_cells(list(findings.values()))])
    columns = ["Edition", "Seed", "Exploiter's fair shares", "First seat's edge in points"]
    print_table([*columns, "Verdict", "Depends on the table"], studies)
    columns = ["Edition", "Most fair shares", f"At most {MOST_SHARES}", "Spread of the edge"]
    print_table([*columns, "Verdicts that say it depends", "Within 2 points, or said"], summaries)


def measure_miniature(options: argparse.Namespace) -> None:
    """Print the first seat's exact value in self-play, and the exploitability, for each seed."""
    rules = Rules.parse(read_rule_file(MINIATURE_FILE, []).rules)
    tree = whole_tree(rules)
    exact = solve(tree, target=0.001).value
    rows = []
    for seed in options.seeds:
        agent = practise(rules, **run_options(MINIATURE, seed, options)).folder
        policy = exact_policy(mutant_agents.load(agent, rules), MINIATURE, tree)
        assert policy is not None
        value = sequence_form(tree).expected_rewards(policy, policy)[0]
        exploitability = exact_exploitability(agent, tree).exploitability
        met = goal_text(abs(value - exact) <= MOST_VALUE_ERROR)
        rows.append([str(seed), f"{value:.3f}", met, f"{exploitability:.3f}"])
    goal = f"Within {MOST_VALUE_ERROR} of {exact:.3f}"
    print_table(["The miniature's seed", "First seat's value", goal, "Exploitability"], rows)


def main() -> None:
    """Measure the editions and seeds that the command line names."""
    editions = held_out_editions()
    names = [*editions, MINIATURE]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--editions", nargs="+", choices=names, default=names, help="default: all")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2], help="default: 0 1 2")
    parser.add_argument("--games", type=int, help="at each level; default: as in any study")
    parser.add_argument(
        "--with",
        dest="settings",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a change to the recipe of practice",
    )
    parser.add_argument("--workers", type=int, help="default: one for each core")
    parser.add_argument("--out", type=Path, default=Path("runs/practice"), help="for the runs")
    options = parser.parse_args()
    if chosen := {name: rules for name, rules in editions.items() if name in options.editions}:
        measure_editions(chosen, options)
    if MINIATURE in options.editions:
        measure_miniature(options)


if __name__ == "__main__":
    main()
