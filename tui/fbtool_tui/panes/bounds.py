"""The Bounds tab: Table 1, each theorem that applies, and the best bounds against T."""

from dataclasses import replace
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Select

from fbtool.analysis import Analysis
from fbtool.bounds.bound import Bound
from fbtool.bounds.setting import Column, parse_count
from fbtool.bounds.tuning import LEARNER_TITLES
from fbtool.errors import FbtoolError
from fbtool.limits import MAX_HORIZON
from fbtool.render import words
from fbtool_tui import looks
from fbtool_tui.jobs import Job
from fbtool_tui.panes.base import Pane
from fbtool_tui.session import Change
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.field import choice, entry, parse_number
from fbtool_tui.widgets.plot import LogPlot, Series
from fbtool_tui.widgets.rows import Rows
from fbtool_tui.widgets.table1 import Table1

_VIEWS = {"table": "Table 1", "theorems": "Theorems", "plot": "Plot"}
_PARSERS = {"horizon": parse_count, "memory": parse_count, "switching_cost": parse_number}


class BoundsPane(Pane, can_focus=True):
    HOME = "BoundsPane"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "turn('adversary', -1)", show=False, priority=True),
        Binding("right", "turn('adversary', 1)", "Adversary", key_display="←→", priority=True),
        Binding("v", "turn('view', 1)", "View"),
        Binding("T", "edit_horizon", "Set T"),
        Binding("up", "step(-1)", show=False),
        Binding("down", "step(1)", show=False),
    ]

    _listed: tuple[tuple[Bound, Content], ...] = ()

    def compose(self) -> ComposeResult:
        setting = self.session.setting
        with HorizontalGroup(classes="controls"):
            yield entry("T", "horizon", words.horizon_text(setting.horizon))
            yield entry("m", "memory", setting.memory)
            yield entry("c", "switching_cost", f"{setting.switching_cost:.12g}")
            yield choice("against", "adversary", ((column.words, column) for column in Column))
            yield choice("view", "view", ((title, view) for view, title in _VIEWS.items()))
        yield Passage(id="problem")
        yield titled(Table1(), "Table 1 of Feng and Loh, and the best known rates")
        yield Passage(id="basis")
        yield titled(LogPlot(), "Regret against T")
        with Container(id="theorems"):
            yield titled(Rows("bounds", "…"), "Theorems")
            with titled(VerticalScroll(id="theorem"), "Formula and source"):
                yield Passage(id="formula")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "turn" and parameters[0] == "view":
            return not self.screen.has_class("-tall")
        return not (action == "turn" and isinstance(self.screen.focused, Input))

    @property
    def _column(self) -> Column:
        return Column(str(self.query_one("#adversary", Select).value))

    def update(self, change: Change) -> None:
        if not change & (Change.GRAPH | Change.BOUNDS):
            return
        table, column, analysis = self.query_one(Table1), self._column, self.session.evaluated
        table.column = column
        table.show(change)
        rate = self.session.version.rates[column]
        self.query_one("#basis", Passage).say(
            Content.assemble((f"{column.words}: {rate}", "bold"), f" by {words.rate_basis(rate)}")
        )
        self._list(((), ()))
        if analysis:
            self.session.jobs.start(
                "theorems",
                lambda job: _worked_out(analysis, column, job),
                self._list,
                patience=0.01,
            )
        else:
            self.session.jobs.drop("theorems")

    def _list(self, found: tuple[tuple[tuple[Bound, Content], ...], tuple[Series, ...]]) -> None:
        listed, series = found
        rows = self.query_one(Rows)
        place = rows.place if self._listed else getattr(self, "_place", 0)
        self._listed, self._place = listed, place
        rows.empty = "No theorem is needed here." if series else "…"
        rows.fill(len(listed), lambda place: listed[place][1], place)
        self.query_one(LogPlot).draw(series, "…")
        self._describe()

    @on(Rows.Moved)
    def _describe(self) -> None:
        place = self.query_one(Rows).place
        text = _description(self._listed[place][0]) if self._listed else ""
        self.query_one("#formula", Passage).say(text)

    @on(Input.Changed)
    def _read_setting(self) -> None:
        """Take each input that makes sense, and say what is wrong with the others."""
        setting, problems = self.session.setting, []
        for box in self.query(Input):
            try:
                setting = replace(setting, **{str(box.id): _PARSERS[str(box.id)](box.value)})  # type: ignore[arg-type]
                box.remove_class("-invalid")
            except FbtoolError as error:
                box.add_class("-invalid")
                problems.append(str(error))
        self.query_one("#problem", Passage).say("; ".join(problems))
        self.set_class(bool(problems), "-troubled")
        self.session.change_setting(setting)

    @on(Input.Submitted)
    def _leave_input(self) -> None:
        self.focus()

    @on(Select.Changed)
    def _select(self) -> None:
        for view in _VIEWS:
            self.set_class(view == self.query_one("#view", Select).value, f"-{view}")
        self.update(Change.BOUNDS)

    def action_turn(self, name: str, steps: int) -> None:
        select = self.query_one(f"#{name}", Select)
        values = list(Column if name == "adversary" else _VIEWS)
        select.value = values[(values.index(str(select.value)) + steps) % len(values)]

    def action_step(self, steps: int) -> None:
        self.query_one(Rows).action_move(steps)

    def action_edit_horizon(self) -> None:
        self.query_one("#horizon").focus()


def _worked_out(
    analysis: Analysis, column: Column, job: Job
) -> tuple[tuple[tuple[Bound, Content], ...], tuple[Series, ...]]:
    bounds = [bound for bound in analysis.bounds if bound.column == column]
    width = max((len(bound.status) for bound in bounds), default=0)
    listed = tuple((bound, _row(bound, analysis, width)) for bound in bounds)
    last = max(9, len(str(analysis.setting.horizon)))
    horizons = [10**power for power in range(1, last + 1) if 10**power <= MAX_HORIZON]
    series = [
        Series("T, which is trivial", [(at, at) for at in horizons], looks.MUTED, dotted=True)
    ]
    tables = [analysis.at(at).bounds for at in horizons]
    for side, colour in (("lower", "$success"), ("upper", "$primary")):
        best = (table.best(column, side) for table in tables if not job.budget.cancelled)  # type: ignore[arg-type]
        values = [bound and bound.comparable_value for bound in best]
        series.append(
            Series(f"best {side} bound", list(zip(horizons, values, strict=False)), colour)
        )
    return listed, tuple(series)


def _row(bound: Bound, analysis: Analysis, width: int) -> Content:
    is_best = analysis.bounds.best(bound.column, bound.side) is bound
    style = "bold" if is_best else looks.MUTED if bound.value is None or bound.vacuous else ""
    return Content.assemble(
        ("★ " if is_best else "  ", "$warning"),
        ("≤ ", "$primary") if bound.side == "upper" else ("≥ ", "$success"),
        (f"{bound.status:{width}}  ", style),
        (f"{bound.source}{words.STANDING_MARKS[bound.source.standing]}", looks.MUTED),
    )


def _description(bound: Bound) -> Content:
    sign = "≤" if bound.side == "upper" else "≥"
    parts = [
        Content.styled(f"regret {sign} {words.formula_text(bound)}", "bold"),
        Content(words.provenance(bound)),
    ]
    if bound.tuning and bound.theorem.learner:
        learner = LEARNER_TITLES[bound.theorem.learner]
        parts.append(Content.styled(f"{learner}: {bound.tuning.describe()}", "$primary"))
    return looks.lines(*parts, Content.styled(f"{bound.source.work.reference}.", looks.MUTED))
