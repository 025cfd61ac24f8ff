"""Step `Batch` over random valid rules, and check what must hold after every step.

`make soak` runs this with Numba's bounds checks on. It uses only what any user can see.
"""

import argparse
import collections
import itertools
import os
import random
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

import mutant_agents
from mutant_env import Batch, Game, Rules, RulesError, StepResult, observation_fields
from mutant_env.arrays import Floats, Ints, Masks

AGENTS = ("random", "builder", "raider", "heuristic", "expert")
PHASES = ("place", "mix", "push", "assist", "patch", "make", "discard", "over")
# The first rows of each batch are also played in a `Game`.
TWINS = 2


class BrokenError(Exception):
    """An invariant does not hold."""


def require(holds: Any, invariant: str) -> None:
    if not np.all(holds):
        raise BrokenError(invariant)


def random_rules(draw: random.Random) -> Rules:
    """Mostly small decks and short games, which meet the edge cases, and some at the limits."""
    while True:
        players = draw.choice([2, 2, 3, 4, 4, draw.randint(2, 16)])
        cards, teams = draw.choice([4, 3 * players, 3 * players, 10_000]), draw.randint(2, 4)
        dealt = draw.randint(2, draw.choice([5, 5, 5, 5, 300]))
        switches: dict[str, Any] = {
            name: draw.random() < 0.4
            for name, field in Rules.model_fields.items()
            if field.annotation is bool
        }
        switches |= {
            "players": players,
            "teams": draw.choice([None, [draw.randrange(teams) for _ in range(players)]]),
            "deck": draw.choice([None, [draw.randint(0, cards) for _ in range(3)]]),
            "hand_limit": draw.choice([None, None, draw.randint(1, 6), draw.randint(1, 1000)]),
            "starting_hand": draw.choice(
                [1, 1, 0, dealt, [draw.randrange(4) for _ in range(players)]]
            ),
            "mutants_to_win": draw.choice([1, 2, 3, 3, draw.randint(1, 12)]),
            "walls_per_vat": draw.randint(1, 4),
            "max_pushes": draw.choice([None, None, None, 0, 1, 2]),
            "max_rounds": draw.choice([1, 5, 20, 40, 40, 100]),
            "tie_break": draw.choice(["share", "play_on"]) if switches["finish_round"] else "share",
            "visibility": draw.choice(["hidden", "hidden", "team", "open"]),
        }
        walls = [draw.randint(0, switches["walls_per_vat"]) for _ in range(players)]
        switches["starting_walls"] = draw.choice([0, 0, walls[0], walls])
        switches["truce_rounds"] = draw.choice([0, 0, 0, 1, 6, 1000])
        switches |= {name: draw.random() < 0.75 for name in ("mixing", "patching", "assisting")}
        try:
            return Rules.parse(switches)
        except RulesError:
            continue


class Invariants:
    """What holds under one set of rules."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.highest = rules, rules.observation_space().high

    def of_views(self, views: Floats) -> None:
        """Any seat's observations, one a row."""
        rules, seen = self.rules, observation_fields(views)
        require((views >= 0) & (views <= self.highest), "observations lie in their space")
        require(seen["phase"].sum(1) == 1, "there is one phase")
        require(seen["turn"].sum(1) == 1, "it is one seat's turn")
        filled, walls = seen["filled"], np.einsum("rsw->rs", seen["filled"])
        discards = np.rint(seen["discards"] * np.array(rules.deck))
        placed = (seen["hand_size"] + seen["fev"] + walls).sum(1) + discards.sum(1)
        deck = np.rint(seen["deck_size"] * sum(rules.deck))
        require(deck + placed == sum(rules.deck), "cards are conserved")
        known = np.einsum("rsc->rc", seen["hand"]) + np.einsum("rswc->rc", seen["face"]) + discards
        known[:, -1] += seen["fev"].sum(1)
        require(known <= rules.deck, "no kind shows more cards than the game has")
        require(filled[..., rules.walls_per_vat :] == 0, "walls stand only in a vat's slots")
        require(np.einsum("rswc->rsw", seen["face"]) == seen["known"], "a known wall has one face")
        require(seen["known"] <= filled, "only walls are known")
        require(seen["shown"] <= seen["known"], "what all remember, the observer knows")
        hands = np.einsum("rsc->rs", seen["hand"])
        require(hands <= seen["hand_size"], "a hand holds the cards known to be in it")
        require(hands[:, 0] == seen["hand_size"][:, 0], "a seat sees its own hand")
        patching = seen["push_target"] * seen["phase"][:, PHASES.index("patch"), None]
        whole = walls + patching == rules.walls_per_vat
        require(whole | (seen["fev"] == 0), "only a finished vat holds FEV")

    def of_decisions(self, views: Floats, masks: Masks, to_act: Ints) -> None:
        self.of_views(views)
        seen, players = observation_fields(views), self.rules.players
        require((masks == 0) | (masks == 1), "masks are zeros and ones")
        require(masks.any(axis=1), "the seat to act has a legal move")
        require(seen["to_act"] == (np.arange(players) == 0), "the view is the actor's")
        starter = (np.rint(seen["round"] * self.rules.max_rounds) - 1) * self.rules.rotate_start
        require((starter - seen["first"].argmax(1)) % players == to_act, "to_act names the actor")
        phases = dict(zip(PHASES, seen["phase"].T, strict=True))
        for phase in ("mix", "patch", "assist"):
            require(getattr(self.rules, f"{phase}ing") or not phases[phase].any(), "off is off")
        in_truce = np.rint(seen["round"] * self.rules.max_rounds) <= self.rules.truce_rounds
        require(phases["push"] * in_truce == 0, "nobody is asked to push during the truce")
        require(seen["phase"][:, -1] == 0, "a game that is over is replaced")

    def of_endings(self, result: StepResult) -> None:
        rules, shares, views = self.rules, result.win_shares, result.final_observations
        self.of_views(views.reshape(-1, views.shape[-1]))
        seen, won = observation_fields(views[:, 0]), shares.any(axis=1)
        require(seen["phase"][:, -1] == 1, "a last view says that the game is over")
        require(np.abs(result.rewards.sum(axis=1)) < 1e-5, "rewards sum to zero")
        require(result.rewards[~result.terminated | result.truncated] == 0, "only a won game pays")
        require(result.terminated[result.rows], "every ending is a termination")
        require(result.truncated[result.rows] != won, "one without a winner is a truncation too")
        require(result.rounds <= rules.max_rounds, "no game passes the round limit")
        require(won | (result.rounds == rules.max_rounds), "only the round limit cuts a game")
        allies = np.equal.outer(rules.sides, rules.sides)
        require(np.isclose((shares / allies.sum(1)).sum(1), won), "the sides share one win")
        require(shares == shares[:, allies.argmax(1)], "teammates win together")
        at_goal = seen["mutants"] @ allies >= rules.goals
        require(at_goal | (shares == 0), "winners have reached their goal")
        require(at_goal.any(axis=1) == won, "a side at its goal means a winner")

    def of_twin(self, game: Game, view: Floats, mask: Masks, seat: int) -> None:
        require(game.to_act == seat, "Batch and Game ask the same seat")
        require(game.observe(seat) == view, "Batch and Game show the same")
        require(game.action_mask() == mask, "Batch and Game allow the same")
        position = game.position()
        cards = position["deck"] + position["discards"]
        cards += "".join(s["hand"] + s["walls"] + "F" * s["fev"] for s in position["seats"])
        require(tuple(map(cards.count, "HGF")) == self.rules.deck, "each kind is conserved")

    def of_twin_extras(self, game: Game, batch: Batch, row: int, seat: int, events: int) -> None:
        require(game.state() == batch.states()[row], "Batch and Game have the same state")
        require(game.observe(seat) == batch.observe(seat)[row], "each seat sees the same in both")
        if events:
            latest = np.vstack([np.zeros((events, 8)), game.history(seat)])[-events:]
            require(latest == batch.history(seat)[row], "each seat has seen the same in both")

    def of_twin_ending(self, game: Game, result: StepResult, index: int) -> None:
        require(game.over, "Batch and Game end together")
        require(game.win_shares() == result.win_shares[index], "Batch and Game crown the same")
        require(game.decisions == result.decisions[index], "Batch and Game count the same")
        views = [game.observe(seat) for seat in range(self.rules.players)]
        require(views == result.final_observations[index], "Batch and Game end with the same views")

    @property
    def longest_game(self) -> int:
        """In decisions. A turn goes on only by a push that fells a wall, or by laying a card."""
        rules = self.rules
        laps = 8 * rules.players + 1
        a_turn = laps * (rules.players + 5) + min(sum(rules.deck), rules.hand_limit + 4)
        return rules.max_rounds * rules.players * a_turn + sum(rules.starting_hands)


def play(rules: Rules, draw: random.Random, size: int) -> Iterator[collections.Counter[str]]:
    """Play given deals to their ends, and yield what each step counted."""
    skip_forced, checks = draw.random() < 0.5, Invariants(rules)
    deals = [draw.randrange(2**63) for _ in range(2 * size)]
    options: dict[str, Any] = {"threads": draw.choice([1, 1, 2]), "tallies": draw.random() < 0.5}
    events = draw.choice([0, 1, 7, 32])
    batch = Batch(rules, size, deals=deals, skip_forced=skip_forced, history=events, **options)
    agents = [mutant_agents.load(name, rules) for name in AGENTS]
    generator = np.random.default_rng(draw.randrange(2**32))
    seating = generator.integers(len(agents), size=(len(deals), rules.players))
    twins = {row: Game(rules, deals[row]) for row in range(min(TWINS, size))}
    for row, game in twins.items():
        while skip_forced and game.legal_moves() == ["pass"] and batch.masks[row, 1:].any():
            game.play("pass")
    ages, ended = np.zeros(len(deals), np.int64), np.zeros(len(deals), np.int64)
    while not batch.done:
        rows = batch.active
        views, masks, to_act = batch.observations[rows], batch.masks[rows], batch.to_act[rows]
        checks.of_decisions(views, masks, to_act)
        ages[batch.games[rows]] += 1
        require(ages.max() <= checks.longest_game, "games end")
        # One move in ten is random, which takes the scripted agents off their usual paths.
        players = seating[batch.games[rows], to_act] * (generator.random(len(rows)) > 0.1)
        actions = np.zeros(size, np.int64)
        for index, agent in enumerate(agents):
            if len(own := rows[players == index]):
                actions[own] = batch.ask(agent, own)
        for row, game in twins.items():
            checks.of_twin(game, batch.observations[row], batch.masks[row], int(batch.to_act[row]))
            if ages[row] % 16 == 1:
                checks.of_twin_extras(game, batch, row, draw.randrange(rules.players), events)
            game.play(int(actions[row]))
            while skip_forced and game.legal_moves() == ["pass"]:
                game.play("pass")
        phases = observation_fields(views)["phase"].sum(axis=0).astype(int).tolist()
        counts = collections.Counter(dict(zip(PHASES, phases, strict=True)))
        counts.update({"steps": len(rows), "steps beside Game": len(twins)})
        result = batch.step(actions)
        if len(result.rows):
            checks.of_endings(result)
            ended[result.games] += 1
            counts.update(
                {"games": len(result.rows), "won": int(result.win_shares.any(axis=1).sum())}
            )
        for index, row in enumerate(result.rows.tolist()):
            if row in twins:
                checks.of_twin_ending(twins.pop(row), result, index)
        yield counts
    require(ended == 1, "each deal is played once")


def soak(steps: int, seed: int = 0, size: int = 1024) -> collections.Counter[str]:
    """Each set of rules has a seed of its own, from `seed` up, which repeats it alone."""
    counts = collections.Counter[str]()
    for number in itertools.count(seed):
        if counts["steps"] >= steps:
            break
        draw = random.Random(number)
        rules = random_rules(draw)
        # Large tables have long games, and would otherwise take nearly all of the steps.
        rows = max(2 * size // rules.players, 1)
        try:
            for step in play(rules, draw, rows):
                counts.update(step)
        except Exception as error:
            error.add_note(f"To repeat: --seed {number} --size {size} --steps 1. Rules: {rules}")
            raise
        counts["rule sets"] += 1
    return +counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000_000, help="at least this many")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=int, default=1024, help="rows in a batch of two players")
    started = time.perf_counter()
    counts = soak(**vars(parser.parse_args()))
    bounds = "on" if os.environ.get("NUMBA_BOUNDSCHECK") == "1" else "OFF"
    print(
        f"All invariants held, with bounds checks {bounds}: {time.perf_counter() - started:.0f} s"
    )
    for name, count in counts.most_common():
        print(f"{count:>14,}  {name}")


if __name__ == "__main__":
    main()
