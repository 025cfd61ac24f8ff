"""Piles of unknown cards, the linear equations between them, and an integer program to solve."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from mutant_env.arrays import Doubles, Ints
from mutant_env.errors import InputError
from mutant_env.mutants.constants import KINDS


class Piles:
    """A system of equations between piles of cards.

    A pile is an index. It stands for three variables, the counts of each kind of card in it.
    """

    def __init__(self) -> None:
        self.sizes: list[int] = []
        self._min_counts: list[Sequence[int]] = []
        # For each term of each equation: the equation, the pile and its sign.
        self._terms: list[tuple[int, int, int]] = []
        self._equations = 0

    def add_unknown(self, size: int) -> int:
        """Add a pile of `size` cards of any kinds, and return it."""
        self.sizes.append(size)
        self._min_counts.append((0,) * KINDS)
        return len(self.sizes) - 1

    def add_known(self, counts: Sequence[int]) -> int:
        """Add a pile with these counts of each kind, and return it."""
        pile = self.add_unknown(sum(counts))
        self._min_counts[pile] = counts
        return pile

    def remainder(self, added: Sequence[int], removed: Sequence[int] = ()) -> int:
        """Return a new pile: the `added` piles put together, less the `removed` ones."""
        remainder = self.add_unknown(
            sum(self.sizes[pile] for pile in added) - sum(self.sizes[pile] for pile in removed)
        )
        self.equate(added, [*removed, remainder])
        return remainder

    def equate(self, left: Sequence[int], right: Sequence[int]) -> None:
        """Require that the piles on the left hold the same cards as those on the right."""
        self._terms += [(self._equations, pile, 1) for pile in left]
        self._terms += [(self._equations, pile, -1) for pile in right]
        self._equations += 1

    def constraint(self) -> LinearConstraint:
        """Return the equations, and the piles' sizes, as a constraint for SciPy's `milp`."""
        rows, piles, signs = zip(*self._terms, strict=True)
        equations = sparse.coo_array((signs, (rows, piles)), (self._equations, len(self.sizes)))
        for_each_kind = sparse.kron(equations, sparse.eye_array(KINDS))
        sizes = sparse.kron(sparse.eye_array(len(self.sizes)), np.ones((1, KINDS)))
        totals = np.concatenate([np.zeros(self._equations * KINDS), self.sizes])
        return LinearConstraint(sparse.vstack([for_each_kind, sizes], "csc"), totals, totals)

    def bounds(self) -> Bounds:
        """Return the bounds of every count, for SciPy's `milp`."""
        return Bounds(np.ravel(self._min_counts), np.repeat(self.sizes, KINDS))


def solve_counts(constraint: LinearConstraint, bounds: Bounds, objective: Doubles) -> Ints:
    """Return the counts, of shape (piles, KINDS), that maximise the linear `objective`.

    Raises:
        InputError: If the equations have no solution.
    """
    # The linear relaxation is much faster, and its solution is mostly integral anyway.
    for integer in (0, 1):
        integrality = np.full(objective.size, integer)
        solution = milp(
            -objective.ravel(), constraints=constraint, bounds=bounds, integrality=integrality
        )
        if solution.x is None:
            raise InputError("no game under these rules has this history")
        counts = solution.x.round()
        if np.abs(solution.x - counts).max() < 1e-4:
            break
    return np.asarray(counts, np.int64).reshape(-1, KINDS)
