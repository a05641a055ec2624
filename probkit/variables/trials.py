"""Endless independent trials, and the times at which things first happen in them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Set
from fractions import Fraction
from typing import Any, Generic, NoReturn, TypeAlias, TypeVar, overload

from probkit.budget import bounded, spend
from probkit.display import printable
from probkit.distributions.parameters import POSITIVE, POSITIVE_COUNT
from probkit.distributions.protocol import Distribution
from probkit.engine.functions import Function, Predicate, as_distribution
from probkit.engine.graph import Apply, Node, Reading
from probkit.engine.operations import Operation
from probkit.engine.processes import features
from probkit.engine.processes.features import (
    At,
    Automaton,
    Capped,
    Collector,
    Delayed,
    Pattern,
    Read,
    Reader,
    Tally,
    Threshold,
)
from probkit.engine.processes.product import is_listed
from probkit.engine.relations import Comparison, Membership, read_beside
from probkit.engine.rewrite import linear_terms
from probkit.errors import InputError, UnsupportedError
from probkit.numbers.conversion import NumberLike, as_outcome, whole_number
from probkit.numbers.lazy import has_symbols
from probkit.numbers.notation import literal, show
from probkit.values import Immutable
from probkit.variables.combinations import sum_of
from probkit.variables.events import Event
from probkit.variables.random_variable import RandomVariable, variable

T = TypeVar("T")
W = TypeVar("W")

Which: TypeAlias = T | Set[T] | Callable[[T], object]
"""A value, a set of values or a predicate."""

Time: TypeAlias = "NumberLike | RandomVariable[int, Any]"


def matcher(which: Any, outcomes: Collection[Any] | None, where: str) -> Operation:
    """Is an item the value, in the set, or one that the predicate holds for?"""
    if callable(which):
        return Predicate(which)
    alike = type(which) is frozenset and any(type(x) is frozenset for x in outcomes or ())
    several = isinstance(which, Set | range) and not alike
    if isinstance(which, list):
        raise InputError(f"give a value, a set or a predicate, not {literal(which)}: use set()")
    size = 50 + len(outcomes or ()) + (5 * len(which) if several else 0)
    spend(size, "reading the values", "give fewer, or a predicate")
    values = list(map(as_outcome, which if several else [which]))
    if any(map(has_symbols, values)):
        raise UnsupportedError("which outcomes are meant depends on their symbols: use numbers")
    test = Membership(values) if several else Comparison("==", values[0])
    if outcomes is not None and all(x is False for x in map(Reader((test,)), outcomes)):
        raise InputError(f"{literal(which)} is not {where}")
    return test


def described(which: object, times: Any = 1) -> str:
    return ("..." if callable(which) else literal(which)) + (
        "" if times == 1 else f", times={show(times)}"
    )


def time_in(process: Node, time: Time, lag: int) -> Any:
    """A whole number, a formula for one, or the automaton that stops at that item.

    The item at which a wait T ends is number T - lag.
    """
    if not isinstance(time, RandomVariable):
        if not has_symbols(time):
            return whole_number(time, "the time")
        if not (time.is_integer and time.is_nonnegative):  # type: ignore[union-attr]  # sympy's
            raise InputError(
                f"the time {show(time)} must be known to be a whole number, 0 or more: declare "
                "its symbols with integer=True, nonnegative=True"
            )
        return time
    terms, offset = linear_terms(time._node)
    wait: Any = next(iter(terms), None)
    own = isinstance(wait, Reading) and wait.parents[0] is process and terms == {wait: 1}
    if not own or not isinstance(wait.feature, Tally) or wait.feature.read is not None:
        raise UnsupportedError("a time that is random must be a wait of the same experiment")
    if not isinstance(offset, int) or offset + lag < 0:
        raise UnsupportedError("a time that is random must be the end of a wait, or steps after it")
    until = wait.feature.end
    return Delayed(until, offset + lag) if offset + lag else until


class Trials(Immutable, Generic[T, W]):
    """Independent draws without end. `rolls[0]` is the first, and waits count from 1."""

    name: str | None
    _node: features.Trials

    def __init__(self, distribution: Distribution[T, W], name: str | None = None) -> None:
        self._set(_node=features.Trials(as_distribution(distribution)), name=name and str(name))

    def _reading(self, feature: At | Tally, call: str | None) -> RandomVariable[Any, W]:
        return variable(Reading(self._node, feature), self.name and call and self.name + call)

    @property
    def _outcomes(self) -> Collection[T] | None:
        model = self._node.distribution
        return model.weights().table if is_listed(model) else None

    def _test(self, which: Which[T]) -> Read:
        return (matcher(which, self._outcomes, "an outcome of these trials"),)

    @overload
    def __getitem__(self, index: slice) -> Stretch[T, W]: ...
    @overload
    def __getitem__(self, index: Time) -> RandomVariable[T, W]: ...
    def __getitem__(self, index: Any) -> Any:
        """The trial after that many others, so a wait T ends at `rolls[T - 1]`."""
        if isinstance(index, slice):
            return Stretch(self, index)
        place = index.name if isinstance(index, RandomVariable) else show(index)
        return self._reading(At(time_in(self._node, index, 1)), place and f"[{place}]")

    def __iter__(self) -> NoReturn:
        raise InputError("trials have no end: write rolls[:n] for the first n")

    @bounded
    def wait_for(self, which: Which[T], *, times: NumberLike = 1) -> RandomVariable[int, W]:
        """The number of trials until a value, a set or a predicate is met that many times."""
        goal = as_outcome(POSITIVE_COUNT.read(times, "times"))
        call = f".wait_for({described(which, goal)})"
        return self._reading(Tally(Threshold(self._test(which), goal, "successes")), call)

    @bounded
    def wait_for_all(self, values: Iterable[T] | None = None) -> RandomVariable[int, W]:
        """The number of trials until every outcome, or each of these values, has come."""
        model = self._node.distribution
        if not is_listed(model):
            raise UnsupportedError(f"wait_for_all needs outcomes that can be listed, not {model!r}")
        if values is not None and not isinstance(values, Iterable):
            raise InputError(f"wait_for_all takes a collection of values, not {literal(values)}")
        wanted = list(model.support)
        if values is not None:
            table = model.weights().table
            wanted = list({read_beside(wanted[0], as_outcome(x)): None for x in values})
            if strangers := [x for x in wanted if x not in table]:
                raise InputError(f"{literal(strangers[0])} is not an outcome of these trials")
        if not wanted:
            raise InputError("wait_for_all needs at least one value")
        until = Collector((Membership(wanted),), len(wanted), "seen")
        return self._reading(Tally(until), f".wait_for_all({'' if values is None else '...'})")

    @bounded
    def wait_for_total(
        self, total: NumberLike, key: Callable[[T], Any] | None = None
    ) -> RandomVariable[int, W]:
        """The number of trials until their total, or that of `key(item)`, is at least this."""
        goal, read = as_outcome(POSITIVE.read(total, "the total")), _keyed(key)
        if not isinstance(goal, int | Fraction):
            raise UnsupportedError(f"the total to wait for must be rational, not {show(goal)}")
        if self._outcomes is None:  # beyond the goal, all values are alike
            read += (Capped(goal),)
        return self._reading(
            Tally(Threshold(read, goal, "total")), f".wait_for_total({show(goal)})"
        )

    @bounded
    def wait_for_sequence(self, pattern: Iterable[Which[T]]) -> RandomVariable[int, W]:
        """The number of trials until the last few are these values, in order."""
        if not isinstance(pattern, Iterable) or isinstance(pattern, Set):
            raise InputError(f"a pattern is a string or a list of values, not {literal(pattern)}")
        if not (reads := list(map(self._test, pattern))):
            raise InputError("the pattern is empty")
        return self._reading(Tally(Pattern(reads)), f".wait_for_sequence({described(pattern)})")

    def __repr__(self) -> str:
        name = f" {printable(self.name)}" if self.name else ""
        return f"<Trials{name} ~ {self._node.distribution!r}>"


def _keyed(key: Callable[[Any], Any] | None) -> Read:
    return () if key is None else (Function(key),)


class Stretch(Immutable, Generic[T, W]):
    """Consecutive trials: `rolls[2:5]`, or `rolls[:T]` for those of a wait T."""

    _trials: Trials[T, W]
    _ends: tuple[Any, Any]

    def __init__(self, trials: Trials[T, W], span: slice) -> None:
        if span.stop is None or span.step not in (None, 1):
            raise InputError("a stretch of trials has an end and no step, as in rolls[2:10]")
        ends = [
            time_in(trials._node, end, 0)
            for end in (0 if span.start is None else span.start, span.stop)
        ]
        if any(map(has_symbols, ends)):
            raise UnsupportedError("for a symbolic number of trials, use iid(distribution, n)")
        if ends[0] != 0 and any(isinstance(end, Automaton) for end in ends):
            raise UnsupportedError("a stretch with a wait for an end starts at 0: subtract two")
        self._set(_trials=trials, _ends=tuple(ends))

    def __iter__(self) -> Iterator[RandomVariable[T, W]]:
        if isinstance(self._ends[1], Automaton):
            raise InputError("the number of these trials is random: use total() or count()")
        return (self._trials[i] for i in range(*self._ends))

    def _sum(self, read: Read, call: str) -> RandomVariable[Any, W]:
        start, stop = self._ends
        if isinstance(stop, Automaton):
            return self._trials._reading(Tally(stop, read), f"[:...]{call}")
        spend(70 * max(stop - start, 0), "listing the trials", "use draw, with replace=True")
        name = self._trials.name
        found = sum_of(self._terms(read))
        return variable(found._node, name and f"{name}[{start or ''}:{stop}]{call}")

    def _terms(self, read: Read) -> Iterator[RandomVariable[Any, W]]:
        for item in self:
            if not read:
                yield item
            elif type(read[0]) is Function:
                yield variable(Apply(read[0], [item._node]))
            else:
                yield Event(Apply(read[0], [item._node])).indicator

    @bounded
    def total(self, key: Callable[[T], Any] | None = None) -> RandomVariable[int | Fraction, W]:
        """The sum of the items, or of `key(item)`."""
        return self._sum(_keyed(key), ".total()")

    @bounded
    def count(self, which: Which[T]) -> RandomVariable[int, W]:
        """How many of the items equal a value, are in a set, or satisfy a predicate."""
        return self._sum(self._trials._test(which), f".count({described(which)})")

    def __repr__(self) -> str:
        start, stop = self._ends
        return f"<Trials [{start}:{'a wait' if isinstance(stop, Automaton) else stop}]>"


def trials(distribution: Distribution[T, W], name: str | None = None) -> Trials[T, W]:
    """Independent draws from one distribution, without end.

    >>> from probkit import Die, E, P
    >>> rolls = trials(Die())
    >>> E(rolls.wait_for(6, times=2)), P(rolls.wait_for(6) < rolls.wait_for({1, 2}))
    (Fraction(12, 1), Fraction(1, 3))
    """
    return Trials(distribution, name)
