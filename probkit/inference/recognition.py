"""Which built-in family, if any, a derived density or mass function belongs to."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import sympy

from probkit.calculus.cases import Splitter
from probkit.calculus.cells import Inequality
from probkit.calculus.facts import Facts
from probkit.calculus.pieces import threshold
from probkit.calculus.preparing import cell_of
from probkit.distributions.beta import Beta
from probkit.distributions.binomial import Binomial
from probkit.distributions.exponential import Exponential
from probkit.distributions.gamma import Gamma
from probkit.distributions.gaussian import Gaussian
from probkit.distributions.geometric import Geometric
from probkit.distributions.negative_binomial import NegativeBinomial
from probkit.distributions.poisson import Poisson
from probkit.distributions.protocol import Distribution
from probkit.distributions.uniform import Uniform
from probkit.errors import InputError
from probkit.numbers.tidying import tidy

Bounds = tuple[sympy.Expr, sympy.Expr]


def without_spikes(density: sympy.Expr) -> sympy.Expr:
    """Where two pieces meet, both may have counted the point. It goes to the piece on its right."""
    if not isinstance(density, sympy.Piecewise):
        return density
    earlier = [None, *[condition for _, condition in density.args]]
    pairs = zip(earlier, density.args, strict=False)
    return sympy.Piecewise(
        *[
            piece
            for before, piece in pairs
            if before is None or getattr(piece.cond, "strict", None) != before
        ]
    )


def trimmed(
    value: sympy.Expr, x: sympy.Symbol, known: list[sympy.Basic]
) -> tuple[sympy.Expr, Bounds]:
    """A piecewise function without the zeros at either end, and the bounds of what is left."""
    facts, everywhere = Facts(cell_of(known)), (-sympy.oo, sympy.oo)
    splitter = Splitter(frozenset([x] * (not x.is_integer)), lambda _: None)
    forms = splitter.forms(value, facts.cell) if value.has(sympy.Piecewise) else ()
    pieces = [(form, cell - facts.cell) for cell, form in forms if form != 0]
    if not pieces or not all(row.slope(x) for _, rows in pieces for row in rows):
        return value, everywhere
    bounds = []
    for side in (1, -1):
        inner = [_outermost(_ends(rows, x, side), -side, facts) for _, rows in pieces]
        bounds.append(_outermost(inner, side, facts))
    if None in bounds:
        return value, everywhere
    return (pieces[0][0] if len(pieces) == 1 else value), (bounds[0], bounds[1])


def _ends(rows: Iterable[Inequality], x: sympy.Symbol, side: int) -> list[sympy.Expr]:
    """The lower bounds on x (side 1) or the upper ones (side -1)."""
    facing = (row for row in rows if (row.slope(x) or 0) * side > 0)
    ends = [threshold(row, x) + side * int(bool(x.is_integer and row.strict)) for row in facing]
    return ends or [-side * sympy.oo]


def _outermost(ends: list[Any], side: int, facts: Facts) -> Any:
    """The least (side 1) or the greatest (side -1); None if that is not known."""
    if None in ends:
        return None
    return next((a for a in ends if all(a == b or facts.sign(b - a) == side for b in ends)), None)


def _line(value: sympy.Expr, x: sympy.Symbol) -> list[sympy.Expr] | None:
    """[constant, slope], if the value is a straight line in x."""
    polynomial = sympy.cancel(value).as_poly(x)
    if polynomial is None or polynomial.degree() > 1:
        return None
    return [tidy(polynomial.coeff_monomial(power)) for power in (1, x)]


def density_family(
    density: sympy.Expr, x: sympy.Symbol, bounds: Bounds
) -> Distribution[Any, Any] | None:
    """Each family is known by its support and by the derivative of its logarithm."""
    if density.has(sympy.Piecewise, sympy.erf, sympy.erfc, sympy.Abs):
        return None
    if not density.has(x):
        return Uniform(*bounds)
    score = sympy.Add(
        *[factor.diff(x) / factor for factor in sympy.Mul.make_args(sympy.factor_terms(density))]
    )
    with suppress(InputError, sympy.PolynomialError):
        if bounds == (-sympy.oo, sympy.oo) and (line := _line(score, x)):
            return Gaussian(tidy(-line[0] / line[1]), variance=tidy(-1 / line[1]))
        if bounds == (0, sympy.oo) and (line := _line(score * x, x)):
            return Gamma(line[0] + 1, rate=-line[1]) if line[0] != 0 else Exponential(-line[1])
        if bounds == (0, 1) and (line := _line(score * x * (1 - x), x)):
            return Beta(line[0] + 1, 1 - line[0] - line[1])
    return None


def countable_family(
    mass: sympy.Expr, k: sympy.Symbol, known: list[sympy.Basic]
) -> Distribution[Any, Any] | None:
    """Each family is known by its least outcome and by the ratio of one mass to the one before."""
    form, (low, high) = trimmed(mass, k, known)
    if form.has(sympy.Piecewise, sympy.uppergamma, sympy.floor) or low.is_infinite:
        return None
    shifted = form.xreplace({k: k + low})
    ratio = sympy.combsimp(
        sympy.powsimp(sympy.factor(shifted.xreplace({k: k + 1})) / sympy.factor(shifted))
    )
    with suppress(InputError, sympy.PolynomialError):
        if (line := _line(ratio * (k + 1), k)) is None:
            return None
        start, slope = line
        if not high.is_infinite:
            whole = low == 0 and tidy(start + slope * high) == 0
            return Binomial(high, tidy(slope / (slope - 1))) if whole else None
        if slope == 0:
            return Poisson(start) if low == 0 else None
        r, p = tidy(start / slope), tidy(1 - slope)
        if low == r:
            return Geometric(p) if r == 1 else NegativeBinomial(r, p, "trials")
        return NegativeBinomial(r, p, "failures") if low == 0 else None
    return None
