"""A page for each entry's author, with a lost game beside it. It shows no other entry's errors."""

import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mutant_env import Game, Rules
from mutant_env.mutants.narration.descriptions import narrate_game
from mutant_env.protocol import Playable
from mutant_env.switches import rule_flags
from mutant_experiments.evaluation.referee.admission import Exclusion
from mutant_experiments.evaluation.referee.records import Forfeit
from mutant_experiments.evaluation.standings import PAGES_FOLDER, Standings
from mutant_experiments.reports import Report, Section, Table
from mutant_experiments.reports.formatting import join_with_and, rate_cells, rate_table, rules_text
from mutant_experiments.reports.page import write_page
from mutant_experiments.runs.saved_games import MAX_MOVES, Replay

_LAST_MOVES_SHOWN = 12


@dataclass(frozen=True)
class ExampleGame:
    """One of an entry's games."""

    number: int
    replay: Replay
    forfeit: Forfeit | None


@dataclass(frozen=True)
class EntrySummary:
    """What an entry's page shows of its games."""

    # The numbers of games won, shared, lost and unfinished.
    counts: list[int]
    first_forfeit: ExampleGame | None
    first_loss: ExampleGame | None


def write_pages(
    standings: Standings, summaries: Mapping[str, EntrySummary], excluded: Mapping[str, Exclusion]
) -> None:
    """Write an HTML page for each entry that played or was left out, in place of older pages."""
    folder = standings.folder / PAGES_FOLDER
    stems = standings.page_stems()
    shutil.rmtree(folder, ignore_errors=True)  # A fixed entry may have no forfeit any more.
    subtitle = f"In a tournament of {standings.games:,} games of {rules_text(standings.rules)}"
    for name, summary in summaries.items():
        path = folder / stems[name]
        rates = {
            other: rate
            for other in standings.ranked
            if (rate := standings.pairs.get((name, other)))
        }
        sections = [
            _rank_section(standings, name, summary),
            _first_error_section(summary.first_forfeit, path),
            _lost_game_section(summary.first_loss, name, path),
            Section("Against each opponent", rate_table("Opponent", rates)),
        ]
        report = Report(name, subtitle, sections, sources=standings.sources)
        write_page(folder / f"{stems[name]}.html", report)
    for name, exclusion in excluded.items():
        command = [
            "mutant",
            "tournament",
            "YOUR_FILE",
            "random",
            *rule_flags(standings.rules, brief=True),
        ]
        # Without a referee, a loop would hang that command, and an exit would give no message.
        if standings.referee_options.move_time and exclusion.kind != "error":
            command += ["--move-time", f"{standings.referee_options.move_time:g}"]
        findings = [f"It {exclusion.reason}", f"To try it yourself, run: {shlex.join(command)}"]
        section = Section("Left out", findings=findings, code=exclusion.traceback)
        report = Report(name, subtitle, [section], sources={name: ""})
        write_page(folder / f"{stems[name]}.html", report)


def _rank_section(standings: Standings, name: str, summary: EntrySummary) -> Section:
    rate = standings.rates[name]
    rank = 1 + sum(other.win_rate > rate.win_rate for other in standings.rates.values())
    counts = *summary.counts, standings.forfeits[name]
    columns = ["Win rate", "95% interval", "Games", "Won", "Shared", "Lost", "Unfinished"]
    cells = [name, *rate_cells(rate), *(f"{count:,}" for count in counts)]
    findings = [f"A fair share is {standings.fair_share:.1%}. {standings.headline()}"]
    if standings.unfinished_by_agent[name]:
        findings.append("In an unfinished game, nobody had won at the round limit. It counts as 0.")
    if similar := [b if a == name else a for a, b in standings.indistinct if name in (a, b)]:
        findings.append(
            f"These games cannot tell its rating from that of {join_with_and(similar)}."
        )
    return Section(
        f"Rank {rank} of {len(standings.rates)}",
        Table(["Agent", *columns, "Forfeits"], [cells]),
        findings=findings,
        method="A forfeit is also a lost game.",
    )


def _first_error_section(example: ExampleGame | None, path: Path) -> Section:
    if not example or not example.forfeit:
        return Section("The first error", findings=["It made none."])
    where = f"In game {example.number}, with seat {example.forfeit.seat},"
    findings = [
        f"{where} it {example.forfeit.problem}",
        *_save_replay(example, example.forfeit.seat, path, "error"),
    ]
    return Section("The first error", findings=findings, code=example.forfeit.traceback)


def _lost_game_section(example: ExampleGame | None, name: str, path: Path) -> Section:
    if not example:
        return Section("A lost game", findings=["It lost no game that was played to its end."])
    game, agents = example.replay.game, example.replay.agents
    winners = join_with_and(list(dict.fromkeys(agents[seat] for seat in game.winners)))
    rows = [
        [str(round_), f"{seat}: {agents[seat]}", text] for round_, seat, text in _last_moves(game)
    ]
    sentence = f"It had seat {agents.index(name)} in game {example.number}, and lost to {winners}."
    return Section(
        "A lost game: the last moves",
        Table(["Round", "Seat", "Move"], rows, prose=True),
        findings=[sentence, *_save_replay(example, agents.index(name), path, "lost")],
    )


def _last_moves(game: Playable) -> list[tuple[int, int, str]]:
    """Return the round, seat and text of the last moves. The card game's are in plain words."""
    if isinstance(game, Game):
        scenes = narrate_game(game, None, max(game.decisions - _LAST_MOVES_SHOWN, 0))
        return [(scene["round"], scene["seat"], scene["text"]) for scene in scenes]
    entries = [entry for entry in game.log(open_cards=True) if entry.move]
    return [(entry.round, entry.seat, entry.move) for entry in entries[-_LAST_MOVES_SHOWN:]]


def _save_replay(example: ExampleGame, seat: int, path: Path, kind: str) -> list[str]:
    """Save a game beside its page, unless it is too long, and return the sentence about it."""
    if example.replay.game.decisions > MAX_MOVES:
        return []
    forfeit = example.forfeit.note() if example.forfeit else None
    file = path.with_name(f"{path.name}.{kind}.json")
    replace(example.replay, opening_seat=seat, forfeit=forfeit).save(file)
    command = ["mutant", "replay", file.name]
    if not isinstance(example.replay.game.rules, Rules):  # A page of pictures holds only one view.
        command += ["--seat", str(seat)]
    return [
        f"That game is saved as {file.name}, beside this page in the tournament's folder "
        f"{PAGES_FOLDER}. If you were sent only this page, ask for that file too.",
        f"To step through the game, run this in the file's folder: {shlex.join(command)}",
    ]
