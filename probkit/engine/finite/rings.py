"""Weights that add and multiply quickly: integers, or FLINT polynomials in the symbols."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from math import gcd, prod
from typing import Any, TypeAlias

from probkit.budget import spend
from probkit.distributions.finite import Weights
from probkit.numbers.arithmetic import expression
from probkit.numbers.conversion import Number
from probkit.numbers.lazy import flint, sympy
from probkit.numbers.rational import fraction, integer_product

Weight: TypeAlias = Any

FEW_UNKNOWNS = 8
_FEW_TERMS = 40
_MAX_POWER_TO_EXPAND = 30
_MAX_TERMS_TO_FACTOR = 500
_STEPS_PER_TERM = 600
_TOO_LONG = "give some of the symbols values"


class RingFullError(Exception):
    """The query has more unknowns than its ring has room for, and starts again in a larger one."""


class MixedWeightsError(Exception):
    """The query has both circuits and polynomials, and starts again with polynomials alone."""


class Ring:
    """Each symbol, and anything else that is not rational, is one unknown of the polynomials."""

    def __init__(self, capacity: int, defers: bool = False) -> None:
        self.capacity = capacity
        self.defers, self._has_circuits = defers, False
        """May irrational likelihoods be kept as circuits?"""
        self.unknowns: dict[sympy.Expr, Weight] = {}

    def table(self, weights: Weights) -> tuple[dict[Any, Weight], Weight]:
        """The weights that are not 0, and their denominator."""
        table, scale = weights
        if type(next(iter(table.values()))) is not int:
            tops, scale = _over_one_denominator([self.quotient(mass) for mass in table.values()])
            table = dict(zip(table, tops, strict=True))
            scale = scale if weights.total == 1 else sum(tops)
        if 0 in table.values():
            table = {outcome: weight for outcome, weight in table.items() if weight != 0}
        return table, scale

    def quotient(self, value: sympy.Expr) -> tuple[Weight, Weight]:
        """The expression as a numerator and a denominator."""
        if value.is_Rational:
            return int(value.p), int(value.q)
        if value.is_Pow and value.exp.is_Integer:
            if value.base.is_Add and value.exp > _MAX_POWER_TO_EXPAND and value.has(sympy.Dummy):
                return self._unknown(value.base) ** int(value.exp), 1
            # A common denominator of constants such as 1 + exp(-k) would have very many terms.
            if value.base.is_Add and value.exp < 0 and value.is_number:
                return self._unknown(1 / value.base) ** -int(value.exp), 1
            top, bottom = self.quotient(value.base)[:: 1 if value.exp > 0 else -1]
            return power_of(top, abs(int(value.exp))), power_of(bottom, abs(int(value.exp)))
        if not value.is_Add and not value.is_Mul:
            return self._unknown(value), 1
        parts = [self.quotient(part) for part in value.args]
        if value.is_Mul:
            tops, bottoms = zip(*parts, strict=True)
            return reduce(product_of_two, tops), reduce(product_of_two, bottoms)
        terms, scale = _over_one_denominator(parts)
        return sum(terms), scale

    def likelihood(self, value: Number, many: bool) -> tuple[Weight, Weight]:
        """As `quotient`, for the mass or density of one of a few or `many` observations."""
        if isinstance(value, Fraction):
            return value.as_integer_ratio()
        crowded = many or self.capacity > FEW_UNKNOWNS
        if self.defers and crowded and value.is_number and not value.is_Rational:
            from probkit.engine.finite.circuits import Circuit

            if self.unknowns:
                raise MixedWeightsError
            self._has_circuits = True
            return Circuit(value), 1
        # A rate such as k - 1 stays whole, or its powers would have many terms each.
        top, rest = 1, []
        for factor in sympy.Mul.make_args(value):
            base, n = factor.as_base_exp()
            if base.is_Add and n.is_Integer and n > 0 and value.has(sympy.exp):
                top *= self._unknown(base) ** int(n)
            else:
                rest.append(factor)
        above, below = self.quotient(sympy.Mul(*rest))
        return top * above, below

    def _unknown(self, value: sympy.Expr) -> Weight:
        if self._has_circuits:
            raise MixedWeightsError
        if value not in self.unknowns:
            if len(self.unknowns) == self.capacity:
                raise RingFullError
            spend(self.capacity, "a query with so many irrational masses", "use rational ones")
            context = flint.fmpz_mpoly_ctx.get(("u", self.capacity))
            self.unknowns[value] = context.gen(len(self.unknowns))
        return self.unknowns[value]

    def ratio(self, top: Weight, bottom: Weight) -> Number:
        """top/bottom in lowest terms."""
        if type(top) is int and type(bottom) is int:
            return fraction(top, bottom)
        if self._has_circuits:
            return top.number() / bottom
        common = _gcd(top, bottom)
        return self._expression(top // common) / self._expression(bottom // common)

    def _expression(self, weight: Weight) -> sympy.Expr:
        if type(weight) is int:
            return expression(weight)
        if len(weight) > _FEW_TERMS and any(
            u.has(sympy.Dummy) and u.has(sympy.exp) for u in self.unknowns
        ):
            from probkit.engine.infinite.long_polynomials import LongPolynomial

            spend(20 * len(weight), "this formula", _TOO_LONG)
            width = len(self.unknowns)
            terms = tuple((tuple(map(int, n[:width])), int(c)) for n, c in weight.terms())
            return LongPolynomial(terms, *self.unknowns)
        small = len(weight) < _MAX_TERMS_TO_FACTOR
        each = 100 * (1 + len(self.unknowns) // 4) * small
        spend(each * len(weight), "factoring this formula", _TOO_LONG)
        content, factors = _factors(weight) if small else (1, [(weight, 1)])
        powers = [self._sum(factor) ** int(times) for factor, times in factors]
        return sympy.Mul(int(content), *powers)

    def _sum(self, polynomial: Weight) -> sympy.Expr:
        bits = max((coefficient.bit_length() for coefficient in polynomial.coeffs()), default=0)
        width = min(len(self.unknowns), 1 + int(polynomial.total_degree()))
        each = (_STEPS_PER_TERM + bits / 3) * (1 + width / 8) + self.capacity
        spend(each * len(polynomial), "writing out this formula", _TOO_LONG)

        def term(powers: Sequence[int], coefficient: int) -> sympy.Expr:
            pairs = zip(self.unknowns, powers, strict=False)
            return sympy.Mul(int(coefficient), *[unknown ** int(n) for unknown, n in pairs if n])

        return sympy.Add(*[term(*pair) for pair in polynomial.terms()])


def _factors(weight: Weight) -> tuple[int, list[tuple[Weight, int]]]:
    try:
        return weight.factor()  # type: ignore[no-any-return]  # FLINT's
    except OverflowError:  # python-flint sorts the factors by coefficients that must fit a word
        return 1, [(weight, 1)]


def _gcd(a: Weight, b: Weight) -> Weight:
    if type(a) is int and type(b) is int:
        return gcd(a, b)
    zero = 0 * a * b
    return (zero + a).gcd(zero + b)


def least_common_multiple(weights: Iterable[Weight]) -> Weight:
    common: Weight = 1
    for weight in weights:
        if weight != common:
            common = product_of_two(common, weight // _gcd(common, weight))
    return common


def _over_one_denominator(parts: list[tuple[Weight, Weight]]) -> tuple[list[Weight], Weight]:
    scale = least_common_multiple(bottom for _, bottom in parts)
    return [product_of_two(top, scale // bottom) for top, bottom in parts], scale


def product_of_two(a: Weight, b: Weight) -> Weight:
    if type(a) is int and type(b) is int:
        return a * b
    from probkit.numbers.polynomials import pay, times, width

    if type(a) is int or type(b) is int:
        number, polynomial = (a, b) if type(a) is int else (b, a)
        pay(len(polynomial) * (number.bit_length() // 500 + width(polynomial) - 1))
        return a * b
    return times(a, b)


def power_of(base: Weight, n: int) -> Weight:
    if type(base) is int:
        return base**n
    from probkit.numbers.polynomials import raised

    return raised(base, n)


def multiplied(weights: list[Weight]) -> Weight:
    return integer_product(weights) if set(map(type, weights)) <= {int} else prod(weights)


def heft(weights: Iterable[Weight]) -> float:
    """About how many times a small integer's work it is to multiply by one of these weights."""
    weight = next(iter(weights), 0)
    if hasattr(weight, "bit_length"):
        return 1 + weight.bit_length() / 2000
    terms = 1 + max((len(w) for w in weights if hasattr(w, "__len__")), default=4)
    lead = getattr(weight, "leading_coefficient", None)
    return terms * (1 + lead().height_bits() / 500 if lead else 1)
