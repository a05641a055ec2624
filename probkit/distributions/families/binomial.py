"""The number of successes in n independent trials."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Generic, overload

from probkit.budget import bounded, spend
from probkit.distributions.counting import Counting
from probkit.distributions.data import Data, average, observed, require_all
from probkit.distributions.finite import Weights
from probkit.distributions.moments import moment_of_count
from probkit.distributions.parameters import COUNT, PROBABILITY, Range
from probkit.distributions.protocol import Scaled, W_co
from probkit.distributions.special import raised
from probkit.errors import InputError
from probkit.numbers.arithmetic import expression, power, product, settled
from probkit.numbers.conversion import Number, NumberLike, RationalLike, whole_number
from probkit.numbers.lazy import sympy
from probkit.numbers.rational import binomial_coefficient, integer_power

if TYPE_CHECKING:
    from probkit.distributions.outline import Outline


class Binomial(Counting[W_co], Generic[W_co]):
    """P(k) = C(n, k) p^k (1 - p)^(n - k).

    >>> Binomial(3, "1/2").pmf(2), Binomial(3, "1/2").cdf(1)
    (Fraction(3, 8), Fraction(1, 2))
    """

    n: int
    p: W_co
    _ranges: ClassVar[dict[str, Range]] = {"n": COUNT, "p": PROBABILITY}

    @overload
    def __init__(self: Binomial[Fraction], n: RationalLike, p: RationalLike) -> None: ...
    @overload
    def __init__(self: Binomial[sympy.Expr], n: NumberLike, p: NumberLike) -> None: ...
    def __init__(self, n: NumberLike, p: NumberLike) -> None:
        self._take(n=n, p=p)

    @classmethod
    @bounded
    def fit(cls, data: Data, n: int | None = None) -> Binomial[Fraction]:
        """The estimate of p from counts of successes, each in a known number of trials n."""
        if n is None:
            raise InputError("say how many trials each count is out of: Binomial.fit(data, n=10)")
        trials, counts = whole_number(n, "n", least=1), observed(data)
        require_all(counts, range(trials + 1).__contains__, f"a whole number from 0 to {trials}")
        return Binomial(trials, average(counts) / trials)

    @property
    def _p(self) -> Any:
        return self.p

    @property
    def _span(self) -> tuple[int, int]:
        return self.n if self.p == 1 else 0, 0 if self.p == 0 else self.n

    def formula(self, x: Any) -> sympy.Expr:
        n, p = expression(self.n), expression(self._p)
        return sympy.binomial(n, x) * p**x * (1 - p) ** (n - x)

    def _at_symbol(self, x: sympy.Expr) -> sympy.Expr:
        if x.is_integer and self.p not in (0, 1):
            return self.formula(x)  # the coefficient is already 0 outside the span
        return super()._at_symbol(x)

    @property
    def _bits(self) -> int:
        """The length of the masses' denominator."""
        return self.n * (self._p.denominator - 1).bit_length() if self.is_rational else self.n

    def _mass(self, k: int) -> Number:
        steps = self._bits // 2 + 400 * (not self.is_rational)
        spend(steps, "this exact mass", "use a Gaussian or Poisson approximation")
        chances = power(self._p, k), power(1 - self._p, self.n - k)
        return product([binomial_coefficient(self.n, k), *chances])

    def _step(self, k: int) -> tuple[int, int]:
        successes = self._p.numerator
        return (self.n - k) * successes, (k + 1) * (self._p.denominator - successes)

    def table_cost(self) -> int | None:
        if not isinstance(self.n, int):
            return None
        bits = self.n * self._p.denominator.bit_length() if self.is_rational else 10_000
        return (self.n + 1) * (1 + bits // 400)

    def _tabulate(self) -> Weights:
        low, high = self._span
        if not self.is_rational or low == high:
            return Weights.of(range(low, high + 1), list(map(self._mass, range(low, high + 1))))
        weights = [integer_power(self._p.denominator - self._p.numerator, self.n)]
        for top, bottom in map(self._step, range(self.n)):
            weights.append(weights[-1] * top // bottom)
        return Weights(dict(enumerate(weights)), integer_power(self._p.denominator, self.n))

    def _mean(self) -> Number:
        return self.n * self._p

    def _variance(self) -> Number:
        return self.n * self._p * (1 - self._p)

    def _raw_moment(self, order: Any) -> Number:
        def falling(j: int) -> Number:
            return product([*[self.n - i for i in range(j)], power(self._p, j)])

        if not isinstance(order, int):
            return super()._raw_moment(order)
        return moment_of_count(order, 0, falling)

    def _pgf(self, z: sympy.Expr) -> sympy.Expr:
        return raised(1 - expression(self._p) + expression(self._p) * z, self.n)

    def recurrence(self) -> tuple[sympy.Expr, sympy.Expr, sympy.Expr]:
        n, p = expression(self.n), expression(self._p)
        return (
            (n, sympy.S.Zero, sympy.S.Zero)
            if p == 1
            else (sympy.S.Zero, n * p / (1 - p), p / (p - 1))
        )

    def summand_kind(self, scale: sympy.Expr) -> Hashable:
        return Binomial, self.p, scale

    def sum_of_draws(self, n: Any) -> Binomial[Any]:
        return Binomial(n * self.n, self._p)

    def summed(self, terms: Sequence[Scaled]) -> Scaled:
        return Binomial(sum(model.n for model, _ in terms), self._p), terms[0][1]

    @classmethod
    def recognised(cls, outline: Outline) -> Binomial[Any] | None:
        least, n = outline.bounds
        line = outline.line(outline.x + 1) if least == 0 and not n.is_infinite else None
        if line is None or settled(line[0] + line[1] * n) != 0:
            return None
        return Binomial(n, settled(line[1] / (line[1] - 1)))
