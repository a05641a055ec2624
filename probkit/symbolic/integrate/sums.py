"""Definite sums in one whole variable: polynomial, geometric and hypergeometric terms."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from math import isqrt, prod
from typing import Any, NamedTuple

import sympy

from probkit.budget import spend
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import expanded, factored, size
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import provably_zero
from probkit.numbers.dummies import Dummy
from probkit.numbers.gammas import cancelled_gammas
from probkit.numbers.large import applied, held, substituted
from probkit.numbers.messages import named
from probkit.numbers.rational import series_sum
from probkit.symbolic.cells import Cell, distributed
from probkit.symbolic.integrate.antiderivatives import geometric
from probkit.symbolic.integrate.facts import DivergenceError, Facts
from probkit.symbolic.integrate.zeta import zeta_sum
from probkit.symbolic.singularities import is_finite
from probkit.symbolic.terms import (
    ONE,
    ZERO,
    is_natural,
    linear_form,
    polynomial_in,
    terms_of,
)

FEW_TERMS = 40
_BRIEF = 8
_MAX_HEAD = 200
_MAX_PARAMETERS = 14  # sympy reaches a closed form by one derivative for each unit of them
MAX_TERMS = 3000
_TOO_LONG = "use smaller counts, or the distribution's own cdf"
# A symbol, since sympy would write out a polynomial of a large degree to find its sign.
_END = sympy.Dummy("end", integer=True)
_Z = Dummy("z", positive=True)


class _Series(NamedTuple):
    """The term sign × k^power × ratio^k × Π gamma(argument)^gammas[argument]."""

    k: sympy.Symbol
    power: int
    ratio: sympy.Expr
    gammas: Counter[sympy.Expr]
    sign: int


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


def term_by_term(summand: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, count: int) -> sympy.Expr:
    spend(count * size(summand) * (60 + count // 10), "this sum", _TOO_LONG)
    return applied(sympy.Add, [substituted(summand, {k: low + j}) for j in range(count)])


def _by_ratios(
    summand: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, count: int
) -> sympy.Expr | None:
    """A finite sum in which each term is a rational multiple of the one before."""
    scale, term = summand.as_independent(k, as_Add=False)
    try:
        term = _as_gammas(term, k, 0, (low, low + count - 1), Facts(Cell()))
        series = _analysed(term, k)
        upper, lower, factor, _ = _parameters(term, series)
    except UnsupportedError:
        return None
    upper, lower = upper + [ONE] * series.power, lower + [ZERO] * series.power
    numbers = [factor * series.ratio, *[shift + low for shift in upper + lower]]
    if not all(number.is_Rational for number in numbers) or not series.gammas:
        return None
    if any(n.is_Integer and -count + 1 < n <= 0 for n in numbers[1:]):  # a term may be 0
        head = series.power and low == 0 and substituted(term, {k: low}) == 0
        return _by_ratios(summand, k, ONE, count - 1) if head else None
    spend(count * len(numbers) * (10 + count // 3000), "this sum", _TOO_LONG)
    step, *shifts = (Fraction(int(number.p), int(number.q)) for number in numbers)
    tops, bottoms = shifts[: len(upper)], shifts[len(upper) :]
    ratios = (
        step * prod(a + j for a in tops) / prod(b + j for b in bottoms) for j in range(count - 1)
    )
    total = series_sum(Fraction(1), map(Fraction.as_integer_ratio, ratios))
    first = substituted(term, {k: low})
    return scale * first * expression(total) if first != 0 and is_finite(first) else None


def _no_method(kernel: sympy.Expr) -> UnsupportedError:
    return UnsupportedError(f"there is no exact method for the sum of {named(kernel)}")


def _as_gammas(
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
            spend(int(fewer) * (100 + 5 * int(fewer)), "this sum", _TOO_LONG)
            return sympy.Mul(*[n - i for i in range(fewer)]) / sympy.factorial(fewer)
        if not plain:
            raise _no_method(summand)
        above, first, second = (applied(sympy.factorial, [m]) for m in (n, j, n - j))
        return above / (first * second)

    return summand.replace(sympy.binomial, choose)


def _closed_form(
    summand: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, facts: Facts
) -> sympy.Expr:
    if low.is_infinite:
        if high.is_infinite:
            raise _no_method(summand)
        return _closed_form(summand.xreplace({k: -k}), k, -high, sympy.oo, facts)
    with suppress(UnsupportedError):
        return _by_kernels(_as_gammas(summand, k, 3, (low, high), facts), k, low, high, facts)
    written_out = cancelled_gammas(_as_gammas(summand, k, MAX_TERMS, (low, high), facts))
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
        pairs = combinations([_analysed(kernel, k) for kernel in divergent], 2)
        distinct = not any(
            a.power == b.power and facts.is_zero(a.ratio - b.ratio) for a, b in pairs
        )
        raise DivergenceError if distinct else _no_method(summand)
    return sympy.Add(*results)


def _absorbed(kernel: sympy.Expr) -> sympy.Expr:
    """1/(m + 1)! for 1/((m + 1) m!), which has no value at m = -1."""
    powers = dict(factor.as_base_exp() for factor in sympy.Mul.make_args(kernel))
    for base, n in powers.items():
        if isinstance(base, sympy.factorial) and powers.get(line := base.args[0] + 1) == n == -1:
            return kernel * base * line / sympy.factorial(line)
    return kernel


def _analysed(kernel: sympy.Expr, k: sympy.Symbol) -> _Series:
    power, ratio, gammas, sign = 0, ONE, Counter[sympy.Expr](), 1
    for factor in sympy.Mul.make_args(kernel):
        base, exponent = factor.as_base_exp()
        line = polynomial_in(exponent, k, 1)
        if not base.has(k) and line:
            ratio *= base ** line[1]
        elif base == k and is_natural(exponent):
            power += int(exponent)
        elif not exponent.is_Integer or abs(exponent) > _MAX_HEAD:
            raise _no_method(kernel)
        elif isinstance(base, sympy.factorial | sympy.gamma):
            gammas[sympy.expand(base.args[0] + int(isinstance(base, sympy.factorial)))] += exponent
        elif (form := linear_form(base, [k])) is None:
            raise _no_method(kernel)
        else:  # a line is a quotient of gammas; falling ones would seem to end the series
            rising = -base if form[1][k].is_negative else base
            sign *= -1 if rising != base and exponent.is_odd else 1
            gammas[sympy.expand(rising + 1)] += exponent
            gammas[sympy.expand(rising)] -= exponent
    return _Series(k, power, ratio, Counter({a: n for a, n in gammas.items() if n}), sign)


def _of_kernel(
    kernel: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, facts: Facts
) -> sympy.Expr:
    series = _analysed(kernel, k)
    spend(5000 + 50 * series.power**2, "this sum", _TOO_LONG)
    ratio = factored(series.ratio)
    if not series.gammas and facts.cannot_divide(ratio - 1):
        if high.is_infinite:
            raise DivergenceError
        ends = (sympy.bernoulli(series.power + 1, end) for end in (high + 1, low))
        return series.sign * (next(ends) - next(ends)) / (series.power + 1)
    if not series.gammas and series.power > 2 and ratio.is_Rational and ratio > 0:
        if high.is_infinite:
            _require_shrinking(ratio, facts)
        last, first = (
            ZERO if end.is_infinite else geometric(series.power, Fraction(ratio.p, ratio.q), end)
            for end in (high + 1, low)
        )
        return series.sign * (last - first)
    # With z for the ratio, each factor k is one application of z d/dz.
    z = _Z
    if series.gammas:
        plain = sympy.Mul(*[f for f in sympy.Mul.make_args(kernel) if _is_not_geometric(f, k)])
        total = _hypergeometric(plain / k**series.power, series, z, low, high, facts)
    elif high.is_infinite:
        _require_shrinking(ratio, facts)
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
    spend(size(total) * (100 + size(total) + (bits // 500) ** 2), "this sum", _TOO_LONG)
    return _one_power(total).xreplace({z: ratio}).replace(sympy.hyper, _gauss)


def _one_power(value: sympy.Expr) -> sympy.Expr:
    """z^n z as z^(n + 1). sympy does that by itself only for numbers."""
    symbolic = any(power.exp.free_symbols for power in value.atoms(sympy.Pow))
    return sympy.powsimp(value) if symbolic else value


@lru_cache(maxsize=1024)
def _raised(series: sympy.Expr) -> sympy.Expr:
    """z d/dz, kept as a flat sum so that like terms merge."""
    spend(1100 * size(series), "this sum", _TOO_LONG)
    return sympy.Add(*[_one_power(_Z * term) for term in distributed(series.diff(_Z))])


def _gauss(tops: Any, bottoms: Any, z: sympy.Expr) -> sympy.Expr:
    """Gauss's value of 2F1 at 1, which for a series that ends is Vandermonde's identity."""
    (a, b), (c,), gamma = tops, bottoms, sympy.gamma
    return gamma(c) * gamma(c - a - b) / (gamma(c - a) * gamma(c - b))


def _is_not_geometric(factor: sympy.Expr, k: sympy.Symbol) -> bool:
    return bool(factor.as_base_exp()[0].has(k))


def _require_shrinking(ratio: sympy.Expr, facts: Facts) -> None:
    ratio = abs(ratio) if ratio.has(sympy.I) else ratio
    factors = [factor.as_base_exp() for factor in sympy.Mul.make_args(ratio)]
    margins = [facts.possible(1 - base) | facts.possible(1 + base) for base, _ in factors]
    within = all(e.is_positive for _, e in factors) and all(-1 not in signs for signs in margins)
    if ratio.free_symbols and within and {1} in margins:
        return
    facts.converges_if(1 - ratio)
    facts.converges_if(1 + ratio)


def _hypergeometric(
    term: sympy.Expr,
    series: _Series,
    z: sympy.Symbol,
    low: sympy.Expr,
    high: sympy.Expr,
    facts: Facts,
) -> sympy.Expr:
    """The sum of term × z^k, where the term is a product of gamma functions of lines in k."""
    k = series.k
    upper, lower, scale, ends = _parameters(term, series)
    largest = max((abs(int(shift)) for shift in upper + lower if shift.is_Rational), default=0)
    spend(largest * isqrt(largest) // 10, "this sum", _TOO_LONG)  # its factorial is written out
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
    if is_poisson and (not starts or head > _MAX_HEAD or not high.is_infinite):
        return series.sign * (_poisson_below(high + 1, z) - _poisson_below(low, z))
    if len(upper) == len(lower) == scale == 1 and sympy.Tuple(low, high).free_symbols:
        r, least = upper[0] - lower[0] + 1, 1 - lower[0]
        signs = map(facts.possible, (r, series.ratio, 1 - series.ratio, low - least + 1))
        is_polynomial = r.is_Integer and r <= (_BRIEF if facts.is_brief else FEW_TERMS)
        if least.is_Integer and not is_polynomial and all(found == {1} for found in signs):
            up_to, below = (_negative_binomial_below(n - least, r, z) for n in (high + 1, low))
            return substituted(term, {k: least}) * z**least * (up_to - below)
    if (end is None and not high.is_infinite) or head + tail > MAX_TERMS:
        raise _no_method(term)
    tops = Counter(sympy.expand(a + start) for a in [*upper, 1 - start])
    bottoms = Counter(sympy.expand(b + start) for b in lower)
    tops, bottoms = tops - bottoms, bottoms - tops
    if end is None and tops.total() > bottoms.total():
        if tops.total() > bottoms.total() + 1:
            raise DivergenceError
        if scale * series.ratio in (1, -1):
            raise _no_method(term)
        _require_shrinking(factored(scale * series.ratio), facts)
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
        raise _no_method(term)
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
    if bound.is_Integer and bound > _MAX_HEAD:  # sympy would write out every term
        raise UnsupportedError(f"a sum of {bound} Poisson terms has no short closed form")
    return sympy.exp(z) * sympy.uppergamma(bound, z, evaluate=False) / sympy.factorial(bound - 1)


def _negative_binomial_below(bound: sympy.Expr, r: sympy.Expr, z: sympy.Symbol) -> sympy.Expr:
    """The sum of r (r + 1) ... (r + k - 1) z^k/k! over 0 <= k < bound."""
    if bound.is_infinite or bound == 0:
        return (1 - z) ** -r if bound.is_infinite else ZERO
    # One term more and one less, since the beta function has no value at a bound of 0.
    last = sympy.gamma(r + bound) / applied(sympy.gamma, [r]) / sympy.factorial(bound) * z**bound
    return held(sympy.betainc_regularized, r, bound + 1, 0, 1 - z) / (1 - z) ** r - last


def _parameters(
    term: sympy.Expr, series: _Series
) -> tuple[list[sympy.Expr], list[sympy.Expr], sympy.Expr, list[sympy.Expr]]:
    """term(k + 1)/term(k) = scale × Π(k + upper)/Π(k + lower), and where the terms end."""
    upper: list[sympy.Expr] = []
    lower: list[sympy.Expr] = []
    scale, ends = ONE, []
    for argument, times in series.gammas.items():
        start, slope = polynomial_in(argument, series.k, 1) or (ZERO, ZERO)
        if not slope.is_Integer or slope == 0:
            raise _no_method(term)
        spend(300 * abs(int(slope * times)), "this sum", _TOO_LONG)
        steps = range(slope) if slope > 0 else range(slope, 0)
        side = upper if times * slope > 0 else lower
        side += [(start + j) / slope for j in steps] * abs(int(times))
        scale *= slope ** (slope * times)
        if slope == -1 and times < 0 and start.is_integer:
            ends.append(start - 1)
    return upper, lower, scale, ends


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
    spend(300_000 * (1 + int(sum(map(abs, tops + bottoms)))), "this sum", _TOO_LONG)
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
