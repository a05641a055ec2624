"""Distributions on the whole numbers from some least one."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import count
from random import Random
from typing import TYPE_CHECKING, Any, TypeAlias

from probkit.budget import bounded, spend
from probkit.distributions.counting import as_whole, first_from, only_if_whole, whole_part
from probkit.distributions.finite import exactly_ordered, read_operand
from probkit.distributions.infinite import Infinite
from probkit.errors import UndefinedError
from probkit.numbers.answers import answering
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import compare, sign
from probkit.numbers.conversion import Number
from probkit.numbers.lazy import flint, has_symbols, sympy

if TYPE_CHECKING:
    from probkit.distributions.sampling import Floats, Guesses

Balls: TypeAlias = "Callable[[int], flint.arb]"

_SAMPLE_BITS = 128
_FLOAT_BITS = 53
BALL_BITS = 160
_MAX_ADDED = 1000
SEARCH = "searching the outcomes", "use a distribution that is less spread out"


class Countable(Infinite[int]):
    """Mass on `least`, `least` + 1, ..."""

    is_discrete = True

    @property
    @abstractmethod
    def least(self) -> Any: ...

    @property
    def most(self) -> Any:
        """The greatest outcome, which is infinite for most families."""
        return sympy.oo

    @property
    def is_certain(self) -> bool:
        """Is all the mass known to be on the least outcome, as when success is sure?"""
        return False

    def region(self, x: Any) -> sympy.Basic:
        return expression(x) >= self.least

    @property
    def support(self) -> sympy.Set:
        """The whole numbers outside which there is no mass."""
        return sympy.Range(self.least, self.most + 1)

    @answering
    def pmf(self, x: object) -> sympy.Expr:
        """P(X = x); 0 off the support."""
        return self._at(read_operand(x, numeric=True))

    def _at(self, x: Any) -> sympy.Expr:
        if has_symbols(x):
            return only_if_whole(x, self.formula(x), self.region(x))
        k = as_whole(x)
        return sympy.S.Zero if k is None else self._on_support(expression(k))

    def _cdf(self, x: Any) -> Number:
        k = self.point()
        return self.over(self.formula(k), k, [k <= whole_part(x)])

    def _is_count(self) -> bool:
        return bool(expression(self.least).is_nonnegative)

    def _pgf(self, z: sympy.Expr) -> sympy.Expr:
        series = self._at(0) if z == 0 else self._or_nan(lambda k: z**k)
        *cases, (last, _) = series.args if series.is_Piecewise else [(series, True)]
        beyond = [(sympy.oo, z > 0)] * (last is sympy.nan)
        return sympy.Piecewise(*cases, *beyond, (last, True))

    def _first(self, what: str) -> int:
        if self.free_symbols:
            raise self._lacks(f"{what} until its symbols have values")
        if expression(self.least).is_infinite:
            raise self._lacks(f"{what}, as it has no least outcome")
        return int(self.least)

    def _cdf_balls(self) -> Balls:
        """The cdf in ball arithmetic. Near the least outcome it is a running sum."""
        from probkit.numbers.enclosure import enclose, precision

        least, sums = int(self.least), [flint.arb(0)]

        def ball(k: int) -> flint.arb:
            if k - least >= max(_MAX_ADDED, len(sums)):
                spend(40_000, *SEARCH)
                return enclose(expression(self._cdf(k)), BALL_BITS)
            while len(sums) <= k - least + 1:
                spend(2000, *SEARCH)
                mass = enclose(self._at(least + len(sums) - 1), BALL_BITS)
                with precision(BALL_BITS):
                    sums.append(sums[-1] + mass)
            return sums[k - least + 1]

        return ball

    def _first_reaching(self, q: Number, start: int, cdf: Balls) -> int:
        """The least k with cdf(k) >= q, from a guess."""
        from probkit.numbers.enclosure import enclose

        least, level = int(self.least), enclose(expression(q), BALL_BITS)

        def reaches(k: int) -> bool:
            spend(100, *SEARCH)
            if k < least or (ball := cdf(k)) < level:
                return False
            return bool(ball > level) or compare(self._cdf(k), q) >= 0

        return first_from(start, reaches)

    def _typical(self) -> int:
        """An outcome from which to start a search."""
        return int(self.least)

    def _quantile(self, q: Number) -> int:
        least = self._first("quantiles")
        if q == 1 and self.most == sympy.oo:
            if not self._is_endless():
                raise self._lacks("finding whether it has a greatest outcome")
            raise UndefinedError(f"the cdf of {self!r} never reaches 1")
        if q == 0:
            return next(k for k in count(least) if self._has_mass(k))
        return self._first_reaching(q, self._typical(), cache(self._cdf_balls()))

    def _is_endless(self) -> bool:
        """Is it known to have mass beyond every bound?"""
        return bool(self.formula(self.least + sympy.Dummy(integer=True, positive=True)).is_positive)

    def _has_mass(self, k: int) -> bool:
        spend(2000, *SEARCH)
        return sign(self._at(k)) == 1

    def _guesses(self, levels: Floats, cdf: Balls) -> Guesses:
        """The quantile at each level by floats, and the places where they cannot be sure of it."""
        import numpy as np

        from probkit.distributions.sampling import CdfTable

        least, top, sums = int(self.least), levels.max(initial=0), [0.0]
        while sums[-1] <= top and len(sums) < _MAX_ADDED:
            if not (ball := cdf(least + len(sums) - 1)).rad() < 2.0**-60:
                break
            sums.append(float(ball))
        return CdfTable(least, np.array(sums), 2.0**-50).guesses(levels)

    def _sample(self, n: int, random: Random) -> list[int]:
        """Each is the quantile at a uniform number. A close call needs more of its bits."""
        from probkit.distributions.sampling import numpy_generator

        self._first("samples")
        levels, cdf = numpy_generator(random).random(n), cache(self._cdf_balls())
        draws, doubtful = self._guesses(levels, cdf)
        spend(500 * len(doubtful), *SEARCH)
        for i in doubtful:
            rest = Fraction(
                2 * random.getrandbits(_SAMPLE_BITS - _FLOAT_BITS) + 1, 2 << _SAMPLE_BITS
            )
            draws[i] = self._first_reaching(Fraction(levels[i]) + rest, draws[i], cdf)
        return draws

    @bounded
    def modes(self) -> tuple[int, ...]:
        from probkit.numbers.enclosure import enclose

        least = self._first("its modes")
        masses, cdf, best = {}, self._cdf_balls(), sympy.S.Zero
        for k in count(least):
            masses[k] = self._at(k)
            best = max(best, masses[k], key=exactly_ordered)
            if 1 - cdf(k) < enclose(best, BALL_BITS):  # no later outcome can be as likely
                break
        return tuple(k for k, mass in masses.items() if compare(mass, best) == 0)
