"""Jointly Gaussian variables, turned so that each condition bounds one independent variable."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from typing import Any, NamedTuple

import sympy

from probkit.budget import spend
from probkit.distributions.families.multivariate_gaussian import factored
from probkit.distributions.infinite import symbols_of_point
from probkit.errors import UnsupportedError
from probkit.numbers.arithmetic import expression
from probkit.numbers.large import substituted
from probkit.numbers.normal_forms import tidy
from probkit.symbolic.cases import TOO_MANY_CASES, Splitter
from probkit.symbolic.cells import Cell, Claim, symbols_of
from probkit.symbolic.integrate.elimination import Eliminator
from probkit.symbolic.integrate.facts import Facts, UndecidedError
from probkit.symbolic.terms import ZERO, linear_form

Variances = dict[sympy.Symbol, sympy.Expr]
Vector = dict[sympy.Symbol, sympy.Expr]

_STEPS_PER_CASE = 100_000


class GaussianPart(NamedTuple):
    """E[value; conditions] with deltas at `zeros`, over independent Gaussians of mean 0."""

    value: sympy.Expr
    conditions: list[sympy.Basic]
    zeros: list[sympy.Expr]
    variances: Variances

    def density(self) -> sympy.Expr:
        return sympy.Mul(*[_bell(z, variance) for z, variance in self.variances.items()])


def _bell(z: sympy.Expr, variance: sympy.Expr) -> sympy.Expr:
    return sympy.exp(-(z**2) / (2 * variance)) / (sympy.sqrt(2 * sympy.pi) * sympy.sqrt(variance))


def reduced(whole: GaussianPart, laws: list[Any], facts: Facts) -> Iterator[GaussianPart]:
    """Parts that add up to the whole, in each of which the Gaussians integrate one by one."""
    # sympy compares the operands of each maximum that it builds again.
    extremes = sympy.Tuple(whole.value, *whole.conditions).atoms(sympy.Max, sympy.Min)
    spend(
        5000 + sum(20_000 + 1000 * len(e.args) ** 2 for e in extremes),
        "this integral",
        TOO_MANY_CASES,
    )
    noises, forms = _as_noise(laws)
    splitter = Splitter(frozenset(() if whole.zeros else noises))
    conditions = [condition.xreplace(forms) for condition in whole.conditions]
    amounts = sympy.Tuple(whole.value, *whole.zeros).xreplace(forms)
    for region in splitter.all_of(conditions, Cell()):
        for curved, (value, *zeros) in splitter.forms(amounts, region):
            for cell in _straightened(curved, noises, splitter):
                rows = sorted((row.claim for row in cell), key=sympy.default_sort_key)
                try:
                    yield from _by_cases(value, rows, zeros, noises, facts)
                except UnsupportedError:  # as they stand, they may leave one certified integral
                    conditions = [sympy.Rel(amount, 0, sign) for amount, sign in rows]
                    yield GaussianPart(value, conditions, zeros, noises)


def _as_noise(laws: list[Any]) -> tuple[Variances, dict[sympy.Symbol, sympy.Expr]]:
    """Each Gaussian as its mean plus a combination of independent noises."""
    variances: Variances = {}
    forms: dict[sympy.Symbol, sympy.Expr] = {}
    for model, point in laws:
        (mean, spread), point = model.gaussian_form(), symbols_of_point(point)
        lower, pivots = factored(spread)
        noises = [sympy.Dummy("z", real=True) for _ in point]
        variances.update(zip(noises, map(expression, pivots), strict=True))
        for symbol, centre, row, noise in zip(point, mean, lower, noises, strict=True):
            earlier = (expression(c) * z for c, z in zip(row, noises, strict=False))
            forms[symbol] = sympy.Add(centre.xreplace(forms), noise, *earlier)
    return variances, forms


def _straightened(cell: Cell, noises: Variances, splitter: Splitter) -> list[Cell]:
    """Conditions such as X × Y > 0 or X² < 1, as cases of linear ones where that is possible."""
    cells = [cell]
    for z in (z for z in noises if any(row.slope(z) is None for row in cell)):
        with suppress(UnsupportedError):
            curved = [c for c in cells if any(linear_form(row.amount, noises) is None for row in c)]
            parts = [part for c in curved for part in Eliminator(splitter, None).linearised(c, z)]
            cells = [c for c in cells if c not in curved] + parts
    return cells


class _Basis:
    """Independent Gaussians, made by Gram-Schmidt from linear forms in the order they are met."""

    def __init__(self, noises: Variances, facts: Facts) -> None:
        self.noises, self.facts = noises, facts
        self.vectors: dict[sympy.Symbol, Vector] = {}
        self.variances: Variances = {}

    def covariance(self, a: Vector, b: Vector) -> sympy.Expr:
        return _reduced(sympy.Add(*[a[z] * b[z] * self.noises[z] for z in a.keys() & b.keys()]))

    def is_surely_random(self, vector: Vector) -> bool:
        """Is some coefficient never 0?"""
        return any(self.facts.is_nonzero(c) for c in vector.values() if not c.has(sympy.I))

    def expressed(self, value: sympy.Expr, whole: bool = True) -> sympy.Expr:
        """In terms of the basis. Unless `whole`, a linear form may be taken a noise at a time."""
        found = linear_form(value, self.noises)
        if found is None:
            return value.func(*[self.expressed(part, whole) for part in value.args])
        constant, rest = found
        if not self.is_surely_random(rest) and (len(rest) < 2 or not whole):
            return sympy.Add(constant, *[c * self.expressed(z) for z, c in rest.items()])
        terms = []
        for symbol, vector in self.vectors.items():
            share = _reduced(self.covariance(rest, vector) / self.variances[symbol])
            if share != 0:
                terms.append(share * symbol)
                rest = {
                    z: _reduced(rest.get(z, ZERO) - share * vector.get(z, ZERO))
                    for z in {*rest, *vector}
                }
        variance = self.covariance(rest, rest)
        if self.is_surely_random(rest) or not self.facts.is_zero(variance):
            terms.append(symbol := sympy.Dummy("z", real=True))
            self.vectors[symbol], self.variances[symbol] = rest, variance
        return sympy.Add(constant, *terms)


def _reduced(value: sympy.Expr) -> sympy.Expr:
    return value if value.is_Atom else tidy(value)


def _by_cases(
    value: sympy.Expr, rows: list[Any], zeros: list[sympy.Expr], noises: Variances, facts: Facts
) -> list[GaussianPart]:
    """A combination whose coefficients may all be 0 is Gaussian in one case, and 0 in another."""
    facts = facts.given((variance, ">") for variance in noises.values())
    try:
        return list(_turned(value, rows, zeros, noises, facts))
    except UndecidedError as undecided:
        amount = undecided.amount
    spend(_STEPS_PER_CASE, "splitting the region", TOO_MANY_CASES)
    claims: list[Claim] = [(amount, ">"), (-amount, ">"), (amount, "==")]
    return [
        part._replace(conditions=[*part.conditions, sympy.Rel(claim[0], 0, claim[1])])
        for claim in claims
        for cell in Splitter(frozenset()).narrowed(facts.cell, [claim])
        for part in _by_cases(value, rows, zeros, noises, facts.within(cell))
    ]


def _turned(
    value: sympy.Expr, rows: list[Any], zeros: list[sympy.Expr], noises: Variances, facts: Facts
) -> Iterator[GaussianPart]:
    basis = _Basis(noises, facts)
    pinned: dict[sympy.Symbol, sympy.Expr] = {}
    weight, others = sympy.S.One, []
    for zero in sorted(zeros, key=lambda zero: linear_form(zero, noises) is None):
        before = len(basis.variances)
        amount = basis.expressed(zero).xreplace(pinned)
        if pinned and zero.has(*noises) and not amount.has(*basis.variances):
            raise UnsupportedError("one of the values follows from the others: drop it")
        if (
            linear_form(zero, noises) is None
            or len(basis.variances) == before
            or amount.diff(list(basis.variances)[-1]) != 1
        ):
            others.append(amount)
        else:
            z = list(basis.variances)[-1]
            pinned[z] = z - amount
            weight *= _bell(pinned[z], basis.variances[z])
    claims = [(sympy.expand_mul(substituted(basis.expressed(a), pinned)), sign) for a, sign in rows]
    value = weight * substituted(basis.expressed(value, whole=False), pinned)
    # The other conditions need have no meaning where one of these fails.
    if pinned and Cell().where(c for c in claims if c[0].is_number and c[0].is_real) is None:
        return
    free = {z: variance for z, variance in basis.variances.items() if z not in pinned}
    cone = [] if others else _cone(claims, _Basis(free, facts))
    if cone:
        yield from _over_cone(value, cone, [c for c in claims if c[0] not in cone], free, facts)
    else:
        yield GaussianPart(value, [sympy.Rel(a, 0, sign) for a, sign in claims], others, free)


def _cone(claims: list[Any], basis: _Basis) -> list[sympy.Expr]:
    """Conditions that share their Gaussians, if each is a half-space through the mean."""
    noises = basis.noises
    holds = [(amount, noises.keys() & symbols_of(amount)) for amount, _ in claims]
    linked = next((set(symbols) for _, symbols in holds if len(symbols) > 1), set())
    for _, symbols in holds * len(holds):
        linked |= symbols if symbols & linked else set()
    cone = [amount for amount, symbols in holds if symbols & linked]
    forms = [linear_form(amount, noises) for amount in cone]
    if None in forms:
        return []
    if not all(basis.is_surely_random(form[1]) for form in forms if form):
        raise UnsupportedError(
            "correlated conditions on Gaussians need coefficients that are not 0"
        )
    if len(cone) > 3 or any(_reduced(form[0]) != 0 for form in forms if form):
        if len(linked) == 2:  # one is integrated to erf, and the other is certified
            return []
        raise UnsupportedError(
            "correlated conditions on Gaussians have no closed form, unless there are at most "
            "three and each bounds a linear combination by its mean"
        )
    return cone


def _over_cone(
    value: sympy.Expr, cone: list[sympy.Expr], claims: list[Any], noises: Variances, facts: Facts
) -> Iterator[GaussianPart]:
    inside = [z for z in noises if any(z in symbols_of(amount) for amount in cone)]
    polynomial = value.as_poly(*inside)
    if polynomial is None:
        raise UnsupportedError(
            "over correlated conditions on Gaussians, only polynomials have a mean"
        )
    if not polynomial.is_ground:
        cone = _faces(cone, _Basis(noises, facts))
    rows = [*claims, *[(amount, ">") for amount in cone]]
    for powers, coefficient in polynomial.terms() if cone else ():
        z = next((z for z, power in zip(inside, powers, strict=True) if power), None)
        if z is None:
            outside = {z: variance for z, variance in noises.items() if z not in inside}
            yield from _by_cases(
                coefficient * _orthant(cone, _Basis(noises, facts)), claims, [], outside, facts
            )
            continue
        # Stein's lemma: E[z g] = Var(z) E[dg/dz], and each face of the cone adds a delta.
        rest = noises[z] * coefficient * sympy.Mul(*map(sympy.Pow, inside, powers)) / z
        if rest.has(z):
            yield from _by_cases(rest.diff(z), rows, [], noises, facts)
        for face in (amount for amount in cone if amount.has(z)):
            yield from _by_cases(
                rest * face.diff(z), [r for r in rows if r[0] != face], [face], noises, facts
            )


def _pairs(cone: list[sympy.Expr], basis: _Basis) -> Iterator[tuple[int, sympy.Expr, sympy.Expr]]:
    """For each two amounts: the later's place, their covariance, and their variances' product."""
    covariance = basis.covariance
    vectors = [form[1] for amount in cone if (form := linear_form(amount, basis.noises))]
    for (_, a), (place, b) in combinations(enumerate(vectors), 2):
        yield place, covariance(a, b), covariance(a, a) * covariance(b, b)


def _faces(cone: list[sympy.Expr], basis: _Basis) -> list[sympy.Expr]:
    """One amount for each plane that bounds the cone, and none if two face each other."""
    faces = dict(enumerate(cone))
    for place, covariance, variances in _pairs(cone, basis):
        if basis.facts.is_zero(_reduced(variances - covariance**2)):
            if not basis.facts.is_positive(covariance):
                return []
            faces.pop(place, None)
    return list(faces.values())


def _orthant(cone: list[sympy.Expr], basis: _Basis) -> sympy.Expr:
    """Sheppard's formula for two half-spaces, and its extension to three."""
    angles = (sympy.asin(top / sympy.sqrt(variances)) for _, top, variances in _pairs(cone, basis))
    return (1 + 2 * sympy.Add(*angles) / sympy.pi) / 2 ** len(cone)
