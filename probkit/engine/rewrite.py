"""The graph of a query, rewritten so that its structure shows: shared parts, and flat sums."""

from __future__ import annotations

import operator
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any

from probkit.budget import spend
from probkit.distributions.counting import Counting
from probkit.distributions.finite import Finite, Weights
from probkit.engine.draws.features import Total, read_further
from probkit.engine.draws.tables import comparable_waits, without_draws
from probkit.engine.functions import Function
from probkit.engine.graph import (
    Apply,
    Node,
    Reading,
    Source,
    Urn,
    ancestors,
    count_uses,
    linear,
    number_family,
    postorder,
    rebuilt,
    with_parents,
)
from probkit.engine.operations import Extreme, Item, Joint, Linear, Magnitude, Operation, Product
from probkit.engine.relations import Comparison, Endless, Membership, Relation
from probkit.engine.samples.statistics import may_hold_samples
from probkit.engine.unknowns.space import SPACE, no_distribution
from probkit.numbers.arithmetic import ratio
from probkit.numbers.comparison import is_zero
from probkit.numbers.conversion import as_outcome
from probkit.numbers.lazy import is_symbolic

STEPS_PER_NODE = 60


def simplified(roots: Sequence[Node], targets: int) -> Sequence[Node]:
    """The graph that the engine evaluates. The roots after the first few must all be true."""
    nodes = ancestors(roots)
    spend(STEPS_PER_NODE * len(nodes), "a model this large", "use fewer variables")
    if SPACE in nodes:
        raise no_distribution()
    if may_hold_samples(nodes, extremes=True):
        from probkit.engine.samples.laws import require_one_law, without_samples

        require_one_law(roots)
        nodes = ancestors(roots := without_samples(roots))
    if any(map(_is_many_counts, nodes)):
        roots = rebuilt(roots, nodes, lambda n: _as_counts(n) if _is_many_counts(n) else n)
        nodes = ancestors(roots)
    roots = _shared(roots, nodes)
    if any(isinstance(node.operation, Item) for node in nodes):
        roots = _with_margins(roots)
    if readings := [node for node in nodes if isinstance(node, Reading)]:
        if not all(isinstance(node.parents[0], Urn) for node in readings):
            from probkit.engine.processes.substitutes import without_processes

            roots = without_processes(roots, roots[targets:])
        roots = without_draws(roots, roots[targets:])
    elif not any(_is_associative(n) or isinstance(n.operation, Function) for n in nodes):
        return roots
    return _flattened(roots)


def _is_associative(node: Node) -> bool:
    return node.operation is not None and node.operation.is_associative


def _is_many_counts(node: Node) -> bool:
    if not isinstance(node, Source) or node.is_space or not isinstance(node.distribution, Finite):
        return False
    return bool(node.distribution.as_trials()) and (node.distribution.table_cost() or 0) > 10_000


def _as_counts(node: Any) -> Node:
    """The counts of a draw, of which a query may need only one or two."""
    size, chances = node.distribution.as_trials()
    urn = Urn(Weights.of(range(len(chances)), chances).table, size, replace=True)
    counts = (Total(partial(operator.eq, i)) for i in range(len(chances)))
    return Apply(Joint(), [Reading(urn, count) for count in counts])


def _with_margins(roots: list[Node]) -> list[Node]:
    """A vector of which only some components are read becomes its family's margin for those."""
    nodes = ancestors(roots)
    uses, items = count_uses(roots, nodes), defaultdict(list)
    for node in nodes:
        if isinstance(node.operation, Item) and type(node.operation.index) is int:
            items[node.parents[0]].append((node.operation.index, node))
    new: dict[Node, Node] = {}
    for vector, read in items.items():
        if not isinstance(vector, Source) or vector.repeat is not None or vector.is_space:
            continue
        places = [place for place, _ in read]
        if len(read) == uses[vector] and (margin := vector.distribution.margin(places)):
            source = Source(margin)
            new.update((node, Apply(Item(i), [source])) for i, (_, node) in enumerate(read))
    return rebuilt(roots, nodes, lambda node: new.get(node, node)) if new else roots


def _shared(roots: Sequence[Node], nodes: list[Node]) -> list[Node]:
    """The same function of the same variables becomes one node."""
    known: dict[Any, Node] = {}

    def once(node: Node) -> Node:
        if isinstance(node, Apply) and node.parents:
            node = _simpler(node)
        if isinstance(node, Apply) and node.parents:
            return known.setdefault((node.operation, node.parents), node)
        if isinstance(node, Reading):
            return known.setdefault((type(node.feature), node.feature, node.parents), node)
        return node

    return rebuilt(roots, nodes, once)


def _simpler(node: Apply) -> Node:
    operation, first = node.operation, node.parents[0]
    if isinstance(operation, Item) and isinstance(first.operation, Joint):
        with suppress(ValueError):
            return first.parents[range(len(first.parents)).index(operation.index)]
    reads = isinstance(operation, Function | Comparison | Membership | Item | Endless)
    if reads and isinstance(first, Reading) and (further := read_further(first.feature, operation)):
        return Reading(first.parents[0], further)
    if isinstance(operation, Relation) and (waits := comparable_waits(node.parents)):
        return Apply(operation, waits)
    if isinstance(operation, Relation) and all(map(_is_wide, node.parents)):
        return Apply(Comparison(operation.sign, 0), [Apply(Linear((1, -1)), node.parents)])
    return node


def _is_wide(node: Node) -> bool:
    """Is it a number with so many values that a convolution beats comparing every pair?"""
    if isinstance(node, Source) and isinstance(node.distribution, Counting) and node.repeat is None:
        return (node.distribution.table_cost() or 0) > 100
    return isinstance(node.operation, Linear)


def linear_terms(root: Node, opaque: Container[Node] = ()) -> tuple[dict[Node, Any], Any]:
    """The node as offset + Σ coefficient × term. Sums in `opaque` count as terms."""

    def is_sum(node: Node) -> bool:
        return isinstance(node.operation, Linear) and (node is root or node not in opaque)

    order = postorder([root], lambda node: node.parents[::-1] if is_sum(node) else ())
    scales: dict[Node, Any] = dict.fromkeys(order, 0) | {root: 1}
    offset = 0
    for node in order[::-1]:
        if isinstance(node.operation, Linear) and is_sum(node):
            scale = scales.pop(node)
            offset += scale * node.operation.offset
            for parent, coefficient in _terms(node):
                scales[parent] += scale * coefficient
    scales.update(
        (n, 0) for n, scale in list(scales.items()) if is_symbolic(scale) and is_zero(scale)
    )
    if 0 not in scales.values():
        return scales, offset
    sure = _sure_numbers([node for node, scale in scales.items() if scale == 0])
    return {n: scale for n, scale in scales.items() if scale != 0 or n not in sure}, offset


def _terms(node: Node) -> Iterable[tuple[Node, Any]]:
    """The operands of a sum with their coefficients; nothing for another node."""
    coefficients = node.operation.coefficients if isinstance(node.operation, Linear) else ()
    return zip(node.parents, coefficients, strict=False)


def _sure_numbers(nodes: list[Node]) -> set[Node]:
    """Those that are a number at every outcome. Only of these is X - X simply 0."""
    found: set[Node] = set()
    for node in ancestors(nodes):
        total = isinstance(node.operation, Linear | Product | Magnitude | Extreme)
        law = number_family(node)
        if (law and not law._may_be_infinite()) or (total and found.issuperset(node.parents)):
            found.add(node)
    return found


def _flattened(roots: Sequence[Node]) -> list[Node]:
    """A chain of one associative operation becomes one node, unless a link has another use."""
    nodes = ancestors(roots)
    uses = count_uses(roots, nodes)
    inner = {
        parent
        for node in nodes
        if _is_associative(node)
        for parent in node.parents
        if uses[parent] == 1 and _are_one_kind(parent.operation, node.operation)
    }
    outer = {node for node in nodes if node not in inner}
    new: dict[Node, Node] = {}
    for node in filter(outer.__contains__, nodes):
        if isinstance(node.operation, Linear):
            terms, offset = linear_terms(node, outer)
            new[node] = linear({new[term]: scale for term, scale in terms.items()}, offset)
        else:
            parents = _operands(node, inner) if _is_associative(node) else node.parents
            new[node] = _unpacked(with_parents(node, tuple([new[parent] for parent in parents])))
    flat = [new[root] for root in roots]
    return (
        _with_common_parts(flat)
        if sum(isinstance(node.operation, Linear) for node in outer) > 1
        else flat
    )


def _are_one_kind(first: Operation | None, second: Operation | None) -> bool:
    return first == second or (isinstance(first, Linear) and isinstance(second, Linear))


def _operands(node: Node, inner: Container[Node]) -> list[Node]:
    found, stack = [], list(node.parents[::-1])
    while stack:
        parent = stack.pop()
        if parent in inner:
            stack += parent.parents[::-1]
        else:
            found.append(parent)
    return found


def _unpacked(node: Node) -> Node:
    """A function of a tuple reads the items themselves, so the tuples are never all stored."""
    operation = node.operation
    if isinstance(operation, Function) and isinstance(node.parents[0].operation, Joint):
        return Apply(type(operation)(operation.call, packed=True), node.parents[0].parents)
    return node


def _with_common_parts(roots: list[Node]) -> list[Node]:
    """Terms that occur only together, in the same proportion in several sums, become one sum."""
    nodes = ancestors(roots)
    uses = count_uses(roots, nodes)
    places: defaultdict[Node, list[tuple[Node, Any]]] = defaultdict(list)
    for node in nodes:
        for term, scale in _terms(node):
            if uses[term] > 1 and isinstance(scale, int | Fraction) and scale:
                places[term].append((node, scale))
    signatures = {
        term: tuple((node, as_outcome(ratio(scale, found[0][1]))) for node, scale in found)
        for term, found in places.items()
        if len(found) == uses[term]
    }
    sizes = Counter(signatures.values())
    signatures = {term: signature for term, signature in signatures.items() if sizes[signature] > 1}
    if not signatures:
        return roots
    new: dict[Node, Node] = {}
    parts: dict[Hashable, Node] = {}
    for node in nodes:
        if not isinstance(node.operation, Linear):
            new[node] = with_parents(node, tuple([new[parent] for parent in node.parents]))
            continue
        terms: dict[Node, Any] = {}
        for term, scale in _terms(node):
            if (signature := signatures.get(term)) is None:
                terms[new[term]] = scale
                continue
            if signature not in parts:
                members = (t for t in node.parents if signatures.get(t) == signature)
                parts[signature] = linear({new[t]: places[t][0][1] for t in members})
            terms[parts[signature]] = dict(signature)[node]
        new[node] = linear(terms, node.operation.offset)
    return [new[root] for root in roots]
