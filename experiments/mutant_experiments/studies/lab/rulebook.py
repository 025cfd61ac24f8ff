"""The end of a report: each change as words for the rulebook."""

from collections.abc import Iterable

from mutant_env.games import changes, differences, implementation, switches_text
from mutant_env.protocol import GameRules
from mutant_experiments.reports import Section, Table
from mutant_experiments.runs.results import Rows


def amendments(pairs: Iterable[tuple[GameRules, GameRules]]) -> Rows:
    """For each pair, what the first rules change in the second. None comes twice."""
    found: dict[tuple[str, str], None] = {}
    for rules, before in pairs:
        if amendment := implementation(rules).amendment:
            moved = differences(rules, before)
            if moved.get("finish_round"):  # A finished round needs its rule for a tie.
                moved["tie_break"] = changes(rules).get("tie_break", "share")
            elif "finish_round" in moved:
                moved.pop("tie_break", None)
            for name, value in moved.items():
                found[switches_text({name: value}), amendment(rules, name)] = None
    return [{"switch": switch, "sentence": sentence} for switch, sentence in found]


def rulebook_sections(rows: Rows, heading: str = "Words for the rulebook") -> list[Section]:
    cells = [[row["switch"], row["sentence"]] for row in rows]
    return [Section(heading, Table(["Switch", "Rule"], cells, prose=True))] if rows else []
