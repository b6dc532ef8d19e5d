"""Runs the studies of `simulate` or `check` to their end, reporting progress and saving."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, Generic

from fbtool.analysis import Analysis, GraphLike, analyze
from fbtool.budget import Budget
from fbtool.sim.execution import results_file
from fbtool.sim.execution.runner import Runner, Study
from fbtool.sim.execution.saving import Result, Saver
from fbtool.sim.results import Provenance
from fbtool.structure.survey import Structure

_SAVE_SECONDS = 5.0


def analysis_of(graph: GraphLike, budget: Budget | None, **setting: Any) -> Analysis:
    analysis = graph if isinstance(graph, Analysis) else analyze(graph, budget=budget)
    return analysis.at(**setting)


class Execution(Generic[Result]):
    """Where to run and whom to tell. None of it changes a number.

    An experiment takes its `analysis` from here, plans its studies, and hands them to `conduct`.
    """

    _structure: Structure

    def __init__(
        self,
        jobs: int | None,
        executor: Executor | None,
        results: results_file.PathLike | None,
        budget: Budget | None,
        progress: Callable[[float, Result], None] | None,
    ) -> None:
        self._jobs, self._executor, self._budget = jobs, executor, budget
        self._saver = Saver(results, (budget or Budget()).announce) if results else None
        self._progress: Callable[[float, Result], None] | None = progress

    def analysis(self, graph: GraphLike, **setting: Any) -> Analysis:
        """The graph's analysis, with the witnesses of the run that is being resumed, if any."""
        analysis = analysis_of(graph, self._budget, **setting)
        found = analysis.structure
        self._structure = self._saver.resumed(found) if self._saver else found
        return replace(analysis, structure=self._structure)

    def conduct(
        self,
        studies: Sequence[Study[Any]],
        provenance: Provenance,
        summarise: Callable[[Runner], tuple[float, Result]],
    ) -> Result:
        """Run the studies. `summarise` gives the fraction done and the result so far."""
        saver, runner = self._saver, Runner(self._jobs, self._executor, self._budget, {})

        def summary() -> tuple[float, Result]:
            fraction, result = summarise(runner)
            return fraction, saver.with_history(result, runner.finished) if saver else result

        def report() -> None:
            if self._progress:
                self._progress(*summary())

        if saver:
            with saver.claimed(provenance, self._structure) as stored:
                studies = [stored.resumed(study, runner.finished) for study in studies]
                _run_and_save(runner, studies, saver, lambda: summary()[1], report)
        else:
            runner.run(studies, report)
        fraction, result = summary()
        if self._progress:
            self._progress(fraction, result)
        return result


def _run_and_save(
    runner: Runner,
    studies: Sequence[Study[Any]],
    saver: Saver,
    result: Callable[[], Result],
    report: Callable[[], None],
) -> None:
    saver.save_whole(result(), runner.finished)  # A file that cannot be written is refused now.
    next_save = time.monotonic() + _SAVE_SECONDS

    def tick() -> None:
        nonlocal next_save
        report()
        if (began := time.monotonic()) >= next_save:
            saver.save_checkpoint(result(), runner.finished)
            next_save = began + max(_SAVE_SECONDS, 20 * (time.monotonic() - began))

    try:
        runner.run(studies, tick)
    finally:
        saver.save_whole(result(), runner.finished)
