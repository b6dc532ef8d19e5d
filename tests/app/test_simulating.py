"""The Simulate tab: simulations and regime checks."""

import csv
import json
import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from fbtool import FeedbackGraph, analyze
from fbtool.bounds.setting import Column, Setting
from fbtool.render.check.words import headline
from fbtool.render.simulation.words import estimate_text, runs_note, standings
from fbtool.sim import Check, CheckResult, Provenance, Rung, check, simulate


async def test_the_recommended_learner_is_ticked_and_follows_the_adversary(start):
    async with start("a>a b>b c>c", setting=Setting(horizon=300)) as user:
        await user.press("6")
        for column in list(Column)[:2]:
            best = user.app.session.analysis.bounds.recommended(column).theorem.learner
            await user.press("r")
            assert "[x] recommended" in user.reads("Learners") and best in user.reads("#results")
            assert [one.learner for one in user.app.session.version.played.simulations] == [best]
            await user.click(column.words, "#game")
            await user.press("down", "enter")


async def test_a_sweep_over_ones_own_rewards_gives_the_librarys_numbers(start, elsewhere):
    table = elsewhere / "a table with a long name.csv"
    table.write_text("a,b\n10,0\n0,40\n20,30\n")
    async with start("a>a b>b") as user:
        await user.press("6", "f")
        await user.type(str(table))
        await user.press("enter")
        assert "long name.csv" in user.reads("#game")
        form = user.app.screen.query_one("#game")
        typed = {"tuning": "eta = 0.2 g=0", "sweep": "T=20, 200", "value_range": "0,40"}
        for name, value in (typed | {"rewards": True, "resample": True}).items():
            form.query_one(f"#{name}").value = value
        await user.press("r")
        assert "horizon T" in user.reads("#plot")
        await user.press("v")
        expected = simulate(
            user.app.session.graph, losses=table, resample=True, rewards=True, value_range=(0, 40),
            tuning={"eta": 0.2, "g": 0}, sweep={"T": [20, 200]},
        )  # fmt: skip
        for one in expected.simulations:
            row = f"{one.sweep['T']} guarded {estimate_text(one.regret.final)}"
            assert row in user.reads("#results")
        assert runs_note(expected.simulations[0], True) in await user.scrolls_through("#results")


async def test_the_form_starts_in_the_apps_units_and_takes_a_delay_and_reacting_losses(start):
    units = {"rewards": True, "value_range": (0, 40)}
    async with start("a>a b>b", (130, 44), setting=Setting(horizon=60, **units)) as user:
        await user.press("6")
        assert "rewards yes ▼ range 0,40" in user.reads("#game")
        graph, form = user.app.session.graph, user.app.screen.query_one("#game")

        async def shows(expected, **typed):
            for name, value in typed.items():
                form.query_one(f"#{name}").value = value
            await user.press("r")
            (one,) = expected.simulations
            row = f"{one.label} {estimate_text(one.regret.final)}"
            return row in user.reads("#results")

        late = simulate(graph, means=[30, 10], delay=7, horizon=60, **units)
        assert await shows(late, means="30,10", delay="7")
        reacting = simulate(analyze(graph, horizon=60, **units), adversary="reacting")
        assert await shows(reacting, means="", delay="", adversary="reacting")


async def test_all_learners_are_ranked_on_typed_means(start):
    async with start("a>a b>b", (160, 48), setting=Setting(horizon=20)) as user:
        await user.press("6", "down", "space", "m")
        await user.type("a=0.1, b=0.9")
        await user.press("enter")
        played = user.app.session.version.played
        assert "hedge" in played.skipped and len(played.simulations) > 15
        assert standings(played)[0][0].label in user.reads("#plot")
        await user.press("v")
        shown = user.reads("#results")
        rows = [f"{rank} {one.label} " for one, rank in standings(played)[:10]]
        places = [shown.index(row) for row in rows]
        assert places == sorted(places) and "{a: 0.1, b: 0.9}" in user.reads("#results")


async def test_a_simulation_shows_the_librarys_numbers_until_the_graph_changes(start):
    graph = FeedbackGraph.from_edges([("[/b]", "[/b]"), ("b", "b")])
    async with start(graph, (160, 48), setting=Setting(horizon=300)) as user:
        await user.press("6")
        await user.click("dartboard", "Learners")
        await user.press("home", "r")
        assert "[/b] does not see every action" in user.messages[-1]
        await user.click("recommended", "Learners")
        await user.click("batched-exp3g", "Learners")
        await user.click("] exp3g", "Learners")
        await user.click("oblivious", "#game")
        await user.press("down", "enter")
        await user.press("r")
        expected = simulate(graph, ["exp3g", "batched-exp3g"], adversary="switching", horizon=300)
        for one in expected.simulations:
            shown = f"{one.learner} {estimate_text(one.regret.final)}"
            assert shown in user.reads("#results")
        assert "a exp3g b batched-exp3g" in user.reads("#plot")
        assert re.search("[\u2801-\u28ff]", user.reads("#plot"))
        await user.click("switching", "#game")
        await user.press("up", "enter")
        assert "oblivious" in user.reads("#game")
        assert "switching, gap:0.1, seed 0" in user.reads("#results")
        await user.press("ctrl+e", "enter", "ctrl+e")
        await user.type("played.json")
        await user.press("enter")
        assert json.loads(Path("played.json").read_text())["regret"]["mean"] == expected.regret.mean
        with Path("example.csv").open() as file:
            assert {row["learner"] for row in csv.DictReader(file)} == {"exp3g", "batched-exp3g"}
        await user.press("1", "space", "6")
        assert "Press r to run" in user.reads() and shown not in user.reads()
        await user.press("u")
        assert shown in user.reads("#results")


async def test_a_simulation_grows_live_and_can_be_cancelled(start, compiling_child):
    async with start("a>a b>b", setting=Setting(horizon=10**12)) as user:
        await user.press("6")
        await user.click("] exp3g", "Learners")  # It is far quicker to compile than the default.
        await user.press("r", wait=False)
        await user.until(lambda: "┤" in user.reads("#plot") and "by round" in user.reads())
        assert "Simulating…" in user.reads("Title") and "0%" in user.reads("ProgressBar")
        await user.press("escape", wait=False)
        assert "Stopped early" in user.reads("#progress")
        await user.settle()
        assert "by round" in user.reads("#results") and "Stopped early" in user.reads("#progress")
        await user.press("v")
        assert "have not ended" in user.reads("#results") and "0 runs" not in user.reads()


async def test_bad_settings_for_a_simulation_give_a_message(start):
    async with start("a>a b>b", footer=True) as user:
        await user.press("6")
        await user.click("gap:0.1")
        await user.type("[/b].csv")
        await user.press("escape")
        await user.click("Run", "Footer")
        assert "[/b].csv" in user.messages[-1] and "Press r to run" in user.reads()


async def test_a_regime_check_lists_a_verdict_for_each_claim(start):
    async with start("a>a", (160, 48)) as user:
        await user.press("6", "c", "v")
        expected, shown = check([[1]]), user.reads("#results")
        claims = expected.checks + expected.lower_bounds
        assert shown.count("– not refuted") == len(claims) > 0 and headline(expected) in shown


async def test_a_measured_check_is_plotted_against_its_predicted_slope(start):
    horizons = [10**3, 10**4, 10**5]
    ladder = tuple(Rung(at, at**0.5, 1.0, 8, "gap", {}, 9 * at**0.5) for at in horizons)
    held = Check(
        "oblivious", "table1", "upper", "exp3g", "oblivious", Fraction(1, 2), ladder,
        0.5, (0.49, 0.51), None, "consistent", "it fits",
    )  # fmt: skip
    broken = replace(held, adversary="switching", expected=Fraction(1, 3), verdict="inconsistent")
    forced = replace(held, kind="forced", ladder=(replace(ladder[0], bound=-1), *ladder[1:]))
    async with start("a>a b>b") as user:
        origin = Provenance(user.app.session.graph, {}, 0, {})
        played = CheckResult("bandit", (held, broken), (forced, forced), True, origin)
        user.app.session.version.played = played
        await user.press("6")
        assert "Of 4 predictions, 1 was refuted" in user.reads("#results")
        shown = ("200,000", "oblivious", "0.500 (claim ≤ 1/2)", "predicted slope", "upper bound")
        assert all(text in user.reads("#plot") for text in shown)
        await user.press("right")
        assert "switching" in user.reads("#plot") and "claim ≤ 1/3" in user.reads("#plot")
        await user.press("v")
        rows = "oblivious exp3g ≤ 1/2 0.500±0.010 11% not refuted switching exp3g ≤ 1/3"
        assert rows in user.reads("#results")
        await user.press("v")
        unplayed = replace(held, learner=None, ladder=(), slope=None, interval=None)
        under_way = CheckResult("bandit", (held, unplayed), (), False, origin)
        await user.press("1", "space")
        user.app.session.version.played = under_way
        await user.press("6")
        assert "0.500 (claim ≤ 1/2)" in user.reads("#plot")
        assert "judged so far" in user.reads("#results")


@pytest.mark.slow
async def test_a_whole_regime_check_refutes_the_control_alone(start, compiling_child):
    async with start("a>a b>b", (160, 48)) as user:
        await user.press("6", "c")
        assert "predicted slope" in user.reads("#plot")
        assert "none was refuted." in user.reads("#results")
