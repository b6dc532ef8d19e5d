"""Labelled one-line inputs."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from textual.containers import HorizontalGroup
from textual.content import Content
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Input, Label, Select

from fbtool.bounds.setting import Column, Setting
from fbtool.errors import FbtoolError
from fbtool.text import shown


def field(label: str, control: Widget) -> Widget:
    labels = [Label(Content(label))] if label else []
    return HorizontalGroup(*labels, control, id=f"{control.id}-field", classes="field")


def entry(
    label: str, id: str, value: object = "", blank: str = "", offers: Iterable[str] = ()
) -> Widget:
    """`blank` says what an empty box stands for. The → key completes one of the `offers`."""
    suggester = SuggestFromList(offers)
    return field(label, Input(str(value), blank, id=id, compact=True, suggester=suggester))


def choice(label: str, id: str, options: Iterable[tuple[str, Any]]) -> Widget:
    texts = [(Content(text), value) for text, value in options]
    return field(label, Select(texts, id=id, allow_blank=False, compact=True))


def adversaries() -> list[tuple[str, str]]:
    """The options for a `choice` of adversary."""
    return [(column.words, column) for column in Column]


def fill_with_path(box: Input, path: Path) -> None:
    """Relative to the working folder if it lies there, with the file's name in view."""
    box.value = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    box.cursor_position = 0
    box.call_after_refresh(box.action_end)  # It can scroll only once it has its new length.


def typed_path(text: str) -> str | None:
    """With `~` as a shell reads it; None if nothing is typed."""
    return os.path.expanduser(text) or None  # noqa: PTH111 - Path's raises for an unknown user.


def range_text(setting: Setting) -> str:
    return ",".join(f"{end:.12g}" for end in setting.value_range)


def parse_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise FbtoolError(f"{shown(text)} is not a number such as 2 or 0.5") from None
