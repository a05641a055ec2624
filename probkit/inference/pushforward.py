"""The distribution of a function of continuous or countable variables."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import sympy

from probkit.calculus.cells import Cell
from probkit.calculus.elimination import finite_range
from probkit.distributions.categorical import weighted
from probkit.distributions.continuous import derived
from probkit.distributions.countable import Countable
from probkit.distributions.finite import read_operand
from probkit.distributions.multivariate_gaussian import MultivariateGaussian, factored
from probkit.distributions.protocol import Distribution
from probkit.errors import UnsupportedError
from probkit.inference.measures import in_order
from probkit.inference.mixtures import Mixture
from probkit.inference.recognition import countable_family, density_family, trimmed
from probkit.inference.symbolic_operations import related
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparing import provably_zero
from probkit.numbers.reading import Number, as_outcome, is_number
from probkit.work import Budget

_MAX_LISTED = 2000


def distribution_of(mixture: Mixture) -> Distribution[Any, Any]:
    """The mixture's only target: a built-in family if it is one."""
    values = [row.values[0] for row in mixture.rows]
    if (parts := mixture.by_last()) is not None:
        return weighted(in_order({value: part.mass() for value, part in parts.items()}))
    if _is_one_draw(mixture):
        return mixture.latents.laws[next(iter(mixture.latents.among(values)))][0]
    if (outcomes := _finitely_many(mixture)) is not None:
        masses = {x: mixture.chance(lambda value, x=x: related("==", value, x)) for x in outcomes}
        return weighted(in_order({x: mass for x, mass in masses.items() if mass != 0}))
    if all(isinstance(value, tuple) and all(map(is_number, value)) for value in values):
        return _joint_density(mixture, len(values[0]))
    if not all(map(is_number, values)):
        raise UnsupportedError(
            "a variable that is sometimes a number and sometimes not has no density"
        )
    if all(map(_is_whole, values)):
        return _countable(mixture)
    if not mixture.latents.reals_among(values):
        return DerivedCountable(mixture)
    return _density(mixture)


def _is_whole(value: Any) -> bool:
    return bool(expression(value).is_integer)


def _is_one_draw(mixture: Mixture) -> bool:
    (row, *others), latents = mixture.rows, mixture.latents
    if others or row.conditions or row.zeros or latents.among(row.weight):
        return False
    model, point = latents.laws[next(iter(latents.among(row.values)))]
    named = not any(symbol.is_Dummy for symbol in getattr(model, "variables", ()))
    return named and bool(point == row.values[0]) and not latents.among(list(model.free_symbols))


def _finitely_many(mixture: Mixture) -> list[Any] | None:
    """The possible values, if steps or a bounded whole range leave only a few."""
    found: dict[Any, None] = {}
    latents = mixture.latents
    for row in mixture.rows:
        value = row.values[0]
        if isinstance(value, tuple) or not latents.among(value):
            if latents.among(value):
                return None
            found[value] = None
            continue
        laws = [latents.laws[symbol] for symbol in latents.among([value, *row.conditions])]
        splitter, t = latents.splitter(), sympy.Dummy(integer=True)
        regions = [model.region(point) for model, point in laws]
        for whole in splitter.all_of([*regions, *row.conditions], Cell()):
            for cell, form in splitter.forms(value, whole):
                span = _range_of(form, cell, t) if latents.among(form) else [as_outcome(form)]
                if span is None:
                    return None
                found.update(dict.fromkeys(span))
    return list(found)


def _range_of(form: sympy.Expr, cell: Cell, t: sympy.Symbol) -> range | None:
    if isinstance(form, sympy.Mod) and form.is_integer and form.args[1].is_Integer:
        return range(*sorted([0, int(form.args[1])])) if form.args[1] > 0 else None
    if isinstance(form, sympy.floor | sympy.ceiling):
        tied = cell.where([(form.args[0] + 1 - t, ">"), (t + 1 - form.args[0], ">")])
    else:
        tied = cell.where([(form - t, "==")]) if form.is_integer else None
    span = None if tied is None else finite_range(tied, t)
    return span if span is not None and len(span) <= _MAX_LISTED else None


def _countable(mixture: Mixture) -> Distribution[Any, Any]:
    k = sympy.Dummy("k", integer=True)
    with suppress(UnsupportedError):
        mass = mixture.chance(lambda value: related("==", value, k))
        if family := countable_family(mass, k, list(mixture.latents.known)):
            return family
    return DerivedCountable(mixture)


def _density(mixture: Mixture) -> Distribution[Any, Any]:
    x = sympy.Dummy("x", real=True)
    for value in (expression(row.values[0]) for row in mixture.rows):
        kinked = value.has(sympy.Piecewise, sympy.Max, sympy.Min, sympy.Abs, sympy.floor)
        if (
            kinked or mixture.latents.among(value) != mixture.latents.reals_among(value)
        ) or not mixture.latents.among(value):
            require_no_atoms(mixture)
            break
    known = list(mixture.latents.known)
    density, bounds = trimmed(mixture.chance(lambda _: True, lambda value: [value - x]), x, known)
    if density == 0:
        raise UnsupportedError("given the evidence the variable is one point: ask for E of it")
    return density_family(density, x, bounds) or _named(density, [x], [bounds], known)


def require_no_atoms(mixture: Mixture) -> None:
    latents = mixture.latents
    for row in mixture.rows:
        for cell, form in latents.splitter().forms(expression(row.values[0]), Cell()):
            slopes = [form.diff(symbol) for symbol in latents.reals_among(form)]
            flat = (
                sympy.true
                if form.has(sympy.floor)
                else sympy.And(*[sympy.Eq(s, 0) for s in slopes])
            )
            inside = [sympy.Rel(*claim[:1], 0, claim[1]) for claim in (r.claim for r in cell)]
            if latents.expect(row.weight, [*row.conditions, *inside, flat], row.zeros) != 0:
                raise UnsupportedError(
                    "the variable has both a density and points of positive probability, so it has "
                    "no pdf or pmf: ask for P(X <= x), E or Var"
                )


def _named(
    density: sympy.Expr, point: list[Any], limits: Any, known: Any
) -> Distribution[Any, Any]:
    taken = {str(symbol) for symbol in density.free_symbols}
    stem = next(s for s in ("x", "y", "z", "t", "u_") if not any(n.startswith(s) for n in taken))
    names = [stem] if len(point) == 1 else [f"{stem}{i}" for i in range(len(point))]
    symbols = [sympy.Symbol(name, real=True) for name in names]
    return derived(density.xreplace(dict(zip(point, symbols, strict=True))), symbols, limits, known)


def _joint_density(mixture: Mixture, size: int) -> Distribution[Any, Any]:
    latents, places = mixture.latents, range(size)
    if is_jointly_gaussian(mixture):
        mean = [mixture.expect(lambda v, i=i: v[i]) for i in places]
        covariance = [
            [
                mixture.expect(lambda v, i=i, j=j: (v[i] - mean[i]) * (v[j] - mean[j]))
                for j in places
            ]
            for i in places
        ]
        if 0 not in factored(covariance)[1]:
            return MultivariateGaussian(mean, covariance)
    x = [sympy.Dummy("x", real=True) for _ in places]
    density = mixture.chance(lambda _: True, lambda v: [a - b for a, b in zip(v, x, strict=True)])
    found = _named(density, x, [(-sympy.oo, sympy.oo)] * size, list(latents.known))
    if density == 0 or not provably_zero(found._expect(lambda _: 1) - 1):  # type: ignore[attr-defined]  # a Continuous
        raise UnsupportedError(
            "these variables have no joint density: one is discrete, or follows from the others"
        )
    return found


def is_jointly_gaussian(mixture: Mixture) -> bool:
    """Are the values linear in Gaussians, given nothing but linear equations?"""
    (row, *others), latents = mixture.rows, mixture.latents
    if others or row.conditions or latents.among(row.weight):
        return False
    amounts = [*map(expression, sympy.flatten(row.values)), *row.zeros]
    laws = latents.laws_behind(amounts)
    if len(latents.linear_gaussians(laws)) < len(laws):
        return False
    return not any(latents.among(a.diff(s)) for a in amounts for s in latents.among(a))


class DerivedCountable(Countable):
    """A countable distribution of no built-in family. Each answer is a query of its own."""

    _mixture: Mixture

    def __init__(self, mixture: Mixture) -> None:
        self._set(_mixture=mixture, _parameters={})

    def _fresh(self) -> Mixture:
        self._mixture.latents.budget = Budget()
        return self._mixture

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        latents = self._mixture.latents
        models = (model for model, _ in latents.laws.values())
        rows = (sympy.Tuple(*row.values, row.weight, *row.conditions) for row in self._mixture.rows)
        return set().union(*[part.free_symbols for part in (*models, *rows)]) - latents.laws.keys()

    @property
    def least(self) -> int:
        values = [expression(row.values[0]) for row in self._mixture.rows]
        if not all(value.is_integer and value.is_nonnegative for value in values):
            raise self._lacks("an outcome to start counting from")
        return next(k for k in range(_MAX_LISTED) if self._at(k) != 0)

    def region(self, x: Any) -> sympy.Basic:
        return sympy.true

    def formula(self, x: Any) -> sympy.Expr:
        return self._at(x)

    def _at(self, x: Any) -> sympy.Expr:
        return self._fresh().chance(lambda value: related("==", value, x))

    def _cdf(self, x: Any) -> Number:
        bound = read_operand(x, numeric=True)
        return self._fresh().chance(lambda value: related("<=", value, bound))

    def _up_to(self, k: sympy.Expr) -> sympy.Expr:
        return self._cdf(k)

    @property
    def is_certain(self) -> bool:
        return False

    def _step(self, k: Any) -> Any:
        return None

    def _peak(self) -> sympy.Expr:
        raise self._lacks("its modes")

    def _mean(self) -> sympy.Expr:
        return self._fresh().expect(lambda value: value)

    def _variance(self) -> sympy.Expr:
        return self._fresh().covariance()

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
