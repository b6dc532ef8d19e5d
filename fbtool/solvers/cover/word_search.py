"""Branch and bound for parts so small that a set of rows or of columns is one machine word."""

from typing import Any, NamedTuple

import numpy as np

from fbtool.budget import Budget
from fbtool.kernels import kernel
from fbtool.solvers.bits import lowest_bit, popcount
from fbtool.solvers.cover.parts import Parts
from fbtool.solvers.work import run_to_end
from fbtool.sparse import Ints

WORD = 63
NODE_LIMIT = 4_000
"""A part that needs more nodes is left to methods with stronger bounds."""

_NODE_WORK = 500


class _Words(NamedTuple):
    row_starts: Any
    column_starts: Any
    columns_of: Any
    holders_of: Any
    covers: Any
    next_part: Any
    # The stack, an entry a depth.
    uncovered: Any
    allowed: Any
    chosen: Any
    untried: Any
    by_gain: Any


def solve_small_parts(parts: Parts, budget: Budget) -> tuple[Ints, Ints]:
    """The small parts that were solved, and the rows of their least covers."""
    count = int(np.searchsorted(parts.sizes, WORD, side="right"))
    row_starts, column_starts = parts.row_starts[: count + 1], parts.column_starts[: count + 1]
    small = parts.sets.take_rows(np.arange(row_starts[-1]))
    part_of_row = np.repeat(np.arange(count), np.diff(row_starts))
    row_bits = 1 << (np.arange(small.row_count) - row_starts[part_of_row])
    rows = small.entry_rows()
    columns_of, holders_of = np.zeros(small.row_count, int), np.zeros(column_starts[-1], int)
    np.add.at(columns_of, rows, 1 << (small.indices - column_starts[part_of_row][rows]))
    np.add.at(holders_of, small.indices, row_bits[rows])
    covers, next_part = np.zeros(count, int), np.zeros(1, int)
    arrays = row_starts, column_starts, columns_of, holders_of, covers, next_part
    if count:
        run_to_end(_search_parts, budget, _Words(*arrays, *np.zeros((5, WORD + 1), int)))
    return np.flatnonzero(covers), np.flatnonzero(covers[part_of_row] & row_bits)


@kernel
def _search_parts(words: _Words, work: int) -> bool:
    """Search whole parts until the work is used up. Returns whether none is left."""
    while work > 0 and words.next_part[0] < len(words.covers):
        work -= _NODE_WORK * _search(words, words.next_part[0])
        words.next_part[0] += 1
    return bool(words.next_part[0] == len(words.covers))


@kernel
def _search(words: _Words, part: int) -> int:
    """Store a least cover of the part, unless that takes too many nodes. Returns their number."""
    columns_of = words.columns_of[words.row_starts[part] : words.row_starts[part + 1]]
    holders_of = words.holders_of[words.column_starts[part] : words.column_starts[part + 1]]
    uncovered, allowed = words.uncovered, words.allowed
    chosen, untried = words.chosen, words.untried
    uncovered[0] = ~(-1 << len(holders_of))
    allowed[0] = ~(-1 << len(columns_of))
    best, best_size = 0, WORD + 1
    depth = 0
    for nodes in range(1, NODE_LIMIT):
        if not uncovered[depth]:
            best, best_size = chosen[depth], depth
        room = best_size - depth - 1
        untried[depth] = _branches(
            columns_of, holders_of, words.by_gain, uncovered[depth], allowed[depth], room
        )
        while not untried[depth] or depth + 1 >= best_size:
            depth -= 1
            if depth < 0:
                words.covers[part] = best
                return nodes
        row, spent = _best_row(columns_of, uncovered[depth], untried[depth])
        untried[depth] &= ~spent
        allowed[depth] &= ~spent
        uncovered[depth + 1] = uncovered[depth] & ~columns_of[row]
        allowed[depth + 1] = allowed[depth]
        chosen[depth + 1] = chosen[depth] | 1 << row
        depth += 1
    return NODE_LIMIT


@kernel
def _branches(
    columns_of: Any, holders_of: Any, by_gain: Any, uncovered: Any, allowed: Any, room: int
) -> int:
    """The holders of the rarest uncovered column, or none if `room` rows cannot cover them all."""
    rarest = used = packed = 0
    fewest = WORD + 1
    rest = uncovered
    while rest:
        holders = holders_of[lowest_bit(rest)] & allowed
        rest &= rest - 1
        if not holders & used:
            packed += 1
            if packed > room or not holders:
                return 0
            used |= holders
        count = popcount(holders)
        if count < fewest:
            rarest, fewest = holders, count
    if fewest == 1:
        return rarest
    # A column costs at least 1/g of a row, if its best holder would cover g columns.
    top = 0
    while allowed:
        gained = columns_of[lowest_bit(allowed)] & uncovered
        allowed &= allowed - 1
        gain = popcount(gained)
        by_gain[gain] |= gained
        if gain > top:
            top = gain
    cost = 0.0
    for gain in range(top, 0, -1):
        cost += popcount(by_gain[gain] & uncovered) / gain
        uncovered &= ~by_gain[gain]
        by_gain[gain] = 0
    return 0 if cost > room + 1e-9 else rarest


@kernel
def _best_row(columns_of: Any, uncovered: Any, rows: Any) -> tuple[int, int]:
    """The row that covers the most, and the rows that cover nothing beyond it."""
    best = most = spent = 0
    rest = rows
    while rest:
        row = lowest_bit(rest)
        rest &= rest - 1
        gain = popcount(columns_of[row] & uncovered)
        if gain > most:
            best, most = row, gain
    beyond = uncovered & ~columns_of[best]
    while rows:
        row = lowest_bit(rows)
        rows &= rows - 1
        if not columns_of[row] & beyond:
            spent |= 1 << row
    return best, spent
