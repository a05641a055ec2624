"""The largest or least of independent variables: its cdf is the product of theirs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy

from probkit.budget import spend, steps_left, within
from probkit.distributions.infinite import Infinite
from probkit.distributions.protocol import Distribution
from probkit.engine.finite.associative import take_priors
from probkit.engine.finite.columns import Column
from probkit.engine.infinite.latents import Latents
from probkit.engine.relations import related
from probkit.errors import LimitError, UnsupportedError
from probkit.numbers.algebra import differentiated, expanded, size
from probkit.numbers.arithmetic import expression
from probkit.numbers.certified import Certified
from probkit.numbers.dummies import Dummy
from probkit.symbolic.cells import Cell
from probkit.symbolic.terms import ONE, is_thin

if TYPE_CHECKING:
    from probkit.engine.finite.evaluation import Engine

_LONG = 60  # from this size of one cdf, a product of several has no closed form in reach


class _Extreme(Infinite[Any]):
    """The law of a maximum or minimum, while it is a variable of one query."""

    variables: tuple[sympy.Symbol]

    def __init__(self, formula: sympy.Expr, t: sympy.Symbol) -> None:
        self._set(variables=(t,), is_discrete=bool(t.is_integer), _parameters={"formula": formula})

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return super().free_symbols - set(self.variables)

    def point(self, name: str = "x") -> sympy.Symbol:
        return Dummy(name, **self.variables[0].assumptions0)

    def formula(self, x: Any) -> sympy.Expr:
        return self._parameters["formula"].xreplace({self.variables[0]: x})

    def region(self, x: Any) -> sympy.Basic:
        return sympy.true

    _at = _mean = _sample = NotImplemented  # it never leaves the engine


class _Operand(NamedTuple):
    values: list[sympy.Expr]
    masses: list[sympy.Expr]
    law: Distribution[Any, Any] | None
    """If it is one plain draw."""

    def short_of(self, t: sympy.Symbol, largest: bool, latents: Latents) -> sympy.Expr:
        """The chance that it does not pass t."""
        events = [related("<=" if largest else ">", value, t) for value in self.values]
        plain = partial(latents.added, map(latents.expect, self.masses, zip(events)))
        if self.law is None or not self.law.has_closed_cdf:
            return plain()
        with suppress(LimitError, UnsupportedError):
            chance = within(steps_left() // 20, plain)
            if size(chance) < _LONG and not chance.has(Certified):
                return chance
        below = self.law.brief_cdf(t)
        return self.masses[0] * (below if largest else 1 - below)

    def density(self, t: sympy.Symbol, signed_cdf: sympy.Expr) -> sympy.Expr:
        """From its law if it has one, since the slope of a cdf may have terms that cancel."""
        if self.law is None:
            return differentiated(signed_cdf, t)
        return self.masses[0] * sympy.Piecewise(
            (self.law.formula(t), self.law.region(t)), (0, True)
        )


def has_no_atom(value: sympy.Expr, latents: Latents) -> bool:
    reals, t = latents.reals_among(value), sympy.Dummy("t", real=True)
    return all(is_thin(form - t, reals) for _, form in latents.splitter(reals).forms(value, Cell()))


def by_cdfs(
    engine: Engine, laws: dict[Column, Distribution[Any, Any] | None], largest: bool, since: int
) -> Column:
    """One column for the extreme of several, which are all whole or else all have no atom."""
    latents, way = engine.symbolic(), ONE if largest else -ONE
    is_whole = all(value.is_integer for column in laws for value in column.values)
    t = sympy.Dummy("t", real=True, integer=is_whole or None)
    copies, operands = Counter[Hashable](), dict[Hashable, _Operand]()
    for (column, law), prior in zip(laws.items(), take_priors(engine, [*laws], since), strict=True):
        weights = prior.weights or [1] * prior.size
        masses = [expression(engine.ring.ratio(w, prior.scale)) for w in weights]
        kind = (tuple(column.values) if law is None else law, *masses)
        operands[kind] = _Operand([*column.values], masses, law)
        copies[kind] += 1
    spend(100 * len(copies) ** 2, "this extreme", "use fewer variables")
    chances = {key: operand.short_of(t, largest, latents) for key, operand in operands.items()}
    if is_whole:
        # Multiplied out, a cdf shows its limit, which the bound on a tail needs.
        sums = {key: c.replace(lambda part: part.is_Mul, expanded) for key, c in chances.items()}
        product = sympy.Mul(*[sums[key] ** n for key, n in copies.items()])
        terms = [way * product, -way * product.xreplace({t: t - 1})]
    else:
        terms = []
        for key, operand in operands.items():
            others = (chances[other] ** (n - (other == key)) for other, n in copies.items())
            terms.append(sympy.Mul(copies[key], operand.density(t, way * chances[key]), *others))
    return engine.independent([latents.new(_Extreme(sympy.Add(*terms), t))], None, 1)
