"""Counting what happens in a game. Nothing here affects play or reaches an observation."""

from mutant_env.arrays import Record
from mutant_env.jit.compiling import helper
from mutant_env.mutants.state import side_score


@helper
def clear(tally: Record) -> None:
    """Set every counter to zero."""
    tally.mixes = tally.patches = tally.assists = tally.teammate_builds = 0
    tally.pushes = tally.walls_felled = tally.fev_loaded = tally.fev_spilled = 0
    tally.chains = tally.chains_of_2 = tally.chains_of_3 = tally.chains_of_4 = 0
    tally.ran_dry = tally.nothing_to_draw = tally.comeback = tally.long_comeback = 0


@helper
def count_felled_wall(state: Record) -> None:
    """Count a wall that fell, and the chain of successful pushes that it extends.

    A failure ends a turn's pushing, so the number of this push is the length of the chain.
    """
    state.tally.walls_felled += 1
    state.tally.chains += state.pushes == 1
    state.tally.chains_of_2 += state.pushes == 2
    state.tally.chains_of_3 += state.pushes == 3
    state.tally.chains_of_4 += state.pushes == 4


@helper
def note_who_trails(rules: Record, state: Record, leader: int) -> None:
    """Update the most, up to two, by which each seat's side has trailed, against `leader`'s."""
    score = side_score(rules, state, leader)
    for seat in range(rules.players):
        # A larger team has a larger goal, and must keep pace in proportion.
        behind = score * rules.goal[seat] // rules.goal[leader] - side_score(rules, state, seat)
        state.seats[seat].behind = max(state.seats[seat].behind, min(behind, 2))
