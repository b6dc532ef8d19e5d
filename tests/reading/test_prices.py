from io import BytesIO

import pytest

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.prices import read_prices


def read(text, labels="ab"):
    found = read_prices(BytesIO(text.encode()), FeedbackGraph.from_edges([], labels))[:3]
    return [column.tolist() for column in found]


@pytest.mark.parametrize(
    "text",
    [
        "b a 2.5\na a 0\n",
        "b;a;2,5\r\na;a;0\r\n;;\r\n",
        "source,target,price\nb,a,2.5\na,a,0\n",
        "Our prices, in euros\n\nplayed,seen,price\nb,a,2.5\na,a,0\n",
        "Our prices\nb,a,2.5\na,a,0\n",
        "V1,V2,V3\nb,a,2.5\na,a,0\n",
        "# target,source,price\na,b,2.5\na,a,0\n",
        "a,b,cost\nb,a,2.5\na,a,0\n",
        ",Target,Source,note,Cost (EUR)\n0,a,b,x,2.5\n1,a,a,,0\n",
        "source,target,days,unit_cost\nb,a,7,2.5\na,a,7,0\n",
        "source,target,cost centre,price\nb,a,7,2.5\na,a,7,0\n",
        "id,source,target,note,price_eur\n1,b,a,x,2.5\n2,a,a,,0\n",
        "price,from,to\n2.5,b,a\n0,a,a\n",
    ],
)
def test_one_table_saved_in_many_ways(text):
    assert read(text) == [[1, 0], [0, 0], [2.5, 0]]


def test_numbers_are_labels_and_not_places():
    assert read("0 1 3\n1 1 4\n", "10") == [[1, 0], [0, 0], [3, 4]]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("a b 1\nb a -2\n", "line 2 .* negative price"),
        ("a b\nb a 1\n", "line 1 .* no price"),
        ("a,b,1\nb,a,\n", "line 2 .* no price"),
        ("a b free\nb a 1\n", "line 1 .* no price that is a number"),
        ("a a free\nb b 1\n", "line 1 .* no price"),
        ("a b inf\n", "line 1 .* no price that is a number"),
        ("a b 1\nb a 1\na b 1\n", "line 3 .* repeats the edge of an earlier line"),
        ("z y 1\na b 1\n", "line 1 .* names z, which is no node"),
        ("A,B,$4\na,b,1\n", "line 1 .* names A, which is no node"),
        ("source,target,cost,price\na,b,1,2\n", "which column holds the price"),
        ("source,target,days,euros\na,b,1,2\n", "which column holds the price"),
        ("source,target,year,amount\na,b,2020,$7\n", "which column holds the price"),
        ("source,target,year,amount\na,b,2020,\nb,a,2021,3\n", "which column holds the price"),
        ("amount,source,target,year\n7,a,b,2020\n", "which column holds the price"),
        ("amount,source,target\n7,a,b\n", "which column holds the price"),
        ("source,target,cost_centre,amount\na,b,4711,7\n", "which column holds the price"),
        ("My price list\na a 2\nb a 3\n", "line 1 .* if a title, start it with #$"),
        ("cost,u,v\n2,a,b\n", "line 1 .* name the columns source, target and price"),
        ("a,b,1\nb,a,1,500\n", "line 2 .* more cells"),
        ('a,b,20\nb,a,"1,500"\n', "line 2, 1,500 may be thousands"),
        ('from,to,price,note\nb,a,"1,500",x\n', "line 2, 1,500 may be thousands"),
        ("a;b;20\nb;a;1.500\n", "line 2, 1.500 may be thousands"),
        ("source,target,price\n", "no prices"),
        ("", "empty"),
    ],
)
def test_refusal(text, complaint):
    with pytest.raises(FbtoolError, match=complaint):
        read(text)


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("labels", ["01", "12"])
def test_pandas_numbered_header_may_be_an_edge(separator, labels):
    text = "0,1,2\n1,1,5\n".replace(",", separator)
    with pytest.raises(FbtoolError, match=r"line 1 .* pandas"):
        read(text, labels)


def test_that_edge_is_read_below_a_header_or_further_down():
    assert read("source,target,price\n0,1,2\n1,1,5\n", "01")[2] == [2, 5]
    assert read(",0,1,2\n0,0,1,2\n1,1,1,5\n", "01")[2] == [2, 5]
    assert read("1,1,5\n0,1,2\n", "01")[2] == [5, 2]


@pytest.mark.parametrize(
    "rows",
    [
        "b,a,5,\na,b,1,200,",
        "b,a,5,\na,b,1,200",
        "b,a,5\na,b,1,200.50",
        "b,a,5,7\na,b,1,200,",
        "b,a,5,x\na,b,2,5,",
        "b,a,5,\n\na,b,1,200, # checked",
    ],
)
def test_a_price_cut_at_its_comma_does_not_hide_in_an_empty_column(rows):
    with pytest.raises(FbtoolError, match=r"line [34] \(.?a,b.* cut at its comma"):
        read(f"source,target,price,note\n{rows}\n")


@pytest.mark.parametrize(
    "text",
    [
        "source,target,price,days\nb,a,5,7\na,b,1,200\n",
        "source,target,price,days\nb,a,5,\na,b,1,20\n",
        "source,target,price,days,,\nb,a,5,7,,\na,b,1,200,,\n",
        "source,target,price,days\nb,a,5,\na,b,1.0,200\n",
        "source,target,price,note\nb,a,5,x,\na,b,1,y,\n",
        "source;target;price;days\nb;a;5;\na;b;1;200\n",
        '"source","target","price","days"\n"1","b","a",5,7\n"2","a","b",1,200\n',
    ],
)
def test_a_column_after_the_price_is_left_aside(text):
    assert read(text) == [[1, 0], [0, 1], [5, 1]]


@pytest.mark.parametrize("above", ["", "Prices\n", "# target,source,price\n"])
@pytest.mark.parametrize("row", ["x,y", "x,y,", "x,y,NA", "x,y,free", "played,seen,euros"])
def test_a_first_row_is_no_header_just_because_it_is_unknown(above, row):
    with pytest.raises(FbtoolError, match=rf"{row}.* no node .* if it is a header"):
        read(f"{above}{row}\na,b,1\nb,a,2\n")


def test_an_edge_above_the_header_is_no_title():
    with pytest.raises(FbtoolError, match=r"line 2 .* names source, which is no node"):
        read("a,b,1\nsource,target,price\nb,b,2\n")
