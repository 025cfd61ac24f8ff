"""The report of a balance study of one set of rules."""

from mutant_experiments.reports import Report, Section, Table
from mutant_experiments.reports.formatting import (
    rules_text,
)
from mutant_experiments.studies.balance.analysis.figure_changes import study_comparisons
from mutant_experiments.studies.balance.analysis.findings import Finding, StudyFindings
from mutant_experiments.studies.balance.analysis.target_checks import (
    NOTABLE_UNFINISHED,
    TargetCheck,
    shortfall_text,
    stated_checks,
)
from mutant_experiments.studies.balance.metrics.measures import length_quantiles, measures_by_topic
from mutant_experiments.studies.balance.report.figure_changes import changes_sections
from mutant_experiments.studies.balance.report.pace import pace_section
from mutant_experiments.studies.balance.report.practice import practice_sections
from mutant_experiments.studies.balance.report.roles import role_sections, role_verdict
from mutant_experiments.studies.balance.report.rulebook import rulebook_sections, study_rulebook
from mutant_experiments.studies.balance.report.sections import (
    games_text,
    levels_section,
    measure_text,
    report_title,
    round_sentences,
    seats_section,
    targets_section,
    turn_order_sections,
)
from mutant_experiments.studies.balance.report.verdicts import levels_text, verdict


def study_report(study: StudyFindings) -> Report:
    """Build the report of a study that has a single set of rules."""
    (finding,) = study.findings
    rules = finding.variant.rules
    checks = stated_checks(study, finding)
    sentences = verdict(finding)
    if checks:
        # Straight after the answer, since a designer who states targets asks this.
        sentences.insert(len(role_verdict(finding)) + 1, _targets_text(finding, checks))
    sections = [
        Section("Verdict", findings=sentences),
        *role_sections(finding),
        seats_section(finding),
        *turn_order_sections([finding]),
        Section("How each level plays", findings=levels_text(finding)),
        *practice_sections([finding]),
    ]
    if checks:
        sections.append(targets_section(checks))
    if study.baseline_findings:
        sections.append(levels_section(study.all_findings, "Against the baseline"))
        sections += changes_sections(study_comparisons(study))
    if study.pace:
        sections.append(pace_section(study.pace, finding.strongest.outcomes, rules.side_count))
    sections += [measures_section(finding, topic, topic) for topic in measures_by_topic(rules)]
    sections += rulebook_sections(study_rulebook(study))
    subtitle = f"{games_text(study)} of {rules_text(rules)}, seed {study.seed}"
    return Report(report_title("Balance", study.name), subtitle, sections)


def _targets_text(finding: Finding, checks: list[TargetCheck]) -> str:
    """Say whether the targets are met, and do not let that hide unfinished games."""
    if shortfall := shortfall_text(checks):
        text = f"Your targets are not shown to be met, because {shortfall}."
    else:
        text = "It meets all your targets."
    stalled = max(finding.target_levels, key=lambda level: level.mean("unfinished"))
    unfinished = stalled.mean("unfinished")
    if unfinished > NOTABLE_UNFINISHED:
        text += f" With {stalled.name}, {unfinished:.1%} of the games were unfinished."
    return text


def measures_section(finding: Finding, heading: str, topic: str) -> Section:
    """Build a table of one topic's measures at every level."""
    levels, measures = finding.levels.values(), measures_by_topic(finding.variant.rules)[topic]
    rows = [
        [measure.label, *(measure_text(level, measure) for level in levels)] for measure in measures
    ]
    notes = []
    if measures[0].name == "rounds":
        notes = round_sentences(finding.variant.rules)
        spreads = (
            "{short} to {long}".format(**length_quantiles(level.outcomes)) for level in levels
        )
        rows.insert(1, ["Rounds in 8 of 10 games", *spreads])
    method = "Shares of wins are over finished games, the rest over all. See measures.csv."
    return Section(
        heading, Table(["Measure", *finding.levels], rows), findings=notes, method=method
    )
