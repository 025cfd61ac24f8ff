"""Pairs of games that differ only in what one seat cannot know, for the tests of secrecy.

Whatever is shown to that seat must be the same in both. Which cards it may see is decided here,
from the rules, and not by the code under test.
"""

import copy
import random

import mutant_env
from support import random_edition, random_move, true_events, walk

# The events whose cards only their seat and their target see.
SECRET_EVENTS = {"wall", "mix", "draw", "walls", "effect draw", "effect steal_card", "effect build"}


def hidden_seats(rules, observer):
    """The seats whose cards the observer does not see."""
    if rules.visibility == "open":
        return []
    team = rules.visibility == "team"
    allies = [s for s in range(rules.players) if team and rules.sides[s] == rules.sides[observer]]
    return [seat for seat in range(rules.players) if seat not in (observer, *allies)]


def reshuffled(rules, position, observer, rng):
    """The same position, with the cards that the observer cannot see dealt anew."""
    twin = copy.deepcopy(position)
    seats = [twin["seats"][seat] for seat in hidden_seats(rules, observer)]
    attacker, pushed = twin["seats"][twin["turn"]], (twin["push"] or {"card": ""})["card"]
    if pushed not in attacker["hand"]:  # An effect has taken it.
        pushed = ""
    attacker["hand"] = attacker["hand"].replace(pushed, "", 1)
    pool = list(twin["deck"] + "".join(s["hand"] + s["walls"].replace("-", "") for s in seats))
    rng.shuffle(pool)
    for seat in seats:
        seat["hand"] = "".join(pool.pop() for _ in seat["hand"])
        seat["walls"] = "".join(wall if wall == "-" else pool.pop() for wall in seat["walls"])
    attacker["hand"] += pushed
    return twin | {"deck": "".join(pool)}


def legitimate_sight(game, observer):
    """What the observer has seen with its own eyes, read from the true position and events."""
    position, hidden = game.position(), hidden_seats(game.rules, observer)
    seats = [
        (len(seat["hand"]), [wall == "-" for wall in seat["walls"]]) if number in hidden else seat
        for number, seat in enumerate(position["seats"])
    ]
    events = []
    for kind, seat, target, cards, slots in true_events(game):
        unseen = kind in SECRET_EVENTS and seat in hidden and target in (-1, *hidden)
        events.append((kind, seat, target, len(cards) if unseen else cards, slots))
    return seats, position["discards"], events


def twin_move(move, other, observer, rng):
    """A move for the other game that looks the same to the observer, or None."""
    legal, words = other.legal_moves(), move.split()
    if other.to_act in hidden_seats(other.rules, observer):
        if words[0] == "mix":
            return rng.choice([m for m in legal if m.startswith("mix")])
        if words[0] == "wall" and int(words[2]) != observer:
            return rng.choice(
                [m for m in legal if m.startswith("wall") and m.split()[2] == words[2]]
            )
    return move if move in legal else None


def twin_envs(rules, position, observer, rng, moves=25):
    """Play on from a position and from its twin, for as long as the observer sees the same cards.

    It yields the same two PettingZoo environments after each move. Each has its `game`.
    """
    one, other = mutant_env.env(rules), mutant_env.env(rules)
    one.reset(seed=1, options={"position": position})
    seed = 1 if rules.visibility == "open" else rng.randint(1, 2)
    other.reset(seed=seed, options={"position": reshuffled(rules, position, observer, rng)})
    for _ in range(moves):
        yield one, other
        if one.game.over:
            return
        move = random_move(one.game, rng)
        if (same := twin_move(move, other.game, observer, rng)) is None:
            return
        one.step(move)
        other.step(same)
        if legitimate_sight(one.game, observer) != legitimate_sight(other.game, observer):
            return


def edition_twins(seed, **fixed):
    """Yield (one environment, its twin, the observer) at many decisions of a random edition."""
    rules, rng = random_edition(seed, **fixed), random.Random(seed)
    for game, _ in walk(rules, seed, limit=80):
        if game.decisions % 8 == 0:
            observer = rng.randrange(rules.players)
            for one, other in twin_envs(rules, game.position(), observer, rng, moves=12):
                yield one, other, observer
