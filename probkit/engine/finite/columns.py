"""A function of a few variables, as its value at every assignment to them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import compress, islice, product, starmap
from math import prod
from typing import TYPE_CHECKING, Any, cast

from probkit.budget import spend
from probkit.distributions.finite import merged, unified
from probkit.engine.finite.factors import (
    Definition,
    Factor,
    Key,
    Prior,
    eliminated,
    product_of,
)
from probkit.engine.finite.rings import Weight, heft, multiplied
from probkit.engine.functions import Function
from probkit.engine.gaps import Partial
from probkit.engine.operations import Joint, Operation
from probkit.errors import LimitError
from probkit.numbers.float_literals import kinds_in
from probkit.numbers.lazy import holds_symbolic, is_symbolic
from probkit.numbers.watching import watched

if TYPE_CHECKING:
    from probkit.engine.infinite.latents import Latents

_NUMBERS = {int, bool, Fraction}
_PLAIN = {*_NUMBERS, str}
_PLAIN_OR_TUPLE = {*_PLAIN, tuple}
_SHORTER = "use smaller counts, or give some of the symbols values"
_STEPS_PER_CHECKED_ROW = 10
_STEPS_PER_IRRATIONAL_ROW = 200
_STEPS_PER_SYMBOLIC_ROW = 500
_TOO_MANY = (
    "too many combinations of values are needed at once. In place of a function of a tuple, use "
    "arithmetic, comparisons, sum_of, max_of, or the count and pattern of a draw"
)


class Tuples:
    """Every tuple of `repeat` values, in order, without holding them all."""

    def __init__(self, values: Sequence[Any], repeat: int) -> None:
        self.values, self.repeat = values, repeat

    def __len__(self) -> int:
        return int(len(self.values) ** self.repeat)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return product(self.values, repeat=self.repeat)


class Column:
    """Values in the order of `itertools.product` over the scope."""

    __slots__ = ("narrow", "numeric", "partial", "scope", "symbolic", "values")

    def __init__(self, scope: Key, values: Any, symbolic: bool | None = None) -> None:
        self.scope, self.values = scope, values
        kinds = {tuple} if isinstance(values, Tuples) else set(map(type, values))
        self.numeric, self.partial = kinds <= _NUMBERS, Partial in kinds
        if symbolic is None and not kinds <= _PLAIN:
            symbolic = not self.kinds() <= _PLAIN_OR_TUPLE and any(map(_is_symbolic, self._items()))
        self.symbolic = bool(symbolic) and not kinds <= _PLAIN
        self.narrow: Column | None = None
        """The same values on one variable that has each just once, if there is one yet."""

    def _items(self) -> Sequence[Any]:
        return self.values.values if isinstance(self.values, Tuples) else self.values

    def kinds(self) -> set[type]:
        """The types of its values, and of their components."""
        return kinds_in(self._items())


def _is_symbolic(value: Any) -> bool:
    if type(value) is Partial:
        return holds_symbolic((value.value, *[gap.where for gap in value.gaps]))
    return holds_symbolic(value)


def outer_product(weights: Iterable[Sequence[Weight]]) -> list[Weight]:
    products: list[Weight] = [1]
    for factor in weights:
        products = [a * b for a in products for b in factor]
    return products


class Tables:
    """The variables and factors of one query, and the columns over them."""

    def __init__(self) -> None:
        self.sizes: list[int] = []
        self.factors: list[Factor] = []
        self.latents: Latents | None = None
        """Present once anything is symbolic: a parameter, or a variable that is not finite."""

    def variable(self, values: Any, symbolic: bool | None = None) -> Column:
        """A new variable with these distinct values, and as yet no factor."""
        self.sizes.append(len(values))
        column = Column((len(self.sizes) - 1,), values, symbolic)
        column.narrow = column
        return column

    def independent(
        self,
        values: Any,
        weights: Sequence[Weight] | None,
        scale: Weight,
        symbolic: bool | None = None,
    ) -> Column:
        column = self.variable(values, symbolic)
        self.factors.append(Prior(column.scope[0], len(values), weights, scale))
        return column

    def assignments(self, scope: Key) -> Iterator[Key]:
        return product(*[range(self.sizes[variable]) for variable in scope])

    def narrowed(self, column: Column) -> Column:
        """The column as a variable of its own, tied to its old scope by a factor."""
        if column.narrow is None:
            if not column.scope:
                return column
            spend(2 * len(column.values), "this query", _TOO_MANY)
            places = {value: place for place, value in enumerate(dict.fromkeys(column.values))}
            column.narrow = self.variable(list(places), column.symbolic)
            rows = zip(self.assignments(column.scope), column.values, strict=True)
            table = {(*key, places[value]): 1 for key, value in rows}
            self.factors.append(Definition(column.scope + column.narrow.scope, table))
        return column.narrow

    def cheapest(self, columns: Sequence[Column]) -> Sequence[Column]:
        """The columns as they are or narrowed, whichever have fewer combinations."""
        size = self._size(_union(columns))
        if size <= 16 or size <= max(len(column.values) for column in columns):
            return columns
        distinct = (
            len(c.narrow.values if c.narrow else set(c.values)) for c in dict.fromkeys(columns)
        )
        return list(map(self.narrowed, columns)) if prod(distinct) < size else columns

    def _size(self, scope: Key) -> int:
        return prod([self.sizes[variable] for variable in scope])

    def _spread(self, column: Column, scope: Key) -> Iterable[Any]:
        """The column's value at each assignment to a wider scope."""
        if column.scope == scope:
            return cast(Iterable[Any], column.values)
        strides = {v: self._size(column.scope[i + 1 :]) for i, v in enumerate(column.scope)}
        places = [0]
        for variable in scope:
            offsets = [strides.get(variable, 0) * j for j in range(self.sizes[variable])]
            places = [place + offset for place in places for offset in offsets]
        return map(list(column.values).__getitem__, places)

    def _rows(self, columns: Sequence[Column], scope: Key) -> Iterator[tuple[Any, ...]]:
        if len(columns) != 1 and scope == sum((column.scope for column in columns), ()):
            return product(*[column.values for column in columns])
        return zip(*[self._spread(column, scope) for column in columns], strict=True)

    def applied(self, operation: Operation, columns: Sequence[Column]) -> Column:
        """The operation on the columns' values."""
        columns = self.cheapest(columns)
        scope, joins = _union(columns), isinstance(operation, Joint)
        symbolic = operation.is_symbolic or any(column.symbolic for column in columns)
        steps = self._size(scope) * (_STEPS_PER_SYMBOLIC_ROW if symbolic else 1)
        spend(steps * (2 + len(columns) // 8 if joins else 1), "this query", _TOO_MANY)
        if not any(column.partial for column in columns):
            if joins:
                return Column(scope, list(self._rows(columns, scope)), symbolic)
            if not symbolic and (
                all(c.numeric for c in columns) or operation.fits(_kinds(columns))
            ):
                try:
                    return Column(scope, self._at_once(operation, columns, scope))
                except LimitError:
                    raise
                except Exception:  # done again below, where each error stays with its own row
                    pass
        spend(0 if symbolic else _STEPS_PER_CHECKED_ROW * steps, "this query", _TOO_MANY)
        values = [operation.at(row, self.latents) for row in self._rows(columns, scope)]
        return Column(scope, unified(values))

    def _at_once(self, operation: Operation, columns: Sequence[Column], scope: Key) -> list[Any]:
        function, packed = operation.function(), False
        if isinstance(operation, Function) and not any(Fraction in c.kinds() for c in columns):
            function, packed = watched(operation.call), operation.packed
        results: Iterator[Any]
        if len(columns) == 1 and not packed:
            results = map(function, columns[0].values)
        else:
            results = (map if packed else starmap)(function, self._rows(columns, scope))
        values = list(islice(results, 1))
        if any(is_symbolic(x) and not x.is_Atom for x in values):  # as the rest are, most likely
            spend(_STEPS_PER_IRRATIONAL_ROW * self._size(scope), "this query", _TOO_MANY)
        values += results
        if set(map(type, values)) <= operation.stored_kinds:
            return values
        return unified(list(map(cache(operation.outcome), values)))

    def holding(self, event: Column) -> Factor:
        true = compress(self.assignments(event.scope), event.values)
        return Factor(event.scope, dict.fromkeys(true, 1))

    def marginal(
        self, since: int, targets: Sequence[Column], evidence: Sequence[Column] = ()
    ) -> tuple[dict[tuple[Any, ...], Weight], Weight]:
        """The weight of each tuple of the targets' values where the evidence holds, and a scale.

        It uses up the factors from position `since` on.
        """
        columns = [*targets, *evidence]
        scope = _union(columns)
        dense = all(type(factor) is Prior for factor in self.factors[since:])
        if dense and self._size(scope) <= 64 + 4 * sum(len(column.values) for column in columns):
            priors = {f.scope[0]: f for f in self.factors[since:] if isinstance(f, Prior)}
            del self.factors[since:]
            used = [priors[variable] for variable in scope]
            table = self._enumerated(used, targets, evidence, scope)
            return table, multiplied([prior.scale for prior in used])
        targets = [self.narrowed(c) if len(c.scope) > 1 or len(targets) > 1 else c for c in targets]
        self.factors += map(self.holding, evidence)
        factors, self.factors[since:] = self.factors[since:], []
        rest = eliminated(factors, set(_union(targets)), self.sizes)
        joint = product_of(rest)
        readers = [_reader(column, joint.scope) for column in targets]
        rows = ((tuple([read(key) for read in readers]), w) for key, w in joint.table.items())
        return merged(rows), multiplied([factor.scale for factor in factors])

    def reached(self, column: Column) -> set[Any]:
        """The values that can occur. Of dependent variables, some combinations cannot."""
        column = self.narrowed(column)
        supports = [Factor(f.scope, dict.fromkeys(f.table, 1)) for f in self.factors]
        joint = product_of(eliminated(supports, set(column.scope), self.sizes))
        return set(map(_reader(column, joint.scope), joint.table))

    def _enumerated(
        self, priors: list[Prior], targets: Sequence[Column], evidence: Sequence[Column], scope: Key
    ) -> dict[tuple[Any, ...], Weight]:
        size, single = self._size(scope), len(targets) == 1
        rows: Iterable[Any] = [()] * size
        if targets:
            rows = self._spread(targets[0], scope) if single else self._rows(targets, scope)
        weighted = any(prior.weights for prior in priors)
        if weighted:
            hefts = [max(heft(w), heft(reversed(w))) for prior in priors if (w := prior.weights)]
            spend(size * max(prod(hefts) ** 0.8, prod(hefts) / 2), "this query", _TOO_MANY)
            # A long polynomial has long coefficients.
            spend(size * max(hefts) ** 2 / 600, "this query", _SHORTER)
            weights = outer_product(prior.weights or [1] * prior.size for prior in priors)
            rows = zip(rows, weights, strict=True)
        if evidence:
            rows = compress(rows, map(all, self._rows(evidence, scope)))
        table = merged(rows) if weighted else Counter(rows)
        return {(value,): weight for value, weight in table.items()} if single else table


def _union(columns: Iterable[Column]) -> Key:
    return tuple({variable: None for column in columns for variable in column.scope})


def _reader(column: Column, scope: Key) -> Callable[[Key], Any]:
    values = list(column.values)
    if not column.scope:
        return lambda key: values[0]
    place = scope.index(column.scope[0])
    return lambda key: values[key[place]]


def _kinds(columns: Iterable[Column]) -> set[type]:
    listed = (column.values for column in columns if not isinstance(column.values, Tuples))
    return {tuple}.union(*[map(type, values) for values in listed])
