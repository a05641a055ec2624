"""A prior, whose log-density is added to the log-likelihood."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy

from probkit.budget import spend
from probkit.derivation.lines import EQUALS, Markup, joined
from probkit.distributions.data import Data, tally
from probkit.distributions.families.beta import Dirichlet
from probkit.distributions.finite import Finite, require_distinct
from probkit.distributions.protocol import Distribution
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.estimation.likelihood import with_gammas
from probkit.estimation.observations import AnyDistribution, dimension_of, shaped
from probkit.estimation.problem import Problem, require_whole_outcomes
from probkit.estimation.steps import LOG_LIKELIHOOD, LogDensity, Rewriting, varying
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import compare
from probkit.numbers.conversion import exact, is_number
from probkit.numbers.large import substituted
from probkit.numbers.messages import named
from probkit.numbers.notation import literal
from probkit.symbolic.cells import Claim
from probkit.symbolic.logarithms import logarithm
from probkit.symbolic.positivity import never_negative
from probkit.symbolic.regions import ALLOWED, assumed_of, claims_of, ends_of, real_where
from probkit.symbolic.singularities import is_finite
from probkit.symbolic.terms import separated

if TYPE_CHECKING:
    from probkit.estimation.api import Prior

BayesRows = dict[Any, tuple[sympy.Expr, sympy.Expr]]


class Factor(NamedTuple):
    """One independent part of a prior."""

    title: str
    density: sympy.Expr
    conditions: list[sympy.Basic]
    """What it asks of the parameters, and of its own symbols."""


def factors_of(prior: Prior, parameters: Sequence[sympy.Symbol]) -> list[Factor]:
    if isinstance(prior, Mapping) and prior:
        if set(prior) != set(parameters):
            raise InputError(
                f"the priors are for {literal(list(prior))}, and the parameters are "
                f"{literal(list(parameters))}: give one for each, or name them in parameters="
            )
        parts = [prior[t] for t in parameters if isinstance(prior[t], Distribution)]
        _require_free_of(parameters, parts)
        return [factor for t in parameters for factor in factors_of(prior[t], [t])]
    if isinstance(prior, Distribution):
        _require_free_of(parameters, [prior])
        return [_of_distribution(prior, tuple(parameters))]
    if not is_number(prior) and not isinstance(prior, float):
        raise InputError(
            "the prior must be a distribution, such as Beta(2, 2), a formula that it is in "
            f"proportion to, or a mapping from each parameter to one, not {literal(prior)}"
        )
    density = expression(exact(prior))
    strangers = [s for s in density.free_symbols for t in parameters if s != t and str(s) == str(t)]
    if strangers or density.is_nonpositive:
        raise InputError(f"the prior {density} must be positive, and in the model's own symbols")
    return [Factor("The prior, up to a constant factor", density, [])]


def _require_free_of(parameters: Sequence[sympy.Symbol], priors: list[AnyDistribution]) -> None:
    if any(not prior.free_symbols.isdisjoint(parameters) for prior in priors):
        raise InputError("a prior cannot depend on a parameter: use one joint density for them")


def _of_distribution(prior: AnyDistribution, parameters: tuple[sympy.Expr, ...]) -> Factor:
    point, dimension = parameters, dimension_of(prior) or 1
    if isinstance(prior, Dirichlet) and dimension == len(point) + 1:
        point = (*point, 1 - sympy.Add(*point))
    if dimension != len(point):
        raise InputError(
            f"{prior!r} is a prior for {dimension} of the parameters {literal(list(parameters))}: "
            "pass a mapping with a prior for each, or name those to estimate in parameters="
        )
    if isinstance(prior, Finite):
        raise UnsupportedError(
            f"the discrete prior {prior!r} works only as the whole prior, with data and no "
            "covariates or intervals"
        )
    require_whole_outcomes(prior)
    x = shaped(prior, point)
    whole = [sympy.Eq(x, sympy.floor(x), evaluate=False)] if prior.is_discrete else []
    conditions = [*sympy.And.make_args(prior.region(x)), *whole, *prior.conditions()]
    return Factor(f"The prior, {prior!r}", prior.formula(x), conditions)


def state_posterior(problem: Problem, factors: list[Factor]) -> None:
    """Add the log of each factor to the objective."""
    before, problem.has_one_peak = problem.objective, False
    name = Markup("prior", r"\text{prior}")
    for title, formula, conditions in factors:
        density = with_gammas(problem, problem.inner(formula))
        if not conditions and (problem.signs.of(density) != 1 or real_where(density)):
            _require_never_negative(problem, density)
            problem.restrict([*real_where(density), (density, ">")])
        log = logarithm(density, problem.signs)
        problem.steps.append(LogDensity(title, name, density, log, problem.unknowns))
        before += log
    after = problem.objective = varying(before, problem.unknowns)
    added = joined(problem.name, EQUALS, LOG_LIKELIHOOD, Markup(" + log ", r" + \log"), name)
    reason = f"By Bayes' rule the log of the posterior is {problem.name.text}, up to a constant"
    problem.steps.append(
        Rewriting(reason, added, before, {}, after, problem.unknowns, problem.signs)
    )


def _require_never_negative(problem: Problem, density: sympy.Expr) -> None:
    """Refuse a formula that is no density on the whole range. Its other symbols may need bounds."""
    bounds = [(a > 0 if how == ">" else a >= 0) for a, how in (r.claim for r in problem.signs.cell)]
    region = sympy.And(*filter(problem.varies, bounds))
    known = [bound for bound in bounds if not problem.varies(bound)]
    needs, verdict = None, "cannot be shown to be 0 or more on all"
    with suppress(UnsupportedError):
        needs = never_negative(density, region, problem.unknowns, known)
        verdict = "is negative, or not real, on part"
    if needs is None:
        raise InputError(
            f"the prior {named(density)} {verdict} of the parameters' range: say where it holds, "
            "with Continuous(formula, parameter, support=(low, high), normalize=True) or by "
            "declaring the parameter with positive=True"
        )
    # Strictly, as the prior may be 0 throughout at the bound itself.
    claims: list[Claim] = [
        (claim[0], ">") for claim in claims_of(needs) if not problem.is_proved(claim)
    ]
    shape = density.as_independent(*problem.unknowns, as_Add=False)[1]
    problem.needs += [c for c in claims if shape.has(*c[0].free_symbols)]  # not a mere scale
    problem.restrict(claims)


def assume_bounded(problem: Problem) -> None:
    """c × log(0) at an end of the range is a pole for c < 0, which symbols may leave open."""
    cell = problem.signs.cell
    ends = [{t: end.value} for t in problem.unknowns for end in ends_of(t, cell) if end.closed]
    for inner, weight in separated(problem.objective, problem.unknowns).items():
        doubtful = isinstance(inner, sympy.log) and problem.signs.of(weight) is None
        if doubtful and any(inner.args[0].xreplace(end) == 0 for end in ends):
            problem.needs.append((weight, ">="))
            problem.restrict([(weight, ">=")])


def _is_allowed(model: AnyDistribution, at: dict[sympy.Symbol, sympy.Expr]) -> bool:
    try:
        return all(c.xreplace(at) is not sympy.false for c in model.conditions())
    except TypeError:  # a condition compares something that has no value there
        return False


def bayes_table(
    model: AnyDistribution, prior: Finite[Any, Any], parameters: list[sympy.Symbol], data: Data
) -> BayesRows:
    """The prior and the likelihood of each value that a finite prior allows."""
    _require_free_of(parameters, [prior])
    require_distinct(prior.support)
    trials = sum(tally(data, fractional=False).values())
    spend(len(prior.support) * (2000 + trials), "the likelihood at each value", "use fewer values")
    likelihood, table = expression(model.likelihood(data)), {}
    names = ", ".join(map(str, parameters))
    for outcome, mass in prior.items():
        values = outcome if isinstance(outcome, tuple) else (outcome,)
        if len(values) != len(parameters) or not all(map(is_number, values)):
            raise InputError(f"the outcomes of the prior {prior!r} must be values of {names}")
        at = dict(zip(parameters, map(expression, values), strict=True))
        claims = [(a.xreplace(at), r) for t in parameters for a, r in assumed_of(t)]
        signs = all(compare(amount, 0) in ALLOWED[relation] for amount, relation in claims)
        whole = not any(t.is_integer and value.is_integer is False for t, value in at.items())
        if not (signs and whole and _is_allowed(model, at)):
            raise InputError(
                f"the prior allows {names} = {literal(outcome)}, and {model!r} does not"
            )
        if not is_finite(chance := substituted(likelihood, at)):
            raise UnsupportedError(
                f"the likelihood's formula is not finite at {names} = {literal(outcome)}"
            )
        table[outcome] = expression(mass), chance
    if all(mass * chance == 0 for mass, chance in table.values()):
        raise UndefinedError(f"the data are impossible for every {names} that the prior allows")
    return table
