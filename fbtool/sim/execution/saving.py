"""Keeps an experiment's results file: locks it, and saves as the work goes on."""

from __future__ import annotations

import contextlib
import errno
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Generic, TypeVar

from fbtool.errors import FbtoolError
from fbtool.io import atomic_write
from fbtool.json_form import graph_json
from fbtool.sim.execution.results_file import PathLike, Stored, beside, code_checksum, encoded
from fbtool.sim.execution.resuming import StoredRuns, earlier_work, require_same
from fbtool.sim.results import CheckResult, SimulationResult
from fbtool.sparse import Floats
from fbtool.structure.stored import numbers_of
from fbtool.structure.survey import Structure
from fbtool.text import printable

Result = TypeVar("Result", SimulationResult, CheckResult)

_SAVE_SECONDS = 5.0
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
"""What a file system without `flock` answers, as on some clusters."""


class Saver(Generic[Result]):
    """Replaces the file whole at each save, so that it is never half-written.

    `so_far` gives the result at any moment, and `finished` has the records behind it.
    """

    def __init__(
        self,
        path: PathLike,
        structure: Structure,
        so_far: Callable[[], Result],
        finished: dict[str, Floats],
        announce: Callable[[str], None],
    ) -> None:
        self._so_far: Callable[[], Result] = so_far
        self._path, self._finished, self._announce = path, finished, announce
        fresh = Stored(so_far(), {}, numbers_of(structure), code_checksum())
        self._stored = stored = earlier_work(path) or fresh
        require_same(stored.result.provenance, fresh.result.provenance, printable(str(path)))
        self.stored_runs = StoredRuns(stored, finished, printable(str(path)), announce)
        self._graph = list(graph_json(stored.result.provenance.graph))
        self._next_save = time.monotonic() + _SAVE_SECONDS

    def with_history(self, result: Result) -> Result:
        """The result, saying which versions played its runs and how many came from the file."""
        first, now = self._stored.result.provenance, result.provenance
        later: tuple[Mapping[str, str], ...] = first.later_versions
        if self._has_new_runs() and now.versions not in (first.versions, *later):
            later += (now.versions,)
        provenance = replace(
            now,
            versions=first.versions,
            later_versions=later,
            reused_runs=self.stored_runs.reused,
            replayed_runs=self.stored_runs.replayed,
        )
        return replace(result, provenance=provenance)

    def save_if_due(self) -> None:
        """Every few seconds, and less often if saving would take over a twentieth of the time."""
        if (began := time.monotonic()) >= self._next_save:
            try:
                self.save()
            except FbtoolError as error:  # On Windows, a reader that has it open causes this.
                self._announce(f"The runs go on, and saving will be tried again: {error}")
            self._next_save = began + max(_SAVE_SECONDS, 20 * (time.monotonic() - began))

    def save(self) -> None:
        stored, result = self._stored, self.with_history(self._so_far())
        if stored.finished and not (self._has_new_runs() or result.complete):
            return  # Resuming has added nothing, and the file's result may have more runs.
        is_mixed = self._has_new_runs() and stored.code != code_checksum()
        # A run that was played again never replaces the stored one.
        records = self._finished | stored.finished
        latest = Stored(result, records, stored.numbers, None if is_mixed else stored.code)
        with atomic_write(self._path) as file:
            file.writelines(encoded(latest, self._graph))

    def _has_new_runs(self) -> bool:
        return not self._finished.copy().keys() <= self._stored.finished.keys()


@contextlib.contextmanager
def locked(path: PathLike, announce: Callable[[str], None]) -> Iterator[None]:
    """Hold a results file against other commands."""
    import filelock

    # The lock's file stays: were it deleted, two later commands could each lock their own.
    place, name = beside(path, "lock"), printable(str(path))
    with contextlib.ExitStack() as held:
        try:
            place.parent.stat()  # filelock would make a missing folder.
            # Its fallback takes any file of that name for a lock, even one left by a kill.
            held.enter_context(filelock.FileLock(place, blocking=False, fallback_to_soft=False))
        except filelock.Timeout:
            raise FbtoolError(
                f"another run is writing {name}; wait for it to end, or name a new file"
            ) from None
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise FbtoolError(f"cannot write {name}: {error.strerror}") from None
            announce(f"This file system cannot lock {name}, so start no other run on it.")
        yield
