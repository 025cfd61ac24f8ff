"""Changed switches, as sentences for the rulebook."""

from collections import Counter
from collections.abc import Iterable

from mutant_env.games import implementation
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches, differing_switches, switches_text
from mutant_experiments.reports import Section, Table
from mutant_experiments.runs.results import Rows
from mutant_experiments.studies.balance.analysis.findings import StudyFindings


def rulebook_changes(pairs: Iterable[tuple[GameRules, GameRules]]) -> Rows:
    """Write each changed switch as a sentence for the rulebook.

    Args:
        pairs: Pairs of some rules and the baseline to compare them with.

    Returns:
        Rows with a `switch` and its `sentence`. None comes twice.
    """
    sentences: dict[tuple[str, str], str] = {}
    for rules, baseline in pairs:
        if rulebook_sentence := implementation(rules).rulebook_sentence:
            changed = differing_switches(rules, baseline)
            if changed.get("finish_round"):  # A finished round needs its rule for a tie.
                changed["tie_break"] = changed_switches(rules).get("tie_break", "share")
            elif "finish_round" in changed:
                changed.pop("tie_break", None)
            for name, value in changed.items():
                row = switches_text({name: value}), rulebook_sentence(rules, name)
                sentences[row] = switches_text({name: value}, in_full=True)
    # Effects go by their names alone, unless the same names stand for different rules.
    uses = Counter(switch for switch, _ in sentences)
    return [
        {"switch": switch if uses[switch] == 1 else in_full, "sentence": sentence}
        for (switch, sentence), in_full in sentences.items()
    ]


def study_rulebook(study: StudyFindings) -> Rows:
    """List what the rules under study change in their baselines, as `rulebook_changes` does."""
    studied = (finding.variant.rules for finding in study.findings)
    return rulebook_changes((rules, study.rule_file.baseline_for(rules)) for rules in studied)


def rulebook_sections(rows: Rows, heading: str = "Words for the rulebook") -> list[Section]:
    """Build the section for rows from `rulebook_changes`, or none if nothing changed."""
    table_rows = [[row["switch"], row["sentence"]] for row in rows]
    return [Section(heading, Table(["Switch", "Rule"], table_rows, prose=True))] if rows else []
