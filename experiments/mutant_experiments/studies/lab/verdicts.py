"""A balance study's findings in plain sentences."""

from mutant_agents import baselines
from mutant_env.ordinals import ordinal
from mutant_env.protocol import GameRules
from mutant_experiments.reports.words import about, capital, listed, points_text
from mutant_experiments.studies.lab.advantage import Advantage
from mutant_experiments.studies.lab.cells import Level, has_uneven_teams
from mutant_experiments.studies.lab.fairness import MOST_UNFINISHED
from mutant_experiments.studies.lab.findings import Finding
from mutant_experiments.studies.lab.role_report import role_verdict, tied_roles
from mutant_experiments.studies.lab.skill import YARDSTICK

_STYLES = {
    "random": "plays any legal move",
    "raider": "builds, and pushes whenever a push may succeed",
    "builder": "races to make mutants, and seldom pushes",
    "heuristic": "follows rules of thumb, and is the best of the scripted players",
    "search": "plays each move out in many possible games before it chooses",
    "ppo": "is a network that learnt only the unchanged rules",
    "expert": "is a network that learnt all tables and many rules",
}
# While an edge this large is still possible, the games are too few to say that there is none.
_TELLING_EDGE = 0.05
# While a seat may be this far from fair, "not shown" must not read as "fair".
_TELLING_DISTANCE = 0.05


def side_name(rules: GameRules, side: int) -> str:
    seats = [str(seat) for seat, its in enumerate(rules.sides) if its == side]
    return f"seat {seats[0]}" if len(seats) == 1 else f"team {'+'.join(seats)}"


def verdict(finding: Finding) -> list[str]:
    """The answer first, then how far to trust it, and then what the other levels say."""
    notes = [*_passed_over(finding), *tied_roles([finding])]
    answer = " ".join([*uneven_teams(finding), _answer(finding), *notes])
    others = [*disagreement(finding), *unjudged(finding), *left_out(finding)]
    return [*role_verdict(finding), answer, *trust(finding), *others]


def uneven_teams(finding: Finding) -> list[str]:
    """Their fair shares already hold what their sizes are worth, so that must be said first."""
    rules, advantage = finding.variant.rules, finding.advantage
    if not (has_uneven_teams(rules) and finding.judged):
        return []
    rates = [
        f"{side_name(rules, side)} wins {rate.value:.0%}"
        for side, rate in enumerate(advantage.rates)
    ]
    return [
        f"The teams are uneven: with {advantage.agent}, {listed(rates)}. The rest judges only the "
        "order of play, and takes as a team's fair share what it wins when each seat starts in "
        "turn."
    ]


def standing(rules: GameRules, advantage: Advantage) -> str:
    """Who leads and who trails, as a clause."""
    if not advantage.unfair:
        return f"no seat is shown to be ahead, and all are within {points_text(advantage.bound)}"
    clauses = []
    for side, word in ((advantage.leader, "above"), (advantage.last, "below")):
        distance = advantage.distances[side].times(1 if word == "above" else -1)
        clauses.append(f"{side_name(rules, side)} is {about(distance, ' points', '+z')} {word}")
    return f"{clauses[0]} a fair share" + f", and {clauses[1]}" * (rules.side_count > 2)


def trust(finding: Finding) -> list[str]:
    """How much stronger than the yardstick the agents behind the verdict are."""
    if not (edges := finding.edges) or not finding.judged:
        return []
    fair = 1 / finding.variant.rules.side_count
    rates = listed([about(edge.less(-fair)) for edge in edges.values()])
    who = f"the {len(edges)} runs win" if len(edges) > 1 else f"{next(iter(edges))} wins"
    evidence = f"against {YARDSTICK} players {who} {rates}, where equals would win {fair:.1%}"
    if weak := [name for name, edge in edges.items() if edge.sign <= 0]:
        trained = any(level.cell.trained for level in finding.levels.values())
        cure = "Train for longer, with --with steps=N" if trained else "Add --train to adapt it"
        if all(edges[name].high > _TELLING_EDGE for name in weak):
            cure = "More games would tell"
        lost = all(edges[name].sign < 0 for name in weak)
        return [
            f"Warning: under these rules {listed(weak)} {'are' if weak[1:] else 'is'} "
            f"{'weaker' if lost else 'not shown to be stronger'} "
            f"than {YARDSTICK}, the best scripted player, so strong people may play "
            f"otherwise: {evidence}. {cure}."
        ]
    players = "These are computer players, and strong ones"
    if len(edges) == 1:
        players = f"{next(iter(edges))} is a computer player, and a strong one"
    return [f"{players} under these very rules: {evidence}."]


def disagreement(finding: Finding) -> list[str]:
    rules, clauses = finding.variant.rules, {}
    for level in finding.dissenters:
        found = Advantage([level])
        side, way = found.furthest, "ahead" if found.furthest == found.leader else "behind"
        off = f"{side_name(rules, side)} is {points_text(found.unfairness)} {way}"
        clauses[level.name] = off if found.unfair else "no seat is shown to be ahead"
    said = [
        f"with {listed([name for name in clauses if clauses[name] == clause])}, {clause}"
        for clause in dict.fromkeys(clauses.values())
    ]
    return [f"Weaker levels disagree: {'; '.join(said)}."] if said else []


def unjudged(finding: Finding) -> list[str]:
    return [
        f"There is no verdict with {name}, as {level.fairness.withheld}."
        for name, level in finding.levels.items()
        if level.fairness.withheld and finding.judged and level is not finding.strongest
    ]


def left_out(finding: Finding) -> list[str]:
    return [f"{name} is left out: {why}." for name, why in finding.absent.items()]


def levels_text(finding: Finding) -> list[str]:
    """A line for each level."""
    rules, lines = finding.variant.rules, []
    for level in finding.levels.values():
        found = f"there is no verdict, as {level.fairness.withheld}"
        if not level.fairness.withheld:
            found = standing(rules, Advantage([level]))
        lines.append(f"{level.name} {style(level)}. With it, {found}.")
    return lines


def style(level: Level) -> str:
    if level.cell.trained:
        return "is a network that was trained for these very rules"
    own = baselines.versioned(level.source, level.cell.variant.rules.game)
    return _STYLES.get(own.rpartition("-v")[0], "is a baseline") if own else "is your own agent"


def _answer(finding: Finding) -> str:
    rules, found = finding.variant.rules, finding.advantage
    if not finding.judged:
        fairness = finding.top.fairness
        stalled = fairness.unfinished > MOST_UNFINISHED * fairness.games
        cure = f" {rules.guide.cure_for_stalls}".rstrip() * stalled
        return f"No verdict, as {fairness.withheld}.{cure}"
    several = len(found.runs) > 1
    players = f"in {len(found.runs)} runs trained for these rules" if several else None
    players = players or f"with {found.agent} in every seat"
    if favourites := found.favourites:
        runs = [f"{name} favours {side_name(rules, side)}" for name, side in favourites.items()]
        return (
            f"The advantage depends on how the table plays: {players}, {listed(runs)}. "
            f"{_spread(rules, found, found.furthest)}"
        )
    if not found.unfair:
        cause = "The order of play" if rules.guide.seats_play_in_order else "The seat"
        within = (
            f"No seat is more than {points_text(found.bound)} from its fair share, a point being "
            "one win in 100 games."
        )
        if several and any(run.fairness.unfair for run in found.runs):
            return (
                f"No seat has an advantage in all {len(found.runs)} runs trained for these rules, "
                f"though some show one. {within} {_spread(rules, found, found.furthest)}"
            )
        if found.bound > _TELLING_DISTANCE:
            return (
                f"These games are too few to say if the seats are even {players}. "
                f"{capital(side_name(rules, found.furthest))} is furthest from its fair share, "
                f"with {about(found.rates[found.furthest])} of the wins, but that may be chance. "
                "Raise --games, or give --precision."
            )
        return f"{cause} is not shown to give an advantage {players}. {within}"
    shown = [side for side, distance in enumerate(found.distances) if distance.sign]
    side = found.furthest if found.furthest in shown else max(shown, key=lambda s: _size(found, s))
    distance, rate = found.distances[side].value, found.rates[side]
    in_order = rules.guide.seats_play_in_order
    first = f"Going first is {'an advantage' if distance > 0 else 'a handicap'}"
    name = side_name(rules, side)
    if in_order and rules.sides.count(side) == 1 and side:
        name += f", the {ordinal(rules.sides.index(side))} to play,"
    size = f"That is {points_text(abs(distance))} too {'many' if distance > 0 else 'few'}, "
    size += "a point being one win in 100 games"
    if rules.side_count > 2:
        other, place = (found.last, "worst") if distance > 0 else (found.leader, "best")
        size += f"; {side_name(rules, other)} does {place}, with {about(found.rates[other])}"
    return (
        f"{first if side == 0 and in_order else 'The seats are not even'}: {players}, {name} wins "
        f"{about(rate)} of games, where {rate.value - distance:.1%} would be fair. "
        f"{_spread(rules, found, side) if several else size + '.'}"
    )


def _size(found: Advantage, side: int) -> float:
    return abs(found.distances[side].value)


def _spread(rules: GameRules, found: Advantage, side: int) -> str:
    each = [f"{100 * run.fairness.distances[side].value:+z.1f}" for run in found.runs]
    return f"From run to run, {side_name(rules, side)} is {listed(each)} points from fair."


def _passed_over(finding: Finding) -> list[str]:
    """Else a weaker level's result would pass for that of strong play."""
    strongest = finding.strongest
    if not (finding.judged and strongest.fairness.withheld):
        return []
    return [
        f"The strongest level, {strongest.name}, gives no verdict, as "
        f"{strongest.fairness.withheld}."
    ]
