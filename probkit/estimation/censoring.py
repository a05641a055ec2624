"""Observations that are known only to lie in an interval: censored, or counted in bins."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import sympy

from probkit.budget import spend
from probkit.derivation.lines import EQUALS, Line, Markup, Statement, bracketed, joined
from probkit.errors import UnsupportedError
from probkit.estimation.observations import AnyDistribution
from probkit.estimation.problem import Problem
from probkit.estimation.steps import between, log_of_product, same_slopes
from probkit.numbers.arithmetic import expression
from probkit.symbolic.cases import Splitter
from probkit.symbolic.logarithms import logarithm
from probkit.symbolic.regions import End, Ends, hull


@dataclass(frozen=True, repr=False, eq=False)
class IntervalChances(Statement):
    """Each event, how often it was seen, its probability, and the log of that."""

    rows: tuple[tuple[Line, int, sympy.Expr, sympy.Expr], ...]
    unknowns: tuple[sympy.Symbol, ...]

    def parts(self) -> list[Line]:
        return [
            [
                Markup("P", "P"),
                bracketed(joined(*event)),
                EQUALS,
                chance,
                *[f", {n} times"] * (n > 1),
            ]
            for event, n, chance, _ in self.rows
        ]

    def holds(self) -> bool:
        return all(same_slopes(log_of_product(p), log, self.unknowns) for _, _, p, log in self.rows)


def _pay(terms: int) -> None:
    spend(25_000 * terms, "finding the intervals' probabilities", "use fewer, or nearer, intervals")


def censored_terms(problem: Problem, model: AnyDistribution) -> list[tuple[sympy.Expr, sympy.Expr]]:
    """The count of each interval, with the log of its probability."""
    sample, rows = problem.sample, []
    if not sample.censored:
        return []
    _pay(len(sample.censored))
    below = _cdf_of(model)
    for (interval, *values), count in sample.censored.items():
        ends = Ends(
            End(interval.start, not interval.left_open), End(interval.end, not interval.right_open)
        )
        chance = below(*ends.high) - below(ends.low.value, not ends.low.closed)
        at = dict(zip(sample.covariates, map(expression, values), strict=True))
        chance = _where_positive(problem, problem.inner(chance).xreplace(at))
        event = between(sample.point[0].base.label, ends)
        event = (
            event[2:]
            if ends.low.value.is_infinite
            else event[:3]
            if ends.high.value.is_infinite
            else event
        )
        log = sympy.expand_power_base(logarithm(chance, problem.signs))
        rows.append((event, count, chance, log))
    reason = "An observation that is known only to lie in an interval counts with its probability"
    problem.steps.append(IntervalChances(reason, tuple(rows), problem.unknowns))
    return [(sympy.Integer(count), log) for _, count, _, log in rows]


def _cdf_of(model: AnyDistribution) -> Callable[[sympy.Expr, bool], sympy.Expr]:
    """P(X <= x) or, if not `closed`, P(X < x)."""
    end = sympy.Dummy("x", real=True)
    general = cache(lambda: expression(model.cdf(end)))  # so a density is integrated only once

    def below(x: sympy.Expr, closed: bool) -> sympy.Expr:
        if x.is_infinite:
            return sympy.Integer(bool(x > 0))
        if model.is_discrete:
            _pay(abs(int(x)) if x.is_number else 1)  # the cdf is a sum of that many masses
            return expression(model.cdf(x if closed else sympy.ceiling(x) - 1))
        atom = 0 if closed or not hasattr(model, "pmf") else model.pmf(x)
        return general().xreplace({end: x}) - atom

    return below


def _where_positive(problem: Problem, chance: sympy.Expr) -> sympy.Expr:
    """The probability, after the range is narrowed to where it is not 0."""
    if chance.has(sympy.Integral, sympy.Sum):
        raise UnsupportedError("an interval can be fitted only if the cdf has a closed form")
    if chance != 0 and problem.signs.cell.is_empty(frozenset(problem.unknowns)):  # flat: no cases
        return chance
    splitter = Splitter(frozenset(problem.unknowns))
    forms = [(cell, form) for cell, form in splitter.forms(chance, problem.signs.cell) if form != 0]
    if not forms:
        raise problem.impossible()
    bounds = hull([cell for cell, _ in forms])
    new = [
        row.claim for row in bounds if not problem.signs.cell.implies(row._replace(strict=False))
    ]
    problem.support += new
    problem.restrict(new)
    return forms[0][1] if len({form for _, form in forms}) == 1 else chance
