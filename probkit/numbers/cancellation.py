"""Closed forms whose terms cancel, such as 1 - erf(30), made to give their true digits.

sympy gives up after about 100 digits have cancelled, and `float` then returns noise without a word.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import sympy
from flint import arb

from probkit.budget import bounded
from probkit.errors import LimitError, UnsupportedError
from probkit.numbers.algebra import attempt, size
from probkit.numbers.certified import Certified, as_float
from probkit.numbers.comparison import sign
from probkit.numbers.decimals import balls
from probkit.numbers.enclosure import ball, enclose
from probkit.numbers.large import Large
from probkit.numbers.polynomials import is_arithmetic, pay

_RIGHT_BITS = 36  # a float with this many is right to ten digits
_SYMPY_BITS = 340
_BELOW_ANY_FLOAT = arb(2) ** -1076


class Cancelling(Certified, sympy.UnevaluatedExpr):  # type: ignore[misc]  # sympy has no types
    """It prints as its closed form, and `doit()` gives that back."""

    def _ball_(self) -> arb:
        return ball(self.args[0])

    @bounded
    def _eval_evalf(self, bits: int) -> sympy.Float:
        sharp = (found for found in balls(self.args[0], bits) if found.rel_accuracy_bits() >= bits)
        return as_float(next(sharp), bits)

    def __float__(self) -> float:
        return 0.0 if abs(enclose(self, 1500)) < _BELOW_ANY_FLOAT else float(self.evalf(17))

    def _sign(self) -> int:
        with suppress(UnsupportedError, LimitError):
            return bounded(sign)(self.args[0]) or 0
        return 0


def _misleads(value: sympy.Expr) -> bool:
    """Would sympy's `float` be wrong? Its own digits are asked for only if many cancel."""
    if enclose(value, 64).rel_accuracy_bits() > _RIGHT_BITS + 8:
        return False
    if (found := enclose(value, _SYMPY_BITS)).rel_accuracy_bits() < 53:
        return True
    pay(3000 * size(value))
    guess: Any = value.evalf()
    if not guess.is_Float:
        return True
    mantissa, exponent = guess.num.man_exp
    error = abs(found) - arb(abs(int(mantissa))) * arb(2) ** int(exponent)
    return not abs(error / found) < arb(2) ** -_RIGHT_BITS


def readable(value: sympy.Basic) -> sympy.Basic:
    """The same value, in a form whose `float` is right."""
    if value.is_Atom or not isinstance(value, sympy.Expr) or value.free_symbols:
        return value
    if not all(isinstance(part, Large) for part in value.atoms(Certified)):
        # Its digits take long, so only the closed forms beside it are looked at.
        parts = tuple(map(readable, value.args)) if is_arithmetic(value) else value.args
        return value if parts == value.args else value.func(*parts)
    with suppress(UnsupportedError):
        if attempt(lambda: _misleads(value), True):
            return Cancelling(value)
    return value
