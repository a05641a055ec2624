"""Proved bounds on a function from some point to infinity, where a ball cannot reach."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce

import sympy
from flint import acb, arb, fmpq

from probkit.numbers.analytic import Function
from probkit.numbers.asymptotics import (
    LOG_LOG,
    ONE,
    Beyond,
    NoBoundError,
    Term,
    Terms,
    constant,
    growth,
    joined,
    monomial,
    require,
    scaled,
)
from probkit.numbers.basic_functions import SHARE, LowerShare, UpperShare, derivative, pay, unit
from probkit.numbers.branches import SWITCHES, branches
from probkit.numbers.enclosure import ball
from probkit.numbers.indicator import Indicator
from probkit.numbers.large import applied

_Z = sympy.Dummy("z", real=True)
_HALF = sympy.S.Half


def doublings(most: int) -> Iterator[int]:
    """The powers of 2 from which a tail is tried: each at first, and then ever fewer."""
    exponent = 2
    while exponent <= most:
        yield exponent
        exponent += 1 + exponent // 6


def _beta_series(a: sympy.Expr, b: sympy.Expr, z: sympy.Expr) -> sympy.Expr:
    """I_z(a, b). The ratios of its terms lie between the first and z, as a geometric one's do."""
    top, *bottom = (sympy.gamma(shape, evaluate=False) for shape in (a + b, a + 1, b))
    first = z**a * applied(sympy.Pow, [1 - z, b]) * top / sympy.Mul(*bottom)
    return first / (1 - z - z * SHARE * (b - 1) / (a + 1))


class Tail(Beyond):
    """Enclosures of expressions in u. Each method raises `NoBoundError` if it finds none."""

    def __init__(self, u: sympy.Symbol, start: int) -> None:
        super().__init__(start)
        self._u = u
        self._known: dict[sympy.Expr, Terms] = {u: [Term(ONE, monomial(1))]}

    def of(self, value: sympy.Expr) -> Terms:
        if value.has(SHARE):
            return constant(unit()) if value == SHARE else self._enclosed(value)
        if value not in self._known:
            self._known[value] = self._enclosed(value)
        return self._known[value]

    def sign_of(self, value: sympy.Expr) -> int | None:
        """The sign that it keeps from the start on, if that is proved."""
        with suppress(NoBoundError):
            return self.sign(self.of(value))
        return None

    def diverges(self, value: sympy.Expr) -> bool:
        """Is it proved to keep one sign, and to fall too slowly to have a sum or an integral?"""
        with suppress(NoBoundError):
            first, top = self.collapsed(self.of(value))
            if first > 0 or first < 0:
                scale = joined(top, monomial(1))
                return not scale or bool(
                    scale[LOG_LOG] >= -1 if max(scale) == LOG_LOG else scale[max(scale)] > 0
                )
        return False

    def _enclosed(self, value: sympy.Expr) -> Terms:
        pay(100)
        if value.is_Rational:
            return constant(fmpq(int(value.p), int(value.q)))
        if not value.free_symbols:
            return constant(ball(value))
        if value.is_Add:
            return self.add(*map(self.of, sympy.Add.make_args(self._less_limits(value))))
        if value.is_Mul:
            return reduce(self.times, map(self.of, value.args))
        if isinstance(value, sympy.exp):
            return self.exp(self.of(value.exp))
        if isinstance(value, sympy.log):
            return self.log(self.of(value.args[0]))
        if value.is_Pow:
            return self._power(*value.args)
        if isinstance(value, SWITCHES):
            return reduce(self._between, map(self.of, branches(value, self.sign_of)))
        if isinstance(value, Indicator):
            return constant(unit())
        if (known := self._estimate(value)) is not None:
            return self.of(known)
        return self._smooth(value)

    def _less_limits(self, value: sympy.Expr) -> sympy.Expr:
        """A sum with c erf(z) as c - c erfc(z). Irrational limits cancel in sympy, not as balls."""
        terms = []
        for term in value.args:
            scale, area = term.as_independent(self._u, SHARE, as_Add=False)
            reaches = isinstance(area, sympy.erf) and self._grows(area.args[0])
            if reaches and not area.has(SHARE) and (way := self.sign_of(area.args[0])):
                rest = sympy.erfc(way * area.args[0], evaluate=False)
                terms += [way * scale, -way * scale * rest]
            else:
                terms.append(term)
        return value if value.has(SHARE) else sympy.Add(*terms)

    def _between(self, a: Terms, b: Terms) -> Terms:
        return self.add(a, scaled(self.add(b, scaled(a, -1)), unit()))

    def _power(self, base: sympy.Expr, exponent: sympy.Expr) -> Terms:
        below, above = self.of(base), self.of(exponent)
        if exponent.free_symbols:
            if exponent.is_integer and self.sign(below) == -1:
                return scaled(self._power(-base, exponent), arb(0, 1))
            return self.exp(self.times(above, self.log(below)))
        require(above)
        power = above[0].coefficient
        if base.is_nonnegative and power > 0 and not self.sign(below):
            first, top = self.collapsed(below)
            most = arb(first).abs_upper() ** power
            return [Term(unit() * most, joined({}, top, power))] if below else []
        return self.power(below, power)

    def _grows(self, value: sympy.Expr) -> bool:
        terms = self.of(value)
        return bool(terms) and growth(terms[0].scale) > 0

    def _vanishes(self, value: sympy.Expr) -> bool:
        return all(growth(scale) < 0 for _, scale in self.of(value))

    def _require_positive(self, *values: sympy.Expr) -> None:
        require(all(self.sign_of(value) == 1 for value in values))

    def _estimate(self, value: sympy.Expr) -> sympy.Expr | None:
        """A special function in elementary ones, where its arguments grow or reach an end.

        The bounds are those of the NIST Digital Library of Mathematical Functions.
        """
        name, z, share = type(value).__name__, value.args[-1], SHARE
        if name in ("floor", "Mod"):
            self.of(value.args[0])
            return z - share if name == "floor" else z * share
        if "betainc" in name:
            return self._incomplete_beta(value)
        if isinstance(value, LowerShare | UpperShare | sympy.lowergamma | sympy.uppergamma):
            return self._incomplete_gamma(value)
        if name == "gamma" and self._vanishes(z):
            return sympy.gamma(1 + z, evaluate=False) / z
        if not self._grows(z):
            return None
        way = self.sign_of(z) or 0
        if name in ("sin", "cos") or (name == "erf" and not way):
            return 2 * share - 1
        require(way)
        size = way * z
        if name in ("erf", "erfc"):
            rest = (
                applied(sympy.exp, [-(size**2)])
                / sympy.sqrt(sympy.pi)
                / size
                * (1 - share / size**2 / 2)
            )
            return way * (1 - rest) if name == "erf" else 1 - way + way * rest
        if name == "atan":
            return way * sympy.pi / 2 - sympy.atan(1 / z)
        require(way > 0)
        if name in ("gamma", "loggamma"):
            stirling = (z - _HALF) * sympy.log(z) - z + sympy.log(2 * sympy.pi) / 2 + share / z / 12
            return sympy.exp(stirling, evaluate=False) if name == "gamma" else stirling
        require(len(value.args) == 2 and not (order := value.args[0]).free_symbols)
        if name == "polygamma" and order == 0:
            return sympy.log(z) - (1 + share) / z / 2
        if name == "polygamma" and order.is_Integer and order > 0:
            return (
                (-1) ** (order + 1)
                * sympy.factorial(order)
                * (z**-order / order + share / z ** (order + 1))
            )
        if name == "zeta":
            self._require_positive(order - 1)
            return z ** (1 - order) / (order - 1) + share * z**-order
        if name == "expint":
            return z ** (order - 1) * sympy.uppergamma(1 - order, z, evaluate=False)
        require(name == "besseli" and order.is_nonnegative)
        return share * sympy.exp(z)

    def _incomplete_gamma(self, value: sympy.Expr) -> sympy.Expr | None:
        a, z = value.args
        is_lower = isinstance(value, LowerShare | sympy.lowergamma)
        whole = sympy.gamma(a, evaluate=a.is_Rational and abs(a) < 100)
        self._require_positive(z)
        if isinstance(value, LowerShare | UpperShare):
            self._require_positive(a)
            lower = SHARE if self._grows(z) else SHARE * z**a / a / whole
            return lower if is_lower else 1 - lower
        if self._grows(z):
            self._require_positive(z - a + 1)
            upper = z ** (a - 1) * sympy.exp(-z) / (1 - SHARE * (a - 1) / z)
            return whole - upper if is_lower else upper
        if not self._vanishes(z):
            return None
        self._require_positive(a)
        lower = z**a / a * sympy.exp(-SHARE * z)
        return lower if is_lower else whole - lower

    def _incomplete_beta(self, value: sympy.Expr) -> sympy.Expr | None:
        a, b, low, z = value.args
        if z == 1:
            a, b, low, z = b, a, 0, 1 - low
        self._require_positive(a, b, z, 1 - z)
        require(low == 0)
        area = sympy.beta(a, b, evaluate=False)
        whole = 1 if isinstance(value, sympy.betainc_regularized) else area
        if a.free_symbols or b.free_symbols:
            require(whole == 1)
            if z.free_symbols or (a.free_symbols and b.free_symbols):
                return SHARE
            return _beta_series(a, b, z) if a.free_symbols else 1 - _beta_series(b, a, 1 - z)
        if self._vanishes(z):
            return whole / area * z**a / a * (1 - SHARE * z) ** (b - 1)
        if self._vanishes(1 - z):
            return whole - whole / area * (1 - z) ** b / b * (1 - SHARE * (1 - z)) ** (a - 1)
        return None

    def _smooth(self, value: sympy.Expr) -> Terms:
        """f(c + small) as f(c) + small × f', which keeps the size of such as 1 - exp(-1/u)."""
        *fixed, z = value.args
        require(not any(part.free_symbols for part in fixed))
        outer = value.func(*fixed, _Z, evaluate=False)
        terms = self.of(z)
        small = [term for term in terms if term.scale]
        centre = self.bounded([term for term in terms if not term.scale])
        slope = Function(derivative(outer, _Z), _Z)(
            acb(centre + unit() * self.bounded(small)), True
        )
        require(slope.is_finite())
        return self.add(constant(Function(outer, _Z).at(centre)), scaled(small, slope.real))
