"""The race's scoring, with made-up runs: it must never flatter fbtool."""

import importlib
from pathlib import Path

import pytest


@pytest.fixture
def play(monkeypatch, capsys):
    """Races on one instance. A solver needs the given seconds, and gives the given value."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    race = importlib.import_module("race")

    def play(ours, peers):
        class Runner:
            def run(self, solver, problem, graph, limit):
                seconds, value = ours if solver == race.FBTOOL else peers
                if seconds > limit:
                    return race.Run(solver, limit)
                return race.Run(solver, seconds, value, value)

        instance = race.Instance("made up", "dense", lambda: None)
        faults = race.race_all(Runner(), [(instance, "alpha")], 2, {})
        rows = capsys.readouterr().out.splitlines()
        return next(row for row in rows if row.startswith("| α | dense")), faults

    return play


@pytest.mark.parametrize(
    ("ours", "peers", "figures"),
    [(0.5, 1e6, "| 4.0 | 4.00 |"), (20, 2, "| 0.1 | 0.10 |"), (1e6, 2, "| – | – |")],
)
def test_a_cap_never_counts_in_fbtools_favour(play, ours, peers, figures):
    summary, faults = play((ours, 7), (peers, 7))
    assert summary.endswith(figures)
    assert not faults


def test_different_values_are_a_fault(play):
    _, (fault,) = play((1, 7), (1, 8))
    assert "disagree" in fault
