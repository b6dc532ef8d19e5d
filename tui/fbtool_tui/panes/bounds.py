"""The Bounds tab: Table 1, each theorem that applies, and the best bounds against T."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, HorizontalGroup
from textual.widgets import Input, Select

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Column, parse_count
from fbtool.errors import FbtoolError
from fbtool.render import advice, sections, words
from fbtool.render.charts import bounds_chart
from fbtool.render.document import Block, Paragraph
from fbtool.render.inline import Muted
from fbtool_tui.panes.base import Pane
from fbtool_tui.session import Change
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.field import adversaries, choice, entry, parse_number
from fbtool_tui.widgets.printout import Printout, in_full
from fbtool_tui.widgets.table1 import Table1

_NO_REGRET = "There is no regret to plot."
_PARSERS: dict[str, Callable[[str], Any]] = {
    "horizon": parse_count,
    "memory": parse_count,
    "switching_cost": parse_number,
}


class BoundsPane(Pane):
    PARTS = ("table", "theorems", "plot")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "turn(-1)", show=False, priority=True),
        Binding("right", "turn(1)", "Adversary", key_display="←→", priority=True),
        Binding("v", "next_part", "Theorems/plot"),
        Binding("T", "app.focus('horizon')", show=False),
    ]

    def compose(self) -> ComposeResult:
        setting = self.session.setting
        with HorizontalGroup(classes="controls"):
            yield entry("rounds T", "horizon", words.horizon_text(setting.horizon))
            yield entry("memory m", "memory", setting.memory)
            yield entry("switch cost c", "switching_cost", f"{setting.switching_cost:.12g}")
            yield choice("", "adversary", adversaries())
        yield Passage(id="problem")
        with Container(id="sheets"):
            yield Table1(id="table")
            yield titled(
                Printout(id="theorems"), "The learner and the theorems", "v: the whole text"
            )
            yield titled(Printout(id="plot"), "Bounds on regret against the rounds T")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action == "turn" and isinstance(self.screen.focused, Input))

    def update(self, change: Change) -> None:
        if Change.BOUNDS in change:
            self.query_one(Table1).show(change)
            self._explain()

    @on(Select.Changed)
    def _explain(self) -> None:
        column = Column(str(self.query_one(Select).value))
        text, plot = self.query("#theorems, #plot").results(Printout)
        if analysis := self.session.analysis:
            text.write(lambda: _blocks(analysis, column))
            plot.plot(lambda: in_full(bounds_chart(analysis.bounds, [column])), _NO_REGRET)
        else:
            for printout in (text, plot):
                printout.say("The bounds are shown once the solver ends. Esc stops it.")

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
        self.query_one("#problem", Passage).update("; ".join(problems))
        self.set_class(bool(problems), "-troubled")
        self.session.change_setting(setting)

    @on(Input.Submitted)
    def _leave_input(self) -> None:
        self.turn_to(self.part)

    def action_turn(self, steps: int) -> None:
        select, columns = self.query_one(Select), list(Column)
        select.value = columns[(columns.index(Column(str(select.value))) + steps) % len(columns)]


def _blocks(analysis: Analysis, column: Column) -> Iterator[Block]:
    yield from sections.bounds_against(analysis, column)
    yield Paragraph(Muted(sections.BOUNDS_KEY))
    yield from map(Paragraph, advice.long_runs(analysis))
    yield from sections.sources(analysis)
