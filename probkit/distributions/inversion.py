"""Quantiles and modes of a density that has no formula for them."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import sympy

from probkit.budget import steps_left, within
from probkit.distributions.finite import exactly_ordered
from probkit.distributions.pieces import pieces_of
from probkit.errors import LimitError, UndefinedError, UnsupportedError
from probkit.numbers.algebra import differentiated
from probkit.numbers.comparison import compare, provably_zero
from probkit.numbers.large import substituted
from probkit.numbers.normal_forms import tidy
from probkit.numbers.roots import Root, sign_at
from probkit.numbers.rounding import floor
from probkit.symbolic.cells import cell_of
from probkit.symbolic.integrate.assumptions import renaming
from probkit.symbolic.limits import limit
from probkit.symbolic.positivity import inner_point, stationary_points
from probkit.symbolic.roots import (
    closed_roots,
    sign_chart,
    strictly_between,
)
from probkit.symbolic.signs import Signs
from probkit.symbolic.singularities import is_smooth

if TYPE_CHECKING:
    from probkit.distributions.density import Density


def inverse(density: Density, q: sympy.Expr) -> sympy.Expr:
    """The x at which the cdf reaches q: in closed form if there is one, else as a `Root`."""
    if density.free_symbols or q.free_symbols:
        return _formula_for(density, q)
    x = sympy.Dummy("x", real=True)
    for low, high, form in pieces_of(density._area(x), x, *density.bounds):
        if not high.is_infinite and (side := compare(density.cdf(high), q)) <= 0:
            if side == 0:
                return high
            continue
        with suppress(LimitError, UnsupportedError):
            signs = Signs(cell_of([x > low, x < high]))
            found = within(steps_left() // 3, partial(closed_roots, form - q, x, signs))
            if inside := strictly_between(set(found), low, high):
                return tidy(inside[0])
        return _bracketed(sympy.Lambda(x, form - q), low, high)
    raise AssertionError("the cdf reaches 1")


def _formula_for(density: Density, q: sympy.Expr) -> sympy.Expr:
    """The cdf reaches q somewhere, so a formula that has no rival is that point."""
    x = density.point()
    area, found = density._area(x), []
    known = cell_of([*density.conditions(), density.region(x), q > 0, q < 1])
    with suppress(UnsupportedError):
        if is_smooth(area, x, known) and not area.has(sympy.sin, sympy.cos):
            found = closed_roots(area - q, x, Signs(known))
    if len(found) != 1:
        raise UnsupportedError(f"the quantiles of {density!r} need values for the symbols")
    names = renaming(found[0], [], [], [], density.conditions())
    return tidy(found[0].xreplace(names)).xreplace({new: old for old, new in names.items()})


def _bracketed(rising: sympy.Lambda, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    """The root of a rising function, between two rationals that lie strictly within the bounds.

    Unlike a chart of signs, this needs no bound on a tail, and so reaches any quantile.
    """
    ends = []
    for wanted, end, other in ((-1, low, high), (1, high, low)):
        anchor = sympy.S.Zero if other.is_infinite else other
        for step in range(1, 2000):
            near = (
                anchor + wanted * 2**step if end.is_infinite else end - wanted * sympy.S.Half**step
            )
            point = floor(near * 4**step) / 4**step
            if compare(point, low) > 0 < compare(high, point) and sign_at(rising, point) in (
                0,
                wanted,
            ):
                break
        if sign_at(rising, point) == 0:
            return point
        ends.append(point)
    return (
        sympy.S.Zero
        if ends[0] < 0 < ends[1] and sign_at(rising, sympy.S.Zero) == 0
        else Root(rising, *ends)
    )


def _turning_points(
    form: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr
) -> list[sympy.Expr] | None:
    """All of them, in closed form if they have one; None if some may have been missed."""
    inside = cell_of([x > low, x < high])
    if not is_smooth(form, x, inside):
        return None
    with suppress(UnsupportedError):
        return strictly_between(stationary_points(form, x, inside), low, high)
    with suppress(UnsupportedError):
        return sign_chart(differentiated(form, x), x, low, high).points
    return None


def modes_of(density: Density) -> tuple[sympy.Expr, ...]:
    """The highest of the stationary points and of the ends of the pieces."""
    if density.free_symbols:
        raise UnsupportedError(f"the modes of {density!r} need values for the symbols")
    x, heights, levels = sympy.Dummy("x", real=True), [], []
    for low, high, form in pieces_of(density.formula(x), x, *density.bounds):
        if form.has(x) and provably_zero(differentiated(form, x)):
            form = substituted(form, {x: inner_point(x, low, high)})
        if (inner := _turning_points(form, x, low, high)) is None:
            raise UnsupportedError(f"{density!r} has no exact method for its modes")
        levels += [form] * (not form.has(x))
        for point in [low, *inner, high]:
            if not point.is_infinite:
                height = substituted(form, {x: point})
                if height.has(sympy.nan, sympy.zoo):
                    height = limit(form, x, point, 1 if point == low else -1)
                heights.append((point, height))
    unbounded = [point for point, height in heights if height == sympy.oo]
    if unbounded:
        return tuple(dict.fromkeys(unbounded))
    best = max((height for _, height in heights), key=exactly_ordered)
    if any(compare(level, best) == 0 for level in levels):
        raise UndefinedError(f"every point of a whole interval is a mode of {density!r}")
    return tuple(dict.fromkeys(point for point, height in heights if compare(height, best) == 0))
