"""Emphasis, line breaks and marks within a sentence, and how a format writes them.

Like the mathematics of `fbtool.sentences`, each is a `str` that `say`, `joined` and `+` keep.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rich.cells import cell_len

from fbtool.sentences import Math, Sentence, Span, joined, spans
from fbtool.text import printable


class Emphasis(Span):
    inner: str

    def __new__(cls, inner: str) -> Emphasis:
        emphasis = super().__new__(cls, inner)
        emphasis.inner = inner
        return emphasis


class Strong(Emphasis):
    """Text in bold."""


class Muted(Emphasis):
    """Text that is smaller or fainter than the rest."""


class Break(Span):
    """A new line within a table's cell."""


class Mark(Span):
    """The sign beside a result that is not peer-reviewed, or the note that explains such signs."""

    stand_in = ""
    """What is shown in its place where marks are left out."""


def unmarked(text: str) -> str:
    """The text without its marks, as the terminal shows it by default."""
    return "".join(span.stand_in if isinstance(span, Mark) else span for span in spans(text))


def stacked(lines: Iterable[str]) -> str:
    """One under another, leaving out what is empty."""
    return joined(Break("\n"), lines)


@dataclass(frozen=True)
class Markup:
    """How one format writes running text. `strong` and `muted` have %s where their text goes.

    >>> markup = Markup(plain=str.upper, math=lambda math: f"${math.latex}$", strong="*%s*")
    >>> markup("rate " + Strong(Math("T²")))
    'RATE *$T^2$*'
    """

    plain: Callable[[str], str]
    """It escapes whatever the format would read as markup."""
    math: Callable[[Math], str]
    strong: str = "%s"
    muted: str = "%s"
    line_break: str = "\n"

    def __call__(self, text: str) -> str:
        match text:
            case Sentence():
                return "".join(map(self, text.parts))
            case Math():
                return self.math(text)
            case Strong():
                return self.strong % self(text.inner)
            case Muted():
                return self.muted % self(text.inner)
            case Break():
                return self.line_break
        return self.plain(text)


def code_point(char: str) -> str:
    """What stands for a character that a font lacks."""
    return f"[U+{ord(char):04X}]"


def cut_in_the_middle(label: str, cells: int, spell: Callable[[str], str] = str) -> str:
    """Printable and at most so wide. Long labels such as paths often differ only at their ends."""
    shortened = (f"{label[:end]}…{label[-end:]}" for end in range(cells // 2, 0, -1))
    texts = map(printable, (label, *shortened))
    return next((text for text in texts if cell_len(spell(text)) <= cells), "…")
