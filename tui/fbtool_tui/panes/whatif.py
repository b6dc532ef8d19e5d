"""The What if tab: the edges that are worth buying, and every regime that is one toggle away."""

from pathlib import Path
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widgets import Input, Select

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Column
from fbtool.errors import FbtoolError
from fbtool.text import printable
from fbtool_tui import looks, remote
from fbtool_tui.document import Terms
from fbtool_tui.failures import explained
from fbtool_tui.jobs import Job
from fbtool_tui.messages import FileWanted
from fbtool_tui.panes.base import Pane
from fbtool_tui.planning import Offers, offers
from fbtool_tui.session import Change, Highlight
from fbtool_tui.widgets.base import titled
from fbtool_tui.widgets.field import choice, entry, fill_with_path, parse_number, typed_path
from fbtool_tui.widgets.plans import Plans
from fbtool_tui.widgets.toggles import Toggles


class WhatIfPane(Pane):
    home = "#offers"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("b", "edit_budget", "Budget"),
        Binding("f", "choose_prices", "Prices"),
        Binding("v", "turn", "Single edges/plans"),
    ]

    _question: object = None
    """What the plans on the screen, or on their way, answer."""

    def compose(self) -> ComposeResult:
        with HorizontalGroup(classes="controls"):
            yield entry("budget", "budget", blank="none")
            yield choice("adversary", "adversary", ((column.words, column) for column in Column))
        with HorizontalGroup(classes="controls"):
            yield entry("prices", "costs", blank="1 for each edge, or a file")
        yield titled(Plans(), "Plans that lower regret", "Enter adds the edges marked +")
        yield Toggles()

    def reset(self) -> None:
        self._question = None
        self.query_one(Toggles).search()

    def update(self, change: Change) -> None:
        if Change.BOUNDS in change:
            self._ask()

    def _typed_terms(self) -> Terms:
        budget, costs = (box.value.strip() for box in self.query(Input))
        adversary = Column(str(self.query_one(Select).value))
        return Terms(typed_path(costs), parse_number(budget) if budget else None, adversary)

    @on(Input.Blurred)
    @on(Select.Changed)
    def _ask(self) -> None:
        session, plans = self.session, self.query_one(Plans)
        try:
            session.terms = self._typed_terms()
        except FbtoolError as error:
            self._question = None
            session.jobs.drop("plans")
            self._refuse(explained(error))
            return
        question = (session.version.structure, session.setting, session.terms)
        if question == self._question:
            plans.describe()
            return
        self._question = question
        session.jobs.drop("plans")
        plans.say(Content.styled("Planning…", looks.MUTED))
        if session.version.structure:
            self.call_after_refresh(self._plan, question)  # An edit is not to wait for its plans.

    def _plan(self, question: object) -> None:
        session, version = self.session, self.session.version
        if question is not self._question or not version.structure:
            return
        analysis, terms = Analysis(version.structure, session.setting), session.terms
        given: dict[str, Any] = {"terms": terms, "time_limit": session.time_limit}

        def work(job: Job) -> Offers:
            if version.is_small and terms.budget is None:
                return offers(analysis, **given, budget=job.budget)
            arguments = {"analysis": analysis, **given}
            found: Offers = remote.call(offers, analysis.graph, arguments, job.budget, {})
            return found

        done = self.query_one(Plans).list
        session.jobs.start("plans", work, done, label="Planning", failed=self._refuse)

    def _refuse(self, problem: str) -> None:
        self.query_one(Plans).say(Content.styled(printable(problem), "$error"))

    @on(Input.Submitted)
    def _submit(self) -> None:
        self._question = None  # The price file may have changed.
        self._ask()
        self.query_one(self.home).focus()

    def action_edit_budget(self) -> None:
        self._turn_to("#offers")
        self.query_one("#budget").focus()

    def action_choose_prices(self) -> None:
        def use(path: Path) -> None:
            self._turn_to("#offers")
            fill_with_path(self.query_one("#costs", Input), path)
            self._submit()

        self.post_message(FileWanted("Prices: rows of source, target and price", use))

    def action_turn(self) -> None:
        self._turn_to("#toggles" if self.home == "#offers" else "#offers")

    def _turn_to(self, home: str) -> None:
        self.home = home
        self.set_class(home == "#toggles", "-toggles")
        self.query_one(home).focus()
        if home == "#toggles":
            self.session.light(Highlight())
        else:
            self.query_one(Plans).describe()
