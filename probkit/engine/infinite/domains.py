"""Where a formula has no real value."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy

from probkit.engine.gaps import Gap, Truth, all_true, any_true, negation, with_gaps
from probkit.engine.relations import AND, OR, related
from probkit.errors import UndefinedError, UnsupportedError
from probkit.numbers.comparison import is_zero
from probkit.numbers.lazy import has_symbols
from probkit.symbolic.cases import KINKS


def _gap(where: Truth, what: str) -> list[Gap]:
    message = f"with positive probability the variable {what}: rule that out with given="
    return [] if where is False else [Gap(where, UndefinedError(message))]


def _is_random(value: sympy.Basic) -> bool:
    """A root of the user's own symbols just marks values that they are not allowed to have."""
    return any(symbol.is_Dummy for symbol in value.free_symbols)


def _factors(value: sympy.Expr) -> list[sympy.Expr]:
    """Those that may be 0."""
    bases = (factor.as_base_exp()[0] for factor in sympy.Mul.make_args(value))
    never = sympy.gamma | sympy.factorial
    return [b for b in bases if has_symbols(b) and not b.is_nonzero and not isinstance(b, never)]


def _below(value: sympy.Expr, least: int) -> Truth:
    return not (value - least).is_nonnegative and related("<", value, least)


def _zero(value: sympy.Expr) -> Truth:
    return any_true(*[related("==", base, 0) for base in _factors(value) if _is_random(base)])


def gaps_of_power(base: sympy.Expr, exponent: sympy.Expr) -> list[Gap]:
    zeros = (
        [related("==", factor, 0) for factor in _factors(base)]
        if has_symbols(base)
        else [is_zero(base)]
    )
    negative = _below(exponent, 0)
    gaps = [gap for zero in zeros for gap in _gap(all_true(zero, negative), "divides by 0")]
    if not _is_random(base) and (has_symbols(base) or not _is_random(exponent)):
        return gaps
    if exponent.is_integer:
        return gaps
    roots = _gap(_below(base, 0), "takes a root of a negative number")
    moves = any(x.is_Dummy and not x.is_integer for x in exponent.free_symbols)
    if exponent.is_integer is False or exponent.is_number or (moves and not exponent.has(*KINKS)):
        return gaps + roots
    doubt = UnsupportedError(
        "a power of a negative number needs an exponent that is plainly whole: write N // 2 for "
        "N / 2, and declare symbols integer=True"
    )
    return gaps + [Gap(root.where, doubt) for root in roots]


def _outside(x: sympy.Expr) -> Truth:
    return any_true(_below(x, -1), _below(-x, -1))


def _beyond_one(x: sympy.Expr) -> Truth:
    return any_true(_outside(x), _zero(x - 1), _zero(x + 1))


def _at_pole(x: sympy.Expr, first: sympy.Expr) -> Truth:
    """Is x/π - first whole? That has probability 0 if x moves with a continuous variable."""
    if any(s.is_Dummy and not s.is_integer for s in x.free_symbols) and not x.has(*KINKS):
        return False
    if x.is_rational:
        return first == 0 and _zero(x)
    return related("==", sympy.Mod(x / sympy.pi - first, 1), 0)


def _at_gamma_pole(x: sympy.Expr) -> Truth:
    return bool(x.is_integer) and _below(x, 1)


_EXCLUDED: dict[type, Callable[[sympy.Expr], Truth]] = {
    sympy.log: lambda x: any_true(_below(x, 0), _zero(x)),
    sympy.asin: _outside,
    sympy.acos: _outside,
    sympy.acosh: lambda x: _below(x, 1),
    sympy.atanh: _beyond_one,
    sympy.erfinv: _beyond_one,
    **dict.fromkeys([sympy.tan, sympy.sec], lambda x: _at_pole(x, sympy.S.Half)),
    **dict.fromkeys([sympy.cot, sympy.csc], lambda x: _at_pole(x, sympy.S.Zero)),
    **dict.fromkeys([sympy.coth, sympy.csch, sympy.acsch, sympy.Ei], _zero),
    **dict.fromkeys([sympy.asec, sympy.acsc], lambda x: negation(_beyond_one(x))),
    **dict.fromkeys([sympy.Ci, sympy.loggamma], lambda x: any_true(_below(x, 0), _zero(x))),
    sympy.gamma: _at_gamma_pole,
    sympy.factorial: lambda x: _at_gamma_pole(x + 1),
    sympy.acoth: lambda x: negation(_outside(x)),
    sympy.asech: lambda x: any_true(_below(x, 0), _zero(x), _below(-x, -1)),
    sympy.erfcinv: lambda x: any_true(_outside(x - 1), _zero(x), _zero(x - 2)),
    sympy.LambertW: lambda x: _below(x * sympy.E, -1),
}


def gaps_of(value: Any) -> list[Gap]:
    """The gaps of every part of a formula, each where that part is used."""
    if isinstance(value, tuple | list):
        return [gap for part in value for gap in gaps_of(part)]
    if not has_symbols(value) or value.is_Atom:
        return []
    if isinstance(value, sympy.Piecewise):
        return _gaps_of_pieces(value)
    if isinstance(value, sympy.And | sympy.Or):
        connective = AND if isinstance(value, sympy.And) else OR
        return connective.inherited([with_gaps(part, gaps_of(part)) for part in value.args])[1]
    gaps = gaps_of(value.args)
    if value.is_Pow:
        gaps += gaps_of_power(*value.args)
    elif isinstance(value, sympy.Mod):
        gaps += gaps_of_power(value.args[1], sympy.S.NegativeOne)
    elif isinstance(value, sympy.binomial) and _is_random(value) and value.args[1].is_integer:
        where = all_true(*[_below(part, 0) for part in value.args])  # conventions differ there
        gaps += _gap(where, "takes a binomial coefficient of two negative numbers")
    elif type(value) in _EXCLUDED and _is_random(value):
        where = _EXCLUDED[type(value)](value.args[0])
        gaps += _gap(where, f"takes {type(value).__name__} of a number that has none")
    return gaps


def _gaps_of_pieces(value: sympy.Piecewise) -> list[Gap]:
    gaps: list[Gap] = []
    reached: Truth = True
    for piece, condition in value.args:
        used = all_true(reached, condition)
        gaps += [Gap(all_true(reached, where), error) for where, error in gaps_of(condition)]
        gaps += [Gap(all_true(used, where), error) for where, error in gaps_of(piece)]
        if piece.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
            gaps += _gap(used, "is not a finite number")
        reached = all_true(reached, negation(condition))
    return gaps + _gap(reached, "meets none of the conditions of its Piecewise")
