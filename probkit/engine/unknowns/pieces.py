"""The outcomes, cut up by some events and by the tails of one variable."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, islice, pairwise, product
from typing import Any, NamedTuple

import sympy

from probkit.budget import spend
from probkit.engine.unknowns.line import (
    ascending,
    between,
    bits_of,
    order,
    real_roots,
    root_intervals,
    sign_of,
)
from probkit.engine.unknowns.quantities import ONE, Monomial, linear_form
from probkit.numbers.algebra import cancelled, expanded
from probkit.numbers.notation import show

_X = sympy.Dummy("x", real=True)


class Polynomial(tuple[sympy.Expr, ...]):
    """Coefficients, the constant first, with no zeros at the end."""

    def __new__(cls, coefficients: Iterable[sympy.Expr]) -> Polynomial:
        found = [c if c.is_Rational else expanded(c) for c in coefficients]
        while found and (found[-1] == 0 or (found[-1].is_number and not sign_of(found[-1]))):
            found.pop()
        return super().__new__(cls, found)

    def at(self, x: sympy.Expr) -> sympy.Expr:
        if len(self) < 2:
            return self.coefficient(0)
        terms = [(c, n) for n, c in enumerate(self) if c]
        words = len(self) * bits_of(x) // 1000
        spend(len(terms) * (20 + words**2), "the moment problem", "use lower moments")
        value = sympy.Add(*[c * x**n for c, n in terms])
        return value if value.is_Rational else expanded(value)

    def coefficient(self, n: int) -> sympy.Expr:
        return self[n] if n < len(self) else sympy.S.Zero

    def slope(self) -> Polynomial:
        return Polynomial([n * c for n, c in enumerate(self)][1:])

    def roots(self) -> list[sympy.Expr]:
        return real_roots(self.at(_X), _X) if len(self) > 1 else []

    def easy_roots(self, suspects: Iterable[sympy.Expr]) -> list[sympy.Expr]:
        """Roots that bring in no new square root. A suspect that is a root leads to the other."""
        if len(self) == 2:
            return [expanded(cancelled(-self[0] / self[1]))]
        if all(c.is_Rational for c in self):
            return list(sympy.Poly(self[::-1], _X).ground_roots()) if self else []
        known = (x for x in suspects if len(self) == 3 and not x.is_infinite and self.at(x) == 0)
        return [expanded(cancelled(-self[1] / self[2] - x)) for x in islice(known, 1)]

    def trial_points(self) -> list[sympy.Expr]:
        """Points of which one lies in each stretch where the polynomial is negative."""
        if len(self) == 3 and sign_of(self[2]) > 0:
            return [expanded(-self[1] / (2 * self[2]))]
        exact = len(self) < 3 or not all(c.is_Rational for c in self)
        roots = [(root, root) for root in self.roots()] if exact else root_intervals(self)
        ends = [-sympy.oo, *chain.from_iterable(roots), sympy.oo]
        return list(map(between, ends[::2], ends[1::2]))


def combined(scales: Iterable[sympy.Expr], parts: Iterable[Polynomial]) -> Polynomial:
    pairs = [(scale, part) for scale, part in zip(scales, parts, strict=True) if part and scale]
    length = max((len(part) for _, part in pairs), default=0)
    return Polynomial(sympy.Add(*[s * p.coefficient(n) for s, p in pairs]) for n in range(length))


def _roundings(x: sympy.Expr) -> Iterator[sympy.Expr]:
    """Ever closer to x, and at last x. Short numbers keep the next round's arithmetic short."""
    if not x.free_symbols:
        close = x if x.is_Rational else sympy.Rational(x.evalf(40))
        yield from (close.limit_denominator(4**n) for n in range(30))
    yield x


class Piece(NamedTuple):
    """Where just these events happen, and the variable is at a point or in an open interval."""

    events: frozenset[str]
    low: sympy.Expr
    high: sympy.Expr

    @property
    def is_point(self) -> bool:
        return bool(self.low == self.high)

    def surrounds(self, x: sympy.Expr) -> bool:
        return order(self.low, x) < 0 and order(x, self.high) < 0

    def inner_points(self, count: int) -> list[sympy.Expr]:
        if self.is_point:
            return [self.low]
        points = [between(self.low, self.high)]
        while len(points) < count:
            side = len(points) % 2
            points.insert(
                side * len(points), between(*[(self.low, points[0]), (points[-1], self.high)][side])
            )
        return points

    def has(self, monomial: Monomial) -> bool:
        """Do the monomial's events happen here?"""
        least = -1 if self.is_point else 0
        return self.events.issuperset(monomial.events) and all(
            order(self.low, tail.cut) >= -least * (not tail.closed) for tail in monomial.tails
        )

    def polynomial(self, terms: Terms) -> Polynomial:
        """The function of the variable here, whose mean is a linear form."""
        powers = [(len(m.factors), c) for m, c in terms if self.has(m)]
        length = max((n + 1 for n, _ in powers), default=0)
        found = Polynomial(sympy.Add(*[c for n, c in powers if n == i]) for i in range(length))
        return Polynomial([found.at(self.low)]) if self.is_point and length > 1 else found

    def dips(self, polynomial: Polynomial) -> list[sympy.Expr]:
        """Points inside at which a polynomial is negative, if it is not so at a finite end."""
        if self.is_point or len(polynomial) < 2:
            return []
        trials = [*polynomial.trial_points(), between(self.low, self.high)]

        def is_dip(x: sympy.Expr) -> bool:
            return self.surrounds(x) and sign_of(polynomial.at(x)) < 0

        return [next(filter(is_dip, _roundings(x))) for x in trials if is_dip(x)]

    def keeps_nonnegative(self, polynomial: Polynomial) -> bool:
        ends = (end for end in (self.low, self.high) if end.is_finite is not False)
        return (
            all(sign_of(polynomial.at(x)) >= 0 for x in ends)
            and not self.dips(polynomial)
            and (len(polynomial) > 1 or sign_of(polynomial.coefficient(0)) >= 0)
        )

    def zeros(self, polynomial: Polynomial) -> list[Piece]:
        """The parts of the piece on which a polynomial is 0."""
        if not polynomial:
            return [self]
        inside = [] if self.is_point else filter(self.surrounds, polynomial.roots())
        return [Piece(self.events, x, x) for x in inside]


Terms = Sequence[tuple[Monomial, sympy.Expr]]


def terms_of(amount: sympy.Expr) -> Terms:
    """A linear form in the means of monomials, as those monomials and their coefficients."""
    form: Any = linear_form(amount)
    return [(ONE if key == 1 else key.monomial, c) for key, c in form.items()]


class Partition(NamedTuple):
    events: tuple[str, ...]
    variable: str | None
    pieces: tuple[Piece, ...]
    """Those that may have a probability above 0."""

    @classmethod
    def of(cls, monomials: Sequence[Monomial]) -> Partition:
        events = tuple(sorted({event for monomial in monomials for event in monomial.events}))
        variable = next((name for monomial in monomials for name in monomial.variables), None)
        cuts = ascending(tail.cut for monomial in monomials for tail in monomial.tails)
        ends = [-sympy.oo, *[cut for cut in cuts for _ in range(2)], sympy.oo]
        spans = list(pairwise(ends)) if variable else [(sympy.S.Zero, sympy.S.Zero)]
        spend(200 * len(spans) * 2 ** len(events), "listing the cases", "use fewer unknown events")
        choices = product((True, False), repeat=len(events))
        atoms = (frozenset(compress(events, choice)) for choice in choices)
        return cls(events, variable, tuple(Piece(a, *span) for a in atoms for span in spans))

    def events_text(self, piece: Piece) -> list[str]:
        return [name if name in piece.events else f"not {name}" for name in self.events]

    def text(self, piece: Piece) -> str:
        x, low, high = self.variable, show(piece.low), show(piece.high)
        if x is None or (piece.low.is_infinite and piece.high.is_infinite):
            where = []
        elif piece.is_point:
            where = [f"{x} = {low}"]
        elif piece.low.is_infinite or piece.high.is_infinite:
            where = [f"{x} < {high}" if piece.low.is_infinite else f"{x} > {low}"]
        else:
            where = [f"{low} < {x} < {high}"]
        return ", ".join(self.events_text(piece) + where)
