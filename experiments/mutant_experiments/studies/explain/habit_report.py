"""How strong players play, in plain sentences."""

from collections.abc import Iterator

from mutant_env.mutants.constants import CARD_LETTERS
from mutant_experiments.reports.formatting import join_with_and
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.explain.habits import (
    THREATS,
)

_CARDS = {"H": "Humans", "G": "Ghouls", "F": "FEV"}
# A share with a margin up to this is given without it.
_NEGLIGIBLE_MARGIN = 0.03


def habit_sentences(shares: dict[str, Estimate]) -> list[str]:
    """Describe how the players build and push, from the result of `habit_shares`."""
    texts = {name: _share_text(share) for name, share in shares.items()}
    return [*_wall_sentences(shares, texts), *_push_sentences(shares, texts)]


def _share_text(share: Estimate) -> str:
    """Write a share in whole percent, with its interval if that is wide."""
    if share.margin <= _NEGLIGIBLE_MARGIN:
        return f"{share.value:.0%}"
    return f"{share.value:.0%} ({100 * share.low:.0f} to {100 * share.high:.0f})"


def _shares_by_card_text(shares: dict[str, Estimate], prefix: str) -> str:
    cards = sorted(CARD_LETTERS, key=lambda card: -shares[f"{prefix}_{card}"].value)
    return join_with_and(
        [f"{_share_text(shares[f'{prefix}_{card}'])} {_CARDS[card]}" for card in cards]
    )


def _wall_sentences(shares: dict[str, Estimate], texts: dict[str, str]) -> Iterator[str]:
    sentences = []
    if "laid_H" in shares:
        sentences.append(f"The walls that they lay are {_shares_by_card_text(shares, 'laid')}.")
    if "guard_H" in shares:
        sentences.append(
            f"When they load their vat, its walls are {_shares_by_card_text(shares, 'guard')}."
        )
    if sentences:
        yield " ".join(sentences)
    if "mix_swaps" in shares:
        sentence = (
            f"Of their mixes, {texts['mix_swaps']} swap a wall with a hand card, and the rest only "
            "shuffle."
        )
        if hiding := texts.get("mix_when_exposed"):
            sentence += f" Once a wall has been seen, they mix {hiding} of the time."
        yield sentence


def _push_sentences(shares: dict[str, Estimate], texts: dict[str, str]) -> Iterator[str]:
    if "push_with_H" not in shares:
        yield "They did not push in any of the games that were counted."
        return
    times = [
        f"{texts[f'push_when_{name}']} when {threat}"
        for name, threat in THREATS.items()
        if f"push_when_{name}" in shares
    ]
    yield f"Of the turns in which they could push, they do in {join_with_and(times)}."
    yield (
        f"The cards that they push with are {_shares_by_card_text(shares, 'push_with')}, and "
        f"{texts['push_at_known_wall']} of pushes are at a wall that they know."
    )
    if "push_at_leader" in shares:
        yield (
            f"Given a choice of rivals, they push the one who is furthest on "
            f"{texts['push_at_leader']} of the time, where a blind pick would "
            f"{texts['leader_by_chance']}. They push the next one round the table "
            f"{texts['push_at_next']} of the time, against {texts['next_by_chance']}."
        )
