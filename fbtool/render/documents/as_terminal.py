"""A document as Rich renderables, for the terminal and the app."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rich import table as rich_table
from rich import text as rich_text
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segment, Segments

from fbtool.render import text_plot
from fbtool.render.document import Block, Code, Figure, Heading, Paragraph, Table
from fbtool.render.inline import Break, Emphasis, Strong, unmarked
from fbtool.render.pictures.chart import Chart
from fbtool.sentences import spans
from fbtool.text import printable

_LONGEST_WRAPPED = 10_000
"""Rich needs seconds to wrap a million labels, so the terminal wraps what is longer than this."""


def write(blocks: Iterable[Block], marks: bool = False) -> Iterator[RenderableType]:
    """The blocks, with blank lines around tables and figures, and above lines in bold.

    Of the figures, only charts are drawn. With `marks`, each result that is not peer-reviewed has
    its sign; without, one sentence says that there are such results.
    """
    above: Block | None = None
    for block in blocks:
        if parts := list(_block(block, marks)):
            if above and (_starts_a_part(block) or isinstance(above, Table | Figure)):
                yield rich_text.Text()
            yield from parts
            above = block


def _starts_a_part(block: Block) -> bool:
    is_bold = isinstance(block, Paragraph) and isinstance(block.text, Strong)
    return is_bold or isinstance(block, Heading | Table | Figure)


def _block(block: Block, marks: bool) -> Iterator[RenderableType]:
    match block:
        case Heading():
            yield _text(block.text, marks, "bold underline" if block.level == 1 else "bold")
        case Paragraph():
            text = _text(block.text, marks)
            yield text if len(text) <= _LONGEST_WRAPPED else _unwrapped(text.plain)
        case Code():
            yield from (_unwrapped(f"    {printable(line)}") for line in block.lines)
        case Figure():
            for picture in [block.overview] if block.overview else block.pictures:
                if isinstance(picture, Chart):
                    yield from text_plot.draw(picture)
        case Table():
            yield _FittedTable(block, marks)
            if block.note:
                yield _text(block.note, marks, "dim")


@dataclass(frozen=True)
class _FittedTable:
    """A table that gives up its optional columns, from the right, until it fits the terminal."""

    table: Table
    marks: bool

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        fields = self.table.fields
        kept = list(range(len(fields)))
        unlimited = options.update_width(_LONGEST_WRAPPED)
        for place in [place for place in kept[::-1] if fields[place].optional]:
            if console.measure(self._of(kept), options=unlimited).maximum > options.max_width:
                kept.remove(place)
        table = self._of(kept)
        if console.measure(table, options=unlimited).minimum <= options.max_width:
            for column in table.columns:  # Rich would otherwise split a name and not a phrase.
                column.no_wrap = all(" " not in str(one) for one in (column.header, *column.cells))
        yield table

    def _of(self, places: list[int]) -> rich_table.Table:
        table = rich_table.Table(
            box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style="underline"
        )
        for field in (self.table.fields[place] for place in places):
            title = _text(field.title, self.marks)
            table.add_column(title, justify="right" if field.numeric else "left", overflow="fold")
        for cells in self.table.rows:
            table.add_row(*(_text(cells[place], self.marks) for place in places))
        return table


def _unwrapped(line: str) -> RenderableType:
    return Segments([Segment(line + "\n")])


def _text(text: str, marks: bool, style: str = "") -> rich_text.Text:
    line = rich_text.Text(style=style)
    for span in spans(text):
        if isinstance(span, Emphasis):
            line.append(_text(span.inner, marks, "bold" if isinstance(span, Strong) else "dim"))
        elif isinstance(span, Break):
            line.append("\n")
        else:
            line.append(printable(span if marks else unmarked(span)))
    return line
