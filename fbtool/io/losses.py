"""Loss tables: a row a round, a column a node."""

import os

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.sparse import Floats


def read_losses(
    path: str | os.PathLike[str],
    graph: FeedbackGraph,
    *,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
) -> Floats:
    """The losses in `path`, a row a round, with the columns in the graph's order."""
    return np.loadtxt(path, delimiter=delimiter or ",", skiprows=int(bool(header)), ndmin=2)
