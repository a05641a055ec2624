"""The most probable values of some variables: variable elimination, with max in place of +."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from probkit.budget import spend
from probkit.distributions.finite import exactly_ordered
from probkit.engine.finite.columns import Column
from probkit.engine.finite.evaluation import Engine, run
from probkit.engine.finite.factors import Definition, Factor, eliminated, product_of
from probkit.engine.finite.rings import Ring, Weight
from probkit.engine.gaps import Partial
from probkit.engine.graph import Node, gathered
from probkit.engine.measure import impossible
from probkit.engine.plan import InapplicableError
from probkit.engine.processes.features import has_waits
from probkit.engine.relations import AND
from probkit.errors import UnsupportedError
from probkit.numbers.arithmetic import expression, settled
from probkit.numbers.comparison import sign
from probkit.numbers.lazy import flint, is_symbolic, sympy

_STEPS_PER_ENTRY = 4
_STEPS_PER_WEIGHT = 300
_COMPARING = "comparing the weights of paths", "use fewer variables"


class _Path:
    """A weight, and the values chosen on the way to it, as the digits of one number: its rank.

    The first variable has the highest digit, so of two equal weights the lower rank comes first in
    the order of tuples, whatever the order of elimination. The digits are the back-pointers too.
    """

    __slots__ = ("rank", "weight")

    def __init__(self, weight: Any, rank: int) -> None:
        self.weight, self.rank = weight, rank

    def __add__(self, other: _Path) -> _Path:
        first, second = (self, other) if self.rank < other.rank else (other, self)
        return second if second.weight > first.weight else first

    def __mul__(self, other: _Path | int) -> _Path:
        if isinstance(other, int):  # the 1 that an empty product is
            return self
        return _Path(self.weight * other.weight, self.rank + other.rank)

    __rmul__ = __mul__

    def __len__(self) -> int:
        """Its size, by which the budget charges for arithmetic on it."""
        return 1 + (int(self.weight.bit_length()) + self.rank.bit_length()) // 10_000


class _Product:
    """A product of weights that are not all whole: a ball around its size, and its factors.

    `powers` has a digit for each of the query's distinct weights: how many times it is a factor.
    """

    __slots__ = ("ball", "powers", "weights")

    def __init__(self, ball: Any, powers: int, weights: _Weights) -> None:
        self.ball, self.powers, self.weights = ball, powers, weights

    def __mul__(self, other: _Product) -> _Product:
        return _Product(self.ball * other.ball, self.powers + other.powers, self.weights)

    def __gt__(self, other: _Product) -> bool:
        if self.powers == other.powers or self.ball < other.ball:
            return False
        return self.ball > other.ball or self.weights.exceeds_one(self.powers - other.powers)

    def bit_length(self) -> int:
        return self.powers.bit_length() // 4


class _Weights:
    """The distinct weights of a query's factors, from which `_Product`s are made."""

    def __init__(self, ring: Ring, factors: int) -> None:
        self.ring, self.bits = ring, factors.bit_length() + 1
        self.known: dict[sympy.Expr, _Product | None] = {}
        self.exceeds_one = cache(self._exceeds_one)

    def product(self, weight: Weight) -> _Product | None:
        """None if the weight is 0, in any spelling."""
        from probkit.engine.finite.circuits import Circuit
        from probkit.numbers.enclosure import enclose

        is_circuit = isinstance(weight, Circuit)
        value = weight.formula() if is_circuit else expression(self.ring.ratio(weight, 1))
        if value not in self.known:
            spend(_STEPS_PER_WEIGHT, *_COMPARING)
            ball = flint.arb.nan() if value.free_symbols else abs(enclose(value, 64))
            made = _Product(ball, 1 << self.bits * len(self.known), self)
            self.known[value] = made if ball > 0 or sign(value) != 0 else None
        return self.known[value]

    def exact(self, powers: int) -> sympy.Expr:
        """The product of the weights, each to the power of its digit, which may be negative."""
        spend(len(self.known) * (2 + len(self.known) // 200), *_COMPARING)
        half, factors = 1 << self.bits - 1, []
        for value in self.known:
            powers, digit = divmod(powers + half, 2 * half)
            if digit != half:
                spend(_STEPS_PER_WEIGHT, *_COMPARING)
                factors.append(value ** (digit - half))
        return sympy.Mul(*factors)

    def _exceeds_one(self, powers: int) -> bool:
        """Two paths hold entries of the same factors, so the scales cancel, with their signs."""
        found = sign(settled(self.exact(powers) - 1))
        if found is None:
            raise UnsupportedError(
                "which values are the most probable depends on the symbols: give them values"
            )
        return found > 0


def ordered(values: Sequence[Any]) -> list[int]:
    """The places of the values, least first; as they are listed, if they have no order."""
    key: Callable[[Any], Any] = exactly_ordered if any(map(is_symbolic, values)) else lambda x: x
    places = [place for place, value in enumerate(values) if type(value) is not Partial]
    with suppress(TypeError):
        return sorted(places, key=lambda place: key(values[place]))
    return places


def best_values(targets: Sequence[Node], given: Sequence[Node]) -> tuple[Any, ...]:
    """The least of the most probable tuples, unless a continuous or countable variable is left."""

    def query(engine: Engine) -> tuple[Any, ...]:
        columns = engine.columns(targets, gathered(given, AND))
        latents = engine.latents
        latent = latents and latents.among([*engine.ring.unknowns, *latents.likelihoods])
        may_never_end = latents and latents.known and has_waits([*targets, *given])
        if latent or may_never_end or any(_is_open(column, engine) for column in columns):
            raise InapplicableError
        asked = [engine.narrowed(column) for column in columns[: len(targets)]]
        evidence = columns[len(targets) :]
        _require_defined(engine, asked, evidence)
        for event in evidence:
            engine.factors.append(engine.holding(_where(event, lambda value: value is True)))
        chosen = _maximised(engine, [column for column in dict.fromkeys(asked) if column.scope])
        return tuple(list(c.values)[chosen(*c.scope) if c.scope else 0] for c in asked)

    return run(query)


def _is_open(column: Column, engine: Engine) -> bool:
    return column.symbolic and any(
        type(value) in (Partial, tuple) or getattr(value, "free_symbols", None)
        for value in column.values
    )


def _where(column: Column, test: Callable[[Any], bool]) -> Column:
    return Column(column.scope, list(map(test, column.values)))


def _require_defined(engine: Engine, targets: list[Column], evidence: list[Column]) -> None:
    """Raise the error of a missing value, if one can occur."""
    doubtful = [column for column in (*targets, *evidence) if column.partial]
    if not doubtful:
        return

    def mass(columns: list[Column]) -> Weight:
        factors = [*engine.factors, *map(engine.holding, columns)]
        return product_of(eliminated(factors, (), engine.sizes)).table.get((), 0)

    possible = [_where(event, lambda value: value is not False) for event in evidence]
    defined = [_where(column, lambda value: type(value) is not Partial) for column in doubtful]
    if mass(possible) == mass(possible + defined):
        return
    for column in doubtful:
        for gap in dict.fromkeys(value for value in column.values if type(value) is Partial):
            if mass([*possible, _where(column, gap.__eq__)]) != 0:
                raise gap.gaps[0].error


def _maximised(engine: Engine, asked: list[Column]) -> Callable[[int], int]:
    """For each variable that is asked about, the place of its best value."""
    orders = {column.scope[0]: ordered(list(column.values)) for column in asked}
    kept = set(orders)
    for factor in engine.factors:  # a function of them has one value, so its sum is its maximum
        if isinstance(factor, Definition) and kept.issuperset(factor.scope[:-1]):
            kept.add(factor.scope[-1])
    factors = eliminated(engine.factors, kept, engine.sizes)
    tables = [factor.table for factor in factors]
    spend(_STEPS_PER_ENTRY * sum(map(len, tables)), *_COMPARING)

    weights = _Weights(engine.ring, len(factors) + len(orders))
    whole = all(type(weight) is int for table in tables for weight in table.values())
    lifted: Callable[[Weight], Any] = int if whole else weights.product
    paths = []
    for factor, table in zip(factors, tables, strict=True):
        entries = {key: _Path(w, 0) for key, weight in table.items() if (w := lifted(weight))}
        paths.append(Factor(factor.scope, entries, factor.scale))
    shifts, shift = {}, 0
    for variable, order in reversed(orders.items()):
        digits = (_Path(lifted(1), rank << shift) for rank in range(len(order)))
        paths.append(Factor((variable,), dict(zip(zip(order), digits, strict=True))))
        shifts[variable], shift = shift, shift + len(order).bit_length()

    def choice(path: _Path, variable: int) -> int:
        order = orders[variable]
        return order[(path.rank >> shifts[variable]) % (1 << len(order).bit_length())]

    best = product_of(eliminated(paths, (), engine.sizes)).table.get(())
    if best is None:
        raise impossible()
    return lambda variable: choice(best, variable)
