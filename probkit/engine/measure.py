"""The joint law of some variables together with the evidence, and the answers read from it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from probkit.distributions.categorical import weighted
from probkit.distributions.finite import merged
from probkit.distributions.protocol import Distribution
from probkit.engine.finite.columns import Column
from probkit.engine.finite.evaluation import Engine, run
from probkit.engine.finite.networks import network_rows
from probkit.engine.gaps import unwrapped
from probkit.engine.graph import Node, gathered
from probkit.engine.processes.features import has_waits
from probkit.engine.relations import AND, Comparison
from probkit.errors import InputError, UndefinedError
from probkit.numbers.arithmetic import ratio, total
from probkit.numbers.conversion import Number, is_number
from probkit.numbers.lazy import has_symbols, holds_symbolic
from probkit.numbers.notation import literal

Values = tuple[Any, ...]


def impossible() -> UndefinedError:
    return UndefinedError(
        "the condition has probability 0, so nothing is defined given it. Of a continuous "
        "variable, only `variable == constant` can be given: for X == Y write X - Y == 0"
    )


def require_number(value: Any) -> Any:
    if not is_number(value):
        what = "a tuple" if holds_symbolic(value) else literal(value)
        raise InputError(
            f"a mean needs numbers, and the variable can be {what}: turn it into a "
            "number with map, or take one component with X[i]"
        )
    return value


class Measure(ABC):
    """Tuples of the targets' values, weighted by their probability together with the evidence."""

    @property
    def is_density(self) -> bool:
        """Does a value that is given count by its density?"""
        return False

    @abstractmethod
    def mass(self) -> Number:
        """The probability of the evidence."""

    @abstractmethod
    def expect(self, function: Callable[..., Any]) -> Number:
        """The mean of a function of the targets' values, given the evidence."""

    @abstractmethod
    def probability(self) -> Number:
        """The probability of the only target, an event, given the evidence."""

    @abstractmethod
    def by_last(self) -> dict[Any, Measure] | None:
        """The measure of the other targets at each value of the last; None if those are endless."""

    @abstractmethod
    def distribution(self) -> Distribution[Any, Any]:
        """The distribution of the only target, given the evidence."""

    def stand_in_law(self) -> Distribution[Any, Any]:
        """The distribution as a step to an answer: it must hold at every value of the symbols."""
        return self.distribution()

    def mean(self) -> Number:
        """Of the only target, given the evidence."""
        return self.expect(lambda value: value)

    def require_mean(self) -> Number:
        """0, if the only target has a mean."""
        return 0 * self.mean()

    def over(self, evidence: Measure) -> Number:
        """The probability of this measure's evidence, given a part of it."""
        return ratio(self.mass(), evidence.mass())

    def covariance(self) -> Number:
        """Of the first target and the last."""
        product = self.expect(lambda *v: require_number(v[0]) * require_number(v[-1]))
        means = self.expect(lambda *v: v[0]), self.expect(lambda *v: v[-1])
        value = total([product, -means[0] * means[1]])
        if formulas := list(filter(has_symbols, [product, *means])):
            from probkit.symbolic.singularities import where_finite

            return where_finite(value, formulas)
        return value


class Counted(Measure):
    """Whole weights on finitely many values."""

    def __init__(self, rows: dict[Values, int], scale: int) -> None:
        self.rows, self.scale = rows, scale

    def mass(self) -> Fraction:
        return Fraction(ratio(sum(self.rows.values()), self.scale))

    def _share(self, weight: Number | int) -> Number:
        if not self.rows:
            raise impossible()
        return ratio(weight, sum(self.rows.values()))

    def expect(self, function: Callable[..., Any]) -> Number:
        groups = merged((function(*values), weight) for values, weight in self.rows.items())
        # Large weights are added as integers, and meet each denominator only once.
        parts = merged((require_number(v).denominator, v.numerator * w) for v, w in groups.items())
        return self._share(total(ratio(part, denominator) for denominator, part in parts.items()))

    def probability(self) -> Number:
        return self._share(self.rows.get((True,), 0))

    def by_last(self) -> dict[Any, Measure]:
        groups: dict[Any, dict[Values, int]] = {}
        for values, weight in self.rows.items():
            groups.setdefault(values[-1], {})[values[:-1]] = weight
        return {value: Counted(rows, self.scale) for value, rows in groups.items()}

    def distribution(self) -> Distribution[Any, Any]:
        if not self.rows:
            raise impossible()
        return weighted(in_order({values[0]: weight for values, weight in self.rows.items()}))


def in_order(table: dict[Any, Any]) -> dict[Any, Any]:
    """Sorted by outcome, if outcomes sort."""
    with suppress(TypeError):
        return {outcome: table[outcome] for outcome in sorted(table)}
    return table


def is_observation(node: Node) -> bool:
    return isinstance(node.operation, Comparison) and node.operation.sign == "=="


def measure(
    targets: Sequence[Node],
    given: Sequence[Node],
    also: Sequence[Node] = (),
    as_sets: bool = False,
    by_cdfs: bool = False,
) -> Measure:
    """The targets with the evidence `given`. Events in `also` must hold, by probability alone."""
    conditions = gathered(given, AND)
    if not as_sets and (table := network_rows(targets, [*conditions, *also])):
        return Counted(*table)
    if waits := has_waits([*targets, *given, *also]):
        from probkit.engine.processes.rules import measure_of_waits, where_endless

        if (found := measure_of_waits(targets, [*given, *also])) is not None:
            return found
    observed = [*map(is_observation, conditions), *[False] * len(also)]

    def query(engine: Engine) -> Measure:
        columns = engine.columns(targets, [*conditions, *also], len(also))
        outputs, evidence = columns[: len(targets)], columns[len(targets) :]
        # Evidence that is not plainly true or false comes out beside the targets.
        open_places = [i for i, column in enumerate(evidence) if column.symbolic or column.partial]
        filters = [_not_false(column) for column in evidence]
        rows, scale = engine.marginal(0, outputs + [evidence[i] for i in open_places], filters)
        if engine.latents is None and not any(column.symbolic for column in columns):
            for values in rows if any(column.partial for column in columns) else ():
                for gap in unwrapped(values)[1]:
                    raise gap.error
            if open_places:
                rows = merged((values[: len(targets)], w) for values, w in rows.items())
            return Counted(rows, scale)
        from probkit.engine.infinite.evidence import mixture_of

        if waits and engine.symbolic().known:
            engine.symbolic().excluded.update(
                dict.fromkeys(where_endless(targets, [*given, *also]))
            )
        return mixture_of(engine, rows, scale, len(targets), [observed[i] for i in open_places])

    return run(query, as_sets, by_cdfs)


def _not_false(column: Column) -> Column:
    if not column.symbolic and not column.partial:
        return column
    return Column(column.scope, [value is not False for value in column.values])
