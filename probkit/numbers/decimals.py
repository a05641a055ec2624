"""Decimal digits of exact values: no underflow, and certified for irrational ones."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor, log
from typing import TYPE_CHECKING

from probkit.budget import bounded
from probkit.errors import InputError, LimitError, UnsupportedError
from probkit.numbers.arithmetic import power
from probkit.numbers.comparison import compare, sign
from probkit.numbers.conversion import (
    MAX_EXPONENT,
    Number,
    NumberLike,
    infinite_sign,
    measured,
    whole_number,
)
from probkit.numbers.lazy import flint, sympy
from probkit.numbers.messages import named
from probkit.numbers.rational import digits_of, float_log, integer_power, integer_product

if TYPE_CHECKING:
    from flint import arb

MAX_DIGITS = 100_000
_MAX_MAGNITUDE = 40 * MAX_EXPONENT
_EXTRA_BITS = (8, 64, 256, 2048, 16384, 131072)


def constant(value: NumberLike) -> Number:
    """A value that has digits: any number, but no formula."""
    number = measured(value)
    if not isinstance(number, Fraction) and number.free_symbols:
        names = ", ".join(sorted(map(str, number.free_symbols)))
        raise InputError(f"{named(number, 60)} has no digits until {names} has a value: .subs")
    return number


def balls(value: sympy.Expr, bits: int) -> Iterator[arb]:
    """Ever narrower balls around a constant."""
    from probkit.numbers.enclosure import enclose

    for extra in _EXTRA_BITS:
        if (found := enclose(value, bits + extra)).is_finite():
            yield found
    raise UnsupportedError(f"cannot certify the digits of {named(value, 60)}")


def _rough_magnitude(value: Number) -> int:
    """The power of ten of the first digit of a positive value, or one less."""
    if isinstance(value, Fraction):
        return floor(float_log(value) / log(10) - 1e-5)
    from probkit.numbers.enclosure import precision

    found = next(ball for ball in balls(value, 16) if ball.rel_accuracy_bits() > 3)
    with precision(64):
        logarithm = float((found.lower().log() / flint.arb.const_log10()).lower())
    if abs(logarithm) > _MAX_MAGNITUDE:
        raise LimitError(f"{named(value, 60)} is too large or small to write out")
    return floor(logarithm - 1e-3)


def magnitude(value: Number) -> int:
    """The power of ten of the first digit of a positive value."""
    rough = _rough_magnitude(value)
    return rough + (units(value, rough + 1) > 0)


def units(value: Number, unit: int, plus: Fraction = Fraction(0)) -> int:
    """floor(value / 10**unit + plus), for a value of 0 or more."""
    if isinstance(value, Fraction):
        scale, (top, bottom) = int(power(10, abs(unit))), value.as_integer_ratio()
        if unit < 0:
            top = integer_product([top, scale])
        else:
            bottom = integer_product([bottom, scale])
        top, bottom = top * plus.denominator + plus.numerator * bottom, bottom * plus.denominator
        is_short = min(bottom.bit_length(), top.bit_length() - bottom.bit_length()) < 10_000
        return top // bottom if is_short else int(flint.fmpz(top) // bottom)
    from probkit.numbers.enclosure import precision

    if sign(value) == 0:
        return 0
    bits = max(ceil((_rough_magnitude(value) + 1 - unit) * log(10, 2)), 0) + 4
    for found in balls(value, bits):
        with precision(bits + 128):
            scaled = found / flint.arb(10) ** unit + flint.fmpq(*plus.as_integer_ratio())
            if (whole := scaled.floor().unique_fmpz()) is not None:
                return int(whole)
            nearest = scaled.unique_fmpz() if scaled.rad() < 2**-40 else None
        if nearest is not None:
            return int(nearest) - (compare(value, (int(nearest) - plus) * power(10, unit)) < 0)
    raise AssertionError  # the balls end by raising


def rounded_units(value: Number, unit: int) -> int:
    """value / 10**unit to the nearest whole number, a half going up, for a value of 0 or more."""
    return units(value, unit, Fraction(1, 2))


def significant(value: Number, digits: int) -> tuple[int, int]:
    """A positive value rounded to so many digits: as a whole number, and the power of its last."""
    unit = _rough_magnitude(value) - digits + 1
    while (mantissa := rounded_units(value, unit)) >= integer_power(10, digits):
        unit += 1
    return mantissa, unit


def positional(mantissa: int, unit: int) -> str:
    """mantissa × 10**unit, for a unit of 0 or less, with all its digits and no exponent."""
    if unit == 0:
        return digits_of(mantissa)
    digits = digits_of(mantissa).rjust(1 - unit, "0")
    return f"{digits[:unit]}.{digits[unit:]}"


def scientific(mantissa: int, unit: int) -> str:
    """mantissa × 10**unit, written with one digit before the point."""
    places = len(digits_of(mantissa)) - 1
    return f"{positional(mantissa, -places)}e{unit + places}"


@bounded
def to_decimal(value: NumberLike, digits: int = 6) -> str:
    """The value to this many significant digits. A half rounds away from zero.

    >>> to_decimal("2/3", digits=3), to_decimal(Fraction(2, 3) ** 5000, digits=3)
    ('0.667', '3.50e-881')
    """
    digits = whole_number(digits, "digits", least=1)
    if digits > MAX_DIGITS:
        raise LimitError(f"digits={digits:,} is past the limit of {MAX_DIGITS:,}")
    if end := infinite_sign(value):
        return "inf" if end > 0 else "-inf"
    number = constant(value)
    direction = compare(number, 0)
    if direction == 0:
        return "0"
    mantissa, unit = significant(number if direction > 0 else -number, digits)
    notation = positional if -4 <= unit + digits - 1 < digits else scientific
    return "-" * (direction < 0) + notation(mantissa, unit)
