"""What a query can read from a draw. `of` defines each feature, given the items in order."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable
from math import inf
from typing import Any, Literal, NamedTuple, TypeAlias

from probkit.engine.gaps import missing
from probkit.engine.operations import Operation
from probkit.engine.processes.features import Capped, required
from probkit.engine.relations import Comparison, Endless, Membership
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.numbers.conversion import as_outcome, is_number
from probkit.numbers.float_literals import called
from probkit.numbers.notation import literal
from probkit.numbers.watching import holds

Key: TypeAlias = Callable[[Any], Any] | None
Items: TypeAlias = tuple[Any, ...]
Detail: TypeAlias = Literal["pattern", "distinct", "largest"]


def keyed(key: Key, item: Any) -> Any:
    return item if key is None else as_outcome(called(key, item))


def number_of(key: Key, item: Any) -> Any:
    value = keyed(key, item)
    if not is_number(value):
        raise InputError(f"a total needs numbers, not {literal(value)}: give key= a function")
    return value


class Whole(NamedTuple):
    """All the items, in order."""

    def of(self, items: Items) -> Items:
        return items


class Position(NamedTuple):
    """The item at one place, after each of the operations in turn."""

    place: int
    reads: tuple[Operation, ...] = ()

    def read(self, item: Any) -> Any:
        for operation in self.reads:
            item = operation.at((item,))
        return item

    def of(self, items: Items) -> Any:
        return self.read(items[self.place])


class Total(NamedTuple):
    """The sum of a number for each item. A count is the total of 1s and 0s."""

    key: Key

    def read(self, item: Any) -> Any:
        return number_of(self.key, item)

    def of(self, items: Items) -> Any:
        return sum(map(self.read, items))


class Repeats(NamedTuple):
    """How often keys recur: each multiplicity, how many keys there are, or the most of one."""

    key: Key
    detail: Detail

    def read(self, item: Any) -> Any:
        return keyed(self.key, item)

    def of(self, items: Items) -> Any:
        pattern = tuple(sorted(Counter(map(self.read, items)).values(), reverse=True))
        return summary(self.detail, pattern)


def summary(detail: Detail, pattern: tuple[int, ...]) -> Any:
    return (
        pattern
        if detail == "pattern"
        else len(pattern)
        if detail == "distinct"
        else max(pattern, default=0)
    )


class Ranked(NamedTuple):
    """The keys from place `start` to before `stop` when sorted highest first, or their sum."""

    key: Key
    start: int
    stop: int
    summed: bool
    rising: bool
    """Is the tuple turned round, to have the lowest first?"""

    def read(self, item: Any) -> Any:
        return number_of(self.key, item) if self.summed else keyed(self.key, item)

    def of(self, items: Items) -> Any:
        chosen = in_order(list(map(self.read, items)))[self.start : self.stop]
        return sum(chosen) if self.summed else tuple(chosen[:: -1 if self.rising else 1])


def in_order(values: list[Any]) -> list[Any]:
    """Highest first."""
    try:
        return sorted(values, reverse=True)
    except TypeError:
        raise InputError("the items have no order: give key= a function that ranks them") from None


class Matches(NamedTuple):
    """How many places hold the item that is listed for them."""

    listing: Items

    def of(self, items: Items) -> int:
        return sum(map(operator.eq, items, self.listing))


class First(NamedTuple):
    """How many items it takes for a test to be met so many times, after each of `reads` in turn.

    With `beyond`, what is read is the item that many places after the last of those.
    """

    test: Callable[[Any], Any]
    times: int
    beyond: int | None = None
    reads: tuple[Operation, ...] = ()

    def read(self, item: Any) -> tuple[bool, Any]:
        shown = None if self.beyond is None else Position(0, self.reads).read(item)
        return holds(required(self.test(item))), shown

    def after(self, state: Any, letter: tuple[bool, Any], place: int) -> Any:
        """A state is the successes so far, and then the places beyond too; at last, (value,)."""
        if type(state) is tuple:
            return state
        state += letter[0] or state >= self.times
        if state < self.times + (self.beyond or 0):
            return state
        return (Position(0, self.reads).read(place + 1) if self.beyond is None else letter[1],)

    def value(self, state: Any) -> Any:
        if type(state) is tuple:
            return state[0]
        first = self.reads[0] if self.reads and self.beyond is None else None
        if isinstance(first, Comparison | Membership | Endless | Capped) and not first.is_symbolic:
            return Position(0, self.reads[1:]).read(first.function()(inf))
        cause = "the draw may end before the wait does, and then the wait is infinite"
        if self.beyond is not None:
            cause = "the draw may end before that place"
        cause += ", which this query does not allow for" * bool(first)
        kind = UnsupportedError if first else UndefinedError
        return missing(kind(f"{cause}: rule that out with given=, as in T < sympy.oo"))

    def of(self, items: Items) -> Any:
        state = 0
        for place, item in enumerate(items):
            state = self.after(state, self.read(item), place)
        return self.value(state)


class Within(NamedTuple):
    """A feature of the items at some places."""

    places: range
    feature: Any

    def of(self, items: Items) -> Any:
        return self.feature.of(tuple([items[place] for place in self.places]))


Feature: TypeAlias = Whole | Position | Total | Repeats | Ranked | Matches | First | Within


def read_further(feature: Any, operation: Operation) -> Any:
    """The feature that is a function of this one, if the draw can then tell fewer items apart."""
    if isinstance(feature, Within):
        inner = read_further(feature.feature, operation)
        return inner and Within(feature.places, inner)
    if isinstance(feature, Position | First):
        return feature._replace(reads=(*feature.reads, operation))
    return None
