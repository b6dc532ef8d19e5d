"""The worlds of `worlds`, on a graph whose edges have probabilities.

A round of action j tells w(j, i) times what one observation of candidate i does. So any nodes may
be candidates, and the checker counts what they see of each other.
"""

from dataclasses import dataclass

import numpy as np

from fbtool.bounds.computed.game import MARGIN, CertifiedGame, members, require
from fbtool.bounds.computed.worlds import Visibility, Worlds
from fbtool.graph import FeedbackGraph
from fbtool.sparse import Floats, Mask


@dataclass(frozen=True, eq=False)
class UncertainWorlds(Worlds):
    """Oblivious and independent losses, drawn afresh in each round."""

    def view(self, graph: FeedbackGraph, game: CertifiedGame) -> Visibility:
        is_plain = self.hold == 1 and not (self.exclusive or game.memory or game.switching_cost)
        require(is_plain, "its losses are oblivious, independent and not held")
        among, count = members(graph, self.candidates), len(self.candidates)
        # The backward form needs only the sum of a node's chances to see each candidate.
        require(self.form != "forward" or count == 1, "the forward form has one candidate")
        others, safe = ~among, [] if self.safe is None else [self.safe]
        require(not among[safe].any(), "the safe node is no candidate")
        others[safe] = False
        totals = np.minimum(total_chances(graph, among) * (1 + 1000 * MARGIN), count)
        most = (float(totals[nodes].max(initial=0)) for nodes in (among, others, safe))
        return Visibility(count, *most)


def total_chances(graph: FeedbackGraph, among: Mask) -> Floats:
    """For each node, the sum of the probabilities of its edges to the marked nodes."""
    edges = np.flatnonzero(among[graph.sees.indices])
    sources = graph.sees.starts.searchsorted(edges, side="right") - 1
    return np.bincount(sources, graph.edge_probabilities()[edges], graph.node_count).astype(float)
