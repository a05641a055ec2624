"""The integral of a polynomial of high degree, worked out in FLINT."""

from __future__ import annotations

from math import comb

import sympy

from probkit.numbers.polynomials import Field, pay
from probkit.symbolic.terms import degree_in

_LEAST_DEGREE = 12
_MAX_DEGREE = 5000


def polynomial_integral(
    integrand: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr
) -> sympy.Expr | None:
    """None unless it is such a polynomial, between ends that are polynomials too."""
    degree = degree_in(integrand, x) or 0
    if not _LEAST_DEGREE <= degree <= _MAX_DEGREE or low.is_infinite or high.is_infinite:
        return None
    scale, varying = integrand.as_independent(x, as_Add=False)
    field = Field(sympy.Add(varying, x, low, high, evaluate=False))
    (top, bottom), *ends = map(field.quotient, (varying, high, low))
    if not all(below.is_constant() for _, below in ends):
        return None
    place, unknowns = field.unknowns.index(x), top.context().gens()
    antiderivative = top.integral(place)
    values = []
    for above, below in ends:
        # Each term of the result is met once for each degree, with ever longer coefficients.
        terms = comb(degree + len(above) - 1, degree) if len(above) else 1
        pay(len(antiderivative) * (10 + terms * (1 + degree // 300) ** 2 // 3))
        values.append(
            antiderivative.compose(*unknowns[:place], above / below, *unknowns[place + 1 :])
        )
    return scale * field.expression(values[0] - values[1]) / field.expression(bottom)
