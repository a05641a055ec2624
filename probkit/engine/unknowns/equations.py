"""Stated facts as equations, solved for one quantity after another, with a record of each step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import chain
from math import comb
from typing import NamedTuple, Self

import sympy

from probkit.budget import spend
from probkit.engine.unknowns.line import real_roots
from probkit.engine.unknowns.quantities import Quantity, linear_form, quantities
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import cancelled, expanded, factored, size
from probkit.numbers.comparison import provably_zero, sign
from probkit.numbers.notation import show

_MAX_TO_ELIMINATE = 5


class ContradictionError(Exception):
    """No probability space satisfies the equations."""


class Equation(NamedTuple):
    """amount = 0."""

    amount: sympy.Expr
    fact: int | None = None
    """The place of the stated fact that it is, if it is one."""


class Solved(NamedTuple):
    """An equation, solved for one quantity once the earlier values were put in."""

    equation: Equation
    quantity: Quantity
    value: sympy.Expr


def as_quotient(amount: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    """The top and the bottom, multiplied out. Only quantities are taken to the bottom."""
    if any(p.exp.is_negative and p.base.has(Quantity) for p in amount.atoms(sympy.Pow)):
        top, bottom = sympy.fraction(cancelled(amount))
        return multiplied_out(top), multiplied_out(bottom)
    return multiplied_out(amount), sympy.S.One


def multiplied_out(amount: sympy.Expr) -> sympy.Expr:
    return expanded(amount) if linear_form(amount) is None else amount


def is_zero(amount: sympy.Expr) -> bool:
    return provably_zero(amount) if amount.free_symbols else sign(amount) == 0


class System:
    """Equations in quantities. The linear ones are solved, and the others wait for values."""

    def __init__(self, equations: Iterable[Equation], nonzero: Iterable[sympy.Expr]) -> None:
        self.pending = sorted(equations, key=lambda equation: len(equation.amount.free_symbols))
        self.nonzero = tuple(nonzero)
        self.values: dict[Quantity, sympy.Expr] = {}
        self.rows: list[Equation] = []
        """Linear equations that imply all those that are solved, as near as may be to the facts."""
        self.record: list[Solved] = []
        self.divisors: list[sympy.Expr] = []
        """Formulas in the user's symbols that were divided by, and may be 0."""
        self._settle(linear=True)

    def reduced(self, amount: sympy.Expr) -> sympy.Expr:
        """The amount with all that is known put in, and multiplied out."""
        spend(300 + 40 * size(amount), "solving the facts", "use fewer unknowns or facts")
        top = as_quotient(amount.xreplace(self.values))[0]
        if (form := linear_form(top)) is None or all(c.is_Rational for c in form.values()):
            return top
        return sympy.Add(*[key * cancelled(c) for key, c in form.items() if not is_zero(c)])

    def given(self, amounts: Iterable[sympy.Expr], as_rows: bool = True) -> Self:
        """The system in which these amounts are 0 too."""
        new = self._copy()
        for amount in amounts:
            new._take(Equation(amount), linear=True, as_row=as_rows)
        new._settle(linear=True)
        return new

    def substituted(self) -> Self:
        """The system with every equation solved that is linear in some one quantity."""
        new = self._copy()
        new._settle(linear=False)
        return new

    def closure(self) -> Self:
        """The system that lets denominators be 0."""
        new = self._copy()
        new.nonzero = ()
        return new

    def _copy(self) -> Self:
        new = copy(self)
        new.__dict__.update({name: copy(part) for name, part in self.__dict__.items()})
        return new

    def _settle(self, linear: bool) -> None:
        before = None
        while before != (before := len(self.values)):
            self.pending = [e for e in self.pending if not self._take(e, linear)]
        if any(is_zero(self.reduced(amount)) for amount in self.nonzero):
            raise ContradictionError

    def _take(self, equation: Equation, linear: bool, as_row: bool = True) -> bool:
        """Solve the equation if that can be done. Is nothing left of it?"""
        amount = without_root(self.reduced(equation.amount))
        if not amount.has(Quantity):
            return _holds(amount)
        if (form := linear_form(amount)) is None:
            form = {} if linear else _lone_terms(amount)
        elif as_row:
            stated = linear_form(equation.amount) is not None
            self.rows.append(equation if stated else equation._replace(amount=amount))
        choices = [q for q in quantities(amount)[::-1] if q in form]
        if not choices:
            return False
        quantity = min(choices, key=lambda q: not form[q].is_nonzero)
        if not (scale := form[quantity]).is_nonzero:
            self.divisors.append(scale)
        value = multiplied_out(-amount.xreplace({quantity: 0}) / scale)
        self.record.append(Solved(equation, quantity, value))
        for other, old in self.values.items():
            if old.has(quantity):
                spend(40 * (size(old) + size(value)), "solving the facts", "use fewer unknowns")
                self.values[other] = multiplied_out(old.xreplace({quantity: value}))
        self.values[quantity] = value
        return True

    def alternatives(self) -> list[sympy.Expr] | None:
        """Linear amounts of which one is 0, by the pending equations; None if none are found."""
        return alternatives([self.reduced(equation.amount) for equation in self.pending])


def _holds(amount: sympy.Expr) -> bool:
    if amount.has(sympy.nan, sympy.zoo) and not amount.has(sympy.Piecewise):
        raise ContradictionError
    if is_zero(amount):
        return True
    if amount.free_symbols and not sign(factored(amount)):
        raise UnsupportedError(
            f"the facts hold only if {show(factored(amount))} = 0: put that in for one of its "
            "symbols, or state one quantity by another, as in {P(B): 2 * P(A)}"
        )
    raise ContradictionError


def _roots_in(amount: sympy.Expr) -> list[sympy.Expr]:
    """What is under a square root, among the parts that hold quantities."""
    powers = (p for p in amount.atoms(sympy.Pow) if p.exp.is_Rational and p.exp.q == 2)
    return list(sympy.ordered({p.base for p in powers if p.base.has(Quantity)}))


def without_root(amount: sympy.Expr) -> sympy.Expr:
    """a sqrt(R) + b = 0 as R - (b/a)² = 0."""
    if len(bases := _roots_in(amount)) != 1:
        return amount
    constant, rest = amount.as_independent(Quantity, as_Add=True)
    scale, root = rest.as_independent(Quantity, as_Add=False)
    if root != sympy.sqrt(bases[0]) or not scale.is_nonzero:
        return amount
    if sign(value := -constant / scale) == -1:
        raise ContradictionError
    return multiplied_out(bases[0] - value**2)


def _lone_terms(amount: sympy.Expr) -> dict[Quantity, sympy.Expr]:
    """The coefficients of the quantities that occur only as terms by themselves."""
    terms = [(term, linear_form(term)) for term in sympy.Add.make_args(amount)]
    others = quantities(*[term for term, form in terms if form is None])
    form = linear_form(sympy.Add(*[term for term, form in terms if form is not None])) or {}
    return {quantity: scale for quantity, scale in form.items() if quantity not in others}


def alternatives(amounts: Sequence[sympy.Expr]) -> list[sympy.Expr] | None:
    """Linear amounts, of which one is 0 wherever all these are."""
    found = (f for f in map(_linear_factors, chain(amounts, _eliminated(amounts))) if f is not None)
    return next(found, None)


def _linear_factors(amount: sympy.Expr) -> list[sympy.Expr] | None:
    if not amount.is_polynomial(*quantities(amount) or [sympy.Dummy()]):
        return None
    found = []
    for factor in sympy.Mul.make_args(factored(amount)):
        base = multiplied_out(factor.as_base_exp()[0])
        if not (own := quantities(base)):
            if not factor.is_nonzero:
                return None
        elif linear_form(base) is not None:
            found.append(base)
        elif len(own) > 1:
            return None
        else:
            found += [own[0] - root for root in real_roots(base, own[0])]
    return found


def _eliminated(amounts: Sequence[sympy.Expr]) -> Iterator[sympy.Expr]:
    """Polynomials in fewer quantities that are 0 wherever the amounts are: a Gröbner basis."""
    roots = {base: sympy.Dummy() for amount in amounts for base in _roots_in(amount)}
    named = {
        p: roots[p.base] ** p.exp.p
        for amount in amounts
        for p in amount.atoms(sympy.Pow)
        if p.base in roots and p.exp.is_Rational and p.exp.q == 2
    }
    polynomials = [a.xreplace(named) for a in amounts] + [r**2 - b for b, r in roots.items()]
    unknowns = [*roots.values(), *quantities(*amounts)[::-1]]
    if len(polynomials) < 2 or len(unknowns) > _MAX_TO_ELIMINATE:
        return
    if any(p.free_symbols - set(unknowns) or not p.is_polynomial(*unknowns) for p in polynomials):
        return
    parts = [sympy.Poly(polynomial, *unknowns) for polynomial in polynomials]
    if not all(part.domain.is_ZZ or part.domain.is_QQ for part in parts):
        return
    degrees = sorted(part.total_degree() for part in parts)[-len(unknowns) :]
    work = comb(sum(degrees) + len(unknowns), len(unknowns)) * sympy.prod(degrees) ** 2
    spend(10 * work, "solving the facts that are not linear", "state more of the probabilities")
    basis = sympy.groebner(polynomials, *unknowns, order="lex").exprs
    yield from (p for p in basis[::-1] if not p.has(*roots.values()))
