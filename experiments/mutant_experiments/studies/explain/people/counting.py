"""What is counted in a game, for people and agents alike, and the figures made from the counts."""

import enum
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mutant_env import Batch, Rules, wasteland
from mutant_env.arrays import Bools, Floats, Ints, Masks, Records
from mutant_env.mutants.layout import TABLE_INDEX
from mutant_env.protocol import GameRules
from mutant_env.wasteland.moves import MOVES
from mutant_experiments.evaluation.game_loop import OUTCOME_DTYPE, winning_sides
from mutant_experiments.reports.formatting import capitalize_first
from mutant_experiments.stats.scores import side_shares
from mutant_experiments.studies.balance.analysis.side_bias import side_name
from mutant_experiments.studies.balance.metrics.decisions import Decisions
from mutant_experiments.studies.balance.running.mechanics import MECHANICS
from mutant_experiments.studies.explain.habits import SHARES, THREATS, count_habits
from mutant_experiments.studies.explain.people.played import PlayedGame

_MAX_BUFFERED_DECISIONS = 5000
_CARDS = {"H": "Humans", "G": "Ghouls", "F": "FEV"}
_CARD_HABITS = {
    **{f"push_when_{name}": f"Pushing when {threat}" for name, threat in THREATS.items()},
    **{f"push_with_{card}": f"Pushes with {name}" for card, name in _CARDS.items()},
    "push_at_known_wall": "Pushes at a known wall",
    "push_at_leader": "Pushes at the rival who is furthest on",
    "push_at_next": "Pushes at the next rival",
    **{f"laid_{card}": f"Walls laid that are {name}" for card, name in _CARDS.items()},
    **{f"guard_{card}": f"Walls at loading that are {name}" for card, name in _CARDS.items()},
    "mix_swaps": "Mixes that swap in a hand card",
    "mix_when_exposed": "Mixing once a wall has been seen",
}
_WASTELAND_VERBS = {
    "attack": "Attacking",
    "steal": "Stealing",
    "talk": "Talking",
    "sneak": "Sneaking",
    "site": "Using a site",
    "barter": "Bartering",
    "buy": "Buying",
    "use": "Using an item",
}
_VERB_OF = np.array([move.verb for move in MOVES])


class Kind(enum.Enum):
    """What a figure measures, which decides its unit and its interval."""

    RESULT = "result"
    LENGTH = "length"
    HABIT = "habit"


class Figure(NamedTuple):
    """A ratio of two totals over games.

    Attributes:
        key: Its name in the JSON and the CSV file.
        label: Its name in the report.
        kind: What it measures.
        total: The count above the line.
        per: The count below the line.
    """

    key: str
    label: str
    kind: Kind
    total: str
    per: str


PEOPLE_WINS = Figure(
    "people_wins", "Wins of the people's seats", Kind.RESULT, "people_wins", "against_agents"
)


def result_figures(rules: GameRules) -> list[Figure]:
    """List the figures of whole games: who wins, and how long that takes."""
    wins = {
        f"wins_{side}": f"Wins of {side_name(rules, side)}" for side in range(rules.side_count)
    } | {"no_winner": "Games without a winner"}
    return [
        *(Figure(key, label, Kind.RESULT, key, "whole") for key, label in wins.items()),
        PEOPLE_WINS,
        Figure("rounds", "Rounds in a game", Kind.LENGTH, "whole_rounds", "whole"),
    ]


def habit_figures(rules: GameRules) -> list[Figure]:
    """List a game's habits, each of which is a share of the people's own decisions."""
    moves: Mapping[str, str] = {}
    shares: Mapping[str, str] = {}
    if isinstance(rules, Rules):
        moves = {mechanic.name: capitalize_first(mechanic.label) for mechanic in MECHANICS}
        shares = _CARD_HABITS
    elif isinstance(rules, wasteland.Rules | wasteland.RulesV1):
        moves = _WASTELAND_VERBS
    return [
        *(
            Figure(key, f"{label} when possible", Kind.HABIT, key, f"could_{key}")
            for key, label in moves.items()
        ),
        *(Figure(key, label, Kind.HABIT, *SHARES[key]) for key, label in shares.items()),
    ]


def record_dtype(rules: GameRules) -> np.dtype[np.void]:
    """Return the type of a game's record: its outcome, and the counts behind the habits."""
    return np.dtype([*OUTCOME_DTYPE.descr, *((name, np.float32) for name in _habit_counts(rules))])


def count_games(
    rules: GameRules,
    deals: Sequence[int],
    actions: Sequence[Sequence[int]],
    counted: Sequence[Bools],
) -> Records:
    """Play some games again from their actions, and count the habits in each.

    Args:
        rules: The rules of the games.
        deals: Each game's deal.
        actions: Each game's actions, without the forced passes. They need not end the game.
        counted: For each game, which decisions count: the `by_person` of the played game that it
            is, or that it matches.
    """
    records = np.zeros(len(deals), record_dtype(rules))
    batch = Batch(rules, len(deals), deals=deals, skip_forced=True)
    lengths = np.array([len(each) for each in actions])
    all_actions, first_action = np.concatenate(actions), lengths.cumsum() - lengths
    last_row = np.array([len(each) - 1 for each in counted])
    by_person = np.concatenate(counted)
    first_row = (last_row + 1).cumsum() - (last_row + 1)
    buffer: list[tuple[NDArray[Any], ...]] = []
    buffered = 0
    for step in range(lengths.max()):
        rows = np.flatnonzero(lengths > step)
        chosen = all_actions[first_action[rows] + step]
        counts = by_person[first_row[rows] + np.minimum(step, last_row[rows]), batch.to_act[rows]]
        kept = rows[counts]
        buffer.append((kept, batch.observations[kept], batch.masks[kept], chosen[counts]))
        buffered += len(kept)
        if buffered >= _MAX_BUFFERED_DECISIONS or step == lengths.max() - 1:
            games, *columns = map(np.concatenate, zip(*buffer, strict=True))
            amounts = _count_decisions(rules, *columns)
            for name in _habit_counts(rules):
                records[name] += np.bincount(games, amounts[name], len(records))
            buffer, buffered = [], 0
        result = batch.step(chosen, rows)
        records["winners"][result.games] = winning_sides(rules, result.win_shares)
        records["rounds"][result.games] = result.rounds
        records["decisions"][result.games] = result.decisions
    return records


def all_counts(game: PlayedGame, records: Records) -> dict[str, NDArray[np.float64]]:
    """Return every count of a figure, for the records of a played game and of its matches."""
    rules = game.rules
    whole = np.full(len(records), float(game.is_whole))
    against_agents = whole * bool(game.rival_agent_sides)
    shares = side_shares(records["winners"], rules.side_count)
    people_sides = [side for side in range(rules.side_count) if side not in game.rival_agent_sides]
    return {
        **{name: records[name].astype(np.float64) for name in _habit_counts(rules)},
        **{f"wins_{side}": whole * shares[:, side] for side in range(rules.side_count)},
        "whole": whole,
        "whole_rounds": whole * records["rounds"],
        "no_winner": whole * (records["winners"] == 0),
        "against_agents": against_agents,
        "people_wins": against_agents * shares[:, people_sides].sum(axis=1),
    }


def _habit_counts(rules: GameRules) -> list[str]:
    figures = habit_figures(rules)
    return list(dict.fromkeys(name for figure in figures for name in (figure.total, figure.per)))


def _count_decisions(
    rules: GameRules, observations: Floats, masks: Masks, actions: Ints
) -> Mapping[str, NDArray[Any]]:
    """Return what each decision adds to each count."""
    if isinstance(rules, Rules):
        rounds = np.rint(observations[:, TABLE_INDEX.round] * rules.max_rounds).astype(np.int64)
        # A person's probabilities are unknown, and no habit needs them.
        probabilities = np.zeros(masks.shape, np.float32)
        return count_habits(Decisions(rules, rounds, observations, masks, probabilities, actions))
    counts: dict[str, NDArray[Any]] = {}
    for figure in habit_figures(rules):
        is_use = np.isin(_VERB_OF, [figure.key])
        counts[figure.total] = is_use[actions]
        counts[figure.per] = np.asarray(masks[:, is_use].any(axis=1))
    return counts
