"""How a drawing shows the witnesses of an analysis."""

from dataclasses import dataclass, replace

from fbtool.analysis import Analysis
from fbtool.graph import FeedbackGraph
from fbtool.render.pictures.chart import PALETTE, Stroke
from fbtool.structure.observability import Observability

INK, PAPER, EDGE = "#222222", "#FFFFFF", "#777777"
_SHADE, _ACCENT = "#CFE6F5", PALETTE[1]

MOST_NODES_DRAWN = 40


@dataclass(frozen=True)
class Style:
    fill: str = PAPER
    colour: str = INK
    thickness: float = 0.7
    stroke: Stroke = "solid"


@dataclass(frozen=True)
class MarkedGraph:
    graph: FeedbackGraph
    styles: list[Style]
    accented: dict[tuple[int, int], str]
    """The colour of each edge that a witness rests on."""
    legend: list[tuple[Style, str]]


def marked_graph(analysis: Analysis) -> MarkedGraph:
    """Shading for α's witness, a heavy outline for the class's, and dashes for observability."""
    graph, found = analysis.graph, analysis.classification
    weak = found.nodes_that_are(Observability.WEAK).tolist()
    unseen = found.nodes_that_are(Observability.UNOBSERVABLE).tolist()
    outlined, meaning, targets = _class_witness(analysis, weak)
    alpha = "α" if analysis.alpha.exact else f"α ≥ {analysis.alpha.lower}"
    marks: list[tuple[list[int], dict, str]] = [
        (analysis.alpha.members.tolist(), {"fill": _SHADE}, f"independent set ({alpha})"),
        (outlined, {"colour": _ACCENT, "thickness": 1.8}, meaning),
        (weak, {"stroke": "dashed"}, str(Observability.WEAK)),
        (unseen, {"stroke": "dotted"}, str(Observability.UNOBSERVABLE)),
    ]
    styles = [Style()] * graph.node_count
    for nodes, look, _ in marks:
        for node in nodes:
            styles[node] = replace(styles[node], **look)
    accented = {(u, v): _ACCENT for u in outlined for v in targets if graph.joins(u, v)}
    legend = [(Style(**look), text) for nodes, look, text in marks if nodes]
    return MarkedGraph(graph, styles, accented, legend)


def _class_witness(analysis: Analysis, weak: list[int]) -> tuple[list[int], str, list[int]]:
    """Its nodes, what they show, and the nodes that they are there to see."""
    found = analysis.classification
    if found.revealing_action is not None and analysis.graph_class.is_learnable:
        meaning = "revealing action (δ)" if weak else "revealing action"
        return [found.revealing_action], meaning, list(range(analysis.graph.node_count))
    if weak:
        delta = "δ" if analysis.delta.exact else f"δ ≤ {analysis.delta.upper}"
        return analysis.delta.members.tolist(), f"weakly dominating set ({delta})", weak
    if found.unrevealed_pair:
        return list(found.unrevealed_pair), "no node sees both", []
    if analysis.graph_class.is_strong and found.uncompared_pair:
        return list(found.uncompared_pair), "neither sees both", []
    return [], "", []
