"""Preserving subgraphs for the terminal and as plain data."""

from collections import defaultdict
from collections.abc import Iterator

from rich.text import Text

from fbtool.analysis import Analysis
from fbtool.bounds.rates import RATE_COLUMNS, power_of_t
from fbtool.bounds.setting import Column
from fbtool.render import words
from fbtool.render.as_json import Document, bound_document
from fbtool.subgraphs import Preservation
from fbtool.text import label_set, shown

_CLASS_WIDTH, _RATE_WIDTH = 19, 11


def preservation_lines(found: Preservation, subgraph: Analysis | None) -> Iterator[Text]:
    yield Text(found.reason, "bold")
    observed = defaultdict(list)
    for node, observer in (found.observers or {}).items():
        observed[observer].append(node)
    for observer, nodes in observed.items():
        yield Text(f"  {shown(observer)} stands in for {label_set(nodes, 20)}")
    if subgraph:
        horizon = words.horizon_text(subgraph.setting.horizon)
        yield Text(
            f"Its class is {subgraph.graph_class}. By Lemma 10, the whole graph's regret is:"
        )
        for column in Column:
            title, rate = words.column_title(column, subgraph.setting), subgraph.best_known[column]
            yield Text(
                f"  {title:18} order {power_of_t(rate.lower)} or more; "
                f"at least {words.least_regret(subgraph, column)} at T = {horizon}"
            )
        if marks := words.marks_note(words.least_regret(subgraph, column) for column in Column):
            yield Text(marks, "dim")


def listing_header() -> Iterator[Text]:
    yield Text(
        "Preserving subgraphs, and the lower bounds that each hands to the whole graph", "bold"
    )
    names = "".join(f"{name:{_RATE_WIDTH}}" for name in RATE_COLUMNS)
    yield Text(f"{'class':{_CLASS_WIDTH}}{names}nodes", "underline")


def listing_row(subgraph: Analysis) -> Text:
    rates = (power_of_t(subgraph.best_known[column].lower) for column in RATE_COLUMNS.values())
    cells = "".join(f"{rate:{_RATE_WIDTH}}" for rate in rates)
    nodes = label_set(subgraph.graph.labels, 20)
    return Text(f"{subgraph.graph_class:{_CLASS_WIDTH}}{cells}{nodes}")


def preservation_document(found: Preservation, subgraph: Analysis | None) -> Document:
    return {
        "preserves": found.preserves,
        "observers": found.observers,
        "counterexample": found.counterexample,
        "counterexample_sees": found.counterexample_sees,
        **(subgraph_document(subgraph) if subgraph else {"nodes": found.nodes}),
    }


def subgraph_document(subgraph: Analysis) -> Document:
    best = (subgraph.bounds.best(column, "lower") for column in Column)
    return {
        "nodes": subgraph.graph.labels,
        "class": subgraph.graph_class,
        "lower": {column: str(rate.lower) for column, rate in subgraph.best_known.items()},
        "bounds": [bound_document(bound, is_best=True) for bound in best if bound],
    }
