"""Every bound that speaks of one graph, by adversary, and the best of each kind."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from fbtool.bounds.bound import Bound
from fbtool.bounds.lower import LOWER_BOUNDS
from fbtool.bounds.setting import Column, Setting
from fbtool.bounds.symbols import Side
from fbtool.bounds.theorem import Theorem
from fbtool.bounds.tuning import theorem_for
from fbtool.bounds.upper import UPPER_BOUNDS
from fbtool.display import Displayable
from fbtool.structure.survey import Structure

_HARDNESS = {"oblivious": 0, "switching": 1, "memory": 2}


@dataclass(frozen=True, eq=False)
class BoundTable(Displayable):
    """Iterate over it for the `Bound`s, column by column, upper bounds first.

    A column lists its own bounds, and a bound proved for another adversary where that is better.
    """

    structure: Structure = field(repr=False)
    setting: Setting

    def __iter__(self) -> Iterator[Bound]:
        return iter(self._bounds)

    def __len__(self) -> int:
        return len(self._bounds)

    def __getitem__(self, place: int) -> Bound:
        return self._bounds[place]

    def select(self, column: Column | str, side: Side) -> list[Bound]:
        return [bound for bound in self if (bound.column, bound.side) == (Column(column), side)]

    def best(self, column: Column | str, side: Side) -> Bound | None:
        """The tightest bound with a value; with memory, of those proved for one-step feedback."""
        return _best(self.select(column, side))

    def is_best(self, bound: Bound) -> bool:
        return self.best(bound.column, bound.side) is bound

    def recommended(self, column: Column | str) -> Bound | None:
        """The bound of the learner to use: the best rate, then the column's own, then the tightest.

        It can be looser than `best`, because a slower learner's constant may be smaller. If T is
        too short for all of them, it does not apply.
        """
        return _recommended(self.select(column, "upper"))

    @cached_property
    def _bounds(self) -> tuple[Bound, ...]:
        listed: list[Bound] = []
        for theorems in (UPPER_BOUNDS, LOWER_BOUNDS):
            covering = [theorem for theorem in theorems if theorem.covers(self.structure)]
            for column in Column:
                listed += self._listed(covering, column)
        return tuple(sorted(listed, key=lambda bound: list(Column).index(bound.column)))

    def _listed(self, theorems: list[Theorem], column: Column) -> list[Bound]:
        bounds = [
            Bound(theorem, column, self.structure, self.setting)
            for theorem in theorems
            if _carries_over(theorem, column)
        ]
        bounds = [bound for bound in bounds if bound.theorem.always_listed or bound.applies]
        bounds.sort(key=lambda bound: bound.inherited)
        chosen = (_best(bounds), _recommended(bounds))
        return [bound for bound in bounds if not bound.inherited or bound in chosen]


def learner_bound(
    learner: str, structure: Structure, column: Column, setting: Setting
) -> Bound | None:
    """The guarantee of a learner tuned by `tune`, if a theorem gives one in this game."""
    theorem = theorem_for(learner, structure, column)
    if theorem.covers(structure) and _carries_over(theorem, column):
        return Bound(theorem, column, structure, setting)
    return None


def _carries_over(theorem: Theorem, column: Column) -> bool:
    """Upper bounds hold against easier adversaries too, and lower bounds against harder ones."""
    harder_by = _HARDNESS["memory" if column.has_memory else column] - _HARDNESS[theorem.adversary]
    return harder_by <= 0 if theorem.side == "upper" else harder_by >= 0


def _one_step(bounds: list[Bound]) -> list[Bound]:
    return [bound for bound in bounds if bound.theorem.feedback != "counterfactual"]


def _best(bounds: list[Bound]) -> Bound | None:
    def looseness(bound: Bound) -> float:
        return (bound.comparable_value or 0) * (1 if bound.side == "upper" else -1)

    valued = (bound for bound in _one_step(bounds) if bound.value is not None)
    return min(valued, key=looseness, default=None)


def _recommended(bounds: list[Bound]) -> Bound | None:
    def rank(bound: Bound) -> tuple[object, ...]:
        return not bound.applies, bound.theorem.exponent, bound.inherited, bound.value or 0

    with_learner = (bound for bound in _one_step(bounds) if bound.theorem.learner)
    return min(with_learner, key=rank, default=None)
