"""A certificate proves the same whatever types hold its numbers."""

import numpy as np
import pytest

import fbtool
from fbtool.render.as_json import analysis_document


def converted(data, convert):
    if isinstance(data, dict):
        return {name: converted(part, convert) for name, part in data.items()}
    if isinstance(data, list):
        return [converted(part, convert) for part in data]
    return convert(data) if type(data) in (int, float) else data


def narrow(number):
    return np.min_scalar_type(number).type(number) if type(number) is int else np.float32(number)


def outcome(graph, certificate):
    try:
        value = fbtool.check_certificate(graph, certificate)
    except fbtool.FbtoolError as error:
        return str(error)
    return type(value), value


@pytest.mark.parametrize("horizon", [7, 200, 10**6])
@pytest.mark.parametrize("family", ["bandit", "cycle"])
def test_narrow_numbers_prove_what_their_values_do(family, horizon):
    graph = fbtool.generate(family, 4)
    bounds = analysis_document(fbtool.analyze(graph, horizon=horizon))["bounds"]
    certificates = [bound["certificate"] for bound in bounds if bound["certificate"]]
    assert len({certificate["kind"] for certificate in certificates}) > 1
    for certificate in certificates:
        same_values = converted(certificate, lambda number: narrow(number).item())
        assert outcome(graph, converted(certificate, narrow)) == outcome(graph, same_values)


def test_rounding_in_float32_proves_no_more_than_the_horizon():
    """The worlds' weights then sum to a little under 1, and μ multiplies that error."""
    stage = {"end": 7, "low": 0.5, "base": 0.5, "high": 0.5, "safe_loss": 0.5, "mu": 1e21}
    certificate = {"kind": "worlds", "form": "forward", "game": {"horizon": 7}, "stages": [stage]}
    certificate |= {"candidates": list("01234"), "safe": "5"}
    for weight in np.linspace(0.01, 0.9, 90, dtype=np.float32):
        assert fbtool.check_certificate(np.eye(6), certificate | {"safe_weight": weight}) <= 7


def test_an_array_is_no_number():
    with pytest.raises(fbtool.FbtoolError, match="wrong type"):
        certificate = {"kind": "coins", "game": {"horizon": 7}, "hold": np.array(1, np.float32)}
        fbtool.check_certificate(np.eye(2), certificate)
