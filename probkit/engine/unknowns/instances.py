"""Values of the user's own symbols at which some probability space satisfies the facts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import sympy

from probkit.engine.unknowns.cases import Fact, cases_of
from probkit.engine.unknowns.parameters import trial_values
from probkit.engine.unknowns.quantities import Quantity, quantities, sides_of
from probkit.engine.unknowns.restatement import with_values_in_events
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


def instances(amount: sympy.Expr, facts: Sequence[Fact]) -> Iterator[Instance]:
    """One symbol is tried after another, and each fact is checked once it has only numbers."""
    plain = [fact for fact in facts if not parameters_in(fact)]
    if len(plain) == len(facts):
        examples = (e for case in cases_of(facts, amount) for e in case.examples())
        if next(examples, None) is not None:
            yield Instance({}, amount, facts)
    elif cases_of(plain, sympy.S.Zero):
        first = min((f for f in facts if f not in plain), key=lambda f: len(parameters_in(f)))
        x = parameters_in(first)[0]
        for at in ({x: value} for value in trial_values(first, x)):
            with suppress(UndefinedError, UnsupportedError):
                asked, known = with_values_in_events(amount, facts, at)
                asked = substituted(asked, at)
                known = [Fact(*(substituted(side, at) for side in fact)) for fact in known]
                if is_finite(sympy.Tuple(*sides_of(asked, known))):
                    yield from (i._replace(values=at | i.values) for i in instances(asked, known))
