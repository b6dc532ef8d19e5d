"""Files in and out: graphs, loss tables and safe output."""

from fbtool.io.atomic import atomic_write
from fbtool.io.labels import clean_label
from fbtool.io.reader import FORMATS, read_graph
from fbtool.io.reading import Reading
from fbtool.io.value_tables import column_nodes
from fbtool.io.writer import edge_list_text, write_graph

__all__ = [
    "FORMATS",
    "Reading",
    "atomic_write",
    "clean_label",
    "column_nodes",
    "edge_list_text",
    "read_graph",
    "write_graph",
]
