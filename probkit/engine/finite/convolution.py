"""Sums, maxima and minima of independent variables, without forming their combinations."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate
from math import comb, gcd, lcm, prod
from typing import Any, TypeAlias

from probkit.budget import spend
from probkit.distributions.finite import merged
from probkit.engine.finite.rings import Weight, heft, power_of, product_of_two
from probkit.numbers.conversion import as_outcome
from probkit.numbers.lazy import flint

Table: TypeAlias = dict[Any, Weight]
Copies: TypeAlias = list[tuple[Table, int]]
"""Tables of rational values, each with the number of independent variables that follow it."""

_SMALL = 30_000  # products that Python does in less time than it takes to import FLINT
_TOO_LONG = "ask for E or Var, which need no table, or use fewer terms"


def summed(copies: Copies) -> Table:
    """The weights of the sum, whose generating polynomial is the product of theirs."""
    unit = lcm(*[value.denominator for table, _ in copies for value in table])
    lowest = sum(min(table) * n for table, n in copies)
    shifted = [(_from_zero(table, unit), n) for table, n in copies]
    stride = gcd(*[value for table, _ in shifted for value in table]) or 1
    length = sum(max(table) * n for table, n in shifted) // stride + 1
    combinations = prod(min(comb(n + len(table) - 1, n), length) for table, n in shifted)
    whole = all(type(weight) is int for table, _ in copies for weight in table.values())
    pairs = min(length, combinations) * sum(len(table) * n for table, n in shifted)
    if whole and pairs > _SMALL and length < min(pairs, 20 * combinations):
        weights = _by_polynomials(shifted, stride, length)
    else:
        weights = _pair_by_pair(shifted)
    if unit == 1:
        return {int(lowest) + value: weight for value, weight in weights}
    return {as_outcome(lowest + Fraction(value, unit)): weight for value, weight in weights}


def _from_zero(table: Table, unit: int) -> Table:
    least = min(table)
    return {int((value - least) * unit): weight for value, weight in table.items()}


def _by_polynomials(copies: Copies, stride: int, length: int) -> Iterable[tuple[int, int]]:
    bits = sum((sum(table.values()) - 1).bit_length() * n for table, n in copies)
    spend(
        length * (1 + bits // 250 + (bits / 2000) ** 1.3),
        "the distribution of this sum",
        _TOO_LONG,
    )
    level = [
        flint.fmpz_poly([table.get(value, 0) for value in range(0, max(table) + 1, stride)]) ** n
        for table, n in copies
    ]
    while len(level) > 1:
        level = [prod(level[i + 1 : i + 2], start=level[i]) for i in range(0, len(level), 2)]
    return ((i * stride, int(weight)) for i, weight in enumerate(level[0].coeffs()) if weight)


def _pair_by_pair(copies: Copies) -> Iterable[tuple[int, Weight]]:
    sums: Table = {0: 1}
    for table, n in copies:
        for _ in range(n):
            bulk = max(heft(sums.values()), heft(reversed(sums.values())))  # one tail may be short
            steps = len(sums) * len(table) * (2 * bulk - 1) * heft(table.values())
            spend(int(steps), "the distribution of this sum", _TOO_LONG)
            sums = merged((a + b, v * w) for a, v in sums.items() for b, w in table.items())
    return sums.items()


def extreme(copies: Copies, largest: bool) -> Table:
    """The weights of the maximum or the minimum: P(all are within x) is a product."""
    values = sorted({value for table, _ in copies for value in table}, reverse=not largest)
    bulk = sum(heft(table.values()) * n for table, n in copies)
    totals = ((sum(table.values()), n) for table, n in copies)
    bits = sum(n * total.bit_length() for total, n in totals if isinstance(total, int))
    steps_each = len(copies) + bulk / 100 + bits**1.5 / 5000
    if not all(type(weight) is int for table, _ in copies for weight in table.values()):
        steps_each += bulk**2 / 500  # a power of a polynomial has more terms, and longer ones
    spend(int(len(values) * steps_each), "this extreme", "use fewer variables")
    within: list[Weight] = [1] * len(values)
    for table, n in copies:
        running = accumulate(table.get(value, 0) for value in values)
        within = list(map(product_of_two, within, (power_of(weight, n) for weight in running)))
    steps = zip(values, within, [0, *within], strict=False)
    return {value: upto - before for value, upto, before in steps if upto != before}
