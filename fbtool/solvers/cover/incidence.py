"""An instance as one bipartite graph, the form in which kernels walk it both ways."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fbtool.kernels import inlined_kernel
from fbtool.sparse import Csr


class Incidence(NamedTuple):
    """Row r is vertex r, and column c is vertex `row_count + c`. Neighbours ascend."""

    starts: NDArray[np.int64]
    indices: NDArray[np.int32]
    row_count: int
    vertex_count: int


def incidence_of(sets: Csr) -> Incidence:
    holders = sets.transposed()
    return Incidence(
        np.concatenate((sets.starts, holders.starts[1:] + len(sets.indices))),
        np.concatenate((sets.indices + np.int32(sets.row_count), holders.indices)),
        sets.row_count,
        sets.row_count + int(sets.column_count),
    )


# Do not use inline="always" here: numba then removes the caller's writes to arrays held in tuples,
# taking them for dead code.
@inlined_kernel
def neighbours(graph: Incidence, vertex: int) -> NDArray[np.int32]:
    """The columns of a row, or the rows that hold a column."""
    return graph.indices[graph.starts[vertex] : graph.starts[vertex + 1]]
