"""Definite integrals of rational functions, by partial fractions."""

from __future__ import annotations

import sympy

from probkit.budget import spend
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import cancelled, factored
from probkit.numbers.large import substituted
from probkit.numbers.messages import named
from probkit.numbers.polynomials import Field
from probkit.symbolic.integrate.facts import DivergenceError, Facts, UndecidedError
from probkit.symbolic.terms import ZERO, degree_in, polynomial_in


def rational_integral(
    quotient: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, facts: Facts
) -> sympy.Expr:
    """For a denominator that factors into lines and quadratics with no real root."""
    top, bottom = cancelled(quotient).as_numer_denom()
    degree = (degree_in(bottom, x) or 0) + (degree_in(top, x) or 0) // 4
    unknowns = Field(top / bottom).unknowns
    steps = 3000 * degree**2 * max(len(quotient.free_symbols), min(len(unknowns), 2)) ** 3
    spend(steps, "these partial fractions", "use smaller powers, or fewer symbols")
    if top == 0:
        return ZERO
    is_endless = low.is_infinite or high.is_infinite
    # The poles and, at an infinite end, convergence depend on the degrees, which must not drop.
    for part in (top, bottom) if is_endless else (bottom,):
        if facts.is_zero(leading := sympy.LC(part, x)):
            raise UndecidedError(leading)
    if is_endless and sympy.degree(top, x) > sympy.degree(bottom, x) - 2:
        raise DivergenceError
    result = ZERO
    # With t and exp(t), or several powers of e, among its coefficients, sympy's apart fails.
    masks = {p: sympy.Dummy() for p in unknowns if p.free_symbols or isinstance(p, sympy.exp)}
    masks = {part: mask for part, mask in masks.items() if not part.is_Symbol}
    back = {mask: part for part, mask in masks.items()}
    masked = (top / bottom).subs(masks)
    if any(sympy.degree(f, x) > 2 for f, _ in sympy.factor_list(sympy.denom(masked), x)[1]):
        raise UnsupportedError(f"there is no exact method for the integral of {named(quotient)}")
    for term in sympy.Add.make_args(sympy.apart(masked, x)):
        result += _partial_fraction(term.xreplace(back), x, low, high, facts)
    return result


def _partial_fraction(
    term: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, facts: Facts
) -> sympy.Expr:
    # At an infinite end the logarithms of all the terms cancel, so each counts as 0 there.
    top, bottom = term.as_numer_denom()
    if not bottom.has(x):
        antiderivative = sympy.Poly(term, x).integrate().as_expr()
        return substituted(antiderivative, {x: high}) - substituted(antiderivative, {x: low})
    (base, times), *others = [(f, n) for f, n in sympy.factor_list(bottom, x)[1] if f.has(x)]
    monic = sympy.Poly(base, x).monic()
    top = cancelled(term * monic.as_expr() ** times)
    if others or polynomial_in(top, x, monic.degree() - 1) is None:
        raise UnsupportedError(f"there is no exact method for the integral of {named(term)}")
    if monic.degree() == 1:
        try:
            return top * _of_pole(-monic.TC(), times, low, high, facts)
        except DivergenceError:
            if facts.is_zero(top):
                return ZERO
            raise
    centre = -monic.all_coeffs()[1] / 2
    height = factored(monic.TC() - centre**2)
    if monic.degree() > 2 or not facts.is_positive(height):
        raise UnsupportedError(f"there is no exact method for the integral of {named(term)}")
    odd, even = top.diff(x), top.subs(x, centre)
    ends = (end if end.is_infinite else end - centre for end in (high, low))
    upper, lower = (_of_quadratic(odd, even, height, times, end) for end in ends)
    return upper - lower


def _of_pole(
    pole: sympy.Expr, times: int, low: sympy.Expr, high: sympy.Expr, facts: Facts
) -> sympy.Expr:
    """The integral of (x - pole)^-times."""
    gaps = [end if end.is_infinite else end - pole for end in (low, high)]
    side = 1 if facts.sign(gaps[1]) != -1 and facts.is_positive(gaps[0]) else -1
    if side == -1:
        facts.converges_if(-gaps[1])

    def antiderivative(gap: sympy.Expr) -> sympy.Expr:
        if gap.is_infinite:
            return ZERO
        return sympy.log(side * gap) if times == 1 else gap ** (1 - times) / (1 - times)

    return antiderivative(gaps[1]) - antiderivative(gaps[0])


def _of_quadratic(
    odd: sympy.Expr, even: sympy.Expr, height: sympy.Expr, times: int, z: sympy.Expr
) -> sympy.Expr:
    """The antiderivative of (odd × z + even)/(z² + height)^times."""
    root = sympy.sqrt(height)
    area = (sympy.sign(z) * sympy.pi / 2 if z.is_infinite else sympy.atan(z / root)) / root
    for k in range(1, times):
        edge = ZERO if z.is_infinite else z / (z**2 + height) ** k
        area = (edge + (2 * k - 1) * area) / (2 * k * height)
    if z.is_infinite:
        return even * area
    square = z**2 + height
    return (
        even * area
        + odd * (sympy.log(square) if times == 1 else square ** (1 - times) / (1 - times)) / 2
    )
