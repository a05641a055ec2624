"""The mean and variance of a long sum of dependent terms, without the distribution of the sum."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from probkit.engine.finite.evaluation import Engine, run
from probkit.engine.finite.factors import Factor
from probkit.engine.graph import Node, gathered
from probkit.engine.measure import impossible
from probkit.engine.plan import InapplicableError
from probkit.engine.relations import AND
from probkit.numbers.arithmetic import ratio
from probkit.numbers.conversion import Number
from probkit.numbers.rational import over_one_denominator


class _Moments:
    """Σw, Σw·s and Σw·s² over some outcomes of weight w, where s is a running sum.

    These multiply as independent parts do, so elimination carries them like plain weights.
    """

    __slots__ = ("first", "mass", "second")

    def __init__(self, mass: int, first: int, second: int) -> None:
        self.mass, self.first, self.second = mass, first, second

    def bit_length(self) -> int:
        """Of an integer that is as dear to multiply by."""
        return 6 * self.mass.bit_length()

    def __add__(self, other: _Moments) -> _Moments:
        return _Moments(
            self.mass + other.mass, self.first + other.first, self.second + other.second
        )

    def __mul__(self, other: _Moments | int) -> _Moments:
        if isinstance(other, int):
            return _Moments(self.mass * other, self.first * other, self.second * other)
        first = self.mass * other.first + self.first * other.mass
        second = self.mass * other.second + 2 * self.first * other.first + self.second * other.mass
        return _Moments(self.mass * other.mass, first, second)

    __rmul__ = __mul__


def first_moments(terms: dict[Node, Any], given: Sequence[Node]) -> tuple[Number, Number]:
    """The mean and variance of a sum in one elimination, if all is finite and rational."""

    def query(engine: Engine) -> tuple[Number, Number]:
        columns = engine.columns(list(terms), gathered(given, AND))
        rational = all(isinstance(scale, int | Fraction) for scale in terms.values())
        if engine.latents is not None or not rational or not all(c.numeric for c in columns):
            raise InapplicableError
        scaled = zip(columns, terms.values(), strict=False)
        numerators, unit = over_one_denominator(v * scale for c, scale in scaled for v in c.values)
        values = iter(numerators)
        for column in columns[: len(terms)]:
            rows = zip(engine.assignments(column.scope), values, strict=False)
            engine.factors.append(Factor(column.scope, {k: _Moments(1, v, v * v) for k, v in rows}))
        table, _ = engine.marginal(0, [], columns[len(terms) :])
        if not table:
            raise impossible()
        sums = table[()]
        spread = sums.second * sums.mass - sums.first**2
        return ratio(sums.first, sums.mass * unit), ratio(spread, (sums.mass * unit) ** 2)

    return run(query)
