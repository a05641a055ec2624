"""The counts and the arrivals of a Poisson process, as sums of independent increments."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor
from typing import Any, NamedTuple

from probkit.budget import require, spend
from probkit.distributions.categorical import weighted
from probkit.distributions.families.exponential import Exponential
from probkit.distributions.families.gamma import Gamma
from probkit.distributions.families.poisson import Poisson
from probkit.engine.functions import INDICATOR, Kernel
from probkit.engine.gaps import Gap, Truth, any_true, negation
from probkit.engine.graph import Apply, Child, Node, Reading, Source, linear
from probkit.engine.operations import Constant
from probkit.engine.processes.times import in_order_of_time
from probkit.engine.relations import Comparison, related
from probkit.engine.samples.statistics import Draws, PowerSum
from probkit.errors import UnsupportedError
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import sign
from probkit.numbers.lazy import sympy
from probkit.numbers.notation import show


class Arrivals(Node):
    """A Poisson process. Only `Reading`s have it as their parent."""

    __slots__ = ("rate",)

    def __init__(self, rate: Any) -> None:
        self.parents, self.rate = (), rate


class Count(NamedTuple):
    time: Any


class Arrival(NamedTuple):
    number: Any


def poisson_nodes(
    process: Arrivals,
    readings: list[Reading],
    nodes: list[Node],
    roots: Sequence[Node],
    ties: bool = False,
) -> dict[Node, Node]:
    """Without `ties`, two arrivals that may be one and the same are refused."""
    rate = process.rate
    counts: dict[Node, Any] = {r: r.feature.time for r in readings if isinstance(r.feature, Count)}
    numbers = {r: r.feature.number for r in readings if isinstance(r.feature, Arrival)}
    if not numbers:
        by_time = _counts(rate, counts.values())
        return {reading: by_time[time] for reading, time in counts.items()}
    uses = [node for node in nodes if any(parent in counts for parent in node.parents)]
    tests = {node: _range_of(node) for node in uses}
    if None not in tests.values() and counts.keys().isdisjoint(roots):
        # N(t) >= k just if arrival k is by time t.
        ends = [k for test in tests.values() for k in test or () if k > 0]
        times = _arrivals(rate, [*numbers.values(), *ends], ties)
        new = {n: _tested(n, test or (), counts[n.parents[0]], times) for n, test in tests.items()}
    else:
        if not all(isinstance(k, int) for k in numbers.values()):
            raise UnsupportedError("counts mix only with an arrival that is given by a number")
        require(2000 * max(numbers.values()), "so many arrivals", "compare the count with a number")
        times = _arrivals(rate, range(1, max(numbers.values()) + 1))
        by_time = _counts_beside(rate, counts.values(), list(times.values()))
        new = {reading: by_time[time] for reading, time in counts.items()}
    return new | {reading: times[k] for reading, k in numbers.items()}


def _sums(points: Iterable[Any], increment: Callable[[Any, Any], Node]) -> dict[Any, Node]:
    """The running total at each point of the increments between them, from 0."""
    found, terms = {}, list[Node]()
    for start, end in pairwise([0, *in_order_of_time(points)]):
        spend(2000 + 50 * len(terms), "so many times or arrivals", "ask about fewer")
        terms.append(increment(start, end))
        found[end] = linear(dict.fromkeys(terms, 1)) if len(terms) > 1 else terms[0]
    return found


def _arrivals(rate: Any, numbers: Iterable[Any], ties: bool = False) -> dict[Any, Node]:
    def between(j: Any, k: Any) -> Node:
        if j == 0 or sign(k - j) == 1:
            return Source(Exponential(rate) if k - j == 1 else Gamma(k - j, rate=rate))
        if ties:
            return Apply(PowerSum(()), [Draws(Exponential(rate), k - j)])
        raise UnsupportedError(
            f"the distribution has another form where arrivals {show(j)} and {show(k)} are the "
            f'same: write {show(k)} as {show(j)} + m, with m = Symbol("m", integer=True, '
            "positive=True), or ask for P, which gives that case a piece"
        )

    return _sums(numbers, between)


def _counts(rate: Any, times: Iterable[Any]) -> dict[Any, Node]:
    def during(start: Any, end: Any) -> Node:
        return Source(Poisson(rate * (expression(end) - start)))

    try:
        return _sums(times, during)
    except UnsupportedError:
        if len(set(times)) > 2:
            raise
    first = sympy.Min(*map(expression, times))  # in either order, they share the count up to it
    shared = during(0, first)
    return {time: linear({shared: 1, during(first, time): 1}) for time in times}


def _counts_beside(rate: Any, times: Iterable[Any], arrivals: list[Node]) -> dict[Any, Node]:
    """Those of the first arrivals that are in time, and a fresh process after the last of them."""
    later = _sums(times, lambda s, t: Child(arrivals[-1], _After(rate, s, t)))
    return {
        time: linear({count: 1} | {_by(time, arrival): 1 for arrival in arrivals})
        for time, count in later.items()
    }


class _After(Kernel):
    """The arrivals between two times that come after the parent's time."""

    def __init__(self, rate: Any, start: Any, end: Any) -> None:
        self.rate, self.start, self.end = rate, expression(start), expression(end)

    def cases(self, value: Any, latents: Any) -> tuple[list[tuple[Truth, Any]], list[Gap]]:
        if self.end == 0:
            return [(True, weighted({0: 1}))], []
        early, late = related("<=", value, self.start), related(">", value, self.end)
        return [
            *[(early, Poisson(self.rate * (self.end - self.start)))] * (self.start != 0),
            (late, weighted({0: 1})),
            (negation(any_true(early, late)), Poisson(self.rate * (self.end - value))),
        ], []


def _by(time: Any, arrival: Node) -> Node:
    return Child(Apply(Comparison("<=", time), [arrival]), INDICATOR)


def _range_of(node: Node) -> tuple[int, ...] | None:
    """The counts at which a comparison with a number changes its answer."""
    test = node.operation
    if not isinstance(test, Comparison) or not isinstance(test.operand, int | Fraction):
        return None
    low, high = ceil(test.operand), floor(test.operand) + 1
    return {"<": (low,), ">=": (low,), "<=": (high,), ">": (high,)}.get(test.sign, (low, high))


def _tested(node: Node, ends: tuple[int, ...], time: Any, times: dict[Any, Node]) -> Node:
    """The comparison, of a number that is on the same side of each end as the count is."""
    assert node.operation is not None
    reached = [_by(time, times[k]) if k > 0 else Apply(Constant(1), ()) for k in ends]
    steps = [1, *[high - low for low, high in pairwise(ends)]]
    return Apply(node.operation, [linear(dict(zip(reached, steps, strict=True)), ends[0] - 1)])
