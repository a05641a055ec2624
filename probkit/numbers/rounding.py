"""Floors, ceilings and remainders. sympy rounds constants by a few digits, and can miss by 1."""

from __future__ import annotations

from probkit.numbers.comparison import compare
from probkit.numbers.decimals import units
from probkit.numbers.lazy import sympy


def _is_irrational(value: sympy.Expr) -> bool:
    """Is it a constant, written with more than digits, that may be real and finite?"""
    unreal = value.has(sympy.I, sympy.nan, sympy.zoo) or value in (sympy.oo, -sympy.oo)
    return not (value.is_Rational or value.free_symbols or unreal)


def _rounded(value: sympy.Expr, function: type[sympy.Expr], way: int) -> sympy.Expr:
    terms = sympy.Add.make_args(value)
    whole = sympy.Add(*[term for term in terms if term.free_symbols and term.is_integer])
    if not _is_irrational(rest := way * (value - whole)):
        return function(value)
    if compare(rest, 0) >= 0:
        return whole + way * units(rest, 0)
    above = -units(-rest, 0)
    return whole + way * (above - (compare(rest, above) < 0))


def floor(value: sympy.Expr) -> sympy.Expr:
    """The greatest whole number that is at most the value.

    >>> floor(5 / (1 + sympy.exp(-25))), floor(-sympy.log(4) / sympy.log(2))
    (4, -2)
    """
    return _rounded(value, sympy.floor, 1)


def ceiling(value: sympy.Expr) -> sympy.Expr:
    return _rounded(value, sympy.ceiling, -1)


def remainder(top: sympy.Expr, bottom: sympy.Expr) -> sympy.Expr:
    if _is_irrational(top / bottom) or _is_irrational(bottom):
        return top - bottom * floor(top / bottom)
    # sympy 1.14 gets the remainder of a multiple of a remainder wrong.
    return sympy.Mod(top.replace(sympy.Mod, lambda p, q: p - q * sympy.floor(p / q)), bottom)


def first_whole(bound: sympy.Expr, side: int, strict: bool) -> sympy.Expr:
    """The nearest whole number above the bound (side 1) or below it, or at it unless strict."""
    inward, outward = (ceiling, floor)[::side]
    return outward(bound) + side if strict else inward(bound)
