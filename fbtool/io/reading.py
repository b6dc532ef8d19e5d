"""What a reader returns."""

from dataclasses import dataclass

from fbtool.graph import FeedbackGraph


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
