"""What a reader returns, and what it remarks on the way."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.probabilities import Weights
from fbtool.sparse import Floats, Ints, Mask

UNDIRECTED_HINT = "A comment says undirected; the option `undirected` makes edges mutual."


@dataclass(frozen=True)
class Reading:
    """A graph, and how its file was read.

    `notes` say what was ignored or merged. `extras` name what the file holds that writing the
    graph back over it would lose.
    """

    graph: FeedbackGraph
    name: str
    description: str
    notes: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()
    arguments: Mapping[str, object] = field(default_factory=dict, compare=False)
    """What was given to `read_graph`, so that it can be called so again."""
    may_assume_self_loops: bool = False
    """The commonest slip: the graph has none, and no comment says that this is meant."""
    family: str | None = None
    """The family's name, if the graph was named as in `bandit:20` and no file was read."""


@dataclass
class Remarks:
    """The parts of a `Reading` that the readers fill in as they go.

    `weights` is the caller's argument, which every reader needs.
    """

    weights: Weights | None = None
    kind: str = ""
    direction: str = "directed"
    notes: list[str] = field(default_factory=list)
    extras: list[str] = field(default_factory=list)

    def ignored(self, extra: str, note: str) -> None:
        self.extras.append(extra)
        self.notes.append(note)


def assembled(
    labels: list[str] | Ints,
    sources: Ints,
    targets: Ints,
    remarks: Remarks,
    probabilities: Floats | None = None,
    mutual: Mask | bool = False,
) -> FeedbackGraph:
    """The graph of the edges listed. `mutual` says which go both ways, or whether all do."""
    if np.any(mutual):
        remarks.direction = "undirected" if np.all(mutual) else "partly directed"
        back = np.broadcast_to(mutual, len(sources))
        sources, targets = np.append(sources, targets[back]), np.append(targets, sources[back])
        if probabilities is not None:
            probabilities = np.append(probabilities, probabilities[back])
    return FeedbackGraph(labels, sources, targets, probabilities)


def in_doubt(doubt: str, **settling: object) -> FbtoolError:
    """A refusal that ends in the argument that settles it; a list gives one for each reading."""
    ((name, values),) = settling.items()
    first, *others = (Argument(name, v) for v in (values if isinstance(values, list) else [values]))
    return FbtoolError(f"{doubt} give ", first, *(part for o in others for part in (" or ", o)))
