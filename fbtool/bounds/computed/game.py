"""The game that a certificate is checked for, and what every checker shares."""

from dataclasses import dataclass
from itertools import pairwise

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


def stage_lengths(ends: list[int], game: CertifiedGame, hold: int) -> list[int]:
    """The rounds in each stage, given the round with which each ends."""
    last = game.horizon - game.memory
    require(hold >= 1 and hold % 1 == 0, "its hold is a whole number")
    require(ends and all(end % 1 == 0 for end in ends), "it has stages of whole rounds")
    lengths = [end - start for start, end in pairwise([0, *ends])]
    require(min(lengths) > 0 and ends[-1] <= last, f"its stages end in turn by {last}")
    require(all(end % hold == 0 for end in ends), "its stages end with a hold")
    return lengths


def members(graph: FeedbackGraph, nodes: Ints) -> Mask:
    """Which nodes of the graph are among `nodes`."""
    among = graph.mask_of(nodes)
    require(among.sum() == len(nodes) > 0, "it names some nodes, each once")
    return among
