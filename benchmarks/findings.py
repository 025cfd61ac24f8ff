"""Runs the studies of docs/findings.md, and writes that page. `make findings` runs this.

Each study is a run in --out. An interrupted one goes on, and finished games are not repeated.
"""

import argparse
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from mutant_env import Rules
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.files import write_file
from mutant_experiments import balance, tournament
from mutant_experiments.reports import Section, Table
from mutant_experiments.reports.words import listed
from mutant_experiments.studies.lab.repairs import Repair
from mutant_experiments.studies.lab.studies import Study
from mutant_experiments.studies.lab.study_report import seats

DOCS = Path(__file__).parents[1] / "docs"
TABLES: dict[str, dict[str, Any]] = {f"{n} players": {"players": n} for n in range(2, 9)}
TABLES |= {teams: {"teams": teams} for teams in ("2v2", "3v3")}
RULINGS = {
    "R3, a mutant empties the vat": {"make_uses_all_fev": True},
    "R4, a patch loses the FEV": {"patch_saves_fev": False},
    "R5, a patch stops the attacker": {"patch_stops_attacker": True},
    "R12 and R16, a full hand draws": {"draw_on_full_hand": True},
}
SCRIPTED = ["raider", "builder", "heuristic"]


class Passer:
    """Passes whenever it may."""

    def act(self, observations: Floats, masks: Masks, seeds: Any = None) -> Ints:
        actions: Ints = masks.argmax(axis=1)
        return actions


class Findings:
    def __init__(self, folder: Path, workers: int | None) -> None:
        self._folder, self._workers = folder, workers

    def tables(self) -> str:
        study = balance({"variants": TABLES}, games=5000, **self._run("tables"))
        assert isinstance(study, Study)
        picture = (study.folder / "plots/first_seat.svg").read_bytes()
        write_file(DOCS / "pictures/first-seat.svg", picture)
        return paragraphs(
            "## Going first",
            "Points by which seat 0, or its team, is above a fair share under the printed rules, "
            "from 5,000 games a figure. A level gives no verdict if over 5% of its games met the "
            "limit of 500 rounds.",
            "![The table below as a heat map](pictures/first-seat.svg)",
            table_of(study.report().sections[1]),
        )

    def rulings(self) -> str:
        plan = {"variants": RULINGS, "sweep": {"players": [2, 4]}}
        study = balance(plan, SCRIPTED, games=20_000, **self._run("rulings"))
        assert isinstance(study, Study)
        moved = {finding.variant.name: study.changes(finding) for finding in study.findings}
        matter = [
            f"“{name}”"
            for name, levels in moved.items()
            if any(
                each["first_seat"].low > 0 or each["first_seat"].high < 0
                for each in levels.values()
            )
        ]
        return paragraphs(
            "## Which rulings matter",
            "The change in seat 0's points, in rounds a game and in shared wins when one "
            "[ruling](rules.md#rulings) is turned round, from 20,000 games a figure.",
            table_of(study.report().sections[2]),
            f"The advantage moves, at some level, with {listed(matter)}."
            if matter
            else "None of them is shown to move the advantage.",
        )

    def stall(self) -> str:
        rows = []
        for agent in SCRIPTED:
            row = [agent]
            for draws in (False, True):
                run, rules = self._run(f"stall-{agent}-{draws}"), Rules(draw_on_full_hand=draws)
                found = tournament([agent, Passer], rules, games=2000, **run)
                rate = found.rates[agent]
                assert found.rates["Passer"].win_rate == 0
                row.append(f"{1 - rate.win_rate:.1%} ({1 - rate.high:.1%} to {1 - rate.low:.1%})")
            rows.append(row)
        return paragraphs(
            "## The stall",
            "A player who only passes never builds a wall, so nobody can push, and a full hand "
            "without FEV is stuck (R16). These are the unfinished games of 2,000 against one.",
            markdown(Table(["Agent", "Printed rules", "`draw_on_full_hand`"], rows)),
        )

    def house_rule(self, players: int) -> str:
        run = self._run(f"fix-{players}")
        repair = balance(Rules(players=players), fix=True, most_changes=3, train=3, **run)
        assert isinstance(repair, Repair)
        report = repair.report()
        single = next(each for each in repair.ranked if each.size == 1 and not each.cost)
        return paragraphs(
            f"## A house rule for {players} players",
            f"`mutant balance --fix --most-changes 3 --train-seeds 3 --set players={players}` "
            f"screened {len(repair.screened)} changes.",
            *report.sections[0].findings[:-1],
            f"If only one rule may change, take {single.finding.variant.name}, which leaves "
            f"{100 * single.unfairness:.1f} points among the scripted agents.",
            "The best change's wins on fresh deals:",
            table_of(seats(repair.best.finding)),
            "The shortlist, on the deals that picked it. Unfair and Skill are in points:",
            table_of(report.sections[1]),
        )

    def rotation(self) -> str:
        rules = Rules(rotate_start=True, finish_round=True, tie_break="play_on")
        study = balance(rules, SCRIPTED, train=3, precision=0.5, **self._run("rotation"))
        assert isinstance(study, Study)
        return paragraphs(
            "The search screens with scripted agents, so it can pass over a rule that suits "
            "trained ones. One candidate is `rotate_start` with `finish_round` and "
            "`tie_break=play_on`, since it lets each seat in turn attack first in a round:",
            table_of(seats(study.findings[0])),
        )

    def _run(self, name: str) -> dict[str, Any]:
        out = self._folder / name
        print(f"Study {out}", file=sys.stderr)
        return {"out": out, "resume": (out / "run.json").exists(), "workers": self._workers}


def paragraphs(*texts: str) -> str:
    return "\n\n".join(texts)


def table_of(section: Section) -> str:
    assert section.table is not None
    return markdown(section.table)


def markdown(table: Table) -> str:
    lines: Iterable[Sequence[str]] = [table.columns, ["---"] * len(table.columns), *table.rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/findings"))
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    findings = Findings(args.out, args.workers)
    page = paragraphs(
        "# Findings",
        "`make findings` runs these [balance studies](balance.md) of `mutants-v0` with seed 0, and "
        "writes this page. Margins are those of 95% intervals that hold for all seats and levels "
        "of one set of rules. The players are programs; people may play otherwise. "
        "Fresh [deals](glossary.md#deal) are those that had no part in picking a change.",
        findings.tables(),
        findings.rulings(),
        findings.stall(),
        findings.house_rule(2),
        findings.rotation(),
        findings.house_rule(4),
    )
    write_file(DOCS / "findings.md", page + "\n")


if __name__ == "__main__":
    main()
