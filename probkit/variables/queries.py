"""P, E, Var and the rest. `given=` takes an event, a list of events, or variables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias, TypeVar, overload

from probkit.budget import DEFAULT_LIMIT
from probkit.engine.graph import Apply, Node, ancestors
from probkit.engine.measure import Measure, impossible, measure
from probkit.engine.operations import Formula, Lookup, Product
from probkit.engine.plan import answer
from probkit.engine.processes.features import has_waits
from probkit.engine.relations import AND, Comparison
from probkit.engine.rules import Covariance, Mean, Probability
from probkit.engine.samples.statistics import may_hold_samples
from probkit.engine.unknowns.space import holds_unknowns
from probkit.errors import InputError, UndefinedError
from probkit.numbers.answers import answering
from probkit.numbers.arithmetic import expression, settled, square_root
from probkit.numbers.comparison import is_zero
from probkit.numbers.conversion import Number
from probkit.numbers.lazy import has_symbols, sympy
from probkit.variables.combinations import joint
from probkit.variables.events import Event, as_event
from probkit.variables.random_variable import (
    Given,
    RandomVariable,
    as_variable,
    conditions_in,
    evidence,
    variable,
)

W = TypeVar("W")

# The built-in sum of no variables is 0, so its type always allows an int.
Quantity: TypeAlias = "RandomVariable[int | float | Fraction, W] | int"
Variable: TypeAlias = "RandomVariable[Any, Any]"


class Condition(NamedTuple):
    """`given=`, taken apart: events that hold, and a variable whose value is known."""

    events: list[Node]
    known: Node | None

    @classmethod
    def of(cls, given: Any) -> Condition:
        items = conditions_in(given)
        variables = [item for item in items if isinstance(item, RandomVariable)]
        events = evidence([item for item in items if not isinstance(item, RandomVariable)])
        known = variables[0] if len(variables) == 1 else joint(variables) if variables else None
        return cls(events, None if known is None else known._node)

    def without_sums(self, node: Node) -> Node | None:
        """A node with the same conditional mean, if a sample's sums can be averaged out of it."""
        if self.known is None or not may_hold_samples(ancestors([node])):
            return None
        from probkit.engine.samples.rules import without_sums

        return without_sums(node, [*self.events, self.known])

    def as_variable(self, targets: Sequence[Node], read: Callable[[Measure], Number]) -> Any:
        """The answer at each value of the known variable, as a function of that variable."""
        assert self.known is not None
        whole: Any = measure([*targets, self.known], self.events)
        if whole.mass() == 0:
            raise impossible()
        roots = [*targets, self.known, *self.events]
        if (parts := whole.by_last()) is not None:
            table, errors = {}, {}
            for value, part in parts.items():
                try:
                    table[value] = settled(read(part))
                except UndefinedError as error:  # which counts only if that value can happen
                    errors[value] = error
            if not table:
                raise next(iter(errors.values()))
            table = _with_poles(table, lambda value: parts[value].mass(), roots)
            return variable(Apply(Lookup(table, errors), [self.known]))
        point = whole.stand_in(-1)
        seen = Apply(Comparison("==", point), [self.known])
        law = measure(targets, [*self.events, seen])
        formula = _with_poles({point: expression(read(law))}, lambda _: 1, roots)[point]
        if self.events:
            from probkit.symbolic.singularities import where_zero

            # One value of a continuous variable has probability 0, so only a count's matter.
            counts = [x for x in sympy.flatten([point]) if x.is_integer]
            ruled_out = where_zero(expression(law.mass()), counts)
            formula = sympy.Piecewise((sympy.nan, ruled_out), (formula, True))
        return variable(Apply(Formula(point, formula), [self.known]))


def _with_poles(
    means: dict[Any, Any], chance: Callable[[Any], Number | int], roots: list[Node]
) -> dict[Any, Any]:
    formulas = [case for case, mean in means.items() if has_symbols(mean)]
    if not formulas or not has_waits(roots):
        return means
    from probkit.engine.processes.rules import with_endless_poles

    return means | with_endless_poles({x: (means[x], chance(x)) for x in formulas}, roots)


@overload
def P(*events: Event[W], given: Variable, limit: int = ...) -> RandomVariable[W, W]: ...
@overload
def P(*events: Event[W], given: Given[W] = None, limit: int = ...) -> W: ...
@answering
def P(*events: Event[Any], given: Any = None, limit: int = DEFAULT_LIMIT) -> Any:
    """The probability that all the events happen: P(A, B | C) is `P(A, B, given=C)`.

    >>> from probkit import Die, iid
    >>> X, Y = iid(Die(), 2)
    >>> P(X == 6, given=X + Y >= 11)
    Fraction(2, 3)
    """
    if not events:
        raise InputError("P needs an event, as in P(X > 2)")
    nodes, condition = [as_event(event)._node for event in events], Condition.of(given)
    if condition.known is None:
        return answer(Probability(nodes, condition.events))
    whole = Apply(AND, nodes)
    return condition.as_variable([whole], lambda part: part.probability())


@overload
def E(x: Quantity[W], /, *, given: Variable, limit: int = ...) -> RandomVariable[W, W]: ...
@overload
def E(x: Quantity[W], /, *, given: Given[W] = None, limit: int = ...) -> W: ...
@answering
def E(x: Any, /, *, given: Any = None, limit: int = DEFAULT_LIMIT) -> Any:
    """The expected value. Given a variable Y, it is a variable too: a function of Y.

    >>> from probkit import Die, iid
    >>> X, Y = iid(Die(), 2)
    >>> E(X, given=X + Y >= 10), E(E(X, given=X + Y))
    (Fraction(16, 3), Fraction(7, 2))
    """
    node, condition = as_variable(x)._node, Condition.of(given)
    if condition.known is None:
        return answer(Mean(node, condition.events))
    node = condition.without_sums(node) or node
    return condition.as_variable([node], lambda part: part.mean())


@overload
def Cov(
    x: Quantity[W], y: Quantity[W], /, *, given: Variable, limit: int = ...
) -> RandomVariable[W, W]: ...
@overload
def Cov(x: Quantity[W], y: Quantity[W], /, *, given: Given[W] = None, limit: int = ...) -> W: ...
@answering
def Cov(x: Any, y: Any, /, *, given: Any = None, limit: int = DEFAULT_LIMIT) -> Any:
    """The covariance, E[XY] - E[X] E[Y]."""
    first, second, condition = as_variable(x)._node, as_variable(y)._node, Condition.of(given)
    if condition.known is None:
        return answer(Covariance(first, second, condition.events))
    if condition.without_sums(Apply(Product(), [first, second])):
        known: Any = [*map(Event, condition.events), variable(condition.known)]
        x, y = variable(first), variable(second)
        return E(x * y, given=known) - E(x, given=known) * E(y, given=known)
    return condition.as_variable([first, second], lambda part: part.covariance())


@overload
def Var(x: Quantity[W], /, *, given: Variable, limit: int = ...) -> RandomVariable[W, W]: ...
@overload
def Var(x: Quantity[W], /, *, given: Given[W] = None, limit: int = ...) -> W: ...
@answering
def Var(x: Any, /, *, given: Any = None, limit: int = DEFAULT_LIMIT) -> Any:
    """The variance, E[X²] - E[X]²."""
    x = as_variable(x)
    return Cov(x, x, given=given, limit=limit)


@answering
def SD(
    x: Quantity[Any], /, *, given: Given[Any] | Variable = None, limit: int = DEFAULT_LIMIT
) -> sympy.Expr:
    """The standard deviation, the square root of the variance."""
    variance = Var(x, given=given, limit=limit)
    return variance ** "1/2" if isinstance(variance, RandomVariable) else square_root(variance)


@answering
def Corr(
    x: Quantity[Any],
    y: Quantity[Any],
    /,
    *,
    given: Given[Any] | Variable = None,
    limit: int = DEFAULT_LIMIT,
) -> sympy.Expr:
    """The correlation, Cov(X, Y)/(SD(X) SD(Y))."""
    given = (
        list(given)
        if isinstance(given, Iterable) and not isinstance(given, RandomVariable)
        else given
    )
    variances = [Var(each, given=given, limit=limit) for each in (x, y)]
    spreads = variances[0] * variances[1]
    covariance = Cov(x, y, given=given, limit=limit)
    if isinstance(spreads, RandomVariable):
        return covariance / spreads ** "1/2"
    if any(not has_symbols(v) and is_zero(v) for v in variances) or spreads == 0:
        raise UndefinedError("a variable that does not vary has no correlation")
    if holds_unknowns([as_variable(x)._node]):  # sympy cannot tell that their sums are positive
        from probkit.numbers.algebra import factored

        first, second = (square_root(factored(variance)) for variance in variances)
        return factored(covariance) / (first * second)
    found = settled(expression(covariance) / square_root(settled(spreads)))
    if not has_symbols(spreads):
        return found
    from probkit.symbolic.singularities import where_finite

    return where_finite(expression(found), [spreads])
