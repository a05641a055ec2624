"""Rewritings of a graph: listed draws as one sample, and a sample as simpler ones or as a list."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, cast

from probkit.budget import spend
from probkit.distributions.finite import Finite
from probkit.distributions.protocol import Distribution
from probkit.engine.graph import (
    Apply,
    Node,
    Source,
    ancestors,
    fingerprint,
    linear,
    number_family,
    with_parents,
)
from probkit.engine.operations import Extreme, Linear, Quotient
from probkit.engine.rewrite import linear_terms
from probkit.engine.samples.statistics import (
    Deviations,
    Draws,
    Member,
    PowerSum,
    Present,
    Rank,
    Ranked,
    Spread,
    Statistic,
    added,
    raised,
    read,
)
from probkit.errors import UndefinedError, UnsupportedError
from probkit.numbers.arithmetic import ratio
from probkit.numbers.conversion import as_outcome

Replacement: TypeAlias = Mapping[Statistic, Node]


def statistics_of(roots: Sequence[Node]) -> dict[Draws, list[Statistic]]:
    """Each sample with what is read from it. One whose size another decides comes after it."""
    found: dict[Draws, dict[Statistic, None]] = {}
    for node in ancestors(roots):
        if isinstance(node, Draws):
            found[node] = {}
        elif isinstance(node.operation, Statistic) and isinstance(node.parents[0], Draws):
            found[node.parents[0]][node.operation] = None
    return {sample: list(statistics) for sample, statistics in found.items()}


def rewired(node: Node, new: Mapping[Node, Node]) -> Node:
    """The node with the new versions of its parents. That of a sample is its size."""
    parents = tuple(new[parent] for parent in node.parents)
    if isinstance(node, Draws) and parents != node.parents:
        return Draws(node.law, parents[0])
    return with_parents(node, parents)


def replaced(
    roots: Sequence[Node], change: Callable[[Draws, list[Statistic]], Replacement | None]
) -> list[Node]:
    """The roots with new nodes for the statistics of each sample, unless `change` gives None."""
    statistics, nodes = statistics_of(roots), ancestors(roots)
    spend(30 * len(nodes), "a model this large", "use fewer variables")
    new: dict[Node, Node] = {}
    changes: dict[Node, Replacement] = {}
    for node in nodes:
        new[node] = rewired(node, new)
        if isinstance(node, Draws):
            changes[node] = change(cast(Draws, new[node]), statistics[node]) or {}
        elif isinstance(node.operation, Statistic) and changes[node.parents[0]]:
            new[node] = changes[node.parents[0]][node.operation]
    return [new[root] for root in roots]


def divided(node: Node, size: Any, less: int = 0) -> Node:
    """node/(size - less)."""
    if isinstance(size, Node):
        return Apply(Quotient(), [node, _minus(size, less)])
    return Apply(Linear([as_outcome(ratio(1, size - less))]), [node])


def _minus(size: Any, count: int) -> Any:
    if isinstance(size, Node) and count:
        return Apply(Linear([1], -count), [size])
    return size if isinstance(size, Node) else size - count


def in_power_sums(sample: Draws, statistics: list[Statistic]) -> Replacement:
    """With ΣX² - (ΣX)²/n for each spread."""

    def node(statistic: Statistic) -> Node:
        if not isinstance(statistic, Spread):
            return Apply(statistic, [sample])
        first, second = (node(PowerSum(statistic.reads, n, statistic.least)) for n in (1, 2))
        return Apply(Linear([1, -1]), [second, divided(raised(first, 2), sample.size)])

    return {statistic: node(statistic) for statistic in statistics}


def members_together(roots: Sequence[Node]) -> list[Node]:
    """With one statistic for a sum of all the listed draws of a sample, however many they are."""
    nodes = ancestors(roots)
    outermost = {*roots, *[p for n in nodes if type(n.operation) is not Linear for p in n.parents]}
    new: dict[Node, Node] = {}
    for node in nodes:
        new[node] = _whole_sum(rewired(node, new)) if node in outermost else rewired(node, new)
    return [new[root] for root in roots]


def _whole_sum(node: Node) -> Node:
    terms, offset = linear_terms(node) if isinstance(node.operation, Linear) else ({}, 0)
    if not terms or not all(isinstance(term.operation, Member) for term in terms):
        return node
    sample = next(iter(terms)).parents[0]
    if not isinstance(sample, Draws) or sample.size != len(terms):
        return node
    every = {((sample,), Member(place)) for place in range(len(terms))}
    if {(term.parents, term.operation) for term in terms} != every:
        return node
    return _as_statistic(linear(terms, offset), sample) or node


def members_apart(sample: Draws, statistics: list[Statistic]) -> Replacement | None:
    """With each draw that is read by itself taken out, and a smaller sample of the others."""
    members = [statistic for statistic in statistics if isinstance(statistic, Member)]
    if not members or not all(_splits(statistic, sample) for statistic in statistics):
        return None

    def fresh() -> Node:
        if isinstance(sample.law, Node):  # an unknown has copies only as samples
            return Apply(PowerSum(()), [Draws(sample.law, 1)])
        return Source(sample.law)

    def present(node: Node, least: int, is_lost: bool = False) -> Node:
        return Apply(Present(least, is_lost), [node, sample.size]) if sample.parents else node

    draws: dict[Statistic, Node] = {member: fresh() for member in members}
    size = _minus(sample.size, len(draws))
    rest = Draws(sample.law, present(size, max(m.least for m in members), is_lost=True))

    def whole(statistic: Statistic) -> Node:
        if isinstance(statistic, PowerSum):
            others = PowerSum(
                statistic.reads, statistic.power, max(statistic.least - len(draws), 0)
            )
            parts = [statistic.of(list(draws.values())), Apply(others, [rest])]
            return parts[0] if rest.size == 0 else added(parts)
        assert isinstance(statistic, Rank)
        values = [read(draw, statistic.reads) for draw in draws.values()]
        return Apply(
            Extreme(statistic.from_top), values + [Apply(statistic, [rest])] * (rest.size != 0)
        )

    return {s: present(draws[s], s.least) if s in draws else whole(s) for s in statistics}


def _splits(statistic: Statistic, sample: Draws) -> bool:
    """Is it a simple function of its values on two parts of the sample?"""
    if isinstance(statistic, Rank):
        return statistic.place == 1 and not sample.parents  # an empty part has no extreme
    return isinstance(statistic, Member | PowerSum)


def listed(sample: Draws, size: int, statistics: Sequence[Statistic]) -> Replacement:
    """With a node for each draw."""
    spend(100 * size * len(statistics), "listing the draws", "use a smaller sample")
    if any(size < statistic.least for statistic in statistics if isinstance(statistic.least, int)):
        raise UndefinedError(f"a sample of {size} is too small for this to have a value")
    if any(not isinstance(statistic.least, int) for statistic in statistics):
        raise UnsupportedError("a symbolic rank needs a symbolic size, and no other statistic")
    draws = [sample.fresh() for _ in range(size)]
    return {statistic: statistic.of(draws) for statistic in statistics}


def lifted(roots: Sequence[Node]) -> Sequence[Node]:
    """Listed draws from one distribution, whose spread or order is asked about, as a sample."""
    nodes = ancestors(roots)
    spend(30 * len(nodes), "a model this large", "use fewer variables")
    samples: dict[frozenset[Node], Draws] = {}
    new: dict[Node, Node] = {}
    for members in _candidates(nodes):
        if (law := _common_law(members)) is not None and not any(m in new for m in members):
            samples[frozenset(members)] = sample = Draws(law, len(members))
            new |= {member: Apply(Member(i), [sample]) for i, member in enumerate(members)}
    for node in [node for node in nodes if node not in new] if samples else ():
        members = _operands(node) or node.parents
        whole = samples.get(frozenset(members))
        found = whole and whole.size == len(members) and _as_statistic(node, whole)
        new[node] = found or rewired(node, new)
    return [new.get(root, root) for root in roots]


def _candidates(nodes: Sequence[Node]) -> Iterator[Sequence[Node]]:
    """One extreme is easy as it stands, and so are both, of a few draws or of finite ones."""
    extremes: dict[frozenset[Node], Node] = {}
    for node in nodes:
        members = _operands(node)
        if members and not isinstance(node.operation, Extreme):
            yield members
        elif len(members) > 3:
            other = extremes.setdefault(frozenset(members), node)
            if other.operation != node.operation and not isinstance(_common_law(members), Finite):
                yield members


def _operands(node: Node) -> Sequence[Node]:
    """The variables whose spread or order the node is about."""
    if isinstance(node.operation, Deviations):
        return node.parents[1].parents[0].parents
    return node.parents if type(node.operation) in (Ranked, Extreme) else ()


def _common_law(nodes: Sequence[Node]) -> Distribution[Any, Any] | None:
    """The distribution of the nodes, if they are separate plain draws from just one."""
    models = [model for model in map(number_family, nodes) if model is not None]
    distinct = {id(model): model for model in models}.values()
    alike = len(distinct) == 1 or len(set(map(fingerprint, distinct))) == 1
    return models[0] if alike and len(models) == len(nodes) == len(set(nodes)) else None


def _as_statistic(node: Node, sample: Draws) -> Node | None:
    """A function of all the members, if it treats them alike."""
    operation = node.operation
    if isinstance(operation, Deviations):
        return Apply(Spread(()), [sample])
    if isinstance(operation, Ranked):
        return Apply(Rank((), operation.place), [sample])
    if type(operation) is Extreme:
        return Apply(Rank((), 1, operation.largest), [sample])
    if isinstance(operation, Linear) and len(set(operation.coefficients)) == 1:
        return Apply(
            Linear(operation.coefficients[:1], operation.offset), [Apply(PowerSum(()), [sample])]
        )
    return None
