"""The Structure, What if, Bounds and Subgraphs tabs."""

import re
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from fbtool import FeedbackGraph, analyze, generate, improve
from fbtool.bounds.setting import Column
from fbtool.errors import FbtoolError
from fbtool.render import advice, words
from fbtool.render.improvement_words import regret_text
from fbtool.render.inline import unmarked
from fbtool_tui.jobs import Jobs

ASK = "ask>ask ask>cat ask>dog"
ROOMY = (160, 48)


def lit(user):
    return re.findall(r"▸. (\S+)", user.reads("Matrix"))


async def test_selecting_a_number_lights_its_witness(start):
    async with start(ASK, ROOMY) as user:
        await user.press("2")
        shown = user.reads("StructurePane")
        assert "it sees every node, itself too." in shown
        assert "α = 2 independence number" in shown and "One such set is {cat, dog}" in shown
        assert all(text in shown for text in ("δ = 1", "γ = 1", "β = 1", "δ* = 1"))
        assert lit(user) == ["ask"]
        await user.press("down")
        assert lit(user) == ["cat", "dog"]
        await user.press("n", "n")
        assert "dog → dog" in user.reads("Hint")
        await user.press("down")
        assert lit(user) == ["ask"]
        assert "mas = 1" in shown and shown.index("δ = 1") < shown.index("mas") < shown.index("γ")
        await user.press("1")
        assert lit(user) == []


async def test_what_if_marks_each_cell_and_applies_a_toggle(start):
    async with start("a>a b>b") as user:
        await user.press("3", "v")
        assert "● a ↺U ·S ● b ·S ↺U" in user.reads("Matrix")
        assert "strongly revealing. The rate of regret becomes √T" in user.reads("#toggles")
        assert "does that: add b → a, add a → b" in user.reads("#toggles")
        assert "class: U for unobservable, S for strongly revealing." in user.reads("#toggles")
        await user.click("·S", "Matrix")
        assert "strongly revealing α = 1" in user.reads("Verdict")
        assert "B for bandit" in user.reads("#toggles") and "↺U ■B" in user.reads("Matrix")
        assert "bandit feedback" in await user.scrolls_through("#toggles")


async def test_the_app_opens_with_the_advice_of_analyze_and_an_edit_renews_it(start):
    graph = generate("cycle", 3)
    async with start(graph, ROOMY) as user:
        for now in (graph, graph.toggled(0, 0)):
            found = analyze(now)
            said = (words.headline, advice.expected_regret, advice.meaning, advice.recommendation)
            said += (advice.how_it_learns, advice.if_losses_react)
            await user.press("v")
            assert all(unmarked(one(found)) in user.reads("#advice") for one in said)
            assert user.reads("#advice").count("not peer-reviewed") == 1
            assert f"δ = {found.delta} mas = {found.mas}" in user.reads("Verdict")
            await user.press("v", "space")
        await user.press("4", "right")
        for sentence in (words.intervals_text, words.use_text):
            assert unmarked(sentence(analyze(graph), Column.SWITCHING)) in user.reads("#theorems")


async def test_a_plan_lights_its_edges_and_is_applied_and_undone_in_one_step(start):
    graph = generate("cycle", 3)
    async with start(graph) as user:
        await user.press("3")
        assert "strongly observable 3" in user.reads("#offers")
        assert user.reads("Matrix").count("+") == 3
        await user.press("end")
        assert user.reads("Matrix").count(
            "+"
        ) == 6 and "provably better" in await user.scrolls_through("#offer")
        await user.press("enter")
        assert "full-information" in user.reads("Verdict") and "No edge" in user.reads("#offer")
        await user.press("u")
        assert user.app.session.graph == graph and user.reads("Matrix").count("+") == 3
        await user.press("1")
        assert "+" not in user.reads("Matrix")


async def test_plans_follow_a_price_file_and_a_budget_into_an_export(start, elsewhere):
    prices = elsewhere / "prices.csv"
    prices.write_text("source,target,price\ncat,cat,5\ndog,dog,70\n")
    async with start(ASK, ROOMY) as user:
        await user.press("3", "f")
        await user.type(str(prices))
        await user.press("enter")
        assert "strongly observable 75" in user.reads("#offers")
        assert "full information out of reach" in user.reads("#offers")
        for typed, problem in (
            ("ten", "ten is not a number"),
            ("-1", "0 or more"),
            ("80", "regret is"),
        ):
            await user.press("b")
            await user.type(typed)
            await user.press("enter")
            assert problem in user.reads("#present")
        expected = improve(user.app.session.graph, costs=prices, budget=80)
        assert expected.plan().add == (("cat", "cat"), ("dog", "dog"))
        await user.click("budget 80", "#offers")
        assert unmarked(regret_text(expected, expected.plan())) in user.reads("#offer")
        await user.press("ctrl+e")
        await user.type("plans.md")
        await user.press("enter")
        assert "Best use of budget 80 (cost 75)" in Path("plans.md").read_text()
        await user.press("enter")
        assert user.app.session.graph == expected.plan().graph
        assert "strongly observable" not in user.reads("#offers")


async def test_bounds_follow_the_inputs_as_one_types(start):
    graph = generate("loopy-star", 4)

    def table_rows(**setting):
        found = analyze(graph, **setting)
        ends = [unmarked(words.regret_range(found, one)).split(" to ") for one in Column]
        lows, highs = map(" ".join, zip(*ends, strict=True))
        return f"best upper bound {highs} best lower bound {lows}"

    async with start(graph) as user:
        await user.press("4")
        table = user.reads("BoundsPane Table1")
        assert "▸ revealing 1/2 1/2 to 2/3 2/3 2/3" in table
        assert "weakly-observable 2/3 2/3 to 3/4 2/3 to 3/4 2/3 to 3/4" in table
        assert "best known rate √T T^(2/3) T^(2/3) T^(2/3)" in table and table_rows() in table
        await user.press("T", "1", "e")
        assert "1e is not a whole number" in user.reads("#problem")
        await user.press("9")
        assert table_rows(horizon=10**9) in user.reads("BoundsPane Table1")
        await user.press("tab", "5", "tab", "3")
        assert table_rows(horizon=10**9, memory=5, switching_cost=3) in user.reads(
            "BoundsPane Table1"
        )
        assert "whole number" not in user.reads()
        await user.press("escape", "right", "v")
        theorems = await user.scrolls_through("#theorems")
        assert "τ·(g·J + ln(K) / η" in theorems
        assert "with c for m (derived here); T ≥ 2" in theorems
        await user.press("v")
        plot = user.reads("#plot")
        assert "a best upper bound b best lower bound" in plot and "1e9" in plot
        assert len(re.findall("[\u2801-\u28ff]", plot)) > 40


async def test_bounds_are_never_those_of_an_earlier_setting_and_say_why_some_do_not_count(start):
    async with start(ASK, ROOMY) as user:
        await user.press("4", "right", "right")
        assert "left out of the ranges" in await user.scrolls_through("#theorems")
        session = user.app.session
        session.version.structure = None  # As while a solver runs.
        session.change_setting(replace(session.setting, horizon=100))
        await user.settle()
        for part in ("#theorems", "#plot"):
            assert "once the solver ends" in user.reads(part)


async def test_a_text_that_is_slow_to_come_says_so(start, monkeypatch):
    may_end = threading.Event()
    monkeypatch.setattr(advice, "recommendation", lambda _: may_end.wait() and "Use this one.")
    async with start("a>a b>b", wait=False) as user:
        try:
            await user.until(lambda: "Selected node" in user.reads())
            await user.until(lambda: user.app.session.analysis)
            await user.settle(wait=False)
            assert "Working…" in user.reads("#advice")
        finally:
            may_end.set()
        await user.settle()
        assert "Use this one." in user.reads("#advice") and "Working" not in user.reads()


async def test_a_text_that_fails_is_no_longer_said_to_be_under_way(start, monkeypatch):
    may_end = threading.Event()

    def refuse(_):
        may_end.wait()
        raise FbtoolError("there is no advice")

    monkeypatch.setattr(advice, "recommendation", refuse)
    async with start("a>a b>b", wait=False) as user:
        try:
            await user.until(lambda: "Selected node" in user.reads())
            await user.until(lambda: "Working…" in user.reads("#advice"))
        finally:
            may_end.set()
        await user.settle()
        assert "there is no advice" in user.messages and "Working" not in user.reads()


async def test_browse_pick_and_open_subgraphs(start, monkeypatch):
    # A search may end before `start` returns, and must then not meet the last graph's picks.
    # If the loading of the tabs ends as early, they must still arrive.
    monkeypatch.setitem(Jobs.start.__kwdefaults__, "patience", None)
    async with start(ASK, ROOMY) as user:
        await user.press("5")
        assert "3 in all" in user.reads("#preserving") and lit(user) == ["ask", "cat"]
        await user.press("down")
        assert "{ask, dog} preserves" in user.reads("#judgement")
        assert "ask stands in for {cat}" in user.reads("#judgement")
        await user.click("◐ cat", "Matrix")
        await user.press("down", "p")
        assert "{cat, dog} does not preserve observability: ask sees" in user.reads("#judgement")
        await user.press("o")
        assert "example-subgraph 2 nodes, 0 edges" in user.reads("Title")
        await user.press("u")
        assert "example 3 nodes" in user.reads("Title")


async def test_the_subgraphs_tab_says_why_it_cannot_search_uncertain_edges(start):
    async with start(FeedbackGraph.from_edges([("a", "a", 0.5), ("b", "b")])) as user:
        await user.press("5")
        assert "cannot be used" in user.reads("#judgement")
        assert "so far" not in user.reads("#preserving")


async def test_the_list_of_subgraphs_grows_at_its_end(start):
    async with start(generate("bandit", 6)) as user:
        await user.press("5")
        assert "40 and more" in user.reads("#preserving")
        await user.press("end")
        assert f"{2**6 - 6 - 1} in all" in user.reads("#preserving")


@pytest.mark.parametrize("size", [(80, 24), ROOMY])
async def test_labels_are_text_in_every_tab(start, size):
    labels = ["[/b]", "[@click=app.quit]", "\x1b[2J", "日本 $x"]
    graph = FeedbackGraph.from_edges((labels[0], label) for label in labels)
    async with start(graph, size) as user:
        assert r"\x1b[2J" in user.reads("Matrix") and "日本 $x" in user.reads("Matrix")
        for tab, pane in zip("1235", ("graph", "structure", "whatif", "subgraphs"), strict=True):
            await user.press(tab)
            markup = labels[1] if pane == "whatif" else labels[0]
            assert not set("†‡") & set(user.reads())
            assert markup in user.reads(f"#{pane}") and "\x1b" not in user.reads()
        await user.press("3", "v")
        assert "[/b]" in user.reads("#toggles")
        await user.press("4", "v")
        assert "explore on {[/b]}" in await user.scrolls_through("#theorems")
        await user.press("slash")
        assert "[@click=app.quit]" in user.reads("#matches")


@pytest.mark.parametrize(("edges", "size"), [("a>a", (80, 24)), ("a>b", (30, 8))])
async def test_every_tab_copes_with_nothing_to_learn_and_with_no_room(start, edges, size):
    async with start(edges, size) as user:
        for key in "234vv561":
            await user.press(key)
            assert ("trivial" if edges == "a>a" else "unobservable") in user.reads("Verdict")
            assert not user.app.screen.allow_vertical_scroll


async def test_what_if_says_when_no_toggle_matters(start):
    async with start("a>b c>b") as user:
        await user.press("3", "v")
        assert "No single edge" in user.reads("#toggles")
