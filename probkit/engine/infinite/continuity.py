"""A value that is given, compared with the values beside it. This only ever refuses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import islice
from operator import add, truediv

import sympy

from probkit.budget import steps_left, within
from probkit.engine.infinite.latents import Latents
from probkit.engine.infinite.mixtures import Mixture, Row
from probkit.errors import LimitError, UndefinedError, UnsupportedError
from probkit.numbers.comparison import compare, sample_points
from probkit.numbers.large import substituted
from probkit.symbolic.cases import KINKS
from probkit.symbolic.singularities import is_finite
from probkit.symbolic.terms import linear_form

_SHIFT = sympy.Rational(1, 10**12)
_TOLERANCE = sympy.Rational(1, 10**4)


def require_continuous(rows: list[Row], latents: Latents) -> None:
    """Whatever its kind, the value must weigh the cases as the values just beside it do."""
    for place in range(max((len(row.zeros) for row in rows), default=0)):
        own = [row for row in rows if place < len(row.zeros)]
        zeros = [row.zeros[place] for row in own]
        if all(_is_any_value(zero, latents) for zero in zeros):
            continue
        is_curved = any(z.has(*KINKS) or _is_curved(z, latents) for z in zeros)
        has_cases = len(own) > 1 or latents.has_counts(zeros)
        doubts = (_is_cut(row, latents) or _is_joint(row.zeros[place], latents) for row in own)
        if not is_curved and not (has_cases and any(doubts)):
            continue
        if all(_is_blurred(row, latents) for row in own):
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


def _is_blurred(row: Row, latents: Latents) -> bool:
    """Is a Gaussian added to each amount, on which nothing else depends? Then all is smooth."""
    laws = latents.laws_behind([row.weight, *row.conditions, *row.zeros])
    parameters = [symbol for law, _ in laws for symbol in law.free_symbols]
    used = latents.among([row.weight, *row.conditions, *parameters])
    times_seen = Counter(x for zero in row.zeros for x in latents.among(zero))

    def is_noise(x: sympy.Symbol, zero: sympy.Expr) -> bool:
        law, point = latents.laws[x]
        form = law.gaussian_form() if point == x and x not in used and times_seen[x] == 1 else None
        is_steady = form and not latents.among([*form[1][0]]) and x not in latents.curved_in([zero])
        return bool(is_steady and zero.diff(x).is_nonzero)

    return all(any(is_noise(x, zero) for x in latents.reals_among(zero)) for zero in row.zeros)


def _is_joint(zero: sympy.Expr, latents: Latents) -> bool:
    """Does it rest on several continuous variables? Their density may be infinite at a corner."""
    return len(latents.reals_among([point for _, point in latents.laws_behind([zero])])) > 1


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

        masses = (Mixture([*map(moved, own)], latents).mass() for own in cases.values())
        return sympy.Tuple(*map(truediv, masses, chances))

    # Each is taken given its case, so that a rare case counts as much as any.
    unseen = ([row._replace(zeros=()) for row in own] for own in cases.values())
    chances = [Mixture(own, latents).mass() or 1 for own in unseen]
    found = sympy.Tuple(*[densities(side * _SHIFT) for side in (0, -1, 1)])
    amounts = enumerate(zeros[place] for zeros in cases)
    doubtful = [i for i, z in amounts if _is_curved(z, latents) or _is_joint(z, latents)]
    known = sympy.And(*latents.known, *[~case for case in latents.excluded])
    allowed = sympy.Piecewise((1, known), (sympy.nan, True))
    points = islice(sample_points(found.free_symbols | known.free_symbols), 12)
    values = (substituted(found, point) for point in points if substituted(allowed, point) == 1)
    for here, left, right in filter(is_finite, dict.fromkeys(values)):
        both = list(map(add, left, right))
        if not any(_are_close(here, near) for near in (right, left, both, [x / 2 for x in both])):
            return False
        # At an end a density has its value from inside, which a root need not show: U² + V² = 0.
        inside = {i: both[i] for i in doubtful if here[i] == 0}
        if not _are_close(here, [inside.get(i, own) for i, own in enumerate(here)]):
            return False
    return True


def _are_close(here: Sequence[sympy.Expr], near: Sequence[sympy.Expr]) -> bool:
    whole = sympy.Add(*here) or 1
    pairs = ((a - b, _TOLERANCE * (a or whole)) for a, b in zip(here, near, strict=True))
    return all(compare(side * gap, room) <= 0 for gap, room in pairs for side in (1, -1))
