"""Adjacency matrices, as text or .npy: a nonzero in row u and column v means that u sees v."""

import io
import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.matrix_layout import MatrixLayout
from fbtool.io.numbers import numbers
from fbtool.io.reading import Remarks
from fbtool.io.table import Table, note_title
from fbtool.limits import MAX_EDGES, require_at_most
from fbtool.sparse import Ints
from fbtool.text import counted, shown


def read_text_matrix(table: Table, layout: MatrixLayout, remarks: Remarks) -> FeedbackGraph:
    size, offset = layout.size, int(layout.labelled)
    # With labels on both sides, a spreadsheet's blank cell can only mean no edge.
    blanks_allowed = layout.named and layout.labelled and not table.separator.runs
    row_labels: list[str] = []
    sources, targets = [], []
    row_count = edge_count = cell_count = 0
    for block in table.blocks(layout.first_row, remarks):
        wrong = block.widths > size + offset if blanks_allowed else block.widths != size + offset
        block.refuse(wrong, f"does not have the {counted(size, 'number')} of the matrix's rows")
        rows, columns = block.all_cells()
        cells = block.firsts[rows] + columns
        wanted = columns >= offset
        if blanks_allowed:
            wanted &= block.ends[cells] > block.starts[cells]
        rows, columns, values = rows[wanted], columns[wanted], numbers(block, cells[wanted])
        if np.isnan(values).any():
            at = np.isnan(values).argmax()
            raise FbtoolError(f"{block.row(rows[at])} has no number in column {columns[at] + 1}")
        note_weights(values, remarks)
        sources.append((rows[values != 0] + row_count).astype(np.int32))
        targets.append((columns[values != 0] - offset).astype(np.int32))
        if layout.labelled:
            row_labels += [block.row(row, 1).cells[0] for row in range(len(block.widths))]
        row_count += len(block.widths)
        edge_count += len(sources[-1])
        cell_count += len(values)
        require_at_most(edge_count, MAX_EDGES, "edges")
    if row_count != size or not size:
        raise FbtoolError(
            f"an adjacency matrix is square, but this has {counted(row_count, 'row')} of "
            f"{counted(size, 'number')}; if it is a list of edges, give --format edges"
        )
    if cell_count < size * size:
        remarks.notes.append("Read blank cells as no edge.")
    note_title(table.head[: layout.first_row - layout.named], remarks)
    labels, row_nodes = _labels(table, layout, row_labels)
    remarks.kind = "adjacency matrix, a row sees its columns"
    return FeedbackGraph(labels, row_nodes[np.concatenate(sources)], np.concatenate(targets))


def _labels(
    table: Table, layout: MatrixLayout, row_labels: list[str]
) -> tuple[list[str] | Ints, Ints]:
    """The labels in the columns' order, and the node of each row."""
    in_order = np.arange(layout.size, dtype=np.int32)
    if not layout.named and not layout.labelled:
        return in_order, in_order
    labels = row_labels
    if layout.named:
        header = table.head[layout.first_row - 1]
        names = table.all_cells(header)
        if not layout.size <= len(names) <= layout.size + layout.labelled:
            raise FbtoolError(f"{header} does not name the matrix's {layout.size:,} columns")
        labels = list(names[-layout.size :])
    place = {label: node for node, label in enumerate(labels)}
    if len(place) < len(labels) or "" in place:
        raise FbtoolError("the matrix has a blank or a repeated label")
    if place.keys().isdisjoint(row_labels):  # R numbers the rows, and calls the columns V1, V2.
        return labels, in_order
    if missing := place.keys() - set(row_labels):
        raise FbtoolError(f"the matrix has a column {shown(min(missing))}, but no such row")
    return labels, np.array([place[label] for label in row_labels], np.int32)


def note_weights(values: NDArray[Any], remarks: Remarks) -> None:
    if "weights" not in remarks.extras and ((values != 0) & (values != 1)).any():
        remarks.ignored("weights", "Ignored the weights: every entry but 0 is an edge.")


def read_npy_matrix(data: bytes, remarks: Remarks) -> FeedbackGraph:
    array = npy_array(data)
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        raise FbtoolError(
            f"an adjacency matrix is square, but this array has shape {array.shape}; save a list "
            'of edges as text, with numpy.savetxt(path, edges, fmt="%d")'
        )
    require_at_most(int(np.count_nonzero(array)), MAX_EDGES, "edges")
    note_weights(array, remarks)
    remarks.kind = "adjacency matrix, a row sees its columns"
    return FeedbackGraph.from_matrix(array)


def npy_array(data: bytes) -> NDArray[Any]:
    """The numbers of a .npy file. Its declared size is checked before anything is allocated."""
    file = io.BytesIO(data)
    npy = np.lib.format
    try:
        with warnings.catch_warnings(action="ignore"):
            old = npy.read_magic(file) == (1, 0)
            read_header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
            shape, by_columns, dtype = read_header(file)
    except Exception:  # NumPy lets its tokenizer's errors through.
        raise FbtoolError("this is not a .npy file, or its header is damaged") from None
    if dtype.kind not in "biuf" or min(shape, default=1) < 1 or len(shape) > 2:
        raise FbtoolError(f"the array is no table of numbers: it has shape {shape}, type {dtype}")
    count = math.prod(shape)
    if count * dtype.itemsize > len(data) - file.tell():
        raise FbtoolError(f"it declares an array of shape {shape}, but is cut short")
    array = np.frombuffer(data, dtype, count, file.tell())
    return array.reshape(shape, order="F" if by_columns else "C")
