"""An explanation's findings as sentences, tables and plots."""

from mutant_env import Rules
from mutant_env.errors import option
from mutant_env.switches import default_rules_for_table
from mutant_experiments.reports import Intervals, Report, Section, Table
from mutant_experiments.reports.formatting import (
    capitalize_first,
    estimate_phrase,
    join_with_and,
    percent_text,
    points_text,
    rules_text,
    signed_points_text,
)
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.balance.analysis.side_bias import side_name
from mutant_experiments.studies.balance.analysis.target_checks import NOTABLE_UNFINISHED
from mutant_experiments.studies.balance.metrics.measures import mean_text
from mutant_experiments.studies.balance.report.pace import pace_section
from mutant_experiments.studies.balance.report.practice import (
    first_look_sentences,
    practice_sections,
    practice_sentences,
)
from mutant_experiments.studies.balance.report.rulebook import rulebook_changes, rulebook_sections
from mutant_experiments.studies.balance.report.sections import report_title
from mutant_experiments.studies.balance.report.verdicts import strength_sentences
from mutant_experiments.studies.balance.running.mechanics import MechanicWorth
from mutant_experiments.studies.balance.running.symmetry import (
    has_uneven_teams,
    only_turn_order_differs,
)
from mutant_experiments.studies.explain.analysis import ExplanationFindings
from mutant_experiments.studies.explain.coalition_report import (
    coalition_section,
    coalition_sentences,
)
from mutant_experiments.studies.explain.effect_report import (
    change_cell,
    effect_sections,
    effects_summary,
    frequency_text,
)
from mutant_experiments.studies.explain.habit_report import habit_sentences
from mutant_experiments.studies.explain.rulings import (
    DEAD_FACTOR,
    MIN_LENGTH_EFFECT,
    MIN_WIN_RATE_EFFECT,
    QUESTIONS,
)

# With a wider margin than this, the share that the deal decides is given only as a range.
_MAX_LUCK_MARGIN = 0.15


def explanation_report(explanation: ExplanationFindings) -> Report:
    """Build the report of an explanation."""
    habits_method = (
        f"Counted over {len(explanation.pace.records):,} games. habits.csv has the intervals."
    )
    sections = [
        Section("In short", findings=summary_sentences(explanation)),
        *effect_sections(explanation.effects, explanation.rules, len(explanation.outcomes)),
        _mechanics_section(explanation),
        _dead_rules_section(explanation),
        Section(
            "How strong players play",
            findings=habit_sentences(explanation.habits),
            method=habits_method,
        ),
        *([coalition_section(explanation.coalition)] if explanation.coalition else []),
        _luck_section(explanation),
        pace_section(explanation.pace, explanation.outcomes, explanation.rules.side_count),
        *practice_sections([explanation.finding]),
        *rulebook_sections(
            rulebook_changes([(explanation.rules, default_rules_for_table(explanation.rules))])
        ),
    ]
    subtitle = (
        f"{explanation.games:,} games of {rules_text(explanation.rules)}, seed {explanation.seed}"
    )
    return Report(report_title("What makes this game tick", explanation.name), subtitle, sections)


def summary_sentences(explanation: ExplanationFindings) -> list[str]:
    """Write the opening paragraphs: the mechanics, any effects, a game's course, and who played."""
    level = explanation.finding.strongest
    course_text = (
        f"{_luck_text(explanation)} A game takes "
        f"{mean_text(level.measures['rounds'], ' rounds')}, and the lead changes hands "
        f"{mean_text(explanation.pace.figures['lead_changes'], ' times')}."
    )
    if level.mean("unfinished") > NOTABLE_UNFINISHED:
        unfinished = estimate_phrase(level.measures["unfinished"])
        course_text += f" But {unfinished} of games reach the round limit, and count as draws."
    players_text = (
        f"All this is with {explanation.pace.agent} in every seat. A side that had practised "
        "without a move might miss it less."
    )
    if has_uneven_teams(explanation.rules) and level.mean("unfinished") < 1:
        rates = enumerate(level.fairness.rates)
        wins = join_with_and(
            [
                f"{side_name(explanation.rules, side)} wins {estimate_phrase(rate)}"
                for side, rate in rates
            ]
        )
        players_text = (
            f"The teams differ in size: of the finished games, {wins}. Other win rates are means "
            f"over the teams. {players_text}"
        )
    elif not only_turn_order_differs(explanation.rules):
        players_text = (
            "The seats have different rules, and win rates are means over the sides. "
            f"{players_text}"
        )
    return [
        " ".join([*first_look_sentences([explanation.finding]), _mechanics_text(explanation)]),
        *(
            [effects_summary(explanation.effects, len(explanation.outcomes))]
            if explanation.effects
            else []
        ),
        course_text,
        *coalition_sentences(explanation.coalition, explanation.rules),
        " ".join([players_text, *strength_sentences(explanation.finding)]),
        *practice_sentences(explanation.finding),
    ]


def _luck_text(explanation: ExplanationFindings) -> str:
    luck = explanation.luck
    if luck is None:
        return (
            f"All {len(explanation.outcomes):,} deals had the same result both times, so they "
            "cannot show how much the order of the cards decides."
        )
    if luck.margin > _MAX_LUCK_MARGIN:
        return (
            "These games are too few to say how much of who wins the order of the cards decides: "
            f"it may be anything from {luck.low:.0%} to {luck.high:.0%}."
        )
    return f"The order of the cards decides {estimate_phrase(luck)} of who wins."


def _mechanics_text(explanation: ExplanationFindings) -> str:
    """Say which mechanics matter, and which matters most, as far as that is shown."""
    if not explanation.ranked:
        return "These rules have none of the mechanics that can be measured."
    valuable = [
        result for result in explanation.ranked if result not in explanation.not_shown_to_matter
    ]
    unsure = [
        result.mechanic.label
        for result in explanation.not_shown_to_matter
        if result not in explanation.dead
    ]
    if not valuable and unsure:
        return (
            f"These games are too few to say which mechanics matter; raise {option('games', None)}."
        )
    if not valuable:
        return "No mechanic decides games: a side that gives up any one loses little or nothing."
    fair = 1 / explanation.rules.side_count
    best = [result.mechanic.label for result in explanation.most_valuable]
    if len(best) == 1:
        sentences = [f"{capitalize_first(best[0])} matters most."]
    else:
        sentences = [f"These games cannot tell which of {join_with_and(best)} matters most."]
    rates = []
    for result in valuable:
        rate = Estimate(
            fair - result.worth.value, fair - result.worth.high, fair - result.worth.low
        )
        rates.append(f"{estimate_phrase(rate)} without {result.mechanic.label}")
    sentences.append(
        f"A side that alone gives one up wins {join_with_and(rates)}, instead of {fair:.1%}."
    )
    if dead := [result.mechanic.label for result in explanation.dead]:
        sentences.append(f"Giving up {' or '.join(dead)} costs little or nothing.")
    return " ".join(sentences)


def _mechanics_section(explanation: ExplanationFindings) -> Section:
    rows = [
        [
            result.mechanic.label,
            f"{result.uses.value:.2f}",
            percent_text(result.taken) if result.taken else "",
            signed_points_text(result.worth),
        ]
        for result in explanation.ranked
    ]
    rows += [
        [result.mechanic.label, "0", "", result.why_absent]
        for result in explanation.mechanics
        if result.why_absent
    ]
    worths = {result.mechanic.label: result.worth.times(100) for result in explanation.ranked}
    plots = [Intervals("mechanics", "Points lost without it", 0.0, worths, False)] if worths else []
    return Section(
        "What each mechanic is worth",
        Table(["Mechanic", "Uses a game", "% of chances", "Worth, in points"], rows),
        plots,
        method="Uses are by all players together, and chances are the times that the move was "
        "legal. The worth is how many fewer games of a hundred one side wins when it alone may not "
        "make the move. That side plays on as usual, so one that had practised without the move "
        "might lose less. An unfinished game counts as a draw.",
    )


def _dead_rules_section(explanation: ExplanationFindings) -> Section:
    sentences = [
        _small_worth_text(result, result in explanation.dead)
        for result in explanation.not_shown_to_matter
    ]
    if dead := [QUESTIONS[result.switch] for result in explanation.rulings if result.dead]:
        sentences.append(f"It hardly matters {', or '.join(dead)}.")
    if mattering := [QUESTIONS[result.switch] for result in explanation.rulings if result.matters]:
        sentences.append(f"It does matter {join_with_and(mattering)}.")
    undecided = [result for result in explanation.rulings if not (result.matters or result.dead)]
    if never_changed := [QUESTIONS[result.switch] for result in undecided if not result.changed]:
        sentences.append(
            f"In none of {undecided[0].games:,} games did it matter {', or '.join(never_changed)}."
        )
    if unsure := [QUESTIONS[result.switch] for result in undecided if result.changed]:
        sentences.append(f"These games are too few to say if it matters {', or '.join(unsure)}.")
    if not _hand_can_overflow(explanation.rules):
        sentences.append("The discard phase never comes up, since a full hand draws no card.")
    rows = [
        [
            result.variant,
            f"{result.changed:,} of {result.games:,}",
            change_cell(result.side),
            change_cell(result.length),
        ]
        for result in explanation.rulings
    ]
    return Section(
        "Dead rules",
        Table(["Ruling turned round", "Games changed", "Seat's points", "Length, in %"], rows),
        findings=sentences,
        method="The same deals are played with one ruling turned round. The table has the change "
        "for the seat that it moves most, and in the length. A ruling matters if it is shown to "
        f"move a seat or the length, and moved the seat by {points_text(MIN_WIN_RATE_EFFECT)} or "
        f"the length by {MIN_LENGTH_EFFECT:.0%}. It hardly matters if {DEAD_FACTOR} times as much "
        "is ruled out. The players are not told of the change, so it may matter less to those "
        "who are.",
        findings_first=True,
    )


def _small_worth_text(result: MechanicWorth, dead: bool) -> str:
    label, most = result.mechanic.label, points_text(max(result.worth.high, 0))
    if result.worth.sign < 0:
        gain = estimate_phrase(result.worth.times(-1), " points", "+z")
        return f"A side does better without {label}, by {gain}. It {_usage_text(result)}."
    if dead:
        return f"{capitalize_first(label)} is worth at most {most}, and {_usage_text(result)}."
    return (
        f"These games are too few to say if {label} matters: it may be worth up to {most}, and "
        f"{_usage_text(result)}."
    )


def _usage_text(result: MechanicWorth) -> str:
    return (
        f"was used {frequency_text(result.uses.value)}" if result.uses.value else "was never used"
    )


def _hand_can_overflow(rules: Rules) -> bool:
    """Say whether a hand can hold more cards than its limit, so that the discard phase comes up."""
    dealt = zip(rules.starting_hands, rules.hand_limits, strict=True)
    return (
        rules.draw_on_full_hand
        or any(cards > limit for cards, limit in dealt)
        or any(effect.do in ("draw", "steal_card", "steal_fev") for effect in rules.effects)
    )


def _luck_section(explanation: ExplanationFindings) -> Section:
    sentences, fair = [_luck_text(explanation)], 1 / explanation.rules.side_count
    if explanation.luck and explanation.luck.margin <= _MAX_LUCK_MARGIN:
        sentences[0] += " The rest comes from the players' own choices and guesses."
    rates = {
        f"{step.agent} against {name}": rate.estimate
        for step in explanation.steps
        for name, rate in step.challenge.rates.items()
    }
    sentences.append(
        f"One side that is one skill level above all the others wins this often, where "
        f"equals would win {fair:.1%}:"
    )
    return Section(
        "Luck against skill",
        Table(
            ["Step up", "% of wins"], [[name, percent_text(rate)] for name, rate in rates.items()]
        ),
        [Intervals("steps", "Win rate", fair, rates)],
        sentences,
        "Each deal is played twice, by players who make their choices afresh. At 100% the same "
        "side would always win again, and at 0% no more often than on another deal. An "
        "unfinished game counts as a draw.",
        findings_first=True,
    )
