"""The posterior: prior times likelihood, normalised, and recognised from its formula."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import sympy

from probkit.derivation.lines import EQUALS, PROPORTIONAL, TIMES, Line, Markup, Statement, bracketed
from probkit.derivation.working import Derivation
from probkit.distributions.categorical import Categorical
from probkit.distributions.continuous import Continuous
from probkit.distributions.discrete import Discrete
from probkit.distributions.families.beta import Dirichlet
from probkit.distributions.families.multivariate_gaussian import MultivariateGaussian
from probkit.distributions.outline import Outline
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.estimation import priors
from probkit.estimation.derive import Request
from probkit.estimation.observations import AnyDistribution, shaped
from probkit.estimation.problem import Problem
from probkit.estimation.solvers.lagrange import state_free_table
from probkit.estimation.solvers.whole import rounded_inwards
from probkit.estimation.steps import log_of_product, product_of, same_slopes
from probkit.numbers.algebra import factored
from probkit.numbers.arithmetic import expression
from probkit.numbers.gammas import in_gammas
from probkit.numbers.messages import named
from probkit.numbers.notation import show
from probkit.numbers.polynomials import pay
from probkit.symbolic.regions import claims_of, ends_of, projection
from probkit.symbolic.signs import vanishes
from probkit.symbolic.terms import linear_form

Bounds = list[tuple[sympy.Expr, sympy.Expr]]
_POSTERIOR = Markup("posterior", r"\text{posterior}")


def _family_line(result: AnyDistribution) -> Line:
    """A family with its parameters as formulas, or else the density."""
    if isinstance(result, Continuous | Discrete):
        return [_POSTERIOR, EQUALS, result.density]
    line: Line = [f"{type(result).__name__}, with "]
    for name, value in result.parameters.items():
        if not isinstance(value, str):
            long = isinstance(value, tuple) and len(value) > 12
            shown = (
                show(value)
                if long
                else sympy.ImmutableMatrix(value).T
                if isinstance(value, tuple)
                else expression(value)
            )
            line += [name, EQUALS, shown, ", "]
    return line[:-1]


@dataclass(frozen=True, repr=False, eq=False)
class Normalisation(Statement):
    """The distribution is a constant times the kernel, between the same bounds."""

    kernel: sympy.Expr
    unknowns: tuple[sympy.Symbol, ...]
    bounds: Bounds
    result: AnyDistribution

    def parts(self) -> list[Line]:
        return [[_POSTERIOR, PROPORTIONAL, self.kernel], _family_line(self.result)]

    def holds(self) -> bool:
        result, point = self.result, self.unknowns
        if isinstance(result, Dirichlet) and result.dimension == len(point):
            powers = zip(point, result.a, strict=True)
            return bool(self.kernel == sympy.Mul(*[t ** (a - 1) for t, a in powers]))
        if isinstance(result, Dirichlet):
            point = (*point, 1 - sympy.Add(*point))
        density = result.formula(shaped(result, point))
        own, wanted = (log_of_product(in_gammas(f, generic=True)) for f in (density, self.kernel))
        ends = getattr(result, "bounds", self.bounds[0])
        same_ends = all(
            a == b or vanishes(a - b) for a, b in zip(ends, self.bounds[0], strict=True)
        )
        return same_ends and same_slopes(own, wanted, self.unknowns)

    @property
    def conclusion(self) -> AnyDistribution:
        return self.result


@dataclass(frozen=True, repr=False, eq=False)
class BayesTable(Statement):
    table: priors.BayesRows
    result: Categorical[Any, Any]

    def parts(self) -> list[Line]:
        return [
            [
                f"{show(value)}: ",
                bracketed(mass),
                TIMES,
                bracketed(chance),
                EQUALS,
                mass * chance,
                ", which is the share ",
                expression(self.result.pmf(value)),
            ]
            for value, (mass, chance) in self.table.items()
        ]

    def holds(self) -> bool:
        scores = {value: mass * chance for value, (mass, chance) in self.table.items()}
        total = sympy.Add(*scores.values())
        return all(vanishes(expression(self.result.pmf(v)) * total - s) for v, s in scores.items())

    @property
    def conclusion(self) -> AnyDistribution:
        return self.result


def posterior(request: Request) -> Derivation[AnyDistribution]:
    title, table = request.title("The posterior"), request.table
    if rows := request.bayes_table():
        shares = Categorical.from_counts({v: mass * chance for v, (mass, chance) in rows.items()})
        step = BayesTable("Prior × likelihood at each value, as a share of their sum", rows, shares)
        return Derivation(title, [step], shares, {str(t): t for t in request.parameters})
    # A Dirichlet follows the table's order, which the parameters have if only the last is left out.
    if (
        table is not None
        and table.is_free(request.parameters, request.prior)
        and len(table.moving(request.parameters)) == len(table.masses)
        and table.masses[:-1] != request.parameters
    ):
        problem = request.problem([])
        powers, _ = state_free_table(problem, table, request.prior)
        powers = {t.xreplace(problem.names): n.xreplace(problem.names) for t, n in powers.items()}
        result: AnyDistribution = Dirichlet([n + 1 for n in powers.values()])
        kernel = sympy.Mul(*[t**n for t, n in powers.items()])
        reason = "Times the prior, that is a power of each mass, as the density of a Dirichlet is"
        last = Normalisation(reason, kernel, tuple(powers), [], result)
    else:
        problem, _ = request.stated()
        last = _normalised(problem)
    return Derivation(title, [*problem.steps, last], last.result, problem.symbols)


def _normalised(problem: Problem) -> Normalisation:
    problem.state_range()
    sample, names, unknowns = problem.sample, problem.names, problem.unknowns
    open_claims = [c for c in problem.claims if problem.varies(c[0]) and not problem.is_proved(c)]
    if problem.has_gaps or open_claims or problem.needs or set(problem.whole) - set(unknowns):
        raise UnsupportedError(
            "the parameters' range is not one piece with straight sides: narrow it with the prior, "
            "or with assumptions such as Symbol('t', positive=True)"
        )

    def written_out(value: sympy.Expr) -> sympy.Expr:
        return sample.spelled_out(value).xreplace(names)

    kernel, own = product_of(written_out(problem.objective)), tuple(names[t] for t in unknowns)
    bounds = [(written_out(low), written_out(high)) for low, high in _bounds(problem)]
    result = _recognised(problem, kernel, own, bounds)
    reason = "As a function of the parameters, prior × likelihood has the form of a known family"
    if result is None:
        result = _by_integration(problem, kernel, own, bounds)
        reason = "Divide prior × likelihood by its total over the range"
    statistics = {sample.spelled_out(s): s for s in sample.definitions if sample.counts is None}
    conditions = (c.xreplace(statistics) for c in result.conditions() if c.is_Relational)
    problem.needs += claims_of(map(problem.inner, conditions))
    problem.state_needs("there is no posterior")
    return Normalisation(reason, kernel, own, bounds, result)


def _bounds(problem: Problem) -> Bounds:
    """The range of each unknown, in terms of those before it."""
    cell, bounds = problem.signs.cell, Bounds()
    for t in reversed(problem.unknowns):
        ends = rounded_inwards(ends_of(t, cell)) if t in problem.whole else ends_of(t, cell)
        bounds.insert(0, (ends.low.value, ends.high.value))
        cell = projection(t, cell)
    return bounds


def _recognised(
    problem: Problem, kernel: sympy.Expr, own: tuple[sympy.Symbol, ...], bounds: Bounds
) -> AnyDistribution | None:
    if kernel.has(sympy.Piecewise, sympy.Sum) and any(
        p.has(*own) for p in kernel.atoms(sympy.Piecewise, sympy.Sum)
    ):
        return None
    fresh = tuple(
        sympy.Dummy(t.name, real=True, integer=t in problem.whole or None, positive=t.is_positive)
        for t in problem.unknowns
    )
    formula = kernel.xreplace(dict(zip(own, fresh, strict=True)))
    if len(own) == 1:
        return Outline.of(formula, fresh[0], bounds[0]).family()
    if all(low.is_infinite and high.is_infinite for low, high in bounds):
        return _gaussian(log_of_product(formula), fresh)
    simplex = all(ends == (0, 1 - sympy.Add(*own[:n])) for n, ends in enumerate(bounds))
    return (
        Outline.of(formula, (*fresh, sympy.Dummy())).family()
        if simplex and not problem.whole
        else None
    )


def _gaussian(log: sympy.Expr, point: tuple[sympy.Symbol, ...]) -> AnyDistribution | None:
    """The log of a Gaussian density has the gradient precision × (mean - x)."""
    forms = [form for t in point if (form := linear_form(log.diff(t), point))]
    if len(forms) < len(point):
        return None
    precision = sympy.Matrix([[-slopes.get(t, 0) for t in point] for _, slopes in forms])
    pay(2000 * len(point) ** 3 if not precision.free_symbols else 5000 * 4 ** len(point))
    if vanishes(determinant := precision.det("berkowitz")):
        return None
    covariance = precision.adjugate() / determinant
    mean = covariance * sympy.Matrix([constant for constant, _ in forms])
    return MultivariateGaussian(list(map(factored, mean)), covariance.applyfunc(factored))


def _by_integration(
    problem: Problem, kernel: sympy.Expr, own: tuple[sympy.Symbol, ...], bounds: Bounds
) -> AnyDistribution:
    moving = any(part.has(*own) for part in kernel.atoms(sympy.Sum))
    if moving or (problem.whole and len(own) > 1):
        advice = "give data=" if moving else "give all but the whole parameter values"
        raise UnsupportedError(f"there is no exact method to normalise {named(kernel)}: {advice}")
    try:
        if problem.whole:
            return Discrete(kernel, own[0], bounds[0], normalize=True)
        if len(own) == 1:
            return Continuous(kernel, own[0], bounds[0], normalize=True)
        return Continuous(kernel, own, bounds, normalize=True)
    except InputError as error:
        if "no finite" not in str(error):
            raise
        raise UndefinedError(
            f"there is no posterior: prior × likelihood is in proportion to {named(kernel)}, whose "
            "total is infinite. Use a proper prior, or more data"
        ) from None
