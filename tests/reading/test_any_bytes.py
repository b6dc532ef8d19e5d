"""The splitter against independent readers, and every reader against damage and limits."""

import contextlib
import csv
import gzip
import subprocess
import sys
from io import BytesIO, StringIO
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io import FORMATS, cells, read_graph, source
from fbtool.io.labels import number
from fbtool.io.loss_arrays import table_from
from fbtool.io.table import SEMICOLONS
from fbtool.io.value_tables import read_losses
from fbtool.units import Units

PAIR = FeedbackGraph.from_edges([("a", "b")])
NPY = BytesIO()
np.save(NPY, np.eye(2))
SAMPLES = [
    *(path.read_bytes() for path in sorted((Path(__file__).parent / "files").iterdir())),
    NPY.getvalue(),
    b'{"nodes": [{"id": 1}], "links": [{"source": 1, "target": 1}]}',
    b'<graphml><graph edgedefault="directed"><node id="a"/></graph></graphml>',
    b"%%MatrixMarket matrix array real symmetric\n2 2\n1\n0\n1\n",
    b"round,b,a\n1,0.5,1\n2,0,1\n",
]
PIECES = [*b'0 1 2 a b , ; " "" # % -> : {\' . - 1e999 source target type \xc2\xa0'.split()]
pieces = st.lists(st.sampled_from([*PIECES, b" ", b"\t", b"\n", b"\n", b"\n"])).map(b"".join)


@st.composite
def damaged(draw):
    data = draw(st.sampled_from(SAMPLES))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data = (
            data[:at] + draw(pieces | st.binary(max_size=2)) + data[at + draw(st.integers(0, 9)) :]
        )
    return data


@settings(max_examples=500)
@given(
    damaged() | pieces | st.binary(),
    st.none() | st.sampled_from(FORMATS),
    st.none() | st.booleans(),
    st.none() | st.sampled_from([" ", ",", "tab", "->", "::", "", "\\", "é"]),
)
def test_any_bytes_give_a_result_or_our_own_error(data, format, header, delimiter):
    for options in ({}, {"format": format, "header": header, "delimiter": delimiter}):
        with contextlib.suppress(FbtoolError):
            labels = read_graph(BytesIO(data), **options).graph.labels
            assert all(labels) and len(set(labels)) == len(labels)
    with contextlib.suppress(FbtoolError):
        losses = read_losses(BytesIO(data), PAIR, Units(), print)
        losses = table_from(losses, PAIR, Units(), print)
        assert len(losses) and losses.shape[1] == 2 and ((losses >= 0) & (losses <= 1)).all()


names = st.text('ab ,;"\n\té', max_size=20).map(lambda inner: f"x{inner}y")


@given(st.lists(st.tuples(names, names), min_size=1), st.sampled_from(",;\t"), st.integers(1, 60))
def test_the_csv_module_agrees_wherever_blocks_end(monkeypatch, edges, delimiter, block_bytes):
    monkeypatch.setattr(cells, "BLOCK_BYTES", block_bytes)
    text = StringIO()
    csv.writer(text, delimiter=delimiter).writerows(edges)
    file = BytesIO(text.getvalue().encode())
    reading = read_graph(file, header=False, delimiter=delimiter, format="edges")
    assert reading.graph == FeedbackGraph.from_edges(edges)


@pytest.mark.parametrize(
    "spell", ["{}", "{:05}", "user{}", "{0}-{0}-{0}-é-{0}", "{}000000000000000"]
)
def test_a_dictionary_agrees_on_many_labels(spell):
    ends = np.random.default_rng(0).integers(0, 20_000, (40_000, 2)).tolist()
    edges = [(spell.format(source), spell.format(target)) for source, target in ends]
    text = "".join(f"{source} {target}\n" for source, target in edges)
    assert read_graph(BytesIO(text.encode())).graph == FeedbackGraph.from_edges(edges)


@settings(max_examples=200)
@given(st.lists(st.text("0123456789", min_size=1) | st.text("019.,e-+_ ", max_size=6), max_size=3))
@example(["9007199254740993", "", "0"])
@example(["1e999", "-1e999", "99999999999999999999"])
def test_many_cells_are_read_as_each_would_be(texts):
    found = cells.split(";".join([*texts, "1"]).encode(), SEMICOLONS).cells[: len(texts)]
    labels = [text.strip() for text in texts]
    assert np.array_equal(found.numbers(), list(map(number, labels)), equal_nan=True)
    assert found.mapped(str, object).tolist() == labels


class Endless(BytesIO):
    def read(self, size):
        return (self.getvalue() * size)[:size]


def test_an_endless_line_is_refused():
    with pytest.raises(FbtoolError, match=r"in one line .* limit"):
        read_graph(Endless(b"a"))


def test_an_endless_stream_and_a_bomb_are_refused(monkeypatch):
    monkeypatch.setattr(source, "MAX_UNPACKED_BYTES", 2**20)
    for file in (Endless(b"\n"), BytesIO(gzip.compress(b"\n" * 2**22))):
        with pytest.raises(FbtoolError, match=r"bytes .* limit of 1,048,576"):
            read_graph(file)


def test_a_bomb_of_short_lines_is_refused_by_its_lines(monkeypatch):
    monkeypatch.setattr(source, "_MAX_LINES", 1000)
    with pytest.raises(FbtoolError, match=r"lines .* limit of 1,000"):
        read_graph(BytesIO(gzip.compress(b"a b\n" * 1001)))


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"source": "missing.txt"}, "cannot read missing.txt: No such file"),
        ({"source": "."}, "folder"),
        ({"source": StringIO("a b")}, "binary mode"),
        ({"format": "pajek"}, "choose from edges"),
        ({"encoding": "rot13"}, "not a text encoding"),
        ({"encoding": "ascii"}, "line 2 is not ascii"),
        ({"delimiter": '"'}, "`delimiter` takes"),
    ],
)
def test_bad_arguments(options, complaint):
    with pytest.raises(FbtoolError, match=complaint):
        read_graph(**{"source": BytesIO("a b\né b".encode())} | options)


def test_standard_input_is_read_without_a_heavy_import():
    script = (
        "import sys; from fbtool.io import read_graph; print(read_graph('-').graph, "
        "{'numba', 'networkx', 'pandas', 'sympy'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], input=b"a b\n", capture_output=True)
    assert done.stdout.decode().strip() == "2 nodes, 1 edge, 0 self-loops set()"
