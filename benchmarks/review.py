"""Measure how well the review tells mistakes from sound play, for docs/playing.md.

python benchmarks/review.py [GAMES [FIRST_DEAL]]
"""

import sys
import time
from collections import Counter

from mutant_agents import play_game
from mutant_env import Game, Rules
from mutant_experiments import Replay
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


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
