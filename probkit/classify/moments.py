"""Exact sums of measurements in bulk, where a float means the decimal that it prints as."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from probkit.errors import InputError
from probkit.io.floats import in_double_precision, printed_decimals
from probkit.io.frames import is_missing
from probkit.numbers.conversion import measured
from probkit.numbers.notation import literal
from probkit.numbers.rational import fraction, over_one_denominator
from probkit.text.arrays import Floats, Integers, run_starts

# A decimal of at most 15 digits is the one that its nearest float prints as.
_MAX_MANTISSA = 10**15
_MAX_PLACES = 22  # 10**22 is the last power of ten that a float holds exactly
_MAX_SQUARES = 2**62  # half of what an int64 holds, since the sum is judged in floats
_LIMB = 19  # bits: three hold 17 digits
_MAX_TERMS = _MAX_SQUARES >> 2 * _LIMB


class Moments(NamedTuple):
    """The sum of some numbers, and the sum of their squares."""

    first: Fraction
    second: Fraction


def measurement(value: Any) -> Fraction:
    """One value of a row."""
    if is_missing(value):
        raise InputError("a measurement is missing: drop its row, or fill it in")
    number = measured(value)
    if not isinstance(number, Fraction):
        raise InputError(f"a measurement must be a rational number, not {literal(number)}")
    return number


def as_floats(values: Sequence[Any]) -> Floats | None:
    """Floats that print as these values do; None if the values are of another sort."""
    if isinstance(values, np.ndarray):
        values = in_double_precision(values)
    kinds = {values.dtype.type} if isinstance(values, np.ndarray) else set(map(type, values))
    whole = {kind for kind in kinds if issubclass(kind, int | np.integer)}
    if kinds - whole - {float, np.float64}:
        return None
    try:
        floats = np.ascontiguousarray(values, float)
    except OverflowError:
        return None
    return floats if np.abs(floats).max() < (_MAX_MANTISSA if whole else np.inf) else None


def nearest_floats(values: Sequence[Any]) -> Floats:
    """Each value rounded to a float, or NaN if it is too large for one."""
    floats = as_floats(values)
    if floats is not None:
        return floats
    return np.array([float(x) if abs(x) < 1e300 else np.nan for x in map(measurement, values)])


def moments_by_class(values: Sequence[Any], members: list[Integers]) -> list[Moments]:
    """The moments of each class's values. `members` lists the places of each class's rows."""
    floats = as_floats(values)
    if floats is None:
        numerators, scale = over_one_denominator(map(measurement, values))
        integers = np.array(numerators, object)
    elif decimals := _short_decimals(floats):
        integers, scale = decimals
    else:
        return _of_decimals(*printed_decimals(floats), members)
    return [_of_integers(integers[rows], scale) for rows in members]


def _short_decimals(floats: Floats) -> tuple[Any, int] | None:
    """The floats as integers over one power of ten, if an int64 holds the sum of their squares."""
    largest = float(np.abs(floats).max())
    for scale in (10**places for places in range(_MAX_PLACES + 1)):
        if largest * scale >= _MAX_MANTISSA:
            break
        for part in (floats[:64], floats):  # the first few rule out most scales
            integers = np.rint(part * float(scale))
            if not np.array_equal(integers / float(scale), part):
                break
        else:
            fits = integers.dot(integers) < _MAX_SQUARES
            return (integers.astype(np.int64), scale) if fits else None
    return None


def _of_integers(integers: Any, scale: int) -> Moments:
    return Moments(fraction(integers.sum(), scale), fraction(integers.dot(integers), scale**2))


def _of_decimals(digits: Integers, places: Integers, members: list[Integers]) -> list[Moments]:
    """Of digits / 10**places. Those of one class and one number of places are added in int64."""
    rows = np.concatenate(members)
    digits, shifts = digits[rows], places.max() - places[rows]
    kinds = int(shifts.max()) + 1
    groups = np.arange(len(members)).repeat(list(map(len, members))) * kinds + shifts
    order = groups.astype(np.min_scalar_type(len(members) * kinds)).argsort(kind="stable")
    digits, groups = digits[order], groups[order]
    is_start = run_starts(groups)
    is_start[::_MAX_TERMS] = True
    starts = is_start.nonzero()[0]

    def sums(terms: Integers) -> Any:
        return np.add.reduceat(terms, starts).astype(object)

    mask = (1 << _LIMB) - 1
    limbs = list(enumerate([digits & mask, digits >> _LIMB & mask, digits >> 2 * _LIMB]))
    first = sum(sums(a) << _LIMB * i for i, a in limbs)
    pairs = combinations_with_replacement(limbs, 2)
    second = sum(sums(a * b) << _LIMB * (i + j) + (i != j) for (i, a), (j, b) in pairs)
    classes, shifts = np.divmod(groups[starts], kinds)
    scales, firsts = 10 ** shifts.astype(object), run_starts(classes).nonzero()[0]
    totals = np.add.reduceat([first * scales, second * scales**2], firsts, axis=1)
    unit = Fraction(10) ** -int(places.max())
    return [Moments(first * unit, second * unit**2) for first, second in totals.T]
