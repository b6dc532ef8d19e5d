"""A document in the terminal."""

from rich.console import Console, Group

from fbtool.render.document import Field, Figure, Heading, Paragraph, Table
from fbtool.render.documents import as_terminal
from fbtool.render.inline import Muted, Strong, stacked
from fbtool.render.pictures.chart import Chart, Series


def lines_of(blocks, width=40):
    console = Console(width=width)
    with console.capture() as capture:
        console.print(Group(*as_terminal.write(blocks)))
    return [line.rstrip() for line in capture.get().splitlines()]


def test_an_optional_column_is_left_out_only_where_it_does_not_fit():
    fields = [Field("a"), Field("b", optional=True), Field("c", optional=True)]
    table = Table(fields, [["x" * 9] * 3])
    titles = [lines_of([table], width)[0].split() for width in (31, 30, 19)]
    assert titles == [["a", "b", "c"], ["a", "b"], ["a"]]


def test_phrases_wrap_before_a_name_is_split_and_no_width_loses_a_letter():
    rows = [["comparison-probing", "1,000 to 20,000", "not yet refuted"]]
    table = Table([Field("learner"), Field("regret in all"), Field("verdict")], rows)
    assert lines_of([table], 40)[2].startswith("comparison-probing  1,000 to  not yet")
    letters = sorted("".join("".join(lines_of([table], 80)).split()))
    for width in range(12, 60):
        assert sorted("".join("".join(lines_of([table], width)).split())) == letters


def test_a_point_is_drawn_where_the_axes_say():
    series = [Series([(0, -10), (40, 10)], "rising"), Series([(20, 0)], "middle")]
    chart = Chart("", "x", "y", series)
    *plot, _, labels, _, first, second = lines_of([Figure("f", [chart])], 80)
    (row,) = (line for line in plot if line.lstrip().startswith("0┤"))
    assert row.index("b") == labels.index("20") + 1
    assert (first, second) == ("a  rising", "b  middle")


def test_blocks_are_laid_out_and_labels_stay_text():
    table = Table(
        [Field("[b]name"), Field("n", numeric=True)],
        [[stacked(["a", "b\x1b"]), "1"], [Strong(":smile:"), "20"]],
        "A note.",
    )
    blocks = [Paragraph("[red]x" + Muted(" y")), table, Figure("f", []), Heading("Next")]
    assert lines_of(blocks) == [
        "[red]x y",
        "",
        "[b]name   n",
        "a         1",
        "b\\x1b",
        ":smile:  20",
        "A note.",
        "",
        "Next",
    ]


def test_a_name_that_is_cut_shows_it_and_keeps_its_end():
    names = [f"batched-explore-then-commit, action = {action}" for action in "ab"]
    chart = Chart("", "x", "", [Series([(1, 0), (2, 0)]), Series([(1, -1), (3, -1)])], rows=names)
    first, second, *_ = (
        line.split("–")[0].strip() for line in lines_of([Figure("f", [chart])], 80)
    )
    assert "…" in first and (first[:8], first[-3:], second[-3:]) == ("batched-", "= a", "= b")
