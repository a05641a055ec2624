"""The probability spaces that satisfy some facts, in cases that the algebra can work with.

Linear facts are solved, and the region says what they force. The other facts become linear as
values are found, or split into cases. If some remain, a space that satisfies them is searched for.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import sympy

from probkit.display import listed, shortened
from probkit.engine.unknowns.covariances import Covariances, Rescaled, covariance
from probkit.engine.unknowns.equations import (
    ContradictionError,
    Equation,
    System,
    as_quotient,
    multiplied_out,
)
from probkit.engine.unknowns.pieces import Partition
from probkit.engine.unknowns.quantities import (
    Quantity,
    guards_in,
    in_means,
    linear_form,
    quantities,
    sides_of,
)
from probkit.engine.unknowns.regions import Mixtures, Region
from probkit.errors import InputError, UnsupportedError
from probkit.numbers.algebra import attempt
from probkit.numbers.notation import show


class Fact(NamedTuple):
    amount: sympy.Expr
    value: sympy.Expr

    def __str__(self) -> str:
        return f"{shortened(show(self.amount), 100)} = {shortened(show(self.value))}"

    def replaced(self, new: Mapping[Quantity, sympy.Expr]) -> Fact:
        return Fact(self.amount.xreplace(new), self.value.xreplace(new))


class Inference(NamedTuple):
    """A step that is no mere solving. It was taken when this many equations had been solved."""

    solved: int
    reason: object


class Choice(NamedTuple):
    """Some equations hold only if one of these amounts is 0."""

    equations: Sequence[Equation]
    options: Sequence[sympy.Expr]
    chosen: sympy.Expr


class Case(NamedTuple):
    """Some of the spaces that satisfy the facts. Unless equations wait, there is one."""

    system: System
    region: Region
    inferences: tuple[Inference, ...] = ()

    def noting(self, *reasons: object) -> Case:
        solved = len(self.system.record)
        return self._replace(
            inferences=(*self.inferences, *[Inference(solved, r) for r in reasons])
        )

    def given(self, amounts: Sequence[sympy.Expr]) -> list[Case]:
        try:
            return self._replace(system=self.system.given(amounts)).split()
        except ContradictionError:
            return []

    def split(self) -> list[Case]:
        """Cases in which all that is forced is known, and no equation has a choice of roots."""
        case = self._settled()
        options = case.system.alternatives() if case.system.pending else None
        if options is None:
            return [case]
        choices = (Choice(case.system.pending, options, option) for option in options)
        return [found for c in choices for found in case.noting(c).given([c.chosen])]

    def _settled(self) -> Case:
        case = self
        while True:
            amounts, reasons, region = case.region.forced(case.system)
            system = case.system.given(amounts, as_rows=False)
            done = not amounts or (isinstance(region, Mixtures) and system.rows == case.system.rows)
            case = case.noting(*reasons)._replace(system=system, region=region)
            if done:
                return case

    def examples(self, also: Sequence[sympy.Expr] = ()) -> Iterator[Case]:
        """Parts of the case that surely hold a space, and in which the amounts `also` are fixed."""
        system = self.system
        waiting = [system.reduced(equation.amount) for equation in system.pending]
        products = [t for a in waiting for t in sympy.Add.make_args(a) if linear_form(t) is None]
        free = (
            quantities(*products)
            or quantities(*map(system.reduced, also))
            or self.region.undecided(system)
        )
        if not free:
            yield self
            return
        for amounts in self.region.trials(system, free[0]):
            for case in self.given(amounts):
                yield from islice(case.examples(also), 1)


def is_second_order(quantity: Quantity) -> bool:
    events, tails, factors = quantity.monomial
    return not events and not tails and len(factors) <= 2


def fit_one_region(amounts: Sequence[sympy.Expr]) -> bool:
    own = quantities(*amounts)
    names = {name for quantity in own for name in quantity.monomial.variables}
    return len(names) < 2 or all(map(is_second_order, own))


def _region(amounts: Sequence[sympy.Expr]) -> Region:
    monomials = [quantity.monomial for quantity in quantities(*amounts)]
    names = sorted({name for monomial in monomials for name in monomial.variables})
    if names and all(map(is_second_order, quantities(*amounts))):
        return Covariances(sorted({x for m in monomials if len(m.factors) == 2 for x in m.factors}))
    if len(names) > 1:
        raise UnsupportedError(
            f"of several unknown variables ({listed(names, str)}) only means, variances and "
            "covariances are reasoned about together, with no events and no higher moments"
        )
    return Mixtures(Partition.of(monomials), quantities(*map(in_means, amounts)))


def cases_of(facts: Sequence[Fact], asked: sympy.Expr) -> list[Case]:
    """All the spaces that satisfy the facts, and in which the amount asked for is defined."""
    region = _region(sides := sides_of(asked, facts))
    equations, nonzero = [], [as_quotient(region.coordinates(asked))[1]]
    for place, fact in enumerate(facts):
        (a, b), (c, d) = (as_quotient(region.coordinates(side)) for side in fact)
        equations.append(Equation(multiplied_out(a * d - c * b), place))
        nonzero += [b, d]
    logs = (log.args[0] for log in sympy.Tuple(*sides).atoms(sympy.log) if log.has(Quantity))
    guards = guards_in(sympy.Tuple(*sides)).values()
    nonzero[:0] = [as_quotient(region.coordinates(part))[0] for part in (*logs, *guards)]
    names = region.names if isinstance(region, Covariances) else ()
    scales = [step for step in map(Rescaled, names) if step.is_harmless(facts, asked)]
    try:
        case = Case(
            System(equations, [amount for amount in nonzero if amount.has(Quantity)]), region
        )
        return case.noting(*scales).given([covariance(name, name) - 1 for (name,) in scales])
    except ContradictionError:
        return []


def inconsistent(facts: Sequence[Fact]) -> InputError:
    """The error that names the facts at fault: as few as a short search can tell."""
    needed = list(facts)

    def search() -> None:
        for fact in facts[::-1]:
            with suppress(UnsupportedError):
                if not cases_of(others := [f for f in needed if f is not fact], sympy.S.Zero):
                    needed[:] = others

    attempt(search, None, 3_000_000)
    together = " together" * (len(needed) > 1)
    return InputError(f"no probability space has {listed(needed, str)}{together}")
