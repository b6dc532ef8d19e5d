"""What the workspace asks of a pane."""

from textual.containers import Vertical

from fbtool_tui.session import Change
from fbtool_tui.widgets.base import View

TALL = 42
"""From this many rows, a pane shows its parts together."""


class Pane(Vertical, View):
    """Only the pane in view hears of changes; on coming back it is told that all has changed."""

    PARTS: tuple[str, ...] = ("matrix",)
    """The ids of the widgets that `v` turns to, each in turn. The first has the focus at first."""

    _graph_changes = -1

    def __init__(self, id: str) -> None:
        self.part = self.PARTS[0]
        super().__init__(id=id, classes=f"-{self.part}")

    def show(self, change: Change) -> None:
        if self._graph_changes != self.session.graph_changes:
            self._graph_changes = self.session.graph_changes
            for view in (*self.query(View), self):
                view.reset()
        self.update(change)

    def update(self, change: Change) -> None:
        """Catch up with the session."""

    def turn_to(self, part: str) -> None:
        """Focus a part. Where room is short, the stylesheet shows it in place of the others."""
        self.part = part
        self.update_classes({f"-{one}": one == part for one in self.PARTS})
        self.screen.set_focus(self.screen.query_one(f"#{part}"))

    def action_next_part(self) -> None:
        self.turn_to(self.PARTS[(self.PARTS.index(self.part) + 1) % len(self.PARTS)])
