"""The bounds that speak of one adversary, and the formula and source of the selected one."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content

from fbtool.analysis import Analysis
from fbtool.bounds.bound import Bound
from fbtool.bounds.setting import Column
from fbtool.render import words
from fbtool_tui import looks
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.rows import Rows

Listing = list[tuple[Content, Content]]
"""A row and a description for each bound."""

_BEST = "★ "
_SIGNS = {"upper": ("≤ ", "$primary"), "lower": ("≥ ", "$success")}


class Theorems(Vertical):
    _listing: Listing | None = None
    _place: int | None = None
    """Where the user has moved to. Until then the first of the best bounds is selected."""

    def compose(self) -> ComposeResult:
        yield titled(Rows("bounds"), "Theorems", "★ the tightest")
        with titled(VerticalScroll(id="theorem"), "Formula and source"):
            yield Passage()

    def list(self, listing: Listing | None) -> None:
        """None while the bounds are being worked out. The selection outlasts that."""
        rows, listed = self.query_one(Rows), listing or []
        self._listing = listing
        rows.empty = "…" if listing is None else "No theorem is needed."
        best = (place for place, (row, _) in enumerate(listed) if row.plain.startswith(_BEST))
        place = next(best, 0) if self._place is None else self._place
        rows.fill(len(listed), lambda place: listed[place][0], place)
        self._describe()

    @on(Rows.Moved)
    def _select(self, event: Rows.Moved) -> None:
        self._place = event.place
        self._describe()

    def _describe(self) -> None:
        place = self.query_one(Rows).place
        self.query_one(Passage).say(self._listing[place][1] if self._listing else "")


def listing(analysis: Analysis, column: Column) -> Listing:
    bounds = [bound for bound in analysis.bounds if bound.column == column]
    width = max((len(bound.status) for bound in bounds), default=0)
    return [(_row(bound, analysis, width), _description(bound)) for bound in bounds]


def _row(bound: Bound, analysis: Analysis, width: int) -> Content:
    is_best = analysis.bounds.is_best(bound)
    style = "bold" if is_best else looks.MUTED if bound.value is None or bound.vacuous else ""
    return Content.assemble(
        (_BEST if is_best else "  ", "$warning"),
        _SIGNS[bound.side],
        (f"{bound.status:{width}}  ", style),
        (str(bound.source), looks.MUTED),
    )


def _description(bound: Bound) -> Content:
    formula = f"regret {_SIGNS[bound.side][0]}{words.formula_text(bound)}"
    parts = [Content.styled(formula, "bold"), Content(words.provenance(bound))]
    if tuning := words.tuning_text(bound):
        parts.append(Content.styled(tuning, "$primary"))
    return looks.lines(*parts, Content.styled(f"{bound.source.work.reference}.", looks.MUTED))
