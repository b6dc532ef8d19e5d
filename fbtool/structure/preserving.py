"""Subgraphs that preserve observability (Definition 4 of Feng and Loh).

A set V1 preserves observability when each node outside it has an observing node in V1 that sees
all that it sees of V1. The subgraph is the induced one: with edges removed, Lemma 10 is false.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator

from fbtool.budget import Budget
from fbtool.graph import FeedbackGraph


class OutOfTime(Exception):
    """The budget ended before the search did."""


def stand_ins(
    graph: FeedbackGraph, members: Collection[int]
) -> Iterator[tuple[int, list[int], int | None]]:
    """For each outside node that sees a member: the members it sees, and its observer or None."""
    inside = set(members)
    members_seen: dict[int, list[int]] = defaultdict(list)
    observers: dict[int, set[int]] = {}
    for member in sorted(inside):
        seers = graph.seen_by.row(member).tolist()
        observers[member] = inside.intersection(seers)
        for seer in seers:
            members_seen[seer].append(member)
    for node in sorted(members_seen.keys() - inside):
        able = set.intersection(*(observers[member] for member in members_seen[node]))
        yield node, members_seen[node], min(able, default=None)


def preserving_sets(
    graph: FeedbackGraph, min_size: int, max_size: int, budget: Budget
) -> Iterator[list[int]]:
    """Every preserving set with a size in this range, smallest first, found as they are asked for.

    Raises `OutOfTime` if the budget ends first.
    """
    size: float = min_size
    while size <= min(max_size, graph.node_count):
        next_size = math.inf
        for members in _grown_sets(graph, int(size), budget):
            if len(members) > size:
                next_size = min(next_size, len(members))
            else:
                next_size = size + 1
                yield sorted(members)
        size = next_size


def _grown_sets(graph: FeedbackGraph, size: int, budget: Budget) -> Iterator[list[int]]:
    """The preserving sets of this size, and the larger sets at which the search turned back.

    A counterexample needs one of the nodes that see all it sees, so only those are tried.
    """
    barred: set[int] = set()

    def branches(members: list[int], choices: Collection[int]) -> Iterator[list[int]]:
        tried = []
        for choice in choices:
            if choice not in barred and choice not in members:
                yield [*members, choice]
                barred.add(choice)
                tried.append(choice)
        barred.difference_update(tried)

    stack = [branches([], range(graph.node_count))]
    while stack:
        members = next(stack[-1], None)
        if members is None:
            stack.pop()
            continue
        repairs = _repairs(graph, members, barred, budget)
        if repairs == []:
            continue
        if len(members) < size:
            stack.append(branches(members, repairs or range(graph.node_count)))
        else:
            yield members if repairs is None else [*members, repairs[0]]


def _repairs(
    graph: FeedbackGraph, members: list[int], barred: set[int], budget: Budget
) -> list[int] | None:
    """Add to `members` what is forced; return the nodes of which one is still needed, if any."""
    while True:
        if budget.expired:
            raise OutOfTime
        shown = next((seen for _, seen, by in stand_ins(graph, members) if by is None), None)
        if shown is None:
            return None
        able = set.intersection(*(set(graph.seen_by.row(member).tolist()) for member in shown))
        choices = sorted(able - barred)
        if len(choices) != 1:
            return choices
        members += choices
