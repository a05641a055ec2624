"""A product of thousands of powers, in a shape that sympy can print and evaluate."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, TypeVar

import sympy

from probkit.numbers.arithmetic import expression, product
from probkit.numbers.enclosure import ball

T = TypeVar("T")

_BITS = 8000  # of one base: Python prints integers of up to 4,300 digits


class Factored(sympy.AtomicExpr):  # type: ignore[misc]  # sympy has no types
    """A positive product that arithmetic leaves whole. sympy would try to factor each base."""

    is_commutative = is_positive = is_finite = is_number = True

    def __new__(cls, product: sympy.Expr) -> Any:
        atom = super().__new__(cls)
        atom.product = product
        return atom

    def __getnewargs__(self) -> tuple[sympy.Expr]:
        return (self.product,)

    def _hashable_content(self) -> tuple[sympy.Expr]:
        return (self.product,)

    def _eval_evalf(self, bits: int) -> sympy.Expr:
        return self.product.evalf(bits // 3 + 5)

    def _ball_(self) -> Any:
        return ball(self.product)

    def _sympystr(self, printer: Any) -> str:
        return f"({printer._print(self.product)})"

    def _latex(self, printer: Any) -> str:
        return rf"\left({printer._print(self.product)}\right)"


def inverse_mean(powers: Mapping[Fraction, int], tokens: int) -> sympy.Expr:
    """The product of (1/p) ** (times/tokens)."""
    by_times: defaultdict[int, list[Fraction]] = defaultdict(list)
    for p, times in powers.items():
        by_times[times].append(p)
    factors = [
        sympy.Pow(expression(1 / product(bundle)), sympy.Rational(times, tokens), evaluate=False)
        for times, alike in by_times.items()
        for bundle in _bundles(alike, _BITS // max(p.denominator.bit_length() for p in alike) or 1)
    ]
    # sympy evaluates a product at one more bit for each factor, which is slow for thousands.
    while len(factors) > 1:
        factors = [sympy.Mul(*bundle, evaluate=False) for bundle in _bundles(factors, 40)]
    return Factored(factors[0])


def _bundles(items: list[T], size: int) -> list[list[T]]:
    return [items[low : low + size] for low in range(0, len(items), size)]
