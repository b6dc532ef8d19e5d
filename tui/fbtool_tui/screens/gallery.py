"""The gallery: the example graphs and the named families, each with a preview."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Footer, Input, OptionList

from fbtool.analysis import analyze
from fbtool.bounds.setting import parse_count
from fbtool.errors import FbtoolError
from fbtool.examples import example_paths
from fbtool.families import FAMILIES, generate
from fbtool.io import read_graph
from fbtool.text import shown
from fbtool_tui import looks
from fbtool_tui.document import MOST_SMALL_NODES, Origin, Version
from fbtool_tui.files import browse, open_graph
from fbtool_tui.jobs import PATIENCE, Job
from fbtool_tui.screens.dialogs import Picker, Rows
from fbtool_tui.session import Session
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.drawing import Drawing
from fbtool_tui.widgets.field import entry
from fbtool_tui.widgets.summary import rates_line, verdict_line

_FIRST_EXAMPLE = "reserve-prices"


@dataclass(frozen=True)
class Exhibit:
    name: str
    title: str
    story: str
    path: Path | None = None
    """An example's file. A family has none."""

    @property
    def comes_in_sizes(self) -> bool:
        return self.path is None and self.name != "apple-tasting"

    def build(self, size: int = 2) -> Origin:
        """An example comes without its path, so that saving never writes over it."""
        if self.path:
            return Origin.of(read_graph(str(self.path)))
        return Origin(f"{self.name}-{size}", generate(self.name, size))


def examples() -> list[Exhibit]:
    def described(path: Path) -> Exhibit:
        lines = path.read_text(encoding="utf-8").splitlines()
        comments = takewhile(lambda line: line.startswith("#"), lines)
        title, *story = (line.lstrip("# ") for line in comments)
        return Exhibit(path.stem, title, " ".join(story), path)

    return sorted(map(described, example_paths()), key=lambda one: one.name != _FIRST_EXAMPLE)


class Gallery(Picker[None]):
    """Opens the chosen graph in a job, since building it may be slow."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "move('select')", "Explore", priority=True),
        Binding("ctrl+o", "browse", "Open a file"),
        Binding("escape", "back", "Close"),
        Binding("ctrl+t", "app.switch_theme", "Theme"),
        Binding("f1", "app.help('gallery')", "Help"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Gallery", "")
        self.box.placeholder = "type to search"
        families = [
            Exhibit(name, f"The {name} family.", f"{family.description.capitalize()}.")
            for name, family in FAMILIES.items()
        ]
        self._groups = {"Examples": examples(), "Families": families}

    def compose(self) -> ComposeResult:
        question = "How hard is online learning on this feedback graph?"
        yield Passage(Content.assemble(("fbtool  ", "bold $primary"), question), id="banner")
        with Horizontal():
            yield titled(Vertical(self.box, self.choices, id="exhibits"), "Gallery")
            with titled(Vertical(id="preview"), "Preview"):
                yield Passage(id="story")
                yield entry("number of actions", "size", 5)
                yield Drawing()
                yield Passage(id="note")
        yield Footer(compact=True, show_command_palette=False)

    def matches(self, text: str) -> Rows:
        """Those with every word in their name or, if there are none, in their description."""

        def having(part: Callable[[Exhibit], str]) -> Rows:
            rows: Rows = []
            for heading, exhibits in self._groups.items():
                if found := [one for one in exhibits if all(w in part(one) for w in words)]:
                    rows.append((None, Content.styled(heading, "bold")))
                    rows += [(one, Content(f" {one.name}")) for one in found]
            return rows

        words = text.casefold().split()
        return having(lambda one: one.name) or having(
            lambda one: f"{one.name} {one.title} {one.story}".casefold()
        )

    def show_matches(self, rows: Rows) -> None:
        self.choices.fill(rows)
        self._preview()

    def _typed_size(self, exhibit: Exhibit) -> int:
        return parse_count(self.query_one("#size", Input).value) if exhibit.comes_in_sizes else 2

    @on(OptionList.OptionHighlighted)
    @on(Input.Changed, "#size")
    def _preview(self) -> None:
        exhibit, drawing, jobs = self.choices.item, self.query_one(Drawing), self.session.jobs
        story = self.query_one("#story", Passage)
        jobs.drop("preview")
        drawing.draw(None)
        self.query_one("#size-field").display = bool(exhibit and exhibit.comes_in_sizes)
        if exhibit is None:
            story.update(f"No graph mentions {shown(self.box.value)}.")
            self.remark("Esc clears the search.")
            return
        story.update(looks.lines(Content.styled(exhibit.title, "bold"), exhibit.story))
        try:
            size = self._typed_size(exhibit)
        except FbtoolError as error:
            self.complain(error)
            return
        self.remark("Enter builds it.")

        def work(job: Job) -> Version:
            version = Version(exhibit.build(size))
            version.structure = analyze(version.graph, budget=job.budget).structure
            return version

        def done(version: Version) -> None:
            drawing.draw(version)
            note = self.query_one("#note", Passage)
            verdict = verdict_line(version, max(note.size.width, 50))
            note.update(looks.lines(verdict, rates_line(version.regime.rates)))

        if size <= MOST_SMALL_NODES:
            jobs.start("preview", work, done, failed=self.complain, patience=PATIENCE)

    def on_screen_suspend(self) -> None:
        self.session.jobs.drop("preview")

    def choose(self, item: Exhibit) -> None:
        try:
            build = partial(item.build, self._typed_size(item))
        except FbtoolError as error:
            self.complain(error)
        else:
            self.action_answer(None)
            self.session.run(open_graph(self.session, build))

    def action_back(self) -> None:
        if self.box.value:
            self.box.clear()
        else:
            self.action_answer(None)

    def action_browse(self) -> None:
        self.action_answer(None)
        self.session.run(browse(self.session))
