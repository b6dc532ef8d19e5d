"""Table 1 of Feng and Loh with this graph's row lit, and under it what is known today."""

from collections.abc import Iterable

from textual.content import Content

from fbtool.analysis import Analysis
from fbtool.bounds.rates import TABLE_1, Rate, table1_row
from fbtool.bounds.setting import Column, Setting
from fbtool.render import words
from fbtool.render.inline import unmarked
from fbtool.text import amount
from fbtool_tui import looks
from fbtool_tui.jobs import PATIENCE
from fbtool_tui.session import Change
from fbtool_tui.widgets.base import View, titled

_NAME_WIDTH = 20
_WIDEST_CELL = 24


class Table1(View, can_focus=True):
    def on_mount(self) -> None:
        self._numbers: dict[str, list[str]] = {}
        titled(self, "How regret grows with the rounds T (Table 1 of Feng and Loh)")

    def show(self, change: Change) -> None:
        def present(numbers: dict[str, list[str]]) -> None:
            self._numbers = numbers
            self.refresh()

        if Change.BOUNDS in change:
            analysis, name = self.session.analysis, f"table {id(self)}"
            present(_regret(None))
            self.session.jobs.start(name, lambda job: _regret(analysis), present, patience=PATIENCE)

    def render(self) -> Content:
        session = self.session
        graph_class = session.version.classification.graph_class
        lit = f"bold $background on {looks.class_colour(graph_class)}"
        headings = (Content(column.replace("-", " ")) for column in Column)
        rows = [self._row("  exponent of T", headings).stylize_before(looks.MUTED)]
        for name in dict.fromkeys([*TABLE_1, graph_class]):
            mark = looks.WITNESS_MARK if name == graph_class else " "
            row = self._row(f"{mark} {name}", map(_exponents, table1_row(name).values()))
            rows.append(Content.styled(row.plain, lit) if name == graph_class else row)
        if graph_class in TABLE_1:
            rows.append(
                Content.styled("  The best results for this graph, over all learners:", looks.MUTED)
            )
        best = map(str, session.version.rates.values())
        rows.append(self._row("  best known rate", map(Content, best)).stylize("bold"))
        for side, cells in self._numbers.items():
            rows.append(self._row(f"  {side}", map(Content, cells)))
        rows.append(Content.styled(f"  for {_game(session.setting)}", looks.MUTED))
        return looks.lines(*rows)

    def _row(self, name: str, cells: Iterable[Content]) -> Content:
        width = min((self.size.width - _NAME_WIDTH) // len(Column), _WIDEST_CELL)
        padded = (cell.truncate(max(width, 1), ellipsis=True, pad=True) for cell in cells)
        return Content.assemble(name.ljust(_NAME_WIDTH), *padded)


def _regret(analysis: Analysis | None) -> dict[str, list[str]]:
    """The rows of bounds at the horizon, which wait for the graph's numbers."""
    sides = {"regret at most": words.most_regret, "regret at least": words.least_regret}
    return {
        name: [unmarked(bound(analysis, column)) if analysis else "…" for column in Column]
        for name, bound in sides.items()
    }


def _game(setting: Setting) -> str:
    low, high = (amount(end, digits=12) for end in setting.value_range)
    return (
        f"T = {words.horizon_text(setting.horizon)}, m = {setting.memory:,}, "
        f"c = {setting.switching_cost:.12g}, and "
        f"{'rewards' if setting.rewards else 'losses'} from {low} to {high}"
    )


def _exponents(rate: Rate) -> Content:
    """One exponent, or both ends of the gap that the paper left between its bounds."""
    if rate.has_gap:
        return Content.styled(f"{rate.lower} to {rate.upper}", "$warning")
    return Content(str(rate.upper))
