"""Putting numbers into a formula, paid for by their size.

A power or factorial with too many digits to write out is held as it is written.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from operator import is_
from typing import Any

import sympy
from flint import arb

from probkit.numbers.arithmetic import expression, power, total
from probkit.numbers.certified import Certified
from probkit.numbers.conversion import Number, exact
from probkit.numbers.enclosure import ball
from probkit.numbers.notation import latex, show
from probkit.numbers.polynomials import pay
from probkit.numbers.prices import built
from probkit.numbers.rounding import ceiling, floor, remainder

_MAX_BITS = 200_000
_MAX_ORDER = 200
_MAX_UNITS = 500  # sympy adds one fraction for each unit of a polygamma's argument
_NOT_FINITE = (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo)
_ROUNDINGS: dict[type, Callable[..., sympy.Expr]] = {
    sympy.floor: floor,
    sympy.ceiling: ceiling,
    sympy.Mod: remainder,
}


class Large(Certified, sympy.AtomicExpr):  # type: ignore[misc]  # sympy has no types
    """A positive power, factorial, gamma function or binomial coefficient of rationals."""

    is_positive = is_number = True

    def __new__(cls, function: type[sympy.Expr], *numbers: sympy.Rational) -> Any:
        atom = super().__new__(cls)
        atom.parts = (function, *numbers)
        atom.written = function(*numbers, evaluate=False)
        return atom

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self.parts)

    def _hashable_content(self) -> tuple[sympy.Expr]:
        return (self.written,)

    def _ball_(self) -> arb:
        return ball(self.written)

    def _sympystr(self, printer: Any) -> str:
        return f"({show(self.written)})" if self.written.is_Pow else show(self.written)

    def _latex(self, printer: Any) -> str:
        return f"{{{latex(self.written)}}}"


class _HighOrder:
    """Of a function whose order is so high that sympy's terms are too many, and its digits fail."""

    _eval_evalf = Certified._eval_evalf

    @classmethod
    def eval(cls, *parts: sympy.Expr) -> sympy.Expr | None:
        return None


class uppergamma(_HighOrder, sympy.uppergamma):  # type: ignore[misc]  # sympy has no types
    @classmethod
    def eval(cls, *parts: sympy.Expr) -> sympy.Expr | None:
        order, z = parts
        return applied(sympy.gamma, [order]) if z == 0 else sympy.S.Zero if z == sympy.oo else None


class betainc(_HighOrder, sympy.betainc):  # type: ignore[misc]  # sympy has no types
    def fdiff(self, argindex: int) -> sympy.Expr:
        if argindex < 3:
            return super().fdiff(argindex)
        (a, b), x = self.args[:2], self.args[argindex - 1]
        height = applied(sympy.Pow, [x, a - 1]) * applied(sympy.Pow, [1 - x, b - 1])
        return height if argindex == 4 else -height


class betainc_regularized(_HighOrder, sympy.betainc_regularized):  # type: ignore[misc]  # likewise
    pass


# Each has the name of sympy's own, by which it prints and is evaluated.
_OF_HIGH_ORDER = {kind.__bases__[1]: kind for kind in (uppergamma, betainc, betainc_regularized)}


def held(function: type[sympy.Expr], *parts: sympy.Expr | int) -> sympy.Expr:
    """An incomplete gamma or beta function that sympy will never write out."""
    return _OF_HIGH_ORDER[function](*parts)


def incomplete(function: type[sympy.Expr], *parts: sympy.Expr | int) -> sympy.Expr:
    """An incomplete gamma or beta function, as it is written."""
    orders = [expression(part) for part in parts[: len(parts) // 2]]
    if any(order.is_Rational and order > _MAX_ORDER for order in orders):
        return held(function, *parts)
    return function(*parts, evaluate=False) if function is sympy.uppergamma else function(*parts)


def _is_large(function: type, parts: list[sympy.Expr]) -> bool:
    if not all(part.is_Rational for part in parts):
        return False
    if function is sympy.Pow:
        base, exponent = parts
        length = max(abs(base.p), base.q).bit_length() - 1
        return bool(length * abs(exponent) > _MAX_BITS and (base > 0 or exponent.is_Integer))
    if function is sympy.binomial:
        count = min(parts[1], parts[0] - parts[1])
    elif function in (sympy.factorial, sympy.gamma):
        count = parts[0]
    else:
        return False
    return bool(count * int(parts[0]).bit_length() > _MAX_BITS)


def substituted(formula: sympy.Basic, values: Mapping[sympy.Symbol, Number | int]) -> sympy.Expr:
    """The formula at these values. A power or factorial of some 60,000 digits is not worked out.

    >>> k = sympy.Symbol("k")
    >>> [substituted(2**k / sympy.factorial(k), {k: n}) for n in (3, 10**6)]
    [4/3, (2**1000000)/factorial(1000000)]
    """
    if formula in values:
        return expression(values[formula])
    if formula.is_Atom:
        return formula
    if hasattr(formula, "bound_symbols"):
        return formula.subs(values)
    if isinstance(formula, sympy.Piecewise) and formula.has(*values):
        pieces = []
        for piece, where in formula.args:
            try:
                holds = substituted(where, values)
            except TypeError:  # it compares a number that is not real
                holds, piece = sympy.true, sympy.nan
            if holds is not sympy.false:
                pieces.append((substituted(piece, values), holds))
            if holds is sympy.true:
                break
        return sympy.Piecewise(*pieces) if pieces else sympy.nan
    parts = [substituted(part, values) for part in formula.args]
    return formula if all(map(is_, parts, formula.args)) else applied(formula.func, parts)


def _has_no_value(function: type[sympy.Expr], parts: list[sympy.Expr]) -> bool:
    """Where sympy would raise, or leave a pole standing that another could cancel."""
    if function is sympy.Mod:
        return bool(parts[1] == 0)
    if hasattr(function, "_ball_"):  # a certified number
        return sympy.zoo in parts or sympy.nan in parts
    if function is sympy.expint:
        return bool(parts[1] == 0 and (parts[0] - 1).is_nonpositive)
    if issubclass(function, sympy.betainc):
        a, b, low, high = parts
        return bool((a.is_nonpositive and low == 0) or (b.is_nonpositive and high == 1))
    return function in (sympy.Max, sympy.Min) and any(
        part is sympy.nan or part.is_extended_real is False for part in parts
    )


def applied(function: type[sympy.Expr], parts: list[sympy.Expr]) -> sympy.Expr:
    """function(*parts), which is held as it is written if it is too large to work out."""
    if function is sympy.Add:
        return expression(total(parts))
    if function is sympy.Mul and 0 in parts and not sympy.Tuple(*parts).has(*_NOT_FINITE):
        return sympy.S.Zero  # sympy would work out the digits of the rest, to see that it is finite
    if _is_large(function, parts):
        sign = (-1) ** parts[1] if parts[0] < 0 else 1
        return sign * Large(function, abs(parts[0]), *parts[1:])
    if function is sympy.Pow and parts[1].is_Rational and parts[0] != 0:
        pay(1000 * bool(parts[0].free_symbols))
        return expression(power(*map(exact, parts)) if parts[0].is_Rational else power(*parts))
    if _has_no_value(function, parts):
        return sympy.nan
    if function in _OF_HIGH_ORDER and type(kept := incomplete(function, *parts)) is not function:
        return kept
    if function is sympy.polygamma and parts[1].is_Rational and parts[1] > _MAX_UNITS:
        return function(*parts, evaluate=False)
    return _ROUNDINGS[function](*parts) if function in _ROUNDINGS else built(function, parts)
