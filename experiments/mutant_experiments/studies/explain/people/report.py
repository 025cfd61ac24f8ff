"""The people's games beside the agent's, as sentences, tables and plots."""

import shlex
from collections.abc import Iterator, Sequence

from mutant_env import Rules
from mutant_env.errors import advice, option
from mutant_env.mutants.phrases import plural
from mutant_experiments.reports import Intervals, Report, Section, Table
from mutant_experiments.reports.formatting import capitalize_first, join_with_and, rules_text
from mutant_experiments.stats.intervals import ALPHA, Estimate
from mutant_experiments.studies.balance.running.practice_plan import expert_knows
from mutant_experiments.studies.explain.people.analysis import (
    Comparison,
    FigureComparison,
    PeopleFindings,
)
from mutant_experiments.studies.explain.people.counting import PEOPLE_WINS, Kind
from mutant_experiments.studies.explain.people.played import PlayedGame

_MAX_DIFFERENCES_NAMED = 4
_MAX_RULE_SETS_NAMED = 6
_MAX_FILES_LISTED = 30
# With a wider margin than this, games that favour no seat are too few to call the seats fair.
_MAX_SEAT_MARGIN = 0.1


def rule_file_name(comparison: Comparison) -> str:
    """Name the file in the run's folder that holds a comparison's rules."""
    return f"{comparison.name.replace(' ', '-')}.yaml"


def people_report(findings: PeopleFindings) -> Report:
    """Build the report."""
    sections = [Section("In short", findings=summary_sentences(findings), method=_method())]
    for comparison in sorted(findings.comparisons, key=lambda each: not each.is_pooled):
        sections += _comparison_sections(comparison, findings)
    sections += _file_sections(findings)
    rules = f"{len(findings.by_rules)} sets of rules"
    if len(findings.by_rules) == 1:
        rules = rules_text(findings.games[0].rules)
    subtitle = (
        f"{plural(len(findings.games), 'played game')} and {findings.agent_games:,} by agents, of "
        f"{rules}, seed {findings.seed}"
    )
    agents = (each.rule_sets[0].agent for each in findings.by_rules)
    sources = {agent.name: agent.source for agent in agents}
    return Report("People beside agents", subtitle, sections, sources=sources)


def summary_sentences(findings: PeopleFindings) -> list[str]:
    """Write the opening paragraphs: what can be concluded, what differs, and any caveats."""
    return [
        _conclusion(findings),
        *_rule_set_sentences(findings),
        *_difference_sentences(findings),
        *_caveats(findings),
    ]


def _rule_set_sentences(findings: PeopleFindings) -> Iterator[str]:
    """Say what the names of the most played sets of rules stand for, if there are several."""
    if len(findings.by_rules) > 1:
        yield " ".join(
            f"{capitalize_first(each.name)}: {plural(len(each.games), 'game')} of "
            f"{rules_text(each.games[0].rules)}."
            for each in findings.by_rules[:_MAX_RULE_SETS_NAMED]
        )


def _conclusion(findings: PeopleFindings) -> str:
    games = len(findings.games)
    subject = "This one game shows" if games == 1 else f"These {games:,} games show"
    compared = [comparison for comparison, _ in findings.differences] or findings.by_rules
    agents = join_with_and(list(dict.fromkeys(each.agent for each in compared)))
    if findings.differences:
        return (
            f"{subject} that these people play differently from {agents}; {_seats_clause(findings)}"
            ". Other people may play otherwise."
        )
    return (
        f"{subject} no difference between these people and {agents} beyond chance, which is no "
        f"proof that they play alike; {_seats_clause(findings)}."
    )


def _seats_clause(findings: PeopleFindings) -> str:
    """Say how well the seats' win rates are known, under the rules that give them best."""
    margins = []
    for comparison in findings.by_rules:
        seats = [each for each in comparison.figures if each.figure.key.startswith("wins_")]
        if seats:
            margins.append(max(each.people.margin for each in seats))
    if not margins:
        return (
            "nothing can be said of the seats or the length, since no game was played to its end "
            "by those who began it"
        )
    margin = plural(max(round(100 * min(margins)), 1), "point")
    if min(margins) > _MAX_SEAT_MARGIN:
        return (
            "it takes more games to tell how fair the seats are, since a seat's win rate is known "
            f"only to within {margin}"
        )
    where = "under one set of rules, " if len(margins) > 1 else ""
    return f"{where}each seat's win rate is known to within {margin}"


def _difference_sentences(findings: PeopleFindings) -> Iterator[str]:
    """Describe the surest differences. A figure that differs under several rules is named once."""
    surest: dict[str, tuple[Comparison, FigureComparison]] = {}
    for comparison, result in findings.differences:
        surest.setdefault(result.figure.key, (comparison, result))
    for comparison, result in list(surest.values())[:_MAX_DIFFERENCES_NAMED]:
        assert result.agent
        where = f" ({comparison.name})" if len(findings.comparisons) > 1 else ""
        unit = "" if result.figure.kind == Kind.LENGTH else "%"
        people, agent = (_number(each.value, result) for each in (result.people, result.agent))
        counted = f" ({result.count:g} of {result.out_of:g})" if unit else ""
        yield (
            f"{result.figure.label}{where}: {people}{unit} for the people{counted}, and "
            f"{agent}{unit} for {comparison.agent} in their seats."
        )
    if (more := len(surest) - _MAX_DIFFERENCES_NAMED) > 0:
        yield f"The tables mark {plural(more, 'more figure')}."


def _caveats(findings: PeopleFindings) -> Iterator[str]:
    if partial := sum(not game.is_whole for game in findings.games):
        yield (
            f"In {plural(partial, 'game')}, play stopped early or a seat changed hands. There the "
            "people's own moves count, but not the result or the length. If people give up long "
            "games, the mean length comes out too short."
        )
    for comparison in findings.by_rules:
        (rule_set,) = comparison.rule_sets
        where = f"Under {comparison.name}, " if len(findings.by_rules) > 1 else ""
        if rule_set.refusal:
            yield capitalize_first(
                f"{where}{comparison.agent} plays in place of your agent: {rule_set.refusal}"
            )
        if rule_set.replaced:
            yield capitalize_first(
                f"{where}the seats of {join_with_and(rule_set.replaced)} are also played by "
                f"{comparison.agent}, so a difference may come from the opponents."
            )
    if not findings.has_own_agent:
        yield from _practice_sentences(findings)
    if findings.skipped:
        yield f"Left out: {plural(len(findings.skipped), 'file')}, which the last table lists."


def _practice_sentences(findings: PeopleFindings) -> Iterator[str]:
    """Say that the default agent does not know some rules well, and how to get one that does."""
    changed = [
        comparison
        for comparison in findings.by_rules
        if isinstance(rules := comparison.rule_sets[0].rules, Rules)
        and not expert_knows(comparison.rule_sets[0].agent.source, rules)
    ]
    if not changed:
        return
    file = (findings.folder / rule_file_name(changed[0])).as_posix()
    practising = advice(
        command=shlex.join(["mutant", "practise", "--rules", file]),
        python=f"practise(load_rules({file!r}))",
    )
    names = join_with_and([each.name for each in changed])
    yield (
        f"The agent has not practised {names if len(findings.by_rules) > 1 else 'these rules'}, "
        "so where the people differ, theirs may be the better play. For one that has, run "
        f"{practising} and name its run as {option('agent', None)}."
    )


def _method() -> str:
    return (
        "Each played game is matched by many on fresh deals, with the same rules and opponents and "
        "with an agent in the people's seats. A figure is marked as higher or lower if the agent "
        "would seldom give it in as few games. If the people played just like the agent, about "
        f"one report in {1 / ALPHA:.0f} would mark anything. The 95% intervals in brackets answer "
        "another question: what many more games of these people would give. They come from whole "
        "games, since one game's moves are not independent, and so a marked figure's interval may "
        "still hold the agent's."
    )


def _comparison_sections(comparison: Comparison, findings: PeopleFindings) -> Iterator[Section]:
    results = [each for each in comparison.figures if each.figure.kind != Kind.HABIT]
    habits = [each for each in comparison.figures if each.figure.kind == Kind.HABIT]
    games = plural(len(comparison.games), "game")
    prefix = f"{comparison.name}: " if len(findings.comparisons) > 1 else ""
    if comparison.is_pooled:
        sentences = [f"All {games} of these rules together, each matched under its own."]
        habits = comparison.figures
    else:
        sentences = []
        yield Section(
            capitalize_first(f"{prefix}seats and length"),
            _table([each for each in results if _is_worth_a_row(each)], comparison),
            findings=[_results_sentence(comparison)],
            method=_results_method(results),
            findings_first=True,
        )
    if habits:
        yield Section(
            capitalize_first(f"{prefix}habits"),
            _table(habits, comparison),
            _plots(habits, comparison),
            sentences,
            "Each habit is a share of the people's own decisions, or of the agent's in the same "
            "seats and over the same part of the game. figures.csv has the counts.",
            findings_first=True,
        )


def _results_sentence(comparison: Comparison) -> str:
    whole = [game for game in comparison.games if game.is_whole]
    rules = rules_text(comparison.games[0].rules)
    sentence = f"{plural(len(comparison.games), 'game')} of {rules}"
    if not whole:
        return f"{sentence}, with no result that counts."
    if len(whole) < len(comparison.games):
        sentence += f", {len(whole)} with a result that counts"
    (length,) = (each for each in comparison.figures if each.figure.kind == Kind.LENGTH)
    return (
        f"{sentence}. In as few games, the agent's mean length would lie between "
        f"{length.test.chance_low:.0f} and {length.test.chance_high:.0f} rounds by chance alone."
    )


def _results_method(results: Sequence[FigureComparison]) -> str:
    if not any(each.figure == PEOPLE_WINS for each in results):
        return ""
    return (
        "Where people played against agents, a seat's wins also depend on who sat there. The wins "
        "of the people's seats are over those games."
    )


def _is_worth_a_row(result: FigureComparison) -> bool:
    """Leave out the games without a winner if there were none."""
    return result.figure.key != "no_winner" or bool(
        result.count or (result.agent and result.agent.value)
    )


def _table(results: Sequence[FigureComparison], comparison: Comparison) -> Table | None:
    rows = [
        [
            each.figure.label,
            _cell(each.people, each),
            _cell(each.agent, each) if each.agent else "never came up",
            each.differs or "",
        ]
        for each in results
    ]
    if not rows:
        return None
    if not any(each.differs for each in results):
        return Table(["Figure", "People", comparison.agent], [row[:-1] for row in rows])
    return Table(["Figure", "People", comparison.agent, "Differs"], rows)


def _cell(estimate: Estimate, result: FigureComparison) -> str:
    value, low, high = (_number(x, result) for x in (estimate.value, estimate.low, estimate.high))
    unit = "" if result.figure.kind == Kind.LENGTH else "%"
    return f"{value}{unit} ({low} to {high})"


def _number(value: float, result: FigureComparison) -> str:
    if result.figure.kind != Kind.LENGTH:
        return f"{100 * value:.0f}"
    return f"{value:.1f}" if value < 100 else f"{value:.0f}"


def _plots(habits: Sequence[FigureComparison], comparison: Comparison) -> list[Intervals]:
    """Plot the habits that differ most surely."""
    differing = sorted((each for each in habits if each.differs), key=lambda x: x.test.p_value)
    estimates = {}
    for each in differing[:_MAX_DIFFERENCES_NAMED]:
        assert each.agent
        estimates[f"{each.figure.label}: people"] = each.people
        estimates[f"{each.figure.label}: agent"] = each.agent
    name = f"habits-{comparison.name.split()[1].partition('+')[0]}"
    if comparison.is_pooled:
        name += "-and-others"
    return [Intervals(name, "Share", None, estimates)] if estimates else []


def _file_sections(findings: PeopleFindings) -> Iterator[Section]:
    rows = [
        [game.name, _game_text(game, each.name if len(findings.by_rules) > 1 else "")]
        for each in findings.by_rules
        for game in each.games
    ]
    yield _file_section("The games", ["File", "Game"], rows, "played.csv")
    if findings.skipped:
        rows = [[name, capitalize_first(reason)] for name, reason in findings.skipped.items()]
        yield _file_section("Left out", ["File", "Why"], rows, "skipped.csv")


def _file_section(heading: str, columns: list[str], rows: list[list[str]], file: str) -> Section:
    table = Table(columns, rows[:_MAX_FILES_LISTED], prose=True)
    more = [f"{file} lists all {len(rows):,}."] if len(rows) > _MAX_FILES_LISTED else []
    return Section(heading, table, findings=more)


def _game_text(game: PlayedGame, rules_name: str) -> str:
    replay = game.replay
    players = ", ".join(replay.agents)
    ending = f"Stopped in round {game.rounds}"
    if replay.game.winners:
        winners = join_with_and([f"seat {seat}" for seat in replay.game.winners])
        ending = f"Won by {winners} in round {game.rounds}"
    elif replay.game.over:
        ending = f"No winner after {plural(game.rounds, 'round')}"
    if game.changed_hands:
        ending += ", after a seat changed hands"
    return f"{players}, under {rules_name}. {ending}." if rules_name else f"{players}. {ending}."
