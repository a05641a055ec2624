"""Markov chains: a state that moves by steps, each of which depends only on where it is."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, NoReturn, Protocol, TypeVar, cast, overload

from probkit.budget import DEFAULT_LIMIT, bounded, spend
from probkit.distributions.bayes import as_finite
from probkit.distributions.categorical import Categorical, weighted
from probkit.distributions.finite import Finite
from probkit.distributions.protocol import Distribution
from probkit.engine.chains import Moves, classes, leading_to, require_plain
from probkit.engine.functions import kernel_of
from probkit.engine.graph import Child, Node, Reading
from probkit.engine.processes.chances import Chances
from probkit.engine.processes.features import At, Start, Step, Tally, Threshold
from probkit.engine.processes.questions import (
    Balance,
    HitProbability,
    MeanTime,
    ReturnTime,
    moves_from,
    period_of,
)
from probkit.engine.relations import Membership, read_beside
from probkit.errors import InputError, LimitError, UndefinedError, UnsupportedError
from probkit.numbers.answers import answering
from probkit.numbers.conversion import (
    Number,
    NumberLike,
    RationalLike,
    as_outcome,
    exact,
    is_number,
)
from probkit.numbers.lazy import sympy
from probkit.numbers.notation import literal, show
from probkit.values import Immutable
from probkit.variables.random_variable import RandomVariable, variable
from probkit.variables.trials import Time, time_in

if TYPE_CHECKING:
    import numpy

S = TypeVar("S")
W = TypeVar("W")
R = TypeVar("R")
U = TypeVar("U")

MAX_TIME = 1_000_000
_READING = "reading the matrix", "give a mapping, with just the moves that can happen"


class _Matrix(Protocol):
    """sympy's, which a type checker would take anything for."""

    is_Matrix: bool


def _rows_of(matrix: Any, states: Iterable[Any] | None) -> dict[Any, Finite[Any, Any]]:
    """A transition matrix as a mapping from each state to the distribution of the next."""
    if hasattr(matrix, "columns"):
        raise InputError("give a data frame as frame.to_numpy(), with states=frame.columns")
    rows = list(
        matrix.tolist() if getattr(matrix, "is_Matrix", False) else getattr(matrix, "A", matrix)
    )
    if not rows or not all(
        hasattr(row, "__len__") and not isinstance(row, str | Mapping) and len(row) == len(rows)
        for row in rows
    ):
        raise InputError("a transition matrix is square: one row and one column for each state")
    if (states is not None and not isinstance(states, Iterable)) or isinstance(states, Set):
        raise InputError(f"states must be a list, in the order of the rows, not {literal(states)}")
    names = list(map(as_outcome, range(len(rows)) if states is None else states))
    if len(names) != len(rows) or len(set(names)) < len(names):
        raise InputError(f"states must name each of the {len(rows)} rows once")
    require_plain(names)
    table: dict[Any, Finite[Any, Any]] = {}
    spend(6 * len(rows) ** 2, *_READING)

    @cache
    def parsed(entry: str | float) -> Number:
        spend(20, *_READING)
        return exact(entry)

    for name, row in zip(names, rows, strict=True):
        try:
            masses = (parsed(x) if isinstance(x, str | float) else x for x in row)
            table[name] = Categorical(dict(zip(names, masses, strict=True)))
        except InputError as error:
            raise InputError(f"in the row of state {literal(name)}, {error}") from None
    return table


class MarkovChain(Immutable, Generic[S, W]):
    """`step` gives the next state's distribution: a function, a mapping or a transition matrix.

    The rows of a matrix sum to 1, and its states are 0, 1, ... unless `states` names them. `start`
    is a state or a distribution, and `chain[t]` is the state after t steps. A target is a state or
    a `set` of states.

    >>> from probkit import Bernoulli
    >>> heads_in_a_row = MarkovChain(lambda n: Categorical({n + 1: "1/2", 0: "1/2"}), start=0)
    >>> heads_in_a_row.expected_steps(3)
    Fraction(14, 1)
    """

    name: str | None
    _step: Step
    _start: Start | None
    _listed: list[Any]
    _states: list[Node]

    @overload
    def __init__(
        self,
        step: Callable[[S], Finite[S, W]] | Mapping[S, Finite[S, W]],
        start: S | Finite[S, W] | None = None,
        name: str | None = None,
    ) -> None: ...
    @overload
    def __init__(
        self: MarkovChain[U, Fraction],
        step: Mapping[U, Mapping[U, RationalLike]],
        start: U | Finite[U, Fraction] | None = None,
        name: str | None = None,
    ) -> None: ...
    @overload
    def __init__(
        self: MarkovChain[int, Fraction],
        step: Sequence[Sequence[RationalLike]] | numpy.ndarray[Any, Any],
        start: int | Finite[int, Fraction] | Sequence[RationalLike] | None = None,
        name: str | None = None,
    ) -> None: ...
    @overload
    def __init__(
        self: MarkovChain[U, Fraction],
        step: Sequence[Sequence[RationalLike]] | numpy.ndarray[Any, Any],
        start: U | Finite[U, Fraction] | list[RationalLike] | None = None,
        name: str | None = None,
        *,
        states: Iterable[U],
    ) -> None: ...
    @overload
    def __init__(
        self: MarkovChain[Any, sympy.Expr],
        step: Sequence[Sequence[NumberLike]] | Mapping[Any, Mapping[Any, NumberLike]] | _Matrix,
        start: object = None,
        name: str | None = None,
        *,
        states: Iterable[Any] | None = None,
    ) -> None: ...
    @bounded
    def __init__(
        self,
        step: Any,
        start: Any = None,
        name: str | None = None,
        *,
        states: Iterable[Any] | None = None,
    ) -> None:
        matrix = getattr(step, "is_Matrix", False) or isinstance(step, Iterable)
        if matrix and not isinstance(step, Mapping):
            step = _rows_of(step, states)
            if isinstance(start, list) or getattr(start, "shape", None):
                if len(start) != len(step):
                    raise InputError(f"start must give a probability for each of {len(step)} rows")
                start = dict(zip(step, start, strict=True))
        elif states is not None:
            raise InputError("states= names the rows of a matrix, and this step is not one")
        listed = list(map(as_outcome, step)) if isinstance(step, Mapping) else []
        self._set(name=name, _step=Step(kernel_of(step)), _listed=listed, _start=None, _states=[])
        if start is not None:
            if not isinstance(start, Distribution | Mapping):
                start = weighted({read_beside(listed and listed[0], as_outcome(start)): 1})
            law = as_finite(start, "start")
            if strangers := self._strangers(set(law.support)):
                raise InputError(f"{literal(strangers.pop())} is not a state of this chain")
            self._set(_start=Start(law, self._step))

    def _started(self) -> Start:
        if self._start is None:
            raise InputError("this needs to know where the chain starts: give MarkovChain a start=")
        return self._start

    @property
    def _first(self) -> Finite[Any, Any]:
        return cast(Finite[Any, Any], self._started().distribution)

    def _reading(self, feature: At | Tally, call: str | None) -> RandomVariable[Any, W]:
        return variable(Reading(self._started(), feature), self.name and call and self.name + call)

    def __getitem__(self, time: Time) -> RandomVariable[S, W]:
        """The state at a time: a number, a formula, or a `hitting_time` of this chain."""
        steps, states = time_in(self._started(), time, 0), self._states
        if not isinstance(steps, int):
            place = time.name if isinstance(time, RandomVariable) else show(time)
            return self._reading(At(steps), place and f"[{place}]")
        if steps > MAX_TIME:
            raise LimitError(f"time {steps:,} is past the limit of {MAX_TIME:,}: see stationary()")
        while len(states) <= steps:
            states.append(Child(states[-1], self._step) if states else self._started())
        found: RandomVariable[S, W] = variable(states[steps], self.name and f"{self.name}[{steps}]")
        return found

    def __iter__(self) -> NoReturn:
        raise InputError("a chain has no end: write [chain[t] for t in range(n)]")

    def _strangers(self, states: set[Any]) -> set[Any]:
        """Those that a chain with listed states does not have."""
        if not self._listed or not (unlisted := states.difference(self._listed)):
            return set()
        return unlisted.difference(*[self._step(state).weights().table for state in self._listed])

    def _read(self, target: object) -> set[Any]:
        """A state or a set of states, read beside the states that are known."""
        known = self._listed or list(self._first.support)
        # A tuple or a frozenset is one state only in a chain whose states are like that.
        alike = any(type(state) is type(target) for state in known)
        if (
            isinstance(target, list | range)
            or callable(target)
            or (isinstance(target, tuple) and all(map(is_number, known)))
        ):
            raise InputError(
                f"a target is a state or a set of states, not {literal(target)}: use set()"
            )
        several = isinstance(target, set | frozenset) and not alike
        states = {read_beside(known[0], as_outcome(s)) for s in (target if several else [target])}  # type: ignore[attr-defined]  # just checked
        require_plain(states)
        if strangers := self._strangers(states):
            raise InputError(f"{literal(strangers.pop())} is not a state of this chain")
        return states

    def _read_both(self, target: object, before: object) -> tuple[set[Any], set[Any]]:
        targets, avoided = self._read(target), set() if before is None else self._read(before)
        if both := targets & avoided:
            raise InputError(f"{literal(both.pop())} is both a target and a state to avoid")
        return targets, avoided

    def _read_one(self, state: object) -> Any:
        if not self._listed and self._start is None:
            return as_outcome(state)
        if len(states := self._read(state)) != 1:
            raise InputError(f"expected one state, not {literal(state)}")
        return states.pop()

    @bounded
    def hitting_time(self, target: S | Set[S]) -> RandomVariable[int, W]:
        """The first time at the target: 0 if the chain starts there, and oo if it never comes."""
        until = Threshold((Membership(list(self._read(target))),), 1, "hits")
        return self._reading(Tally(until), f".hitting_time({literal(target)})")

    @bounded
    def visits(
        self, target: S | Set[S], *, before: S | Set[S] | None = None
    ) -> RandomVariable[int, W]:
        """How often the chain is at the target, time 0 included, until it first meets `before`."""
        targets, stops = self._read_both(target, before)
        until = Threshold((Membership(list(stops)),), 1, "hits") if stops else None
        call = f".visits({literal(target)}{f', before={literal(before)}' * bool(stops)})"
        return self._reading(Tally(until, (Membership(list(targets)),)), call)

    # Each of these four runs a rule, which the method of the same name with `_rule` makes.

    @answering
    def hit_probability(
        self, target: S | Set[S], *, before: S | Set[S] | None = None, limit: int = DEFAULT_LIMIT
    ) -> W:
        """The probability of ever reaching the target, without first meeting one of `before`."""
        return cast(W, self._hit_probability_rule(target, before=before).run())

    @answering
    def expected_steps(self, target: S | Set[S], *, limit: int = DEFAULT_LIMIT) -> W:
        """The mean time to reach the target: 0 from the target, sympy's `oo` if it may never."""
        return cast(W, self._expected_steps_rule(target).run())

    @answering
    def return_time(self, state: S, *, limit: int = DEFAULT_LIMIT) -> W:
        """The mean time from a state until the chain is next there; `oo` if it may never be."""
        return cast(W, self._return_time_rule(state).run())

    @bounded
    def stationary(self, *, limit: int = DEFAULT_LIMIT) -> Categorical[S, W]:
        """The one distribution that a step leaves as it is.

        The states are those that are listed, or those that a function reaches from the start.
        """
        return self._stationary_rule().run()

    def _hit_probability_rule(self, target: object, *, before: object = None) -> HitProbability:
        targets, avoided = self._read_both(target, before)
        return HitProbability(self._step, self._first, targets, avoided)

    def _expected_steps_rule(self, target: object) -> MeanTime:
        return MeanTime(self._step, self._first, self._read(target))

    def _return_time_rule(self, state: object) -> ReturnTime:
        home = self._read_one(state)
        return ReturnTime(self._step, self._step(home), {home})

    def _stationary_rule(self) -> Balance:
        return Balance(self._step, self._listed or self._first.support)

    def _structure(self, starts: Iterable[Any], read: Callable[[Moves], R]) -> R:
        """What is read from the moves that are possible, if no value of a symbol changes it."""
        chances = Chances()
        found = read(moves_from(self._step, starts, set(), chances))
        if (points := chances.special_cases() if chances.formulas else []) is None:
            raise UnsupportedError("the answer depends on which probabilities are 0: use numbers")
        for point in points:
            if read(moves_from(self._step, starts, set(), Chances(point))) != found:
                where = " and ".join(f"{x} = {value}" for x, value in point.items())
                raise UnsupportedError(f"the answer is another where {where}: use numbers")
        return found

    @bounded
    def classes(self, *, limit: int = DEFAULT_LIMIT) -> tuple[frozenset[S], ...]:
        """The sets of states that all reach one another, in the order of their first states."""

        def read(moves: Moves) -> tuple[frozenset[S], ...]:
            own = {
                state: members for members in map(frozenset, classes(moves)) for state in members
            }
            return tuple(dict.fromkeys(own[state] for state in moves))

        return self._structure(self._listed or self._first.support, read)

    @bounded
    def is_recurrent(self, state: S, *, limit: int = DEFAULT_LIMIT) -> bool:
        """From this state, is the chain sure to come back?"""
        home = self._read_one(state)
        return self._structure([home], lambda moves: moves.keys() <= leading_to([home], moves))

    @bounded
    def period(self, state: S, *, limit: int = DEFAULT_LIMIT) -> int:
        """The greatest common divisor of the times at which the chain can be back at this state."""
        home = self._read_one(state)
        if period := self._structure([home], lambda moves: period_of(home, moves)):
            return period
        raise UndefinedError(f"the chain never comes back to {literal(home)}, so it has no period")

    def __repr__(self) -> str:
        law = self._start and self._first
        start = literal(law.support[0]) if law and len(law.support) == 1 else repr(law)
        size = f" of {len(self._listed):,} states" if self._listed else ""
        return f"<MarkovChain{size}, start={start}>"
