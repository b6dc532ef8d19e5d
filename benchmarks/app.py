"""The app's latencies as a user meets them: bytes in at a pseudo-terminal, to text out of it.

    python benchmarks/app.py [LARGE_GRAPH] [--size 160x48] [--repeats 30] [--cold]

With --cold each process starts with an empty numba cache, so keys are timed while it compiles.
It needs a POSIX system. The exit status is 1 if a target is missed.
"""

import argparse
import codecs
import os
import pty
import re
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import fbtool
from fbtool.bounds.setting import Column
from fbtool.render.inline import unmarked
from fbtool.render.words import most_regret
from fbtool.text import shown

DOWN, UP, ESCAPE, QUIT = "\x1b[B", "\x1b[A", "\x1b", "\x11"
CLICK_ON_MATRIX = "\x1b[<0;2;6M\x1b[<0;2;6m"
CONTROL_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
PATIENCE = 120
TAB_SIGNS = {
    "Structure": "independence number",
    "What if": "With these edges",
    "Bounds": "From published results",
    "Subgraphs": "preserves observability",
    "Simulate": "[x] recommended",
}

Row = tuple[str, list[float], float]
"""What was timed, each timing, and the target, in seconds."""


class Terminal:
    def __init__(self, arguments: list[str], size: tuple[int, int], cache: Path | None) -> None:
        self._side, other_side = pty.openpty()
        termios.tcsetwinsize(other_side, size[::-1])
        environment = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        environment |= {"COLUMNS": str(size[0]), "LINES": str(size[1])}
        environment |= {"NUMBA_CACHE_DIR": str(cache)} if cache else {}
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._output, self._since = "", time.perf_counter()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "fbtool", "tui", *arguments],
            **dict.fromkeys(("stdin", "stdout", "stderr"), other_side),
            env=environment,
            start_new_session=True,
        )
        os.close(other_side)

    def _read(self, seconds: float) -> None:
        if select.select([self._side], [], [], seconds)[0]:
            try:
                self._output += self._decode(os.read(self._side, 2**16))
            except OSError:  # The app has closed its side.
                time.sleep(0.001)

    def press(self, keys: str) -> "Terminal":
        self._output, self._since = "", time.perf_counter()
        os.write(self._side, keys.encode())
        return self

    def until(self, *texts: str) -> float:
        """Seconds from the last key, or from the start, until all the texts have been drawn."""
        while True:
            now, drawn = time.perf_counter(), CONTROL_SEQUENCE.sub("", self._output)
            if all(text in drawn for text in texts):
                return now - self._since
            if now - self._since > PATIENCE or self.process.poll() is not None:
                raise SystemExit(f"the app never showed {texts}; it last drew:\n{drawn[-2000:]}")
            self._read(1)

    def rest(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self._read(left)

    def quit(self) -> float:
        self.press(QUIT)
        while self.process.poll() is None and time.perf_counter() - self._since < PATIENCE:
            self._read(0.002)
        return time.perf_counter() - self._since

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._side)


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self._options, self._folder, self._repeats = options, folder, options.repeats

    @contextmanager
    def app(self, *arguments: object) -> Iterator[Terminal]:
        cache = Path(tempfile.mkdtemp(dir=self._folder)) if self._options.cold else None
        terminal = Terminal(list(map(str, arguments)), self._options.size, cache)
        try:
            yield terminal
        finally:
            terminal.close()

    def file_of(self, graph: fbtool.FeedbackGraph) -> Path:
        path = self._folder / f"graph-{graph.node_count}.txt"
        fbtool.write_graph(graph, path)
        return path

    def first_paint(self) -> Iterator[Row]:
        small = self.file_of(fbtool.generate("looped-random", 30))
        for name, arguments, sign in (("gallery", [], "Preview"), ("K = 30", [small], "Row sees")):
            timings = []
            for _ in range(max(self._repeats // 6, 1)):
                with self.app(*arguments) as terminal:
                    timings.append(terminal.until(sign, "α = ", "δ = "))
            yield f"first paint with α and δ, {name}", timings, 1.0

    def edits(self) -> Iterator[Row]:
        """Toggling node 0's self-loop changes the class, δ, the lit row and the bounds."""
        for size in (5, 30):
            looped = fbtool.generate("looped-random", size)
            if not looped.has_edge(1, 0):
                looped = looped.toggled(1, 0)
            states = [fbtool.analyze(graph) for graph in (looped.toggled(0, 0), looped)]
            width, height = self._options.size
            has_table = width >= 124 and height >= 42
            expected = [
                [f" {state.graph_class}    α = {state.alpha}   δ = {state.delta}"]
                + [state.bounds.recommended(Column.OBLIVIOUS).status]
                + has_table
                * [
                    f"▸ {state.graph_class}",
                    f"at most       {unmarked(most_regret(state, Column.OBLIVIOUS))}",
                ]
                for state in states
            ]
            with self.app(self.file_of(looped)) as terminal:
                terminal.until(*expected[1])
                terminal.rest(2)
                timings = []
                for step in range(self._repeats):
                    timings.append(terminal.press(" ").until(*expected[step % 2]))
                    terminal.rest(0.2)
            yield (
                f"edit to class, numbers, advice{', table' * has_table}, K = {size}",
                timings,
                0.05,
            )

    def tabs(self) -> Iterator[Row]:
        """Each tab's first opening, until its answer shows; then a plan applied and undone."""
        path = self.file_of(fbtool.generate("cycle", 5))
        timings: dict[str, list[float]] = {name: [] for name in (*TAB_SIGNS, "apply", "undo")}
        for _ in range(max(self._repeats // 10, 1)):
            with self.app(path) as terminal:
                terminal.until("Recommended learner")
                terminal.rest(3)
                for key, (name, sign) in enumerate(TAB_SIGNS.items(), 2):
                    timings[name].append(terminal.press(str(key)).until(sign))
                    terminal.rest(0.5)
                terminal.press("3").until(TAB_SIGNS["What if"])
                for name, key, sign in (("apply", "\r", "δ = 0"), ("undo", "u", "δ = 5")) * 3:
                    terminal.rest(0.5)
                    timings[name].append(terminal.press(key).until(sign))
                    terminal.until(TAB_SIGNS["What if"])
        for name in TAB_SIGNS:
            yield f"first opening of {name}", timings[name], 0.25
        yield "apply or undo a plan", timings["apply"] + timings["undo"], 0.05

    def keys(self, terminal: Terminal, graph: fbtool.FeedbackGraph) -> list[float]:
        """Walk down the first column, and wait each time for the line that names the new cell."""
        timings, row = [], 0
        for step in range(self._repeats * 3):
            forward = step // (graph.node_count - 1) % 2 == 0
            row += 1 if forward else -1
            named = f" {shown(graph.label(row))} → {shown(graph.label(0))} "
            timings.append(terminal.press(DOWN if forward else UP).until(named))
            terminal.rest(0.08)
        return timings

    def large_file(self) -> Iterator[Row]:
        if path := self._options.graph:
            graph = fbtool.read_graph(path).graph
            with self.app(path) as terminal:
                yield f"first paint, {path.name}", [terminal.until("Row sees column")], 1.0
                yield f"keys, {path.name}", self.keys(terminal, graph), 0.1
                yield f"quit, {path.name}", [terminal.quit()], 0.5

    def solver(self) -> Iterator[Row]:
        hard = fbtool.generate("random", 600, probability=0.03)
        with self.app(self.file_of(hard), "--time-limit", 3600) as terminal:
            terminal.until("Solving")
            yield "keys while solving", self.keys(terminal, hard), 0.1
            yield "cancel the solver", [terminal.press(ESCAPE).until("press L")], 0.5
            terminal.press("L").until("Solving")
            terminal.rest(1)
            yield "quit while solving", [terminal.quit()], 0.5

    def simulation(self) -> Iterator[Row]:
        graph = fbtool.generate("loopy-star", 30)
        with self.app(self.file_of(graph), "-T", "1e10") as terminal:
            terminal.until("δ = ")
            terminal.press("6").until(TAB_SIGNS["Simulate"])
            terminal.press("r").until("Simulating")
            terminal.press(CLICK_ON_MATRIX if self._options.size[0] >= 180 else "1").rest(0.3)
            yield "keys while simulating", self.keys(terminal, graph), 0.1
            terminal.press("6").rest(0.5)
            yield "cancel the simulation", [terminal.press(ESCAPE).until("Stopped early")], 0.5
            terminal.press("c").until("Checking")
            terminal.rest(1)
            yield "quit while checking", [terminal.quit()], 0.5


def main() -> int:
    parts = ("first_paint", "edits", "tabs", "large_file", "solver", "simulation")
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("graph", nargs="?", type=Path, help="a large graph, such as wiki-Vote")
    parser.add_argument("--size", default="160x48", type=lambda s: tuple(map(int, s.split("x"))))
    parser.add_argument("--repeats", default=30, type=int)
    parser.add_argument("--cold", action="store_true", help="start with an empty numba cache")
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    print("| what | times | median, ms | worst, ms | target, ms | met |\n|---|--:|--:|--:|--:|---|")
    all_met = True
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, Path(folder))
        for part in options.only or parts:
            for name, timings, target in getattr(bench, part)():
                within = sum(timing <= target for timing in timings)
                all_met &= within == len(timings)
                figures = (statistics.median(timings), max(timings), target)
                cells = [name, len(timings), *(f"{1000 * figure:.0f}" for figure in figures)]
                met = "yes" if within == len(timings) else f"{within} of {len(timings)}"
                print("|", " | ".join(map(str, [*cells, met])), "|", flush=True)
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
