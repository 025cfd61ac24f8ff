"""Results as tables for a terminal. Names are always shown as text, never as markup."""

import functools
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from mutant_env.games import changes
from mutant_experiments.exploits import Exploits
from mutant_experiments.standings import Standings
from mutant_experiments.trainings import Trained


@functools.singledispatch
def show(result: object) -> None:
    raise TypeError(f"no table for {type(result).__name__}")


@show.register
def _show_standings(standings: Standings) -> None:
    switches = ", ".join(f"{name}={value}" for name, value in changes(standings.rules).items())
    _say(
        f"{standings.games:,} games of {standings.rules.environment} ({switches}), "
        f"seed {standings.seed}; {standings.unfinished:,} unfinished"
    )
    _show_rates("Agent", "name", standings.leaderboard())
    alone = (
        " Each agent played alone against a table of another." if standings.against_tables else ""
    )
    _say(f"A fair share is {standings.fair_share:.1%}.{alone}")
    if len(standings.sources) > 2:
        _show_pairs(standings)
    _say(f"Results are in {standings.folder}")


@show.register
def _show_training(trained: Trained) -> None:
    speed = trained.steps / max(trained.seconds, 1e-9)
    _say(f"Trained for {trained.steps:,} steps in {trained.seconds:.0f} s ({speed:,.0f} a second)")
    last = [row for row in trained.curve if row["steps"] == trained.steps]
    if last:
        _show_rates("Against", "opponent", last)
    _say(f"The checkpoint is in {trained.checkpoint}")
    _say(f"For the curves, run: tensorboard --logdir {trained.folder}")


@show.register
def _show_exploits(found: Exploits) -> None:
    _say(f"Best responses to {found.agent}, trained for {found.steps:,} steps each, on fresh deals")
    _show_rates("Exploiter", "name", found.rows())
    _say(
        f"The best in training, {found.best}, wins {found.rates[found.best]}, where a fair share "
        f"is {found.fair_share:.1%}. That is a lower bound: a better response may exist."
    )
    _say(f"Results are in {found.folder}")


def _show_rates(heading: str, key: str, rows: list[dict[str, Any]]) -> None:
    table = _table(heading, "Win rate", "95% interval", "Games")
    for row in rows:
        interval = f"{row['low']:.1%} to {row['high']:.1%}"
        table.add_row(Text(row[key]), f"{row['win_rate']:.1%}", interval, f"{row['games']:,}")
    Console().print(table)


def _show_pairs(standings: Standings) -> None:
    ranked = [row["name"] for row in standings.leaderboard()]
    opponents = ranked + [name for name in standings.sources if name not in ranked]
    table = _table("% won against", *opponents)
    for name in ranked:
        rates = (standings.pairs.get((name, opponent)) for opponent in opponents)
        cells = (f"{100 * r.win_rate:.1f} ±{50 * (r.high - r.low):.1f}" if r else "" for r in rates)
        table.add_row(Text(name), *cells)
    Console().print(table)


def _table(first: str, *columns: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column(first, overflow="fold")
    for column in columns:
        table.add_column(Text(column), justify="right", overflow="fold")
    return table


def _say(line: str) -> None:
    Console().print(Text(line), soft_wrap=True)
