"""Exhaustive search on bitsets, for nodes of a dense instance that have room for few more rows.

There the linear relaxation is weak and slow, while the last row is found by intersecting holders.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fbtool.kernels import kernel
from fbtool.solvers.bits import Words, bit, lowest_bit, pack_rows, popcount
from fbtool.solvers.cover.incidence import Incidence
from fbtool.solvers.cover.tableau import FREE, IN
from fbtool.sparse import Csr, Mask

_LEAST_DENSITY = 0.25
_MAX_ROOM = 6
_WORK_PER_CELL = 1_000
_LEAF_WORK = 100
_MAX_WORK = 100_000_000


class Endgame(NamedTuple):
    columns_of: Words
    holders_of: Words
    # The stack, an entry a depth.
    uncovered: Words
    allowed: Words
    untried: Words
    path: NDArray[np.int64]


def endgame_pays(sets: Csr) -> bool:
    """On sparser instances the relaxation closes the last levels sooner, by up to seven times."""
    return len(sets.indices) >= _LEAST_DENSITY * sets.row_count * sets.column_count


def endgame_of(graph: Incidence) -> Endgame:
    rows, columns = graph.row_count, graph.vertex_count - graph.row_count
    middle = graph.starts[rows]
    columns_of = pack_rows(Csr(graph.starts[: rows + 1], graph.indices[:middle] - rows, columns))
    holders_of = pack_rows(Csr(graph.starts[rows:] - middle, graph.indices[middle:], rows))
    allowed, untried = np.zeros((2, _MAX_ROOM + 1, holders_of.shape[1]), np.uint64)
    return Endgame(
        columns_of,
        holders_of,
        np.zeros((_MAX_ROOM + 1, columns_of.shape[1]), np.uint64),
        allowed,
        untried,
        np.zeros(_MAX_ROOM + 1, int),
    )


@kernel
def is_near_end(game: Endgame, status: NDArray[np.int32], upper: int, cells: int) -> bool:
    """Whether `finish` promises to be cheaper than going on with a tableau of `cells` cells."""
    rows = len(game.columns_of)
    room = upper - 1
    for row in range(rows):
        room -= status[row] == IN
    if not 0 < room <= _MAX_ROOM:
        return False
    _set_bits(game.allowed[0], status[:rows], FREE)
    _set_bits(game.uncovered[0], status[rows:], 1)
    holders = _choose_branches(game, 0)
    work = float(_LEAF_WORK)
    for _ in range(room - 1):
        work *= 0.6 * holders  # The rarest column has fewer, and a row once tried is forbidden.
    return holders >= 0 and work <= min(_WORK_PER_CELL * cells, _MAX_WORK // 2)


@kernel
def finish(game: Endgame, status: NDArray[np.int32], upper: int, best: Mask) -> tuple[int, int]:
    """After `is_near_end`, look for a cover smaller than `upper`, and mark it in `best`.

    Returns its size (`upper` if there is none, -1 if the search gave up) and the work done.
    """
    uncovered, allowed, untried = game.uncovered, game.allowed, game.untried
    taken = depth = work = 0
    for row in range(len(best)):
        taken += status[row] == IN
    while depth >= 0:
        if work > _MAX_WORK:
            return -1, work
        row = _pop(untried, depth)
        if row < 0:
            depth -= 1
            continue
        game.path[depth] = row
        allowed[depth, row >> 6] &= ~bit(row)
        depth += 1
        for word in range(uncovered.shape[1]):
            uncovered[depth, word] = uncovered[depth - 1, word] & ~game.columns_of[row, word]
        for word in range(allowed.shape[1]):
            allowed[depth, word] = allowed[depth - 1, word]
        room = upper - 1 - taken - depth
        work += _LEAF_WORK if room < 2 else 8 * _LEAF_WORK
        if (_common_holders(game, depth) if room < 2 else _choose_branches(game, depth)) < 0:
            for row in range(len(best)):
                best[row] = status[row] == IN
            for row in game.path[:depth]:
                best[row] = True
            return taken + depth, work
        if not room:
            depth -= 1
    return upper, work


@kernel
def _choose_branches(game: Endgame, depth: int) -> int:
    """Mark the holders of the rarest uncovered column.

    Returns the mean number of holders of an uncovered column, or -1 if all are covered.
    """
    allowed, rarest, fewest = game.allowed, 0, -1
    columns = total = 0
    for index in range(game.uncovered.shape[1]):
        rest = game.uncovered[depth, index]
        while rest:
            column = index * 64 + lowest_bit(rest)
            rest ^= bit(column)
            count = 0
            for word in range(allowed.shape[1]):
                count += popcount(game.holders_of[column, word] & allowed[depth, word])
            columns, total = columns + 1, total + count
            if fewest < 0 or count < fewest:
                rarest, fewest = column, count
    for word in range(allowed.shape[1]):
        game.untried[depth, word] = game.holders_of[rarest, word] & allowed[depth, word]
    return total // columns if columns else -1


@kernel
def _common_holders(game: Endgame, depth: int) -> int:
    """Mark the rows that hold every uncovered column. Returns -1 if all are covered, else 0."""
    outcome = -1
    for word in range(game.allowed.shape[1]):
        common = game.allowed[depth, word]
        for index in range(game.uncovered.shape[1]):
            rest = game.uncovered[depth, index]
            if rest:
                outcome = 0
            while rest and common:
                column = index * 64 + lowest_bit(rest)
                rest ^= bit(column)
                common &= game.holders_of[column, word]
        game.untried[depth, word] = common
    return outcome


@kernel
def _pop(sets: Words, depth: int) -> int:
    for word in range(sets.shape[1]):
        if sets[depth, word]:
            member = word * 64 + lowest_bit(sets[depth, word])
            sets[depth, word] ^= bit(member)
            return member
    return -1


@kernel
def _set_bits(words: Words, values: NDArray[np.int32], wanted: int) -> None:
    for word in range(len(words)):
        words[word] = 0
    for place in range(len(values)):
        if values[place] == wanted:
            words[place >> 6] |= bit(place)
