"""A graph of counts, their sums and their offspring, as steps on a generating function."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import count
from math import inf
from typing import Any

import sympy

from probkit.budget import spend
from probkit.distributions.finite import Finite
from probkit.engine.counts.series import (
    Arrival,
    Between,
    Coefficient,
    Offspring,
    Reading,
    Recurrent,
    Start,
    Step,
    Tabled,
)
from probkit.engine.graph import Child, Node, Source, ancestors, count_uses, gathered
from probkit.engine.infinite.latents import Latents
from probkit.engine.operations import Joint, Linear
from probkit.engine.plan import InapplicableError
from probkit.engine.relations import AND, Comparison
from probkit.engine.rewrite import linear_terms
from probkit.numbers.arithmetic import expression
from probkit.numbers.computed import Computed
from probkit.numbers.dummies import Dummy
from probkit.symbolic.terms import linear_form

Part = tuple[Node | None, Recurrent | Tabled]
"""What each member of another count adds to this one or, for None, what is added just once."""

_MAX_OUTCOME = 10_000


def _constant(n: Any) -> Tabled:
    if not isinstance(n, int | sympy.Integer) or not 0 <= n <= _MAX_OUTCOME:
        raise InapplicableError
    return Tabled((*[sympy.S.Zero] * int(n), sympy.S.One))


def _parents(node: Node) -> Sequence[Node]:
    (parent,) = node.parents
    return parent.parents if isinstance(parent.operation, Joint) else [parent]


def _parts_of_draw(node: Source | Child) -> list[Part]:
    spend(300, "a model this large", "use fewer variables")
    members: dict[sympy.Symbol, Node] = {}
    if isinstance(node, Child) and node.kernel.summand is not None:
        return [(node.parents[0], law) for _, law in _parts_of_draw(Source(node.kernel.summand))]
    if isinstance(node, Child):
        members = {Dummy(integer=True, nonnegative=True): n for n in _parents(node)}
        value = (
            tuple(members) if isinstance(node.parents[0].operation, Joint) else next(iter(members))
        )
        cases, gaps = node.kernel.cases(value, Latents())
        model = cases[0][1]
        if gaps or len(cases) > 1:
            raise InapplicableError
    elif node.repeat is None:
        model = node.distribution
    else:
        raise InapplicableError
    if model.free_symbols - members.keys() or model.conditions():
        raise InapplicableError
    if (recurrence := model.recurrence()) is None:
        if members or not isinstance(model, Finite):
            raise InapplicableError
        outcomes = range(max(len(_constant(x).masses) for x in model.support))
        return [(None, Tabled(tuple(expression(model.pmf(x)) for x in outcomes)))]
    least, alpha, gamma = recurrence
    shift, rate = linear_form(least, members), linear_form(alpha, members)
    if shift is None or rate is None or gamma.free_symbols:
        raise InapplicableError
    parts: list[Part] = [(members[m], Recurrent(slope, gamma)) for m, slope in rate[1].items()]
    parts += [(members[m], _constant(slope)) for m, slope in shift[1].items()]
    parts += [(None, Recurrent(rate[0], gamma))] * (rate[0] != 0)
    return parts + [(None, _constant(shift[0]))] * (shift[0] != 0)


class Network:
    """The counts that some targets and conditions need. Raises if the graph is not of this kind."""

    def __init__(self, targets: Sequence[Node], given: Sequence[Node]) -> None:
        conditions = gathered(given, AND)
        self.targets, roots = targets, [*targets, *conditions]
        self._uses = count_uses(roots, ancestors(roots))
        self.parts: dict[Node, list[Part]] = {}
        self.checks: list[tuple[Node, Reading | Between]] = list(map(self._check, conditions))
        pending = [*targets, *[node for node, _ in self.checks]]
        for node in pending:
            if node not in self.parts:
                self.parts[node] = self._parts(node)
                pending += [parent for parent, _ in self.parts[node] if parent is not None]

    def _parts(self, node: Node) -> list[Part]:
        """A draw that only one sum reads is added straight to that sum."""
        if isinstance(node, Source | Child):
            return _parts_of_draw(node)
        if not isinstance(node.operation, Linear):
            raise InapplicableError
        terms, offset = linear_terms(node, {n for n, uses in self._uses.items() if uses > 1})
        parts: list[Part] = [(None, _constant(offset))] * (offset != 0)
        for term, scale in terms.items():
            alone = scale == 1 and self._uses[term] == 1
            parts += self._parts(term) if alone else [(term, _constant(scale))]
        return parts

    def _check(self, condition: Node) -> tuple[Node, Reading | Between]:
        test = condition.operation
        if not isinstance(test, Comparison) or type(test.operand) is not int:
            raise InapplicableError
        (node,), high = condition.parents, test.operand - (test.sign == "<")
        if test.sign not in ("==", "<", "<=") or high < 0:
            raise InapplicableError
        if test.sign == "==" and isinstance(node, Child) and self._uses[node] == 1:
            (parent, each), *extra = _parts_of_draw(node) or [(None, _constant(0))]
            alphas = [law.alpha for p, law in extra if p is None and isinstance(law, Recurrent)]
            if parent is not None and isinstance(each, Recurrent) and len(alphas) == len(extra):
                return parent, Reading(0, each, sympy.Add(*alphas), high)
        return node, Between(0, high if test.sign == "==" else 0, high)

    def _steps(self) -> tuple[list[Step], dict[Node, int]]:
        """The work grows with the product of the orders of all slots, so few are used at once."""
        needs = {n: {p for p, _ in parts if p is not None} for n, parts in self.parts.items()}
        readers = Counter([*self.targets, *[p for parents in needs.values() for p in parents]])
        steps: list[Step] = []
        slots: dict[Node, int] = {}
        generation: list[Node] = []
        while needs:
            # A generation at a time, and first the count that is the last to read others.
            generation = generation or [
                n for n, parents in needs.items() if parents <= slots.keys()
            ]
            node = max(generation, key=lambda n: sum(readers[p] == 1 for p in needs[n]))
            generation.remove(node)
            slot = next(
                i for i in count() if all(i != s or not readers[n] for n, s in slots.items())
            )
            slots[node] = slot
            steps.append(Start(slot))
            for parent, law in sorted(
                self.parts[node], key=lambda part: readers[part[0]] if part[0] else inf
            ):
                steps.append(
                    Arrival(slot, law) if parent is None else Offspring(slot, slots[parent], law)
                )
            steps += [
                check._replace(slot=slot) for checked, check in self.checks if checked is node
            ]
            readers.subtract(needs.pop(node))
        return steps, slots

    def moments(self, order: int) -> Callable[..., sympy.Expr]:
        """From i, j, ... to E[C(X, i) C(Y, j) ...; the conditions], for the targets X, Y, ..."""
        steps, slots = self._steps()
        places, width = [slots[target] for target in self.targets], max(slots.values()) + 1

        def spread(values: Sequence[int]) -> tuple[int, ...]:
            return tuple(values[places.index(i)] if i in places else 0 for i in range(width))

        orders = spread([order] * len(places))
        return lambda *index: Computed(
            "SumOverCounts", Coefficient(tuple(steps), orders, spread(index))
        )
