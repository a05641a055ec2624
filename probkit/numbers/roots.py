"""A number known only as the root of an equation, with as many certified digits as asked."""

from __future__ import annotations

from typing import Any

import sympy
from flint import arb, ctx

from probkit.errors import UnsupportedError
from probkit.numbers.comparing import compare
from probkit.numbers.enclosure import ball, enclose, midpoint


def sign_at(function: sympy.Lambda, point: sympy.Rational) -> int:
    """Balls decide first, because putting a number into a special function can be slow."""
    with ctx.workprec(128):
        found = ball(function.expr, {function.variables[0]: ball(point)})
    return (found > 0) - (found < 0) or compare(function(point), 0)


class Root(sympy.Expr):  # type: ignore[misc]  # sympy has no type information
    """`Root(Lambda(x, f), low, high)`: the only point between two rationals where f changes sign.

    >>> x = sympy.Symbol("x")
    >>> Root(sympy.Lambda(x, x - sympy.cos(x)), 0, 1).evalf(10)
    0.7390851332
    """

    is_commutative = is_number = is_real = True

    def __new__(cls, function: sympy.Lambda, low: Any, high: Any) -> Any:
        return super().__new__(cls, function, sympy.Rational(low), sympy.Rational(high))

    def _ball_(self) -> arb:
        function, low, high = self.args
        rising, value = sign_at(function, low) < 0, function.expr
        (variable,) = function.variables
        left, right, bits = ball(low), ball(high), ctx.prec
        for _ in range(bits):
            middle = ((left + right) / 2).mid()
            found = ball(value, {variable: middle})
            if not (found > 0 or found < 0):  # too close to call: step to either side
                step = (right - left) / 8
                sides = [(middle - step).mid(), (middle + step).mid()]
                below, above = (ball(value, {variable: side}) for side in sides)
                if not below * above < 0:
                    break
                left, right = sides
            elif (found > 0) == rising:
                right = middle
            else:
                left = middle
        return left.union(right)

    def _eval_evalf(self, bits: int) -> sympy.Float:
        for extra in (30, 300, 3000):
            interval = enclose(self, bits + extra)
            if interval.rel_accuracy_bits() >= bits:
                return sympy.Float(sympy.Rational(midpoint(interval)), precision=bits)
        raise UnsupportedError(f"cannot certify the digits of {self}")

    def _eval_is_extended_positive(self) -> bool | None:
        return True if self.args[1] >= 0 else False if self.args[2] <= 0 else None

    def _latex(self, printer: Any) -> str:
        function, low, high = self.args
        x, f, a, b = map(printer._print, (function.variables[0], function.expr, low, high))
        return rf"\left[{x} \in \left({a}, {b}\right) : {f} = 0\right]"
