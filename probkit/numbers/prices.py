"""What it costs sympy to build a sum, a product or a function of some parts."""

from __future__ import annotations

from collections import Counter

import sympy

from probkit.numbers.algebra import size
from probkit.numbers.comparison import pay_for_signs
from probkit.numbers.polynomials import pay


def bits_of(number: sympy.Rational) -> int:
    return int((abs(number.p) | number.q).bit_length())


def _scale(value: sympy.Expr) -> sympy.Rational:
    return value.as_coeff_Mul(rational=True)[0]


def _product(*factors: sympy.Expr) -> None:
    # sympy multiplies a number into a sum, and asks for the sign of a sum to raise it to a power.
    if len(factors) == 2 and any(factor.is_Rational for factor in factors):
        bits = sum(bits_of(_scale(factor)) for factor in factors)
        for term in (term for factor in factors if factor.is_Add for term in factor.args):
            pay(50 + ((bits + bits_of(_scale(term))) // 500) ** 2)
    bases = Counter(f.as_base_exp()[0] for factor in factors for f in sympy.Mul.make_args(factor))
    pay_for_signs(sympy.Tuple(*[base for base, n in bases.items() if n > 1]))


def _exponential(exponent: sympy.Expr) -> None:
    """sympy writes out each n log(x) in an exponent as log(x**n)."""
    for product in exponent.atoms(sympy.Mul):
        for log in product.atoms(sympy.log):
            n = abs(int(_scale(product)))
            powers = (abs(int(p.exp)) for p in log.atoms(sympy.Pow) if p.exp.is_Rational)
            bits = n * sum(map(bits_of, log.atoms(sympy.Rational)))
            pay(2 * n * max(powers, default=1) + (bits // 700) ** 2)


def _incomplete_gamma(order: sympy.Expr, z: sympy.Expr) -> None:
    """At a whole or half order, sympy writes one term for each unit."""
    if (2 * order).is_Integer:
        n, roots = abs(int(order)), sum(not p.exp.is_Integer for p in z.atoms(sympy.Pow))
        pay(n * (300 + n + 5000 * roots) + 100 * bits_of(_scale(z)))


def _extreme(*parts: sympy.Expr) -> None:
    """sympy compares each pair."""
    pay(1000 * sum(bool(part.free_symbols) for part in parts) * len(parts))


def _magnitude(value: sympy.Expr) -> None:
    pay(1000 * size(value))


_CHARGES = {
    sympy.Abs: _magnitude,
    sympy.Mul: _product,
    sympy.exp: _exponential,
    **dict.fromkeys([sympy.lowergamma, sympy.uppergamma], _incomplete_gamma),
    **dict.fromkeys([sympy.Max, sympy.Min], _extreme),
}


def built(function: type[sympy.Expr], parts: list[sympy.Expr]) -> sympy.Expr:
    """function(*parts), paid for first."""
    if function is not sympy.Mul and any(part.free_symbols for part in parts):
        pay(1000 + 50 * sum(map(size, parts)))  # sympy asks what it can know of them
    if function in _CHARGES:
        _CHARGES[function](*parts)
    # Python reduces a fraction in quadratic time.
    scales = (_scale(part) for part in parts if isinstance(part, sympy.Expr))
    lengths = [bits_of(scale) for scale in scales if scale != 1]
    pay(30 * len(parts) + (sum(lengths) // 700) ** 2 * (len(lengths) > 1))
    value = function(*parts)
    if function is not sympy.Mul and getattr(value, "is_Rational", False):
        pay((bits_of(value) // 500) ** 2)  # for the product that it will be a factor of
    return value
