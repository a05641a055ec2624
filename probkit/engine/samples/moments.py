"""The mean of a polynomial in sums over samples. A sum's cumulants are n times one term's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import product
from math import comb, prod
from typing import Any, TypeAlias

from probkit.budget import spend
from probkit.engine.graph import Apply, Node, ancestors
from probkit.engine.operations import Constant, Linear, Power, Product, Quotient
from probkit.engine.samples.rewrite import (
    in_power_sums,
    members_apart,
    members_together,
    replaced,
    statistics_of,
)
from probkit.engine.samples.statistics import Draws, PowerSum, Reads, Statistic
from probkit.numbers.arithmetic import total
from probkit.numbers.lazy import is_symbolic

Monomial: TypeAlias = frozenset[tuple[Any, int]]
"""Factors with their powers. Each is a node, or a sample with a sum over it."""

Polynomial: TypeAlias = dict[Monomial, Any]
Powers: TypeAlias = frozenset[tuple[Reads, int]]
"""A product of powers of functions of one draw."""

_ONE: Monomial = frozenset()
_WORK = "multiplying out the sums", "use lower powers"


def _added(terms: Iterable[tuple[Monomial, Any]]) -> Polynomial:
    groups: dict[Monomial, list[Any]] = {}
    for monomial, coefficient in terms:
        groups.setdefault(monomial, []).append(coefficient)
    return {monomial: total(parts) for monomial, parts in groups.items()}


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    symbolic = any(map(is_symbolic, (*left.values(), *right.values())))
    spend((400 if symbolic else 60) * len(left) * len(right), *_WORK)
    pairs = product(left.items(), right.items())
    return _added(
        (frozenset((Counter(dict(m)) + Counter(dict(n))).items()), a * b)
        for (m, a), (n, b) in pairs
    )


def _polynomial_parents(node: Node) -> Sequence[Node]:
    """The operands that the node is a polynomial in."""
    if isinstance(node.operation, Linear | Product):
        return node.parents
    if type(node.operation) is Quotient:
        return node.parents[:1]
    power = getattr(node.parents[-1].operation, "value", None) if node.parents else None
    return (
        node.parents[:1]
        if isinstance(node.operation, Power) and type(power) is int and power >= 0
        else ()
    )


class SumPolynomial:
    """A variable as a polynomial in the sums over some samples, which nothing else depends on."""

    def __init__(self, target: Node, given: Sequence[Node]) -> None:
        roots = replaced(members_together([target, *given]), in_power_sums)
        target, *self.given = replaced(roots, members_apart)
        nodes = ancestors([target])
        sampled: set[Node] = set()
        for node in nodes:
            if isinstance(node, Draws) or not sampled.isdisjoint(node.parents):
                sampled.add(node)
        # From the top down: the nodes that are multiplied out, and those that stay whole.
        reached, whole, sizes = {target}, list(self.given), list[Node]()
        for node in filter(reached.__contains__, nodes[::-1]):
            inner = _polynomial_parents(node) if node in sampled else ()
            reached.update(inner)
            if isinstance(node.operation, PowerSum):
                sizes += node.parents[0].parents
            else:
                whole += node.parents[len(inner) :] if inner else [node]
        self.others = set(ancestors(whole))
        """What the variable and the evidence depend on, other than through the sums."""
        tied = self.others.union(ancestors(sizes))
        self.samples = {s: found for s, found in statistics_of([target]).items() if s not in tied}
        self._order = [node for node in nodes if node in reached]
        self._sampled = sampled

    def expanded(self) -> Polynomial:
        forms: dict[Node, Polynomial] = {}
        inverses: dict[Node, Node] = {}
        for node in self._order:
            operation, inner = node.operation, _polynomial_parents(node)
            parts = [forms[parent] for parent in inner] if node in self._sampled else []
            if isinstance(operation, Statistic) and node.parents[0] in self.samples:
                forms[node] = _factor((node.parents[0], operation))
            elif not parts:
                forms[node] = _factor(node)
            elif isinstance(operation, Linear):
                pairs = zip(operation.coefficients, parts, strict=True)
                terms = [(m, scale * c) for scale, part in pairs for m, c in part.items()]
                forms[node] = _added([*terms, (_ONE, operation.offset)])
            elif isinstance(operation, Quotient):
                bottom, one = node.parents[1], Apply(Constant(1), ())
                inverse = inverses.setdefault(bottom, Apply(Quotient(), [one, bottom]))
                forms[node] = _times(parts[0], _factor(inverse))
            else:
                times = (
                    getattr(node.parents[-1].operation, "value", 1)
                    if isinstance(operation, Power)
                    else 1
                )
                spend(100 * times, *_WORK)
                forms[node] = reduce(_times, parts * times, {_ONE: 1})
        return forms[self._order[-1]]


def _factor(factor: Any) -> Polynomial:
    return {frozenset([(factor, 1)]): 1}


class SumMoments:
    """The joint moments of some sums over one sample, as polynomials in its size."""

    def __init__(self, sample: Draws, sums: Sequence[PowerSum], moment_of_draw: Any) -> None:
        self.sums, self._of_draw = sums, moment_of_draw
        self._size = _factor(sample.size) if sample.parents else {_ONE: sample.size}
        self._cumulants: dict[tuple[int, ...], Any] = {}
        self._moments: dict[tuple[int, ...], Polynomial] = {(0,) * len(sums): {_ONE: 1}}

    def _splits(
        self, powers: tuple[int, ...]
    ) -> list[tuple[int, tuple[int, ...], tuple[int, ...]]]:
        """Each way to part the factors in two, with the first factor in the first part."""
        spend(200 * prod(power + 1 for power in powers), *_WORK)
        first = next(i for i, power in enumerate(powers) if power)
        others = [power - (i == first) for i, power in enumerate(powers)]
        return [
            (
                prod(map(comb, others, taken)),
                tuple(n + (i == first) for i, n in enumerate(taken)),
                tuple(a - b for a, b in zip(others, taken, strict=True)),
            )
            for taken in product(*[range(power + 1) for power in others])
        ]

    def _of_one(self, powers: tuple[int, ...]) -> Any:
        counts: Counter[Reads] = Counter()
        for statistic, power in zip(self.sums, powers, strict=True):
            counts[statistic.reads] += statistic.power * power
        return self._of_draw(frozenset((+counts).items())) if any(powers) else 1

    def of(self, powers: tuple[int, ...]) -> Polynomial:
        """E[Π sum^power]. The lower moments come first, as each is built from those before it."""
        for lower in product(*[range(power + 1) for power in powers]):
            if lower not in self._moments:
                splits = self._splits(lower)
                known = (w * self._cumulants[a] * self._of_one(b) for w, a, b in splits if any(b))
                self._cumulants[lower] = _tidy(self._of_one(lower) - total(known))
                terms = (
                    (m, w * self._cumulants[a] * c)
                    for w, a, b in splits
                    for m, c in self._moments[b].items()
                )
                found = _times(self._size, _added(terms))
                self._moments[lower] = {m: _tidy(c) for m, c in found.items()}
        return self._moments[powers]


def _tidy(value: Any) -> Any:
    if not is_symbolic(value):
        return value
    from probkit.numbers.algebra import expanded

    return expanded(value, deep=False)


def averaged(polynomial: Polynomial, moments: dict[Draws, SumMoments]) -> Polynomial:
    """The mean over the samples, given all else."""
    terms: list[tuple[Monomial, Any]] = []
    for monomial, coefficient in polynomial.items():
        powers = dict(monomial)
        parts = [
            own.of(tuple(powers.pop((sample, statistic), 0) for statistic in own.sums))
            for sample, own in moments.items()
        ]
        terms += reduce(_times, parts, {frozenset(powers.items()): coefficient}).items()
    return _added(terms)
