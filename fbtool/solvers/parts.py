"""A problem that falls into independent parts, so that its optimum is the sum of theirs."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.solution import Incumbent, Report
from fbtool.sparse import Csr, Ints, Mask

Method = Callable[[Csr, Incumbent], None]
"""Improves the incumbent of one part, and stops at the latest when the incumbent's budget ends."""

_LEAST_SHARE = 0.05


class Parts:
    """The best solution and the best bound of every part. A solution is a set of rows.

    Args:
        matrix: The whole problem. No entry joins a row and a column of different parts.
        labels: The part of each row, and the part of each column.
        chosen: Marks a first solution. It is improved in place.
        bounds: A bound on the optimum of each part.
        maximise: Whether a larger solution is a better one.
        report: Receives the interval of the whole problem, at first and when it narrows.
    """

    def __init__(
        self,
        matrix: Csr,
        labels: tuple[Ints, Ints],
        chosen: Mask,
        bounds: Ints,
        *,
        maximise: bool,
        report: Report | None,
    ) -> None:
        self.chosen = chosen
        self._matrix, self._labels, self._maximise, self._report = matrix, labels, maximise, report
        self._places = np.empty(matrix.column_count, dtype=np.int32)  # Of columns in their part.
        self._row_counts = np.bincount(labels[0])
        sizes = np.bincount(labels[0][chosen], minlength=len(bounds))
        self._lowers: Ints = sizes if maximise else bounds
        self._uppers: Ints = bounds if maximise else sizes
        self.lower, self.upper = int(self._lowers.sum()), int(self._uppers.sum())
        if report:
            report(self.lower, self.upper)

    def open_parts(self) -> Ints:
        """The parts that are not yet solved, smallest first."""
        unsolved = np.flatnonzero(self._lowers < self._uppers)
        return unsolved[np.argsort(self._row_counts[unsolved], kind="stable")]

    def try_each(self, method: Method, budget: Budget) -> None:
        """Apply a quick method, which limits its own work, to each open part."""
        for part in self.open_parts():
            if budget.expired:
                return
            self._improve(part, method, budget)

    def share_time(self, method: Method, budget: Budget) -> None:
        """Apply a method to each open part, with a share of the time in proportion to its size."""
        parts = self.open_parts()
        sizes = self._row_counts[parts]
        for part, share in zip(parts, sizes / np.cumsum(sizes[::-1])[::-1], strict=True):
            if budget.expired:
                return
            self._improve(part, method, budget.share(max(share, _LEAST_SHARE)))

    def solve(self, quick: Method, thorough: Method, budget: Budget) -> None:
        """Go on until all is solved or the budget ends. Time that a part leaves is shared again."""
        self.try_each(quick, budget)
        while self.lower < self.upper and not budget.expired:
            self.share_time(thorough, budget)

    @cached_property
    def _members(self) -> list[Csr]:
        """Two matrices, which list each part's rows and each part's columns."""
        return [
            Csr.from_pairs(labels, np.arange(len(labels)), (len(self._lowers), len(labels)))
            for labels in self._labels
        ]

    def _extract(self, part: int) -> tuple[Ints, Csr]:
        """A part's rows, and its matrix with rows and columns renumbered from 0."""
        rows, columns = (members.row(part) for members in self._members)
        inner = self._matrix.take_rows(rows)
        self._places[columns] = np.arange(len(columns))
        return rows, Csr(inner.starts, self._places[inner.indices], len(columns))

    def _improve(self, part: int, method: Method, budget: Budget) -> None:
        def narrow(lower: int, upper: int) -> None:
            before = self.lower, self.upper
            self.lower += lower - int(self._lowers[part])
            self.upper += upper - int(self._uppers[part])
            self._lowers[part], self._uppers[part] = lower, upper
            if self._report and (self.lower, self.upper) != before:
                self._report(self.lower, self.upper)

        rows, matrix = self._extract(part)
        members = np.flatnonzero(self.chosen[rows])
        bound = int(self._uppers[part] if self._maximise else self._lowers[part])
        best = Incumbent(members, bound, budget, maximise=self._maximise, report=narrow)
        method(matrix, best)
        self.chosen[rows] = False
        self.chosen[rows[best.members]] = True
