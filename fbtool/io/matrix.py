"""Adjacency matrices, as text or .npy: a nonzero in row u and column v means that u sees v."""

import io
import warnings
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.amounts import amount
from fbtool.io.cells import Row
from fbtool.io.header import columns_called, named_header
from fbtool.io.labels import is_number, number
from fbtool.io.reading import Remarks, in_doubt
from fbtool.io.table import TextTable, note_title
from fbtool.limits import MAX_EDGES, require_at_most
from fbtool.probabilities import PROBABILITY_NAMES, are_probabilities, matrix_probabilities
from fbtool.sparse import Floats, Ints, Mask
from fbtool.text import counted, shown

_KIND = "adjacency matrix, a row sees its columns"


def read_matrix(
    table: TextTable, header: bool | None, certain: bool, remarks: Remarks
) -> FeedbackGraph | None:
    """The graph, if the table is a matrix. Unless that is `certain`, the cells must show it."""
    if not certain and named_header(table) is not None:
        return None
    for top in dict.fromkeys((0, table.title_rows())):
        if header is not False and (size := _size_by_labels(table, top, certain)):
            return _read(table, top + 1, size, True, True, remarks)
    # The columns may be `named` above, and the rows `labelled` to the left.
    for named, labelled in product((False, True) if header is None else (header,), (False, True)):
        rows = table.head[top + named :]
        size = rows[0].width - labelled if len({row.width for row in rows}) == 1 else 0
        fits = size == len(rows) > 0
        if size and not table.complete:  # `_read` counts the rows. Labels are all distinct.
            across, down = rows[0].cells[1:], [row.cells[0] for row in rows]
            fits = size > len(rows) and (named or header is False or not _are_ids(across))
            fits &= labelled or not _are_ids(down)
        values = np.array([list(map(number, row.cells[labelled:])) for row in rows if fits])
        names = table.head[top].cells if named else ()
        if fits and not np.isnan(values).any() and (certain or _is_matrix(rows, names, values)):
            return _read(table, top + named, size, named, labelled, remarks)
    # Rows of 0s and 1s make no sense as edges, unless they are edges between 0 and 1.
    rows = table.head[top:]
    binary = [number(cell) in (0, 1) for row in rows[1:] for cell in row.cells[1:]]
    widest, repeating = max(row.width for row in rows), len({r.cells[:2] for r in rows}) < len(rows)
    packed = all(len(row.text) == len(rows) > 1 and not row.text.strip("01") for row in rows)
    if (
        certain
        or packed
        or _names_its_rows(rows)
        or (widest + repeating > 3 and 6 * sum(binary) >= 5 * len(binary) > 0)
    ):
        fault = f"the matrix on {rows[0]} is not a square of separate numbers; if it is none,"
        raise in_doubt(fault, format="edges")
    return None


def _names_its_rows(rows: list[Row]) -> bool:
    """Whether a header of words names several rows, which hold more numbers than words."""
    header, cells = set(rows[0].cells) - {""}, [cell for row in rows[1:] for cell in row.cells]
    numeric = 2 * sum(map(is_number, cells)) > len(cells)
    return numeric and not any(map(is_number, header)) and len(header.intersection(cells)) > 1


def _are_ids(cells: Sequence[str]) -> bool:
    return len(set(filter(str.isdecimal, cells))) == len(cells)


def _either(row: Row) -> FbtoolError:
    return in_doubt(f"{row} may start a matrix or a list of edges;", format=["matrix", "edges"])


def _size_by_labels(table: TextTable, top: int, certain: bool) -> int:
    """The size of a matrix whose header names its rows, or 0."""
    header, *rows = table.head[top:]
    labels, cells = {row.cells[0] for row in rows}, {c for row in rows for c in row.cells[1:]}
    corner = not header.cells[0] or header.width == max((row.width for row in rows), default=0)
    names = header.cells[corner:]
    if not (0 < len(rows) == len(labels & set(names))) or (table.complete and names[len(rows) :]):
        return 0
    numeric = all(map(is_number, cells - {""}))
    if header.cells[0]:  # With numbers for names, `0 1 2` above rows 1 and 2 is also three edges.
        full = len(names) > 1 and {row.width for row in rows} == {len(names) + 1}
        return len(names) * (full and numeric and not (corner and is_number(header.cells[0])))
    if names in (("0", "1"), ("0", "1", "2")):  # pandas saves two or three edges like this too.
        if (
            numeric
            and not certain
            and "" not in cells
            and not are_probabilities(np.array([*map(number, cells)])).all()
        ):
            raise _either(rows[0])
        return len(names) * numeric
    return len(names)


def _is_matrix(rows: list[Row], names: tuple[str, ...], values: Floats) -> bool:
    """Whether a square of numbers is a matrix (True), an edge list (False), or in doubt."""
    size, named, labelled = values.shape[1], bool(names), len(rows[0].cells) > values.shape[1]
    if size == 3 and columns_called(PROBABILITY_NAMES, names[2:]):
        return False
    if size == 1 or (labelled and len({row.cells[0] for row in rows}) < len(rows)):
        return False
    if len(set(names)) < len(names) or (named and all(number(name) in (0, 1) for name in names)):
        return False
    pairs = [tuple(pair) for pair in values[:, :2].tolist()]
    ascending = not labelled and pairs == sorted(set(pairs))
    binary = np.isin(values, (0, 1)).all()
    if not binary and are_probabilities(values).all():
        if size > 3 or (size + labelled > 2 and (values[:, : 2 - labelled] % 1).any()):
            return True
    elif not binary:
        zeros = (values[:, 2:] == 0).any()
        plain = labelled or named or not (zeros or (values[:, :2] != values[:, :2].round()).any())
        if size == 2 or (size < 5 and plain):
            return False
        if zeros and size > 3 and len(set(pairs)) < len(pairs):
            return True
    elif size == 2:
        if labelled and not named and rows[0].cells[0] != "0":  # From 0, they may number rows.
            return not any(is_number(row.cells[0]) for row in rows)
        padded = any(cell in ("00", "01") for row in rows for cell in row.cells)  # Labels.
        typed = ascending and all(len(cell) == 1 for cell in rows[0].cells)
        if padded or typed or (named and all(map(is_number, names))):
            return False
    elif not (size == 3 and ascending and values[:, 2].all()):
        return True
    raise _either(rows[0])


def _read(
    table: TextTable, first_row: int, size: int, named: bool, labelled: bool, remarks: Remarks
) -> FeedbackGraph:
    # With labels on both sides, a spreadsheet's blank cell can only mean no edge.
    blanks_allowed = named and labelled and not table.separator.runs
    body = table.body(first_row)
    wrong = body.widths > size + 1 if blanks_allowed else body.widths != size + labelled
    body.refuse(wrong, f"does not have the {counted(size, 'number')} of the matrix's rows")
    if len(body) != size:
        fault = f"a matrix is square, but this does not have {counted(size, 'row')}; for a list,"
        raise in_doubt(fault, format="edges")
    targets, entries = [], []
    for row in body:
        values = row.spans[labelled:].numbers(amount, blank=0 if blanks_allowed else np.nan)
        for column in np.flatnonzero(np.isnan(values)):
            raise FbtoolError(f"{row} has no number in column {column + labelled + 1}")
        targets.append(np.flatnonzero(edges_among(values)))
        entries.append(values[targets[-1]])
    note_title(table.head[: first_row - named], remarks)
    remarks.kind = _KIND
    row_labels = [row.cell(0) if labelled else str(at) for at, row in enumerate(body)]
    labels = list(table.head[first_row - 1].cells) if named else row_labels
    if not size <= len(labels) <= size + labelled:
        raise FbtoolError(f"{table.head[first_row - 1]} does not name the {size:,} columns")
    nodes = _row_nodes(labels[-size:], row_labels if labelled else [])
    ends = np.repeat(nodes, list(map(len, targets))), np.concatenate(targets)
    return FeedbackGraph(labels[-size:], *ends, probabilities_of(np.concatenate(entries), remarks))


def _row_nodes(labels: list[str], row_labels: list[str]) -> Ints:
    """The node of each row."""
    place = {label: node for node, label in enumerate(labels)}
    if len(place) < len(labels) or "" in place:
        raise FbtoolError("the matrix has a blank or a repeated label")
    if place.keys().isdisjoint(row_labels) and _are_ids(row_labels):  # The rows are numbered.
        return np.arange(len(labels), dtype=np.int32)
    if missing := place.keys() - set(row_labels):
        raise FbtoolError(f"the matrix has a column {shown(min(missing))}, but no such row")
    return np.array([place[label] for label in row_labels], np.int32)


def edges_among(values: NDArray[Any]) -> Mask:
    return np.isfinite(values) & (values != 0)


def probabilities_of(entries: NDArray[Any], remarks: Remarks) -> Floats | None:
    """The probabilities that the edges of a matrix have. Other weights are remarked on."""
    probabilities = matrix_probabilities(entries, remarks.weights)
    if probabilities is None and (entries != 1).any():
        remarks.ignored("weights", "Ignored the weights: any but 0 and infinity is an edge.")
    return probabilities


def read_npy_graph(data: bytes, remarks: Remarks) -> FeedbackGraph:
    """A square array is a matrix, and integers in two rows or two columns are edges."""
    array = npy_array(data)
    square = len(array) == array.shape[1]
    if not square and 2 in array.shape and array.dtype.kind in "iu":
        remarks.kind = "array of edges"
        return FeedbackGraph.from_edges(array.T if len(array) == 2 else array)
    if not square or np.isnan(array).any():
        raise FbtoolError(f"shape {array.shape} is no square without NaN, nor pairs of integers")
    is_edge = edges_among(array)
    require_at_most(int(is_edge.sum()), MAX_EDGES, "edges")
    remarks.kind = _KIND
    sources, targets = np.nonzero(is_edge)
    probabilities = probabilities_of(array[is_edge], remarks)
    return FeedbackGraph(np.arange(len(array)), sources, targets, probabilities)


def npy_array(data: bytes) -> NDArray[Any]:
    """The numbers of a .npy file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            array = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    except Exception:  # NumPy lets its tokenizer's errors through.
        raise FbtoolError("it is no table of numbers in .npy form, or it is cut short") from None
    if array.dtype.kind not in "biuf" or array.ndim != 2 or not array.size:
        raise FbtoolError(f"it is no table of numbers: shape {array.shape}, type {array.dtype}")
    return array
