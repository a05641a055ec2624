"""The log-likelihood of a model that has a formula, in terms of its sufficient statistics."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import sympy

from probkit.derivation.lines import Line, Markup, bracketed, joined
from probkit.distributions.families.bernoulli import Bernoulli
from probkit.distributions.mixed import Mixed
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.estimation.censoring import censored_terms
from probkit.estimation.observations import AnyDistribution, Row, dimension_of, shaped
from probkit.estimation.order_statistics import Maximum, Minimum
from probkit.estimation.problem import Problem
from probkit.estimation.sample import MAX_FACTORIAL
from probkit.estimation.solvers.least_squares import Residual
from probkit.estimation.steps import Likelihood, LogDensity, all_stated, varying
from probkit.numbers.algebra import factored
from probkit.numbers.gammas import cancelled_gammas
from probkit.numbers.messages import named
from probkit.numbers.notation import literal
from probkit.symbolic.cells import Claim, interval
from probkit.symbolic.logarithms import logarithm
from probkit.symbolic.regions import claims_of, real_where
from probkit.symbolic.singularities import is_finite
from probkit.symbolic.terms import ONE, ZERO, Terms, separated


class Piece(NamedTuple):
    """The density, and its log, at the observations that meet a condition."""

    where: sympy.Basic
    density: sympy.Expr
    log: sympy.Expr


def blank_point(model: AnyDistribution) -> tuple[sympy.Expr, ...]:
    """An outcome of which nothing is known, so that sympy drops no bound on it."""
    kind = {"integer" if model.is_discrete else "real": True}
    return tuple(sympy.Dummy("x", **kind) for _ in range(dimension_of(model) or 1))


def formula_of(model: AnyDistribution, point: tuple[sympy.Expr, ...]) -> sympy.Expr:
    """The mass at a point that has one, and otherwise the density."""
    if not isinstance(model, Mixed):
        return model.formula(shaped(model, point))
    (x,), (*atoms, (density, share)) = point, model.components()
    spread = (factored(share * density.formula(x)), density.region(x))
    return sympy.Piecewise(*[(mass, sympy.Eq(x, at)) for at, mass in atoms], spread, (0, True))


def region_of(model: AnyDistribution, point: tuple[sympy.Expr, ...]) -> sympy.Basic:
    return sympy.true if isinstance(model, Mixed) else model.region(shaped(model, point))


def observe(problem: Problem, model: AnyDistribution) -> list[Claim]:
    """Find the parameters' range, name an observation, and give the bounds of its support."""
    blank = blank_point(model)
    region = region_of(model, blank)
    problem.claims += [c for c in real_where(problem.inner(region)) if not c[0].has(*blank)]
    problem.settle_signs(formula_of(model, blank))
    bounds = claims_of([problem.inner(region)])
    above = all(problem.signs.given(bounds).of(x) == 1 for x in blank)
    # A density at the single point 0 does not matter, but a mass does.
    kind = "real" if not above else "nonnegative" if model.is_discrete else "positive"
    facts = {kind: True} | ({"integer": True} if model.is_discrete else {})
    problem.sample.observe(dimension_of(model), **facts)
    places = dict(zip(blank, problem.sample.point, strict=True))
    return [(amount.xreplace(places), relation) for amount, relation in bounds]


def state_likelihood(problem: Problem, model: AnyDistribution) -> Residual | None:
    """Give the problem its objective, and the steps that lead there.

    The result is the residual whose squares the objective sums, if least squares applies.
    """
    sample, support = problem.sample, observe(problem, model)
    terms, is_whole, residual = list[tuple[sympy.Expr, sympy.Expr]](), True, None
    if sample.size != 0:
        _cover_the_data(problem, support, model)
        pieces = _pieces(problem, model, support)
        residual = Residual.of(problem, pieces[0].log) if len(pieces) == 1 else None
        parts = _statistics(problem, pieces, residual)
        terms = list(_summed(problem, parts, support, isinstance(model, Bernoulli)))
        is_whole = len(terms) == len(parts)
        problem.has_one_peak = not sample.censored and _has_one_peak(problem, parts)
    problem.state_statistics()
    terms += censored_terms(problem, model)
    added = sympy.Add(*[a * b for a, b in terms])
    problem.objective = varying(added, problem.unknowns)
    is_whole = is_whole and 1 not in separated(added, problem.unknowns)
    reason = "The likelihood of independent observations D, and its logarithm"
    where = tuple(problem.support)
    problem.steps.append(
        Likelihood(reason, tuple(terms), problem.objective, problem.unknowns, is_whole, where)
    )
    return residual if residual and residual.unknowns else None


def require_within(problem: Problem, support: list[Claim], model: AnyDistribution) -> list[Claim]:
    """The bounds of the support that do not move, after the data are checked against them."""
    sample, fixed = problem.sample, [c for c in support if not problem.varies(c[0])]
    for claim in fixed:
        if sample.counts is None:
            problem.restrict([claim])
        sample.pay(0 if len(sample.row) == 1 and sample.counts else 100)
        for row in _extremes(problem):
            room = sample.at(claim[0], row)
            if problem.signs.possible(room) == {-1}:
                raise InputError(
                    f"the observation {_shown(problem, row)} is outside the support of {model!r}"
                )
            problem.learn([(room, ">=")] if room.free_symbols else [])
    return fixed


def _cover_the_data(problem: Problem, support: list[Claim], model: AnyDistribution) -> None:
    """A bound that moves with the parameters must hold at every observation."""
    sample, fixed = problem.sample, require_within(problem, support, model)
    for claim in (c for c in support if c not in fixed):
        if (found := problem.at_every_row(claim)) is None:
            raise UnsupportedError(f"the support of {model!r} can be fitted only to given data")
        problem.support += found
        problem.restrict(found)
    for x in sample.point if problem.support and sample.counts is None else ():
        ends = [s for s, d in sample.definitions.items() if d.function == sample.inside(x)]
        problem.learn((a.xreplace({x: end}), r) for a, r in fixed for end in ends)
        if len(ends) == 2:
            problem.learn([(sample.ordered(Maximum, x) - sample.ordered(Minimum, x), ">=")])


def _extremes(problem: Problem) -> list[Row]:
    """The least and the greatest observation; or all of them, if they are not single numbers."""
    sample, rows = problem.sample, list(problem.sample.rows or ())
    return [min(rows), max(rows)] if len(sample.row) == 1 and sample.counts else rows


def _shown(problem: Problem, row: Row) -> str:
    width = len(problem.sample.point)
    return literal(row[0] if width == 1 else row[:width])


def _pieces(problem: Problem, model: AnyDistribution, support: list[Claim]) -> list[Piece]:
    """The density is split where the observation alone decides which formula holds."""
    sample, pieces = problem.sample, []
    density = problem.inner(formula_of(model, sample.point))
    if any(map(problem.varies, density.atoms(sympy.floor, sympy.ceiling))):
        raise UnsupportedError(f"there is no exact method for the jumps of {named(density)}")
    folded = sympy.piecewise_fold(density) if density.has(sympy.Piecewise) else density
    fixed = folded.is_Piecewise and not any(problem.varies(c) for _, c in folded.args)
    name = joined(Markup("p", "p"), bracketed(sample.point[0].base[sample.index]))
    earlier: list[sympy.Basic] = []
    for form, condition in folded.args if fixed else [(density, sympy.true)]:
        where = sympy.And(condition, *[~c for c in earlier])
        earlier.append(condition)
        signs = problem.signs.given([*support, *problem.row_claims, *_bounds_in(where)])
        low, high = interval(signs.cell, sample.point[0]) if fixed else (0, 1)
        smooth = with_gammas(problem, form.xreplace({sample.point[0]: low} if low == high else {}))
        piece = Piece(where, smooth, logarithm(smooth, signs))
        _require_possible(problem, piece)
        if form != 0:
            moving = tuple(claim for claim in support if problem.varies(claim[0]))
            shown: Line = [where] if fixed else [all_stated(moving)] if moving else []
            step = LogDensity("One observation", name, smooth, piece.log, problem.unknowns, shown)
            problem.steps.append(step)
            pieces.append(piece)
    if len(pieces) == 1:  # its condition is only the support
        support += _bounds_in(pieces[0].where)
        return [pieces[0]._replace(where=sympy.true)]
    return pieces


def _bounds_in(condition: sympy.Basic) -> list[Claim]:
    parts = [c for c in sympy.And.make_args(condition) if c.is_Relational and c.rel_op != "!="]
    return claims_of(parts) + [(c.lhs - c.rhs, "==") for c in parts if c.rel_op == "=="]


def with_gammas(problem: Problem, density: sympy.Expr) -> sympy.Expr:
    """With Γ for each coefficient that holds an unknown. Γ(a + 1)/Γ(a) becomes a."""

    def gamma(z: sympy.Expr) -> sympy.Expr:
        return sympy.gamma(z, evaluate=not z.is_Rational or z < MAX_FACTORIAL)

    spellings: dict[type, Callable[..., sympy.Expr]] = {
        sympy.binomial: lambda n, k: gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1)),
        sympy.beta: lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
        sympy.factorial: lambda n: gamma(n + 1),
    }
    parts = filter(problem.varies, density.atoms(*spellings))
    density = density.xreplace({part: spellings[part.func](*part.args) for part in parts})
    return density if problem.whole else cancelled_gammas(density)


def _require_possible(problem: Problem, piece: Piece) -> None:
    """No observation may make the likelihood 0 or infinite for every value of the parameters."""
    sample = problem.sample
    if sample.counts is None:
        return
    factors = (f.as_base_exp()[0] for f in sympy.Mul.make_args(piece.density))
    doubtful = [f for f in factors if not problem.varies(f) and 0 in problem.signs.possible(f)]
    every_row = piece.where is not sympy.true or any(f.has(*sample.row) for f in doubtful)
    rows = list(sample.counts) if every_row else _extremes(problem)[:2]
    sample.pay(1000 * every_row)
    for row in rows:
        if sample.at(piece.where, row) == sympy.false or is_finite(sample.at(piece.log, row)):
            continue
        density = sample.at(piece.density, row)
        if any(p.base == 0 and p.exp.has(*problem.whole) for p in density.atoms(sympy.Pow)):
            raise UnsupportedError(f"there is no exact method for the likelihood {named(density)}")
        if density != 1:  # 0 events at a rate of 0 say nothing
            raise UndefinedError(
                f"at the observation {_shown(problem, row)} the density {named(piece.density)} "
                "is 0 or infinite, so the likelihood has no maximum"
            )


def _statistics(problem: Problem, pieces: list[Piece], residual: Residual | None) -> Terms:
    """The log-density as {a statistic of the observation: its coefficient}."""
    row, parts = problem.sample.row, dict[sympy.Expr, sympy.Expr]()
    square = {residual.value**2: sympy.Dummy()} if residual else {}  # it is kept whole
    for where, _, log in pieces:
        for kernel, c in separated(log.xreplace(square), [*row, *square.values()]).items():
            whole = kernel.xreplace({mask: part for part, mask in square.items()})
            parts[sympy.Piecewise((whole, where), (0, True))] = c
    return parts


def _has_one_peak(problem: Problem, parts: Terms) -> bool:
    """An exponential family is concave in its natural parameters, or has one that is monotone."""
    natural = [c for statistic, c in parts.items() if statistic != 1 and problem.varies(c)]
    moving = [statistic for statistic in parts if problem.varies(statistic)]
    if problem.support or moving:
        return False
    slopes = [c.diff(t) for c in natural for t in problem.unknowns]
    monotone = len(slopes) == 1 and problem.signs.possible(slopes[0]) in ({1}, {-1})
    return monotone or not any(map(problem.varies, slopes))


def _summed(
    problem: Problem, parts: Terms, support: list[Claim], coin: bool
) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
    """Each coefficient with the sum of its statistic, where the two depend on the parameters."""
    sample, totals = problem.sample, {}
    for statistic, coefficient in parts.items():
        if problem.varies(statistic):
            yield coefficient, sample.summed(statistic)
        elif problem.varies(coefficient):
            name = "k" if coin and statistic in sample.point and not sample.covariates else None
            totals[statistic] = total = sample.total(statistic, name)
            yield coefficient, total
    if sample.counts is None:
        totals[ONE] = sample.size
        for terms, relation in ((separated(a, sample.row), r) for a, r in support):
            if terms.keys() <= totals.keys():  # a bound on each observation bounds their sum
                problem.learn([(sympy.Add(*[c * totals[k] for k, c in terms.items()]), relation)])
        problem.learn([c for s in totals for c in _bounds_on(s, totals, support, problem)])


def _bounds_on(
    statistic: sympy.Expr, totals: Terms, support: list[Claim], problem: Problem
) -> Iterator[Claim]:
    """What is true of a statistic's sum, whatever the observations are."""
    sample, signs, total = problem.sample, problem.signs, totals[statistic]
    if statistic.is_Piecewise:
        value, where = statistic.args[0]
        if side := signs.given(_bounds_in(where)).of(value):
            yield side * total, ">="
        return
    if side := signs.of(statistic):
        yield side * total, ">="
    for a, b in ((a, statistic**2 / a) for a in totals if a != statistic and signs.of(a) == 1):
        if b in totals:  # the Cauchy-Schwarz inequality
            yield totals[a] * totals[b] - total**2, ">="
    for amount, _ in support if statistic != 1 and len(sample.row) == 1 else ():
        (x,) = sample.point  # a monotone statistic lies between its values at the extremes
        slope, trend = amount.diff(x), signs.of(statistic.diff(x))
        if slope.is_Rational and slope != ZERO and trend:
            end = x - amount / slope
            if problem.varies(end):
                end = sample.ordered(Minimum if slope > 0 else Maximum, x)
            level = statistic.xreplace({x: end})
            if is_finite(level):
                yield trend * sympy.sign(slope) * (total - sample.size * level), ">="
