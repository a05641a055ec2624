"""Exact values and outcomes as short text and as LaTeX, however many digits they have."""

from __future__ import annotations

from fractions import Fraction

from probkit.display import latex_text, listed, printable, shortened
from probkit.numbers.decimals import to_decimal
from probkit.numbers.lazy import is_symbolic, sympy
from probkit.numbers.messages import named

_MAX_BITS = 200  # about 60 digits
_WIDTH = 200


def _is_long(value: Fraction | int) -> bool:
    return max(value.numerator.bit_length(), value.denominator.bit_length()) > _MAX_BITS


def with_short_numbers(value: sympy.Basic) -> sympy.Basic:
    """Long rationals swapped for symbols that are named after their first digits."""
    long = (r for r in value.atoms(sympy.Rational) if _is_long(Fraction(int(r.p), int(r.q))))
    return value.xreplace({r: sympy.Symbol(f"({to_decimal(r)}...)") for r in long})


def show(value: object) -> str:
    """A number or label as it reads in a formula. A very long number shows as `≈` and 6 digits.

    >>> show(Fraction(2, 3)), show("heads"), show(Fraction(2, 3) ** 5000)
    ('2/3', 'heads', '≈3.49707e-881')
    """
    if isinstance(value, int | Fraction):
        return f"≈{to_decimal(value)}" if _is_long(value) else str(value)
    if isinstance(value, tuple):
        return f"({listed(value, show, most=12)}{',' * (len(value) == 1)})"
    return printable(str(with_short_numbers(value) if is_symbolic(value) else value))


def literal(value: object) -> str:
    """A number or label as it is typed in a call, kept short.

    >>> print(literal(Fraction(2, 3)), literal("heads"), literal((1, Fraction(4))))
    '2/3' 'heads' (1, 4)
    """
    if isinstance(value, Fraction) and value.denominator != 1:
        return repr(show(value))
    if isinstance(value, tuple):
        return f"({listed(value, literal, most=12)}{',' * (len(value) == 1)})"
    if isinstance(value, list):
        return f"[{listed(value, literal, most=12)}]"
    if is_symbolic(value):
        from probkit.numbers.algebra import size

        if size(value) > _WIDTH:  # it will be cut, so its terms are not worth sorting
            return named(value, _WIDTH)
    if isinstance(value, int | Fraction) or is_symbolic(value):
        return shortened(show(value), _WIDTH)
    return shortened(printable(repr(value)))


def latex(value: object) -> str:
    r"""A number, formula or label as maths-mode LaTeX.

    >>> print(latex(Fraction(-2, 3)))
    -\frac{2}{3}
    """
    if is_symbolic(value) or getattr(value, "is_Matrix", False):
        shown = with_short_numbers(value)
        # sympy copies a symbol's name into its output, commands and all.
        odd = {s: latex_text(s.name) for s in shown.atoms(sympy.Symbol) if not _is_plain(s.name)}
        return str(sympy.latex(shown, symbol_names=odd))
    if isinstance(value, bool) or not isinstance(value, int | Fraction):
        return latex_text(show(value))
    if _is_long(value):
        mantissa, _, exponent = to_decimal(value).partition("e")
        return rf"{{\approx}}{mantissa}" + (rf" \times 10^{{{exponent}}}" if exponent else "")
    if value.denominator == 1:
        return str(value.numerator)
    return rf"{'-' * (value < 0)}\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"


def _is_plain(name: str) -> bool:
    return name.isascii() and all(part.isalnum() for part in name.split("_"))
