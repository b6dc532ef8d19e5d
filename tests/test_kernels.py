import ast
import errno
import gzip
import itertools
import os
import pickle
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from numba.core import event

from fbtool.budget import Budget
from fbtool.kernels import (
    BoundKernel,
    cache,
    compiled,
    finish_compiling,
    is_loaded,
    kernel,
    order_ahead,
    orders,
    quickest,
    running,
)
from fbtool.kernels.orders import COMPILING_NOTICE
from fbtool.kernels.variants import name_of, variant_for
from fbtool.learners.compilable import compilable

VALUES = np.arange(4)


@kernel
def total(values):
    result = 0
    for value in values:
        result += int(value)
    return result


@pytest.fixture(autouse=True)
def waiting_is_not_announced():
    """This replaces the fixture of that name in `conftest`, since the notices are tested here."""


@pytest.fixture
def restart(tmp_path, monkeypatch):
    """An empty cache, and a way to forget all that a new process would not know."""

    def forget():
        monkeypatch.setattr(running, "_process", running._Process())
        monkeypatch.setattr(orders, "_placed", {})

    finish_compiling()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    # Earlier children write to the cache that they were started with.
    monkeypatch.setattr(orders, "_children", {})
    forget()
    yield forget
    finish_compiling()
    for child in orders._children:
        child.close()


@pytest.fixture
def compiled_here():
    """Collects the functions that numba compiles in this process."""
    with event.install_recorder("numba:compile") as recorder:
        yield recorder.buffer


@pytest.fixture
def no_processes(monkeypatch):
    def refuse(*arguments, **options):
        raise BlockingIOError("too many processes")

    monkeypatch.setattr(subprocess, "Popen", refuse)


def notices_from_total():
    notices = []
    assert compiled(total, Budget(announce=notices.append))(VALUES) == 6
    return notices


def test_another_process_compiles_once_for_threads_and_later_runs(restart, compiled_here):
    assert notices_from_total() == [COMPILING_NOTICE]
    with ThreadPoolExecutor(4) as pool:
        arrays = (np.arange(4, dtype=kind) for kind in (np.int8, np.int8, np.int32, np.uint8))
        assert list(pool.map(compiled(total), arrays)) == [6] * 4
    restart()
    assert notices_from_total() == [] and not compiled_here


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:],
        lambda data: gzip.compress(b"whole, but no machine code"),
        lambda data: gzip.compress(
            pickle.dumps(dict.fromkeys(pickle.loads(gzip.decompress(data)), b"nor is this"))
        ),
    ],
    ids=["empty", "cut", "one bit", "foreign", "foreign files"],
)
def test_a_damaged_cache_heals(restart, no_processes, compiled_here, damage):
    notices_from_total()
    (entry,) = cache.folder().glob("*.gz")
    entry.write_bytes(damage(entry.read_bytes()))
    restart()
    notices_from_total()
    restart()
    compiled_here.clear()
    assert notices_from_total() == [] and not compiled_here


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


def test_a_cache_that_cannot_be_made_is_done_without(restart, compiled_here, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert notices_from_total() == [COMPILING_NOTICE] and not compiled_here


def test_a_full_disk_loses_only_the_cache(restart, no_processes, monkeypatch):
    def fill(path, data):
        with path.open("wb") as file:
            file.write(data[:100])
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill)
    for _ in range(2):
        assert notices_from_total() == [COMPILING_NOTICE]
        restart()


def test_without_a_temporary_folder_code_is_compiled_and_not_kept(
    restart, no_processes, monkeypatch, tmp_path
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    assert notices_from_total() == [COMPILING_NOTICE] and is_loaded(total)


def test_without_flock_a_lock_file_left_behind_holds_nobody_up(restart, monkeypatch):
    def unsupported(*arguments):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", unsupported)
    with cache.claim("entry"), cache.claim("entry"):
        cache.write("entry", b"code")
    assert cache.read("entry") == b"code"


def test_only_the_public_modules_of_numba_are_imported():
    imported = set()
    for source in Path(cache.__file__).parents[1].rglob("*.py"):
        if "numba" in (text := source.read_text(encoding="utf-8")):
            for node in ast.walk(ast.parse(text)):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    module = getattr(node, "module", None)
                    imported |= {module or alias.name for alias in node.names}
    assert {name for name in imported if name.startswith("numba")} == {"numba", "numba.extending"}


@compilable
class Tally(NamedTuple):
    sums: np.ndarray
    calls: np.ndarray

    def add_to_tally(self, rng):
        self.calls[0] += 1
        row = self.sums[self.calls[0] % 2]
        row[1:][0] += rng.random()


@kernel
def count_call(tally, fails, rng):
    if fails[0]:
        raise ValueError("asked to fail")
    tally.add_to_tally(rng)
    return tally.calls[0]


def test_a_field_may_share_its_name_with_another_class_s_method(restart, no_processes):
    class Other(NamedTuple):
        add_to_tally: np.ndarray

    @kernel
    def last(other):
        return other.add_to_tally[-1]

    assert compiled(last)(Other(VALUES)) == 3


def new_tally():
    return Tally(np.zeros((2, 2)), np.zeros(1, int)), np.zeros(1, int), np.random.default_rng(1)


def test_a_kernel_counts_no_references_and_leaks_none(restart, no_processes):
    arguments = new_tally()
    parts = *arguments[0], *arguments[1:]
    with event.install_recorder("numba:compile") as recorder:
        compiled(count_call)(*arguments)
    dispatchers = {one.data["dispatcher"] for _, one in recorder.buffer}
    (method,) = (one for one in dispatchers if one.py_func is Tally.add_to_tally)
    assert "NRT_" not in "".join(method.inspect_llvm().values())
    before = [sys.getrefcount(part) for part in parts]
    assert [compiled(count_call)(*arguments) for _ in range(3)] == [2, 3, 4]
    assert [sys.getrefcount(part) for part in parts] == before


def test_a_bound_kernel_that_a_child_compiled_is_not_compiled_again(restart, compiled_here):
    assert BoundKernel(count_call, *new_tally()).machine_code(Budget(), waits=True)
    assert not compiled_here


def test_a_bound_kernel_changes_to_machine_code_and_takes_the_same_steps(restart, monkeypatch):
    ours, plain = new_tally(), new_tally()
    call = BoundKernel(count_call, *ours)
    call()
    assert not orders.under_way
    running._process.interpreted_seconds = 0.3
    call()
    assert orders.under_way and not is_loaded(count_call)
    finish_compiling()
    call()
    assert is_loaded(count_call)
    ours[1][0] = 1
    printed = []
    monkeypatch.setattr(sys, "unraisablehook", lambda details: printed.append(details.exc_value))
    with pytest.raises(RuntimeError, match="compiled code failed"):
        call()
    assert [str(error) for error in printed] == ["asked to fail"]
    ours[1][0] = 0
    with ThreadPoolExecutor(1) as pool:
        pool.submit(call).result()
    call()
    for _ in range(5):
        count_call(*plain)
    assert np.array_equal(ours[0].sums, plain[0].sums) and ours[2].random() == plain[2].random()


@kernel
def add_either(tally, other):
    """The two arrays differ in type, so numba counts references to whichever is chosen."""
    sums, calls = tally
    chosen = sums[0] if calls[0] % 2 else other
    calls[0] += int(chosen[0])


def test_bound_arguments_outlive_their_names_and_are_freed_with_the_kernel(restart, no_processes):
    calls = np.zeros(1, int)
    before = sys.getrefcount(calls)
    call = BoundKernel(add_either, Tally(np.full((2, 2), 3.0), calls), np.full(4, 5.0)[::2])
    assert call.machine_code(Budget(), waits=True)
    for _ in range(1000):
        np.ones(6)  # It would take the place of anything that had been freed.
        call()
    del call
    assert calls[0] == 500 * (3 + 5) and sys.getrefcount(calls) == before


def test_an_interrupt_anywhere_in_the_change_to_machine_code_breaks_nothing(restart, no_processes):
    running._process.interpreted_seconds = 0.3
    BoundKernel(count_call, *new_tally())()
    for place in itertools.count():
        tally, *others = new_tally()
        call, places = BoundKernel(count_call, tally, *others), itertools.count()

        def press(frame, event, argument, place=place, places=places):
            # Python 3.15 reports this before the `with` block can release its lock.
            if getattr(argument, "__name__", None) == "__enter__":
                return
            can_raise = frame.f_code.co_name not in ("_remove", "<genexpr>")  # These swallow it.
            if can_raise and event in ("call", "c_return") and next(places) == place:
                raise KeyboardInterrupt

        try:
            sys.setprofile(press)
            call()
            sys.setprofile(None)
            break
        except KeyboardInterrupt:
            before = tally.calls[0]
            call()
            assert tally.calls[0] == before + 1
    assert place > 3 and is_loaded(count_call)


def test_a_kernel_is_interpreted_until_its_code_arrives(restart):
    notices = []
    budget = Budget(announce=notices.append)
    for work, ordered in (10, 0), (600_000, 1), (10, 1):
        assert quickest(total, work, budget)(VALUES) == 6 and len(orders.under_way) == ordered
    assert not notices and not is_loaded(total)
    running._process.interpreted_seconds = 1.5
    assert [quickest(total, 10, budget)(VALUES) for _ in range(2)] == [6, 6]
    assert notices == [COMPILING_NOTICE]
    finish_compiling()
    assert quickest(total, 10, budget)(VALUES) == 6 and is_loaded(total)


def test_a_few_trivial_calls_order_no_code_but_many_do(restart):
    running._process.interpreted_seconds = 0.3
    for calls, ordered in (5, 0), (100, 1):
        assert [quickest(total, 10, Budget())(VALUES) for _ in range(calls)] == [6] * calls
        assert len(orders._placed) == ordered


def test_numba_s_switch_makes_every_kernel_interpreted(restart, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    restart()
    assert order_ahead(total, Budget(), VALUES) is None
    assert notices_from_total() == [] and not is_loaded(total) and not orders._children
    monkeypatch.delenv("NUMBA_DISABLE_JIT")
    monkeypatch.setattr("numba.config.DISABLE_JIT", 1)
    restart()
    assert compiled(total)(VALUES) == 6 and not is_loaded(total)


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
@pytest.mark.parametrize("ending", [None, "SIGINT", "SIGKILL"])
def test_compiling_outlives_only_a_process_that_ends_well(tmp_path, ending):
    (tmp_path / "loops.py").write_text(SOURCE)
    script = f"""
        import os, signal, subprocess, functools, loops
        from fbtool.budget import Budget
        from fbtool.kernels import order_ahead
        signal.signal(signal.SIGINT, signal.default_int_handler)  # The suite may ignore it.
        # The worker inherits this copy of the output, so reading to its end waits for the worker.
        subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[os.dup(1)])
        order_ahead(loops.callee, Budget(announce=print), 1)
        print(loops.callee(1), flush=True)
        {f"os.kill(os.getpid(), signal.{ending})" if ending else ""}
    """
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)],
        cwd=tmp_path,
        env={**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.stdout.splitlines() == ["2"] + [orders.BACKGROUND_NOTICE] * (not ending)
    assert len(list(tmp_path.rglob("*.gz"))) == (0 if ending else 1)


def test_the_compiler_imports_nothing_from_the_user_s_folder(tmp_path):
    (tmp_path / "random.py").write_text("open('imported', 'w')")
    (tmp_path / "script").mkdir()
    (tmp_path / "script" / "loops.py").write_text(SOURCE)
    (tmp_path / "script" / "main.py").write_text(
        "import random, sys, loops; from fbtool import budget, kernels; sys.path.insert(0, '');"
        "assert kernels.order_ahead(loops.callee, budget.Budget(), 1).result()"
    )
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "script/main.py"], cwd=tmp_path, env=environment, check=True)
    assert not (tmp_path / "imported").exists()


@kernel
def draw_binomials(trials, chances, counts, rng):
    for place in range(len(counts)):
        counts[place] = rng.binomial(trials[place], chances[place])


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


def test_code_that_could_not_be_stored_still_serves_a_later_call(restart, monkeypatch):
    monkeypatch.setattr(cache, "read", lambda name: None)
    order_ahead(total, Budget(), VALUES).result()
    assert quickest(total, 600_000, Budget())(VALUES) == 6
    assert is_loaded(total) and len(orders._placed) == 1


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
