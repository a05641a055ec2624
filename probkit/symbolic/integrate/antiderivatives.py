"""The table of antiderivatives. Each is evaluated at one point, which may be 0 or infinite."""

from __future__ import annotations

from fractions import Fraction
from math import comb, perm

import sympy

from probkit.budget import spend
from probkit.numbers import arithmetic
from probkit.numbers.algebra import cancelled, size
from probkit.numbers.large import applied, held, incomplete, substituted
from probkit.numbers.rational import binomial_coefficient
from probkit.symbolic.integrate.facts import Facts
from probkit.symbolic.terms import ONE, ZERO

_K = sympy.Dummy("k")


def _raised(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    return applied(sympy.Pow, [base, exponent])


def exponential(n: int, b: sympy.Expr, at: sympy.Expr, facts: Facts) -> sympy.Expr:
    """Of x^n exp(b x)."""
    if at.is_infinite:
        facts.converges_if(-sympy.sign(at) * (sympy.re(b) if b.has(sympy.I) else b))
        return ZERO
    if facts.cannot_divide(b):
        return arithmetic.expression(arithmetic.power(at, n + 1)) / (n + 1)
    places = range(n if at == 0 else 0, n + 1)
    spend(100 * len(places) * size(at), "this integral", "use smaller powers")
    terms = ((-1) ** j * perm(n, j) * at ** (n - j) / b ** (j + 1) for j in places)
    return applied(sympy.exp, [b * at]) * sympy.Add(*terms)


def gaussian(n: int, a: sympy.Expr, b: sympy.Expr, at: sympy.Expr) -> sympy.Expr:
    """Of x^n exp(-a x² + b x), for a positive a."""
    spend(5000, "this integral", "use smaller powers")
    centre, root = b / (2 * a), sympy.sqrt(a)
    z = ZERO if at.is_infinite else at - centre
    bell = ZERO if at.is_infinite else applied(sympy.exp, [-a * z**2]) / (2 * a)
    area = sympy.sign(at) if at.is_infinite else sympy.erf(root * z)
    central = [sympy.sqrt(sympy.pi) / (2 * root) * area, -bell]  # of z^j exp(-a z²)
    for j in range(2, n + 1):
        central.append((j - 1) / (2 * a) * central[j - 2] - z ** (j - 1) * bell)
    terms = (comb(n, j) * centre ** (n - j) * central[j] for j in range(n + 1))
    return sympy.exp(a * centre**2) * sympy.Add(*terms)


def power(a: sympy.Expr, m: int, at: sympy.Expr, facts: Facts) -> sympy.Expr:
    """Of x^a log(x)^m, for x >= 0."""
    if at.is_infinite or _is_edge(at, a + 1, facts):
        facts.converges_if(-a - 1 if at.is_infinite else a + 1)
        return ZERO
    if facts.cannot_divide(a + 1):
        return sympy.log(at) ** (m + 1) / (m + 1)
    spend(m * (300 + m), "this integral", "use smaller powers")
    terms = (perm(m, j) * sympy.log(at) ** (m - j) / (-a - 1) ** j for j in range(m + 1))
    return _raised(at, a + 1) / (a + 1) * sympy.Add(*terms)


def _is_edge(gap: sympy.Expr, exponent: sympy.Expr, facts: Facts) -> bool:
    """Is the gap to a singular point 0? Where the integral may diverge, that must be decided."""
    return bool(gap == 0) or (facts.possible(exponent) != {1} and facts.is_zero(gap))


def gamma(a: sympy.Expr, b: sympy.Expr, c: sympy.Expr, at: sympy.Expr, facts: Facts) -> sympy.Expr:
    """Of x^a exp(-b x^c), for a positive b and x >= 0."""
    shape = sympy.expand((a + 1) / c)
    if not at.is_infinite and not _is_edge(at, shape, facts):
        z = b * arithmetic.expression(arithmetic.power(at, c))
        if facts.is_brief and shape.is_number and z.free_symbols:
            tail = held(sympy.uppergamma, shape, z)
        else:
            tail = applied(sympy.uppergamma, [shape, z])
    elif facts.is_positive(c) == bool(at.is_infinite):
        tail = ZERO
    else:
        facts.converges_if(shape)
        tail = applied(sympy.gamma, [shape])
    return -tail / (c * _raised(b, shape))


def hyperbolic(a: sympy.Expr, c: sympy.Expr, m: sympy.Rational, at: sympy.Expr) -> sympy.Expr:
    """Of (a x² + c)^m, for an odd 2 m and positive a and c."""
    if 2 * m == -3:
        slope = sympy.sign(at) / sympy.sqrt(a) if at.is_infinite else at / sympy.sqrt(a * at**2 + c)
        return slope / c
    if m < -1:
        edge = ZERO if at.is_infinite else at * (a * at**2 + c) ** (m + 1)
        return ((2 * m + 3) * hyperbolic(a, c, m + 1, at) - edge) / (2 * (m + 1) * c)
    if m < 0:
        return sympy.asinh(at * sympy.sqrt(a / c)) / sympy.sqrt(a)
    return (at * (a * at**2 + c) ** m + 2 * m * c * hyperbolic(a, c, m - 1, at)) / (2 * m + 1)


def _complete_beta(p: sympy.Expr, q: sympy.Expr) -> sympy.Expr:
    if not all(shape.is_Integer and shape > 0 for shape in (p, q)):
        above = applied(sympy.gamma, [p]) * applied(sympy.gamma, [q])
        return above / applied(sympy.gamma, [p + q])
    spend(2 * int(min(p, q)) * int(p + q).bit_length(), "this beta integral", "use fewer trials")
    return sympy.Rational(1, int(p) * binomial_coefficient(int(p + q) - 1, int(p)))


def beta(
    a: sympy.Expr,
    b: sympy.Expr,
    line: list[sympy.Expr],
    low: sympy.Expr,
    high: sympy.Expr,
    facts: Facts,
) -> sympy.Expr:
    """The integral of x^a (start + slope × x)^b, for a positive start and 0 <= low."""
    start, slope = line
    falling = facts.sign(slope) == -1
    reach = start / (-slope if falling else slope)
    p, q = a + 1, b + 1 if falling else -a - b - 1
    left, right = (
        ONE if end.is_infinite else cancelled(end / (reach if falling else reach + end))
        for end in (low, high)
    )
    for gap, exponent in ((left, p), (1 - right, q)):
        if _is_edge(gap, exponent, facts):
            facts.converges_if(exponent)
    whole = (left, right) == (0, 1)
    part = _complete_beta(p, q) if whole else incomplete(sympy.betainc, p, q, left, right)
    return _raised(reach, p) * _raised(start, b) * part


def geometric(n: int, r: Fraction, at: sympy.Expr) -> sympy.Expr:
    """The antidifference of k^n r^k, for r other than 1."""
    bits = n * (r.numerator * r.denominator).bit_length()
    spend(n * (300 + n * (10 + (bits // 300) ** 2)), "this sum", "use smaller powers")
    weights = {n: 1 / (r - 1)}
    for i in range(n - 1, -1, -1):
        weights[i] = r / (1 - r) * sum(comb(j, i) * c for j, c in weights.items())
    polynomial = sympy.Add(*[arithmetic.expression(c) * _K**j for j, c in weights.items()])
    return substituted(polynomial, {_K: at}) * _raised(arithmetic.expression(r), at)
