"""The cheapest ways to each goal when edges are sold one by one, which need no search.

Observability is a matter of each node's own in-edges, so each node chooses alone. A graph is
strongly revealing if of any two nodes one has a loop and sees the other. So at most one node
is loopless, all the others see that one, and each other pair takes its cheaper edge.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.improvement.market import NO_CELLS, Market, money
from fbtool.improvement.results import Goal
from fbtool.sparse import Floats, Ints
from fbtool.structure import chains
from fbtool.structure.classes import Classification, GraphClass, classify
from fbtool.structure.observability import Observability, blind_node, observability
from fbtool.text import shown

MOST_LISTED_EDGES = 1_000_000
"""A plan with more edges than this, and than the input, is only counted."""

_MOST_NODES_WITH_ALL_TIES = 32


class Menu(NamedTuple):
    """Equally cheap plans. Each has the `fixed` cells, and from each group those of one option.

    `groups` and `options` have an entry for each of the `cells`.
    """

    fixed: Ints
    cells: Ints = NO_CELLS
    groups: Ints = NO_CELLS
    options: Ints = NO_CELLS


def unmet_goals(found: Classification) -> list[Goal]:
    if found.graph_class == GraphClass.TRIVIAL:
        return []
    met = {
        Goal.OBSERVABLE: found.graph_class.is_learnable,
        Goal.STRONGLY_OBSERVABLE: found.graph_class.is_strong,
        Goal.STRONGLY_REVEALING: found.strongly_revealing,
        Goal.FULL_INFORMATION: found.graph_class == GraphClass.FULL_INFORMATION,
    }
    return [goal for goal, is_met in met.items() if not is_met]


def obstacles(market: Market) -> dict[Goal, tuple[str, tuple[str, ...]]]:
    """For each goal that buying everything would not meet: why, and the node or pair at fault."""
    if market.is_open:
        return {}
    graph = market.improved(market.offers)
    found = classify(graph)
    return {goal: _obstacle(goal, graph, found) for goal in unmet_goals(found)}


def _obstacle(
    goal: Goal, graph: FeedbackGraph, found: Classification
) -> tuple[str, tuple[str, ...]]:
    nodes: tuple[int, ...] | None
    if found.unseen_node is not None:
        words, nodes = "no allowed edge shows {0}", (found.unseen_node,)
    elif found.weak_pair:
        words, nodes = "neither {0} → {0} nor {1} → {0} is allowed", found.weak_pair
    elif goal == Goal.STRONGLY_REVEALING:
        words, nodes = "neither of {0} and {1} is allowed to see both", found.uncompared_pair
    else:
        target = int(graph.in_degrees.argmin())
        source = blind_node(graph, target) if graph.looped[target] else target
        words, nodes = "{0} → {1} is not allowed", (source, target)
    labels = graph.labels_of(nodes or ())
    return words.format(*map(shown, labels)), tuple(dict.fromkeys(labels))


def is_too_long(market: Market, goal: Goal) -> bool:
    """Whether the goal's edges are too many to list. Priced ones never outnumber the input."""
    if not market.is_open or goal not in (Goal.STRONGLY_REVEALING, Goal.FULL_INFORMATION):
        return False
    graph = market.graph
    return edge_count(market, goal) > max(MOST_LISTED_EDGES, graph.node_count + graph.edge_count)


def edge_count(market: Market, goal: Goal) -> int:
    """The edges that full information or a strongly revealing graph takes, at a cost of 1 each."""
    graph = market.graph
    if goal == Goal.FULL_INFORMATION:
        return market.item_count
    lacking = market.missing(market.reversed(market.listed))
    joined_pairs = (graph.edge_count - graph.self_loop_count + len(lacking)) // 2
    # One node can stay loopless at no cost, if each node that it sees also sees it.
    may_stay_loopless = ~graph.looped
    may_stay_loopless[market.ends(lacking)[1]] = False
    loops = graph.node_count - graph.self_loop_count - int(may_stay_loopless.any())
    return math.comb(graph.node_count, 2) - joined_pairs + loops


def menus(market: Market, goal: Goal) -> Iterator[Menu]:
    """The cheapest plans for a goal that has no obstacle. A large graph gets some of them."""
    if goal == Goal.FULL_INFORMATION:
        return iter([Menu(market.for_sale())])
    if goal == Goal.STRONGLY_REVEALING:
        return _strongly_revealing(market)
    return _observable(market) if goal == Goal.OBSERVABLE else _strongly_observable(market)


def _observable(market: Market) -> Iterator[Menu]:
    """Each unseen node takes its cheapest in-edge. The options run from a loop to a hub's edge."""
    graph, cells = market.graph, market.offers
    unseen, degrees = graph.in_degrees == 0, graph.sees.lengths()
    if market.is_open and graph.node_count <= _MOST_NODES_WITH_ALL_TIES:
        cells = market.for_sale()
    elif market.is_open:
        nodes = np.flatnonzero(unseen)
        cells = np.union1d(market.cells(nodes, nodes), market.cells(int(degrees.argmax()), nodes))
    cells = cells[unseen[market.ends(cells)[1]]]
    (sources, targets), prices = market.ends(cells), market.prices(cells)
    least = np.full(graph.node_count, np.inf)
    np.minimum.at(least, targets, prices)
    options = np.where(sources == targets, -1, degrees.argsort(kind="stable").argsort()[sources])
    cheapest = prices == least[targets]
    yield Menu(NO_CELLS, cells[cheapest], targets[cheapest], options[cheapest])


def _strongly_observable(market: Market) -> Iterator[Menu]:
    """Each node that is not yet strongly observable takes a loop, or all its missing in-edges."""
    graph = market.graph
    nodes = np.flatnonzero(observability(graph) != Observability.STRONG)
    loops = market.prices(market.cells(nodes, nodes))
    sources, targets = market.ends(market.listed)
    others = sources != targets
    unlisted = graph.node_count - 1 - np.bincount(targets[others], minlength=graph.node_count)
    prices = market.prices(market.listed[others])
    in_edges = _rounded(np.bincount(targets[others], prices, graph.node_count).astype(float))
    in_edges[unlisted > 0] += unlisted[unlisted > 0] * market.default
    looping, watched = nodes[loops <= in_edges[nodes]], nodes[in_edges[nodes] <= loops]
    cells = np.concatenate((market.cells(looping, looping), _missing_in_edges(market, watched)))
    sources, targets = market.ends(cells)
    yield Menu(NO_CELLS, cells, targets, (sources != targets).astype(np.int64))


def _strongly_revealing(market: Market) -> Iterator[Menu]:
    """A menu for each cheapest choice of the one loopless node, or of none."""
    size = market.graph.node_count
    nodes, (firsts, seconds) = np.arange(size), np.triu_indices(size, 1)
    order, is_acyclic = chains.forward_order(market.graph.sees)
    # One chain has the least variance that α = 1 allows. Failing that, coins leave a small mas.
    if is_acyclic and size > chains.SMALL_GRAPH_NODES:
        swap = order.argsort()[firsts] > order.argsort()[seconds]
    else:
        swap = np.random.default_rng(0).random(len(firsts)) < 0.5
    forward = market.cells(np.where(swap, seconds, firsts), np.where(swap, firsts, seconds))
    both = np.stack((forward, market.reversed(forward)))
    prices = market.prices(both)
    needed = (prices == prices.min(axis=0)) & ~market.has(both).any(axis=0)
    for loopless in _cheapest_loopless(market):
        looped = nodes[nodes != loopless]
        loops = market.missing(market.cells(looped, looped))
        fixed = np.concatenate((loops, _missing_in_edges(market, nodes[nodes == loopless])))
        options, groups = np.nonzero(needed & (firsts != loopless) & (seconds != loopless))
        yield Menu(fixed, both[options, groups], groups, options)
        if size > _MOST_NODES_WITH_ALL_TIES:
            return


def _cheapest_loopless(market: Market) -> Ints:
    """The nodes that it is cheapest to leave without a loop, where K stands for no node.

    Such a node saves its loop, but each of its pairs must take the edge that points towards it.
    """
    nodes = np.arange(market.graph.node_count)
    prices = market.prices(market.cells(nodes[:, None], nodes))
    loops = np.append(prices.diagonal(), 0)
    if np.isinf(loops).any():
        return np.flatnonzero(np.isinf(loops))
    extra = np.append((prices - np.minimum(prices, prices.T)).sum(axis=0), 0)
    extra[:-1][market.graph.looped] = np.inf
    costs = _rounded(loops.sum() - loops + extra)
    return np.flatnonzero(costs == costs.min())


def _missing_in_edges(market: Market, nodes: Ints) -> Ints:
    sources = np.arange(market.graph.node_count)[:, None]
    return market.missing(market.cells(sources, nodes)[sources != nodes])


def _rounded(amounts: Floats) -> Floats:
    distinct, places = np.unique(amounts, return_inverse=True)
    return np.array([money(amount) for amount in distinct.tolist()])[places]
