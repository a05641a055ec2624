"""Which built-in family, if any, a derived density or mass function belongs to."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import sympy

from probkit.distributions.outline import Outline
from probkit.distributions.protocol import Distribution
from probkit.numbers.algebra import attempt, factored
from probkit.symbolic.cases import KINKS, Splitter
from probkit.symbolic.cells import Inequality, cell_of, threshold
from probkit.symbolic.signs import Signs

Bounds = tuple[sympy.Expr, sympy.Expr]

_STEPS_TO_RECOGNISE = 4_000_000


def without_spikes(density: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """Where two pieces meet, both may have counted the point. It goes to the piece on its right."""
    points = [e for e in density.atoms(sympy.Eq) if e.has(x) and _holds_at_points(e, x)]
    gaps = {side * (e.lhs - e.rhs) for e in points for side in (1, -1)}
    strict = density.atoms(sympy.StrictGreaterThan, sympy.StrictLessThan)
    starts = (
        c for c in strict if c.gts - c.lts in gaps and not (c.gts - c.lts).diff(x).is_negative
    )
    density = density.xreplace(dict.fromkeys(points, sympy.false) | {c: c.weak for c in starts})
    if not isinstance(density, sympy.Piecewise):
        return density
    earlier = [sympy.false, *[condition for _, condition in density.args]]
    return sympy.Piecewise(
        *[
            piece
            for before, piece in zip(earlier, density.args, strict=False)
            if not (piece.cond.has(x) and getattr(piece.cond, "strict", None) == before)
        ]
    )


def _holds_at_points(equation: sympy.Eq, x: sympy.Symbol) -> bool:
    """Unlike floor(x) == 1, which holds on an interval."""
    amount = between_jumps(equation.lhs - equation.rhs)
    return amount.has(x) and not any(kink.has(x) for kink in amount.atoms(*KINKS))


def between_jumps(value: sympy.Expr) -> sympy.Expr:
    """There a floor is some constant, and a remainder moves with its dividend."""
    smooth = value.replace(sympy.Mod, lambda dividend, _: dividend)
    return smooth.xreplace({s: sympy.Dummy() for s in smooth.atoms(sympy.floor, sympy.ceiling)})


def trimmed(
    value: sympy.Expr, x: sympy.Symbol, known: list[sympy.Basic]
) -> tuple[sympy.Expr, Bounds]:
    """A piecewise function without the zeros at either end, and the bounds of what is left."""
    facts, everywhere = Signs(cell_of(known)), (-sympy.oo, sympy.oo)
    value = value.replace(lambda part: part.is_Relational and part.has(x), _without_scale)
    splitter = Splitter(frozenset([x] * (not x.is_integer)))
    forms: list[Any] = []
    if value.has(sympy.Piecewise):
        forms = attempt(lambda: list(splitter.forms(value, facts.cell)), [], _STEPS_TO_RECOGNISE)
    pieces = [(form, cell - facts.cell) for cell, form in forms if form != 0]
    if not pieces or not all(row.slope(x) for _, rows in pieces for row in rows):
        return value, everywhere
    bounds = []
    for side in (1, -1):
        inner = [_outermost(_ends(rows, x, side), -side, facts) for _, rows in pieces]
        bounds.append(_outermost(inner, side, facts))
    if None in bounds:
        return value, everywhere
    return (pieces[0][0] if len(pieces) == 1 else value), (bounds[0], bounds[1])


def _without_scale(claim: Any) -> sympy.Basic:
    """x >= 0 for n x >= 0, where n is positive: only then is it seen to be a bound on x."""
    factors = sympy.Mul.make_args(factored(claim.lhs - claim.rhs))
    kept = [f for f in factors if f.is_number or not f.is_positive]
    return claim if len(kept) == len(factors) else claim.func(sympy.Mul(*kept), 0)


def _ends(rows: Iterable[Inequality], x: sympy.Symbol, side: int) -> list[sympy.Expr]:
    """The lower bounds on x (side 1) or the upper ones (side -1)."""
    facing = (row for row in rows if (row.slope(x) or 0) * side > 0)
    ends = [threshold(row, x) + side * int(bool(x.is_integer and row.strict)) for row in facing]
    return ends or [-side * sympy.oo]


def _outermost(ends: list[Any], side: int, facts: Signs) -> Any:
    """The least (side 1) or the greatest (side -1); None if that is not known."""
    if None in ends:
        return None
    return next((a for a in ends if all(a == b or facts.of(b - a) == side for b in ends)), None)


def density_family(
    density: sympy.Expr, x: sympy.Symbol, bounds: Bounds
) -> Distribution[Any, Any] | None:
    if density.has(*KINKS, sympy.erf, sympy.erfc):
        return None
    return _family(density, x, bounds)


def countable_family(
    mass: sympy.Expr, k: sympy.Symbol, known: list[sympy.Basic]
) -> Distribution[Any, Any] | None:
    form, bounds = trimmed(mass, k, known)
    if form.has(sympy.Piecewise, sympy.uppergamma, sympy.floor) or bounds[0].is_infinite:
        return None
    return _family(form, k, bounds)


def _family(formula: sympy.Expr, x: sympy.Symbol, bounds: Bounds) -> Distribution[Any, Any] | None:
    return attempt(lambda: Outline.of(formula, x, bounds).family(), None, _STEPS_TO_RECOGNISE)


def simplex_family(
    density: sympy.Expr, x: tuple[sympy.Symbol, ...], known: list[sympy.Basic]
) -> Distribution[Any, Any] | None:
    """From the density of all but the last of some amounts that sum to 1."""
    splitter, facts = Splitter(frozenset(x)), cell_of(known)
    inside = sympy.And(*[share > 0 for share in (*x[:-1], 1 - sympy.Add(*x[:-1]))])
    forms, outside = (
        {
            form
            for cell in splitter.all_of([where], facts)
            for _, form in splitter.forms(density, cell)
        }
        for where in (inside, ~inside)
    )
    return Outline.of(forms.pop(), x).family() if len(forms) == 1 and outside == {0} else None
