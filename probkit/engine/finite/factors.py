"""Variable elimination on sparse tables. A variable is a number, and its values are 0, 1, ..."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import TypeAlias

from probkit.budget import spend
from probkit.engine.finite.orders import TANGLED, greedy_order
from probkit.engine.finite.rings import Weight, heft

Key: TypeAlias = tuple[int, ...]

_STEPS_PER_PAIR = 2


class Factor:
    """A weight for each assignment to the scope. One that is not listed has weight 0."""

    __slots__ = ("_table", "scale", "scope")

    def __init__(self, scope: Key, table: dict[Key, Weight], scale: Weight = 1) -> None:
        self.scope, self._table, self.scale = scope, table, scale

    @property
    def table(self) -> dict[Key, Weight]:
        return self._table


class Prior(Factor):
    """The weights of a variable that has no parents, as a list; None if they are all 1."""

    __slots__ = ("size", "weights")

    def __init__(
        self, variable: int, size: int, weights: Sequence[Weight] | None, scale: Weight
    ) -> None:
        self.scope, self.size, self.weights, self.scale = (variable,), size, weights, scale

    @property
    def table(self) -> dict[Key, Weight]:
        return dict(zip(zip(range(self.size)), self.weights or [1] * self.size, strict=True))


class Definition(Factor):
    """It ties the last variable of its scope to the others, of which that is a function."""

    __slots__ = ()


@lru_cache(maxsize=4096)
def _picker(places: Key) -> Callable[[Key], Key]:
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


def _joined(left: Factor, right: Factor, without: int | None) -> Factor:
    """The product of two factors, summed over one variable."""
    both = left.scope + right.scope
    shared = [variable for variable in right.scope if variable in left.scope]
    scope = tuple([variable for variable in dict.fromkeys(both) if variable != without])
    left_key = _picker(tuple(map(left.scope.index, shared)))
    right_key = _picker(tuple(map(right.scope.index, shared)))
    new_key = _picker(tuple(map(both.index, scope)))

    lefts, rights = left.table, right.table
    matching = defaultdict(list)
    for row in rights.items():
        matching[right_key(row[0])].append(row)
    groups = [matching.get(left_key(key), ()) for key in lefts]
    each = _STEPS_PER_PAIR - 1 + len(scope) / 8 + heft(lefts.values()) * heft(rights.values())
    spend(int(each * sum(map(len, groups))), "this query", TANGLED)

    table: dict[Key, Weight] = {}
    for (key, weight), group in zip(lefts.items(), groups, strict=True):
        for other_key, other_weight in group:
            merged = new_key(key + other_key)
            if merged in table:
                table[merged] = table[merged] + weight * other_weight
            else:
                table[merged] = weight * other_weight
    return Factor(scope, table)


_UNIT = Factor((), {(): 1})


def product_of(factors: list[Factor], without: int | None = None) -> Factor:
    """Their product, summed over one variable if one is named. Their scales are left out."""
    first, *rest = sorted(factors, key=lambda factor: len(factor.scope)) or [_UNIT]
    if not rest and without is None:
        return Factor(first.scope, first.table)
    for factor in rest[:-1]:
        first = _joined(first, factor, None)
    return _joined(rest[-1], first, without) if rest else _joined(first, _UNIT, without)


def eliminated(factors: list[Factor], keep: Collection[int], sizes: list[int]) -> list[Factor]:
    """Factors whose product is that of these, summed over every variable but those kept."""
    holding: defaultdict[int, list[Factor]] = defaultdict(list)
    for factor in factors:
        for variable in factor.scope:
            holding[variable].append(factor)
    alive = dict.fromkeys(factors)
    for variable in greedy_order([factor.scope for factor in factors], keep, sizes):
        used = [factor for factor in holding.pop(variable) if factor in alive]
        new = product_of(used, variable)
        for factor in used:
            del alive[factor]
        alive[new] = None
        for other in new.scope:
            holding[other].append(new)
    return list(alive)
