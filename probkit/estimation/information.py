"""Fisher information: how sharply one observation can be expected to pin the parameters down."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, Any

import sympy

from probkit.budget import bounded
from probkit.derivation.lines import EQUALS, Line, Markup, Statement, bracketed, joined
from probkit.derivation.working import Derivation
from probkit.display import shortened
from probkit.distributions.families.multinomial import Multinomial
from probkit.errors import UnsupportedError
from probkit.estimation.expectations import Expectations, mean_of
from probkit.estimation.likelihood import blank_point, formula_of, observe, region_of
from probkit.estimation.observations import AnyDistribution
from probkit.estimation.problem import Problem, distribution_of, parameters_of
from probkit.estimation.sample import Sample
from probkit.estimation.steps import Assumption, LogDensity, Score, slope_of
from probkit.estimation.tables import Table
from probkit.numbers.algebra import factored
from probkit.numbers.arithmetic import expression
from probkit.numbers.normal_forms import tidy
from probkit.numbers.polynomials import pay
from probkit.symbolic.logarithms import logarithm
from probkit.symbolic.signs import vanishes
from probkit.symbolic.terms import Terms, separated

if TYPE_CHECKING:
    from probkit.estimation.api import Parameters, Single

Pair = tuple[sympy.Symbol, sympy.Symbol]
_LOG = Markup("log p", r"\log p")


def _entry(pair: Pair) -> Markup:
    names = joined(pair[0], ", ", pair[1]) if pair[0] != pair[1] else pair[0]
    return joined(Markup("I", "I"), bracketed(names))


def _averaged(log: sympy.Expr, a: sympy.Symbol, b: sympy.Symbol) -> sympy.Expr:
    # The curvature is the simpler to average, but it misses a corner.
    return log.diff(a) * log.diff(b) if log.has(sympy.Abs) else -log.diff(a, b)


def _mean(amount: sympy.Expr, point: tuple[sympy.Expr, ...], means: Terms) -> sympy.Expr:
    terms = separated(amount, point).items()
    return factored(sympy.Add(*[factored(c) * means.get(kernel, kernel) for kernel, c in terms]))


@dataclass(frozen=True, repr=False, eq=False)
class MeanCurvature(Statement):
    log: sympy.Expr
    point: tuple[sympy.Expr, ...]
    means: Terms
    entries: dict[Pair, sympy.Expr]

    def parts(self) -> list[Line]:
        return [
            [_entry(pair), EQUALS, mean_of(_averaged(self.log, *pair)), EQUALS, value]
            for pair, value in self.entries.items()
        ]

    def holds(self) -> bool:
        again = (_mean(_averaged(self.log, *pair), self.point, self.means) for pair in self.entries)
        return all(vanishes(a - b) for a, b in zip(again, self.entries.values(), strict=True))


@dataclass(frozen=True, repr=False, eq=False)
class SquaredSlopes(Statement):
    """In a table, the mean of the product of two scores is a sum over the masses."""

    masses: list[sympy.Expr]
    trials: sympy.Expr
    entries: dict[Pair, sympy.Expr]

    @staticmethod
    def terms(masses: list[sympy.Expr], a: sympy.Symbol, b: sympy.Symbol) -> sympy.Expr:
        return sympy.Add(*[p.diff(a) * p.diff(b) / p for p in masses])

    def parts(self) -> list[Line]:
        sums = {pair: self.trials * self.terms(self.masses, *pair) for pair in self.entries}
        return [[_entry(pair), EQUALS, sums[pair], EQUALS, v] for pair, v in self.entries.items()]

    def holds(self) -> bool:
        pairs = self.entries.items()
        return all(vanishes(self.trials * self.terms(self.masses, *p) - v) for p, v in pairs)


@dataclass(frozen=True, repr=False, eq=False)
class Information(Statement):
    entries: dict[Pair, sympy.Expr]
    names: Terms
    result: Any

    @staticmethod
    def assembled(entries: dict[Pair, sympy.Expr], names: Terms) -> Any:
        unknowns = [a for a, b in entries if a == b]
        rows = [[entries.get((a, b), entries.get((b, a))) for b in unknowns] for a in unknowns]
        matrix = sympy.ImmutableMatrix(rows).xreplace(names)
        return matrix if len(unknowns) > 1 else matrix[0]

    def parts(self) -> list[Line]:
        return [[Markup("I", "I"), EQUALS, self.result]]

    def holds(self) -> bool:
        return bool(self.assembled(self.entries, self.names) == self.result)

    @property
    def conclusion(self) -> object:
        return self.result


@bounded
def derive_information(model: Single, *, parameters: Parameters = None) -> Derivation[Any]:
    """The working of `fisher_information`, whose value is its `result`."""
    model = distribution_of(model)
    chosen, table, symbols = parameters_of(model, parameters), Table.of(model), model.free_symbols
    problem = Problem(chosen, symbols, model.conditions(), Sample(symbols))
    region = sympy.true if table else region_of(model, blank_point(model))
    if moving := [str(t) for t in chosen if region.has(t)]:
        raise UnsupportedError(
            f"the support of {model!r} moves with {', '.join(moving)}, so Fisher information does "
            "not apply: name the other symbols in parameters=[...]"
        )
    for fault in [*problem.whole, *problem.constraints]:
        raise UnsupportedError(
            f"there is no slope in a whole number, or across a constraint, as with {fault}: "
            "choose with parameters=[...], or write one mass as 1 minus the others"
        )
    pay(len(chosen) ** 2 * (2000 * len(table.masses) if table else 10_000))
    entries = _of_formula(problem, model) if table is None else _of_table(problem, table, model)
    result = Information.assembled(entries, problem.names)
    last = Information("The information in one observation", entries, problem.names, result)
    title = f"Fisher information for {shortened(repr(model), 120)}"
    return Derivation(title, [*problem.steps, last], result, problem.symbols)


def _of_table(problem: Problem, table: Table, model: AnyDistribution) -> dict[Pair, sympy.Expr]:
    masses = [problem.inner(mass) for mass in table.masses if mass != 0]
    trials = problem.inner(expression(model.n if isinstance(model, Multinomial) else 1))
    pairs = combinations_with_replacement(problem.unknowns, 2)
    entries = {(a, b): tidy(trials * SquaredSlopes.terms(masses, a, b)) for a, b in pairs}
    reason = "The mean of the squared score: over the masses p, the sum of (slope of p)²/p"
    problem.steps.append(SquaredSlopes(reason, masses, trials, entries))
    return entries


def _of_formula(problem: Problem, model: AnyDistribution) -> dict[Pair, sympy.Expr]:
    support, unknowns = observe(problem, model), problem.unknowns
    own = problem.sample.point
    plain = {x: sympy.Symbol(problem.sample.letters(x), **x.base.label.assumptions0) for x in own}
    point = tuple(plain.values())
    density = problem.inner(formula_of(model, point))
    log = logarithm(density, problem.signs.given((a.xreplace(plain), r) for a, r in support))
    pieces = [c for part in log.atoms(sympy.Piecewise) for _, c in part.args]
    jumps = log.atoms(sympy.Max, sympy.Min, sympy.floor, sympy.ceiling, sympy.sign, sympy.Heaviside)
    corners = [part for part in log.atoms(sympy.Abs) if not part.has(*point)]
    if any(map(problem.varies, [*pieces, *jumps, *corners])):
        raise UnsupportedError(f"the pieces of {model!r} may move or jump with its parameters")
    amounts = {pair: _averaged(log, *pair) for pair in combinations_with_replacement(unknowns, 2)}
    kernels = {k for amount in amounts.values() for k in separated(amount, point) if k != 1}
    expected = Expectations(problem, model, point)
    means = {kernel: expected.of(kernel) for kernel in sympy.ordered(kernels)}
    entries = {pair: tidy(_mean(amount, point, means)) for pair, amount in amounts.items()}
    how = "the product of the scores" if log.has(sympy.Abs) else "minus the score's slope"
    lines: list[Line] = [[mean_of(kernel), EQUALS, mean] for kernel, mean in means.items()]
    problem.steps += [
        LogDensity("One observation", Markup("p", "p"), density, log, unknowns),
        Score("The score", _LOG, log, {t: slope_of(log, t) for t in unknowns}),
        *[Assumption("Means under the model, which are not rechecked here", lines)] * bool(lines),
        MeanCurvature(
            f"The support is fixed, so the information is the mean of {how}",
            log,
            point,
            means,
            entries,
        ),
    ]
    return entries
