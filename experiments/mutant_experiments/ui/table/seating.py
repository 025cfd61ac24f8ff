"""Who sits where: reading a list of people and agents, and naming the people."""

import string
from collections.abc import Sequence
from typing import Any, NamedTuple

from mutant_env import InputError
from mutant_env.errors import advice, check_integer, option
from mutant_experiments.evaluation.entrants import Agents, labelled_agents
from mutant_experiments.runs.saved_games import PERSON

# In a list of agents, this stands for a person.
HUMAN = "human"


class Occupant(NamedTuple):
    """The person or agent in a seat."""

    name: str
    is_person: bool


def is_human(spec: Any) -> bool:
    """Return whether an entry in a list of agents stands for a person."""
    return isinstance(spec, str) and spec.strip().lower() == HUMAN


def seats_named(agents: Agents) -> int:
    """Return how many seats a list with a person in it names, or 0 if it has only agents."""
    specs = [spec for _, spec in labelled_agents(agents)]
    return len(specs) if any(map(is_human, specs)) else 0


def name_people(labels: Sequence[str | None], taken: Sequence[str] = ()) -> list[str]:
    """Give a name to each person without a label. Letters cannot be mistaken for seat numbers.

    Args:
        labels: For each person, the name that they gave, or None.
        taken: The names of the people who are at the table already.
    """
    if list(labels) == [None] and not taken:
        return [PERSON]
    letters = string.ascii_uppercase[1:] if PERSON in taken else string.ascii_uppercase
    candidates = (f"{PERSON} {letter}" for letter in letters)
    free = (name for name in candidates if name not in taken and name not in labels)
    return [label or next(free, PERSON) for label in labels]


def fill_seats(
    named: Sequence[Occupant], players: int, seat: int, lone_person: str, agent: str = "heuristic"
) -> list[Occupant]:
    """Return the occupant of every seat.

    Args:
        named: With a person among them, the first seats in order; the rest go to the one agent
            that is named, or to `agent`. Otherwise the opponents of a lone person: one for all
            other seats, or one for each.
        players: The number of seats.
        seat: The seat of a lone person.
        lone_person: That person's name.
        agent: The agent that plays if none is named.

    Raises:
        InputError: If they do not fit the seats, or a person is named twice.
    """
    people = [occupant.name for occupant in named if occupant.is_person]
    agents = [occupant for occupant in named if not occupant.is_person]
    agents = agents or [Occupant(agent, is_person=False)]
    if not people:
        check_integer("seat", seat, 0, players - 1)
        if len(agents) not in (1, players - 1):
            raise InputError(
                f"name one agent, or one for each of the {players - 1} other seats; "
                f"for more seats, {_players_advice(len(agents) + 1)}"
            )
        others = [agents[n % len(agents)] for n in range(players - 1)]
        return [*others[:seat], Occupant(lone_person, is_person=True), *others[seat:]]
    if seat != 0:
        raise InputError(
            f"the place of '{HUMAN}' in the list gives the seat; leave out {option('seat', None)}"
        )
    if twice := [name for name in people if people.count(name) > 1]:
        raise InputError(f"'{twice[0]:.80}' has two seats; give each person one")
    if len(named) > players or (len(named) < players and len(set(agents)) > 1):
        raise InputError(
            f"{len(named)} players are named for {players} seats; name one for each seat, "
            f"or {_players_advice(len(named))}"
        )
    return [*named, *[agents[0]] * (players - len(named))]


def _players_advice(players: int) -> str:
    return advice(
        command=f"add --set players={players}", python=f"give rules with players={players}"
    )
