"""The two themes, and the marks and colours that mean the same in every pane."""

from rich.cells import cell_len, set_cell_size
from textual.content import Content
from textual.theme import Theme

from fbtool.bounds.rates import Regime
from fbtool.structure.classes import GraphClass
from fbtool.structure.observability import Observability
from fbtool.text import printable
from fbtool_tui.document import Version

DARK = Theme(
    "fbtool-dark",
    primary="#6ea8fe",
    secondary="#8a93a6",
    accent="#d79bf2",
    success="#62d29a",
    warning="#f0b955",
    error="#ff7b7b",
    foreground="#dfe3ec",
    background="#14171f",
    surface="#1c202b",
    panel="#272c3a",
    variables={"footer-key-foreground": "#6ea8fe", "block-cursor-foreground": "#14171f"},
)
LIGHT = Theme(
    "fbtool-light",
    primary="#1d5fc4",
    secondary="#626b7d",
    accent="#8b35b5",
    success="#12744a",
    warning="#9a5b00",
    error="#c02b2b",
    foreground="#1f2430",
    background="#fbfbf9",
    surface="#f0f1f3",
    panel="#e0e3e9",
    dark=False,
    variables={"footer-key-foreground": "#1d5fc4", "block-cursor-foreground": "#fbfbf9"},
)

Run = tuple[str, str]
"""Text and its style."""

MUTED = "$secondary"
CURSOR = "bold $background on $primary"
WITNESS = "bold $background on $accent"
WITNESS_MARK = "▸"
TO_ADD = "+"
SELF_LOOP = "↺"

OBSERVABILITY = {
    Observability.STRONG: ("●", "$success"),
    Observability.WEAK: ("◐", "$warning"),
    Observability.UNOBSERVABLE: ("○", "$error"),
}


def node_mark(version: Version, node: int) -> Run:
    """The sign and the colour of a node's observability."""
    return OBSERVABILITY[Observability(version.classification.observability[node])]


def class_colour(graph_class: GraphClass) -> str:
    if graph_class == GraphClass.UNOBSERVABLE:
        return "$error"
    return "$warning" if graph_class.is_weak else "$success"


def regime_letter(regime: Regime) -> str:
    """A for revealing-action, and else the initial."""
    return "A" if regime.graph_class == GraphClass.REVEALING_ACTION else str(regime)[0].upper()


def cut(text: str, width: int) -> str:
    """Users' text made printable, and at most `width` cells wide."""
    text = printable(text[: 4 * width + 4])
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, max(width - 1, 0)).rstrip() + "…"


def fitting(width: int, *wordings: Content) -> Content:
    """The first wording that fits on a line, or else the last."""
    return next((one for one in wordings if one.cell_length <= width), wordings[-1])


def lines(*parts: Content | str) -> Content:
    """One part a line. A string is text, never markup."""
    return Content("\n").join(Content(part) if isinstance(part, str) else part for part in parts)
