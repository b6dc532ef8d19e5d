"""Evaluating a log in the app."""

import csv
from pathlib import Path

import pytest


async def test_a_log_is_evaluated_in_its_own_units(start):
    Path("log.csv").write_text("action,reward,chance\n" + "[b]a,90,0.5\nb,20,0.5\n" * 100)
    async with start("[b]a>[b]a b>b") as user:
        for value_range in ("0,1", "0,100"):
            await user.press("E")
            await user.type("log.csv")
            await user.press("enter")
            await user.type(value_range)
            await user.press("enter")
        assert "from 0 to 1, not 90" in user.messages[0]
        assert "The best action is [b]a" in user.reads() and "b 20.0" in user.reads()
        await user.press("ctrl+e", "enter")
        with Path("example-evaluation.csv").open() as file:
            means = {row["action"]: float(row["mean"]) for row in csv.DictReader(file)}
        assert means == pytest.approx({"[b]a": 90, "b": 20})
        assert "best action is" not in user.reads()
