"""From a model to its estimate: state the problem, choose a solver, and check what it finds."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy

from probkit.derivation.steps import Decision
from probkit.display import shortened
from probkit.distributions.categorical import Categorical
from probkit.distributions.data import Data
from probkit.distributions.families.beta import Dirichlet
from probkit.distributions.families.multinomial import Multinomial
from probkit.distributions.families.multivariate_gaussian import MultivariateGaussian
from probkit.distributions.finite import Finite, exactly_ordered
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.estimation import observations, priors
from probkit.estimation.likelihood import state_likelihood
from probkit.estimation.observations import Observations
from probkit.estimation.problem import (
    Found,
    Problem,
    distribution_of,
    not_unique,
    parameters_of,
    plain,
)
from probkit.estimation.result import Answer, Estimate
from probkit.estimation.sample import Sample
from probkit.estimation.solvers import gaussian_vector, lagrange
from probkit.estimation.solvers.least_squares import Residual
from probkit.estimation.solvers.profile import Profile
from probkit.estimation.steps import stated
from probkit.estimation.tables import Table, state_table
from probkit.numbers.algebra import factored, size
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import compare
from probkit.symbolic.cells import Claim
from probkit.symbolic.regions import ALLOWED
from probkit.symbolic.singularities import is_finite

if TYPE_CHECKING:
    from probkit.estimation.api import Covariates, Parameters, Prior


class Request(NamedTuple):
    """The arguments of a call, once they are read."""

    model: Any
    data: Data | None
    parameters: list[sympy.Expr]
    covariates: Covariates
    prior: Prior | None
    table: Table | None
    """The model's masses and their counts, if it has no formula."""

    @classmethod
    def of(
        cls,
        model: Any,
        data: Data | None,
        parameters: Parameters,
        covariates: Covariates,
        prior: Prior | None,
    ) -> Request:
        if model is Categorical or model is Multinomial:
            if parameters is not None or covariates is not None:
                raise InputError(f"{model.__name__} has no symbols yet: leave out parameters=")
            free = Table.of_family(model, data, prior)
            return cls(model, data, free.masses, None, prior, free)
        model = distribution_of(model)
        varying = observations.covariates_of(model, covariates)
        covariates = covariates if isinstance(covariates, Mapping) else varying
        if parameters is None and isinstance(prior, Mapping) and prior:
            parameters = list(prior)
        chosen, table = parameters_of(model, parameters, varying), Table.of(model, data)
        if table is not None and varying:
            raise UnsupportedError("covariates need a family with a formula, such as Bernoulli(p)")
        if table is not None and parameters is None:  # the number of trials is seen, not estimated
            chosen = [t for t in chosen if t in table.symbols] or chosen
        return cls(model, data, chosen, covariates, prior, table)

    def title(self, method: str) -> str:
        name = self.model.__name__ if isinstance(self.model, type) else repr(self.model)
        return f"{method} for {shortened(name, 120)}"

    def bayes_table(self) -> priors.BayesRows | None:
        """The prior and the likelihood of each value, if the prior is finite."""
        if not isinstance(self.prior, Finite) or self.data is None or self.covariates:
            return None
        return priors.bayes_table(self.model, self.prior, self.parameters, self.data)

    def problem(self, factors: list[priors.Factor]) -> Problem:
        """With the range of the parameters, and as yet no objective."""
        model, table = self.model, self.table
        symbols = {*self.parameters, *(model.free_symbols if table is None else table.symbols)}
        if table is None:
            conditions, rows = (
                model.conditions(),
                observations.read(model, self.data, self.covariates, self.parameters),
            )
        else:
            free = table.is_free(self.parameters, self.prior) and not factors
            own = [] if free else model.conditions()  # the solver knows those of free masses
            conditions = [c for c in own if not table.symbols.isdisjoint(c.free_symbols)]
            rows = None if table.seen is None else Observations({(): sum(table.seen)})
        conditions += [c for factor in factors for c in factor.conditions]
        parts = [*(f.density for f in factors), *(c for f in factors for c in f.conditions)]
        symbols = symbols.union(*[part.free_symbols for part in parts])
        symbols |= self.prior.free_symbols if isinstance(self.prior, Dirichlet) else set()
        symbols = symbols.union(*[i.free_symbols for i, *_ in rows.censored]) if rows else symbols
        labels = {s.base.label for s in symbols if isinstance(s, sympy.Indexed)}
        sample = Sample(symbols | labels, rows)
        problem = Problem(
            self.parameters, symbols - labels, conditions, sample, list(self.covariates or ())
        )
        problem.has_prior = self.prior is not None
        return problem

    def stated(self) -> tuple[Problem, Residual | None]:
        """The problem with its objective and its range, and the residual of a least-squares fit."""
        factors = [] if self.prior is None else priors.factors_of(self.prior, self.parameters)
        problem, residual = self.problem(factors), None
        if self.table is None:
            residual = state_likelihood(problem, self.model)
        else:
            state_table(problem, self.table)
        if factors:
            priors.state_posterior(problem, factors)
        return problem, residual


def estimate(request: Request) -> Estimate:
    model, table = request.model, request.table
    title = request.title("Maximum likelihood" if request.prior is None else "Maximum a posteriori")
    if rows := request.bayes_table():
        return _best_of_few(title, request.parameters, rows)
    if table is not None and not table.masses:
        return lagrange.any_number_of_outcomes(title)
    stages: Found = {}
    if table is not None and table.is_free(request.parameters, request.prior):
        problem = request.problem([])
        found = lagrange.free_masses(problem, table, request.prior)
    elif isinstance(model, MultivariateGaussian) and _is_plain_vector(request, model):
        problem = request.problem([])
        found = gaussian_vector.solve(problem, model)
        _require_in_range(
            problem, found, [c for c in problem.claims if c[0].as_coeff_Mul()[1].is_Symbol]
        )
    else:
        problem, residual = request.stated()
        found, stages = _maximised(problem, residual)
        if table is not None and table.seen is None:
            found, stages = _with_total(found, problem, len(table.masses)), {}
    problem.state_needs("the maximum is another, or there is no single one", found.values())
    answer = Answer.of(found, stages, problem.sample, problem.names)
    return Estimate(title, problem.steps, answer, problem.symbols, problem)


def _is_plain_vector(request: Request, model: MultivariateGaussian) -> bool:
    plain = request.prior is None and not request.covariates
    return plain and gaussian_vector.is_unstructured(model, request.parameters)


def _best_of_few(title: str, parameters: list[sympy.Expr], table: priors.BayesRows) -> Estimate:
    scores = {value: mass * chance for value, (mass, chance) in table.items()}
    best = max(scores, key=lambda value: exactly_ordered(scores[value]))
    for value in (v for v in scores if v != best and compare(scores[v], scores[best]) == 0):
        names = ", ".join(map(str, parameters))
        raise not_unique(names, [f"the posterior is as high at {best} as at {value}"])
    decision = Decision(
        "Compare prior × likelihood at each value that the prior allows", scores, best
    )
    values = map(expression, best if isinstance(best, tuple) else [best])
    answer = Answer.of(dict(zip(parameters, values, strict=True)), {}, Sample(()), {})
    return Estimate(title, [decision], answer, {str(t): t for t in parameters})


def _with_total(found: Found, problem: Problem, outcomes: int) -> Found:
    """N in place of a table's counts, in each sum that this makes shorter."""
    *counts, last = (problem.sample.counted(n + 1) for n in range(outcomes))
    whole = {last: problem.sample.size - sympy.Add(*counts)}
    return {
        t: value.replace(lambda e: e.is_Add, lambda e: min(e, e.xreplace(whole), key=size))
        for t, value in found.items()
    }


def _maximised(problem: Problem, residual: Residual | None) -> tuple[Found, Found]:
    if problem.has_prior:
        priors.assume_bounded(problem)
    problem.state_range()
    try:
        found, stages = Profile(problem).maximum(residual)
    except UndefinedError as error:
        if not problem.has_gaps:
            raise
        raise UnsupportedError(
            "no maximum is proved, as the parameters' range is in several pieces: choose one "
            "with an assumption, such as Symbol('t', positive=True)"
        ) from error
    # The solvers keep to the bounds that they know, but they may have met an open end.
    solved = {t: value for t, value in found.items() if not isinstance(value, sympy.Eq)}
    # And rounding one parameter may leave no room for the others.
    too_wide = problem.has_gaps or (problem.whole and len(problem.unknowns) > 1)
    doubtful = [c for c in problem.claims if c[1] == ">" or too_wide or not problem.is_proved(c)]
    _require_in_range(problem, solved, doubtful, residual.unknowns if residual else ())
    problem.needs = [(a.xreplace(solved), relation) for a, relation in problem.needs]
    found |= {t: factored(value.xreplace(solved)) for t, value in problem.tied.items()}
    return found, stages


def _require_in_range(
    problem: Problem, found: Found, claims: list[Claim], unbounded: tuple[sympy.Symbol, ...] = ()
) -> None:
    """`unbounded` are the parameters of a parabola that was maximised with no regard to bounds."""
    for amount, relation in claims:
        value = amount.xreplace(found)
        if value == amount:
            continue
        signs = problem.signs.possible(value) if is_finite(value) else {0}
        if signs.isdisjoint(ALLOWED[relation]):
            broken = plain(stated((amount, relation)))
            if signs == {0} or amount.has(*unbounded):
                raise UndefinedError(
                    f"the {problem.what} has no maximum: it rises towards a point that breaks "
                    f"{broken}"
                )
            raise UnsupportedError(f"there is no exact method for a maximum held back by {broken}")
        problem.needs += [] if signs <= ALLOWED[relation] else [(value, relation)]
    for amount in problem.whole:
        if (
            not problem.sample.spelled_out(value := amount.xreplace(found)).is_integer
            and not value.is_integer
        ):
            raise UnsupportedError(
                f"{amount} must be a whole number, and there is no exact method for that: "
                "give it a value, or leave it out of parameters=[...]"
            )
