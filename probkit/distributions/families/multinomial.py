"""The count of each category in n independent trials."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, combinations, pairwise
from operator import sub
from random import Random
from typing import Any, ClassVar, overload

from probkit.budget import bounded, spend
from probkit.distributions.data import Data, average, dimension, observed, require_all, vector
from probkit.distributions.finite import Finite, Weights
from probkit.distributions.parameters import (
    COUNT,
    Range,
    lumped,
    mass_conditions,
    read_masses,
    sequence,
)
from probkit.distributions.protocol import Distribution, W_co
from probkit.errors import InputError
from probkit.numbers.arithmetic import expression, product, product_of_powers
from probkit.numbers.conversion import Number, NumberLike, RationalLike, as_outcome
from probkit.numbers.lazy import has_symbols, is_symbolic, sympy
from probkit.numbers.notation import literal
from probkit.numbers.rational import binomial_coefficient, over_one_denominator

_CHUNK = 2**24  # random bits that are drawn at once


class Multinomial(Finite[tuple[int, ...], W_co]):
    """P(k1, ..., km) = n!/(k1! ... km!) p1^k1 ... pm^km.

    >>> Multinomial(6, ["0.5", "0.3", "0.2"]).pmf((3, 2, 1))
    Fraction(27, 200)
    """

    n: int
    p: tuple[W_co, ...]
    _ranges: ClassVar[dict[str, Range]] = {"n": COUNT}

    @overload
    def __init__(self: Multinomial[Fraction], n: int, p: Sequence[RationalLike]) -> None: ...
    @overload
    def __init__(self: Multinomial[sympy.Expr], n: NumberLike, p: Sequence[NumberLike]) -> None: ...
    @bounded
    def __init__(self, n: NumberLike, p: Sequence[NumberLike]) -> None:
        masses = read_masses(enumerate(sequence(p, "p")))
        symbolic = any(map(is_symbolic, masses))
        self._keep(
            n=as_outcome(COUNT.read(n, "n")),
            p=tuple(map(expression, masses) if symbolic else masses),
        )

    @classmethod
    @bounded
    def fit(cls, data: Data) -> Multinomial[Fraction]:
        """The relative frequencies in count vectors that all have the same total."""
        counts = observed(data, vector)
        n = sum(next(iter(counts)))
        require_all(
            counts,
            lambda ks: all(map(COUNT.admits, ks)) and sum(ks) == n > 0,
            "whole numbers with the same positive total",
        )
        shares = [average(counts, lambda ks, i=i: ks[i]) / n for i in range(dimension(counts))]  # type: ignore[misc]  # binds i
        return Multinomial(int(n), shares)

    @property
    def _p(self) -> tuple[Any, ...]:
        return self.p

    @property
    def is_rational(self) -> bool:
        return not is_symbolic(self.n) and not is_symbolic(self.p[0])

    @property
    def _length(self) -> int:
        return len(self.p)

    @property
    def is_numeric(self) -> bool:
        return False

    def conditions(self) -> list[sympy.Basic]:
        return super().conditions() + mass_conditions(self._p)

    def formula(self, x: Any) -> sympy.Expr:
        terms = (expression(p) ** k / sympy.factorial(k) for p, k in zip(self._p, x, strict=True))
        return sympy.factorial(self.n) * sympy.Mul(*terms)

    def region(self, x: Any) -> sympy.Basic:
        return sympy.And(sympy.Eq(sum(x), self.n), *[k >= 0 for k in x])

    def _read_datum(self, observation: Any) -> Any:
        return vector(observation)

    def _at(self, x: Any) -> Number:
        if not isinstance(x, tuple) or len(x) != len(self.p):
            raise InputError(f"an outcome of {self!r} is {len(self.p)} counts, not {literal(x)}")
        x = vector(x)
        if any(has_symbols(k) for k in (self.n, *x)):
            whole = [condition for k in x for condition in COUNT.conditions(k)]
            inside = sympy.And(all(map(COUNT.admits, x)), self.region(x), *whole)
            return sympy.Piecewise((self.formula(x), inside), (0, True))
        if not all(map(COUNT.admits, x)) or sum(x) != self.n:
            return Fraction(0)
        spend(self.n * len(self.p).bit_length() * 3, "this exact mass", "use fewer trials")
        return _ways(x, self._p)

    def table_cost(self) -> int | None:
        if is_symbolic(self.n):
            return None
        each = (5 if self.is_rational else 300) * len(self.p)
        return each * binomial_coefficient(self.n + len(self.p) - 1, self.n)

    def _tabulate(self) -> Weights:
        outcomes = list(_compositions(self.n, len(self.p)))
        if not self.is_rational:
            return Weights.of(outcomes, [_ways(ks, self._p) for ks in outcomes])
        weights, denominator = over_one_denominator(self._p)
        return Weights({ks: int(_ways(ks, weights)) for ks in outcomes}, denominator**self.n)

    def _mean(self) -> list[Number]:
        return [self.n * p for p in self._p]

    def _variance(self) -> list[Number]:
        return [self.n * p * (1 - p) for p in self._p]

    def _covariance(self) -> list[list[Number]]:
        indexed = list(enumerate(self._p))
        return [[self.n * p * (int(i == j) - q) for j, q in indexed] for i, p in indexed]

    def _sample(self, n: int, random: Random) -> list[tuple[int, ...]]:
        if not self.is_rational:
            return super()._sample(n, random)
        spend(n * len(self.p) * (15 + self.n // 500), "sampling", "ask for fewer samples")
        left, rest, columns = [self.n] * n, Fraction(1), []
        for p in self._p:
            top, bottom = (p / rest if p else p).as_integer_ratio()
            columns.append([_successes(trials, top, bottom, random) for trials in left])
            left, rest = list(map(sub, left, columns[-1])), rest - p
        return list(zip(*columns, strict=True))

    def point(self, name: str = "k") -> tuple[sympy.Expr, ...]:
        """The last count that can be positive follows from the others."""
        *free, last = [i for i, p in enumerate(self.p) if p != 0]
        counts = {i: Distribution.point(self, f"{name}{i}") for i in free}
        counts[last] = self.n - sympy.Add(*counts.values())
        return tuple(counts.get(i, sympy.S.Zero) for i in range(len(self.p)))

    def as_trials(self) -> tuple[int, Sequence[Fraction]] | None:
        return (self.n, self._p) if self.is_rational else None

    def margin(self, places: Sequence[int]) -> Multinomial[Any] | None:
        chances = lumped(self._p, places)
        return Multinomial(self.n, chances) if chances else None

    def moment_scales(self) -> Sequence[sympy.Expr]:
        return (expression(self.n),)


def _successes(trials: int, top: int, bottom: int, random: Random) -> int:
    """An exact binomial draw: each trial's uniform number meets top/bottom, a bit at a time."""
    if top == bottom:
        return trials
    below = 0
    while trials and top:
        zeros = random.getrandbits(trials % _CHUNK).bit_count()
        for _ in range(trials // _CHUNK):
            zeros += random.getrandbits(_CHUNK).bit_count()
        bit, top = divmod(2 * top, bottom)
        below, trials = (below + zeros, trials - zeros) if bit else (below, zeros)
    return below


def _ways(counts: tuple[int, ...], weights: Sequence[Any]) -> Number:
    orderings = map(binomial_coefficient, accumulate(counts), counts)
    return product([*orderings, product_of_powers(zip(weights, counts, strict=True))])


def _compositions(n: int, parts: int) -> Iterator[tuple[int, ...]]:
    """Every way to write n as a sum of this many counts: stars and bars."""
    for bars in combinations(range(n + parts - 1), parts - 1):
        yield tuple(right - left - 1 for left, right in pairwise((-1, *bars, n + parts - 1)))
