"""Probabilities, means and covariances: the rules that each offers, and those that split it."""

from __future__ import annotations

import operator
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import cached_property
from math import inf
from typing import Any, cast

from probkit.budget import spend
from probkit.distributions.protocol import Distribution
from probkit.engine.counts.rule import GeneratingFunction
from probkit.engine.draws.features import Position, Ranked, Total
from probkit.engine.draws.ranks import TailSums
from probkit.engine.functions import Function
from probkit.engine.graph import (
    Apply,
    Node,
    Reading,
    Urn,
    ancestors,
    components,
    gathered,
    linear,
    number_family,
    random_masks,
)
from probkit.engine.measure import Measure
from probkit.engine.methods import (
    ONE_PASS,
    WHOLE_TABLE,
    ConditionalProbability,
    DerivedDistribution,
    FamilyCdf,
    FamilyMoment,
    JointLaw,
    RunningCovariance,
    RunningSum,
    Terms,
)
from probkit.engine.operations import Product
from probkit.engine.plan import Query, Rule
from probkit.engine.processes.features import has_waits
from probkit.engine.relations import AND
from probkit.engine.rewrite import linear_terms
from probkit.engine.samples.statistics import Draws, may_hold_samples
from probkit.engine.unknowns.space import SPACE, Expansion
from probkit.errors import UndefinedError
from probkit.numbers.arithmetic import product, settled, total
from probkit.numbers.comparison import sign
from probkit.numbers.conversion import Number
from probkit.numbers.lazy import has_symbols

_MAX_TERMS_TO_PAIR = 2000
_STEPS_TO_SURVEY = 12


class Probability(Query):
    """P(all the events | all the given)."""

    def __init__(self, events: Sequence[Node], given: Sequence[Node] = ()) -> None:
        super().__init__(gathered(events, AND), given)

    def rules(self) -> Iterator[Rule]:
        events, given = self.nodes, self.given
        if (yield from _special_rules(self)):
            return
        if len(events) == 1 and not given and (rule := FamilyCdf.of(events[0])):
            yield rule
        whole = events[0] if len(events) == 1 else Apply(AND, events)
        yield from _rules_for_waits(self, [whole], lambda law: law.probability())
        if len(events) > 2:
            yield ConditionalProbability(events, given)
        else:
            yield from JointLaw.offered([whole], given, lambda law: law.probability(), few=inf)
        yield from GeneratingFunction.offered("probability", events, given, WHOLE_TABLE)


class Mean(Query):
    def __init__(self, node: Node, given: Sequence[Node] = ()) -> None:
        super().__init__([node], given)

    def rules(self) -> Iterator[Rule]:
        (node,), given = self.nodes, self.given
        if (yield from _special_rules(self)):
            return
        terms, offset = _terms_of(node)
        if node in terms and not given:
            yield from _rules_for_mean_of_term(node)
        elif node not in terms and (len(terms) > 1 or not given):
            yield from _rules_for_mean_of_sum(terms, offset, given)
        yield from _rules_for_waits(self, [node], lambda law: law.mean())
        yield from JointLaw.offered(
            [node], given, lambda law: law.mean(), is_trial=bool(given) and len(terms) > 1
        )
        yield from GeneratingFunction.offered("mean", [node], given, WHOLE_TABLE)
        yield DerivedDistribution(node, given, Distribution.mean)


def _terms_of(node: Node) -> tuple[Terms, Any]:
    """A sum stays whole if a wait cancels in it: 0 × oo is 0, but oo - oo has no value."""
    terms, offset = linear_terms(node)
    cancelled = [term for term, scale in terms.items() if scale == 0]
    return ({node: 1}, 0) if cancelled and has_waits(cancelled) else (terms, offset)


def _special_rules(query: Query) -> Generator[Rule, None, bool]:
    """The rules for samples and for unknowns, and whether they are the only ones that apply."""
    nodes = ancestors([*query.nodes, *query.given])
    spend(_STEPS_TO_SURVEY * len(nodes), "a model this large", "use fewer variables")
    if may_hold_samples(nodes):
        from probkit.engine.samples.rules import rules_for_samples

        yield from rules_for_samples(query)
        if any(isinstance(node, Draws) for node in nodes):
            return True
    if any(type(n) is Reading and has_symbols(getattr(n.feature, "number", 0)) for n in nodes):
        from probkit.engine.processes.rules import Increments

        if rule := Increments.of(query):
            yield rule
            return True
    if SPACE in nodes:
        ends = [query.nodes[0], query.nodes[-1]] if isinstance(query, Covariance) else query.nodes
        yield Expansion([Apply(AND, ends)] if isinstance(query, Probability) else ends, query.given)
    return SPACE in nodes


def _rules_for_mean_of_term(term: Node) -> Iterator[Rule]:
    if model := number_family(term):
        yield FamilyMoment(model, Distribution.mean)
    elif isinstance(term, Reading) and isinstance(term.feature, Total):
        yield Symmetry(term)
    elif isinstance(term, Reading) and isinstance(term.feature, Ranked) and term.feature.summed:
        yield TailSums(cast(Urn, term.parents[0]), term.feature)
    elif 1 < len(factors := _factors(term)) == len(components(factors)):
        yield IndependentFactors(factors)


def _rules_for_mean_of_sum(terms: Terms, offset: Any, given: Sequence[Node]) -> Iterator[Rule]:
    groups = _groups(terms, given)
    if 1 < len(groups) < len(terms):
        yield Linearity(
            {linear({t: terms[t] for t in group}): 1 for group in groups}, offset, given
        )
    elif 0 not in terms.values():  # 0 × X has a mean even if X has none
        rule = Linearity(terms, offset, given)
        if len(groups) < len(terms):
            rule.cost = 2 * WHOLE_TABLE if given else _visits([(term, term) for term in terms])
            rule.is_conclusive = False
        yield rule
    if len(groups) < len(terms):
        yield RunningSum(terms, offset, given)


class HasMean(Query):
    """0, once it is shown that the variable has a mean."""

    def __init__(self, node: Node) -> None:
        super().__init__([node], ())

    def rules(self) -> Iterator[Rule]:
        yield Existence(self.nodes[0])
        yield from JointLaw.offered(self.nodes, (), lambda law: law.require_mean())


class Covariance(Query):
    def __init__(self, first: Node, second: Node, given: Sequence[Node] = ()) -> None:
        super().__init__([first] if first is second else [first, second], given)

    def rules(self) -> Iterator[Rule]:
        first, second, given = self.nodes[0], self.nodes[-1], self.given
        if (yield from _special_rules(self)):
            return
        lefts, rights = _terms_of(first)[0], _terms_of(second)[0]
        single = first in lefts and second in rights
        if single and first is second and not given and (model := number_family(first)):
            yield FamilyMoment(model, Distribution.variance)
        elif not given or len(lefts) * len(rights) > 1:
            groups = _groups(lefts | rights, given)
            if len(groups) > 1:
                yield IndependentParts(groups, lefts, rights)
            elif not single:
                yield from _rules_for_covariance_of_sums(lefts, rights, given)
        yield from _rules_for_waits(self, self.nodes, lambda law: law.covariance())
        trial = bool(given) and len(lefts) * len(rights) > 1
        yield from JointLaw.offered(self.nodes, given, lambda law: law.covariance(), is_trial=trial)
        yield from GeneratingFunction.offered("covariance", self.nodes, given, WHOLE_TABLE)
        if first is second:
            yield DerivedDistribution(first, given, Distribution.variance)


def _rules_for_covariance_of_sums(
    lefts: Terms, rights: Terms, given: Sequence[Node]
) -> Iterator[Rule]:
    if lefts and rights and 0 not in (*lefts.values(), *rights.values()):
        yield Bilinearity(lefts, rights, given)
    if len(lefts) * len(rights) > 1:
        yield RunningCovariance(lefts, rights, given)


def _rules_for_waits(
    query: Query, targets: Sequence[Node], read: Callable[[Measure], Number]
) -> Iterator[Rule]:
    if has_waits([*targets, *query.given]):
        from probkit.engine.processes.rules import rules_for_waits

        yield from rules_for_waits(query, targets, read)


def _groups(terms: Terms, given: Sequence[Node]) -> list[list[Node]]:
    """The terms in groups that are independent of one another."""
    return [list(terms)] if given or len(terms) < 2 else components(list(terms))


def _visits(pairs: list[tuple[Node, Node]]) -> int:
    masks = random_masks(node for pair in pairs for node in pair)
    return sum((masks[a] | masks[b]).bit_count() for a, b in pairs)


def _factors(term: Node) -> list[Node]:
    """The factors of a product; the term itself if one occurs twice."""
    factors: dict[Node, None] = {}
    stack = [term]
    while stack:
        node = stack.pop()
        if node in factors:
            return [term]
        if isinstance(node.operation, Product):
            stack += node.parents
        else:
            factors[node] = None
    return list(factors)


class Linearity(Rule):
    name = "linearity of expectation"

    def __init__(self, terms: Terms, offset: Any, given: Sequence[Node]) -> None:
        self.terms, self.offset = terms, offset
        self.parts = [Mean(term, given) for term in terms]

    def blamed(self, error: UndefinedError) -> UndefinedError:
        if all(sign(scale) == 1 for scale in self.terms.values()):
            return error
        return UndefinedError(f"for one of the variables that it adds or subtracts, {error}")

    def run(self, *values: Number) -> Number:
        return settled(total([self.offset, *map(operator.mul, self.terms.values(), values)]))


class Symmetry(Rule):
    """Each place of a draw is distributed as the first is, so a total is n times its mean."""

    name = "symmetry"

    def __init__(self, reading: Reading) -> None:
        (urn,) = reading.parents
        assert isinstance(urn, Urn)
        first = Reading(urn, Position(0, (Function(reading.feature.read),)))
        self.size, self.parts = urn.size, [Mean(first)] * (urn.size > 0)

    def run(self, *values: Number) -> Number:
        return settled(self.size * total(values))


class IndependentFactors(Rule):
    name, is_conclusive = "independence", False  # one factor may be 0 for certain

    def __init__(self, factors: list[Node]) -> None:
        self.parts = list(map(Mean, factors))

    def run(self, *values: Number) -> Number:
        return settled(product(values))


class Existence(Rule):
    name = "the mean exists"

    def __init__(self, node: Node) -> None:
        self.parts = [Mean(node)]

    def run(self, *values: Number) -> Number:
        return 0 * values[0]


class IndependentParts(Rule):
    """A covariance adds up over independent groups of terms. A group on one side only adds 0."""

    name = "independence"

    def __init__(self, groups: list[list[Node]], lefts: Terms, rights: Terms) -> None:
        self.parts = [self._part(group, lefts, rights) for group in groups]

    def _part(self, group: list[Node], *sides: Terms) -> Query:
        left, right = ({term: side[term] for term in group if term in side} for side in sides)
        first = linear(left or right)
        if not left or not right:
            return HasMean(first)
        return Covariance(first, first if left == right else linear(right))

    def run(self, *values: Number) -> Number:
        return settled(total(values))


class Bilinearity(Rule):
    """Pair by pair. Unless something is given, only pairs with a common ancestor contribute."""

    name = "bilinearity of covariance"

    def __init__(self, lefts: Terms, rights: Terms, given: Sequence[Node]) -> None:
        self.lefts, self.rights, self.given = lefts, rights, given
        size = len(lefts) * len(rights)
        self.is_conclusive = size == 1
        if given:
            self.cost = 2 * WHOLE_TABLE
        elif size > 1:
            self.cost = 5 * _visits(self.pairs) if size < _MAX_TERMS_TO_PAIR else WHOLE_TABLE / 2
            self.is_trial = self.cost < ONE_PASS

    @cached_property
    def pairs(self) -> list[tuple[Node, Node]]:
        spend(len(self.lefts) * len(self.rights), "pairing the terms", "use fewer terms")
        masks = random_masks([*self.lefts, *self.rights])
        pairs = ((a, b) for a in self.lefts for b in self.rights)
        return [(a, b) for a, b in pairs if self.given or masks[a] & masks[b]]

    @cached_property
    def parts(self) -> list[Query]:  # type: ignore[override]  # worked out only if it is tried
        spend(100 * len(self.pairs), "pairing the terms", "use fewer terms")
        order = {term: place for place, term in enumerate(self.lefts | self.rights)}
        # In one order, so that (a, b) and (b, a) are one query.
        ends = (sorted(pair, key=order.__getitem__) for pair in self.pairs)
        paired = {term for pair in self.pairs for term in pair}
        lone = [HasMean(term) for term in order if term not in paired]
        return [*[Covariance(a, b, self.given) for a, b in ends], *lone]

    def run(self, *values: Number) -> Number:
        pairs = zip(self.pairs, values, strict=False)
        return settled(total(value * self.lefts[a] * self.rights[b] for (a, b), value in pairs))
