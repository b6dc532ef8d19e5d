"""The Bounds tab: Table 1, each theorem that applies, and the best bounds against T."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Select

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Column, parse_count
from fbtool.errors import FbtoolError
from fbtool.render import advice, words
from fbtool.render.charts import bounds_chart
from fbtool.render.pictures.chart import PALETTE, Chart
from fbtool_tui import looks
from fbtool_tui.panes.base import Pane
from fbtool_tui.session import PATIENCE, Change
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.field import choice, entry, parse_number
from fbtool_tui.widgets.plot import THICK, Plot
from fbtool_tui.widgets.rows import Rows
from fbtool_tui.widgets.table1 import Table1
from fbtool_tui.widgets.theorems import Theorems, listing

_NEXT_VIEW = {"-table": "-theorems", "-theorems": "-plot", "-plot": "-table"}
_PARSERS: dict[str, Callable[[str], Any]] = {
    "horizon": parse_count,
    "memory": parse_count,
    "switching_cost": parse_number,
}


class BoundsPane(Pane, can_focus=True):
    home = "BoundsPane"
    DEFAULT_CLASSES = "-table"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "turn(-1)", show=False, priority=True),
        Binding("right", "turn(1)", "Adversary", key_display="←→", priority=True),
        Binding("v", "next_view", "Theorems/plot"),
        Binding("T", "app.focus('horizon')", show=False),
        Binding("up,k", "step(-1)", show=False),
        Binding("down,j", "step(1)", show=False),
        Binding("home", "step(-999)", show=False),
        Binding("end", "step(999)", show=False),
    ]

    def compose(self) -> ComposeResult:
        setting = self.session.setting
        with HorizontalGroup(classes="controls"):
            yield entry("rounds T", "horizon", words.horizon_text(setting.horizon))
            yield entry("memory m", "memory", setting.memory)
            yield entry("switch cost c", "switching_cost", f"{setting.switching_cost:.12g}")
            yield choice("", "adversary", ((column.words, column) for column in Column))
        yield Passage(id="problem")
        with Container(id="sheets"):
            yield Table1()
            with VerticalScroll(id="basis"):
                yield Passage()
            yield Theorems()
            yield titled(Plot(), "Bounds on regret against the rounds T")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "next_view":
            return not self.screen.has_class("-tall")
        return not (action == "turn" and isinstance(self.screen.focused, Input))

    def update(self, change: Change) -> None:
        if not change & (Change.GRAPH | Change.BOUNDS):
            return
        column = Column(str(self.query_one("#adversary", Select).value))
        table, plot = self.query_one(Table1), self.query_one(Plot)
        theorems = self.query_one(Theorems)
        table.column = column
        table.show(change)
        analysis, jobs = self.session.evaluated, self.session.jobs
        self.query_one("#basis Passage", Passage).say(
            _in_words(analysis, column) if analysis else ""
        )
        jobs.drop("theorems", "chart")
        theorems.list(None)
        plot.wipe()

        def draw(analysis: Analysis) -> None:
            if analysis is self.session.evaluated:
                jobs.start(
                    "chart",
                    lambda job: _chart(analysis, column),
                    lambda chart: plot.draw(chart, "There is no regret to plot."),
                )

        if analysis:
            jobs.start(
                "theorems",
                lambda job: listing(analysis, column),
                theorems.list,
                patience=PATIENCE / 6,
            )
            self.call_after_refresh(draw, analysis)  # The table is not to wait for the plot.

    @on(Input.Changed)
    def _read_setting(self) -> None:
        """Take each input that makes sense, and say what is wrong with the others."""
        setting, problems = self.session.setting, []
        for name, parse in _PARSERS.items():
            box = self.query_one(f"#{name}", Input)
            try:
                setting = replace(setting, **{name: parse(box.value)})
                box.remove_class("-refused")
            except FbtoolError as error:
                box.add_class("-refused")
                problems.append(str(error))
        self.query_one("#problem", Passage).say("; ".join(problems))
        self.set_class(bool(problems), "-troubled")
        self.session.change_setting(setting)

    @on(Input.Submitted)
    def _leave_input(self) -> None:
        self.focus()

    @on(Select.Changed)
    def _select(self) -> None:
        self.update(Change.BOUNDS)

    def action_turn(self, steps: int) -> None:
        select, columns = self.query_one(Select), list(Column)
        select.value = columns[(columns.index(Column(str(select.value))) + steps) % len(columns)]

    def action_next_view(self) -> None:
        now = next(filter(self.has_class, _NEXT_VIEW))
        self.toggle_class(now, _NEXT_VIEW[now])

    def action_step(self, steps: int) -> None:
        self.query_one(Rows).action_move(steps)


def _in_words(analysis: Analysis, column: Column) -> Content:
    rate, later = analysis.best_known[column], advice.long_run(analysis, column)
    intervals = words.intervals_text(analysis, column)
    review = words.review_note([intervals], "The list of theorems")
    sure, source = (
        words.sure_edges_note([analysis]),
        f"Source of the rate {rate}: {words.rate_basis(rate)}.",
    )
    about = (advice.how_it_learns, advice.if_losses_react) if column == Column.OBLIVIOUS else ()
    return looks.lines(
        looks.prose((intervals, "bold"), (sure, "$warning")),
        looks.prose((words.use_text(analysis, column), "$primary"), (later and f"{later}.", "")),
        looks.prose((review, looks.MUTED), (source, looks.MUTED)),
        looks.prose(*((sentence(analysis), "") for sentence in about)),
    )


def _chart(analysis: Analysis, column: Column) -> Chart:
    """One adversary's two curves."""
    chart = bounds_chart(analysis.bounds, [column])
    upper, lower, *_ = chart.series
    series = [
        replace(upper, label="best upper bound", colour=PALETTE[0], stroke="solid", weight=THICK),
        replace(lower, label="best lower bound", colour=PALETTE[4], stroke="solid"),
    ]
    return replace(chart, series=[one for one in series if one.points])
