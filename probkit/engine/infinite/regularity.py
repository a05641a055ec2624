"""Corners, seams and flat points: the values at which roots are known to miscount a density."""

from __future__ import annotations

from collections.abc import Callable

import sympy

from probkit.engine.gaps import Truth, all_true, any_true, negation
from probkit.engine.infinite.derived import DerivedDensity
from probkit.engine.infinite.latents import Latents
from probkit.engine.infinite.mixtures import Mixture, Row
from probkit.engine.relations import related
from probkit.errors import UnsupportedError
from probkit.symbolic.cases import KINKS, corners
from probkit.symbolic.cells import Cell
from probkit.symbolic.critical_values import far_values, flat_values
from probkit.symbolic.singularities import where_used
from probkit.symbolic.terms import linear_form

_IRREGULAR = (
    "the variable that is given is flat at that value, or only tends to it: give a value beside it"
)


def may_vanish(mass: sympy.Expr) -> bool:
    return isinstance(mass, sympy.Piecewise) and any(piece == 0 for piece, _ in mass.args)


def require_regular(rows: list[Row], latents: Latents) -> None:
    """Refuse a value of a kind that is known to count wrongly, or exclude it if it is a symbol."""
    _require_no_corner(rows, latents)
    _require_no_seam(rows, latents)
    _require_not_flat(rows, latents)


def _corners(zero: sympy.Expr, latents: Latents) -> list[sympy.Expr]:
    """Its own, and the curved ones of a derived density, where neither piece may hold."""
    found = [amount for kink in zero.atoms(*KINKS) for amount in corners(kink)]
    for x in latents.reals_among(zero):
        if isinstance(model := latents.laws[x][0], DerivedDensity):
            breaks = (c for part in model.formula(x).atoms(sympy.Piecewise) for c in corners(part))
            found += [amount for amount in breaks if linear_form(amount, [x]) is None]
    return found


def _require_no_corner(rows: list[Row], latents: Latents) -> None:
    """Where two branches of a function meet, a root may count once or twice, part by part."""
    zeros = [zero for row in rows for zero in row.zeros]
    if not any(_corners(zero, latents) for zero in set(zeros)):
        return
    alone = len(rows) == 1 and not latents.has_counts(zeros)
    varying = (zero.as_independent(*latents.among(zero), as_Add=True)[1] for zero in zeros)
    if alone and all(
        isinstance(part, sympy.Abs) and len(part.atoms(*KINKS)) == 1 for part in varying
    ):
        return  # all the weight is at the corner or none is, so how it counts cancels

    def at_corner(row: Row) -> Row:
        meetings = [amount for zero in row.zeros for amount in _corners(zero, latents)]
        smooth = [related("==", amount, 0) for amount in meetings if latents.reals_among(amount)]
        return row._replace(conditions=(*row.conditions, any_true(*smooth)))

    mass = Mixture(rows, latents).integral(at_corner)
    if mass != 0 and not may_vanish(mass):
        raise UnsupportedError(
            "the value that is given lies at a corner of the variable, where its density has no "
            "one value: give a smooth variable, as X == 0 for abs(X) == 0"
        )
    if mass != 0:
        latents.excluded.update(dict.fromkeys(where_used(mass, lambda piece: piece != 0)))


def _require_not_flat(rows: list[Row], latents: Latents) -> None:
    """1/X and X² + Y² have densities at 0 that no root shows, and another case would take all."""
    zeros = list(dict.fromkeys(zero for row in rows for zero in row.zeros))
    forms = [form for zero in zeros for _, form in latents.splitter().forms(zero, Cell())]
    has_cases = len(rows) > 1 or len(forms) > len(zeros) or latents.has_counts(zeros)
    for zero in dict.fromkeys(forms):
        if not (reals := latents.reals_among(zero)) or zero.has(*KINKS):
            continue
        box = {x: latents.range_of(x) for x in sympy.ordered(reals)}
        # In one variable a flat point is a root, unless a symbol moves it.
        flat = (v for v in flat_values(zero, box) if len(box) > 1 or v.free_symbols)
        for value in (*far_values(zero, box), *(flat if has_cases else ())):
            where = related("==", value, 0)
            chance = Mixture([Row((), sympy.S.One, (sympy.S(where),))], latents).mass()
            if chance != 0 and not may_vanish(chance):
                raise UnsupportedError(_IRREGULAR)
            for case in where_used(chance, lambda piece: piece != 0) if chance != 0 else ():
                latents.excluded[case] = None


def _require_no_seam(rows: list[Row], latents: Latents) -> None:
    """Where one piece of a variable ends and the next begins, the two would count double."""
    ends = {zero: list(latents.ends(zero, jumps=True)) for row in rows for zero in row.zeros}
    curved = any(latents.among(slope) for own in ends.values() for _, slope in own)
    amounts = [*ends, *[amount for own in ends.values() for amount, _ in own]]
    if not any(ends.values()) or not (len(rows) > 1 or curved or latents.has_counts(amounts)):
        return

    def at_end(row: Row, sides: list[int]) -> Truth:
        own = (end for zero in row.zeros for end in ends[zero])
        return any_true(
            *[
                all_true(related("==", amount, 0), related(">", side * slope, 0))
                for amount, slope in own
                for side in sides
            ]
        )

    parts: list[Callable[[Row], Truth]] = [
        lambda row: at_end(row, [-1]),
        lambda row: at_end(row, [1]),
        lambda row: negation(at_end(row, [-1, 1])),
    ]
    product = sympy.S.One
    for holds in parts:
        narrowed = [(row, sympy.sympify(holds(row))) for row in rows]
        kept = [r._replace(conditions=(*r.conditions, c)) for r, c in narrowed if c != sympy.false]
        product = latents.expect(product * Mixture(kept, latents).mass())
        if product == 0:
            return
    if not may_vanish(product):
        raise UnsupportedError(
            "the value that is given lies where two pieces of the variable meet, and its density "
            "has no one value there: give a value beside it"
        )
    latents.excluded[sympy.Ne(product, 0)] = None
