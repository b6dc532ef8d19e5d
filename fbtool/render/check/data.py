"""A check as JSON and as rows. Scripts depend on these keys."""

from collections.abc import Iterator

from fbtool.display import Record
from fbtool.json_form import flattened
from fbtool.render.as_json import Document
from fbtool.render.results import listed, origin_record, provenance_document
from fbtool.sim.results import Check, CheckResult

_RUNG_COLUMNS = {"horizon": "horizon", "regret": "mean", "regret_stderr": "stderr"}
_RUNG_COLUMNS |= {name: name for name in ("runs", "instance", "bound")}


def check_document(result: CheckResult) -> Document:
    return {
        "class": result.graph_class,
        "refuted": result.refuted,
        "complete": result.complete,
        "checks": [_check(one) for one in result.checks],
        "lower_bounds": [_check(one) for one in result.lower_bounds],
        **provenance_document(result.provenance),
    }


def _check(check: Check) -> Document:
    return {"side": check.side, **flattened(check)}


def check_records(result: CheckResult) -> Iterator[Record]:
    for one in result.checks + result.lower_bounds:
        low, high = one.interval or (None, None)
        names = ("adversary", "claim", "kind", "learner", "feedback")
        for rung in one.ladder or (None,):
            yield {
                **{name: getattr(one, name) for name in names},
                **{column: getattr(rung, name, None) for column, name in _RUNG_COLUMNS.items()},
                "tuning": listed(rung.tuning) if rung else None,
                "expected": float(one.expected),
                "slope": one.slope,
                "slope_low": low,
                "slope_high": high,
                "verdict": one.verdict,
                "reason": "".join(one.reason),
                **origin_record(result, {}),
            }
