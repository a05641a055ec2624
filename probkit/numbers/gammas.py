"""Quotients of factorials and gamma functions, cancelled without changing any value."""

from __future__ import annotations

import sympy

from probkit.numbers.polynomials import gamma_argument, is_arithmetic, pay

_MAX_FACTORS = 40


def _rising(start: sympy.Expr, count: int) -> sympy.Expr:
    pay(300 * count)
    return sympy.Mul(*[start + j for j in range(count)])


def cancelled_gammas(value: sympy.Expr) -> sympy.Expr:
    """The expression with n (n - 1) for n!/(n - 2)!, in each of its products.

    Only a numerator and a denominator are paired. Where the numerator is finite, the factors
    that remain below the line are not 0.
    """
    if not is_arithmetic(value):
        return value
    parts = [cancelled_gammas(part) for part in value.args]
    if value.is_Mul:
        parts = _paired(parts)
    return value if tuple(parts) == value.args else value.func(*parts)


def _paired(factors: list[sympy.Expr]) -> list[sympy.Expr]:
    powers = {b: n for b, n in (f.as_base_exp() for f in factors) if n.is_Integer}
    arguments = {base: z for base in powers if (z := gamma_argument(base)) is not None}
    pay(50 * len(arguments) ** 2)
    gaps = ((a, b, arguments[a] - arguments[b]) for a in arguments for b in arguments)
    near = [row for row in gaps if row[2].is_Integer and abs(row[2]) <= _MAX_FACTORS]
    found = []
    for top, bottom, gap in sorted(near, key=lambda row: abs(row[2])):
        if (times := min(powers[top], -powers[bottom])) > 0:
            powers[top], powers[bottom] = powers[top] - times, powers[bottom] + times
            lower, direction = (bottom, 1) if gap > 0 else (top, -1)
            found.append(_rising(arguments[lower], abs(int(gap))) ** (direction * times))
    if not found:
        return factors
    others = [factor for factor in factors if factor.as_base_exp()[0] not in arguments]
    return [*others, *found, *[base ** powers[base] for base in arguments]]


def in_gammas(value: sympy.Expr, *, generic: bool = False) -> sympy.Expr:
    """Binomial coefficients, beta functions and rising factorials of symbols, spelled out.

    It is done only where it is right at every value or, if `generic`, wherever both have one.
    """
    kinds = sympy.binomial, sympy.beta, sympy.RisingFactorial, sympy.FallingFactorial
    found = {part: _spelled(part, generic) for part in value.atoms(*kinds) if part.free_symbols}
    return value.xreplace(found) if found else value


def _spelled(part: sympy.Expr, generic: bool) -> sympy.Expr:
    a, b = part.args[0], part.args[-1]
    gamma, factorial = sympy.gamma, sympy.factorial
    if isinstance(part, sympy.beta):
        safe = generic or (a.is_positive and b.is_positive)
        return gamma(a) * gamma(b) / gamma(a + b) if safe else part
    if isinstance(part, sympy.RisingFactorial):
        return gamma(a + b) / gamma(a) if generic or (a.is_positive and b.is_nonnegative) else part
    if any(n.is_Rational and abs(n) > 1000 for n in (a, b, a - b)):
        return part
    below = factorial(b) if isinstance(part, sympy.binomial) else 1
    if b.is_Integer and 0 <= b <= _MAX_FACTORS:
        return _rising(a - b + 1, int(b)) / below
    safe = a.is_nonnegative or (generic and not (a - b).is_negative)
    return factorial(a) / factorial(a - b) / below if safe else part
