"""Scores the baselines on suite-v2, and on other deals, and prints the tables of docs/results.md.

python benchmarks/leaderboard.py --out runs/leaderboard    # It goes on if it was interrupted.
"""

import argparse
import dataclasses
import time
from pathlib import Path

from mutant_experiments import Scorecards, suite
from mutant_experiments.evaluation.suites import SUITES
from mutant_experiments.runs.folders import run_exists

AGENTS = [
    "expert-v2",
    "expert-v1",
    "heuristic-v1",
    "builder-v1",
    "raider-v1",
    "random-v1",
    "ppo-v1",
]
OTHER_DEALS = "suite-v2-other-deals"


def scaled_score_text(scorecards: Scorecards, agent: str, track: str | None = None) -> str:
    """Format an agent's scaled score with its margin."""
    score = scorecards.scaled_score(agent, track)
    return f"{score.value:.2f} ±{max(score.margin, 0.01):.2f}" if score else ""


def best_matchup_text(scorecards: Scorecards, agent: str) -> str:
    """Say against which opponent and at which table an agent won most."""
    rows = (row for row in scorecards.tables()["head_to_head"] if row["name"] == agent)
    best = max(rows, key=lambda row: row["win_rate"])
    return f"{best['win_rate']:.1%}, against `{best['opponent']}` at `{best['table']}`"


def main() -> None:
    """Run the suite on both sets of deals, and print the Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--games", type=int, help="For each matchup, if not the suite's number.")
    options = parser.parse_args()
    SUITES[OTHER_DEALS] = dataclasses.replace(SUITES["suite-v2"], first_seed=200)
    runs = []
    for version in ("suite-v2", OTHER_DEALS):
        out, start = options.out / version, time.monotonic()
        sizes = {"games": options.games, "workers": options.workers}
        runs.append(suite(AGENTS, version=version, out=out, resume=run_exists(out), **sizes))
        print(f"{version}: {time.monotonic() - start:.0f} seconds; order {runs[-1].ranked}")
    scorecards, other = runs
    print("\n| Agent | Score | Strength | Unseen | Teammate | On other deals | Best matchup |")
    print("| --- " * 7 + "|")
    for agent in scorecards.ranked:
        tracks = (
            scaled_score_text(scorecards, agent, track)
            for track in (None, "strength", "unseen", "teammate")
        )
        cells = (
            f"`{agent}`",
            *tracks,
            scaled_score_text(other, agent),
            best_matchup_text(scorecards, agent),
        )
        print(f"| {' | '.join(cells)} |")
    print("\nOn other deals:", *(f"{a}: {best_matchup_text(other, a)}" for a in AGENTS), sep="\n")


if __name__ == "__main__":
    main()
