"""The Simulate tab: play learners against an adversary, or check the whole regime."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, HorizontalGroup, Vertical
from textual.widgets import Input, ProgressBar

from fbtool.errors import FbtoolError
from fbtool.sim import check, simulate
from fbtool_tui import remote
from fbtool_tui.files import choose_input
from fbtool_tui.jobs import Job
from fbtool_tui.notices import complain
from fbtool_tui.panes.base import Pane
from fbtool_tui.session import Change
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.field import fill_with_path
from fbtool_tui.widgets.findings import Findings, Result
from fbtool_tui.widgets.game_form import GameForm
from fbtool_tui.widgets.learners import Learners

_INVITATION = """Press r to run the ticked learners, or c to check the predicted rates of regret.

For your own problem, press m and type each action's mean, or f to choose a file of losses.

F1 explains every input."""


class SimulatePane(Pane):
    PARTS = ("learners", "results")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "run", "Run"),
        Binding("c", "check", "Check"),
        Binding("v", "next_part", "Text/plot"),
        Binding("left", "turn(-1)", show=False),
        Binding("right", "turn(1)", show=False),
        Binding("m", "app.focus('means')", "Means"),
        Binding("f", "choose_losses", "File", show=False),
    ]

    def compose(self) -> ComposeResult:
        with Horizontal():
            with Vertical(id="setup"):
                yield titled(GameForm(id="game"), "Game", "Tab: next input")
                yield titled(Learners("learners"), "Learners", "Space: tick")
            yield Findings()
        with HorizontalGroup(classes="controls"):
            yield ProgressBar(1, show_eta=False)
            yield Passage(id="progress")

    def reset(self) -> None:
        self.query_one(Findings).clear(_INVITATION)
        if played := self.session.version.played:
            self.query_one(Findings).present(played)

    def update(self, change: Change) -> None:
        job, played = self.session.jobs.running.get("simulate"), self.session.version.played
        running = job is not None and not job.budget.cancelled
        self.query_one(ProgressBar).display = running
        state = "Done." if played and not running else ""
        if not running and (job or (played and not played.complete)):
            state = "Stopped early, so the results are partial."
        self.query_one("#progress", Passage).update(state)

    def action_turn(self, steps: int) -> None:
        self.query_one(Findings).turn(steps)

    @work
    async def action_choose_losses(self) -> None:
        title = "Losses or rewards, with one row for each round"
        if path := await choose_input(self.session, title):
            fill_with_path(self.query_one("#losses", Input), path)

    @on(Input.Submitted)
    def action_run(self) -> None:
        learners, form = self.query_one(Learners), self.query_one(GameForm)
        self._start(
            "Simulating", simulate, lambda: {"learner": learners.chosen(), **form.for_simulate()}
        )

    def action_check(self) -> None:
        self._start("Checking", check, self.query_one(GameForm).for_check)

    def _start(
        self, label: str, experiment: Callable[..., Result], options: Callable[[], dict[str, Any]]
    ) -> None:
        version, findings = self.session.version, self.query_one(Findings)
        try:
            play = partial(experiment, replace(self.session.solved(), reading=None), **options())
        except FbtoolError as error:
            complain(self.app, error)
            return

        def play_remotely(job: Job) -> Result:
            def progress(fraction: float, result: Result) -> None:
                job.report(partial(present, result, fraction))

            return remote.call(play, version.graph, job.budget, progress=progress)

        def present(result: Result, fraction: float = 1) -> None:
            version.played = result
            findings.present(result)
            self.query_one(ProgressBar).progress = fraction

        def failed(error: Exception) -> None:
            complain(self.app, error)
            version.played = None
            findings.clear(_INVITATION)

        version.played, self.query_one(ProgressBar).progress = None, 0
        findings.clear("Starting…")
        self.turn_to("learners")
        self.session.jobs.start("simulate", play_remotely, present, label=label, failed=failed)
