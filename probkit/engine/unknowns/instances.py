"""Values of the user's own symbols at which some probability space satisfies the facts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import sympy

from probkit.engine.unknowns.cases import Case, Fact, cases_of
from probkit.engine.unknowns.parameters import isolated, trial_values
from probkit.engine.unknowns.quantities import Quantity, quantities, sides_of
from probkit.engine.unknowns.restatement import apart_from, with_values_in_events, without
from probkit.errors import UndefinedError, UnsupportedError
from probkit.numbers.large import substituted
from probkit.symbolic.singularities import is_finite


class Instance(NamedTuple):
    """The question and the facts, with the values put in."""

    values: dict[sympy.Symbol, sympy.Expr]
    amount: sympy.Expr
    facts: Sequence[Fact]

    def __str__(self) -> str:
        return " and ".join(f"{x} = {value}" for x, value in self.values.items())


def parameters_in(fact: Fact) -> list[sympy.Symbol]:
    cuts = (n for q in quantities(*fact) for tail in q.monomial.tails for n in tail.numbers)
    symbols = sympy.Tuple(*fact, *cuts).free_symbols
    return list(sympy.ordered(x for x in symbols if not isinstance(x, Quantity)))


def tied_by_symbols(amount: sympy.Expr, facts: Sequence[Fact]) -> list[Fact]:
    """The facts that are apart from the amount, but limit a symbol that other facts have too."""
    apart = apart_from(amount, facts)
    symbols = [
        {x for f in own for x in parameters_in(f)} for own in (*apart, without(apart, facts))
    ]
    uses = Counter(chain.from_iterable(symbols))
    pairs = zip(apart, symbols, strict=False)
    return [fact for group, own in pairs if any(uses[x] > 1 for x in own) for fact in group]


def _by_group(amount: sympy.Expr, facts: Sequence[Fact]) -> Iterator[list[Case]]:
    apart = apart_from(amount, facts)
    yield cases_of(without(apart, facts), amount)
    yield from (cases_of(group, sympy.S.Zero) for group in apart)


def never_hold(facts: Sequence[Fact]) -> bool:
    """Do they contradict each other once each symbol is written as the amount that it is?"""
    for x in dict.fromkeys(x for fact in facts for x in parameters_in(fact)):
        values = (isolated(fact.amount - fact.value, sympy.S.Zero, x) for fact in facts)
        if (value := next((value for value in values if value is not None), None)) is not None:
            facts = [fact.replaced({x: value}) for fact in facts]
    with suppress(UnsupportedError):
        return not all(_by_group(sympy.S.Zero, facts))
    return False


def instances(amount: sympy.Expr, facts: Sequence[Fact]) -> Iterator[Instance]:
    """One symbol is tried after another, and each fact is checked once it has only numbers."""
    plain = [fact for fact in facts if not parameters_in(fact)]
    if len(plain) == len(facts):
        if all(any(any(c.examples()) for c in cases) for cases in _by_group(amount, facts)):
            yield Instance({}, amount, facts)
    elif all(_by_group(sympy.S.Zero, plain)):
        first = min((f for f in facts if f not in plain), key=lambda f: len(parameters_in(f)))
        x = parameters_in(first)[0]
        for at in ({x: value} for value in trial_values(first, x)):
            with suppress(UndefinedError, UnsupportedError):
                asked, known = with_values_in_events(amount, facts, at)
                asked = substituted(asked, at)
                known = [Fact(*(substituted(side, at) for side in fact)) for fact in known]
                if is_finite(sympy.Tuple(*sides_of(asked, known))):
                    yield from (i._replace(values=at | i.values) for i in instances(asked, known))
