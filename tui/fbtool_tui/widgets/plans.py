"""The plans of `fbtool.improve`: choosing one lights its edges, and Enter adds them."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content

from fbtool.errors import FbtoolError
from fbtool_tui import looks
from fbtool_tui.failures import explained
from fbtool_tui.messages import Complaint, Remark
from fbtool_tui.planning import Offer, Offers
from fbtool_tui.session import Highlight
from fbtool_tui.widgets.base import Passage, View
from fbtool_tui.widgets.rows import Rows

_HEADINGS = ("goal", "cost", "regret ≤")


class Plans(Vertical, View):
    _found = Offers("", [], [])

    def compose(self) -> ComposeResult:
        yield Passage(id="present")
        yield Passage(id="headings")
        yield Rows("offers")
        with VerticalScroll(id="offer"):
            yield Passage()

    def say(self, text: Content) -> None:
        """Show a message in place of any plan."""
        self.list(Offers("", [], []))
        self.query_one("#present", Passage).say(text)

    def list(self, found: Offers) -> None:
        self._found, offers, rows = found, found.offers, self.query_one(Rows)
        table = [_HEADINGS, *((one.name, one.cost, one.guarantee) for one in offers)]
        name, cost, regret = (max(map(len, column)) for column in zip(*table, strict=True))
        heading, *lines = (f"{a:{name}} {b:>{cost}}  {c:>{regret}} " for a, b, c in table)

        def row(place: int) -> Content:
            offer, line = offers[place], lines[place]
            bar = looks.bar(offer.share, rows.size.width - len(line))
            return Content.styled(line, "" if offer.cost else looks.MUTED) + bar

        self.query_one("#present", Passage).say(Content.styled(found.present, "bold"))
        self.query_one("#headings", Passage).say(heading if offers else "")
        rows.fill(len(offers), row, 0)
        self.describe()

    @property
    def _offer(self) -> Offer | None:
        offers = self._found.offers
        return offers[self.query_one(Rows).place] if offers else None

    @on(Rows.Moved)
    def describe(self) -> None:
        offer, notes = self._offer, " ".join(self._found.notes)
        details = offer.details if offer else []
        self.query_one("#offer Passage", Passage).say(
            looks.lines(*details, Content.styled(notes, looks.MUTED))
        )
        if all(part.display for part in self.ancestors_with_self):
            cells = offer.cells if offer else None
            self.session.light(Highlight() if cells is None else Highlight(edges=cells.data))

    @on(Rows.Chosen)
    def _apply(self) -> None:
        if (offer := self._offer) is None:
            return
        if (cells := offer.cells) is None or not len(cells):
            self.post_message(Remark(f"{offer.name}: {offer.details[0]}"))
            return
        ends = divmod(cells, self.session.graph.node_count)
        try:
            self.session.edit(lambda graph: graph.with_edges(*ends, offer.probabilities))
        except FbtoolError as error:
            self.post_message(Complaint(explained(error)))
