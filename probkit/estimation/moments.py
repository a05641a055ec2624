"""The method of moments: the parameters that give the model the moments of the sample."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations_with_replacement, pairwise
from typing import TYPE_CHECKING, NamedTuple

import sympy

from probkit.derivation.lines import EQUALS, Line, Markup, Statement, bracketed, joined
from probkit.derivation.steps import Note
from probkit.display import shortened
from probkit.distributions.categorical import Categorical
from probkit.distributions.data import Data
from probkit.distributions.finite import Finite
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.estimation import observations
from probkit.estimation.expectations import Expectations, mean_of
from probkit.estimation.likelihood import observe, require_within
from probkit.estimation.problem import Found, Problem, distribution_of, parameters_of, plain
from probkit.estimation.result import Answer, Estimate
from probkit.estimation.sample import Sample
from probkit.estimation.steps import Assumption, between, hat
from probkit.estimation.tables import Table
from probkit.numbers.algebra import factored
from probkit.numbers.enclosure import enclose
from probkit.numbers.roots import Root, sign_at
from probkit.symbolic.regions import ALLOWED, End, Ends, ends_of
from probkit.symbolic.roots import BITS, UncertifiedError, closed_roots, function_of, sign_chart
from probkit.symbolic.signs import vanishes
from probkit.symbolic.singularities import is_finite

if TYPE_CHECKING:
    from probkit.estimation.api import Parameters, Single

_MAX_ORDER = 8


class Moment(NamedTuple):
    name: Markup
    model: sympy.Expr
    sample: sympy.Expr


@dataclass(frozen=True, repr=False, eq=False)
class Solution(Statement):
    moments: list[Moment]
    sample: Sample
    found: Found

    def parts(self) -> list[Line]:
        return [[hat(t), EQUALS, v] for t, v in self.found.items() if not isinstance(v, sympy.Eq)]

    def holds(self) -> bool:
        values = {t: v for t, v in self.found.items() if not isinstance(v, sympy.Eq)}
        left = [v.lhs for v in self.found.values() if isinstance(v, sympy.Eq)]
        gaps = ((moment.model - moment.sample).xreplace(values) for moment in self.moments)
        return all(gap in left or self._is_zero(gap) for gap in gaps)

    def _is_zero(self, gap: sympy.Expr) -> bool:
        if gap.has(Root):
            return bool(enclose(self.sample.spelled_out(gap), BITS).contains(0))
        return vanishes(gap) or vanishes(sympy.powdenest(gap, force=True))


def by_moments(model: Single, data: Data | None, parameters: Parameters) -> Estimate:
    model = distribution_of(model)
    chosen, symbols, rows = parameters_of(model, parameters), model.free_symbols, None
    if isinstance(model, Finite) and not model.is_numeric:
        raise InputError(f"the outcomes of {model!r} are not numbers: use derive_mle")
    if (rows := observations.read(model, data, None, chosen)) and rows.censored:
        raise InputError("an interval has no value to average: use derive_mle")
    problem = Problem(chosen, symbols, model.conditions(), Sample(symbols, rows))
    if isinstance(model, Categorical):
        Table.of(model, data)  # refuses an observation that is no outcome
        problem.settle_signs(sympy.Add(*[sympy.Dummy() * mass for _, mass in model.items()]))
        problem.sample.observe(None, real=True)
    else:
        require_within(problem, observe(problem, model), model)
    moments, solutions = list[Moment](), [Found()]
    for moment in _moments(Expectations(problem, model, problem.sample.point)):
        gaps = [(moment.model - moment.sample).xreplace(found) for found in solutions]
        if any(problem.varies(factored(gap)) for gap in gaps):
            moments.append(moment)
            pairs = zip(solutions, gaps, strict=True)
            extended = (more for found, gap in pairs for more in _extended(problem, found, gap))
            solutions = list({frozenset(more.items()): more for more in extended}.values())
        if all(len(found) == len(chosen) for found in solutions):
            break
    found = _the_one(problem, moments, solutions)
    notes, problem.steps = problem.steps, []
    problem.state_statistics()
    equations: list[Line] = [[m.name, EQUALS, m.model, EQUALS, m.sample] for m in moments]
    problem.steps += [
        Assumption(
            "Set the model's first moments that hold a parameter equal to the sample's", equations
        ),
        *notes,
        Solution("The one solution in the range", moments, problem.sample, found),
    ]
    if problem.sample.counts is None and any(m.name.text.startswith("Var") for m in moments):
        problem.steps.append(Note("Assumed, not proved: the observations are not all equal"))
    problem.steps += [Note(f"The method does not make {t} whole") for t in problem.whole]
    problem.state_needs("no single value in the range has the sample's moments", found.values())
    answer = Answer.of(found, {}, problem.sample, problem.names)
    title = f"The method of moments for {shortened(repr(model), 120)}"
    return Estimate(title, problem.steps, answer, problem.symbols)


def _moments(expected: Expectations) -> Iterator[Moment]:
    """In order. Once the means are matched, to match the variance is to match the mean square."""
    problem, sample, point = expected.problem, expected.problem.sample, expected.point
    letters = {x: sympy.Symbol(sample.letters(x).upper()) for x in point}
    means = {x: expected.where_finite(x) for x in point}
    yield from (
        Moment(mean_of(letters[x]), m, sample.mean(x))
        for x, m in means.items()
        if problem.varies(m)
    )
    for order in range(2, _MAX_ORDER + 1 if len(point) == 1 else 3):
        for factors in combinations_with_replacement(point, order):
            statistic = sympy.Mul(*factors)
            moment = expected.where_finite(statistic)
            if order == 2 and all(problem.varies(means[x]) for x in factors):
                a, b = factors
                name = (
                    joined(Markup("Var", r"\operatorname{Var}"), bracketed(letters[a]))
                    if a == b
                    else joined(
                        Markup("Cov", r"\operatorname{Cov}"),
                        bracketed(joined(letters[a], ", ", letters[b])),
                    )
                )
                if problem.varies(spread := factored(moment - means[a] * means[b])):
                    yield Moment(name, spread, sample.covariance(a, b))
            elif problem.varies(moment):
                facts = {"nonnegative": True} if statistic.is_nonnegative else {}
                total = sample.total(statistic, None, **facts)
                yield Moment(mean_of(statistic.xreplace(letters)), moment, total / sample.size)


def _extended(problem: Problem, found: Found, gap: sympy.Expr) -> Iterator[Found]:
    """Each way to solve one more equation for one more unknown, within the range."""
    left = [t for t in problem.unknowns if t not in found]
    factors = [f for f in _doubtful_factors(problem, gap) if f.has(*left)]
    if not problem.varies(factored(gap)):
        yield from [found] * (0 in problem.signs.possible(gap))
        return
    if len(factors) > 1 and len([t for t in left if gap.has(t)]) > 1:  # a b = 0 where either is
        yield from (more for factor in factors for more in _extended(problem, found, factor))
        return
    t, roots = _roots(problem, gap, [t for t in left if gap.has(t)], len(left) == 1)
    if roots is None:
        yield found | {t: sympy.Eq(gap, 0, evaluate=False)}
    for root in roots or ():
        more = {s: value.xreplace({t: root}) for s, value in found.items()} | {t: root}
        more = {s: v if v.has(Root) else _upright(problem, v) for s, v in more.items()}
        claims = [(a.xreplace(more), r) for a, r in problem.claims]
        real = all(is_finite(v) and v.is_real is not False for v in more.values())
        if real and all(is_finite(a) and problem.signs.possible(a) & ALLOWED[r] for a, r in claims):
            yield more


def _doubtful_factors(problem: Problem, gap: sympy.Expr) -> list[sympy.Expr]:
    above = factored(gap).as_numer_denom()[0]
    return [f for f in sympy.Mul.make_args(above) if 0 in problem.signs.possible(f)]


def _upright(problem: Problem, value: sympy.Expr) -> sympy.Expr:
    return problem.signs.upright(value.replace(lambda part: part.is_Mul, problem.signs.upright))


def _roots(
    problem: Problem, gap: sympy.Expr, unknowns: list[sympy.Symbol], is_last: bool
) -> tuple[sympy.Symbol, list[sympy.Expr] | None]:
    """An unknown and its values; None if the equation must stand for them."""
    factors, options = _doubtful_factors(problem, gap), []
    problem.needs += [(f**2, ">") for f in factors if not problem.varies(f)]  # or any value fits
    for t in reversed(unknowns):
        with suppress(UnsupportedError):
            options.append((t, closed_roots(sympy.Mul(*factors), t, problem.signs)))
    if options:
        return min(options, key=lambda option: len(option[1]) or _MAX_ORDER)
    t, sample = unknowns[0], problem.sample
    if not is_last:
        raise UnsupportedError("the moment equations have no closed form: estimate fewer symbols")
    if not sample.settles(gap.xreplace({t: sympy.pi})):
        return t, None
    (low, high), value = (e.value for e in ends_of(t, problem.signs.cell)), sample.spelled_out(gap)
    try:
        return t, sign_chart(value, t, low, high).points
    except UncertifiedError:
        if low.is_infinite or high.is_finite:
            raise
    trials = [low + sympy.S(2) ** n for n in range(-4, 10)]
    signs = {point: sign_at(function_of(value, t), point) for point in trials}
    if changes := [(a, b) for a, b in pairwise(trials) if signs[a] != signs[b]]:
        a, b = changes[0][0], changes[-1][1]
        where = between(t, Ends(End(a, True), End(b, True)))
        problem.steps.append(Assumption("Assumed, not proved: every solution is here", [where]))
        return t, sign_chart(value, t, a, b).points
    raise UnsupportedError(f"no solution of the moment equations in {t} can be certified")


def _the_one(problem: Problem, moments: list[Moment], solutions: list[Found]) -> Found:
    names = ", ".join(map(str, problem.unknowns))
    if not solutions:
        wanted = [part for m in moments for part in (" and ", m.model, EQUALS, m.sample)][1:]
        raise UndefinedError(f"no value of {names} in the range has {plain(wanted)}")
    found = solutions[0]
    if min(map(len, solutions)) < len(problem.unknowns):
        raise UndefinedError(f"the first moments do not determine {names}: use derive_mle")
    if len(solutions) > 1:
        kind = UndefinedError if problem.sample.counts else UnsupportedError
        t = next(t for t in found if found[t] != solutions[1][t])
        options = plain([t, EQUALS, found[t], " and ", t, EQUALS, solutions[1][t]])
        raise kind(f"the moments are matched by both {options}: declare the symbols' signs")
    values = {t: v for t, v in found.items() if not isinstance(v, sympy.Eq)}
    problem.needs += [(a.xreplace(values), r) for a, r in problem.claims if a.has(*values)]
    return {t: found[t] for t in problem.unknowns}
