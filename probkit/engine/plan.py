"""A plan: the tree of named rules by which a query is answered.

A rule either splits a query into smaller ones, or answers it outright. The planner tries the rules
that apply, cheapest first, and keeps the tree that worked, so that the working can be shown.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from probkit.budget import steps_left, within
from probkit.engine.graph import Node, shape_of
from probkit.engine.processes.features import has_waits
from probkit.errors import LimitError, ProbkitError, UndefinedError, UnsupportedError
from probkit.numbers.arithmetic import expression
from probkit.numbers.conversion import Number
from probkit.numbers.lazy import has_symbols


class InapplicableError(Exception):
    """A rule finds, once it has started, that it does not fit the query."""


class Query(ABC):
    """A number that is asked about some variables, given some events."""

    def __init__(self, nodes: Sequence[Node], given: Sequence[Node]) -> None:
        self.nodes, self.given = nodes, given

    @abstractmethod
    def rules(self) -> Iterator[Rule]:
        """The rules that apply. One that costs nothing is taken without looking further."""

    def shape(self) -> Hashable:
        """Equal for two queries only if they are copies of one another."""
        return type(self), len(self.nodes), shape_of([*self.nodes, *self.given])


class Rule(ABC):
    name: ClassVar[str]
    """What a teacher would call it."""

    cost: float = 0
    """About how many steps it takes, with its parts."""

    parts: Sequence[Query] = ()
    """The smaller queries that it needs the answers to."""

    is_trial = False
    """Is its cost so uncertain that it gets only a third of the steps that are left?"""

    is_conclusive = True
    """If it finds no value, has the query none? Two terms without a mean may have a difference."""

    def blamed(self, error: UndefinedError) -> ProbkitError:
        """What to say of the query when a part has no value."""
        return error

    @abstractmethod
    def run(self, *values: Number) -> Number:
        """The answer, from those of the parts."""


class Plan(NamedTuple):
    query: Query
    rule: Rule
    parts: list[Plan]
    value: Number


class Planner:
    """Answers one query. Among its parts, copies of one model are worked out once."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Plan] = {}

    def rules(self, query: Query) -> Iterator[Rule]:
        """In the order in which they are tried."""
        later = []
        for rule in query.rules():
            if rule.cost:
                later.append(rule)
            else:
                yield rule
        yield from sorted(later, key=lambda rule: rule.cost)

    def plan(self, query: Query) -> Plan:
        """The first rule that works. If none does, the most telling refusal is raised."""
        refusals: list[ProbkitError] = []
        for rule in self.rules(query):
            try:
                if rule.is_trial:
                    return within(steps_left() // 3, partial(self._applied, rule, query))
                return self._applied(rule, query)
            except InapplicableError:
                continue
            except UndefinedError as error:
                if rule.is_conclusive:
                    raise
                refusals.append(error)
            except (LimitError, UnsupportedError) as error:
                refusals.append(error)
        # More steps might answer it, which is worth more to know than that one rule has no method.
        order = (LimitError, UnsupportedError, UndefinedError)
        raise next(error for kind in order for error in refusals if isinstance(error, kind))

    def _applied(self, rule: Rule, query: Query) -> Plan:
        try:
            parts = list(map(self._remembered, rule.parts))
        except UndefinedError as error:
            raise rule.blamed(error) from None
        values = [part.value for part in parts]
        value = rule.run(*values)
        if formulas := list(filter(has_symbols, values)):
            from probkit.symbolic.singularities import failures, where_finite, with_poles

            value = where_finite(expression(value), formulas)
            if has_waits([*query.nodes, *query.given]):  # only a pole says that a time is infinite
                value = with_poles(value, formulas)
            if not rule.is_conclusive and any(map(failures, formulas)):
                raise UnsupportedError("a part of it has a mean at only some values of its symbols")
        return Plan(query, rule, parts, value)

    def _remembered(self, query: Query) -> Plan:
        shape = query.shape()
        if shape not in self._known:
            self._known[shape] = self.plan(query)
        return self._known[shape]


def answer(query: Query) -> Number:
    return Planner().plan(query).value
