"""Many independent symbolic operands made into one, so that no integral has many variables."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import sympy

from probkit.budget import spend
from probkit.distributions.finite import Weights
from probkit.distributions.infinite import Infinite
from probkit.distributions.protocol import Distribution
from probkit.engine.finite.associative import Term, take_priors
from probkit.engine.finite.columns import Column
from probkit.engine.infinite.latents import Latents
from probkit.engine.operations import Extreme, Linear, Operation
from probkit.engine.relations import related
from probkit.numbers.algebra import differentiated
from probkit.numbers.arithmetic import expression
from probkit.numbers.conversion import is_number
from probkit.numbers.dummies import Dummy
from probkit.numbers.lazy import has_symbols
from probkit.symbolic.terms import is_thin

if TYPE_CHECKING:
    from probkit.engine.finite.evaluation import Engine


_FEW = 3  # Gaussians have closed forms up to here


def collapsed(engine: Engine, operation: Operation, terms: list[Term], since: int) -> list[Term]:
    """Terms with the same result, for operands that are independent of all else."""
    latents, is_sum = engine.symbolic(), isinstance(operation, Linear)
    largest = operation.largest if isinstance(operation, Extreme) else None
    groups: defaultdict[Hashable, list[tuple[Column, Any, Any]]] = defaultdict(list)
    for column, scale in terms:
        model, key = _law_of(column, latents), None
        if model is not None and is_sum:
            key = model.summand_kind(expression(scale))
        elif model is not None and largest is not None:
            key = model.extreme_kind(largest)
        groups[key].append((column, scale, model))
    result = [(column, scale) for column, scale, _ in groups.pop(None, [])]
    endless = [
        column
        for column, _ in result
        if not column.partial and all(is_number(v) and latents.among(v) for v in column.values)
    ]
    if (
        largest is not None
        and sum(len(column.values) for column in endless) > _FEW
        and len(endless) > 2
    ):
        result = [term for term in result if term[0] not in endless]
        result += [(column, 1) for column in _by_cdfs(engine, endless, largest, since)]
    elif len(result) > 2:
        result = [(_integrated(engine, column, since), scale) for column, scale in result]
    for group in groups.values():
        columns, scales, models = map(list, zip(*group, strict=True))
        model, scale = None, 1
        if len(group) > 1 and is_sum:
            scaled = list(zip(models, map(expression, scales), strict=True))
            model, scale = models[0].summed(scaled) or (None, 1)
        elif len(group) > 1:
            model = models[0].extreme(models, largest)
        if model is None:
            result += zip(columns, scales, strict=True)
        else:
            take_priors(engine, columns, since)
            result.append((engine.independent([latents.new(model)], None, 1), scale))
    return result


def _law_of(column: Column, latents: Latents) -> Distribution[Any, Any] | None:
    """The distribution of a column that is one plain draw, or its square."""
    value = column.values[0]
    if len(column.values) > 1 or not has_symbols(value) or not is_number(value):
        return None
    base, exponent = value.as_base_exp()
    model, point = latents.laws.get(base, (None, ()))
    if model is None or isinstance(point, tuple) or latents.among(list(model.free_symbols)):
        return None
    return model if exponent == 1 else model.squared() if exponent == 2 else None


class _Extreme(Infinite[Any]):
    """The law of a maximum or minimum, while it is a variable of one query."""

    variables: tuple[sympy.Symbol]

    def __init__(self, formula: sympy.Expr, t: sympy.Symbol) -> None:
        self._set(variables=(t,), is_discrete=bool(t.is_integer), _parameters={"formula": formula})

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return super().free_symbols - set(self.variables)

    def point(self, name: str = "x") -> sympy.Symbol:
        return Dummy(name, **self.variables[0].assumptions0)

    def formula(self, x: Any) -> sympy.Expr:
        return self._parameters["formula"].xreplace({self.variables[0]: x})

    def region(self, x: Any) -> sympy.Basic:
        return sympy.true

    _at = _mean = _sample = NotImplemented  # it never leaves the engine


def _by_cdfs(engine: Engine, columns: list[Column], largest: bool, since: int) -> list[Column]:
    """P(all are within t) is the product of their own. Point masses leave them apart."""
    latents = engine.symbolic()
    values = [value for column in columns for value in column.values]
    whole = all(value.is_integer for value in values)
    t = sympy.Dummy("t", real=True, integer=whole or None)
    if not whole and not all(is_thin(value - t, latents.reals_among(value)) for value in values):
        return columns
    copies, chances = Counter[Hashable](), dict[Hashable, sympy.Expr]()
    for column, prior in zip(columns, take_priors(engine, columns, since), strict=True):
        weights = prior.weights or [1] * prior.size
        masses = [expression(engine.ring.ratio(w, prior.scale)) for w in weights]
        law = _law_of(column, latents)
        key = (tuple(column.values) if law is None else law, *masses)
        if key not in chances:
            events = (related("<=" if largest else ">", value, t) for value in column.values)
            chances[key] = latents.added(map(latents.expect, masses, zip(events)))
        copies[key] += 1
    within = sympy.Mul(*[chances[key] ** n for key, n in copies.items()])
    change = within - within.xreplace({t: t - 1}) if whole else differentiated(within, t)
    return [engine.independent([latents.new(_Extreme(change if largest else -change, t))], None, 1)]


def _integrated(engine: Engine, column: Column, since: int) -> Column:
    """A column of finitely many values, or of conditions, with its symbols integrated out."""
    latents = engine.symbolic()
    if (
        column.partial
        or any(is_number(v) and has_symbols(v) for v in column.values)
        or not latents.laws
    ):
        return column
    spend(30 * len(column.values), "a symbolic table this large", "ask about fewer values")
    (prior,) = take_priors(engine, [column], since)
    masses: defaultdict[Any, sympy.Expr] = defaultdict(lambda: sympy.S.Zero)
    for value, weight in zip(column.values, prior.weights or [1] * prior.size, strict=True):
        mass = expression(engine.ring.ratio(weight, prior.scale))
        if has_symbols(value):
            masses[True] += (chance := latents.expect(mass, [value]))
            masses[False] += latents.expect(mass) - chance
        else:
            masses[value] += latents.expect(mass)
    table, scale = engine.ring.table(Weights(dict(masses), 1))
    return engine.independent(list(table), list(table.values()), scale)
