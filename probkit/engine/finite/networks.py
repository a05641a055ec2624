"""Queries on a Bayesian network of finite variables with rational probabilities.

Each variable's table is worked out once and kept on its node. Evidence about one variable selects a
part of the tables, and all else in the query is evaluated on the joint table of the few variables
that it reads. A few dice are such a network too. For any other model the answer here is None.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import chain, compress, cycle, product
from math import lcm, prod
from operator import mul
from typing import Any, NamedTuple, TypeAlias

from probkit.budget import spend, steps_left
from probkit.distributions.finite import Finite, merged
from probkit.engine.finite.columns import outer_product
from probkit.engine.finite.dense import contracted
from probkit.engine.finite.orders import TANGLED
from probkit.engine.finite.schedule import Shape, schedule_for
from probkit.engine.functions import Function
from probkit.engine.graph import Apply, Child, Node, Source
from probkit.engine.operations import Joint, Operation
from probkit.errors import LimitError
from probkit.numbers.float_literals import kinds_in
from probkit.numbers.lazy import holds_symbolic
from probkit.numbers.rational import integer_product

_NUMBERS = {int, bool, Fraction}
_PLAIN = {*_NUMBERS, str, tuple}

# Past these, the general engine does better: it sums by convolution, and lists no zeros.
_MOST_OPERATIONS = 50
_MOST_ROWS = 250
_MOST_VALUES = 2000
_ENTRIES_PER_WEIGHT = 25
_MOST_EXCESS = 100_000

_STEPS_PER_VARIABLE = 50
_WORK = "this query", "use fewer variables, or give them fewer parents"


Values: TypeAlias = tuple[Any, set[type]]
"""A list of values, with their types."""


class Conditional(NamedTuple):
    """P(a variable | its parents): a row of weights for each tuple of their values, end to end."""

    parents: tuple[Node, ...]
    values: tuple[Any, ...]
    kinds: set[type]
    weights: list[int]
    scale: int
    excess: int
    """How many more entries it has than a list of its weights that are not 0 would be worth."""


class _UnfitError(Exception):
    """The model is not such a network."""


def _rows(node: Any, parents: dict[Node, Conditional]) -> list[Any]:
    """The distribution at each tuple of the parents' values."""
    if type(node) is Source:
        return [node.distribution]
    (parent,), count = node.parents, prod([len(table.values) for table in parents.values()])
    is_joint = type(parent.operation) is Joint and parent.parents == tuple(parents)
    if count > (steps_left() // 20 if is_joint or len(parents) == 1 else _MOST_ROWS):
        raise _UnfitError
    spend(10 * count, *_WORK)
    keys = list(_tuples(parents)) if is_joint else _evaluated(parent, _columns(parents))[0]
    try:
        if is_joint:
            return list(map(node.kernel, keys))
        return list(map({key: node.kernel(key) for key in dict.fromkeys(keys)}.get, keys))
    except LimitError:
        raise
    except Exception:  # it counts only if those values can occur together
        raise _UnfitError from None


def _tuples(variables: dict[Node, Conditional]) -> Iterator[tuple[Any, ...]]:
    return product(*[table.values for table in variables.values()])


def _columns(variables: dict[Node, Conditional]) -> dict[Node, Values]:
    """Each variable's value in each tuple of all their values."""
    pairs = zip(variables.items(), zip(*_tuples(variables), strict=True), strict=True)
    return {node: (values, table.kinds) for (node, table), values in pairs}


def _kinds(values: Sequence[Any]) -> set[type]:
    kinds = kinds_in(values)
    if not kinds <= _PLAIN and any(map(holds_symbolic, values)):
        raise _UnfitError
    return kinds


def _conditional(node: Node, parents: dict[Node, Conditional]) -> Conditional:
    models, rows = _rows(node, parents), []
    if not all(issubclass(kind, Finite) for kind in set(map(type, models))):
        raise _UnfitError
    for model in models:
        cost = model.table_cost() if model.is_rational else None
        if cost is None or cost > _MOST_VALUES:
            raise _UnfitError
        rows.append(model.weights())
    tables, totals = zip(*rows, strict=True)
    if max(map(len, tables)) > _MOST_VALUES:
        raise _UnfitError
    values = tuple(tables[0])
    if ragged := not all(map(values.__eq__, map(tuple, tables))):
        values = tuple(dict.fromkeys(chain.from_iterable(tables)))
    scale = lcm(*set(totals))
    steps = len(rows) * len(values) * (1 + scale.bit_length() // 100) // 3
    unlisted = len(rows) * len(values) - _ENTRIES_PER_WEIGHT * sum(map(len, tables))
    if 4 * steps > steps_left() or unlisted > (_MOST_EXCESS if len(parents) > 1 else 0):
        raise _UnfitError
    spend(steps, *_WORK)
    if ragged:
        zeros = dict.fromkeys(values, 0)
        rows = [(zeros | table, own) for table, own in rows]
    weights = [w * times for table, own in rows for times in [scale // own] for w in table.values()]
    if 0 in weights:
        possible = [any(weights[i :: len(values)]) for i in range(len(values))]
        if not all(possible):
            values, weights = (*compress(values, possible),), [*compress(weights, cycle(possible))]
    size = len(weights)
    excess = size - _ENTRIES_PER_WEIGHT * (size - weights.count(0))
    return Conditional(tuple(parents), values, _kinds(values), weights, scale, excess)


def _converted(
    node: Any, parents: dict[Node, Conditional], alike: dict[Hashable, Conditional]
) -> Conditional:
    """Draws from one distribution share a table, and so do the steps of a chain."""
    if node.parents != tuple(parents):
        return _conditional(node, parents)
    key = (node.kernel, parents[node.parents[0]].values) if parents else id(node.distribution)
    if key not in alike:
        alike[key] = _conditional(node, parents)
    return Conditional(node.parents, *alike[key][1:])


def _network(variables: Sequence[Node]) -> dict[Node, Conditional]:
    """The variables and their ancestors, each after its parents."""
    found: dict[Node, Conditional] = {}
    alike: dict[Hashable, Conditional] = {}
    stack: list[Any] = list(variables)
    excess, most = 0, steps_left() // (2 * _STEPS_PER_VARIABLE)
    while stack:
        if len(stack) + len(found) > most:
            raise _UnfitError
        node = stack[-1]
        if node in found:
            stack.pop()
            continue
        if type(node) is not Child and (type(node) is not Source or node.repeat is not None):
            raise _UnfitError
        table = node.conditional
        above = table.parents if table else _read_by(node.parents)
        if waiting := [parent for parent in above if parent not in found]:
            stack += waiting
            continue
        if table is None:
            parents = {parent: found[parent] for parent in above}
            node.conditional = table = _converted(node, parents, alike)
        found[stack.pop()] = table
        if (excess := excess + table.excess) > _MOST_EXCESS:
            break
    if excess > 0:
        raise _UnfitError
    return found


def _read_by(roots: Sequence[Node]) -> list[Node]:
    """The variables that some functions read."""
    found: dict[Node, None] = {}
    pending, operations = list(roots), 0
    for node in pending:
        if type(node) is not Apply:
            found[node] = None
        elif (operations := operations + 1) > _MOST_OPERATIONS or not node.parents:
            raise _UnfitError
        else:
            pending += node.parents
    return list(found)


def _applied(operation: Operation, columns: list[Values]) -> Values:
    kinds = columns[0][1] if len(columns) == 1 else set().union(*[own for _, own in columns])
    if type(operation) is Joint:
        return list(zip(*[values for values, _ in columns], strict=True)), kinds | {tuple}
    if operation.is_symbolic or not (kinds <= _NUMBERS or operation.fits(kinds)):
        raise _UnfitError
    try:
        function = operation.function()
        if isinstance(operation, Function):  # the user's own may be slow
            function = cache(function)
        results = list(map(function, *[values for values, _ in columns]))
        if (kinds := set(map(type, results))) <= operation.stored_kinds:
            return results, kinds
        results = list(map(operation.outcome, results))
    except LimitError:
        raise
    except Exception:  # it counts only if those values can occur
        raise _UnfitError from None
    return results, _kinds(results)


def _evaluated(node: Any, known: dict[Node, Values]) -> Values:
    if node not in known:
        spend(10 + len(next(iter(known.values()))[0]), *_WORK)
        known[node] = _applied(node.operation, [_evaluated(p, known) for p in node.parents])
    return known[node]


def _joint(
    network: dict[Node, Conditional], keep: list[Node], allowed: dict[Node, list[bool]]
) -> Sequence[int]:
    """The weights of the tuples of the kept variables' values, where all have values allowed."""
    if len(network) == len(keep) and not allowed and not any(t.parents for t in network.values()):
        return outer_product([network[node].weights for node in keep])
    number = dict(zip(network, range(len(network)), strict=True))
    sizes = tuple([len(table.values) for table in network.values()])
    fixed = {number[n]: 0 for n, table in network.items() if len(table.values) == 1}
    scopes = [(*map(number.__getitem__, t.parents), i) for i, t in enumerate(network.values())]
    tables: list[Sequence[int]] = [table.weights for table in network.values()]
    bits = [table.scale.bit_length() for table in network.values()]
    for node, truths in allowed.items():
        if truths.count(True) == 1:
            fixed[number[node]] = truths.index(True)
        if number[node] not in fixed or node in keep or True not in truths:
            scopes.append((number[node],))
            tables.append(truths)
            bits.append(0)
    kept = tuple([number[node] for node in keep])
    for variable in kept:
        fixed.pop(variable, None)
    for i, scope in enumerate(scopes):
        if not fixed.keys().isdisjoint(scope):
            start = 0
            for variable in scope:
                start = start * sizes[variable] + fixed.get(variable, 0)
            tables[i] = tables[i][start:]
    schedule = schedule_for(Shape(tuple(scopes), tuple(bits), sizes, frozenset(fixed), kept))
    if schedule.steps > steps_left() and any(0 in table.weights for table in network.values()):
        raise _UnfitError  # with their zeros left out, the tables may yet fit
    spend(schedule.steps, "this query", TANGLED)
    return contracted(tables, schedule)


def network_rows(
    targets: Sequence[Node], evidence: Sequence[Node]
) -> tuple[dict[tuple[Any, ...], int], int] | None:
    """The weight of each tuple of the targets' values where the evidence holds, and a scale."""
    try:
        return _rows_of(targets, evidence)
    except _UnfitError:
        return None


def _rows_of(
    targets: Sequence[Node], evidence: Sequence[Node]
) -> tuple[dict[tuple[Any, ...], int], int]:
    reads = [_read_by([event]) for event in evidence]
    shared = [event for event, read in zip(evidence, reads, strict=True) if len(read) > 1]
    keep = _read_by([*targets, *shared])
    network = _network([*[read[0] for read in reads], *keep])
    size = prod([len(network[node].values) for node in keep])
    if not network or (
        size > _MOST_ROWS and size > sum([len(table.weights) for table in network.values()])
    ):
        raise _UnfitError
    spend(_STEPS_PER_VARIABLE * len(network) + 5 * size, *_WORK)

    allowed: dict[Node, list[bool]] = {}
    for event, (node, *others) in zip(evidence, reads, strict=True):
        if not others:
            table = network[node]
            truths = _evaluated(event, {node: (table.values, table.kinds)})[0]
            allowed[node] = list(map(min, truths, allowed[node])) if node in allowed else truths
    known = _columns({node: network[node] for node in keep})
    outputs = [_evaluated(target, known)[0] for target in targets]
    filters = [_evaluated(event, known)[0] for event in shared]

    weights = _joint(network, keep, allowed)
    rows = zip(zip(*outputs, strict=True) if outputs else [()] * size, weights, strict=True)
    chosen: Iterable[Any] = weights
    for truths in filters:
        chosen = map(mul, chosen, truths)
    return merged(compress(rows, chosen)), integer_product([t.scale for t in network.values()])
