"""The normal distribution."""

from __future__ import annotations

from random import Random
from typing import Any, ClassVar, Never

from probkit.distributions.data import Data, average, observed
from probkit.distributions.density import Density
from probkit.distributions.parameters import POSITIVE, REAL, Range
from probkit.distributions.protocol import require_spread
from probkit.errors import InputError
from probkit.numbers.arithmetic import expression
from probkit.numbers.lazy import sympy
from probkit.numbers.logarithms import log_sum
from probkit.numbers.reading import NumberLike


class Gaussian(Density):
    """f(x) = exp(-(x - mean)²/(2 sd²))/(sd √(2π)). Books differ, so name `variance=` or `sd=`.

    >>> Gaussian(0, sd=2).pdf(0), Gaussian(3, variance=25).cdf(8)
    (sqrt(2)/(4*sqrt(pi)), erf(sqrt(2)/2)/2 + 1/2)
    """

    sd: sympy.Expr
    _by_sd: bool
    _ranges: ClassVar[dict[str, Range]] = {"mean": REAL, "variance": POSITIVE}

    def __init__(
        self,
        mean: NumberLike,
        *unnamed: Never,
        variance: NumberLike | None = None,
        sd: NumberLike | None = None,
    ) -> None:
        if unnamed or (variance is None) == (sd is None):
            raise InputError(
                "name the spread once: Gaussian(mean, variance=...) or Gaussian(mean, sd=...)"
            )
        if sd is not None:
            sd = expression(POSITIVE.read(sd, "sd"))
        self._take(mean=mean, variance=variance if sd is None else expression(sd) ** 2)
        self._set(sd=sympy.sqrt(self._variance()) if sd is None else sd, _by_sd=sd is not None)

    @classmethod
    def fit(cls, data: Data) -> Gaussian:
        """The mean of the data, and their mean squared deviation: over n, not n - 1."""
        counts = observed(data)
        mean = average(counts)
        variance = average(counts, lambda x: x * x) - mean * mean
        return Gaussian(mean, variance=require_spread(variance, "the observations are all equal"))

    def conditions(self) -> list[sympy.Basic]:
        return POSITIVE.conditions(self.sd) if self._by_sd else super().conditions()

    @property
    def bounds(self) -> tuple[sympy.Expr, sympy.Expr]:
        return -sympy.oo, sympy.oo

    def formula(self, x: Any) -> sympy.Expr:
        bell = sympy.exp(-((x - self._mean()) ** 2) / (2 * self._variance()))
        return bell / (sympy.sqrt(2 * sympy.pi) * self.sd)

    def _area(self, x: sympy.Expr) -> sympy.Expr:
        return (1 + sympy.erf((x - self._mean()) / (self.sd * sympy.sqrt(2)))) / 2

    def _inverse(self, q: sympy.Expr) -> sympy.Expr:
        return self._mean() + self.sd * sympy.sqrt(2) * sympy.erfinv(2 * q - 1)

    def _mean(self) -> sympy.Expr:
        return self._parameters["mean"]

    def _variance(self) -> sympy.Expr:
        return self._parameters["variance"]

    def modes(self) -> tuple[float, ...]:
        return (self._mean(),)

    def _entropy(self) -> sympy.Expr:
        return (1 + log_sum([(1, 2), (1, sympy.pi), (1, self._variance())])) / 2

    def _sample(self, n: int, random: Random) -> list[float]:
        mean, sd = float(self._mean()), float(self.sd)
        return [random.normalvariate(mean, sd) for _ in range(n)]
