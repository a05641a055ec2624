"""An expression as a sum of coefficient × kernel, where only the kernels hold the variable."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from math import comb
from typing import NamedTuple, TypeAlias, TypeVar

import sympy

from probkit.budget import spend
from probkit.numbers import arithmetic
from probkit.numbers.algebra import size
from probkit.numbers.arithmetic import expression, total
from probkit.numbers.comparison import differs, is_zero, representatives, sign
from probkit.numbers.dummies import is_polynomial
from probkit.numbers.logarithms import log_of
from probkit.numbers.polynomials import pay
from probkit.symbolic.cells import distributed, symbols_of

Terms: TypeAlias = "dict[sympy.Expr, sympy.Expr]"

K = TypeVar("K")
ONE, ZERO = sympy.S.One, sympy.S.Zero
_STEPS_PER_PRODUCT = 200


def is_natural(value: sympy.Expr) -> bool:
    return bool(value.is_Integer and value >= 0)


def is_high_power(value: sympy.Expr) -> bool:
    """Is it a power of a sum that is better left whole, as in a beta integral?"""
    return bool(value.is_Pow and value.base.is_Add and value.exp.is_Integer and value.exp > 60)


def sums_by_key(pairs: Iterable[tuple[K, sympy.Expr]]) -> dict[K, sympy.Expr]:
    """The sum of the values of each key, unless it is 0. Adding one at a time is quadratic."""
    parts = defaultdict(list)
    for kernel, coefficient in pairs:
        parts[kernel].append(coefficient)
    sums = ((kernel, expression(total(coefficients))) for kernel, coefficients in parts.items())
    return {kernel: coefficient for kernel, coefficient in sums if coefficient != 0}


def _bulk(coefficient: sympy.Expr) -> float:
    """How many times a short coefficient's work it is to multiply by this one."""
    number = coefficient.as_coeff_Mul(rational=True)[0]
    # Sums within products within sums can double at each step.
    terms = len(coefficient.args) * coefficient.is_Add + size(coefficient) // 50
    return float(1 + terms / 2 + (number.p.bit_length() + number.q.bit_length()) / 1000)


def _pay(products: float) -> None:
    spend(_STEPS_PER_PRODUCT * products, "multiplying out this formula", "use smaller powers")


def _raised(base: sympy.Expr, exponent: sympy.Expr | int) -> sympy.Expr:
    return expression(arithmetic.power(base, exponent))


def _times(left: Terms, right: Terms) -> Terms:
    bulk = max(map(_bulk, [*left.values(), *right.values()]), default=0)
    width = max((len(symbols_of(value)) for value in left.values()), default=0)
    # sympy builds each exponential of a product anew, and remembers only so many.
    pairs = len(left) * len(right)
    anew = pairs > 500 and any(kernel.has(sympy.exp) for kernel in [*left, *right])
    _pay(pairs * (bulk * (1 + width / 10) + 10 * anew))
    return sums_by_key((k * j, a * b) for k, a in left.items() for j, b in right.items())


def _power(terms: Terms, n: int) -> Terms:
    if len(terms) < 2:
        return {kernel**n: _raised(coefficient, n) for kernel, coefficient in terms.items()}
    bulk = 1 + n * max(map(_bulk, terms.values())) // 1000
    _pay(int(bulk) * len(terms) * comb(n + len(terms) - 1, min(n, len(terms) - 1, 40)))
    return sums_by_key(
        (
            sympy.Mul(*[kernel**k for kernel, k in zip(terms, powers, strict=True)]),
            sympy.Mul(ways, *[c**k for c, k in zip(terms.values(), powers, strict=True)]),
        )
        for powers, ways in sympy.multinomial_coefficients(len(terms), n).items()
    )


@lru_cache(maxsize=20_000)
def terms_of(value: sympy.Expr, x: sympy.Symbol) -> Terms:
    """{kernel: coefficient}. Unlike `sympy.expand`, it leaves alone what is free of x."""
    if x not in symbols_of(value):
        return {ONE: value} if value != 0 else {}
    if value.is_Add:
        return sums_by_key(pair for part in value.args for pair in terms_of(part, x).items())
    if value.is_Mul:
        product = {ONE: ONE}
        # Last come the factors that are free of x, which may be long numbers.
        for factor in sorted(value.args, key=lambda f: (x not in symbols_of(f), f.is_Rational)):
            product = _times(product, terms_of(factor, x))
        return product
    if isinstance(value, sympy.log) and (apart := log_of(value.args[0])) != value:
        return terms_of(apart, x)
    base, exponent = value.as_base_exp()
    if exponent == 1:
        return {value: ONE}
    if is_high_power(value) and linear_form(base, [x]):
        return {value: ONE}
    if is_natural(exponent):
        return _power(terms_of(base, x), int(exponent))
    if x in symbols_of(exponent):
        parts = dict(terms_of(exponent, x))
        steady = _raised(base, parts.pop(ONE, ZERO))
        varying = base ** sympy.Add(*[c * kernel for kernel, c in parts.items()])
        return _times(terms_of(steady, x), {varying: ONE})
    return _nonpolynomial_power(base, exponent, x)


def _nonpolynomial_power(base: sympy.Expr, exponent: sympy.Expr, x: sympy.Symbol) -> Terms:
    parts = terms_of(base, x)
    if len(parts) == 1:
        ((kernel, scale),) = parts.items()
        if exponent.is_Integer or (scale.is_nonnegative and kernel.is_nonnegative):
            powers = (f.as_base_exp() for f in sympy.Mul.make_args(kernel))
            raised = [
                b ** (e * exponent) if b.is_positive else (b**e) ** exponent for b, e in powers
            ]
            return {sympy.Mul(*raised): _raised(scale, exponent)}
    whole = sympy.Add(*[c * kernel for kernel, c in parts.items()])
    # So that sqrt(2x + 2) cancels sqrt(x + 1).
    content, primitive = (ONE, whole) if exponent.is_Integer else whole.primitive()
    return {primitive**exponent: _raised(content, exponent)}


def polynomial_in(value: sympy.Expr, x: sympy.Symbol, degree: int) -> list[sympy.Expr] | None:
    """The coefficients, constant first, if it is a polynomial of at most this degree."""
    terms = terms_of(value, x)
    powers = [x**k for k in range(degree + 1)]
    return [terms.get(power, ZERO) for power in powers] if set(terms) <= set(powers) else None


class Shape(NamedTuple):
    """A kernel as x**power × log(x)**logs × exp(exponent) × Π base**others[base]."""

    power: sympy.Expr
    logs: int
    exponent: sympy.Expr
    others: Terms

    @classmethod
    def of(cls, kernel: sympy.Expr, x: sympy.Symbol) -> Shape:
        exponent, powers = ZERO, []
        for factor in sympy.Mul.make_args(kernel):
            base, power = factor.as_base_exp()
            if x not in symbols_of(base):
                exponent += power * sympy.log(base)
            else:
                powers.append((base, power))
        others = sums_by_key(powers)
        logs = others.pop(sympy.log(x)) if is_natural(others.get(sympy.log(x), -ONE)) else 0
        power = ZERO if x in symbols_of(others.get(x, ZERO)) else others.pop(x, ZERO)
        return cls(sympy.expand_mul(power), int(logs), exponent, others)


def linear_form(
    value: sympy.Expr, symbols: Collection[sympy.Symbol]
) -> tuple[sympy.Expr, Terms] | None:
    """The value as a constant and a coefficient for each symbol, if it is linear in them."""
    parts: defaultdict[sympy.Expr, list[sympy.Expr]] = defaultdict(list)
    for term in distributed(value) if not symbols_of(value).isdisjoint(symbols) else [value]:
        inside = [symbol for symbol in symbols_of(term) if symbol in symbols]
        coefficient, kernel = term.as_independent(*inside, as_Add=False) if inside else (term, ONE)
        if inside and not kernel.is_Symbol:
            return None
        parts[kernel].append(coefficient)
    sums = {kernel: sympy.Add(*coefficients) for kernel, coefficients in parts.items()}
    return sums.pop(ONE, ZERO), {symbol: c for symbol, c in sums.items() if c != 0}


def is_thin(amount: sympy.Expr, reals: Collection[sympy.Symbol]) -> bool:
    """Is it proved 0 on no set of the reals that has volume, whatever its other symbols are?"""
    return _is_thin(amount, symbols_of(amount).intersection(reals))


@lru_cache(maxsize=2000)
def _is_thin(amount: sympy.Expr, reals: frozenset[sympy.Symbol]) -> bool:
    if not symbols_of(amount):
        return sign(amount) != 0
    pay(1000 + 200 * size(amount))
    if not amount.is_Add and amount.is_nonzero:
        return True
    if amount.is_Mul or amount.is_Pow:
        return all(
            is_thin(part, reals) for part in (amount.args if amount.is_Mul else [amount.base])
        )
    for x in symbols_of(amount).intersection(reals):
        terms = terms_of(amount, x)
        shapes = [Shape.of(kernel, x) for kernel in terms]
        # Distinct products of powers, logarithms and exponentials of x are linearly independent.
        plain = all(not s.others and is_polynomial(s.exponent, x) for s in shapes)
        plain = plain and all(symbols_of(kernel) <= {x} for kernel in terms)
        if plain and _are_distinct(shapes, x) and any(is_thin(c, reals) for c in terms.values()):
            return True
    if amount.is_nonzero:  # which sympy is slow to find of a sum
        return True
    # An entire function that is not 0 at one point is 0 almost nowhere.
    return symbols_of(amount) <= set(reals) and _is_entire(amount) and differs(amount, ZERO, 2)


def _are_distinct(shapes: list[Shape], x: sympy.Symbol) -> bool:
    """Do they differ in value, and not just in spelling as 4^x and 2^(2 x) do?"""
    rates = [terms_of(shape.exponent, x) for shape in shapes]
    same = representatives([*[s.power for s in shapes], *[c for r in rates for c in r.values()]])
    keys = {
        (
            same.get(shape.power, shape.power),
            shape.logs,
            frozenset((k, same.get(c, c)) for k, c in own.items() if k != 1 and not is_zero(c)),
        )
        for shape, own in zip(shapes, rates, strict=True)
    }
    return len(keys) == len(shapes)


def _is_entire(value: sympy.Expr) -> bool:
    if value.is_Symbol or not symbols_of(value):
        return True
    kinds = sympy.Add, sympy.Mul, sympy.exp, sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.erf
    whole = isinstance(value, kinds) or (value.is_Pow and is_natural(value.exp))
    return whole and all(map(_is_entire, value.args))


def degree_in(value: sympy.Expr, x: sympy.Symbol) -> int | None:
    """A bound on its degree in x, found without multiplying out; None unless a polynomial."""
    if x not in symbols_of(value) or value == x:
        return int(value == x)
    if value.is_Pow and value.exp.is_Integer and value.exp > 0:
        inner = degree_in(value.base, x)
        return None if inner is None else inner * int(value.exp)
    degrees = (
        [degree_in(part, x) for part in value.args] if value.is_Add or value.is_Mul else [None]
    )
    found = [degree for degree in degrees if degree is not None]
    return None if len(found) < len(degrees) else (max if value.is_Add else sum)(found)


def separated(value: sympy.Expr, symbols: Iterable[sympy.Expr]) -> Terms:
    """`terms_of` for several variables: no coefficient holds any of them."""
    terms = {ONE: value}
    for x in symbols:
        terms = sums_by_key(
            (k * j, c) for k, rest in terms.items() for j, c in terms_of(rest, x).items()
        )
    return terms
