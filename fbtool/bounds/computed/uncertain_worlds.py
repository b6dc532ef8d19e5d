"""The worlds of `worlds`, on a graph whose edges have probabilities.

A round of action j tells w(j, i) times what one observation of candidate i does. So any nodes may
be candidates, and the checker counts what they see of each other.
"""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fbtool.bounds.computed.coins import mean_lead
from fbtool.bounds.computed.game import MARGIN, CertifiedGame, members, require
from fbtool.bounds.computed.worlds import Action, Case, Stage, Worlds
from fbtool.graph import FeedbackGraph
from fbtool.sparse import Floats, Ints, Mask

MOST_FORWARD = 4
"""The forward form looks at each world apart, so it takes few candidates."""


class Coverage(NamedTuple):
    """What one action sees of the candidates."""

    total: float
    """The sum of its edges' probabilities."""
    groups: list[tuple[int, float]]
    """Numbers of candidates, each with the chance to see one. A candidate itself comes first."""


class UncertainVisibility(NamedTuple):
    size: int
    candidates: list[Coverage]
    safe: list[Coverage]
    other: Coverage
    """It tells at least as much as any node that always loses 1."""


@dataclass(frozen=True, eq=False)
class UncertainWorlds(Worlds):
    """Oblivious and independent losses, drawn afresh in each round."""

    @property
    def safe_nodes(self) -> list[int]:
        return [] if self.safe is None else [self.safe]

    def view(self, graph: FeedbackGraph, game: CertifiedGame) -> Any:
        is_plain = self.hold == 1 and not (self.exclusive or game.memory or game.switching_cost)
        require(is_plain, "its losses are oblivious, independent and not held")
        among, count = members(graph, self.candidates), len(self.candidates)
        others, safe = ~among, self.safe_nodes
        require(not among[safe].any(), "the safe node is no candidate")
        others[safe] = False
        if self.form != "forward":  # Only the mean divergence over the worlds counts.
            totals = total_chances(graph, among)
            own, other = (float(totals[nodes].max(initial=0)) for nodes in (among, others))
            candidate = Coverage(own, [(1, own / count), (count - 1, own / count)])
            return UncertainVisibility(
                count, [candidate], [], Coverage(other, [(count, other / count)])
            )
        require(count <= MOST_FORWARD, f"the forward form has at most {MOST_FORWARD} candidates")
        nodes = np.arange(graph.node_count)
        chances = np.array([total_chances(graph, nodes == one) for one in self.candidates]).T
        own_first = [np.roll(chances[node], -place) for place, node in enumerate(self.candidates)]
        # The bound is symmetric, convex and rising in a row, so one row with the greatest partial
        # sums stands for all the others.
        partial_sums = (-np.sort(-chances[others])).cumsum(axis=1).max(axis=0, initial=0)
        other_coverage = _coverage(np.diff(partial_sums, prepend=0))
        safe_coverages = [*map(_coverage, np.unique(chances[safe], axis=0))]
        return UncertainVisibility(
            count, [*map(_coverage, own_first)], safe_coverages, other_coverage
        )

    def actions(self, stage: Stage, view: Any, game: CertifiedGame) -> list[Action]:
        low, high, safe = stage.low, stage.high, stage.safe_loss
        if_best, if_not = self._divergence(stage, 1, 0), self._divergence(stage, 0, 1)
        require(math.isfinite(if_best + if_not), "one observation cannot settle the world")
        weight, margin = (1 - self.safe_weight) / view.size, 1 + 1000 * MARGIN

        def cases(coverage: Coverage, first_loss: float, loss: float) -> Action:
            """The action loses `first_loss` in the first group's worlds, and otherwise `loss`."""
            found = [Case(self.safe_weight, loss - safe, margin * coverage.total * if_not)]
            for place, (count, chance) in enumerate(coverage.groups):
                told = chance * if_best + (coverage.total * margin - chance) * if_not
                gap = (loss if place else first_loss) - low
                found.append(Case(weight * count, gap, margin * told))
            return [case for case in found if case.weight]

        return [
            *(cases(coverage, low, high) for coverage in view.candidates),
            *(cases(coverage, safe, safe) for coverage in view.safe),
            cases(view.other, 1.0, 1.0),
        ]


@dataclass(frozen=True, eq=False)
class WorldsWithCoins(UncertainWorlds):
    """The safe node and its `peers` all have the safe loss as their mean, and toss tied coins."""

    peers: Ints = field(kw_only=True)

    @property
    def safe_nodes(self) -> list[int]:
        require(self.safe is not None, "it has a safe node")
        nodes = [*super().safe_nodes, *self.peers.tolist()]
        require(len(set(nodes)) == len(nodes), "it names each peer once")
        return nodes

    def value(self, view: Any, game: CertifiedGame) -> float:
        of_worlds = super().value(view, game)
        swing = 2 * min(min(stage.safe_loss, 1 - stage.safe_loss) for stage in self.stages)
        lead = mean_lead(1 + len(self.peers), game.horizon)
        return of_worlds + self.safe_weight * swing * lead * (1 - MARGIN)


def total_chances(graph: FeedbackGraph, among: Mask) -> Floats:
    """For each node, the sum of the probabilities of its edges to the marked nodes."""
    edges = np.flatnonzero(among[graph.sees.indices])
    sources = graph.sees.starts.searchsorted(edges, side="right") - 1
    return np.bincount(sources, graph.edge_probabilities()[edges], graph.node_count).astype(float)


def _coverage(chances: Floats) -> Coverage:
    return Coverage(float(chances.sum()), [(1, chance) for chance in chances.tolist()])
