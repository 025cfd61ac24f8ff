"""Measure how well the review tells mistakes from sound play, for docs/playing.md.

python benchmarks/review.py [GAMES [FIRST_DEAL]]
python benchmarks/review.py curve [LOST_GAMES [FIRST_DEAL]]   # Checks the curve instead.
"""

import itertools
import sys
import time
from collections import Counter, defaultdict

import numpy as np

from mutant_agents import load, play_game
from mutant_agents.expert.agent import ExpertAgent
from mutant_env import Game, Rules
from mutant_experiments import Replay
from mutant_experiments.ui.reviews.move_evaluation import MoveEvaluator
from mutant_experiments.ui.reviews.review import Review

# Each table's rules, and the fraction of GAMES that is played at it.
TABLES = {
    "2p": (Rules(), 1.0),
    "4p": (Rules(players=4), 0.5),
    "2v2": (Rules(teams=[0, 1, 0, 1]), 0.25),
    "8p": (Rules(players=8), 0.25),
}


def finds_skipped_mutant(replay: Replay, rules: Rules) -> bool | None:
    """Have seat 0 pass up its first mutant, and return whether the review faults that.

    The result is None if seat 0 never made a mutant.
    """
    game = Game(rules, replay.deal)
    for move in replay.moves:
        if game.to_act == 0 and move.startswith("make"):
            game.play("pass")
            review = Review(Replay(game, replay.deal, []), 0)
            list(review.run())
            return game.decisions - 1 in review.mistakes
        game.play(move)
    return None


def measure(rules: Rules, deals: range) -> list[str]:
    """Review seat 0 as `expert` and as `random` in each deal, and return the row's cells."""
    counts: Counter[str] = Counter()
    seconds = []
    for deal in deals:
        for agent in ("expert", "random"):
            names = [agent] + ["heuristic"] * (rules.players - 1)
            replay = Replay(play_game(names, rules, deal), deal, names)
            started = time.process_time()
            review = Review(replay, 0)
            list(review.run())
            seconds.append(time.process_time() - started)
            counts.update({agent: review.choices, f"{agent} faulted": len(review.mistakes)})
            if agent == "expert" and (faulted := finds_skipped_mutant(replay, rules)) is not None:
                counts.update({"skips": 1, "skips faulted": int(faulted)})
    cells = [
        f"{counts[f'{name} faulted']:,} of {counts[name]:,}"
        for name in ("expert", "random", "skips")
    ]
    return [str(len(deals)), *cells, f"{sum(seconds) / len(seconds):.1f} ({max(seconds):.1f})"]


def main(games: int = 16, first_deal: int = 5000) -> None:
    """Print a Markdown row for each table."""
    measure(Rules(max_rounds=3), range(1))  # Loads the compiled code.
    print("| Table | Deals | `expert` | `random` | A skipped mutant | CPU seconds (most) |")
    for name, (rules, fraction) in TABLES.items():
        deals = range(first_deal, first_deal + max(round(games * fraction), 1))
        print(f"| {' | '.join([name, *measure(rules, deals)])} |", flush=True)


def load_expert() -> ExpertAgent:
    """Load the network that reviews games of two."""
    expert = load("expert-v2", Rules())
    assert isinstance(expert, ExpertAgent)
    return expert


def finished_review(replay: Replay) -> Review:
    """Review seat 0 to the end."""
    review = Review(replay, 0)
    list(review.run())
    return review


def costs_again(replay: Replay, review: Review) -> dict[int, float]:
    """Measure each mistake against its better move again, in other worlds and other rollouts."""
    game, mistakes, costs = Game(seed=replay.deal), review.mistakes, {}
    evaluator = MoveEvaluator(load_expert(), 0, review.choices, seed=1)
    for number, move in enumerate(replay.moves):
        if number in review.evaluations:
            worlds = evaluator.sample_worlds(game)
            if mistake := mistakes.get(number):
                costs[number] = evaluator.compare(
                    game, worlds, mistake.better, game.action(move)
                ).cost
        game.play(move)
    return costs


def check_mistakes(lost_games: int, first_deal: int) -> None:
    """Count the named mistakes at which the curve falls, and those that other rollouts confirm."""
    seatings = itertools.cycle([["builder", "expert"], ["raider", "expert"], ["random", "expert"]])
    replays = (
        Replay(play_game(names, deal=deal), deal, names)
        for deal, names in zip(itertools.count(first_deal), seatings)
    )
    counts: defaultdict[str, float] = defaultdict(float)
    for replay in itertools.islice((r for r in replays if r.game.winners == [1]), lost_games):
        review = finished_review(replay)
        data, costs = review.to_dict(), costs_again(replay, review)
        for note in data["mistakes"]:
            before, next_move = data["chances"][note["moves"] : note["moves"] + 2]
            counts["named mistakes"] += 1
            counts["at which the curve falls"] += max(note["after"], next_move) < before
            counts["for which other rollouts find a cost too"] += costs[note["moves"]] > 0
            counts["points stated"] += 100 * (before - note["after"])
            counts["points by the other rollouts"] += 100 * costs[note["moves"]]
    print(
        f"In {lost_games} lost games:", *(f"{n:.0f} {what}" for what, n in counts.items()), sep="\n"
    )


def check_calibration(games: int, first_deal: int) -> None:
    """Compare the curve, and the network alone, with the results of `expert` against itself."""
    expert, names, rows = load_expert(), ["expert-v2"] * 2, []
    for deal in range(first_deal, first_deal + games):
        replay, game = Replay(play_game(names, deal=deal), deal, names), Game(seed=deal)
        *chances, result = finished_review(replay).to_dict()["chances"]
        for move, chance in zip(replay.moves, chances, strict=True):
            rows.append((chance, expert.win_chances(game.observe(0)[None])[0, 0], result))
            game.play(move)
    curve, network, results = np.array(rows).T
    for name, estimates in (("curve", curve), ("network", network)):
        print(
            f"Brier score of the {name} in {games} games: {np.mean((estimates - results) ** 2):.3f}"
        )
    for fifth in range(5):
        within = np.minimum(curve // 0.2, 4) == fifth
        print(
            f"The curve said {curve[within].mean():.0%}, and {results[within].mean():.0%} were won"
        )


def check_curve(lost_games: int = 30, first_deal: int = 5000) -> None:
    """Print how well the curve agrees with the notes, and with the games' results."""
    check_mistakes(lost_games, first_deal)
    check_calibration(2 * lost_games, first_deal)


if __name__ == "__main__":
    if sys.argv[1:2] == ["curve"]:
        check_curve(*map(int, sys.argv[2:]))
    else:
        main(*map(int, sys.argv[1:]))
