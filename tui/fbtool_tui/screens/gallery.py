"""The gallery: the example graphs and the named families, each with a preview."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, HorizontalGroup, Vertical
from textual.content import Content
from textual.widgets import Footer, Input, OptionList
from textual.widgets.option_list import Option

from fbtool.analysis import analyze
from fbtool.bounds.setting import parse_count
from fbtool.errors import FbtoolError
from fbtool.examples import example_paths
from fbtool.families import DEFAULTS, FAMILIES, generate
from fbtool.io import read_graph
from fbtool.text import shown
from fbtool_tui import looks
from fbtool_tui.document import MOST_SMALL_NODES, Origin, Version
from fbtool_tui.jobs import Job
from fbtool_tui.screens.dialogs import Dialog
from fbtool_tui.session import PATIENCE, Session
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.drawing import Picture
from fbtool_tui.widgets.field import entry, parse_number
from fbtool_tui.widgets.summary import rates_line, verdict_line

Maker = Callable[[], Origin]

_FIRST_EXAMPLE = "reserve-prices"
_LABELS = {"size": "K", "probability": "p", "cliques": "cliques", "seed": "seed"}


@dataclass(frozen=True)
class Exhibit:
    name: str
    title: str
    story: str
    path: Path | None = None
    """An example's file. A family has none."""

    def mentions(self, words: list[str]) -> bool:
        text = f"{self.name} {self.title} {self.story}".casefold()
        return all(word in text for word in words)


def examples() -> list[Exhibit]:
    def described(path: Path) -> Exhibit:
        lines = path.read_text(encoding="utf-8").splitlines()
        comments = takewhile(lambda line: line.startswith("#"), lines)
        title, *story = (line.lstrip("# ") for line in comments)
        return Exhibit(path.stem, title, " ".join(story), path)

    return sorted(map(described, example_paths()), key=lambda one: one.name != _FIRST_EXAMPLE)


def example(exhibit: Exhibit) -> Origin:
    """Without its path, so that saving never writes over the example itself."""
    return Origin.of(read_graph(str(exhibit.path)))


class Gallery(Dialog[Maker]):
    """Answers with a function that builds the chosen graph, which may be slow."""

    AUTO_FOCUS = "OptionList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Explore", priority=True),
        Binding("ctrl+o", "browse", "Open a file"),
        Binding("escape", "back", "Close"),
        Binding("ctrl+t", "app.switch_theme", "Theme"),
        Binding("f1", "app.help('gallery')", "Help"),
    ]

    def __init__(self, session: Session, browse: Callable[[], object]) -> None:
        super().__init__()
        self._jobs, self._browse = session.jobs, browse
        self._search = ""
        self._listed: list[Exhibit | None] = []
        self._examples = examples()
        self._families = [
            Exhibit(name, f"The {name} family.", f"{family.description.capitalize()}.")
            for name, family in FAMILIES.items()
        ]

    def compose(self) -> ComposeResult:
        yield Passage(
            Content.assemble(
                ("fbtool  ", "bold $primary"), "How hard is online learning on this feedback graph?"
            ),
            id="banner",
        )
        with Horizontal():
            yield titled(OptionList(markup=False), "Gallery")
            with titled(Vertical(id="preview"), "Preview"):
                yield Passage(id="story")
                with HorizontalGroup(classes="controls"):
                    for name, label in _LABELS.items():
                        yield entry(label, name, DEFAULTS.get(name, 5))
                yield Picture()
                yield Passage(id="note")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._list("")

    def on_key(self, event: events.Key) -> None:
        if isinstance(self.focused, OptionList) and (
            event.is_printable or event.key == "backspace"
        ):
            event.stop()
            typed = self._search + str(event.character)
            self._list(typed if event.is_printable else self._search[:-1])

    def _list(self, search: str) -> None:
        """List what mentions every word, and select the first whose name has them."""
        self._search, self._listed, words = search, [], search.casefold().split()
        options = []
        for heading, exhibits in (("Examples", self._examples), ("Families", self._families)):
            if found := [one for one in exhibits if one.mentions(words)]:
                options.append(Option(Content.styled(heading, "bold"), disabled=True))
                options += [Option(f" {one.name}") for one in found]
                self._listed += [None, *found]
        named = (
            (not all(word in one.name for word in words), place)
            for place, one in enumerate(self._listed)
            if one
        )
        listing = self.query_one(OptionList).set_options(options)
        listing.highlighted = min(named)[1] if options else None
        listing.border_subtitle = Content(f"{search[-15:]}▏" if search else "type to search")
        self.preview()

    def on_unmount(self) -> None:
        self._jobs.drop("preview")

    @property
    def _exhibit(self) -> Exhibit | None:
        place = self.query_one(OptionList).highlighted
        return None if place is None else self._listed[place]

    def _request(self, exhibit: Exhibit) -> dict[str, Any]:
        """The family's size and options as typed, with the inputs that it has no use for hidden."""
        request = {}
        used = () if exhibit.path else ("size", *FAMILIES[exhibit.name].options)
        self.query_one(".controls").display = bool(used)
        for box, group in zip(self.query(Input), self.query(".field"), strict=True):
            fixed = exhibit.name == "apple-tasting"
            group.display = box.id in used and not fixed
            if box.id in used:
                parse = parse_number if box.id == "probability" else parse_count
                request[str(box.id)] = 2 if fixed else parse(box.value)
        return request

    def _maker(self, exhibit: Exhibit) -> Maker:
        request = self._request(exhibit)
        if exhibit.path:
            return partial(example, exhibit)
        name = f"{exhibit.name}-{request['size']}"
        return lambda: Origin(name, generate(exhibit.name, **request))

    @on(OptionList.OptionHighlighted)
    @on(Input.Changed)
    def preview(self) -> None:
        exhibit, picture = self._exhibit, self.query_one(Picture)
        note = self.query_one("#note", Passage)
        story = self.query_one("#story", Passage)
        self._jobs.drop("preview")
        picture.draw(None)
        if exhibit is None:
            self.query_one(".controls").display = False
            story.say(f"No graph mentions {shown(self._search)}.")
            note.say(Content.styled("Esc clears the search.", looks.MUTED))
            return
        story.say(looks.lines(Content.styled(exhibit.title, "bold"), exhibit.story))
        try:
            make, size = self._maker(exhibit), self._request(exhibit).get("size", 0)
        except FbtoolError as error:
            self.complain(str(error))
            return
        note.say(Content.styled("Enter builds it.", looks.MUTED))

        def work(job: Job) -> Version:
            version = Version(make())
            version.structure = analyze(version.graph, budget=job.budget).structure
            return version

        def done(version: Version) -> None:
            picture.draw(version)
            width, rates = max(note.size.width, 50), rates_line(version.rates)
            note.say(looks.lines(verdict_line(version, width), rates))

        if size <= MOST_SMALL_NODES:
            self._jobs.start("preview", work, done, failed=self.complain, patience=PATIENCE)

    @on(OptionList.OptionSelected)
    def action_choose(self) -> None:
        try:
            if self._exhibit:
                self.action_answer(self._maker(self._exhibit))
        except FbtoolError as error:
            self.complain(str(error))

    def action_back(self) -> None:
        if self._search:
            self._list("")
        else:
            self.action_answer(None)

    def action_browse(self) -> None:
        self.action_answer(None)
        self._browse()
