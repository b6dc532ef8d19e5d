"""Table 1 of Feng and Loh with this graph's row lit, and under it what is known today."""

from collections.abc import Iterable

from textual.content import Content

from fbtool.bounds.rates import TABLE_1, Rate, power_of_t, table1_row
from fbtool.bounds.setting import Column
from fbtool_tui import looks
from fbtool_tui.session import Change
from fbtool_tui.widgets.base import View, titled

_NAME_WIDTH = 20
_WIDEST_CELL = 24


class Table1(View):
    FOLLOWS = Change.GRAPH | Change.BOUNDS

    column: Column | None = None
    """The adversary whose heading is lit."""

    def on_mount(self) -> None:
        titled(self, "Table 1 of Feng and Loh, and the best known rates")

    def render(self) -> Content:
        session = self.session
        if not session.warm:
            return Content.styled("Loading…", looks.MUTED)
        from fbtool.render import words

        graph_class = session.version.classification.graph_class
        lit = f"bold $background on {looks.class_colour(graph_class)}"
        headings = (
            Content.styled(
                column.replace("-", " "), "bold underline $primary" if column == self.column else ""
            )
            for column in Column
        )
        rows = [self._row("  exponent of T", headings).stylize_before(looks.MUTED)]
        for name in dict.fromkeys([*TABLE_1, graph_class]):
            mark = looks.WITNESS_MARK if name == graph_class else " "
            row = self._row(f"{mark} {name}", map(_exponents, table1_row(name).values()))
            rows.append(Content.styled(row.plain, lit) if name == graph_class else row)
        if graph_class in TABLE_1:
            rows.append(Content())
        rates = session.version.rates.values()
        best = (Content(words.marked_rate(rate)) for rate in rates)
        rows.append(self._row("  best known", best).stylize("bold"))
        ends = [
            words.regret_range(session.evaluated, column).split(" to ")
            if session.evaluated
            else ["…", "…"]
            for column in Column
        ]
        rows.append(self._row("  regret at most", (Content(high) for _, high in ends)))
        rows.append(self._row("  regret at least", (Content(low) for low, _ in ends)))
        setting, standings = session.setting, {rate.standing for rate in rates}
        notes = [
            f"  at T = {words.horizon_text(setting.horizon)}, m = {setting.memory:,}, "
            f"c = {setting.switching_cost:g}",
            *(note for standing, note in words.STANDING_NOTES.items() if standing in standings),
        ]
        return looks.lines(*rows, Content.styled("; ".join(notes), looks.MUTED))

    def _row(self, name: str, cells: Iterable[Content]) -> Content:
        width = min((self.size.width - _NAME_WIDTH) // len(Column), _WIDEST_CELL)
        padded = (cell.truncate(max(width, 1), ellipsis=True, pad=True) for cell in cells)
        return Content.assemble(name.ljust(_NAME_WIDTH), *padded)


def _exponents(rate: Rate) -> Content:
    if not rate.upper:
        return Content(power_of_t(rate.upper))
    return Content.styled(f"Õ {rate.upper}  Ω {rate.lower}", "$warning" if rate.has_gap else "")
