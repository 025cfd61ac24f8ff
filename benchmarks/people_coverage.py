"""Measure how far `mutant explain FOLDER` can be trusted, with agents entered as the people.

Usage: python benchmarks/people_coverage.py [--evenings 200] [--untidy 60]

An evening is a few games. For people of several kinds, this prints how often an interval holds the
kind's true figure, and how often the report says that they differ from `expert`. For `expert`
itself, that is a false alarm. Untidy evenings are saved and loaded as real ones are, and have
other opponents, hand-overs and games that stop early.
"""

import argparse
import dataclasses
import functools
import tempfile
from pathlib import Path

import numpy as np

from mutant_agents import play_game
from mutant_env import Game, Rules
from mutant_env.arrays import Records
from mutant_env.deals import EVALUATION
from mutant_env.mutants.constants import CARD_LETTERS, PUSH
from mutant_env.mutants.moves import CARD_OF, KIND_OF
from mutant_experiments import Replay
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.runs.saved_games import Handover
from mutant_experiments.studies.balance.running.mechanics import RestrictedAgent
from mutant_experiments.studies.explain.people.analysis import compare
from mutant_experiments.studies.explain.people.counting import (
    Figure,
    Kind,
    all_counts,
    habit_figures,
    result_figures,
)
from mutant_experiments.studies.explain.people.matches import RuleSet
from mutant_experiments.studies.explain.people.played import PlayedGame, load_games

RULES = Rules(players=3)
EXPERT = "expert-v1"
SCRIPTED = ("heuristic-v1", "raider-v1", "builder-v1")
SIZES = (1, 2, 5)
POOL, MATCHES = 8000, 800


def play_all(contest: Contest) -> Records:
    """Play a contest in this process, and return its records."""
    return np.concatenate([contest.play(part) for part in range(len(contest.parts))])


def people_tables(games: int, agent: str) -> RuleSet:
    """Return a rule set of so many finished games, with a person in every seat."""
    replays = (
        Replay(play_game([SCRIPTED[0]] * 3, RULES, deal), deal, ["person"] * 3)
        for deal in range(games)
    )
    return RuleSet.seat_agents([PlayedGame.from_replay("", each, {}) for each in replays], agent)


def populations(rng: np.random.Generator) -> dict[str, Records]:
    """Return the records of many games for each kind of people."""
    expert = people_tables(1, EXPERT)
    forbidden = (KIND_OF == PUSH) & (CARD_LETTERS.index("G") == CARD_OF)
    make = functools.partial(RestrictedAgent, expert.agent.make, forbidden)
    planted = dataclasses.replace(expert, agents=[dataclasses.replace(expert.agent, make=make)])
    scripted = [
        play_all(people_tables(1, name).contest(POOL // 4, 1, EVALUATION)) for name in SCRIPTED
    ]
    experts = play_all(expert.contest(POOL, 0, EVALUATION))
    return {
        "expert": experts,
        "expert that never pushes with a Ghoul": play_all(
            planted.contest(POOL // 4, 1, EVALUATION)
        ),
        "heuristic": scripted[0],
        "another agent in each game": rng.permutation(
            np.concatenate([*scripted, experts[: POOL // 4]])
        ),
    }


def measure(
    people: Records, experts: Records, games: int, evenings: int, rng: np.random.Generator
) -> str:
    """Describe the intervals' coverage and the test's findings over evenings of so many games."""
    rule_set = people_tables(games, EXPERT)
    totals = {name: each.sum() for name, each in all_counts(rule_set.games[0], people).items()}
    figures = [*result_figures(RULES), *habit_figures(RULES)]
    held: dict[Figure, list[bool]] = {figure: [] for figure in figures}
    differ = found = 0
    for evening in range(evenings):
        matches = rng.choice(experts, (games, MATCHES // games), replace=False)
        matched = np.concatenate([rng.choice(people, (games, 1)), matches], axis=1)
        (comparison,) = compare([rule_set], [matched], evening)
        marked = [each.figure.key for each in comparison.figures if each.differs]
        differ += bool(marked)
        found += "push_with_G" in marked
        for each in comparison.figures:
            truth = totals[each.figure.total] / totals[each.figure.per]
            held[each.figure].append(each.people.low <= truth <= each.people.high)
    coverage = []
    for kind in Kind:
        rates = [np.mean(each) for figure, each in held.items() if each and figure.kind == kind]
        coverage.append(f"{kind.value} {np.mean(rates):.1%} (least {min(rates):.1%})")
    return (
        f"differ {differ / evenings:.1%}, in pushes with Ghouls {found / evenings:.1%}; "
        f"coverage: {', '.join(coverage)}"
    )


def untidy_game(deal: int, rng: np.random.Generator) -> Replay:
    """Play `expert` as one or two people, and perhaps stop early or hand a seat to an agent."""
    people = sorted(rng.choice(3, rng.integers(1, 3), replace=False).tolist())
    opponent = str(rng.choice(SCRIPTED))
    game = play_game([EXPERT if seat in people else opponent for seat in range(3)], RULES, deal)
    names = ["person" if seat in people else opponent for seat in range(3)]
    moment, fate = int(rng.integers(20, 200)), rng.choice(["whole", "stops", "handed over"])
    if fate == "whole" or moment >= game.decisions:
        return Replay(game, deal, names)
    if fate == "handed over":
        handover = Handover(moves=moment, seat=people[0], name=EXPERT, person=False)
        return Replay(game, deal, names, handovers=[handover])
    stopped = Game(RULES, deal)
    for move in Replay(game, deal, names).moves[:moment]:
        stopped.play(move)
    return Replay(stopped, deal, names)


def untidy_false_alarm(evening: int, rng: np.random.Generator) -> bool:
    """Say whether five untidy games of `expert` are found to differ from `expert`."""
    with tempfile.TemporaryDirectory() as folder:
        for deal in range(5 * evening, 5 * evening + 5):
            untidy_game(deal, rng).save(Path(folder, f"game-{deal}.json"))
        (games,), _ = load_games(Path(folder))
    rule_set = RuleSet.seat_agents(games, EXPERT)
    matched = rule_set.with_matches(play_all(rule_set.contest(20, evening, EVALUATION)))
    (comparison,) = compare([rule_set], [matched], evening)
    return any(each.differs for each in comparison.figures)


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--evenings", type=int, default=200)
    parser.add_argument("--untidy", type=int, default=60)
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    if arguments.evenings:
        kinds = populations(rng)
        for name, people in kinds.items():
            for games in SIZES:
                result = measure(people, kinds["expert"], games, arguments.evenings, rng)
                print(f"{name}, {games} a night: {result}", flush=True)
    alarms = sum(untidy_false_alarm(evening, rng) for evening in range(arguments.untidy))
    print(f"False alarms on untidy evenings: {alarms} of {arguments.untidy}")


if __name__ == "__main__":
    main()
