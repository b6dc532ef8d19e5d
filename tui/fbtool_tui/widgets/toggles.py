"""Every regime that is one toggle away, and the toggles that lead there."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content

from fbtool.text import counted
from fbtool.whatif import Outcome, Regime, Toggle, WhatIf, what_if
from fbtool_tui import looks
from fbtool_tui.session import PATIENCE
from fbtool_tui.widgets.base import Passage, View, titled
from fbtool_tui.widgets.rows import Rows


class Toggles(Vertical, View):
    _toggles: tuple[tuple[Regime, Toggle], ...] = ()

    def compose(self) -> ComposeResult:
        with titled(VerticalScroll(id="outcomes"), "What changing one edge can do"):
            yield Passage()
        yield titled(Rows("toggles"), "Enter makes the selected change")

    def search(self) -> None:
        graph, limit = self.session.graph, self.session.time_limit
        self._list(None)
        self.session.jobs.start(
            "what-if",
            lambda job: what_if(graph, time_limit=limit, budget=job.budget),
            self._list,
            label="Trying each edge",
            patience=PATIENCE / 6,
        )

    def _list(self, found: WhatIf | None) -> None:
        outcomes = found.outcomes if found else ()
        toggles = self._toggles = tuple(
            (outcome.regime, toggle) for outcome in outcomes for toggle in outcome.toggles
        )
        rows = self.query_one(Rows)
        rows.empty = "none" if found and found.complete else "…"
        rows.fill(
            len(toggles), lambda place: _letter(toggles[place][0]) + f" {toggles[place][1]}", 0
        )
        if found is None:
            self.query_one(Passage).say(Content.styled("Trying each edge…", looks.MUTED))
            return
        parts: list[Content | str] = [_outcome(outcome, found.current) for outcome in outcomes]
        if not found.complete:
            parts.append(Content.styled("The search was cut short; there may be more.", "$warning"))
        elif not outcomes:
            parts.append("No single edge changes the class or a best known rate.")
        self.query_one(Passage).say(looks.lines(*parts))

    @on(Rows.Moved)
    @on(Rows.Chosen)
    async def _visit(self, event: Rows.Event) -> None:
        if event.place < len(self._toggles):
            _, toggle = self._toggles[event.place]
            graph = self.session.graph
            self.session.move_cursor(graph.index(toggle.source), graph.index(toggle.target))
            if isinstance(event, Rows.Chosen):
                await self.run_action("screen.toggle_edge")


def _letter(regime: Regime) -> Content:
    colour = looks.class_colour(regime.graph_class)
    return Content.styled(looks.regime_letter(regime), f"bold {colour}")


def _outcome(outcome: Outcome, current: Regime) -> Content:
    name, rates = outcome.regime, outcome.regime.rates_unlike(current)
    count = counted(outcome.count, "edge")
    if outcome.count > len(outcome.toggles):
        count += f", {len(outcome.toggles):,} listed"
    heading = Content.assemble(
        _letter(outcome.regime), (f" {name}", "bold"), (f"  {count}", looks.MUTED)
    )
    return looks.lines(heading, f"  {rates}")
