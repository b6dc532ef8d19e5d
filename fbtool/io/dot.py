"""Graphviz's DOT. pydot parses it, and this module applies its subgraphs and defaults."""

import re
from collections.abc import Mapping
from itertools import accumulate, product
from typing import Any

import networkx as nx

from fbtool.errors import FbtoolError
from fbtool.limits import MAX_DOT_DEPTH, MAX_DOT_LENGTH, require_at_most

_NAME = re.compile(r'"((?:\\.|[^"\\])*+)"|(<.*>|[^:]*)', re.DOTALL)
# Quoted text, comments and HTML labels.
_NOT_SYNTAX = re.compile(r'"(?:\\.|[^"\\])*+"|/\*.*?\*/|(?:#|//)[^\n]*|<<.*?>>|<.*?>', re.DOTALL)


def parse_dot(text: str) -> nx.Graph:
    """Each edge's attribute `dir` says which way its arrowheads are drawn."""
    from pydot.dot_parser import GraphParser

    # pydot is slow, and each level of braces doubles its time.
    require_at_most(len(text), MAX_DOT_LENGTH, "characters of DOT")
    depths = accumulate(1 if brace == "{" else -1 for brace in re.findall("[{}]", text))
    require_at_most(max(depths, default=0), MAX_DOT_DEPTH, "levels of braces in DOT")
    # pydot's own entry point prints its errors, and passes over whatever follows a graph.
    parsed = GraphParser.parser.parse_string(text, parse_all=True)
    if len(parsed) != 1:
        raise FbtoolError(f"it holds {len(parsed)} graphs, and fbtool reads one")
    directed = parsed[0].get_type() == "digraph"
    if ("--" if directed else "->") in _NOT_SYNTAX.sub(" ", text):  # pydot takes either for both.
        raise FbtoolError("in DOT, a digraph's edges are written ->, and a graph's --")
    graph = nx.MultiDiGraph()
    _add_statements(graph, parsed[0].obj_dict, {"dir": "forward" if directed else "none"})
    return graph


def _add_statements(
    graph: nx.Graph, body: Mapping[str, Any], defaults: dict[str, str]
) -> list[str]:
    """Add what a graph or a subgraph holds, in the order written. Returns the nodes it names."""
    groups = (group for kind in ("nodes", "edges", "subgraphs") for group in body[kind].values())
    named: list[str] = []

    def nodes_of(end: str | Mapping[str, Any]) -> list[str]:
        found = [_name(end)] if isinstance(end, str) else _add_statements(graph, end, defaults)
        graph.add_nodes_from(found)
        named.extend(found)
        return found

    for item in sorted((item for group in groups for item in group), key=lambda i: i["sequence"]):
        attributes = {_name(key): _name(value or "") for key, value in item["attributes"].items()}
        if item["type"] == "edge":
            pairs = product(*map(nodes_of, item["points"]))
            step = -1 if (defaults | attributes)["dir"] == "back" else 1
            graph.add_edges_from((*pair[::step], defaults | attributes) for pair in pairs)
        elif item["type"] != "node":
            nodes_of(item)
        elif item["name"].lower() == "edge":
            defaults = defaults | attributes
        elif item["name"].lower() not in ("node", "graph"):
            graph.nodes[nodes_of(item["name"])[0]].update(attributes)
    return list(dict.fromkeys(named))


def _name(spelled: str) -> str:
    """A name without its quotes, and without the port that may follow a colon."""
    quoted, bare = _NAME.findall(spelled)[0]
    return str(bare or quoted.replace('\\"', '"'))
