"""The symbols P(A, B), E(X | A) and Cov(X, Y), in which every answer about unknowns is written.

No equation ties them together, so two rational functions of them are equal in every probability
space only if they are the same function.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from math import prod
from random import Random
from typing import Any, Literal, NamedTuple, TypeAlias

import sympy

from probkit.display import latex_text
from probkit.engine.operations import Linear, bracketed
from probkit.errors import UnsupportedError
from probkit.numbers.conversion import as_outcome
from probkit.numbers.notation import latex, show

Direction: TypeAlias = tuple[tuple[str, sympy.Expr], ...]
"""A sum of variables, as their names and coefficients. The first coefficient is 1."""

_OUTCOMES = 24


class Tail(NamedTuple):
    """The event that a sum of variables is above the cut or, if `closed`, at it too."""

    direction: Direction
    cut: sympy.Expr
    closed: bool

    @property
    def variables(self) -> set[str]:
        return {name for name, _ in self.direction}

    @property
    def numbers(self) -> list[sympy.Expr]:
        return [self.cut, *[scale for _, scale in self.direction]]

    def with_values(self, values: Mapping[Any, sympy.Expr]) -> Tail:
        direction = tuple((name, scale.xreplace(values)) for name, scale in self.direction)
        return Tail(direction, self.cut.xreplace(values), self.closed)

    def __str__(self) -> str:
        return f"{direction_text(self.direction)} {'>=' if self.closed else '>'} {show(self.cut)}"


def direction_text(direction: Direction) -> str:
    names, scales = zip(*direction, strict=True)
    return Linear(list(map(as_outcome, scales))).text(*names)


class Monomial(NamedTuple):
    """A product of indicators and variables. Each part is sorted, and a variable may repeat."""

    events: tuple[str, ...] = ()
    tails: tuple[Tail, ...] = ()
    factors: tuple[str, ...] = ()

    @property
    def indicator(self) -> Monomial:
        return self._replace(factors=())

    @property
    def variables(self) -> set[str]:
        return set(self.factors).union(*[tail.variables for tail in self.tails])

    def condition_text(self) -> str:
        return ", ".join([*self.events, *map(str, self.tails)])

    def product_text(self) -> str:
        if len(self.factors) == 1 and self.indicator == ONE:
            return self.factors[0]
        powers = Counter(map(bracketed, self.factors)).items()
        return "*".join(name if n == 1 else f"{name}**{n}" for name, n in powers)

    def __str__(self) -> str:
        condition = self.condition_text()
        return "*".join(filter(None, [self.product_text(), condition and f"[{condition}]"])) or "1"


ONE = Monomial()
Kind: TypeAlias = Literal["mean", "conditional", "covariance"]


def _name(kind: Kind, monomial: Monomial) -> str:
    condition, factors = monomial.condition_text(), monomial.factors
    given = condition and f" | {condition}"
    if kind == "covariance":
        first, second = factors
        return f"Var({first}{given})" if first == second else f"Cov({first}, {second}{given})"
    if kind == "conditional":
        return f"E({monomial.product_text()}{given})"
    return f"E({monomial})" if factors else f"P({condition})"


class Quantity(sympy.Symbol):  # type: ignore[misc]  # sympy has no types
    """The mean of a monomial or, given its events, the mean or covariance of its factors."""

    __slots__ = ("_content", "kind", "monomial", "rank")
    kind: Kind
    monomial: Monomial
    rank: tuple[int, int, int, str]
    """The simplest come first, as in a book: P(A) + P(B) - P(A, B)."""
    _content: tuple[Any, ...]

    def __new__(cls, kind: Kind, monomial: Monomial) -> Quantity:
        square = all(n % 2 == 0 for n in Counter(monomial.factors).values())
        facts = {"nonnegative": True} if square else {"real": True}
        made: Quantity = sympy.Symbol.__xnew__(cls, _name(kind, monomial), **facts)
        made.kind, made.monomial, (events, tails, factors) = kind, monomial, monomial
        made.rank = len(factors), len(set(factors)), len(events) + len(tails), made.name
        # Two tails may print alike and differ.
        numbers = [number for tail in tails for number in tail.numbers]
        made._content = (made.name, ",".join(sorted(monomial.variables)), *numbers)
        return made

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.kind, self.monomial), {}

    def _hashable_content(self) -> tuple[Any, ...]:
        return self._content

    def sort_key(self, order: object = None) -> tuple[Any, ...]:
        place = "~{:04}{:04}{:04}{}".format(*self.rank)
        return sympy.Symbol.class_key(), (1, (place,)), sympy.S.One.sort_key(), sympy.S.One

    def _latex(self, printer: object) -> str:
        return typeset(self.name)

    def standing_for(self, value: sympy.Expr | str) -> Quantity:
        """A symbol that reads as the value or the text, and keeps this one's place in a sum."""
        return _Placeholder(self.kind, self.monomial, value)

    @property
    def has_aliases(self) -> bool:
        """May another symbol be the same quantity, as P(X > 2 log 2) is P(X > log 4)?"""
        numbers = (number for tail in self.monomial.tails for number in tail.numbers)
        return not all(number.is_Rational or number.is_Symbol for number in numbers)

    def example(self, seed: int) -> sympy.Expr:
        """Its value in one small probability space, which depends on the seed alone."""

        def values(name: str, choices: range) -> list[int]:
            return Random(f"{name} {seed}").choices(choices, k=_OUTCOMES)

        def mean(monomial: Monomial) -> sympy.Expr:
            if any(number.free_symbols for tail in monomial.tails for number in tail.numbers):
                raise UnsupportedError(f"{self} has no value until its symbols have")
            table = {name: values(name, range(-9, 10)) for name in monomial.variables}
            columns = [values(f"[{name}]", range(2)) for name in monomial.events]
            columns += [table[name] for name in monomial.factors]
            for direction, cut, closed in monomial.tails:
                sums = (sum(c * table[x][i] for x, c in direction) for i in range(_OUTCOMES))
                columns.append([int(bool(s >= cut if closed else s > cut)) for s in sums])
            return sympy.Rational(sum(map(prod, zip(*columns, strict=True))), _OUTCOMES)

        raw = in_means(self)
        return raw.xreplace({q: mean(q.monomial) for q in quantities(raw)})


class _Placeholder(Quantity):
    __slots__ = ("value",)
    value: sympy.Expr | str

    def __new__(cls, kind: Kind, monomial: Monomial, value: sympy.Expr | str) -> _Placeholder:
        made: Any = super().__new__(cls, kind, monomial)
        made.value = value
        return made  # type: ignore[no-any-return]  # sympy makes it of this class

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.kind, self.monomial, self.value), {}

    def _hashable_content(self) -> tuple[Any, ...]:
        return (*super()._hashable_content(), str(self.value))

    @property
    def _is_bare(self) -> bool:
        return isinstance(self.value, str) or bool(
            self.value.is_Symbol or (self.value.is_Integer and self.value >= 0)
        )

    def _sympystr(self, printer: object) -> str:
        return show(self.value) if self._is_bare else f"({show(self.value)})"

    def _latex(self, printer: object) -> str:
        if isinstance(self.value, str):
            return _typeset_text(self.value)
        return latex(self.value) if self._is_bare else rf"\left({latex(self.value)}\right)"


def without_placeholders(amount: sympy.Expr) -> sympy.Expr:
    return amount.xreplace({symbol: symbol.value for symbol in amount.atoms(_Placeholder)})


def typeset(name: str) -> str:
    """A name such as P(A, X >= 3) as LaTeX. What the user wrote in it stays text."""
    head, _, rest = name.partition("(")
    body = _typeset_text(rest[:-1])
    return (head if len(head) == 1 else rf"\operatorname{{{head}}}") + f"({body})"


def _typeset_text(text: str) -> str:
    """Single letters, digits and signs as mathematics, and all else as literal text."""
    signs = {">=": r" \ge ", "|": r" \mid ", "*": r"\,", "×": r"\times "}

    def token(match: re.Match[str]) -> str:
        if match[1]:
            return f"^{{{match[1]}}}"
        plain = re.fullmatch(r"[A-Za-z]|[-+0-9 ,>/()\[\]]+", match[0])
        return signs.get(match[0]) or (match[0] if plain else latex_text(match[0]))

    return re.sub(r"\*\*([0-9]+)|>=|\w+|.", token, text, flags=re.DOTALL)


def quantities(*amounts: sympy.Expr) -> list[Quantity]:
    """Those in the amounts, the simplest first."""
    found = {s for amount in amounts for s in amount.free_symbols if isinstance(s, Quantity)}
    return sorted(found, key=lambda quantity: quantity.rank)


def sides_of(asked: sympy.Expr, facts: Iterable[Iterable[sympy.Expr]]) -> list[sympy.Expr]:
    """The amount that is asked for, and both sides of each fact."""
    return [asked, *chain.from_iterable(facts)]


def has_parameters(amount: sympy.Expr) -> bool:
    """Does it hold symbols of the user's own?"""
    return not all(isinstance(symbol, Quantity) for symbol in amount.free_symbols)


def mean_of(monomial: Monomial) -> sympy.Expr:
    return sympy.S.One if monomial == ONE else Quantity("mean", monomial)


def as_in_a_book(monomial: Monomial) -> sympy.Expr:
    """The mean of a monomial, by probabilities, conditional means and covariances."""

    def given(*factors: str) -> sympy.Expr:
        kind: Kind = "mean" if monomial.indicator == ONE else "conditional"
        return Quantity(kind, monomial._replace(factors=factors)) if factors else sympy.S.One

    chance = mean_of(monomial.indicator)
    if len(monomial.factors) != 2:
        return chance * given(*monomial.factors)
    return chance * Quantity("covariance", monomial) + chance * prod(map(given, monomial.factors))


def guarded(value: sympy.Expr, chance: sympy.Expr) -> sympy.Expr:
    """A mean given an event. Unless it divides by the event's chance, it says that is not 0."""
    divides = any(p.exp.is_negative and p.has(Quantity) for p in in_means(value).atoms(sympy.Pow))
    return value if divides else sympy.Piecewise((value, sympy.Ne(chance, 0)))


def guards_in(amount: sympy.Basic) -> dict[sympy.Piecewise, sympy.Expr]:
    """Each guarded part, with what must not be 0."""
    firsts = ((part, part.args[0].cond) for part in amount.atoms(sympy.Piecewise))
    own = ((p, c) for p, c in firsts if len(p.args) == 1 and isinstance(c, sympy.Ne))
    return {part: where.lhs - where.rhs for part, where in own if where.has(Quantity)}


def in_means(amount: sympy.Expr) -> sympy.Expr:
    """The amount in means of monomials alone, which are linear in the probabilities of outcomes."""

    def rewritten(quantity: Quantity) -> sympy.Expr:
        monomial = quantity.monomial
        chance = mean_of(monomial.indicator)
        if quantity.kind == "conditional":
            return mean_of(monomial) / chance
        means = (mean_of(monomial._replace(factors=(x,))) for x in monomial.factors)
        return mean_of(monomial) / chance - prod(means) / chance**2

    amount = amount.xreplace({part: part.args[0].expr for part in guards_in(amount)})
    return amount.xreplace({q: rewritten(q) for q in quantities(amount) if q.kind != "mean"})


Form: TypeAlias = Mapping[Monomial, sympy.Expr]
"""A variable, as the coefficient of each monomial."""


def linear_form(amount: sympy.Expr) -> dict[Any, sympy.Expr] | None:
    """The coefficient of each quantity, and of 1, in a sum of products, if it is linear in them."""
    form: dict[Any, sympy.Expr] = {}
    for term in sympy.Add.make_args(amount):
        factors = sympy.Mul.make_args(term)
        own = [f for f in factors if not f.is_Number and f.has(Quantity)]
        if len(own) > 1 or (own and not isinstance(own[0], Quantity)):
            return None
        key = own[0] if own else sympy.S.One
        form[key] = form.get(key, 0) + sympy.Mul(*[f for f in factors if f not in own])
    return form
