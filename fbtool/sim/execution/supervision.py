"""Sees `simulate` or `check` through to its end, reporting progress and saving."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any, Generic

from fbtool.analysis import Analysis, GraphLike, analyze
from fbtool.budget import Budget
from fbtool.json_form import reading
from fbtool.sim.execution.dispatcher import Dispatcher, Procedure
from fbtool.sim.execution.results_file import PathLike
from fbtool.sim.execution.resuming import earlier_work
from fbtool.sim.execution.saving import Result, Saver, locked
from fbtool.structure.stored import structure_from


def analysis_of(graph: GraphLike, budget: Budget | None = None) -> Analysis:
    return graph if isinstance(graph, Analysis) else analyze(graph, budget=budget)


@dataclass(frozen=True)
class Execution(Generic[Result]):
    """Where to play and whom to tell. None of it changes a number.

    An experiment takes its `analysis` from here, and hands its procedures to `carry_out`.
    """

    jobs: int | None
    executor: Executor | None
    results: PathLike | None
    budget: Budget | None
    progress: Callable[[float, Result], None] | None

    def analysis(self, graph: GraphLike) -> Analysis:
        """With the witnesses that any stored runs were played with: a search can end elsewhere."""
        analysis = analysis_of(graph, self.budget)
        stored = earlier_work(self.results) if self.results else None
        if not (self.results and stored and stored.result.provenance.graph == analysis.graph):
            return analysis
        with reading(self.results, "results"):
            return replace(analysis, structure=structure_from(analysis.graph, stored.numbers or {}))

    def carry_out(
        self,
        analysis: Analysis,
        procedures: Sequence[Procedure[Any]],
        summarise: Callable[[Dispatcher], tuple[float, Result]],
    ) -> Result:
        """Carry out the procedures. `summarise` gives the fraction done and the result so far."""
        dispatcher = Dispatcher(self.jobs, self.executor, self.budget)
        saver: Saver[Result] | None = None

        def report() -> Result:
            fraction, result = summarise(dispatcher)
            result = saver.with_history(result) if saver else result
            if self.progress:
                self.progress(fraction, result)
            return result

        def tick() -> None:
            if self.progress:
                report()
            if saver:
                saver.save_if_due()

        with contextlib.ExitStack() as cleanup:
            if path := self.results:
                announce, finished = (self.budget or Budget()).announce, dispatcher.finished
                cleanup.enter_context(locked(path, announce))
                saver = Saver(
                    path, analysis.structure, lambda: summarise(dispatcher)[1], finished, announce
                )
                procedures = [saver.stored_runs.resumed(one) for one in procedures]
                saver.save()  # A file that cannot be written is refused now.
                cleanup.callback(saver.save)
            dispatcher.execute(procedures, tick)
        return report()
