"""Many independent symbolic operands made into one, so that no integral has many variables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import sympy

from probkit.distributions.continuous import derived
from probkit.distributions.density import Density
from probkit.distributions.exponential import Exponential
from probkit.distributions.finite import Weights
from probkit.distributions.gamma import Gamma
from probkit.distributions.gaussian import Gaussian
from probkit.distributions.geometric import Geometric
from probkit.distributions.negative_binomial import NegativeBinomial
from probkit.distributions.poisson import Poisson
from probkit.distributions.uniform import Uniform
from probkit.errors import UnsupportedError
from probkit.inference.columns import Column
from probkit.inference.combining import Term, take_priors
from probkit.inference.latents import Latents
from probkit.numbers.arithmetic import expression
from probkit.numbers.lazy import has_symbols
from probkit.numbers.reading import is_number

if TYPE_CHECKING:
    from probkit.inference.engine import Engine


def collapsed(engine: Engine, kind: str, terms: list[Term], since: int) -> list[Term]:
    """Terms with the same result, for operands that are independent of all else."""
    latents = engine.symbolic()
    groups: defaultdict[Hashable, list[tuple[Column, Any, Any]]] = defaultdict(list)
    for column, scale in terms:
        model = _law_of(column, latents)
        key = None if model is None else _family(kind, model, scale)
        groups[key].append((column, scale, model))
    result = [(column, scale) for column, scale, _ in groups.pop(None, [])]
    if len(result) > 2:
        result = [(_integrated(engine, column, since), scale) for column, scale in result]
    for group in groups.values():
        columns, scales, models = map(list, zip(*group, strict=True))
        whole = _together(kind, models, scales, latents) if len(group) > 1 else None
        if whole is None:
            result += zip(columns, scales, strict=True)
        else:
            take_priors(engine, columns, since)
            result.append((engine.independent([latents.new(whole[0])], None, 1), whole[1]))
    return result


def _law_of(column: Column, latents: Latents) -> Any:
    """The distribution of a column that is one plain draw."""
    if (
        len(column.values) > 1
        or not has_symbols(column.values[0])
        or not is_number(column.values[0])
    ):
        return None
    base, exponent = column.values[0].as_base_exp()
    model, point = latents.laws.get(base, (None, ()))
    if model is None or isinstance(point, tuple) or latents.among(list(model.free_symbols)):
        return None
    if exponent == 2 and isinstance(model, Gaussian) and model.mean() == 0:  # chi-square
        return Gamma("1/2", rate=1 / (2 * model.variance()))
    return model if exponent == 1 else None


def _family(kind: str, model: Any, scale: Any) -> Hashable:
    """Draws with the same key can be taken together."""
    if kind == "linear":
        if isinstance(model, Gaussian) or (
            isinstance(model, Uniform) and _is_rational(model, scale)
        ):
            return type(model)
        if isinstance(model, Exponential | Gamma):
            return Gamma, model.rate, scale
        if isinstance(model, Geometric | NegativeBinomial):
            return NegativeBinomial, model.p, getattr(model, "counting", "trials"), scale
        return (Poisson, scale) if isinstance(model, Poisson) else None
    if kind == "min" and isinstance(model, Exponential):
        return Exponential
    plain = (
        kind in ("max", "min") and isinstance(model, Density) and not isinstance(model, Gaussian)
    )
    return model if plain else None


def _is_rational(model: Uniform, scale: Any) -> bool:
    return all(expression(number).is_Rational for number in (model.low, model.high, scale))


def _together(kind: str, models: list[Any], scales: list[Any], latents: Latents) -> Any:
    """The distribution of the group's result, and its coefficient; None to leave them apart."""
    first, scales = models[0], list(map(expression, scales))
    if kind == "min" and isinstance(first, Exponential):
        return Exponential(sympy.Add(*[model.rate for model in models])), 1
    if kind != "linear":
        return _extreme(first, len(models), kind == "max")
    if isinstance(first, Gaussian):
        mean = sympy.Add(*[c * model.mean() for c, model in zip(scales, models, strict=True)])
        spread = sympy.Add(
            *[c**2 * model.variance() for c, model in zip(scales, models, strict=True)]
        )
        return Gaussian(mean, variance=spread), 1
    if isinstance(first, Uniform):
        return (_sum_of_uniforms(models, scales, latents), 1) if len(models) > 2 else None
    if isinstance(first, Poisson):
        return Poisson(sympy.Add(*[model.rate for model in models])), scales[0]
    if isinstance(first, Exponential | Gamma):
        shape = sum(getattr(model, "shape", 1) for model in models)
        return Exponential(first.rate) if shape == 1 else Gamma(shape, rate=first.rate), scales[0]
    successes = sum(getattr(model, "r", 1) for model in models)
    return NegativeBinomial(successes, first.p, getattr(first, "counting", "trials")), scales[0]


def _extreme(model: Density, n: int, largest: bool) -> Any:
    x = model.point()
    with suppress(UnsupportedError):
        below = model._area(x)
        if not below.has(sympy.Piecewise, sympy.erf, sympy.erfc, sympy.lowergamma, sympy.atan):
            density = n * model.formula(x) * (below if largest else 1 - below) ** (n - 1)
            return derived(density, [x], [model.bounds], model.conditions()), 1
    return None


def _sum_of_uniforms(models: list[Uniform], scales: list[Any], latents: Latents) -> Any:
    """The density is Σ ±(x - corner)^(n - 1) over the corners of the box that lie below x."""
    corners = {sympy.S.Zero: sympy.S.One / sympy.factorial(len(models) - 1)}
    for model, scale in zip(models, scales, strict=True):
        low, high = sorted([model.low * scale, model.high * scale])
        steps = 30 * len(corners) * len(models)
        latents.budget.spend(
            steps, "the density of this sum", "ask for E or Var, or use fewer terms"
        )
        shifted: defaultdict[sympy.Expr, sympy.Expr] = defaultdict(lambda: sympy.S.Zero)
        for corner, weight in corners.items():
            shifted[corner + low] += weight / (high - low)
            shifted[corner + high] -= weight / (high - low)
        corners = {corner: weight for corner, weight in shifted.items() if weight != 0}
    x = sympy.Dummy("x", real=True)
    ordered, pieces = sorted(corners), []
    so_far = sympy.Poly(0, x, domain="QQ")
    for corner, following in pairwise(ordered):
        so_far += corners[corner] * sympy.Poly(x - corner, x) ** (len(models) - 1)
        pieces.append((so_far.as_expr(), x < following))
    density = sympy.Piecewise(*pieces, (0, True), evaluate=False)
    return derived(density, [x], [(ordered[0], ordered[-1])], [])


def _integrated(engine: Engine, column: Column, since: int) -> Column:
    """A column of finitely many values, or of conditions, with its symbols integrated out."""
    latents = engine.symbolic()
    if (
        column.failing
        or any(is_number(v) and has_symbols(v) for v in column.values)
        or not latents.laws
    ):
        return column
    (prior,) = take_priors(engine, [column], since)
    masses: defaultdict[Any, sympy.Expr] = defaultdict(lambda: sympy.S.Zero)
    for value, weight in zip(column.values, prior.weights or [1] * prior.size, strict=True):
        mass = expression(engine.ring.ratio(weight, prior.scale))
        if has_symbols(value):
            masses[True] += (chance := latents.expect(mass, [value]))
            masses[False] += latents.expect(mass) - chance
        else:
            masses[value] += latents.expect(mass)
    table, scale = engine.ring.table(Weights(dict(masses), 1))
    return engine.independent(list(table), list(table.values()), scale)
