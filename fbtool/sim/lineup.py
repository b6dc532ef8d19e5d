"""Who plays: the learners that users name, their variants, and which settings go to which."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from fbtool.analysis import GraphLike
from fbtool.errors import FbtoolError
from fbtool.learners.choosing import LearnerLike, default_learner, learner_from, runnable
from fbtool.learners.choosing import guarded as guarded
from fbtool.learners.choosing import learner_names as learner_names
from fbtool.learners.game import Game as Game
from fbtool.learners.learner import Learner
from fbtool.sim.execution.supervision import analysis_of
from fbtool.sim.results import FAMILY_NAMES, GAME_NAMES, Value
from fbtool.sim.scenario import Scenario
from fbtool.sim.sweeps import checked_tuning, grid, parse_tuning
from fbtool.text import shown

ALL = "all"
# A comma in a value needs quotes. A ".py:" shows that the text is still a plug-in's path.
_SETTING = re.compile(r',(\s*[\w-]+\s*=\s*+(?:"[^"]*")*+(?:(?!\.py:)[^,])*+)')
_VARIANT = re.compile(rf"(.*?)((?:{_SETTING.pattern})*)", re.DOTALL)


@dataclass(frozen=True)
class Variant:
    """A learner with settings of its own, so that one learner can be entered twice.

    Args:
        learner: A name, "file.py:Name" or a class.
        tuning: Its parameters by name. As text, the whole is "exp3g,eta=0.1,g=0.2".

    >>> from fbtool.sim import simulate
    >>> pair = ["hedge", Variant("hedge", {"eta": 2})]
    >>> [one.label for one in simulate([[1, 1], [1, 1]], pair, horizon=9).simulations]
    ['hedge', 'hedge,eta=2']
    """

    learner: LearnerLike
    tuning: Mapping[str, Value] = field(default_factory=dict)


Learners: TypeAlias = LearnerLike | Variant | Sequence[LearnerLike | Variant] | None


@dataclass(frozen=True, eq=False)
class Entrant:
    learner: Learner
    own: Mapping[str, Value]
    """The settings of this variant. They come before those that are given to all."""

    def takes(self, name: str) -> bool:
        """Whether it has this parameter, and has not set it itself."""
        return name not in self.own and self.learner.takes(name)


def listed(wanted: Learners) -> list[LearnerLike | Variant]:
    if wanted is None:
        return []
    if isinstance(wanted, list | tuple) and not wanted:
        raise FbtoolError("give at least one learner")
    return (
        list(wanted) if isinstance(wanted, Sequence) and not isinstance(wanted, str) else [wanted]
    )


def lineup(wanted: Learners, games: Sequence[Scenario]) -> tuple[list[Entrant], dict[str, str]]:
    """The entrants in order, and for each learner that "all" leaves out, the reason."""
    last = max(reversed(games), key=lambda game: game.problem.delay)
    given = listed(wanted) or [default_learner(last.problem, last.horizon)]
    entrants = [_entrant(one, last) for one in given if one != ALL]
    for structure in dict.fromkeys(game.problem.structure for game in games):
        for one in entrants:
            runnable(one.learner, structure)
    if len({(one.learner.name, frozenset(one.own.items())) for one in entrants}) < len(entrants):
        raise FbtoolError("give no name twice; a variant of a learner is NAME,PARAMETER=VALUE")
    skipped: dict[str, str] = {}
    if ALL in given:
        named = {one.learner.name for one in entrants if not one.own}
        for learner in [learner_from(name) for name in learner_names() if name not in named]:
            if reason := _why_left_out(learner, games):
                skipped[learner.name] = reason
            else:
                entrants.append(Entrant(learner, {}))
    if not entrants:
        raise FbtoolError(f"no learner can run on this graph: {next(iter(skipped.values()))}")
    return entrants, skipped


def _entrant(wanted: LearnerLike | Variant, game: Scenario) -> Entrant:
    if isinstance(wanted, str) and (parts := _VARIANT.fullmatch(wanted)):
        if "," in parts[1] and ".py" not in parts[1]:
            raise FbtoolError(
                f"{shown(wanted)} is not a variant such as exp3g,eta=0.1; name learners one by one"
            )
        wanted = Variant(parts[1], parse_tuning(_SETTING.findall(parts[2])))
    variant = wanted if isinstance(wanted, Variant) else Variant(wanted)
    return Entrant(
        runnable(variant.learner, game.problem.structure), checked_tuning(variant.tuning)
    )


def why_not(learner: LearnerLike, graph: GraphLike) -> str | None:
    """Ask whether a learner can run on a graph.

    Args:
        learner: A name, "file.py:Name" or a class.
        graph: An `Analysis`, or anything that `analyze` takes.

    Returns:
        The reason that it cannot, or None if it can.

    >>> why_not("hedge", [[1, 0], [0, 1]])
    'it needs full information, and 0 does not see every action'
    """
    return learner_from(learner).why_not(analysis_of(graph).structure)


def _why_left_out(learner: Learner, games: Sequence[Scenario]) -> str | None:
    try:
        for game in games:
            if reason := learner.why_not(game.problem.structure):
                return reason
            learner.tuned(game.problem, game.horizon)
    except FbtoolError as error:
        return str(error)
    return None


def tunings(
    entrants: Sequence[Entrant],
    settings: Mapping[str, list[Value]],
    by_meaning: Mapping[str, float | None],
) -> list[tuple[Entrant, dict[str, Value], dict[str, Value]]]:
    """Each entrant at every combination of the settings that it has, and with all its overrides.

    `by_meaning` has values for a "learning rate" and the like, whatever a learner calls those.
    """
    for name in settings:
        _require_taker(name, entrants)
    meant: dict[Entrant, dict[str, Value]] = {one: {} for one in entrants}
    for meaning, value in by_meaning.items():
        if value is None:
            continue
        names = {one: own for one in entrants if (own := one.learner.parameter_meaning(meaning))}
        if not names:
            raise FbtoolError(f"there is no {meaning} to set in {_names(entrants)}")
        for one, name in names.items():
            if name in settings:
                raise FbtoolError(
                    f"{name} is given twice: by its name, and as a batch size or a rate"
                )
            meant[one][name] = value
    return [
        (one, point, {**meant[one], **point, **one.own})
        for one in entrants
        for point in grid({name: own for name, own in settings.items() if one.takes(name)})
    ]


def _require_taker(name: str, entrants: Sequence[Entrant]) -> None:
    """Refuse a setting that would reach no learner."""
    if any(one.takes(name) for one in entrants):
        return
    if any(name in one.own for one in entrants):
        raise FbtoolError(f"{shown(name)} is already set by every learner that has it")
    if name in FAMILY_NAMES:
        raise FbtoolError(f"to vary {name}, name a family as the graph, as in looped-random:20")
    known = dict.fromkeys(p.name for one in entrants for p in one.learner.parameters)
    raise FbtoolError(
        f"there is no {shown(name)} to set in {_names(entrants)}; "
        f"the names are {', '.join([*known, *GAME_NAMES])}"
    )


def _names(entrants: Sequence[Entrant]) -> str:
    names = dict.fromkeys(one.learner.name for one in entrants)
    return ", ".join(names) if len(names) <= 4 else "these learners"
