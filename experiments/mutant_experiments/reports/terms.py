"""The baselines and technical terms that a page explains, so that its reader needs no other."""

import re
from collections.abc import Iterator

from mutant_experiments.reports import Bars, Curves, Intervals, Matrix, Report, Section

BASELINES = {
    "random": "A built-in agent that makes any legal move, with equal chances.",
    "raider": "A built-in scripted agent that builds its vat, and pushes at a rival's wall "
    "whenever the push may succeed.",
    "builder": "A built-in scripted agent that races to make mutants, and pushes only at a wall "
    "that it knows it beats, or to clear its hand.",
    "heuristic": "The strongest built-in scripted agent. It follows written rules, and does not "
    "learn.",
    "search": "A built-in agent that tries moves in simulated games (tree search). A number after "
    "a colon is its simulations for each move.",
    "ppo": "A neural network that was trained by PPO (proximal policy optimisation), a standard "
    "method of reinforcement learning.",
    "expert": "The strongest built-in agent: one neural network, trained for every number of "
    "players. A number after a colon adds a search of that many simulated games a move.",
    "wrecker": "A built-in scripted agent that puts knocking walls down first. It is kept out of "
    "training, as a stranger to test against.",
    "wildcard": "A built-in scripted agent whose priorities were disturbed at random. It is kept "
    "out of training, as a stranger to test against.",
    "loner": "A built-in scripted agent that plays in a team as if it were alone. It is kept out "
    "of training, as a stranger to test with.",
}
# These are also plain words, so a sentence must use one as a name for it to count.
_PLAIN_WORDS = ("random", "search")
# Each term's pattern and its meaning.
_TERMS = {
    "Fair share": (r"fair shares?", "The win rate that each side would have if all were equal."),
    "95% interval": (
        r"95% intervals?|±|give or take",
        "The range that very likely holds the true figure, given the number of games. "
        'A margin after "±" or "give or take" is such a range, on either side of the figure.',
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
    "Deal": (r"deals?", "One shuffle: it fixes the order of the cards and all other chance."),
    "2p, 2v2": (
        r"\d+p|\d+(?:v\d+)+",
        "Who sits at the table: 2p is two players on their own, and 2v2 is two teams of two.",
    ),
    "Forfeit": (
        r"forfeit(?:s|ed)?",
        "A game that an agent lost by a fault: an error, an illegal move or too much time.",
    ),
    "Reward": (
        r"rewards?(?! for skill)",
        "What a game pays a player: 1 for a win alone, and less than 0 for a loss.",
    ),
    "Best response": (
        r"best response(?:s|'s)?|exploiters?",
        "An agent that plays only to beat one given opponent, by making use of its habits.",
    ),
    "Exploitability": (
        r"exploitability",
        "How much an opponent could gain by knowing an agent's strategy. At 0, nobody can.",
    ),
    "IQM": (
        r"IQM",
        "The interquartile mean: the mean over the seeds, without the best and the worst quarter.",
    ),
    "Practised": (
        r"practised",
        "An agent that has trained on these very rules, against itself and against agents that "
        "look for its weaknesses.",
    ),
    "Self-play": (r"self-play", "Play among copies of one agent."),
    "Cross-play": (r"cross-play", "Play in which teammates are different agents."),
    "Steps": (r"training steps|\d steps", "The decisions that an agent made while it learnt."),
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
