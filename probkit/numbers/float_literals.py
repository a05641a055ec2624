"""Fractions on their way into a user's function, where they may meet floats.

The outcome 0.3 is kept as 3/10, which Python finds larger than the float 0.3. The user means both
as one number, so here a fraction equals the float that it rounds to.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from typing import Any


class _Call:
    """One call of the function. A number has one hash, so lookups of floats need a second call."""

    def __init__(self, hash_as_float: bool) -> None:
        self.hash_as_float, self.hashed, self.equalled_float = hash_as_float, False, False

    def wrapped(self, value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(self.wrapped, value))
        if type(value) is not Fraction:
            return value
        outcome = _Outcome(value)
        outcome.call = self
        return outcome


class _Outcome(Fraction):
    __slots__ = ("call",)
    call: _Call

    def __hash__(self) -> int:  # type: ignore[override]  # numbers.Complex has none
        self.call.hashed = True
        return hash(float(self)) if self.call.hash_as_float else super().__hash__()

    def __repr__(self) -> str:
        return repr(Fraction(self))

    def __reduce__(self) -> tuple[type[Fraction], tuple[int, int]]:
        return Fraction, self.as_integer_ratio()


def _comparison(name: str) -> Callable[[_Outcome, Any], Any]:
    def method(self: _Outcome, other: Any) -> Any:
        if not isinstance(other, float):
            return getattr(Fraction, name)(Fraction(self), other)
        self.call.equalled_float |= name == "__eq__" and float(self) == other
        return getattr(float(self), name)(other)

    return method


def _arithmetic(name: str) -> Callable[..., Any]:
    plain = getattr(Fraction, name)
    return lambda self, *others: self.call.wrapped(plain(Fraction(self), *others))


for _name in ("eq", "lt", "le", "gt", "ge"):
    setattr(_Outcome, f"__{_name}__", _comparison(f"__{_name}__"))
for _name in ("add", "sub", "mul", "truediv", "mod", "pow"):
    setattr(_Outcome, f"__{_name}__", _arithmetic(f"__{_name}__"))
    setattr(_Outcome, f"__r{_name}__", _arithmetic(f"__r{_name}__"))
for _name in ("neg", "pos", "abs", "round"):
    setattr(_Outcome, f"__{_name}__", _arithmetic(f"__{_name}__"))


def kinds_in(values: Collection[Any]) -> set[type]:
    """The types of the values, and of all that is in any tuples among them."""
    kinds = set(map(type, values))
    if tuple in kinds:
        tuples = values if len(kinds) == 1 else [v for v in values if type(v) is tuple]
        kinds |= kinds_in(list(chain.from_iterable(tuples)))
    return kinds


def called(function: Callable[[Any], Any], value: Any) -> Any:
    """function(value), with each fraction in the value equal to the float that it rounds to."""
    kind = type(value)
    if kind is not Fraction and (kind is not tuple or Fraction not in kinds_in(value)):
        return function(value)
    first, second = _Call(hash_as_float=False), _Call(hash_as_float=True)
    try:
        result = function(first.wrapped(value))
    except KeyError:
        if not first.hashed:
            raise
        return function(second.wrapped(value))
    if first.hashed:
        with suppress(KeyError):
            other = function(second.wrapped(value))
            return other if second.equalled_float else result
    return result
