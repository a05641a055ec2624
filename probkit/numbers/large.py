"""Putting numbers into a formula, paid for by their size.

A power or factorial with too many digits to write out is held as it is written.
"""

from __future__ import annotations

from collections.abc import Mapping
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

_MAX_BITS = 200_000
_MAX_ORDER = 200  # sympy writes an incomplete gamma function out, one term for each unit of it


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


def _bits(number: sympy.Rational) -> int:
    return int((abs(number.p) | number.q).bit_length())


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
            if (holds := substituted(where, values)) is not sympy.false:
                pieces.append((substituted(piece, values), holds))
            if holds is sympy.true:
                break
        return sympy.Piecewise(*pieces) if pieces else sympy.nan
    parts = [substituted(part, values) for part in formula.args]
    return formula if all(map(is_, parts, formula.args)) else applied(formula.func, parts)


def applied(function: type[sympy.Expr], parts: list[sympy.Expr]) -> sympy.Expr:
    """function(*parts), which is held as it is written if it is too large to work out."""
    if _is_large(function, parts):
        sign = (-1) ** parts[1] if parts[0] < 0 else 1
        return sign * Large(function, abs(parts[0]), *parts[1:])
    numbers = [part for part in parts if part.is_Rational]
    if function is sympy.Pow and parts[1].is_Rational and parts[0] != 0:
        return expression(power(*map(exact, parts)) if len(numbers) == 2 else power(*parts))
    if function in (sympy.lowergamma, sympy.uppergamma) and (2 * parts[0]).is_Integer:
        if (order := abs(int(parts[0]))) > _MAX_ORDER:
            return function(*parts, evaluate=False)
        z = parts[1]
        roots = sum(not power.exp.is_Integer for power in z.atoms(sympy.Pow))
        pay(order * (300 + order + 5000 * roots) + 100 * _bits(z.as_coeff_Mul()[0]))
    if function is sympy.Add:
        return expression(total(parts))
    # Python reduces a fraction in quadratic time.
    bits = sum(map(_bits, numbers))
    pay(30 * len(parts) + (bits // 700) ** 2 * (len(numbers) > 1))
    return function(*parts)
