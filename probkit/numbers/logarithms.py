"""Sums of logarithms in a normal form, so that 3/2 bits prints as 3/2."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from math import lcm, log
from typing import Any

from probkit.budget import spend
from probkit.errors import InputError
from probkit.numbers.arithmetic import expression, power, total
from probkit.numbers.comparison import sign
from probkit.numbers.conversion import Number, NumberLike, exact
from probkit.numbers.lazy import flint, sympy
from probkit.numbers.rational import fraction, over_one_denominator

FEW_POWERS = 60
"""A product of more is left as it is."""
_STEPS_PER_LOGARITHM = 2500


@lru_cache(maxsize=4096)
def _factors(integer: int) -> list[tuple[int, int]]:
    """Small primes, and one leftover that would be too dear to factor."""
    number, found = flint.fmpz(integer), []
    if integer.bit_length() <= 64:
        return [(int(prime), int(times)) for prime, times in number.factor()]
    for prime, _ in number.gcd(flint.fmpz.primorial_ui(flint.fmpz(1000))).factor():
        times = 0
        while (shared := number.gcd(prime ** (times + 1))) > 1:  # twice as many each time
            number, times = number // shared, times + round(log(int(shared), int(prime)))
        found.append((int(prime), times))
    rest = int(number)
    return found + (_factors(rest) if rest.bit_length() <= 64 else [(rest, 1)])


def log_sum(
    terms: Iterable[tuple[Number | int, Number | int]], over: sympy.Expr | int = 1
) -> sympy.Expr:
    """The sum of weight × log(value) / `over` for (weight, value) pairs, in logs of primes."""
    if not isinstance(over, int):
        return log_sum(terms) / over
    terms = list(terms)
    scaled: Sequence[Any] = [weight for weight, _ in terms]
    denominator = 1
    if all(isinstance(weight, int | Fraction) for weight in scaled):
        scaled, denominator = over_one_denominator(scaled)
    wholes: Counter[Number | int] = Counter()
    others: defaultdict[Number | int, list[Number | int]] = defaultdict(list)
    for weight, (_, value) in zip(scaled, terms, strict=True):
        for base, times in _powers(value):
            if isinstance(weight, int):
                wholes[base] += weight * times
            else:
                others[base].append(weight * Fraction(times, over))
    for base, whole in wholes.items():
        others[base].append(fraction(whole, denominator * over))
    return sympy.Add(*[expression(total(parts)) * log_of(base) for base, parts in others.items()])


def _powers(value: Number | int) -> list[tuple[Any, int]]:
    if not isinstance(value, int | Fraction) and not value.is_Rational:
        spend(_STEPS_PER_LOGARITHM, "this sum of logarithms", "use fewer outcomes")
        # Masses share a long divisor, whose logarithm should be written once.
        factors = sympy.Mul.make_args(value)
        sums = [f for f in factors if f.is_Pow and f.exp == -1 and f.base.is_Add and f.is_positive]
        rest = sympy.Mul(*[f for f in factors if f not in sums]) if sums else value
        return [(rest, 1), *[(f.base, -1) for f in sums]]
    below = [(prime, -times) for prime, times in _factors(int(value.denominator))]
    return _factors(int(value.numerator)) + below


def log_of(value: Number | int) -> sympy.Expr:
    """The natural logarithm of a positive value, with its products and powers taken apart."""
    value = expression(value)
    if value.is_Integer:
        return sympy.log(value, evaluate=value == 1)
    if value.is_Rational:
        return log_sum([(1, value)])
    if isinstance(value, sympy.exp):
        return value.exp
    if value.is_Pow and value.base.is_positive:
        return value.exp * log_sum([(1, value.base)])
    plain = [f for f in sympy.Mul.make_args(value) if f.is_positive or isinstance(f, sympy.exp)]
    if value.is_Mul and plain:
        rest = sympy.Mul(*[factor for factor in value.args if factor not in plain])
        return log_sum((1, factor) for factor in plain) + sympy.log(rest)
    return sympy.log(value)


def split_logs(value: sympy.Expr) -> sympy.Expr:
    """The expression with each logarithm in the normal form."""
    return value.replace(sympy.log, lambda argument: log_sum([(1, argument)]))


def with_logs_cancelled(value: sympy.Expr) -> sympy.Expr:
    """With logarithms of rationals in the normal form, if that is shorter: log(4)/log(2) is 2."""
    logs = [part for part in value.atoms(sympy.log) if part.args[0].is_Rational]
    if not 1 < len(logs) <= FEW_POWERS:
        return value
    normal = sympy.factor_terms(value.xreplace({part: log_of(part.args[0]) for part in logs}))
    return min(value, normal, key=lambda form: form.count(sympy.log))


def in_base(nats: sympy.Expr, base: NumberLike) -> sympy.Expr:
    """A sum of natural logarithms, divided term by term by log(base)."""
    number = exact(base)
    if sign(number) in (0, -1) or number == 1:
        raise InputError(f"the base of a logarithm must be positive and not 1, not {number}")
    unit = log_sum([(1, number)])
    multiple = sympy.cancel(nats / unit) if unit.is_Add and len(nats.args) < 9 else None
    if multiple is not None and not multiple.has(sympy.log):
        return multiple
    unit = sympy.log(expression(number)) if unit.is_Add else unit
    return sympy.Add(*[term / unit for term in sympy.Add.make_args(nats)])


def exp_of(nats: sympy.Expr) -> sympy.Expr:
    """exp of a sum of logarithms, as a product of powers."""
    powers, others = [], []
    for term in sympy.Add.make_args(nats):
        weight, logarithm = term.as_independent(sympy.log, as_Add=False)
        if not isinstance(logarithm, sympy.log):
            others.append(sympy.exp(term))
        elif weight.is_Rational and logarithm.args[0].is_Rational:
            powers.append((exact(logarithm.args[0]), exact(weight)))
        else:
            others.append(logarithm.args[0] ** weight)
    if _simplifies_quickly(powers):
        return sympy.Mul(*others, *[expression(power(*pair)) for pair in powers])
    from probkit.numbers.power_product import factored_product

    return sympy.Mul(*others, factored_product(powers))


def _simplifies_quickly(powers: list[tuple[Fraction, Fraction]]) -> bool:
    """To simplify a root, sympy factors a number as long as the bases times the root's degree."""
    degree = lcm(*[exponent.denominator for _, exponent in powers])
    hard = sum(bits for base, _ in powers if (bits := base.numerator.bit_length()) > 15)
    return len(powers) <= FEW_POWERS and degree < 10**4 and hard * degree <= 5000
