"""An integral without a closed form, as an exact number with certified digits."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cmp_to_key, lru_cache
from itertools import pairwise
from typing import Any

import sympy
from flint import acb, arb, ctx

from probkit.budget import bounded, steps_left
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import expanded, real_zeros
from probkit.numbers.analytic import Function
from probkit.numbers.asymptotics import NoBoundError, require
from probkit.numbers.basic_functions import in_basic_functions, pay
from probkit.numbers.branches import resolved, switches
from probkit.numbers.certified import Accumulation
from probkit.numbers.comparison import compare
from probkit.numbers.dummies import Dummy, is_polynomial
from probkit.numbers.enclosure import ball, midpoint, precision
from probkit.numbers.large import substituted
from probkit.numbers.tails import Tail, doublings

_X = sympy.Symbol("x", real=True)
_T = Dummy("t", positive=True)
_FARTHEST = 400  # a tail must have a bound from 2 to this power on


class DivergenceError(NoBoundError):
    """A tail is proved to diverge."""


@bounded
def certified_integral(integrand: sympy.Expr, x: sympy.Symbol, low: Any, high: Any) -> sympy.Expr:
    """The integral as an exact number, if it is proved to converge absolutely.

    An end may be infinite, or hold symbols that get values later. The integrand holds only x.

    >>> x = sympy.Symbol("x")
    >>> area = certified_integral(x**-x, x, 0, 1)
    >>> area, area.evalf(10)
    (Integral(x**(-x), (x, 0, 1)), 1.291285997)
    """
    area = CertifiedIntegral.proved(integrand, x, low, high)
    # No number of digits would show that it is 0.
    is_odd = low == -high and substituted(integrand, {x: -x}) == -integrand
    return sympy.S.Zero if is_odd else area


class CertifiedIntegral(Accumulation):
    """What `certified_integral` returns, apart from a constant factor."""

    variable, notation, letters = _X, sympy.Integral, "xtuvwsyz"

    def __new__(cls, body: sympy.Basic, low: sympy.Expr, high: sympy.Expr) -> Any:
        return sympy.S.Zero if low == high else super().__new__(cls, body, low, high)

    def _eval_derivative(self, symbol: sympy.Symbol) -> sympy.Expr:
        body, *ends = self.args
        low, high = (
            body.formula.xreplace({_X: end}) * end.diff(symbol) if end.has(symbol) else sympy.S.Zero
            for end in ends
        )
        return high - low

    def _require_value(self) -> None:
        body, low, high = self.args
        if not self.free_symbols:
            return super()._require_value()
        # What lies between the ends is proved when they have values. A fixed end is proved now.
        with precision(64):
            Function(_basic(body.formula), _X)
            for end, inward in ((low, 1), (high, -1)):
                if not end.free_symbols:
                    way = sympy.sign(end) if end.is_infinite else inward
                    formula = _from(
                        _basic(body.formula), sympy.S.Zero if end.is_infinite else end, way
                    )
                    try:
                        End(formula, Function(formula, _T), 1 if end.is_infinite else -1, arb(1))
                    except NoBoundError as error:
                        raise self._refusal(error) from None
        return None

    def _refusal(self, error: NoBoundError) -> Exception:
        return self._divergent() if isinstance(error, DivergenceError) else self._unproved()

    def _enclosures(self, bits: int) -> Iterator[arb]:
        body, low, high = self.args
        way = _order(high, low)
        try:
            stretches = _stretches(_basic(body.formula), *(low, high)[:: way or 1]) if way else []
            for found in integrals(stretches, _T, bits):
                yield way * found
        except NoBoundError as error:
            raise self._refusal(error) from None

    @bounded
    def _ball_(self, values: Mapping[sympy.Symbol, arb] | None = None) -> arb:
        if not self.free_symbols:
            return super()._ball_()
        body, *ends = self.args
        bits = ctx.prec
        pay(bits**2)
        with precision(bits + self._guard_bits() + 60):
            balls = [ball(end, values) if end.free_symbols else None for end in ends]
            if not all(b is None or b.is_finite() for b in balls):
                return arb.nan()
            # A search for a root asks at many close points. They share the integral up to a
            # round number, unless the short way from there crosses a singularity.
            for figures in (4, None):
                rest, anchors = arb(0), list(ends)
                for place, way in enumerate((-1, 1)):
                    if (point := balls[place]) is not None:
                        anchors[place] = _rounded(point, figures, -way)
                        rest += way * _short_way(body.formula, anchors[place], point, bits)
                if rest.is_finite():
                    with precision(bits), suppress(UnsupportedError):
                        return ball(self.func(body, *anchors)) + rest
        return arb.nan()


def _short_way(formula: sympy.Expr, anchor: sympy.Rational, point: arb, bits: int) -> arb:
    with suppress(NoBoundError):
        return integrated(_compiled(formula, ctx.prec), ball(anchor), point, bits, arb(0))
    return arb.nan()


def _rounded(point: arb, figures: int | None, way: int) -> sympy.Rational:
    """The centre of a ball, moved up or down to this many binary figures."""
    centre = sympy.Rational(midpoint(point))
    if figures is None or centre == 0:
        return centre
    step = sympy.Integer(2) ** (abs(centre.p).bit_length() - centre.q.bit_length() - figures)
    return -way * (-way * centre // step) * step


@lru_cache(maxsize=256)
def _basic(formula: sympy.Expr) -> sympy.Expr:
    return in_basic_functions(formula, _X)


@lru_cache(maxsize=32)
def _compiled(formula: sympy.Expr, bits: int) -> Function:
    return Function(_basic(formula), _X)


def _order(a: sympy.Expr, b: sympy.Expr) -> int:
    if a.is_infinite or b.is_infinite:
        return 0 if a == b else int(sympy.sign(a if a.is_infinite else -b))
    return compare(a, b)


@lru_cache(maxsize=64)
def _stretches(
    formula: sympy.Expr, low: sympy.Expr, high: sympy.Expr
) -> list[tuple[sympy.Expr, sympy.Expr]]:
    """Formulas in t, each with a length, whose integrals from 0 add up to the whole.

    The range is cut at the kinks and singular points that algebra finds, and each stretch starts
    at one. Quadrature finds any other kink by bisection.
    """
    amounts = switches(formula) | {part.args[0] for part in formula.atoms(sympy.log)}
    amounts |= {p.base for p in formula.atoms(sympy.Pow) if not (p.exp.is_Integer and p.exp > 0)}
    zeros = {zero for amount in amounts for zero in real_zeros(amount, _X)[0]}
    inner = [zero for zero in zeros if _order(low, zero) < 0 < _order(high, zero)]
    if not inner and low.is_infinite and high.is_infinite:
        inner = [sympy.S.Zero]
    found = []
    for a, b in pairwise([low, *sorted(inner, key=cmp_to_key(_order)), high]):
        if _order(a, b) == 0:
            continue
        point = b - 1 if a.is_infinite else a + 1 if b.is_infinite else (a + b) / 2

        def sign(amount: sympy.Expr, point: sympy.Expr = point) -> int | None:
            listed, complete = real_zeros(amount, _X)
            keeps_sign = complete and zeros.issuperset(listed)
            return compare(amount.xreplace({_X: point}), 0) if keeps_sign else None

        smooth = resolved(formula, sign)
        length = sympy.oo if a.is_infinite or b.is_infinite else (b - a) / 2
        ends = [(end, way) for end, way in ((a, 1), (b, -1)) if not end.is_infinite]
        found += [(_from(smooth, end, way), length) for end, way in ends if smooth != 0]
    return found


def _from(formula: sympy.Expr, end: sympy.Expr, way: int) -> sympy.Expr:
    """The formula at a distance t from an end, with what cancels at the end cancelled."""

    def cancelled(part: sympy.Expr) -> sympy.Expr:
        with suppress(UnsupportedError):
            if ball(part, {_T: arb(0)}).contains(0):
                return expanded(part, deep=False)
        return part

    pay(600 * sum(1 for _ in sympy.preorder_traversal(formula)))
    moved = in_basic_functions(substituted(formula, {_X: end + way * _T}), _T)
    return moved.replace(lambda p: p.is_Add and p.has(_T) and is_polynomial(p, _T), cancelled)


def integrated(function: Function, low: arb, high: arb, bits: int, scale: arb) -> arb:
    """The integral over a finite range, to within 2^-bits of the scale or of its own parts."""

    errors: list[BaseException] = []

    def integrand(z: acb, analytic: bool) -> acb:
        """An error cannot pass through FLINT, so it is kept, and zeros end the work at once."""
        if not errors:
            try:
                found = function(z, analytic)
                # No bisection will get round a single point that has no value.
                require(found.is_finite() or analytic or z.rel_accuracy_bits() < ctx.prec - 12)
                return found
            except BaseException as error:
                errors.append(error)
        return acb(0)

    if low == high:
        return arb(0)
    # FLINT would bisect a stretch of zeros for ever under a tolerance of 0.
    tolerance = (scale * arb(2) ** -bits).max(arb(2) ** -(2**200))
    most = steps_left() // 20 + 10
    limits: dict[str, Any] = {"eval_limit": most, "depth_limit": most, "use_heap": True}
    start, stop = low.mid(), high.mid()
    found = acb.integral(
        integrand, start, stop, rel_tol=arb(2) ** -bits, abs_tol=tolerance, **limits
    )
    if errors:
        raise errors[0]
    edges = (function.at(end) * arb(0, end.rad()) for end in (low, high) if not end.is_exact())
    return sum(edges, found.real) if found.is_finite() else arb.nan()


class End:
    """The last part of an integral: from t = 2^n to infinity, or from t = 2^-n down to 0."""

    def __init__(self, formula: sympy.Expr, function: Function, way: int, beyond: arb) -> None:
        (self._t,) = formula.free_symbols or {_T}
        self.function, self.way = function, way
        self._formula = (
            formula if way > 0 else formula.xreplace({self._t: 1 / self._t}) / self._t**2
        )
        self._exponents = (n for n in doublings(40 * ctx.prec) if arb(2) ** n > beyond**way)
        self.point, self.rest = self._next(_FARTHEST + int(abs(float(beyond.log())) * 1.5))

    def _next(self, most: float) -> tuple[arb, arb]:
        for n in self._exponents:
            tail = Tail(self._t, 2**n)
            with suppress(NoBoundError):
                return arb(2) ** (self.way * n), tail.integral(tail.of(self._formula))
            if tail.diverges(self._formula):
                raise DivergenceError
            if n > most:
                break
        raise NoBoundError

    def advance(self, bits: int, scale: arb) -> arb:
        """Move outward, and give the integral over the way."""
        before, (self.point, self.rest) = self.point, self._next(_FARTHEST)
        return self.way * integrated(self.function, before, self.point, bits, scale)


def integrals(
    stretches: list[tuple[sympy.Expr, sympy.Expr]], t: sympy.Symbol, bits: int
) -> Iterator[arb]:
    """Ever narrower balls around a sum of integrals, each of a formula from t = 0 to a length."""
    ends, cores, hair = [], [], arb(0, arb(2) ** -ctx.prec)
    for formula, length in stretches:
        function, low, high = Function(formula, t), arb(0), ball(length)
        if length.is_infinite:
            ends.append(End(formula, function, 1, arb(1)))
            high = ends[-1].point
        if not function(acb(hair, hair), True).is_finite():
            ends.append(End(formula, function, -1, high))
            low = ends[-1].point
        cores.append((function, low, high))
    total, scale = arb(0), sum((end.rest.abs_lower() for end in ends), arb(0))
    # The stretch that seems largest goes first, so that no digits are sought of a negligible one.
    for core in sorted(cores, key=_height, reverse=True):
        part = integrated(*core, bits, scale)
        total, scale = total + part, scale + part.abs_lower()
    while True:
        yield sum((end.rest for end in ends), total)
        widest = max(ends, key=lambda end: end.rest.rad(), default=None)
        if widest is None or not widest.rest.rad() > (scale * arb(2) ** -bits).max(total.rad()):
            return
        try:
            part = widest.advance(bits, scale)
        except NoBoundError:
            return
        total, scale = total + part, scale + part.abs_lower()


def _height(core: tuple[Function, arb, arb]) -> arb:
    function, low, high = core
    sizes = (function.at(end).abs_lower() for end in (low, high))
    return sum((size for size in sizes if size.is_finite()), arb(0)).mid()
