"""The learners to play, ticked by the user. One that cannot run on the graph says why."""

from dataclasses import replace

from textual.content import Content

from fbtool.analysis import Analysis
from fbtool.errors import FbtoolError
from fbtool.learners.choosing import default_learner
from fbtool.learners.problem import problem_for
from fbtool.sim import learner_names, why_not
from fbtool.sim.lineup import ALL
from fbtool_tui import looks
from fbtool_tui.notices import tell
from fbtool_tui.widgets.choices import Choices

Obstacles = dict[str, str | None]
"""Why each learner cannot run, or None. The first is the recommended one."""


class Learners(Choices[str]):
    def __init__(self) -> None:
        super().__init__("learners")
        self._obstacles: Obstacles = {}
        self._own_choice: set[str] | None = None

    @property
    def _ticked(self) -> set[str]:
        return set(list(self._obstacles)[:1]) if self._own_choice is None else self._own_choice

    def chosen(self) -> list[str] | None:
        """None until the user ticks one, so that `simulate` takes the best for its own game."""
        if self._own_choice is None:
            return None
        runnable = (name for name, why in self._obstacles.items() if not why)
        if names := [name for name in runnable if name in self._ticked]:
            return [ALL] if ALL in names else names
        raise FbtoolError("tick a learner that can run on this graph")

    def offer(self, obstacles: Obstacles) -> None:
        self._obstacles = obstacles
        rows = ((name, self._row(name, place == 0)) for place, name in enumerate(obstacles))
        self.fill(rows, keep_place=True)

    def _row(self, name: str, is_recommended: bool) -> Content:
        if self._obstacles[name]:
            return Content.styled(f" –  {name}", looks.MUTED)
        return Content.assemble(
            "[x] " if {name, ALL} & self._ticked else "[ ] ",
            "all, ranked" if name == ALL else name,
            " ★" * is_recommended,
        )

    def on_option_list_option_selected(self) -> None:
        name = str(self.item)
        if why := self._obstacles[name]:
            tell(self.app, f"{name} cannot run on this graph: {why}.")
        elif ALL in self._ticked and name != ALL:
            self._own_choice = set(self._obstacles) - {ALL, name}
        else:
            self._own_choice = self._ticked ^ {name}
        self.offer(self._obstacles)


def obstacles(analysis: Analysis, adversary: str, delay: int) -> Obstacles:
    """The recommended learner, then all at once, then the others that can run, then the rest."""

    def obstacle(name: str) -> str | None:
        try:
            return why_not(name, analysis)
        except FbtoolError as error:  # Another package's learner may fail to load.
            return str(error)

    problem = replace(problem_for(analysis, adversary, None), delay=delay)
    best = default_learner(problem, analysis.setting.horizon).name
    found = {best: None, ALL: None} | {name: obstacle(name) for name in learner_names()}
    return dict(sorted(found.items(), key=lambda item: item[0] != best and bool(item[1])))
