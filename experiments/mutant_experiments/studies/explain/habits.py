"""How strong players play: counts over their decisions, and the sentences made from those."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mutant_env import Rules
from mutant_env.arrays import Records
from mutant_env.mutants.constants import CARD_LETTERS, LOAD, MIX, PUSH, WALL
from mutant_env.mutants.moves import CARD_OF, KIND_OF, OFFSET_OF, SLOT_OF
from mutant_experiments.reports.formatting import join_with_and
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.balance.metrics.decisions import Decisions
from mutant_experiments.studies.balance.metrics.measures import ratio_estimate
from mutant_experiments.studies.explain.mechanics import count_uses

Counts = dict[str, NDArray[Any]]
_CARDS = {"H": "Humans", "G": "Ghouls", "F": "FEV"}
# A share with a margin up to this is given without it.
_NEGLIGIBLE_MARGIN = 0.03
# How far the most advanced rival's vat is.
THREATS = {
    "loaded": "a rival's vat holds FEV",
    "finished": "a rival's vat is finished but empty",
    "building": "rivals are still building",
}
# Each share, as the counts above and below the line.
_SHARES = {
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


def count(decisions: Decisions) -> Counts:
    uses = count_uses(decisions)
    return {**uses, **_walls(decisions), **_timing(decisions, uses), **_targets(decisions)}


def shares(records: Records) -> dict[str, Estimate]:
    """A share of something that never happened is left out."""
    return {
        name: ratio_estimate(
            records[above].astype(np.float64), records[below].astype(np.float64), True
        )
        for name, (above, below) in _SHARES.items()
        if records[below].any()
    }


def sentences(found: dict[str, Estimate]) -> list[str]:
    shown = {name: _share_text(share) for name, share in found.items()}
    return [*_wall_sentences(found, shown), *_push_sentences(found, shown)]


def _share_text(share: Estimate) -> str:
    """Write a share in whole percent, with its interval if that is wide."""
    if share.margin <= _NEGLIGIBLE_MARGIN:
        return f"{share.value:.0%}"
    return f"{share.value:.0%} ({100 * share.low:.0f} to {100 * share.high:.0f})"


def _walls(decisions: Decisions) -> Counts:
    kinds, actions = decisions.kinds, decisions.actions
    laid, loads = kinds == WALL, (kinds == LOAD) & (OFFSET_OF[actions] == 0)
    counts: Counts = {"laid": laid, "guards": loads * decisions.walls.sum(axis=1)}
    for card, letter in enumerate(CARD_LETTERS):
        counts[f"laid_{letter}"] = laid & (CARD_OF[actions] == card)
        counts[f"guard_{letter}"] = loads * decisions.walls[:, card]
    exposed = decisions.exposed & (decisions.seen["phase"][:, MIX] > 0)
    return counts | {
        "mix_swaps": (kinds == MIX) & (actions != decisions.shuffles),
        "could_when_exposed": exposed,
        "mix_when_exposed": exposed & (kinds == MIX),
    }


def _timing(decisions: Decisions, uses: Counts) -> Counts:
    """Of a turn's first push only, since a further one comes with a won card."""
    seen, rules = decisions.seen, decisions.rules
    assert isinstance(rules, Rules)
    rivals, could = seen["ally"] == 0, uses["could_push"] & (seen["pushes"] == 0)
    loaded = (rivals & (seen["fev"] > 0)).any(axis=1)
    finished = (rivals & (seen["filled"].sum(axis=2) == rules.walls_per_vat)).any(axis=1)
    counts: Counts = {}
    for name, now in zip(THREATS, (loaded, finished & ~loaded, ~finished), strict=True):
        counts[f"could_when_{name}"] = could & now
        counts[f"push_when_{name}"] = could & now & uses["push"]
    return counts


def _targets(decisions: Decisions) -> Counts:
    """The leader has most mutants, then FEV, then walls, of the rivals who have a wall."""
    seen, actions, rows = decisions.seen, decisions.actions, np.arange(len(decisions.actions))
    push, target = KIND_OF[actions] == PUSH, np.maximum(OFFSET_OF[actions], 0)
    walls = seen["filled"].sum(axis=2)
    open_to = (seen["ally"] == 0) & (walls > 0)
    progress = np.where(open_to, 100 * seen["mutants"] + 10 * (seen["fev"] > 0) + walls, -1)
    leaders = open_to & (progress == progress.max(axis=1, keepdims=True))
    choices = np.maximum(open_to.sum(axis=1), 1)
    with_choice = push & (choices > 1)
    with_leader = with_choice & (leaders.sum(axis=1) == 1)
    counts: Counts = {
        f"push_with_{letter}": push & (CARD_OF[actions] == card)
        for card, letter in enumerate(CARD_LETTERS)
    }
    return counts | {
        "push_at_known_wall": push & (seen["known"][rows, target, SLOT_OF[actions]] > 0),
        "push_with_leader": with_leader,
        "push_at_leader": with_leader & leaders[rows, target],
        "leader_by_chance": with_leader / choices,
        "push_with_choice": with_choice,
        "push_at_next": with_choice & (target == open_to.argmax(axis=1)),
        "next_by_chance": with_choice / choices,
    }


def _by_card(found: dict[str, Estimate], stem: str) -> str:
    cards = sorted(CARD_LETTERS, key=lambda card: -found[f"{stem}_{card}"].value)
    return join_with_and(
        [f"{_share_text(found[f'{stem}_{card}'])} {_CARDS[card]}" for card in cards]
    )


def _wall_sentences(found: dict[str, Estimate], shown: dict[str, str]) -> Iterator[str]:
    said = []
    if "laid_H" in found:
        said.append(f"The walls that they lay are {_by_card(found, 'laid')}.")
    if "guard_H" in found:
        said.append(f"When they load their vat, its walls are {_by_card(found, 'guard')}.")
    if said:
        yield " ".join(said)
    if "mix_swaps" in found:
        sentence = (
            f"Of their mixes, {shown['mix_swaps']} swap a wall with a hand card, and the rest only "
            "shuffle."
        )
        if hiding := shown.get("mix_when_exposed"):
            sentence += f" Once a wall has been seen, they mix {hiding} of the time."
        yield sentence


def _push_sentences(found: dict[str, Estimate], shown: dict[str, str]) -> Iterator[str]:
    if "push_with_H" not in found:
        yield "They did not push in any of the games that were counted."
        return
    times = [
        f"{shown[f'push_when_{name}']} when {threat}"
        for name, threat in THREATS.items()
        if f"push_when_{name}" in found
    ]
    yield f"Of the turns in which they could push, they do in {join_with_and(times)}."
    yield (
        f"The cards that they push with are {_by_card(found, 'push_with')}, and "
        f"{shown['push_at_known_wall']} of pushes are at a wall that they know."
    )
    if "push_at_leader" in found:
        yield (
            f"Given a choice of rivals, they push the one who is furthest on "
            f"{shown['push_at_leader']} of the time, where a blind pick would "
            f"{shown['leader_by_chance']}. They push the next one round the table "
            f"{shown['push_at_next']} of the time, against {shown['next_by_chance']}."
        )
