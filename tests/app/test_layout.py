"""What fits on the screen: the plot's axes, and the room that each tab's results get."""

import re
from dataclasses import replace

from fbtool import generate
from fbtool.bounds.setting import Setting
from fbtool.sim import simulate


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
            plot = user.app.screen.query_one("Findings #plot").region
            assert plot.width > 0.55 * width and plot.height > 0.5 * height
            text = user.reads("Findings #plot")
            assert text.count("exp3g") == 1
            labels = re.search(r"┬ (.*?) round", text)[1].split()
            assert labels[-1] == "1e6"
            assert all(re.fullmatch(r"0|\d00,000", label) for label in labels[:-1])
            await user.press("4")
            assert "…" not in user.reads("BoundsPane Table1")
            assert user.app.screen.query_one("#left").display == (width == 200)


async def test_the_smallest_screen_has_the_answer_and_every_arrow(start):
    async with start("a>b b>c c>d d>a") as user:
        assert all(text in user.reads("#advice") for text in ("Expect regret", "Recommended"))
        assert len(re.findall("[▶◢▼◣◀◤▲◥]", user.reads("Drawing"))) == 4
