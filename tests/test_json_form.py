import sys
from fractions import Fraction

import numpy as np
import pytest
from numpy.typing import NDArray

from fbtool.json_form import rebuilt


@pytest.mark.parametrize("hint", [NDArray[np.float64], NDArray[np.int64] | int, NDArray])
def test_an_array_comes_back_as_an_array(hint):
    array = rebuilt(hint, [1, 2])
    assert isinstance(array, np.ndarray) and array.tolist() == [1, 2]


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs the `type` statement")
def test_an_alias_stands_for_its_value():
    aliases = {"Fraction": Fraction}
    exec("type Row[Item] = tuple[Item, ...]; type Shares = Row[Fraction]", aliases)
    assert rebuilt(aliases["Shares"] | None, ["2/3"]) == (Fraction(2, 3),)
