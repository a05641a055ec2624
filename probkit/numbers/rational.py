"""Fractions of any size: reduced quickly, and always printable."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterable
from fractions import Fraction
from math import comb, lcm, log, prod
from typing import Any, NamedTuple, SupportsInt, cast

from probkit.budget import require, spend
from probkit.display import shortened
from probkit.numbers.lazy import flint

# Below the least limit that a program can put on str(int), 640 digits.
_SHORT_BITS = 2000
# Up to here Python's quadratic arithmetic costs less than a call to FLINT.
_FLINT_BITS = 8000


def digits_of(integer: int) -> str:
    """`str(integer)`, at any length."""
    return str(integer if integer.bit_length() < _SHORT_BITS else flint.fmpz(integer))


def integer_of(digits: str) -> int:
    """`int(digits)`, at any length."""
    return int(digits) if len(digits) < 600 else int(flint.fmpz(digits))


class LongFraction(Fraction):
    """A `Fraction` that may be too long for `str(int)`. `str` has every digit, `repr` the ends."""

    __slots__ = ()

    def __str__(self) -> str:
        whole = digits_of(self.numerator)
        return whole if self.denominator == 1 else f"{whole}/{digits_of(self.denominator)}"

    def __repr__(self) -> str:
        parts = map(digits_of, (self.numerator, self.denominator))
        return f"Fraction({', '.join(shortened(part, 40) for part in parts)})"

    def __format__(self, spec: str, /) -> str:
        return super().__format__(spec) if spec else str(self)


def _staying_printable(operator: Callable[..., object]) -> Callable[..., object]:
    def method(*operands: object) -> object:
        result = operator(*operands)
        return printable_fraction(result) if isinstance(result, Fraction) else result

    return method


# `1 - p` must print if `p` does.
for _name in ("add", "radd", "sub", "rsub", "mul", "rmul", "truediv", "rtruediv", "pow", "neg"):
    setattr(LongFraction, f"__{_name}__", _staying_printable(getattr(Fraction, f"__{_name}__")))


@numbers.Rational.register
class _Reduced(NamedTuple):
    """`Fraction` trusts a Rational to be in lowest terms, and skips its own slow gcd."""

    numerator: int
    denominator: int


def _bits(numerator: int, denominator: int) -> int:
    return (abs(numerator) | denominator).bit_length()


def coprime_fraction(numerator: int, denominator: int) -> Fraction:
    """The fraction of two integers that are already in lowest terms, denominator positive."""
    kind = Fraction if _bits(numerator, denominator) < _SHORT_BITS else LongFraction
    return kind(cast(Fraction, _Reduced(numerator, denominator)))


def printable_fraction(value: Fraction) -> Fraction:
    """The same number, as a `LongFraction` if it needs to be one."""
    if _bits(*value.as_integer_ratio()) < _SHORT_BITS:
        return value
    return coprime_fraction(value.numerator, value.denominator)


def fraction(numerator: SupportsInt, denominator: SupportsInt = 1) -> Fraction:
    """The quotient of two integers, Python's or FLINT's.

    >>> fraction(6, 8)
    Fraction(3, 4)
    """
    top, bottom = int(numerator), int(denominator)
    bits = _bits(top, abs(bottom))
    if bits < _FLINT_BITS:
        value = Fraction(top, bottom)
        return value if bits < _SHORT_BITS else printable_fraction(value)
    shorter = min(top.bit_length(), bottom.bit_length())
    spend(shorter**1.4 / 1200, "reducing this fraction", "work with its logarithm")
    reduced = flint.fmpq(top, bottom)
    return coprime_fraction(int(reduced.p), int(reduced.q))


def integer_product(factors: Iterable[int]) -> int:
    """A product tree: nearly linear in the size of the result, where a running product is not."""
    level: list[Any] = list(factors)
    if sum(map(int.bit_length, level)) < 4 * _FLINT_BITS:
        return int(prod(level))
    level = [flint.fmpz(prod(level[i : i + 16])) for i in range(0, len(level), 16)]
    while len(level) > 1:
        level = [prod(level[i : i + 2]) for i in range(0, len(level), 2)]
    return int(level[0])


def integer_power(base: int, exponent: int) -> int:
    """`base ** exponent` for an exponent of 0 or more."""
    if base.bit_length() * exponent < 4 * _FLINT_BITS:
        return int(base**exponent)
    return int(flint.fmpz(base) ** exponent)


def binomial_coefficient(n: int, k: int) -> int:
    """The number of ways to choose `k` of `n`; 0 if there is none."""
    if not 0 <= k <= n:
        return 0
    return comb(n, k) if min(k, n - k) < 2000 else int(flint.fmpz.bin_uiui(n, k))


def over_one_denominator(values: Iterable[Fraction | int]) -> tuple[list[int], int]:
    """The numerators of the values over their least common denominator, and that denominator."""
    pairs = [(value.numerator, value.denominator) for value in values]
    denominators = {denominator for _, denominator in pairs}
    if sum(map(int.bit_length, denominators)) < _FLINT_BITS:
        common = lcm(*denominators)
        return [numerator * (common // denominator) for numerator, denominator in pairs], common
    long, work = flint.fmpz(1), ("this common denominator", "use fewer or shorter fractions")
    steps_per_bit = len(pairs) * (1 + max(denominators).bit_length() / 5000) ** 0.4 / 300
    for denominator in denominators:
        long = long.lcm(denominator)
        require(steps_per_bit * long.bit_length(), *work)
    spend(steps_per_bit * long.bit_length(), *work)
    return [int(long // denominator * numerator) for numerator, denominator in pairs], int(long)


def series_sum(first: Fraction, ratios: Iterable[tuple[int, int]]) -> Fraction:
    """t0 + t1 + ..., where each term is the one before times the next (top, bottom) ratio.

    Binary splitting keeps the operands balanced and reduces only once.

    >>> series_sum(Fraction(1), [(1, 2), (1, 3)])
    Fraction(5, 3)
    """
    # A run of ratios is (product of tops, product of bottoms, numerator of its sum).
    runs: list[tuple[Any, Any, Any]] = [(top, bottom, top) for top, bottom in ratios] or [(1, 1, 0)]
    while len(runs) > 1:
        if type(runs[0][1]) is int and runs[0][1].bit_length() > _FLINT_BITS // 4:
            runs = [(flint.fmpz(p), flint.fmpz(q), flint.fmpz(s)) for p, q, s in runs]
        pairs = zip(runs[::2], runs[1::2], strict=False)
        odd_one = runs[len(runs) - len(runs) % 2 :]
        runs = [(p * r, q * t, s * t + p * u) for (p, q, s), (r, t, u) in pairs] + odd_one
    _, bottom, partial = runs[0]
    return fraction(first.numerator * (bottom + partial), first.denominator * bottom)


def float_log(value: Fraction) -> float:
    """The natural logarithm of a fraction of any size; `-inf` at 0."""
    if not value:
        return float("-inf")
    if abs(value.numerator.bit_length() - value.denominator.bit_length()) < 1000:
        return log(value.numerator / value.denominator)
    return log(value.numerator) - log(value.denominator)
