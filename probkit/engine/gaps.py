"""Values that may be missing, such as X / Y where Y is 0.

Such a value carries the conditions under which it is missing. Each operation passes them on and
adds its own, whatever algebra makes of the value, and a query checks them once: an error is raised
only if it can happen. So X / Y is fine given Y != 0, and Y / Y is not 1 where Y is 0.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from probkit.budget import spend
from probkit.numbers.lazy import is_symbolic, sympy

Truth: TypeAlias = "bool | sympy.Basic"
"""True, False, or a condition on symbols."""


class Gap(NamedTuple):
    where: Truth
    error: Exception


class Partial:
    """A value that holds outside its gaps. One that has no gaps is never wrapped."""

    __slots__ = ("gaps", "value")

    def __init__(self, value: Any, gaps: tuple[Gap, ...]) -> None:
        self.value, self.gaps = value, gaps

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Partial) and (self.value, self.gaps) == (other.value, other.gaps)

    def __hash__(self) -> int:
        return hash((self.value, self.gaps))


def missing(error: Exception) -> Partial:
    """No value at all."""
    return Partial(None, (Gap(True, error),))


def is_missing(gaps: Iterable[Gap]) -> bool:
    return any(gap.where is True for gap in gaps)


def with_gaps(value: Any, gaps: Iterable[Gap]) -> Any:
    """The value, missing in these gaps as well as in any that it has."""
    (value,), own = unwrapped([value])
    errors: dict[Truth, Exception] = {}
    for where, error in (*gaps, *own):
        errors.setdefault(all_true(where), error)
    errors.pop(False, None)
    if True in errors:
        return missing(errors[True])
    return Partial(value, tuple(map(Gap._make, errors.items()))) if errors else value


def unwrapped(values: Sequence[Any]) -> tuple[Sequence[Any], list[Gap]]:
    """The bare values, and the gaps of them all."""
    if Partial not in map(type, values):
        return values, []
    gaps = [gap for value in values if type(value) is Partial for gap in value.gaps]
    return [value.value if type(value) is Partial else value for value in values], gaps


def all_true(*truths: Truth) -> Truth:
    """`and`, which needs sympy only if there are conditions."""
    if all(type(truth) is bool for truth in truths):
        return all(truths)
    _pay(truths)
    joined = sympy.And(*truths)
    return bool(joined) if joined in (sympy.true, sympy.false) else joined


def negation(truth: Truth) -> Truth:
    return not truth if type(truth) is bool else sympy.Not(truth)


def any_true(*truths: Truth) -> Truth:
    if all(type(truth) is bool for truth in truths):
        return any(truths)
    _pay(truths)
    return all_true(sympy.Or(*truths))


def _pay(truths: Sequence[Truth]) -> None:
    """sympy compares each condition with all the others."""
    spend(3 * sum(map(is_symbolic, truths)) ** 2, "joining these conditions", "use fewer of them")


def without_nan(value: Any) -> Any:
    """The formula without its pieces for where it has no value."""
    if not is_symbolic(value) or not value.is_Piecewise:
        return value
    *pieces, (last, _) = [pair for pair in value.args if pair.expr is not sympy.nan]
    return sympy.Piecewise(*pieces, (last, True))
