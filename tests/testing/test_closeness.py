import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from probkit import InputError
from probkit.testing import assert_close

TINY = Fraction(2, 3) ** 5000


@pytest.mark.parametrize(
    ("approximate", "value"),
    [
        (0.1 + 0.2, "3/10"),
        (-1 / 3, "-1/3"),
        (0.0, 0),
        (1e-300 / 3, Fraction(1, 3 * 10**300)),
        (np.float64(1) / 7, "1/7"),
        (math.sqrt(2), sympy.sqrt(2)),
        (sympy.pi.evalf(30), sympy.pi),
        ((Decimal(2) / 3) ** 5000, TINY),
        (5000 * math.log(2 / 3), 5000 * sympy.log(sympy.Rational(2, 3))),
        (-math.inf, -sympy.oo),
    ],
    ids=type,
)
def test_a_rounded_value_passes(approximate, value):
    assert assert_close(approximate, value) is None


@pytest.mark.parametrize(
    ("approximate", "value", "message"),
    [
        (0.3334, "1/3", r"0.3334 is not 1/3 ≈ 0.3333.*relative error is 0.00020, past rel=1e-09"),
        (-0.5, "1/2", "relative error is 2.0"),
        (2e-300, "1e-300", "relative error is 1.0"),
        (0.0, "1e-300", "relative error is 1.0"),
        (0.0, TINY, r"0.0 is not 3.497\d+e-881: .*underflows"),
        (1e-17, 0, "abs="),
        (3.14, sympy.pi, "3.14 is not pi ≈ 3.14159"),
        (math.nan, 1, "is nan, not a finite"),
        (math.inf, 1, "is inf, not a finite"),
        (-1e308, -sympy.oo, "is not -inf"),
        (math.inf, -sympy.oo, "is not -inf"),
    ],
    ids=type,
)
def test_a_failure_says_what_differed(approximate, value, message):
    with pytest.raises(AssertionError, match=message):
        assert_close(approximate, value)


@given(st.integers(-400, 400), st.integers(-20, 20), st.sampled_from([-1, 1]))
def test_the_tolerance_is_relative_and_includes_its_ends(exponent, percent, sign):
    value = sign * Fraction(10) ** exponent
    near = value * Fraction(100 + percent, 100)
    assert_close(near, value, rel=Fraction(abs(percent), 100))
    assert_close(near, value, rel=0, abs=abs(near - value))
    if percent:
        with pytest.raises(AssertionError):
            assert_close(
                near, value, rel=Fraction(abs(percent) - 1, 100), abs=abs(near - value) / 2
            )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("0.33", "1/3"), "use check"),
        ((Fraction(1, 3), 1 / 3), "rounded result"),
        ((0.5, sympy.Symbol("p")), "until p has a value"),
        ((None, 1), "expected a number"),
        ((0.5, "1/2", -1), "rel must be 0 or more"),
    ],
)
def test_misuse_is_an_input_error(arguments, message):
    with pytest.raises(InputError, match=message):
        assert_close(*arguments)
