"""Random variables: one particular draw each, and what can be computed from them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeAlias, TypeVar, overload

from probkit.budget import DEFAULT_LIMIT, bounded
from probkit.display import printable, shortened
from probkit.distributions.protocol import Distribution, T_co, W_co
from probkit.engine.functions import Function, Predicate, as_distribution, kernel_of
from probkit.engine.graph import Apply, Child, Node, OnGraph, Source, applied, labelled
from probkit.engine.measure import measure
from probkit.engine.operations import (
    Constant,
    Item,
    Linear,
    Magnitude,
    Power,
    Product,
    Quotient,
    Remainder,
    WholeQuotient,
)
from probkit.engine.relations import Comparison, Endless, Membership, Relation
from probkit.errors import InputError, LimitError, UndefinedError
from probkit.numbers.arithmetic import ratio
from probkit.numbers.comparison import is_zero
from probkit.numbers.conversion import RationalLike, Symbolic, as_outcome, exact, infinite_sign
from probkit.numbers.notation import literal, show
from probkit.variables.events import Event, as_event

if TYPE_CHECKING:
    from probkit.distributions.finite import Finite

U = TypeVar("U")
V = TypeVar("V")
W = TypeVar("W")

MAX_MEMBERS = 5_000_000

Given: TypeAlias = "Event[W] | Iterable[Event[W]] | None"
# An operand's own type of probability V joins that of the result: a die plus a Uniform is no longer
# rational.
Whole: TypeAlias = "RandomVariable[int, V] | int"
Operand: TypeAlias = "RandomVariable[Any, V] | RationalLike | Symbolic[V]"
Numeric: TypeAlias = "RandomVariable[int | Fraction, W]"


class RandomVariable(OnGraph, Generic[T_co, W_co]):
    """One draw from a distribution, with values of type T and probabilities of type W.

    Each is a fresh experiment, and the same variable is the same draw: `X + X` is `2 * X`.

    >>> from probkit import Die, P
    >>> X, Y = RandomVariable(Die()), RandomVariable(Die())
    >>> P(X + Y == 7), P(X + X == 7)
    (Fraction(1, 6), Fraction(0, 1))
    """

    __array_ufunc__ = None  # NumPy would otherwise take `numpy.int64(2) * X` for its own

    def __init__(self, distribution: Distribution[T_co, W_co], name: str | None = None) -> None:
        node = labelled(Source(as_distribution(distribution)), name)
        self._set(_node=node, name=name and str(name))

    def named(self, name: str) -> RandomVariable[T_co, W_co]:
        """The same variable, called this in derivations."""
        return variable(labelled(self._node, name), str(name))

    def map(
        self, function: Callable[[T_co], U], name: str | None = None
    ) -> RandomVariable[U, W_co]:
        """The variable `function(X)`. A continuous or countable X is passed as a symbol."""
        return variable(labelled(Apply(Function(function), [self._node]), name), name)

    def then(
        self,
        child: Mapping[Any, Distribution[U, V]] | Callable[[T_co], Distribution[U, V]],
        name: str | None = None,
    ) -> RandomVariable[U, W_co | V]:
        """A new draw, from the distribution that this variable's value selects.

        >>> from probkit import Bernoulli, P
        >>> sick = RandomVariable(Bernoulli("1%"))
        >>> test = sick.then({1: Bernoulli("0.95"), 0: Bernoulli("0.05")})
        >>> P(sick == 1, given=test == 1)
        Fraction(19, 118)
        """
        return variable(Child(self._node, kernel_of(child)), name)

    def satisfies(
        self, predicate: Callable[[T_co], object], name: str | None = None
    ) -> Event[W_co]:
        """The event that `predicate(X)` is true."""
        return Event(labelled(Apply(Predicate(predicate), [self._node]), name), name)

    def isin(self, values: Iterable[object]) -> Event[W_co]:
        """The event that X is one of these values."""
        if not isinstance(values, Iterable) or getattr(values, "is_finite_set", True) is False:
            raise InputError(f"isin takes a finite collection of values, not {literal(values)}")
        members = list(map(_operand, islice(values, MAX_MEMBERS + 1)))
        if len(members) > MAX_MEMBERS:
            raise LimitError(
                f"isin takes up to {MAX_MEMBERS:,} values: write a condition, such as X % 2 == 0"
            )
        return Event(*applied(Membership(members), [self]))

    @overload
    def distribution(
        self: RandomVariable[U, Fraction], *, given: Given[Any] = None, limit: int = DEFAULT_LIMIT
    ) -> Finite[U, Fraction]: ...
    @overload
    def distribution(self, *, given: Given[Any] = None, limit: int = DEFAULT_LIMIT) -> Any: ...
    @bounded
    def distribution(self, *, given: Given[Any] = None, limit: int = DEFAULT_LIMIT) -> Any:
        """The distribution of X: a table, a built-in family, or a `Continuous` density."""
        if given is None and isinstance(self._node, Source) and self._node.repeat is None:
            return self._node.distribution
        return measure([self._node], evidence(given)).distribution()

    @overload
    def __getitem__(self: RandomVariable[Sequence[U], W], index: int) -> RandomVariable[U, W]: ...
    @overload
    def __getitem__(self, index: int | slice) -> RandomVariable[Any, W_co]: ...
    def __getitem__(self, index: int | slice) -> RandomVariable[Any, Any]:
        return variable(
            *applied(Item(index if isinstance(index, slice) else _operand(index)), [self])
        )

    def _compared(self, sign: str, other: object) -> Event[W_co]:
        if isinstance(other, RandomVariable):
            return Event(*applied(Relation(sign), [self, other]))
        if end := infinite_sign(other):
            return Event(*applied(Endless(sign, end), [self]))
        return Event(*applied(Comparison(sign, _operand(other)), [self]))

    @overload  # type: ignore[override]  # an event, not a bool
    def __eq__(self, other: RandomVariable[Any, V]) -> Event[W_co | V]: ...
    @overload
    def __eq__(self, other: object) -> Event[W_co]: ...
    def __eq__(self, other: object) -> Event[Any]:
        return self._compared("==", other)

    @overload  # type: ignore[override]  # an event, not a bool
    def __ne__(self, other: RandomVariable[Any, V]) -> Event[W_co | V]: ...
    @overload
    def __ne__(self, other: object) -> Event[W_co]: ...
    def __ne__(self, other: object) -> Event[Any]:
        return self._compared("!=", other)

    def __lt__(self, other: Operand[V] | tuple[object, ...]) -> Event[W_co | V]:
        return self._compared("<", other)

    def __le__(self, other: Operand[V] | tuple[object, ...]) -> Event[W_co | V]:
        return self._compared("<=", other)

    def __gt__(self, other: Operand[V] | tuple[object, ...]) -> Event[W_co | V]:
        return self._compared(">", other)

    def __ge__(self, other: Operand[V] | tuple[object, ...]) -> Event[W_co | V]:
        return self._compared(">=", other)

    def __hash__(self) -> int:
        return object.__hash__(self)

    @overload
    def __add__(self: RandomVariable[int, W], other: Whole[V]) -> RandomVariable[int, W | V]: ...
    @overload
    def __add__(self, other: Operand[V]) -> Numeric[W_co | V]: ...
    def __add__(self, other: Operand[Any]) -> RandomVariable[Any, Any]:
        return _arithmetic(self, "+", other)

    @overload
    def __radd__(self: RandomVariable[int, W], other: int) -> RandomVariable[int, W]: ...
    @overload
    def __radd__(self, other: RationalLike) -> Numeric[W_co]: ...
    def __radd__(self, other: RationalLike) -> RandomVariable[Any, Any]:
        return _arithmetic(other, "+", self)

    @overload
    def __sub__(self: RandomVariable[int, W], other: Whole[V]) -> RandomVariable[int, W | V]: ...
    @overload
    def __sub__(self, other: Operand[V]) -> Numeric[W_co | V]: ...
    def __sub__(self, other: Operand[Any]) -> RandomVariable[Any, Any]:
        return _arithmetic(self, "-", other)

    @overload
    def __mul__(self: RandomVariable[int, W], other: Whole[V]) -> RandomVariable[int, W | V]: ...
    @overload
    def __mul__(self, other: Operand[V]) -> Numeric[W_co | V]: ...
    def __mul__(self, other: Operand[Any]) -> RandomVariable[Any, Any]:
        return _arithmetic(self, "*", other)

    @overload
    def __rmul__(self: RandomVariable[int, W], other: int) -> RandomVariable[int, W]: ...
    @overload
    def __rmul__(self, other: RationalLike) -> Numeric[W_co]: ...
    def __rmul__(self, other: RationalLike) -> RandomVariable[Any, Any]:
        return _arithmetic(other, "*", self)

    @overload
    def __rsub__(self: RandomVariable[int, W], other: int) -> RandomVariable[int, W]: ...
    @overload
    def __rsub__(self, other: RationalLike) -> Numeric[W_co]: ...
    def __rsub__(self, other: RationalLike) -> RandomVariable[Any, Any]:
        return _arithmetic(other, "-", self)

    def __truediv__(self, other: Operand[V]) -> Numeric[W_co | V]:
        return _arithmetic(self, "/", other)

    def __rtruediv__(self, other: RationalLike) -> Numeric[W_co]:
        return _arithmetic(other, "/", self)

    def __floordiv__(self, other: Operand[V]) -> RandomVariable[int, W_co | V]:
        return _arithmetic(self, "//", other)

    def __rfloordiv__(self, other: RationalLike) -> RandomVariable[int, W_co]:
        return _arithmetic(other, "//", self)

    def __mod__(self, other: Operand[V]) -> RandomVariable[T_co, W_co | V]:
        return _arithmetic(self, "%", other)

    def __rmod__(self, other: RationalLike) -> Numeric[W_co]:
        return _arithmetic(other, "%", self)

    def __pow__(self, other: Operand[V]) -> Numeric[W_co | V]:
        return _arithmetic(self, "**", other)

    def __rpow__(self, other: RationalLike) -> Numeric[W_co]:
        return _arithmetic(other, "**", self)

    def __neg__(self) -> RandomVariable[T_co, W_co]:
        return variable(*applied(Linear([-1]), [self]))

    def __pos__(self) -> RandomVariable[T_co, W_co]:
        return self

    def __abs__(self) -> RandomVariable[T_co, W_co]:
        return variable(*applied(Magnitude(), [self]))

    def __repr__(self) -> str:
        plain = isinstance(self._node, Source) and self._node.repeat is None
        law = f" ~ {self.distribution()!r}" if plain else ""
        return f"<{type(self).__name__}{' ' + printable(self.name) if self.name else ''}{law}>"

    def __bool__(self) -> NoReturn:
        raise InputError("a random variable is not True or False: compare it, as in P(X == 1)")

    if not TYPE_CHECKING:  # so that a type checker refuses these too

        def __iter__(self):
            raise InputError(
                "a random variable cannot be looped over, unpacked or passed to sympy: write "
                "X.map(sympy.exp) for sympy.exp(X), X[0] for a component, iid(distribution, 2) for "
                "two draws, or X.distribution().items() for its table"
            )

        def _without_brackets(self, other):
            raise InputError(
                "& and | bind more tightly than comparisons: write (X > 2) & (X < 5), "
                "(X < 2).union(X > 5), or P(X > 2, given=Y == 1)"
            )

        __and__ = __rand__ = __or__ = __ror__ = _without_brackets


_OPERATIONS = {
    "*": Product(),
    "/": Quotient(),
    "//": WholeQuotient(),
    "%": Remainder(),
    "**": Power(),
}


def variable(node: Node, name: str | None = None) -> RandomVariable[Any, Any]:
    """The variable for a node of the graph."""
    made: RandomVariable[Any, Any] = object.__new__(RandomVariable)
    if name and node.operation is None:  # the name of an operation follows from its operands'
        labelled(node, name)
    made._set(_node=node, name=name and shortened(str(name), 80))
    return made


def as_variable(value: object) -> RandomVariable[Any, Any]:
    """An argument that must be a variable. A number is a constant one."""
    if isinstance(value, RandomVariable):
        return value
    if isinstance(value, Distribution):
        value._not_a_variable()
    if isinstance(value, Event):
        raise InputError("expected a random variable, not an event: use P(A), or A.indicator")
    number = as_outcome(exact(value))
    return variable(Apply(Constant(number), ()), show(number))


def conditions_in(given: Any) -> list[Any]:
    """`given=` is nothing, one condition, or a collection that means all of them."""
    if given is None or isinstance(given, OnGraph | str):
        return [given] * (given is not None)
    return list(given) if isinstance(given, list | Iterable) else [given]


def evidence(given: Given[Any]) -> list[Node]:
    return [as_event(event)._node for event in conditions_in(given)]


def _operand(value: object) -> Any:
    if isinstance(value, Distribution):
        value._not_a_variable()
    if isinstance(value, Event):
        raise InputError("a variable cannot be compared with an event: use A.indicator")
    if isinstance(value, set):
        raise InputError("a variable cannot equal a set: write X.isin({...})")
    if isinstance(value, tuple | list) and any(isinstance(item, RandomVariable) for item in value):
        raise InputError("a tuple of variables is not a variable: write joint(X, Y)")
    return as_outcome(tuple(value) if isinstance(value, list) else value)


def _arithmetic(left: object, sign: str, right: object) -> RandomVariable[Any, Any]:
    """Whatever is linear in variables is made a `Linear`, which the engine can take apart."""
    x, y = as_variable(left), as_variable(right)
    a, b = (getattr(operand._node.operation, "value", None) for operand in (x, y))
    direction = -1 if sign == "-" else 1
    if sign in ("+", "-") and b is not None:
        return variable(*applied(Linear([1], direction * b), [x]))
    if sign in ("+", "-") and a is not None:
        return variable(*applied(Linear([direction], a), [y]))
    if sign == "*" and (a is not None or b is not None):
        return variable(*applied(Linear([a if b is None else b]), [y if b is None else x]))
    if sign == "/" and b is not None:
        if is_zero(b):
            raise UndefinedError("the variable is divided by zero")
        return variable(*applied(Linear([as_outcome(ratio(1, b))]), [x]))
    return variable(*applied(_OPERATIONS.get(sign) or Linear([1, direction]), [x, y]))
