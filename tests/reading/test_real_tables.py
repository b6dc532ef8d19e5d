"""Tables as people's reports and data frames hold them. Those in tables/ list their results."""

import csv
import json
import re
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from fbtool.analysis import as_graph
from fbtool.cli.main import cli
from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.loss_arrays import table_from
from fbtool.io.prices import read_prices
from fbtool.io.value_tables import read_losses
from fbtool.units import Units

TABLES = Path(__file__).parent / "tables"
ROWS = list(csv.DictReader((TABLES / "expected.tsv").read_text().splitlines(), delimiter="\t"))
COMPLAINTS = {
    "long-log.csv": "log.*one action a row.*fbtool evaluate",
    "total-under-dates.csv": "line 6 .* summary",
    "newest-first.csv": "line 3 .* out of order",
    "blank-round.tsv": "line 3, every loss is blank",
    "blank-last-cell.csv": "line 2, the reward of BBB is blank",
    "float-labels.csv": "a header of numbers",
    "thousands.tsv": "1.500 may be thousands .1500",
}
PAIR = FeedbackGraph.from_edges([("a", "a"), ("b", "b")])
separators = pytest.mark.parametrize("separator", ",;\t |")


def losses(text, separator=",", high=10_000):
    text = text.replace("/", separator)
    return read_losses(BytesIO(text.encode()), PAIR, Units(-high, high), print).tolist()


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_saved_table(row):
    path = TABLES / row["file"]
    words = [str(path.with_suffix(".edges")), "--losses", str(path), *row["options"].split()]
    words += ["--learner", "constant"] * ("--learner" not in words)
    result = CliRunner().invoke(cli, ["simulate", *words, "--runs", "1", "--json"])
    if row["error"]:
        assert result.exit_code and re.search(COMPLAINTS[row["file"]], result.stderr)
    else:
        assert json.loads(result.stdout)["regret"]["mean"] == pytest.approx(float(row["regret"]))


@separators
@pytest.mark.parametrize("heading", ["day/a/b\n", "day/V1/V2\n", ""])
@pytest.mark.parametrize(
    "days", ["1 2 3", "2001 2002 2003", "2025-01-30 2025-01-31 2025-02-01", "1.2.25 2.2.25 1.3.25"]
)
def test_a_first_column_of_rounds_or_dates(separator, heading, days):
    rows = [f"{day}/7/{loss}\n" for day, loss in zip(days.split(), "594", strict=True)]
    assert losses(heading + "".join(rows), separator) == [[7, 5], [7, 9], [7, 4]]
    with pytest.raises(FbtoolError, match="out of order"):
        losses(heading + "".join(rows[::-1]), separator)
    with pytest.raises(FbtoolError, match="summary"):
        losses(heading + "".join(rows) + "Summe/21/18\n", separator)
    with pytest.raises(FbtoolError, match="every loss is blank"):
        losses(heading + rows[0] + "//\n" + "".join(rows[1:]), separator)


@separators
def test_a_point_among_whole_numbers_may_mark_thousands(separator):
    with pytest.raises(FbtoolError, match=r"line 3, 1\.200 may be thousands"):
        losses("a/b\n900/950\n1.200/980\n", separator)
    with pytest.raises(FbtoolError, match=r"line 2, 1\.200 may be thousands"):
        read_prices(BytesIO("a/b/900\nb/a/1.200\n".replace("/", separator).encode()), PAIR)
    assert losses("a/b\n900/0.5\n1.200/980\n", separator) == [[900, 0.5], [1.2, 980]]
    assert losses("a/b\n90/95\n1.200/98\n", separator, high=100) == [[90, 95], [1.2, 98]]


def test_three_decimals_throughout_are_not_in_doubt():
    assert losses("t,a,b\n1,1.200,3.125\n") == [[1.2, 3.125]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2.5%,7%\n-1%,0%\n", [[0.025, 0.07], [-0.01, 0]]),
        ('a,b\n$5,"$1,200.50"\n-$2,$0\n', [[5, 1200.5], [-2, 0]]),
        ("a;b\n2,5 €;1.200,00 €\n", [[2.5, 1200]]),
        ("a\tb\nUSD 3\t4\n", [[3, 4]]),
    ],
)
def test_a_column_in_one_unit(text, expected):
    assert losses(text) == expected


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("a,b\n5%,1%\n0.05,1%\n", "line 3, .* another unit"),
        ("a,b\n$5,$1\n€5,$1\n", "line 3, .* another unit"),
        ("a,b\n$5,€1\n", "several currencies"),
        ('a,b\n$5,"$1,200"\n', "may be thousands"),
        ("day,a,b\nMon,1,2\nTue,3,4\nTotal,4,6\n", "line 4 .* summary"),
        ("day,a,b\nSumme,4,6\n1,1,2\n2,3,4\n", "line 2 .* summary"),
        ("day,a,b\nMon,1,2\nTue,3,4\nMedian,2,3\n", "line 4 .* summary"),
        ("a,b,round\n1,2,2\n3,4,1\n", "line 3 .* out of order"),
        ("quarter,a,b\n2025Q1,1,2\n2024Q4,3,4\n", "line 3 .* out of order"),
        ("a,b,date\n1,2,2025-02-02\n3,4,2025-02-01\n", "line 3 .* out of order"),
        ("1,31\n2,28\n3,35\n4,30\n", "counts the rounds"),
    ],
)
def test_refusal(text, complaint):
    with pytest.raises(FbtoolError, match=complaint):
        losses(text)


def test_prices_in_a_currency():
    assert read_prices(BytesIO(b"a,b,$4\nb,a,$2.50\n"), PAIR)[2].tolist() == [4, 2.5]


def test_a_data_frame_as_a_graph():
    ring = FeedbackGraph.from_edges([("a", "b"), ("b", "#c"), ("#c", "a")])
    assert as_graph(pd.DataFrame(np.eye(3), ["#c", "a", "b"], ["a", "b", "#c"])) == ring
    assert as_graph(pd.DataFrame(ring.edges(), columns=["source", "target"])) == ring
    assert as_graph(pd.DataFrame(np.eye(2))) == FeedbackGraph.from_matrix(np.eye(2))


def test_a_data_frame_as_losses():
    def table(given):
        return table_from(given, PAIR, Units(), print).tolist()

    frame = pd.DataFrame({"date": pd.date_range("2025-01-01", periods=2), "b": [0.1, 1], "a": 0})
    assert table(frame) == table(frame.set_index("date")) == [[0, 0.1], [0, 1]]
    for reversed_frame in (frame[::-1], frame.set_index("date")[::-1]):
        with pytest.raises(FbtoolError, match="out of order"):
            table(reversed_frame)
    with pytest.raises(FbtoolError, match="round 2, the loss of b is missing"):
        table(np.ma.masked_equal([[0, 0.1], [0, 1]], 1))
