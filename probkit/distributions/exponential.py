"""The wait for an event that occurs at a steady rate."""

from __future__ import annotations

from random import Random
from typing import Any, ClassVar

from probkit.distributions.data import Data, average, observed, require_all
from probkit.distributions.density import Density
from probkit.distributions.parameters import NON_NEGATIVE, POSITIVE, Range
from probkit.distributions.protocol import require_spread
from probkit.numbers.lazy import sympy
from probkit.numbers.logarithms import log_sum
from probkit.numbers.reading import NumberLike


class Exponential(Density):
    """f(x) = rate × exp(-rate × x), for x >= 0.

    >>> Exponential(2).cdf(1), Exponential(2).mean()
    (1 - exp(-2), 1/2)
    """

    rate: sympy.Expr
    _ranges: ClassVar[dict[str, Range]] = {"rate": POSITIVE}

    def __init__(self, rate: NumberLike) -> None:
        self._take(rate=rate)

    @classmethod
    def fit(cls, data: Data) -> Exponential:
        counts = observed(data)
        require_all(counts, NON_NEGATIVE.admits, NON_NEGATIVE.description)
        return Exponential(1 / require_spread(average(counts), "the observations are all 0"))

    @property
    def bounds(self) -> tuple[sympy.Expr, sympy.Expr]:
        return sympy.S.Zero, sympy.oo

    def formula(self, x: Any) -> sympy.Expr:
        return self.rate * sympy.exp(-self.rate * x)

    def _area(self, x: sympy.Expr) -> sympy.Expr:
        return 1 - sympy.exp(-self.rate * x)

    def _inverse(self, q: sympy.Expr) -> sympy.Expr:
        return -log_sum([(1, 1 - q)]) / self.rate

    def _mean(self) -> sympy.Expr:
        return 1 / self.rate

    def _variance(self) -> sympy.Expr:
        return 1 / self.rate**2

    def modes(self) -> tuple[float, ...]:
        return (sympy.S.Zero,)

    def _entropy(self) -> sympy.Expr:
        return 1 - log_sum([(1, self.rate)])

    def _sample(self, n: int, random: Random) -> list[float]:
        rate = float(self.rate)
        return [random.expovariate(rate) for _ in range(n)]
