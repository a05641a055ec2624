"""Where some unknowns may lie: conditions made linear, and the interval that each one has."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sympy

from probkit.errors import UnsupportedError
from probkit.numbers.messages import named
from probkit.symbolic.cells import Cell, Claim, Inequality, inequality, threshold
from probkit.symbolic.inequalities import solved
from probkit.symbolic.signs import Signs
from probkit.symbolic.terms import linear_form

_MAX_CASES = 200
ALLOWED = {">": {1}, ">=": {0, 1}, "==": {0}}


def claims_of(conditions: Iterable[sympy.Basic]) -> list[Claim]:
    """The inequalities among the conditions, each as an amount and its relation to 0."""
    found: list[Claim] = []
    for part in (p for condition in conditions for p in sympy.And.make_args(condition)):
        if isinstance(part, sympy.Gt | sympy.Lt | sympy.Ge | sympy.Le):
            # x >= max(a, b) is a bound by each.
            highs = part.gts.args if isinstance(part.gts, sympy.Min) else [part.gts]
            lows = part.lts.args if isinstance(part.lts, sympy.Max) else [part.lts]
            found += [(a - b, ">" if part.rel_op in "<>" else ">=") for a in highs for b in lows]
        elif not isinstance(part, sympy.Eq | sympy.Ne) and part is not sympy.true:
            raise UnsupportedError(f"there is no exact method for a range in which {named(part)}")
    return found


def assumed_of(symbol: sympy.Symbol) -> list[Claim]:
    """What the symbol's own assumptions say of its sign."""
    if symbol.is_Symbol and symbol.is_nonnegative:
        return [(symbol, ">" if symbol.is_positive else ">=")]
    if symbol.is_Symbol and symbol.is_nonpositive:
        return [(-symbol, ">" if symbol.is_negative else ">=")]
    return []


def is_linear(amount: sympy.Expr, unknowns: Sequence[sympy.Symbol]) -> bool:
    """Is it a rational multiple of each unknown, plus a part that is free of them?"""
    form = linear_form(amount, unknowns)
    return form is not None and all(slope.is_Rational for slope in form[1].values())


def cases(claims: Iterable[Claim], unknowns: Sequence[sympy.Symbol], signs: Signs) -> list[Cell]:
    """The region where all the claims hold, as cells that bound the unknowns linearly."""
    cells = [signs.cell]
    for claim in sorted(claims, key=lambda claim: not is_linear(claim[0], unknowns)):
        split = (_cut(claim, unknowns, signs.within(cell)) for cell in cells)
        cells = [cell for parts in split for cell in parts]
        if len(cells) > _MAX_CASES:
            raise UnsupportedError("the parameters' range has too many pieces: restrict them")
    return [cell for cell in cells if not cell.is_empty()]


def _cut(claim: Claim, unknowns: Sequence[sympy.Symbol], signs: Signs) -> list[Cell]:
    amount, relation = claim
    if is_linear(amount, unknowns):
        return [cell for cell in [signs.cell.where([claim])] if cell is not None]
    if signs.possible(amount) <= ALLOWED[relation]:
        return [signs.cell]
    for place, t in enumerate(unknowns):
        if amount.has(t):
            options = solved(amount, relation, t)
            # A bound on t that is not linear in the others is left to the final check.
            later = unknowns[place + 1 :]
            kept = (
                [c for c in option if not c[0].has(t) or is_linear(c[0], unknowns)]
                for option in options
            )
            return [cell for option in kept for cell in cases(option, later or [t], signs)]
    return []


def hull(cells: Sequence[Cell]) -> Cell:
    """One cell that contains them all: the bounds that every one of them obeys."""
    if len(cells) == 1:
        return cells[0]
    rows = {r._replace(strict=s) for cell in cells for r in cell for s in (r.strict, False)}
    return Cell().including(r for r in rows if all(cell.implies(r) for cell in cells)) or Cell()


def fills(cells: Sequence[Cell], whole: Cell) -> bool:
    """Do the cells leave no gap in their hull?"""
    gaps = [whole]
    for cell in cells:
        outside = (gap.including([row.negated()]) for gap in gaps for row in cell)
        gaps = list({gap for gap in outside if gap is not None and not gap.is_empty()})
        if len(gaps) > _MAX_CASES:
            return False
    return not gaps


def without_echoes(
    cells: list[Cell], unknowns: Sequence[sympy.Symbol], formula: sympy.Expr
) -> list[Cell]:
    """Less the flat cells that add no new distribution: where p is 0, p × q >= 0 allows any q."""
    solid = [cell for cell in cells if not cell.is_empty(frozenset(unknowns))]
    if not solid or len(solid) == len(cells):
        return cells
    bounds = hull(solid)

    def is_new(cell: Cell) -> bool:
        ends = {t: ends_of(t, cell) for t in unknowns}
        rest = formula.xreplace({t: low.value for t, (low, high) in ends.items() if low == high})
        broken = [row for row in bounds if not cell.implies(row)]
        pinned = [t for t, (low, high) in ends.items() if low == high]
        return any(
            row.involves(t) and (t in pinned or rest.has(t)) for row in broken for t in unknowns
        )

    return solid + [cell for cell in cells if cell not in solid and is_new(cell)]


def real_where(amount: sympy.Expr) -> list[Claim]:
    """What the roots and logs in an amount need."""
    roots = (p for p in amount.atoms(sympy.Pow) if p.exp.is_Rational and not p.exp.is_Integer)
    found: list[Claim] = [(root.base, ">=") for root in sympy.ordered(roots)]
    return found + [(log.args[0], ">") for log in sympy.ordered(amount.atoms(sympy.log))]


class End(NamedTuple):
    value: sympy.Expr
    closed: bool


class Ends(NamedTuple):
    low: End
    high: End

    def sides(self) -> tuple[tuple[int, End], tuple[int, End]]:
        """Each end, with the direction that leads inwards from it."""
        return (1, self.low), (-1, self.high)


def _bounds(cell: Cell, t: sympy.Symbol, side: int) -> list[Inequality]:
    rows = (row for row in cell if (row.slope(t) or 0) * side > 0)
    return sorted(rows, key=lambda row: (not row.strict, sympy.default_sort_key(row.amount)))


def ends_of(t: sympy.Symbol, cell: Cell) -> Ends:
    """The values of t in the cell, in terms of the other symbols."""
    ends = []
    for side, pick in ((1, sympy.Max), (-1, sympy.Min)):
        rows = _bounds(cell, t, side)
        for row in list(rows):
            if len(rows) > 1 and Cell(cell - {row}).implies(row._replace(strict=False)):
                rows.remove(row)
                cell = Cell(cell - {row})
        levels = [threshold(row, t) for row in rows] or [-side * sympy.oo]
        ends.append(End(pick(*levels), not all(row.strict for row in rows)))
    return Ends(*ends)


def projection(t: sympy.Symbol, cell: Cell) -> Cell:
    """The values of the other symbols for which the cell has some t."""
    gaps = [
        inequality(threshold(high, t) - threshold(low, t), low.strict or high.strict)
        for low in _bounds(cell, t, 1)
        for high in _bounds(cell, t, -1)
    ]
    rest = Cell(row for row in cell if not row.involves(t))
    return rest.including(gaps) or rest
