"""Which built-in family, if any, a derived density or mass function belongs to."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import sympy

from probkit.calculus.cases import Splitter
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
    pieces = []
    for cell, form in splitter.forms(value, facts.cell) if value.has(sympy.Piecewise) else ():
        rows = [row for row in cell - facts.cell if form != 0]
        ends = [[_end(row, x) for row in rows if row.slope(x) == side] for side in (1, -1)]
        ends = [
            [b for b in found if all(facts.sign(side * (b - c)) in (0, 1) for c in found)]
            for found, side in zip(ends, (1, -1), strict=True)
        ]
        if any(row.slope(x) not in (1, -1) and not row.slope(x) for row in rows):
            return value, everywhere
        if form != 0:
            pieces.append((form, next(iter(ends[0]), -sympy.oo), next(iter(ends[1]), sympy.oo)))
    if not pieces:
        return value, everywhere
    lows, highs = ([piece[i] for piece in pieces] for i in (1, 2))
    low = next((a for a in lows if all(a == b or facts.sign(b - a) == 1 for b in lows)), -sympy.oo)
    high = next(
        (a for a in highs if all(a == b or facts.sign(a - b) == 1 for b in highs)), sympy.oo
    )
    return (pieces[0][0] if len(pieces) == 1 else value), (low, high)


def _end(row: Any, x: sympy.Symbol) -> sympy.Expr:
    return threshold(row, x) + (row.slope(x) if x.is_integer and row.strict else 0)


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
