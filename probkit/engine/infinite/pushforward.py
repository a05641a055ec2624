"""The distribution of a function of continuous or countable variables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from operator import sub
from typing import Any

import sympy

from probkit.distributions.categorical import weighted
from probkit.distributions.continuous import Continuous, derived
from probkit.distributions.families.multivariate_gaussian import MultivariateGaussian, factored
from probkit.distributions.finite import merged, unified
from probkit.distributions.mixed import Mixed
from probkit.distributions.outline import Outline
from probkit.distributions.protocol import Distribution
from probkit.engine.gaps import all_true
from probkit.engine.infinite.derived import DerivedCountable, DerivedDensity
from probkit.engine.infinite.latents import Latents
from probkit.engine.infinite.mixtures import Mixture, Row, another_form
from probkit.engine.infinite.recognition import (
    between_jumps,
    countable_family,
    density_family,
    simplex_family,
    trimmed,
    without_spikes,
)
from probkit.engine.measure import in_order
from probkit.engine.relations import related
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import differentiated, expanded, size
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import provably_zero
from probkit.numbers.conversion import as_outcome, is_number
from probkit.numbers.large import substituted
from probkit.numbers.lazy import has_symbols
from probkit.numbers.polynomials import pay
from probkit.symbolic.cases import KINKS
from probkit.symbolic.cells import Cell, cell_of
from probkit.symbolic.integrate.assumptions import without_rounding
from probkit.symbolic.integrate.elimination import finite_range
from probkit.symbolic.signs import Signs
from probkit.symbolic.singularities import stated_divisors, where_used
from probkit.symbolic.terms import sums_by_key

_MAX_LISTED = 2000
_SHORT_CONDITION = 12  # sympy may take minutes to simplify a long one


def distribution_of(mixture: Mixture) -> Distribution[Any, Any]:
    """The mixture's only target: a built-in family if it is one."""
    values = [row.values[0] for row in mixture.rows]
    if not mixture.latents.among(values):
        parts = mixture.by_spelling()
        if mixture.latents.excluded:
            masses = {value: part.over(mixture) for value, part in parts.items()}
            return weighted(in_order(masses), whole=1)
        return weighted(in_order({value: part.mass() for value, part in parts.items()}))
    if _is_one_draw(mixture):
        return mixture.latents.laws[next(iter(mixture.latents.among(values)))][0]
    if (outcomes := _finitely_many(mixture)) is not None:
        if any(map(has_symbols, outcomes)) and all(map(is_number, values)):
            return _with_atoms(mixture)  # two may be equal, and must not both get the mass
        masses = {x: mixture.chance(lambda value, x=x: related("==", value, x)) for x in outcomes}
        return weighted(in_order({x: mass for x, mass in masses.items() if mass != 0}), whole=1)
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
    return _with_atoms(mixture)


def reweighted_shares(mixture: Mixture) -> Distribution[Any, Any] | None:
    """A vector of probabilities given a likelihood, if its family shows with no integral."""
    row, latents = mixture.rows[0] if len(mixture.rows) == 1 else None, mixture.latents
    if row is None or row.conditions or row.zeros or row.weight.has(*KINKS):
        return None
    laws = latents.laws_behind([row.weight, *latents.among(row.values)])
    if len(laws) != 1 or not latents.among(row.weight):
        return None
    model, point = laws[0]
    is_shares = isinstance(point, tuple) and sympy.Add(*point) == 1 and not model.is_discrete
    if not is_shares or point != row.values[0]:
        return None
    return Outline.of(model.formula(point) * row.weight, point).family()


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
        for _, _, points in _cases(row, latents):
            if points is None:
                return None
            found.update(dict.fromkeys(points))
    return list(dict.fromkeys(unified(list(found))))


def _cases(row: Row, latents: Latents) -> Iterator[tuple[Cell, sympy.Expr, Sequence[Any] | None]]:
    """The cells in which the value has one form, each with its values if those are few."""
    value, splitter = expression(row.values[0]), latents.splitter()
    laws = [latents.laws[symbol] for symbol in latents.among([value, *row.conditions])]
    regions, t = [model.region(point) for model, point in laws], sympy.Dummy(integer=True)
    for whole in splitter.all_of([*regions, *row.conditions], Cell()):
        for cell, form in splitter.forms(value, whole):
            yield (
                cell,
                form,
                _range_of(form, cell, t) if latents.among(form) else [as_outcome(form)],
            )


def _inside(cell: Cell) -> list[sympy.Basic]:
    return [sympy.Rel(row.amount, 0, row.claim[1], evaluate=False) for row in cell]


def _range_of(form: sympy.Expr, cell: Cell, t: sympy.Symbol) -> range | None:
    if isinstance(form, sympy.Mod) and form.is_integer and form.args[1].is_Integer:
        return range(*sorted([0, int(form.args[1])])) if form.args[1] > 0 else None
    if not form.is_integer:
        return None
    reals = [symbol for symbol in form.free_symbols if not symbol.is_integer]
    form, steps, _ = without_rounding(form, [], [], reals, [])
    tied = cell.including(cell_of(steps))
    tied = None if tied is None else tied.where([(form - t, "==")])
    span = None if tied is None else finite_range(tied, t)
    return span if span is not None and len(span) <= _MAX_LISTED else None


def _countable(mixture: Mixture) -> Distribution[Any, Any]:
    k = sympy.Dummy("k", integer=True)
    values = sympy.Tuple(*[row.values[0] for row in mixture.rows])
    if any(abs(part.as_coeff_Mul()[0]) != 1 for part in values.atoms(sympy.Mul)):
        return DerivedCountable(mixture)  # a multiple skips numbers, and no family does
    with suppress(UnsupportedError):
        mass = mixture.chance(lambda value: related("==", value, k))
        if family := countable_family(mass, k, list(mixture.latents.known)):
            return family
    return DerivedCountable(mixture)


def _with_atoms(mixture: Mixture) -> Distribution[Any, Any]:
    """The points on which the value can rest, and the density of all else."""
    latents = mixture.latents
    if not _may_rest(mixture):
        return _density(mixture)
    resting: dict[sympy.Expr, list[Row]] = {}
    moving = []
    for row in mixture.rows:
        for cell, form, points in _cases(row, latents):
            part = row._replace(values=(form,), conditions=tuple(_inside(cell)))
            moving += [part] * (points is None)
            for point in map(expression, points or ()):
                there = (sympy.Eq(form, point),) * (form != point)
                resting.setdefault(point, []).append(
                    part._replace(conditions=part.conditions + there)
                )
    parts = merged(zip(unified(list(resting)), resting.values(), strict=True))
    masses = {point: Mixture(rows, latents).over(mixture) for point, rows in parts.items()}
    atoms = in_order({point: mass for point, mass in masses.items() if mass != 0})
    if not atoms:
        return _density(mixture)
    spread = Mixture(moving, latents)
    if spread.mass() == 0:
        return weighted({as_outcome(point): mass for point, mass in atoms.items()}, whole=1)
    if (share := spread.over(mixture)).is_Piecewise:
        for where in where_used(share, lambda piece: piece == 0):
            raise another_form(where.simplify() if size(where) <= _SHORT_CONDITION else where)
    return Mixed(atoms, _density(spread))  # type: ignore[arg-type]  # it is a density


def _may_rest(mixture: Mixture) -> bool:
    latents, values = mixture.latents, (expression(row.values[0]) for row in mixture.rows)
    return any(v.has(*KINKS) or latents.has_counts(v) or not latents.among(v) for v in values)


def _density(mixture: Mixture) -> Distribution[Any, Any]:
    x, latents = sympy.Dummy("x", real=True), mixture.latents
    if _may_rest(mixture):
        require_no_atoms(mixture)
    known = list(latents.known)

    def from_right(value: Any) -> Any:
        """The pieces that a count lays end to end would both hold the points where they meet."""
        ends = latents.ends(value - x) if latents.has_counts(value) else ()
        return all_true(*[related("!=", end, 0) for end, slope in ends if slope.is_negative])

    pieces = mixture.chance(from_right, lambda value: [value - x])
    density, bounds = trimmed(without_spikes(pieces, x), x, known)
    found = _named(density, [x], [bounds], known, _spread(mixture))
    # An observed value can leave mass on single points, as max(U, V) == 1/2 does for U. On one
    # sheet, one smooth formula is constant everywhere or nowhere.
    zeros = [zero for row in mixture.rows for zero in row.zeros]
    suspect = zeros and (
        len(mixture.rows) > 1 or _may_rest(mixture) or not _is_sheet(zeros, latents)
    )
    if density == 0 or (suspect and not _has_all_mass(found)):
        raise _atoms()
    found._set(_mixture=mixture)
    return density_family(density, x, bounds) or found


def _is_sheet(zeros: list[sympy.Expr], latents: Latents) -> bool:
    """Are the amounts 0 on one plane, or one smooth graph, from which no variable can drop out?"""
    slopes = [{x: zero.diff(x) for x in latents.reals_among(zero)} for zero in zeros]
    unsure = (s for own in slopes for s in own.values() if not s.is_nonzero)
    if sympy.Tuple(*zeros).has(*KINKS) or latents.has_counts(zeros):
        return False
    if any(s.free_symbols - latents.among(s) for s in unsure):
        return False
    steady = [{x for x, s in own.items() if not latents.among(s)} for own in slopes]
    uses = Counter(x for own in slopes for x in own)
    is_plane = steady == [set(own) for own in slopes]
    return is_plane or all(any(uses[x] == 1 for x in own) for own in steady)


def _spread(mixture: Mixture) -> list[sympy.Basic]:
    """What the user's symbols must satisfy for the value to vary, as t != 0 in t X."""
    latents, found = mixture.latents, []
    signs = Signs(cell_of(latents.known))
    for value in {expression(row.values[0]) for row in mixture.rows}:
        if value.free_symbols <= latents.among(value):
            continue
        for _, form in latents.splitter().forms(value, signs.cell):
            smooth = between_jumps(form)
            scales: list[sympy.Expr] = []
            for x in latents.reals_among(smooth):
                terms = sympy.Add.make_args(expanded(differentiated(smooth, x), deep=False))
                own = smooth.atoms(sympy.Dummy)
                pairs = (term.as_independent(*own, as_Add=False)[::-1] for term in terms)
                scales += sums_by_key(pairs).values()
            if scales and all(0 in signs.possible(scale) for scale in scales):
                found.append(sympy.Or(*[sympy.Ne(scale.primitive()[1], 0) for scale in scales]))
    return found


def _has_all_mass(model: Continuous) -> bool:
    x = model.point()
    return provably_zero(model.over(model.formula(x), x) - 1)


def _atoms() -> UnsupportedError:
    return UnsupportedError(
        "the variable is continuous but has points of positive probability that cannot be listed: "
        "ask for P(X <= x), E or Var"
    )


def require_no_atoms(mixture: Mixture) -> None:
    latents = mixture.latents
    for row in mixture.rows:
        for cell, form in latents.splitter().forms(expression(row.values[0]), Cell()):
            smooth = between_jumps(form)
            pay(100 * size(smooth) * len(latents.reals_among(smooth)))
            flat = sympy.And(*[sympy.Eq(smooth.diff(s), 0) for s in latents.reals_among(smooth)])
            if flat.atoms(sympy.Dummy) - latents.laws.keys():  # it depends on a floor's value
                raise _atoms()
            if latents.expect(row.weight, [*row.conditions, *_inside(cell), flat], row.zeros) != 0:
                raise _atoms()


def _named(
    density: sympy.Expr,
    point: list[Any],
    limits: Any,
    known: Any,
    spread: Sequence[sympy.Basic] = (),
) -> Continuous:
    taken = {str(symbol) for symbol in density.free_symbols}
    stem = next(s for s in ("x", "y", "z", "t", "u_") if not any(n.startswith(s) for n in taken))
    names = [stem] if len(point) == 1 else [f"{stem}{i}" for i in range(len(point))]
    symbols = [sympy.Symbol(name, real=True) for name in names]
    divisors = stated_divisors(density, point, known)
    stated = list(dict.fromkeys([*divisors, *spread]))
    # Otherwise the 0 that it has there would seem a result.
    if stated != divisors or (stated and density.has(sympy.Piecewise)):
        density = sympy.Piecewise((sympy.nan, ~sympy.And(*stated)), (density, True))
    return derived(
        density.xreplace(dict(zip(point, symbols, strict=True))),
        symbols,
        limits,
        [*known, *stated],
        DerivedDensity,
    )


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
    if all(sympy.Add(*row.values[0]) == 1 for row in mixture.rows) and size > 1:
        shares = mixture.chance(lambda _: True, lambda v: list(map(sub, v, x[:-1])))
        family = simplex_family(shares, tuple(x), list(latents.known))
        # With the same outline, it has all the mass if it has the same density at one point.
        centre = dict.fromkeys(x, sympy.Rational(1, size))
        if family and provably_zero(substituted(shares - family.formula(tuple(x)), centre)):
            return family
    density = mixture.chance(lambda _: True, lambda v: [a - b for a, b in zip(v, x, strict=True)])
    density = reduce(without_spikes, x, density)
    found = _named(density, x, [(-sympy.oo, sympy.oo)] * size, list(latents.known))
    if density == 0 or not _has_all_mass(found):
        raise UnsupportedError(
            "a joint distribution is derived only for finite variables, or for those with a "
            "joint density: here one is countable or discrete, or follows from the others"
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
    return not latents.curved_in(amounts)
