"""What an edition's effects do, as sentences and as a table."""

from collections.abc import Sequence

from mutant_env import Rules
from mutant_env.errors import option
from mutant_experiments.reports import Section, Table
from mutant_experiments.reports.formatting import (
    estimate_phrase,
    join_with_and,
    percent_text,
    signed_points_text,
)
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.balance.analysis.figure_changes import largest_changes
from mutant_experiments.studies.balance.analysis.side_bias import side_name
from mutant_experiments.studies.balance.metrics.figure_text import count_text
from mutant_experiments.studies.balance.report.figure_changes import changes_table, changes_text
from mutant_experiments.studies.explain import effects
from mutant_experiments.studies.explain.effects import EffectResult
from mutant_experiments.studies.explain.rulings import MIN_WIN_RATE_EFFECT

_WHY_DEAD = {
    effects.NEVER_REACHED: "its event never came up",
    effects.NEVER_MET: "its event came up, but its conditions never held",
    effects.NEVER_ACTS: "it was reached, but there was never anything for it to do",
    effects.NO_CHANGE: "it happens, but the games without it show no noticeable change",
}
# A change that may be chance says nothing if its margin is wider than this.
_MAX_USEFUL_MARGIN = 0.5


def change_cell(change: Estimate) -> str:
    """Write a change of a win rate or of the length for a table, unless the games say nothing."""
    if change.margin > _MAX_USEFUL_MARGIN and not change.sign:
        return "too few games"
    return signed_points_text(change)


def effects_summary(results: Sequence[EffectResult], games: int) -> str:
    """Say in one paragraph which effects matter, which are dead, and which are undecided."""

    def names(status: str) -> list[str]:
        return [f"“{result.name}”" for result in results if result.status == status]

    sentences = []
    if mattering := names(effects.MATTERS):
        verb = "change" if len(mattering) > 1 else "changes"
        sentences.append(f"Of the effects, {join_with_and(mattering)} {verb} the game.")
    sentences += [
        f"“{result.name}” is dead in these {games:,} games: {_WHY_DEAD[result.status]}."
        for result in results
        if result.dead
    ]
    if unsure := names(effects.UNDECIDED):
        sentences.append(
            f"These games are too few to judge {join_with_and(unsure)}; raise "
            f"{option('games', None)}."
        )
    return " ".join(sentences)


def effect_sections(results: Sequence[EffectResult], rules: Rules, games: int) -> list[Section]:
    """Build the sections on the effects, if there are any. They were counted in so many games."""
    if not results:
        return []
    rows = [
        [
            result.name,
            count_text(result.uses) if result.uses.value else "0",
            percent_text(result.games_with_use),
            *(
                change_cell(change) if result.uses.value else "no change"
                for change in (result.removal.side, result.removal.length)
            ),
        ]
        for result in results
    ]
    columns = [
        "Effect",
        "Uses a game",
        "% of games",
        "Seat's points without",
        "Length without, in %",
    ]
    method = (
        "A use is a time that the effect did something. The same deals are then played without "
        "it, and the table has the change for the seat that moves most, and in the length. The "
        "players are not told of the change. Margins of changes are widened to hold for all "
        "figures and effects at once. effect_changes.csv has every figure."
    )
    sentences = [_effect_text(result, rules, games) for result in results]
    sections = [Section("What each effect does", Table(columns, rows), [], sentences, method)]
    if table := changes_table({f"Without {result.name}": result.changes for result in results}):
        sections.append(Section("What changes without each effect", table))
    return sections


def _effect_text(result: EffectResult, rules: Rules, games: int) -> str:
    subject = f"“{result.name}”"
    if not result.uses.value:
        return f"{subject} did nothing in {games:,} games: {_WHY_DEAD[result.status]}."
    text = f"{subject} happens {frequency_text(result.uses.value)}."
    if result.dead:
        return f"{text} The games without it show no change that players would notice."
    side, clauses = result.removal.side, []
    if side.sign and abs(side.value) >= MIN_WIN_RATE_EFFECT:
        amount = estimate_phrase(side.times(side.sign), " points", "+z")
        name = side_name(rules, result.removal.moved_side)
        clauses.append(f"{'gives' if side.sign > 0 else 'costs'} {name} {amount}")
    if changes := largest_changes(result.changes):
        clauses.append(changes_text(changes))
    if clauses:
        return f"{text} Taking it out {'. It also '.join(clauses)}."
    if result.status == effects.MATTERS:
        return f"{text} Taking it out changes the game a little."
    return f"{text} These games are too few to say what it changes."


def frequency_text(uses: float) -> str:
    """Write a mean count that is above zero as "1.4 times a game" or "once in 30 games"."""
    return f"{uses:.1f} times a game" if uses >= 0.5 else f"once in {1 / uses:.0f} games"
