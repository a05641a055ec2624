"""Distributions with a density: on an interval of the real line, or on vectors."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import TYPE_CHECKING, Any, cast

from probkit.budget import spend
from probkit.distributions.data import vector
from probkit.distributions.infinite import Infinite
from probkit.distributions.parameters import POSITIVE_COUNT, read_vector
from probkit.distributions.protocol import Distribution
from probkit.distributions.special import binomial
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.numbers.answers import answering
from probkit.numbers.arithmetic import expression, total
from probkit.numbers.comparison import pay_for_signs
from probkit.numbers.conversion import Number, NumberLike, exact, infinite_sign
from probkit.numbers.lazy import dummies, sympy
from probkit.numbers.logarithms import log_of, log_sum

if TYPE_CHECKING:
    from numpy.random import Generator

    from probkit.distributions.sampling import Floats


def read_bound(value: NumberLike) -> sympy.Expr:
    """A number that may be infinite."""
    if direction := infinite_sign(value):
        return direction * sympy.oo
    return expression(exact(value))


def within(x: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> sympy.Basic:
    from probkit.symbolic.cells import compared

    ends = [(">=", low)] * (low != -sympy.oo) + [("<=", high)] * (high != sympy.oo)
    return sympy.And(*[compared(x, sign, expression(end)) for sign, end in ends])


_SHORT = 40


class Density(Infinite[float]):
    """A density on the interval `bounds`."""

    @property
    @abstractmethod
    def bounds(self) -> tuple[sympy.Expr, sympy.Expr]: ...

    def point(self, name: str = "x") -> sympy.Symbol:
        return dummies.Dummy(name, real=True, positive=self.bounds[0].is_nonnegative or None)

    def region(self, x: Any) -> sympy.Basic:
        return within(expression(x), *self.bounds)

    @property
    def support(self) -> sympy.Set:
        """The interval outside which the density is 0."""
        return sympy.Interval(*self.bounds)

    @answering
    def pdf(self, x: NumberLike) -> sympy.Expr:
        """The density at x; 0 off the support."""
        return self._at(exact(x))

    def _at(self, x: Any) -> sympy.Expr:
        value = self._on_support(x := expression(x))
        ends = [end for end in self.bounds if x.free_symbols and end.is_Rational]
        lacking = (end for end in ends if self.formula(end).has(sympy.nan, sympy.zoo))
        holes = [(self._at(end), sympy.Eq(x, end)) for end in lacking]
        pieces = value.args if value.is_Piecewise else [(value, True)]
        return sympy.Piecewise(*holes, *pieces) if holes else value

    def _at_singular_point(self, x: Any) -> sympy.Expr:
        """The limit from within the support, where the formula is 0/0 or the like."""
        from probkit.distributions.pieces import pieces_of
        from probkit.symbolic.limits import limit

        t, inward = sympy.Dummy("x", real=True), -1 if x == self.bounds[1] else 1
        pieces = pieces_of(self.formula(t), t, *(x, self.bounds[inward > 0])[::inward])
        return limit(pieces[0 if inward > 0 else -1][2], t, x, inward)

    def _in_bulk(self, counts: Mapping[Any, int]) -> sympy.Expr | None:
        """From the sums of the data's powers and logarithms, if it depends on no more."""
        from probkit.symbolic.terms import terms_of

        if self.free_symbols or not all(isinstance(v, int | Fraction) for v in counts):
            return None
        (low, high), x = self.bounds, self.point()
        if not (low < expression(min(counts)) and expression(max(counts)) < high):
            return None
        parts = []
        for kernel, coefficient in terms_of(log_of(self.formula(x)), x).items():
            base, k = (x, sympy.S.Zero) if kernel == 1 else kernel.as_base_exp()
            spend(30 * len(counts), "this likelihood", "use fewer distinct values")
            if base == x and k.is_Integer and 0 <= k < 10:
                summed = expression(total(n * v ** int(k) for v, n in counts.items()))
            elif kernel == sympy.log(x) and x.is_positive:
                summed = log_sum((n, v) for v, n in counts.items())
            else:
                return None
            parts += [
                a * b for a in sympy.Add.make_args(coefficient) for b in sympy.Add.make_args(summed)
            ]
        return sympy.Add(*parts)

    def _cdf(self, x: Any) -> Number:
        x, (low, high) = read_bound(x), self.bounds
        ends = [(0, x <= low)] * (low != -sympy.oo) + [(1, x >= high)] * (high != sympy.oo)
        settled = next((value for value, condition in ends if condition is sympy.true), None)
        if settled is not None:
            return expression(settled)
        return sympy.Piecewise(*ends, (self._area(x), True))

    def _area(self, x: sympy.Expr) -> sympy.Expr:
        """The cdf at a point within the bounds."""
        t = self.point()
        known = [*self.conditions(), *[c for c in [self.region(x)] if c is not sympy.true]]
        return self.over(self.formula(t), t, [t <= x], known=known)

    def _quantile(self, q: Number) -> sympy.Expr:
        if q in (0, 1):
            return self.bounds[int(q)]
        return self._inverse(expression(q))

    def _inverse(self, q: sympy.Expr) -> sympy.Expr:
        """The quantile for 0 < q < 1."""
        from probkit.distributions.inversion import inverse

        return inverse(self, q)

    def _sample(self, n: int, random: Random) -> list[float]:
        from probkit.distributions.sampling import numpy_generator

        with suppress(OverflowError):
            floats = self._floats(n, numpy_generator(random))
            if (floats == floats).all():  # none is nan
                return cast(list[float], floats.tolist())
        raise UnsupportedError(f"samples are floats, and {self!r} is beyond their range")

    def _floats(self, n: int, rng: Generator) -> Floats:
        from probkit.distributions.float_quantiles import quantiles

        return quantiles(self, rng.random(n))

    def moment_scales(self) -> Sequence[sympy.Expr] | None:
        return None if any(end.is_infinite for end in self.bounds) else self.bounds

    def extreme_kind(self, largest: bool) -> Hashable | None:
        return self

    def extreme(self, models: Sequence[Any], largest: bool) -> Distribution[Any, Any] | None:
        from probkit.numbers.algebra import size

        with suppress(UnsupportedError):
            # A power of any other cdf is too hard to integrate as it stands.
            area = self._area(self.point())
            functions = area.atoms(sympy.Function)
            is_short = not functions or size(area) < _SHORT
            if is_short and all(isinstance(part, sympy.exp | sympy.log) for part in functions):
                return self.order_statistic(len(models) if largest else 1, len(models))
        return None

    def order_statistic(self, rank: Any, n: Any) -> Density:
        """The distribution of the rank-th least of n draws. Both may be symbols."""
        from probkit.distributions.continuous import derived
        from probkit.distributions.families.beta import Beta

        # The cdf of each draw is uniform, so that of this one is a beta variable.
        x, share = self.point(), Beta(rank, n - rank + 1)
        below = self._area(x)
        pay_for_signs(below)  # which sympy asks for in raising it to a power
        ranks = [c for k in (rank, n - rank + 1) for c in POSITIVE_COUNT.conditions(k)]
        ways = n if 1 in (share.a, share.b) else n * binomial(n - 1, rank - 1)
        density = ways * self.formula(x) * below ** (share.a - 1) * (1 - below) ** (share.b - 1)
        conditions = [*self.conditions(), *ranks]
        return derived(density, [x], [self.bounds], conditions, area=share._area(below))  # type: ignore[return-value]  # it has one variable

    def _flat(self) -> UndefinedError:
        return UndefinedError(f"every point of a whole interval is a mode of {self!r}")


class VectorDensity(Infinite[tuple[float, ...]]):
    """A joint density of `dimension` real components."""

    @property
    @abstractmethod
    def dimension(self) -> int: ...

    def point(self, name: str = "x") -> tuple[sympy.Expr, ...]:
        return tuple(sympy.Dummy(f"{name}{i}", real=True) for i in range(self.dimension))

    @property
    def support(self) -> sympy.Set:
        """The set outside which the density is 0."""
        x = sympy.symbols(f"x:{self.dimension}", real=True)
        return sympy.ConditionSet(x, self.region(x), sympy.Reals**self.dimension)

    @property
    def is_numeric(self) -> bool:
        return False

    @property
    def _length(self) -> int:
        return self.dimension

    def _read_datum(self, observation: Any) -> Any:
        return vector(observation)

    def _fitting(self, x: tuple[Any, ...]) -> tuple[sympy.Expr, ...]:
        if len(x) != self.dimension:
            raise InputError(
                f"{self!r} has {self.dimension} components, and the point has {len(x)}"
            )
        return tuple(map(expression, x))

    @answering
    def pdf(self, x: Any) -> sympy.Expr:
        """The density at the point x; 0 off the support."""
        return self._at(read_vector(x, "the point"))

    def _at(self, x: Any) -> sympy.Expr:
        return self._on_support(self._fitting(x))

    def _cdf(self, x: Any) -> Number:
        t, corner = self.point(), self._fitting(read_vector(x, "the point"))
        return self.over(self.formula(t), t, [a <= b for a, b in zip(t, corner, strict=True)])

    def _mean(self) -> list[sympy.Expr]:
        from probkit.symbolic.singularities import failures, where_finite

        t, means = self.point(), []
        for part in t:
            # One variable at a time, a mean can come out finite though that of |part| is not.
            size = sympy.S.Zero
            if self.moment_scales() is None:
                size = sympy.nan
                with suppress(UndefinedError, UnsupportedError):
                    size = self.over(part**2 * self.formula(t), t)
            if failures(size):
                size = self.over(abs(part) * self.formula(t), t)
            means.append(where_finite(self.over(part * self.formula(t), t), [size]))
        return means

    def _covariance(self) -> list[list[sympy.Expr]]:
        from probkit.symbolic.singularities import where_finite

        t = self.point()
        centred = [part - mean for part, mean in zip(t, self._mean(), strict=True)]
        rows = [[self.over(a * b * self.formula(t), t) for b in centred] for a in centred]
        # As a mean can, an entry can come out finite though it does not converge absolutely.
        places = range(len(rows))
        return [
            [where_finite(rows[i][j], [rows[i][i], rows[j][j]]) for j in places] for i in places
        ]

    def _sample(self, n: int, random: Random) -> list[tuple[float, ...]]:
        from probkit.distributions.float_quantiles import by_closed_cdfs
        from probkit.distributions.sampling import numpy_generator

        return by_closed_cdfs(self, numpy_generator(random).random((n, self.dimension)))
