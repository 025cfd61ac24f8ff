"""What two sides gain by ganging up, in plain sentences."""

from dataclasses import astuple

from mutant_env import Rules
from mutant_experiments.reports import Section, Table
from mutant_experiments.reports.formatting import estimate_phrase, points_text, signed_points_text
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.explain.coalitions import FEWEST_SIDES, Coalition


def coalition_sentences(coalition: Coalition | None, rules: Rules) -> list[str]:
    """Write the verdict's paragraph on ganging up, at a table that has enough sides for it."""
    if coalition:
        return [coalition_summary(coalition, rules)]
    if rules.side_count < FEWEST_SIDES:
        return []
    return ["Ganging up was not tested. That needs the train extra, and practice turned on."]


def coalition_summary(coalition: Coalition, rules: Rules) -> str:
    """Say what the pair gains and the others lose, and how much of that takes a partner."""
    text = _gain_text(coalition, rules)
    if seatings := coalition.by_distance:
        text += (
            f" The pair gains {_points(seatings['neighbours'])} as neighbours, and "
            f"{_points(seatings['apart'])} seated apart."
        )
    return text


def _gain_text(coalition: Coalition, rules: Rules) -> str:
    two = "Two players" if rules.side_count == rules.players else "Two teams"
    if any(gain.sign < 0 for gain in (coalition.pair, *coalition.by_distance.values())):
        return (
            f"{two} who practised playing for each other, without talking, won less than a fair "
            "share in some seats. So their training failed or was too short, and it is not known "
            "how much ganging up pays."
        )
    if coalition.pair.sign == 0:
        return (
            f"{two} who practise playing for each other, without talking, are not shown to gain by "
            f"it. This pair gained at most {points_text(coalition.pair.high)}, but a longer "
            "training may find more."
        )
    fair = 2 / coalition.sides
    rate = Estimate(*(min(gain + fair, 1.0) for gain in astuple(coalition.pair)))
    loser = "the third" if coalition.sides == 3 else "each of the others"
    text = (
        f"{two} who practise playing for each other, without talking, win "
        f"{estimate_phrase(rate)} of games between them, where {fair:.1%} "
        f"would be fair. So {loser} loses {_points(coalition.others)}."
    )
    if not coalition.lone_side_trained_as_long:
        return (
            f"{text} One who practised alone trained for less long, so it is not known how much of "
            "that takes a partner."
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
        method=f"The pair trained for {coalition.steps:,} steps, and the lone side for "
        f"{coalition.lone_steps:,}, against a table that does not learn. Each then played "
        f"{coalition.games:,} games in all seats. Partners know each other and share their wins, "
        "but see no more cards than before. A longer training may gain more, and a table that "
        "strikes back would lose less.",
    )


def _points(gain: Estimate) -> str:
    return estimate_phrase(gain, " points", "+z")
