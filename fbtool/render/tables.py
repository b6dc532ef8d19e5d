"""Results as plain records, and as CSV. Scripts depend on these column names.

Exponents are decimals here, because a spreadsheet reads 2/3 as a date.
"""

import csv
import io
from collections.abc import Iterator, Sequence

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Setting
from fbtool.bounds.symbols import Side
from fbtool.bounds.table import BoundTable
from fbtool.display import Record
from fbtool.errors import FbtoolError
from fbtool.evaluation import LogEvaluation
from fbtool.improvement import Improvement
from fbtool.render.as_json import bound_document
from fbtool.render.check.data import check_records
from fbtool.render.destination import Destination, write_bytes
from fbtool.render.evaluation import evaluation_records
from fbtool.render.figures import Result
from fbtool.render.improvement_data import improvement_records
from fbtool.render.results import listed
from fbtool.render.simulation.data import simulation_records
from fbtool.sim.results import CheckResult, SimulationResult
from fbtool.text import printable
from fbtool.version import __version__

_SIDES: tuple[Side, Side] = ("lower", "upper")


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
    match result:
        case Analysis():
            return [_analysis_record(result)]
        case Improvement():
            return list(improvement_records(result))
        case LogEvaluation():
            return evaluation_records(result)
        case BoundTable():
            return list(_bound_records(result))
        case SimulationResult():
            return [
                row | _origin(result, row) for row in simulation_records(result, rows or "curves")
            ]
        case CheckResult():
            return [row | _origin(result, row) for row in check_records(result)]
    raise FbtoolError(f"a {type(result).__name__} is no result of fbtool's, so it has no rows")


def write_csv(result: Result, path: Destination, rows: str | None = None) -> None:
    """Write `records(result, rows)` as UTF-8 CSV with a header."""
    write_bytes(csv_text(records(result, rows)).encode(), path)


def csv_text(rows: Sequence[Record]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front.

    >>> csv_text([{"label": "=1+1", "regret": -2.5}])
    "label,regret\\n'=1+1,-2.5\\n"
    """
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(list(row) for row in rows[:1])
    writer.writerows(map(_inert, row.values()) for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _analysis_record(analysis: Analysis) -> Record:
    graph = analysis.graph
    record: Record = {
        "graph": analysis.reading.name if analysis.reading else None,
        "nodes": graph.node_count,
        "edges": graph.edge_count,
        "self_loops": graph.self_loop_count,
        "class": analysis.graph_class.value,
        "strongly_revealing": analysis.strongly_revealing,
    }
    for name, number in analysis.structure.numbers.items():
        plain = float if name == "delta_star" else int
        record |= {
            f"{name}_{side}": plain(getattr(number, side)) if number else None for side in _SIDES
        }
    record |= _setting_record(analysis.setting)
    for column, known in analysis.best_known.items():
        prefix = column.replace("-", "_")
        for name, rate in (("table1", analysis.table1[column]), ("best_known", known)):
            record |= {f"{prefix}_{name}_{side}": float(getattr(rate, side)) for side in _SIDES}
        record[f"{prefix}_standing"] = known.standing.value
        recommended = analysis.bounds.recommended(column)
        record[f"{prefix}_learner"] = recommended.theorem.learner if recommended else None
        for side in _SIDES:
            bound = analysis.bounds.best(column, side)
            record[f"{prefix}_regret_{side}"] = bound.comparable_value if bound else None
            record[f"{prefix}_regret_{side}_standing"] = (
                bound.source.standing.value if bound else None
            )
    return record | {"fbtool": __version__}


def _bound_records(table: BoundTable) -> Iterator[Record]:
    for bound in table:
        document = bound_document(bound, table.is_best(bound))
        del document["symbols"], document["tuning"]
        tuning = listed(bound.tuning.parameters) if bound.tuning else None
        # As plain text: a table that users store must open without fbtool.
        document |= {name: "".join(document[name]) for name in ("condition", "remark")}
        yield document | {"tuning": tuning} | _setting_record(table.setting)


def _origin(result: SimulationResult | CheckResult, row: Record) -> Record:
    provenance, settings = result.provenance, result.provenance.settings
    return {
        **{name: row.get(name, settings.get(name)) for name in ("memory", "switching_cost")},
        "seed": provenance.seed,
        "complete": result.complete,
        "fbtool": provenance.versions.get("fbtool"),
    }


def _setting_record(setting: Setting) -> Record:
    record = dict(vars(setting))
    record["range_low"], record["range_high"] = record.pop("value_range")
    return record
