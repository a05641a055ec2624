"""The rules for a query that waits. Each keeps what it computed, so that it can be shown."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any

from probkit.distributions.families.bernoulli import Bernoulli
from probkit.engine.chains import Equations
from probkit.engine.graph import Node, ancestors, gathered
from probkit.engine.measure import Measure, impossible, is_observation
from probkit.engine.plan import InapplicableError, Query, Rule, answer
from probkit.engine.processes.absorption import Absorbing
from probkit.engine.processes.chances import Chances, everywhere
from probkit.engine.processes.features import (
    DEPENDS_ON_ZEROS,
    Tally,
    has_waits,
    is_endless,
    is_time,
)
from probkit.engine.processes.first_steps import FirstSteps
from probkit.engine.processes.horizon import Forward, has_horizon, marks_of
from probkit.engine.processes.product import Product, readings_of
from probkit.engine.processes.substitutes import (
    Record,
    by_process,
    family_of,
    prefers_family,
    reads_endless_items,
    without_processes,
)
from probkit.engine.relations import AND, Comparison, Membership, Relation
from probkit.engine.samples.statistics import Draws
from probkit.errors import ProbkitError, UndefinedError, UnsupportedError
from probkit.numbers.arithmetic import expression, settled
from probkit.numbers.conversion import Number
from probkit.numbers.lazy import is_symbolic, sympy

if TYPE_CHECKING:
    from probkit.engine.processes.powers import Power

Question = Callable[[Measure], Number]


_MOST_SIDE_BY_SIDE = 3  # experiments, if each wait has a family that can be used instead


def _methods(targets: Sequence[Node], given: Sequence[Node]) -> list[type[_OfWaits]]:
    """Those that may fit, in order."""
    required = gathered(given, AND)
    marks = marks_of([*targets, *required], required)
    groups = by_process(found := readings_of([*targets, *required]))
    seen = (found[node] for node in required if node in found and is_observation(node))
    if any(
        not process.distribution.is_discrete and len(at.read or ()) == 1 for process, at in seen
    ):
        raise UnsupportedError("beside a wait, give a continuous trial a range, and not one value")
    if not groups:
        return [MatrixPowers]
    if any(reads_endless_items(own) or prefers_family(own, marks) for own in groups):
        return [MassFunction]
    if all(has_horizon(readings, marks) for readings in groups):
        return [StepByStep]
    if len(groups) > _MOST_SIDE_BY_SIDE and all(map(family_of, groups)):
        return [MassFunction, FirstStepAnalysis]
    return [FirstStepAnalysis, MassFunction]


def measure_of_waits(targets: Sequence[Node], given: Sequence[Node]) -> Measure | None:
    """None if the waits are to be replaced by ordinary variables."""
    with suppress(InapplicableError):
        if _methods(targets, given)[0] is FirstStepAnalysis:
            return FirstSteps(targets, given)
    return None


def rules_for_waits(query: Query, targets: Sequence[Node], read: Question) -> list[Rule]:
    return [method(query, targets, read) for method in _methods(targets, query.given)]


class _OfWaits(Rule):
    cost = 100  # after linearity over a few terms, which keeps the chains small

    def __init__(self, query: Query, targets: Sequence[Node], read: Question) -> None:
        self.query, self.targets, self.given, self.read = query, targets, query.given, read


def _plain(query: Query, record: Record, ties: bool = False) -> Query:
    """The same query, about ordinary variables."""
    required, plain = gathered(query.given, AND), copy(query)
    roots = without_processes([*plain.nodes, *required], required, record, ties)
    plain.nodes, plain.given = roots[: len(plain.nodes)], roots[len(plain.nodes) :]
    return plain


class Increments(Rule):
    """Two arrivals that may be the same one are apart by the sum of a sample that may be empty."""

    name = "the times between arrivals"

    def __init__(self, plain: Query) -> None:
        self.parts = [plain]

    @classmethod
    def of(cls, query: Query) -> Increments | None:
        with suppress(UnsupportedError):
            plain = _plain(query, Record(), ties=True)
            if any(isinstance(node, Draws) for node in ancestors([*plain.nodes, *plain.given])):
                return cls(plain)
        return None

    def run(self, *values: Number) -> Number:
        return values[0]


class FirstStepAnalysis(_OfWaits):
    """Once run, it has the `chain`, whose `text(state)` names a state, and its `equations`."""

    name = "first-step analysis"
    chain: Absorbing
    equations: list[Equations]

    def run(self, *values: Number) -> Number:
        law = FirstSteps(self.targets, self.given)
        self.chain, self.equations = law.run.chain, law.run.chances.equations
        return self.read(law)


class StepByStep(_OfWaits):
    """Once run, it has `tables`: for each experiment, the chances of its states at each step."""

    name = "the distribution after each step"
    tables: list[Forward]

    def run(self, *values: Number) -> Number:
        self.tables = (record := Record()).tables
        return answer(_plain(self.query, record))


class MatrixPowers(_OfWaits):
    """Once run, it has the `powers` that were taken."""

    name = "powers of the transition matrix"
    powers: list[Power]

    def run(self, *values: Number) -> Number:
        self.powers = (first := Record()).powers

        def work(chances: Chances) -> Number:
            return answer(
                _plain(self.query, first if chances is first.chances else Record(chances))
            )

        return everywhere(work, first.chances)


class MassFunction(_OfWaits):
    """Each wait is a draw from its own distribution, or a sum of such draws."""

    name = "the distribution of the wait"

    @cached_property
    def parts(self) -> list[Query]:  # type: ignore[override]  # worked out only if it is tried
        return [_plain(self.query, Record())]

    def blamed(self, error: UndefinedError) -> ProbkitError:
        if error.args == impossible().args and where_endless(self.targets, self.given):
            return UnsupportedError(
                f"the condition cannot hold if the waits end, so {DEPENDS_ON_ZEROS}"
            )
        return error

    def run(self, *values: Number) -> Number:
        (value,), roots = values, [*self.targets, *self.given]
        if is_symbolic(value):
            value = settled(value.replace(_has_root_below, sympy.radsimp))  # type: ignore[union-attr]  # just checked
        # An endless sum of masses misses the wait that never ends, unless it is continuous there.
        formula, test = expression(value), roots[0].operation
        is_short = len(roots) == 1 and type(test) is Comparison and test.sign in ("==", "<", "<=")
        is_short = is_short and is_endless(roots[0].parents[0])
        times = all(map(is_time, filter(is_endless, ancestors(roots))))
        if _only_compared(roots) and (is_short or (times and not formula.has(sympy.Piecewise))):
            return value
        chances = _chances_of_ending(roots)
        return chances.stated(formula) if chances.doubts() else value


def _chances_of_ending(roots: list[Node]) -> Chances:
    """Where one of its `doubts` is 0 a wait never ends, which its formula does not allow for."""
    chances = Chances()
    for readings in by_process(readings_of(roots)):
        for node, (process, feature) in readings.items():
            if not is_endless(node):
                continue
            if prefers_family({node: (process, feature)}, {}):
                chance = family_of({node: (process, feature)}).parameters["p"]  # type: ignore[union-attr]  # it has one
                chances.of(Bernoulli(chance))
                chances.divisors.append(chance)
            else:
                alone = Product({node: (process, Tally(feature.end))}, chances)
                chain = Absorbing.of(alone, chances)
                if chances.formulas:
                    chain.mean({end: {(): 1} for end in chain.ends}, chances)
    return chances


def with_endless_poles(
    cases: dict[Any, tuple[Any, Number | int]], roots: list[Node]
) -> dict[Any, Any]:
    """From each case's mean and chance, the mean: nan where it is infinite, 0 if the chance is."""
    from probkit.symbolic.singularities import divisors

    poles = {case: divisors(mean) for case, (mean, _) in cases.items()}
    endless = _chances_of_ending(roots).doubts() if any(poles.values()) else []

    def stated(case: Any, mean: sympy.Expr, chance: Number | int) -> sympy.Expr:
        idle, infinite = (
            sympy.Or(*[sympy.Eq(x, 0) for x in poles[case] if {x, -x} & {*zeros}])
            for zeros in (divisors(1 / expression(settled(chance))), endless)
        )
        return sympy.Piecewise((0, idle), (sympy.nan, infinite), (mean, True))

    return {case: stated(case, *pair) for case, pair in cases.items()}


def where_endless(targets: Sequence[Node], given: Sequence[Node]) -> list[sympy.Basic]:
    """The values of the symbols at which ordinary variables cannot stand for the waits."""
    if MassFunction not in _methods(targets, given):
        return []
    return [sympy.Eq(doubt, 0) for doubt in _chances_of_ending([*targets, *given]).doubts()]


def _has_root_below(part: sympy.Basic) -> bool:
    return bool(part.is_Pow and part.exp.is_negative and part.is_number and part.base.is_algebraic)


def _only_compared(roots: list[Node]) -> bool:
    """With what is finite for sure?"""
    uses = [node for node in ancestors(roots) if any(map(is_endless, node.parents))]
    return not any(map(is_endless, roots)) and all(
        isinstance(node.operation, Comparison | Membership | Relation)
        and sum(has_waits([parent]) for parent in node.parents) == 1
        for node in uses
    )
