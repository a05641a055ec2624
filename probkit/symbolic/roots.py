"""Every point at which a function of one variable changes sign, with proof."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cmp_to_key
from itertools import pairwise
from typing import Any, NamedTuple

import sympy
from flint import arb, arb_poly, arb_series

from probkit.errors import UnsupportedError
from probkit.numbers.algebra import cancelled, differentiated, is_rational_function, size
from probkit.numbers.comparison import compare
from probkit.numbers.conversion import infinite_sign
from probkit.numbers.dummies import Dummy
from probkit.numbers.enclosure import ball, enclose, midpoint, precision
from probkit.numbers.large import substituted
from probkit.numbers.messages import named
from probkit.numbers.polynomials import pay
from probkit.numbers.prices import bits_of
from probkit.numbers.roots import Root
from probkit.symbolic.descartes import falls_once
from probkit.symbolic.signs import Signs, vanishes
from probkit.symbolic.singularities import roots
from probkit.symbolic.tails import STARTS, Tail

BITS = 128
_MAX_DEGREE = 40
_MAX_PIECES = 4_000
_PLAIN_PIECES = 30  # past these, terms are likely to be cancelling
_TERMS = 8
_OFF_CENTRE = sympy.Rational(2039, 4096)  # a root is likelier to be at the very middle


class UncertifiedError(UnsupportedError):
    """Ball arithmetic did not settle a sign. The argument says where."""

    def __str__(self) -> str:
        return f"the sign of a function cannot be certified {self.args[0]}"


def closed_roots(amount: sympy.Expr, x: sympy.Symbol, signs: Signs) -> list[sympy.Expr]:
    """The formulas for x at which the amount is 0, less those that the signs rule out."""
    found = []
    for claims, root in roots(amount, x):
        bounds = [(a.xreplace({x: root}), r) for a, r in claims] if root is not None else []
        cell = signs.cell.where(claim for claim in claims if claim[0].has(x))
        excluded = any(r != "==" and signs.possible(a) == {-1} for a, r in bounds)
        if root is not None and cell is not None and not cell.is_empty() and not excluded:
            found.append(root)
    return list(dict.fromkeys(found))


def function_of(value: sympy.Expr, *symbols: sympy.Symbol) -> sympy.Lambda:
    """A function whose variables no substitution for the symbols can reach."""
    bound = {x: Dummy(x.name, dummy_index=0, **x.assumptions0) for x in symbols}
    return sympy.Lambda(tuple(bound.values()), value.xreplace(bound))


class SignChart(NamedTuple):
    """A function has `signs[n]` just before `points[n]`, and the last sign after the last point."""

    points: list[sympy.Expr]
    signs: list[int]


def sign_chart(
    value: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, falls: bool = False
) -> SignChart:
    """The signs of a smooth function of x alone, between two ends that may be infinite.

    `falls` says that its sign is known to change at most once, and from + to -.

    >>> x = sympy.Symbol("x", real=True)
    >>> sign_chart(x**2 - 2, x, -sympy.oo, sympy.oo)
    SignChart(points=[-sqrt(2), sqrt(2)], signs=[1, -1, 1])
    """
    exact = _zeros_and_poles(value, x)
    if exact is None:
        falls = falls or (value.has(sympy.polygamma) and falls_once(value, x, low))
        return _Bisection(value, x, falls).chart(low, high)
    points = strictly_between(exact, low, high)
    trials = (inner_point(a, b) for a, b in pairwise([low, *points, high]))
    return SignChart(points, [compare(substituted(value, {x: trial}), 0) for trial in trials])


def strictly_between(
    points: set[sympy.Expr], low: sympy.Expr, high: sympy.Expr
) -> list[sympy.Expr]:
    """Those of the constants that lie between the ends, in order."""
    inside = (p for p in points if _is_below(low, p) and _is_below(p, high))
    return sorted(inside, key=cmp_to_key(compare))


def _is_below(a: sympy.Expr, b: sympy.Expr) -> bool:
    return bool(infinite_sign(a) or infinite_sign(b)) or compare(a, b) < 0


def inner_point(low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    """A point strictly between two others."""
    if low.is_infinite and high.is_infinite:
        return sympy.S.Zero
    point = high - 1 if low.is_infinite else low + 1 if high.is_infinite else (low + high) / 2
    near = sympy.Rational(midpoint(enclose(point, BITS)))
    return near if _is_below(low, near) and _is_below(near, high) else point


def simplest_near(value: sympy.Expr) -> sympy.Expr:
    """The fraction that the value is, if it is a simple one."""
    return sympy.Rational(midpoint(enclose(value, BITS)).limit_denominator(10**12))


def _zeros_and_poles(value: sympy.Expr, x: sympy.Symbol) -> set[sympy.Expr] | None:
    """Of a quotient of polynomials with rational coefficients and a modest degree."""
    degrees = [abs(power.exp) for power in value.atoms(sympy.Pow)]
    if not is_rational_function(value) or max([len(value.args), *degrees]) > _MAX_DEGREE:
        return None
    sides = [sympy.Poly(side, x, domain="QQ") for side in sympy.fraction(cancelled(value))]
    if any(side.degree() > _MAX_DEGREE for side in sides):
        return None
    factors = (factor for side in sides for factor, _ in side.factor_list()[1])
    return {root for factor in factors for root in _real_roots(factor)}


def _real_roots(irreducible: sympy.Poly) -> list[sympy.Expr]:
    if irreducible.degree() <= 2:
        return [root for root in sympy.roots(irreducible) if root.is_real]
    function = function_of(irreducible.as_expr(), irreducible.gen)
    brackets = irreducible.intervals(eps=sympy.Rational(1, 2**30), fast=True)
    return [Root(function, *bracket) for bracket, _ in brackets]


def taylor_balls(value: sympy.Expr, x: sympy.Symbol, piece: arb) -> tuple[arb, arb]:
    """Balls around a function and its slope on a piece, from its series at the centre."""

    def series(at: arb) -> arb_series:
        values: dict[sympy.Expr, Any] = {x: arb_series([at, 1], prec=_TERMS + 1)}
        for f in value.atoms(sympy.polygamma):  # FLINT has the series of log Γ
            z: Any = ball(f.args[1], values)
            values[f] = z.lgamma().derivative() / z.derivative() if f.args[0] == 0 else None
        return arb_series(ball(value, values), prec=_TERMS)

    pay(100 * size(value))
    try:
        centre, around = series(piece.mid()), series(piece)
    except (AttributeError, TypeError, ValueError, ZeroDivisionError):  # FLINT has no such series
        return arb.nan(), arb.nan()
    polynomial = arb_poly([*[centre[n] for n in range(_TERMS - 1)], around[_TERMS - 1]])
    gap = piece - piece.mid()
    return polynomial(gap), polynomial.derivative()(gap)


class _Bisection:
    """Cuts the range until each piece has one sign, or a slope of one sign."""

    def __init__(self, value: sympy.Expr, x: sympy.Symbol, falls: bool) -> None:
        self._value, self._x, self._falls = value, x, falls
        level, self._moving = value.as_independent(x, as_Add=True)
        self._level = enclose(level, BITS)
        # Of a function that falls, only the slope's sign is used.
        self._slope = sympy.S.NegativeOne if falls else differentiated(self._moving, x)
        self._has_trigamma = self._slope.has(sympy.polygamma)

    def _at(self, x: arb) -> arb:
        return self._level + ball(self._moving, {self._x: x})

    def chart(self, low: sympy.Expr, high: sympy.Expr) -> SignChart:
        with precision(BITS):
            middle = inner_point(low, high)
            first, last = self._cut(low, 1, middle), self._cut(high, -1, middle)
            chart, pending = SignChart([], [self._sign(first)]), [(first, last)]
            patience = max(_PLAIN_PIECES, size(self._moving))  # each term may add a peak
            for done in range(_MAX_PIECES):
                pending += self._settle(*pending.pop(), chart, closely=done > patience)
                if not pending:
                    return chart
        raise UncertifiedError(f"near {pending[-1][0].evalf(6)}")

    def _sign(self, point: sympy.Expr) -> int:
        value = self._at(ball(point))
        if not (value > 0 or value < 0):
            raise UncertifiedError(f"at {point}")
        return 1 if value > 0 else -1

    def _cut(self, end: sympy.Expr, inward: int, middle: sympy.Expr) -> sympy.Expr:
        """A rational point beyond which the function keeps its sign."""
        if end.is_Rational and abs(self._at(ball(end))) > 0:
            return end
        for point in self._settled_points(Tail(self._value, self._x, end, inward), inward, middle):
            return point
        raise UncertifiedError(f"towards {named(end)}")

    def _settled_points(self, tail: Tail, inward: int, middle: sympy.Expr) -> Iterator[sympy.Expr]:
        """The cheapest proofs come first."""
        starts = {_rational_towards(tail.point(start), -inward): start for start in STARTS}
        points = [p for p in starts if inward * (middle - p) > 0 and tail.reaches(p)]
        yield from (p for p in points if self._falls and inward * self._at(ball(p)) > 0)
        yield from (p for p in points if tail.sign_beyond(starts[p]))
        yield from (p for p in points if tail.sign_by_series(starts[p]))

    def _settle(
        self, low: sympy.Expr, high: sympy.Expr, chart: SignChart, closely: bool
    ) -> list[tuple[sympy.Expr, sympy.Expr]]:
        """Note the piece's root, if it has just one, or return its halves."""
        pay(sum(bits_of(n) // 250 for n in sympy.Tuple(low, high).atoms(sympy.Rational)) ** 2)
        piece, middle = ball(low).union(ball(high)), low + (high - low) * _OFF_CENTRE
        if abs(self._at(piece)) > 0:
            return []
        # The ball of a trigamma function is slow, and the series has no need of it.
        slope = arb.nan() if self._has_trigamma else ball(self._slope, {self._x: piece})
        if (closely or self._has_trigamma) and not abs(slope) > 0:
            value, slope = self._closely(piece)
            if abs(value) > 0:
                return []
        if abs(slope) > 0:
            if self._sign(high) != chart.signs[-1]:
                chart.points.append(self._root(low, high, chart.signs[-1]))
                chart.signs.append(-chart.signs[-1])
            return []
        centre = ball(middle)
        if abs(self._at(centre) + slope * (piece - centre)) > 0:
            return []
        return [(middle, high), (low, middle)]

    def _closely(self, piece: arb) -> tuple[arb, arb]:
        """The function and its slope by Taylor's theorem, which sees that their terms cancel."""
        value, slope = taylor_balls(self._value, self._x, piece)
        if value.is_finite():
            return value, slope
        divisors = {
            p.base for p in self._value.atoms(sympy.Pow) if p.base.is_Add and p.exp.is_negative
        }
        values = {self._x: piece} | {d: taylor_balls(d, self._x, piece)[0] for d in divisors}
        return ball(self._value, values), ball(self._slope, values)

    def _root(self, low: sympy.Expr, high: sympy.Expr, before: int) -> sympy.Expr:
        for _ in range(12):  # the bracket is printed, and tells where the root is
            middle = low + (high - low) * _OFF_CENTRE
            low, high = (middle, high) if self._sign(middle) == before else (low, middle)
        root = Root(function_of(self._value, self._x), low, high)
        simple = simplest_near(root)
        close = ball(root).overlaps(ball(simple))
        return simple if close and vanishes(self._value.xreplace({self._x: simple})) else root


def _rational_towards(point: sympy.Expr, direction: int) -> sympy.Expr:
    """The point if it is rational, and otherwise a rational just beside it."""
    near = ball(point).upper() if direction > 0 else ball(point).lower()
    return point if point.is_Rational else sympy.Rational(midpoint(near))
