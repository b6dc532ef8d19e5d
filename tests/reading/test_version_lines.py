"""Users' saved files open with these lines, so they are written out here and never imported."""

from io import BytesIO

import pytest

from fbtool import FbtoolError, read_graph

SPACES = "# fbtool edge list, version 1: space-separated, no header\n"
COMMAS = "# fbtool edge list, version 1: comma-separated, with a header\n"
TABS = "# fbtool edge list, version 1: tab-separated, with a header\n"


def read(text):
    return read_graph(BytesIO(text.encode()))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("line", "body", "labels", "edges"),
    [
        (
            SPACES,
            'source target\ntarget "a b"\nalone\n',
            ("source", "target", "a b", "alone"),
            [("source", "target"), ("target", "a b")],
        ),
        (SPACES, "3 2\n1 2\n2 3\n", ("3", "2", "1"), [("3", "2"), ("2", "3"), ("1", "2")]),
        (
            COMMAS,
            'source,target\ntarget,source\nsource,"a,b"\nalone,\n',
            ("target", "source", "a,b", "alone"),
            [("target", "source"), ("source", "a,b")],
        ),
        (
            TABS,
            'source\ttarget\ntarget\tsource\nsource\t"a b"\nalone\t\n',
            ("target", "source", "a b", "alone"),
            [("target", "source"), ("source", "a b")],
        ),
    ],
)
def test_the_first_line_settles_a_layout_that_is_in_doubt(line, body, labels, edges, ending):
    reading = read((line + body).replace("\n", ending))
    assert (reading.graph.labels, list(reading.graph.edges())) == (labels, edges)
    try:
        unmarked = read(body).graph
    except FbtoolError:
        unmarked = None
    assert unmarked != reading.graph
