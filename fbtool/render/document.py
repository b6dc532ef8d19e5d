"""What a report, a comparison or a notebook cell holds, whatever format it is written in."""

from collections.abc import Sequence
from dataclasses import dataclass

from fbtool.render.pictures.chart import Chart
from fbtool.render.pictures.marks import MarkedGraph

Picture = MarkedGraph | Chart


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Field:
    """A column of a table. Its cells wrap if it has a `share` of the page's width.

    The terminal leaves out an `optional` column if there is no room for it.
    """

    title: str
    numeric: bool = False
    share: float | None = None
    optional: bool = False


@dataclass(frozen=True)
class Table:
    fields: Sequence[Field]
    rows: Sequence[Sequence[str]]
    note: str = ""

    @property
    def wraps(self) -> bool:
        return any(field.share for field in self.fields)


@dataclass(frozen=True)
class Figure:
    """Pictures side by side. `name` tells it from the document's other figures.

    The terminal draws the `overview`, if there is one, in place of the pictures.
    """

    name: str
    pictures: Sequence[Picture]
    caption: str = ""
    overview: Chart | None = None


@dataclass(frozen=True)
class Code:
    """Lines of Python, in ASCII."""

    lines: Sequence[str]


Block = Heading | Paragraph | Table | Figure | Code
