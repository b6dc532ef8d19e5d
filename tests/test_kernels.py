import gzip
import os
import signal
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from numba.core.cpu import CPUTargetOptions

from fbtool.budget import Budget
from fbtool.kernels import (
    COMPILING_NOTICE,
    Haste,
    cache,
    compiled,
    compiler,
    finish_compiling,
    is_loaded,
    kernel,
    kernel_with,
    order_ahead,
    orders,
    quickest,
    running,
)
from fbtool.kernels.binomial import numpy_binomial
from fbtool.kernels.variants import name_of, variant_for
from fbtool.learners.compilable import compilable

VALUES = np.arange(4)


@kernel_with(_nrt=False)
def total(values):
    result = 0
    for value in values:
        result += int(value)
    return result


@pytest.fixture
def restart(tmp_path, monkeypatch):
    """An empty cache, and a way to forget all that a new process would not know."""

    def forget():
        monkeypatch.setattr(running, "_process", running._Process())
        monkeypatch.setattr(orders, "_placed", {})

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    others = orders._workers.copy()
    for worker in others:  # They write to the cache that they were started with.
        monkeypatch.setattr(worker, "urgent", None)
    forget()
    yield forget
    for worker in set(orders._workers) - set(others):
        worker.urgent = None
        worker.stop()


@pytest.fixture
def no_processes(monkeypatch):
    def refuse(*arguments, **options):
        raise BlockingIOError("too many processes")

    monkeypatch.setattr(subprocess, "Popen", refuse)


def notices_from_total():
    notices = []
    assert compiled(total, Budget(announce=notices.append))(VALUES) == 6
    return notices


def test_another_process_compiles_once_for_threads_and_later_runs(restart, monkeypatch):
    monkeypatch.setattr(compiler, "compile_into", None)  # So the worker's shortcuts must work.
    assert notices_from_total() == [COMPILING_NOTICE]
    with ThreadPoolExecutor(4) as pool:
        arrays = (np.arange(4, dtype=kind) for kind in (np.int8, np.int8, np.int32, np.uint8))
        assert list(pool.map(compiled(total), arrays)) == [6] * 4
    restart()
    assert notices_from_total() == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:],
        lambda data: gzip.compress(b"whole, but no machine code"),
    ],
    ids=["empty", "cut", "one bit", "foreign"],
)
def test_a_damaged_cache_heals(restart, no_processes, monkeypatch, damage):
    notices_from_total()
    (entry,) = cache.folder().glob("*.gz")
    entry.write_bytes(damage(entry.read_bytes()))
    restart()
    notices_from_total()
    restart()
    monkeypatch.setattr(compiler, "compile_into", None)
    assert notices_from_total() == []


def test_code_for_one_type_is_never_used_for_another(restart, no_processes):
    @kernel
    def twice(value):
        return 2 * value

    assert [compiled(twice)(value) for value in (1, 1.75)] == [2, 3.5]


@pytest.mark.skipif(os.name != "posix", reason="needs owners and modes")
@pytest.mark.parametrize("exposure", ["writable", "another's"])
def test_an_entry_that_another_user_could_have_written_is_not_read(restart, monkeypatch, exposure):
    umask = os.umask(0)
    try:
        cache.write("entry", b"code")
    finally:
        os.umask(umask)
    assert cache.read("entry") == b"code"
    (entry,) = cache.folder().iterdir()
    if exposure == "writable":
        entry.chmod(0o664)
    elif os.geteuid() == 0:
        os.chown(entry, 4321, -1)
    else:
        monkeypatch.setattr(os, "geteuid", lambda: entry.stat().st_uid + 1)
    assert cache.read("entry") is None


def test_writing_an_entry_replaces_a_link_and_spares_its_target(restart, tmp_path):
    (tmp_path / "thesis").write_text("mine")
    cache.folder().mkdir(parents=True)
    (cache.folder() / "entry.gz").symlink_to(tmp_path / "thesis")
    cache.write("entry", b"code")
    assert (cache.read("entry"), (tmp_path / "thesis").read_bytes()) == (b"code", b"mine")


def test_code_that_is_ordered_ahead_is_what_the_call_needs(restart):
    order_ahead(total, Budget(), VALUES[:1])
    finish_compiling()
    restart()
    assert notices_from_total() == []


def test_a_cache_that_cannot_be_made_is_done_without(restart, monkeypatch, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    monkeypatch.setattr(compiler, "compile_into", None)
    assert notices_from_total() == [COMPILING_NOTICE]


def test_a_full_disk_loses_only_the_cache(restart, no_processes, monkeypatch):
    def fill(path, data):
        with path.open("wb") as file:
            file.write(data[:100])
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill)
    for _ in range(2):
        assert notices_from_total() == [COMPILING_NOTICE]
        restart()


def test_a_numba_without_the_private_flag_still_compiles(restart, no_processes, monkeypatch):
    @compilable
    class Box(NamedTuple):
        values: np.ndarray

        def last_without_the_flag(self):
            return self.values[-1]

    @kernel_with(_nrt=False)
    def unbox(box):
        return box.last_without_the_flag()

    monkeypatch.delattr(CPUTargetOptions.__mro__[1], "_nrt")
    assert compiled(unbox)(Box(VALUES)) == 3


def test_the_private_flag_still_turns_reference_counting_off(restart, no_processes):
    @kernel_with(_nrt=False)
    def tail(values):
        return values[1:]

    with pytest.raises(Exception, match="Only accept returning of array passed"):
        compiled(tail)(VALUES)


def test_a_kernel_is_interpreted_until_its_code_arrives(restart, monkeypatch):
    @kernel
    def double(value):
        return 2 * value

    order, hastes = orders.Order(), []
    monkeypatch.setattr(orders, "place", lambda _, __, haste: hastes.append(haste) or order)
    for work in 10, 600_000, 10:
        assert quickest(double, work, Budget())(3) == 6
    running._process.interpreted_seconds[double] += 0.5
    assert quickest(double, 2_000_000, Budget())(3) == 6
    assert hastes == [Haste.SPARE, Haste.SPARE, Haste.BUSY] and not is_loaded(double)
    order.set_result(None)
    assert quickest(double, 2_000_000, Budget())(3) == 6 and is_loaded(double)


SOURCE = """
from enum import IntEnum
from typing import NamedTuple
from fbtool.kernels import kernel
STEP, UNUSED = 1, 1
class Pair(NamedTuple):
    left: int
    right: int
    spare: int = 3
    def gap(self): return self.left - self.right
class Side(IntEnum):
    LEFT = 5
@kernel
def callee(value): return value + STEP
@kernel
def bystander(value): return value + UNUSED
@kernel
def entry(pair): return callee(pair.gap()) + Pair(0, 0).spare + Side.LEFT
"""


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("= 1, 1", "= 2, 1", True),
        ("= 1, 1", "= 1.0, 1", True),
        ("value + STEP", "value - STEP", True),
        ("left - self", "left + self", True),
        ("left: int\n    right: int", "right: int\n    left: int", True),
        ("spare: int = 3", "spare: int = 4", True),
        ("LEFT = 5", "LEFT = 6", True),
        ("= 1, 1", "= 1, 2", False),
        ("value + UNUSED", "value - UNUSED", False),
        ("STEP, UNUSED", "# A comment that moves every line.\nSTEP, UNUSED", False),
    ],
)
def test_an_edit_empties_the_cache_only_if_the_kernel_can_reach_it(old, new, matters):
    def name(source):
        module = {"__name__": "edited"}
        exec(source, module)
        return name_of(variant_for(module["entry"], (module["Pair"](1, 2),)))

    assert (name(SOURCE) != name(SOURCE.replace(old, new))) == matters


class Counted(NamedTuple):
    values: np.ndarray


def test_each_kind_of_array_has_its_own_code():
    frozen = np.broadcast_to(VALUES, 4)
    kinds = VALUES, VALUES[::2], VALUES.astype(float), VALUES[None], frozen, Counted(VALUES)
    assert len({name_of(variant_for(total, (kind,))) for kind in kinds}) == len(kinds)


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGKILL])
def test_compiling_outlives_only_a_process_that_ends_well(tmp_path, ending):
    (tmp_path / "loops.py").write_text(SOURCE)
    script = f"""
        import os, subprocess, functools, loops
        from fbtool.budget import Budget
        from fbtool.kernels import order_ahead
        # The worker inherits this copy of the output, so reading to its end waits for the worker.
        subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[os.dup(1)])
        order_ahead(loops.callee, Budget(announce=print), 1)
        print(loops.callee(1), flush=True)
        {f"os.kill(os.getpid(), {int(ending)})" if ending else ""}
    """
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)],
        cwd=tmp_path,
        env={**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.stdout.splitlines() == [COMPILING_NOTICE, "2"] + [orders.BACKGROUND_NOTICE] * (
        not ending
    )
    assert len(list(tmp_path.rglob("*.gz"))) == (0 if ending else 1)


@kernel
def draw_binomials(trials, chances, counts, rng):
    for place in range(len(counts)):
        counts[place] = numpy_binomial(trials[place], chances[place], rng)


def test_compiled_binomials_are_numpy_s_own():
    trials, chances = np.meshgrid([0, 1, 500, 10**6, 10**15], [0, 1e-9, 0.01, 0.5, 0.97, 1])
    trials, chances = np.tile(trials.ravel(), 50), np.tile(chances.ravel(), 50)
    counts, ours, theirs = np.zeros_like(trials), np.random.default_rng(1), np.random.default_rng(1)
    compiled(draw_binomials)(trials, chances, counts, ours)
    assert counts.tolist() == theirs.binomial(trials, chances).tolist()
    assert ours.random() == theirs.random()


@kernel
def draw_each_kind(rng):
    return rng.random(), rng.standard_normal(), rng.random(dtype=np.float32)


@pytest.mark.parametrize("bits", [np.random.SFC64, np.random.MT19937])
def test_compiled_code_draws_doubles_words_and_half_words_as_numpy_does(bits):
    ours, theirs = np.random.Generator(bits(1)), np.random.Generator(bits(1))
    for _ in range(3):
        assert compiled(draw_each_kind)(ours) == draw_each_kind(theirs)


def test_an_urgent_order_also_serves_a_call_that_could_do_without(restart, monkeypatch):
    monkeypatch.setattr(cache, "read", lambda name: None)  # As if it could not be written.
    order_ahead(total, Budget(), VALUES).result()
    assert quickest(total, 600_000, Budget())(VALUES) == 6
    assert is_loaded(total) and len(orders._placed) == 1


def test_a_wait_for_the_compiler_is_spent_on_imports(restart, monkeypatch):
    monkeypatch.setattr(running, "_needed_later", [])
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    running.import_while_waiting("colorsys")
    assert notices_from_total() == [COMPILING_NOTICE] and "colorsys" in sys.modules


def test_a_paused_budget_loses_no_time(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    budget = Budget(10)
    half = budget.share(0.5)
    with half.paused():
        now[0] += 100
    now[0] += 3
    assert (budget.remaining, half.remaining) == (7, 2)
    budget.cancel()
    assert half.expired
