"""Decides whether the runs in a results file are the ones that today's code would play.

If fbtool's own code made them, and neither it nor its libraries have changed, they are. Of other
code no checksum can tell, because a plug-in may read a global variable, a module or a file. Then
some of the stored runs are played again, and must give the same numbers before any is used.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.json_form import flattened
from fbtool.sim.execution.dispatcher import Finding, Procedure
from fbtool.sim.execution.jobs import Job
from fbtool.sim.execution.results_file import PathLike, Stored, code_checksum, read
from fbtool.sim.results import Provenance
from fbtool.sparse import Floats
from fbtool.text import printable
from fbtool.version import __version__

_QUICK_SIZE = 200_000
"""In rounds times actions: about what a plug-in plays in a fraction of a second."""
_ROUNDING = 1e-9
"""Another machine's exp and log may differ in the last digit."""
_ADVICE = "name a new file, or delete that one"


def earlier_work(path: PathLike) -> Stored | None:
    """What the file holds, if it has anything to resume."""
    name = printable(str(path))
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        return None
    if not Path(path).is_file():
        raise FbtoolError(f"cannot write {name}: results need an ordinary file")
    if Path(path).stat().st_size == 0:
        return None
    stored = read(path)
    release = stored.result.provenance.versions.get("fbtool")
    if release != __version__ or stored.numbers is None:
        raise FbtoolError(
            f"{name} was written by fbtool {printable(str(release))}, and only that "
            f"release can add to it. It still opens with `load_results`; name a new file"
        )
    return stored if stored.finished or stored.result.complete else None


def require_same(stored: Provenance, wanted: Provenance, file_name: str) -> None:
    before, now = flattened(stored.settings), flattened(wanted.settings)
    changes = [name for name in now | before if before.get(name) != now.get(name)]
    changes = ["graph"] * (stored.graph != wanted.graph) or changes
    changes += ["seed"] * (stored.seed != wanted.seed)
    if changes:
        raise FbtoolError(
            f"{file_name} holds another experiment (it differs in {', '.join(changes)}); {_ADVICE}"
        )


@dataclass
class StoredRuns:
    """Hands a file's records to the procedures, and counts the runs taken and played again."""

    stored: Stored
    finished: dict[str, Floats]
    file_name: str
    announce: Callable[[str], None]
    reused: int = 0
    replayed: int = 0

    def resumed(self, procedure: Procedure[Finding]) -> Procedure[Finding]:
        """The procedure, with its stored jobs put into `finished` before it asks for them."""
        answer, records = None, self.stored.finished
        while True:
            try:
                jobs = next(procedure) if answer is None else procedure.send(answer)
            except StopIteration as end:
                return end.value
            known = [job for job in jobs if job.key in records and job.key not in self.finished]
            for job in known:
                _require_fit(job, records[job.key])
            if known and (known[0].has_plugin or self.stored.code != code_checksum()):
                yield from self._replay(known)
            self.finished.update({job.key: records[job.key] for job in known})
            self.reused += sum(len(job.runs) for job in known)
            answer = yield jobs

    def _replay(self, jobs: list[Job]) -> Procedure[None]:
        """Play the first job again, and as many more as take little time."""
        if not self.replayed:
            self.announce(f"Playing runs in {self.file_name} again, to see that they still hold.")
        size = len(jobs[0].runs) * jobs[0].game.horizon * jobs[0].game.actions
        sample = jobs[: max(1, _QUICK_SIZE // size)]
        for job, fresh in zip(sample, (yield sample), strict=True):
            records = self.stored.finished[job.key]
            if not np.allclose(fresh, records, _ROUNDING, _ROUNDING, equal_nan=True):
                cause = (
                    "a plug-in has changed, or it uses randomness that is not from `rng`"
                    if job.has_plugin
                    else "fbtool or one of its libraries has changed"
                )
                raise FbtoolError(
                    f"a run in {self.file_name} gives other numbers when it is played again: "
                    f"{cause}; {_ADVICE}"
                )
            self.replayed += len(job.runs)


def _require_fit(job: Job, records: Floats) -> None:
    has_holes = job.work_limit == np.inf and np.isnan(records).any()
    if has_holes or records.shape != job.blank().shape:
        raise FbtoolError(f"the results file holds runs that do not fit these settings; {_ADVICE}")
