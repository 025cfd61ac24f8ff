"""The section of a report on pace and drama."""

import numpy as np

from mutant_env.arrays import Records
from mutant_experiments.reports import Histogram, Intervals, Plot, Section
from mutant_experiments.reports.formatting import estimate_phrase
from mutant_experiments.studies.balance.metrics.decisions import OBVIOUS_PROBABILITY
from mutant_experiments.studies.balance.metrics.drama import CLEAR_LEAD, DECIDED_PROBABILITY, STAGES
from mutant_experiments.studies.balance.metrics.fairness import is_unfinished
from mutant_experiments.studies.balance.metrics.measures import (
    length_quantiles,
    mean_text,
    ratio_estimate,
)
from mutant_experiments.studies.balance.metrics.pace import Pace

_STAGE_NAMES = ("first fifth", "second fifth", "middle", "fourth fifth", "last fifth")
assert len(_STAGE_NAMES) == STAGES
# A length that one game in ten, or in a hundred, reaches needs about five such games to show.
_GAMES_FOR_TENTHS, _GAMES_FOR_HUNDREDTHS = 50, 500


def pace_section(pace: Pace, outcomes: Records, sides: int) -> Section:
    """Build the report's section. `outcomes` are all the level's games, traced or not."""
    return Section(
        "Pace and drama",
        findings=[length_text(outcomes), *_sentences(pace)],
        plots=[_histogram(outcomes), *_favourite_plots(pace, sides)],
        method=f"With {pace.agent} in every seat; all but the lengths are from "
        f"{len(pace.records):,} games. A turn has no real choice if, at each of its decisions, "
        f"{pace.agent} would make one move at least {OBVIOUS_PROBABILITY:.0%} of the time; which "
        "of a rival's walls to push does not count. As each round begins, every seat says what "
        "chance each side has, and we take the mean. A side takes the lead when its chance is "
        f"{100 * CLEAR_LEAD:.0f} points above all others, or when it wins. The dashed line is how "
        "often a blind guess names the winner.",
    )


def _sentences(pace: Pace) -> list[str]:
    figures = pace.figures
    known = (
        f"In none of {len(pace.records):,} games did a round begin with one side's chance "
        f"at {DECIDED_PROBABILITY:.0%} or more."
    )
    if rightly := figures.get("known_rightly"):
        known = (
            f"In half of {len(pace.records):,} games, the winner was all but known or the game "
            f"over by round {pace.known_by}. Some round begins with one side's chance at "
            f"{DECIDED_PROBABILITY:.0%} or more in {estimate_phrase(figures['known_early'])} of "
            f"games, and that side then wins {estimate_phrase(rightly)}."
        )
    return [
        f"A player has no real choice in {estimate_phrase(figures['turns_without_choice'])} of a "
        f"game's turns, and plays no card in {estimate_phrase(figures['turns_without_card'])}.",
        f"The lead changes hands {mean_text(figures['lead_changes'], ' times a game')}, and at "
        f"least once in {estimate_phrase(figures['games_with_lead_change'])} of games.",
        known,
    ]


def _favourite_plots(pace: Pace, sides: int) -> list[Plot]:
    """Plot how often each stage's favourite wins. Each game weighs the same, however long."""
    won, estimates = pace.records[~is_unfinished(pace.records)], {}
    for name, rounds, correct in zip(_STAGE_NAMES, won["looks"].T, won["called"].T, strict=True):
        if rounds.any():
            shares = correct / np.maximum(rounds, 1)
            has_rounds = (rounds > 0).astype(np.float64)
            estimates[f"In a game's {name}"] = ratio_estimate(shares, has_rounds, share=True)
    measure = "How often the favourite goes on to win"
    return [Intervals("favourite", measure, 1 / sides, estimates)] if estimates else []


def length_text(outcomes: Records) -> str:
    """Describe the lengths of the games, with the quantiles that there are games enough for."""
    quantiles, games = length_quantiles(outcomes), len(outcomes)
    if games < _GAMES_FOR_TENTHS:
        text = (
            f"These {games} games took {outcomes['rounds'].min()} to {outcomes['rounds'].max()} "
            "rounds. They are too few to say what is typical."
        )
    else:
        text = (
            f"A typical game takes {quantiles['median']} rounds. Eight in ten take "
            f"{quantiles['short']} to {quantiles['long']}"
        )
        if games >= _GAMES_FOR_HUNDREDTHS:
            text += f", and one in a hundred takes {quantiles['longest']} or more"
        text += "."
    if (unfinished := float(is_unfinished(outcomes).mean())) >= 0.0005:
        text += f" {unfinished:.1%} of them reached the round limit with no winner."
    return text


def _histogram(outcomes: Records) -> Histogram:
    last = length_quantiles(outcomes)["longest"]
    rounds, counts = np.unique(np.minimum(outcomes["rounds"], last), return_counts=True)
    shares = dict(zip(rounds.tolist(), (counts / counts.sum()).tolist(), strict=True))
    return Histogram("lengths", f"Rounds; the last bar is {last} or more", None, shares)
