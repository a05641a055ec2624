"""Any finite table of outcomes and their masses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar, overload

from probkit.budget import bounded, spend
from probkit.display import listed
from probkit.distributions.data import Data, label, plain_data, tally
from probkit.distributions.finite import Finite, Weights, unified
from probkit.distributions.parameters import NON_NEGATIVE, mass_conditions, read_masses
from probkit.distributions.protocol import T_co, W_co
from probkit.errors import InputError
from probkit.numbers.arithmetic import expression, ratio, settled, total
from probkit.numbers.conversion import Number, NumberLike, RationalLike, as_outcome, is_number
from probkit.numbers.lazy import has_symbols, is_symbolic, sympy
from probkit.numbers.notation import literal

U = TypeVar("U")

_LONG_NODES = 60


class Categorical(Finite[T_co, W_co]):
    """Outcomes with the given masses, which must sum to 1.

    >>> weather = Categorical({"sun": "70%", "rain": "0.3"})
    >>> weather.pmf("rain"), weather.modes()
    (Fraction(3, 10), ('sun',))
    """

    _weights: Weights

    @overload
    def __init__(self: Categorical[U, Fraction], masses: Mapping[U, RationalLike]) -> None: ...
    @overload
    def __init__(self: Categorical[U, sympy.Expr], masses: Mapping[U, NumberLike]) -> None: ...
    @bounded
    def __init__(self, masses: Mapping[Any, NumberLike]) -> None:
        if not isinstance(masses, Mapping):
            raise InputError(
                f"Categorical takes a mapping {{outcome: mass}}, not {literal(masses)}: "
                "Categorical.uniform takes equally likely outcomes"
            )
        self._hold(Weights.of(map(as_outcome, masses), read_masses(masses.items())))

    def _hold(self, weights: Weights) -> None:
        self._set(_weights=weights, _parameters={})

    @classmethod
    def uniform(cls, outcomes: Iterable[U]) -> Categorical[U, Fraction]:
        """Each item equally likely; one that is listed twice is twice as likely."""
        if not isinstance(outcomes := plain_data(outcomes), Iterable):
            raise InputError(f"outcomes must be a collection, not {literal(outcomes)}")
        table = Counter(unified(list(map(as_outcome, in_fixed_order(outcomes)))))
        if not table:
            raise InputError("there are no outcomes: a distribution needs at least one")
        return weighted(dict(table))

    @overload
    @classmethod
    def from_counts(cls, counts: Mapping[U, RationalLike]) -> Categorical[U, Fraction]: ...
    @overload
    @classmethod
    def from_counts(cls, counts: Mapping[U, NumberLike]) -> Categorical[U, sympy.Expr]: ...
    @classmethod
    @bounded
    def from_counts(cls, counts: Mapping[U, NumberLike]) -> Categorical[U, Any]:
        """Masses in proportion to counts, or to any weights of 0 or more."""
        if not isinstance(counts, Mapping):
            raise InputError(f"counts must be a mapping {{outcome: count}}, not {literal(counts)}")
        formulas = sum(map(is_symbolic, counts.values()))
        spend(600 * formulas, "reading these counts", "use rational ones, or fewer")
        numbers: list[Any] = [
            n if type(n) is int and n >= 0 else NON_NEGATIVE.read(n, f"the count of {literal(x)}")
            for x, n in counts.items()
        ]
        if total(numbers) == 0:
            raise InputError("the counts sum to 0: at least one must be positive")
        return weighted(Weights.of(map(as_outcome, counts), numbers).table)

    @overload
    @classmethod
    def fit(cls, data: Mapping[U, RationalLike]) -> Categorical[U, Fraction]: ...
    @overload
    @classmethod
    def fit(cls, data: Iterable[U]) -> Categorical[U, Fraction]: ...
    @classmethod
    def fit(cls, data: Data) -> Categorical[Any, Fraction]:
        """The relative frequencies."""
        counts = tally(data, label, fractional=True)
        if not counts.total():
            raise InputError("there are no observations to fit to")
        return weighted(Weights.of(counts, list(counts.values())).table)

    def _tabulate(self) -> Weights:
        return self._weights

    @property
    def is_rational(self) -> bool:
        return isinstance(next(iter(self._weights.table.values())), int)

    @cached_property
    def is_numeric(self) -> bool:
        return all(map(is_number, self._weights.table))

    @property
    def parameters(self) -> dict[str, Any]:
        table, denominator = self._weights
        return {"masses": {x: ratio(weight, denominator) for x, weight in table.items()}}

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        masses = () if self.is_rational else self._weights.table.values()
        return set().union(*[mass.free_symbols for mass in masses])

    def conditions(self) -> list[sympy.Basic]:
        return mass_conditions(self._weights.table.values()) if self.free_symbols else []

    def _key(self) -> Any:
        return self._weights

    def _caption(self) -> str:
        return f"Categorical with {len(self.support):,} outcomes"

    def __repr__(self) -> str:
        def entry(outcome: Hashable) -> str:
            return f"{literal(outcome)}: {literal(self._at(outcome))}"

        # A long table that is mostly 0, such as the words after a context, would show only those.
        shown = self._weights.table if len(self._weights.table) <= 12 else self.support
        return f"Categorical({{{listed(shown, entry, most=12)}}})"


def weighted(table: dict[U, Any], whole: Number | int | None = None) -> Categorical[U, Any]:
    """Masses in proportion to weights that are known to be valid, and outcomes already read.

    Give their sum as `whole` if it is known: a long symbolic sum does not reduce to it.
    """
    result: Categorical[U, Any] = Categorical.__new__(Categorical)
    if whole is not None:
        result._hold(Weights(table, whole))
    elif all(type(weight) is int for weight in table.values()):
        result._hold(Weights(table, sum(table.values())))
    elif _is_long_constant(mass := settled(total(table.values()))):
        result._hold(Weights({x: expression(weight) for x, weight in table.items()}, mass))
    else:
        masses = [ratio(weight, mass) for weight in table.values()]
        symbolic = any(map(is_symbolic, masses))
        result._hold(Weights.of(table, list(map(expression, masses)) if symbolic else masses))
    return result


def _is_long_constant(value: Number) -> bool:
    if not is_symbolic(value) or has_symbols(value):
        return False
    from probkit.numbers.algebra import size

    return size(value) > _LONG_NODES


def in_fixed_order(items: Iterable[U]) -> Iterable[U]:
    """A set's order changes from run to run, which would change what a seed draws."""
    return sorted(items, key=repr) if isinstance(items, set | frozenset) else items
