"""Decides whether the runs in a results file are the ones that today's code would play.

If fbtool's own code made them, and neither it nor its libraries have changed, they are. Of other
code no checksum can tell, because a plug-in may read a global variable, a module or a file. Then
some of the stored runs are played again, and must give the same numbers before any is used.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.sim.execution.jobs import Job
from fbtool.sim.execution.runner import Finding, Study
from fbtool.sparse import Floats

_QUICK_SIZE = 200_000
"""In rounds times actions: about what a plug-in plays in a fraction of a second."""
_ROUNDING = 1e-9
"""Another machine's exp and log may differ in the last digit."""


@dataclass
class StoredRuns:
    """The records of a file's finished jobs, by key, and a count of the runs taken from them."""

    records: Mapping[str, Floats]
    same_code: bool
    file_name: str
    announce: Callable[[str], None]
    reused: int = 0
    replayed: int = 0

    def resumed(self, study: Study[Finding], finished: dict[str, Floats]) -> Study[Finding]:
        """The study, with its stored jobs put into `finished` before it asks for them."""
        answer = None
        while True:
            try:
                jobs = next(study) if answer is None else study.send(answer)
            except StopIteration as end:
                return end.value
            stored = [job for job in jobs if job.key in self.records and job.key not in finished]
            for job in stored:
                self._require_fit(job)
            if stored and (stored[0].has_plugin or not self.same_code):
                yield from self._replay(stored)
            finished.update({job.key: self.records[job.key] for job in stored})
            self.reused += sum(len(job.plays) for job in stored)
            answer = yield jobs

    def _replay(self, jobs: list[Job]) -> Study[None]:
        """Play the first job again, and as many more as take little time."""
        if not self.replayed:
            self.announce(f"Playing runs in {self.file_name} again, to see that they still hold.")
        size = len(jobs[0].plays) * jobs[0].game.horizon * jobs[0].game.actions
        sample = jobs[: max(1, _QUICK_SIZE // size)]
        for job, fresh in zip(sample, (yield sample), strict=True):
            if not np.allclose(fresh, self.records[job.key], _ROUNDING, _ROUNDING, equal_nan=True):
                cause = (
                    "a plug-in has changed, or it uses randomness that is not from `rng`"
                    if job.has_plugin
                    else "fbtool or one of its libraries has changed"
                )
                raise FbtoolError(
                    f"a run in {self.file_name} gives other numbers when it is played again: "
                    f"{cause}; name a new file, or delete that one"
                )
            self.replayed += len(job.plays)

    def _require_fit(self, job: Job) -> None:
        records = self.records[job.key]
        has_holes = job.work_limit == np.inf and np.isnan(records).any()
        if has_holes or records.shape != job.blank().shape:
            raise FbtoolError(
                "the results file holds runs that do not fit these settings; "
                "name a new file, or delete that one"
            )
