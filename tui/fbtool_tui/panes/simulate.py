"""The Simulate tab: play learners against an adversary, or check the whole regime."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, HorizontalGroup, Vertical
from textual.content import Content
from textual.widgets import Button, Input, Select

from fbtool.errors import FbtoolError
from fbtool.render.check.words import headline
from fbtool.sim import CheckResult, SimulationResult, check, simulate
from fbtool_tui import looks, remote
from fbtool_tui.failures import explained
from fbtool_tui.jobs import Job
from fbtool_tui.messages import Complaint, FileWanted
from fbtool_tui.panes.base import Pane
from fbtool_tui.session import PATIENCE, Change
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.field import fill_with_path
from fbtool_tui.widgets.findings import Findings
from fbtool_tui.widgets.game_form import GameForm
from fbtool_tui.widgets.learners import Learners, Roster, roster

Result = SimulationResult | CheckResult

_INVITATION = """Press r to run the ticked learners, or c to
check the predicted rates by simulation.

For your own problem, press m and type each
action's mean, or f to choose a file of losses.
F1 explains every input."""
_REDRAW_SECONDS = 0.3
_BAR_WIDTH = 16


class SimulatePane(Pane):
    home = "Learners"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "run", "Run"),
        Binding("c", "check", "Check"),
        Binding("v", "turn", "Details/plot"),
        Binding("m", "app.focus('means')", "Means"),
        Binding("f", "choose_losses", "File", show=False),
    ]

    _fraction = 0.0

    def compose(self) -> ComposeResult:
        with Horizontal():
            with Vertical(id="setup"):
                yield titled(GameForm(id="game"), "Game", "Tab: next input")
                yield titled(Learners(), "Learners", "★ recommended")
            yield Findings()
        with HorizontalGroup(classes="buttons"):
            for name in ("run", "check", "stop"):
                yield Button(name.capitalize(), id=name, compact=True)
            yield Passage(id="progress")

    def reset(self) -> None:
        played = self.session.version.played
        self.query_one(Learners).offer(Roster())
        self.query_one(Findings).present(None, _INVITATION)
        if played:
            self.query_one(Findings).present(played)

    def update(self, change: Change) -> None:
        if Change.BOUNDS in change:
            self._offer_learners()
        self._show_progress()

    @on(Select.Changed, "#adversary")
    @on(Input.Blurred, "#horizon, #delay")
    def _offer_learners(self) -> None:
        form, offer = self.query_one(GameForm), self.query_one(Learners).offer
        if (analysis := self.session.analysis) is None:
            return
        delay = 0
        with contextlib.suppress(FbtoolError):  # Running says what is wrong with these inputs.
            analysis, delay = analysis.at(horizon=form.count("horizon")), form.count("delay") or 0
        work = partial(roster, analysis, form.adversary, delay)
        self.session.jobs.start("learners", lambda job: work(), offer, patience=PATIENCE / 3)

    def _show_progress(self) -> None:
        job, played = self.session.jobs.current("simulate"), self.session.version.played
        running = job is not None and not job.budget.cancelled
        self.query_one("#stop").disabled = not running
        if running:
            filled = round(self._fraction * _BAR_WIDTH)
            bar = ("━" * filled, "$primary"), ("━" * (_BAR_WIDTH - filled), "$panel")
            state = Content.assemble(*bar, f" {self._fraction:.0%}")
        elif job or (played and not played.complete):
            state = Content.styled("Stopped early, so the results are partial.", "$warning")
        else:
            state = Content.styled(
                "Done." if isinstance(played, SimulationResult) else "", looks.MUTED
            )
        if isinstance(played, CheckResult):
            said = Content.styled(headline(played), "bold $error" if played.refuted else "bold")
            state = Content(" ").join(part for part in (state, said) if part)
        self.query_one("#progress", Passage).say(state)

    def _game(self) -> dict[str, Any]:
        learners = self.query_one(Learners).chosen()
        return {"learner": learners, **self.query_one(GameForm).for_simulate()}

    def action_turn(self) -> None:
        self.query_one(Findings).turn()

    def action_choose_losses(self) -> None:
        use = partial(fill_with_path, self.query_one("#losses", Input))
        self.post_message(FileWanted("Losses or rewards, with one row for each round", use))

    @on(Input.Submitted)
    @on(Button.Pressed, "#run")
    def action_run(self) -> None:
        self._start("Simulating", simulate, self._game)

    @on(Button.Pressed, "#check")
    def action_check(self) -> None:
        self._start("Checking", check, self.query_one(GameForm).for_check)

    @on(Button.Pressed, "#stop")
    def _stop(self) -> None:
        self.session.stop()

    def _start(
        self, label: str, experiment: Callable[..., Result], options: Callable[[], dict[str, Any]]
    ) -> None:
        try:
            analysis = replace(self.session.solved(), reading=None)
            given = options()
        except FbtoolError as error:
            self.post_message(Complaint(explained(error)))
            return

        def work(job: Job) -> Result:
            next_redraw = 0.0

            def progress(fraction: float, result: Result) -> None:
                nonlocal next_redraw
                if time.monotonic() >= next_redraw:
                    next_redraw = time.monotonic() + _REDRAW_SECONDS
                    job.report(partial(self._present, result, fraction))

            arguments, callbacks = {"graph": analysis, **given}, {"progress": progress}
            found: Result = remote.call(
                experiment, analysis.graph, arguments, job.budget, callbacks
            )
            return found

        def failed(message: str) -> None:
            self.post_message(Complaint(message))
            self.session.version.played = None
            self.reset()
            self.update(Change.ALL)

        self.session.version.played, self._fraction = None, 0.0
        self.query_one(Findings).present(None, "Starting…")
        self.session.jobs.start("simulate", work, self._present, label=label, failed=failed)
        self.query_one(Learners).focus()
        self._show_progress()

    def _present(self, result: Result, fraction: float = 1.0) -> None:
        self.session.version.played, self._fraction = result, fraction
        self.query_one(Findings).present(result, "Nothing is measured yet.")
        self._show_progress()
