"""The term of a sum, as a power, a geometric factor and gamma functions of its index."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import sympy

from probkit.budget import spend
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import expanded, size
from probkit.numbers.large import applied, substituted
from probkit.numbers.messages import named
from probkit.symbolic.integrate.facts import Facts
from probkit.symbolic.terms import (
    ONE,
    ZERO,
    is_natural,
    linear_form,
    polynomial_in,
)

FEW_TERMS = 40
MAX_HEAD = 200
MAX_TERMS = 3000
TOO_LONG = "use smaller counts, or the distribution's own cdf"


class Summand(NamedTuple):
    """The term sign × k^power × ratio^k × Π gamma(argument)^gammas[argument]."""

    k: sympy.Symbol
    power: int
    ratio: sympy.Expr
    gammas: Counter[sympy.Expr]
    sign: int


def term_by_term(summand: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, count: int) -> sympy.Expr:
    spend(count * size(summand) * (60 + count // 10), "this sum", TOO_LONG)
    return applied(sympy.Add, [substituted(summand, {k: low + j}) for j in range(count)])


def no_method(kernel: sympy.Expr) -> UnsupportedError:
    return UnsupportedError(f"there is no exact method for the sum of {named(kernel)}")


def as_gammas(
    summand: sympy.Expr,
    k: sympy.Symbol,
    most: int,
    ends: tuple[sympy.Expr, sympy.Expr],
    facts: Facts,
) -> sympy.Expr:
    """Binomial coefficients as factorials, or as polynomials of a degree up to `most`."""

    def has_factorial(n: sympy.Expr) -> bool:
        start, slope = polynomial_in(n + 1, k, 1) or (ZERO, ZERO)
        heights = [slope * sympy.sign(e) if e.is_infinite else start + slope * e for e in ends]
        heights = [start] if slope == 0 else heights
        return all(facts.possible(expanded(height)) == {1} for height in heights)

    def choose(n: sympy.Expr, j: sympy.Expr) -> sympy.Expr:
        if not n.has(k) and not j.has(k):
            return applied(sympy.binomial, [n, j])
        plain = has_factorial(n)
        fewer = next((m for m in (j, sympy.expand(n - j))[: 1 + plain] if is_natural(m)), None)
        if fewer is not None and n.has(k) and (fewer <= most or not plain):
            spend(int(fewer) * (100 + 5 * int(fewer)), "this sum", TOO_LONG)
            return sympy.Mul(*[n - i for i in range(fewer)]) / sympy.factorial(fewer)
        if not plain:
            raise no_method(summand)
        above, first, second = (applied(sympy.factorial, [m]) for m in (n, j, n - j))
        return above / (first * second)

    return summand.replace(sympy.binomial, choose)


def analysed(kernel: sympy.Expr, k: sympy.Symbol) -> Summand:
    power, ratio, gammas, sign = 0, ONE, Counter[sympy.Expr](), 1
    for factor in sympy.Mul.make_args(kernel):
        base, exponent = factor.as_base_exp()
        line = polynomial_in(exponent, k, 1)
        if not base.has(k) and line:
            ratio *= base ** line[1]
        elif base == k and is_natural(exponent):
            power += int(exponent)
        elif not exponent.is_Integer or abs(exponent) > MAX_HEAD:
            raise no_method(kernel)
        elif isinstance(base, sympy.factorial | sympy.gamma):
            gammas[sympy.expand(base.args[0] + int(isinstance(base, sympy.factorial)))] += exponent
        elif (form := linear_form(base, [k])) is None:
            raise no_method(kernel)
        else:  # a line is a quotient of gammas; falling ones would seem to end the series
            rising = -base if form[1][k].is_negative else base
            sign *= -1 if rising != base and exponent.is_odd else 1
            gammas[sympy.expand(rising + 1)] += exponent
            gammas[sympy.expand(rising)] -= exponent
    return Summand(k, power, ratio, Counter({a: n for a, n in gammas.items() if n}), sign)


def term_ratio(
    term: sympy.Expr, series: Summand
) -> tuple[list[sympy.Expr], list[sympy.Expr], sympy.Expr, list[sympy.Expr]]:
    """term(k + 1)/term(k) = scale × Π(k + upper)/Π(k + lower), and where the terms end."""
    upper: list[sympy.Expr] = []
    lower: list[sympy.Expr] = []
    scale, ends = ONE, []
    for argument, times in series.gammas.items():
        start, slope = polynomial_in(argument, series.k, 1) or (ZERO, ZERO)
        if not slope.is_Integer or slope == 0:
            raise no_method(term)
        spend(300 * abs(int(slope * times)), "this sum", TOO_LONG)
        steps = range(slope) if slope > 0 else range(slope, 0)
        side = upper if times * slope > 0 else lower
        side += [(start + j) / slope for j in steps] * abs(int(times))
        scale *= slope ** (slope * times)
        if slope == -1 and times < 0 and start.is_integer:
            ends.append(start - 1)
    return upper, lower, scale, ends


def require_shrinking(ratio: sympy.Expr, facts: Facts) -> None:
    ratio = abs(ratio) if ratio.has(sympy.I) else ratio
    factors = [factor.as_base_exp() for factor in sympy.Mul.make_args(ratio)]
    margins = [facts.possible(1 - base) | facts.possible(1 + base) for base, _ in factors]
    within = all(e.is_positive for _, e in factors) and all(-1 not in signs for signs in margins)
    if ratio.free_symbols and within and {1} in margins:
        return
    facts.converges_if(1 - ratio)
    facts.converges_if(1 + ratio)
