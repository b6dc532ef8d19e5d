"""What takes the place of mas and δ* on a graph whose edges have probabilities.

`docs/uncertain-edges.md` has the proofs. Every choice made here gives a true bound, so the searches
affect only how good it is.
"""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fbtool.budget import Budget
from fbtool.graph import FeedbackGraph
from fbtool.probabilities import chance_within
from fbtool.solvers.cover.weighted import weighted_cover
from fbtool.sparse import Floats, Ints, Mask
from fbtool.structure.caching import cached_while_alive
from fbtool.structure.numbers import find_mas

LARGE_GRAPH_EDGES = 100_000
"""From here on, fewer thresholds and batch sizes are tried."""
_COVER_HOLDS = (1, 32)
_SAMPLED_NODES = 500
_ROUNDING = 1 + 1e-12


@dataclass(frozen=True, eq=False)
class Cover:
    """A distribution to explore with, made for the nodes whose self-loop is at most `cutoff`."""

    cutoff: float
    nodes: Ints
    chances: Floats


class Split(NamedTuple):
    """A division of the nodes: those of `cover` are left to exploring, and the others are not."""

    cover: Cover
    explored_count: int
    exploring: float
    """D: exploring shows each of its nodes with a chance of at least 1/D."""
    threshold: float
    """The edges that it keeps give `variance` to within 1%. Infinity stands for the self-loops."""
    variance: float
    """M: for any weights q, Σ q_i / P_i over the other nodes is at most this."""
    faintest: float
    """Every other action sees each explored node with at least this chance. It may be 0."""


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """What the solvers found. The splits follow from it by a few passes over the edges."""

    graph: FeedbackGraph = field(repr=False)
    mas: dict[float, int]
    """For each threshold, an upper bound on mas of the edges that `kept_edges` marks."""
    covers: tuple[Cover, ...]

    def splits(self, rounds: int = 1) -> list[Split]:
        """The splits for a learner that holds each action for `rounds` rounds, or more."""
        spare_bits = max(rounds.bit_length() - 3, 0)
        rounds = rounds >> spare_bits << spare_bits  # So that nearby batch sizes share the work.
        if self.graph.edge_count > LARGE_GRAPH_EDGES:
            rounds = min(4 ** ((rounds.bit_length() - 1) // 2), 4**6)
        return self._splits(rounds)

    def split_at(self, cutoff: float, rounds: int) -> Split:
        return next(split for split in self.splits(rounds) if split.cover.cutoff == cutoff)

    @cached_property
    def least_best_edge(self) -> float:
        """Every node has an in-edge that is at least this likely."""
        return float(likeliest_in_edges(self.graph).min())

    @cached_property
    def distinct_loops(self) -> tuple[Floats, Ints]:
        """The self-loops' probabilities, rounded down to 11 bits, and how often each occurs."""
        fractions, powers = np.frexp(self.graph.loop_probabilities)
        return np.unique(np.ldexp(np.floor(fractions * 2048) / 2048, powers), return_counts=True)

    @cached_while_alive
    def _splits(self, rounds: int) -> list[Split]:
        cutoffs = dict.fromkeys(cover.cutoff for cover in self.covers)
        return [self._split(cutoff, rounds) for cutoff in cutoffs]

    def _split(self, cutoff: float, rounds: int) -> Split:
        graph, explored = self.graph, self.graph.loop_probabilities <= cutoff
        loops = chance_within(graph.loop_probabilities[~explored], rounds)
        variances = {
            level: _variance(chance_within(self._floors(level)[~explored], rounds), loops, mas)
            for level, mas in self.mas.items()
        }
        variances[math.inf] = _variance(loops, loops, len(loops))
        least = min(variances.values())
        threshold = max(one for one, variance in variances.items() if variance <= 1.01 * least)
        covers = [cover for cover in self.covers if cover.cutoff == cutoff]
        options = [(self._exploring(cover, explored, rounds), cover) for cover in covers]
        exploring, cover = min(options, key=lambda option: option[0])
        faintest = float(chance_within(self._faintest[explored].min(initial=1), rounds))
        count = int(explored.sum())
        return Split(cover, count, exploring, threshold, least, faintest)

    def _exploring(self, cover: Cover, explored: Mask, rounds: int) -> float:
        if not explored.any():
            return 0.0
        graph = self.graph
        played = np.bincount(cover.nodes, cover.chances / cover.chances.sum(), graph.node_count)
        by_edge = played.repeat(graph.sees.lengths())
        used = np.flatnonzero((by_edge > 0) & explored[graph.sees.indices])
        chances = by_edge[used] * chance_within(graph.edge_probabilities()[used], rounds)
        shown = np.bincount(graph.sees.indices[used], chances, graph.node_count)
        return float(_ROUNDING / shown[explored].min())

    @cached_while_alive
    def _floors(self, threshold: float) -> Floats:
        """The least probability of a kept edge into each node."""
        return _least_into(self.graph, kept_edges(self.graph, threshold))

    @cached_property
    def _faintest(self) -> Floats:
        """The least chance with which the other actions see each node."""
        graph = self.graph
        is_seen_by_all = graph.in_degrees - graph.looped == graph.node_count - 1
        return _least_into(graph, np.not_equal(*graph.edge_arrays())) * is_seen_by_all


def find_uncertainty(graph: FeedbackGraph, budget: Budget, patience: float) -> Uncertainty:
    """For an observable graph. `patience` is the seconds that each mas may take, roughly."""
    is_large = graph.edge_count > LARGE_GRAPH_EDGES
    sources, targets = graph.edge_arrays()
    among_looped = graph.edge_probabilities()[graph.looped[sources] & graph.looped[targets]]
    thresholds = [low for low, _ in bands(among_looped, 4 if is_large else 8)] or [1.0]
    loops = bands(graph.loop_probabilities[graph.looped], 2 if is_large else 4)
    cutoffs = (0.0, *(high for _, high in loops))
    tasks = [(cutoff, hold) for cutoff in cutoffs for hold in _COVER_HOLDS]
    mas, covers = {}, []
    for done, (cutoff, hold) in enumerate(tasks):
        share = budget.share(1 / (len(tasks) - done + len(thresholds)))
        covers.append(_cover(graph, cutoff, hold, share))
    for done, threshold in enumerate(thresholds):
        thinned = graph.keeping(kept_edges(graph, threshold))
        share = budget.share(1 / (len(thresholds) - done))
        mas[threshold] = find_mas(thinned, share, patience=patience).upper
    return Uncertainty(graph, mas, tuple(covers))


def kept_edges(graph: FeedbackGraph, threshold: float) -> Mask:
    """The edges that are as likely as the threshold, or as their target's self-loop."""
    least = np.minimum(graph.loop_probabilities, threshold)
    return graph.edge_probabilities() >= least[graph.sees.indices]


def likeliest_in_edges(graph: FeedbackGraph) -> Floats:
    """For each node, the greatest probability of an edge into it."""
    greatest = np.zeros(graph.node_count)
    np.maximum.at(greatest, graph.sees.indices, graph.edge_probabilities())
    return greatest


def bands(probabilities: Floats, most: int) -> list[tuple[float, float]]:
    """The ends of at most `most` groups of probabilities that lie close together, lowest first.

    >>> bands(np.array([1, 0.9, 0.8, 0.1]), 2)
    [(0.1, 0.1), (0.8, 1.0)]
    """
    values = np.unique(probabilities)
    if len(values) <= most:
        return [(value, value) for value in values.tolist()]
    # Even on this scale, the groups are narrow near 1 and wide among the faintest edges.
    depths = np.log1p(np.log2(values[-1] / values))
    groups = np.minimum(depths / depths[0] * most, most - 1).astype(int)
    parts = np.split(values, np.flatnonzero(np.diff(groups)) + 1)
    return [(float(part[0]), float(part[-1])) for part in parts]


def _cover(graph: FeedbackGraph, cutoff: float, hold: int, budget: Budget) -> Cover:
    explored = graph.loop_probabilities <= cutoff
    if not explored.any():
        return Cover(cutoff, np.empty(0, dtype=np.int64), np.empty(0))
    assert graph.seen_by_probabilities is not None
    chances = graph.seen_by_probabilities[explored.repeat(graph.in_degrees)]
    holders = graph.seen_by.take_rows(np.flatnonzero(explored))
    weights = weighted_cover(holders, chance_within(chances, hold), budget)
    return Cover(cutoff, np.flatnonzero(weights), weights[weights > 0] / weights.sum())


def _least_into(graph: FeedbackGraph, edges: Mask) -> Floats:
    least = np.ones(graph.node_count)
    np.minimum.at(least, graph.sees.indices[edges], graph.edge_probabilities()[edges])
    return least


def _variance(floors: Floats, loops: Floats, mas: int) -> float:
    """At least Σ r / (floor + (loop − floor) r), for any r from 0 to 1 that sum to at most mas.

    By duality any price on r gives such a bound, so the price is chosen on a sample of the nodes.
    """

    def profits(prices: Floats, step: int) -> Floats:
        low, rise, price = floors[::step], (loops - floors)[::step], prices[:, None]
        shares = np.clip((np.sqrt(low / price) - low) / np.maximum(rise, 1e-14 * low), 0, 1)
        return np.maximum(shares / (low + rise * shares) - price * shares, 0).sum(axis=1)

    if len(loops) <= mas:
        return float((1 / loops).sum() * _ROUNDING)
    step, low, high = 1 + len(loops) // _SAMPLED_NODES, floors.min(), 1 / floors.min()
    for _ in range(4):
        prices = np.geomspace(low, high, 33)
        best = int((prices * mas + step * profits(prices, step)).argmin())
        low, high = prices[max(best - 1, 0)], prices[min(best + 1, 32)]
    return float((prices[best] * mas + profits(prices[[best]], 1)[0]) * _ROUNDING)
