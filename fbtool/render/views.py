"""For each kind of result, the functions that turn it into a document, pictures, rows and JSON."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from fbtool.analysis import Analysis
from fbtool.bounds.table import BoundTable
from fbtool.display import Record
from fbtool.errors import FbtoolError
from fbtool.evaluation import LogEvaluation
from fbtool.improvement import Improvement
from fbtool.render import as_json, as_records, charts, evaluation, sections
from fbtool.render.check.charts import check_charts
from fbtool.render.check.data import check_document, check_records
from fbtool.render.check.sections import check_blocks
from fbtool.render.document import Block, Picture
from fbtool.render.improvement_data import improvement_document, improvement_records
from fbtool.render.improvement_sections import improvement_blocks, improvement_chart
from fbtool.render.simulation.charts import simulation_chart
from fbtool.render.simulation.data import simulation_document, simulation_records
from fbtool.render.simulation.sections import simulation_blocks
from fbtool.sim.results import CheckResult, SimulationResult

Result = Analysis | BoundTable | Improvement | SimulationResult | CheckResult | LogEvaluation


@dataclass(frozen=True)
class ResultView:
    """Each function takes the result."""

    blocks: Callable[[Any], Iterable[Block]]
    pictures: Callable[[Any], Sequence[Picture]]
    records: Callable[[Any], Iterable[Record]]
    json: Callable[[Any], object]


_VIEWS = {
    Analysis: ResultView(
        blocks=sections.overview,
        pictures=lambda analysis: charts.graph_figure(analysis).pictures,
        records=lambda analysis: [as_records.analysis_record(analysis)],
        json=as_json.analysis_document,
    ),
    BoundTable: ResultView(
        blocks=lambda table: [sections.bounds_table(table, list(table))],
        pictures=lambda table: [charts.bounds_chart(table)],
        records=as_records.bound_records,
        json=lambda table: list(as_records.bound_records(table)),
    ),
    Improvement: ResultView(
        blocks=improvement_blocks,
        pictures=lambda plans: [improvement_chart(plans)],
        records=improvement_records,
        json=improvement_document,
    ),
    SimulationResult: ResultView(
        blocks=simulation_blocks,
        pictures=lambda result: [simulation_chart(result)],
        records=simulation_records,
        json=simulation_document,
    ),
    CheckResult: ResultView(
        blocks=check_blocks,
        pictures=check_charts,
        records=check_records,
        json=check_document,
    ),
    LogEvaluation: ResultView(
        blocks=evaluation.evaluation_blocks,
        pictures=lambda result: [evaluation.evaluation_chart(result)],
        records=evaluation.evaluation_records,
        json=evaluation.evaluation_json,
    ),
}


def view_of(result: Result) -> ResultView:
    if type(result) not in _VIEWS:
        raise FbtoolError(f"a {type(result).__name__} is no result of fbtool's")
    return _VIEWS[type(result)]


def records(result: Result, rows: str | None = None) -> list[Record]:
    """Rows with the same keys, whose values are text, numbers, truth values or None.

    An analysis is one row. A bound table has one for each bound, a simulation for each learner
    and recorded round, a check for each claim and horizon, an improvement for each plan, and the
    evaluation of a log for each action.
    `rows` asks a simulation for other rows, as in `SimulationResult.to_records`.

    >>> from fbtool import analyze
    >>> (row,) = records(analyze([[1, 0], [0, 1]]))
    >>> row["class"], row["alpha_upper"], row["oblivious_best_known_upper"]
    ('bandit', 2, 0.5)
    """
    if rows and isinstance(result, SimulationResult):
        return list(simulation_records(result, rows))
    return list(view_of(result).records(result))
