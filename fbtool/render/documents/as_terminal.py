"""A document as Rich renderables, for the terminal and the app."""

from collections.abc import Iterator

from rich import table as rich_table
from rich import text as rich_text
from rich.console import RenderableType

from fbtool.render.document import Block, Code, Document, Heading, Paragraph, Table
from fbtool.render.inline import Break, Muted, Strong, Text
from fbtool.text import printable


def write(document: Document) -> Iterator[RenderableType]:
    """The blocks, with blank lines around tables and above headings. Figures are left out."""
    if document.title:
        yield _text(document.title, "bold underline")
    above: Block | None = None
    for block in document.blocks:
        if parts := list(_block(block)):
            if above and (isinstance(block, Heading | Table) or isinstance(above, Table)):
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
