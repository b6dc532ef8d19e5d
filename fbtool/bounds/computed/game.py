"""The game that a certificate is checked for, and what every checker shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from fbtool.bounds.setting import Column, Setting
from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.sparse import Ints, Mask

MARGIN = 1e-11
"""A checker gives up this share of each term's size: far more than doubles can round away."""


@dataclass(frozen=True)
class CertifiedGame:
    """T rounds of losses in [0, 1]: oblivious, with a switching cost, or with memory."""

    horizon: int
    switching_cost: float = 0.0
    memory: int = 0

    @classmethod
    def of(cls, column: Column, setting: Setting) -> "CertifiedGame":
        if column.has_memory:
            return cls(setting.horizon, memory=setting.memory_in(column))
        return cls(setting.horizon, setting.switching_cost if column == Column.SWITCHING else 0.0)

    @property
    def longest_hold(self) -> int:
        """Losses may stay the same for this many rounds without a switch among them paying off."""
        return min(self.horizon, 1 + (self.memory or int(self.switching_cost)))


def require(holds: object, rule: str) -> None:
    """Refuse a certificate that breaks a rule of its proof."""
    if not holds:
        raise FbtoolError(f"the certificate proves nothing unless {rule}")


def require_moderate(*sizes: float) -> None:
    """Beyond these a quotient can overflow into a NaN, which `min` would silently pass over."""
    require(all(1e-30 < size < 1e30 for size in sizes), "its sizes are positive, 1e-30 to 1e30")


class Stretch(Protocol):
    """A stage of a certificate."""

    @property
    def end(self) -> int: ...


def starts(stages: Sequence[Stretch]) -> list[int]:
    return [0, *(stage.end for stage in stages[:-1])]


def require_in_turn(stages: Sequence[Stretch], last: int) -> None:
    require(stages and all(stage.end % 1 == 0 for stage in stages), "it has stages of whole rounds")
    spans = zip(starts(stages), stages, strict=True)
    require(
        all(start < one.end <= last for start, one in spans), f"its stages end in turn by {last}"
    )


def members(graph: FeedbackGraph, nodes: Ints) -> Mask:
    """Which nodes of the graph are among `nodes`."""
    among = np.zeros(graph.node_count, dtype=bool)
    among[nodes] = True
    require(among.sum() == len(nodes) > 0, "it names some nodes, each once")
    return among


def seen_counts(graph: FeedbackGraph, among: Mask) -> Ints:
    """How many of the marked nodes each node sees."""
    return np.diff(np.flatnonzero(among[graph.sees.indices]).searchsorted(graph.sees.starts))
