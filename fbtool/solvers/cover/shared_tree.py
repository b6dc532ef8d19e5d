"""One branch-and-bound tree, searched by one thread or two."""

import math
import threading

from fbtool.solvers.cover.branching import Branching, whole_problem
from fbtool.solvers.cover.estimates import round_up
from fbtool.solvers.cover.incidence import Incidence
from fbtool.solvers.cover.progress import Progress
from fbtool.sparse import Ints

_IDLE_SECONDS = 0.02


class SharedTree:
    """Each member searches a subtree, and gives part of it away when the other has none."""

    def __init__(
        self, graph: Incidence, progress: Progress, demands: Ints | int = 1, endgame: bool = False
    ) -> None:
        self._graph, self._endgame = graph, endgame
        self._progress = progress
        self._searches: dict[int, Branching] = {}
        # A bound for each member's subtree, as of its last slice.
        self._bounds: dict[int, float] = {}
        self._spare = [whole_problem(graph, demands)]
        self._changed = threading.Condition()

    def work(self, member: int) -> None:
        """Search for one slice, or wait a moment for something to search."""
        progress = self._progress
        if member not in self._searches:
            self._searches[member] = Branching(self._graph, progress.solution.upper, self._endgame)
        search = self._searches[member]
        with self._changed:
            if search.idle:
                self._bounds[member] = math.inf
                if not self._spare:
                    self._changed.wait(_IDLE_SECONDS)
                    return
                search.begin(self._spare.pop())
                self._bounds[member] = search.bound
        progress.add(cover=search.run(progress.solution.upper, progress.budget))
        with self._changed:
            wanted = not self._spare and math.inf in self._bounds.values()
            if wanted and (given := search.give_away()):
                self._spare.append(given)
            self._bounds[member] = search.bound
            bounds = [*self._bounds.values(), *(spare.bound for spare in self._spare)]
            progress.add(int(round_up(min(*bounds, progress.solution.upper))))
            self._changed.notify_all()
