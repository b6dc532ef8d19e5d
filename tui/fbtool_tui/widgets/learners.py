"""The learners to play, ticked by the user."""

from textual.content import Content

from fbtool.sim import learner_names
from fbtool.sim.lineup import ALL
from fbtool_tui.widgets.choices import Choices

_RECOMMENDED = "recommended"


class Learners(Choices[str]):
    ticked: frozenset[str] = frozenset()
    """With none, `simulate` plays the learner that it recommends for its game."""

    def on_mount(self) -> None:
        self._names = [_RECOMMENDED, ALL, *learner_names()]
        self._list()

    def chosen(self) -> list[str] | None:
        return [name for name in self._names if name in self.ticked] or None

    def on_option_list_option_selected(self) -> None:
        """The first two rows each stand alone, and the others combine."""
        name = str(self.item)
        ticked = self.ticked & {name} if name in (_RECOMMENDED, ALL) else self.ticked - {ALL}
        self.ticked = (ticked ^ {name}) - {_RECOMMENDED}
        self._list()

    def _list(self) -> None:
        ticked = self.ticked or {_RECOMMENDED}
        rows = ((name, f"[{'x' if name in ticked else ' '}] {name}") for name in self._names)
        self.fill(((name, Content(row)) for name, row in rows), keep_place=True)
