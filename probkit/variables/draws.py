"""Drawing several items from a population, with or without replacement."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from fractions import Fraction
from functools import partial
from itertools import chain, islice, repeat
from typing import Any, Generic, TypeVar, overload

from probkit.budget import bounded
from probkit.distributions.categorical import Categorical, in_fixed_order
from probkit.distributions.data import plain_data
from probkit.distributions.finite import Finite, merged
from probkit.engine.draws.features import (
    Feature,
    First,
    Key,
    Matches,
    Position,
    Ranked,
    Repeats,
    Total,
    Whole,
    Within,
)
from probkit.engine.functions import as_function
from probkit.engine.graph import Apply, Node, Reading, Urn
from probkit.engine.operations import Item
from probkit.engine.processes.features import Reader
from probkit.engine.rewrite import linear_terms
from probkit.errors import InputError, LimitError, UnsupportedError
from probkit.numbers.conversion import as_outcome, whole_number
from probkit.numbers.float_literals import called
from probkit.numbers.notation import literal, show
from probkit.numbers.watching import holds, watched
from probkit.variables.combinations import joint
from probkit.variables.events import Event
from probkit.variables.random_variable import RandomVariable, variable
from probkit.variables.trials import Which, described, matcher

T = TypeVar("T")
U = TypeVar("U")

MAX_POPULATION = 5_000_000
_MAX_JOINED = 100


def _key(key: Key) -> Key:
    return None if key is None else watched(as_function(key))


def _one_if(test: Callable[[Any], object], item: Any) -> int:
    return int(holds(test(item)))


class _OfDraw(RandomVariable[tuple[T, ...], Fraction], Generic[T]):
    """A tuple read from a draw, which can be read further."""

    _urn: Urn
    _places: range
    _feature: Any

    def __init__(self, urn: Urn, places: range, feature: Feature, name: str | None) -> None:
        self._set(_urn=urn, _places=places, _feature=feature, name=name)
        self._set(_node=self._node_of(feature))

    def _node_of(self, feature: Feature) -> Node:
        whole = self._places == range(self._urn.size)
        return Reading(self._urn, feature if whole else Within(self._places, feature))

    def _called(self, call: str) -> str | None:
        return self.name and self.name + call

    def _reading(self, feature: Feature, call: str) -> RandomVariable[Any, Fraction]:
        return variable(self._node_of(feature), self._called(call))


class Draw(_OfDraw[T]):
    """The tuple of items drawn, in order. Its methods are variables of the same draw.

    They are far faster than `map` or `satisfies` on the tuple, which try every order.
    """

    _listing: tuple[T, ...] | None
    """What the population lists for each place of the whole draw, if it has an order."""

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[RandomVariable[T, Fraction]]:
        return map(self.__getitem__, range(len(self)))

    @overload  # type: ignore[override]  # mypy does not see that U is T here
    def __getitem__(self, index: int | RandomVariable[int, Any]) -> RandomVariable[T, Fraction]: ...
    @overload
    def __getitem__(self, index: slice) -> Draw[T]: ...
    def __getitem__(self, index: Any) -> RandomVariable[Any, Fraction]:
        """A slice is a draw of the same experiment. A wait T ends at place T - 1."""
        if isinstance(index, slice):
            return self._slice(index)
        if isinstance(index, RandomVariable):
            return self._after(index)
        position = Position(self._places[_place(index, len(self))])
        return variable(Reading(self._urn, position), self._called(f"[{index}]"))

    def _slice(self, index: slice) -> Draw[T]:
        try:
            places = self._places[index]
        except (TypeError, ValueError):
            raise InputError("a slice of a draw has whole numbers for its ends and step") from None
        part: Draw[T] = Draw(self._urn, places, Whole(), self._called(Item(index).text("")))
        part._set(_listing=self._listing)
        if 0 < len(places) <= _MAX_JOINED:  # as a tuple, it is read a place at a time
            part._set(_node=joint(list(part))._node)
        return part

    def _after(self, time: RandomVariable[int, Any]) -> RandomVariable[T, Fraction]:
        terms, offset = linear_terms(time._node)
        wait: Any = next(iter(terms), None)
        feature = getattr(wait, "feature", None)
        first: Any = feature.feature if isinstance(feature, Within) else feature
        same: Any = isinstance(first, First) and self._node_of(first)
        if not same or (same.parents, same.feature, terms) != (wait.parents, feature, {wait: 1}):
            raise UnsupportedError("a place that is random must be a wait of the same draw")
        if first.beyond is not None or not isinstance(offset, int) or offset < -1:
            raise UnsupportedError("a place that is random must be the end of a wait, or after it")
        return self._reading(first._replace(beyond=offset + 1), f"[{time.name or '...'}]")

    def _test(self, which: object) -> Reader:
        return Reader((matcher(which, self._urn.everything, "in the population"),))

    @bounded
    def count(self, which: Which[T]) -> RandomVariable[int, Fraction]:
        """How many of the items equal a value, are in a set, or satisfy a predicate."""
        call = f".count({'...' if callable(which) else show(which)})"
        test = partial(called, watched(which)) if callable(which) else self._test(which)
        return self._reading(Total(partial(_one_if, test)), call)

    @bounded
    def wait_for(self, which: Which[T], *, times: int = 1) -> RandomVariable[int, Fraction]:
        """The number of items until a value, a set or a predicate is met that many times.

        It is oo if the draw ends first.
        """
        first = First(self._test(which), whole_number(times, "times", least=1))
        return self._reading(first, f".wait_for({described(which, times)})")

    def fixed_points(self) -> RandomVariable[int, Fraction]:
        """How many places hold the item that the population lists there."""
        if (listing := self._listing) is None:
            raise InputError("fixed points need a population that is listed in order")
        if self._places.step < 0:
            return self[::-1].fixed_points()
        places = self._places
        listed = listing[places.start : places.stop : places.step] if places else ()
        return self._reading(Matches(listed), ".fixed_points()")

    def total(
        self, key: Callable[[T], Any] | None = None
    ) -> RandomVariable[int | Fraction, Fraction]:
        """The sum of the items, or of `key(item)`."""
        return self._reading(Total(_key(key)), ".total()")

    def count_distinct(
        self, key: Callable[[T], Any] | None = None
    ) -> RandomVariable[int, Fraction]:
        """How many different items, or keys, there are."""
        return self._reading(Repeats(_key(key), "distinct"), ".count_distinct()")

    def pattern(
        self, key: Callable[[T], Any] | None = None
    ) -> RandomVariable[tuple[int, ...], Fraction]:
        """How often each item or key occurs, largest first: a full house is (3, 2)."""
        return _Pattern(
            self._urn, self._places, Repeats(_key(key), "pattern"), self._called(".pattern()")
        )

    @overload
    def highest(self, k: None = None, key: None = None) -> RandomVariable[T, Fraction]: ...
    @overload
    def highest(self, k: None = None, *, key: Callable[[T], U]) -> RandomVariable[U, Fraction]: ...
    @overload
    def highest(self, k: int, key: None = None) -> Selection[T]: ...
    @overload
    def highest(self, k: int, key: Callable[[T], U]) -> Selection[U]: ...
    def highest(self, k: int | None = None, key: Key = None) -> Any:
        """The k highest items, or keys, highest first. Without k, the highest itself."""
        return self._selected(k, key, highest=True)

    @overload
    def lowest(self, k: None = None, key: None = None) -> RandomVariable[T, Fraction]: ...
    @overload
    def lowest(self, k: None = None, *, key: Callable[[T], U]) -> RandomVariable[U, Fraction]: ...
    @overload
    def lowest(self, k: int, key: None = None) -> Selection[T]: ...
    @overload
    def lowest(self, k: int, key: Callable[[T], U]) -> Selection[U]: ...
    def lowest(self, k: int | None = None, key: Key = None) -> Any:
        """The k lowest items, or keys, lowest first. Without k, the lowest itself."""
        return self._selected(k, key, highest=False)

    def _selected(self, k: int | None, key: Key, highest: bool) -> Any:
        count = whole_number(1 if k is None else k, "k")
        if count > len(self):
            raise InputError(f"there are not {count} items in a draw of {len(self)}")
        start = 0 if highest else len(self) - count
        feature = Ranked(_key(key), start, start + count, summed=False, rising=not highest)
        call = f".{'highest' if highest else 'lowest'}({count})"
        chosen: Selection[Any] = Selection(self._urn, self._places, feature, self._called(call))
        return chosen[0] if k is None else chosen


class Selection(_OfDraw[T]):
    """The highest or lowest items of a draw, as a sorted tuple."""

    _feature: Ranked

    def total(self) -> RandomVariable[T, Fraction]:
        """Their sum."""
        return self._reading(self._feature._replace(summed=True), ".total()")

    @overload  # type: ignore[override]  # mypy does not see that U is T here
    def __getitem__(self, index: int) -> RandomVariable[T, Fraction]: ...
    @overload
    def __getitem__(self, index: slice) -> RandomVariable[tuple[T, ...], Fraction]: ...
    def __getitem__(self, index: int | slice) -> RandomVariable[Any, Fraction]:
        if isinstance(index, slice):
            return super().__getitem__(index)
        start, stop = self._feature.start, self._feature.stop
        place = _place(index, stop - start)
        rank = stop - 1 - place if self._feature.rising else start + place
        one = self._node_of(self._feature._replace(start=rank, stop=rank + 1))
        return variable(Apply(Item(0), [one]), self._called(f"[{index}]"))


class _Pattern(_OfDraw[int]):
    _feature: Repeats

    def _compared(self, sign: str, other: object) -> Event[Fraction]:
        if sign in ("==", "!=") and isinstance(other, tuple | list):
            counts = [whole_number(count, "a multiplicity", least=1) for count in other]
            if sum(counts) != len(self._places) or counts != sorted(counts, reverse=True):
                raise InputError(
                    f"{literal(other)} is no pattern of {len(self._places)} items: give every "
                    "multiplicity, largest first, as in (2, 2, 1) for two pairs"
                )
        return super()._compared(sign, other)

    def __getitem__(self, index: int | slice) -> RandomVariable[Any, Fraction]:
        if index != 0 or not self._places:
            return super().__getitem__(index)
        return self._reading(self._feature._replace(detail="largest"), "[0]")


def _place(index: object, size: int) -> int:
    if not hasattr(index, "__index__") or not -size <= index.__index__() < size:
        raise InputError(f"there is no place {literal(index)} among {size} items: count from 0")
    return int(index.__index__() % size)


def _population(items: Any, replace: bool) -> dict[Any, int]:
    if isinstance(items, Finite):
        if not replace or not items.is_rational:
            raise InputError("from a distribution, which must be rational, only replace=True draws")
        return items.weights().table
    if isinstance(items, Mapping):
        if replace:
            return _population(Categorical.from_counts(items), replace)
        return merged(
            (as_outcome(x), whole_number(n, f"the count of {literal(x)}")) for x, n in items.items()
        )
    if not isinstance(items, Iterable):
        raise InputError(
            f"a population is a collection or a mapping to counts, not {literal(items)}"
        )
    if isinstance(items, range) and len(items[: MAX_POPULATION + 1]) > MAX_POPULATION:
        raise LimitError(
            f"a population of over {MAX_POPULATION:,} items is past the limit: give counts of "
            "the kinds that matter, as in {'defective': 10**4, 'sound': 10**9}"
        )
    return merged((as_outcome(item), 1) for item in in_fixed_order(items))


def _listing(items: Any, size: int) -> tuple[Any, ...] | None:
    """The first items of the population as it is written, a mapping's as often as their counts."""
    if isinstance(items, Finite | Set):
        return None
    if isinstance(items, Mapping):
        counts = list(map(as_outcome, items.values()))
        if not all(isinstance(count, int) for count in counts) or size > MAX_POPULATION:
            return None
        items = chain.from_iterable(map(repeat, items, [min(n, size) for n in counts]))
    return tuple(map(as_outcome, islice(items, size)))


def draw(
    population: Iterable[T] | Finite[T, Fraction], n: int, *, replace: bool, name: str | None = None
) -> Draw[T]:
    """n items drawn in order from a collection, or from a mapping of items to their counts.

    >>> from probkit import P
    >>> urn = draw({"white": 6, "black": 5}, 3, replace=False)
    >>> P(urn.count("white") == 1), P(urn[0] == "white", given=urn.count("white") == 1)
    (Fraction(4, 11), Fraction(1, 3))
    """
    if not isinstance(replace, bool):
        raise InputError(f"replace must be True or False, not {literal(replace)}")
    items = plain_data(population)
    items = list(items) if isinstance(items, Iterator) else items
    counts, size = _population(items, replace), whole_number(n, "n")
    available = sum(counts.values())
    if not available:
        raise InputError("the population is empty")
    if not replace and size > available:
        raise InputError(f"cannot draw {size} of {available} items without replacement")
    whole: Draw[T] = Draw(Urn(counts, size, replace), range(size), Whole(), name)
    whole._set(_listing=_listing(items, size))
    return whole
