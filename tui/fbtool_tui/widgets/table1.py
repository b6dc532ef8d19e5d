"""Table 1 of Feng and Loh with this graph's row marked, and under it what is known today."""

from fbtool.analysis import Analysis
from fbtool.bounds.rates import TABLE_1, Rate, table1_row
from fbtool.bounds.setting import Column, Setting
from fbtool.render import words
from fbtool.render.document import Field, Table
from fbtool.render.inline import Strong
from fbtool_tui import looks
from fbtool_tui.document import Version
from fbtool_tui.session import Change
from fbtool_tui.widgets.base import titled
from fbtool_tui.widgets.printout import Printout


class Table1(Printout):
    def on_mount(self) -> None:
        titled(self, "How regret grows with the rounds T (Table 1 of Feng and Loh)")

    def show(self, change: Change) -> None:
        if Change.BOUNDS in change:
            session = self.session
            version, setting, analysis = session.version, session.setting, session.analysis
            self.write(lambda: [_table(version, setting, analysis)])


def _table(version: Version, setting: Setting, analysis: Analysis | None) -> Table:
    own, rows = version.classification.graph_class, list[list[str]]()
    for name in dict.fromkeys([*TABLE_1, own]):
        mark, look = (looks.WITNESS_MARK, Strong) if name == own else (" ", str)
        rows.append([*map(look, (f"{mark} {name}", *map(_exponents, table1_row(name).values())))])
    rows.append([Strong(str(cell)) for cell in ("best known rate", *version.regime.rates.values())])
    for side, bound in (("upper", words.most_regret), ("lower", words.least_regret)):
        cells = (bound(analysis, column) if analysis else "…" for column in Column)
        rows.append([f"best {side} bound", *cells])
    note = (
        f"Last 3 rows: regret here, at T = {words.horizon_text(setting.horizon)}, "
        f"m = {setting.memory:,}, c = {setting.switching_cost:.12g}, "
        f"and {words.values_text(setting)}. The row revealing includes strongly revealing."
    )
    titles = ("exponent of T", *(column.replace("-", " ") for column in Column))
    return Table([Field(title) for title in titles], rows, note)


def _exponents(rate: Rate) -> str:
    """One exponent, or both ends of the gap that the paper left between its bounds."""
    return f"{rate.lower} to {rate.upper}" if rate.has_gap else str(rate.upper)
