"""A value as it is named in an error: quickly, however long it is, and in the user's terms."""

from __future__ import annotations

from fractions import Fraction
from functools import cache
from math import log10
from typing import Any

from probkit.display import printable, shortened
from probkit.numbers.lazy import is_symbolic, sympy

_MAX_BITS = 200
_MAX_TERMS_TO_SORT = 20
_MAX_NODES = 5000


def named(value: Any, width: int = 120) -> str:
    """Long numbers are cut to their first digits. Private symbols read x, x' and so on.

    >>> named(Fraction(1, 7**9000)), named(sympy.Symbol("k") ** sympy.Dummy("k1"))
    ('1/7.62711e7605', "k**k'")
    """
    if isinstance(value, int | Fraction):
        return _quotient(value.numerator, value.denominator)
    if not is_symbolic(value):
        return shortened(printable(str(value)), width)
    from probkit.numbers.algebra import size

    if size(value) > _MAX_NODES:
        return "a long formula"
    # sympy sorts terms by their digits, which it may take minutes to find.
    plain = all((abs(n.p) | n.q).bit_length() <= _MAX_BITS for n in value.atoms(sympy.Rational))
    short = all(len(part.args) <= _MAX_TERMS_TO_SORT for part in value.atoms(sympy.Add))
    plain = plain and not any(part.is_number for part in value.atoms(sympy.Function))
    printer = _printer()({} if plain and short else {"order": "none"})
    printer.names = {name: name for name in map(str, value.atoms(sympy.Symbol))}
    return shortened(printable(printer.doprint(value)), width)


def _whole(number: int) -> str:
    if number.bit_length() <= _MAX_BITS:
        return str(number)
    exponent, rest = divmod(log10(abs(number)), 1)
    return f"{'-' * (number < 0)}{10**rest:.5f}e{exponent:.0f}"


def _quotient(top: int, bottom: int) -> str:
    return _whole(top) if bottom == 1 else f"{_whole(top)}/{_whole(bottom)}"


@cache
def _printer() -> Any:
    class Printer(sympy.StrPrinter):  # type: ignore[misc]  # sympy has no types
        names: dict[object, str]

        def _print_Rational(self, number: sympy.Rational) -> str:
            return _quotient(int(number.p), int(number.q))

        _print_Integer = _print_Rational

        def _print_Dummy(self, symbol: sympy.Dummy) -> str:
            name = symbol.name.rstrip("0123456789_")
            while symbol not in self.names and name in self.names.values():
                name += "'"
            return self.names.setdefault(symbol, name)

    return Printer
