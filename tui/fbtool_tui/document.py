"""The graph being edited: where it came from, its versions, and undo."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fbtool.graph import FeedbackGraph
from fbtool.io import Reading
from fbtool.sparse import Ints
from fbtool.structure.survey import Structure
from fbtool.whatif import EdgeEffects

if TYPE_CHECKING:
    from fbtool.sim import CheckResult, SimulationResult

MOST_SMALL_NODES = 40
"""Up to here, results are worth waiting a moment for, and need no other process."""

_MOST_STEPS = 1000
_MOST_REMEMBERED_SIZE = 20_000_000


@dataclass
class Origin:
    """A graph as it was opened or last saved. `path` is None unless it is the user's own file."""

    name: str
    graph: FeedbackGraph
    path: Path | None = None
    reading: Reading | None = None

    @classmethod
    def of(cls, reading: Reading, path: Path | None = None) -> Origin:
        return cls(reading.name, reading.graph, path, reading)

    @property
    def stem(self) -> str:
        """The start of a name for a file made from this graph."""
        return Path(self.name.removesuffix(".gz")).stem.replace(" ", "-")


class Version:
    """One state of the graph, with what has been worked out about it. Results live here, so they
    cannot be shown beside another graph."""

    def __init__(self, origin: Origin, graph: FeedbackGraph | None = None) -> None:
        self.origin = origin
        self.graph = graph or origin.graph
        self.effects = EdgeEffects(self.graph)
        self.classification, self.regime = self.effects.classification, self.effects.current
        # These build their tables now, which for a large graph is in a job.
        self.seen_by = self.graph.seen_by
        self.effects.column(0)
        self.structure: Structure | None = None
        self._narrowest: Structure | None = None
        self.intervals: dict[str, tuple[int, int]] = {}
        self.played: SimulationResult | CheckResult | None = None

    def learn(self, found: Structure) -> None:
        """Take a solver's numbers, except where an earlier solver got further."""
        earlier = (self._narrowest or found).numbers
        narrower: dict[str, Any] = {
            name: old
            for name, new in found.numbers.items()
            if new and (old := earlier[name]) and old.upper - old.lower < new.upper - new.lower
        }
        self.structure = self._narrowest = replace(found, **narrower)

    @property
    def size(self) -> int:
        return self.graph.node_count + self.graph.edge_count

    @property
    def is_small(self) -> bool:
        return self.graph.node_count <= MOST_SMALL_NODES

    @property
    def proved(self) -> bool:
        return self.structure is not None and self.structure.proved

    @property
    def unsaved(self) -> bool:
        return self.graph is not self.origin.graph and self.graph != self.origin.graph


@lru_cache(maxsize=256)
def toggle_effects(version: Version, target: int) -> Ints:
    """What toggling each cell of a column would do. It is kept for the columns in view."""
    return version.effects.column(target)


class History:
    def __init__(self, first: Version) -> None:
        self._versions = [first]
        self._place = 0

    @property
    def current(self) -> Version:
        return self._versions[self._place]

    def push(self, version: Version) -> None:
        kept = [*self._versions[: self._place + 1], version][-_MOST_STEPS:]
        while len(kept) > 2 and sum(old.size for old in kept) > _MOST_REMEMBERED_SIZE:
            del kept[0]
        self._versions, self._place = kept, len(kept) - 1

    def step(self, steps: int) -> None:
        """Go back or forward, as far as there are versions."""
        self._place = max(0, min(self._place + steps, len(self._versions) - 1))
