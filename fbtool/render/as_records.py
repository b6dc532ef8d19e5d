"""An analysis and its bounds as rows. Scripts depend on these column names.

Exponents are decimals here, because a spreadsheet reads 2/3 as a date.
"""

from collections.abc import Iterator

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Setting
from fbtool.bounds.symbols import Side
from fbtool.bounds.table import BoundTable
from fbtool.display import Record
from fbtool.render.as_json import bound_document
from fbtool.render.results import listed
from fbtool.version import __version__

_SIDES: tuple[Side, Side] = ("lower", "upper")


def analysis_record(analysis: Analysis) -> Record:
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
    record |= setting_record(analysis.setting)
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


def bound_records(table: BoundTable) -> Iterator[Record]:
    for bound in table:
        document = bound_document(bound, table.is_best(bound))
        del document["symbols"], document["tuning"]
        tuning = listed(bound.tuning.parameters) if bound.tuning else None
        # As plain text: a table that users store must open without fbtool.
        document |= {name: "".join(document[name]) for name in ("condition", "remark")}
        yield document | {"tuning": tuning} | setting_record(table.setting)


def setting_record(setting: Setting) -> Record:
    record = dict(vars(setting))
    record["range_low"], record["range_high"] = record.pop("value_range")
    return record
