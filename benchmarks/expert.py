"""Measures the figures of docs/expert.md, on tournament deals, which training never uses.

    python benchmarks/expert.py [tables] [held-out] [unseen] [copies] [speed] [search]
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

TABLES_BY_OPPONENT = {
    "ppo": ["2p", "3p", "4p", "2v2"],
    "heuristic": [
        *("2p", "3p", "4p", "5p", "6p", "8p", "12p", "16p"),
        *("2v2", "3v3", "4v4", "6v6", "2v1", "3v2", "2v2v2"),
    ],
}
HELD_OUT_COUNT, ADAPTED_COUNT = 30, 5
# The held-out rules of lower seeds were looked at while the recipe was chosen.
FIRST_SEED = 60


def win_rate(agent: Any, opponent: Any, rules: Rules, games: int) -> Rate:
    """Measure how often an agent's side wins when the opponent has all other sides."""
    schedule = Schedule.for_games(rules.sides, 2, games, 0, challenge=True)
    agents = [mutant_agents.load(each, rules) for each in (agent, opponent)]
    outcomes = play_games(rules, schedule, agents, ["it", "other"], range(schedule.games))
    return Challenge.from_outcomes(schedule, outcomes, ["other"]).mean


def tables(agent: str, games: int) -> None:
    """Print its win rates against `ppo` and `heuristic` at each table."""
    for opponent, names in TABLES_BY_OPPONENT.items():
        for name in names:
            rules = Rules(**table_switches(name))
            count = games
            if rules.teams:
                count = games // 4
            elif name == "2p":
                count = 10 * games
            result = win_rate(agent, opponent, rules, count)
            shares = result.win_rate * rules.side_count
            print(f"{opponent} at {name}: {result} of {result.games}, {shares:.2f} fair shares")


def held_out_rules() -> list[Rules]:
    """Return distinct held-out rules that played no part in choosing the recipe."""
    drawn = [draw_rules(seed, held_out=True) for seed in range(3 * FIRST_SEED)]
    return [rules for rules in dict.fromkeys(drawn) if rules not in drawn[:FIRST_SEED]][
        :HELD_OUT_COUNT
    ]


def held_out(agent: str, games: int) -> None:
    """Print its results against `heuristic` under rules that training never draws."""
    shares, errors = [], []
    for rules in held_out_rules():
        result = win_rate(agent, "heuristic", rules, games)
        shares.append(result.win_rate * rules.side_count)
        errors.append((result.high - result.low) / 2 * rules.side_count)
        switches = switches_text(changed_switches(rules))
        print(f"{shares[-1]:.2f} ±{errors[-1]:.2f} fair shares: {switches}")
    margin = np.linalg.norm(errors) / len(errors)
    print(f"mean {np.mean(shares):.2f} ±{margin:.2f}; {sum(each < 1 for each in shares)} under 1")


def unseen(agent: str, games: int) -> None:
    """Print its win rates, and those of `ppo`, against opponents that neither trained against."""
    others = [("wrecker", wrecker, games), ("wildcard", wildcard, games)]
    for name, other, count in [
        *others,
        ("Passer", Passer, games),
        ("search", "search", games // 8),
    ]:
        rates = (f"{each} {win_rate(each, other, Rules(), count)}" for each in (agent, "ppo"))
        print(f"{count} games against {name}:", "; ".join(rates))


def copies(agent: str, games: int) -> None:
    """Print how its games against itself end, and how well its chances to win are calibrated."""
    predictions, outcomes = [], []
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
        predictions.append(np.concatenate(chances).ravel())
        outcomes.append(shares[np.concatenate(numbers)].ravel())
        finished = f"{shares.any(axis=1).mean():.1%} of {len(deals)} finish"
        print(f"{players} players: {finished}, in a median of {np.median(rounds):.0f} rounds")
    chance, won = np.concatenate(predictions), np.concatenate(outcomes)
    for tenth in range(10):
        inside = np.minimum(chance * 10, 9).astype(int) == tenth
        print(
            f"predicted {chance[inside].mean():.1%}, won {won[inside].mean():.1%} of {inside.sum()}"
        )


def speed(agent: str, games: int) -> None:
    """Print the microseconds for each decision in a running batch. The agents are timed in turn."""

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
    """Print the win rate and the cost of its search against the plain network."""
    start = time.process_time()
    result = win_rate(f"{agent}:256", agent, Rules(), games // 4)
    cost = f"{(time.process_time() - start) / result.games:.2f} CPU seconds a game"
    print(f"{agent}:256 against {agent}: {result} of {result.games}, {cost}")


def run_options(agent: str, name: str) -> dict[str, Any]:
    """Return the keywords for a run that resumes where it stopped.

    The folder is named after the weights too, so that new ones never resume the runs of the old.
    """
    expert = mutant_agents.load(agent, Rules())
    assert isinstance(expert, ExpertAgent)
    digest = hashlib.sha256(expert.weights["first.weight"].tobytes())
    out = Path("runs/expert", digest.hexdigest()[:8], name)
    return {"out": out, "resume": out.exists(), "progress": False}


def adapted(agent: str, games: int) -> None:
    """Fine-tune it to some held-out rules, and print how it fares against the result."""
    for number, rules in enumerate(held_out_rules()[:ADAPTED_COUNT]):
        training = {"start_from": agent, "steps": 20_000_000, "evaluations": 1}
        run = train(
            {"rules": rules, "training": training}, **run_options(agent, f"adapted-{number}")
        )
        result = win_rate(agent, run.checkpoint, rules, games)
        shares = f"{result.win_rate * rules.side_count:.2f} fair shares"
        print(f"{result}, {shares}: {switches_text(changed_switches(rules))}", flush=True)


def exploited(agent: str, games: int) -> None:
    """Print what an exploiter gains against it, and against `ppo`.

    The exploiter starts from the target's weights, which is by far the best start against a
    network.
    """
    for target in (agent, "ppo"):
        run = run_options(agent, f"exploit-{Path(target).name}")
        result = exploit(target, exploiters=1, search_games=games // 20, workers=1, **run)
        for name, response in result.responses.items():
            summary = f"gains {reward_text(response.gain)}, wins {response.rate}"
            picked = ", picked" if name == result.best else ""
            print(
                f"against {target}, {name}: {summary} of {response.rate.games}{picked}", flush=True
            )


PARTS = {
    part.__name__.replace("_", "-"): part
    for part in (tables, held_out, unseen, copies, speed, search, adapted, exploited)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--agent", default="expert", help="or a checkpoint, except for search")
    parser.add_argument("--games", type=int, default=4000, help="the costly parts play fewer")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part '{min(unknown)}'; choose from {', '.join(PARTS)}")
    for name in options.parts or PARTS:
        start = time.process_time()
        PARTS[name](options.agent, options.games)
        print(f"{name} took {time.process_time() - start:.0f} CPU seconds", flush=True)
