"""One-sided limits, from the leading term of each part of an expression."""

from __future__ import annotations

from functools import cmp_to_key
from typing import NamedTuple

import sympy

from probkit.budget import spend
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import expanded
from probkit.numbers.comparison import provably_zero, sign
from probkit.numbers.dummies import Dummy
from probkit.symbolic.terms import ONE, ZERO

_U = Dummy("u", positive=True)
_CONTINUOUS = (sympy.sin, sympy.cos, sympy.asin, sympy.acos, sympy.atan, sympy.erf, sympy.erfc)
_MAX_DERIVATIVES = 8


class _Term(NamedTuple):
    """scale × exp(rate) × u^power × log(u)^logs, as u grows. The rate is 0, or outgrows log(u)."""

    scale: sympy.Expr
    rate: sympy.Expr = ZERO
    power: sympy.Expr = ZERO
    logs: sympy.Expr = ZERO

    def growth(self) -> int:
        """1 if it grows without bound, -1 if it vanishes, 0 if it is constant."""
        if self.rate != 0:
            return _sign(_leading(self.rate).scale)
        return _sign(self.power) or _sign(self.logs)

    def times(self, other: _Term) -> _Term:
        joint = _exponential(expanded(self.rate + other.rate))
        power, logs = joint.power + self.power + other.power, self.logs + other.logs
        return _Term(self.scale * other.scale * joint.scale, joint.rate, power, logs)

    def raised(self, exponent: sympy.Expr) -> _Term:
        return _Term(self.scale**exponent, *[part * exponent for part in self[1:]])

    def against(self, other: _Term) -> int:
        return self.times(other.raised(-ONE)).growth()


def limit(
    value: sympy.Expr, x: sympy.Symbol, end: sympy.Expr, inward: int, is_generic: bool = False
) -> sympy.Expr:
    """The limit as x comes to the end from above (`inward` is 1) or from below (-1).

    If it `is_generic`, it need not hold at special values of the other symbols.

    >>> x = sympy.Symbol("x")
    >>> limit(sympy.sin(x) / x, x, sympy.S.Zero, 1), limit(x * sympy.exp(-x), x, sympy.oo, -1)
    (1, 0)
    """
    near = -inward * _U if end.is_infinite else end + inward / _U
    value = value.rewrite((sympy.tanh, sympy.cosh, sympy.sinh), sympy.exp).xreplace({x: near})
    if not is_generic and value.free_symbols != {_U}:
        _require_leading_terms(value)
    return _limit(value)


def _unknown() -> UnsupportedError:
    return UnsupportedError("there is no exact method for the limit of this formula")


def _sign(amount: sympy.Expr) -> int:
    if (found := sign(amount)) is None:
        raise _unknown()
    return found


def _require_leading_terms(value: sympy.Expr) -> None:
    """Where the scale of a divisor's leading term is 0, another term leads."""
    below = (power.base for power in value.atoms(sympy.Pow) if not power.exp.is_positive)
    for part in (*below, *[logarithm.args[0] for logarithm in value.atoms(sympy.log)]):
        if part.has(_U) and (scale := _leading(part).scale).free_symbols and not scale.is_nonzero:
            raise _unknown()


def _limit(value: sympy.Expr) -> sympy.Expr:
    if value.is_Add:  # the terms need no order if each has a limit
        total = sympy.Add(*map(_limit, value.args))
        if total.is_finite is not False and not total.has(sympy.nan, sympy.oo, -sympy.oo):
            return total
    term = _leading(value)
    growth = term.growth()
    return ZERO if growth < 0 else term.scale if growth == 0 else _sign(term.scale) * sympy.oo


def _leading(value: sympy.Expr, depth: int = 0) -> _Term:
    spend(500, "this limit", "simplify the formula")
    if not value.has(_U):
        return _Term(value)
    if value == _U:
        return _Term(ONE, power=ONE)
    if value.is_Mul:
        found = _Term(ONE)
        for factor in value.args:
            found = found.times(_leading(factor, depth))
        return found
    if value.is_Add:
        terms = [_leading(part, depth) for part in value.args]
        top = max(terms, key=cmp_to_key(_Term.against))
        ratios = (term.times(top._replace(scale=ONE).raised(-ONE)) for term in terms)
        scale = sympy.Add(*[ratio.scale for ratio in ratios if ratio.growth() == 0])
        if not provably_zero(scale):
            return top._replace(scale=scale)
        if top.growth() <= 0:
            return _vanishing(value, depth)
        if (simpler := expanded(value)) != value:
            return _leading(simpler, depth)
        raise _unknown()
    base, exponent = value.as_base_exp()
    if exponent.has(_U):
        return _exponential(exponent * sympy.log(base))
    if exponent != 1:
        return _leading(base, depth).raised(exponent)
    if isinstance(value, sympy.log) and (inner := _leading(value.args[0], depth)).growth():
        if inner.rate == 0 == inner.power:
            raise _unknown()
        return _leading(inner.rate) if inner.rate != 0 else _Term(inner.power, logs=ONE)
    if not isinstance(value, (sympy.log, *_CONTINUOUS)):
        raise _unknown()
    there = value.func(_limit(value.args[0]))
    if there.has(sympy.AccumBounds, sympy.I):
        raise _unknown()
    return _vanishing(value, depth) if provably_zero(there) else _Term(there)


def _exponential(exponent: sympy.Expr) -> _Term:
    term = _leading(exponent)
    if term.growth() <= 0:
        return _Term(sympy.exp(term.scale) if term.growth() == 0 else ONE)
    order = term.against(_Term(ONE, logs=ONE))
    if order < 0:
        raise _unknown()
    if order > 0:
        return _Term(ONE, exponent)
    rest = _exponential(expanded(sympy.expand_log(exponent)) - term.scale * sympy.log(_U))
    return rest._replace(power=rest.power + term.scale)


def _vanishing(value: sympy.Expr, depth: int) -> _Term:
    """What tends to 0 is minus the integral of its slope from u on: L'Hôpital's rule."""
    if depth == _MAX_DERIVATIVES:
        raise _unknown()
    slope = _leading(value.diff(_U), depth + 1)
    if slope.rate != 0 and (speed := _leading(slope.rate.diff(_U))).rate == 0:
        return slope.times(speed.raised(-ONE))
    if slope.rate != 0 or _sign(slope.power + 1) >= 0:
        raise _unknown()
    return slope.times(_Term(1 / (slope.power + 1), power=ONE))
