"""Several graphs in one table."""

import json
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from fbtool.analysis import Analysis
from fbtool.bounds.rates import RATE_COLUMNS
from fbtool.render import sections, words
from fbtool.render.as_json import Document as JsonDocument
from fbtool.render.as_json import analysis_document
from fbtool.render.destination import COMPARISON_SUFFIXES, Destination, output_suffix, write_bytes
from fbtool.render.document import Document, Field, Table
from fbtool.render.report import write_document
from fbtool.render.tables import csv_text, records
from fbtool.render.terminal import plain_table
from fbtool.sentences import Math, joined, say
from fbtool.text import printable

Named = Sequence[tuple[str, Analysis]]

_COUNTS = (Math("K"), Math("α"), Math("δ"), Math("mas"))


def _tables(graphs: Named) -> list[Table]:
    """The graphs' numbers and rates, then their regret at the horizon."""
    rates = [
        [
            name,
            one.graph_class.value,
            *map(str, (f"{one.graph.node_count:,}", one.alpha, one.delta, one.mas)),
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
    marks = words.marks_note(cell for row in rates + regrets for cell in row)
    notes = [
        say(
            "Regret at $T = {}$, from the best lower to the best upper bound.",
            words.horizon_text(setting.horizon),
        ),
        marks and f"{marks}.",
        sections.interval_note(one.structure for _, one in graphs),
    ]
    fields = [
        Field(title, title in _COUNTS) for title in ("graph", "class", *_COUNTS, *RATE_COLUMNS)
    ]
    proviso = words.sure_edges_note(one for _, one in graphs)
    return [
        Table(fields, rates, f"Best known rates, up to logarithms. {proviso}".strip()),
        Table([Field(title) for title in ("graph", *titles)], regrets, joined(" ", notes)),
    ]


def terminal_table(graphs: Named) -> Iterator[RenderableType]:
    for place, table in enumerate(_tables(graphs)):
        shown = plain_table(*(">" * field.numeric + str(field.title) for field in table.fields))
        for name, *cells in table.rows:
            shown.add_row(Text(printable(str(name)), "bold"), *(Text(str(cell)) for cell in cells))
        yield from [""] * place
        yield shown
        yield Text(str(table.note), "dim")


def write_comparison(graphs: Named, path: Destination, only_table: bool = False) -> None:
    """Write the table in the format that the path's suffix names."""
    suffix = output_suffix(path, COMPARISON_SUFFIXES, "a comparison")
    if suffix == ".csv":
        write_bytes(comparison_csv(graphs).encode(), path)
    elif suffix == ".json":
        write_bytes(json.dumps(comparison_document(graphs), indent=2).encode() + b"\n", path)
    else:
        title = "" if only_table else "Feedback graphs compared"
        write_document(Document(_tables(graphs), title), path)


def comparison_csv(graphs: Named) -> str:
    return csv_text([row | {"graph": name} for name, one in graphs for row in records(one)])


def comparison_document(graphs: Named) -> JsonDocument:
    return {"graphs": [{"graph": name, **analysis_document(one)} for name, one in graphs]}
