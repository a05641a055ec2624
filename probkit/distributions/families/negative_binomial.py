"""The wait for the r-th success, counted in trials or in failures."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from probkit.budget import bounded
from probkit.distributions.data import Data, average, observed, require_all
from probkit.distributions.panjer import Panjer
from probkit.distributions.parameters import COUNT, POSITIVE, POSITIVE_COUNT, SUCCESS, Range
from probkit.distributions.protocol import Scaled
from probkit.distributions.special import binomial, factorial, gamma, incomplete, raised
from probkit.errors import InputError
from probkit.numbers.arithmetic import expression, settled
from probkit.numbers.conversion import NumberLike, one_of
from probkit.numbers.lazy import sympy

if TYPE_CHECKING:
    from probkit.distributions.outline import Outline

Counting = Literal["trials", "failures"]

_MAX_CHOSEN = 10_000


class NegativeBinomial(Panjer):
    """P(f failures) = C(f + r - 1, f) p^r (1 - p)^f, and the trials number f + r.

    Books differ on which is counted, so `counting=` has no default. With "failures", r need not
    be whole.

    >>> NegativeBinomial(2, "1/2", counting="trials").pmf(3)
    1/4
    """

    r: sympy.Expr
    p: sympy.Expr
    counting: Counting
    _ranges: ClassVar[dict[str, Range]] = {"r": POSITIVE, "p": SUCCESS}

    def __init__(self, r: NumberLike, p: NumberLike, counting: Counting | None = None) -> None:
        if one_of(counting, "counting", ("trials", "failures")) == "trials":
            POSITIVE_COUNT.read(r, "r")
        self._take(r=r, p=p)
        self._keep(**self._parameters, counting=counting)

    @classmethod
    @bounded
    def fit(
        cls, data: Data, r: NumberLike | None = None, counting: Counting | None = None
    ) -> NegativeBinomial:
        """The estimate of p, for a known r."""
        if r is None:
            raise InputError('give the known r: NegativeBinomial.fit(data, r=3, counting="trials")')
        model, counts = NegativeBinomial(r, 1, counting), observed(data)
        allowed = f"a whole number, {model.least} or more"
        require_all(counts, lambda k: COUNT.admits(k - model.least), allowed)
        failures = expression(average(counts)) - model.least
        return NegativeBinomial(r, model.r / (model.r + failures), counting)

    def conditions(self) -> list[sympy.Basic]:
        return super().conditions() + COUNT.conditions(self.least)

    @property
    def least(self) -> sympy.Expr:
        return self.r if self.counting == "trials" else sympy.S.Zero

    def formula(self, x: Any) -> sympy.Expr:
        failures = x - self.least
        if self.r.is_Rational and self.r > _MAX_CHOSEN:
            ways = gamma(failures + self.r) / (gamma(self.r) * factorial(failures))
        else:
            ways = binomial(failures + self.r - 1, self.r - 1 if self.r.is_Integer else failures)
        return ways * raised(self.p, self.r) * raised(1 - self.p, failures)

    @property
    def _recurrence(self) -> tuple[sympy.Expr, sympy.Expr]:
        return self.r * (1 - self.p), 1 - self.p

    def _up_to(self, k: sympy.Expr) -> sympy.Expr:
        shape = self.r, k - self.least + 1
        return incomplete(sympy.betainc_regularized, *shape, 0, self.p)

    def _pgf(self, z: sympy.Expr) -> sympy.Expr:
        ratio = (1 - self.p) * z
        finite = raised(z, self.least) * raised(self.p / (1 - ratio), self.r)
        if z.is_positive:
            return sympy.Piecewise((finite, ratio < 1), (sympy.oo, True))
        return sympy.Piecewise((finite, abs(ratio) < 1), (sympy.oo, z > 0), (sympy.nan, True))

    def moment_scales(self) -> Sequence[sympy.Expr]:
        return self.r, 1 / self.p

    def summand_kind(self, scale: sympy.Expr) -> Hashable:
        return NegativeBinomial, self.p, self.counting, scale

    def sum_of_draws(self, n: Any) -> NegativeBinomial:
        return NegativeBinomial(n * self.r, self.p, self.counting)

    def summed(self, terms: Sequence[Scaled]) -> Scaled:
        successes = sympy.Add(*[model.parameters.get("r", 1) for model, _ in terms])
        return NegativeBinomial(successes, self.p, self.counting), terms[0][1]

    @classmethod
    def recognised(cls, outline: Outline) -> NegativeBinomial | None:
        least, most = outline.bounds
        line = outline.line(outline.x + 1) if most.is_infinite else None
        if line is None or line[1] == 0:
            return None
        r, p = settled(line[0] / line[1]), settled(1 - line[1])
        if least == 0:
            return NegativeBinomial(r, p, "failures")
        return NegativeBinomial(r, p, "trials") if least == r != 1 else None
