"""Labelled one-line inputs."""

from collections.abc import Iterable
from typing import Any

from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Label, Select

from fbtool.errors import FbtoolError
from fbtool.text import shown


def field(label: str, control: Widget) -> Widget:
    labels = [Label(Content(label))] if label else []
    return HorizontalGroup(*labels, control, id=f"{control.id}-field", classes="field")


def entry(label: str, id: str, value: object = "") -> Widget:
    return field(label, Input(str(value), id=id, compact=True))


def choice(label: str, id: str, options: Iterable[tuple[str, Any]]) -> Widget:
    texts = [(Content(text), value) for text, value in options]
    return field(label, Select(texts, id=id, allow_blank=False, compact=True))


def parse_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise FbtoolError(f"{shown(text)} is not a number such as 2 or 0.5") from None
