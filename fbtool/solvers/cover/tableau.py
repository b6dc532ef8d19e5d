"""The dual simplex method on a dense tableau that shrinks as a search fixes variables.

Its variables are the vertices of an `Incidence`: a row's weight, or a column's surplus. Line 0 is
the objective and place 0 the constant: line i says that basic[i] = Σ cells[i, j] × nonbasic[j].
Single precision is enough, because the tableau only suggests prices: no proof rests on it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fbtool.kernels import kernel, kernel_with
from fbtool.solvers.cover.incidence import Incidence, neighbours
from fbtool.sparse import Ints

vector_kernel = kernel_with(fastmath=True, forceinline=True)

FREE, OUT, IN = 1, 0, -1
"""The status of a row. That of a column is the number of holders that it still needs."""

LINES, PLACES = range(2)
"""The two entries of a tableau's `shape`."""

_LANES = 8
_TINY = 1e-4
_SMALLEST_PIVOT = 1e-3

Singles = NDArray[np.float32]


class Tableau(NamedTuple):
    cells: Singles
    norms: Singles
    basic: NDArray[np.int32]
    nonbasic: NDArray[np.int32]
    shape: NDArray[np.int64]
    status: NDArray[np.int32]


def new_tableaus(graph: Incidence, count: int, demands: Ints | int) -> Tableau:
    """`count` tableaus, along a first axis of every array. In the first, every row has weight 0."""
    lines, places = graph.vertex_count - graph.row_count + 1, graph.row_count + _LANES
    stack = Tableau(
        np.empty((count, lines, places - places % _LANES), np.float32),
        np.empty((count, lines), np.float32),
        np.empty((count, lines), np.int32),
        np.empty((count, places), np.int32),
        np.empty((count, 2), np.int64),
        np.empty((count, graph.vertex_count), np.int32),
    )
    cells, status, rows = stack.cells[0], stack.status[0], graph.row_count
    status[:rows], status[rows:] = FREE, demands
    holders, width = np.diff(graph.starts[rows:]), cells.shape[1]
    entries = np.repeat(np.arange(1, len(cells)) * width, holders)
    entries += graph.indices[graph.starts[rows] :] + 1
    cells[:] = np.bincount(entries, minlength=cells.size).reshape(cells.shape)
    cells[1:, 0] = -status[rows:]
    # Slightly uneven costs break the ties that would stall the method.
    cells[0, 1 : rows + 1] = 1 - 2e-4 * (np.arange(rows) * 0.6180339887 % 1)
    stack.nonbasic[0, 1 : rows + 1] = np.arange(rows)
    stack.basic[0, 1:], stack.norms[0, 1:] = np.arange(rows, graph.vertex_count), 1 + holders
    stack.shape[0] = len(cells), rows + 1
    return stack


@kernel
def copy_down(stack: Tableau, level: int) -> None:
    lines, places = stack.shape[level, LINES], stack.shape[level, PLACES]
    stack.shape[level + 1, LINES], stack.shape[level + 1, PLACES] = lines, places
    for line in range(lines):
        _copy(stack.cells[level + 1, line], stack.cells[level, line], _padded(places))
        stack.basic[level + 1, line] = stack.basic[level, line]
        stack.norms[level + 1, line] = stack.norms[level, line]
    for place in range(places):
        stack.nonbasic[level + 1, place] = stack.nonbasic[level, place]
    for vertex in range(stack.status.shape[1]):
        stack.status[level + 1, vertex] = stack.status[level, vertex]


@kernel
def shrink(stack: Tableau, level: int, rows: int) -> None:
    """Drop the lines of satisfied columns, and the places of fixed rows."""
    cells, basic, status = stack.cells[level], stack.basic[level], stack.status[level]
    lines, places = stack.shape[level, LINES], stack.shape[level, PLACES]
    for line in range(lines - 1, 0, -1):
        if basic[line] >= rows and status[basic[line]] <= 0:
            lines -= 1
            _copy(cells[line], cells[lines], _padded(places))
            basic[line], stack.norms[level, line] = basic[lines], stack.norms[level, lines]
    stack.shape[level, LINES] = lines
    for place in range(places - 1, 0, -1):
        vertex = stack.nonbasic[level, place]
        if vertex < rows and status[vertex] != FREE:
            _drop_place(stack, level, place)


@kernel
def _drop_place(stack: Tableau, level: int, place: int) -> None:
    cells, last = stack.cells[level], stack.shape[level, PLACES] - 1
    for line in range(stack.shape[level, LINES]):
        cells[line, place] = cells[line, last]
        cells[line, last] = 0
    stack.nonbasic[level, place] = stack.nonbasic[level, last]
    stack.shape[level, PLACES] = last


@kernel
def take(graph: Incidence, stack: Tableau, level: int, row: int) -> None:
    """Fix a row at 1. From now on its variable stands for its weight less 1."""
    cells, status = stack.cells[level], stack.status[level]
    status[row] = IN
    for column in neighbours(graph, row):
        status[column] -= 1
    for line in range(1, stack.shape[level, LINES]):
        if stack.basic[level, line] == row:
            cells[line, 0] -= 1
    for place in range(1, stack.shape[level, PLACES]):
        if stack.nonbasic[level, place] == row:
            for line in range(stack.shape[level, LINES]):
                cells[line, 0] += cells[line, place]


@kernel
def improve(stack: Tableau, level: int, rows: int) -> int:
    """Pivot once, which raises the objective. Returns the work done, or 0 if no pivot helps."""
    cells, basic, status = stack.cells[level], stack.basic[level], stack.status[level]
    norms, lines, places = stack.norms[level], stack.shape[level, LINES], stack.shape[level, PLACES]
    leaving, steepest = 0, 0.0
    for line in range(1, lines):
        value, vertex = cells[line, 0], basic[line]
        wrong = abs(value) if (vertex < rows) & (status[vertex] != FREE) else -value
        score = wrong * wrong / norms[line] if wrong > _TINY else 0
        if score > steepest:
            leaving, steepest = line, score
    if not leaving:
        return 0
    source = cells[leaving]
    entering = _entering(cells[0], source, places)
    if not entering:
        return 0
    scale, width = np.float32(-1) / source[entering], _padded(places)
    for place in range(width):
        source[place] *= scale
    # With 1 less in this place, adding a multiple of the line also replaces the entering variable.
    source[entering] = -scale - 1
    work = 8 * (lines + places)
    for line in range(lines):
        factor = cells[line, entering]
        if abs(factor) > 1e-6 and line != leaving:
            norms[line] = _add_multiple(cells[line], source, factor, width)
            work += width // 4 + 12
    source[entering] = -scale
    norms[leaving] *= scale * scale
    vertex = basic[leaving]
    basic[leaving], stack.nonbasic[level, entering] = stack.nonbasic[level, entering], vertex
    if vertex < rows and status[vertex] != FREE:
        _drop_place(stack, level, entering)
    return work


@kernel
def _entering(costs: Singles, line: Singles, places: int) -> int:
    """The place whose cost first reaches 0 as the line's constant moves to 0, or 0 if none."""
    sign = np.float32(1 if line[0] < 0 else -1)
    best, best_cost, best_slope = 0, np.float32(1), np.float32(0)
    for place in range(1, places):
        # The small addition favours a large pivot among near ties.
        cost, slope = max(costs[place], np.float32(0)) + np.float32(1e-6), sign * line[place]
        if (cost * best_slope < best_cost * slope) & (slope > _SMALLEST_PIVOT):
            best, best_cost, best_slope = place, cost, slope
    return best


@vector_kernel
def _padded(places: int) -> int:
    """Cells past the last place are 0, so loops may run on to a whole number of vectors."""
    return (places + _LANES - 1) & -_LANES


@vector_kernel
def _copy(target: Singles, source: Singles, width: int) -> None:
    for place in range(width):
        target[place] = source[place]


@vector_kernel
def _add_multiple(target: Singles, source: Singles, factor: np.float32, width: int) -> np.float32:
    """Returns the squared length of the new line, for steepest-edge pricing."""
    norm = np.float32(1)
    for place in range(width):
        value = target[place] + factor * source[place]
        target[place] = value
        norm += value * value
    return norm
