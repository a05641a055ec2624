"""A value may be given only where the density of each case has one value."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from operator import add

import sympy

from probkit.budget import steps_left, within
from probkit.engine.gaps import Truth, all_true, any_true, negation
from probkit.engine.infinite.derived import DerivedDensity
from probkit.engine.infinite.latents import Latents
from probkit.engine.infinite.mixtures import Mixture, Row
from probkit.engine.relations import related
from probkit.errors import LimitError, UndefinedError, UnsupportedError
from probkit.numbers.comparison import compare, sample_points
from probkit.numbers.large import substituted
from probkit.symbolic.cases import KINKS, corners
from probkit.symbolic.cells import Cell
from probkit.symbolic.critical_values import far_values, flat_values
from probkit.symbolic.singularities import is_finite, where_used
from probkit.symbolic.terms import linear_form

_IRREGULAR = (
    "the variable that is given is flat at that value, or only tends to it: give a value beside it"
)
_SHIFT = sympy.Rational(1, 10**12)
_TOLERANCE = sympy.Rational(1, 10**4)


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
    if alone and all(isinstance(zero, sympy.Abs) for zero in zeros):
        return  # all the weight is at the corner, so how it counts cancels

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


def require_continuous(rows: list[Row], latents: Latents) -> None:
    """Whatever its kind, the value must weigh the cases as the values just beside it do."""
    for place in range(max((len(row.zeros) for row in rows), default=0)):
        own = [row for row in rows if place < len(row.zeros)]
        zeros = [row.zeros[place] for row in own]
        if all(_is_any_value(zero, latents) for zero in zeros):
            continue
        is_curved = any(z.has(*KINKS) or _is_curved(z, latents) for z in zeros)
        has_cases = len(own) > 1 or latents.has_counts(zeros)
        if not is_curved and not (has_cases and any(_is_cut(row, latents) for row in own)):
            continue
        try:
            agrees = within(steps_left() // 2, partial(_agrees_beside, own, place, latents))
        except (LimitError, UndefinedError, UnsupportedError):
            if is_curved and has_cases:
                raise
            continue
        if not agrees:
            raise UnsupportedError(
                "the density of the variable that is given has no one value there, as it is flat, "
                "only tends to it, or has two pieces that meet: give a value beside it"
            )


def _is_any_value(zero: sympy.Expr, latents: Latents) -> bool:
    """Is the value that is given a symbol? Almost every value is regular."""
    terms = (term.as_coeff_Mul()[1] for term in sympy.Add.make_args(zero))
    return any(term.is_Symbol and not term.is_integer and not latents.among(term) for term in terms)


def _is_curved(zero: sympy.Expr, latents: Latents) -> bool:
    return not zero.has(*KINKS) and linear_form(zero, latents.reals_among(zero)) is None


def _is_cut(row: Row, latents: Latents) -> bool:
    """May the density of what is seen jump inside its support?"""
    seen = latents.reals_among(row.zeros)
    densities = (law.formula(point) for law, point in latents.laws_behind(seen))
    kinks = sympy.Tuple(row.weight, *densities).atoms(*KINKS)
    return not seen.isdisjoint(latents.among([*row.conditions, *kinks]))


def _agrees_beside(rows: list[Row], place: int, latents: Latents) -> bool:
    """Are the cases' densities those on one side of the value, or on both together?"""
    cases: dict[tuple[sympy.Expr, ...], list[Row]] = {}
    for row in rows:
        cases.setdefault(row.zeros, []).append(row)

    def densities(shift: sympy.Expr) -> sympy.Tuple:
        def moved(row: Row) -> Row:
            before, (zero, *after) = row.zeros[:place], row.zeros[place:]
            return row._replace(zeros=(*before, zero + shift, *after))

        return sympy.Tuple(*[Mixture([*map(moved, own)], latents).mass() for own in cases.values()])

    found = sympy.Tuple(*[densities(side * _SHIFT) for side in (0, -1, 1)])
    known = sympy.And(*latents.known, *[~case for case in latents.excluded])
    allowed = sympy.Piecewise((1, known), (sympy.nan, True))
    points = islice(sample_points(found.free_symbols | known.free_symbols), 12)
    values = (substituted(found, point) for point in points if substituted(allowed, point) == 1)
    for here, left, right in filter(is_finite, dict.fromkeys(values)):
        both = list(map(add, left, right))
        if not any(_are_close(here, near) for near in (right, left, both, [x / 2 for x in both])):
            return False
        # At an end a density has its value from inside, which a root need not show: U² + V² = 0.
        unseen = (i for i, zeros in enumerate(cases) if _is_curved(zeros[place], latents))
        inside = {i: both[i] for i in unseen if here[i] == 0}
        if not _are_close(here, [inside.get(i, own) for i, own in enumerate(here)]):
            return False
    return True


def _are_close(here: Sequence[sympy.Expr], near: Sequence[sympy.Expr]) -> bool:
    whole = sympy.Add(*here) or 1
    pairs = ((a - b, _TOLERANCE * (a or whole)) for a, b in zip(here, near, strict=True))
    return all(compare(side * gap, room) <= 0 for gap, room in pairs for side in (1, -1))
