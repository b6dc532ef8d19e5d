"""The What if tab: the edges that are worth buying, and every regime that is one toggle away."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, Vertical
from textual.content import Content
from textual.widgets import Input, OptionList, Select

from fbtool.errors import FbtoolError
from fbtool.render import sections
from fbtool.render.document import Block, Paragraph
from fbtool.render.inline import Muted
from fbtool.whatif import WhatIf, what_if
from fbtool_tui import looks, remote
from fbtool_tui.files import choose_input
from fbtool_tui.jobs import Job
from fbtool_tui.notices import explained, tell
from fbtool_tui.panes.base import Pane
from fbtool_tui.planning import Offer, Offers, offers
from fbtool_tui.session import Change, Highlight
from fbtool_tui.widgets import field
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.choices import Choices
from fbtool_tui.widgets.printout import Printout

_HEADINGS = ("goal", "cost", "regret ≤")


class WhatIfPane(Pane):
    PARTS = ("offers", "toggles")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("b", "app.focus('budget')", "Budget"),
        Binding("f", "choose_prices", "Prices"),
        Binding("v", "next_part", "Single edges/plans"),
    ]

    _notes = ""
    _question: object = None
    """What the plans on the screen, or on their way, answer."""

    def compose(self) -> ComposeResult:
        with HorizontalGroup(classes="controls"):
            yield field.entry("budget", "budget", blank="none")
            yield field.choice("adversary", "adversary", field.adversaries())
        with HorizontalGroup(classes="controls"):
            yield field.entry("prices", "costs", blank="1 for each edge, or a file")
        self._offers = Choices[Offer]("offers", double_click=True)
        with titled(
            Vertical(id="plans"), "Plans that lower regret", "Enter adds the edges marked +"
        ):
            yield Passage(id="present")
            yield self._offers
            yield Printout(id="offer")
        yield titled(Printout(id="toggles"), "What changing one edge can do")

    def reset(self) -> None:
        graph, limit = self.session.graph, self.session.time_limit
        toggles, self._question = self.query_one("#toggles", Printout), None
        toggles.say("Trying each edge…")
        self.session.jobs.start(
            "what-if",
            lambda job: what_if(graph, time_limit=limit, budget=job.budget),
            lambda found: toggles.write(lambda: _toggle_blocks(found)),
            label="Trying each edge",
        )

    def update(self, change: Change) -> None:
        if Change.BOUNDS in change:
            self._ask()

    def turn_to(self, part: str) -> None:
        super().turn_to(part)
        self._describe()

    @work
    async def action_choose_prices(self) -> None:
        if path := await choose_input(self.session, "Prices: rows of source, target and price"):
            field.fill_with_path(self.query_one("#costs", Input), path)
            self._submit()

    @on(Input.Submitted)
    def _submit(self) -> None:
        self._question = None  # The price file may have changed.
        self._ask()
        self.turn_to("offers")

    @on(Input.Blurred)
    @on(Select.Changed)
    def _ask(self) -> None:
        budget, costs = (box.value.strip() for box in self.query(Input))
        session, adversary = self.session, self.query_one(Select).value
        if (question := (session.analysis, budget, costs, adversary)) == self._question:
            return
        self._question = question
        session.jobs.drop("plans")
        self._list(Offers("Planning…"), looks.MUTED)
        try:
            session.plan_options = {
                "budget": field.parse_number(budget) if budget else None,
                "costs": field.typed_path(costs),
                "adversary": adversary,
            }
        except FbtoolError as error:
            self._refuse(error)
        else:
            self.call_after_refresh(self._plan, question)  # An edit is not to wait for its plans.

    def _plan(self, question: object) -> None:
        session, version = self.session, self.session.version
        if question is not self._question or not session.analysis:
            return
        options = session.plan_options | {"time_limit": session.time_limit}
        planner = partial(offers, replace(session.analysis, reading=None), options)

        def plan(job: Job) -> Offers:
            if version.is_small and options["budget"] is None:
                return planner(budget=job.budget)
            return remote.call(planner, version.graph, job.budget)

        session.jobs.start("plans", plan, self._list, label="Planning", failed=self._refuse)

    def _refuse(self, error: Exception) -> None:
        self._list(Offers(explained(error)), "$error")

    def _list(self, found: Offers, style: str = "bold") -> None:
        self._notes, table = found.notes, [_HEADINGS, *(offer.row for offer in found.listed)]
        name, cost, regret = (max(map(len, column)) for column in zip(*table, strict=True))
        rows = (Content(f"{a:{name}} {b:>{cost}} {c:>{regret}}") for a, b, c in table)
        self._offers.fill(zip([None, *found.listed], rows, strict=True) if found.listed else ())
        self.query_one("#present", Passage).update(Content.styled(found.present, style))
        self._describe()

    @on(OptionList.OptionHighlighted)
    def _describe(self) -> None:
        offer, notes = self._offers.item, Paragraph(Muted(self._notes))
        details = offer.details if offer else []
        self.query_one("#offer", Printout).write(lambda: [*details, notes])
        if self.display:
            cells = offer.cells if offer and self.query_one("#plans").display else None
            self.session.light(Highlight() if cells is None else Highlight(edges=cells.data))

    @on(OptionList.OptionSelected)
    def _apply(self) -> None:
        if (offer := self._offers.item) and offer.cells is not None:
            ends = divmod(offer.cells, self.session.graph.node_count)
            self.session.edit(lambda graph: graph.with_edges(*ends, offer.probabilities))
        else:
            tell(self.app, "This plan lists no edges to add.")


def _toggle_blocks(found: WhatIf) -> Iterator[Block]:
    if key := [f"{looks.regime_letter(one.regime)} for {one.regime}" for one in found.outcomes]:
        yield Paragraph(f"The matrix shows the new class: {', '.join(key)}.")
    yield from sections.what_if_blocks(found)
