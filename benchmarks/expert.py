"""Measures the figures of docs/expert.md, on tournament deals, which training never uses.

    python benchmarks/expert.py [tables] [editions] [unseen] [calibration] [speed] [search]
                                [exploited]

Without a part it runs them all. Each game has one side for the agent, and the rest for an opponent.
The last part trains, in runs/expert, and goes on where it stopped. Like any `exploit`, it also
starts from the exploiters in your cache, so give it an empty XDG_CACHE_HOME to repeat the figures.
"""

import argparse
import hashlib
import itertools
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from passer import Passer

import mutant_agents
from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.scripted.held_out import wildcard, wrecker
from mutant_env import RandomAgent, Rules, draw_rules
from mutant_env.arrays import Doubles
from mutant_env.deals import EVALUATION
from mutant_env.envs.player_batch import make_batch
from mutant_env.switches import changed_switches, switches_text
from mutant_experiments import exploit
from mutant_experiments.config.tables import table_switches
from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.evaluation.matches import play_games
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.reports.formatting import reward_text
from mutant_experiments.stats.intervals import Rate

# The games at each table, as a multiple of --games.
GAMES_BY_OPPONENT_AND_TABLE = {
    "expert-v1": {"2p": 5, "3p": 2, "4p": 1, "6p": 2, "2v2": 0.25},
    "heuristic-v1": {"2p": 5, "3p": 2, "4p": 2, "5p": 2, "6p": 2, "8p": 2, "12p": 1, "16p": 1}
    | dict.fromkeys(("2v2", "3v3", "4v4", "6v6", "2v2v2"), 0.1),
}
EXPLOITED_TABLES = ("2p", "3p", "4p", "6p", "8p", "2v2")
# These played no part in the making of `expert-v2`. Those of the seeds 1000 to 1089, and some from
# 2000 on, were used to tune its priors, and so are no fair test of them.
HELD_OUT_EDITIONS, FIRST_EDITION_SEED = 30, 1100
CALIBRATED_TABLES = (2, 3, 4, 6)
FEWEST_GAMES_IN_A_TENTH = 100
# After random moves, the chances are read within about this many decisions for each player.
DECISIONS_PER_PLAYER = 40


def table_rules(table: str) -> Rules:
    """Return the printed rules at a table such as "3p" or "2v2"."""
    return Rules(**table_switches(table))


def win_rate(agent: Any, opponent: Any, rules: Rules, games: float) -> Rate:
    """Measure how often an agent's side wins when the opponent has all other sides."""
    schedule = Schedule.for_games(rules.sides, 2, round(games), 0, challenge=True)
    agents = [mutant_agents.load(each, rules) for each in (agent, opponent)]
    outcomes = play_games(rules, schedule, agents, ["it", "other"], range(schedule.games))
    return Challenge.from_outcomes(schedule, outcomes, ["other"]).mean


def shares_text(rate: Rate, rules: Rules) -> str:
    """Give a win rate in fair shares, with its 95% interval."""
    value, low, high = np.array([rate.win_rate, rate.low, rate.high]) * rules.side_count
    return f"{value:.2f} ({low:.2f} to {high:.2f}) shares of {rate.games:,} games"


def tables(options: argparse.Namespace) -> None:
    """Print its results against `expert-v1` and `heuristic` at each table."""
    for opponent, factors in GAMES_BY_OPPONENT_AND_TABLE.items():
        for table, factor in factors.items():
            rules = table_rules(table)
            rate = win_rate(options.agent, opponent, rules, factor * options.games)
            print(f"{opponent} at {table}: {shares_text(rate, rules)}", flush=True)


def editions(options: argparse.Namespace) -> None:
    """Print its results against `heuristic` under editions that training never draws."""
    seeds = range(options.first_edition, options.first_edition + HELD_OUT_EDITIONS)
    shares, margins, losses = [], [], 0
    for rules in (draw_rules(seed, editions=True, held_out=True) for seed in seeds):
        rate = win_rate(options.agent, "heuristic-v1", rules, options.games / 4)
        shares.append(rate.win_rate * rules.side_count)
        margins.append((rate.high - rate.low) / 2 * rules.side_count)
        losses += rate.high * rules.side_count < 1
        print(f"{shares_text(rate, rules)}: {switches_text(changed_switches(rules))}", flush=True)
    margin = np.linalg.norm(margins) / len(margins)
    print(f"mean {np.mean(shares):.2f} ±{margin:.2f}; {losses} intervals lie wholly under 1")


def unseen(options: argparse.Namespace) -> None:
    """Print its win rates in games of two against opponents that it never trained against."""
    games = options.games
    for name, opponent, count in [
        ("wrecker", wrecker, games),
        ("wildcard", wildcard, games),
        ("a player who only passes", Passer, games / 8),
        ("search", "search", games / 16),
    ]:
        rate = win_rate(options.agent, opponent, Rules(), count)
        print(f"against {name}: {rate} of {rate.games:,} games", flush=True)


def predict_and_play(
    expert: ExpertAgent, games: int, random_move_chance: float
) -> tuple[Doubles, Doubles]:
    """Read a seat's own chance to win once in each game, and let the agent play the game out.

    With a `random_move_chance`, that share of the moves before the reading is uniformly random, and
    so is the last one. The seat that made the last move is the one that looks.

    Returns:
        That seat's chance and its share of the win, for each game that was read. The other sides
        are left out, since their errors would cancel its own.
    """
    rules, rng = expert.rules, np.random.default_rng(0)
    batch = make_batch([expert], rules, games, deals=EVALUATION[:games])
    read_after = rng.integers(DECISIONS_PER_PLAYER * rules.players, size=games)
    chances, readers = np.full(games, np.nan), np.zeros(games, int)
    shares = np.zeros((games, rules.players))
    for step in itertools.count():
        if batch.done:
            break
        actions, movers = batch.ask(expert), batch.to_act.copy()
        if random_move_chance:
            is_random = (step < read_after) & (rng.random(games) < random_move_chance)
            rows = np.flatnonzero(is_random | (step == read_after))
            actions[rows] = batch.ask(RandomAgent(rules), rows)
        result = batch.step(actions)
        shares[result.games] = result.win_shares
        to_read = batch.active[read_after[batch.active] == step]
        for seat in np.unique(movers[to_read]).tolist():
            rows = to_read[movers[to_read] == seat]
            chances[rows] = expert.win_chances(batch.observe(seat)[rows])[:, seat]
            readers[rows] = seat
    was_read = ~np.isnan(chances)
    return chances[was_read], shares[was_read, readers[was_read]]


def print_tenths(title: str, chances: Doubles, shares: Doubles) -> None:
    """Print the mean chance and the win rate in each tenth of the scale that has enough games."""
    print(f"{title}:")
    tenths = np.minimum(chances * 10, 9).astype(int)
    for inside in (tenths == tenth for tenth in range(10)):
        if inside.sum() >= FEWEST_GAMES_IN_A_TENTH:
            margin = 1.96 * shares[inside].std() / np.sqrt(inside.sum())
            won = f"{shares[inside].mean():.1%} ±{100 * margin:.1f} of {inside.sum():,}"
            print(f"predicted {chances[inside].mean():.1%}, won {won}", flush=True)


def calibration(options: argparse.Namespace) -> None:
    """Print how often a seat wins, for each tenth of the chance that the agent gave it."""
    for name, random_move_chance in (("its own moves", 0.0), ("random moves", 0.2)):
        results = []
        for players in CALIBRATED_TABLES:
            expert = mutant_agents.load(options.agent, Rules(players=players))
            assert isinstance(expert, ExpertAgent)
            games = 30 * options.games // players
            results.append(predict_and_play(expert, games, random_move_chance))
            print_tenths(f"After {name}, with {players} players", *results[-1])
        print_tenths(f"After {name}, at all tables", *np.concatenate(results, axis=1))


def speed(options: argparse.Namespace) -> None:
    """Print the microseconds for each decision in a running batch. The tables are timed in turn."""

    def timer(players: int) -> Callable[[], float]:
        rules = Rules(players=players)
        agent = mutant_agents.load(options.agent, rules)
        batch = make_batch([agent], rules, 1024)
        for _ in range(40 * players):
            batch.step(batch.ask(agent))

        def timed() -> float:
            start = time.perf_counter()
            actions = batch.ask(agent)
            seconds = time.perf_counter() - start
            batch.step(actions)
            return 1e6 * seconds / batch.size

        return timed

    timers = {players: timer(players) for players in (2, 4, 8)}
    rounds = [{players: timed() for players, timed in timers.items()} for _ in range(100)]
    for players in timers:
        median = statistics.median(each[players] for each in rounds)
        print(f"{players} players: {median:.1f} microseconds")


def search(options: argparse.Namespace) -> None:
    """Print the win rate and the cost of its search against the plain network."""
    agent, start = options.agent, time.process_time()
    rate = win_rate(f"{agent}:256", agent, Rules(), options.games / 8)
    cost = f"{(time.process_time() - start) / rate.games:.2f} CPU seconds a game"
    print(f"{agent}:256 against {agent}: {rate} of {rate.games}, {cost}")


def exploited(options: argparse.Namespace) -> None:
    """Print what the default `exploit` finds at each table. Only two players get its search."""
    for table in options.tables:
        rules = table_rules(table)
        expert = mutant_agents.load(options.agent, rules)
        assert isinstance(expert, ExpertAgent)
        # The folder is named after the weights, so that new ones never resume the runs of the old.
        digest = hashlib.sha256(expert.weights["first.weight"].tobytes()).hexdigest()[:8]
        out = Path("runs/expert", digest, table)
        result = exploit(
            options.agent,
            rules,
            search_games=options.games // 4 if rules.players == 2 else 0,
            workers=options.workers,
            out=out,
            resume=out.exists(),
            progress=False,
        )
        for name, response in result.responses.items():
            summary = f"gains {reward_text(response.gain)}, {shares_text(response.rate, rules)}"
            picked = ", picked" if name == result.best else ""
            print(f"at {table}, {name}: {summary}{picked}", flush=True)


PARTS = {
    part.__name__: part
    for part in (tables, editions, unseen, calibration, speed, search, exploited)
}


def main() -> None:
    """Run the parts that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--agent", default="expert-v2", help="or a checkpoint, except for search")
    parser.add_argument("--games", type=int, default=4000, help="each part plays some multiple")
    parser.add_argument("--first-edition", type=int, default=FIRST_EDITION_SEED, help="its seed")
    parser.add_argument("--tables", nargs="+", default=EXPLOITED_TABLES, help="for exploited")
    parser.add_argument("--workers", type=int, help="for exploited")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part '{min(unknown)}'; choose from {', '.join(PARTS)}")
    for name in options.parts or PARTS:
        start = time.process_time()
        PARTS[name](options)
        print(f"{name} took {time.process_time() - start:.0f} CPU seconds", flush=True)


if __name__ == "__main__":
    main()
