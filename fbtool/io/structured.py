"""GraphML, GML and node-link JSON, which networkx parses and writes, and DOT."""

import json
import re
import warnings
from xml.etree import ElementTree

import networkx as nx
import numpy as np

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.amounts import amount
from fbtool.io.dot import parse_dot
from fbtool.io.labels import clean_label
from fbtool.io.reading import Remarks, assembled
from fbtool.probabilities import probability_attribute
from fbtool.sparse import Mask
from fbtool.text import printable, shown

_NAMING_KEYS = ("label", "name", "Label", "Name")
# GraphML's values of `directed`, as DOT's of `dir`.
_WAYS = {"true": "forward", "1": "forward", "false": "both", "0": "both"}


def read_structured(format: str, data: bytes, remarks: Remarks) -> FeedbackGraph:
    remarks.kind, parse = _PARSERS[format]
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = parse(data.decode())
    except (FbtoolError, MemoryError):
        raise
    except Exception as error:  # On damaged input, networkx raises nearly every built-in error.
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise FbtoolError(f"it is not valid {remarks.kind}: {printable(cause[:200])}") from None
    place = {node: index for index, node in enumerate(parsed)}
    ends = np.array([(place[u], place[v]) for u, v in parsed.edges()], np.int32).reshape(-1, 2)
    labels, key = _labels(parsed, format)
    mutual: Mask | bool = not parsed.is_directed()
    if format in ("dot", "graphml"):  # These give the direction edge by edge.
        ways = [values.pop("dir") for *_, values in parsed.edges(data=True)]
        mutual = np.isin(ways, ("both", "none"))
    probabilities, attribute = None, probability_attribute(parsed, remarks.weights)
    if attribute is not None:
        given = [str(value) for *_, value in parsed.edges(data=attribute, default=1)]
        probabilities = np.array(list(map(amount, given)))
        for edge in np.flatnonzero(np.isnan(probabilities)):
            raise FbtoolError(f"an edge's {shown(attribute)} is {shown(given[edge])}, not a number")
    if any(values.keys() - {key} for _, values in parsed.nodes(data=True)) or any(
        values.keys() - {"id", attribute} for *_, values in parsed.edges(data=True)
    ):
        remarks.ignored("attributes", "Ignored the attributes of nodes and edges.")
    return assembled(labels, ends[:, 0], ends[:, 1], remarks, probabilities, mutual)


def _labels(parsed: nx.Graph, format: str) -> tuple[list[str], str | None]:
    """The nodes' ids; or, where these are mere numbers, an attribute that tells the nodes apart."""
    ids = [clean_label(str(node)) for node in parsed]
    if format == "gml" or all(re.fullmatch(r"n?\d+", node) for node in ids):
        for key in _NAMING_KEYS:
            given = [value for _, value in parsed.nodes(data=key) if value is not None]
            labels = [clean_label(str(value)) for value in given]
            if given and len(set(labels) - {""}) == len(ids):
                return labels, key
    if len(set(ids) - {""}) < len(ids):
        raise FbtoolError("a node's id is blank, or two ids are the same as text")
    return ids, None


def _parse_graphml(text: str) -> nx.Graph:
    if "<!ENTITY" in text:
        raise FbtoolError("it defines XML entities, which fbtool does not expand")
    # networkx passes over further and nested graphs, and makes up nodes for loose ends.
    root = ElementTree.fromstring(text.lstrip())
    graphs = root.findall(".//{*}graph")
    if len(graphs) != 1:
        raise FbtoolError(f"it holds {len(graphs)} graphs, nested or not, and fbtool reads one")
    if (default := graphs[0].get("edgedefault")) not in ("directed", "undirected"):
        raise FbtoolError('its <graph> needs edgedefault="directed" or edgedefault="undirected"')
    # networkx refuses or overlooks an edge's own direction, so it is looked up by the edge's id.
    graphs[0].set("edgedefault", "directed")
    ways = []
    for index, edge in enumerate(graphs[0].findall("{*}edge")):
        edge.set("id", str(index))
        ways.append(edge.attrib.pop("directed", str(default == "directed")).strip().lower())
    if not set(ways) <= _WAYS.keys():
        raise FbtoolError('an edge\'s "directed" must be true or false')
    graph = nx.parse_graphml(ElementTree.tostring(root, "unicode"), force_multigraph=True)
    for *_, index, values in graph.edges(keys=True, data=True):  # networkx applies no defaults.
        values.update(graph.graph.get("edge_default", {}) | values, dir=_WAYS[ways[index]])
    _require_declared(graph, len({node.get("id") for node in root.iterfind(".//{*}node[@id]")}))
    return graph


def _parse_gml(text: str) -> nx.Graph:
    # networkx refuses a repeated edge unless the file calls itself a multigraph.
    text = re.sub(r"(?m)^([ \t]*+graph\s*+\[)", r"\1 multigraph 1 ", text, count=1)
    return nx.parse_gml(text.encode("ascii", "xmlcharrefreplace").decode(), label=None)


def _parse_json(text: str) -> nx.Graph:
    content = json.loads(text, strict=False)
    keys = [key for key in ("edges", "links") if isinstance(content, dict) and key in content]
    if len(keys) != 1 or not all(isinstance(node, dict) for node in content.get("nodes", [0])):
        form = '{"nodes": [{"id": 1}], "edges": [{"source": 1, "target": 1}]}'
        raise FbtoolError(f"fbtool reads node-link JSON, like {form}")
    if not isinstance(content.get("directed", True), int):
        raise FbtoolError('"directed" must be true or false')
    ids = [node.get("id", at) for at, node in enumerate(content["nodes"])]
    ends = [(edge, end) for edge in content[keys[0]] for end in ("source", "target")]
    if all(isinstance(name, str) and not name.isdecimal() for name in ids) and all(
        type(edge[end]) is int and 0 <= edge[end] < len(ids) for edge, end in ends
    ):
        for edge, end in ends:  # D3 links nodes by their place in the list.
            edge[end] = ids[edge[end]]
    graph = nx.node_link_graph(content | {"multigraph": True}, directed=True, edges=keys[0])
    _require_declared(graph, len(content["nodes"]))
    return graph


def _require_declared(graph: nx.Graph, declared: int) -> None:
    if len(graph) != declared:
        raise FbtoolError(f"it declares {declared:,} nodes, but its edges make them {len(graph):,}")


_PARSERS = {
    "graphml": ("GraphML", _parse_graphml),
    "gml": ("GML", _parse_gml),
    "json": ("node-link JSON", _parse_json),
    "dot": ("DOT", parse_dot),
}


def structured_text(format: str, graph: FeedbackGraph) -> str:
    converted = graph.to_networkx()
    if format == "json":
        return json.dumps(nx.node_link_data(converted, edges="edges"), indent=1) + "\n"
    generate = nx.generate_graphml if format == "graphml" else nx.generate_gml
    return "\n".join(generate(converted)) + "\n"
