"""Preserving subgraphs for the terminal and as plain data."""

from collections import defaultdict
from collections.abc import Iterator

from fbtool.analysis import Analysis
from fbtool.bounds.rates import RATE_COLUMNS, power_of_t
from fbtool.bounds.setting import Column
from fbtool.render import words
from fbtool.render.as_json import Document, bound_document
from fbtool.render.document import Block, Field, Paragraph, Table
from fbtool.render.inline import Strong
from fbtool.sentences import joined
from fbtool.subgraphs import Preservation
from fbtool.text import label_set, shown

_MOST_LABELS = 20
_MEANING = (
    "A set of actions preserves observability if every action outside it has an observer "
    "inside it: an action that shows everything about the set that the outside one shows. Playing "
    "outside the set then teaches nothing more about it, so learning on the whole graph is at "
    "least as hard as on the set alone (Feng and Loh 2018, Lemma 10)."
)


def preservation_blocks(found: Preservation, subgraph: Analysis | None) -> Iterator[Block]:
    yield Paragraph(Strong(found.reason))
    observed = defaultdict(list)
    for node, observer in (found.observers or {}).items():
        observed[observer].append(node)
    for observer, nodes in observed.items():
        yield Paragraph(f"  {shown(observer)} stands in for {label_set(nodes, _MOST_LABELS)}")
    yield Paragraph(_MEANING)
    if subgraph:
        yield Paragraph(Strong(f"The set is {subgraph.regime.words}, so on the whole graph:"))
        horizon = words.horizon_text(subgraph.setting.horizon)
        titles = ("adversary", "regret grows at least as", f"and at T = {horizon} is at least")
        rows = [
            [
                words.column_title(column, subgraph.setting),
                power_of_t(rate.lower),
                words.least_regret(subgraph, column),
            ]
            for column, rate in subgraph.best_known.items()
        ]
        notes = [
            *words.adversary_lines(),
            words.review_note((row[2] for row in rows), "`fbtool subgraphs --json`"),
        ]
        yield Table([Field(title) for title in titles], rows, joined(" ", notes))


def listing_row(subgraph: Analysis) -> list[str]:
    rates = (power_of_t(subgraph.best_known[column].lower) for column in RATE_COLUMNS.values())
    return [str(subgraph.regime), *rates, label_set(subgraph.graph.labels, _MOST_LABELS)]


def listing_blocks(rows: list[list[str]]) -> Iterator[Block]:
    yield Paragraph(Strong("Sets of actions that preserve observability, smallest first"))
    yield Paragraph(_MEANING)
    if rows:
        key = (
            "Each row gives a set's class, and its rates over T rounds, by adversary. Regret on "
            "the whole graph grows at least that fast. The whole graph always qualifies as a set."
        )
        classes = words.class_lines([row[0] for row in rows])
        fields = [Field(title) for title in ("class", *RATE_COLUMNS, "actions")]
        yield Table(fields, rows, joined(" ", [key, *classes, *words.adversary_lines()]))


def preservation_document(found: Preservation, subgraph: Analysis | None) -> Document:
    return {
        "preserves": found.preserves,
        **vars(found),
        **(subgraph_document(subgraph) if subgraph else {}),
    }


def subgraph_document(subgraph: Analysis) -> Document:
    best = (subgraph.bounds.best(column, "lower") for column in Column)
    return {
        "nodes": subgraph.graph.labels,
        "class": subgraph.graph_class,
        "lower": {column: str(rate.lower) for column, rate in subgraph.best_known.items()},
        "bounds": [bound_document(bound, is_best=True) for bound in best if bound],
    }
