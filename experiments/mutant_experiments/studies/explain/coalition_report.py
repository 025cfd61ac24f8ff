"""What two sides gain by ganging up, in plain sentences."""

from dataclasses import astuple

from mutant_env import Rules
from mutant_experiments.reports import Section, Table
from mutant_experiments.reports.formatting import estimate_phrase, points_text, signed_points_text
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.explain.coalitions import Coalition


def coalition_summary(coalition: Coalition, rules: Rules) -> str:
    """Say what the pair gains and the others lose, and how much of that takes a partner."""
    two = "Two players" if rules.side_count == rules.players else "Two teams"
    if coalition.pair.sign <= 0:
        return (
            f"{two} who practise playing for each other, without talking, are not shown to gain by "
            f"it. Together they gain at most {points_text(max(coalition.pair.high, 0))}."
        )
    fair = 2 / coalition.sides
    rate = Estimate(*(min(gain + fair, 1.0) for gain in astuple(coalition.pair)))
    loser = "the third" if coalition.sides == 3 else "each of the others"
    text = (
        f"{two} who practise playing for each other, without talking, win "
        f"{estimate_phrase(rate)} of games between them, where {fair:.1%} "
        f"would be fair. So {loser} loses {_points(coalition.others)}."
    )
    lone = f"One who practises alone for as long gains {_points(coalition.alone)}"
    if coalition.over_alone.sign > 0:
        return f"{text} {lone}, so ganging up pays."
    return f"{text} {lone}, and each of the pair is not shown to gain more than that."


def coalition_section(coalition: Coalition) -> Section:
    """Build the table of gains."""
    figures = {"The pair, together": coalition.pair}
    figures |= {
        "The pair, as neighbours" if name == "neighbours" else "The pair, seated apart": gain
        for name, gain in coalition.by_distance.items()
    }
    figures["Each other side"] = coalition.others.times(-1)
    figures["One side that practises alone"] = coalition.alone
    rows = [[name, signed_points_text(gain)] for name, gain in figures.items()]
    return Section(
        "Ganging up",
        Table(["Who", "Points above a fair share"], rows),
        method=f"The pair and the lone side each trained for {coalition.steps:,} steps against a "
        f"table that does not learn, and played {coalition.games:,} games in all seats. Partners "
        "know each other and share their wins, but see no more cards than before. A longer "
        "training may gain more, and a table that strikes back would lose less.",
    )


def _points(gain: Estimate) -> str:
    return estimate_phrase(gain, " points", "+z")
