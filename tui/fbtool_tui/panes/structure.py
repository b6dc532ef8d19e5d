"""The Structure tab: the class and the numbers, each with its reason and its witness."""

from collections.abc import Iterable
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList

from fbtool.structure import reasons
from fbtool.structure.classes import Classification
from fbtool.structure.numbers import Number
from fbtool_tui import looks
from fbtool_tui.panes.base import Pane
from fbtool_tui.session import Change, Highlight
from fbtool_tui.widgets.base import titled
from fbtool_tui.widgets.summary import NUMBERS, number_value

_ENTRIES = ("class", *NUMBERS)


class StructurePane(Pane):
    PARTS = ("numbers",)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "next_node", "Next marked node"),
    ]

    def compose(self) -> ComposeResult:
        entries = [part for _ in _ENTRIES for part in (Content(), None)][:-1]
        yield titled(
            OptionList(*entries, id="numbers", markup=False), "Select a line to mark its nodes"
        )

    def update(self, change: Change) -> None:
        if Change.NUMBERS in change:
            options = self.query_one(OptionList)
            for place, name in enumerate(_ENTRIES):
                entry = self._class_entry() if name == "class" else self._number_entry(name)
                options.replace_option_prompt_at_index(place, entry)
            options.highlighted = options.highlighted or 0
            self._light()

    def _class_entry(self) -> Content:
        graph, found = self.session.graph, self.session.version.classification
        sentences = [*reasons.class_reasons(graph, found), reasons.bandit_pair_reason(graph, found)]
        name = self.session.version.regime.words
        heading = Content.styled(name, f"bold {looks.class_colour(found.graph_class)}")
        return looks.lines(heading, " ".join(filter(None, sentences)))

    def _number_entry(self, name: str) -> Content:
        version = self.session.version
        heading = Content.assemble(
            number_value(version, name), (f"  {reasons.NUMBER_NAMES[name]}", looks.MUTED)
        )
        if version.structure is None:
            return looks.lines(heading, Content.styled("still being computed", looks.MUTED))
        number = version.structure.numbers[name]
        entry = looks.lines(heading, reasons.number_reason(name, number))
        if number and not number.exact:
            advice = "The exact value is not proved. Press L to go on with no time limit."
            return looks.lines(entry, Content.styled(advice, "$warning"))
        return entry

    def action_next_node(self) -> None:
        if nodes := self.session.highlight.nodes:
            node = min(nodes, key=lambda node: (node <= self.session.cursor[0], node))
            self.session.move_cursor(node, node)

    @on(OptionList.OptionHighlighted)
    def _light(self) -> None:
        version = self.session.version
        name = _ENTRIES[self.query_one(OptionList).highlighted or 0]
        nodes: Iterable[int] = ()
        if name == "class":
            nodes = _class_witness(version.classification)
        elif number := version.structure and version.structure.numbers[name]:
            nodes = number.members.tolist() if isinstance(number, Number) else number.weights
        self.session.light(Highlight(frozenset(nodes)))


def _class_witness(found: Classification) -> Iterable[int]:
    for node in (found.unseen_node, found.revealing_action):
        if node is not None:
            return [node]
    return found.weak_pair or found.unrevealed_pair or found.uncompared_pair or ()
