"""Read a log of decisions: one that an agent wrote, or a plain bandit log from elsewhere."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.amounts import refuse_thousands
from fbtool.io.cells import TextRows
from fbtool.io.labels import clean_label, is_number, number
from fbtool.io.source import Source, blaming, is_frame, line_at, load
from fbtool.io.table import MISSING, TITLE_ROWS, TextTable
from fbtool.io.value_tables import side_table
from fbtool.sparse import Floats, Ints, Mask
from fbtool.text import printable, shown

HEADERS = {False: b"decision,action,node,loss,chance", True: b"decision,action,node,reward,chance"}
"""The first line of version 1, by whether the values are rewards."""

NO_NODE = -1
_UNKNOWN = -2
_LATER_VERSION = re.compile(r"fbtool log version \d+")
_COMMENT_WITH_CELLS = re.compile(rb"\n[ \t]*+([#%])[^\n]*?[,;|\t ] *+[\d.]")
_HEADINGS = {
    "action": ("action",),
    "value": ("loss", "reward"),
    "chance": ("chance", "propensity", "propensity_score", "pscore"),
    "node": ("node",),
    "decision": ("decision",),
}
_REQUIRED = ("action", "value", "chance")


@dataclass(frozen=True, eq=False)
class DecisionLog:
    """The values that were seen, an entry each, sorted by decision and then by node number.

    Attributes:
        decision, action, node, value, chance: The columns. Values keep the user's units.
        rewards: Whether the values are rewards.
        decisions: Every id, ascending, with those that saw nothing or were dropped.
        dropped: The ids of the decisions whose feedback never came.
        notes: What the user should be told about the reading.
    """

    decision: Ints
    action: Ints
    node: Ints
    value: Floats
    chance: Floats
    rewards: bool
    decisions: Ints
    dropped: Ints
    notes: tuple[str, ...] = ()


def read_log(source: Source | Any, graph: FeedbackGraph, *, any_graph: bool = False) -> DecisionLog:
    r"""Read a log from a path, a binary file, "-" for standard input, or a pandas data frame.

    Without a column `node` it is a bandit log: each row is a decision that saw its own action.
    With `any_graph` the log may be from other actions and edges. A label that this graph lacks
    then gets a number from K on.

    >>> from io import BytesIO
    >>> graph = FeedbackGraph.from_edges([("a", "a"), ("b", "b")])
    >>> log = read_log(BytesIO(b"action,reward,propensity\nb,1,0.25\n"), graph)
    >>> log.node.tolist(), log.chance.tolist(), log.rewards
    ([1], [0.25], True)
    """
    if not (is_frame(source) or isinstance(source, str | os.PathLike) or hasattr(source, "read")):
        raise FbtoolError(f"a log is a path or a data frame, not a {type(source).__name__}")
    with blaming(source):
        data, notes = load(source), []
        # The writer ends every line, so a last line without an end may hold half a number.
        if any(re.match(header + rb"\r?\n", data) for header in HEADERS.values()):
            end = data.rfind(b"\n") + 1
            if data[end:].strip():
                notes.append("Left out the last line: it has no line end, so it may be cut short.")
            data = data[:end]
        table = side_table(data)
        top, columns, rewards = _layout(table)
        # A table skips comments, but here `#ff0000,1,0.5` is a decision that must be counted.
        if comment := _COMMENT_WITH_CELLS.search(table.data, table.head[top].line_start):
            raise FbtoolError(
                f"line {line_at(table.data, comment.end())} starts with {comment[1].decode()}; "
                "put its first cell in quotes, or remove the line if it is a comment"
            )
        body = table.rows[top + 1 :]
        body.refuse(body.widths > table.head[top].width, "has more cells than the header")
        entries = _entries(body, columns, graph, any_graph, "reward" if rewards else "loss")
        refuse_thousands(table, body.column(columns["value"]))
        return _assembled(body, entries, rewards, notes)


def is_log(source: object) -> bool:
    """Whether a path or a data frame has columns `action` and `loss` or `reward`, as logs do."""
    if is_frame(source):
        return _is_header(map(str, source.columns))
    with suppress(FbtoolError, OSError):
        # Reading a pipe would use up its data.
        if isinstance(source, str | os.PathLike) and Path(source).is_file():
            opening = side_table(load(source)).head[:TITLE_ROWS]
            return any(_is_header(row.cells) for row in opening)
    return False


def logged_labels(graph: FeedbackGraph) -> list[str]:
    """Each label as a log spells it: trimmed, and on one line."""
    labels = [printable(clean_label(label)) for label in graph.labels]
    label, uses = Counter(labels).most_common(1)[0]
    if uses > 1 or "" in labels:
        fault = f"two labels would both be written {shown(label)}" if uses > 1 else "one is blank"
        raise FbtoolError(f"a log cannot hold this graph's labels: {fault}")
    return labels


def _is_header(cells: Iterable[str]) -> bool:
    names = {cell.strip().casefold() for cell in cells}
    return all(names.intersection(_HEADINGS[role]) for role in ("action", "value"))


def _layout(table: TextTable) -> tuple[int, dict[str, int], bool]:
    """The header's row, the column that plays each role, and whether the values are rewards."""
    top = next((at for at, row in enumerate(table.head) if _is_header(row.cells)), 0)
    names = [cell.casefold() for cell in table.head[top].cells]
    if any(map(_LATER_VERSION.fullmatch, names)):
        raise FbtoolError("a later release of fbtool wrote this log; upgrade to read it")
    columns = {}
    for role, headings in _HEADINGS.items():
        found = [at for at, name in enumerate(names) if name in headings]
        if len(found) > 1:
            both = " and ".join(names[at] for at in found)
            raise FbtoolError(f"it has the columns {both}; keep one of them")
        if found:
            columns[role] = found[0]
        elif role in _REQUIRED or (role == "decision" and "node" in columns):
            raise FbtoolError(
                f"{table.head[top]} has no column headed {' or '.join(headings[:2])}; a log "
                f"starts with {HEADERS[False].decode()}, and a bandit log with action,loss,chance"
            )
    return top, columns, names[columns["value"]] == "reward"


def _node_finder(graph: FeedbackGraph, any_graph: bool) -> Callable[[str], int]:
    """A function from a log's label to its node, or to `NO_NODE` or `_UNKNOWN`."""
    labels, new_nodes = logged_labels(graph), count(graph.node_count)
    by_label = dict.fromkeys(("", "NA", "NaN", "nan"), NO_NODE)
    by_label |= {label: node for node, label in enumerate(labels)}
    # pandas writes the label 3 as 3.0 in a column that has blanks.
    by_number: dict[float, int] = {}
    for node, label in enumerate(labels):
        if is_number(label):
            by_number[number(label)] = _UNKNOWN if number(label) in by_number else node

    def find(cell: str) -> int:
        if (label := printable(cell)) not in by_label:
            by_label[label] = by_number.get(
                number(label), next(new_nodes) if any_graph else _UNKNOWN
            )
        return by_label[label]

    return find


def _entries(
    body: TextRows, columns: dict[str, int], graph: FeedbackGraph, any_graph: bool, noun: str
) -> tuple[NDArray[Any], ...]:
    """Each row's decision, action, node, value and chance. A blank number is NaN."""
    find_node = _node_finder(graph, any_graph)
    action = node = _nodes(body, columns["action"], find_node)
    body.refuse(action == NO_NODE, "has no action")
    value = _numbers(body, columns["value"], noun)
    chance = _numbers(body, columns["chance"], "chance")
    seen, decision = ~np.isnan(value), np.arange(len(body), dtype=float)
    body.refuse(seen & np.isnan(chance), "has no chance")
    body.refuse(chance == 0, f"has a chance of 0, but a {noun} that was seen had a chance above 0")
    body.refuse((chance < 0) | (chance > 1 + 1e-9), "has a chance that is not between 0 and 1")
    if "node" in columns:
        decision = _numbers(body, columns["decision"], "decision")
        whole = (decision == decision.round()) & (np.abs(decision) < 2**53)
        body.refuse(~whole, "needs a whole number of at most 15 digits as its decision")
        node = _nodes(body, columns["node"], find_node)
        body.refuse(seen & (node == NO_NODE), f"has a {noun} but no node")
    if "node" in columns and not any_graph:
        sources, targets = graph.edge_arrays()
        is_edge = np.isin(action << 32 | node, sources.astype(np.int64) << 32 | targets)
        body.refuse(seen & ~is_edge, "has a node that its action does not see in this graph")
    return decision.astype(np.int64), action, node, value, np.minimum(chance, 1)


def _nodes(body: TextRows, column: int, find_node: Callable[[str], int]) -> Ints:
    nodes = body.column(column).mapped(find_node, np.int64)
    for row in body[nodes == _UNKNOWN]:
        label = shown(row.cell(column))
        raise FbtoolError(f"{row} names {label}, which is not a node of the graph")
    return nodes


def _numbers(body: TextRows, column: int, noun: str) -> Floats:
    # Infinity stands for any cell that is neither a number nor missing.
    values = body.column(column).numbers(
        lambda cell: number(cell) if is_number(cell) or cell.lower() in MISSING else np.inf
    )
    for row in body[np.isinf(values)]:
        cell = shown(row.cell(column))
        raise FbtoolError(f"on line {row.line}, the {noun} {cell} is not a finite number")
    return values


def _assembled(
    body: TextRows, entries: tuple[NDArray[Any], ...], rewards: bool, notes: list[str]
) -> DecisionLog:
    """Sort the rows, and count once each value that was logged again after a restart or Ctrl-C."""
    decision, _, node, value, _ = entries
    order = np.lexsort((node, np.isnan(value), decision))
    decision, action, node, value, chance = (column[order] for column in entries)
    seen = ~np.isnan(value)

    def as_above(column: Ints | Floats) -> Mask:
        return np.append(False, column[1:] == column[:-1])[: len(column)]

    continued = as_above(decision)
    repeated = continued & as_above(node) & seen
    differs = (continued & ~as_above(action)) | (repeated & ~as_above(chance))
    if differs.any():
        at = int(differs.argmax())
        raise FbtoolError(
            f"{body.row(order[at - 1])} and {body.row(order[at])} disagree about decision "
            f"{decision[at]}; each decision needs an id of its own"
        )
    if (revised := repeated & ~as_above(value)).any():
        at = int(revised.argmax())
        notes.append(
            f"Took the later answer where a decision has two that differ, as decision "
            f"{decision[at]} has on {body.row(order[at - 1])} and {body.row(order[at])}."
        )
    kept = seen & ~np.roll(repeated, -1)  # The last answer is the one that the agent learned from.
    # A decision's values sort first, so it was dropped only if its first row has none.
    dropped = decision[~continued & ~seen & (node != NO_NODE)]
    columns = decision[kept], action[kept], node[kept], value[kept], chance[kept]
    return DecisionLog(*columns, rewards, decision[~continued], dropped, tuple(notes))
