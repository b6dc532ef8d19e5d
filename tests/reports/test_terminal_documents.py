"""A document in the terminal."""

from rich.console import Console, Group

from fbtool.render.document import Document, Field, Figure, Heading, Paragraph, Table
from fbtool.render.documents import as_terminal
from fbtool.render.inline import Muted, Strong, stacked


def test_blocks_are_laid_out_and_labels_stay_text():
    table = Table(
        [Field("[b]name"), Field("n", numeric=True)],
        [[stacked(["a", "b\x1b"]), "1"], [Strong(":smile:"), "20"]],
        "A note.",
    )
    blocks = [Paragraph(("[red]x", Muted(" y"))), table, Figure("f", []), Heading("Next")]
    console = Console(width=40)
    with console.capture() as capture:
        console.print(Group(*as_terminal.write(Document(blocks))))
    assert [line.rstrip() for line in capture.get().splitlines()] == [
        "[red]x y",
        "",
        "[b]name   n",
        "a         1",
        "b\\x1b",
        ":smile:  20",
        "A note.",
        "",
        "Next",
    ]
