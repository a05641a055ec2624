"""Masses that are free but for their sum, by a Lagrange multiplier.

One generic term is solved, and then the constraint, so the number of outcomes does not matter.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from probkit.derivation.lines import EQUALS, SO, Line, Markup, Statement, derivative, markup
from probkit.derivation.steps import Note, Step
from probkit.distributions.families.beta import Dirichlet
from probkit.errors import UndefinedError
from probkit.estimation.problem import Found, Problem
from probkit.estimation.result import Answer, Estimate
from probkit.estimation.sample import Sample
from probkit.estimation.steps import CHANCE, LOG_LIKELIHOOD, Assumption
from probkit.estimation.tables import Table, state_counts, state_product
from probkit.symbolic.signs import vanishes
from probkit.symbolic.terms import ZERO

_LAGRANGIAN = Markup("Λ", r"\Lambda")


@dataclass(frozen=True, repr=False, eq=False)
class Multiplier(Statement):
    """Λ = Σ term + λ (share - Σ mass) is stationary in one mass."""

    term: sympy.Expr
    mass: sympy.Expr
    limits: tuple[sympy.Expr, ...]
    share: sympy.Expr
    multiplier: sympy.Symbol
    slope: sympy.Expr
    solution: sympy.Expr

    def parts(self) -> list[Line]:
        penalty = self.multiplier * (self.share - sympy.Sum(self.mass, self.limits))
        slope: Line = [derivative(_LAGRANGIAN, self.mass), EQUALS, self.slope]
        return [
            [_LAGRANGIAN, EQUALS, sympy.Sum(self.term, self.limits), Markup(" + ", " + "), penalty],
            [*slope, EQUALS, sympy.S.Zero, SO, self.mass, EQUALS, self.solution],
        ]

    def holds(self) -> bool:
        slope = self.term.diff(self.mass) - self.multiplier
        at_solution = self.slope.xreplace({self.mass: self.solution})
        return vanishes(slope - self.slope) and vanishes(at_solution)


@dataclass(frozen=True, repr=False, eq=False)
class Constraint(Statement):
    """The masses sum to their share, which fixes the multiplier."""

    masses: sympy.Expr
    added: sympy.Expr
    share: sympy.Expr
    multiplier: sympy.Symbol
    value: sympy.Expr

    def parts(self) -> list[Line]:
        total: Line = [self.masses, EQUALS, self.added, EQUALS, self.share]
        return [[*total, SO, self.multiplier, EQUALS, self.value]]

    def holds(self) -> bool:
        return vanishes(self.added.xreplace({self.multiplier: self.value}) - self.share)


@dataclass(frozen=True, repr=False, eq=False)
class Concavity(Statement):
    """No term curves upwards."""

    term: sympy.Expr
    mass: sympy.Expr
    curvature: sympy.Expr

    def parts(self) -> list[Line]:
        text, typeset = markup(self.mass)
        second = Markup(
            f"∂²Λ/∂{text}²", rf"\frac{{\partial^2 \Lambda}}{{\partial {{{typeset}}}^2}}"
        )
        return [[second, EQUALS, self.curvature, Markup(" ≤ 0", r" \le 0")]]

    def holds(self) -> bool:
        falls = self.curvature.xreplace({self.mass: sympy.Dummy(positive=True)}).is_nonpositive
        return bool(falls) and vanishes(self.term.diff(self.mass, 2) - self.curvature)


def _by_multiplier(
    sample: Sample,
    mass: sympy.Expr,
    weight: sympy.Expr,
    outcomes: sympy.Expr,
    total: sympy.Expr,
    share: sympy.Expr = sympy.S.One,
) -> tuple[sympy.Expr, Sequence[Step]]:
    """The mass that maximises Σ weight × log(mass), given the total weight, with the working."""
    multiplier, limits = (
        sample.symbol("lambda", positive=True),
        (sample.index, sympy.S.One, outcomes),
    )
    term = weight * sympy.log(mass)
    slope, solution = weight / mass - multiplier, weight / multiplier
    added, value = total / multiplier, total / share
    stationary = "Add a Lagrange multiplier for the sum of the masses, and set each slope to 0"
    highest = (
        "Each term is concave, so this is the global maximum. A mass of weight 0 has a negative "
        "slope throughout, so it is 0, as the formula says"
    )
    return solution.xreplace({multiplier: value}), [
        Multiplier(stationary, term, mass, limits, share, multiplier, slope, solution),
        Constraint(
            "The constraint gives the multiplier",
            sympy.Sum(mass, limits),
            added,
            share,
            multiplier,
            value,
        ),
        Concavity(highest, term, mass, term.diff(mass, 2)),
    ]


def any_number_of_outcomes(title: str) -> Estimate:
    """The estimate for m outcomes, where m is a symbol."""
    sample = Sample([])
    i, m = sample.index, sample.symbol("m", integer=True, positive=True)
    mass, count = sample.family("theta")[i], sample.counted(i)
    value, working = _by_multiplier(sample, mass, count, m, sample.size)
    lines: list[Line] = [
        [CHANCE, EQUALS, sympy.Product(mass**count, (i, 1, m))],
        [LOG_LIKELIHOOD, EQUALS, sympy.Sum(count * sympy.log(mass), (i, 1, m))],
    ]
    reason = "Of N independent trials D, k[i] give outcome i, whose mass is theta[i]"
    answer = Answer.of({mass: value}, {}, sample, {})
    return Estimate(title, [Assumption(reason, lines), *working], answer, sample.symbols)


def state_free_table(problem: Problem, table: Table, prior: object) -> tuple[Found, sympy.Expr]:
    """The power of each free mass in prior × likelihood, and the share that those masses have."""
    counts, masses = state_counts(problem, table), list(map(problem.inner, table.masses))
    moving = table.moving(list(map(problem.names.get, problem.unknowns)))
    pairs = [(counts[n], masses[n]) for n in moving]
    problem.objective = sympy.Add(*[k * sympy.log(mass, evaluate=False) for k, mass in pairs])
    state_product(problem, pairs, len(moving) == len(masses))
    extra = [problem.inner(a) - 1 for a in prior.a] if isinstance(prior, Dirichlet) else None
    weights = {masses[n]: counts[n] + extra[n] if extra else counts[n] for n in moving}
    problem.is_free_table = True
    return weights, 1 - sympy.Add(*[masses[n] for n in set(range(len(masses))) - set(moving)])


def free_masses(problem: Problem, table: Table, prior: object) -> Found:
    """The estimate of each parameter of a free table."""
    sample, (weights, share) = problem.sample, state_free_table(problem, table, prior)
    total = sympy.Add(*weights.values())
    if prior is not None:
        problem.objective = sympy.Add(
            *[w * sympy.log(m, evaluate=False) for m, w in weights.items()]
        )
    if table.seen is None and len(weights) == len(table.masses):
        total += sample.size - sympy.Add(*[sample.counted(n + 1) for n in range(len(weights))])
    if share.is_nonpositive:
        raise problem.impossible()
    _require_a_maximum(problem, weights, total)
    i, mass = sample.index, sample.family("p", "mass")[sample.index]
    weight = sample.counted(i) if prior is None else sample.family("w", nonnegative=True)[i]
    power = "" if prior is None else f", and {weight} for its count plus the prior's a[i] - 1"
    problem.steps.append(Note(f"Write {mass} for each mass that is to be estimated{power}"))
    value, working = _by_multiplier(sample, mass, weight, sympy.Integer(len(weights)), total, share)
    problem.steps += working
    unit = value / weight
    return {t: weights[t] * unit for t in problem.unknowns}


def _require_a_maximum(problem: Problem, weights: Found, total: sympy.Expr) -> None:
    names = problem.names
    for mass, weight in weights.items():
        is_open = mass in names and names[mass].is_Symbol and names[mass].is_positive
        if weight.is_negative or (weight == 0 and is_open):
            raise problem.no_maximum(mass, ZERO, unbounded=weight != 0)
    if total == 0:
        raise UndefinedError("the maximum is not unique: no outcome with a free mass was seen")
    unknowns = set(problem.unknowns)
    problem.learn(c for c in problem.claims if unknowns.isdisjoint(c[0].free_symbols))
    problem.needs += [(w, ">=") for w in weights.values() if not w.is_nonnegative]
    problem.needs.append((total, ">"))
