"""The values that a function takes where it is flat, or tends to far away.

Its roots at such a value are single points or lie at infinity, so they do not show its density.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import product
from math import prod

import sympy

from probkit.budget import spend
from probkit.errors import UndefinedError, UnsupportedError
from probkit.numbers.algebra import differentiated, factored, size
from probkit.numbers.comparison import provably_zero, sign
from probkit.numbers.large import substituted
from probkit.symbolic.limits import limit
from probkit.symbolic.singularities import Point, is_finite, roots
from probkit.symbolic.terms import linear_form

Box = Mapping[sympy.Symbol, tuple[sympy.Expr, sympy.Expr]]
_WITH_POLES = (sympy.tan, sympy.cot, sympy.sec, sympy.csc, sympy.log)


def far_values(function: sympy.Expr, box: Box) -> Iterator[sympy.Expr]:
    """Its finite limits as a variable, or a part with a pole, grows, if the rest drops out."""
    u, powers = sympy.Dummy(real=True), (p for p in function.atoms(sympy.Pow) if p.exp.is_negative)
    steep = (p for p in (*powers, *function.atoms(*_WITH_POLES)) if p.has(*box))
    ways = [(function, x, end) for x, ends in box.items() for end in ends if end.is_infinite]
    ways += [(function.xreplace({p: u}), u, side * sympy.oo) for p in steep for side in (1, -1)]
    for form, x, end in ways:
        with suppress(UnsupportedError, UndefinedError):
            if not form.is_polynomial(x):
                far = limit(form, x, end, -sympy.sign(end), is_generic=True)
                yield from [far] * (is_finite(far) and not far.has(*box))


def flat_values(function: sympy.Expr, box: Box) -> Iterator[sympy.Expr]:
    """Its values at the points of the box where every slope is found to be 0."""
    slopes = [differentiated(function, x) for x in box]
    if any(slope.is_nonzero for slope in slopes):
        return
    for point in _candidates(slopes, list(box)):
        gaps = (gap for x, (low, high) in box.items() for gap in (point[x] - low, high - point[x]))
        is_flat = all(provably_zero(substituted(slope, point)) for slope in slopes)
        if is_flat and all(not gap.is_number or sign(gap) != -1 for gap in gaps):
            value = sympy.expand_mul(substituted(function, point))
            yield from [value] * (is_finite(value) and not value.has(*box))


def _candidates(slopes: list[sympy.Expr], symbols: list[sympy.Symbol]) -> Iterator[Point]:
    """The solutions of linear slopes. Otherwise, the roots of their factors in one variable."""
    steps = 200 * size(sympy.Tuple(*slopes))
    spend(steps * len(symbols), "finding where it is flat", "give a simpler variable")
    if all(linear_form(slope, symbols) for slope in slopes):
        for values in sympy.linsolve(slopes, symbols):
            yield dict(zip(symbols, values, strict=True))
        return
    found: dict[sympy.Symbol, set[sympy.Expr]] = {x: set() for x in symbols}
    for factor in {f for slope in slopes for f in sympy.Mul.make_args(factored(slope))}:
        if len(own := factor.free_symbols & found.keys()) == 1:
            with suppress(UnsupportedError):
                x = own.pop()
                found[x].update(root for _, root in roots(factor, x) if root is not None)
    spend(steps * prod(map(len, found.values())), "finding where it is flat", "use fewer variables")
    for values in product(*found.values()):
        yield dict(zip(symbols, values, strict=True))
