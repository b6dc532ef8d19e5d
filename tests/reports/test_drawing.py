import itertools
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from hypothesis import given, settings
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

import fbtool
from fbtool.render.pictures.axes import paint
from fbtool.render.pictures.drawing import arrange, crossings
from fbtool.render.pictures.export import picture_bytes
from fbtool.render.pictures.marks import MarkedGraph, Style, marked_graph
from strategies import graphs


def unmarked(graph):
    return MarkedGraph(graph, [Style()] * graph.node_count, {}, [(Style(), "a node")])


def test_a_shuffled_cycle_is_untangled():
    cycle = fbtool.FeedbackGraph.from_edges(itertools.pairwise([0, 3, 1, 5, 2, 4, 0]), range(6))
    assert crossings(cycle) == 0


def assert_shows_exactly_its_edges(graph):
    """The arrows that matplotlib paints, measured in radii from the centre of each node."""
    drawing, ax = arrange(unmarked(graph)), Figure(figsize=(7, 7)).subplots()
    paint(unmarked(graph), ax)
    ax.apply_aspect()
    centres, drawn = np.array([node.centre for node in drawing.nodes]), []
    patches = [patch for patch in ax.patches if isinstance(patch, FancyArrowPatch)]
    for arrow, patch in zip(drawing.arrows, patches, strict=True):
        curve = list(patch.get_path().iter_bezier())[1][0]
        spots = curve(np.linspace(0, 1, 17)) @ [1, 1j]
        radii = abs(spots[:, None] - centres) / (drawing.nodes[0].diameter / 2)
        assert radii[[0, -1]].min(axis=1) == pytest.approx(1, abs=0.2) and radii[1:-1].min() > 1
        ends = graph.labels_of(radii[[0, -1]].argmin(axis=1))
        drawn += [ends, ends[::-1]] if arrow.both_ways else [ends]
    assert sorted(drawn) == sorted(graph.edges())


@settings(max_examples=12)
@given(graphs(max_nodes=8))
def test_the_arrows_are_exactly_the_edges_and_pass_through_no_node(graph):
    assert_shows_exactly_its_edges(graph)


@pytest.mark.parametrize(("size", "length"), [(40, 1), (40, 3), (20, 5), (12, 10), (6, 18)])
def test_an_arrow_swerves_around_the_nodes_that_it_skips(size, length):
    labels = [f"{node}".ljust(length, "x") for node in range(size)]
    edges = [(labels[at - step], labels[at]) for at in range(size) for step in (1, 2)]
    assert_shows_exactly_its_edges(fbtool.FeedbackGraph.from_edges(edges, labels))


def test_a_tangle_is_drawn_as_a_matrix_whose_dots_are_exactly_the_edges():
    graph = fbtool.generate("tournament", 12)
    assert crossings(graph) == 495  # Any four points of a ring make one.
    drawing = arrange(marked_graph(fbtool.analyze(graph)))
    rows = {node.centre.imag: node.label for node in drawing.nodes[:12]}
    columns = {node.centre.real: node.label for node in drawing.nodes[12:24]}
    dots = [node.centre for node in drawing.nodes[24:] if node.centre.imag in rows]
    assert sorted((rows[at.imag], columns[at.real]) for at in dots) == sorted(graph.edges())
    assert not drawing.arrows
    for family, size in (("full-information", 8), ("looped-cycle", 40), ("loopy-star", 40)):
        assert arrange(unmarked(fbtool.generate(family, size))).arrows


@pytest.mark.parametrize("length", [1, 9, 20, 500])
@pytest.mark.parametrize("family", ["cycle", "loopy-star"])
def test_nodes_stay_apart_and_every_label_shows(family, length):
    labels = [f"{node}".ljust(length, "x") for node in range(12)]
    graph = fbtool.FeedbackGraph(labels, *fbtool.generate(family, 12).edge_arrays())
    drawing = arrange(unmarked(graph))
    for a, b in itertools.combinations(drawing.nodes, 2):
        assert a.diameter < abs(a.centre - b.centre) < 440
    shown = [node.label for node in drawing.nodes] + [text for _, text in drawing.legend]
    assert all(
        any(label[:20] in text and label[-20:] in text for text in shown) for label in labels
    )


@settings(max_examples=30)
@given(graphs())
def test_the_marks_are_the_witnesses(graph):
    analysis = fbtool.analyze(graph)
    marked = marked_graph(analysis)

    def labels(test):
        pairs = zip(graph.labels, marked.styles, strict=True)
        return tuple(label for label, style in pairs if test(style))

    assert labels(lambda style: style.fill != Style().fill) == analysis.alpha.witness
    weak = labels(lambda style: style.stroke == "dashed")
    assert weak == tuple(v for v, level in analysis.observability.items() if level.name == "WEAK")
    if weak:
        outlined = labels(lambda style: style.thickness > Style().thickness)
        assert len(outlined) == analysis.delta.upper
        assert set(weak) <= {v for u, v in graph.edges() if u in outlined}


def test_svg_is_xml_whatever_the_labels_hold():
    edges = [("<a>&", "\x00\uffff"), ("]]>", "\ud800"), ("中", "$x$")]
    graph = fbtool.FeedbackGraph.from_edges(edges)
    root = ET.fromstring(picture_bytes([unmarked(graph)], ".svg"))
    texts = {element.text for element in root.iter("{http://www.w3.org/2000/svg}text")}
    assert texts == {"<a>&", r"\x00\uffff", "]]>", r"\ud800", "中", "$x$", "a node"}


@pytest.mark.parametrize("stem", ["x" * 100, "x" * 5000, "中" * 100], ids=len)
def test_the_key_tells_apart_long_labels_that_begin_alike(stem):
    drawing = arrange(unmarked(fbtool.FeedbackGraph.from_edges([(stem + "a", stem + "b")])))
    assert [text[-1] for _, text in drawing.legend[1:]] == ["a", "b"]
    assert max(len(text) for _, text in drawing.legend) < 70


def test_a_probability_stands_nearest_to_the_head_of_its_edge():
    edges = [("a", "b", 0.2), ("b", "a", 0.7), ("c", "c", 0.5), ("b", "c")]
    nodes = arrange(unmarked(fbtool.FeedbackGraph.from_edges(edges))).nodes
    nearest = {
        text.label: min(nodes[:3], key=lambda node: abs(node.centre - text.centre)).label
        for text in nodes[3:]
    }
    assert nearest == {"0.2": "b", "0.7": "a", "0.5": "c"}
