"""Distributions of a probability, and of a vector of probabilities."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar

from probkit.budget import bounded
from probkit.distributions.density import Density, VectorDensity
from probkit.distributions.families.binomial import Binomial
from probkit.distributions.parameters import POSITIVE, Range, lumped, read_vector
from probkit.distributions.special import digamma, gamma, incomplete, raised, rising
from probkit.errors import InputError
from probkit.numbers.arithmetic import expression, settled
from probkit.numbers.comparison import compare, provably_zero
from probkit.numbers.conversion import NumberLike
from probkit.numbers.lazy import dummies, sympy
from probkit.numbers.logarithms import log_sum

if TYPE_CHECKING:
    from numpy.random import Generator

    from probkit.distributions.outline import Outline
    from probkit.distributions.sampling import Floats

_MAX_DEGREE_TO_EXPAND = 60
_MAX_BITS = 200_000


class Beta(Density):
    """f(x) = x^(a - 1) (1 - x)^(b - 1)/B(a, b), from 0 to 1.

    >>> Beta(4, 2).mean(), Beta(4, 2).cdf("1/2")
    (2/3, 3/16)
    """

    a: sympy.Expr
    b: sympy.Expr
    has_closed_cdf = True
    _ranges: ClassVar[dict[str, Range]] = {"a": POSITIVE, "b": POSITIVE}

    def __init__(self, a: NumberLike, b: NumberLike) -> None:
        self._take(a=a, b=b)

    @property
    def _shares(self) -> Dirichlet:
        return Dirichlet([self.a, self.b])

    @property
    def bounds(self) -> tuple[sympy.Expr, sympy.Expr]:
        return sympy.S.Zero, sympy.S.One

    def formula(self, x: Any) -> sympy.Expr:
        return self._shares.formula((x, 1 - x))

    def _area(self, x: sympy.Expr) -> sympy.Expr:
        if 1 in (self.a, self.b):
            return raised(x, self.a) if self.b == 1 else 1 - raised(1 - x, self.b)
        if self.a == self.b == sympy.S.Half:
            return 2 * sympy.asin(sympy.sqrt(x)) / sympy.pi
        n = self.a + self.b - 1
        most = _MAX_BITS // x.q.bit_length() if x.is_Rational else _MAX_DEGREE_TO_EXPAND
        if self.a.is_Integer and self.b.is_Integer and n < most:
            # The a-th least of n uniform points is below x when a or more of them are.
            return 1 - expression(Binomial(n, x).cdf(self.a - 1))
        return incomplete(sympy.betainc_regularized, self.a, self.b, 0, x)

    def _mean(self) -> sympy.Expr:
        return self._shares.mean()[0]

    def _variance(self) -> sympy.Expr:
        return self._shares.variance()[0]

    def _raw_moment(self, order: Any) -> sympy.Expr:
        return rising(self.a, order) / rising(self.a + self.b, order)

    def modes(self) -> tuple[float, ...]:
        left, right = compare(self.a, 1), compare(self.b, 1)
        if left > 0 and right > 0:
            return (self._shares.modes()[0][0],)
        if left == right == 0:
            raise self._flat()
        ends = zip(self.bounds, (left, right), strict=True)
        return tuple(end for end, side in ends if side == min(left, right))

    def _entropy(self) -> sympy.Expr:
        return self._shares.entropy(sympy.E)

    def _floats(self, n: int, rng: Generator) -> Floats:
        return rng.beta(float(self.a), float(self.b), n)

    @classmethod
    def recognised(cls, outline: Outline) -> Beta | None:
        line = outline.line(outline.x * (1 - outline.x)) if outline.bounds == (0, 1) else None
        return Beta(line[0] + 1, 1 - line[0] - line[1]) if line and line != [0, 0] else None


class Dirichlet(VectorDensity):
    """f(x) = Γ(Σa) Π x[i]^(a[i] - 1)/Γ(a[i]), on vectors of probabilities that sum to 1.

    >>> Dirichlet([1, 2, 3]).mean()
    (1/6, 1/3, 1/2)
    """

    a: tuple[sympy.Expr, ...]

    @bounded
    def __init__(self, a: Sequence[NumberLike]) -> None:
        self._keep(a=tuple(map(expression, read_vector(a, "a", POSITIVE))))
        if len(self.a) < 2:
            raise InputError("a Dirichlet distribution needs at least two components")

    @property
    def dimension(self) -> int:
        return len(self.a)

    def conditions(self) -> list[sympy.Basic]:
        return [condition for a in self.a for condition in POSITIVE.conditions(a)]

    def point(self, name: str = "x") -> tuple[sympy.Expr, ...]:
        free = [dummies.Dummy(f"{name}{i}", positive=True) for i in range(self.dimension - 1)]
        return (*free, 1 - sympy.Add(*free))

    @cached_property
    def _total(self) -> sympy.Expr:
        return sympy.Add(*self.a)

    @property
    def _scale(self) -> sympy.Expr:
        return gamma(self._total) / sympy.Mul(*map(gamma, self.a))

    def formula(self, x: Any) -> sympy.Expr:
        return self._scale * sympy.Mul(*[raised(p, a - 1) for p, a in zip(x, self.a, strict=True)])

    def region(self, x: Any) -> sympy.Basic:
        return sympy.And(sympy.Eq(sympy.Add(*x), 1), *[p >= 0 for p in x])

    def _mean(self) -> list[sympy.Expr]:
        return [a / self._total for a in self.a]

    def _variance(self) -> list[sympy.Expr]:
        return [p * (1 - p) / (self._total + 1) for p in self._mean()]

    def _covariance(self) -> list[list[sympy.Expr]]:
        means = list(enumerate(self._mean()))
        return [[p * (int(i == j) - q) / (self._total + 1) for j, q in means] for i, p in means]

    def modes(self) -> tuple[tuple[float, ...], ...]:
        excess = [a - 1 for a in self.a]
        whole = self._total - self.dimension
        if any(compare(e, 0) < 0 for e in excess) or compare(whole, 0) == 0:
            raise self._lacks("its modes, which are not single points")
        return (tuple(e / whole for e in excess),)

    def _entropy(self) -> sympy.Expr:
        logs = ((a - 1) * (digamma(a) - digamma(self._total)) for a in self.a)
        return sympy.expand_mul(-sympy.Add(*logs)) - log_sum([(1, self._scale)])

    def _sample(self, n: int, random: Random) -> list[tuple[float, ...]]:
        import numpy as np

        from probkit.distributions.sampling import numpy_generator

        # Gamma(a) is Gamma(a + 1) × U^(1/a); in logs, a small shape cannot underflow to 0/0.
        rng, shapes = numpy_generator(random), np.array([[float(a)] for a in self.a])
        size = self.dimension, n
        logs = (
            np.log(rng.standard_gamma(shapes + 1, size)) - rng.standard_exponential(size) / shapes
        )
        weights = np.exp(logs - logs.max(axis=0))
        return list(zip(*(weights / weights.sum(axis=0)).tolist(), strict=True))

    def margin(self, places: Sequence[int]) -> Dirichlet | None:
        shapes = lumped(self.a, places)
        return Dirichlet(shapes) if shapes and not self.conditions() else None

    def moment_scales(self) -> Sequence[sympy.Expr]:
        return ()

    @classmethod
    def recognised(cls, outline: Outline) -> Dirichlet | None:
        """Along each component, the change is (a[i] - 1)/x[i] - (a[-1] - 1)/x[-1]."""
        from probkit.numbers.algebra import cancelled

        last, origin = 1 - sympy.Add(*outline.x), dict.fromkeys(outline.x, sympy.S.Zero)
        lines = {x: cancelled(c * x * last) for x, c in zip(outline.x, outline.change, strict=True)}
        powers = [line.xreplace(origin) for line in lines.values()]
        final = -lines[outline.x[0]].xreplace({**origin, outline.x[0]: sympy.S.One})
        pairs = zip(powers, lines.items(), strict=True)
        if all(provably_zero(p * last - final * x - line) for p, (x, line) in pairs):
            return Dirichlet([settled(power + 1) for power in (*powers, final)])
        return None
