"""Panjer's class: the counts whose masses go from j to j + 1 by a factor (a + b j)/(j + 1)."""

from __future__ import annotations

from abc import abstractmethod
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

from probkit.budget import bounded, spend
from probkit.distributions.countable import BALL_BITS, SEARCH, Balls, Countable
from probkit.distributions.counting import whole_part
from probkit.distributions.moments import moment_of_count
from probkit.numbers.arithmetic import expression, total
from probkit.numbers.comparison import compare
from probkit.numbers.conversion import Number
from probkit.numbers.lazy import flint, sympy
from probkit.numbers.rational import series_sum

if TYPE_CHECKING:
    from probkit.distributions.sampling import CdfTable, Floats, Guesses

_MAX_TERMS = 20_000
_MAX_BITS = 2_000_000


class Panjer(Countable):
    """Its masses rise to a peak and then fall. j counts from the least outcome."""

    has_closed_cdf = True

    @property
    @abstractmethod
    def _recurrence(self) -> tuple[sympy.Expr, sympy.Expr]:
        """a and b, for which 0 <= a and 0 <= b < 1."""

    @abstractmethod
    def _up_to(self, k: sympy.Expr) -> sympy.Expr:
        """The cdf at a whole number of the support, with no sum in it."""

    def recurrence(self) -> tuple[sympy.Expr, sympy.Expr, sympy.Expr]:
        return expression(self.least), *self._recurrence

    @property
    def is_certain(self) -> bool:
        return bool(self._recurrence[0] == 0)

    def _is_endless(self) -> bool:
        return not self.is_certain

    @property
    def most(self) -> Any:
        return self.least if self.is_certain else sympy.oo

    def _is_count(self) -> bool:
        return True

    def _cdf(self, x: Any) -> Number:
        k, (a, b) = expression(whole_part(x)), self._recurrence
        terms, rational = k - self.least + 1, a.is_Rational and b.is_Rational
        bits = (a.p * a.q * b.q).bit_length() + 32 if rational else 0
        if not terms.is_Integer or terms > (min(_MAX_TERMS, _MAX_BITS // bits) if bits else 200):
            return sympy.Piecewise((self._up_to(k), terms > 0), (0, True))
        if terms <= 0 or not rational:
            return total(self.formula(self.least + j) for j in range(terms))
        spend(20 * terms, "this cdf", "ask for fewer values")
        steps = ((a.p * b.q + b.p * a.q * j, a.q * b.q * (j + 1)) for j in range(terms - 1))
        return self.formula(expression(self.least)) * expression(series_sum(Fraction(1), steps))

    def _cdf_balls(self) -> Balls:
        from probkit.numbers.enclosure import enclose

        def ball(k: int) -> flint.arb:
            spend(3000, *SEARCH)
            return enclose(self._up_to(expression(k)), BALL_BITS)

        return ball

    def _mean(self) -> sympy.Expr:
        a, b = self._recurrence
        return self.least + a / (1 - b)

    def _variance(self) -> sympy.Expr:
        a, b = self._recurrence
        return a / (1 - b) ** 2

    def _factorial_moment(self, order: int) -> sympy.Expr:
        a, b = self._recurrence
        return sympy.Mul(*[(a + b * j) / (1 - b) for j in range(order)])

    def _raw_moment(self, order: Any) -> Number:
        if not isinstance(order, int):
            return super()._raw_moment(order)
        return moment_of_count(order, self.least, self._factorial_moment)

    def _mgf(self, t: sympy.Expr) -> sympy.Expr:
        return self._pgf(sympy.exp(t))

    def _typical(self) -> int:
        return int(whole_part(self._mean()))

    @cached_property
    def _peak(self) -> sympy.Expr:
        """Where the factor into the next mass is 1, plus 1: the mode is its whole part."""
        a, b = self._recurrence
        return self.least + (a - b) / (1 - b)

    @bounded
    def modes(self) -> tuple[int, ...]:
        least = self._first("its modes")
        mode = max(whole_part(self._peak), least)
        return (mode - 1, mode) if mode > least and compare(self._peak, mode) == 0 else (mode,)

    def _guesses(self, levels: Floats, cdf: Balls) -> Guesses:
        return self._table.guesses(levels)

    @cached_property
    def _table(self) -> CdfTable:
        from probkit.distributions.sampling import around_mode

        (a, b), least = map(float, self._recurrence), int(self.least)
        sd = float(self._variance()) ** 0.5

        def step(k: Floats) -> Floats:
            return (a + b * (k - least)) / (k - least + 1)

        return around_mode((least, inf), self.modes()[0], sd, step, b)
