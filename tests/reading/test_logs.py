"""The log of decisions: what is written reads back, whatever a crash or a spreadsheet did."""

import gc
import gzip
import re
from io import BytesIO
from pathlib import Path

import pandas as pd
import pytest

from fbtool import FbtoolError, FeedbackGraph
from fbtool.io.decision_log import LogWriter
from fbtool.io.log_reader import is_log, read_log

STORED = Path(__file__).parent / "stored" / "decisions-v1.csv"
GRAPH = FeedbackGraph.from_edges([("a", "a"), ("a", "007"), ("é, b", "=1+1")], nodes=["a", "007"])
SEEN = [(0, 0, 0, 0.25, 0.5), (0, 0, 1, -3.0, 0.125), (12, 2, 3, 360.0, 1e-07)]
HEADER = "decision,action,node,loss,chance\n"


def write_sample(path):
    writer = LogWriter(path, GRAPH, rewards=False)
    writer.append(12, 2, [3], [360], [1e-7])
    writer.append(1, 1, [0], [float("nan")], [0.5])
    writer.drop(2, 0)
    writer.append(0, 0, [0, 1], [0.25, -3], [0.5, 0.125])
    return writer


def entries(log):
    return list(zip(log.decision, log.action, log.node, log.value, log.chance, strict=True))


@pytest.mark.parametrize("opened", [Path, pd.read_csv])
def test_version_1_opens(opened):
    log = read_log(opened(STORED), GRAPH)
    assert entries(log) == SEEN
    assert (list(log.decisions), list(log.dropped), log.rewards) == ([0, 1, 2, 12], [2], False)
    assert is_log(opened(STORED))


def test_a_packed_log_is_known_as_a_log(tmp_path):
    (path := tmp_path / "log.csv.gz").write_bytes(gzip.compress(STORED.read_bytes()))
    assert is_log(path)


def test_the_writer_writes_version_1_and_a_repeat_counts_once(tmp_path):
    path = tmp_path / "log.csv"
    assert write_sample(path).last_decision is None
    assert path.read_bytes() == STORED.read_bytes()
    assert write_sample(path).last_decision == 12
    assert entries(read_log(path, GRAPH)) == SEEN


def test_of_two_answers_to_one_decision_the_later_counts():
    rows = "0,a,a,1,0.5\n1,a,a,1,0.25\n0,a,a,0.75,0.5\n"
    log = read_log(BytesIO((HEADER + rows).encode()), GRAPH)
    assert entries(log) == [(0, 0, 0, 0.75, 0.5), (1, 0, 0, 1, 0.25)]
    assert "line 2" in log.notes[0] and "line 4" in log.notes[0]


def test_a_log_cut_at_any_byte_reads_and_continues(tmp_path):
    path, whole = tmp_path / "log.csv", STORED.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        if size >= len(HEADER):
            log = read_log(path, GRAPH)
            assert set(entries(log)) <= set(SEEN)
            assert bool(log.notes) != whole[:size].endswith(b"\n")
        write_sample(path)
        assert entries(read_log(path, GRAPH)) == SEEN


def test_labels_stay_text_and_read_back(tmp_path):
    risky = ["=A1", "+1", "-2", "@x", "007", "7.0", "1-2", "1e5", "TRUE", "MARCH1", "NA", "#N/A"]
    labels = [*risky, "7", 'a "b"', "two\nlines", " padded", "x;y", "a # b", "e\u0301", "a->b"]
    graph = FeedbackGraph.from_edges([(label, label) for label in labels])
    writer = LogWriter(tmp_path / "log.csv", graph, rewards=True)
    for node in range(len(labels)):
        writer.append(node, node, [node], [1], [1])
    assert list(read_log(writer.path, graph).node) == list(range(len(labels)))
    assert list(pd.read_csv(writer.path).node[: len(risky)]) == [f"\t{x}" for x in risky]


@pytest.mark.parametrize(
    "text", ["a,b\n1,2", HEADER.replace("loss", "reward"), HEADER + "0,z,z,1,1\n0,z"]
)
def test_another_file_is_left_alone(tmp_path, text):
    (path := tmp_path / "log.csv").write_text(text)
    with pytest.raises(FbtoolError, match=r"^log\.csv: "):
        LogWriter(path, GRAPH, rewards=False)
    assert path.read_text() == text


def test_the_file_is_closed_with_its_writer(tmp_path):
    file = write_sample(tmp_path / "log.csv")._file
    gc.collect()
    assert file.closed


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (HEADER + "0,a,a,1,0\n", 'line 2 ("0,a,a,1,0") has a chance of 0'),
        (HEADER + "0,a,a,1,50\n", "not between 0 and 1"),
        (HEADER + "0,a,a,1,\n", "has no chance"),
        (HEADER + "0,a,a,x,1\n", "the loss x is not a finite number"),
        (HEADER + "0,a,a,0,5,1\n", "more cells than the header"),
        (HEADER + '0,a,a,"1,500",1\n', "1,500 may be thousands"),
        (HEADER + "0,a,q,1,1\n", "names q, which is not a node"),
        (HEADER + "0,007,a,1,1\n", "does not see"),
        (HEADER + "0,a,a,1,1\n0,a,a,1,0.5\n", "disagree about decision 0"),
        (HEADER + "0,a,a,1,1\n0,007,,,\n", "disagree about decision 0"),
        ("user,action,loss,chance\nann,a,1,1\n#17,a,0,1\n", "line 3 starts with #"),
        ("action loss chance\n%off 1 1\na 0 1\n", "line 2 starts with %"),
        ("action,loss,reward,chance\n", "loss and reward"),
        ("action,loss\na,1\n", "no column headed chance or propensity"),
        (HEADER.strip() + ",fbtool log version 2\n", "later release"),
    ],
)
def test_a_fault_is_named(text, complaint):
    with pytest.raises(FbtoolError, match=re.escape(complaint)):
        read_log(BytesIO(text.encode()), GRAPH)


def test_a_bandit_log_from_elsewhere():
    text = "user;Propensity;Action;Reward\r\nu1;0,5;a;1\r\nu2;0,5;a;NA\r\nu3;0,25;007;0"
    log = read_log(BytesIO(text.encode("utf-16")), GRAPH)
    assert entries(log) == [(0, 0, 0, 1, 0.5), (2, 1, 1, 0, 0.25)]
    assert (log.rewards, list(log.dropped)) == (True, [1])
    assert not is_log(pd.DataFrame({"a": [0.5], "action": [1]}))
