from io import BytesIO

import numpy as np
import pandas as pd
import pytest

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io import column_nodes
from fbtool.io.loss_arrays import table_from
from fbtool.io.value_tables import read_losses
from fbtool.units import Units


def read(text, labels="ab", units=None, announce=print):
    graph = FeedbackGraph.from_edges([], labels)
    data = text.encode() if isinstance(text, str) else text
    return read_losses(BytesIO(data), graph, units or Units(), announce)


@pytest.mark.parametrize(
    "text",
    [
        "0.5,1\n0,.25\n1,0\n",
        "0,5;1\r\n0;0,25\r\n1;0\r\n;\r\n",
        "0,5 1\n0 0,25\n1 0\n",
        "0,5\t1\n0\t2,5E-1\n1\t0\n",
        '"0,5",1\n0,"0,25"\nTRUE,FALSE\n',
        "B, A\n1, 0.5\n0.25, 0\n0, 1\n",
        "# b a\n1 0.5\n0.25 0\n0 1\n",
        "My losses\n\nround,b,a,remark\n1,1,0.5,x\n2,0.25,0,\n3,0,1,y\n",
        "Losses\n# b a\n# seed 1\n1 0.5\n0.25 0\n0 1\n",
        "# columns: b, a\n1,1,0.5\n2,0.25,0\n3,0,1\n",
        "# losses of a and b\n0.5 1\n0 0.25\n1 0\n",
        "Var1,Var2\n0.5,1\n0,0.25\n1,0\n",
        "My losses\n0.5,1\n0,0.25\n1,0\n",
        '"b" "a"\n"1" 1 0.5\n"2" 0.25 0\n"3" 0 1\n',
        '"","V1","V2"\n"1",0.5,1\n"2",0,0.25\n"3",1,0\n',
        ",0,1\n0,0.5,1\n1,0,0.25\n2,1,0\n",
        "1,0.5,1\n2,0,0.25\n3,1,0\n",
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_one_table_saved_in_many_ways(text):
    losses = read(text)
    assert losses.dtype == np.float64
    assert losses.tolist() == [[0.5, 1], [0, 0.25], [1, 0]]


@pytest.mark.parametrize(
    ("text", "labels", "expected"),
    [
        ("2,0,1\n0.2,0,0.1\n", "012", [[0, 0.1, 0.2]]),
        ('"1","0"\n0.1,0\n', "01", [[0, 0.1]]),
        ("# 1,0\n0,1\n0.1,0.2\n", "01", [[1, 0], [0.2, 0.1]]),
        ("# 0.20,0.10\n0,1\n", ["0.1", "0.2"], [[1, 0]]),
        ("day,V1,V2\n2025-01-01,1,0\n2025-01-02,0.5,0.2\n", "01", [[1, 0], [0.5, 0.2]]),
        ("2025-01-01,1,0\n2025-01-02,0.5,0.2\n", "01", [[1, 0], [0.5, 0.2]]),
        ("0,1\n1,1\n0,0\n", "ab", [[0, 1], [1, 1], [0, 0]]),
        ("0,5\n1\n0,25\n", "a", [[0.5], [1], [0.25]]),
        ("X1,X2\n0.1,0.2\n", "21", [[0.1, 0.2]]),
        ("V1,V2\n0.1,0.2\n", "21", [[0.1, 0.2]]),
        ("0.5,1\n1,0\n0.5,0\n", "01", [[0.5, 1], [1, 0], [0.5, 0]]),
        ("t,s,t\n1,0,0.5\n2,1,0\n", "st", [[0, 0.5], [1, 0]]),
    ],
)
def test_headers(text, labels, expected):
    assert read(text, labels).tolist() == expected


@pytest.mark.parametrize(
    ("labels", "order"), [("201", "012"), ("312", "123"), ("302", "302"), ("bca", "bca")]
)
def test_columns_follow_labels_that_count_the_nodes(labels, order):
    graph, notes = FeedbackGraph.from_edges([], labels), []
    assert graph.labels_of(column_nodes(graph)) == tuple(order)
    assert read("0.1,0.2,0.3\n", labels, announce=notes.append).tolist() == [[0.1, 0.2, 0.3]]
    assert ", ".join(order) in notes[0]
    assert read(",".join(order[::-1]) + "\n0.3,0.2,0.1\n", labels).tolist() == [[0.1, 0.2, 0.3]]


@pytest.mark.parametrize("text", ["b,a\n70,-5\n", "-5 70\n"], ids=range(2))
def test_values_keep_their_units(text):
    assert read(text, units=Units(-10, 100)).tolist() == [[-5, 70]]
    with pytest.raises(FbtoolError, match=r"reward .* 70, .*outside \[-10, 50\]"):
        read(text, units=Units(-10, 50, rewards=True))


def test_thousands_are_not_taken_for_decimals():
    assert read("1,500;2,25\n", units=Units(0, 2000)).tolist() == [[1.5, 2.25]]
    with pytest.raises(FbtoolError, match="line 1, 1,500 may be thousands"):
        read("1,500;20\n", units=Units(0, 2000))


@pytest.mark.parametrize("shape", [(30_000, 3), (3, 1200)])
def test_large_tables_keep_every_digit(shape):
    losses = np.random.default_rng(0).random(shape)
    labels = [f"n{node}" for node in range(shape[1])]
    text = pd.DataFrame(losses, columns=labels).to_csv()
    assert np.array_equal(read(text, labels[::-1]), losses[:, ::-1])


@pytest.mark.parametrize(
    ("text", "labels", "complaint"),
    [
        ("", "ab", "empty"),
        (",loss,loss\narm,1,0\nround,,\n1,0.1,0.2\n", "01", "header on line 1 .* no column for"),
        ("a,b\n", "ab", "no losses"),
        ("0,1\n0,1,1\n", "ab", "line 2 .* does not have 2 values"),
        ("0,5,0,25\n", "ab", "decimal commas"),
        ("a,b\n0,1\n0.5,\n", "ab", "line 3"),
        ("a,b\n,1\n", "ab", "line 2, the loss of a is blank"),
        (",1\n0,1\n", "ab", "line 1, the loss of a is blank"),
        ("NA,NA\n0,1\n", "ab", "line 1"),
        ("NA,\n0,1\n", "ab", "line 1"),
        ("a,b,a\n0,1\n", "ab", "twice"),
        ("0.5,NA\n1,0\n0.5,0.5\n", "01", "line 1"),
        ("0.5,0.2,x\n0.1,0.2\n", "ab", "line 1"),
        ("NA,1\n0,1\n", "ab", "line 1"),
        ("b,a\n1.5,0\n", "ab", r"line 2, the loss of b is 1.5, which is outside \[0, 1\]"),
        ("0,1\n−0.1,0\n", "ab", "outside"),
        ("0,1\n#DIV/0!,0\n", "ab", "line 2, .* not a number"),
        ("0,1\nnan,0\n", "ab", "not a number"),
        ("0,1\n50%,0\n", "ab", "another unit"),
        ("a,c\n0,1\n", "ab", "no column for {b}"),
        ("a,b,c\n0.5,0.2,1\n", "ab", "column c .* no such node"),
        ("a,b\n0,1\n,\n1,0\n", "ab", "line 3, every loss is blank"),
        ("NA\n0.1\n", "a", "line 1 .* no column for {a}"),
        ("a.x,b.x\n0.1,0.2\n", ["b x", "a x"], "no column for"),
        ("t,a,b\n1,0,1\n2,1,1\nmean,0.5,1\n", "ab", "line 4 .* no round number"),
        ("t,a,b\n2,0,1\n1,1,1\n", "ab", "line 3 .* out of order"),
        ("# b,c\n0.1,0.2\n", "ab", "order of the columns"),
        ("# losses of b and a\n0.1 0.2\n", "ab", "order of the columns"),
        ("a,b,a\n0,1,0\n", "ab", "twice"),
        ("0,1,2\n0,1,0\n", "123", r"no column for \{3}"),
        ("1,0\n1,1\n", "01", "header of numbers or the first round"),
        ("1,0\n0.9,0.1\n", "01", "header of numbers or the first round"),
        ("0,1\n0.5,1.0\n", "ab", "header of numbers or the first round"),
        ("Mon,1,0\nTue,0.9,0.1\n", "01", "header of numbers or the first round"),
        ("x,y\n1,0\n0.9,0.1\n", "01", "line 1 .* no column for"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_refusal(text, labels, complaint):
    with pytest.raises(FbtoolError, match=complaint):
        read(text, labels)


def test_a_npy_file_is_checked_as_any_array(tmp_path):
    def table(array):
        np.save(tmp_path / "losses.npy", array)
        graph = FeedbackGraph.from_edges([], "ab")
        return table_from(tmp_path / "losses.npy", graph, Units(), print)

    losses = table(np.array([[0.5, 1]], np.float32))
    assert (losses.dtype, losses.tolist()) == (np.float64, [[0.5, 1]])
    for array, complaint in [
        (np.zeros((2, 5)), "shape"),
        ([[0, np.nan]], "round 1, the loss of b is missing"),
        ([[0, 70]], "70"),
    ]:
        with pytest.raises(FbtoolError, match=complaint):
            table(array)
