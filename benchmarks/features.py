"""Time each feature through the library, the command line and the app, on small and large inputs.

    python benchmarks/features.py [--cold] [--only TEXT ...] [--seed N]

It prints one table, of single runs in seconds. A dash means that the interface lacks the feature.

library       the call alone, in a process that has imported fbtool
command line  the whole process
app           without a terminal, from the key that starts the work until its result is shown;
              for an analysis, from the start of the app until the Bounds tab is complete
first run     with --cold, on the small inputs: the command with an empty cache of compiled code

The first three columns use your own cache, so run this twice on a new machine or after an edit.
"""

import argparse
import asyncio
import html
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import filelock
import numpy as np
from textual import events

import fbtool
from fbtool_tui.app import FbtoolApp
from fbtool_tui.document import Origin

HANG_SECONDS = 300


@dataclass
class Feature:
    name: str
    given: str
    """The input, in words."""
    library: Callable[[], object]
    command: list[object] | None = None
    app: Callable[[], float] | None = None


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def command_seconds(words, **environment):
    command = [sys.executable, "-m", "fbtool", *map(str, words)]
    start = time.perf_counter()
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} ended with {done.returncode}: {done.stderr}")
    return time.perf_counter() - start


def first_run_seconds(words):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        taken = command_seconds(words, NUMBA_CACHE_DIR=cache)
        wait_for_compilers(cache)
        return taken


def wait_for_compilers(cache):
    """Compiling may go on after a command. It holds a lock in the cache, and then the next."""
    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < 0.5:
        for path in Path(cache).rglob("*.lock"):
            try:
                filelock.FileLock(path, timeout=0).acquire().lock.release()
            except filelock.Timeout:
                quiet_since = time.monotonic()
        time.sleep(0.1)


class User:
    """Types at the app. The pilot's own `press` waits for an idle processor, which takes time."""

    def __init__(self, pilot):
        self.app, self.pilot = pilot.app, pilot

    def reads(self):
        """The text on the screen."""
        text = html.unescape(re.sub("<[^>]*>", "", self.app.export_screenshot()))
        return " ".join(text.split())

    async def press(self, *keys):
        for key in keys:
            self.app.post_message(events.Key(key, key if len(key) == 1 else None))
            await self.settle()

    async def type(self, text):
        await self.press("ctrl+shift+a")
        self.app.post_message(events.Paste(str(text)))
        await self.settle()

    async def tab_to(self, name):
        while getattr(self.app.focused, "id", None) != name:
            await self.press("tab")

    async def settle(self):
        """Wait for the app's jobs, each of which has a thread, and for the frame that follows."""
        calm = 0
        while calm < 3:
            await self.pilot.pause(0.005)
            is_working = any(job.name.startswith("fbtool ") for job in threading.enumerate())
            calm = 0 if is_working else calm + 1


def app_seconds(path, script, shows, *arguments):
    """`script` types, and returns when its timed part began. The screen then `shows` a word."""

    async def run():
        opened = time.perf_counter()
        app = FbtoolApp(Origin.of(fbtool.read_graph(path), path))
        async with app.run_test(size=(160, 48)) as pilot:
            await (user := User(pilot)).settle()
            start = await asyncio.wait_for(script(user, *arguments), HANG_SECONDS) or opened
            taken = time.perf_counter() - start
            if shows not in user.reads():
                sys.exit(f"after {script.__name__} on {path.name}, the app does not show {shows}")
            return taken

    return asyncio.run(run())


async def pressed(user, key):
    start = time.perf_counter()
    await user.press(key)
    return start


async def open_bounds(user):
    await user.press("4")


async def run_simulation(user, learner, boxes):
    await user.press("6")
    # The list starts on the recommended learner, which is ticked. Move that tick down.
    while re.findall(r"\[x\] ([\w-]+)", user.reads()) != [learner]:
        await user.press("space", "down", "space")
    for name, value in boxes.items():
        await user.tab_to(name)
        await user.type(value)
    return await pressed(user, "enter")


async def run_check(user):
    await user.press("6")
    return await pressed(user, "c")


async def plan_budget(user, budget):
    await user.press("3", "b")
    await user.type(budget)
    return await pressed(user, "enter")


async def evaluate_log(user, log):
    await user.press("E")
    await user.type(log)
    await user.press("enter")
    return await pressed(user, "enter")


def analysis(name, given, path):
    def library():
        return [bound.value for bound in fbtool.analyze(path).bounds]

    app = partial(app_seconds, path, open_bounds, "published")
    return Feature(name, given, library, ["analyze", path], app)


def simulation(name, given, path, learner, **game):
    flags = [word for option, value in game.items() for word in (f"--{option}", value)]
    return Feature(
        name,
        given,
        partial(fbtool.sim.simulate, path, learner, **game),
        ["simulate", path, "--learner", learner, *flags],
        partial(app_seconds, path, run_simulation, "Done.", learner, game),
    )


def sweep(family, horizon, name, values):
    """The app holds one graph, so it cannot vary a family."""
    listed = f"{name}={','.join(map(str, values))}"
    return Feature(
        f"sweep over {name}",
        f"{family}, {listed}, T = {horizon:,}",
        partial(fbtool.sim.simulate, family, horizon=horizon, sweep={name: values}),
        ["simulate", family, "-T", horizon, "--sweep", listed],
    )


def serve(path, means, rounds, log, rng):
    """Run an agent whose feedback is 47 decisions late. It is saved and loaded ten times."""
    agent = fbtool.learner(path, horizon=rounds, max_pending=48, log=log, seed=0)
    waiting = []
    for number in range(1, rounds + 1):
        waiting.append(agent.decide())
        while len(waiting) >= (48 if number < rounds else 1):
            oldest = waiting.pop(0)
            losses = {node: float(rng.random() < means[int(node)]) for node in oldest.sees}
            agent.observe(losses, decision=oldest.id)
        if number % (rounds // 10) == 0:
            agent.save(saved := log.with_suffix(".json"))
            agent = fbtool.load_learner(saved)


def features(folder, large, seed) -> Iterator[Feature]:
    rng = np.random.default_rng(seed)

    def graph_file(family, size, **options):
        path = folder / f"{len(list(folder.iterdir()))}-{family}.csv"
        fbtool.write_graph(fbtool.generate(family, size, seed=seed, **options), path)
        return path

    size, horizon, rounds = (100, 50_000, 30_000) if large else (8, 10**4, 2_000)
    graph = graph_file("looped-random", size, probability=2 / size)
    uncertain = graph_file("looped-random", size, probability=2 / size, edge_probability=0.3)
    means, table, log = (
        rng.uniform(0.2, 0.8, size).round(3),
        folder / "losses.csv",
        folder / "log.csv",
    )
    losses, header = rng.random((horizon // 5, size)) < means, ",".join(map(str, range(size)))
    np.savetxt(table, losses, "%d", ",", header=header, comments="")
    labelled_means = ",".join(f"{node}={mean}" for node, mean in enumerate(means))

    given = f"K = {size}, {rounds:,} decisions"
    agent = partial(serve, graph, means, rounds, log, rng)
    yield Feature("agent: late feedback, log, save and load", given, agent)
    if not log.exists():  # The row above was left out.
        agent()
    yield Feature(
        "evaluate",
        given,
        partial(fbtool.evaluate, graph, log),
        ["evaluate", graph, log],
        partial(app_seconds, graph, evaluate_log, "interval", log),
    )

    given = f"K = {size}, T = {horizon:,}"
    for learner in ("guarded", "robust"):
        yield simulation(f"simulate {learner}", given, graph, learner, horizon=horizon)
        rows = f"K = {size}, {len(losses):,} rows"
        yield simulation(f"simulate {learner} on a table", rows, graph, learner, losses=table)
    game = {"learner": "guarded", "horizon": horizon}
    yield simulation("simulate --delay 50", given, graph, **game, delay=50)
    yield simulation("simulate --means", given, graph, **game, means=labelled_means)
    yield simulation("simulate, uncertain edges", given, uncertain, **game)
    yield sweep("looped-random:8", horizon // 10, "K", [size // 4, size // 2, size])
    yield sweep(f"looped-random:{size // 2}", horizon // 10, "p", [0.03, 0.1, 0.3])

    yield Feature(
        "analyze --means",
        f"K = {size}",
        partial(fbtool.analyze, graph, means=labelled_means),
        ["analyze", graph, "--means", labelled_means],
    )
    many = 1000 if large else 20
    directed = graph_file("tournament", many // 4)
    yield analysis("analyze, bounds of a directed graph", f"tournament, K = {many // 4}", directed)
    faint = graph_file("power-law", many, edge_probability=0.3)
    yield analysis("analyze, uncertain edges", f"power law, K = {many:,}", faint)

    few, budget = (40, 20) if large else (4, 2)
    faint = graph_file("looped-random", few, probability=2 / few, edge_probability=0.3)
    yield Feature(
        "improve, uncertain edges",
        f"K = {few}, budget {budget}",
        partial(fbtool.improve, faint, budget=budget),
        ["improve", faint, "--budget", budget],
        partial(app_seconds, faint, plan_budget, "budget", budget),
    )
    checked = graph_file("looped-cycle", few := 12 if large else 3)
    yield Feature(
        "check",
        f"looped cycle, K = {few}",
        partial(fbtool.sim.check, checked),
        ["check", checked],
        partial(app_seconds, checked, run_check, "Done."),
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--cold", action="store_true", help="add the column `first run`")
    parser.add_argument("--only", nargs="+", default=[""], help="rows that hold one of these texts")
    parser.add_argument("--seed", type=int, default=0, help="for the generated inputs")
    options = parser.parse_args()
    columns = ["feature", "size", "library", "command line", "app", *["first run"] * options.cold]
    print(f"| {' | '.join(columns)} |\n|---|---|{'--:|' * (len(columns) - 2)}")
    fbtool.sim.simulate("bandit:2", horizon=10)  # The library's imports are not to be timed.
    for size in ("small", "large"):
        with tempfile.TemporaryDirectory() as folder:
            for feature in features(Path(folder), size == "large", options.seed):
                cells, command = [feature.name, f"{size}: {feature.given}"], feature.command
                if not any(text in " ".join(cells) for text in options.only):
                    continue
                times = [
                    seconds(feature.library),
                    command and command_seconds(command),
                    feature.app and feature.app(),
                ]
                cells += [f"{taken:.2f}" if taken else "–" for taken in times]
                if options.cold:
                    is_timed = command and size == "small"
                    cells.append(f"{first_run_seconds(command):.2f}" if is_timed else "")
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
