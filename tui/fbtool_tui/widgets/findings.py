"""A simulation's or a check's result: one of its plots, over the text that the command prints."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from fbtool.render.check.charts import check_charts
from fbtool.render.check.words import headline
from fbtool.render.document import Block, Figure, Paragraph, Table
from fbtool.render.inline import Strong
from fbtool.render.pictures.chart import Chart
from fbtool.render.simulation.charts import simulation_chart
from fbtool.render.views import view_of
from fbtool.sim import Check, CheckResult, SimulationResult
from fbtool.text import printable
from fbtool_tui.widgets.base import titled
from fbtool_tui.widgets.printout import Printout, in_full

Result = SimulationResult | CheckResult

_UNMEASURED = "Nothing is measured yet. A learner's first run waits for the compiler."


class Findings(Vertical):
    _charts: Sequence[Callable[[], Chart]] = ()
    _place: int | None = None
    """The plot that the user has turned to. Until then, a running check shows its newest."""

    def compose(self) -> ComposeResult:
        yield titled(Printout(id="plot"), "Plot")
        yield titled(Printout(id="results"), "Results", "v: the whole text")

    def clear(self, message: str) -> None:
        self._charts, self._place = (), None
        plot, text = self.query(Printout)
        plot.say(message)
        text.reset()
        plot.border_subtitle, text.border_title = None, "Results"

    def present(self, result: Result) -> None:
        if isinstance(result, CheckResult):
            claims = [one for one in result.checks + result.lower_bounds if one.kind != "forced"]
            self._charts = [partial(_claim_chart, result, one) for one in claims if one.ladder]
        else:
            self._charts = [partial(simulation_chart, result)]
        self._plot(0 if result.complete else -1)
        if not self._charts:
            message = "There is no curve to plot." if result.complete else _UNMEASURED
            self.query_one("#plot", Printout).say(message)
        text = self.query_one("#results", Printout)
        text.border_title = Content(printable(_title(result)))
        text.write(lambda: _tables_first(view_of(result).blocks(result)))

    def turn(self, steps: int) -> None:
        self._place = (self._place or 0) + steps
        self._plot(0)

    def _plot(self, default: int) -> None:
        if count := len(self._charts):
            plot = self.query_one("#plot", Printout)
            place = (default if self._place is None else self._place) % count
            plot.border_subtitle = Content(f"{place + 1} of {count}; ← → turn" * (count > 1))
            plot.plot(self._charts[place], _UNMEASURED)


def _title(result: Result) -> str:
    """A check's verdict, or what was simulated, since the inputs may have changed since."""
    if isinstance(result, CheckResult):
        return headline(result)
    return f"{result.adversary}, {result.losses}, seed {result.provenance.seed}"


def _claim_chart(result: CheckResult, one: Check) -> Chart:
    (chart,) = check_charts(replace(result, checks=(one,), lower_bounds=()))
    return in_full(replace(chart, y_label=f"{one.adversary}: {chart.y_label}"))


def _tables_first(blocks: Iterable[Block]) -> list[Block]:
    """The room is short, so the explanations follow the tables and their bold titles."""

    def is_explanation(block: Block) -> bool:
        is_title = isinstance(block, Paragraph) and isinstance(block.text, Strong)
        return block is texts[0] or not (is_title or isinstance(block, Table))

    texts = [block for block in blocks if not isinstance(block, Figure)]
    return sorted(texts, key=is_explanation)
