"""The learners to play, ticked by the user. One that cannot run on the graph says why."""

from dataclasses import dataclass, field, replace

from textual import on
from textual.content import Content

from fbtool.analysis import Analysis
from fbtool.errors import FbtoolError
from fbtool.learners.choosing import default_learner
from fbtool.learners.problem import problem_for
from fbtool.sim import learner_names, why_not
from fbtool.sim.lineup import ALL
from fbtool_tui import looks
from fbtool_tui.messages import Remark
from fbtool_tui.widgets.rows import Rows


@dataclass(frozen=True)
class Roster:
    obstacles: dict[str, str | None] = field(default_factory=dict)
    """Why each learner cannot run, or None, in the order shown."""
    recommended: str | None = None


class Learners(Rows):
    def __init__(self) -> None:
        super().__init__("learners", "…", one_click=True)
        self._roster = Roster()
        self._own_choice: set[str] | None = None

    @property
    def _ticked(self) -> set[str]:
        if self._own_choice is None:
            return {self._roster.recommended or ""}
        return self._own_choice

    def chosen(self) -> list[str] | None:
        """None until the user ticks one, so that `simulate` takes the best for its own game."""
        if self._own_choice is None:
            return None
        runnable = (name for name, why in self._roster.obstacles.items() if not why)
        if names := [name for name in runnable if name in self._ticked]:
            return [ALL] if ALL in names else names
        raise FbtoolError("tick a learner that can run on this graph")

    def offer(self, roster: Roster) -> None:
        self._roster, names = roster, list(roster.obstacles)

        def row(place: int) -> Content:
            name = names[place]
            if roster.obstacles[name]:
                return Content.styled(f" –  {name}", looks.MUTED)
            return Content.assemble(
                looks.tick(bool({name, ALL} & self._ticked)),
                "all, ranked" if name == ALL else name,
                (" ★" * (name == roster.recommended), "$warning"),
            )

        self.fill(len(names), row)

    @on(Rows.Chosen)
    def _tick(self, event: Rows.Chosen) -> None:
        name, why = list(self._roster.obstacles.items())[event.place]
        if why:
            self.post_message(Remark(f"{name} cannot run on this graph: {why}."))
            return
        if ALL in self._ticked and name != ALL:
            self._own_choice = set(self._roster.obstacles) - {ALL, name}
        else:
            self._own_choice = self._ticked ^ {name}
        self.refresh()


def roster(analysis: Analysis, adversary: str, delay: int) -> Roster:
    """The recommended learner, then all at once, then the others that can run, then the rest."""

    def obstacle(name: str) -> str | None:
        try:
            return why_not(name, analysis)
        except FbtoolError as error:  # Another package's learner may fail to load.
            return str(error)

    problem = replace(problem_for(analysis, adversary, None), delay=delay)
    best = default_learner(problem, analysis.setting.horizon).name
    found = {best: None, ALL: None} | {name: obstacle(name) for name in learner_names()}
    return Roster(dict(sorted(found.items(), key=lambda item: bool(item[1]))), best)
