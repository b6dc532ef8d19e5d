"""The search's bound: a cover by cliques, stretched by unit propagation.

An independent set takes at most one node from each clique of a cover. Read each clique as the
clause "one of these is taken". If unit propagation shows that some clauses cannot all hold, the
bound falls by one. Each of those clauses then gets a waiver, an extra literal that satisfies it,
of which only one may be used; so the same clauses can serve in the next conflict.
"""

from typing import NamedTuple

import numpy as np

from fbtool.kernels import inlined_kernel, kernel
from fbtool.solvers.bits import ONE, Words, bit, lowest_bit
from fbtool.solvers.kernel_arrays import Counts, Nodes, counters, integers

_LITERAL = 1 << 32
"""A clause's load is the sum of this plus the literal, over its literals that are not false."""

_LITERAL_MASK = (1 << 31) - 1
_LITERALS_PER_NODE = 8


class Clauses(NamedTuple):
    """Working space. Literals are the nodes, followed by the waivers."""

    uncovered: Words
    covered: Words
    pool: Words  # The nodes that could still join the clique being built.
    possible: Words  # The covered nodes that are not false.
    # For each clause:
    full_load: Counts
    load: Counts
    first_literal: Nodes
    traced: Nodes  # The last tested node whose conflict it took part in.
    in_conflict: Nodes  # The last clause whose conflict it took part in.
    # For each literal:
    next_literal: Nodes
    clause_of: Nodes
    reason: Nodes  # The clause that gave it its value.
    first_rival: Nodes  # With `rivals_end`, the waivers that exclude one another.
    rivals_end: Nodes

    queue: Nodes
    work: Counts


def new_clauses(size: int) -> Clauses:
    literals = _LITERALS_PER_NODE * size
    uncovered, covered, pool, possible = np.zeros((4, (size + 63) // 64), dtype=np.uint64)
    return Clauses(
        uncovered,
        covered,
        pool,
        possible,
        full_load=counters(size + 1),
        load=counters(size + 1),
        first_literal=integers(size + 1),
        traced=integers(size + 1),
        in_conflict=integers(size + 1),
        next_literal=integers(literals),
        clause_of=integers(literals),
        reason=integers(literals),
        first_rival=integers(literals),
        rivals_end=integers(literals),
        queue=integers(size + 1),
        work=counters(1),
    )


@inlined_kernel
def _add_literal(clauses: Clauses, clause: int, literal: int) -> None:
    clauses.clause_of[literal] = clause
    clauses.next_literal[literal] = clauses.first_literal[clause]
    clauses.first_literal[clause] = literal
    clauses.full_load[clause] += _LITERAL + literal


@inlined_kernel
def _deny(clauses: Clauses, literal: int, cause: int, tail: int) -> int:
    """Make a literal false. Returns the queue's new tail, or -1 if the literal's clause fails."""
    clause = clauses.clause_of[literal]
    clauses.reason[literal] = cause
    left = clauses.load[clause] = clauses.load[clause] - _LITERAL - literal
    # Written always and kept only if it is the last literal: a branch here mispredicts.
    clauses.queue[tail] = left & _LITERAL_MASK
    return tail + int(left < 2 * _LITERAL) if left else -1


@inlined_kernel
def _propagate(clauses: Clauses, adjacency: Words, words: int, node: int, count: int) -> int:
    """Take `node` and follow the first `count` clauses. Returns one that fails, or -1."""
    load, queue, possible, reason = clauses.load, clauses.queue, clauses.possible, clauses.reason
    queue[0] = node
    clauses.clause_of[node] = count
    head, tail = 0, 1
    for clause in range(count):
        full = load[clause] = clauses.full_load[clause]
        queue[tail] = full & _LITERAL_MASK
        tail += full < 2 * _LITERAL
    for word in range(words):
        possible[word] = clauses.covered[word]
    while head < tail:
        literal = queue[head]
        head += 1
        cause = reason[literal] = clauses.clause_of[literal]
        clauses.work[0] += 4 + words
        if literal < len(adjacency):
            for word in range(words):
                hits = adjacency[literal, word] & possible[word]
                possible[word] ^= hits
                while hits:
                    other = 64 * word + lowest_bit(hits)
                    hits &= hits - ONE
                    tail = _deny(clauses, other, cause, tail)
                    if tail < 0:
                        return clauses.clause_of[other]
        else:
            for other in range(clauses.first_rival[literal], clauses.rivals_end[literal]):
                if other != literal:
                    tail = _deny(clauses, other, cause, tail)
                    if tail < 0:
                        return clauses.clause_of[other]
    return -1


@inlined_kernel
def _trace(clauses: Clauses, failed: int, node: int, count: int) -> None:
    """Mark the clauses that led from taking `node` to the failure."""
    stack = clauses.queue
    stack[0] = failed
    height = 1
    clauses.traced[failed] = clauses.traced[count] = node
    while height:
        height -= 1
        clause = stack[height]
        clauses.in_conflict[clause] = count
        literal = clauses.first_literal[clause]
        while literal >= 0:
            cause = clauses.reason[literal]
            if clauses.traced[cause] != node:
                clauses.traced[cause] = node
                stack[height] = cause
                height += 1
            literal = clauses.next_literal[literal]


@inlined_kernel
def _waive(clauses: Clauses, count: int, first: int) -> int:
    """Give waivers, numbered from `first`, to clause `count` and those in conflict with it."""
    end = first
    clauses.in_conflict[count] = count
    for clause in range(count + 1):
        if clauses.in_conflict[clause] == count:
            _add_literal(clauses, clause, end)
            end += 1
    for waiver in range(first, end):
        clauses.first_rival[waiver] = first
        clauses.rivals_end[waiver] = end
    return end


@kernel
def find_excess(
    clauses: Clauses, adjacency: Words, nodes: Words, limit: int, excess: Words, patience: int
) -> None:
    """Find nodes without which `nodes` holds no independent set above `limit`.

    They are written to `excess`. Once `patience` nodes have been tested and could not be absorbed,
    all nodes that are still uncovered join them untested.
    """
    uncovered, covered, pool = clauses.uncovered, clauses.covered, clauses.pool
    words = len(nodes)
    for word in range(words):
        uncovered[word] = nodes[word]
        covered[word] = excess[word] = 0
    count = found = start = 0
    waiver = len(adjacency)
    while found < patience and waiver + count < len(clauses.reason):
        while start < words and not uncovered[start]:
            start += 1
        if start == words:
            return
        clauses.first_literal[count] = clauses.traced[count] = clauses.in_conflict[count] = -1
        clauses.full_load[count] = 0
        for word in range(start, words):
            pool[word] = uncovered[word]
        for word in range(start, words):
            members = pool[word]
            while members and found < patience:
                node = 64 * word + lowest_bit(members)
                members &= members - ONE
                uncovered[word] ^= bit(node)
                clauses.work[0] += 2 + words
                if count >= limit:
                    clauses.work[0] += 8 + count
                    failed = _propagate(clauses, adjacency, words, node, count)
                    if failed < 0:
                        excess[word] |= bit(node)
                        found += 1
                        continue
                    _trace(clauses, failed, node, count)
                _add_literal(clauses, count, node)
                members &= adjacency[node, word]
                for later in range(word + 1, words):
                    pool[later] &= adjacency[node, later]
        member = clauses.first_literal[count]
        if member >= 0:
            while member >= 0:
                covered[member >> 6] |= bit(member)
                member = clauses.next_literal[member]
            if count >= limit:
                waiver = _waive(clauses, count, waiver)
            count += 1
    for word in range(words):
        excess[word] |= uncovered[word]
