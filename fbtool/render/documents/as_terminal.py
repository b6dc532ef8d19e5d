"""A document as Rich renderables, for the terminal and the app."""

from collections.abc import Iterator

from rich import table as rich_table
from rich import text as rich_text
from rich.console import RenderableType

from fbtool.render.document import Block, Code, Document, Figure, Heading, Paragraph, Table
from fbtool.render.inline import Break, Muted, Strong, Text
from fbtool.render.pictures.chart import GREY, Chart
from fbtool.text import amount, printable

_BAR_CELLS = 48


def write(document: Document) -> Iterator[RenderableType]:
    """The blocks, with blank lines around tables and figures, and above headings.

    Of the figures, only charts with named rows and a linear axis are drawn.
    """
    if document.title:
        yield _text(document.title, "bold underline")
    above: Block | None = None
    for block in document.blocks:
        if parts := list(_block(block)):
            stands_apart = isinstance(block, Heading | Table | Figure)
            if above and (stands_apart or isinstance(above, Table | Figure)):
                yield rich_text.Text()
            yield from parts
            above = block


def _block(block: Block) -> Iterator[RenderableType]:
    match block:
        case Heading():
            yield _text(block.text, "bold underline" if block.level == 1 else "bold")
        case Paragraph():
            yield _text(block.text)
        case Code():
            yield from map(_text, block.lines)
        case Figure():
            for picture in block.pictures:
                if isinstance(picture, Chart) and picture.rows and not picture.logarithmic:
                    yield _row_chart(picture)
        case Table():
            table = rich_table.Table(
                box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style="underline"
            )
            for field in block.fields:
                table.add_column(
                    _text(field.title),
                    justify="right" if field.numeric else "left",
                    overflow="fold",
                )
            for cells in block.rows:
                table.add_row(*map(_text, cells))
            yield table
            if block.note:
                yield _text(block.note, "dim")


def _row_chart(chart: Chart) -> rich_table.Table:
    """Each series as a rule along its row, or as a dot if it has a marker."""
    xs = [x for series in chart.series for x, _ in series.points]
    low, high = min(xs), max(xs)
    cells = [[(" ", "")] * _BAR_CELLS for _ in chart.rows]
    for series in (series for series in chart.series if series.points):
        ends = [round((x - low) / (high - low or 1) * (_BAR_CELLS - 1)) for x, _ in series.points]
        mark = "–" if series.marker is None else "o", "dim" if series.colour == GREY else "cyan"
        for column in range(min(ends), max(ends) + 1):
            cells[round(-series.points[0][1])][column] = mark
    grid = rich_table.Table.grid(padding=(0, 2))
    for name, row in zip(chart.rows, cells, strict=True):
        grid.add_row(_text(name), rich_text.Text.assemble(*row))
    left, right = amount(low, digits=3), amount(high, digits=3)
    grid.add_row("", _text(left + right.rjust(_BAR_CELLS - len(left)), "dim"))
    grid.add_row("", _text(chart.x_label, "dim"))
    return grid


def _text(text: Text, style: str = "") -> rich_text.Text:
    match text:
        case str():
            return rich_text.Text(printable(text), style)
        case Strong():
            parts = [_text(text.text, "bold")]
        case Muted():
            parts = [_text(text.text, "dim")]
        case Break():
            parts = [rich_text.Text("\n")]
        case _:
            parts = [_text(part) for part in text]
    return rich_text.Text.assemble(*parts, style=style)
