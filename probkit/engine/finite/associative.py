"""An associative operation on many columns. Operands that nothing else reads go in bulk."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from probkit.budget import spend
from probkit.distributions.finite import merged
from probkit.engine.finite.columns import Column
from probkit.engine.finite.convolution import Copies, extreme, summed
from probkit.engine.finite.factors import Prior
from probkit.engine.finite.rings import multiplied
from probkit.engine.operations import Extreme, Linear, Operation, Product

if TYPE_CHECKING:
    from probkit.engine.finite.evaluation import Engine

Term = tuple[Column, Any]  # with its coefficient


def associated(
    engine: Engine, operation: Operation, columns: list[Column], own: list[bool], since: int
) -> Column:
    """`own` marks the operands that are independent of all else; their priors follow `since`."""
    coefficients = operation.coefficients if isinstance(operation, Linear) else [1] * len(columns)
    terms = list(zip(columns, coefficients, strict=True))
    private = [term for term, mine in zip(terms, own, strict=True) if mine]
    if len(private) > 1:
        others = [term for term, mine in zip(terms, own, strict=True) if not mine]
        if engine.latents is not None:
            from probkit.engine.infinite.closure import collapsed

            private = collapsed(engine, operation, private, since)
        terms = others + _in_bulk(engine, operation, private, since)
    return _folded(engine, operation, terms)


def take_priors(engine: Engine, columns: list[Column], since: int) -> list[Prior]:
    """Remove the priors of independent columns from the engine."""
    spend(len(engine.factors) - since, "a model this large", "use fewer variables")
    scopes = {column.scope for column in columns}
    priors = {
        f.scope: f for f in engine.factors[since:] if isinstance(f, Prior) and f.scope in scopes
    }
    engine.factors[since:] = [f for f in engine.factors[since:] if f.scope not in priors]
    return [priors[column.scope] for column in columns]


def _in_bulk(engine: Engine, operation: Operation, terms: list[Term], since: int) -> list[Term]:
    plain = [(c, scale) for c, scale in terms if c.numeric and isinstance(scale, int | Fraction)]
    if len(plain) < 2 or isinstance(operation, Product):
        return terms
    priors = take_priors(engine, [column for column, _ in plain], since)
    copies = _alike(plain, priors)
    table = extreme(copies, operation.largest) if isinstance(operation, Extreme) else summed(copies)
    scale = multiplied([prior.scale for prior in priors])
    bulk = engine.independent(list(table), list(table.values()), scale)
    used = {column for column, _ in plain}
    return [*[term for term in terms if term[0] not in used], (bulk, 1)]


def _alike(terms: list[Term], priors: list[Prior]) -> Copies:
    tables: dict[Hashable, dict[Any, Any]] = {}
    counts: Counter[Hashable] = Counter()
    for (column, scale), prior in zip(terms, priors, strict=True):
        weights = prior.weights or [1] * prior.size
        # Long weights take long to hash, and draws from one distribution share theirs.
        short = type(prior.scale) is int and prior.scale.bit_length() < 200
        whole = short and set(map(type, weights)) == {int}
        key = (scale, *column.values, *(weights if whole else map(id, weights)))
        if key not in tables:
            values = column.values if scale == 1 else [value * scale for value in column.values]
            tables[key] = merged(zip(values, weights, strict=True))
        counts[key] += 1
    return [(tables[key], count) for key, count in counts.items()]


def _folded(engine: Engine, operation: Operation, terms: list[Term]) -> Column:
    is_sum, offset = isinstance(operation, Linear), getattr(operation, "offset", 0)

    def applied(pairs: list[Term], constant: Any = 0) -> Column:
        step = Linear([scale for _, scale in pairs], constant) if is_sum else operation
        return engine.applied(step, [column for column, _ in pairs])

    # Symbols have one value each, and sympy builds a long sum far faster in one go.
    single = [term for term in terms if len(term[0].values) == 1]
    if len(single) > 2:
        terms = [(applied(single), 1), *[term for term in terms if len(term[0].values) > 1]]
    so_far = terms[0]
    for term in terms[1:-1]:
        so_far = applied([so_far, term]), 1
    if len(terms) == 1 and so_far[1] == 1 and offset == 0 and so_far[0].numeric:
        return so_far[0]
    return applied([so_far, *terms[1:][-1:]], offset)
