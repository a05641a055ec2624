"""The number of events that occur independently at a steady rate."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from probkit.budget import bounded
from probkit.distributions.data import Data, average, observed, require_all
from probkit.distributions.panjer import Panjer
from probkit.distributions.parameters import COUNT, NON_NEGATIVE, Range
from probkit.distributions.protocol import Scaled
from probkit.distributions.special import factorial, incomplete, raised
from probkit.numbers.conversion import NumberLike
from probkit.numbers.lazy import sympy

if TYPE_CHECKING:
    from probkit.distributions.outline import Outline


class Poisson(Panjer):
    """P(k) = rate^k exp(-rate)/k!, for k = 0, 1, ...

    >>> 1 - Poisson(2).cdf(2)
    1 - 5*exp(-2)
    """

    rate: sympy.Expr
    _ranges: ClassVar[dict[str, Range]] = {"rate": NON_NEGATIVE}

    def __init__(self, rate: NumberLike) -> None:
        self._take(rate=rate)

    @classmethod
    @bounded
    def fit(cls, data: Data) -> Poisson:
        counts = observed(data)
        require_all(counts, COUNT.admits, COUNT.description)
        return Poisson(average(counts))

    @property
    def least(self) -> int:
        return 0

    def formula(self, x: Any) -> sympy.Expr:
        return raised(self.rate, x) * sympy.exp(-self.rate) / factorial(x)

    @property
    def _recurrence(self) -> tuple[sympy.Expr, sympy.Expr]:
        return self.rate, sympy.S.Zero

    def _up_to(self, k: sympy.Expr) -> sympy.Expr:
        tail = incomplete(sympy.uppergamma, k + 1, self.rate)
        return tail / factorial(k)

    def _pgf(self, z: sympy.Expr) -> sympy.Expr:
        return sympy.exp(self.rate * (z - 1))

    def moment_scales(self) -> Sequence[sympy.Expr]:
        return (self.rate,)

    def summand_kind(self, scale: sympy.Expr) -> Hashable:
        return Poisson, scale

    def sum_of_draws(self, n: Any) -> Poisson:
        return Poisson(n * self.rate)

    def summed(self, terms: Sequence[Scaled]) -> Scaled:
        return Poisson(sympy.Add(*[model.rate for model, _ in terms])), terms[0][1]

    @classmethod
    def recognised(cls, outline: Outline) -> Poisson | None:
        line = outline.line(outline.x + 1) if outline.bounds == (0, sympy.oo) else None
        return Poisson(line[0]) if line and line[1] == 0 else None
