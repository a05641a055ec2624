"""The signs that an amount can have, given what is known of its symbols."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from itertools import product
from math import lcm, prod
from typing import Self

import sympy

from probkit.numbers.algebra import factored, size
from probkit.numbers.comparison import compare, provably_zero
from probkit.numbers.dummies import is_polynomial
from probkit.numbers.polynomials import pay
from probkit.symbolic.cells import Cell, Claim, cell_of, inequality, interval, symbols_of
from probkit.symbolic.terms import linear_form

ANY = frozenset({-1, 0, 1})
_MAX_ROOT = 6
_FEW_TERMS = 6
_MAX_SYMBOLS = 6


def vanishes(amount: sympy.Expr) -> bool:
    """Does algebra show that the amount is 0?"""
    return factored(amount) == 0 or provably_zero(amount)


def _is_short(amount: sympy.Expr) -> bool:
    """In a long sum, or one with functions, sympy can search for a sign for minutes."""
    sums = amount.atoms(sympy.Add)
    return all(len(part.args) <= _FEW_TERMS and not part.has(sympy.Function) for part in sums)


class Signs:
    """What can be proved of signs within a cell. A sign is ruled out only by proof."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell

    def within(self, cell: Cell) -> Self:
        moved = copy(self)
        moved.cell = cell
        return moved

    def given(self, facts: Iterable[Claim]) -> Self:
        return self.within(self.cell.where(facts) or self.cell)

    def assuming(self, conditions: Iterable[sympy.Basic]) -> Self:
        """With what the plain inequalities among the conditions say."""
        return self.given(row.claim for row in cell_of(conditions))

    def number(self, amount: sympy.Expr) -> sympy.Expr | None:
        """The number that the amount stands for, if it stands for just one."""
        return amount if amount.is_number else None

    def of(self, amount: sympy.Expr) -> int | None:
        """1 if the amount is never negative, -1 if never positive, 0 if it is 0; else None."""
        signs = self.possible(amount) - {0}
        return None if len(signs) > 1 else sum(signs)

    def possible(self, amount: sympy.Expr) -> frozenset[int]:
        """Every sign that has not been ruled out."""
        if (number := self.number(amount)) is not None:
            return frozenset({compare(number, 0)})
        if _is_short(amount) and (amount.is_extended_positive or amount.is_extended_negative):
            return frozenset({1 if amount.is_extended_positive else -1})
        if amount.is_Mul:
            found = frozenset({1})
            for factor in amount.args:
                found = frozenset(map(prod, product(found, self.possible(factor))))
            return found if len(found - {0}) < 2 else found & self._by_cell(amount)
        if amount.is_Pow:
            return self._of_power(*amount.args)
        if amount.is_Add:
            return self._of_sum(amount)
        return self._of_function(amount) & self._by_cell(amount)

    def upright(self, value: sympy.Expr) -> sympy.Expr:
        """The value factored, with each negative sum turned round: k/(N - k), not -k/(k - N)."""
        if isinstance(value, sympy.log):
            return sympy.log(self.upright(value.args[0]))
        factors = []
        for factor in sympy.Mul.make_args(factored(value)):
            base, exponent = factor.as_base_exp()
            turn = base.is_Add and exponent.is_odd and self.of(base) == -1
            factors += [-1, (-base) ** exponent] if turn else [factor]
        return sympy.Mul(*factors)

    def _by_cell(self, amount: sympy.Expr) -> frozenset[int]:
        found = ANY
        for side in (1, -1):
            if self.cell.implies(inequality(side * amount, False)):
                if self.cell.implies(inequality(side * amount, True)):
                    return frozenset({side})
                found -= {-side}
        return found

    def _of_power(self, base: sympy.Expr, exponent: sympy.Expr) -> frozenset[int]:
        signs = self.possible(base) - ({0} if exponent.is_negative else set())
        if exponent.is_odd:
            return signs
        if not exponent.is_number and 0 in signs:  # 0**0 is 1
            signs |= {1}
        # A root is real only where its base is not negative.
        return (
            frozenset(map(abs, signs))
            if exponent.is_Rational or exponent.is_even or -1 not in signs
            else ANY
        )

    def _of_function(self, amount: sympy.Expr) -> frozenset[int]:
        if isinstance(amount, sympy.exp):
            return frozenset({1})
        if isinstance(amount, sympy.gamma) and self.of(amount.args[0]) == 1:
            return frozenset({1})
        if isinstance(amount, sympy.log):
            return self.possible(amount.args[0] - 1)
        if isinstance(amount, sympy.Sum):
            return _added([self.possible(amount.function)] * 2)
        if isinstance(amount, sympy.Max | sympy.Min):
            pick = max if isinstance(amount, sympy.Max) else min
            return frozenset(map(pick, product(*map(self.possible, amount.args))))
        return ANY

    def _of_sum(self, amount: sympy.Expr) -> frozenset[int]:
        pay(60 * size(amount))
        found = self._by_cell(amount)
        if len(found) > 1:
            found &= _added([self.possible(term) for term in amount.args])
        if found == ANY and len(amount.args) == 2:
            found = self._of_difference(*amount.args)
        if len(found) > 1:
            found &= self._between_ends(amount)
        if len(found) > 1 and not (whole := factored(amount)).is_Add:
            parts = sympy.Mul.make_args(whole)
            if not any(part.is_Add and factored(part) != part for part in parts):
                return found & self.possible(whole)
        return found

    def _between_ends(self, amount: sympy.Expr) -> frozenset[int]:
        """A polynomial in bounded symbols, such as p + q - p q, from its values at the bounds."""
        symbols = list(sympy.ordered(symbols_of(amount)))
        small = len(symbols) <= _MAX_SYMBOLS and all(x.is_Symbol for x in symbols)
        if not small or not is_polynomial(amount, *symbols) or linear_form(amount, symbols):
            return ANY
        for x in symbols:
            low, high = interval(self.cell, x)
            if not low.is_infinite and not high.is_infinite and linear_form(amount, [x]):
                ends = ((high - x, low), (x - low, high))
                weighted = (
                    product(self.possible(w), self.possible(amount.subs(x, end))) for w, end in ends
                )
                return _added([frozenset(map(prod, pairs)) for pairs in weighted])
        return ANY

    def _of_difference(self, a: sympy.Expr, b: sympy.Expr) -> frozenset[int]:
        """Through a rising function: exp(t) - 1 has the sign of t, and sqrt(t) - 1 of t - 1."""
        above, below = (a, -b) if self.of(a) == 1 else (b, -a)
        if self.of(above) != 1 or self.of(below) != 1:
            return ANY
        exponents = (e for side in (above, below) for e in side.as_powers_dict().values())
        power = lcm(*[int(e.q) for e in exponents if isinstance(e, sympy.Rational)])
        if 1 < power <= _MAX_ROOT and not (above - below).has(sympy.exp):
            return self._by_cell(above**power - below**power)
        if not (above - below).has(sympy.exp) or not (above * below).is_positive:
            return ANY
        gap = sympy.expand_log(sympy.log(above) - sympy.log(below))
        return ANY if any(f.free_symbols for f in gap.atoms(sympy.log)) else self.possible(gap)


def _added(terms: list[frozenset[int]]) -> frozenset[int]:
    signs = frozenset().union(*terms)
    if {1, -1} <= signs:
        return ANY
    return signs if all(0 in term for term in terms) else signs - {0}
