"""A region bounded by inequalities, and what Fourier-Motzkin elimination proves about it.

An inequality is linear in its terms. A term such as x*y counts as one more unknown, so "this cell
is empty" is always a proof, and "it is not" may be too hopeful.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from math import ceil, floor, gcd
from typing import Literal, NamedTuple, TypeAlias

import sympy

from probkit.errors import UnsupportedError
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import compare
from probkit.numbers.conversion import Number
from probkit.numbers.polynomials import pay
from probkit.numbers.rational import over_one_denominator

Relation: TypeAlias = Literal[">", ">=", "=="]
Claim: TypeAlias = "tuple[sympy.Expr, Relation]"
"""amount > 0, amount >= 0 or amount == 0."""
Direction: TypeAlias = "frozenset[tuple[sympy.Expr, int]]"

_MAX_ROWS = 400


class Inequality(NamedTuple):
    """Σ coefficient × term + constant > 0, or >= 0, with coprime whole coefficients."""

    direction: Direction
    constant: Number
    strict: bool

    @property
    def amount(self) -> sympy.Expr:
        return sympy.Add(expression(self.constant), *[c * term for term, c in self.direction])

    @property
    def claim(self) -> Claim:
        return self.amount, ">" if self.strict else ">="

    def involves(self, symbol: sympy.Symbol) -> bool:
        return any(symbol in symbols_of(term) for term, _ in self.direction)

    def slope(self, symbol: sympy.Symbol) -> int | None:
        """The coefficient of the symbol; None if the inequality is not linear in it."""
        found = [(term, c) for term, c in self.direction if symbol in symbols_of(term)]
        if not found:
            return 0
        return found[0][1] if len(found) == 1 and found[0][0] == symbol else None

    def negated(self) -> Inequality:
        opposite = frozenset((term, -c) for term, c in self.direction)
        return Inequality(opposite, -self.constant, not self.strict)

    def is_tighter_than(self, other: Inequality) -> bool:
        order = compare(self.constant, other.constant)
        return order < 0 or (order == 0 and self.strict and not other.strict)


@lru_cache(maxsize=20_000)
def symbols_of(term: sympy.Basic) -> frozenset[sympy.Symbol]:
    return frozenset(term.free_symbols)


def distributed(amount: sympy.Expr) -> list[sympy.Expr]:
    """The terms of a sum after products are multiplied out. Powers and functions stay whole."""
    if amount.is_Add:
        return [term for part in amount.args for term in distributed(part)]
    if not amount.is_Mul or not any(factor.is_Add for factor in amount.args):
        return [amount]
    terms = [sympy.S.One]
    for factor in amount.args:
        others = distributed(factor)
        pay(50 * len(terms) * len(others))
        terms = [term * other for term in terms for other in others]
    return terms


def _primitive(terms: dict[sympy.Expr, int], constant: Number, strict: bool) -> Inequality | bool:
    terms = {term: c for term, c in terms.items() if c}
    if not terms:
        return compare(constant, 0) >= strict
    scale = gcd(*terms.values())
    direction = frozenset((term, c // scale) for term, c in terms.items())
    return Inequality(direction, constant / scale if scale > 1 else constant, strict)


@lru_cache(maxsize=20_000)
def inequality(amount: sympy.Expr, strict: bool) -> Inequality | bool:
    """amount > 0 or amount >= 0 in normal form, or its truth if it has no symbols."""
    if (offset := amount.as_coeff_Add()[0]) in (sympy.oo, -sympy.oo):
        return bool(offset > 0)
    if amount.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo):
        raise UnsupportedError("a bound of the region divides by zero where two of its sides meet")
    terms = sympy.Add.make_args(sympy.Add(*distributed(amount)))
    constant = sympy.Add(*[term for term in terms if not symbols_of(term)])
    pairs = [term.as_coeff_Mul() for term in terms if symbols_of(term)]
    if len(pairs) == 1:
        scale, term = pairs[0][1].as_independent(*symbols_of(pairs[0][1]), as_Add=False)
        if not (direction := compare(scale, 0)):
            return compare(constant, 0) >= strict
        pairs, constant = [(pairs[0][0] * direction, term)], constant / scale * direction
    numerators, denominator = over_one_denominator(Fraction(c.p, c.q) for c, _ in pairs)
    constant = sympy.expand_mul(constant * denominator)
    return _primitive(
        {term: c for (_, term), c in zip(pairs, numerators, strict=True)},
        Fraction(constant.p, constant.q) if constant.is_Rational else constant,
        strict,
    )


def _tighten(rows: dict[Direction, Inequality], row: Inequality | bool) -> bool:
    """Add a row, keeping the tightest in each direction. False if the row cannot hold."""
    if isinstance(row, bool):
        return row
    if row.direction not in rows or row.is_tighter_than(rows[row.direction]):
        rows[row.direction] = row
    return True


class Cell(frozenset[Inequality]):
    """The points at which all of these inequalities hold."""

    def including(self, new: Iterable[Inequality | bool]) -> Cell | None:
        """The cell cut by more inequalities; None if one of them is plainly false."""
        rows = {row.direction: row for row in self}
        return Cell(rows.values()) if all(_tighten(rows, row) for row in new) else None

    def where(self, claims: Iterable[Claim]) -> Cell | None:
        return self.including(row for claim in claims for row in _rows_of(*claim))

    def is_empty(self, reals: frozenset[sympy.Symbol] = frozenset()) -> bool:
        """Is it provably empty, or flat in one of the real variables?"""
        return _projected(self, reals, None) is None

    def implies(self, row: Inequality | bool) -> bool:
        if isinstance(row, bool):
            return row
        outside = self.including([row.negated()])
        return outside is None or outside.is_empty()

    def extent(self, symbol: sympy.Expr) -> list[Inequality]:
        """The constant bounds that the cell puts on one symbol, or on one term."""
        return _projected(self, frozenset(), symbol) or []


def _rows_of(amount: sympy.Expr, relation: Relation) -> Iterator[Inequality | bool]:
    yield inequality(amount, relation == ">")
    if relation == "==":
        yield inequality(-amount, False)


def _known_signs(terms: Iterable[sympy.Expr]) -> Iterator[Inequality]:
    for term in terms:
        if isinstance(term, sympy.floor | sympy.ceiling):
            gap = (term - term.args[0]) * (1 if isinstance(term, sympy.ceiling) else -1)
            rows = inequality(gap, False), inequality(1 - gap, True)
            yield from (row for row in rows if isinstance(row, Inequality))
        if isinstance(term, sympy.erf | sympy.sin | sympy.cos):
            strict = isinstance(term, sympy.erf)
            yield from (Inequality(frozenset([(term, s)]), Fraction(1), strict) for s in (1, -1))
        # A root is used only where it is real.
        if term.is_nonnegative or (term.is_Pow and term.exp.is_integer is False):
            yield Inequality(frozenset([(term, 1)]), Fraction(0), bool(term.is_positive))
        elif term.is_nonpositive:
            yield Inequality(frozenset([(term, -1)]), Fraction(0), bool(term.is_negative))


def _whole(row: Inequality) -> Inequality:
    """Among whole numbers, k > 0 is k >= 1."""
    if not isinstance(row.constant, Fraction) or not all(t.is_integer for t, _ in row.direction):
        return row
    constant = ceil(row.constant) - 1 if row.strict else floor(row.constant)
    return Inequality(row.direction, Fraction(constant), False)


@lru_cache(maxsize=20_000)
def _projected(
    cell: Cell, reals: frozenset[sympy.Symbol], keep: sympy.Expr | None
) -> list[Inequality] | None:
    """What is left when every term but `keep` is eliminated; None if that is a contradiction."""
    pay(len(cell) * (60 + len(cell) // 2))
    rows: dict[Direction, Inequality] = {}
    terms = {term for row in cell for term, _ in row.direction}
    # A variable that sympy takes as positive has its bound at 0 in the cell, and may sit on it.
    signs = (row for row in _known_signs(terms) if row._replace(strict=False) not in cell)
    for row in [*cell, *signs]:
        flat = not row.strict and any(
            term in reals and row.slope(term) for term, _ in row.direction
        )
        _tighten(rows, row._replace(strict=True) if flat else _whole(row))
    while True:
        uses = Counter((term, c > 0) for direction in rows for term, c in direction if term != keep)
        if not uses:
            return list(rows.values())
        # A term that is bounded on one side only can always get out of the way.
        free = {term for term, side in uses if (term, not side) not in uses}
        if free:
            rows = {d: row for d, row in rows.items() if not any(t in free for t, _ in d)}
            continue
        term = min((t for t, _ in uses), key=lambda t: uses[t, True] * uses[t, False])
        if len(rows) + uses[term, True] * uses[term, False] > _MAX_ROWS:
            return []
        if not _eliminate(rows, term):
            return None


def _eliminate(rows: dict[Direction, Inequality], term: sympy.Expr) -> bool:
    sides: dict[bool, list[tuple[dict[sympy.Expr, int], Inequality]]] = {True: [], False: []}
    for direction in list(rows):
        coefficients = dict(direction)
        if term in coefficients:
            sides[coefficients[term] > 0].append((coefficients, rows.pop(direction)))
    for lower, first in sides[True]:
        for upper, second in sides[False]:
            a, b = -upper[term], lower[term]
            terms = {t: a * lower.get(t, 0) + b * upper.get(t, 0) for t in lower.keys() | upper}
            constant = a * first.constant + b * second.constant
            if not _tighten(rows, _primitive(terms, constant, first.strict or second.strict)):
                return False
    return True


def threshold(row: Inequality, symbol: sympy.Symbol) -> sympy.Expr:
    """The value of the symbol at which an inequality that is linear in it starts to hold."""
    others = [c * term for term, c in row.direction if term != symbol]
    rest = sympy.Add(expression(row.constant), *others) / -(row.slope(symbol) or 0)
    return rest if rest.is_Atom else sympy.expand_mul(rest)


def interval(cell: Cell, x: sympy.Symbol) -> tuple[sympy.Expr, sympy.Expr]:
    """Constants between which the cell keeps x, infinite if it proves none."""
    ends = {row.slope(x): threshold(row, x) for row in cell.extent(x)}
    return ends.get(1, -sympy.oo), ends.get(-1, sympy.oo)


def compared(left: sympy.Expr, sign: str, right: sympy.Expr) -> sympy.Basic:
    """The condition. sympy is slow to find that it cannot decide one on a bare private symbol."""
    is_open = left.is_Dummy and right.is_Rational and right > 0
    return sympy.Rel(left, right, sign, evaluate=not is_open)


def cell_of(conditions: Iterable[sympy.Basic]) -> Cell:
    """What the plain inequalities among the conditions say."""
    flat = (part for condition in conditions for part in sympy.And.make_args(condition))
    plain = (c for c in flat if c.is_Relational and c.rel_op in ("<", "<=", ">", ">="))
    return Cell().including(inequality(c.gts - c.lts, "=" not in c.rel_op) for c in plain) or Cell()


def narrowed_to(whole: Cell, parts: Collection[Cell]) -> Cell:
    """The cell with each inequality of its parts that all of them imply."""
    rows = {row for part in parts for row in part} - whole
    return whole.including(r for r in rows if all(part.implies(r) for part in parts)) or whole


def solved_equations(conditions: Iterable[sympy.Basic]) -> dict[sympy.Symbol, sympy.Expr]:
    """Values for some symbols, in terms of the others, that meet equations such as p + q = 1."""
    values: dict[sympy.Symbol, sympy.Expr] = {}
    for equation in (c for c in conditions if isinstance(c, sympy.Eq) and not c.has(sympy.floor)):
        if (amount := sympy.expand_mul((equation.lhs - equation.rhs).xreplace(values))) == 0:
            continue
        slopes = {x: amount.diff(x) for x in sympy.ordered(amount.free_symbols)}
        x = next((x for x, slope in slopes.items() if slope.is_Rational and slope != 0), None)
        if x is None:
            raise UnsupportedError(
                "the masses sum to 1 by an equation that cannot be solved: write one of them as 1 "
                "minus the others"
            )
        root = {x: sympy.expand_mul(x - amount / slopes[x])}
        values = {y: value.xreplace(root) for y, value in values.items()} | root
    return values


def without_floor(row: Inequality) -> Inequality | bool:
    """floor(y) >= 3 is y >= 3. Any other kind of row stays as it is."""
    (term, side), *others = row.direction
    if (
        others
        or not isinstance(term, sympy.floor | sympy.ceiling)
        or not isinstance(row.constant, Fraction)
    ):
        return row
    amount = side * term.args[0] + (ceil(row.constant) - 1 if row.strict else floor(row.constant))
    exact_side = isinstance(term, sympy.floor) == (side > 0)
    return inequality(amount, False) if exact_side else inequality(amount + 1, True)
