"""A simulation's or a regime check's result: its curves, and a row for each learner or claim."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content

from fbtool.render.simulation.words import swept_names
from fbtool.render.words import horizon_text
from fbtool.sim import CheckResult, SimulationResult
from fbtool.text import printable
from fbtool_tui import looks
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.finding import Finding, of_check, of_simulations
from fbtool_tui.widgets.plot import Plot
from fbtool_tui.widgets.rows import Rows

_MOST_ROWS_UNDER_A_PLOT = 3
"""On a short screen."""


class Findings(Vertical):
    _findings: tuple[Finding, ...] = ()
    _empty = ""
    _following = True
    """Whether to show each new curve as it comes; moving in the list ends that."""

    def compose(self) -> ComposeResult:
        yield titled(Plot(), "Policy regret")
        with Vertical(id="verdicts", classes="framed"):
            yield Rows("findings")
            with VerticalScroll(id="detail"):
                yield Passage()

    def present(self, result: SimulationResult | CheckResult | None, empty: str = "") -> None:
        rows, place = self.query_one(Rows), None
        if result is None:
            self._findings, self._following, place = (), True, 0
            self.remove_class("-listing")
        elif isinstance(result, CheckResult):
            self._findings = tuple(
                of_check(one, result) for one in result.checks + result.lower_bounds
            )
            if self._following:
                plotted = [at for at, one in enumerate(self._findings) if one.chart().series]
                place = plotted[0 if result.complete else -1] if plotted else 0
        else:
            if not self._findings and not self.screen.has_class("-tall"):
                self.set_class(len(result.simulations) > _MOST_ROWS_UNDER_A_PLOT, "-listing")
            self._findings = tuple(of_simulations(result))
        findings, self._empty = self._findings, empty
        verdicts = self.query_one("#verdicts")
        verdicts.display = bool(findings)
        verdicts.border_title = Content(_game(result) if result else "")
        rows.styles.height = len(findings)

        def row(place: int) -> Content:
            finding = findings[place]
            room = rows.size.width - finding.row.cell_length
            return finding.row + looks.bar(finding.share * (len(findings) > 1), room)

        rows.fill(len(findings), row, place)
        self._select()

    def turn(self) -> None:
        """Give the list the plot's room, or give it back."""
        self.set_class(bool(self._findings) and not self.has_class("-listing"), "-listing")

    @on(Rows.Moved)
    def _follow_user(self) -> None:
        self._following = False
        self._select()

    def _select(self) -> None:
        finding = self._findings[self.query_one(Rows).place] if self._findings else None
        self.query_one("#detail Passage", Passage).say(finding.detail if finding else "")
        plot, chart = self.query_one(Plot), finding.chart() if finding else None
        title = f"{chart.y_label} against {chart.x_label}" if chart else "policy regret"
        plot.border_title = Content(printable(title[0].upper() + title[1:]))
        plot.draw(chart, finding.why_blank if finding else self._empty)


def _game(result: SimulationResult | CheckResult) -> str:
    """What was played, since the inputs beside the result may have changed since."""
    seed = f"seed {result.provenance.seed}"
    if isinstance(result, CheckResult):
        return f"Measured exponents of T (predicted), {seed}"
    horizon = "" if "T" in swept_names(result) else f"T = {horizon_text(result.horizon)}, "
    if delay := result.provenance.settings.get("delay"):
        horizon += f"delay {delay:,}, "
    return f"{result.adversary}, {looks.cut(result.losses, 20)}, {horizon}{seed}"
