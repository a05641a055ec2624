"""Definite sums in one whole variable: polynomial, geometric and hypergeometric terms."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from math import prod
from operator import sub

import sympy

from probkit.budget import spend
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import factored, size
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import provably_zero
from probkit.numbers.dummies import Dummy
from probkit.numbers.gammas import cancelled_gammas
from probkit.numbers.large import substituted
from probkit.numbers.rational import series_sum
from probkit.symbolic.cells import Cell, distributed
from probkit.symbolic.integrate.antiderivatives import geometric
from probkit.symbolic.integrate.facts import DivergenceError, Facts
from probkit.symbolic.integrate.hypergeometric import gauss_value, hypergeometric_sum
from probkit.symbolic.integrate.summands import (
    FEW_TERMS,
    MAX_TERMS,
    TOO_LONG,
    analysed,
    as_gammas,
    no_method,
    require_shrinking,
    term_by_term,
    term_ratio,
)
from probkit.symbolic.integrate.zeta import zeta_sum
from probkit.symbolic.singularities import is_finite
from probkit.symbolic.terms import (
    ONE,
    ZERO,
    terms_of,
)

# A symbol, since sympy would write out a polynomial of a large degree to find its sign.
_END = sympy.Dummy("end", integer=True)
_Z = Dummy("z", positive=True)


def summation(
    summand: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, facts: Facts
) -> sympy.Expr:
    """The sum for k from low to high, both whole, with low <= high."""
    length = sympy.expand(high - low + 1)
    if length.is_Integer and length <= FEW_TERMS:
        return term_by_term(summand, k, low, int(length))
    is_long = not (length.is_Integer and length <= MAX_TERMS) and not low.is_infinite
    if is_long and (found := zeta_sum(summand, k, low, high, facts)) is not None:
        return found
    if length.is_Integer and (found := _by_ratios(summand, k, low, int(length))) is not None:
        return found
    try:
        return _closed_form(summand, k, low, high, facts)
    except UnsupportedError:
        if length.is_Integer and length <= MAX_TERMS:
            return term_by_term(summand, k, low, int(length))
        raise


def _by_ratios(
    summand: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, count: int
) -> sympy.Expr | None:
    """A finite sum in which each term is a rational multiple of the one before."""
    scale, term = summand.as_independent(k, as_Add=False)
    try:
        term = as_gammas(term, k, 0, (low, low + count - 1), Facts(Cell()))
        series = analysed(term, k)
        upper, lower, factor, _ = term_ratio(term, series)
    except UnsupportedError:
        return None
    upper, lower = upper + [ONE] * series.power, lower + [ZERO] * series.power
    numbers = [factor * series.ratio, *[shift + low for shift in upper + lower]]
    if not all(number.is_Rational for number in numbers) or not series.gammas:
        return None
    if any(n.is_Integer and -count + 1 < n <= 0 for n in numbers[1:]):  # a term may be 0
        head = series.power and low == 0 and substituted(term, {k: low}) == 0
        return _by_ratios(summand, k, ONE, count - 1) if head else None
    spend(count * len(numbers) * (10 + count // 3000), "this sum", TOO_LONG)
    step, *shifts = (Fraction(int(number.p), int(number.q)) for number in numbers)
    tops, bottoms = shifts[: len(upper)], shifts[len(upper) :]
    ratios = (
        step * prod(a + j for a in tops) / prod(b + j for b in bottoms) for j in range(count - 1)
    )
    total = series_sum(Fraction(1), map(Fraction.as_integer_ratio, ratios))
    first = substituted(term, {k: low})
    return scale * first * expression(total) if first != 0 and is_finite(first) else None


def _closed_form(
    summand: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, facts: Facts
) -> sympy.Expr:
    if low.is_infinite:
        if high.is_infinite:
            raise no_method(summand)
        return _closed_form(summand.xreplace({k: -k}), k, -high, sympy.oo, facts)
    with suppress(UnsupportedError):
        return _by_kernels(as_gammas(summand, k, 3, (low, high), facts), k, low, high, facts)
    written_out = cancelled_gammas(as_gammas(summand, k, MAX_TERMS, (low, high), facts))
    return _by_kernels(written_out, k, low, high, facts)


def _by_kernels(
    summand: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, facts: Facts
) -> sympy.Expr:
    results, divergent = [], []
    for kernel, coefficient in terms_of(summand, k).items():
        try:
            results.append(coefficient * _of_kernel(_absorbed(kernel), k, low, high, facts))
        except DivergenceError:
            divergent += [kernel] * (
                not provably_zero(coefficient) and not facts.is_zero(coefficient)
            )
    if divergent:
        pairs = combinations([_growth(kernel, k) for kernel in divergent], 2)
        may_cancel = any(all(map(facts.is_zero, map(sub, a, b))) for a, b in pairs)
        raise no_method(summand) if may_cancel else DivergenceError
    return sympy.Add(*results)


def _growth(kernel: sympy.Expr, k: sympy.Symbol) -> tuple[sympy.Expr, ...]:
    """a, b and c for a term that grows as k!^a k^b c^k."""
    series = analysed(kernel, k)
    upper, lower, scale, _ = term_ratio(kernel, series)
    excess = len(upper) - len(lower)
    return sympy.S(excess), sympy.Add(series.power, *upper) - sum(lower), scale * series.ratio


def _absorbed(kernel: sympy.Expr) -> sympy.Expr:
    """1/(m + 1)! for 1/((m + 1) m!), which has no value at m = -1."""
    powers = dict(factor.as_base_exp() for factor in sympy.Mul.make_args(kernel))
    for base, n in powers.items():
        if isinstance(base, sympy.factorial) and powers.get(line := base.args[0] + 1) == n == -1:
            return kernel * base * line / sympy.factorial(line)
    return kernel


def _of_kernel(
    kernel: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, facts: Facts
) -> sympy.Expr:
    series = analysed(kernel, k)
    spend(5000 + 50 * series.power**2, "this sum", TOO_LONG)
    ratio = factored(series.ratio)
    if not series.gammas and facts.cannot_divide(ratio - 1):
        if high.is_infinite:
            raise DivergenceError
        ends = (sympy.bernoulli(series.power + 1, end) for end in (high + 1, low))
        return series.sign * (next(ends) - next(ends)) / (series.power + 1)
    if not series.gammas and series.power > 2 and ratio.is_Rational and ratio > 0:
        if high.is_infinite:
            require_shrinking(ratio, facts)
        last, first = (
            ZERO if end.is_infinite else geometric(series.power, Fraction(ratio.p, ratio.q), end)
            for end in (high + 1, low)
        )
        return series.sign * (last - first)
    # With z for the ratio, each factor k is one application of z d/dz.
    z = _Z
    if series.gammas:
        plain = sympy.Mul(*[f for f in sympy.Mul.make_args(kernel) if _is_not_geometric(f, k)])
        total = hypergeometric_sum(plain / k**series.power, series, z, low, high, facts)
    elif high.is_infinite:
        require_shrinking(ratio, facts)
        total = series.sign * z**low / (1 - z)
    else:
        total = series.sign * (z**low - z**_END) / (1 - z)
    for _ in range(series.power):
        total = _raised(total)
    total = total.xreplace({_END: high + 1})
    degree = max((abs(p.exp) for p in total.atoms(sympy.Pow) if p.exp.is_Integer), default=0)
    bits = int(degree) * max(
        abs(n.p * n.q).bit_length() for n in {ONE, *ratio.atoms(sympy.Rational)}
    )
    spend(size(total) * (100 + size(total) + (bits // 500) ** 2), "this sum", TOO_LONG)
    return _one_power(total).xreplace({z: ratio}).replace(sympy.hyper, gauss_value)


def _one_power(value: sympy.Expr) -> sympy.Expr:
    """z^n z as z^(n + 1). sympy does that by itself only for numbers."""
    symbolic = any(power.exp.free_symbols for power in value.atoms(sympy.Pow))
    return sympy.powsimp(value) if symbolic else value


@lru_cache(maxsize=1024)
def _raised(series: sympy.Expr) -> sympy.Expr:
    """z d/dz, kept as a flat sum so that like terms merge."""
    spend(1100 * size(series), "this sum", TOO_LONG)
    return sympy.Add(*[_one_power(_Z * term) for term in distributed(series.diff(_Z))])


def _is_not_geometric(factor: sympy.Expr, k: sympy.Symbol) -> bool:
    return bool(factor.as_base_exp()[0].has(k))
