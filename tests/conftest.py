import functools
import gc

import pytest
from hypothesis import HealthCheck, settings

from fbtool.cli import console
from fbtool.kernels import BoundKernel, running
from fbtool.kernels.views import viewed
from fbtool.learners import driver
from fbtool.learners.algorithms.centred import Centred
from fbtool.learners.algorithms.guarded.player import Guarded
from fbtool.sim.relay import Connection

# At Python's own thresholds, up to a fifth of the tests' time goes to the garbage collector.
gc.set_threshold(50_000, 20, 100)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def waiting_is_not_announced(monkeypatch):
    """Whether these notices come depends on the machine's speed and on what is in its cache."""
    monkeypatch.setattr(running, "_announce_once", lambda *_: None)
    monkeypatch.setattr(console, "_LOG_EVERY_SECONDS", 3600)


@pytest.fixture(autouse=True)
def few_learners_are_compiled_in_the_background(monkeypatch):
    """Every agent and every short game would have its learner compiled, for minutes in all."""

    def use_if_awaited(connection, budget, waits, usual=Connection.use_machine_code):
        if waits:
            usual(connection, budget, waits)

    def bound_if_main(kernel, player, *others):
        if isinstance(player, Centred | Guarded):
            return BoundKernel(kernel, player, *others)
        return functools.partial(kernel, *viewed((player, *others)))

    monkeypatch.setattr(driver, "BoundKernel", bound_if_main)
    monkeypatch.setattr(Connection, "use_machine_code", use_if_awaited)
