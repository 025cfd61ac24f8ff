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
from mutant_env import Batch, Effect, Game, Rules, RulesError, StepResult, observation_fields
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.mutants import effect_words

AGENTS = ("random", "builder", "raider", "heuristic", "expert")
PHASES = ("place", "mix", "push", "assist", "patch", "make", "discard", "over")
# The first rows of each batch are also played in a `Game`.
MIRRORED_ROWS = 2


class InvariantError(Exception):
    """An invariant does not hold."""


def require(condition: Any, invariant: str) -> None:
    """Raise `InvariantError` with this description, unless all of the condition is true."""
    if not np.all(condition):
        raise InvariantError(invariant)


def random_rules(rng: random.Random) -> Rules:
    """Sample valid rules: mostly small decks and short games, some at the limits, half editions."""
    is_edition = rng.random() < 0.5
    while True:
        players = rng.choice([2, 2, 3, 4, 4, rng.randint(2, 16)])
        cards, teams = rng.choice([4, 3 * players, 3 * players, 10_000]), rng.randint(2, 4)
        dealt = rng.randint(2, rng.choice([5, 5, 5, 5, 300]))
        switches: dict[str, Any] = {
            name: rng.random() < 0.4
            for name, field in Rules.model_fields.items()
            if field.annotation is bool
        }
        switches |= {
            "players": players,
            "teams": rng.choice([None, [rng.randrange(teams) for _ in range(players)]]),
            "deck": rng.choice([None, [rng.randint(0, cards) for _ in range(3)]]),
            "hand_limit": rng.choice([None, None, rng.randint(1, 6), rng.randint(1, 1000)]),
            "starting_hand": rng.choice(
                [1, 1, 0, dealt, [rng.randrange(4) for _ in range(players)]]
            ),
            "mutants_to_win": rng.choice([1, 2, 3, 3, rng.randint(1, 12)]),
            "walls_per_vat": rng.randint(1, 4),
            "max_pushes": rng.choice([None, None, None, 0, 1, 2]),
            "max_rounds": rng.choice([1, 5, 20, 40, 40, 100]),
            "tie_break": rng.choice(["share", "play_on"]) if switches["finish_round"] else "share",
            "visibility": rng.choice(["hidden", "hidden", "team", "open"]),
        }
        walls = [rng.randint(0, switches["walls_per_vat"]) for _ in range(players)]
        switches["starting_walls"] = rng.choice([0, 0, walls[0], walls])
        switches["truce_rounds"] = rng.choice([0, 0, 0, 1, 6, 1000])
        switches |= {name: rng.random() < 0.75 for name in ("mixing", "patching", "assisting")}
        if is_edition:
            switches |= random_edition_switches(rng, players)
        try:
            return Rules.parse(switches)
        except RulesError:
            continue


def random_edition_switches(rng: random.Random, players: int) -> dict[str, Any]:
    """Sample effects, and some of the other switches that make an edition."""
    changes = {
        "mutants_to_win": [rng.randint(1, 12) for _ in range(players)],
        "hand_limit": [rng.randint(1, 6) for _ in range(players)],
        "walls_per_vat": [rng.randint(1, 4) for _ in range(players)],
        "beats": {card: rng.sample("HGF", rng.randint(0, 3)) for card in "HGF"},
        "patchable": rng.sample("HGF", rng.randint(0, 3)),
        "reach": rng.randint(1, 3),
    }
    switches: dict[str, Any] = {
        name: value for name, value in changes.items() if rng.random() < 0.4
    }
    count = rng.choice([0, 1, 2, 4, 8, effect_words.MAX_EFFECTS])
    return switches | {"effects": [random_effect(rng, players) for _ in range(count)]}


def random_effect(rng: random.Random, players: int) -> Effect:
    """Sample a valid effect. Each action is as likely as any other."""
    action = rng.choice(effect_words.DO_NAMES)
    while True:
        optional = {
            "seats": rng.sample(range(players), rng.randint(1, players)),
            "if": rng.choice(effect_words.IF_NAMES),
            "card": rng.sample("HGF", rng.randint(1, 2)),
            "wall": rng.sample("HGF", rng.randint(1, 2)),
            "who": rng.choice(effect_words.WHO_NAMES),
            "count": rng.randint(1, effect_words.MAX_EFFECT_COUNT),
            "phase": rng.choice(effect_words.SKIPPABLE_PHASES),
        }
        keys = {key: value for key, value in optional.items() if rng.random() < 0.35}
        try:
            return Effect.parse(keys | {"when": rng.choice(effect_words.WHEN_NAMES), "do": action})
        except RulesError:
            continue


class Invariants:
    """The checks for one set of rules. A mirror is a `Game` that plays the moves of one row."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.high = rules.observation_space().high

    def absolute_seats(self, fields: dict[str, Floats]) -> Ints:
        """Return the seat at each offset from the observer, for each row of observations."""
        rounds = np.rint(fields["round"] * self.rules.max_rounds).astype(np.int64)
        starters = rounds - 1 if self.rules.rotate_start else 0
        observers = starters - fields["first"].argmax(1)
        return np.asarray((observers[:, None] + np.arange(self.rules.players)) % self.rules.players)

    def check_observations(self, observations: Floats) -> None:
        """Check any seats' observations, one in each row."""
        rules, fields = self.rules, observation_fields(observations)
        require(
            (observations >= 0) & (observations <= self.high), "observations lie in their space"
        )
        require(fields["phase"].sum(1) == 1, "there is one phase")
        require(fields["turn"].sum(1) == 1, "it is one seat's turn")
        filled, walls = fields["filled"], np.einsum("rsw->rs", fields["filled"])
        discards = np.rint(fields["discards"] * np.array(rules.deck))
        placed = (fields["hand_size"] + fields["fev"] + walls).sum(1) + discards.sum(1)
        deck = np.rint(fields["deck_size"] * sum(rules.deck))
        require(deck + placed == sum(rules.deck), "cards are conserved")
        known = (
            np.einsum("rsc->rc", fields["hand"]) + np.einsum("rswc->rc", fields["face"]) + discards
        )
        known[:, -1] += fields["fev"].sum(1)
        require(known <= rules.deck, "no kind shows more cards than the game has")
        vat_sizes = np.array(rules.vat_sizes)[self.absolute_seats(fields)]
        in_vat = np.arange(filled.shape[-1]) < vat_sizes[..., None]
        require(filled <= in_vat, "walls stand only in a vat's slots")
        require(
            np.einsum("rswc->rsw", fields["face"]) == fields["known"], "a known wall has one face"
        )
        require(fields["known"] <= filled, "only walls are known")
        require(fields["shown"] <= fields["known"], "what all remember, the observer knows")
        hands = np.einsum("rsc->rs", fields["hand"])
        require(hands <= fields["hand_size"], "a hand holds the cards known to be in it")
        require(hands[:, 0] == fields["hand_size"][:, 0], "a seat sees its own hand")
        patching = fields["push_target"] * fields["phase"][:, PHASES.index("patch"), None]
        vat_complete = walls + patching == vat_sizes
        require(vat_complete | (fields["fev"] == 0), "only a finished vat holds FEV")

    def check_decisions(self, observations: Floats, masks: Masks, to_act: Ints) -> None:
        """Check what the seats to act are shown."""
        self.check_observations(observations)
        fields, players = observation_fields(observations), self.rules.players
        require((masks == 0) | (masks == 1), "masks are zeros and ones")
        require(masks.any(axis=1), "the seat to act has a legal move")
        require(fields["to_act"] == (np.arange(players) == 0), "the observer is the seat to act")
        require(self.absolute_seats(fields)[:, 0] == to_act, "to_act names the actor")
        phases = dict(zip(PHASES, fields["phase"].T, strict=True))
        for phase in ("mix", "patch", "assist"):
            require(getattr(self.rules, f"{phase}ing") or not phases[phase].any(), "off is off")
        in_truce = np.rint(fields["round"] * self.rules.max_rounds) <= self.rules.truce_rounds
        require(phases["push"] * in_truce == 0, "nobody is asked to push during the truce")
        require(fields["phase"][:, -1] == 0, "a game that is over is replaced")

    def check_endings(self, result: StepResult) -> None:
        """Check the results of the games that ended in a step."""
        rules, shares, observations = self.rules, result.win_shares, result.final_observations
        self.check_observations(observations.reshape(-1, observations.shape[-1]))
        fields, won = observation_fields(observations[:, 0]), shares.any(axis=1)
        require(fields["phase"][:, -1] == 1, "a final observation says that the game is over")
        require(np.abs(result.rewards.sum(axis=1)) < 1e-5, "rewards sum to zero")
        require(result.rewards[~result.terminated | result.truncated] == 0, "only a won game pays")
        require(result.terminated[result.rows], "every ending is a termination")
        require(result.truncated[result.rows] != won, "one without a winner is a truncation too")
        require(result.rounds <= rules.max_rounds, "no game passes the round limit")
        require(won | (result.rounds == rules.max_rounds), "only the round limit cuts a game")
        allies = np.equal.outer(rules.sides, rules.sides)
        require(np.isclose((shares / allies.sum(1)).sum(1), won), "the sides share one win")
        require(shares == shares[:, allies.argmax(1)], "teammates win together")
        at_goal = fields["mutants"] @ allies >= rules.goals
        require(at_goal | (shares == 0), "winners have reached their goal")
        require(at_goal.any(axis=1) == won, "a side at its goal means a winner")

    def check_mirror(self, game: Game, observation: Floats, mask: Masks, seat: int) -> None:
        """Check that a row and its mirror are at the same decision."""
        require(game.to_act == seat, "Batch and Game ask the same seat")
        require(game.observe(seat) == observation, "Batch and Game show the same")
        require(game.action_mask() == mask, "Batch and Game allow the same")
        position = game.position()
        cards = position["deck"] + position["discards"]
        cards += "".join(s["hand"] + s["walls"] + "F" * s["fev"] for s in position["seats"])
        require(tuple(map(cards.count, "HGF")) == self.rules.deck, "each kind is conserved")
        fields, seats = observation_fields(observation), position["seats"]
        for offset, owner in enumerate(seats[seat:] + seats[:seat]):
            hand = [owner["hand"].count(card) for card in "HGF"]
            owned = [(owner["hand"] + owner["walls"]).count(card) for card in "HGF"]
            require(fields["shown_hand"][offset] <= hand, "what all know of a hand is true")
            require(fields["shown_cards"][offset] <= owned, "what all know of a seat is true")

    def check_mirror_extras(
        self, game: Game, batch: Batch, row: int, seat: int, events: int
    ) -> None:
        """Check that they agree on the state, and on one seat's observation and history."""
        require(game.state() == batch.states()[row], "Batch and Game have the same state")
        require(game.observe(seat) == batch.observe(seat)[row], "each seat sees the same in both")
        if events:
            latest = np.vstack([np.zeros((events, 8)), game.history(seat)])[-events:]
            require(latest == batch.history(seat)[row], "each seat has seen the same in both")

    def check_mirror_ending(self, game: Game, result: StepResult, index: int) -> None:
        """Check that they ended alike."""
        require(game.over, "Batch and Game end together")
        require(game.win_shares() == result.win_shares[index], "Batch and Game agree on the winner")
        require(game.decisions == result.decisions[index], "Batch and Game count the same")
        observations = [game.observe(seat) for seat in range(self.rules.players)]
        require(
            observations == result.final_observations[index],
            "Batch and Game end on the same observations",
        )

    @property
    def longest_game(self) -> int:
        """A bound on a game's decisions. A turn goes on only by felling a wall or laying a card."""
        rules = self.rules
        laps = 8 * rules.players + 1
        most_discards = sum(rules.deck)
        if not rules.effects:
            most_discards = min(most_discards, max(rules.hand_limits) + 4)
        decisions_per_turn = laps * (rules.players + 5) + most_discards
        return rules.max_rounds * rules.players * decisions_per_turn + sum(rules.starting_hands)


def play_and_check(
    rules: Rules, rng: random.Random, size: int
) -> Iterator[collections.Counter[str]]:
    """Play some deals to their ends under the checks, and yield what each step counted."""
    skip_forced = rng.random() < 0.5
    invariants = Invariants(rules)
    deals = [rng.randrange(2**63) for _ in range(2 * size)]
    options: dict[str, Any] = {"threads": rng.choice([1, 1, 2]), "tallies": rng.random() < 0.5}
    events = rng.choice([0, 1, 7, 32])
    batch = Batch(rules, size, deals=deals, skip_forced=skip_forced, history=events, **options)
    agents = [mutant_agents.load(name, rules) for name in AGENTS]
    if Game(rules).over:
        # Effects end these games before any decision, and each row has only a pass to play.
        result = batch.step(batch.ask(rng.choice(agents)))
        invariants.check_endings(result)
        invariants.check_mirror_ending(Game(rules, deals[0]), result, 0)
        yield collections.Counter({"games over at the start": len(result.rows)})
        return
    np_rng = np.random.default_rng(rng.randrange(2**32))
    seating = np_rng.integers(len(agents), size=(len(deals), rules.players))
    mirrors = {row: Game(rules, deals[row]) for row in range(min(MIRRORED_ROWS, size))}
    for row, game in mirrors.items():
        while skip_forced and game.legal_moves() == ["pass"] and batch.masks[row, 1:].any():
            game.play("pass")
    game_steps, times_ended = np.zeros(len(deals), np.int64), np.zeros(len(deals), np.int64)
    while not batch.done:
        rows = batch.active
        observations, masks, to_act = (
            batch.observations[rows],
            batch.masks[rows],
            batch.to_act[rows],
        )
        invariants.check_decisions(observations, masks, to_act)
        game_steps[batch.games[rows]] += 1
        require(game_steps.max() <= invariants.longest_game, "games end")
        # One move in ten is random, which takes the scripted agents off their usual paths.
        scripted = np_rng.random(len(rows)) > 0.1
        agent_indices = np.where(
            scripted, seating[batch.games[rows], to_act], AGENTS.index("random")
        )
        actions = np.zeros(size, np.int64)
        for index, agent in enumerate(agents):
            agent_rows = rows[agent_indices == index]
            if len(agent_rows):
                actions[agent_rows] = batch.ask(agent, agent_rows)
        for row, game in mirrors.items():
            invariants.check_mirror(
                game, batch.observations[row], batch.masks[row], int(batch.to_act[row])
            )
            if game_steps[row] % 16 == 1:
                invariants.check_mirror_extras(
                    game, batch, row, rng.randrange(rules.players), events
                )
            game.play(int(actions[row]))
            while skip_forced and game.legal_moves() == ["pass"]:
                game.play("pass")
        phases = observation_fields(observations)["phase"].sum(axis=0).astype(int).tolist()
        counts = collections.Counter(dict(zip(PHASES, phases, strict=True)))
        counts.update({"steps": len(rows), "steps beside Game": len(mirrors)})
        result = batch.step(actions)
        if len(result.rows):
            invariants.check_endings(result)
            times_ended[result.games] += 1
            counts.update(
                {"games": len(result.rows), "won": int(result.win_shares.any(axis=1).sum())}
            )
        for index, row in enumerate(result.rows.tolist()):
            if row in mirrors:
                invariants.check_mirror_ending(mirrors.pop(row), result, index)
        yield counts
    require(times_ended == 1, "each deal is played once")


def soak(steps: int, seed: int = 0, size: int = 1024) -> collections.Counter[str]:
    """Check at least this many steps, and return counts of what was played.

    Each set of rules has a seed of its own, from `seed` up, by which it can be repeated alone.
    """
    counts = collections.Counter[str]()
    for rules_seed in itertools.count(seed):
        if counts["steps"] >= steps:
            break
        rng = random.Random(rules_seed)
        rules = random_rules(rng)
        # Large tables have long games, and would otherwise take nearly all of the steps.
        rows = max(2 * size // rules.players, 1)
        try:
            for step in play_and_check(rules, rng, rows):
                counts.update(step)
        except Exception as error:
            error.add_note(
                f"To repeat: --seed {rules_seed} --size {size} --steps 1. Rules: {rules}"
            )
            raise
        counts["rule sets"] += 1
        counts["rule sets with effects"] += bool(rules.effects)
    return +counts


def main() -> None:
    """Run the soak test, and print what it covered."""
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
