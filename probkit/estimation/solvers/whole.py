"""A parameter that is a whole number: the last value at which the likelihood still rises."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from probkit.derivation.lines import EQUALS, SO, Line, Markup, Statement, bracketed, joined
from probkit.estimation.problem import Problem, not_unique
from probkit.estimation.sample import SampleSigns
from probkit.estimation.solvers.closed_form import Peak, peak_of
from probkit.estimation.steps import hat
from probkit.numbers.algebra import factored
from probkit.numbers.gammas import cancelled_gammas
from probkit.numbers.large import substituted
from probkit.numbers.logarithms import exp_of
from probkit.symbolic.regions import End, Ends
from probkit.symbolic.singularities import is_finite
from probkit.symbolic.terms import separated

_MAX_TERMS = 12


def rounded_inwards(ends: Ends) -> Ends:
    """The least and the greatest whole number between the ends."""

    def rounded(side: int, end: End) -> End:
        if end.value.is_infinite:
            return end
        value = side * end.value
        return End(side * (sympy.ceiling(value) if end.closed else sympy.floor(value) + 1), True)

    return Ends(*(rounded(side, end) for side, end in ends.sides()))


def _ratio(objective: sympy.Expr, t: sympy.Symbol) -> sympy.Expr | None:
    """L(t)/L(t - 1), if that is a short quotient of polynomials."""
    terms = separated(objective, [t])
    weights = [c for kernel, c in terms.items() if isinstance(kernel, sympy.log)]
    if not all(c.is_Integer for c in weights) or sum(map(abs, weights)) > _MAX_TERMS:
        return None
    steps = (exp_of(c * k - c * k.xreplace({t: t - 1})) for k, c in terms.items() if k != t)
    ratio = cancelled_gammas(sympy.Mul(exp_of(terms.get(t, sympy.S.Zero)), *steps))
    return factored(ratio) if ratio.is_rational_function(t) else None


def _peak(ratio: sympy.Expr, t: sympy.Symbol, ends: Ends, signs: SampleSigns) -> Peak | None:
    return peak_of(ratio - 1, t, ends, signs.given([(t - ends.low.value, ">")]), ())


@dataclass(frozen=True, repr=False, eq=False)
class LastRise(Statement):
    """The ratio of neighbouring likelihoods passes through 1 once, downwards."""

    objective: sympy.Expr
    unknown: sympy.Symbol
    ends: Ends
    signs: SampleSigns
    ratio: sympy.Expr
    limit: sympy.Expr
    location: sympy.Expr

    def parts(self) -> list[Line]:
        t, letter = self.unknown, Markup("L", "L")
        ratio = joined(letter, bracketed(t), Markup("/", "/"), letter, bracketed(t - 1))
        rises: Line = [ratio, " ≥ 1 while ", t, " ≤ ", self.limit]
        return [[ratio, EQUALS, self.ratio], [*rises, SO, hat(t), EQUALS, self.location]]

    def holds(self) -> bool:
        peak = _peak(self.ratio, self.unknown, self.ends, self.signs)
        same = self.ratio == _ratio(self.objective, self.unknown)
        return same and peak is not None and sympy.floor(peak.location) == self.location


def last_rise(
    problem: Problem, objective: sympy.Expr, t: sympy.Symbol, ends: Ends, signs: SampleSigns
) -> LastRise | None:
    """The step that finds the maximum; None if the ratio does not prove it."""
    objective = (
        objective if problem.sample.counts is None else problem.sample.spelled_out(objective)
    )
    ratio = None if ends.low.value.is_infinite else _ratio(objective, t)
    # A pole at the upper end leaves the ratio one sign, which then says nothing of that end.
    if ratio is None or (ends.high.closed and not is_finite(ratio.xreplace({t: ends.high.value}))):
        return None
    if (peak := _peak(ratio, t, ends, signs)) is None:
        return None
    if peak.end and not peak.end.closed:
        raise problem.no_maximum(t, peak.location, unbounded=False)
    best = sympy.floor(peak.location)
    if not is_finite(substituted(objective, {t: best})):  # the ratio has cancelled 0/0
        return None
    if best.is_number and best != ends.low.value and ratio.xreplace({t: best}) == 1:
        raise not_unique(t, [f"the {problem.what} is as high at ", best - 1, " as at ", best])
    problem.needs += peak.needs
    reason = f"{t} is a whole number, so compare the {problem.what} L at neighbouring values"
    reason += "" if best.is_number else ". Where the limit is whole, one less does as well"
    return LastRise(reason, objective, t, ends, signs, ratio, peak.location, best)
