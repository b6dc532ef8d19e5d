"""Several graphs in one table."""

import json
from collections.abc import Sequence

from fbtool.analysis import Analysis
from fbtool.bounds.rates import RATE_COLUMNS
from fbtool.render import sections, words
from fbtool.render.as_json import Document, analysis_document
from fbtool.render.as_records import analysis_record
from fbtool.render.destination import COMPARISON_SUFFIXES, Destination, output_suffix, write_bytes
from fbtool.render.document import Field, Table
from fbtool.render.report import write_document
from fbtool.render.tables import csv_text
from fbtool.sentences import Math, joined, say

Named = Sequence[tuple[str, Analysis]]

_COUNTS = (Math("K"), Math("α"), Math("δ"))
_KEY = say(
    "$K$ is the number of actions, $α$ the independence number and $δ$ the weak domination "
    "number. The last three columns say how regret grows over $T$ rounds against each kind of "
    "adversary, leaving out constants and logarithms."
)


def comparison_tables(graphs: Named) -> list[Table]:
    """The graphs' numbers and rates, then their regret at the horizon."""
    rates = [
        [
            name,
            str(one.regime),
            *map(str, (f"{one.graph.node_count:,}", one.alpha, one.delta)),
            *(words.marked_rate(one.best_known[column]) for column in RATE_COLUMNS.values()),
        ]
        for name, one in graphs
    ]
    regrets = [
        [name, *(words.regret_range(one, column) for column in RATE_COLUMNS.values())]
        for name, one in graphs
    ]
    setting = graphs[0][1].setting
    titles = [words.column_title(column, setting) for column in RATE_COLUMNS.values()]
    notes = [
        say(
            "Regret in $T = {}$ rounds: no learner can guarantee less than the first number, and "
            "some learner guarantees the second.",
            words.horizon_text(setting.horizon),
        ),
        words.review_note(cell for row in rates + regrets for cell in row),
        sections.interval_note(one.structure for _, one in graphs),
    ]
    fields = [
        Field(title, title in _COUNTS) for title in ("graph", "class", *_COUNTS, *RATE_COLUMNS)
    ]
    proviso = words.sure_edges_note(one for _, one in graphs)
    classes = words.class_lines([row[1] for row in rates])
    return [
        Table(fields, rates, joined(" ", [*classes, _KEY, *words.adversary_lines(), proviso])),
        Table([Field(title) for title in ("graph", *titles)], regrets, joined(" ", notes)),
    ]


def write_comparison(graphs: Named, path: Destination, only_table: bool = False) -> None:
    """Write the table in the format that the path's suffix names."""
    suffix = output_suffix(path, COMPARISON_SUFFIXES, "a comparison")
    if suffix == ".csv":
        write_bytes(comparison_csv(graphs).encode(), path)
    elif suffix == ".json":
        write_bytes(json.dumps(comparison_document(graphs), indent=2).encode() + b"\n", path)
    else:
        title = "" if only_table else "Feedback graphs compared"
        write_document(comparison_tables(graphs), path, title)


def comparison_csv(graphs: Named) -> str:
    return csv_text([analysis_record(one) | {"graph": name} for name, one in graphs])


def comparison_document(graphs: Named) -> Document:
    return {"graphs": [{"graph": name, **analysis_document(one)} for name, one in graphs]}
