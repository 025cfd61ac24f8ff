"""Cycles in who beats whom. One number an agent cannot express them."""

import numpy as np

from mutant_env.arrays import Bools

MOST_CYCLES = 10


def shortest_cycles(beats: Bools) -> list[list[int]]:
    """For each win that lies on a cycle, the shortest such cycle. The shortest come first."""
    if len(beats) < 3:
        return []
    from scipy.sparse import csgraph

    distances, before = csgraph.shortest_path(beats, unweighted=True, return_predecessors=True)
    found = set()
    for winner, loser in np.argwhere(beats & np.isfinite(distances.T)).tolist():
        cycle = [winner]
        while cycle[0] != loser:
            cycle.insert(0, int(before[loser, cycle[0]]))
        first = cycle.index(min(cycle))
        found.add((*cycle[first:], *cycle[:first]))
    return [list(cycle) for cycle in sorted(found, key=lambda c: (len(c), c))[:MOST_CYCLES]]
