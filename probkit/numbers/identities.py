"""Proofs that two formulas agree wherever both have a value."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cmp_to_key
from itertools import pairwise
from math import prod

import sympy
from sympy.core.relational import Relational

from probkit.numbers.algebra import (
    attempt,
    cancels,
    expanded,
    factored,
    inside,
    is_rational_function,
    simplified,
    size,
)
from probkit.numbers.branches import SWITCHES, as_piecewise, truth
from probkit.numbers.certified import Accumulation, Certified
from probkit.numbers.comparison import compare, differs
from probkit.numbers.gammas import in_gammas
from probkit.numbers.large import substituted
from probkit.numbers.logarithms import split_logs
from probkit.numbers.polynomials import pay
from probkit.numbers.rounding import ceiling, floor

_STEPS_TO_PROVE = 5_000_000
_FEW_VALUES = 12  # a whole number with no more values in a range is given each in turn


def agree(left: sympy.Expr, right: sympy.Expr) -> bool:
    """Does algebra show them equal, piece by piece? False proves nothing."""
    return attempt(lambda: _agree(left, right), False, _STEPS_TO_PROVE)


def _agree(left: sympy.Expr, right: sympy.Expr) -> bool:
    if left == right or not all(map(_has_value, (left, right))):
        return True
    gap = left - right
    if attempt(lambda: cancels(gap), False, _STEPS_TO_PROVE // 2):
        return True
    if gap.is_Atom or is_rational_function(gap):
        return False
    if any(part.free_symbols for part in gap.atoms(*SWITCHES)):
        pay(2000 * size(gap))
        pair = sympy.Tuple(*map(as_piecewise, (left, right)))
        open_ = (r for r in pair.atoms(Relational) if r.free_symbols and not r.has(sympy.Piecewise))
        # A condition on the index of a sum is not one on the formula's own symbols.
        own = [relation for relation in open_ if relation.free_symbols <= pair.free_symbols]
        if own and not pair.has(sympy.Sum, sympy.Product, sympy.Integral):
            return all(_agree(*case) for case in _cases(pair, list(sympy.ordered(own))))
    return not differs(gap, sympy.S.Zero, attempts=1) and any(map(cancels, _normal_forms(gap)))


def _has_value(value: sympy.Expr) -> bool:
    return not any(f in (sympy.nan, sympy.zoo) for f in sympy.Mul.make_args(value))


def _threshold(relation: Relational) -> tuple[sympy.Expr, sympy.Expr, int]:
    """Left minus right as a positive multiple of way × (amount - threshold), in that order."""
    gap = expanded(relation.lhs - relation.rhs, deep=False)
    number, rest = gap.as_independent(*relation.free_symbols, as_Add=True)
    scale, amount = rest.primitive()
    way = -1 if amount.could_extract_minus_sign() else 1
    return way * amount, -way * number / scale, way


def _cases(pair: sympy.Tuple, relations: list[Relational]) -> Iterator[sympy.Tuple]:
    """The formulas at each threshold of one amount that they test, and between the thresholds."""
    tests = {relation: _threshold(relation) for relation in relations}
    amount = tests[relations[0]][0]
    tests = {relation: test for relation, test in tests.items() if test[0] == amount}
    marks = sorted(
        {mark for _, mark, _ in tests.values() if mark.is_finite}, key=cmp_to_key(compare)
    )

    def where(value: sympy.Expr) -> sympy.Tuple:
        pay(300 * size(pair))
        signs = {r: way * compare(value - mark, 0) for r, (_, mark, way) in tests.items()}
        return pair.xreplace({r: sympy.S(truth(r, signs.get)) for r in signs})

    points = list(marks)
    for low, high in pairwise([-sympy.oo, *marks, sympy.oo]):
        if (amount <= low) is sympy.true or (amount >= high) is sympy.true:
            continue
        if amount.is_integer:
            first = floor(low) + 1
            first = max(first, 1 if amount.is_positive else 0) if amount.is_nonnegative else first
            if high - first <= _FEW_VALUES:
                points += map(sympy.Integer, range(first, ceiling(high)))
                continue
        ends = [end + way for end, way in ((low, 1), (high, -1)) if end.is_finite]
        case = where(sympy.Add(*ends) / max(len(ends), 1))
        if amount.is_Symbol and (low >= 0 or high <= 0):
            side = {"positive" if low >= 0 else "negative": True}
            case = case.xreplace({amount: sympy.Dummy(integer=amount.is_integer, **side)})
        yield case
    for point in points:
        if sympy.Eq(amount, point) is not sympy.false:
            yield _solved(where(point), amount - point)


def _solved(pair: sympy.Tuple, zero: sympy.Expr) -> sympy.Tuple:
    """The formulas where an amount is 0, without one of its symbols if it is linear in one."""
    for symbol in sympy.ordered(zero.free_symbols):
        if (slope := zero.diff(symbol)).is_Rational and slope != 0:
            value = expanded(symbol - zero / slope, deep=False)
            if not value.has(symbol):
                return sympy.Tuple(*[substituted(side, {symbol: value}) for side in pair])
    return pair


def _beta_polynomial(a: sympy.Expr, b: sympy.Expr, *ends: sympy.Expr) -> sympy.Expr:
    """With whole shapes, the incomplete beta function is a binomial tail."""
    n = a + b - 1
    if not (a.is_Integer and b.is_Integer and n < 10_000):
        return sympy.betainc_regularized(a, b, *ends)
    pay(2000 * int(b))
    low, high = (
        sympy.Add(*[sympy.binomial(n, j) * x**j * (1 - x) ** (n - j) for j in range(a, n + 1)])
        for x in ends
    )
    return high - low


def _canonical(value: sympy.Expr) -> sympy.Expr:
    return expanded(factored(inside(value, _canonical)), deep=False)


def _normal_forms(value: sympy.Expr) -> Iterator[sympy.Expr]:
    """Ways to write the value, the cheapest first."""
    pay(500 * size(value))
    value = value.replace(sympy.betainc_regularized, _beta_polynomial)
    value = in_gammas(split_logs(value), generic=True)
    value = value.replace(sympy.erfc, lambda z: 1 - sympy.erf(z))
    hyperbolic, circular = (sympy.cosh, sympy.sinh, sympy.tanh), (sympy.sin, sympy.cos, sympy.tan)
    value = value.rewrite(hyperbolic, sympy.exp) if value.has(*hyperbolic) else value
    yield value
    yield split_logs(inside(value, _canonical))
    yield split_logs(inside(value, factored))
    if value.has(*circular):
        yield inside(value.rewrite(circular, sympy.exp), _canonical)
    if not value.has(Accumulation, sympy.Piecewise, sympy.binomial):
        yield simplified(value)
    powers = value.atoms(sympy.Pow)
    has_constants = value.has(sympy.Function, Certified, sympy.NumberSymbol)
    if value.is_number and not has_constants and all(p.exp.is_Rational for p in powers):
        value = expanded(sympy.numer(sympy.together(value)))
        pay(100 * prod(int(p.exp.q) for p in value.atoms(sympy.Pow)) ** 3)
        pay(30_000 * size(value) * len(value.atoms(sympy.CRootOf)))
        root = sympy.Dummy()
        yield sympy.S.Zero if sympy.minimal_polynomial(value, root) == root else value
