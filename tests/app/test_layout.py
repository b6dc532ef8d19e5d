"""What fits on the screen: the plot's axes, and the room that each tab's results get."""

import re
from dataclasses import replace
from itertools import pairwise

import pytest

from fbtool import generate
from fbtool.bounds.setting import Setting
from fbtool.sim import simulate
from fbtool_tui.widgets.plot import Axis


@pytest.mark.parametrize("cells", [30, 35, 47, 85, 110])
@pytest.mark.parametrize("high", [1e-3, 1, 7, 300, 99_999, 10**6, 7_500_000, 10**12])
def test_an_axis_has_exact_labels_that_never_touch(cells, high):
    axis = Axis([0, high], log=False, cells=cells, vertical=False)
    labels, (left, right) = axis.get_labels_for_ticks(axis.ticks), axis.limits
    assert len(labels) >= 2
    assert [float(label.replace(",", "")) for label in labels] == pytest.approx(axis.ticks)
    middles = [(tick - left) / (right - left) * cells for tick in axis.ticks]
    for (at, label), (next_at, next_label) in pairwise(zip(middles, labels, strict=True)):
        assert at + len(label) / 2 + 1 <= next_at - len(next_label) / 2


async def test_results_get_the_room_at_each_size(start):
    graph = generate("bandit", 2)
    short = simulate(graph, "exp3g", horizon=100, runs=20)
    (one,) = short.simulations
    stretched = replace(one.regret, rounds=tuple(t * 10**4 for t in one.regret.rounds))
    played = replace(short, simulations=(replace(one, regret=stretched, bound=None),))
    async with start(graph, setting=Setting(horizon=100)) as user:
        user.app.session.version.played = played
        for width, height in ((80, 24), (130, 44), (200, 60)):
            await user.pilot.resize_terminal(width, height)
            await user.press("6")
            plot = user.app.screen.query_one("Findings Plot").region
            assert plot.width > 0.55 * width and plot.height > 0.5 * height
            text = user.reads("Findings Plot")
            assert text.count("5% to 95% of runs") == 1
            labels = re.search(r"[┘┛] (.*?) ──", text)[1].split()
            assert labels[0] == "0" and labels[-1] == "1,000,000"
            assert all(re.fullmatch(r"\d00,000", label) for label in labels[1:-1])
            await user.press("4")
            assert "…" not in user.reads("BoundsPane Table1")
            assert user.app.screen.query_one("#left").display == (width == 200)
