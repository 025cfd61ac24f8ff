"""How strong players play: counts over their decisions, and the shares made from those."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mutant_env import Rules
from mutant_env.arrays import Records
from mutant_env.mutants.constants import CARD_LETTERS, LOAD, MIX, PUSH, WALL
from mutant_env.mutants.moves import CARD_OF, KIND_OF, OFFSET_OF, SLOT_OF
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.balance.metrics.decisions import Decisions
from mutant_experiments.studies.balance.metrics.measures import ratio_estimate
from mutant_experiments.studies.balance.running.mechanics import count_uses

Counts = dict[str, NDArray[Any]]
# How far the most advanced rival's vat is.
THREATS = {
    "loaded": "a rival's vat holds FEV",
    "finished": "a rival's vat is finished but empty",
    "building": "rivals are still building",
}
# Large enough that any lead in mutants outranks FEV and walls.
_GOAL_WEIGHT = 1e9
# Each share, as the counts above and below the line.
SHARES = {
    **{f"laid_{card}": (f"laid_{card}", "laid") for card in CARD_LETTERS},
    **{f"guard_{card}": (f"guard_{card}", "guards") for card in CARD_LETTERS},
    **{f"push_when_{name}": (f"push_when_{name}", f"could_when_{name}") for name in THREATS},
    **{f"push_with_{card}": (f"push_with_{card}", "push") for card in CARD_LETTERS},
    "push_at_known_wall": ("push_at_known_wall", "push"),
    "push_at_leader": ("push_at_leader", "push_with_leader"),
    "leader_by_chance": ("leader_by_chance", "push_with_leader"),
    "push_at_next": ("push_at_next", "push_with_choice"),
    "next_by_chance": ("next_by_chance", "push_with_choice"),
    "mix_swaps": ("mix_swaps", "mix"),
    "mix_when_exposed": ("mix_when_exposed", "could_when_exposed"),
}


def count_habits(decisions: Decisions) -> Counts:
    """Return what each decision adds to each count. This is a `DecisionCounter`."""
    uses = count_uses(decisions)
    return {
        **uses,
        **_count_walls(decisions),
        **_count_push_timing(decisions, uses),
        **_count_push_targets(decisions),
    }


def habit_shares(records: Records) -> dict[str, Estimate]:
    """Estimate each share from traced games. One of something that never happened is left out."""
    return {
        name: ratio_estimate(
            records[numerator].astype(np.float64), records[denominator].astype(np.float64), True
        )
        for name, (numerator, denominator) in SHARES.items()
        if records[denominator].any()
    }


def _count_walls(decisions: Decisions) -> Counts:
    """Count the walls that are laid, those in place when FEV is loaded, and the mixes."""
    kinds, actions = decisions.kinds, decisions.actions
    laid, loads = kinds == WALL, (kinds == LOAD) & (OFFSET_OF[actions] == 0)
    counts: Counts = {"laid": laid, "guards": loads * decisions.walls.sum(axis=1)}
    for card, letter in enumerate(CARD_LETTERS):
        counts[f"laid_{letter}"] = laid & (CARD_OF[actions] == card)
        counts[f"guard_{letter}"] = loads * decisions.walls[:, card]
    exposed = decisions.exposed & (decisions.fields["phase"][:, MIX] > 0)
    return counts | {
        "mix_swaps": (kinds == MIX) & (actions != decisions.shuffle_actions),
        "could_when_exposed": exposed,
        "mix_when_exposed": exposed & (kinds == MIX),
    }


def _count_push_timing(decisions: Decisions, uses: Counts) -> Counts:
    """Count pushes by how far the rivals' vats are.

    Only a turn's first push counts, since a further one comes with a won card.
    """
    fields, rules = decisions.fields, decisions.rules
    assert isinstance(rules, Rules)
    rivals = fields["ally"] == 0
    could_push = uses["could_push"] & (fields["pushes"] == 0)
    loaded = (rivals & (fields["fev"] > 0)).any(axis=1)
    vat_sizes = np.array(rules.vat_sizes)[decisions.seats]
    finished = (rivals & (fields["filled"].sum(axis=2) == vat_sizes)).any(axis=1)
    counts: Counts = {}
    for name, in_state in zip(THREATS, (loaded, finished & ~loaded, ~finished), strict=True):
        counts[f"could_when_{name}"] = could_push & in_state
        counts[f"push_when_{name}"] = could_push & in_state & uses["push"]
    return counts


def _count_push_targets(decisions: Decisions) -> Counts:
    """Count whom and with what the player pushes, and what a uniform choice would give.

    Of the rivals who have a wall within reach, the leader has made the largest part of its goal,
    then has FEV, and then lacks the fewest walls.
    """
    fields, actions, rows = decisions.fields, decisions.actions, np.arange(len(decisions.actions))
    push = KIND_OF[actions] == PUSH
    target = np.maximum(OFFSET_OF[actions], 0)
    rules = decisions.rules
    assert isinstance(rules, Rules)
    walls = fields["filled"].sum(axis=2)
    in_reach = np.array([rules.within_reach(0, offset) for offset in range(rules.players)])
    pushable = (fields["ally"] == 0) & (walls > 0) & in_reach
    part_of_goal = fields["mutants"] / np.array(rules.goals)[decisions.seats]
    missing_walls = np.array(rules.vat_sizes)[decisions.seats] - walls
    progress = _GOAL_WEIGHT * part_of_goal + 10 * (fields["fev"] > 0) - missing_walls
    progress = np.where(pushable, progress, -np.inf)
    leaders = pushable & (progress == progress.max(axis=1, keepdims=True))
    choices = np.maximum(pushable.sum(axis=1), 1)
    with_choice = push & (choices > 1)
    with_leader = with_choice & (leaders.sum(axis=1) == 1)
    counts: Counts = {
        f"push_with_{letter}": push & (CARD_OF[actions] == card)
        for card, letter in enumerate(CARD_LETTERS)
    }
    return counts | {
        "push_at_known_wall": push & (fields["known"][rows, target, SLOT_OF[actions]] > 0),
        "push_with_leader": with_leader,
        "push_at_leader": with_leader & leaders[rows, target],
        "leader_by_chance": with_leader / choices,
        "push_with_choice": with_choice,
        "push_at_next": with_choice & (target == pushable.argmax(axis=1)),
        "next_by_chance": with_choice / choices,
    }
