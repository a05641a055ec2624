"""Each draw of a query, replaced by the joint table of just the features that the query reads."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import permutations
from math import perm
from typing import Any

from probkit.budget import spend
from probkit.distributions.categorical import weighted
from probkit.distributions.finite import merged, unified
from probkit.engine.draws.features import (
    Feature,
    First,
    Matches,
    Position,
    Ranked,
    Repeats,
    Total,
    Whole,
    Within,
    read_further,
)
from probkit.engine.draws.places import by_places, with_matches
from probkit.engine.draws.repeats import sequences
from probkit.engine.draws.tallies import TOO_MANY, Tests, pay_to_read, tallied
from probkit.engine.finite.convolution import summed
from probkit.engine.functions import Function
from probkit.engine.graph import (
    Apply,
    Listed,
    Node,
    Reading,
    Source,
    Urn,
    ancestors,
    linear,
    rebuilt,
)
from probkit.engine.operations import Item, Joint, Linear, Power
from probkit.engine.processes.features import Capped, has_waits
from probkit.engine.relations import Comparison
from probkit.errors import UnsupportedError
from probkit.numbers.lazy import holds_symbols, is_symbolic


def without_draws(roots: Sequence[Node], required: Sequence[Node]) -> list[Node]:
    """An equivalent graph with no `Urn` or `Reading`, wherever the required events hold."""
    everything = ancestors(roots)
    readings: defaultdict[Node, list[Reading]] = defaultdict(list)
    for node in everything:
        if isinstance(node, Reading):
            readings[node.parents[0]].append(node)
    tests = {
        node.parents[0]: node.operation.function()
        for node in required
        if isinstance(node.operation, Comparison)
        and isinstance(node.operation.operand, int | Fraction)
    }
    # An infinite wait leaves a sum without a value. Anything else may have one, that is not found.
    uses = (node for node in everything if not _keeps_infinity(node))
    hidden = set(filter(_is_wait, ancestors(p for node in uses for p in node.parents)))
    replacements: dict[Node, Node] = {}
    for urn, nodes in readings.items():
        assert isinstance(urn, Urn)
        features = [
            read_further(n.feature, Linear([1])) if n in hidden else n.feature for n in nodes
        ]
        known = {i: tests[node] for i, node in enumerate(nodes) if node in tests}
        replacements.update(zip(nodes, _nodes_for(urn, features, known), strict=True))
    return rebuilt(roots, everything, lambda node: replacements.get(node, node))


def _is_wait(node: Node) -> bool:
    feature = getattr(node, "feature", None)
    first = feature.feature if isinstance(feature, Within) else feature
    return isinstance(first, First) and first.beyond is None and not first.reads


def _keeps_infinity(node: Node) -> bool:
    """Has it no finite value if an operand is infinite?"""
    if isinstance(node.operation, Power):
        exponent = getattr(node.parents[1].operation, "value", None)
        return isinstance(exponent, int) and exponent > 0
    return isinstance(node.operation, Linear | Joint)


def comparable_waits(nodes: Sequence[Node]) -> list[Node]:
    """If some are waits of draws: finite nodes in the same order, an endless wait the largest."""
    waits: list[Any] = list(filter(_is_wait, nodes))
    if not waits or has_waits(nodes):
        return []
    last = max(wait.parents[0].size for wait in waits)
    capped = {w: Reading(w.parents[0], read_further(w.feature, Capped(last + 1))) for w in waits}
    return [capped.get(node) or Apply(Capped(last + Fraction(1, 2)), [node]) for node in nodes]


def _read_once(feature: Any, population: Iterable[Any]) -> Any:
    """The same feature, with a table for its key. Keys that it compares must be plainly apart."""
    if isinstance(feature, Within):
        return Within(feature.places, _read_once(feature.feature, population))
    if not isinstance(feature, Repeats | Ranked):
        return feature
    if feature.key is None:
        _require_distinct(population)
        return feature
    keys = {item: feature.read(item) for item in population}
    _require_distinct(keys.values())
    return feature._replace(key=keys.__getitem__)


def _nodes_for(urn: Urn, features: list[Feature], tests: Tests) -> list[Node]:
    spans = {
        f.places if isinstance(f, Within) else None for f in features if type(f) is not Position
    }
    span = spans.pop() if len(spans) == 1 else None
    if span is not None and all(f.place in span for f in features if isinstance(f, Position)):
        # Any places of a draw are themselves a draw.
        inner = [
            f.feature if isinstance(f, Within) else Position(span.index(f.place), f.reads)
            for f in features
            if isinstance(f, Within | Position)
        ]
        return _nodes_for(Urn(urn.population, len(span), urn.replace), inner, tests)
    pay_to_read(urn, len(features))
    kinds = set(map(type, features))
    placed = kinds & {Within, First, Matches}
    if placed or any(getattr(feature, "key", None) for feature in features):
        _require_distinct(urn.population)
    features = [_read_once(feature, urn.population) for feature in features]
    ranked = (feature for feature in features if isinstance(feature, Ranked))
    orders = {tuple(map(feature.read, urn.population)) for feature in ranked}
    if not placed and (Whole in kinds or len(orders) > 1):
        whole = _every_order(urn)
        return [whole if isinstance(f, Whole) else _through(f.of, whole) for f in features]
    if urn.replace and Position in kinds and kinds <= {Position, Total}:
        return _with_independent_places(urn, features)
    table, scale = _table(urn, features, tests)
    columns = [unified(list(column)) for column in zip(*table, strict=True)]
    table = merged(zip(zip(*columns, strict=True), table.values(), strict=True))
    if len(features) == 1:
        return [Listed([values[0] for values in table], list(table.values()), scale)]
    joint = Listed(list(table), list(table.values()), scale)
    return [Apply(Item(i), [joint]) for i in range(len(features))]


def _require_distinct(values: Iterable[Any]) -> None:
    """Values that are spelled differently must differ."""
    if "sympy" in sys.modules and not set(map(type, listed := list(values))) <= {int, str}:
        if any(map(holds_symbols, listed)):
            raise UnsupportedError("whether the items differ depends on their symbols: use labels")
        if unified(listed) != listed:
            raise UnsupportedError("two of the items are one number: spell them alike")


def _through(function: Any, node: Node) -> Node:
    return Apply(Function(function), [node])


def _every_order(urn: Urn) -> Node:
    if urn.replace:
        return Source(weighted(urn.population), repeat=urn.size)
    if set(urn.population.values()) <= {1}:
        least = perm(len(urn.population), min(urn.size, 100))  # which is far past any limit
        spend(2 * least, "listing every draw", TOO_MANY)
        orders = list(permutations(urn.population, urn.size))
        return Listed(orders, None, len(orders))
    table = _in_order(urn, [Position(place) for place in range(urn.size)])
    return Listed(list(table), list(table.values()), sum(table.values()))


def _with_independent_places(urn: Urn, features: list[Feature]) -> list[Node]:
    """With replacement each place that is read is a variable, and the rest is a smaller draw."""
    item = weighted(urn.population)
    places = {f.place: Source(item) for f in features if isinstance(f, Position)}
    totals: list[Feature] = [feature for feature in features if isinstance(feature, Total)]
    others = Urn(urn.population, urn.size - len(places), replace=True)
    rests = iter(_nodes_for(others, totals, {}) if totals else ())
    nodes = []
    for feature in features:
        if isinstance(feature, Position):
            node: Node = places[feature.place]
            for operation in feature.reads:
                node = Apply(operation, [node])
        else:
            assert isinstance(feature, Total)
            terms = [_through(feature.read, source) for source in places.values()]
            node = linear(dict.fromkeys([*terms, next(rests)], 1))
        nodes.append(node)
    return nodes


def _table(urn: Urn, features: list[Any], tests: Tests) -> tuple[dict[tuple[Any, ...], int], int]:
    """The weight of each tuple of the features' values that may pass the tests, and the scale."""
    others = [type(feature) for feature in features if not isinstance(feature, Position)]
    if others == [Matches]:
        return with_matches(urn, features)
    if {Within, First, Matches}.intersection(others):
        return by_places(urn, features, tests)
    if not others:
        table = _in_order(urn, features)
        return table, sum(table.values())
    scale = sequences(sum(urn.population.values()), urn.size, urn.replace)
    if urn.replace and len(features) == 1 and isinstance(features[0], Total):
        one = merged((features[0].read(item), n) for item, n in urn.population.items())
        if not any(map(is_symbolic, one)):
            return {(total,): n for total, n in summed([(one, urn.size)]).items()}, scale
    return tallied(urn, features, tests), scale


def _in_order(urn: Urn, features: list[Position]) -> dict[tuple[Any, ...], int]:
    """Without replacement, place by place. Items that no feature tells apart are one kind."""
    kinds = merged(
        (tuple([f.read(item) for f in features]), n) for item, n in urn.population.items()
    )
    by_place = defaultdict(list)
    for i, feature in enumerate(features):
        by_place[feature.place].append(i)
    # A state is what has been read, and which kinds have been taken.
    states: dict[tuple[tuple[Any, ...], tuple[int, ...]], int] = {((), ()): 1}
    for turn, indices in enumerate(by_place.values(), 1):
        spend((4 + 2 * turn) * len(states) * len(kinds), "listing the places of the draw", TOO_MANY)
        options = [(tuple([kind[i] for i in indices]), n) for kind, n in kinds.items()]
        last = turn == len(by_place)
        states = merged(
            ((seen + read, () if last else tuple(sorted((*taken, k)))), ways * left)
            for (seen, taken), ways in states.items()
            for k, (read, n) in enumerate(options)
            if (left := n - taken.count(k))
        )
    order = [i for indices in by_place.values() for i in indices]
    back = list(map(order.index, range(len(order))))
    return {tuple([seen[j] for j in back]): ways for (seen, _), ways in states.items()}
