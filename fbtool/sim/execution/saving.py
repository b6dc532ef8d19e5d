"""Keeps one run's results file: resumes from it, locks it, and saves as the work goes on."""

from __future__ import annotations

import contextlib
import errno
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from fbtool.errors import FbtoolError
from fbtool.io import atomic_write
from fbtool.json_form import flattened, reading
from fbtool.sim.execution import results_file
from fbtool.sim.execution.replay import StoredRuns
from fbtool.sim.execution.results_file import PathLike, Stored, beside, code_checksum
from fbtool.sim.results import CheckResult, Provenance, SimulationResult
from fbtool.sparse import Floats
from fbtool.structure.stored import structure_from
from fbtool.structure.survey import Structure
from fbtool.text import printable
from fbtool.version import __version__

Result = TypeVar("Result", SimulationResult, CheckResult)

_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
"""What a file system without `flock` answers, as on some clusters."""


class Saver:
    """The file is only ever replaced whole, at the start and the end. Between, a checkpoint is."""

    def __init__(self, path: PathLike, announce: Callable[[str], None]) -> None:
        self._path, self._name, self._announce = path, printable(str(path)), announce
        self._stored: Stored | None = None
        self._runs = StoredRuns({}, True, self._name, announce)
        self._checkpoint = beside(path, "checkpoint")
        self._read: tuple[object, Stored] | None = None
        self._head: list[bytes] = []
        self._token = ""

    def resumed(self, structure: Structure) -> Structure:
        """The structure that the file's runs were played with: a search can end elsewhere."""
        stored = self._earlier_work()
        if not stored or stored.result.provenance.graph != structure.graph:
            return structure
        with reading(self._path, "results"):
            return structure_from(structure.graph, stored.numbers or {})

    @contextlib.contextmanager
    def claimed(self, provenance: Provenance, structure: Structure) -> Iterator[StoredRuns]:
        """Hold the file against other runs, and give the runs that it has of this experiment."""
        with self._locked():
            self._stored = stored = self._earlier_work()
            if stored:
                self._require_same(stored.result.provenance, provenance)
                provenance = stored.result.provenance
                same_code = stored.code == code_checksum()
                self._runs = replace(self._runs, records=stored.finished, same_code=same_code)
            self._token = (stored and stored.token) or os.urandom(8).hex()
            self._head = list(results_file.head(provenance, structure, self._token))
            yield self._runs

    def with_history(self, result: Result, finished: Mapping[str, Floats]) -> Result:
        """The result, saying which versions played its runs and how many came from the file."""
        if not self._stored:
            return result
        first, now = self._stored.result.provenance, result.provenance
        later: tuple[Mapping[str, str], ...] = first.later_versions
        if self._has_new(finished) and now.versions not in (first.versions, *later):
            later += (now.versions,)
        provenance = replace(
            now,
            versions=first.versions,
            later_versions=later,
            reused_runs=self._runs.reused,
            replayed_runs=self._runs.replayed,
        )
        return replace(result, provenance=provenance)

    def save_checkpoint(self, result: Result, finished: Mapping[str, Floats]) -> None:
        if tail := self._tail(result, finished):
            try:
                self._write_checkpoint(tail)
            except FbtoolError as error:  # On Windows, a reader that has it open causes this.
                self._announce(f"The runs go on, and saving will be tried again: {error}")

    def save_whole(self, result: Result, finished: Mapping[str, Floats]) -> None:
        if not (tail := self._tail(result, finished)):
            return
        # The checkpoint first: it is quick, and a run that was told to stop may soon be killed.
        self._write_checkpoint(tail)
        try:
            with atomic_write(self._path) as file:
                file.writelines((*self._head, tail))
        except FbtoolError:
            if not finished:
                self._checkpoint.unlink()
            raise
        with contextlib.suppress(PermissionError):  # If it stays, it says the same as the file.
            self._checkpoint.unlink()

    def _has_new(self, finished: Mapping[str, Floats]) -> bool:
        return not finished.keys() <= self._runs.records.keys()

    def _tail(self, result: Result, finished: Mapping[str, Floats]) -> bytes | None:
        """None if a resumed run has nothing to add, as when it was refused or stopped at once."""
        code: str | None = code_checksum()
        if self._stored and not self._has_new(finished):
            if not result.complete:
                return None
            code = self._stored.code
        elif not self._runs.same_code:
            code = None
        # A run that was played again never replaces the stored one.
        return results_file.tail(result, {**finished, **self._runs.records}, code)

    def _write_checkpoint(self, tail: bytes) -> None:
        with atomic_write(self._checkpoint) as file:
            file.writelines((results_file.checkpoint_head(self._token), tail))

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        import filelock

        # The lock's file stays: were it deleted, two later runs could each lock their own.
        place = beside(self._path, "lock")
        with contextlib.ExitStack() as held:
            try:
                place.parent.stat()  # filelock would make a missing folder.
                # Its fallback takes any file of that name for a lock, even one left by a kill.
                held.enter_context(filelock.FileLock(place, blocking=False, fallback_to_soft=False))
            except filelock.Timeout:
                raise FbtoolError(
                    f"another run is writing {self._name}; wait for it to end, or name a new file"
                ) from None
            except OSError as error:
                if error.errno not in _NO_LOCKS:
                    raise FbtoolError(f"cannot write {self._name}: {error.strerror}") from None
                self._announce(
                    f"This file system cannot lock {self._name}, so start no other run on it."
                )
            yield

    def _earlier_work(self) -> Stored | None:
        if not os.path.exists(self._path):  # noqa: PTH110 (never raises)
            return None
        if not Path(self._path).is_file():
            raise FbtoolError(f"cannot write {self._name}: results need an ordinary file")
        if Path(self._path).stat().st_size == 0:
            return None
        marks = (_mark(Path(self._path)), _mark(self._checkpoint))
        if not self._read or self._read[0] != marks:  # A large graph is slow to read.
            self._read = marks, results_file.read(self._path)
        stored = self._read[1]
        release = stored.result.provenance.versions.get("fbtool")
        if release != __version__ or stored.numbers is None:
            raise FbtoolError(
                f"{self._name} was written by fbtool {printable(str(release))}, and only that "
                f"release can add to it. It still opens with `load_results`; name a new file"
            )
        return stored if stored.finished or stored.result.complete else None

    def _require_same(self, stored: Provenance, wanted: Provenance) -> None:
        settings = flattened(wanted.settings)
        names = {**settings, **stored.settings}
        changes = [name for name in names if stored.settings.get(name) != settings.get(name)]
        changes = ["graph"] * (stored.graph != wanted.graph) or changes
        changes += ["seed"] * (stored.seed != wanted.seed)
        if changes:
            raise FbtoolError(
                f"{self._name} holds another experiment (it differs in {', '.join(changes)}); "
                "name a new file, or delete that one"
            )


def _mark(path: Path) -> tuple[int, ...] | None:
    """Changes whenever the file is replaced."""
    with contextlib.suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None
