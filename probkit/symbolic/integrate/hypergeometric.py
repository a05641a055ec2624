"""Sums whose terms are products of gamma functions, by the series that have a closed form."""

from __future__ import annotations

from collections import Counter
from math import isqrt
from typing import Any

import sympy

from probkit.budget import spend
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import expanded, factored
from probkit.numbers.large import applied, held, substituted
from probkit.symbolic.integrate.facts import DivergenceError, Facts
from probkit.symbolic.integrate.summands import (
    FEW_TERMS,
    MAX_HEAD,
    MAX_TERMS,
    TOO_LONG,
    Summand,
    no_method,
    require_shrinking,
    term_by_term,
    term_ratio,
)
from probkit.symbolic.singularities import is_finite
from probkit.symbolic.terms import (
    ONE,
    ZERO,
    is_natural,
)

_BRIEF = 8
_MAX_PARAMETERS = 14  # sympy reaches a closed form by one derivative for each unit of them


def gauss_value(tops: Any, bottoms: Any, z: sympy.Expr) -> sympy.Expr:
    """Gauss's value of 2F1 at 1, which for a series that ends is Vandermonde's identity."""
    (a, b), (c,), gamma = tops, bottoms, sympy.gamma
    return gamma(c) * gamma(c - a - b) / (gamma(c - a) * gamma(c - b))


def hypergeometric_sum(
    term: sympy.Expr,
    series: Summand,
    z: sympy.Symbol,
    low: sympy.Expr,
    high: sympy.Expr,
    facts: Facts,
) -> sympy.Expr:
    """The sum of term × z^k, where the term is a product of gamma functions of lines in k."""
    k = series.k
    upper, lower, scale, ends = term_ratio(term, series)
    largest = max((abs(int(shift)) for shift in upper + lower if shift.is_Rational), default=0)
    spend(largest * isqrt(largest) // 10, "this sum", TOO_LONG)  # its factorial is written out
    # 1/gamma vanishes before `start` and after `end`, so between them lies a whole series.
    starts = [1 - b for b in lower if is_natural(sympy.expand(low - 1 + b))]
    starts = [s for s in starts if is_finite(substituted(term, {k: s}))]
    starts = [s for s in starts if not any(is_natural(sympy.expand(-b - s)) for b in lower)]
    start = min(starts, key=lambda s: sympy.expand(low - s), default=low)
    head = int(sympy.expand(low - start))
    # A pole may cancel the zero that would end it, as in 1/((n + 1 - k) (n - k)!).
    ends = [e for e in ends if upper.count(-e) > lower.count(-e)]
    end = next((e for e in ends if high.is_infinite or is_natural(sympy.expand(e - high))), None)
    tail = 0 if end is None or high.is_infinite else int(sympy.expand(end - high))
    is_poisson = not upper and lower == [1] and scale == 1
    if is_poisson and (not starts or head > MAX_HEAD or not high.is_infinite):
        return series.sign * (_poisson_below(high + 1, z) - _poisson_below(low, z))
    if len(upper) == len(lower) == scale == 1 and sympy.Tuple(low, high).free_symbols:
        r, least = upper[0] - lower[0] + 1, 1 - lower[0]
        signs = map(facts.possible, (r, series.ratio, 1 - series.ratio, low - least + 1))
        is_polynomial = r.is_Integer and r <= (_BRIEF if facts.is_brief else FEW_TERMS)
        if least.is_Integer and not is_polynomial and all(found == {1} for found in signs):
            up_to, below = (_negative_binomial_below(n - least, r, z) for n in (high + 1, low))
            return substituted(term, {k: least}) * z**least * (up_to - below)
    if (end is None and not high.is_infinite) or head + tail > MAX_TERMS:
        raise no_method(term)
    tops = Counter(sympy.expand(a + start) for a in [*upper, 1 - start])
    bottoms = Counter(sympy.expand(b + start) for b in lower)
    tops, bottoms = tops - bottoms, bottoms - tops
    if end is None and tops.total() > bottoms.total():
        if tops.total() > bottoms.total() + 1:
            raise DivergenceError
        if scale * series.ratio in (1, -1):
            raise no_method(term)
        require_shrinking(factored(scale * series.ratio), facts)
    at_one = (tops.total(), bottoms.total(), scale * factored(series.ratio)) == (2, 1, 1)
    if end is not None and at_one and _has_no_pole(tops - Counter([start - end]), bottoms, facts):
        whole = sympy.hyper(list(tops.elements()), list(bottoms.elements()), scale * z)
    else:
        whole = _series_value(list(tops.elements()), list(bottoms.elements()), scale * z)
    if (
        whole is None
        and not tops
        and not series.ratio.has(sympy.I)
        and facts.strict_sign(scale * series.ratio) == 1
    ):
        whole = _section_of_exp(list(bottoms.elements()), scale * z)
    first = substituted(term, {k: start})
    if whole is None or first == 0 or not is_finite(first * whole):
        raise no_method(term)
    outside = term_by_term(term * z**k, k, start, head) + term_by_term(
        term * z**k, k, high + 1, tail
    )
    return first * z**start * whole - outside


def _has_no_pole(tops: Counter[sympy.Expr], bottoms: Counter[sympy.Expr], facts: Facts) -> bool:
    """Gauss's value of a series that ends, 2F1(-n, b; c; 1), needs c and c - b to be positive."""
    amounts = (expanded(c - b) for c in bottoms for b in (ZERO, *tops))
    return all(facts.possible(amount) == {1} for amount in amounts)


def _poisson_below(bound: sympy.Expr, z: sympy.Symbol) -> sympy.Expr:
    """The sum of z^k/k! over 0 <= k < bound."""
    if bound.is_infinite or bound == 0:
        return sympy.exp(z) if bound.is_infinite else ZERO
    if bound.is_Integer and bound > MAX_HEAD:  # sympy would write out every term
        raise UnsupportedError(f"a sum of {bound} Poisson terms has no short closed form")
    return sympy.exp(z) * sympy.uppergamma(bound, z, evaluate=False) / sympy.factorial(bound - 1)


def _negative_binomial_below(bound: sympy.Expr, r: sympy.Expr, z: sympy.Symbol) -> sympy.Expr:
    """The sum of r (r + 1) ... (r + k - 1) z^k/k! over 0 <= k < bound."""
    if bound.is_infinite or bound == 0:
        return (1 - z) ** -r if bound.is_infinite else ZERO
    # One term more and one less, since the beta function has no value at a bound of 0.
    last = sympy.gamma(r + bound) / applied(sympy.gamma, [r]) / sympy.factorial(bound) * z**bound
    return held(sympy.betainc_regularized, r, bound + 1, 0, 1 - z) / (1 - z) ** r - last


def _series_value(
    tops: list[sympy.Expr], bottoms: list[sympy.Expr], z: sympy.Expr
) -> sympy.Expr | None:
    """The hypergeometric function pFq, if it is one that has certified digits."""
    if not bottoms and len(tops) < 2:
        return (1 - z) ** -tops[0] if tops else sympy.exp(z)
    if (
        len(tops) > 2
        or len(bottoms) > 1
        or not all(p.is_Rational for p in tops + bottoms)
        or sum(map(abs, tops + bottoms)) > _MAX_PARAMETERS
    ):
        return None
    spend(300_000 * (1 + int(sum(map(abs, tops + bottoms)))), "this sum", TOO_LONG)
    found = sympy.hyperexpand(sympy.hyper(tops, bottoms, z)).rewrite(
        (sympy.cosh, sympy.sinh), sympy.exp
    )
    return None if found.has(sympy.hyper, sympy.exp_polar, sympy.I, sympy.lerchphi) else found


def _section_of_exp(bottoms: list[sympy.Expr], z: sympy.Expr) -> sympy.Expr | None:
    """The function 0Fq, if it is every mth term of exp's series: the roots of unity pick those."""
    m = len(bottoms) + 1
    runs = (Counter(sympy.Rational(r + 1 + j, m) for j in range(m)) for r in range(m))
    r = next((r for r, run in enumerate(runs) if run == Counter([ONE, *bottoms])), None)
    if r is None:
        return None
    w = m * sympy.root(z, m)

    def wave(angle: sympy.Expr) -> sympy.Expr:
        phase, lag = w * sympy.sin(angle), r * angle
        height = sympy.cos(phase) * sympy.cos(lag) + sympy.sin(phase) * sympy.sin(lag)
        return sympy.exp(w * sympy.cos(angle)) * height

    waves = (wave(2 * sympy.pi * j / m) for j in range(m))
    return sympy.factorial(r) / w**r * sympy.Add(*waves) / m
