"""The inputs of a simulation, read as the arguments of `simulate`."""

import re
from typing import Any

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Input, Select

from fbtool.bounds.setting import parse_count
from fbtool.learners.game import FEEDBACKS
from fbtool.learners.problem import REACTING
from fbtool.sim import parse_sweep, parse_tuning
from fbtool.sim.environments.hard_losses import DEFAULT_LOSSES, LOSS_NAMES
from fbtool.sim.simulation import DEFAULT_RUNS
from fbtool_tui.widgets.base import View
from fbtool_tui.widgets.field import adversaries, choice, entry, range_text, typed_path

_NO_OR_YES = (("no", False), ("yes", True))
_BEFORE_A_NAME = re.compile(r"[\s,;]+(?=[\w-]+\s*=)")


class GameForm(VerticalScroll, View, can_focus=False):
    """The boxes are named as the command's options, which the messages about them name too."""

    def compose(self) -> ComposeResult:
        setting, kinds = self.session.setting, LOSS_NAMES.replace("SIZE", "0.1").split(", ")
        yield choice("adversary", "adversary", (*adversaries(), (REACTING, REACTING)))
        yield entry("losses", "losses", blank=DEFAULT_LOSSES, offers=kinds)
        yield entry("or means", "means", blank="e.g. 0.3,0.5,...")
        yield entry("rounds T", "horizon", blank="automatic")
        yield entry("delay", "delay", blank="0 rounds")
        yield entry("set", "tuning", blank="e.g. eta=0.1")
        yield entry("sweep", "sweep", blank="e.g. T=1e3,1e4")
        yield choice("rewards", "rewards", _NO_OR_YES[::-1] if setting.rewards else _NO_OR_YES)
        yield entry("range", "value_range", blank=range_text(setting))
        yield entry("noise", "noise", blank="bernoulli")
        yield choice("resample", "resample", _NO_OR_YES)
        yield choice("feedback", "feedback", ((one, one) for one in FEEDBACKS[::-1]))
        yield entry("runs", "runs", DEFAULT_RUNS)
        yield entry("seed", "seed", 0)

    def _typed(self, name: str) -> str:
        return self.query_one(f"#{name}", Input).value.strip()

    def _chosen(self, name: str) -> object:
        return self.query_one(f"#{name}", Select).value

    def _count(self, name: str) -> int | None:
        """The whole number in a box, or None if it is empty."""
        return parse_count(self._typed(name)) if self._typed(name) else None

    def for_check(self) -> dict[str, Any]:
        return {"feedback": self._chosen("feedback"), "seed": parse_count(self._typed("seed"))}

    def for_simulate(self) -> dict[str, Any]:
        settings, sweeps = (
            filter(None, _BEFORE_A_NAME.split(self._typed(name))) for name in ("tuning", "sweep")
        )
        rewards = self._chosen("rewards")
        return {
            **self.for_check(),
            # These boxes always hold a value, so only a change from the first counts as given.
            "rewards": None if rewards == self.session.setting.rewards else rewards,
            "feedback": None if self._chosen("feedback") == FEEDBACKS[-1] else FEEDBACKS[0],
            "adversary": self._chosen("adversary"),
            "losses": typed_path(self._typed("losses")),
            **{name: self._typed(name) or None for name in ("means", "noise", "value_range")},
            **{name: self._count(name) for name in ("horizon", "delay")},
            "resample": self._chosen("resample"),
            "tuning": parse_tuning(settings),
            "sweep": parse_sweep(sweeps),
            "runs": parse_count(self._typed("runs")),
        }
