"""Many independent symbolic operands made into one, so that no integral has many variables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import sympy

from probkit.budget import spend
from probkit.distributions.finite import Weights
from probkit.distributions.protocol import Distribution
from probkit.engine.finite.associative import Term, take_priors
from probkit.engine.finite.columns import Column
from probkit.engine.infinite.extremes import by_cdfs, has_no_atom
from probkit.engine.infinite.latents import Latents
from probkit.engine.operations import Extreme, Linear, Operation
from probkit.numbers.arithmetic import expression
from probkit.numbers.conversion import is_number
from probkit.numbers.lazy import has_symbols

if TYPE_CHECKING:
    from probkit.engine.finite.evaluation import Engine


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
    if largest is not None and engine.by_cdfs and (endless := _merged_by_cdfs(result, latents)):
        laws = {column: _law_of(column, latents) for column in endless}
        rest = [term for term in result if term[0] not in laws]
        return [*rest, (by_cdfs(engine, laws, largest, since), 1)]
    return [(_integrated(engine, c, since), s) for c, s in result] if len(result) > 2 else result


def _merged_by_cdfs(terms: list[Term], latents: Latents) -> list[Column]:
    """The operands of an extreme that are better taken together. Point masses leave them apart."""
    columns = [
        column
        for column, _ in terms
        if not column.partial and all(is_number(v) and latents.among(v) for v in column.values)
    ]
    values = [value for column in columns for value in column.values]
    if len(columns) < 3:
        return []
    is_whole = all(value.is_integer for value in values)
    return columns if is_whole or all(has_no_atom(value, latents) for value in values) else []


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
