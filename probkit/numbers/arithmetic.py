"""Sums, products and powers of exact numbers, whether rational or symbolic."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import isqrt

from probkit.budget import require, spend
from probkit.errors import UndefinedError
from probkit.numbers.conversion import Number, exact
from probkit.numbers.lazy import flint, has_symbols, sympy
from probkit.numbers.rational import (
    coprime_fraction,
    fraction,
    integer_power,
    integer_product,
    over_one_denominator,
    printable_fraction,
)

_BITS_PER_STEP = 4
_LONG_BITS = 3000
_TOO_LONG = "work with its logarithm"


def expression(value: Number | int) -> sympy.Expr:
    """The number as a sympy expression."""
    if isinstance(value, int):
        return sympy.Integer(value)
    if isinstance(value, Fraction):
        return sympy.Rational.from_coprime_ints(value.numerator, value.denominator)
    return value


def settled(value: Number | int) -> Number:
    """A result in the form that is returned: a printable `Fraction`, or a tidy expression."""
    if isinstance(value, int):
        return fraction(value)
    if isinstance(value, Fraction):
        return printable_fraction(value)
    from probkit.numbers.normal_forms import tidy

    return tidy(value)


def ratio(top: Number | int, bottom: Number | int) -> Number:
    """top / bottom, for a bottom that is not zero."""
    if isinstance(top, int) and isinstance(bottom, int):
        return fraction(top, bottom)
    if isinstance(top, int | Fraction) and isinstance(bottom, int | Fraction):
        return fraction(top.numerator * bottom.denominator, top.denominator * bottom.numerator)
    from probkit.numbers.large import applied

    return settled(applied(sympy.Mul, [expression(top), 1 / expression(bottom)]))


def total(terms: Iterable[Number | int]) -> Number:
    """The sum, reduced once.

    >>> total([Fraction(1, 2), Fraction(1, 3), 1])
    Fraction(11, 6)
    """
    terms = list(terms)
    if not all(isinstance(term, int | Fraction) for term in terms):
        return _symbolic_total(list(map(expression, terms)))
    numerators, denominator = over_one_denominator(terms)
    return fraction(sum(numerators), denominator)


def _symbolic_total(terms: list[sympy.Expr]) -> sympy.Expr:
    """sympy adds the coefficients of like terms one by one, each time with a quadratic gcd."""
    pairs = [
        part.as_coeff_Mul(rational=True) for term in terms for part in sympy.Add.make_args(term)
    ]
    if sum(map(int.bit_length, {number.q for number, _ in pairs})) < _LONG_BITS:
        return sympy.Add(*terms)
    spend(200 * len(pairs), "adding these long fractions", "use smaller counts")
    like = defaultdict(list)
    for number, rest in pairs:
        like[rest].append(exact(number))
    return sympy.Add(*[expression(total(numbers)) * rest for rest, numbers in like.items()])


def product(factors: Iterable[Number | int]) -> Number:
    """The product. It stops at the first zero, so later factors need not be defined.

    >>> product([Fraction(1, 2), Fraction(2, 3)])
    Fraction(1, 3)
    """
    tops, bottoms, symbolic = [], [], []
    for factor in factors:
        if isinstance(factor, int | Fraction):
            tops.append(factor.numerator)
            bottoms.append(factor.denominator)
        else:
            symbolic.append(factor)
        if factor == 0:
            return expression(0) if symbolic else Fraction(0)
    rational = fraction(_grouped_product(tops), _grouped_product(bottoms))
    return sympy.Mul(expression(rational), *symbolic) if symbolic else rational


def _grouped_product(integers: list[int]) -> int:
    if len(integers) < 64:
        return integer_product(integers)
    return integer_product(integer_power(base, n) for base, n in Counter(integers).items())


def product_of_powers(powers: Mapping[Number, int] | Iterable[tuple[Number, int]]) -> Number:
    """The product of base ** exponent over the pairs, for exponents of 0 or more."""
    pairs = list(powers.items() if isinstance(powers, Mapping) else powers)
    bits = sum(_bits_of_power(base, exponent) for base, exponent in pairs)
    require(bits // _BITS_PER_STEP, "writing out this product", _TOO_LONG)
    return product(power(base, exponent) for base, exponent in pairs)


def _bits_of_power(base: Number | int, exponent: Fraction | int) -> int:
    """About the length of the integers that the power holds."""
    if isinstance(base, int | Fraction):
        length = max(abs(base.numerator), base.denominator).bit_length() - 1
        return length * abs(exponent.numerator) // exponent.denominator
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(base))
    rational = [(exact(b), exact(n)) for b, n in powers if b.is_Rational and n.is_Rational]
    return sum(_bits_of_power(b, n * exponent) for b, n in rational)


def power(base: Number | int, exponent: Number | int) -> Number:
    """base ** exponent. Python's own operator gives a float for some exact operands."""
    if base == 0 and isinstance(exponent, int | Fraction) and exponent < 0:
        raise UndefinedError("0 has no negative power")
    if not isinstance(base, int | Fraction) or not isinstance(exponent, int | Fraction):
        return _symbolic_power(expression(base), expression(exponent))
    if exponent.denominator != 1:
        if base > 0 and _bits_of_power(base, 1) > 500:
            return _long_root(Fraction(base), Fraction(exponent))
        return _symbolic_power(expression(base), expression(exponent))
    n = exponent.numerator
    if (bits := _bits_of_power(base, n)) > 1000:
        spend(bits // _BITS_PER_STEP, "writing out this power", _TOO_LONG)
    base = base if n >= 0 else 1 / Fraction(base)
    return coprime_fraction(
        integer_power(base.numerator, abs(n)), integer_power(base.denominator, abs(n))
    )


def _symbolic_power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    if exponent.is_Rational and (bits := _bits_of_power(base, exact(exponent))) > 1000:
        if base.is_Rational and exponent.is_Integer:
            return expression(power(exact(base), int(exponent)))
        if base.is_Mul and exponent.is_Integer:
            from probkit.numbers.large import applied

            return applied(sympy.Mul, [applied(sympy.Pow, [part, exponent]) for part in base.args])
        # sympy multiplies with Python's integers, which take more than linear time.
        spend(bits * isqrt(bits) // 1500, "writing out this power", _TOO_LONG)
    return base**exponent


def _long_root(base: Fraction, exponent: Fraction) -> sympy.Expr:
    """sympy would try to factor the base."""
    from probkit.numbers.power_product import factored_product

    parts = base.as_integer_ratio()
    roots = [flint.fmpz(part).root(exponent.denominator) for part in parts]
    if all(root**exponent.denominator == part for root, part in zip(roots, parts, strict=True)):
        return expression(power(fraction(*roots), exponent.numerator))
    return factored_product([(base, exponent)])


def square_root(value: Number) -> sympy.Expr:
    """As a sympy expression, even if it is rational."""
    if not isinstance(value, int | Fraction) and value.is_Piecewise:
        return sympy.Piecewise(*[(sympy.sqrt(piece), where) for piece, where in value.args])
    return expression(power(value if has_symbols(value) else exact(value), Fraction(1, 2)))
