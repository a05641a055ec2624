"""The node of a whole sample, and the statistics that are read from it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import combinations
from math import comb
from typing import TYPE_CHECKING, Any, TypeAlias

from probkit.budget import spend
from probkit.distributions.finite import exactly_ordered
from probkit.distributions.protocol import Distribution
from probkit.engine.gaps import Gap, with_gaps
from probkit.engine.graph import Apply, Node, Source
from probkit.engine.operations import Constant, Extreme, Linear, Operation, Power
from probkit.engine.relations import related
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.numbers.arithmetic import expression
from probkit.numbers.conversion import is_number
from probkit.numbers.lazy import has_symbols, is_symbolic, sympy
from probkit.numbers.notation import show

if TYPE_CHECKING:
    from probkit.engine.infinite.latents import Latents

Reads: TypeAlias = tuple[Operation, ...]
"""Functions that are applied to each draw, one after another."""


class Draws(Node):
    """Independent draws like `law`: a distribution, or the node of an unknown variable.

    Their number is a whole number, a formula, or a node, which is then the parent.
    """

    __slots__ = ("law", "size")

    def __init__(self, law: Distribution[Any, Any] | Node, size: Any) -> None:
        self.parents, self.law, self.size = (size,) if isinstance(size, Node) else (), law, size

    def fresh(self) -> Node:
        """One more draw, which is no part of the sample."""
        return self.law if isinstance(self.law, Node) else Source(self.law)


def read(draw: Node, reads: Reads) -> Node:
    for operation in reads:
        draw = Apply(operation, [draw])
    return draw


def raised(node: Node, power: int) -> Node:
    return node if power == 1 else Apply(Power(), [node, Apply(Constant(power), ())])


def added(nodes: Sequence[Node]) -> Node:
    return Apply(Linear([1] * len(nodes)), nodes)


class Statistic(Operation):
    """A function of a whole sample. It is never evaluated: other nodes take its place."""

    reads: Reads = ()
    least: Any = 0
    """The least size of sample for which it has a value."""

    def of(self, draws: Sequence[Node]) -> Node:
        """The same function of draws that are listed."""
        raise NotImplementedError


class Member(Statistic):
    index: int

    def __init__(self, index: int) -> None:
        self._set(index=index, least=index + 1)

    def of(self, draws: Sequence[Node]) -> Node:
        return draws[self.index]


class PowerSum(Statistic):
    power: int

    def __init__(self, reads: Reads, power: int = 1, least: int = 0) -> None:
        self._set(reads=reads, power=power, least=least)

    def of(self, draws: Sequence[Node]) -> Node:
        return added([raised(read(draw, self.reads), self.power) for draw in draws])


class Spread(Statistic):
    """The sum of the squares of the deviations from the sample's mean."""

    def __init__(self, reads: Reads, least: int = 1) -> None:
        self._set(reads=reads, least=least)

    def of(self, draws: Sequence[Node]) -> Node:
        spend(50 * len(draws), "listing the draws", "use a smaller sample")
        values = [read(draw, self.reads) for draw in draws]
        parts = [added([raised(value, 2) for value in values]), raised(added(values), 2)]
        return Apply(Deviations([1, Fraction(-1, len(values))]), parts)


class Rank(Statistic):
    """The place-th least, or the place-th largest."""

    place: Any
    from_top: bool

    def __init__(self, reads: Reads, place: Any, from_top: bool = False) -> None:
        self._set(reads=reads, place=place, from_top=from_top, least=place)

    def among(self, size: Any) -> Any:
        """The place, counted from the least."""
        return size + 1 - self.place if self.from_top else self.place

    def of(self, draws: Sequence[Node]) -> Node:
        values = [read(draw, self.reads) for draw in draws]
        return Apply(ranking(self.among(len(values)), len(values)), values)


class Deviations(Linear):
    """ΣX² - (ΣX)²/n for listed variables. The class marks it as their `Spread`."""


class Ranked(Operation):
    """The place-th least of the operands."""

    place: int

    def __init__(self, place: int) -> None:
        self._set(place=place)

    def function(self) -> Callable[..., Any]:
        return lambda *values: sorted(values)[self.place - 1]

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Any:
        if not all(map(is_number, values)):
            raise TypeError
        if not any(map(has_symbols, values)):
            return sorted(values, key=exactly_ordered)[self.place - 1]
        spend(5000 * comb(len(values), self.place), "ordering these variables", "use fewer")
        groups = combinations(map(expression, values), self.place)
        return sympy.Min(*[sympy.Max(*group, evaluate=False) for group in groups], evaluate=False)

    def text(self, *operands: str) -> str:
        return f"order statistic {self.place} of ({', '.join(operands)})"


def ranking(place: int, size: int) -> Operation:
    return Extreme(largest=place > 1) if place in (1, size) else Ranked(place)


def size_gaps(size: Any, least: Any, is_lost: bool = False) -> list[Gap]:
    """Where a random size is no count, or is too small for a statistic."""
    whole = size.is_integer if has_symbols(size) else isinstance(size, int)
    no_count = InputError(
        "the size of a sample must be a whole number, 0 or more, at every outcome"
    )
    if not whole:
        return [Gap(True, no_count)]
    too_small = UndefinedError(
        f"this has no value unless the sample's size N is {show(least)} or more: rule out the "
        f"other sizes with given=N >= {show(least)}"
    )
    unsolved = UnsupportedError(
        f"a sum goes with single draws only if there are enough: write given=N >= {show(least)}"
    )
    limits = [(0, no_count), (least, unsolved if is_lost else too_small)]
    doubts = [(n, e) for n, e in limits if not has_symbols(size) or not (size - n).is_nonnegative]
    return [Gap(related("<", size, n), error) for n, error in doubts]


class Present(Operation):
    """The first operand, which has no value unless the second, a size, is large enough."""

    least: int
    is_lost: bool
    """Would it have a value at smaller sizes, which this form of it cannot give?"""

    def __init__(self, least: int, is_lost: bool = False) -> None:
        self._set(least=least, is_lost=is_lost)

    def function(self) -> Callable[..., Any]:
        def checked(value: Any, size: Any) -> Any:
            for where, error in size_gaps(size, self.least, self.is_lost):
                if where:
                    raise error
            return value

        return checked

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Any:
        return with_gaps(values[0], size_gaps(values[1], self.least, self.is_lost))

    def text(self, *operands: str) -> str:
        return operands[0]


def may_hold_samples(nodes: Iterable[Node], extremes: bool = False) -> bool:
    """Is one of these nodes a sample, or a statistic of listed draws that may be read as one?"""
    kinds = [type(node.operation or node) for node in nodes]
    return not {Draws, Deviations, Ranked}.isdisjoint(kinds) or (
        extremes and kinds.count(Extreme) > 1
    )


def special_sizes(size: Any, statistics: Sequence[Statistic]) -> range:
    """Those at which the statistics have values, but some coincide or are constant."""
    if not all(isinstance(statistic.least, int) for statistic in statistics):
        return range(0)
    ranks = [statistic for statistic in statistics if isinstance(statistic, Rank)]
    ends = (max((r.place for r in ranks if r.from_top is top), default=0) for top in (False, True))
    members = sum(isinstance(statistic, Member) for statistic in statistics)
    spread = any(isinstance(statistic, Spread) for statistic in statistics)
    others = max(sum(ends), 1 + spread) if members < len(statistics) else 0
    # A symbolic size is 1 or more, unless its symbols are declared so that it reaches just to 0.
    least = 0 if is_symbolic(size) and size.is_nonnegative else 1
    return range(max(least, *[statistic.least for statistic in statistics]), members + others)
