"""`async def` tests run on a loop of their own, and drive the app through a `User`."""

import asyncio
import contextlib
import inspect
import time
from functools import partial
from pathlib import Path

import pytest
from textual import events, screen
from textual._compositor import Compositor
from textual.notifications import Notification
from textual.widgets import Footer

from fbtool import FeedbackGraph, read_graph
from fbtool.processes import Child
from fbtool_tui import remote
from fbtool_tui.app import FbtoolApp
from fbtool_tui.document import Origin
from fbtool_tui.screens import workspace

HANG_SECONDS = 240


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    asyncio.run(
        test(**{name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters})
    )
    return True


class User:
    """Presses keys, clicks, and reads the screen."""

    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    def reads(self, selector=None):
        """The text on the screen or in one widget, with frames, scroll bars and breaks blank."""
        top = self.app.screen
        region = (top.query_one(selector) if selector else top).region
        strips = top._compositor.render_strips()[region.y : region.bottom]
        text = " ".join(strip.crop(region.x, region.right).text for strip in strips)
        return " ".join(text.translate(dict.fromkeys(map(ord, "│▐▁▂▃▄▅▆▇"), " ")).split())

    async def scrolls_through(self, selector):
        """All the text of a widget, read a page at a time."""
        widget, pages = self.app.screen.query_one(selector), []
        for top in range(0, widget.virtual_size.height, max(widget.size.height - 4, 1)):
            widget.scroll_to(y=top, animate=False, immediate=True)
            await self.settle()
            pages.append(self.reads(selector))
        return " ".join(pages)

    @property
    def messages(self):
        return [notification.message for notification in self.app._notifications]

    async def until(self, condition):
        deadline = time.monotonic() + HANG_SECONDS
        while not condition():
            assert time.monotonic() < deadline, "\n".join(self.lines)
            await asyncio.sleep(0.01)
            await self.settle(wait=False)

    async def settle(self, wait=True):
        """Let messages, layouts and, unless told not to `wait`, jobs come to an end.

        This goes by the event loop's own list of what can run, and so never by the clock.
        """
        app, ready = self.app, asyncio.get_running_loop()._ready
        while app.is_running and not app._exit:
            if ready:
                await asyncio.sleep(0)
            elif wait and app.session.jobs.running:
                await self.until(lambda: not app.session.jobs.running)
            else:  # Do now what Textual's timers would do soon.
                app._check_resize()
                app.screen._on_timer_update()
                if not ready:
                    return

    async def press(self, *keys, wait=True):
        for key in keys:
            self.app.post_message(
                events.Key(key, key if len(key) == 1 else {"space": " "}.get(key))
            )
            await self.settle(wait)

    async def type(self, text, wait=True):
        """Replace the focused input's text."""
        await self.press("ctrl+shift+a", wait=wait)
        self.app.post_message(events.Paste(text))
        await self.settle(wait)

    async def click(self, text, within=None, right=0):
        """Click the first place that shows the text, or so many cells to its `right`."""
        region = self.app.screen.query_one(within).region if within else self.app.screen.region
        for y, line in enumerate(self.lines[region.y : region.bottom], region.y):
            if (x := line.find(text, region.x, region.right)) >= 0:
                await self.pilot.click(offset=(x + right, y))
                return await self.settle()
        raise AssertionError(f"{text} is not on the screen:\n" + "\n".join(self.lines))


@pytest.fixture(autouse=True)
def the_child_interprets(monkeypatch):
    """Each short game would have its learner compiled in the background, for minutes in all."""
    monkeypatch.setattr(remote, "Child", partial(Child, environment={"NUMBA_DISABLE_JIT": "1"}))


@pytest.fixture
def compiling_child(monkeypatch):
    """For long games: a child process as a user has it."""
    with contextlib.closing(Child(quiet=True)) as child:
        monkeypatch.setattr(remote, "_child", child)
        yield


@pytest.fixture
def elsewhere(tmp_path_factory):
    """For files that the child process reads. It keeps the working folder of an earlier test."""
    return tmp_path_factory.mktemp("elsewhere")


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Opens the app in an empty folder, on a path, a graph, a line of edges or the gallery."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workspace, "_SETTLING_SECONDS", 0)
    monkeypatch.setattr(Notification, "has_expired", False)
    # The screen is laid out when `User` waits, and painted when it reads, and not by a timer.
    monkeypatch.setattr(screen, "UPDATE_PERIOD", HANG_SECONDS)
    monkeypatch.setattr(Compositor, "render_update", lambda *_, **__: None)

    @contextlib.asynccontextmanager
    async def started(
        graph=None, size=(80, 24), wait=True, reading_options=None, footer=False, **options
    ):
        if not footer:  # Textual builds its keys anew at each change of focus, which is slow.
            monkeypatch.setattr(Footer, "compose", lambda _: ())
        if isinstance(graph, str):
            graph = FeedbackGraph.from_edges(edge.split(">") for edge in graph.split())
        if isinstance(graph, Path):
            reading = read_graph(graph, **reading_options or {})
            origin = Origin.of(reading, graph)
        else:
            origin = graph and Origin("example", graph)
        app = FbtoolApp(origin, **{"time_limit": HANG_SECONDS} | options)
        async with app.run_test(size=size) as pilot:
            user = User(app, pilot)
            await user.settle(wait)
            yield user
            assert not [message for message in user.messages if "bug in fbtool" in message]

    return started
