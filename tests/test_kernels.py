import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from fbtool.budget import Budget
from fbtool.kernels import COMPILING_NOTICE, compiled, kernel


@kernel
def total(values):
    result = 0
    for value in values:
        result += int(value)
    return result


def test_threads_compile_new_types_at_once_and_each_is_announced(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    notices = []
    fast = compiled(total, Budget(announce=notices.append))
    assert fast(np.arange(4)) == total(np.arange(4)) == 6
    assert notices == [COMPILING_NOTICE]
    with ThreadPoolExecutor(4) as pool:
        kinds = (np.int8, np.int16, np.int32, np.uint8)
        assert list(pool.map(fast, (np.arange(4, dtype=kind) for kind in kinds))) == [6] * 4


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
