"""A number known only as the root of an equation, with as many certified digits as asked."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import Any

import sympy
from flint import arb, ctx

from probkit.errors import UnsupportedError
from probkit.numbers.algebra import attempt, differentiated
from probkit.numbers.certified import Certified
from probkit.numbers.comparison import compare
from probkit.numbers.enclosure import ball, precision
from probkit.numbers.large import substituted
from probkit.numbers.notation import show

_BITS = 128
_SLOPE_STEPS = 3_000_000
_HALVINGS = 12  # between attempts at Newton's method, which needs to start close


def sign_at(function: sympy.Lambda, point: sympy.Rational) -> int:
    """Balls decide first, because putting a number into a special function can be slow."""
    (x,) = function.variables
    with precision(_BITS):
        found = ball(function.expr, {x: ball(point)})
    return (found > 0) - (found < 0) or compare(substituted(function.expr, {x: point}), 0)


class Root(Certified):
    """`Root(Lambda(x, f), low, high)`: the only point between two rationals where f changes sign.

    >>> x = sympy.Symbol("x")
    >>> Root(sympy.Lambda(x, x - sympy.cos(x)), 0, 1).evalf(10)
    0.7390851332
    """

    is_number = True

    def __new__(cls, function: sympy.Lambda, low: Any, high: Any) -> Any:
        return super().__new__(cls, function, sympy.Rational(low), sympy.Rational(high))

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return set()

    def _ball_(self) -> arb:
        return _remembered(self, -(-ctx.prec // _BITS) * _BITS)

    def _eval_is_extended_positive(self) -> bool | None:
        return True if self.args[1] >= 0 else False if self.args[2] <= 0 else None

    def _sympystr(self, printer: Any) -> str:
        function, low, high = self.args
        (x,) = function.variables
        plain = sympy.Symbol(x.name, **x.assumptions0)
        formula = show(function.expr.xreplace({x: plain}))
        return f"Root(Lambda({show(plain)}, {formula}), {low}, {high})"

    def _latex(self, printer: Any) -> str:
        function, low, high = self.args
        x, f, a, b = map(printer._print, (function.variables[0], function.expr, low, high))
        return rf"\left[{x} \in \left({a}, {b}\right) : {f} = 0\right]"


@lru_cache(maxsize=64)
def _remembered(root: Root, bits: int) -> arb:
    """An estimate may hold one root once for each observation."""
    function, low, high = root.args
    rising = sign_at(function, low) < 0
    # Halving needs no slope, which for a long formula costs more than it saves.
    slope = attempt(lambda: differentiated(function.expr, *function.variables), None, _SLOPE_STEPS)
    with precision(bits):
        left, right = ball(low), ball(high)
        for _ in range(bits // _HALVINGS):
            bracket = left.union(right)
            found = bracket if slope is None else _by_newton(function, slope, bracket)
            if found is not bracket and found.rel_accuracy_bits() > bits // 2:
                return found
            left, right = _halved(function, rising, left, right)
        return left.union(right)


def _by_newton(function: sympy.Lambda, slope: sympy.Expr, found: arb) -> arb:
    """Interval Newton steps, which double the digits, for as long as they do."""
    (t,) = function.variables
    with suppress(UnsupportedError):  # the slope has no ball
        while True:
            centre = found.mid()
            step = centre - ball(function.expr, {t: centre}) / ball(slope, {t: found})
            if not step.rad() < found.rad() * 0.9:
                break
            found = step
    return found


def _halved(function: sympy.Lambda, rising: bool, left: arb, right: arb) -> tuple[arb, arb]:
    def at(point: arb) -> arb:
        return ball(function.expr, {function.variables[0]: point})

    for _ in range(_HALVINGS):
        middle, step = ((left + right) / 2).mid(), (right - left) / 8
        if abs(found := at(middle)) > 0:
            left, right = (left, middle) if (found > 0) == rising else (middle, right)
            continue
        below, above = (middle - step).mid(), (middle + step).mid()  # too close to call
        if not at(below) * at(above) < 0:
            break
        left, right = below, above
    return left, right
