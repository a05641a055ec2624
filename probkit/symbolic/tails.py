"""The sign of a function all the way to an end of its range, where a ball cannot reach.

For u from some start to infinity, a value is held as exp(c u) u^p log(u)^q times a ball. Where
the leading terms cancel, Taylor's theorem in w = 1/u gives the sign instead.
"""

from __future__ import annotations

from functools import cached_property, cmp_to_key
from math import prod
from typing import NamedTuple

import sympy
from flint import arb

from probkit.numbers.algebra import differentiated, factored, size
from probkit.numbers.comparison import compare
from probkit.numbers.dummies import Dummy
from probkit.numbers.enclosure import ball
from probkit.numbers.polynomials import pay
from probkit.symbolic.cells import distributed
from probkit.symbolic.signs import vanishes
from probkit.symbolic.singularities import is_finite

STARTS = [2**bits for bits in (2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32, 48, 64)]

Order = tuple[sympy.Expr, sympy.Expr, sympy.Expr]

_0, _1 = sympy.S.Zero, sympy.S.One
_LEVEL: Order = (_0, _0, _0)
_U, _W = Dummy("u", positive=True), Dummy("w", positive=True)
_MAX_ORDER = 24


class _Size(NamedTuple):
    order: Order
    factor: arb


def _compare(a: Order, b: Order) -> int:
    return next((found for x, y in zip(a, b, strict=True) if (found := compare(x, y))), 0)


def _over_w(power: sympy.Expr) -> sympy.Expr:
    """1/(1/w + 3) as w/(1 + 3 w), which has a value at 0."""
    return factored(power) if power.base.is_rational_function(_W) else power


def _without_logs_of_u(value: sympy.Expr) -> sympy.Expr:
    """With log(u) + log(1 + 3/u) for log(u + 3), and so for any rational function."""

    def apart(argument: sympy.Expr) -> sympy.Expr:
        if not argument.has(_U) or not argument.is_rational_function(_U):
            return sympy.log(argument)
        above, below = (sympy.degree(side, _U) for side in argument.as_numer_denom())
        rest = factored((argument * _U ** (below - above)).xreplace({_U: 1 / _W}))
        return (above - below) * sympy.log(_U) + sympy.log(rest.xreplace({_W: 1 / _U}))

    return value.replace(sympy.log, apart)


def _leading_derivative(value: sympy.Expr) -> sympy.Expr:
    """The first derivative that is not 0 at w = 0. Where it keeps a sign, so does the value."""
    for _ in range(_MAX_ORDER):
        pay(100 * size(value))
        at_end = value.xreplace({_W: _0})
        if not is_finite(at_end):
            break
        if not vanishes(at_end):
            return value
        value = differentiated(value, _W)
    return sympy.nan


class Tail:
    """A function of t, near one end of t's range. `inward` is 1 at the low end, -1 at the high."""

    def __init__(self, value: sympy.Expr, t: sympy.Symbol, end: sympy.Expr, inward: int) -> None:
        self._point: sympy.Expr = -inward * _U if end.is_infinite else end + inward / _U
        self._balls: dict[sympy.Symbol, arb] = {}
        self._function, self._t, self._end, self._inward = value, t, end, inward

    @cached_property
    def _value(self) -> sympy.Expr:
        value = self._function.rewrite((sympy.tanh, sympy.cosh, sympy.sinh), sympy.exp)
        digammas = (f for f in value.atoms(sympy.polygamma) if f.args[0] == 0)
        bounds = {f: self._digamma(f.args[1]) for f in digammas}
        value = value.xreplace(bounds).xreplace({self._t: self._point})
        # Multiplied out, log(u) - ψ(u) loses the two logs that would hide its sign.
        return sympy.Add(*distributed(_without_logs_of_u(value))) if bounds else value

    def _digamma(self, z: sympy.Expr) -> sympy.Expr:
        """ψ(z) = ψ(z + 1) - 1/z, and Stirling's series, which is off by less than its next term."""
        limit = z.xreplace({self._t: self._end})
        if limit != sympy.oo:
            return sympy.digamma(z + 1) - 1 / z if limit == 0 else sympy.digamma(z)
        self._balls[share := Dummy(positive=True)] = arb(0).union(arb(1))
        return sympy.log(z) - 1 / (2 * z) - 1 / (12 * z**2) + share / (120 * z**4)

    def point(self, start: int) -> sympy.Expr:
        return self._point.xreplace({_U: sympy.Integer(start)})

    def reaches(self, point: sympy.Expr) -> bool:
        """Is the point on the inner side of the end?"""
        return bool(self._end.is_infinite) or compare(point, self._end) == self._inward

    def limit(self) -> sympy.Expr:
        """The value at the end, where it is plain; otherwise nan."""
        terms = distributed(_without_logs_of_u(self._value).xreplace({_U: 1 / _W}))
        return sympy.Add(*[factored(term).xreplace({_W: _0}) for term in terms])

    def sign_beyond(self, start: int) -> int:
        """The sign between `point(start)` and the end; 0 if it is not proved."""
        factor = self._from(start).factor
        return (factor > 0) - (factor < 0)

    def sign_by_series(self, start: int) -> int:
        """The same, from the first derivative in w that is not 0 at the end."""
        parts = self._leading_derivatives
        return prod(self._sign_on(part, arb(0), 1 / arb(start)) ** n for part, n in parts)

    @cached_property
    def _leading_derivatives(self) -> list[tuple[sympy.Expr, int]]:
        """Of the function less its poles at w = 0, and of each pole's divisor, with its power."""
        value = _without_logs_of_u(self._value).xreplace({_U: 1 / _W})
        value = value.replace(lambda p: p.is_Pow and p.base.is_Add and p.exp.is_Integer, _over_w)
        terms, poles = distributed(value), dict[sympy.Expr, int]()
        for base, n in (f.as_base_exp() for term in terms for f in sympy.Mul.make_args(term)):
            if n.is_Integer and n < 0 and base.xreplace({_W: _0}) == 0:
                poles[base] = max(poles.get(base, 0), int(-n))
        clearing = [base**n for base, n in poles.items()]
        whole = sympy.Add(*[sympy.Mul(term, *clearing) for term in terms])
        return [(_leading_derivative(part), n) for part, n in [(whole, 1), *poles.items()]]

    def _sign_on(self, value: sympy.Expr, low: arb, high: arb, halvings: int = 5) -> int:
        found = ball(value, {**self._balls, _W: low.union(high)})
        if abs(found) > 0 or not halvings:
            return (found > 0) - (found < 0)
        middle = (low + high) / 2
        near = self._sign_on(value, low, middle, halvings - 1)
        return near * (near != 0 and self._sign_on(value, middle, high, halvings - 1) == near)

    def is_unbounded_beyond(self, start: int) -> bool:
        order, factor = self._from(start)
        return bool(factor > 0) and _compare(order, _LEVEL) > 0

    def _from(self, start: int) -> _Size:
        self._start = arb(start)
        pay(100 * size(self._value))
        return self._size(self._value)

    def _size(self, value: sympy.Expr) -> _Size:
        if not value.has(_U):
            return _Size(_LEVEL, ball(value, self._balls))
        if value == _U:
            return _Size((_0, _1, _0), arb(1))
        if value.is_Piecewise:
            return _Size(_LEVEL, arb.nan())
        if value.is_Add:
            return self._sum([self._size(term) for term in value.args])
        if value.is_Mul:
            orders, factors = zip(*map(self._size, value.args), strict=True)
            c, p, q = (sympy.Add(*column) for column in zip(*orders, strict=True))
            return _Size((c, p, q), prod(factors, start=arb(1)))
        base, exponent = value.as_base_exp()
        if exponent.has(_U):
            return self._exp(sympy.expand_mul(exponent * sympy.log(base)))
        if value.is_Pow:
            (c, p, q), factor = self._size(base)
            return _Size((c * exponent, p * exponent, q * exponent), factor ** ball(exponent))
        if isinstance(value, sympy.log):
            return self._log(self._size(value.args[0]))
        places = {sympy.Dummy(): self._bounded(self._size(part)) for part in value.args}
        return _Size(_LEVEL, ball(value.func(*places), places))

    def _exp(self, power: sympy.Expr) -> _Size:
        rate = power.coeff(_U)
        rest = self._size(sympy.expand_mul(power - rate * _U) if rate.is_number else power)
        falls = _compare(rest.order, _LEVEL) > 0 and rest.factor < 0
        factor = arb(0).union(arb(1)) if falls else self._bounded(rest).exp()
        return _Size((rate if rate.is_number else _0, _0, _0), factor)

    def _log(self, size: _Size) -> _Size:
        (c, p, q), factor = size
        growing = [_Size(o, ball(k)) for o, k in (((_0, _1, _0), c), ((_0, _0, _1), p)) if k != 0]
        return self._sum([*growing, _Size(_LEVEL, factor.log() if q == 0 else arb.nan())])

    def _sum(self, terms: list[_Size]) -> _Size:
        top = max((term.order for term in terms), key=cmp_to_key(_compare))
        shares = (
            self._bounded(_Size((c - top[0], p - top[1], q - top[2]), factor))
            for (c, p, q), factor in terms
        )
        return _Size(top, sum(shares, arb(0)))

    def _bounded(self, size: _Size) -> arb:
        """A ball around every value of something that does not grow."""
        direction = _compare(size.order, _LEVEL)
        if direction == 0:
            return size.factor
        (c, p, q), u, zero = map(ball, size.order), self._start, arb(0)
        # u times the slope of the logarithm, which must be negative from the start on.
        if size.order[0] != 0:
            slope = c * u + p.max(zero) + q.max(zero) / u.log()
        else:
            slope = p + q.max(zero) / u.log() if size.order[1] != 0 else q
        if direction > 0 or not slope < 0:
            return arb.nan()
        return size.factor * zero.union((c * u).exp() * u**p * u.log() ** q)
