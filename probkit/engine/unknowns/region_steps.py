"""The steps that rule spaces out: by a variable that is never negative, or a covariance matrix."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from probkit.derivation.steps import Step
from probkit.display import listed
from probkit.engine.operations import bracketed
from probkit.engine.unknowns.covariances import (
    Semidefinite,
    invariants,
    spans_of,
)
from probkit.engine.unknowns.equations import (
    Equation,
    multiplied_out,
)
from probkit.engine.unknowns.pieces import Partition, terms_of
from probkit.engine.unknowns.quantities import (
    ONE,
    Monomial,
    Quantity,
    linear_form,
    mean_of,
    quantities,
)
from probkit.engine.unknowns.regions import Elimination
from probkit.engine.unknowns.steps import Line, Lines, Statement
from probkit.numbers.algebra import cancelled, expanded
from probkit.numbers.arithmetic import settled


def citation(equations: Sequence[Equation]) -> str:
    places = sorted({e.fact + 1 for e in equations if e.fact is not None})
    return listed(places, "({})".format) or "the above"


def at_an_outcome(amount: sympy.Expr) -> sympy.Expr:
    """The variable whose mean is a linear form, where [A] is 1 if A happens and otherwise 0."""
    new = {}
    for quantity in quantities(amount):
        events, factors = quantity.monomial.indicator, quantity.monomial.factors
        indicator = 1 if events == ONE else mean_of(events).standing_for(str(events))
        variables = (mean_of(Monomial(factors=(x,))).standing_for(bracketed(x)) for x in factors)
        new[quantity] = sympy.Mul(indicator, *variables)
    value = amount.xreplace(new)
    return settled(value) if linear_form(value) is None else value


def combination(prices: Sequence[sympy.Expr], rows: Sequence[Equation]) -> tuple[sympy.Expr, str]:
    pairs = [(price, row) for price, row in zip(prices, rows, strict=False) if price != 0]
    return expanded(sympy.Add(*[p * row.amount for p, row in pairs])), citation(
        [r for _, r in pairs]
    )


def is_never_negative(amount: sympy.Expr, partition: Partition) -> bool:
    terms = terms_of(multiplied_out(amount))
    return all(piece.keeps_nonnegative(piece.polynomial(terms)) for piece in partition.pieces)


def exclusion_step(reason: Elimination) -> Step:
    prices, before, after = reason.exclusion
    whole, cited = combination(prices, reason.rows)
    amount = whole.as_content_primitive()[1]
    points = [piece for piece in after.pieces if piece not in before.pieces]
    gone = [piece for piece in before.pieces if piece not in after.pieces]
    lines: list[Line] = [
        [at_an_outcome(amount), " ≥ ", sympy.S.Zero],
        [amount, " = ", sympy.S.Zero],
    ]
    lines.append(
        [f"so these have probability 0: {listed(gone, lambda p: f'({before.text(p)})', 6)}"]
    )
    if points:
        lines.append([f"apart from {listed(points, lambda p: f'({before.text(p)})', 6)}"])
    text = f"This variable is never negative, and by {cited} its mean is 0."
    return Statement(text, lines, _is_exclusion, reason)


def _is_exclusion(lines: Lines, reason: Elimination) -> bool:
    amount, (prices, before, after) = lines[1][0], reason.exclusion
    terms = terms_of(amount)
    zeros = tuple(zero for piece in before.pieces for zero in piece.zeros(piece.polynomial(terms)))
    follows = not cancelled(amount / combination(prices, reason.rows)[0]).has(Quantity)
    is_zero_mean = lines[1][-1] == 0
    return follows and is_zero_mean and is_never_negative(amount, before) and zeros == after.pieces


def semidefinite_step(reason: Semidefinite) -> Step:
    lines: list[Line] = []
    for names, block in reason.blocks:
        last = next((m for m in invariants(block)[::-1] if m != 0), sympy.S.Zero)
        lines.append([f"of {', '.join(names)}: ", last, " ≥ ", sympy.S.Zero])
    lines += [[low, " ≤ ", reason.quantity, " ≤ ", high] for low, high in reason.spans]
    text = (
        "No sum of variables has a negative variance, so a covariance matrix has no negative minor."
    )
    return Statement(text, lines, _are_spans, [block for _, block in reason.blocks])


def _are_spans(lines: Lines, blocks: Sequence[sympy.Matrix]) -> bool:
    x, shown = sympy.Dummy(real=True), lines[len(blocks) :]
    found = spans_of([block.xreplace({shown[0][2]: x}) for block in blocks], x)
    return found == [(line[0], line[-1]) for line in shown]
