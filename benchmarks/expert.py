"""Measures the figures of docs/expert.md, on tournament deals, which training never uses.

    python benchmarks/expert.py [tables] [held-out] [strangers] [copies] [speed] [search]
                                [adapted] [exploited]

Without a part it runs them all. Each game has one side for the agent, and the rest for an opponent.
The last two parts train, in runs/expert, and go on where they stopped.
"""

import argparse
import hashlib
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
from mutant_env import Batch, Rules, draw_rules
from mutant_env.deals import EVALUATION
from mutant_env.switches import changed_switches, switches_text
from mutant_experiments import exploit, train
from mutant_experiments.config.tables import table_switches
from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.evaluation.matches import play_games
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.reports.formatting import reward_text
from mutant_experiments.stats.intervals import Rate

AGAINST = {
    "ppo": ["2p", "3p", "4p", "2v2"],
    "heuristic": [
        *("2p", "3p", "4p", "5p", "6p", "8p", "12p", "16p"),
        *("2v2", "3v3", "4v4", "6v6", "2v1", "3v2", "2v2v2"),
    ],
}
HELD_OUT, ADAPTED = 30, 5
# The held-out rules of lower seeds were looked at while the recipe was chosen.
FIRST_SEED = 60


def rate(agent: Any, opponent: Any, rules: Rules, games: int) -> Rate:
    schedule = Schedule.for_games(rules.sides, 2, games, 0, challenge=True)
    agents = [mutant_agents.load(each, rules) for each in (agent, opponent)]
    outcomes = play_games(rules, schedule, agents, ["it", "other"], range(schedule.games))
    return Challenge.from_outcomes(schedule, outcomes, ["other"]).mean


def tables(agent: str, games: int) -> None:
    for opponent, names in AGAINST.items():
        for name in names:
            rules = Rules(**table_switches(name))
            count = games // 4 if rules.teams else 10 * games if name == "2p" else games
            found = rate(agent, opponent, rules, count)
            shares = found.win_rate * rules.side_count
            print(f"{opponent} at {name}: {found} of {found.games}, {shares:.2f} fair shares")


def held_out_rules() -> list[Rules]:
    drawn = [draw_rules(seed, held_out=True) for seed in range(3 * FIRST_SEED)]
    return [rules for rules in dict.fromkeys(drawn) if rules not in drawn[:FIRST_SEED]][:HELD_OUT]


def held_out(agent: str, games: int) -> None:
    shares, errors = [], []
    for rules in held_out_rules():
        found = rate(agent, "heuristic", rules, games)
        shares.append(found.win_rate * rules.side_count)
        errors.append((found.high - found.low) / 2 * rules.side_count)
        switches = switches_text(changed_switches(rules))
        print(f"{shares[-1]:.2f} ±{errors[-1]:.2f} fair shares: {switches}")
    margin = np.linalg.norm(errors) / len(errors)
    print(f"mean {np.mean(shares):.2f} ±{margin:.2f}; {sum(each < 1 for each in shares)} under 1")


def strangers(agent: str, games: int) -> None:
    others = [("wrecker", wrecker, games), ("wildcard", wildcard, games)]
    for name, other, count in [
        *others,
        ("Passer", Passer, games),
        ("search", "search", games // 8),
    ]:
        rates = (f"{each} {rate(each, other, Rules(), count)}" for each in (agent, "ppo"))
        print(f"{count} games against {name}:", "; ".join(rates))


def copies(agent: str, games: int) -> None:
    """How its games against itself end, and whether its chances to win come true."""
    said, came_true = [], []
    for players in range(2, 9):
        rules = Rules(players=players)
        expert = mutant_agents.load(agent, rules)
        assert isinstance(expert, ExpertAgent)
        deals = EVALUATION[: 10 * games // players]
        batch = Batch(rules, 256, deals=deals, skip_forced=True)
        shares, rounds = np.zeros((len(deals), players)), np.zeros(len(deals))
        numbers, chances = [], []
        while not batch.done:
            # One decision in sixteen, since those of one game say much the same.
            rows = batch.active[batch.seeds(batch.active) % 16 == 0]
            numbers.append(batch.games[rows])
            chances.append(expert.win_chances(batch.observations[rows]))
            result = batch.step(batch.ask(expert))
            shares[result.games], rounds[result.games] = result.win_shares, result.rounds
        said.append(np.concatenate(chances).ravel())
        came_true.append(shares[np.concatenate(numbers)].ravel())
        finished = f"{shares.any(axis=1).mean():.1%} of {len(deals)} finish"
        print(f"{players} players: {finished}, in a median of {np.median(rounds):.0f} rounds")
    chance, won = np.concatenate(said), np.concatenate(came_true)
    for tenth in range(10):
        inside = np.minimum(chance * 10, 9).astype(int) == tenth
        print(f"said {chance[inside].mean():.1%}, won {won[inside].mean():.1%} of {inside.sum()}")


def speed(agent: str, games: int) -> None:
    """Microseconds a decision, on the rows of a batch in play. The agents take turns."""

    def timer(name: str, players: int) -> Callable[[], float]:
        rules = Rules(players=players)
        player, batch = mutant_agents.load(name, rules), Batch(rules, 1024, skip_forced=True)
        for _ in range(40 * players):
            batch.step(batch.ask(player))

        def timed() -> float:
            start = time.perf_counter()
            actions = batch.ask(player)
            seconds = time.perf_counter() - start
            batch.step(actions)
            return 1e6 * seconds / batch.size

        return timed

    timers = {"ppo at 2p": timer("ppo", 2)} | {f"at {n}p": timer(agent, n) for n in (2, 4, 8, 16)}
    rounds = [{name: timed() for name, timed in timers.items()} for _ in range(100)]
    for name in timers:
        print(f"{name}: {statistics.median(each[name] for each in rounds):.1f} microseconds")


def search(agent: str, games: int) -> None:
    start = time.process_time()
    found = rate(f"{agent}:256", agent, Rules(), games // 4)
    cost = f"{(time.process_time() - start) / found.games:.2f} CPU seconds a game"
    print(f"{agent}:256 against {agent}: {found} of {found.games}, {cost}")


def folder(agent: str, name: str) -> dict[str, Any]:
    """Named after the weights too, so that new ones never resume the runs of the old."""
    expert = mutant_agents.load(agent, Rules())
    assert isinstance(expert, ExpertAgent)
    digest = hashlib.sha256(expert.weights["first.weight"].tobytes())
    out = Path("runs/expert", digest.hexdigest()[:8], name)
    return {"out": out, "resume": out.exists(), "progress": False}


def adapted(agent: str, games: int) -> None:
    for number, rules in enumerate(held_out_rules()[:ADAPTED]):
        keys = {"start_from": agent, "steps": 20_000_000, "evaluations": 1}
        run = train({"rules": rules, "training": keys}, **folder(agent, f"adapted-{number}"))
        found = rate(agent, run.checkpoint, rules, games)
        shares = f"{found.win_rate * rules.side_count:.2f} fair shares"
        print(f"{found}, {shares}: {switches_text(changed_switches(rules))}", flush=True)


def exploited(agent: str, games: int) -> None:
    """Only from the target's own weights, which is by far the best start against a network."""
    for target in (agent, "ppo"):
        run = folder(agent, f"exploit-{Path(target).name}")
        found = exploit(target, exploiters=1, search_games=games // 20, workers=1, **run)
        for name, response in found.responses.items():
            its = f"gains {reward_text(response.gain)}, wins {response.rate}"
            picked = ", picked" if name == found.best else ""
            print(f"against {target}, {name}: {its} of {response.rate.games}{picked}", flush=True)


PARTS = {
    part.__name__.replace("_", "-"): part
    for part in (tables, held_out, strangers, copies, speed, search, adapted, exploited)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--agent", default="expert", help="or a checkpoint, except for search")
    parser.add_argument("--games", type=int, default=4000, help="the costly parts play fewer")
    chosen = parser.parse_args()
    if unknown := set(chosen.parts) - set(PARTS):
        parser.error(f"there is no part '{min(unknown)}'; choose from {', '.join(PARTS)}")
    for name in chosen.parts or PARTS:
        start = time.process_time()
        PARTS[name](chosen.agent, chosen.games)
        print(f"{name} took {time.process_time() - start:.0f} CPU seconds", flush=True)
