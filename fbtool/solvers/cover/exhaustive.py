"""Exhaustive search on bitsets for a cover of few rows. It rules out each size in turn.

It is quick enough to interpret on a tiny instance. On a dense one it beats branching on the linear
relaxation, which is weak there.
"""

from typing import NamedTuple

import numpy as np

from fbtool.kernels import inlined_kernel, kernel
from fbtool.solvers.bits import ONE, Words, bit, last_member, lowest_bit, popcount
from fbtool.solvers.kernel_arrays import Counts, counters
from fbtool.solvers.solution import Incumbent
from fbtool.solvers.work import run_to_end
from fbtool.sparse import Csr, Mask

MAX_COLUMNS = 10_000
"""The search takes memory in proportion to the square of the number of columns."""

_DEPTH, _SIZE, _UPPER, _WORK_LEFT = range(4)


class _Stack(NamedTuple):
    columns_of: Words
    holders_of: Words
    counts: Counts
    longest_row: int
    # For each depth:
    uncovered: Words
    allowed: Words
    untried: Words
    taken: Counts


class ExhaustiveSearch:
    """A search that can be resumed. The first cover that it finds is a least one."""

    def __init__(self, sets: Csr, best: Incumbent) -> None:
        # Long rows are tried first, because they are the likeliest to be in a least cover.
        self._best, self._rows = best, np.argsort(sets.lengths(), kind="stable")
        matrix, depths = sets.to_dense()[self._rows], best.size + 1
        columns_of, holders_of = _bitsets(matrix), _bitsets(matrix.T)
        self._stack = _Stack(
            columns_of,
            holders_of,
            counts=np.array([-1, max(best.bound - 1, 0), 0, 0]),
            longest_row=int(sets.lengths().max()),
            uncovered=_bitsets(np.ones((depths, sets.column_count), bool)),
            allowed=_bitsets(np.ones((depths, sets.row_count), bool)),
            untried=np.zeros((depths, holders_of.shape[1]), np.uint64),
            taken=counters(depths),
        )

    def run(self, work: int) -> None:
        """Take about `work` more steps."""
        best, counts = self._best, self._stack.counts
        counts[_UPPER], counts[_WORK_LEFT] = best.size, work
        run_to_end(_search, best.budget, self._stack)
        if counts[_DEPTH] == counts[_SIZE] > 0:
            best.offer(self._rows[self._stack.taken[: counts[_SIZE]]])
        best.prove(int(counts[_SIZE]))


def _bitsets(matrix: Mask) -> Words:
    padded = np.zeros((len(matrix), (matrix.shape[1] + 63) // 64 * 64), bool)
    padded[:, : matrix.shape[1]] = matrix
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


@kernel
def _search(stack: _Stack, work: int) -> bool:
    """Seek a cover of `counts[_SIZE]` rows, given that no smaller one exists."""
    columns_of, _, counts, _, uncovered, allowed, untried, taken = stack
    pause = counts[_WORK_LEFT] - work
    while counts[_WORK_LEFT] > 0 and counts[_SIZE] < counts[_UPPER]:
        if counts[_WORK_LEFT] < pause:
            return False
        depth = counts[_DEPTH]
        if depth < 0:
            counts[_SIZE] += 1
        else:
            row = last_member(untried[depth])
            if row < 0:
                counts[_DEPTH] -= 1
                continue
            taken[depth] = row
            untried[depth, row >> 6] ^= bit(row)
            allowed[depth + 1, row >> 6] ^= bit(row)  # Later branches need not try it again.
            for word in range(uncovered.shape[1]):
                uncovered[depth + 1, word] = uncovered[depth, word] & ~columns_of[row, word]
        depth = counts[_DEPTH] = depth + 1
        room = counts[_SIZE] - depth
        if room > 1:
            _branch_on_rarest_column(stack, depth, room)
        elif room:
            _branch_on_last_row(stack, depth)
        else:
            break
    return True


@inlined_kernel
def _branch_on_last_row(stack: _Stack, depth: int) -> None:
    """The last row must hold every uncovered column."""
    uncovered = stack.uncovered[depth]
    for word in range(stack.allowed.shape[1]):
        common = stack.allowed[depth, word]
        for column_word in range(len(uncovered)):
            columns = uncovered[column_word]
            while columns and common:
                common &= stack.holders_of[64 * column_word + lowest_bit(columns), word]
                columns &= columns - ONE
        stack.untried[depth, word] = common
        stack.counts[_WORK_LEFT] -= 16


@inlined_kernel
def _branch_on_rarest_column(stack: _Stack, depth: int, room: int) -> None:
    """Some holder of that column must be taken, unless `room` rows cannot be enough."""
    uncovered, allowed = stack.uncovered[depth], stack.allowed[depth]
    rarest, fewest, spare = 0, len(stack.columns_of) + 1, room * stack.longest_row
    for column_word in range(len(uncovered)):
        columns = uncovered[column_word]
        spare -= popcount(columns)
        if spare < 0:
            return
        while columns and fewest > 1:
            column, count = 64 * column_word + lowest_bit(columns), 0
            columns &= columns - ONE
            for word in range(len(allowed)):
                count += popcount(stack.holders_of[column, word] & allowed[word])
            stack.counts[_WORK_LEFT] -= 2 + len(allowed)
            if count < fewest:
                rarest, fewest = column, count
    for word in range(len(allowed)):
        stack.untried[depth, word] = stack.holders_of[rarest, word] & allowed[word]
        stack.allowed[depth + 1, word] = allowed[word]
