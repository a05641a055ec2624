"""The ratio of a standard Gaussian to an estimate of its standard deviation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from probkit.distributions.families.fisher_f import FisherF
from probkit.distributions.parameters import POSITIVE, Range
from probkit.distributions.special import digamma, gamma, incomplete, raised
from probkit.distributions.tails import PowerTailed
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import provably_zero
from probkit.numbers.conversion import NumberLike
from probkit.numbers.lazy import sympy
from probkit.numbers.logarithms import log_sum

if TYPE_CHECKING:
    from numpy.random import Generator

    from probkit.distributions.outline import Outline
    from probkit.distributions.sampling import Floats


class StudentT(PowerTailed):
    """f(x) = Γ((df + 1)/2) (1 + x²/df)^(-(df + 1)/2)/(Γ(df/2) √(df π)).

    >>> StudentT(5).variance(), StudentT(2).cdf(0)
    (5/3, 1/2)
    """

    df: sympy.Expr
    has_closed_cdf = True
    _ranges: ClassVar[dict[str, Range]] = {"df": POSITIVE}

    def __init__(self, df: NumberLike) -> None:
        self._take(df=df)

    @property
    def bounds(self) -> tuple[sympy.Expr, sympy.Expr]:
        return -sympy.oo, sympy.oo

    @property
    def _peak(self) -> sympy.Expr:
        return gamma((self.df + 1) / 2) / (gamma(self.df / 2) * sympy.sqrt(self.df * sympy.pi))

    def formula(self, x: Any) -> sympy.Expr:
        return self._peak * raised(1 + x**2 / self.df, -(self.df + 1) / 2)

    def _area(self, x: sympy.Expr) -> sympy.Expr:
        if self.df == 1:
            return sympy.S.Half + sympy.atan(x) / sympy.pi
        if self.df == 2:
            return (1 + x / sympy.sqrt(2 + x**2)) / 2
        if x == 0:
            return sympy.S.Half
        inner = incomplete(
            sympy.betainc_regularized, sympy.S.Half, self.df / 2, 0, x**2 / (self.df + x**2)
        )
        return (1 + sympy.sign(x) * inner) / 2

    @property
    def _index(self) -> sympy.Expr:
        return self.df

    def _raw_moment(self, order: Any) -> sympy.Expr:
        half = expression(order) / 2
        return sympy.Piecewise(
            (self.squared()._raw_moment(half), sympy.Eq(order % 2, 0)), (0, True)
        )

    def modes(self) -> tuple[float, ...]:
        return (sympy.S.Zero,)

    def _entropy(self) -> sympy.Expr:
        a, b = (self.df + 1) / 2, self.df / 2
        return a * (digamma(a) - digamma(b)) - log_sum([(1, self._peak)])

    def _floats(self, n: int, rng: Generator) -> Floats:
        return rng.standard_t(float(self.df), n)

    def squared(self) -> FisherF:
        return FisherF(1, self.df)

    @classmethod
    def recognised(cls, outline: Outline) -> StudentT | None:
        found = outline.quotient() if outline.bounds == (-sympy.oo, sympy.oo) else None
        if found is None or not found[0][0] == 0 == found[1][1]:
            return None
        (_, slope), (df, _) = found
        return StudentT(df) if df != 1 and provably_zero(slope + df + 1) else None
