import csv
import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import fbtool
from fbtool.render import notebook
from fbtool.render.figures import save_figure
from fbtool.render.pictures.chart import Mean, measured
from fbtool.render.tables import csv_text, write_csv
from fbtool.sim import Curve, simulate

pytestmark = pytest.mark.filterwarnings("error")


def plotted(result):
    ax = Figure().subplots()
    assert result.plot(ax) is ax
    ax.figure.draw_without_rendering()
    return ax


def line_of(ax, label):
    (line,) = (line for line in ax.lines if line.get_label() == label)
    return line.get_xydata()


def dashed_slopes(ax):
    guides = [line.get_xydata() for line in ax.lines if line.get_linestyle() == "--"]
    return [np.polyfit(*np.log(points).T, 1)[0] for points in guides if len(points)]


@pytest.mark.parametrize(
    ("suffix", "magic"), [("pdf", b"%PDF"), ("SVG", b"<?xml"), ("png", b"\x89PNG")]
)
def test_each_format_gives_the_same_bytes_twice(simulated, tmp_path, suffix, magic):
    paths = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    for path in paths:
        save_figure(simulated, path)
    first, second = (path.read_bytes() for path in paths)
    assert first.startswith(magic) and first == second and b"/Type3" not in first


def test_labels_are_not_mathtext_and_fit_their_nodes_on_a_small_axis(awkward):
    ax = Figure(figsize=(2, 2)).subplots()
    awkward.plot(ax).figure.draw_without_rendering()
    texts = {text.get_text(): text for text in ax.texts}
    assert set(awkward.graph.labels[:-1]) < set(texts) and "[U+4E2D]😀" in texts
    assert not any(text.get_parse_math() for text in ax.texts)
    boxes = [patch.get_window_extent() for patch in ax.patches]
    for label in awkward.graph.labels[:-1]:
        left, bottom, right, top = texts[label].get_window_extent().extents
        middle = (bottom + top) / 2
        assert any(box.contains(left, middle) and box.contains(right, middle) for box in boxes)


def test_a_simulation_shows_each_learner_with_its_band_of_quantiles(simulated):
    ax = plotted(simulated)
    for one, band in zip(simulated.simulations, ax.collections, strict=True):
        assert tuple(line_of(ax, one.learner)[-1]) == (200, one.regret.final.mean)
        at_end = [y for x, y in band.get_paths()[0].vertices if x == 200]
        assert [min(at_end), max(at_end)] == pytest.approx(
            np.quantile(one.regret.values, [0.05, 0.95])
        )
    broken = {y for line in ax.lines if line.get_linestyle() != "-" for y in line.get_ydata()}
    assert broken == {simulated.simulations[0].bound}


def test_an_axis_of_whole_numbers_has_no_tick_between_them():
    ax = plotted(simulate("bandit:2", "uniform", horizon=9, runs=2, sweep={"K": [2, 3, 4]}))
    assert [tick for tick in ax.get_xticks() if 2 <= tick <= 4] == [2, 3, 4]


def test_on_a_logarithmic_axis_a_band_that_reaches_0_is_the_lowest():
    series = measured([Mean(1, 20, 0, 50), Mean(2, 90, 4, 200)], "", 0, logarithmic=True)
    (_, from_0, _), (_, from_4, _) = series.band
    assert 0 < from_0 < from_4 == 4


@pytest.mark.parametrize("means", [(), (0.0, 0.0), (3.0, -4.0)])
def test_regret_that_has_no_logarithm_is_drawn_on_linear_axes(simulated, means):
    curve = Curve((1, 2)[: len(means)], means, (None,) * len(means))
    one = replace(simulated.simulations[0], regret=curve, switches=curve)
    partial = replace(simulated, simulations=(one,), complete=False)
    ax = plotted(partial)
    assert ax.get_yscale() == "linear" and tuple(line_of(ax, "hedge")[:, 1]) == means
    assert "unfinished" in ax.get_title() and "stopped early" in notebook.html(partial)


def test_a_check_shows_its_ladders(checked):
    ax = plotted(checked)
    entries = [text.get_text() for text in ax.get_legend().get_texts()]
    assert entries[0] == r"oblivious, _my \$learner\$: slope 0.700 (claim ≤ 2/3)"
    assert line_of(ax, entries[0]).tolist() == [[t, 3 * t**0.7] for t in (100, 10**4)]
    assert dashed_slopes(ax) == pytest.approx([2 / 3] * 4)
    assert not plotted(replace(checked, checks=(), lower_bounds=())).collections


def test_the_bounds_of_full_information_follow_hedge():
    points = line_of(plotted(fbtool.analyze(np.ones((3, 3))).bounds), "oblivious")
    assert points[:, 1] == pytest.approx(np.sqrt(points[:, 0] * np.log(3) / 2))
    assert (points[0, 0], points[-1, 0]) == (10, 10**6)


def test_a_bound_is_not_drawn_like_a_measurement_or_a_slope():
    ax = plotted(fbtool.analyze(np.eye(3)).bounds)
    styles = {line.get_label(): line.get_linestyle() for line in ax.lines}
    assert (styles["best upper bound"], styles["best lower bound"]) == (":", "-.")
    assert set(styles.values()) == {":", "-."}


def test_the_smallest_cases_draw():
    assert len(line_of(plotted(fbtool.analyze([[1]], horizon=1).bounds), "oblivious")) == 1
    assert "0 edges" in plotted(fbtool.analyze(np.zeros((50, 50)))).get_title()


def test_records_are_plain_and_the_csv_holds_them(awkward, plans, simulated, checked, tmp_path):
    for result in (awkward, awkward.bounds, plans, simulated, checked):
        rows = result.to_records()
        assert {type(value) for row in rows for value in row.values()} <= {
            *(str, int, float, bool, type(None))
        }
        assert json.dumps(rows, allow_nan=False) and len({tuple(row) for row in rows}) == 1
        write_csv(result, tmp_path / "r.csv")
        numbers = pd.DataFrame(rows).select_dtypes("number")
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "r.csv")[numbers.columns], numbers)
    assert [row["value"] for row in awkward.bounds.to_records()] == [
        b.value for b in awkward.bounds
    ]
    assert simulated.to_records()[-1]["regret"] == simulated.simulations[1].regret.final.mean
    assert len(checked.to_records()) == 8 * 2 + 1


def test_a_spreadsheet_finds_no_formula():
    cells = ["=1+1", "+1", "-x", "@a", " =b", "\t=c", "\r=d", 'e,"f"', -1.5]
    _, row = csv.reader(io.StringIO(csv_text([dict(enumerate(cells))])))
    assert row == ["'=1+1", "'+1", "'-x", "'@a", "' =b", r"\t=c", r"\r=d", 'e,"f"', "-1.5"]


def test_a_notebook_cell_keeps_mathjax_off_the_labels(awkward):
    cell = awkward._repr_html_()
    assert "mathjax_ignore" in cell.splitlines()[0] and "<html" not in cell
    assert "&lt;script&gt;" in cell and "<script" not in cell


def test_a_title_says_in_the_users_units_what_the_losses_were():
    result = simulate(fbtool.analyze("bandit:2", value_range=(0, 50)), "uniform", horizon=9, runs=1)
    assert plotted(result).get_title() == "oblivious adversary, one action is better by 5"
