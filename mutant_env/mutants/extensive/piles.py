"""Piles of unknown cards, the equations between them, and a way to fill them all."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from mutant_env.arrays import Doubles, Ints
from mutant_env.errors import InputError
from mutant_env.mutants.constants import KINDS


class Piles:
    """A pile is a number. It stands for three counts, one for each kind of card."""

    def __init__(self) -> None:
        self.sizes: list[int] = []
        self._least: list[Sequence[int]] = []
        # For each term of each equation: the equation, the pile and its sign.
        self._terms: list[tuple[int, int, int]] = []
        self._equations = 0

    def unknown(self, size: int) -> int:
        self.sizes.append(size)
        self._least.append((0,) * KINDS)
        return len(self.sizes) - 1

    def known(self, counts: Sequence[int]) -> int:
        pile = self.unknown(sum(counts))
        self._least[pile] = counts
        return pile

    def rest(self, given: Sequence[int], taken: Sequence[int] = ()) -> int:
        """What is left if the `given` piles are put together, and the `taken` ones removed."""
        rest = self.unknown(sum(self.sizes[p] for p in given) - sum(self.sizes[p] for p in taken))
        self.equate(given, [*taken, rest])
        return rest

    def equate(self, some: Sequence[int], others: Sequence[int]) -> None:
        self._terms += [(self._equations, pile, 1) for pile in some]
        self._terms += [(self._equations, pile, -1) for pile in others]
        self._equations += 1

    def constraint(self) -> LinearConstraint:
        rows, piles, signs = zip(*self._terms, strict=True)
        equations = sparse.coo_array((signs, (rows, piles)), (self._equations, len(self.sizes)))
        for_each_kind = sparse.kron(equations, sparse.eye_array(KINDS))
        sizes = sparse.kron(sparse.eye_array(len(self.sizes)), np.ones((1, KINDS)))
        totals = np.concatenate([np.zeros(self._equations * KINDS), self.sizes])
        return LinearConstraint(sparse.vstack([for_each_kind, sizes], "csc"), totals, totals)

    def bounds(self) -> Bounds:
        return Bounds(np.ravel(self._least), np.repeat(self.sizes, KINDS))


def fill(constraint: LinearConstraint, bounds: Bounds, worth: Doubles) -> Ints:
    """The counts of each pile that meet the equations and have the highest `worth`."""
    # Without whole numbers it is much faster, and the answer mostly has them anyway.
    for whole in (0, 1):
        integrality = np.full(worth.size, whole)
        found = milp(-worth.ravel(), constraints=constraint, bounds=bounds, integrality=integrality)
        if found.x is None:
            raise InputError("no game under these rules has this history")
        counts = found.x.round()
        if np.abs(found.x - counts).max() < 1e-4:
            break
    return np.asarray(counts, np.int64).reshape(-1, KINDS)
