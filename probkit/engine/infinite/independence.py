"""Independence where a measure has symbols in it."""

from __future__ import annotations

from itertools import combinations, product
from random import Random
from typing import Any

import sympy

from probkit.engine.infinite.mixtures import Mixture, wholeness
from probkit.engine.infinite.pushforward import is_jointly_gaussian, require_no_atoms
from probkit.engine.relations import related
from probkit.errors import UnsupportedError
from probkit.numbers.comparison import equivalent, provably_zero, sign
from probkit.numbers.large import substituted
from probkit.symbolic.cases import Splitter
from probkit.symbolic.cells import Cell, cell_of, solved_equations, threshold
from probkit.symbolic.integrate.elimination import Eliminator, pinned
from probkit.symbolic.integrate.iterated import integrate

_TRIES = 4


def factorises(mixture: Mixture) -> bool:
    """Is the joint mass or density the product of the targets' own, wherever it is asked?"""
    places = range(len(mixture.rows[0].values))
    scalar = not any(isinstance(value, tuple) for value in mixture.rows[0].values)
    if scalar and mixture.latents.among(mixture.rows[0].values) and is_jointly_gaussian(mixture):
        pairs = (mixture.only(*pair) for pair in combinations(places, 2))
        return all(equivalent(pair.covariance(), 0) for pair in pairs)
    options = [_points(mixture, place) for place in places]
    margins = [{x: _at(mixture.only(i), [x]) for x in options[i]} for i in places]
    tied = solved_equations(mixture.latents.known)
    known = [condition.xreplace(tied) for condition in mixture.latents.known]
    for point in product(*options):
        separate = sympy.Mul(*map(dict.__getitem__, margins, point))
        splitter = mixture.latents.splitter(filter(_is_real, sympy.flatten(point)))
        sides = sympy.Tuple(_at(mixture, point), separate).xreplace(tied)
        forms = splitter.forms(sides, cell_of(known))
        if any(_differ(left - right, cell, splitter, known) for cell, (left, right) in forms):
            return False
    for place, margin in enumerate(margins):
        _require_all_mass(mixture.only(place), margin)
    return True


def _require_all_mass(target: Mixture, margin: dict[Any, sympy.Expr]) -> None:
    """A tuple or an observed variable may lie on a curve or on points, where no density sees it."""
    for point, density in margin.items():
        parts = sympy.flatten([point])
        reals = list(filter(_is_real, parts))
        if reals and (len(parts) > 1 or any(row.zeros for row in target.rows)):
            wholes, known = [x for x in parts if x not in reals], list(target.latents.known)
            if not equivalent(integrate(density, [], reals=reals, wholes=wholes, known=known), 1):
                raise UnsupportedError(
                    "cannot decide independence: a continuous variable has no density here, as it "
                    "follows from its other parts or from what is given"
                )


def _differ(gap: sympy.Expr, cell: Cell, splitter: Splitter, known: list[sympy.Basic]) -> bool:
    """Is the gap other than 0 in the cell? Yes needs a point of the cell, and no needs algebra."""
    if gap == 0:
        return False
    symbols = list(sympy.ordered(sympy.Tuple(gap, *[row.amount for row in cell]).free_symbols))
    eliminator, random = Eliminator(splitter, None), Random(0)
    cells, wholes = [cell], {x for x in symbols if x.is_integer or wholeness(x) in known}
    for symbol in symbols:
        cells = [part for whole in cells for part in eliminator.linearised(whole, symbol)]
    for part in cells * _TRIES:
        point = _some_point(part, symbols, wholes, eliminator, random)
        if point is None or sympy.false in [condition.xreplace(point) for condition in known]:
            continue
        if not provably_zero(there := substituted(gap, point)) and sign(there):
            return True
    for symbol in symbols:
        gap = gap.xreplace({symbol: value}) if (value := pinned(cell, symbol)) is not None else gap
    if cells and not equivalent(gap, 0):
        raise UnsupportedError("cannot decide whether the joint distribution factorises")
    return False


def _some_point(
    cell: Cell,
    symbols: list[sympy.Symbol],
    wholes: set[sympy.Symbol],
    eliminator: Eliminator,
    random: Random,
) -> dict[sympy.Symbol, sympy.Expr] | None:
    point = {}
    for symbol in symbols:
        ends = {row.slope(symbol): threshold(row, symbol) for row in cell.extent(symbol)}
        low = ends.get(1, ends.get(-1, 3) - 6)
        value = low + (ends.get(-1, low + 6) - low) * sympy.Rational(random.randrange(1, 997), 997)
        point[symbol] = sympy.floor(value + sympy.S.Half) if symbol in wholes else value
        if not (left := eliminator.replaced(cell, symbol, point[symbol])):
            return None
        cell = left[0]
    return point


def _points(mixture: Mixture, place: int) -> list[Any]:
    """Each value of a finite target, or one symbol that stands for any value of another."""
    parts = mixture.only(place).by_last()
    if parts is not None:
        return list(parts)
    point = mixture.stand_in(place)
    if _is_real(point):
        require_no_atoms(mixture.only(place))
    return [point]


def _is_real(point: Any) -> bool:
    return isinstance(point, sympy.Dummy) and not point.is_integer


def _at(mixture: Mixture, point: Any) -> sympy.Expr:
    def pairs(values: Any) -> list[tuple[Any, Any]]:
        nested = zip(values, point, strict=True)
        return [
            p
            for v, x in nested
            for p in (zip(v, x, strict=True) if isinstance(x, tuple) else [(v, x)])
        ]

    return mixture.chance(
        lambda *values: sympy.And(
            *[related("==", v, x) for v, x in pairs(values) if not _is_real(x)]
        ),
        lambda *values: [v - x for v, x in pairs(values) if _is_real(x)],
    )
