"""Events and variables of any probability space, and what stated facts imply of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from probkit.budget import DEFAULT_LIMIT, bounded
from probkit.derivation.working import Derivation
from probkit.engine.graph import OnGraph
from probkit.engine.unknowns.space import Unknown
from probkit.errors import InputError
from probkit.numbers.answers import answering
from probkit.numbers.arithmetic import expression
from probkit.numbers.conversion import Number, NumberLike, exact
from probkit.numbers.lazy import sympy
from probkit.numbers.notation import literal
from probkit.variables.events import Event
from probkit.variables.random_variable import RandomVariable, variable

if TYPE_CHECKING:
    from probkit.engine.unknowns.deduction import Deduction

    class UnknownVariable(RandomVariable[float, sympy.Expr]):
        """To a type checker only: the kind of variable that `iid` takes for a distribution."""


Facts: TypeAlias = "Mapping[sympy.Expr, NumberLike]"


def _names(names: str | Iterable[str]) -> list[str]:
    found = names.replace(",", " ").split() if isinstance(names, str) else names
    found = list(found) if isinstance(found, Iterable) else []
    if not found or not all(isinstance(name, str) and name.isidentifier() for name in found):
        raise InputError(
            f'expected names of letters, digits and _, such as "A B", not {literal(names)}'
        )
    if len(set(found)) < len(found):
        raise InputError(f"{literal(names)} repeats a name, and one name is one unknown")
    return found


def unknown_events(names: str | Iterable[str]) -> list[Event[sympy.Expr]]:
    """Events of any probability space, one for each name. One name is always one event.

    >>> from probkit import P
    >>> A, B = unknown_events("A B")
    >>> P(A.union(B))
    P(A) + P(B) - P(A, B)
    """
    return [Event(Unknown(name, is_event=True), name) for name in _names(names)]


def unknown_variables(names: str | Iterable[str]) -> list[UnknownVariable]:
    """Real variables of any probability space, whose moments are taken to exist.

    >>> from probkit import Var
    >>> X, Y = unknown_variables("X Y")
    >>> Var(X + Y)
    Var(X) + Var(Y) + 2*Cov(X, Y)
    """
    made: list[Any] = [variable(Unknown(name, is_event=False), name) for name in _names(names)]
    return made


def _amount(value: Any) -> sympy.Expr:
    if isinstance(value, OnGraph):
        query = "P(A)" if isinstance(value, Event) else "E(X) or Var(X)"
        raise InputError(f"expected an amount such as {query}, not {value!r} itself")
    return expression(exact(value))


def _deduction(amount: NumberLike, facts: Facts) -> Deduction:
    from probkit.engine.unknowns.cases import Fact
    from probkit.engine.unknowns.deduction import Deduction

    if not isinstance(facts, Mapping):
        raise InputError(f'the facts are a mapping, such as {{P(A): "0.6"}}, not {literal(facts)}')
    return Deduction(_amount(amount), [Fact(*map(_amount, fact)) for fact in facts.items()])


@answering
def deduce(amount: NumberLike, facts: Facts, *, limit: int = DEFAULT_LIMIT) -> Number:
    """The value that an amount has in every probability space that satisfies the facts.

    >>> from probkit import P
    >>> A, B = unknown_events("A B")
    >>> deduce(P(~A, ~B), {P(A): "0.6", P(B): "0.3", P(B, given=A): "0.25"})
    Fraction(1, 4)
    """
    from probkit.engine.unknowns.deduction import as_result

    return as_result(_deduction(amount, facts).value())


@bounded
def bounds(
    amount: NumberLike, facts: Facts, *, limit: int = DEFAULT_LIMIT
) -> tuple[Number, Number]:
    """The greatest lower and the least upper bound, over the spaces that satisfy the facts.

    >>> from probkit import E, P
    >>> (X,) = unknown_variables("X")
    >>> bounds(P(X >= 30), {E(X): 10, P(X >= 0): 1})
    (Fraction(0, 1), Fraction(1, 3))
    """
    from probkit.engine.unknowns.deduction import as_result

    (_, low), (_, high) = _deduction(amount, facts).bounds()
    return as_result(low.value), as_result(high.value)


@bounded
def derive_value(
    amount: NumberLike, facts: Facts, *, limit: int = DEFAULT_LIMIT
) -> Derivation[Number]:
    """The working of `deduce`."""
    from probkit.engine.unknowns.value_steps import steps_to_value

    steps = steps_to_value(_deduction(amount, facts))
    return Derivation("Deduction from the facts", steps, steps[-1].conclusion)


@bounded
def derive_bounds(
    amount: NumberLike, facts: Facts, *, limit: int = DEFAULT_LIMIT
) -> Derivation[tuple[Number, Number]]:
    """The working of `bounds`."""
    from probkit.engine.unknowns.bound_steps import steps_to_bounds

    steps = steps_to_bounds(_deduction(amount, facts))
    return Derivation("The best bounds that the facts give", steps, cast(Any, steps[-1].conclusion))
