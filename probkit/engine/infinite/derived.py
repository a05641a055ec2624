"""Distributions of no built-in family, which keep the query that they came from."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any

import sympy

from probkit.budget import steps_left, within
from probkit.distributions.continuous import OnLine
from probkit.distributions.countable import Countable
from probkit.distributions.density import read_bound
from probkit.distributions.finite import read_operand
from probkit.engine.infinite.mixtures import Mixture
from probkit.engine.relations import related
from probkit.errors import LimitError, UndefinedError, UnsupportedError
from probkit.numbers.arithmetic import expression
from probkit.numbers.certified import Certified
from probkit.numbers.conversion import Number

_MAX_SEARCHED = 2000


def _mean_of(statistic: Callable[[Any], sympy.Expr], mixture: Mixture) -> sympy.Expr:
    return mixture.expect(lambda value: expression(statistic(expression(value))))


class DerivedDensity(OnLine):
    """What the density has no method for, such as the mean of one with erf, the query may have."""

    _mixture: Mixture

    def _either(self, own: Callable[[], Any], other: Callable[[Mixture], Any]) -> sympy.Expr:
        """A closed form comes before a certified number, or one that lacks a value somewhere."""
        try:
            found = within(2 * steps_left() // 3, own)
        except (UnsupportedError, LimitError):
            return other(self._mixture)
        with suppress(UnsupportedError):
            return other(self._mixture) if found.has(Certified, sympy.nan) else found
        return found

    def _at(self, x: Any) -> sympy.Expr:
        try:
            return super()._at(x)
        except UnsupportedError as refusal:  # the formula has no value there, nor a known limit
            try:
                found = self._mixture.chance(lambda _: True, lambda v: [v - expression(x)])
            except UndefinedError:
                raise refusal from None
            if found == 0:  # as it would be at an end of a factor's support
                raise
            return found

    def _cdf(self, x: Any) -> sympy.Expr:
        own, bound = super()._cdf, read_bound(x)
        return self._either(lambda: own(x), lambda m: m.chance(lambda v: related("<=", v, bound)))

    def _area(self, x: sympy.Expr) -> sympy.Expr:
        own = super()._area
        return self._either(lambda: own(x), lambda m: m.chance(lambda v: related("<=", v, x)))

    def _expect(self, statistic: Callable[[Any], sympy.Expr]) -> sympy.Expr:
        own = super()._expect
        return self._either(lambda: own(statistic), lambda mixture: _mean_of(statistic, mixture))

    def _or_nan(self, statistic: Callable[[Any], sympy.Expr]) -> sympy.Expr:
        if not self.formula(self.point()).has(sympy.nan):
            return super()._or_nan(statistic)
        try:  # the density's own nan is no sign of divergence
            return _mean_of(statistic, self._mixture)
        except UndefinedError:
            return sympy.nan

    def _variance(self) -> sympy.Expr:
        return self._either(super()._variance, Mixture.covariance)


class DerivedCountable(Countable):
    """A countable distribution of no built-in family. Each answer is a query of its own."""

    _mixture: Mixture

    has_closed_cdf = False

    def __init__(self, mixture: Mixture) -> None:
        self._set(_mixture=mixture, _parameters={})

    def point(self, name: str = "k") -> sympy.Symbol:
        if not all(expression(row.values[0]).is_integer for row in self._mixture.rows):
            raise self._lacks("a sum over its outcomes, which are not whole: use the variable")
        return sympy.Dummy(name, integer=True)

    @property
    def support(self) -> sympy.Set:
        k = self.point()
        return sympy.ConditionSet(k, sympy.Ne(self.formula(k), 0), sympy.Integers)

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        latents = self._mixture.latents
        models = (model for model, _ in latents.laws.values())
        rows = (sympy.Tuple(*row.values, row.weight, *row.conditions) for row in self._mixture.rows)
        return set().union(*[part.free_symbols for part in (*models, *rows)]) - latents.laws.keys()

    def conditions(self) -> list[sympy.Basic]:
        return list(self._mixture.latents.known)

    @property
    def least(self) -> int:
        values = [expression(row.values[0]) for row in self._mixture.rows]
        if not all(value.is_integer and value.is_nonnegative for value in values):
            raise self._lacks("an outcome to start counting from")
        found = next((k for k in range(_MAX_SEARCHED) if self._at(k) != 0), None)
        if found is None:
            raise self._lacks("finding its least outcome")
        return found

    def region(self, x: Any) -> sympy.Basic:
        return sympy.true

    def formula(self, x: Any) -> sympy.Expr:
        return self._at(x)

    def _at(self, x: Any) -> sympy.Expr:
        return self._mixture.chance(lambda value: related("==", value, x))

    def _cdf(self, x: Any) -> Number:
        bound = read_operand(x, numeric=True)
        return self._mixture.chance(lambda value: related("<=", value, bound))

    def _expect(self, statistic: Callable[[Any], sympy.Expr]) -> sympy.Expr:
        return _mean_of(statistic, self._mixture)

    def _variance(self) -> sympy.Expr:
        return self._mixture.covariance()

    def _key(self) -> Hashable:
        laws = self._mixture.latents.laws
        places = {s: sympy.Symbol(f"#{i}") for i, s in enumerate(laws)}
        rows = (
            sympy.Tuple(*row.values, row.weight, *row.conditions, *row.zeros)
            for row in self._mixture.rows
        )
        return tuple(row.xreplace(places) for row in rows), tuple(
            model for model, _ in laws.values()
        )

    def _repr_latex_(self) -> None:
        return None

    def __repr__(self) -> str:
        return "<a countable distribution: ask for its pmf, cdf, mean or variance>"
