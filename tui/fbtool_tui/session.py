"""The state that all panes share, and the jobs that keep it up to date."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from functools import partial
from typing import Any, Literal

from fbtool.analysis import Analysis, analyze
from fbtool.bounds.setting import Setting
from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.sparse import Ints
from fbtool.whatif import Regime
from fbtool_tui import remote
from fbtool_tui.document import History, Origin, Terms, Version
from fbtool_tui.evaluation import compile_theorems, evaluated
from fbtool_tui.jobs import Job, Jobs, load

Cells = Literal["rows", "columns", "block"]

PATIENCE = 0.03
"""How long a key may wait for a result, so that both appear in one frame."""

_SETTLING_SECONDS = 0.15
"""The first screen's footer and focus come just after it, and are not to compete with imports."""

_QUICKLY_EDITED_SIZE = 400_000
_OUTLIVING_AN_EDIT = ("warm-up", "pane", "open", "write", "preview", "search")
_STOPPABLE = ("solve", "what-if", "plans", "subgraphs", "simulate")


class Change(Flag):
    GRAPH = auto()
    NUMBERS = auto()
    BOUNDS = auto()
    CURSOR = auto()
    HIGHLIGHT = auto()
    EFFECTS = auto()
    STATUS = auto()
    ALL = GRAPH | NUMBERS | BOUNDS | CURSOR | HIGHLIGHT | EFFECTS | STATUS


@dataclass(frozen=True)
class Highlight:
    """Nodes to light up, and which of their cells in the matrix show the claim."""

    nodes: frozenset[int] = frozenset()
    cells: Cells = "block"
    edges: Sequence[int] = ()
    """Edges that a plan would add, as source × K + target, ascending."""

    def covers(self, source: int, target: int) -> bool:
        return (self.cells == "columns" or source in self.nodes) and (
            self.cells == "rows" or target in self.nodes
        )


class Session:
    def __init__(self, origin: Origin, setting: Setting, time_limit: float, jobs: Jobs) -> None:
        self.history = History(Version(origin))
        self.setting, self.time_limit, self.jobs = setting, time_limit, jobs
        self.terms = Terms()
        self.cursor = (0, 0)
        self.highlight = Highlight()
        self.previous_regime: Regime | None = None
        self.arrivals = 0
        """How often the graph has changed. Each change drops the jobs of the graph before."""
        self.warm = False
        """Whether sympy is loaded, so that the interface's thread may use `render.words`."""
        self.evaluated: Analysis | None = None
        """The analysis, once its bounds are worked out for the current setting."""
        self.listener: Callable[[Change], object] = lambda change: None

    @property
    def version(self) -> Version:
        return self.history.current

    @property
    def graph(self) -> FeedbackGraph:
        return self.version.graph

    @property
    def analysis(self) -> Analysis | None:
        version = self.version
        reading = None if version.unsaved else version.origin.reading
        return Analysis(version.structure, self.setting, reading) if version.structure else None

    def solved(self) -> Analysis:
        """The analysis, for a command that cannot do without it."""
        if analysis := self.analysis:
            return analysis
        raise FbtoolError("α and δ are still being computed; wait, or press Esc to use intervals")

    def warm_up(self, modules: Iterable[str], then: Callable[[], object]) -> None:
        """Load sympy and then `modules`, which the first screen did not wait for."""

        def done(_: object) -> None:
            self.warm = True
            self._evaluate()
            then()
            self.jobs.start("warm-up", load_the_rest, lambda _: None)

        def load_the_rest(job: Job) -> None:
            compile_theorems()
            for module in modules:
                load(module)

        def work(job: Job) -> None:
            time.sleep(_SETTLING_SECONDS)
            load("fbtool.render.advice")

        self.jobs.start("warm-up", work, done)

    def open(self, version: Version) -> None:
        self.history.push(version)
        self.cursor = (0, 0)
        self._arrive(None)

    def edit(
        self, change: Callable[[FeedbackGraph], FeedbackGraph], go_to: int | None = None
    ) -> None:
        """Change the graph, as one step of undo. `go_to` is a node for the cursor."""
        if self.jobs.current("edit"):
            raise FbtoolError("the last edit is still being applied")
        before = self.version

        def edited(_: object = None) -> Version:
            return Version(before.origin, change(before.graph))

        def done(version: Version) -> None:
            self.history.push(version)
            self.cursor = self.cursor if go_to is None else (go_to, go_to)
            self._arrive(before)

        if before.size <= _QUICKLY_EDITED_SIZE:
            done(edited())
        else:
            self.jobs.start("edit", edited, done, label="Editing")

    def step(self, steps: int) -> None:
        """Undo (−1) or redo (1)."""
        before = self.version
        self.history.step(steps)
        self._arrive(before if before.origin is self.version.origin else None)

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
            self._evaluate()

    def solve(self, time_limit: float | None) -> None:
        version = self.version
        version.structure, version.intervals, self.evaluated = None, {}, None
        self.jobs.drop("bounds")

        def work(job: Job) -> Analysis:
            intervals = version.intervals

            def narrowing(name: str, lower: int, upper: int) -> None:
                intervals[name] = (lower, upper)
                job.report(partial(self.listener, Change.NUMBERS))

            arguments: dict[str, Any] = {"graph": version.graph, "time_limit": time_limit}
            if version.is_small:
                return analyze(**arguments, budget=job.budget, narrowing=narrowing)
            callbacks = {"narrowing": narrowing}
            found: Analysis = remote.call(
                analyze, version.graph, arguments, job.budget, callbacks, labelled=False
            )
            return found

        def done(analysis: Analysis) -> None:
            version.learn(analysis.structure)
            self.listener(Change.NUMBERS)
            self._evaluate()

        self.jobs.start("solve", work, done, label="Solving", patience=PATIENCE * version.is_small)

    def solve_on(self) -> None:
        """Solve again with no time limit, if some number is unproved."""
        if not self.version.proved:
            self.solve(None)
            self.listener(Change.NUMBERS | Change.BOUNDS)

    def stop(self) -> None:
        """End what the user is waiting for. Solvers and simulations keep what they have."""
        self.jobs.drop("open", "edit")
        self.jobs.stop(*(name for name in self.jobs.names if name in _STOPPABLE))

    def close(self) -> None:
        self.listener = lambda change: None
        self.jobs.drop(*self.jobs.names)

    def need_effects(self, targets: Collection[int]) -> None:
        """Work out what toggles do in these columns of the matrix, and forget the others."""
        version = self.version
        known = version.effect_columns
        if all(target in known for target in targets):
            self.jobs.drop("effects")
            return

        def work(job: Job) -> dict[int, Ints]:
            return {
                target: known[target] if target in known else version.effects.column(target)
                for target in targets
                if not job.budget.cancelled
            }

        def done(columns: dict[int, Ints]) -> None:
            version.effect_columns = columns
            self.listener(Change.EFFECTS)

        self.jobs.start("effects", work, done, patience=PATIENCE / 3 * version.is_small)

    def _arrive(self, before: Version | None) -> None:
        """Show the history's current version, which an edit of `before` led to."""
        self.jobs.drop(*(name for name in self.jobs.names if name not in _OUTLIVING_AN_EDIT))
        self.arrivals += 1
        regime = before.effects.current if before else None
        self.previous_regime = None if regime == self.version.effects.current else regime
        self.highlight, self.evaluated = Highlight(), None
        last = self.graph.node_count - 1
        self.cursor = (min(self.cursor[0], last), min(self.cursor[1], last))
        listener, self.listener = self.listener, lambda change: None  # One redraw, at the end.
        if self.version.structure:
            self._evaluate()
        else:
            self.solve(self.time_limit)
        self.listener = listener
        listener(Change.ALL)

    def _evaluate(self) -> None:
        def done(found: Analysis) -> None:
            self.evaluated = found
            self.listener(Change.BOUNDS)

        analysis, self.evaluated = self.analysis, None
        if analysis and self.warm:
            self.jobs.start("bounds", lambda job: evaluated(analysis), done, patience=PATIENCE / 2)
        if not self.evaluated:
            self.listener(Change.BOUNDS)
