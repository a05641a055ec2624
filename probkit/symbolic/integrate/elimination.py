"""One variable at a time, integrated or summed out of a cell.

Wherever one lower bound is the greatest and one upper bound the least, the variable runs between
those two. That splits the cell of the other variables into parts, each with a definite integral.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, product
from math import lcm
from typing import NamedTuple, TypeAlias

import sympy

from probkit.budget import spend, steps_left, within
from probkit.errors import LimitError, UndefinedError, UnsupportedError
from probkit.numbers.algebra import expanded, size
from probkit.numbers.comparison import is_zero, pay_for_signs
from probkit.numbers.large import substituted
from probkit.numbers.messages import named
from probkit.numbers.quadrature import certified_integral
from probkit.numbers.rounding import ceiling, first_whole, floor
from probkit.numbers.series import certified_sum
from probkit.symbolic.cases import ROUNDING, TOO_MANY_CASES, Splitter
from probkit.symbolic.cells import (
    Cell,
    Claim,
    Inequality,
    inequality,
    interval,
    symbols_of,
    threshold,
)
from probkit.symbolic.inequalities import solved
from probkit.symbolic.integrate.facts import DivergenceError, Facts, UndecidedError
from probkit.symbolic.integrate.integrals import Span, integral
from probkit.symbolic.integrate.summands import MAX_TERMS
from probkit.symbolic.integrate.sums import summation
from probkit.symbolic.singularities import divisors, is_smooth, roots, without_zero_powers
from probkit.symbolic.terms import ZERO, linear_form, polynomial_in

Parts: TypeAlias = "Iterator[tuple[Cell, sympy.Expr]]"

_MAX_PERIOD = 60


class Definite(NamedTuple):
    """One integral or sum that was worked out, for the other variables in `cell`."""

    x: sympy.Symbol
    low: sympy.Expr
    high: sympy.Expr
    integrand: sympy.Expr
    value: sympy.Expr
    cell: tuple[sympy.Basic, ...]


class Eliminator(NamedTuple):
    splitter: Splitter
    needs: list[sympy.Expr] | None
    point: frozenset[sympy.Symbol] = frozenset()
    """If the result is a density, the symbols that it is a density in."""
    wholes: frozenset[sympy.Symbol] = frozenset()
    """The variables of summation."""
    certifies: bool = False
    """May a last sum or integral that has no closed form be left as a certified number?"""
    record: list[Definite] | None = None
    is_brief: bool = False
    """Does a closed form that is long count as none?"""

    def linearised(self, cell: Cell, x: sympy.Symbol) -> list[Cell]:
        """The cell in parts whose inequalities are all linear in x."""
        curved = [row for row in cell if row.slope(x) is None]
        cells = [Cell(cell.difference(curved))]
        for row in curved:
            cases = solved(*row.claim, x)
            cells = [
                c for part in cells for case in cases for c in self.splitter.narrowed(part, case)
            ]
        return cells

    def replaced(self, cell: Cell, x: sympy.Symbol, value: sympy.Expr) -> list[Cell]:
        """The cell of the other variables when x has this value."""
        rows = [row for row in cell if row.involves(x)]
        claims = [(row.amount.xreplace({x: value}), row.claim[1]) for row in rows]
        return self.splitter.narrowed(Cell(cell.difference(rows)), claims)

    def without(self, x: sympy.Symbol, cell: Cell, value: sympy.Expr) -> Parts:
        method = self._between_bounds if x in self.splitter.reals else self._summed
        spend(30 * size(value), "this integral", TOO_MANY_CASES)
        steps = steps_left() // 4 if self.is_brief else steps_left()
        try:
            return iter(within(steps, lambda: list(method(x, cell, value))))
        except LimitError:
            if self.is_brief:
                with suppress(UnsupportedError):
                    return iter(list(self._certified(x, cell, value)))
            raise
        except UnsupportedError:
            if x not in self.splitter.reals and (values := self._few_values(cell, x)) is not None:
                return self._each(x, values, cell, value)
            if not self.certifies:
                raise
        return self._certified(x, cell, value)

    def _few_values(self, cell: Cell, k: sympy.Symbol) -> range | None:
        """The whole numbers that k may be, if a bound on k, or on a function of it, leaves few."""
        terms = {term for row in cell for term, _ in row.direction if symbols_of(term) == {k}}
        with suppress(UnsupportedError):
            own = Cell(row for term in terms for row in cell.extent(term))
            spans = [finite_range(part, k) for part in self.linearised(own, k)]
            found = [span for span in spans if span is not None]
            if len(found) == len(spans):
                return range(
                    min((s.start for s in found), default=0),
                    max((s.stop for s in found), default=0),
                )
        return finite_range(cell, k)

    def _certified(self, x: sympy.Symbol, cell: Cell, value: sympy.Expr) -> Parts:
        """Conditions that cannot be solved for x become indicators within the sum or integral."""
        curved = [row for row in cell if row.slope(x) is None]
        cells = [Cell(cell.difference(curved))]
        try:
            cells = self.linearised(cell, x)
        except UnsupportedError:
            inside = sympy.And(*[sympy.Rel(row.amount, 0, row.claim[1]) for row in curved])
            value *= sympy.Piecewise((1, inside), (0, True))
        scale, varying = value.as_independent(x, as_Add=False)
        rows = [row.amount for row in cell if row.involves(x)]
        if (self.wholes | self.splitter.reals) & symbols_of(sympy.Tuple(varying, *rows)) - {x}:
            raise UnsupportedError(
                "only the last sum or integral can be left without a closed form"
            )
        leave = certified_integral if x in self.splitter.reals else certified_sum
        for piece in cells:
            spans = list(self._spans(x, piece))
            if x in self.splitter.reals and any(symbols_of(e) for _, *ends in spans for e in ends):
                _require_integrable(varying, x, piece)
            for part, low, high in spans:
                try:
                    yield part, scale * leave(varying, x, low, high)
                except UndefinedError:
                    yield part, sympy.nan

    def _at(self, x: sympy.Symbol, point: sympy.Expr, cell: Cell, value: sympy.Expr) -> Parts:
        return ((part, substituted(value, {x: point})) for part in self.replaced(cell, x, point))

    def _each(self, k: sympy.Symbol, values: Iterable[int], cell: Cell, value: sympy.Expr) -> Parts:
        points = list(map(sympy.Integer, values))
        spend(100 * len(points) * size(value), "this sum", TOO_MANY_CASES)
        return (part for point in points for part in self._at(k, point, cell, value))

    def _summed(self, k: sympy.Symbol, cell: Cell, value: sympy.Expr) -> Parts:
        bounds = sympy.Tuple(*[row.amount for row in cell])
        if (settled := _settled(sympy.Tuple(value, bounds), k)) is not None:
            step, start, constant = settled
            early = [finite_range(p, k) for p in self.splitter.narrowed(cell, [(start - k, ">")])]
            if None not in early:
                yield from self._each(k, chain(*filter(None, early)), cell, value)
                late = [(row.amount.xreplace({step: constant}), row.claim[1]) for row in cell]
                for part in self.splitter.narrowed(Cell(), [(k - start, ">="), *late]):
                    yield from self.without(k, part, value.xreplace({step: constant}))
                return
        alternates = any(p.base.is_negative and p.exp.has(k) for p in bounds.atoms(sympy.Pow))
        period = lcm(_period(sympy.Tuple(value, bounds), k), 1 + alternates)
        if period == 1:
            yield from self._between_bounds(k, cell, value)
            return
        j = sympy.Dummy(k.name, integer=True)
        for remainder in range(period):
            for part, shifted in self._at(k, period * j + remainder, cell, value):
                try:
                    yield from list(self._between_bounds(j, part, shifted))
                except UnsupportedError:
                    if period > 2:
                        raise
                    # Every other term of a known series: the signs (-1)^k pick them out.
                    back, wave = (k - remainder) / 2, (1 + (-1) ** (k + remainder)) / 2
                    for whole, term in self._at(j, back, part, shifted):
                        yield from self._between_bounds(k, whole, wave * term)

    def _between_bounds(
        self, x: sympy.Symbol, cell: Cell, value: sympy.Expr, split: tuple[sympy.Expr, ...] = ()
    ) -> Parts:
        """If a method needs the sign of an amount, the cell is cut in three by that sign."""
        try:
            yield from list(self._by_bounds(x, cell, value))
            return
        except UndecidedError as undecided:
            amount = undecided.amount
        if amount in split or x in symbols_of(amount):
            raise UnsupportedError(
                f"the answer depends on the sign of {named(amount)}: give its symbols values"
            )
        for side in (1, -1):
            for part in self.splitter.narrowed(cell, [(side * amount, ">")]):
                yield from self._between_bounds(x, part, value, (*split, amount))
        for flat in self.splitter.narrowed(cell, [(amount, "==")]):
            for part, special in self._at_roots(x, amount, flat, value):
                yield from self._between_bounds(x, part, special, (*split, amount))

    def _at_roots(
        self, x: sympy.Symbol, amount: sympy.Expr, cell: Cell, value: sympy.Expr
    ) -> Parts:
        """The value and the bounds of x, with a symbol put in terms of others by amount == 0."""
        y = min(sympy.ordered(symbols_of(amount)), key=lambda y: not linear_form(amount, [y]))
        for claims, root in roots(amount, y):
            for part in self.splitter.narrowed(cell, claims):
                if root is None:
                    yield part, value
                    continue
                special = without_zero_powers(value.xreplace({y: root}))
                bounds = [row for row in part if row.involves(x)]
                moved = [(row.amount.xreplace({y: root}), row.claim[1]) for row in bounds]
                for rest in self.splitter.narrowed(Cell(part.difference(bounds)), moved):
                    yield from self.splitter.forms(special, rest)

    def _by_bounds(self, x: sympy.Symbol, whole: Cell, value: sympy.Expr) -> Parts:
        for cell in self.linearised(whole, x):
            if x not in self.splitter.reals and (point := pinned(cell, x)) is not None:
                yield from self._at(x, point, cell, value)
                continue
            for part, low, high in self._spans(x, cell):
                spend(300 * (10 + len(value.args)), "this integral", TOO_MANY_CASES)
                facts = Facts(part, self.splitter.reals, self.needs, self.is_brief)
                result = self._definite(value, Span(x, low, high, facts))
                if self.record is not None:
                    rows = (sympy.Rel(row.amount, 0, row.claim[1], evaluate=False) for row in part)
                    self.record.append(Definite(x, low, high, value, result, (*rows,)))
                yield part, result

    def _spans(self, x: sympy.Symbol, cell: Cell) -> Iterator[tuple[Cell, sympy.Expr, sympy.Expr]]:
        """Parts of the cell of the other variables, each with the bounds of x there."""
        rows = [row for row in cell if row.slope(x)]
        rest = Cell(cell.difference(rows))
        lows, highs = (_needed(self._bounds(rows, x, side), side, rest) for side in (1, -1))
        for low, high in product(lows, highs):
            claims = _tightest(low, lows, 1) + _tightest(high, highs, -1)
            claims.append((high - low, ">" if x in self.splitter.reals else ">="))
            for part in self.splitter.narrowed(rest, claims):
                yield part, low, high

    def _definite(self, value: sympy.Expr, span: Span) -> sympy.Expr:
        """The integral or sum between two bounds; nan where it diverges."""
        x, low, high, facts, _ = span
        if value.has(sympy.nan):
            return sympy.nan
        pay_for_signs(sympy.Tuple(low, high))
        try:
            real = x in self.splitter.reals
            result = integral(value, span) if real else summation(value, x, low, high, facts)
        except DivergenceError:
            terms = (term for row in facts.cell for term, _ in row.direction)
            own = (t for t in terms if not t.is_integer and symbols_of(t) & self.point)
            return ZERO if facts.cell.is_empty(frozenset(own)) else sympy.nan  # a density's pole
        below = (p.base for p in result.atoms(sympy.Pow) if p.exp.is_negative and p.base.is_Add)
        if result.has(sympy.nan) or any(map(is_zero, below)):
            raise UnsupportedError(f"there is no exact method for {named(value)} over that range")
        # A formula that fails at one value of a whole variable would spoil the sum over it.
        if not self.wholes.isdisjoint(symbols_of(result)):
            for amount in set(divisors(result)).difference(divisors(value)):
                if not self.wholes.isdisjoint(symbols_of(amount)) and facts.is_zero(amount):
                    raise UndecidedError(amount)
        return result

    def _bounds(self, rows: list[Inequality], x: sympy.Symbol, side: int) -> list[sympy.Expr]:
        """The lower bounds on x (side 1) or the upper ones (side -1)."""
        bounds = set()
        for row in (row for row in rows if (row.slope(x) or 0) * side > 0):
            bound = threshold(row, x)
            if x not in self.splitter.reals:
                if symbols_of(bound) & self.splitter.reals:
                    raise UnsupportedError(
                        "a count bounded by a continuous variable has no exact sum"
                    )
                if any(symbols_of(p) and not p.exp.is_Integer for p in bound.atoms(sympy.Pow)):
                    raise UnsupportedError("a count bounded by a root has no exact sum")
                bound = first_whole(bound, side, row.strict)
            bounds.add(bound)
        return list(sympy.ordered(bounds)) or [-side * sympy.oo]


def _require_integrable(value: sympy.Expr, x: sympy.Symbol, cell: Cell) -> None:
    """Wherever its ends may lie. The integral may cancel before they get values."""
    if not is_smooth(value, x, cell):
        try:
            certified_integral(value, x, *interval(cell, x))
        except UndefinedError:
            raise UnsupportedError(
                f"the integral of {named(value)} may diverge between its ends: give them values"
            ) from None


def _needed(bounds: list[sympy.Expr], side: int, cell: Cell) -> list[sympy.Expr]:
    """The bounds, less each that another is everywhere at least as tight as."""
    kept = list(bounds)
    for bound in bounds:
        if any(cell.implies(inequality(side * (b - bound), False)) for b in kept if b != bound):
            kept.remove(bound)
    return kept


def _tightest(bound: sympy.Expr, bounds: list[sympy.Expr], side: int) -> list[Claim]:
    """When this bound is the one that counts. A tie goes to the first."""
    place = bounds.index(bound)
    return [
        (side * (bound - other), ">" if i < place else ">=")
        for i, other in enumerate(bounds)
        if i != place
    ]


def pinned(cell: Cell, k: sympy.Symbol) -> sympy.Expr | None:
    """The whole value that an equation in the cell gives k."""
    for row in cell:
        if row.slope(k) == 1 and not row.strict and row.negated()._replace(strict=False) in cell:
            point = threshold(row, k)
            if point.is_integer:
                return point
    return None


def _settled(value: sympy.Basic, k: sympy.Symbol) -> tuple[sympy.Expr, int, sympy.Expr] | None:
    """A rounded quotient of two lines in k, the k from which it is constant, and that constant."""
    for step in sympy.ordered(value.atoms(sympy.floor, sympy.ceiling)):
        top, bottom = (polynomial_in(side, k, 1) for side in step.args[0].as_numer_denom())
        if top and bottom and bottom[1] != 0 and all(c.is_Rational for c in top + bottom):
            limit = top[1] / bottom[1]
            # It is limit + rest/(k + shift), and within 1/limit.q of the limit nothing is whole.
            rest, shift = (top[0] - limit * bottom[0]) / bottom[1], bottom[0] / bottom[1]
            start = int(floor(abs(rest) * limit.q - shift)) + 1
            return step, start, step.func(limit + rest / (start + shift))
    return None


def _period(value: sympy.Basic, k: sympy.Symbol) -> int:
    """The modulus that makes every floor and remainder of k linear on each residue class."""
    period = 1
    for part in value.atoms(*ROUNDING):
        if k in symbols_of(part):
            inner = part.args[0] / part.args[1] if isinstance(part, sympy.Mod) else part.args[0]
            coefficients = expanded(inner, deep=False).as_coefficients_dict().values()
            period = lcm(period, *[c.q for c in coefficients])
    if period > _MAX_PERIOD:
        raise UnsupportedError(f"remainders are solved up to a modulus of {_MAX_PERIOD}")
    return period


def finite_range(cell: Cell, k: sympy.Symbol) -> range | None:
    low, high = interval(cell, k)
    if low.is_infinite or high.is_infinite or high - low > MAX_TERMS:
        return None
    return range(ceiling(low), floor(high) + 1)
