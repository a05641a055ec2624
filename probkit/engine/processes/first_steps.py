"""The joint law of waits and what goes with them, answered by first-step equations."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import inf, isnan, prod
from typing import Any, NamedTuple, TypeAlias

from probkit.budget import spend
from probkit.distributions.categorical import weighted
from probkit.distributions.families.bernoulli import Bernoulli
from probkit.distributions.families.geometric import Geometric
from probkit.distributions.finite import Finite, Weights, merged, require_distinct
from probkit.distributions.protocol import Distribution
from probkit.engine.chains import leading_to
from probkit.engine.gaps import Partial, missing
from probkit.engine.graph import Apply, Child, Node, ancestors, gathered, number_family
from probkit.engine.measure import (
    Measure,
    Values,
    impossible,
    in_order,
    is_observation,
    measure,
    require_number,
)
from probkit.engine.plan import InapplicableError
from probkit.engine.processes.absorption import Absorbing, Bounds, End
from probkit.engine.processes.chances import Chances, everywhere
from probkit.engine.processes.features import DEPENDS_ON_ZEROS, UNSEEN, Tally, Threshold, Trials
from probkit.engine.processes.outcomes import (
    IF_FINITE,
    NEVER,
    Form,
    Need,
    Outcome,
    Polynomial,
    is_open,
    terms_of,
    times,
)
from probkit.engine.processes.product import (
    TOO_MANY,
    Product,
    Readings,
    finite_law,
    is_listed,
    readings_of,
)
from probkit.engine.processes.substitutes import without_processes
from probkit.engine.relations import AND, Comparison
from probkit.engine.samples.laws import without_samples
from probkit.errors import LimitError, UndefinedError, UnsupportedError
from probkit.numbers.arithmetic import expression, ratio
from probkit.numbers.comparison import equivalent
from probkit.numbers.conversion import Number
from probkit.numbers.lazy import holds_symbols, sympy

World: TypeAlias = tuple[Number, dict[Node, Any]]
"""A probability, and the values of the nodes that are known so far."""


class Row(NamedTuple):
    """At one end of the chain, the targets' values with their probability there."""

    end: int
    weight: Number
    values: Values


class Run:
    """The chain of a query, with just the states that it takes to tell the targets' values.

    With `exact`, those are plain values. Otherwise they may be polynomials in the tallies.
    """

    def __init__(
        self, targets: Sequence[Node], given: Sequence[Node], exact: bool, chances: Chances
    ) -> None:
        self.targets, self.conditions, self.exact = targets, gathered(given, AND), exact
        self.chances, roots = chances, [*targets, *self.conditions]
        self.readings = _with_geometric_draws(readings_of(roots), roots)
        self.product = Product(self.readings, chances)
        self.nodes, self.others = self._split(roots)
        self.bounds: Bounds = {}
        self.chain = plain = Absorbing.of(self.product, chances)
        while self._refined():
            self.chain = plain.keeping(self.bounds)
        outer = (node for node in self.conditions if node in self.others[0][1])
        if not self.rows and not chances.point and any(map(is_observation, outer)):
            raise InapplicableError  # a value of probability 0 may still have a density

    def _split(self, roots: list[Node]) -> tuple[list[Node], list[World]]:
        """The nodes that depend on the run, and the joint table of what else they take in."""
        inner = dict.fromkeys(self.readings)
        for node in ancestors(roots):
            if any(parent in inner for parent in node.parents):
                inner[node] = None
        needed, order = set(roots), []
        for node in reversed(ancestors(roots)):
            if node in needed and node in inner and node not in self.readings:
                needed.update(node.parents)
                order.append(node)
        outer = [node for node in ancestors(roots) if node in needed and node not in inner]
        if not outer:
            return order[::-1], [(1, {})]
        law = None
        with suppress(UndefinedError):  # the evidence, or the use of it, may make up for a gap
            law = finite_law(outer)
        if law is None:
            raise InapplicableError
        table = self.chances.of(law)
        return order[::-1], [(p, dict(zip(outer, row, strict=True))) for row, p in table.items()]

    def _refined(self) -> bool:
        """Work out the rows. If the states must keep more for that, say what and return True."""
        self.rows: list[Row] = []
        gaps: list[tuple[int, Exception]] = []
        known: dict[End, list[tuple[Number, Any]]] = {}
        for place, end in self.chain.ends.items():
            if end not in known:
                known[end] = list(self._values(end))
            for weight, values in known[end]:
                if isinstance(values, Partial):
                    if values.gaps[0].where is not True:
                        raise InapplicableError
                    gaps.append((place, values.gaps[0].error))
                else:
                    self.rows.append(Row(place, weight, values))
        needs = [(place, need) for place, need in gaps if isinstance(need, Need)]
        if not needs:
            for _, error in gaps:
                raise InapplicableError if isinstance(error, UnsupportedError) else error
            return False
        tests = [(need.form, need.low, need.high) for _, need in needs if need.high < inf]
        if not tests:  # an exact value is wanted, so it must be bounded wherever it is
            form = needs[0][1].form
            paths = leading_to([end for end, need in needs if need.form == form], self.chain.links)
            tests = [(form, *self.chain.reach(form, paths)[0])]
            if float in map(type, tests[0]):
                raise InapplicableError
        for form, low, high in tests:
            least, most = self.bounds.get(form, (low, high))
            self.bounds[form] = min(low, least), max(high, most)
        return True

    def _values(self, end: End) -> Iterator[tuple[Number, Any]]:
        """The targets' values wherever the evidence holds, with the probability given this end."""
        outcome = Outcome(dict(zip(self.bounds, end.kept, strict=True)), self.bounds)
        never = missing(UndefinedError(f"{NEVER}, and then this has no value: {IF_FINITE}"))
        items = (never if item is UNSEEN else item for item in end.items)
        read: dict[Any, Any] = dict(zip(self.product.items, items, strict=True))
        for k, (tally, drift) in enumerate(zip(self.product.tallies, end.drifts, strict=True)):
            read[tally] = never if isnan(drift) else drift or Polynomial({(k,): 1})
        own = {node: read[reading] for node, reading in self.readings.items()}
        worlds = [(p, own | others) for p, others in self.others]
        for node in self.nodes:
            spend(60 * len(worlds), "going through the ways to end", TOO_MANY)
            if isinstance(node, Child):
                worlds = [new for world in worlds for new in self._children(node, world, outcome)]
                continue
            if not isinstance(node, Apply):
                raise InapplicableError
            for _, known in worlds:
                known[node] = outcome.at(node.operation, [known[p] for p in node.parents])
                if holds_symbols(known[node]) and not node.operation.needs_numbers:
                    raise InapplicableError
            if node in self.conditions:
                worlds = [world for world in worlds if world[1][node] is not False]
        for p, known in worlds:
            holds = AND.at([known[node] for node in self.conditions])
            values = [known[node] for node in self.targets]
            if self.exact:
                values = [outcome.tried(partial(outcome.exactly, value)) for value in values]
            if holds is not False:
                gaps = (value for value in (holds, *values) if isinstance(value, Partial))
                yield p, next(gaps, tuple(values))

    def _children(self, node: Child, world: World, outcome: Outcome) -> Iterator[World]:
        p, known = world
        parent = outcome.tried(lambda: outcome.exactly(known[node.parents[0]]))
        if holds_symbols(parent):
            raise InapplicableError
        if not isinstance(parent, Partial):
            try:
                parent = node.kernel(parent)
            except LimitError:
                raise
            except Exception as error:
                parent = missing(error)
        if isinstance(parent, Partial):
            yield p, known | {node: parent}
        elif is_listed(parent):
            yield from ((p * q, known | {node: x}) for x, q in self.chances.of(parent).items())
        else:
            raise InapplicableError

    def total(self, rows: list[Row], function: Callable[..., Any]) -> Number:
        """The sum over the rows of the function's mean, times the row's probability."""
        values = [function(*row.values) for row in rows]
        if ends := {value for value in values if type(value) is float}:
            mean = "undefined" if len(ends) > 1 else "infinite"
            raise UndefinedError(f"the mean is {mean}, because {NEVER}: {IF_FINITE}")
        terms: dict[int, list[Any]] = {}
        for row, value in zip(rows, values, strict=True):
            pairs = terms_of(_numeric(value)).items()
            terms.setdefault(row.end, []).extend((powers, x * row.weight) for powers, x in pairs)
        return self.chain.mean({end: merged(own) for end, own in terms.items()}, self.chances)

    def mass(self, rows: list[Row]) -> Number:
        shares = merged((row.end, row.weight) for row in rows)
        if len(shares) == len(self.chain.ends) and all(share == 1 for share in shares.values()):
            return Fraction(1)
        return self.total(rows, lambda *values: 1)

    def least(self) -> Iterator[int]:
        """The least finite values of the only target, which has only whole ones."""
        rows = [row for row in self.rows if type(row.values[0]) is not float]
        ends = merged((line_of(row.values[0]), [row.end]) for row in rows)
        return (offset + self.chain.least(form, own) for (form, offset), own in ends.items())

    def find_divisors(self) -> None:
        """Tell `chances` of the amounts at whose zeros a way out is lost."""
        if self.chances.formulas and not self.chances.equations:
            self.total(self.rows, lambda *values: 1)

    def again(self, chances: Chances) -> Run:
        """The run at special values of the symbols."""
        try:
            return Run(self.targets, self.conditions, self.exact, chances)
        except InapplicableError:
            raise UnsupportedError(DEPENDS_ON_ZEROS) from None

    def special_runs(self) -> list[Run] | None:
        """The runs at the values of the symbols that close a way out; None if they are unknown.

        Those in which the evidence cannot hold, or the targets have no value, are left out.
        """
        runs: list[Run] = []
        self.find_divisors()
        if (points := self.chances.special_cases() if self.chances.doubts() else []) is None:
            return None
        for point in points:
            with suppress(UndefinedError):
                runs.append(self.again(Chances(point)))
        return [run for run in runs if run.rows]

    def factorises(self) -> bool:
        """Are the targets independent? Then their joint generating function is a product."""
        from probkit.symbolic.cells import solved_equations

        symbols: list[defaultdict[Any, Any]] = [defaultdict(sympy.Dummy) for _ in self.targets]

        counts = [any(is_open(row.values[k]) for row in self.rows) for k in range(len(symbols))]

        def mark(k: int, value: Any) -> Any:
            if counts[k] and type(value) is not float:
                return symbols[k][None], *line_of(value)
            return symbols[k][value], Form(()), 1

        whole = self.generating_function(self.rows, [partial(mark, k) for k in range(len(symbols))])
        ones = {z: 1 for own in symbols for z in own.values()}
        margins = (whole.xreplace(ones | {z: z for z in own.values()}) for own in symbols)
        tied = solved_equations(self.chances.totals)
        return equivalent(whole.xreplace(tied), sympy.Mul(*margins).xreplace(tied))

    def generating_function(
        self, rows: list[Row], marks: Sequence[Callable[[Any], Any]]
    ) -> sympy.Expr:
        """E[Π z^(form + offset)] over some rows. Each target's mark gives these three."""
        from probkit.numbers.algebra import cancelled

        terms = []
        groups: dict[Any, list[tuple[int, Any]]] = {}
        for row in rows:
            parts = [mark(value) for mark, value in zip(marks, row.values, strict=True)]
            weight = expression(row.weight) * prod(z**offset for z, _, offset in parts)
            forms = tuple((z, form) for z, form, _ in parts)
            groups.setdefault(forms, []).append((row.end, weight))
        for forms, weights in groups.items():
            terms.append(self.chain.generating_function(forms, merged(weights)))
        return cancelled(sympy.Add(*terms) / expression(self.mass(self.rows)))


def _with_geometric_draws(readings: Readings, roots: list[Node]) -> Readings:
    """A geometric variable is a wait too, in trials of its own."""
    for node in ancestors(roots):
        if isinstance(model := number_family(node), Geometric):
            success = Threshold((), 1, "successes")
            readings[node] = Trials(Bernoulli(model.p)), Tally(success)
    return readings


def _numeric(value: Any) -> Any:
    return value if type(value) in (Polynomial, float) else require_number(value)


class FirstSteps(Measure):
    """Raises InapplicableError if the query is beyond such equations."""

    def __init__(self, targets: Sequence[Node], given: Sequence[Node], exact: bool = False) -> None:
        self.targets, self.given, self.exact = targets, given, exact
        self.run = Run(targets, given, exact, Chances())

    def answer(self, work: Callable[[Run], Number]) -> Number:
        """What is read from the run, with a piece wherever the symbols make it another run."""

        def at(chances: Chances) -> Number:
            return work(self.run if chances is self.run.chances else self.run.again(chances))

        return everywhere(at, self.run.chances)

    def mass(self) -> Number:
        return self.answer(lambda run: run.mass(run.rows))

    def expect(self, function: Callable[..., Any]) -> Number:
        return self.answer(lambda run: _means(run, function)[0])

    def probability(self) -> Number:
        return self.expect(int)

    def covariance(self) -> Number:
        def work(run: Run) -> Number:
            sides = [lambda *v: v[0], lambda *v: v[-1]][: len(self.targets)]
            *means, both = _means(run, *sides, lambda *v: times([v[0], v[-1]]))
            return both - means[0] * means[-1]

        return self.answer(work)

    def _outcomes(self, target: Node) -> dict[Any, None] | None:
        """The values that one node has at any value of the symbols, if they are finitely many."""
        try:
            run = Run([target], self.given, True, Chances())
            runs = [run, *(run.special_runs() or ())]
        except (InapplicableError, UndefinedError, UnsupportedError):
            return None
        return dict.fromkeys(row.values[0] for run in runs for row in run.rows)

    def by_last(self) -> dict[Any, Measure] | None:
        *others, last = self.targets
        if (values := self._outcomes(last)) is None:
            return None
        seen = {value: Apply(Comparison("==", value), [last]) for value in values}
        return {value: measure(others, [*self.given, event]) for value, event in seen.items()}

    def stand_in(self, place: int) -> Any:
        roots = without_processes(without_samples([*self.targets, *self.given]), ())
        law: Any = measure(roots[: len(self.targets)], roots[len(self.targets) :])
        return law.stand_in(place)

    def table(self) -> Finite[Any, Any] | None:
        """The distribution of the only target, if it has finitely many values."""
        if (values := self._outcomes(self.targets[0])) is None:
            return None
        require_distinct(values := in_order(values))
        law = FirstSteps(self.targets, self.given, exact=True)
        masses = Weights.of(values, [law.expect(lambda v, x=x: int(v == x)) for x in values])
        return weighted(*masses)

    def distribution(self) -> Distribution[Any, Any]:
        _require_possible(self.run)
        if (table := self.table()) is not None:
            return table
        if any(type(row.values[0]) is tuple for row in self.run.rows):
            raise UnsupportedError("ask for the distribution of one wait at a time, or use P")
        from probkit.engine.processes.waiting_time import distribution_of

        return distribution_of(self)

    def may_be_infinite(self) -> bool:
        return any(float in map(type, row.values) for row in self.run.rows)

    def factorises(self) -> bool:
        if not self.run.factorises():
            return False
        if (runs := self.run.special_runs()) is None:
            raise UnsupportedError(DEPENDS_ON_ZEROS)
        return all(run.factorises() for run in runs)


def line_of(value: Any) -> tuple[Form, int]:
    """A value as a form plus an offset."""
    terms = terms_of(value)
    if any(len(powers) > 1 or not isinstance(x, int) for powers, x in terms.items()):
        raise UnsupportedError(
            "only a sum of whole multiples of waits has a formula for its masses: use P, E or Var"
        )
    slopes = sorted((powers[0], x) for powers, x in terms.items() if powers)
    return Form(tuple(slopes)), terms.get((), 0)


def _require_possible(run: Run) -> None:
    if run.rows:
        return
    if run.chances.formulas and not run.chances.point and run.special_runs() != []:
        raise UnsupportedError(
            "the condition can hold only where a probability is 0 or 1: give the symbols values"
        )
    raise impossible()


def _means(run: Run, *functions: Callable[..., Any]) -> list[Number]:
    _require_possible(run)
    mass = run.mass(run.rows)
    return [ratio(run.total(run.rows, function), mass) for function in functions]
