"""Events, and the algebra of sets on them."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar

from probkit.budget import bounded
from probkit.display import printable
from probkit.distributions.protocol import W_co
from probkit.engine.functions import INDICATOR
from probkit.engine.graph import (
    Apply,
    Child,
    Node,
    OnGraph,
    Reading,
    Source,
    ancestors,
    applied,
    labelled,
)
from probkit.engine.measure import measure
from probkit.engine.plan import answer
from probkit.engine.relations import AND, OR, Complement, Connective
from probkit.engine.rules import Probability
from probkit.engine.unknowns.space import holds_unknowns
from probkit.errors import InputError, ProbkitError, UnsupportedError
from probkit.numbers.arithmetic import expression
from probkit.numbers.lazy import has_symbols, sympy
from probkit.numbers.notation import literal

if TYPE_CHECKING:
    from probkit.variables.random_variable import RandomVariable

W = TypeVar("W")


class Event(OnGraph, Generic[W_co]):
    """Something that happens or not. Events compare as sets: `==`, `<=` and `isdisjoint`.

    Off a `SampleSpace` they compare up to outcomes of probability 0.

    >>> from probkit import Die, P, RandomVariable
    >>> X = RandomVariable(Die())
    >>> P((X > 2) & (X < 5)), (X > 4) <= (X > 2)
    (Fraction(1, 3), True)
    """

    def __init__(self, node: Node, name: str | None = None) -> None:
        if not isinstance(node, Node):
            raise InputError("an event comes from a comparison, X > 2, or from SampleSpace.event")
        self._set(_node=node, name=name)

    def named(self, name: str) -> Event[W_co]:
        """The same event, called this in derivations."""
        return Event(labelled(self._node, name), str(name))

    def __and__(self, other: Event[W]) -> Event[W_co | W]:
        return all_of([self, other])

    def __invert__(self) -> Event[W_co]:
        return Event(*applied(Complement(), [self]))

    def __sub__(self, other: Event[W]) -> Event[W_co | W]:
        return self & ~as_event(other)

    def __xor__(self, other: Event[W]) -> Event[W_co | W]:
        return (self - other).union(other - self)

    def union(self, *others: Event[W]) -> Event[W_co | W]:
        """This event or any of the others."""
        return any_of([self, *others])

    @bounded
    def _is_empty(self) -> bool:
        if holds_unknowns([self._node]):
            return answer(Probability([self._node])) == 0
        return measure([], [], also=[self._node], as_sets=True).mass() == 0

    def isdisjoint(self, other: Event[Any]) -> bool:
        """Can the two never happen together?"""
        return (self & other)._is_empty()

    def __le__(self, other: Event[Any]) -> bool:
        return (self - other)._is_empty()

    def __lt__(self, other: Event[Any]) -> bool:
        return self <= other and not other <= self

    def __eq__(self, other: object) -> bool:
        return (self ^ other)._is_empty() if isinstance(other, Event) else NotImplemented

    def __hash__(self) -> int:
        try:
            chance = bounded(lambda: answer(Probability([self._node])))()
        except ProbkitError:
            return 0
        return hash(chance) if isinstance(chance, Fraction) else 0

    @property
    def indicator(self) -> RandomVariable[int, W_co]:
        """The variable that is 1 if the event happens, and otherwise 0."""
        from probkit.variables.random_variable import variable

        return variable(Child(self._node, INDICATOR), self.name and f"[{self.name}]")

    @property
    @bounded
    def outcomes(self) -> frozenset[Any]:
        """The outcomes that make up an event of one sample space, or of one finite variable."""
        nodes = [n for n in ancestors([self._node]) if not isinstance(n, Apply | Reading)]
        found = None
        if len(nodes) == 1 and isinstance(nodes[0], Source):
            found = measure(nodes, [], also=[self._node], as_sets=True).by_last()
        masses = (part.mass() for part in (found or {}).values())
        if any(has_symbols(m) and expression(m).has(sympy.Piecewise) for m in masses):
            raise UnsupportedError("its outcomes depend on its symbols: give them values")
        if found is None:
            raise InputError(
                "only an event of one SampleSpace or one finite variable lists its outcomes: "
                "use joint(X, Y).distribution(given=event).support"
            )
        return frozenset(found)

    def __repr__(self) -> str:
        return f"<Event {printable(self.name)}>" if self.name else "<Event>"

    def __bool__(self) -> NoReturn:
        raise InputError(
            "an event is not True or False until it happens. Write P(A) for its probability, "
            "A & B for `and`, A.union(B) for `or`, ~A for `not`, (2 < X) & (X < 5) for 2 < X < 5, "
            "X.isin([2, 3]) for `in`, max_of(X, Y) or min_of(X, Y) for max and min, and X != t "
            "with the variable first if t is from sympy"
        )

    if not TYPE_CHECKING:  # so that a type checker refuses it too

        def __or__(self, other):
            raise InputError(
                "A | B means `given` in a textbook and `or` in Python, so it is refused: write "
                "P(A, given=B), or A.union(B)"
            )

        __ror__ = __or__


def as_event(value: object) -> Event[Any]:
    """An argument that must be an event."""
    if isinstance(value, Event):
        return value
    if isinstance(value, bool):
        raise InputError(
            f"expected an event, not {value}. Python answers `X in {{2, 3}}`, `is`, and == on a "
            "distribution by itself: write X.isin({2, 3}), and compare a RandomVariable"
        )
    hint = (
        "compare it, as in X == 1"
        if hasattr(value, "_node")
        else "such as X > 2, of a RandomVariable X"
    )
    raise InputError(f"expected an event, not {literal(value)}: {hint}")


def _joined(connective: Connective, events: Iterable[Event[W]]) -> Event[W]:
    if not isinstance(events, Iterable):
        raise InputError(f"expected a list of events, not {literal(events)}")
    return Event(*applied(connective, list(map(as_event, events))))


def all_of(events: Iterable[Event[W]]) -> Event[W]:
    """The event that every one of them happens."""
    return _joined(AND, events)


def any_of(events: Iterable[Event[W]]) -> Event[W]:
    """The event that at least one of them happens."""
    return _joined(OR, events)
