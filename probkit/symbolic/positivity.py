"""A proof that a function is nowhere negative in a region, or the conditions under which it is."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import sympy
from flint import arb

from probkit.budget import spend
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import differentiated, factored, size
from probkit.numbers.comparison import sign
from probkit.numbers.enclosure import ball, precision
from probkit.numbers.large import substituted
from probkit.numbers.normal_forms import tidy
from probkit.numbers.rounding import first_whole
from probkit.symbolic.cases import Splitter
from probkit.symbolic.cells import (
    Cell,
    Inequality,
    cell_of,
    inequality,
    interval,
    symbols_of,
    threshold,
)
from probkit.symbolic.integrate.assumptions import renaming, without_rounding
from probkit.symbolic.integrate.elimination import Eliminator
from probkit.symbolic.signs import Signs
from probkit.symbolic.singularities import is_smooth, roots
from probkit.symbolic.terms import Shape, polynomial_in, terms_of

Box: TypeAlias = "dict[sympy.Symbol, tuple[sympy.Expr, sympy.Expr]]"
Conditions: TypeAlias = "list[sympy.Basic]"

_WITHIN_ONE = (sympy.sin, sympy.cos, sympy.erf, sympy.tanh)
_MAX_BOXES = 1000
_FARTHEST = 2**40
_MAX_DERIVATIVES = 12
_WORK = "showing that the function is never negative", "write it as a product or sum of such terms"


class _NegativeError(Exception):
    """The function is below 0 somewhere, whatever its parameters are."""


def never_negative(
    value: sympy.Expr,
    region: sympy.Basic,
    variables: Sequence[sympy.Symbol],
    known: Sequence[sympy.Basic],
) -> Conditions | None:
    """Conditions on the other symbols that make the value 0 or more throughout the region.

    None means that it is negative somewhere. If neither is proved, this raises.

    >>> x, a = sympy.symbols("x a")
    >>> never_negative(1 + a * x, (x >= 0) & (x <= 1), [x], [])
    [a + 1 >= 0]
    """
    reals = [x for x in variables if not x.is_integer]
    wholes = [x for x in variables if x.is_integer]
    value, bounds, _ = without_rounding(value, [region], [], reals, wholes)
    names = renaming(sympy.Tuple(value, *bounds, *known), bounds, reals, wholes, known)
    value = value.xreplace(names)
    bounds, known, inner = ([a.xreplace(names) for a in p] for p in (bounds, known, reals + wholes))
    # In p^k the sign would alternate for a negative p, so that is ruled out.
    bases = (p.base for p in value.atoms(sympy.Pow) if p.exp.has(*inner) and not p.exp.is_even)
    found = [b >= 0 for b in sympy.ordered(bases) if symbols_of(b) and not b.has(*inner)]
    facts = cell_of([*known, *found])
    splitter = Splitter(frozenset(x for x in inner if not x.is_integer))
    start = facts.including(inequality(x, False) for x in inner if x.is_nonnegative) or facts
    prover = _Prover(tuple(inner), facts)
    try:
        for whole in splitter.all_of(bounds, start):
            for cell, form in splitter.forms(value, whole):
                # A root of a negative number would hide its sign from every method.
                radicands = (p.base for p in form.atoms(sympy.Pow) if not p.exp.is_integer)
                for amount in [*sympy.ordered(r for r in radicands if r.has(*inner)), form]:
                    found += prover.conditions(amount, cell)
    except _NegativeError:
        return None
    if cell_of([*known, *found]).is_empty():
        return None
    back = {new: old for old, new in names.items()}
    return [condition.xreplace(back) for condition in essential(found, known)]


def essential(conditions: Conditions, known: Conditions) -> Conditions:
    """The conditions, less those that follow from the others and from what is known."""
    kept = [c for c in dict.fromkeys(conditions) if c is not sympy.true]
    for condition in [c for c in kept if hasattr(c, "gts")]:
        others = cell_of([*known, *[c for c in kept if c != condition]])
        if others.implies(inequality(condition.gts - condition.lts, "=" not in condition.rel_op)):
            kept.remove(condition)
    return kept


def _signs(amount: sympy.Expr, cell: Cell) -> Signs:
    waves = amount.atoms(*_WITHIN_ONE)
    return Signs(cell).given((1 + side * wave, ">=") for wave in waves for side in (1, -1))


def _doubtful(amount: sympy.Expr, cell: Cell) -> sympy.Expr:
    """An amount of the same sign, without the factors whose sign is known."""
    signs = _signs(amount, cell)

    def reduced(factor: sympy.Expr) -> sympy.Expr:
        known = 1 if factor.is_nonnegative else signs.of(factor)
        if known is not None:
            return sympy.Integer(known)
        if not factor.is_Pow:
            return factor
        return reduced(factor.base) if factor.exp.is_odd or signs.of(factor.base) == 1 else factor

    spend(600 * size(amount), *_WORK)
    amount = sympy.Mul(*map(reduced, sympy.Mul.make_args(amount)))
    whole = factored(amount)
    if whole.as_coeff_Mul()[1].is_Add:
        return amount
    return sympy.Mul(*map(reduced, sympy.Mul.make_args(whole)))


class _Prover(NamedTuple):
    variables: tuple[sympy.Symbol, ...]
    known: Cell

    def conditions(self, amount: sympy.Expr, cell: Cell) -> Conditions:
        """What makes the amount 0 or more in the cell, by the first method that can tell."""
        amount = _doubtful(amount, cell)
        if amount.is_nonnegative:
            return []
        for method in (self._by_cases, self._by_extremes, self._by_boxes, self._by_terms):
            with suppress(UnsupportedError):
                if (found := method(amount, cell)) is not None:
                    return found
        raise UnsupportedError("there is no method to show that the function is never negative")

    def _by_cases(self, amount: sympy.Expr, cell: Cell) -> Conditions | None:
        """(b - a)(exp(-ax) - exp(-bx)) has two factors that change sign together."""
        scale, rest = amount.as_independent(*self.variables, as_Add=False)
        if not symbols_of(scale) or rest == 1:
            return None
        cases = ((side, cell.where([(side * scale, ">")])) for side in (1, -1))
        proved = all(case is None or _signs(rest, case).of(rest) == side for side, case in cases)
        return [] if proved else None

    def _by_extremes(self, amount: sympy.Expr, cell: Cell) -> Conditions | None:
        """Along each variable in turn, the least value is at an end or where the slope is 0."""
        if not self.variables:
            return self._of_parameters(amount, cell)
        x = min(self.variables, key=lambda x: _difficulty(amount, cell, x))
        if not is_smooth(amount, x, cell):
            return None
        rest = self._replace(variables=tuple(v for v in self.variables if v != x))
        eliminator, found = Eliminator(Splitter(frozenset([] if x.is_integer else [x])), None), []
        closing = eliminator._replace(splitter=eliminator.splitter.keeping_flats())
        line = polynomial_in(amount, x, 1)
        if x.is_integer and amount.has(x) and line is None:
            return None  # between whole numbers it may well be negative
        for part in eliminator.linearised(cell, x):
            rows = [row for row in part if row.slope(x)]
            ends = {_end(row, x) for row in rows}
            closed = Cell(row._replace(strict=False) if row in rows else row for row in part)
            for side in {1, -1} - {1 if (row.slope(x) or 0) < 0 else -1 for row in rows}:
                if len(ends) > 1:  # the bounds would be lost with x
                    return None
                far = Cell(part.difference(rows))
                found += rest.conditions(_far_sign(amount, x, side), far)
            for point in sympy.ordered(ends if line else ends | stationary_points(amount, x, part)):
                for face in closing.replaced(closed, x, point):
                    if (height := amount.xreplace({x: point})).has(sympy.nan, sympy.zoo):
                        return None
                    found += rest.conditions(height, face)
            if line and not rows:
                found += rest.conditions(line[0], part)
        return found

    def _of_parameters(self, amount: sympy.Expr, cell: Cell) -> Conditions:
        rows = [row for row in cell if not self.known.implies(row)]
        elsewhere = [sympy.Rel(row.amount, 0, "<=" if row.strict else "<") for row in rows]
        condition = sympy.Or(*elsewhere, tidy(amount) >= 0 if symbols_of(amount) else False)
        if condition is sympy.false:
            raise _NegativeError
        return [condition]

    def _by_boxes(self, amount: sympy.Expr, cell: Cell) -> Conditions | None:
        """Halve the region until ball arithmetic settles each part."""
        rows = [row.amount for row in cell if not symbols_of(row.amount).isdisjoint(self.variables)]
        if not self.variables or not symbols_of(sympy.Tuple(amount, *rows)) <= {*self.variables}:
            return None
        boxes = [{x: interval(cell, x) for x in self.variables}]
        slopes = _slopes(amount, self.variables[0]) if len(self.variables) == 1 else []
        outer = {end for pair in boxes[0].values() for end in pair}
        with precision(128):
            for box in boxes:
                if len(boxes) > _MAX_BOXES:
                    return None
                spend(2000 + 100 * size(amount), *_WORK)
                if any(_over(row, box) < 0 for row in rows) or _over(amount, box) >= 0:
                    continue
                if slopes and _rises_from_an_end(slopes, box, outer):
                    continue
                middle = {x: inner_point(x, *ends) for x, ends in box.items()}
                point = {x: (at, at) for x, at in middle.items()}
                if _over(amount, point) < 0 and all(_over(row, point) >= 0 for row in rows):
                    raise _NegativeError
                x = max(box, key=lambda x: float(box[x][1] - box[x][0]))
                low, high = box[x]
                if abs(middle[x]) > _FARTHEST and (high - low).is_infinite:
                    return None
                if low == high:
                    if sign(amount.xreplace(middle)) == -1:
                        return None
                    continue
                after = middle[x] + 1 if x.is_integer else middle[x]
                boxes += [{**box, x: (low, middle[x])}, {**box, x: (after, high)}]
        return []

    def _by_terms(self, amount: sympy.Expr, cell: Cell) -> Conditions | None:
        """A mixture is never negative if none of its weights is. That may ask more than it must."""
        weights: dict[sympy.Expr, sympy.Expr] = {}
        for term in sympy.Add.make_args(sympy.expand_mul(amount)):
            weight, part = term.as_independent(*self.variables, as_Add=False)
            weights[part] = weights.get(part, 0) + weight
        if any(_doubtful(part, cell) != 1 for part in weights):
            return None
        doubts = [_doubtful(weight, cell) for weight in weights.values()]
        found = [tidy(doubt) >= 0 for doubt in doubts if not doubt.is_nonnegative]
        return None if sympy.false in found or cell_of(found).is_empty() else found


def _end(row: Inequality, x: sympy.Symbol) -> sympy.Expr:
    """The last point at which an inequality holds, or its limit."""
    bound, rising = threshold(row, x), (row.slope(x) or 0) > 0
    return first_whole(bound, 1 if rising else -1, row.strict) if x.is_integer else bound


def _difficulty(amount: sympy.Expr, cell: Cell, x: sympy.Symbol) -> tuple[int, bool]:
    return sum(row.slope(x) is None for row in cell), polynomial_in(amount, x, 1) is None


def stationary_points(amount: sympy.Expr, x: sympy.Symbol, cell: Cell) -> set[sympy.Expr]:
    """Every point of the cell at which the slope along x is 0, in closed form."""
    slope = _doubtful(differentiated(amount, x), cell).as_independent(x, as_Add=False)[1]
    points = set()
    for claims, root in roots(slope, x) if slope.has(x) else ():
        there = claims if root is None else [*claims, (x - root, "==")]
        if Splitter(frozenset()).narrowed(cell, there) and root is not None:
            if symbols_of(root) and not root.is_real:
                raise UnsupportedError("a stationary point exists only for some values of symbols")
            points.add(tidy(root))
    return points


def _far_sign(amount: sympy.Expr, x: sympy.Symbol, side: int) -> sympy.Expr:
    """An amount that is 0 or more just when the given one ends so, far out on this side."""
    polynomial = amount.as_poly(x)
    if polynomial is None or (polynomial.degree() > 1 and not polynomial.LC().is_nonzero):
        raise UnsupportedError("the sign of the tail is not known")
    return polynomial.LC() * side ** max(polynomial.degree(), 0)


def inner_point(x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    if low.is_infinite:
        return sympy.S.Zero if high.is_infinite else high - abs(high) - 1
    middle = low + abs(low) + 1 if high.is_infinite else (low + high) / 2
    return sympy.floor(middle) if x.is_integer else middle


def _over(amount: sympy.Expr, box: Box) -> arb:
    return ball(amount, {x: ball(low).union(ball(high)) for x, (low, high) in box.items()})


def _slopes(amount: sympy.Expr, x: sympy.Symbol) -> list[sympy.Expr]:
    """The amount, and then the slope of each one before, once that is freed of its exponential.

    Each step takes a term or a degree from a sum of polynomials times exponentials.
    """
    found = [amount]
    while len(found) < _MAX_DERIVATIVES and found[-1].has(x) and size(found[-1]) < 200:
        terms = terms_of(found[-1], x)
        rates = [Shape.of(kernel, x).exponent.diff(x) for kernel in terms]
        least = min(rates, key=float) if all(rate.is_comparable for rate in rates) else 0
        freed = sympy.Add(*[c * k * sympy.exp(-least * x) for k, c in terms.items()])
        found.append(differentiated(sympy.powsimp(freed), x))
    return found


def _rises_from_an_end(slopes: list[sympy.Expr], box: Box, outer: set[sympy.Expr]) -> bool:
    """Balls cannot settle a tail, or an end where the value is 0. Its slopes can."""
    ((x, (low, high)),) = box.items()
    endless = low.is_infinite or high.is_infinite
    for start, side in ((low, 1), (high, -1)):
        if start.is_infinite or not (endless or start in outer):
            continue
        span = Cell().where([(x - low, ">="), (high - x, ">=")]) or Cell()
        for order, slope in enumerate(slopes):
            spend(100 * size(slope), *_WORK)
            rising = side**order * slope
            if Signs(span).of(rising) in (0, 1) if endless else _over(rising, box) >= 0:
                return True
            there = substituted(rising, {x: start})
            if not is_smooth(slope, x, span) or not (there == 0 or ball(there) >= 0):
                break
    return False
