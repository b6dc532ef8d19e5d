"""The state that all panes share, and the jobs that keep it up to date."""

from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from functools import partial
from pathlib import Path
from typing import Any

from textual.app import App

from fbtool.analysis import Analysis, analyze
from fbtool.bounds.rates import Regime
from fbtool.bounds.setting import Setting
from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool_tui import remote
from fbtool_tui.document import History, Origin, Version
from fbtool_tui.jobs import PATIENCE, Job, Jobs
from fbtool_tui.notices import complain

_QUICKLY_EDITED_SIZE = 400_000
_OUTLIVING_AN_EDIT = ("warm-up", "open", "write", "preview")


class Change(Flag):
    GRAPH = auto()
    NUMBERS = auto()
    BOUNDS = auto()
    CURSOR = auto()
    HIGHLIGHT = auto()
    STATUS = auto()
    ALL = GRAPH | NUMBERS | BOUNDS | CURSOR | HIGHLIGHT | STATUS


@dataclass(frozen=True)
class Highlight:
    """What the matrix and the drawing mark."""

    nodes: frozenset[int] = frozenset()
    edges: Sequence[int] = ()
    """Edges that a plan would add, as source × K + target, ascending."""


class Session:
    def __init__(self, app: App[None], origin: Origin, setting: Setting, time_limit: float) -> None:
        self.app, self.setting, self.time_limit = app, setting, time_limit
        self.history = History(Version(origin))
        self.jobs = Jobs(app, lambda: self.listener(Change.STATUS))
        self.folder = (origin.path or Path("here")).absolute().parent
        """Where the file browser starts."""
        self.plan_options: dict[str, Any] = {}
        """The arguments of `fbtool.improve` that the user has typed."""
        self.cursor = (0, 0)
        self.highlight = Highlight()
        self.previous_regime: Regime | None = None
        self.graph_changes = 0
        """How often the graph has changed. Each change drops the jobs of the graph before."""
        self.analysis: Analysis | None = None
        """Of this graph in this setting; None while the solver runs."""
        self.listener: Callable[[Change], object] = lambda change: None

    @property
    def version(self) -> Version:
        return self.history.current

    @property
    def graph(self) -> FeedbackGraph:
        return self.version.graph

    def solved(self) -> Analysis:
        """The analysis, for a command that cannot do without it."""
        if self.analysis:
            return self.analysis
        raise FbtoolError("the solver is still running; wait, or press Esc to use intervals")

    def run(self, steps: Coroutine[Any, Any, object]) -> None:
        """Run steps that wait for answers and jobs. An error ends them with a message."""

        async def guarded() -> None:
            try:
                await steps
            except Exception as error:  # Even a bug must not cost the user's unsaved edits.
                complain(self.app, error)

        self.app.run_worker(guarded())

    def open(self, version: Version) -> None:
        self.history.push(version)
        self.cursor = (0, 0)
        self._show_version(None)

    def edit(
        self, change: Callable[[FeedbackGraph], FeedbackGraph], go_to: int | None = None
    ) -> None:
        """Change the graph, as one step of undo. `go_to` is a node for the cursor."""
        before = self.version

        def work(job: Job) -> Version:
            return Version(before.origin, change(before.graph))

        def done(version: Version) -> None:
            self.history.push(version)
            self.cursor = self.cursor if go_to is None else (go_to, go_to)
            self._show_version(before)

        if "edit" in self.jobs.running:
            complain(self.app, FbtoolError("the last edit is still being applied"))
        else:
            patience = None if before.size <= _QUICKLY_EDITED_SIZE else 0
            self.jobs.start("edit", work, done, label="Editing", patience=patience)

    def step(self, steps: int) -> None:
        """Undo (−1) or redo (1)."""
        before = self.version
        self.history.step(steps)
        if self.version is not before:
            self._show_version(before if before.origin is self.version.origin else None)

    def move_cursor(self, source: int, target: int) -> None:
        last = self.graph.node_count - 1
        self.cursor = (max(0, min(source, last)), max(0, min(target, last)))
        self.listener(Change.CURSOR)

    def light(self, highlight: Highlight) -> None:
        if highlight != self.highlight:
            self.highlight = highlight
            self.listener(Change.HIGHLIGHT)

    def change_setting(self, setting: Setting) -> None:
        if setting != self.setting:
            self.setting = setting
            self._analyse()

    def solve(self, time_limit: float | None) -> None:
        version = self.version
        version.structure, version.intervals = None, {}
        self._analyse()
        solver = partial(analyze, version.graph, time_limit=time_limit)

        def work(job: Job) -> Analysis:
            intervals = version.intervals

            def narrowing(name: str, lower: int, upper: int) -> None:
                intervals[name] = (lower, upper)
                job.report(lambda: self.listener(Change.NUMBERS))

            if version.is_small:
                return solver(budget=job.budget, narrowing=narrowing)
            return remote.call(
                solver, version.graph, job.budget, labelled=False, narrowing=narrowing
            )

        def done(analysis: Analysis) -> None:
            version.learn(analysis.structure)
            self._analyse()

        self.jobs.start("solve", work, done, label="Solving", patience=PATIENCE * version.is_small)

    def stop(self) -> None:
        """End what the user is waiting for. Solvers and simulations keep what they have."""
        self.jobs.drop("open", "edit", "log")
        for job in self.jobs.awaited:
            if job is not self.jobs.running.get("write"):
                job.budget.cancel()
        self.listener(Change.STATUS)

    def close(self) -> None:
        self.listener = lambda change: None
        self.jobs.drop(*self.jobs.running)

    def _show_version(self, before: Version | None) -> None:
        """Show the history's current version, which an edit of `before` led to."""
        listener, self.listener = self.listener, lambda change: None  # One redraw, at the end.
        self.jobs.drop(*(name for name in self.jobs.running if name not in _OUTLIVING_AN_EDIT))
        self.graph_changes += 1
        regime = before.regime if before else None
        self.previous_regime = None if regime == self.version.regime else regime
        self.highlight = Highlight()
        self.move_cursor(*self.cursor)
        if self.version.structure:
            self._analyse()
        else:
            self.solve(self.time_limit)
        self.listener = listener
        listener(Change.ALL)

    def _analyse(self) -> None:
        """Renew the analysis after a change of the numbers or the setting."""
        version, structure = self.version, self.version.structure
        reading = None if version.unsaved else version.origin.reading
        self.analysis = Analysis(structure, self.setting, reading) if structure else None
        self.listener(Change.NUMBERS | Change.BOUNDS)
