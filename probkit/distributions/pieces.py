"""A function of one variable, as the intervals on which it has one form."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cmp_to_key
from typing import TypeAlias

import sympy

from probkit.errors import UnsupportedError
from probkit.numbers.branches import resolved, switches, truth
from probkit.numbers.comparison import is_zero, sign
from probkit.numbers.large import substituted
from probkit.numbers.messages import named
from probkit.symbolic.cases import Splitter
from probkit.symbolic.cells import cell_of, threshold
from probkit.symbolic.integrate.elimination import Eliminator
from probkit.symbolic.limits import limit
from probkit.symbolic.signs import Signs
from probkit.symbolic.singularities import is_finite, roots

Piece: TypeAlias = "tuple[sympy.Expr, sympy.Expr, sympy.Expr]"
"""The low end, the high end, and the form between them."""


def pieces_of(
    value: sympy.Expr,
    x: sympy.Symbol,
    low: sympy.Expr,
    high: sympy.Expr,
    known: Sequence[sympy.Basic] = (),
) -> list[Piece]:
    """The pieces from low to high, in order. What is known of other symbols must fix that order."""
    splitter, facts, found = Splitter(frozenset([x])), cell_of(known), []

    def order(a: sympy.Expr, b: sympy.Expr) -> int:
        if a == b or a.is_infinite or b.is_infinite:
            return 0 if a == b else 1 if sympy.oo in (a, -b) else -1
        if (side := Signs(facts).of(a - b)) is None:
            raise UnsupportedError(f"which of {named(a)} and {named(b)} is larger is not known")
        return side

    ordered = cmp_to_key(order)
    for whole in splitter.narrowed(facts, [(x - low, ">"), (high - x, ">")]):
        for curved, form in splitter.forms(value, whole):
            for cell in Eliminator(splitter, None).linearised(curved, x):
                if not all(row.slope(x) or facts.implies(row) for row in cell):
                    raise UnsupportedError("the pieces of the formula depend on its symbols")
                ends = [(threshold(row, x), row.slope(x) or 0) for row in cell if row.slope(x)]
                start = max([low, *[end for end, slope in ends if slope > 0]], key=ordered)
                stop = min([high, *[end for end, slope in ends if slope < 0]], key=ordered)
                found += [(start, stop, form)] * (order(start, stop) < 0)
    return sorted(found, key=lambda piece: ordered(piece[0]))


def breaks_at(value: sympy.Basic, point: dict[sympy.Symbol, sympy.Expr]) -> bool:
    """May it change its form there?"""
    steps = value.atoms(sympy.floor, sympy.ceiling)
    amounts = (*switches(value), *[step - step.args[0] for step in steps])
    here = (substituted(amount, point) for amount in amounts if amount.has(*point))
    return any(is_finite(amount) and is_zero(amount) for amount in here)


def jumps_of(value: sympy.Expr, x: sympy.Symbol) -> list[sympy.Expr]:
    """The points at which it changes its form, and is not shown to be continuous."""
    t, found = sympy.Dummy("t", real=True), []
    zeros = {root for amount in switches(value) if amount.has(x) for _, root in roots(amount, x)}
    for point in sympy.ordered(zeros - {None}):
        moved = value.xreplace({x: point + t})
        with suppress(UnsupportedError):
            if is_zero(beside(moved, t, 1) - beside(moved, t, -1)):
                continue
        found.append(point)
    return found


def value_at_break(value: sympy.Expr, t: sympy.Symbol) -> sympy.Expr | None:
    """At t = 0: its limit from the right or, if that is 0, from the left."""
    return next((found for side in (1, -1) if (found := beside(value, t, side)) != 0), None)


def beside(value: sympy.Expr, t: sympy.Symbol, side: int) -> sympy.Expr:
    def way(amount: sympy.Expr) -> int | None:
        """Its sign just beside 0."""
        for order in range(3):
            there = substituted(amount.diff(t, order), {t: 0})
            if not is_finite(there) or there.has(sympy.I):
                break
            if not is_zero(there):
                return sign(side**order * there)
        return None

    def rounded(step: sympy.Expr) -> sympy.Expr:
        whole, turn = substituted(step, {t: 0}), 1 if isinstance(step, sympy.floor) else -1
        return whole - turn * (way(step.args[0] - whole) == -turn)

    form = value.replace(lambda part: isinstance(part, sympy.floor | sympy.ceiling), rounded)
    known = {c: truth(c, lambda c: way(c.lhs - c.rhs)) for c in form.atoms(sympy.Rel)}
    form = resolved(form.xreplace({c: sympy.S(v) for c, v in known.items() if v is not None}), way)
    found = substituted(form, {t: 0})
    return found if is_finite(found) else limit(form, t, sympy.S.Zero, side)
