"""A readable form for a symbolic result, at a cost that `sympy.simplify` does not bound."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from functools import lru_cache

import sympy
from flint import arb

from probkit.numbers.algebra import (
    attempt,
    expanded,
    factored,
    inside,
    is_finite_formula,
    is_rational_function,
    size,
)
from probkit.numbers.enclosure import ball, precision
from probkit.numbers.gammas import cancelled_gammas, in_gammas
from probkit.numbers.polynomials import is_arithmetic, pay
from probkit.numbers.prices import bits_of

# Tidying is for reading, and nobody reads more than this.
_MAX_SIZE = 1200
_STEPS_PER_NODE = 3000


def _merged(value: sympy.Expr) -> sympy.Expr:
    """The expression with one power of each base in each product."""
    if not is_arithmetic(value):
        return value
    parts = [_merged(part) for part in value.args]
    if value.is_Mul:
        powers = defaultdict(list)
        for part in parts:
            powers[part.as_base_exp()[0]].append(part)
        parts = [_one_power(base, same) for base, same in powers.items()]
    return value if tuple(parts) == value.args else value.func(*parts)


def _one_power(base: sympy.Expr, powers: list[sympy.Expr]) -> sympy.Expr:
    if len(powers) == 1:
        return powers[0]
    return base ** tidy(sympy.Add(*[power.as_base_exp()[1] for power in powers]))


def natural_signs(value: sympy.Expr) -> sympy.Expr:
    """A product with (1 - p) for (p - 1), as probabilities are written."""
    factors, sign = [], 1
    for factor in sympy.Mul.make_args(value):
        base, exponent = factor.as_base_exp()
        subtracts = base.is_Add and base.as_coeff_Add()[0] < 0
        if subtracts and exponent.is_Integer and _below_one_is_negative(base):
            factor, sign = (-base) ** exponent, sign * (-1) ** int(exponent % 2)
        factors.append(factor)
    turned = sympy.Mul(sign, *factors)
    # Turning must not leave a minus in front where there was none.
    return value if _is_negated(turned) and not _is_negated(value) else turned


def _is_negated(value: sympy.Expr) -> bool:
    return bool(value.as_coeff_Mul()[0].is_extended_negative)


def _below_one_is_negative(base: sympy.Expr) -> bool:
    if not is_rational_function(base):
        return True
    with precision(64):
        return bool(ball(base, dict.fromkeys(base.free_symbols, arb(1) / 3)) < 0)


def tidy(value: sympy.Expr) -> sympy.Expr:
    """The shortest of the expression's expanded and factored forms.

    >>> p = sympy.Symbol("p")
    >>> tidy(p - p**2), tidy(p * (1 - p) + p**2)
    (p*(1 - p), p)
    """
    if value.is_Atom or (nodes := size(value)) > _MAX_SIZE:
        return value
    if isinstance(value, sympy.Piecewise):
        return sympy.Piecewise(*[(tidy(piece), where) for piece, where in value.args])
    if not is_finite_formula(value):
        return value
    found = attempt(lambda: _shortest(value), value, 400_000 + _STEPS_PER_NODE * min(nodes, 200))
    return value if found == value else found


@lru_cache(maxsize=4096)
def _shortest(value: sympy.Expr) -> sympy.Expr:
    pay(100 * size(value))
    plain = inside(value, tidy)
    if not is_arithmetic(plain) and not plain.is_Pow:
        return plain
    forms = _forms(cancelled_gammas(plain))
    if (spelled := in_gammas(plain)) != plain:
        forms += _forms(cancelled_gammas(spelled))
    if any(power.exp.free_symbols for power in value.atoms(sympy.Pow)):
        forms = [form for form in forms if size(form) <= 2 * min(map(size, forms))]
        bits = max(map(bits_of, value.atoms(sympy.Rational)), default=0)
        pay(sum(map(size, forms)) * (600 + (bits // 2000) ** 2))
        with suppress(TypeError):  # it compares exponents that it cannot order
            forms = [*map(sympy.powsimp, dict.fromkeys(forms)), value]
    return min(forms, key=size)


def _forms(value: sympy.Expr) -> list[sympy.Expr]:
    """Other ways to write the value, the most preferred first."""
    # A form that takes much longer than this to write out is not the shortest.
    steps = 30_000 + _STEPS_PER_NODE * size(value)
    spread = attempt(lambda: expanded(value, deep=False), value, steps)
    forms = [_merged(cancelled_gammas(spread)), _merged(natural_signs(value))]
    divides = any(p.base.is_Add and p.exp.is_negative for p in value.atoms(sympy.Pow))
    if not (value.free_symbols or divides):
        return forms
    product = attempt(lambda: factored(value), value, steps)
    if any(factor.is_Add for factor in sympy.Mul.make_args(product)) and _has_roots(product):
        product = attempt(lambda: factored(product), product, steps)
    product = _merged(cancelled_gammas(natural_signs(product)))
    # A quotient is returned in lowest terms even where its parts were a little shorter.
    if divides and is_rational_function(value) and size(product) <= 3 * size(value):
        return [product]
    if not value.free_symbols and value.has(sympy.exp):
        pay(300 * size(value))
        return [*forms, sympy.factor_terms(value), product]
    return [product, *forms]


def _has_roots(value: sympy.Expr) -> bool:
    return any(p.exp.is_Rational and not p.exp.is_Integer for p in value.atoms(sympy.Pow))
