"""The report of a fix: what to play with, what that does to the game, and what else was tried."""

from mutant_env.errors import option
from mutant_experiments.config.figures import FAIRNESS, shared_wins_phrase
from mutant_experiments.reports import Report, Scatter, Section, Table
from mutant_experiments.reports.formatting import (
    estimate_phrase,
    join_with_and,
    points_text,
    rules_text,
    signed_points_text,
)
from mutant_experiments.runs.results import Rows
from mutant_experiments.stats.intervals import difference
from mutant_experiments.stats.rankings import Ranking
from mutant_experiments.studies.balance.analysis.figure_changes import largest_changes
from mutant_experiments.studies.balance.analysis.side_bias import SideBias
from mutant_experiments.studies.balance.analysis.target_checks import (
    MET,
    NOTABLE_UNFINISHED,
    UNSURE,
    aims,
    hedged_faults,
    shortfall_text,
    unmet_secondary_targets,
)
from mutant_experiments.studies.balance.fix.confirmation import ConfirmedFix
from mutant_experiments.studies.balance.fix.search import Candidate
from mutant_experiments.studies.balance.metrics.measures import mean_text
from mutant_experiments.studies.balance.report.figure_changes import changes_sections, changes_text
from mutant_experiments.studies.balance.report.other_tables import other_table_sentences
from mutant_experiments.studies.balance.report.practice import (
    first_look_sentences,
    practice_sections,
    practice_sentences,
)
from mutant_experiments.studies.balance.report.rulebook import rulebook_changes, rulebook_sections
from mutant_experiments.studies.balance.report.sections import (
    furthest_cells,
    levels_section,
    report_title,
    seats_section,
    shared_wins_heading,
    targets_section,
    turn_order_sections,
)
from mutant_experiments.studies.balance.report.verdicts import (
    left_out_sentences,
    levels_text,
    standing_text,
    strength_sentences,
    turn_order_sentences,
)
from mutant_experiments.studies.balance.running.conditions import LevelResult

# The verdict has a sentence of its own for each of these.
_FIGURES_WITH_SENTENCES = ("fairness", "rounds", "unfinished", "shared_wins", "skill")
_WHO_PLAYS = (
    "By default a fix leaves out random, which does not try to win, and ppo, which plays "
    "only the printed rules."
)


def fix_report(fix: ConfirmedFix) -> Report:
    """Build the report of a fix."""
    best = fix.best.finding
    sections = [
        Section("Verdict", findings=fix_verdict(fix)),
        targets_section(fix.best.checks, "The targets, on fresh deals"),
        *changes_sections(fix.comparisons),
        seats_section(best, f"Who wins with {best.variant.name}"),
        *turn_order_sections([best]),
        Section("How each level plays", findings=levels_text(best), method=_WHO_PLAYS),
        levels_section(fix.confirmed, "Level by level, on fresh deals"),
        *practice_sections([best]),
        *_finalists_sections(fix),
        _trade_offs_section(fix),
        *rulebook_sections(fix_rulebook(fix)),
    ]
    before = rules_text(fix.before.finding.variant.rules)
    changes = "1 change" if len(fix.screened) == 1 else f"{len(fix.screened)} changes"
    subtitle = f"{changes} to {before}, seed {fix.seed}"
    return Report(report_title("Balance fix", fix.rule_file.name), subtitle, sections)


def fix_rulebook(fix: ConfirmedFix) -> Rows:
    """Write the chosen change as sentences for the rulebook."""
    return rulebook_changes([(fix.best.finding.variant.rules, fix.before.finding.variant.rules)])


def fix_verdict(fix: ConfirmedFix) -> list[str]:
    """Say what to play with, what that does to the game, and how far to trust it."""
    best = fix.best.finding
    sentences = [" ".join([*first_look_sentences([best]), _headline(fix)])]
    if rule_sentences := [row["sentence"] for row in fix_rulebook(fix)]:
        sentences.append(f"At the table, that reads: “{' '.join(rule_sentences)}”")
    sentences += _effect_on_figures(fix)
    sentences += [*_effect_on_seats(fix), *_side_effects(fix), *turn_order_sentences(best)]
    sentences += [*_other_level_sentences(fix), *_fairer_at_a_cost(fix), *_changed_choice(fix)]
    sentences += [
        *other_table_sentences(best),
        *practice_sentences(best),
        *left_out_sentences(best),
    ]
    if best.conclusive_levels:
        sentences += strength_sentences(best)
    if {check.result for check in fix.best.checks} - {MET} == {UNSURE}:
        more = f"{option('minutes', None)} or {option('games', None)}"
        sentences.append(f"To be sure of the targets, raise {more}.")
    return [*sentences, f"The rule file is {fix.folder / 'best-rules.yaml'}"]


def _headline(fix: ConfirmedFix) -> str:
    best = fix.best.finding
    if fix.fair:
        answer = f"Play with {best.variant.name}." if fix.best.size else "The rules need no change."
        result = "every target is met"
        if fix.tolerance:
            result = (
                f"every seat is within {points_text(fix.tolerance)} of its fair share, a point "
                "being one win in 100 games, and every other target is met"
            )
        levels = join_with_and([level.name for level in best.target_levels])
        answer += f" On fresh deals with {levels}, {result}."
    else:
        unmet = [check for check in fix.best.checks if check.result != MET]
        at_fault = [check for check in unmet if check.result != UNSURE] or unmet
        levels = join_with_and(list(dict.fromkeys(check.level for check in at_fault)))
        choice = f"chose {best.variant.name}" if fix.best.size else "kept the game as it is"
        answer = (
            f"No change that was tried is shown to meet every target. The search {choice}, but "
            f"on fresh deals with {levels}, {shortfall_text(fix.best.checks)}."
        )
    if fix.best.size and fix.before.meets_targets:
        answer += " The rules as they are met every target on those deals, so you may keep them."
    return answer


def _compared_levels(fix: ConfirmedFix) -> tuple[LevelResult, LevelResult]:
    """Pick the strongest level before and after the change. Trained agents play only after it."""
    old = [level for level in fix.before.finding.levels.values() if not level.condition.trained][-1]
    return old, fix.best.finding.levels[old.name]


def _effect_on_figures(fix: ConfirmedFix) -> list[str]:
    """Say what the change does to the figures that were aimed at, and to those that move most."""
    aimed_at = {target.figure.key for target in fix.rule_file.targets.stated()}
    changes = [
        change
        for comparison in fix.comparisons
        for change in comparison.changes
        if change.figure.key not in _FIGURES_WITH_SENTENCES
    ]
    aimed = [change for change in changes if change.figure.key in aimed_at and change.change.sign]
    others = [change for change in largest_changes(changes) if change not in aimed]
    sentences = [f"The change {changes_text(aimed)}."] if aimed else []
    if others:
        sentences.append(f"{'It also' if aimed else 'The change'} {changes_text(others)}.")
    return [" ".join(sentences)] if sentences else []


def _effect_on_seats(fix: ConfirmedFix) -> list[str]:
    old, new = _compared_levels(fix)
    rules, before, after = fix.best.finding.variant.rules, SideBias([old]), SideBias([new])
    if new.fairness.no_verdict_reason:
        sentences = [f"With {new.name} there is no verdict, as {new.fairness.no_verdict_reason}."]
    else:
        sentences = [f"With {new.name} in every seat, {standing_text(rules, after)}."]
    if fix.best.size and not old.fairness.no_verdict_reason:
        sentences.append(f"Before the change, {standing_text(rules, before)}.")
        if (
            not new.fairness.no_verdict_reason
            and difference(before.max_distance, after.max_distance).sign <= 0
        ):
            sentences.append("These games do not show that the change makes the seats more even.")
    return [" ".join(sentences)]


def _side_effects(fix: ConfirmedFix) -> list[str]:
    if not fix.best.size:
        return []
    old, new = _compared_levels(fix)
    sentences = [
        f"A game takes {mean_text(new.measures['rounds'], ' rounds')}, and took "
        f"{mean_text(old.measures['rounds'])} before."
    ]
    if shared := new.measures.get("shared_wins"):
        phrase = shared_wins_phrase(fix.best.finding.variant.rules)
        sentences.append(
            f"{phrase.capitalize()} make up {estimate_phrase(shared)} of the finished games."
            if shared.value
            else f"There were no {phrase.replace(' and ', ' or ')}."
        )
    if new.mean("unfinished") > NOTABLE_UNFINISHED:
        unfinished = estimate_phrase(new.measures["unfinished"])
        sentences.append(f"{unfinished} of games reach the round limit with no winner.")
    if (after := fix.best.finding.skill_edge) and (before := fix.before.finding.skill_edge):
        sentences.append(
            f"Skill is worth {estimate_phrase(after, ' points', '+z')} against weaker players, "
            f"and was worth {estimate_phrase(before, '', '+z')}."
        )
    return [" ".join(sentences)]


def _other_level_sentences(fix: ConfirmedFix) -> list[str]:
    best, sentences = fix.best.finding, []
    for level in best.conclusive_levels:
        if level.condition.trained or not level.condition.must_meet_targets:
            sentences.append(
                f"With {level.name}, {standing_text(best.variant.rules, SideBias([level]))}."
            )
        if level.condition.trained:
            sentences.append(f"Its games take {mean_text(level.measures['rounds'], ' rounds')}.")
    if best.side_bias.conflicting_leaders:
        sentences.append(
            "The runs favour different seats, so what is left depends on how the table plays."
        )
    return [" ".join(sentences)] if sentences else []


def _fairer_at_a_cost(fix: ConfirmedFix) -> list[str]:
    """Name the change that the search showed to be more even, but passed over for its costs."""
    with_verdict = {
        candidate.finding.variant.name: candidate
        for candidate in fix.ranked
        if not candidate.finding.strongest.fairness.no_verdict_reason
    }
    chosen = fix.best.finding.variant.name
    aims_at_fairness = any(check.target == FAIRNESS.key for check in fix.best.checks)
    if fix.fair or not aims_at_fairness or chosen not in with_verdict:
        return []
    ranking = Ranking(
        {
            name: SideBias([candidate.finding.strongest]).max_distance
            for name, candidate in with_verdict.items()
        }
    )
    fairest = ranking.order[0]
    drawbacks = hedged_faults(unmet_secondary_targets(with_verdict[fairest].checks))
    if not (drawbacks and ranking.is_lower(fairest, chosen)):
        return []
    return [
        f"On the search's own deals, {fairest} was more even, but had {join_with_and(drawbacks)}. "
        "To allow that, loosen the target."
    ]


def _changed_choice(fix: ConfirmedFix) -> list[str]:
    """Say so if another finalist was the best before practice."""
    if not fix.finalists or fix.finalists[0].switches == fix.best.switches:
        return []
    return [
        f"Practice changed the choice: {fix.finalists[0].finding.variant.name} was ahead before "
        f"it, and {fix.best.finding.variant.name} after it. The table of the finalists has both."
    ]


def _finalists_sections(fix: ConfirmedFix) -> list[Section]:
    """Build the table from which the choice was made, if the finalists were practised."""
    if not fix.finalists:
        return []
    rows = [
        [_name_with_drawbacks(each), each.finding.strongest.name, *_figure_cells(each)]
        for each in fix.finalists
    ]
    return [
        Section(
            "The finalists after practice",
            Table(["Rules", "Players", *_figure_columns(fix)], rows),
            method="The best two of the search were practised and played again, and these games "
            "made the choice. Rules that expert already knows need no practice.",
        )
    ]


def _name_with_drawbacks(candidate: Candidate) -> str:
    name = candidate.finding.variant.name
    drawbacks = hedged_faults(unmet_secondary_targets(candidate.checks))
    return f"{name} ({join_with_and(drawbacks)})" if drawbacks else name


def _figure_columns(fix: ConfirmedFix) -> list[str]:
    shared = shared_wins_heading([candidate.finding for candidate in fix.shortlist])
    aim_columns = [check.target for check in aims(fix.shortlist[0].checks)]
    return ["Furthest", "Points", "Rounds", shared, "Skill", *aim_columns]


def _figure_cells(candidate: Candidate) -> list[str]:
    finding, level = candidate.finding, candidate.finding.strongest
    return [
        *furthest_cells(level),
        f"{level.mean('rounds'):.1f}",
        f"{level.mean('shared_wins'):.0%}",
        signed_points_text(finding.skill_edge) if finding.skill_edge else "",
        *(check.measured for check in aims(candidate.checks)),
    ]


def _trade_offs_section(fix: ConfirmedFix) -> Section:
    """Build the table and the plot of the shortlist's fairness against its costs."""
    rows, positions, chosen = [], {}, []
    for number, candidate in enumerate(fix.ranked, start=1):
        level = candidate.finding.strongest
        rows.append([f"{number}. {_name_with_drawbacks(candidate)}", *_figure_cells(candidate)])
        if not level.fairness.no_verdict_reason:
            positions[str(number)] = level.mean("rounds"), level.fairness.unfairness
        if candidate.switches == fix.best.switches:
            chosen.append(str(number))
    order = "nearest" if aims(fix.shortlist[0].checks) else "fairest"
    strongest, measure = fix.shortlist[0].finding.strongest.name, "Furthest seat's points from fair"
    return Section(
        f"The trade-offs on the search's own deals, {order} first",
        Table([f"With {strongest}", *_figure_columns(fix)], rows),
        [Scatter("changes", measure, fix.tolerance, "Rounds a game", positions, chosen)],
        method="In the picture, numbers are rows of the table, the dashed line is the target, and "
        "the diamond is the choice. Skill is how many points above a fair share a strong player is "
        "against weaker ones. These games picked the best, so they flatter it; the "
        "sections above do not. Rows within each other's margins could be in either order. "
        "changes_by_level.csv has every level.",
    )
