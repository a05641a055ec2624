"""Trials and chains as nodes, and what a query can read from a run of one.

A wait is the time that a finite automaton takes to stop. It is shown a letter at each step: what
its `reads` make of the item.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import Enum
from typing import Any, TypeAlias

from probkit.distributions.bayes import as_finite
from probkit.distributions.finite import Finite
from probkit.distributions.protocol import Distribution
from probkit.engine.functions import Kernel
from probkit.engine.gaps import unwrapped
from probkit.engine.graph import Node, Reading, Source
from probkit.engine.operations import Extreme, Operation
from probkit.engine.relations import Comparison, Membership
from probkit.errors import UnsupportedError
from probkit.numbers.lazy import holds_symbolic
from probkit.values import Value

Read: TypeAlias = tuple[Operation, ...]
"""Operations that are applied to an item in turn."""

DEPENDS_ON_ZEROS = "the answer depends on which probabilities are 0: use numbers"


class Mark(Enum):
    """States that no user's value can be taken for."""

    STOPPED, UNSEEN = "stopped", "unseen"


STOPPED, UNSEEN = Mark


class Reader:
    """A read as a function. A set is made ready once, since it is asked about many items."""

    def __init__(self, read: Read) -> None:
        self.read = read
        plain = read and isinstance(read[0], Comparison | Membership) and not read[0].is_symbolic
        self._test = (
            read[0].function() if plain and getattr(read[0], "sign", "==") == "==" else None
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Reader, (self.read,)

    def __call__(self, item: Any) -> Any:
        read = self.read
        if self._test and (type(item) is int or not holds_symbolic(item)):
            item, read = self._test(item), read[1:]
        for operation in read:
            item = operation.at((item,))
        return item


def required(value: Any) -> Any:
    for gap in unwrapped([value])[1]:
        raise gap.error
    return value


class Capped(Operation):
    needs_numbers = True
    top: Any

    def __init__(self, top: Any) -> None:
        self._set(top=top)

    def function(self) -> Callable[..., Any]:
        return lambda value: min(value, self.top)

    def on_symbols(self, values: Sequence[Any], latents: Any) -> Any:
        return Extreme(largest=False).on_symbols([*values, self.top], latents)

    def text(self, *operands: str) -> str:
        return f"min({operands[0]}, {self.top})"


class Trials(Node):
    """Endless independent draws. Only `Reading`s have it as their parent."""

    __slots__ = ("distribution",)

    def __init__(self, distribution: Distribution[Any, Any]) -> None:
        self.parents, self.distribution = (), distribution


class Step(Kernel):
    """The kernel of one chain. The state at each time is the `Child`, by it, of the one before."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel, self.call = kernel, self.__call__
        self.rows: dict[Any, Finite[Any, Any]] = {}

    def __call__(self, value: Any) -> Finite[Any, Any]:
        if value not in self.rows:
            self.rows[value] = as_finite(self.kernel(value), "a step")
        return self.rows[value]


class Start(Source):
    """The state of a chain at time 0, which is the parent of the chain's `Reading`s."""

    __slots__ = ("step",)

    def __init__(self, distribution: Finite[Any, Any], step: Step) -> None:
        super().__init__(distribution)
        self.step = step

    def __reduce__(self) -> tuple[Any, ...]:
        return Start, (self.distribution, self.step)


class Automaton(Value):
    start: Hashable = 0
    reads: tuple[Read, ...]
    goal: Any = 0
    """How far it counts, which may be a formula."""

    def _key(self) -> Hashable:
        return tuple(self.__dict__.values())

    def after(self, state: Any, letters: Sequence[Any]) -> Any:
        """The next state, or STOPPED."""
        raise NotImplementedError

    def text(self, state: Any) -> str:
        """What a state stands for."""
        raise NotImplementedError


class Threshold(Automaton):
    """Stops once the letters add up to the goal. The state is their total."""

    noun: str

    def __init__(self, read: Read, goal: Any, noun: str) -> None:
        self._set(reads=(read,), goal=goal, noun=noun)

    def after(self, state: Any, letters: Sequence[Any]) -> Any:
        if letters[0] < 0 and any(isinstance(read, Capped) for read in self.reads[0]):
            raise UnsupportedError(  # after a fall, values beyond the cap are no longer alike
                "a total that can fall needs trials with finitely many outcomes"
            )
        return STOPPED if state + letters[0] >= self.goal else state + letters[0]

    def text(self, state: Any) -> str:
        return f"{self.noun} {state}"


class Collector(Threshold):
    """Counts only the items that have not come before."""


class Pattern(Automaton):
    """Stops when the last few items pass the tests in turn. Bit k is set if k of them do."""

    start = 1

    def __init__(self, reads: Iterable[Read]) -> None:
        self._set(reads=tuple(reads))

    def after(self, state: Any, letters: Sequence[Any]) -> Any:
        matched = sum(2 << k for k, letter in enumerate(letters) if letter and state >> k & 1)
        return STOPPED if matched >> len(letters) else matched + 1

    def text(self, state: Any) -> str:
        return f"matched {state.bit_length() - 1}"


class Delayed(Automaton):
    """Stops some steps after another does. Once that has, the state is (steps to go,)."""

    first: Automaton
    steps: int

    def __init__(self, first: Automaton, steps: int) -> None:
        self._set(first=first, steps=steps, reads=first.reads, start=first.start, goal=first.goal)

    def after(self, state: Any, letters: Sequence[Any]) -> Any:
        if isinstance(state, tuple):
            return (state[0] - 1,) if state[0] > 1 else STOPPED
        state = self.first.after(state, letters)
        return (self.steps,) if state is STOPPED else state

    def text(self, state: Any) -> str:
        return f"{state[0]} to go" if isinstance(state, tuple) else self.first.text(state)


class At(Value):
    """What is read from the item at a time, or from that at which an automaton stops."""

    end: Any
    read: Read

    def __init__(self, end: Any, read: Read = ()) -> None:
        self._set(end=end, read=read)

    def _key(self) -> Hashable:
        return self.end, self.read


class Tally(Value):
    """The total of what is read, up to the item at which an automaton stops, if there is one.

    With nothing to read, it is the time.
    """

    end: Any
    read: Read | None

    def __init__(self, end: Any, read: Read | None = None) -> None:
        self._set(end=end, read=read)

    def _key(self) -> Hashable:
        return self.end, self.read


def is_endless(node: Node) -> bool:
    """Can it depend on any number of steps?"""
    feature = node.feature if isinstance(node, Reading) else None
    return isinstance(feature, Tally) or (
        type(feature) is At and isinstance(feature.end, Automaton)
    )


def is_time(node: Node) -> bool:
    """Of a time alone, each mass is continuous in the probabilities: a few steps decide it."""
    feature = node.feature if isinstance(node, Reading) else None
    return isinstance(feature, Tally) and feature.read is None


def has_waits(roots: Iterable[Node]) -> bool:
    """Or a chain's state at a symbolic time? Every query asks this, so it keeps no order."""
    pending = list(roots)
    seen = set(pending)
    for node in pending:
        if type(node) is Reading and (is_endless(node) or type(node.parents[0]) is Start):
            return True
        for parent in node.parents:
            if parent not in seen:
                seen.add(parent)
                pending.append(parent)
    return False
