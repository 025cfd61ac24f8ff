"""A balance study's findings in plain sentences."""

from mutant_agents import baselines
from mutant_env.errors import advice, option
from mutant_env.outside.rules import DRAWS, FIRST_SEAT_WINS, OutsideRules
from mutant_env.protocol import GameRules, ordinal
from mutant_experiments.reports.formatting import (
    capitalize_first,
    estimate_phrase,
    join_with_and,
    points_text,
    rounded_percent,
)
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.analysis.side_bias import NOTABLE_SHIFT, SideBias, side_name
from mutant_experiments.studies.balance.metrics.fairness import (
    MAX_UNFINISHED_SHARE,
    max_distance,
)
from mutant_experiments.studies.balance.report.other_tables import other_table_sentences
from mutant_experiments.studies.balance.report.practice import (
    first_look_sentences,
    practice_sentences,
)
from mutant_experiments.studies.balance.report.roles import role_verdict, tied_role_sentences
from mutant_experiments.studies.balance.running.conditions import LevelResult
from mutant_experiments.studies.balance.running.skill_tests import REFERENCE_AGENT
from mutant_experiments.studies.balance.running.symmetry import (
    has_uneven_teams,
    only_turn_order_differs,
)

_STYLES = {
    "random": "plays any legal move",
    "raider": "builds, and pushes whenever a push may succeed",
    "builder": "races to make mutants, and seldom pushes",
    "heuristic": "follows rules of thumb for building, pushing and defending",
    "search": "plays each move out in many possible games before it chooses",
    "ppo": "is a network that learnt only the unchanged rules",
    "expert": "learnt by playing many rules, with any number of players",
}
# While an edge this large is still possible, the games are too few to say that there is none.
_RELEVANT_EDGE = 0.05
# While a seat may be this far from fair, "not shown" must not read as "fair".
_RELEVANT_DISTANCE = 0.05
# From this share of draws on, they are the first thing that a verdict says.
_NEARLY_ALL_DRAWN = 0.9
# Where one side wins this often among equals, a stronger player can hardly win more.
_ONE_SIDED_WIN_RATE = 0.9


def verdict(finding: Finding) -> list[str]:
    """Write the verdict: the answer, then how far to trust it, then what other levels say."""
    notes = [
        *(_seed_sentences(finding.side_bias) if finding.conclusive_levels else []),
        *other_table_sentences(finding),
        *_strongest_without_verdict(finding),
        *tied_role_sentences([finding]),
    ]
    answer = " ".join([*_answer_with_draws(finding), *turn_order_sentences(finding), *notes])
    strength = strength_sentences(finding) if finding.conclusive_levels else []
    others = [
        *other_level_sentences(finding),
        *no_verdict_sentences(finding),
        *left_out_sentences(finding),
    ]
    paragraphs = [*role_verdict(finding), answer, *practice_sentences(finding), *strength, *others]
    paragraphs[0] = " ".join([*first_look_sentences([finding]), paragraphs[0]])
    return paragraphs


def _seed_sentences(bias: SideBias) -> list[str]:
    """Say so if runs that favour no different sides still differ by much."""
    if bias.conflicting_leaders or bias.widest_spread <= NOTABLE_SHIFT:
        return []
    spread = f"a seat's wins differ by up to {points_text(bias.widest_spread)} between the runs"
    if bias.runs_differ:
        return [f"The size of the advantage depends on how the table plays: {spread}."]
    return [f"It may depend on how the table plays: {spread}, and more games would tell."]


def turn_order_sentences(finding: Finding) -> list[str]:
    """For uneven teams, say how much of the result comes from the order of play."""
    rules = finding.variant.rules
    if not (has_uneven_teams(rules) and finding.conclusive_levels):
        return []
    opening = "The teams differ in size."
    if (effects := finding.side_bias.turn_order) is None:
        return [
            f"{opening} The effect of turn order is not known, since too many games are "
            "unfinished when another seat starts."
        ]
    shown = [side for side, effect in enumerate(effects) if effect.sign]
    if not shown:
        most = points_text(max_distance(effects).high)
        return [f"{opening} Turn order is not shown to matter, and is worth at most {most}."]
    side = max(shown, key=lambda side: (round(abs(effects[side].value), 9), effects[side].sign))
    size = estimate_phrase(effects[side].times(effects[side].sign), " points", "+z")
    return [
        f"{opening} Turn order {'gives' if effects[side].sign > 0 else 'costs'} "
        f"{side_name(rules, side)} {size}, against its mean over all starting seats."
    ]


def standing_text(rules: GameRules, bias: SideBias) -> str:
    """Write a clause on the sides that are shown to be furthest above and below a fair share."""
    if not bias.unfair:
        bound = points_text(bias.unfairness_bound)
        return f"no seat is shown to be ahead, and all are within {bound}"
    clauses = []
    for sign, word in ((1, "above"), (-1, "below")):
        if (side := bias.furthest_significant_side(sign)) is not None:
            size = estimate_phrase(bias.distances[side].times(sign), " points", "+z")
            clauses.append(f"{side_name(rules, side)} is {size} {word}")
    first = f"{clauses[0]} a fair share"
    # With two sides, the second clause would only mirror the first.
    return f"{first}, and {clauses[1]}" if len(clauses) > 1 and rules.side_count > 2 else first


def strength_sentences(finding: Finding) -> list[str]:
    """Say how the agents behind the verdict do against the yardstick."""
    if not (edges := finding.reference_edges):
        return []
    fair = 1 / finding.variant.rules.side_count
    rates = join_with_and([estimate_phrase(edge.minus(-fair)) for edge in edges.values()])
    who = f"the {len(edges)} runs win" if len(edges) > 1 else f"{next(iter(edges))} wins"
    evidence = f"against {REFERENCE_AGENT} players {who} {rates}, where equals would win {fair:.1%}"
    if any(skill.unfinished for skill in finding.skills if skill.agent in edges):
        evidence += " and an unfinished game is a draw"
    if weak := [name for name, edge in edges.items() if edge.sign <= 0]:
        lost = all(edges[name].sign < 0 for name in weak)
        return [
            f"Warning: under these rules {join_with_and(weak)} {'are' if weak[1:] else 'is'} "
            f"{'weaker' if lost else 'not shown to be stronger'} "
            f"than {REFERENCE_AGENT}, a scripted player, so strong people may play "
            f"otherwise: {evidence}. {_weak_agent_advice(finding, weak)}."
        ]
    players = "These are computer players that beat"
    if len(edges) == 1:
        players = f"{next(iter(edges))} is a computer player that beats"
    return [f"{players} a scripted one under these very rules: {evidence}."]


def _weak_agent_advice(finding: Finding, weak: list[str]) -> str:
    edges = [finding.reference_edges[name] for name in weak]
    one_sided = any(rate.low > _ONE_SIDED_WIN_RATE for rate in finding.side_bias.rates)
    if one_sided and not any(edge.sign for edge in edges):
        return "One side wins nearly every game, which leaves skill little room to show"
    if all(edge.high > _RELEVANT_EDGE for edge in edges):
        return "More games would tell"
    if any(level.condition.trained for level in finding.levels.values()):
        longer = advice(command="--with steps=N", python="training={'steps': N}")
        return f"Train for longer, with {longer}"
    return f"Add {option('practice')} to let it practise them"


def other_level_sentences(finding: Finding) -> list[str]:
    """Report the levels that are shown to differ: in the side that they favour, or only in size."""
    levels_favouring_other_side = [level.name for level in finding.levels_favouring_other_side]
    disagree: list[str] = []
    differ: list[str] = []
    for level in finding.levels_with_other_rates:
        clause = f"with {level.name}, {standing_text(finding.variant.rules, SideBias([level]))}"
        (disagree if level.name in levels_favouring_other_side else differ).append(clause)
    sentences = []
    if disagree:
        sentences.append(f"Other levels disagree on who is ahead: {'; '.join(disagree)}.")
    if differ:
        sentences.append(f"The size of the advantage depends on the level: {'; '.join(differ)}.")
    return sentences


def no_verdict_sentences(finding: Finding) -> list[str]:
    """Say why each of the weaker levels gives no verdict, if it gives none."""
    return [
        f"There is no verdict with {name}, as {level.fairness.no_verdict_reason}."
        for name, level in finding.levels.items()
        if level.fairness.no_verdict_reason
        and finding.conclusive_levels
        and level is not finding.strongest
    ]


def left_out_sentences(finding: Finding) -> list[str]:
    """Say why each level that did not play was left out."""
    return [f"{name} is left out: {why}." for name, why in finding.levels_left_out.items()]


def levels_text(finding: Finding) -> list[str]:
    """Write a line for each level, on how it plays and who is ahead with it."""
    rules, lines = finding.variant.rules, []
    for level in finding.levels.values():
        result = f"there is no verdict, as {level.fairness.no_verdict_reason}"
        if not level.fairness.no_verdict_reason:
            result = standing_text(rules, SideBias([level]))
        lines.append(f"{level.name} {style_text(level)}. With it, {result}.")
    return lines


def style_text(level: LevelResult) -> str:
    """Describe how a level plays, to follow its name in a sentence."""
    if level.condition.trained:
        return "is a network that has practised these very rules"
    baseline = baselines.versioned_name(level.source, level.condition.variant.rules.game)
    if baseline and isinstance(level.condition.variant.rules, OutsideRules):
        return _STYLES["random"] if baseline == "random-v1" else "is the game's own scripted agent"
    return (
        _STYLES.get(baseline.rpartition("-v")[0], "is a baseline")
        if baseline
        else "is your own agent"
    )


def is_nearly_always_drawn(finding: Finding) -> bool:
    """Say whether nearly all games of the verdict's level are drawn. Outside games count that."""
    draws = finding.verdict_level.measures.get(DRAWS.name)
    return draws is not None and draws.value >= _NEARLY_ALL_DRAWN


def _answer_with_draws(finding: Finding) -> list[str]:
    """Write the headline. Draws follow it, or go first if nearly all games are drawn."""
    level, headline = finding.verdict_level, _headline(finding)
    draws = level.measures.get(DRAWS.name)
    if not (finding.conclusive_levels and draws and draws.value):
        return [headline]
    drawn = f"{estimate_phrase(draws)} of games"
    if is_nearly_always_drawn(finding):
        return [f"Nearly all games are drawn: with {level.name}, {drawn} end so.", headline]
    first_side = side_name(finding.variant.rules, 0)
    outright = estimate_phrase(level.measures[FIRST_SEAT_WINS.name])
    return [
        headline,
        f"With {level.name}, {drawn} are drawn, which counts as an equal share of a win for each "
        f"side, and {first_side} wins {outright} outright.",
    ]


def _headline(finding: Finding) -> str:
    """Answer whether the seats are even, or say why the games cannot tell."""
    rules, bias = finding.variant.rules, finding.side_bias
    if not finding.conclusive_levels:
        fairness = finding.verdict_level.fairness
        cure = f"Raise {option('games', None)}."
        if fairness.unfinished > MAX_UNFINISHED_SHARE * fairness.games:
            cure = rules.metadata.stall_advice
        return f"No verdict, as {fairness.no_verdict_reason}. {cure}".rstrip()
    players = f"with {bias.agent} in every seat"
    if len(bias.levels) > 1:
        players = f"in {len(bias.levels)} runs trained for these rules"
    if leaders := bias.conflicting_leaders:
        runs = [f"{name} favours {side_name(rules, side)}" for name, side in leaders.items()]
        return (
            f"The advantage depends on how the table plays: {players}, {join_with_and(runs)}. "
            f"{_run_spread_text(rules, bias, bias.furthest_side)}"
        )
    if bias.unfair:
        return _advantage_shown(rules, bias, players)
    return _no_advantage_shown(rules, bias, players)


def _no_advantage_shown(rules: GameRules, bias: SideBias, players: str) -> str:
    within = (
        f"No seat is more than {points_text(bias.unfairness_bound)} from its fair share, a "
        "point being one win in 100 games."
    )
    if any(level.fairness.unfair for level in bias.levels):
        return (
            f"No seat is shown to have an advantage in all {len(bias.levels)} runs trained for "
            f"these rules, though some show one. {within} "
            f"{_run_spread_text(rules, bias, bias.furthest_side)}"
        )
    if bias.unfairness_bound > _RELEVANT_DISTANCE:
        rate = estimate_phrase(bias.rates[bias.furthest_side])
        found = (
            f"{capitalize_first(side_name(rules, bias.furthest_side))} is furthest from its fair "
            f"share, with {rate} of the wins"
        )
        if len({side_rate.value for side_rate in bias.rates}) == 1:
            found = f"Each has {rate} of the wins"
        return (
            f"These games are too few to say if the seats are even {players}. {found}, but that "
            f"may be chance. Raise {option('games', None)}, or give {option('precision', None)}."
        )
    cause = "The order of play" if only_turn_order_differs(rules) else "The seat"
    return f"{cause} is not shown to give an advantage {players}. {within}"


def _advantage_shown(rules: GameRules, bias: SideBias, players: str) -> str:
    shown = [side for side, distance in enumerate(bias.distances) if distance.sign]
    side = max(shown, key=lambda side: abs(bias.distances[side].value))
    if bias.furthest_side in shown:
        side = bias.furthest_side
    distance = bias.distances[side]
    opening = "The teams are not even" if has_uneven_teams(rules) else "The seats are not even"
    if side == 0 and only_turn_order_differs(rules):
        opening = f"Going first is {'an advantage' if distance.sign > 0 else 'a handicap'}"
    name = side_name(rules, side)
    if rules.metadata.seats_play_in_order and rules.sides.count(side) == 1 and side:
        name += f", the {ordinal(rules.sides.index(side))} to play,"
    answer = (
        f"{opening}: {players}, {name} wins {estimate_phrase(bias.rates[side])} of games, "
        f"where {1 / rules.side_count:.1%} would be fair."
    )
    if len(bias.levels) > 1:
        return f"{answer} {_run_spread_text(rules, bias, side)}"
    excess = "many" if distance.sign > 0 else "few"
    size = f"That is {points_text(abs(distance.value))} too {excess}, "
    size += "a point being one win in 100 games"
    if (
        rules.side_count > 2
        and (other := bias.furthest_significant_side(-distance.sign)) is not None
    ):
        place = "behind" if distance.sign > 0 else "ahead"
        other_rate = estimate_phrase(bias.rates[other])
        size += f"; {side_name(rules, other)} is {place}, with {other_rate}"
    return f"{answer} {size}."


def _run_spread_text(rules: GameRules, bias: SideBias, side: int) -> str:
    distances = [
        f"{rounded_percent(level.fairness.distances[side].value):+z.1f}" for level in bias.levels
    ]
    return (
        f"From run to run, {side_name(rules, side)} is {join_with_and(distances)} points from fair."
    )


def _strongest_without_verdict(finding: Finding) -> list[str]:
    """Say if the strongest level gives no verdict, or a weaker one would pass for strong play."""
    strongest = finding.strongest
    if not (finding.conclusive_levels and strongest.fairness.no_verdict_reason):
        return []
    return [
        f"The strongest level, {strongest.name}, gives no verdict, as "
        f"{strongest.fairness.no_verdict_reason}."
    ]
