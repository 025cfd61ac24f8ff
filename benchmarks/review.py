"""How well the review tells mistakes from sound play. docs/playing.md gives the figures.

python benchmarks/review.py [GAMES [FIRST_DEAL]]
"""

import sys
import time
from collections import Counter

from mutant_agents import play_game
from mutant_env import Game, Rules
from mutant_experiments import Replay
from mutant_experiments.ui.reviews.review import Review

# With the part of the games that each gets.
TABLES = {
    "2p": (Rules(), 1.0),
    "4p": (Rules(players=4), 0.5),
    "2v2": (Rules(teams=[0, 1, 0, 1]), 0.25),
    "8p": (Rules(players=8), 0.25),
}


def finds_skipped_mutant(played: Replay, rules: Rules) -> bool | None:
    """Seat 0 passes instead of making its first mutant. None if it never made one."""
    game = Game(rules, played.deal)
    for move in played.moves:
        if game.to_act == 0 and move.startswith("make"):
            game.play("pass")
            review = Review(Replay(game, played.deal, []), 0)
            list(review.work())
            return game.decisions - 1 in review.mistakes
        game.play(move)
    return None


def measure(rules: Rules, deals: range) -> list[str]:
    counts: Counter[str] = Counter()
    seconds = []
    for deal in deals:
        for agent in ("expert", "random"):
            names = [agent] + ["heuristic"] * (rules.players - 1)
            played = Replay(play_game(names, rules, deal), deal, names)
            started = time.process_time()
            review = Review(played, 0)
            list(review.work())
            seconds.append(time.process_time() - started)
            counts.update({agent: review.choices, f"{agent} faulted": len(review.mistakes)})
            if agent == "expert" and (found := finds_skipped_mutant(played, rules)) is not None:
                counts.update({"skips": 1, "skips faulted": int(found)})
    cells = [f"{counts[f'{n} faulted']:,} of {counts[n]:,}" for n in ("expert", "random", "skips")]
    return [str(len(deals)), *cells, f"{sum(seconds) / len(seconds):.1f} ({max(seconds):.1f})"]


def main(games: int = 16, first_deal: int = 5000) -> None:
    measure(Rules(max_rounds=3), range(1))  # Loads the compiled code.
    print("| Table | Deals | `expert` | `random` | A skipped mutant | CPU seconds (most) |")
    for name, (rules, part) in TABLES.items():
        deals = range(first_deal, first_deal + max(round(games * part), 1))
        print(f"| {' | '.join([name, *measure(rules, deals)])} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
