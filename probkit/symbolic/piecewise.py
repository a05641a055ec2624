"""Values that hold on overlapping cells of the parameters, added up as one `Piecewise`."""

from __future__ import annotations

from functools import cmp_to_key
from itertools import groupby

import sympy

from probkit.errors import UnsupportedError
from probkit.numbers.comparison import provably_zero
from probkit.numbers.large import substituted
from probkit.numbers.normal_forms import tidy
from probkit.numbers.polynomials import pay
from probkit.symbolic.cases import Splitter
from probkit.symbolic.cells import (
    Cell,
    Inequality,
    inequality,
    interval,
    narrowed_to,
    symbols_of,
    threshold,
)
from probkit.symbolic.signs import Signs
from probkit.symbolic.singularities import Point, is_finite

# Nothing is proved about conditions with floors, so their cases multiply unchecked.
_MAX_ROUNDED = 4


def assembled(
    values: dict[Cell, sympy.Expr],
    known: Cell,
    splitter: Splitter,
    suspects: list[sympy.Expr] | None = None,
) -> sympy.Expr:
    """The sum of the values whose cells hold, for parameters that lie in the known cell.

    A formula that fails at a break gives way to its neighbour. `suspects` gets an amount that is 0
    at each such point.
    """
    pieces = [
        ([row for row in cell if not known.implies(row)], value) for cell, value in values.items()
    ]
    rows = {row for open_rows, _ in pieces for row in open_rows}
    if not rows:
        return tidy(sympy.Add(*values.values()))
    for symbol in sympy.ordered({term for row in rows for term, _ in row.direction}):
        bounds_it = symbol.is_Symbol and all(row.slope(symbol) for row in rows)
        holes: list[sympy.Expr] = []
        if bounds_it and (found := _along_line(pieces, symbol, known, holes)) is not None:
            if suspects is not None:
                suspects += holes
            return found
    # sympy evaluates every condition, so none may divide by 0 or take the root of a negative.
    parts = (p for row in rows for p in row.amount.atoms(sympy.Pow, sympy.asin, sympy.erfinv))
    risky = any(symbols_of(p) and not p.is_real for p in parts)
    if risky or sum(row.amount.has(sympy.floor, sympy.ceiling) for row in rows) > _MAX_ROUNDED:
        raise UnsupportedError("the answer has too many cases in its symbols: give them values")
    return _by_refinement(pieces, known, splitter)


def _along_line(
    pieces: list[tuple[list[Inequality], sympy.Expr]],
    t: sympy.Symbol,
    known: Cell,
    holes: list[sympy.Expr],
) -> sympy.Expr | None:
    """Pieces in the order of their breaks in t; None if that order is not known."""
    signs, points = Signs(known), {threshold(row, t) for rows, _ in pieces for row in rows}
    try:
        breaks = sorted(points, key=cmp_to_key(lambda a, b: signs.of(a - b)))  # type: ignore[arg-type, return-value, operator]  # None is caught
    except TypeError:
        return None

    places = {point: 2 * i + 1 for i, point in enumerate(breaks)}
    placed = {row: places[threshold(row, t)] for rows, _ in pieces for row in rows}
    pay(30 * len(breaks) * len(pieces))

    def holding(first: int, last: int) -> list[sympy.Expr]:
        """The values that count from one place to another, which are one point.

        Place 2i + 1 is break i, and the even places lie between the breaks.
        """

        def holds(row: Inequality) -> bool:
            beyond = ((placed[row] < first) - (placed[row] > last)) * (row.slope(t) or 0)
            return beyond > 0 or (beyond == 0 and not row.strict)

        return [value for rows, value in pieces if all(map(holds, rows))]

    def may_meet(i: int, j: int) -> bool:
        return i >= 0 and j < len(breaks) and 0 in signs.possible(breaks[j] - breaks[i])

    values = [tidy(sympy.Add(*holding(i, i))) for i in range(2 * len(breaks) + 1)]
    spikes, ordered = [], []
    for i, point in enumerate(breaks):
        left, own, right = values[2 * i : 2 * i + 3]
        apart = not _agree(own, right, {t: point})
        if own not in (right, sympy.nan) and not is_finite(substituted(own, {t: point})):
            holes.append(t - point)
        if may_meet(i, i + 2):
            return None
        if may_meet(i, i + 1):
            shown = 2 * i + (1 if apart else 3)
            if holding(2 * i + 1, 2 * i + 3) != holding(shown, shown):
                return None
        if not known.implies(inequality(t - point, False)):
            ordered.append((left, t < point))
        if apart and left == right and not may_meet(i - 1, i):
            spikes.append((substituted(own, {t: point}), sympy.Eq(t, point)))
        elif apart:
            there = left if _agree(own, left, {t: point}) else substituted(own, {t: point})
            ordered.append((there, t <= point))
    ordered.append((values[-1], sympy.true))
    runs = groupby(ordered, lambda pair: pair[0])
    return sympy.Piecewise(*spikes, *[list(run)[-1] for _, run in runs])


def _agree(own: sympy.Expr, other: sympy.Expr, point: Point) -> bool:
    """May the other formula stand for a point's own? One that fails there gives way to any."""
    a, b = substituted(own, point), substituted(other, point)
    if not is_finite(a) or not is_finite(b):
        return not is_finite(a) and (own is not sympy.nan or other is sympy.nan)
    return bool(tidy(a - b) == 0 or (not symbols_of(a - b) and provably_zero(a - b)))


def _by_refinement(
    pieces: list[tuple[list[Inequality], sympy.Expr]], known: Cell, splitter: Splitter
) -> sympy.Expr:
    regions = [(known, sympy.S.Zero)]
    for rows, value in pieces:
        refined = []
        for region, so_far in regions:
            inside = [region]
            for row in rows:
                outside = [
                    c for cell in inside for c in splitter.narrowed(cell, [row.negated().claim])
                ]
                refined += [(cell, so_far) for cell in outside]
                inside = [c for cell in inside for c in splitter.narrowed(cell, [row.claim])]
            refined += [(cell, so_far + value) for cell in inside]
        regions = refined
    conditions: dict[sympy.Expr, list[sympy.Basic]] = {}
    for region, value in (pair for pair in regions if _is_possible(pair[0])):
        conditions.setdefault(tidy(value), []).append(_condition(region, known))
    last = next((v for v in (sympy.nan, sympy.S.Zero) if v in conditions), list(conditions)[-1])
    cases = [(value, sympy.Or(*where)) for value, where in conditions.items() if value != last]
    return sympy.Piecewise(*cases, (last, True))


def _is_possible(region: Cell) -> bool:
    """Not if it is empty once each symbol that it fixes is put in: t = 0 rules out p t = 1."""
    ends = {x: interval(region, x) for row in region for x, _ in row.direction if x.is_Symbol}
    fixed = {x: low for x, (low, high) in ends.items() if low == high}
    try:
        rest = Cell().where((row.amount.xreplace(fixed), row.claim[1]) for row in region)
    except ZeroDivisionError:  # a remainder by 0 has no meaning
        return False
    return rest is not None and not rest.is_empty()


def _condition(region: Cell, known: Cell) -> sympy.Basic:
    """The region's inequalities, without those that follow from the others."""
    needed = set(region - known)
    for row in sorted(needed, key=lambda row: (sympy.default_sort_key(row.amount), row.strict)):
        if Cell((needed - {row}) | known).implies(row):
            needed.remove(row)
    return sympy.And(
        *[_written(row, row.negated()._replace(strict=False) in needed) for row in needed]
    )


def _written(row: Inequality, is_equation: bool) -> sympy.Basic:
    sign = "==" if is_equation else row.claim[1]
    constant, varying = row.amount.as_coeff_Add()
    return sympy.Rel(varying, -constant, sign).canonical


def quotient(top: sympy.Expr, bottom: sympy.Expr, known: Cell, splitter: Splitter) -> sympy.Expr:
    """top/bottom where either may be piecewise, for the parameters at which bottom is not 0."""
    forms = list(splitter.forms(sympy.Tuple(top, bottom), known))
    values = {cell: a if a == 0 else tidy(a / b) for cell, (a, b) in forms if b != 0}
    if len(formulas := set(values.values())) == 1:
        return formulas.pop()
    domain = narrowed_to(known, values)
    holes = (domain.including(cell) for cell, _ in forms if cell not in values)
    values.update((hole, sympy.nan) for hole in holes if hole is not None and not hole.is_empty())
    return assembled(values, domain, splitter)
