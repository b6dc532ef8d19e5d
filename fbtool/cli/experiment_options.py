"""Options that `simulate` and `check` share: feedback, the seed, and where the runs happen."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import click

from fbtool.budget import Budget
from fbtool.cli.console import activity, note
from fbtool.cli.endings import signals_as_interrupts
from fbtool.cli.options import Count, gathered
from fbtool.errors import FbtoolError
from fbtool.text import printable

LEARNER_HELP = "a name from the list below, or your own Python class as file.py:Name."
ADVERSARY_HELP = (
    "What sets the losses: oblivious (they are fixed in advance), switching (the same, and "
    "changing action has a cost), memory-1 (a loss also depends on the learner's last action) or "
    "bounded-memory (on its last M actions)."
)

_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Launcher:
    """Runs an experiment as the command line asked, showing progress meanwhile."""

    feedback: str | None
    seed: int
    jobs: int | None
    scheduler: str | None
    results: str | None

    def run(self, text: str, experiment: Callable[..., Any], *arguments: Any, **more: Any) -> Any:
        if self.scheduler and self.jobs:
            raise FbtoolError("--jobs is for this machine; a cluster sets its own workers")
        try:
            with (
                signals_as_interrupts(),
                contextlib.redirect_stdout(sys.stderr),  # A plug-in's prints would spoil --json.
                activity(text) as shown,
                _cluster(self.scheduler, shown.announce) as executor,
            ):
                return experiment(
                    *arguments,
                    feedback=self.feedback,
                    seed=self.seed,
                    jobs=self.jobs,
                    executor=executor,
                    results=self.results,
                    budget=Budget(announce=shown.announce),
                    progress=shown.advance,
                    **more,
                )
        except KeyboardInterrupt:
            if self.results:
                note(f"The same command resumes from the finished runs in {self.results}.")
            raise


@contextlib.contextmanager
def _cluster(address: str | None, announce: Callable[[str], None]) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    import asyncio

    try:
        from distributed import Client
    except ImportError:
        raise FbtoolError("--scheduler needs Dask: pip install 'fbtool[cluster]'") from None
    try:
        # A client that fails to start hangs on its way out, so knock first.
        asyncio.run(_knock(address))
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise FbtoolError(f"no Dask scheduler at {printable(address)}: {error}") from None
    with client:
        if not client.nthreads():
            announce("The cluster has no workers yet; waiting for some.")
        yield client.get_executor(pure=False)


async def _knock(address: str) -> None:
    from distributed import Security
    from distributed.comm import connect

    security = Security().get_connection_args("client")
    await (await connect(address, timeout=_CONNECT_SECONDS, **security)).close()


experiment_options = gathered(
    "launcher",
    Launcher,
    click.option(
        "--feedback",
        type=click.Choice(("one-step", "counterfactual")),
        metavar="KIND",
        help="If losses depend on past actions, an edge to v shows what v would lose now: had v "
        "been played in every round (counterfactual), or after the real past actions (one-step). "
        "`check` always tests the recommended and best known learners with one-step.  "
        "[default: counterfactual]",
    ),
    click.option("--seed", type=Count(), default=0, help="For the random draws.  [default: 0]"),
    click.option(
        "--jobs",
        type=Count(),
        help="Cores to use. The results do not depend on it.  [default: all]",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
    click.option(
        "--results",
        metavar="FILE",
        help="Keep the results here, as JSON; the same command resumes an interrupted run.",
    ),
)

effort_option = click.option(
    "--effort",
    type=float,
    default=1.0,
    metavar="X",
    help="Spend X times as much work on the simulations, in longer games.  [default: 1]",
)
