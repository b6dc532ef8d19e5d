"""HiGHS, silent and stoppable, for the two unweighted problems over a 0/1 matrix A.

Covering is the least Σx with Ax ≥ 1. Packing is the greatest Σx with Ax ≤ 1. A has a row a
constraint and a column a variable. `solve_weighted_cover` alone allows other numbers than 1.
"""

from __future__ import annotations

import math
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fbtool.budget import Budget
from fbtool.concurrency import POLL_SECONDS, result_of
from fbtool.solvers.solution import Incumbent
from fbtool.sparse import Csr, Floats, Ints

MAX_ENTRIES = 500_000
"""HiGHS cannot be stopped while it sets up a model, so it is not handed a larger matrix."""

_SIMPLEX_SIZE = 1000
_SURELY_QUICK_ENTRIES = 10_000
_ROOT_SECONDS = 2.0
_TOLERANCE = 1e-5


@dataclass(frozen=True, eq=False)
class Relaxation:
    """An optimal vertex of the linear program and of its dual, in floating point."""

    values: Floats
    duals: Floats
    _highs: Any

    @cached_property
    def _basis(self) -> Ints:
        """A variable's number, or for the slack of constraint i the number −1 − i."""
        return np.asarray(self._highs.getBasicVariables()[1])

    def solve_primal(self, sums: Floats) -> Floats:
        """The x on the basic variables with Ax = `sums` on the tight constraints."""
        solved, is_variable = self._highs.getBasisSolve(sums)[1], self._basis >= 0
        values = np.zeros(len(self.values))
        values[self._basis[is_variable]] = solved[is_variable]
        return values

    def solve_dual(self, sums: Floats) -> Floats:
        """The y on the tight constraints with Aᵀy = `sums` on the basic variables."""
        by_place = np.where(self._basis >= 0, sums[np.maximum(self._basis, 0)], 0)
        return np.asarray(self._highs.getBasisTransposeSolve(by_place)[1])

    @property
    def basic_variables(self) -> Ints:
        return self._basis[self._basis >= 0]

    @property
    def tight_constraints(self) -> Ints:
        return np.delete(np.arange(len(self.duals)), -1 - self._basis[self._basis < 0])


def solve_integer(constraints: Csr, best: Incumbent) -> None:
    """Improve `best`, a set of variables, by branch and cut. It is a packing if it is maximised.

    This returns early if the model is too large for HiGHS to be stopped in time.
    """
    size, budget = constraints.column_count, best.budget
    sign = -1 if best.maximise else 1  # HiGHS minimises sign × Σx.
    if budget.expired or not 0 < len(constraints.indices) <= MAX_ENTRIES:
        return

    def note_bound(claim: float) -> None:
        if math.isfinite(claim):
            best.prove(sign * math.ceil(claim - _TOLERANCE - 1e-8 * abs(claim)))

    def note_values(values: Any) -> None:
        chosen = np.asarray(values) > 0.5
        loads = np.bincount(
            constraints.entry_rows()[chosen[constraints.indices]], minlength=constraints.row_count
        )
        if (sign * loads >= sign).all():
            best.offer(np.flatnonzero(chosen))

    if len(constraints.indices) > _SURELY_QUICK_ENTRIES:
        # Branch and cut cannot be cancelled inside a linear program, so try one that can.
        root = _model(constraints, sign, integer=False)
        if _run(root, budget.share(at_most=_ROOT_SECONDS)) != "kOptimal":
            return
        duals = np.abs(root.getSolution().row_dual)
        best.prove(dual_bound(constraints, duals, packing=best.maximise))
        if budget.expired:
            return
    highs = _model(constraints, sign, integer=True)
    # The objective is whole, so any gap under 1 is closed.
    highs.setOptionValue("mip_rel_gap", 0.0)
    highs.setOptionValue("mip_abs_gap", 0.99)
    start = np.bincount(best.members, minlength=size).astype(float)
    highs.setSolution(size, np.arange(size, dtype=np.int32), start)
    highs.setOptionValue("mip_heuristic_run_feasibility_jump", False)  # It seeks a first solution.
    # Its inner linear programs take their limit from here, and see no later change.
    highs.setOptionValue("time_limit", budget.remaining)
    highs.cbMipInterrupt += lambda event: note_bound(event.data_out.mip_dual_bound)
    highs.cbMipImprovingSolution += lambda event: note_values(event.data_out.mip_solution)
    if _run(highs, budget) in ("kOptimal", "kTimeLimit", "kInterrupt"):
        note_bound(highs.getInfo().mip_dual_bound)
        if highs.getSolution().value_valid:
            note_values(highs.getSolution().col_value)


def bound_by_relaxation(constraints: Csr, best: Incumbent) -> None:
    """Give `best` the bound of the linear program, if that is solved within its budget."""
    if relaxation := solve_relaxation(constraints, best.budget, packing=best.maximise):
        best.prove(dual_bound(constraints, relaxation.duals, packing=best.maximise))


def solve_relaxation(constraints: Csr, budget: Budget, *, packing: bool) -> Relaxation | None:
    """The optimum over all x ≥ 0, or None if it is out of reach within the budget."""
    if budget.expired or not 0 < len(constraints.indices) <= MAX_ENTRIES:
        return None
    highs = _model(constraints, -1 if packing else 1, integer=False)
    if min(constraints.row_count, constraints.column_count) > _SIMPLEX_SIZE:
        highs.setOptionValue("solver", "ipx")
        if _run(highs, budget) != "kOptimal":
            return None
    # Only the simplex method factorises the basis. Asked for it without that, HiGHS crashes.
    highs.setOptionValue("solver", "simplex")
    highs.setOptionValue("presolve", "off")
    if _run(highs, budget) != "kOptimal":
        return None
    solution = highs.getSolution()
    return Relaxation(np.maximum(solution.col_value, 0), np.abs(solution.row_dual), highs)


def solve_weighted_cover(
    constraints: Csr, entries: Floats, demands: Floats, costs: Floats, budget: Budget
) -> Floats:
    """The x ≥ 0 of least cost with Ax ≥ `demands`, where A has these positive `entries`.

    A row with a positive demand must have entries, in columns whose cost is positive.
    Raises `TimeoutError` if the optimum is out of reach within the budget.
    """
    size, wanted = constraints.column_count, demands > 0
    if not wanted.any():
        return np.zeros(size)
    matrix = constraints.take_rows(np.flatnonzero(wanted))
    rows, columns = matrix.entry_rows(), matrix.indices
    # HiGHS has absolute tolerances, and drops tiny entries. So it is asked how much to spend on
    # each column, and each row is measured by what its best column yields for that money.
    yields = entries[wanted[constraints.entry_rows()]] / costs[columns]
    best = np.lexsort((-yields, rows))[matrix.starts[:-1]]
    yields, prices = yields / yields[best][rows], demands[wanted] / yields[best]
    spent = np.zeros(size)
    if len(columns) > len(np.unique(columns)):  # Otherwise each row just takes its best column.
        if budget.expired or len(columns) > MAX_ENTRIES:
            raise TimeoutError
        highs = _model(matrix, 1, integer=False, entries=yields, ends=prices / prices.max())
        highs.setOptionValue("primal_feasibility_tolerance", 1e-10)
        if matrix.row_count > _SIMPLEX_SIZE:
            highs.setOptionValue("solver", "ipx")
        if _run(highs, budget) != "kOptimal":
            raise TimeoutError
        spent = np.maximum(highs.getSolution().col_value, 0) * prices.max()
    # A demand that is tiny beside the largest may be within the tolerance, and so still unmet.
    lacking = prices - np.bincount(rows, yields * spent[columns])
    top_up = np.zeros(size)
    np.maximum.at(top_up, columns[best], np.where(lacking > 1e-9 * prices, lacking, 0))
    return (spent + top_up) / np.where(costs > 0, costs, 1)


def dual_bound(constraints: Csr, duals: Floats, *, packing: bool) -> int:
    """The bound on the whole-number optimum that any `duals` ≥ 0 prove, feasible or not.

    HiGHS's own objective value can be off by its tolerance once for every variable.
    """
    sign = -1 if packing else 1
    size = constraints.column_count
    received = np.bincount(constraints.indices, duals[constraints.entry_rows()], size)
    bound = sign * duals.sum() + np.minimum(sign * (1 - received), 0).sum()
    return sign * math.ceil(bound - 1e-6)


def _model(
    constraints: Csr, sign: int, *, integer: bool, entries: Floats | int = 1, ends: Floats | int = 1
) -> Any:
    import highspy

    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("threads", 1)
    count, size, filled = constraints.row_count, constraints.column_count, len(constraints.indices)
    highs.passModel(
        size,
        count,
        filled,
        int(highspy.MatrixFormat.kRowwise),
        int(highspy.ObjSense.kMinimize),
        0.0,
        np.full(size, float(sign)),
        np.zeros(size),
        np.full(size, 1.0 if integer else np.inf),
        np.full(count, ends if sign > 0 else -np.inf, dtype=float),
        np.full(count, np.inf if sign > 0 else ends, dtype=float),
        constraints.starts.astype(np.int32),
        constraints.indices,
        np.full(filled, entries, dtype=float),
        np.full(size, int(integer), dtype=np.int32),
    )
    return highs


def _run(highs: Any, budget: Budget) -> str:
    """Solve, and return the name of the model's status.

    HiGHS keeps its scheduler per thread, so a thread of its own keeps this run apart from any
    other, and leaves the calling thread free to take Ctrl-C.
    """
    stop = budget.share()
    for callback in highs.cbMipInterrupt, highs.cbIpmInterrupt:
        callback.subscribe(lambda event: event.interrupt(stop.expired))
    with ThreadPoolExecutor(1) as pool:
        try:
            running = pool.submit(highs.run)
            while not running.done() and not stop.expired:
                wait([running], POLL_SECONDS)
        finally:
            stop.cancel()
            # Presolve and the simplex method watch the time limit, and need no callback.
            highs.setOptionValue("time_limit", 0.0)
        result_of(running)
    highs.setOptionValue("time_limit", math.inf)
    return str(highs.getModelStatus().name)
