"""Tied coins choose one of several sets of nodes, and then worlds hide the best node of that set.

The regrets of the two phases add. So the bound grows both with α and with ln(K/α).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fbtool.bounds.computed.coins import mean_lead
from fbtool.bounds.computed.game import CertifiedGame, members, require
from fbtool.bounds.computed.worlds import Stage, Worlds
from fbtool.graph import FeedbackGraph
from fbtool.sparse import Ints


@dataclass(frozen=True, eq=False)
class TwoPhases:
    """For `coin_rounds` the nodes of each set share a loss, and all other nodes lose 1.

    The set that then leads gives the candidates of backward worlds, whose `stages` count their
    rounds from the end of the first phase.
    """

    sets: Sequence[Ints]
    coin_rounds: int
    stages: tuple[Stage, ...]

    def check(self, graph: FeedbackGraph, game: CertifiedGame) -> float:
        """The regret that this forces on every learner, whichever set leads."""
        require(not (game.memory or game.switching_cost), "its adversary is oblivious")
        require(len(self.sets) >= 2, "it has two sets")
        members(graph, np.concatenate(self.sets))
        is_inside = self.coin_rounds % 1 == 0 and 0 < self.coin_rounds < game.horizon
        require(is_inside, "its coins take a whole number of the rounds, and not all")
        rest = replace(game, horizon=game.horizon - int(self.coin_rounds))
        worlds = [Worlds("backward", nodes, self.stages) for nodes in self.sets]
        kinds = {one.view(graph, rest): one for one in worlds}
        second = min(one.value(view, rest) for view, one in kinds.items())
        return mean_lead(len(self.sets), int(self.coin_rounds)) + second
