import pytest

from fbtool import budget


@pytest.fixture(autouse=True)
def only_a_time_limit_of_0_runs_out(monkeypatch):
    """The clock stands still, so that no result depends on how fast the machine is."""
    monkeypatch.setattr(budget._Clock, "now", lambda _: 0.0)
