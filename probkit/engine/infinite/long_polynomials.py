"""A likelihood of thousands of terms, integrated without ever being written out.

Summing the finite variables out of a mixture or a hidden chain with unknown rates leaves a
polynomial in each rate r and in exp(-r). Its mean needs only the moments E[r^a exp(-s r)], which
are the Taylor coefficients of the rate's moment generating function.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache, lru_cache, partial, reduce
from itertools import accumulate
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy
from flint import arb, arb_series, ctx

from probkit.budget import spend
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import size
from probkit.numbers.computed import Computed
from probkit.numbers.dummies import Dummy
from probkit.numbers.enclosure import ball, precision
from probkit.symbolic.singularities import is_finite
from probkit.symbolic.terms import linear_form

if TYPE_CHECKING:
    from probkit.engine.infinite.latents import Latents

Terms = tuple[tuple[tuple[int, ...], int], ...]
"""The exponents and the coefficient of each term."""

_T, _S = Dummy("t", negative=True), Dummy("s")
_GUARD_BITS = 32
_TOO_LONG = "the likelihood of these observations", "use fewer of them"


class LongPolynomial(sympy.Expr):  # type: ignore[misc]  # sympy has no types
    """A polynomial in its arguments, which sympy does not look into."""

    is_commutative = True

    def __new__(cls, terms: Terms, *unknowns: sympy.Expr) -> Any:
        polynomial = super().__new__(cls, *unknowns)
        polynomial.terms = terms
        return polynomial

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.terms, *self.args

    @property
    def func(self) -> Callable[..., sympy.Expr]:
        return lambda *unknowns: LongPolynomial(self.terms, *unknowns)

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.terms, *self.args

    def written_out(self) -> sympy.Expr:
        spend(300 * len(self.terms) * (1 + len(self.args) // 4), *_TOO_LONG)
        return sympy.Add(*[sympy.Mul(c, *map(sympy.Pow, self.args, n)) for n, c in self.terms])


class _Rate(NamedTuple):
    """One variable x, and the unknowns that hold it: a line in x, and exponentials of lines."""

    mgf: sympy.Expr
    """Of the line, whose moments would come from those of x only with much cancellation."""
    line: tuple[sympy.Expr, sympy.Expr]
    place: int | None
    exponentials: tuple[tuple[int, sympy.Expr, sympy.Expr], ...]
    """The place of each exp(start + slope × line), with its start and slope."""

    def moments(self, times: tuple[int, ...], length: int) -> list[arb]:
        """E[line^a × the product of the exponentials, each so many times], for each a."""
        start, slope = (
            sympy.Add(*[n * part[i] for n, part in zip(times, self.exponentials, strict=True)])
            for i in (1, 2)
        )
        return _derivatives(sympy.exp(start) * self.mgf, slope, length, ctx.prec)


@lru_cache(maxsize=512)
def _derivatives(formula: sympy.Expr, at: sympy.Expr, length: int, bits: int) -> list[arb]:
    """A posterior's numerator and denominator need the same ones, as do rates with one prior."""
    spend(length * size(formula) * (4 + bits / 100), *_TOO_LONG)
    cap, ctx.cap = ctx.cap, length
    try:
        found = _series(formula, arb_series([ball(at), 1], prec=length)).coeffs()
    finally:
        ctx.cap = cap
    factorials = accumulate(range(1, length), operator.mul, initial=arb(1))
    return list(map(operator.mul, [*found, *[arb(0)] * length], factorials))


def _series(formula: sympy.Expr, t: arb_series) -> Any:
    if not formula.free_symbols:
        return ball(formula)
    if formula == _S:
        return t
    parts = [_series(part, t) for part in formula.args]
    if formula.is_Add or formula.is_Mul:
        return reduce(operator.add if formula.is_Add else operator.mul, parts)
    if isinstance(formula, sympy.exp):
        return parts[0].exp()
    if formula.exp.is_Integer:
        return (parts[0] if formula.exp > 0 else 1 / parts[0]) ** abs(int(formula.exp))
    return (parts[1] * parts[0].log()).exp()


class _Mean(NamedTuple):
    terms: Terms
    rates: tuple[_Rate, ...]
    constants: tuple[tuple[int, sympy.Expr], ...]
    multiplier: tuple[tuple[tuple[int, ...], sympy.Expr], ...]
    """A short polynomial in the rates' lines, by which the long one is multiplied."""

    def ball(self) -> arb:
        degree = max(max(powers) for powers, _ in self.terms)
        spend(len(self.terms) * len(self.multiplier) * 30 * (1 + ctx.prec // 1000), *_TOO_LONG)
        length = degree + max(3, *[max(more) for more, _ in self.multiplier]) + 1
        with precision(ctx.prec + _GUARD_BITS):
            return self._total(length)

    def _total(self, length: int) -> arb:
        tables = [cache(partial(rate.moments, length=length)) for rate in self.rates]
        constants = [(place, ball(constant)) for place, constant in self.constants]
        multiplier = [(more, ball(coefficient)) for more, coefficient in self.multiplier]
        total = arb(0)
        for powers, coefficient in self.terms:
            rows = [
                (
                    table(tuple([powers[i] for i, _, _ in rate.exponentials])),
                    0 if rate.place is None else powers[rate.place],
                )
                for rate, table in zip(self.rates, tables, strict=True)
            ]
            scale = prod([value ** powers[i] for i, value in constants], start=arb(coefficient))
            for more, factor in multiplier:
                moments = [row[a + b] for (row, a), b in zip(rows, more, strict=True)]
                total += prod(moments, start=scale * factor)
        return total


def mean_of_long(value: sympy.Expr, latents: Latents) -> sympy.Expr | None:
    """The mean of a sum of multiples of long polynomials; None unless each has the form above."""
    means = []
    for term in sympy.Add.make_args(value):
        rest, polynomial = term.as_independent(LongPolynomial, as_Add=False)
        if polynomial == 1:
            means.append(latents.expect(rest))
        elif (
            not isinstance(polynomial, LongPolynomial)
            or (mean := _mean(polynomial, rest, latents)) is None
        ):
            return None
        else:
            means.append(Computed("MeanOverRates", mean))
    return sympy.Add(*means)


def _mean(polynomial: LongPolynomial, rest: sympy.Expr, latents: Latents) -> _Mean | None:
    symbols = list(sympy.ordered((polynomial * rest).free_symbols))
    decays = [f for f in sympy.Mul.make_args(rest) if isinstance(f, sympy.exp) and f.free_symbols]
    terms = tuple(((*powers, *[1] * len(decays)), c) for powers, c in polynomial.terms)
    rest, unknowns = rest / sympy.Mul(*decays), list(enumerate([*polynomial.args, *decays]))
    rates = [_rate(x, [(i, u) for i, u in unknowns if u.has(x)], latents) for x in symbols]
    if not symbols or None in rates:
        return None
    found = [rate for rate in rates if rate is not None]
    back = {x: (x - rate.line[0]) / rate.line[1] for x, rate in zip(symbols, found, strict=True)}
    if (multiplier := rest.xreplace(back).as_poly(*symbols)) is None:
        return None
    constants = tuple((i, u) for i, u in unknowns if not u.free_symbols)
    return _Mean(terms, tuple(found), constants, tuple(multiplier.terms()))


def _rate(
    x: sympy.Symbol, unknowns: list[tuple[int, sympy.Expr]], latents: Latents
) -> _Rate | None:
    model, point = latents.laws.get(x, (None, None))
    if model is None or point != x or model.free_symbols or model.moment_scales() is None:
        return None
    lines: list[tuple[Any, sympy.Expr, sympy.Expr]] = []
    exponentials: list[tuple[int, sympy.Expr, sympy.Expr]] = []
    for place, unknown in unknowns:
        is_exp = isinstance(unknown, sympy.exp)
        form = linear_form(unknown.exp if is_exp else unknown, [x])
        if form is None or unknown.free_symbols != {x} or (is_exp and form[1][x] > 0):
            return None
        (exponentials if is_exp else lines).append((place, form[0], form[1][x]))
    try:
        mgf = latents.expect(sympy.exp(_T * x))
    except UnsupportedError:
        return None
    simple = all(
        isinstance(part, sympy.exp) or not part.has(_T) for part in mgf.atoms(sympy.Function)
    )
    if len(lines) > 1 or not simple or not is_finite(mgf.xreplace({_T: sympy.S.Zero})):
        return None
    power, start, slope = lines[0] if lines else (None, sympy.S.Zero, sympy.S.One)
    of_line = sympy.exp(start * _S) * mgf.xreplace({_T: slope * _S})
    in_line = [(place, a - b * start / slope, b / slope) for place, a, b in exponentials]
    return _Rate(of_line, (start, slope), power, tuple(in_line))
