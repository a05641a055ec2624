"""probkit's own symbols that know their signs.

Whenever sympy builds a function of a polynomial in such a symbol, it looks for the polynomial's
sign among the roots of its slope. That can take minutes, and cannot be paid for. So these symbols
do not tell sympy that a formula is a polynomial in them. `symbolic.signs` proves signs instead.
"""

from __future__ import annotations

import sympy

_OWN_QUESTION = sympy.Dummy()


class Dummy(sympy.Dummy):  # type: ignore[misc]  # sympy has no types
    """It has the name of sympy's class, by which it is sorted and printed."""

    __slots__ = ()

    def _eval_is_polynomial(self, symbols: set[sympy.Symbol]) -> bool | None:
        return _OWN_QUESTION in symbols or None


def is_polynomial(value: sympy.Expr, *symbols: sympy.Symbol) -> bool:
    """Is it one in these symbols or, if none is given, in all that it has?

    >>> x = Dummy(positive=True)
    >>> is_polynomial(x**2 + 1), is_polynomial(1 / x, x)
    (True, False)
    """
    return bool(value.is_polynomial(*(symbols or value.free_symbols), _OWN_QUESTION))
