"""A question and its facts, restated so that one region of spaces describes them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any, TypeAlias

import sympy

from probkit.budget import spend
from probkit.display import shortened
from probkit.engine.operations import bracketed
from probkit.engine.unknowns.cases import Fact, fit_one_region, is_second_order
from probkit.engine.unknowns.covariances import covariance
from probkit.engine.unknowns.quantities import (
    Monomial,
    Quantity,
    Tail,
    direction_text,
    mean_of,
    quantities,
    sides_of,
)
from probkit.errors import UndefinedError, UnsupportedError
from probkit.numbers.algebra import cancelled
from probkit.numbers.notation import show
from probkit.symbolic.singularities import is_finite

Problem: TypeAlias = tuple[sympy.Expr, Sequence[Fact]]
Lemma: TypeAlias = Callable[[sympy.Expr, Sequence[Fact]], sympy.Expr]
"""The value that some facts give an amount. It raises if they give none, or contradict."""


def restated(amount: sympy.Expr, facts: Sequence[Fact], lemma: Lemma) -> Problem:
    for step in (_with_plain_cuts, _with_relevant_facts, _on_one_line, _in_parts):
        amount, facts = step(amount, facts, lemma)
    return amount, facts


def _within_events(*amounts: sympy.Expr) -> list[Quantity]:
    tails = (tail for quantity in quantities(*amounts) for tail in quantity.monomial.tails)
    return quantities(*[number for tail in tails for number in tail.numbers])


def _with_tails(
    amount: sympy.Expr, facts: Sequence[Fact], change: Callable[[Tail], Tail]
) -> Problem:
    new = {
        q: Quantity(q.kind, q.monomial._replace(tails=tuple(map(change, q.monomial.tails))))
        for q in quantities(*sides_of(amount, facts))
    }
    return amount.xreplace(new), [fact.replaced(new) for fact in facts]


def _with_plain_cuts(amount: sympy.Expr, facts: Sequence[Fact], lemma: Lemma) -> Problem:
    """With the value of each quantity within an event, as in X > E(X), put in."""
    plain = [fact for fact in facts if not _within_events(*fact)]
    values = {q: lemma(q, plain) for q in _within_events(*sides_of(amount, facts))}
    return with_values_in_events(amount, facts, values) if values else (amount, facts)


def with_values_in_events(
    amount: sympy.Expr, facts: Sequence[Fact], values: Mapping[Any, sympy.Expr]
) -> Problem:
    def changed(tail: Tail) -> Tail:
        if not all(map(is_finite, (new := tail.with_values(values)).numbers)):
            raise UndefinedError(f"by the facts, the event {tail} compares with no finite number")
        return new

    return _with_tails(amount, facts, changed)


def _unknowns(*amounts: sympy.Expr) -> set[str]:
    monomials = (quantity.monomial for quantity in quantities(*amounts))
    return {name for monomial in monomials for name in (*monomial.events, *monomial.variables)}


def apart_from(amount: sympy.Expr, facts: Sequence[Fact]) -> list[list[Fact]]:
    """The groups of facts that no chain of shared unknowns ties to the amount, or to each other.

    Each can hold in a space of its own, and the product of those spaces satisfies them all.
    """
    asked = _unknowns(amount)
    groups: list[tuple[set[str], set[Fact]]] = [(asked, set())] if asked else []
    for fact in facts:
        spend(100 + len(groups), "sorting the facts", "use fewer facts")
        names, members = _unknowns(*fact), {fact}
        for group in [group for group in groups if group[0] & names]:
            groups.remove(group)
            names, members = names | group[0], members | group[1]
        groups.append((names, members))
    apart = [members for names, members in groups if not names & asked] if len(groups) > 1 else []
    places = {fact: place for place, fact in enumerate(facts)}
    return [sorted(members, key=places.__getitem__) for members in apart]


def without(groups: Sequence[Sequence[Fact]], facts: Sequence[Fact]) -> list[Fact]:
    gone = set(chain.from_iterable(groups))
    return [fact for fact in facts if fact not in gone]


def _with_relevant_facts(amount: sympy.Expr, facts: Sequence[Fact], lemma: Lemma) -> Problem:
    """The others are only checked."""
    for group in (apart := apart_from(amount, facts)):
        lemma(sympy.S.Zero, group)
    return amount, without(apart, facts)


def _on_one_line(amount: sympy.Expr, facts: Sequence[Fact], lemma: Lemma) -> Problem:
    """Events about one sum of variables, as events about a single one, in units without symbols.

    Nothing is lost: any law with the sum's mean and variance extends to all the variables.
    """
    moments = [fact for fact in facts if all(map(is_second_order, quantities(*fact)))]
    others = [fact for fact in facts if fact not in moments]
    chances = quantities(*sides_of(amount, others))
    tails = [tail for quantity in chances for tail in quantity.monomial.tails]
    sums, sides = {tail.direction for tail in tails}, sides_of(amount, facts)
    is_needed = not fit_one_region(sides)
    if len(sums) != 1 or any(quantity.monomial.factors for quantity in chances):
        return amount, facts
    if not is_needed and not any(tail.cut.free_symbols for tail in tails):
        return amount, facts
    terms, has_spread = sums.pop(), any(q.kind == "covariance" for q in quantities(*sides))
    try:
        mean = lemma(sympy.Add(*[c * mean_of(Monomial(factors=(x,))) for x, c in terms]), moments)
        spread = sympy.Add(*[b * c * covariance(x, y) for x, b in terms for y, c in terms])
        variance = lemma(spread, moments) if has_spread else None
    except UnsupportedError:
        if is_needed:
            raise
        return amount, facts
    name, shift, scale = _units(direction_text(terms), mean, variance, tails)
    found = [Fact(mean_of(Monomial(factors=(name,))), cancelled((mean - shift) / scale))]
    if variance is not None:
        found.append(Fact(covariance(name, name), cancelled(variance / scale**2)))

    def moved(tail: Tail) -> Tail:
        return Tail(((name, sympy.S.One),), cancelled((tail.cut - shift) / scale), tail.closed)

    amount, rest = _with_tails(amount, others, moved)
    return amount, [*found, *rest]


def _units(
    name: str, mean: sympy.Expr, variance: sympy.Expr | None, tails: Sequence[Tail]
) -> tuple[str, sympy.Expr, sympy.Expr]:
    """The variable's name, origin and unit: standard ones, if they rid the cuts of symbols."""
    shift, scale = (sympy.S.Zero, mean) if variance is None else (mean, sympy.sqrt(variance))
    if scale.is_positive and any(tail.cut.free_symbols for tail in tails):
        centred = name if shift == 0 else f"{name} - {bracketed(show(shift))}"
        if not any(cancelled((tail.cut - shift) / scale).free_symbols for tail in tails):
            return f"{bracketed(centred)} / {bracketed(show(scale))}", shift, scale
    return name, sympy.S.Zero, sympy.S.One


def _in_parts(amount: sympy.Expr, facts: Sequence[Fact], lemma: Lemma) -> Problem:
    """If the unknowns cannot be reasoned about together, each quantity may be found by itself."""
    own = quantities(amount)
    if len(own) < 2 or fit_one_region(sides_of(amount, facts)):
        return amount, facts
    value = amount.xreplace({quantity: lemma(quantity, facts) for quantity in own})
    if not is_finite(value):
        raise divides_by_zero(amount)
    return value, []


def divides_by_zero(amount: sympy.Expr) -> UndefinedError:
    return UndefinedError(
        f"by the facts, {shortened(show(amount), 100)} divides by 0: a condition has probability "
        "0, or a variable does not vary"
    )
