"""The decimals that floats print as, found for a whole array at once.

A float prints as the shortest decimal that rounds to it, and of those as the nearest.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

_POWERS = np.array([float(10**n) for n in range(23)])  # those that a double holds exactly
_DIGITS = {2: 5, 4: 9, 8: 17}  # that always suffice, by a float's size in bytes
_DOUBT = 1e-9  # units of the last digit: far more than the rounding errors below
_AT_ONCE = 1 << 13  # floats: few enough to stay in the processor's cache


def printed_decimals(floats: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For finite doubles, the digits and the places of each: it prints as digits / 10**places.

    >>> printed_decimals(np.array([0.1 + 0.2, -5e-324]))
    (array([30000000000000004,                -5]), array([ 17, 324]))
    """
    digits, places, is_sure = _found(floats)
    if not is_sure.all():
        digits[~is_sure], places[~is_sure] = np.array([_read(x) for x in floats[~is_sure].data]).T
    return digits, places


def _read(double: float) -> tuple[int, int]:
    mantissa, _, exponent = repr(double).partition("e")
    whole, _, part = mantissa.partition(".")
    return int(whole + part), len(part) - int(exponent or 0)


def in_double_precision(array: Any) -> Any:
    """Short floats as the doubles that print as they do: widened, 0.1 would be 0.10000000149."""
    if array.dtype.kind != "f" or array.itemsize >= 8:
        return array
    floats = np.asarray(array).ravel()
    digits, places, is_sure = _found(floats)
    doubles = np.copysign(digits / _POWERS[places], floats)
    doubles[~is_sure] = floats[~is_sure].astype(str)
    result = array.astype(float)  # a masked array keeps its mask
    np.asarray(result)[...] = doubles.reshape(array.shape)
    return result


def _found(floats: NDArray[Any]) -> list[NDArray[Any]]:
    with np.errstate(all="ignore"):  # only for floats that are not sure
        pieces = [_shortest(some) for some in np.array_split(floats, len(floats) // _AT_ONCE + 1)]
    return list(map(np.concatenate, zip(*pieces, strict=True)))


def _shortest(floats: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """The digits, the places, and whether they are sure. Close calls and extremes are not."""
    sizes, kind = np.abs(floats.astype(float)), np.finfo(floats.dtype)
    wanted = _DIGITS[floats.itemsize] - 1 - np.floor(np.log10(sizes))
    is_sure = (wanted >= 0) & (wanted < len(_POWERS)) & (sizes >= kind.tiny)
    places = np.where(is_sure, wanted, 0).astype(np.int64)
    scales = _POWERS.take(places)
    # Scaled, each float is `thousands + rest`, and all within `reach` of that rounds to it.
    product, error = _exact_product(sizes, scales)
    thousands = product.astype(np.int64) // 1000 * 1000
    rest = (product.astype(np.int64) - thousands) + (product - np.floor(product)) + error
    mantissas, exponents = np.frexp(sizes)
    reach = np.ldexp(scales * (float(kind.eps) / 4), exponents)
    best = np.rint(rest)
    is_close = np.abs(best - rest) > 0.5 - _DOUBT
    for step in (10, 100, 1000):  # `reach` is below 500, so nothing shorter is another number
        rounded = np.rint(rest / step) * step
        gap = np.abs(rounded - rest)
        fits = gap < reach
        best = np.where(fits, rounded, best)
        is_close = np.where(fits, gap > step / 2 - _DOUBT, is_close)
        is_sure &= np.abs(gap - reach) > _DOUBT
    is_sure &= ~is_close & ((mantissas != 0.5) | (best == rest))  # below 2**n, `reach` is less
    digits = thousands + best.astype(np.int64)
    return np.where(floats < 0, -digits, digits), places, is_sure | (sizes == 0)


def _exact_product(left: NDArray[Any], right: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The rounded product, and exactly what the rounding lost (Dekker, 1971)."""
    (a, b), (c, d), product = _halves(left), _halves(right), left * right
    return product, a * c - product + a * d + b * c + b * d


def _halves(doubles: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Two parts of 26 bits, whose products are exact."""
    spread = doubles * (2.0**27 + 1)
    high = spread - (spread - doubles)
    return high, doubles - high
