"""The number of events that occur independently at a steady rate."""

from __future__ import annotations

from typing import Any, ClassVar

from probkit.distributions.countable import Countable
from probkit.distributions.data import Data, average, observed, require_all
from probkit.distributions.parameters import COUNT, NON_NEGATIVE, Range
from probkit.numbers.lazy import sympy
from probkit.numbers.reading import NumberLike


class Poisson(Countable):
    """P(k) = rate^k exp(-rate)/k!, for k = 0, 1, ...

    >>> 1 - Poisson(2).cdf(2)
    1 - 5*exp(-2)
    """

    rate: sympy.Expr
    _ranges: ClassVar[dict[str, Range]] = {"rate": NON_NEGATIVE}

    def __init__(self, rate: NumberLike) -> None:
        self._take(rate=rate)

    @classmethod
    def fit(cls, data: Data) -> Poisson:
        counts = observed(data)
        require_all(counts, COUNT.admits, COUNT.description)
        return Poisson(average(counts))

    @property
    def least(self) -> int:
        return 0

    def formula(self, x: Any) -> sympy.Expr:
        return self.rate**x * sympy.exp(-self.rate) / sympy.factorial(x)

    def _step(self, k: Any) -> sympy.Expr:
        return self.rate / (k + 1)

    def _up_to(self, k: sympy.Expr) -> sympy.Expr:
        tail = sympy.uppergamma(k + 1, self.rate, evaluate=False)
        return tail / sympy.factorial(k, evaluate=False)

    def _peak(self) -> sympy.Expr:
        return self.rate

    def _mean(self) -> sympy.Expr:
        return self.rate

    def _variance(self) -> sympy.Expr:
        return self.rate
