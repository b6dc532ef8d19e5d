"""Whole commands with an empty cache of compiled code, and again with a full one.

    python benchmarks/first_run.py DATA [--against COMMAND] [--only TEXT]

DATA holds the folder `real`, with a graph a file. COMMAND starts another fbtool, which is timed
in turn with this one on the first six rows. A first run should take at most three times a later
one, or 3 s more. Each time is the median of three trials, each with a cache of its own. A later run
begins when all compiling has ended.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FBTOOL = [sys.executable, "-m", "fbtool"]
FOUR_NODES = Path(__file__).resolve().parents[1] / "graphs" / "label-efficient.txt"
COMPARED_ROWS = 6
TRIALS = 3


def commands(data: Path, folder: Path) -> list[list[str]]:
    digraph = folder / "random-110.txt"
    digraph.write_bytes(
        subprocess.check_output([*FBTOOL, "generate", "random", "110", "-p", "0.1"])
    )
    named = [data / "real" / name for name in ("football.gml", "wiki-Vote.txt")]
    rest = sorted(set((data / "real").iterdir()) - set(named))
    return [
        *(["analyze", str(path)] for path in (digraph, *named)),
        ["simulate", str(FOUR_NODES)],
        ["simulate", str(FOUR_NODES), "--learner", "exp3g"],
        ["check", str(FOUR_NODES)],
        *(["analyze", str(path)] for path in rest),
    ]


def run(command: list[str], cache: str) -> tuple[float, bytes]:
    began = time.perf_counter()
    environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    return time.perf_counter() - began, done.stdout


def wait_for_compilers(cache: str) -> None:
    """A compiling process holds a lock in the cache, and takes the next one soon after."""
    import filelock

    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < 1:
        for path in Path(cache).rglob("*.lock"):
            try:
                filelock.FileLock(path, timeout=0).acquire().lock.release()
            except filelock.Timeout:
                quiet_since = time.monotonic()
        time.sleep(0.2)


def first_and_later(command: list[str]) -> tuple[float, float, bool]:
    """Seconds twice, and whether both runs printed the same."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        first, printed = run(command, cache)
        wait_for_compilers(cache)
        later, printed_later = run(command, cache)
        wait_for_compilers(cache)
    return first, later, printed == printed_later


def medians(trials: tuple[tuple[float, float, bool], ...]) -> tuple[float, float, bool]:
    firsts, laters, same = zip(*trials, strict=True)
    return statistics.median(firsts), statistics.median(laters), all(same)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--against", type=shlex.split, help="the command of another fbtool")
    parser.add_argument("--only", nargs="+", default=[""], help="rows whose name has this text")
    options = parser.parse_args()
    columns = ["command", "first", "later", "within the goal", "same output"]
    columns += ["other, first", "other, later"] if options.against else []
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    with tempfile.TemporaryDirectory() as folder:
        for place, command in enumerate(commands(options.data.resolve(), Path(folder))):
            name = " ".join([command[0], Path(command[1]).name, *command[2:]])
            if not any(text in name for text in options.only):
                continue
            compared = options.against and place < COMPARED_ROWS
            programs = [FBTOOL, options.against] if compared else [FBTOOL]
            trials = [[first_and_later(one + command) for one in programs] for _ in range(TRIALS)]
            (first, later, same), *others = map(medians, zip(*trials, strict=True))
            verdicts = (
                "yes" if met else "no" for met in (first <= max(3 * later, later + 3), same)
            )
            cells = [name, f"{first:.1f}", f"{later:.1f}", *verdicts]
            cells += [f"{seconds:.1f}" for other in others for seconds in other[:2]]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
