"""The table of figures: all that a study measures of a set of rules.

Targets, the comparisons of a sweep, the JSON, the manual and the rule file's schema all read this
table. A `Measure` that a game adds to its rules becomes a figure with no change here.
"""

import enum
import functools
from dataclasses import dataclass, replace

from mutant_env import Rules
from mutant_env.games import GAMES, rules_class
from mutant_env.mutants.effect_text import effect_names
from mutant_env.outside.rules import OutsideRules
from mutant_env.protocol import GameRules, Measure

# The key of an effect's figure is this, followed by the effect's name.
EFFECT_PREFIX = "effects."
COMMON_MEASURES = (
    Measure("rounds", "Rounds a game", "rounds", description="The mean length of a game"),
    Measure(
        "unfinished",
        "Unfinished games",
        "unfinished",
        share=True,
        description="Games that reach the round limit with no winner",
    ),
    Measure(
        "shared_wins",
        "Shared wins",
        "shared",
        "finished",
        share=True,
        description="Finished games that several sides win together",
    ),
)


class Unit(enum.Enum):
    """What a figure's number means. Shares and points are held as fractions of 1."""

    COUNT = "count"
    SHARE = "%"
    POINTS = "points"


class Source(enum.Enum):
    """Which games a figure is estimated from. The value says so for the manual."""

    SEATS = "the sides' win rates"
    SKILL = "games against weaker agents"
    TALLY = "every game"
    TRACES = "games followed move by move"
    ABLATION = "games with one side restricted"
    REPLAY = "deals played twice"


@dataclass(frozen=True)
class Figure:
    """One quantity that a study estimates, with a 95% interval.

    Attributes:
        key: Its name in a rule file's targets and in the JSON.
        phrase: What a sentence calls it, such as "pushes a game".
        description: What it is, for the manual and the schema.
        unit: What its number means.
        source: Which games it is estimated from.
        total: For a tally or traces, the column whose sum is the numerator of its ratio. For an
            ablation, the name of the mechanic.
        per: For a tally or traces, the column whose sum is the denominator.
        minor: Whether it mostly repeats another figure, so that sentences leave it out.
    """

    key: str
    phrase: str
    description: str
    unit: Unit
    source: Source
    total: str = ""
    per: str = "games"
    minor: bool = False


FAIRNESS = Figure(
    "fairness",
    "the furthest seat's distance from fair",
    "The distance between a fair share and the win rate of the seat that is furthest from it",
    Unit.POINTS,
    Source.SEATS,
)
SKILL = Figure(
    "skill",
    "the reward for skill",
    "How far above a fair share the strongest agent is against tables of weaker ones",
    Unit.POINTS,
    Source.SKILL,
)


def _traced_share(
    key: str, phrase: str, description: str, per: str = "games", minor: bool = False
) -> Figure:
    return Figure(key, phrase, description, Unit.SHARE, Source.TRACES, key, per, minor)


def _worth(mechanic: str, doing: str) -> Figure:
    description = f"The wins that a side loses if it alone gives up {doing}"
    return Figure(
        f"{mechanic}_worth",
        f"the worth of {doing}",
        description,
        Unit.POINTS,
        Source.ABLATION,
        mechanic,
    )


PACE_FIGURES = (
    _traced_share(
        "turns_without_choice",
        "turns without a real choice",
        "Turns in which the player has an obvious move at every decision",
    ),
    _traced_share(
        "turns_without_card",
        "turns without a card played",
        "Turns in which the player only passes or mixes",
    ),
    _traced_share(
        "games_with_lead_change",
        "games in which the lead changes",
        "Games in which the lead changes hands at least once",
        minor=True,
    ),
    _traced_share(
        "known_early",
        "games decided early",
        "Games in which a round begins with one side's chance at 90% or more",
    ),
    _traced_share(
        "known_rightly",
        "early favourites that win",
        "Of the games that `known_early` counts, those that the favourite wins",
        per="known_early",
        minor=True,
    ),
    Figure(
        "lead_changes",
        "changes of the lead a game",
        "How often another side becomes the clear favourite",
        Unit.COUNT,
        Source.TRACES,
        "lead_changes",
    ),
)
_CARD_GAME_FIGURES = (
    *PACE_FIGURES,
    _worth("push", "pushing"),
    _worth("mix", "mixing"),
    _worth("patch", "patching"),
    _worth("assist", "assisting"),
    _worth("build_for_teammate", "building for a teammate"),
    Figure(
        "luck",
        "the share of luck",
        "How far the order of the cards decides who wins",
        Unit.SHARE,
        Source.REPLAY,
    ),
)


@functools.cache
def game_figures(game: str) -> dict[str, Figure]:
    """Return the figures that all rules of a game have, by key.

    Raises:
        InputError: If the game is unknown.
    """
    measures = COMMON_MEASURES + rules_class(game).measures
    figures = [FAIRNESS, SKILL, *map(_from_measure, measures)]
    if game == Rules.game:
        figures += _CARD_GAME_FIGURES
    return {figure.key: figure for figure in figures}


def all_figures() -> dict[str, Figure]:
    """Return the figures of every game, by key."""
    return {key: figure for game in GAMES for key, figure in game_figures(game).items()}


def figures_of(rules: GameRules) -> dict[str, Figure]:
    """Return the game's figures, followed by one for each effect of these rules."""
    names = distinct_effect_names(rules)
    effects = [effect_figure(name, f"effect_{index}_acted") for index, name in enumerate(names)]
    figures = game_figures(rules.game) | {figure.key: figure for figure in effects}
    if shared_wins_are_draws(rules):
        figures["shared_wins"] = replace(figures["shared_wins"], minor=True)
    return figures


def shared_wins_are_draws(rules: GameRules) -> bool:
    """Tell whether the figure `shared_wins` only repeats the draws, which outside games count."""
    return isinstance(rules, OutsideRules) and rules.side_count == 2


def shared_wins_phrase(rules: GameRules) -> str:
    """Name what the figure `shared_wins` counts, which includes an outside game's draws."""
    if shared_wins_are_draws(rules):
        return "draws"
    return "draws and shared wins" if isinstance(rules, OutsideRules) else "shared wins"


def figure_phrase(figure: Figure, rules: GameRules) -> str:
    """Return what a sentence calls a figure under these rules."""
    return shared_wins_phrase(rules) if figure.key == "shared_wins" else figure.phrase


def distinct_effect_names(rules: GameRules) -> list[str]:
    """Name each effect as the log does. A name that comes again gets its place in the list."""
    names: list[str] = []
    for number, name in enumerate(effect_names(rules) if isinstance(rules, Rules) else (), start=1):
        names.append(f"{name} (effect {number})" if name in names else name)
    return names


def effect_figure(name: str, column: str = "") -> Figure:
    """Make the figure for how often an effect does something, which `column` of a tally counts."""
    description = "How often an effect does something in a game"
    return Figure(
        EFFECT_PREFIX + name,
        f"uses of “{name}” a game",
        description,
        Unit.COUNT,
        Source.TALLY,
        column,
    )


def _from_measure(measure: Measure) -> Figure:
    label = measure.label
    phrase = measure.phrase or (label[0].lower() + label[1:] if label[1].islower() else label)
    return Figure(
        measure.name,
        phrase,
        measure.description or phrase[0].upper() + phrase[1:],
        Unit.SHARE if measure.share else Unit.COUNT,
        Source.TALLY,
        measure.total,
        measure.per,
        measure.minor,
    )
