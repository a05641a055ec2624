"""The rules that answer a query outright, with no smaller queries."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import inf
from typing import Any, TypeAlias

from probkit.distributions.counting import Counting
from probkit.distributions.infinite import Infinite
from probkit.distributions.protocol import Distribution
from probkit.engine.finite.running_sums import first_moments
from probkit.engine.graph import (
    Apply,
    Node,
    Source,
    ancestors,
    number_family,
)
from probkit.engine.measure import Measure, impossible, measure
from probkit.engine.operations import Extreme
from probkit.engine.plan import InapplicableError, Rule
from probkit.engine.relations import AND, Comparison
from probkit.errors import LimitError
from probkit.numbers.arithmetic import ratio, settled, total
from probkit.numbers.conversion import Number, is_number
from probkit.numbers.lazy import has_symbols

Terms: TypeAlias = dict[Node, Any]
"""The terms of a sum, with their coefficients."""
# Only the order of costs matters. Splitting a sum costs one for each random ancestor that its parts
# visit, and is the best way until that passes what one elimination of the whole model takes.
ONE_PASS = 3000
WHOLE_TABLE = 1e9
_FEW = 3  # the mean of the largest Gaussian has a closed form up to here


class JointLaw(Rule):
    """The general rule: sum or integrate over the joint distribution."""

    name, cost = "the joint distribution", WHOLE_TABLE

    def __init__(
        self,
        targets: Sequence[Node],
        given: Sequence[Node],
        read: Callable[[Measure], Number],
        is_trial: bool,
        by_cdfs: bool,
    ) -> None:
        self.targets, self.given, self.read = targets, given, read
        self.is_trial, self.by_cdfs = is_trial, by_cdfs

    @classmethod
    def offered(
        cls,
        targets: Sequence[Node],
        given: Sequence[Node],
        read: Callable[[Measure], Number],
        is_trial: bool = False,
        few: float = _FEW,
    ) -> Iterator[Rule]:
        """The operands of an extreme may stay apart, or go by the product of their cdfs.

        Apart, a `few` more often have a closed form. The product leaves just one integral.
        """
        graph = ancestors([*targets, *given]) if "sympy" in sys.modules else []
        operands = 1 + sum(len(n.parents) - 1 for n in graph if isinstance(n.operation, Extreme))
        if operands < 3:
            yield cls(targets, given, read, is_trial, by_cdfs=False)
            return
        laws = [n.distribution for n in graph if isinstance(n, Source)]
        endless = [law for law in laws if isinstance(law, Infinite)]
        # With symbols, the product has no certified integral to fall back on.
        needs_all = not endless or (operands <= _FEW and any(law.free_symbols for law in endless))
        yield cls(
            targets, given, read, is_trial or (operands <= few and not needs_all), operands > few
        )
        yield cls(targets, given, read, is_trial, operands <= few)

    def run(self, *values: Number) -> Number:
        return settled(self.read(measure(self.targets, self.given, by_cdfs=self.by_cdfs)))


class DerivedDistribution(Rule):
    """X/(X + Y) has no elementary integral as it stands, but its density may have."""

    name, cost, is_trial = "the variable's own distribution", inf, True

    def __init__(self, node: Node, given: Sequence[Node], moment: Callable[[Any], Any]) -> None:
        self.node, self.given, self.moment = node, given, moment

    def run(self, *values: Number) -> Number:
        try:
            return self.moment(measure([self.node], self.given).stand_in_law())
        except LimitError:  # so more steps are no remedy to offer
            raise InapplicableError from None


class FamilyMoment(Rule):
    name = "the family's formula"

    def __init__(self, model: Distribution[Any, Any], moment: Callable[[Any], Any]) -> None:
        self.model, self.moment = model, moment

    def run(self, *values: Number) -> Number:
        return self.moment(self.model)


class FamilyCdf(Rule):
    """A comparison of one draw with a number, for a family that need not list its outcomes."""

    name = "the family's cdf"

    def __init__(self, model: Counting[Any], comparison: Comparison) -> None:
        self.model, self.comparison = model, comparison

    @classmethod
    def of(cls, event: Node) -> FamilyCdf | None:
        test = event.operation
        model = number_family(event.parents[0]) if isinstance(test, Comparison) else None
        if not isinstance(test, Comparison) or not isinstance(model, Counting):
            return None
        plain = model.is_rational and isinstance(test.operand, int | Fraction)
        mass = test.sign == "==" and is_number(test.operand) and has_symbols(test.operand)
        return cls(model, test) if plain or mass else None

    def run(self, *values: Number) -> Number:
        sign, x = self.comparison.sign, self.comparison.operand
        below = 0 if sign in ("==", "!=") else self.model.cdf(x)
        chance = below + self.model.pmf(x) * {"==": 1, "!=": 1, "<": -1, ">=": -1}.get(sign, 0)
        return settled(1 - chance if sign in ("!=", ">", ">=") else chance)


class ConditionalProbability(Rule):
    """P(A, B)/P(B). As evidence, each of many events prunes the tables by itself."""

    name, cost = "the definition of conditional probability", WHOLE_TABLE

    def __init__(self, events: Sequence[Node], given: Sequence[Node]) -> None:
        self.events, self.given = events, given

    def run(self, *values: Number) -> Number:
        evidence = measure([], self.given)
        if evidence.mass() == 0:
            raise impossible()
        both = measure([], self.given, also=self.events)
        if evidence.is_density or both.is_density:  # the two masses may be in different units
            return settled(measure([Apply(AND, self.events)], self.given).probability())
        return both.over(evidence)


class RunningSum(Rule):
    """The moments of a long dependent sum, carried through one elimination."""

    name, cost, is_trial = "a running sum", ONE_PASS, True

    def __init__(self, terms: Terms, offset: Any, given: Sequence[Node]) -> None:
        self.terms, self.offset, self.given = terms, offset, given

    def run(self, *values: Number) -> Number:
        return settled(total([first_moments(self.terms, self.given)[0], self.offset]))


class RunningCovariance(Rule):
    """Cov(A, B) = (Var(A + B) - Var(A - B))/4, each by a running sum."""

    name, cost, is_trial = "a running sum", ONE_PASS, True

    def __init__(self, lefts: Terms, rights: Terms, given: Sequence[Node]) -> None:
        self.lefts, self.rights, self.given = lefts, rights, given

    def _variance(self, side: int) -> Number:
        lefts, rights = self.lefts, self.rights
        terms = {t: lefts.get(t, 0) + side * rights.get(t, 0) for t in lefts | rights}
        return first_moments(terms, self.given)[1]

    def run(self, *values: Number) -> Number:
        minus = 0 if self.lefts == self.rights else self._variance(-1)
        return ratio(self._variance(1) - minus, 4)
