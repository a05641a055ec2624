"""The value or the range of an amount, among all probability spaces that satisfy some facts."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

import sympy

from probkit.display import shortened
from probkit.engine.unknowns.cases import Case, Fact, cases_of, inconsistent
from probkit.engine.unknowns.covariances import Covariances, Semidefinite, too_free
from probkit.engine.unknowns.equations import as_quotient, is_zero, multiplied_out
from probkit.engine.unknowns.instances import (
    Instance,
    instances,
    never_hold,
    parameters_in,
    tied_by_symbols,
)
from probkit.engine.unknowns.line import ascending, order, sign_of
from probkit.engine.unknowns.parameters import with_parameters
from probkit.engine.unknowns.quantities import Quantity, in_means, linear_form
from probkit.engine.unknowns.regions import Bound, Mixtures, depends_on_symbols, not_linear
from probkit.engine.unknowns.restatement import divides_by_zero, restated
from probkit.errors import ProbkitError, UndefinedError, UnsupportedError
from probkit.numbers.algebra import attempt, cancelled, factored
from probkit.numbers.arithmetic import settled
from probkit.numbers.conversion import Number, exact
from probkit.numbers.logarithms import with_logs_cancelled
from probkit.numbers.notation import show

_MAX_EXAMPLES = 6
_SEARCH_STEPS = 3_000_000


def as_result(value: sympy.Expr) -> Number:
    return value if value.is_infinite else exact(settled(with_logs_cancelled(value)))


class Deduction:
    """What some facts say of one amount."""

    def __init__(self, amount: sympy.Expr, facts: Sequence[Fact]) -> None:
        self.question = amount
        self.lemmas: list[Deduction] = []
        """Values that are found first, to restate the question."""
        amount, facts, self.parameters = with_parameters(amount, facts)
        self._tied = tied_by_symbols(amount, facts)
        amount, facts = self.amount, self.facts = restated(amount, facts, self._lemma)
        self.cases = cases_of(facts, amount)
        # Solving may have divided by a symbol, at whose zero the facts do hold.
        if not self.cases and any(map(parameters_in, facts)) and self._instance is not None:
            raise UnsupportedError(
                f"the facts hold only at some values of their symbols, as where {self._instance}: "
                "put those in"
            )
        # A contradiction among facts that are not linear may show only in a few of them alone.
        suspects = [f for f in facts if linear_form(in_means(f.amount - f.value)) is None]
        groups = [facts, suspects, *[[fact] for fact in suspects]]
        for some in groups if not self.cases or any(c.system.pending for c in self.cases) else []:
            if not cases_of(some, sympy.S.Zero):
                raise inconsistent(some)
        if not self.cases:
            raise divides_by_zero(self.question)
        doubtful, stated = not all(map(self._is_sure, self.cases)), [*facts, *self._tied]
        if doubtful and self._instance is None and attempt(lambda: never_hold(stated), False):
            raise inconsistent(stated)
        self.top, self.bottom = as_quotient(self.cases[0].region.coordinates(amount))

    @property
    def _name(self) -> str:
        return shortened(show(self.question), 100)

    def _lemma(self, amount: sympy.Expr, facts: Sequence[Fact]) -> sympy.Expr:
        try:
            value = (lemma := Deduction(amount, facts)).value()
        except UndefinedError:
            raise UnsupportedError(
                f"the facts must fix {shortened(show(amount))} before {self._name} can be found"
            ) from None
        self.lemmas += [lemma] * amount.has(Quantity)
        return value

    def _fixed(self, case: Case) -> sympy.Expr | None:
        """The value throughout a case, if the algebra shows that there is one."""
        system = case.system.substituted()
        if self.bottom == 1 and (form := linear_form(system.reduced(self.top))) and len(form) > 1:
            return None
        value = cancelled((self.top / self.bottom).xreplace(system.values))
        if value.has(Quantity, sympy.nan):
            return None
        factors = (
            f for d in system.divisors for f in sympy.Mul.make_args(sympy.numer(factored(d)))
        )
        for divisor in (factor.as_base_exp()[0] for factor in factors if not factor.is_nonzero):
            if sympy.denom(cancelled(sympy.denom(value) / divisor)).free_symbols:
                raise UnsupportedError(
                    f"the answer is {show(factored(value))} unless {show(factored(divisor))} is 0: "
                    "declare its symbols positive, or give them values"
                )
        return value

    @cached_property
    def _instance(self) -> Instance | None:
        """Values of the facts' symbols at which some space satisfies them."""
        found = instances(self.amount, [*self.facts, *self._tied])
        with suppress(UnsupportedError):
            return attempt(lambda: next(found, None), None, _SEARCH_STEPS)
        return None

    def _is_sure(self, case: Case) -> bool:
        """Is it known to hold a space, whatever the symbols are?"""
        return case.region.is_sure and not self._tied

    def _require_example(self, case: Case) -> None:
        example = next(case.examples(), None)
        if example is None or not (self._is_sure(example) or self._instance is not None):
            raise UnsupportedError(
                "no probability space was found that satisfies the facts, though none is ruled "
                "out: check them, or state more of the quantities that they multiply"
            )

    def value(self) -> sympy.Expr:
        values = list(map(self._fixed, self.cases))
        fixed = [value for value in values if value is not None]
        if fixed == values and all(is_zero(value - fixed[0]) for value in fixed):
            self._require_example(self.cases[0])
            return fixed[0]
        raise self._left_open(values)

    def _left_open(self, values: list[sympy.Expr | None]) -> ProbkitError:
        opening = f"the facts leave {self._name} open"
        with suppress(UnsupportedError):
            low, high = (show(end.value) for _, end in self.bounds())
            if None not in values:
                return UndefinedError(
                    f"{opening}: it is {' or '.join(map(show, ascending(values)))}"
                )
            if low == high:
                return UnsupportedError(
                    f"the algebra does not fix {self._name}: ask for its bounds"
                )
            return UndefinedError(f"{opening}: its bounds are {low} and {high}")
        seen: list[sympy.Expr] = []
        for case in self.cases:
            examples = islice(case.examples([self.top, self.bottom]), _MAX_EXAMPLES)
            for example in filter(self._is_sure, examples):
                seen.append(cancelled((self.top / self.bottom).xreplace(example.system.values)))
                if not is_zero(seen[-1] - seen[0]):
                    return UndefinedError(
                        f"{opening}: it may be {show(seen[0])} or {show(seen[-1])}, for example"
                    )
        if any(map(parameters_in, self.facts)) and self._instance is not None:
            _, amount, facts = self._instance
            with suppress(UnsupportedError):
                low, high = (end.value for _, end in Deduction(amount, facts).bounds())
                if low != high:
                    ends = f"its bounds are {show(low)} and {show(high)}"
                    return UndefinedError(f"{opening}: where {self._instance}, {ends}")
        return UnsupportedError(
            f"the algebra does not show whether the facts fix {self._name}: state more of the "
            "quantities that they multiply"
        )

    def bounds(self) -> list[tuple[Case, Bound]]:
        """The greatest lower and the least upper bound, each with a case that comes close to it."""
        if len(self.cases) > 1 and not all(map(self._is_sure, self.cases)):
            raise depends_on_symbols()
        ends = [(case, self._bounds_in(case)) for case in self.cases]
        found = []
        for place, side in enumerate((-1, 1)):
            best = ends[0]
            for other in ends[1:]:
                best = (
                    other if side * order(other[1][place].value, best[1][place].value) > 0 else best
                )
            found.append((best[0], best[1][place]))
        return found

    def _bounds_in(self, case: Case) -> tuple[Bound, Bound]:
        if (value := self._fixed(case)) is not None:
            self._require_example(case)
            return Bound(value), Bound(value)
        system = case.system
        if system.divisors:
            sign_of(system.divisors[0])
        if system.pending and isinstance(case.region, Mixtures):
            raise not_linear()
        top, bottom = self.top, self.bottom
        if linear_form(top) is None or linear_form(bottom) is None:
            top, bottom = as_quotient((top / bottom).xreplace(system.substituted().values))
        if bottom == 1 and (root := _as_root(top)):
            scale, square = root
            low, high = case.region.bounds(system, multiplied_out(square), bottom)
            if sign_of(low.value) < 0:
                raise not_linear()
            ends = [Bound(scale * sympy.sqrt(end.value), end.proof) for end in (low, high)]
            self._require_reached(case, low, high)
            return ends[0], ends[1]
        low, high = case.region.bounds(system, top, bottom)
        self._require_reached(case, low, high)
        return low, high

    def _require_reached(self, case: Case, *ends: Bound) -> None:
        """Part of a covariance matrix gives true bounds: the best, if the rest can fit."""
        proof = ends[0].proof
        if not isinstance(proof, Semidefinite):
            return self._require_example(case)
        whole = isinstance(case.region, Covariances) and [case.region.names]
        if [names for names, _ in proof.blocks] == whole:
            return None
        # Where a denominator is 0 is a limit of the other spaces, as long as there are some.
        self._require_example(case)
        closed = case._replace(system=case.system.closure())
        for end in (proof.spans[0][0], proof.spans[-1][1]):
            parts = [] if end.is_infinite else closed.given([proof.quantity - end])
            if case.system.pending or not any(next(part.examples(), None) for part in parts):
                raise too_free()
        return None


def _as_root(amount: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr] | None:
    """c and R, if the amount is c sqrt(R) with c above 0."""
    scale, root = amount.as_independent(Quantity, as_Add=False)
    return (
        (scale, root.base)
        if root.is_Pow and root.exp == sympy.S.Half and scale.is_positive
        else None
    )
