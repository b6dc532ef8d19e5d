"""The documents and plots that the commands print, shown in the app."""

import functools
import io
from collections.abc import Callable, Iterable
from dataclasses import replace

from rich.console import Console, Group, RenderableType
from rich.segment import Segment
from rich.text import Text
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from fbtool.render import text_plot
from fbtool.render.document import Block
from fbtool.render.documents import as_terminal
from fbtool.render.pictures.chart import Chart
from fbtool_tui.jobs import PATIENCE, Job
from fbtool_tui.notices import complain
from fbtool_tui.widgets.base import View

Page = Callable[[Size], Iterable[RenderableType]]
"""What to show in so much room."""

_AXES = Size(13, 4)
"""The columns and lines that a plot's axes take, with their labels."""
_WORKING = Strip([Segment("Working…")])


class Printout(ScrollView, View, can_focus=True):
    """Scrolling text that is worded and laid out in a job, so that keys never wait for it."""

    _page: Page | None = None
    _lines: tuple[Strip, ...] = ()

    def reset(self) -> None:
        self.session.jobs.drop(self._job)
        self._page, self._lines = None, ()
        self.refresh()

    def say(self, message: str) -> None:
        self.reset()
        self._print(lambda size: [Text(message, "dim")])

    def write(self, blocks: Callable[[], Iterable[Block]]) -> None:
        listed = functools.cache(lambda: list(blocks()))
        self._print(lambda size: as_terminal.write(listed()))

    def plot(self, chart: Callable[[], Chart], empty: str) -> None:
        """Fill the room with a chart, or say `empty` if it has no curve."""
        cached = functools.cache(chart)
        self._print(lambda size: _plot(cached(), size) or [Text(empty, "dim")])

    @property
    def _job(self) -> str:
        return f"print {id(self)}"

    def on_resize(self) -> None:
        self._print(self._page)

    on_show = on_resize

    def _print(self, page: Page | None) -> None:
        """One page is laid out at a time, so a stream of them skips some and never piles up."""
        self._page, size = page, self.scrollable_content_region.size

        def work(job: Job) -> list[Strip]:
            console = Console(file=io.StringIO(), width=size.width)
            return Strip.from_lines(console.render_lines(Group(*page(size)))) if page else []

        def done(lines: list[Strip]) -> None:
            self._lines, self.virtual_size = tuple(lines), Size(0, len(lines))
            self.refresh()
            if (page, size) != (self._page, self.scrollable_content_region.size):
                self._print(self._page)

        def failed(error: Exception) -> None:
            complain(self.app, error)
            done([])

        if size and self._job not in self.session.jobs.running:
            self.session.jobs.start(self._job, work, done, failed=failed, patience=PATIENCE)
            self.refresh()

    def render_line(self, y: int) -> Strip:
        place = y + self.scroll_offset.y
        lines = self._lines or (_WORKING,) * (self._job in self.session.jobs.running)
        line = lines[place] if place < len(lines) else Strip([])
        return line.adjust_cell_length(self.size.width).apply_style(self.visual_style.rich_style)


def in_full(chart: Chart) -> Chart:
    """A chart of one thing, with the bounds that a text plot leaves out as lines too.

    A bound or a guide takes its name from the legend's key for its stroke.
    """
    keys = [one for one in chart.series if not one.points]
    names = {key.stroke: key.label for key in keys}
    curves = [one for one in chart.series if one.points and one.stroke == "solid"]
    guides = [
        replace(one, label=names.get(one.stroke, one.label), stroke="solid")
        for one in chart.series
        if one.points and one.stroke != "solid"
    ]
    return replace(chart, series=[*guides, *curves])  # The last is drawn on top.


def _plot(chart: Chart, size: Size) -> list[Text]:
    legend: list[Text] = []
    for key in text_plot.legend(chart):  # As many to a line as fit whole.
        fits = legend and legend[-1].cell_len + 3 + key.cell_len <= size.width
        legend.append(Text("   ").join([legend.pop(), key]) if fits else key)
    width, height = size - _AXES - (0, len(legend))
    if width < 10 or height < 3:
        return [Text("There is no room for the plot.", "dim")]
    lines = list(text_plot.plot(chart, width, height))
    return lines and lines + legend
