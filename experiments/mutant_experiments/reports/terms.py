"""The baselines and technical terms that a page explains, so that its reader needs no other."""

import re
from collections.abc import Iterator

from mutant_experiments.reports import Bars, Curves, Intervals, Matrix, Report, Section

BASELINES = {
    "random": "A built-in agent that picks any legal move at random.",
    "raider": "A built-in scripted agent that builds its vat, and attacks an opponent's wall "
    "whenever the attack may succeed.",
    "builder": "A built-in scripted agent that makes mutants as fast as it can. It attacks a wall "
    "only if it is sure to succeed, or to get rid of a card.",
    # An outside game has its own agent of this name, so this must be true of any.
    "heuristic": "A scripted agent that comes with the game. It follows hand-written rules, and "
    "does not learn.",
    "search": "A built-in agent that tries moves in simulated games (tree search). A number after "
    "a colon is how many games it simulates for each move.",
    "ppo": "A neural network that was trained by PPO (proximal policy optimisation), a standard "
    "method of reinforcement learning.",
    "expert": "The strongest built-in agent: a neural network, trained for every number of "
    "players. A number after a colon means that it also simulates that many games for each move.",
    "wrecker": "A built-in scripted agent whose first aim is to knock walls down. It is never used "
    "in training, so it tests an agent against an unfamiliar opponent.",
    "wildcard": "A built-in scripted agent whose priorities were changed at random. It is never "
    "used in training, so it tests an agent against an unfamiliar opponent.",
    "loner": "A built-in scripted agent that ignores its teammates. It is never used in training, "
    "so it tests an agent with an unfamiliar teammate.",
}
# These are also plain words, so a sentence must use one as a name for it to count.
_PLAIN_WORDS = ("random", "search")
# Each term's pattern and its meaning.
_TERMS = {
    "Fair share": (
        r"fair shares?",
        "The win rate that each player or team would have if all were equally strong.",
    ),
    "95% interval": (
        r"95% intervals?|±|give or take",
        "A confidence interval: the range that very likely contains the true figure. It allows "
        "for the luck of the games or, for a figure over several training seeds, for the "
        'differences between the seeds. "50 ±2" and "50, give or take 2" mean 48 to 52.',
    ),
    "Elo scale": (
        r"Elo|ratings?",
        "The scale of chess ratings, on which only differences count. In a game of two, an agent "
        "that is 100 ahead wins 64% of games, one that is 200 ahead 76%, and one 400 ahead 91%.",
    ),
    "Points": (
        r"(?<!rating )points",
        "Percentage points: a win rate of 53% is 3 points above one of 50%.",
    ),
    "Deal": (
        r"deals?",
        "The random part of one game, such as the order of the cards or the rolls of the dice.",
    ),
    "2p, 2v2": (
        r"\d+p|\d+(?:v\d+)+",
        "The players and teams: 2p is two players without teams, and 2v2 is two teams of two.",
    ),
    "Forfeit": (
        r"forfeit(?:s|ed)?",
        "A game that an agent lost because it crashed, made an illegal move or took too long.",
    ),
    "Reward": (
        r"rewards?(?! for skill)",
        "A player's score for a game: 1 for a win that is not shared, and less than 0 for a loss.",
    ),
    "Best response": (
        r"best response(?:s|'s)?",
        "The way of playing that does best against one given opponent.",
    ),
    "Exploiter": (
        r"exploiter(?:s|'s)?",
        "An agent that trains only to beat one given opponent. Its gain is its mean score, less "
        "the score that a copy of that opponent gets in its place.",
    ),
    "Exploitability": (
        r"exploitability",
        "How much an opponent could gain by knowing an agent's strategy. Lower is better, and at 0 "
        "no opponent can gain anything.",
    ),
    "IQM": (
        r"IQM",
        "The interquartile mean: the mean over the seeds, without the best and the worst quarter.",
    ),
    "Practised": (
        r"practised",
        "An agent that has trained on exactly these rules, against itself and against agents "
        "that look for its weaknesses.",
    ),
    "Self-play": (r"self-play", "Games in which an agent plays against copies of itself."),
    "Cross-play": (r"cross-play", "Games in which the members of a team are different agents."),
    "Steps": (
        r"training steps|\d steps",
        "The number of decisions that an agent made during its training.",
    ),
    "Switch": (r"switch(?:es)?", "One setting of the rules, such as the number of players."),
}


def explanations(report: Report) -> list[dict[str, str]]:
    """For each section, return the meanings of the baselines and terms that it is first to use."""
    explained: dict[str, str] = {}
    by_section = []
    opening = [report.title, report.subtitle, report.headline]
    for section in report.sections:
        labels = "\n".join(_labels(section))
        prose = "\n".join([*opening, section.heading, *section.findings, section.method])
        found = _baselines(report, labels, prose)
        for term, (pattern, meaning) in _TERMS.items():
            if re.search(rf"(?<![a-z_=])(?:{pattern})(?![a-z_=])", f"{labels}\n{prose}", re.I):
                found[term] = meaning
        by_section.append({term: text for term, text in found.items() if term not in explained})
        explained |= found
    return by_section


def _baselines(report: Report, labels: str, prose: str) -> dict[str, str]:
    """Return the meaning of each baseline that is named, unless a user's agent has its name."""
    found = {}
    for name, meaning in BASELINES.items():
        # Neither a part of a path nor of a switch, such as mobs.raider.hp.
        as_name = rf"(?<![\w./\\-]){name}(?:-v\d+)?(?![\w/\\-]|\.\w)"
        in_prose = as_name
        if name in _PLAIN_WORDS:
            in_prose = rf"(?:against|beats|by|of|than|with) {as_name}|\b{name}(?:-v|:)\d"
        is_users = not re.match(as_name, report.sources.get(name, name))
        if not is_users and (re.search(as_name, labels) or re.search(in_prose, prose)):
            found[name] = meaning
    return found


def _labels(section: Section) -> Iterator[str]:
    """Yield the text in a section's table and plots."""
    if section.table:
        yield from section.table.columns
        yield from (cell for row in section.table.rows for cell in row)
    for plot in section.plots:
        yield plot.measure
        match plot:
            case Intervals():
                yield from plot.estimates
            case Matrix():
                yield from (*plot.rows, *plot.columns)
            case Bars():
                yield from plot.groups
            case Curves():
                yield from (plot.x_label, *plot.lines)
