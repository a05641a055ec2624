"""The ranges that parameters must lie in: checked for numbers, and stated for symbols."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from probkit.budget import spend
from probkit.errors import InputError
from probkit.io.frames import plain_list, read_frame
from probkit.numbers.arithmetic import expression, total
from probkit.numbers.comparison import provably_zero, sign
from probkit.numbers.conversion import Number, NumberLike, exact
from probkit.numbers.lazy import has_symbols, is_symbolic, sympy
from probkit.numbers.notation import literal, show


class Range(NamedTuple):
    """From `low` to `high`, either of which may be absent. Only `low` can be excluded."""

    description: str
    low: int | None = None
    high: int | None = None
    excludes_low: bool = False
    whole: bool = False

    def admits(self, value: Number) -> bool:
        """False only if no value of its symbols could be in the range."""
        if self.whole and not _may_be_whole(value):
            return False
        # A fraction is measured in units of its denominator, which keeps to integers.
        top, unit = value.as_integer_ratio() if isinstance(value, Fraction) else (value, 1)
        if self.low is not None:
            above = sign(top - self.low * unit)
            if above == -1 or (above == 0 and self.excludes_low):
                return False
        # sympy takes a millisecond to find that a plain symbol may be small.
        is_free = getattr(value, "is_Symbol", False) and not expression(value).is_integer
        return self.high is None or is_free or sign(self.high * unit - top) != -1

    def read(self, value: NumberLike, name: str) -> Number:
        number = exact(value)
        is_formula = has_symbols(number)
        if not (_admits_formula(self, number) if is_formula else self.admits(number)):
            raise InputError(f"{name} must be {self.description}, not {show(number)}")
        if not is_formula and is_symbolic(number):  # an end has one spelling
            ends = (end for end in (self.low, self.high) if end is not None)
            return next((exact(end) for end in ends if sign(number - end) == 0), number)
        return number

    def conditions(self, value: Number | int) -> list[sympy.Basic]:
        """What the range asks of the symbols in a value."""
        return list(_conditions_of_formula(self, value)) if has_symbols(value) else []

    def _conditions(self, value: sympy.Expr) -> list[sympy.Basic]:
        if self.excludes_low and self.low == 0 and self.high is None and (1 / value).is_Symbol:
            value = 1 / value  # a rate given as a mean
        found = [sympy.Eq(value, sympy.floor(value))] * self.whole
        if self.low is not None:
            found.append(value > self.low if self.excludes_low else value >= self.low)
        if self.high is not None:
            found.append(value <= self.high)
        return [condition for condition in found if condition is not sympy.true]


# The children of one variable all ask about the same symbol.
_admits_formula = lru_cache(maxsize=256)(Range.admits)
_conditions_of_formula = lru_cache(maxsize=256)(Range._conditions)


def _may_be_whole(value: Number) -> bool:
    if isinstance(value, Fraction | int):
        return value.denominator == 1
    return value.is_integer is not False if value.free_symbols else bool(value.is_integer)


REAL = Range("a real number")
POSITIVE = Range("positive", low=0, excludes_low=True)
NON_NEGATIVE = Range("0 or more", low=0)
PROBABILITY = Range("a probability, from 0 to 1", low=0, high=1)
SUCCESS = Range("above 0 and at most 1", low=0, high=1, excludes_low=True)
WHOLE = Range("a whole number", whole=True)
COUNT = Range("a whole number, 0 or more", low=0, whole=True)
POSITIVE_COUNT = Range("a whole number, 1 or more", low=1, whole=True)


def read_masses(masses: Iterable[tuple[object, NumberLike]]) -> list[Number]:
    """Probabilities that sum to 1: exactly, or by a constraint on two or more symbols."""
    numbers = []
    for outcome, mass in masses:
        number = exact(mass)
        plain = isinstance(number, Fraction) and PROBABILITY.admits(number)
        numbers.append(
            number if plain else PROBABILITY.read(mass, f"the mass of {literal(outcome)}")
        )
    mass = total(numbers)
    if isinstance(mass, Fraction):
        valid = mass == 1
    elif len(mass.free_symbols) > 1:
        from probkit.numbers.algebra import expanded

        valid = expanded(mass - 1).is_nonzero is not True
    else:
        valid = provably_zero(mass - 1)
    if not valid:
        raise InputError(
            f"the masses sum to {show(mass)}, not 1: correct them, or use "
            "Categorical.from_counts to scale weights"
        )
    return numbers


def mass_conditions(masses: Iterable[Number]) -> list[sympy.Basic]:
    """What makes symbolic masses a distribution."""
    masses = list(masses)
    excess = expression(total(masses)) - 1
    constraint = [] if provably_zero(excess) else [sympy.Eq(excess + 1, 1)]
    return [c for mass in masses for c in NON_NEGATIVE.conditions(mass)] + constraint


def lumped(parts: Sequence[Any], places: Sequence[int]) -> list[Any] | None:
    """The parts at these places, and then the sum of the others, if that makes fewer."""
    others = [part for place, part in enumerate(parts) if place not in places]
    if len(others) < 2 or len(others) + len(places) != len(parts):
        return None
    return [*[parts[place] for place in places], total(others)]


def read_vector(values: object, name: str, within: Range = REAL) -> tuple[Number, ...]:
    """A list, tuple, array or sympy matrix of one or more numbers."""
    items = sequence(values, name)
    spend(150 * len(items), f"reading {name}", "use fewer components")
    return tuple(within.read(value, f"each of {name}") for value in items)


def sequence(values: object, name: str) -> list[NumberLike]:
    """The items of an ordered collection that is not empty."""
    if (frame := read_frame(values)) is not None and len(frame.names) > 1:
        values = list(zip(*frame.complete_lists(), strict=True))  # the rows of a matrix
    values = plain_list(values, name)
    ordered = isinstance(values, Iterable) or getattr(values, "is_Matrix", False)
    if not ordered or isinstance(values, str | Mapping | set | frozenset):
        raise InputError(f"{name} must be a list, not {literal(values)}")
    items: list[NumberLike] = list(values)  # type: ignore[call-overload]  # a Matrix has __getitem__
    if not items:
        raise InputError(f"{name} is empty")
    return items
