"""Formulas that have no value somewhere, and their extensions to every point.

Where a condition has no value, neither it nor its negation holds. So one that cuts a region must
be extended first, or the points at which it is not needed would be lost.
"""

from __future__ import annotations

from collections.abc import Collection

import sympy

from probkit.symbolic.cells import symbols_of
from probkit.symbolic.terms import is_thin

_TOTAL = (
    *(sympy.exp, sympy.sin, sympy.cos, sympy.atan, sympy.erf, sympy.erfc, sympy.tanh),
    *(sympy.Abs, sympy.sign, sympy.Heaviside, sympy.floor, sympy.ceiling, sympy.Piecewise),
)


def partial_parts(value: sympy.Basic) -> set[sympy.Expr]:
    """The powers and functions in it that may have no value."""
    powers = (p for p in value.atoms(sympy.Pow) if not (p.exp.is_Integer and p.exp > 0))
    functions = (f for f in value.atoms(sympy.Function) if not isinstance(f, _TOTAL))
    return {part for part in (*powers, *functions) if symbols_of(part) and not part.is_real}


def extended(value: sympy.Basic, reals: Collection[sympy.Symbol]) -> sympy.Basic:
    """With 1 for each power, logarithm and remainder where it has no value."""
    if value.is_Atom or not partial_parts(value):
        return value
    first, *rest = parts = [extended(part, reals) for part in value.args]
    if isinstance(value, sympy.log):
        where = first > 0
    elif value.is_Pow and not value.exp.is_integer:
        where = first > 0 if value.exp.is_negative else first >= 0
    elif isinstance(value, sympy.Mod) or (value.is_Pow and value.exp.is_negative):
        divisor = first if value.is_Pow else rest[0]
        where = is_thin(divisor, reals) or sympy.Ne(divisor, 0)
    else:
        where = True
    return (
        sympy.Piecewise((value.func(*parts), where), (1, True))
        if where is not True
        else value.func(*parts)
    )


def is_extensible(value: sympy.Basic, reals: Collection[sympy.Symbol]) -> bool:
    """Has its extension a value at almost every point?"""
    others = (
        p for p in partial_parts(value) if not isinstance(p, sympy.Pow | sympy.log | sympy.Mod)
    )
    return all(isinstance(p, sympy.tan | sympy.cot) and symbols_of(p) <= {*reals} for p in others)
