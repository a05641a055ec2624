"""Finite families on a run of whole numbers, which answer from a formula and not from a table."""

from __future__ import annotations

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import count
from math import floor
from operator import truediv
from random import Random
from typing import TYPE_CHECKING, Any

from probkit.budget import bounded, spend
from probkit.distributions.finite import Finite, exactly_ordered, read_operand
from probkit.distributions.protocol import W_co
from probkit.errors import InputError
from probkit.numbers import rounding
from probkit.numbers.arithmetic import expression, total
from probkit.numbers.comparison import compare, sign
from probkit.numbers.conversion import Number, as_outcome, is_number
from probkit.numbers.lazy import has_symbols, is_symbolic, sympy
from probkit.numbers.notation import literal
from probkit.numbers.rational import series_sum

if TYPE_CHECKING:
    from probkit.distributions.sampling import CdfTable

_LONG_TABLE = 100_000


def whole_part(x: object) -> Any:
    """The greatest whole number that is at most x."""
    value = read_operand(x, numeric=True)
    if not is_number(value):
        raise InputError(f"expected a number, not {literal(x)}")
    return as_outcome(rounding.floor(value)) if is_symbolic(value) else floor(value)


def as_whole(x: Any) -> int | None:
    """The whole number that a constant equals, in whatever spelling; None if it is not one."""
    if isinstance(x, int) or not is_symbolic(x):
        return x if isinstance(x, int) else None
    below: int = whole_part(x)
    return below if compare(x, below) == 0 else None


def only_if_whole(x: sympy.Expr, mass: sympy.Expr, inside: sympy.Basic | bool) -> sympy.Expr:
    """The mass where x is whole and the condition holds, and 0 at any other value of x."""
    whole = x.is_integer if x.is_integer is not None else sympy.Eq(x, rounding.floor(x))
    return sympy.Piecewise((mass, sympy.And(whole, inside)), (0, True))


def first_from(start: int, holds: Callable[[int], bool]) -> int:
    """Where a test turns true for good, sought in growing strides from a guess."""
    side = -1 if holds(start) else 1
    stride: int = next(2**j for j in count() if holds(start + side * 2**j) == (side > 0))
    low, high = sorted([start + side * (stride // 2), start + side * stride])
    return low + 1 + bisect_left(range(low + 1, high), True, key=holds)


class Counting(Finite[int, W_co]):
    """Mass on each whole number from `_span[0]` to `_span[1]`."""

    @property
    @abstractmethod
    def _span(self) -> tuple[Any, Any]: ...

    @abstractmethod
    def _mass(self, k: int) -> Number:
        """The mass at a number within the span."""

    def _step(self, k: Any) -> tuple[Any, Any]:
        """mass(k + 1) / mass(k) as two integers, for rational parameters."""
        raise NotImplementedError

    def region(self, x: Any) -> sympy.Basic:
        low, high = self._span
        return sympy.And(x >= low, x <= high)

    @property
    def size(self) -> Any:
        """How many outcomes it has."""
        return self._span[1] - self._span[0] + 1

    def moment_scales(self) -> Sequence[sympy.Expr]:
        return list(map(expression, self._span))

    def _at_symbol(self, x: sympy.Expr) -> sympy.Expr:
        return only_if_whole(x, self.formula(x), self.region(x))

    def _at(self, x: Any) -> Number:
        low, high = self._span
        if has_symbols(x):
            return self._at_symbol(x)
        k = as_whole(x)
        if k is None or -1 in (sign(k - low), sign(high - k)):
            return Fraction(0)
        return self._at_symbol(expression(k)) if self.table_cost() is None else self._mass(int(k))

    def _cdf(self, x: Any) -> Number:
        k, (low, high) = whole_part(x), self._span
        if not isinstance(k, int) or not isinstance(low, int):
            raise self._lacks(f"the cdf at {literal(x)}")
        if k < low or sign(k - high) in (0, 1):
            return Fraction(k >= low)
        work = "this exact cdf", "use a Gaussian or Poisson approximation"
        if not self.is_rational:
            spend(3000 * (k - low), *work)
            return total(map(self._at, range(low, k + 1)))
        spend(min(k - low, high - k) * (5 + max(self._step(low)).bit_length() // 2), *work)
        if k - low <= high - k:
            return series_sum(self._mass(low), map(self._step, range(low, k)))
        downward = (self._step(j)[::-1] for j in range(high - 1, k, -1))
        return 1 - series_sum(self._mass(high), downward)

    def _expect(self, statistic: Callable[[Any], Any]) -> Number:
        if self.table_cost() is not None:
            return super()._expect(statistic)
        from probkit.symbolic.integrate.iterated import integrate

        k = self.point()
        summand = statistic(k) * self.formula(k)
        return integrate(summand, [self.region(k)], wholes=[k], known=self.conditions())

    def _is_count(self) -> bool:
        return True

    def _mgf(self, t: sympy.Expr) -> Number:
        return self._pgf(sympy.exp(t))

    def _outcomes(self) -> range:
        if self.free_symbols:
            raise self._lacks("comparing its masses until its symbols have values")
        return range(self._span[0], self._span[1] + 1)

    @property
    def _is_long(self) -> bool:
        """Is its exact table so long that floats should lead the way?"""
        if not self.is_rational or (self.table_cost() or 0) < _LONG_TABLE:
            return False
        low, high = self._span
        return bool(low < high and max(self._step(low)) < 10**200)

    @cached_property
    def _table(self) -> CdfTable:
        from probkit.distributions.sampling import around_mode

        sd = float(self._variance()) ** 0.5
        return around_mode(self._span, self.modes()[0], sd, lambda k: truediv(*self._step(k)))

    def _sample(self, n: int, random: Random) -> list[int]:
        if not self._is_long:
            return super()._sample(n, random)
        from probkit.distributions.sampling import numpy_generator

        levels = numpy_generator(random).random(n)
        draws, doubtful = self._table.guesses(levels)
        for i in doubtful:
            # The uniform number is known to lie in an interval, which narrows until it decides.
            low, width = Fraction(levels[i]), Fraction(1, 2**53)
            while True:
                draws[i] = self._first_above(low, draws[i])
                if self._cdf(draws[i]) >= low + width:
                    break
                width /= 2**64
                low += random.getrandbits(64) * width
        return draws

    def _first_above(self, level: Fraction, guess: int) -> int:
        return first_from(guess, lambda k: self._cdf(k) > level)

    def _quantile(self, q: Number) -> int:
        outcomes = self._outcomes()
        if self._is_long and 0 < float(q) < 1:
            import numpy as np

            guess: int
            (guess,), doubtful = self._table.guesses(np.array([float(q)]))
            if doubtful:
                return first_from(guess, lambda k: compare(self._cdf(k), q) >= 0)
            return guess
        wanted = exactly_ordered(q)
        return outcomes[bisect_left(outcomes, wanted, key=lambda k: exactly_ordered(self._cdf(k)))]

    @bounded
    def modes(self) -> tuple[int, ...]:
        if not self.is_rational:
            return super().modes()

        def fall(k: int) -> int:
            top, bottom = self._step(k)
            return int(bottom - top)

        # These families rise and then fall, so the modes are where the fall first reaches 0.
        outcomes = self._outcomes()
        first, last = (bisect_left(outcomes[:-1], level, key=fall) for level in (0, 1))
        return tuple(outcomes[first : last + 1])
