"""The wait for several events that occur at a steady rate, and its extension to any shape."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Never

from probkit.budget import bounded
from probkit.distributions.data import Data, average, observed, require_all
from probkit.distributions.density import Density
from probkit.distributions.parameters import POSITIVE, Range
from probkit.distributions.protocol import Scaled, require_spread
from probkit.distributions.special import digamma, gamma, incomplete, raised, rising
from probkit.errors import InputError
from probkit.numbers.arithmetic import expression, settled
from probkit.numbers.comparison import compare
from probkit.numbers.conversion import NumberLike
from probkit.numbers.decimals import magnitude
from probkit.numbers.lazy import sympy
from probkit.numbers.logarithms import log_sum

if TYPE_CHECKING:
    from numpy.random import Generator

    from probkit.distributions.outline import Outline
    from probkit.distributions.sampling import Floats

_MAX_SHAPE_TO_EXPAND = 60


class Gamma(Density):
    """f(x) = rate^shape x^(shape - 1) exp(-rate × x)/Γ(shape), for x >= 0.

    >>> Gamma(2, rate=1).cdf(1)
    1 - 2*exp(-1)
    """

    shape: sympy.Expr
    rate: sympy.Expr
    has_closed_cdf = True
    _ranges: ClassVar[dict[str, Range]] = {"shape": POSITIVE, "rate": POSITIVE}

    def __init__(
        self,
        shape: NumberLike,
        *unnamed: Never,
        rate: NumberLike | None = None,
        scale: NumberLike | None = None,
    ) -> None:
        if unnamed or (rate is None) == (scale is None):
            raise InputError(
                "name the rate or the scale: Gamma(shape, rate=...) or Gamma(shape, scale=...)"
            )
        self._take(shape=shape, rate=rate if scale is None else 1 / POSITIVE.read(scale, "scale"))

    @classmethod
    @bounded
    def fit(cls, data: Data, shape: NumberLike | None = None) -> Gamma:
        """The estimate of the rate and, unless it is known, of the shape: a certified root."""
        from probkit.numbers.roots import Root

        counts = observed(data)
        require_all(counts, POSITIVE.admits, POSITIVE.description)
        mean = expression(average(counts))
        if shape is None:
            logs = log_sum((n, x) for x, n in counts.items()) / counts.total()
            gap = require_spread(log_sum([(1, mean)]) - logs, "the observations are all equal")
            # 1/(2a) < log(a) - ψ(a) < 1/a, so the root lies between 1/(2 gap) and 1/gap.
            a, scale = sympy.Symbol("a", positive=True), expression(10) ** -magnitude(gap)
            shape = Root(sympy.Lambda(a, sympy.log(a) - sympy.digamma(a) - gap), scale / 20, scale)
        return Gamma(shape, rate=expression(POSITIVE.read(shape, "shape")) / mean)

    @property
    def bounds(self) -> tuple[sympy.Expr, sympy.Expr]:
        return sympy.S.Zero, sympy.oo

    def formula(self, x: Any) -> sympy.Expr:
        kernel = raised(x, self.shape - 1) * sympy.exp(-self.rate * x)
        return raised(self.rate, self.shape) * kernel / gamma(self.shape)

    def _area(self, x: sympy.Expr) -> sympy.Expr:
        if self.shape.is_Rational and self.shape > _MAX_SHAPE_TO_EXPAND:
            # The balls of the lower function are slow and wide at a large shape.
            return 1 - incomplete(sympy.uppergamma, self.shape, self.rate * x) / gamma(self.shape)
        lower = sympy.lowergamma(self.shape, self.rate * x, evaluate=bool(self.shape.is_Rational))
        return lower / gamma(self.shape)

    def brief_cdf(self, x: sympy.Symbol) -> sympy.Expr:
        from probkit.numbers.large import held

        tail = held(sympy.uppergamma, self.shape, self.rate * x) / gamma(self.shape)
        return sympy.Piecewise((1 - tail, x > 0), (0, True))

    def _mean(self) -> sympy.Expr:
        return self.shape / self.rate

    def _variance(self) -> sympy.Expr:
        return self.shape / self.rate**2

    def _raw_moment(self, order: Any) -> sympy.Expr:
        return rising(self.shape, order) / raised(self.rate, order)

    def _mgf(self, t: sympy.Expr) -> sympy.Expr:
        finite = raised(settled(self.rate / (self.rate - t)), self.shape) if t != self.rate else 0
        return sympy.Piecewise((finite, t < self.rate), (sympy.oo, True))

    def modes(self) -> tuple[float, ...]:
        return ((self.shape - 1) / self.rate if compare(self.shape, 1) > 0 else sympy.S.Zero,)

    def _entropy(self) -> sympy.Expr:
        logs = log_sum([(1, gamma(self.shape)), (-1, self.rate)])
        return self.shape + logs + sympy.expand_mul((1 - self.shape) * digamma(self.shape))

    def _floats(self, n: int, rng: Generator) -> Floats:
        return rng.gamma(float(self.shape), float(1 / self.rate), n)

    def moment_scales(self) -> Sequence[sympy.Expr]:
        return self.shape, 1 / self.rate

    def summand_kind(self, scale: sympy.Expr) -> Hashable:
        return Gamma, self.rate, scale

    def sum_of_draws(self, n: Any) -> Gamma:
        return Gamma(n * self.shape, rate=self.rate)

    def summed(self, terms: Sequence[Scaled]) -> Scaled:
        shape = sympy.Add(*[getattr(model, "shape", 1) for model, _ in terms])
        if shape == 1:
            from probkit.distributions.families.exponential import Exponential

            return Exponential(self.rate), terms[0][1]
        return Gamma(shape, rate=self.rate), terms[0][1]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Gamma):
            return NotImplemented
        return (self.shape, self.rate) == (other.shape, other.rate)

    def __hash__(self) -> int:
        return hash((self.shape, self.rate))

    @classmethod
    def recognised(cls, outline: Outline) -> Gamma | None:
        line = outline.line(outline.x) if outline.bounds == (0, sympy.oo) else None
        return Gamma(line[0] + 1, rate=-line[1]) if line and line[0] != 0 else None
