"""Powers and factorials that are left as they are written once their digits would be too many."""

from __future__ import annotations

from typing import Any

from probkit.numbers.arithmetic import expression
from probkit.numbers.conversion import Number
from probkit.numbers.lazy import sympy


def _applied(function: Any, *arguments: Number | int) -> sympy.Expr:
    from probkit.numbers.large import applied

    return applied(function, list(map(expression, arguments)))


def raised(base: Number | int, exponent: Number | int) -> sympy.Expr:
    """base ** exponent.

    >>> raised(2, 10), raised(10, 10**9)
    (1024, (10**1000000000))
    """
    return _applied(sympy.Pow, base, exponent)


def incomplete(function: Any, *arguments: Number | int) -> sympy.Expr:
    """An incomplete gamma or beta function, as it is written."""
    from probkit.numbers import large

    return large.incomplete(function, *map(expression, arguments))


def gamma(z: Number | int) -> sympy.Expr:
    return _applied(sympy.gamma, z)


def factorial(k: Number | int) -> sympy.Expr:
    return _applied(sympy.factorial, k)


def binomial(n: Number | int, k: Number | int) -> sympy.Expr:
    """The binomial coefficient, for n - k above -1. sympy multiplies one factor at a time."""
    n, k = expression(n), expression(k)
    if k.is_Integer and k > 1000 and n.is_number and n - k > -1:
        return gamma(n + 1) / (factorial(k) * gamma(n - k + 1))
    return sympy.binomial(n, k)


def rising(start: sympy.Expr, count: Number | int) -> sympy.Expr:
    """Γ(start + count)/Γ(start), for a positive start: a product, if that is short."""
    count = expression(count)
    if count.is_Integer and count <= 100:
        return sympy.Mul(*[start + j for j in range(count)])
    return gamma(start + count) / gamma(start)


def digamma(z: sympy.Expr) -> sympy.Expr:
    return _applied(sympy.polygamma, 0, z)
