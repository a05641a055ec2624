"""The distribution of a wait, or of a function of waits, that has endless outcomes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import Any

from probkit.budget import spend
from probkit.distributions.countable import BALL_BITS, Balls, Countable
from probkit.distributions.families.geometric import Geometric
from probkit.distributions.families.negative_binomial import NegativeBinomial
from probkit.distributions.finite import read_operand
from probkit.engine.graph import Apply, Node
from probkit.engine.measure import impossible
from probkit.engine.operations import Operation
from probkit.engine.plan import answer
from probkit.engine.processes.chances import signs_of
from probkit.engine.processes.features import is_time
from probkit.engine.processes.first_steps import FirstSteps, Run, line_of
from probkit.engine.processes.outcomes import IF_FINITE, NEVER, times
from probkit.engine.relations import Comparison, Endless
from probkit.engine.rules import Probability
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.numbers.algebra import cancelled, factored
from probkit.numbers.answers import answering
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import compare
from probkit.numbers.conversion import Number, infinite_sign
from probkit.numbers.lazy import has_symbols, is_symbolic, sympy
from probkit.numbers.normal_forms import tidy
from probkit.symbolic.singularities import is_finite, where_used, with_special_values


def distribution_of(law: FirstSteps) -> Countable:
    """The moments say which family it could be, and the generating function whether it is."""
    found = WaitingTime(law.targets[0], law.given)
    with suppress(UndefinedError, UnsupportedError, InputError):
        mean, variance = expression(law.mean()), expression(law.covariance())
        for counting, p in (("trials", mean / (mean + variance)), ("failures", mean / variance)):
            p = tidy(p)
            r = tidy(mean * p / (1 if counting == "trials" else 1 - p))
            if r.is_Integer and r > 0 and not p.has(sympy.Piecewise):
                series, z = found.series
                one = p * (z if counting == "trials" else 1) / (1 - (1 - p) * z)
                if cancelled(series - one**r) == 0:
                    plain = (r, counting) == (1, "trials")
                    return Geometric(p) if plain else NegativeBinomial(r, p, counting)  # type: ignore[arg-type]  # one of the two
    return found


def _series(run: Run, z: sympy.Symbol) -> sympy.Expr:
    if not run.rows:
        raise impossible()
    finite = [row for row in run.rows if type(row.values[0]) is not float]
    return run.generating_function(finite, [lambda value: (z, *line_of(value))])


class WaitingTime(Countable):
    """Each answer is a query of its own. `pmf(oo)` is the probability that the wait never ends."""

    _node: Node
    _given: Sequence[Node]

    has_closed_cdf = True

    def __init__(self, node: Node, given: Sequence[Node]) -> None:
        self._set(_node=node, _given=tuple(given), _parameters={})

    def __reduce__(self) -> tuple[Any, ...]:
        return WaitingTime, (self._node, self._given)

    @cached_property
    def _law(self) -> FirstSteps:
        return FirstSteps([self._node], self._given)

    @cached_property
    def series(self) -> tuple[sympy.Expr, sympy.Symbol]:
        """Σ P(T = k) z^k over the whole numbers k, and z."""
        z = sympy.Dummy("z")
        return _series(self._law.run, z), z

    def _chance(self, test: Operation) -> sympy.Expr:
        return expression(answer(Probability([Apply(test, [self._node])], self._given)))

    @cached_property
    def _never(self) -> sympy.Expr:
        return self._chance(Endless("==", 1))

    @answering
    def pmf(self, x: object) -> sympy.Expr:
        return self._never if infinite_sign(x) > 0 else super().pmf(x)

    def _at(self, x: Any) -> sympy.Expr:
        return super()._at(x) if has_symbols(x) else self._chance(Comparison("==", x))

    def _cdf(self, x: Any) -> Number:
        if is_symbolic(bound := read_operand(x, numeric=True)) and not has_symbols(bound):
            return super()._cdf(bound)
        return self._chance(Comparison("<=", bound))

    def _cdf_balls(self) -> Balls:
        from probkit.numbers.enclosure import enclose

        return lambda k: enclose(expression(self._cdf(k)), BALL_BITS)

    def formula(self, x: Any) -> sympy.Expr:
        from probkit.engine.processes.recurrences import coefficient

        (general, z), steps = self.series, expression(x) - self.least

        def masses(run: Run) -> sympy.Expr:
            series = general if run is self._law.run else _series(run, z)
            series = cancelled(series / z**self.least)

            def at(point: dict[Any, Any]) -> sympy.Expr:
                """Where two eigenvalues meet, the general formula divides by 0."""
                if not is_finite(there := series.xreplace(point)):
                    raise UndefinedError("the condition is impossible there")
                return coefficient(there, z, steps)

            return with_special_values(at({}), signs_of(run.chances.formulas), at)

        if self._is_continuous:
            return masses(self._law.run)
        self._law.run.find_divisors()
        return self._law.answer(masses)

    def _may_be_infinite(self) -> bool:
        return self._law.may_be_infinite()

    def point(self, name: str = "k") -> sympy.Symbol:
        if self._may_be_infinite():
            raise UnsupportedError(f"{NEVER}, so it has no sum over its values: {IF_FINITE}")
        return sympy.Dummy(name, integer=True, nonnegative=self.least >= 0 or None)

    @cached_property
    def least(self) -> int:
        run = self._law.run
        runs = [run] if self._is_continuous else [run, *(run.special_runs() or ())]
        return min((value for run in runs for value in run.least()), default=0)

    @property
    def _is_continuous(self) -> bool:
        """Is each mass so, in the symbols?"""
        return not self.free_symbols or (is_time(self._node) and not self._given)

    @property
    def support(self) -> sympy.Set:
        k = sympy.Dummy("k", integer=True)
        possible = sympy.ConditionSet(k, sympy.Ne(self.formula(k), 0), super().support)
        return possible if self._never == 0 else sympy.Union(possible, {sympy.oo}, evaluate=False)

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return {x for p in self._law.run.chances.formulas for x in p.free_symbols}

    def conditions(self) -> list[sympy.Basic]:
        """A wait that ends for most values of its symbols is summed over as if it always did."""
        found = [p >= 0 for p in self._law.run.chances.formulas]
        if found and not self._law.may_be_infinite() and self._never.is_Piecewise:
            ends = sympy.to_nnf(~sympy.Or(*where_used(self._never, lambda chance: chance != 0)))
            found += sympy.ordered(sympy.And.make_args(ends))
        return found

    def moment_scales(self) -> Sequence[sympy.Expr]:
        return ()

    def _raw_moment(self, order: Any) -> Number:
        if not isinstance(order, int):
            return super()._raw_moment(order)
        return self._law.expect(lambda value: times([value] * order))

    def _within_radius(self, z: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr] | None:
        """The series at z, and its radius: with no negative term, its least positive pole."""
        self.point()
        series, own = self.series
        bottom = sympy.Poly(sympy.denom(series), own)
        if not (bottom.domain.is_QQ or bottom.domain.is_ZZ) or self._law.run.special_runs() != []:
            return None
        spend(2000 * bottom.degree() ** 2, "the range of the series", "ask for moments")
        poles = [root for root in bottom.real_roots() if root > 0]
        return factored(series).xreplace({own: z}), poles[0] if poles else sympy.oo

    def _pgf(self, z: sympy.Expr) -> sympy.Expr:
        if (found := self._within_radius(z)) is None:
            return super()._pgf(z)
        return sympy.Piecewise((found[0], abs(z) < found[1]), (sympy.oo, z > 0), (sympy.nan, True))

    def _mgf(self, t: sympy.Expr) -> sympy.Expr:
        if (found := self._within_radius(sympy.exp(t))) is None:
            return super()._mgf(t)
        return sympy.Piecewise((found[0], t < sympy.log(found[1])), (sympy.oo, True))

    def _variance(self) -> Number:
        return self._law.covariance()

    def _quantile(self, q: Number) -> Any:
        beyond = -1 if self.free_symbols or self._never == 0 else compare(q, 1 - self._never)
        if beyond > 0 or (beyond == 0 and not self.series[0].is_polynomial()):
            raise UndefinedError(f"{NEVER}: the cdf tends to {1 - self._never}")
        return super()._quantile(q)

    def _sample(self, n: int, random: Random) -> list[int]:
        if self._never != 0:
            raise UndefinedError(f"{NEVER}, so it cannot be sampled: {IF_FINITE}")
        return super()._sample(n, random)

    def _key(self) -> Hashable:
        series, z = self.series
        return (series.xreplace({z: sympy.Symbol("#")}),)

    def _repr_latex_(self) -> None:
        return None

    def __repr__(self) -> str:
        return "<a waiting time's distribution: ask for its pmf, cdf, mean or variance>"
