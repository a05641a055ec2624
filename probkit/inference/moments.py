"""Probabilities, means and covariances, each by the route that suits the shape of the query."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from probkit.errors import LimitError
from probkit.inference.engine import Engine, run
from probkit.inference.factors import Factor
from probkit.inference.graph import Apply, Node, Operation, gathered, kind_of, linear, random_masks
from probkit.inference.measures import impossible, measure
from probkit.inference.rewriting import linear_terms
from probkit.numbers.arithmetic import product, ratio, settled, total
from probkit.numbers.rational import over_one_denominator
from probkit.numbers.reading import Number
from probkit.work import Budget

# Separate queries are best while the random ancestors that they visit add up to no more than this.
_FEW_VISITS = 3000


def probability(events: Sequence[Node], given: Sequence[Node], budget: Budget) -> Number:
    """P(all the events | all the given)."""
    parts = gathered(events, "and")
    if len(parts) > 2:  # as evidence, each part prunes the tables by itself
        base = measure([], given, budget)
        if not base.observes:
            if base.mass() == 0:
                raise impossible()
            return _divided(measure([], given, budget, also=parts).mass(), base.mass())
    whole = parts[0] if len(parts) == 1 else Apply(Operation("and"), parts)
    return measure([whole], given, budget).probability()


def _divided(top: Number, bottom: Number) -> Number:
    if isinstance(bottom, Fraction):
        return ratio(top, bottom)
    from probkit.inference.latents import Latents

    return Latents(Budget()).quotient(top, bottom)


def _first_that_fits(budget: Budget, *routes: Callable[[Budget], Number | None]) -> Number:
    """Each route but the last gets a part of the budget. One that does not apply gives None."""
    for route in routes[:-1]:
        share = budget.part(3)
        try:
            if (found := route(share)) is not None:
                return found
        except LimitError:
            continue
        finally:
            budget.left -= share.spent
    last = routes[-1](budget)
    assert last is not None
    return last


def mean(node: Node, given: Sequence[Node], budget: Budget) -> Number:
    """E[node | given]. A sum goes term by term, and a product of independent parts by factor."""
    terms, offset = linear_terms(node)

    def directly(budget: Budget) -> Number:
        return measure([node], given, budget).expect(lambda value: value)

    def by_terms(budget: Budget) -> Number:
        means = (scale * _mean_of_term(term, given, budget) for term, scale in terms.items())
        return settled(total([offset, *means]))

    def in_one_pass(budget: Budget) -> Number | None:
        found = _first_moments(terms, given, budget)
        return None if found is None else settled(found[0] + offset)

    if given:
        if len(terms) < 2:
            return directly(budget)
        return _first_that_fits(budget, in_one_pass, directly, by_terms)
    masks = random_masks(terms)
    if sum(masks[term].bit_count() - 1 for term in terms) > _FEW_VISITS:
        return _first_that_fits(budget, in_one_pass, by_terms)
    return by_terms(budget)


def _mean_of_term(term: Node, given: Sequence[Node], budget: Budget) -> Number:
    if not given and kind_of(term) == "*" and (factors := _independent_factors(term)):
        return product([mean(factor, (), budget) for factor in factors])
    return measure([term], given, budget).expect(lambda value: value)


def _independent_factors(term: Node) -> list[Node] | None:
    masks, seen = random_masks([term]), 0
    factors, stack = [], [term]
    while stack:
        node = stack.pop()
        if kind_of(node) == "*":
            stack += node.parents
        elif masks[node] & seen:
            return None
        else:
            seen |= masks[node]
            factors.append(node)
    return factors


def covariance(first: Node, second: Node, given: Sequence[Node], budget: Budget) -> Number:
    """Cov(first, second | given). Only pairs of terms with a common ancestor contribute."""
    lefts, rights = linear_terms(first)[0], linear_terms(second)[0]
    masks = random_masks([*lefts, *rights])

    def between(left: Node, right: Node, budget: Budget) -> Number:
        return measure([left] if left is right else [left, right], given, budget).covariance()

    def directly(budget: Budget) -> Number:
        return settled(between(first, second, budget))

    def by_pairs(budget: Budget) -> Number:
        known: dict[frozenset[Node], Number] = {}
        parts = []
        for left, right in pairs():
            key = frozenset([left, right])
            if key not in known:
                known[key] = between(left, right, budget)
            parts.append(known[key] * lefts[left] * rights[right])
        return settled(total(parts))

    def pairs() -> Any:
        return ((a, b) for a in lefts for b in rights if given or masks[a] & masks[b])

    def in_one_pass(budget: Budget) -> Number | None:
        if first is second:
            found = _first_moments(lefts, given, budget)
            return None if found is None else found[1]
        sides = [linear_terms(linear({first: 1, second: sign}))[0] for sign in (1, -1)]
        plus, minus = (_first_moments(side, given, budget) for side in sides)
        return None if plus is None or minus is None else (plus[1] - minus[1]) / 4

    if len(lefts) * len(rights) < 2:
        return directly(budget) if given else by_pairs(budget)
    if given:
        return _first_that_fits(budget, in_one_pass, directly, by_pairs)
    few = len(lefts) * len(rights) < 10 * _FEW_VISITS
    if few and sum((masks[a] | masks[b]).bit_count() for a, b in pairs()) < _FEW_VISITS // 5:
        return _first_that_fits(budget, by_pairs, directly)
    return _first_that_fits(budget, in_one_pass, by_pairs)


class _Moments:
    """Σw, Σw·s and Σw·s² over some outcomes of weight w, where s is a running sum.

    These multiply as independent parts do, so elimination carries them like plain weights.
    """

    __slots__ = ("first", "mass", "second")

    def __init__(self, mass: int, first: int, second: int) -> None:
        self.mass, self.first, self.second = mass, first, second

    def __add__(self, other: _Moments | int) -> _Moments:
        if isinstance(other, int):
            return _Moments(self.mass + other, self.first, self.second)
        return _Moments(
            self.mass + other.mass, self.first + other.first, self.second + other.second
        )

    def __mul__(self, other: _Moments | int) -> _Moments:
        if isinstance(other, int):
            return _Moments(self.mass * other, self.first * other, self.second * other)
        first = self.mass * other.first + self.first * other.mass
        second = self.mass * other.second + 2 * self.first * other.first + self.second * other.mass
        return _Moments(self.mass * other.mass, first, second)

    __radd__, __rmul__ = __add__, __mul__


def _first_moments(
    terms: dict[Node, Any], given: Sequence[Node], budget: Budget
) -> tuple[Number, Number] | None:
    """The mean and variance of a sum in one elimination; None unless all is finite and rational."""

    def query(engine: Engine) -> tuple[Number, Number] | None:
        columns = engine.columns([*terms, *gathered(given, "and")])
        rational = all(isinstance(scale, int | Fraction) for scale in terms.values())
        if engine.latents is not None or not rational or not all(c.numeric for c in columns):
            return None
        scaled = zip(columns, terms.values(), strict=False)
        numerators, unit = over_one_denominator(v * scale for c, scale in scaled for v in c.values)
        values = iter(numerators)
        for column in columns[: len(terms)]:
            rows = zip(engine.assignments(column.scope), values, strict=False)
            engine.factors.append(Factor(column.scope, {k: _Moments(1, v, v * v) for k, v in rows}))
        table, _ = engine.marginal(0, [], columns[len(terms) :])
        if not table:
            raise impossible()
        sums = _Moments(0, 0, 0) + table[()]
        spread = sums.second * sums.mass - sums.first**2
        return ratio(sums.first, sums.mass * unit), ratio(spread, (sums.mass * unit) ** 2)

    return run(query, budget)
