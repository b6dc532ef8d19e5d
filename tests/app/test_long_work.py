"""Solvers and the child process: progress, stopping, and results that come too late."""

import os
import threading
from dataclasses import replace
from functools import partial

import pytest

from fbtool import Budget, FbtoolError, FeedbackGraph, analyze, generate
from fbtool_tui import remote, session


async def test_an_interval_narrows_and_a_late_result_is_never_shown(start, monkeypatch):
    may_narrow, may_end, ended = threading.Event(), threading.Event(), threading.Event()
    budgets = []

    def slow_on_the_first_graph(graph, *, budget, narrowing, **options):
        if graph.edge_count != 3:
            return analyze(graph, budget=budget, narrowing=narrowing, **options)
        budgets.append(budget)
        narrowing("alpha", 1, 3)
        may_narrow.wait()
        narrowing("alpha", 2, 3)
        may_end.wait()
        narrowing("alpha", 3, 3)
        found = analyze(graph)
        ended.set()
        return found

    monkeypatch.setattr(session, "analyze", slow_on_the_first_graph)
    async with start("a>a b>b c>c", wait=False) as user:
        await user.until(lambda: "bandit α in [1, 3] δ …" in user.reads("Verdict"))
        assert "Solving…" in user.reads("Title")
        may_narrow.set()
        await user.until(lambda: "α in [2, 3]" in user.reads("Verdict"))
        await user.press("right", "space", wait=False)
        await user.settle()
        assert budgets[0].cancelled and "non-revealing α = 2" in user.reads("Verdict")
        may_end.set()
        await user.until(ended.is_set)
        await user.settle()
        assert "non-revealing α = 2" in user.reads("Verdict")


async def test_an_unproved_number_is_an_interval_and_solving_on_can_be_stopped(start):
    async with start(generate("random", 400, probability=0.05), time_limit=0) as user:
        await user.press("2")
        assert "α in [" in user.reads("Verdict") and "not exact yet" in user.reads("Title")
        assert "The exact value is not proved." in user.reads("StructurePane")
        await user.press("L", wait=False)
        assert "Solving… Esc stops" in user.reads("Title")
        await user.press("escape", wait=False)
        assert "Solving" not in user.reads("Title")
        await user.settle()
        assert "α in [" in user.reads("Verdict") and "The best set found is" in user.reads(
            "StructurePane"
        )


async def test_solving_on_never_loses_what_was_proved(start, monkeypatch):
    gaps = iter([(1, 2), (2, 1)])

    def cut_short(graph, **options):
        found = analyze(graph)
        alpha, beta = (replace(found.alpha, upper=3 + gap) for gap in next(gaps))
        return replace(found, structure=replace(found.structure, alpha=alpha, beta=beta))

    monkeypatch.setattr(session, "analyze", cut_short)
    async with start("a>a b>b c>c", (160, 48)) as user:
        assert "α in [3, 4] δ = 0 mas = 3 γ = 3 β in [3, 5]" in user.reads("Verdict")
        await user.press("L")
        assert "α in [3, 4] δ = 0 mas = 3 γ = 3 β in [3, 4]" in user.reads("Verdict")


async def test_a_huge_graph_is_edited_in_a_job(start, monkeypatch):
    monkeypatch.setattr(session, "_QUICKLY_EDITED_SIZE", 0)
    async with start("a>a b>b") as user:
        await user.press("right", "space")
        assert "revealing α = 1" in user.reads("Verdict")


def test_a_child_that_dies_gives_a_message_and_is_replaced():
    graph = FeedbackGraph.from_edges([("a", "a"), ("b", "b")])
    with pytest.raises(FbtoolError, match="has ended"):
        remote.call(lambda budget: os._exit(1), graph, Budget())
    found = remote.call(partial(analyze, graph), graph, Budget(), labelled=False)
    assert found.graph is graph and found.alpha.witness == ("a", "b")
    assert remote.call(lambda budget: graph.labels, graph, Budget()) == ("a", "b")
