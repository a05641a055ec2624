"""Whether variables depend on one another, and how much they tell of one another."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from math import prod
from typing import Any

from probkit.budget import DEFAULT_LIMIT, bounded, steps_left, within
from probkit.distributions.entropy import information
from probkit.distributions.finite import merged
from probkit.distributions.infinite import Infinite
from probkit.engine.graph import Apply, Node, components
from probkit.engine.measure import Counted, Measure, impossible, measure
from probkit.engine.operations import Joint
from probkit.engine.processes.features import DEPENDS_ON_ZEROS, has_waits
from probkit.engine.relations import Comparison
from probkit.errors import InputError, LimitError, UndefinedError, UnsupportedError
from probkit.numbers.answers import answering
from probkit.numbers.conversion import NumberLike
from probkit.numbers.lazy import sympy
from probkit.numbers.logarithms import in_base
from probkit.variables.events import Event
from probkit.variables.queries import Condition, Variable
from probkit.variables.random_variable import Given, as_variable

_STEPS_TO_LOOK = 200_000


@bounded
def independent(
    *items: Event[Any] | Variable, given: Given[Any] | Variable = None, limit: int = DEFAULT_LIMIT
) -> bool:
    """Is the joint distribution of these events or variables the product of their own?

    This is mutual independence, by the numbers. With symbols, it must hold for all their values.

    >>> from probkit import Die, iid
    >>> X, Y = iid(Die(), 2)
    >>> independent(X == 1, X + Y == 7), independent(X, X + Y)
    (True, False)
    """
    if len(items) < 2:
        raise InputError("independent needs two or more events or variables: independent(A, B)")
    nodes = [
        (item.indicator if isinstance(item, Event) else as_variable(item))._node for item in items
    ]
    condition = Condition.of(given)
    groups = components(nodes) if given is None else [nodes]
    _require_values(group[0] for group in groups if len(group) == 1)
    parts = (part for group in groups if len(group) > 1 for part in _slices(group, condition))
    known = [] if condition.known is None else [condition.known]
    waits = has_waits([*nodes, *known, *condition.events])
    return all(_factorises(part, waits) for part in parts)


def _require_values(nodes: Iterable[Node]) -> None:
    """Raise if one is found to have no value, though the answer needs none of them."""
    for node in nodes:
        with suppress(LimitError, UnsupportedError):
            if node.parents and not has_waits([node]):
                within(min(steps_left() // 2, _STEPS_TO_LOOK), partial(measure, [node], []))


def _slices(nodes: list[Node], condition: Condition) -> Iterable[Measure]:
    """The joint measure of the nodes at each value of the known variable."""
    known = [] if condition.known is None else [condition.known]
    whole: Any = measure([*nodes, *known], condition.events)
    if whole.mass() == 0:
        raise impossible()
    if not known:
        return [whole]
    if (parts := whole.by_last()) is not None:
        return list(parts.values())
    seen = Apply(Comparison("==", whole.stand_in(-1)), known)
    return [measure(nodes, [*condition.events, seen])]


def _factorises(joint_law: Any, waits: bool) -> bool:
    if hasattr(joint_law, "factorises"):  # waits have their own test
        return bool(joint_law.factorises())
    if not isinstance(joint_law, Counted):
        from probkit.engine.infinite.independence import factorises

        found = factorises(joint_law)
        if found and waits and joint_law.latents.excluded:
            raise UnsupportedError(DEPENDS_ON_ZEROS)
        return found
    rows = joint_law.rows
    places = range(len(next(iter(rows))))
    margins = [merged((values[i], weight) for values, weight in rows.items()) for i in places]
    scale = sum(rows.values()) ** (len(margins) - 1)
    return len(rows) == prod(map(len, margins)) and all(
        weight * scale == prod(map(dict.__getitem__, margins, values))
        for values, weight in rows.items()
    )


def _nats(node: Node, condition: Condition) -> sympy.Expr:
    def of(*nodes: Node) -> sympy.Expr:
        whole = nodes[0] if len(nodes) == 1 else Apply(Joint(), nodes)
        law = measure([whole], condition.events).distribution()
        if len(nodes) > 1 and isinstance(law, Infinite) and sympy.Add(*law.point()) == 1:
            raise UndefinedError("a continuous variable that follows from another has no entropy")
        return law._entropy()

    if condition.known is None:
        return of(node)
    whole = measure([node, condition.known], condition.events)
    if isinstance(whole, Counted) or (parts := whole.by_last()) is None:
        return of(node, condition.known) - of(condition.known)
    laws = [(part.mass(), part.distribution()) for part in parts.values()]
    if len({law.is_discrete for _, law in laws}) > 1:
        raise UndefinedError("it has a density in some cases and masses in others, so no entropy")
    terms = (mass * law._entropy() for mass, law in laws)
    return sympy.expand_mul(sympy.Add(*terms) / whole.mass())


@answering
def entropy(
    x: Variable,
    /,
    *,
    given: Given[Any] | Variable = None,
    base: NumberLike = 2,
    limit: int = DEFAULT_LIMIT,
) -> sympy.Expr:
    """H(X) in bits. Given a variable Y it is H(X | Y), averaged over the values of Y.

    >>> from probkit import Die, RandomVariable
    >>> X = RandomVariable(Die(8))
    >>> entropy(X), entropy(X, given=X % 2)
    (3, 2)
    """
    return information(_nats(as_variable(x)._node, Condition.of(given)), base, ())


@answering
def mutual_information(
    x: Variable,
    y: Variable,
    /,
    *,
    given: Given[Any] | Variable = None,
    base: NumberLike = 2,
    limit: int = DEFAULT_LIMIT,
) -> sympy.Expr:
    """I(X; Y) = H(X) - H(X | Y), in bits."""
    first, second = as_variable(x)._node, as_variable(y)._node
    if given is None and len(components([first, second])) == 2:
        _require_values([first, second])
        return in_base(sympy.S.Zero, base)
    if measure([second], []).by_last() is None:  # the finite one, if any, is conditioned on
        first, second = second, first
    condition = Condition.of(given)
    both = second if condition.known is None else Apply(Joint(), [second, condition.known])
    try:
        gain = _nats(first, condition) - _nats(first, condition._replace(known=both))
    except UndefinedError as error:
        _slices([first, both], condition._replace(known=None))  # raises if the question is void
        raise UnsupportedError(f"it is found from two entropies, and {error}") from None
    return information(gain, base, ())
