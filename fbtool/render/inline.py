"""Running text for documents and figures: `fbtool.sentences`, with emphasis and line breaks.

A plain string is always text, so labels go in as they are.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from fbtool.sentences import Span, spans


@dataclass(frozen=True)
class Strong:
    text: Text


@dataclass(frozen=True)
class Muted:
    text: Text


@dataclass(frozen=True)
class Break:
    """A new line within a table's cell."""


Text = str | Strong | Muted | Break | tuple["Text", ...]


class Mark(Span):
    """The sign beside a result that is not peer-reviewed, or the note that explains such signs."""

    stand_in = ""
    """What is shown in its place where marks are left out."""


def unmarked(text: str) -> str:
    """The text without its marks, as the terminal shows it by default."""
    return "".join(span.stand_in if isinstance(span, Mark) else span for span in spans(text))


def stacked(lines: Iterable[Text]) -> Text:
    """One under another, leaving out what is empty."""
    return tuple(part for line in lines if line for part in (Break(), line))[1:]


def code_point(char: str) -> str:
    """What stands for a character that a font lacks."""
    return f"[U+{ord(char):04X}]"
