"""The working for each public query, as a title and steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple, cast

from probkit.budget import spend
from probkit.derivation.steps import Equation, Step
from probkit.display import listed, shortened
from probkit.distributions.protocol import Distribution
from probkit.engine.graph import (
    Node,
    OnGraph,
    Reading,
    Source,
    ancestors,
    fingerprint,
    gathered,
    labelled,
    rebuilt,
)
from probkit.engine.measure import measure
from probkit.engine.operations import Lookup
from probkit.engine.plan import InapplicableError, Query
from probkit.engine.relations import AND
from probkit.engine.rules import Covariance, Mean, Probability
from probkit.engine.samples.statistics import Draws
from probkit.engine.unknowns.space import holds_unknowns
from probkit.errors import ProbkitError
from probkit.numbers.conversion import is_number
from probkit.numbers.lazy import has_symbols, sympy
from probkit.numbers.notation import literal
from probkit.variables.events import as_event
from probkit.variables.queries import Condition
from probkit.variables.random_variable import as_variable
from probkit.working.identities import as_power
from probkit.working.legend import law_text, legend
from probkit.working.lessons import Teacher, steps_of
from probkit.working.models import equals, like, pinned
from probkit.working.names import Names
from probkit.working.notation import Quantity, Root
from probkit.working.restating import simplified
from probkit.working.steps import Conclusion, Masses, Statement, Unchecked, folded
from probkit.working.teaching import methods


class Draft(NamedTuple):
    title: str
    steps: list[Step]


Writer = Callable[..., Any]
WRITERS: dict[str, Writer] = {}
"""By the name of a function, or that of a class and its method. Each takes the result first."""


def writes(*names: str) -> Callable[[Writer], Writer]:
    def register(writer: Writer) -> Writer:
        WRITERS.update(dict.fromkeys(names, writer))
        return writer

    return register


def writer_for(query: Callable[..., Any]) -> Writer:
    def unknown(*arguments: Any, **options: Any) -> Draft:
        raise InapplicableError

    name, owner = getattr(query, "__name__", ""), getattr(query, "__self__", None)
    if not str(getattr(query, "__module__", "")).startswith("probkit."):
        return unknown
    if owner is None:
        return WRITERS.get(name, unknown)
    # Models above this package write their own: `_explain_<method>` returns a derivation.
    if own := getattr(owner, f"_explain_{name}", None):
        return cast(Writer, own)
    keys = (f"{kind.__name__}.{name}" for kind in type(owner).__mro__)
    write = next((WRITERS[key] for key in keys if key in WRITERS), unknown)
    return lambda result, *arguments, **options: write(result, owner, *arguments, **options)


def bare(
    query: Callable[..., Any], result: Any, arguments: Sequence[Any], options: Mapping[str, Any]
) -> Draft:
    """The call and its answer, where there is no working."""
    owner = getattr(query, "__self__", None)
    shown = [*map(described, arguments), *[f"{k}={described(v)}" for k, v in options.items()]]
    name = getattr(query, "__name__", "the function")
    name = f"{described(owner)}.{name}" if isinstance(owner, Distribution | OnGraph) else name
    title = shortened(f"{name}({', '.join(shown)})", 100)
    reason = "There is no working for this, only the answer."
    if is_number(result) and not isinstance(result, bool):
        return Draft(title, [Unchecked(Equation(reason, Quantity(title, result), result))])
    return Draft(
        title, [Unchecked(Conclusion(reason, [Statement("", [described(result)])], result))]
    )


def described(value: Any) -> str:
    if isinstance(value, OnGraph):
        return value.name or "…"
    if isinstance(value, list):
        return f"[{listed(value, described, 3)}]"
    return law_text(value) if isinstance(value, Distribution) else literal(value)


class Problem:
    """The nodes of a call's arguments, with their names and a teacher."""

    def __init__(self, items: Iterable[OnGraph], given: Any = None) -> None:
        self.steps: list[Step] = []
        items, condition = list(items), Condition.of(given)
        known = [] if condition.known is None else [condition.known]
        roots = _merged([*[item._node for item in items], *known, *condition.events])
        own = {
            node: item.name
            for node, item in zip(roots, items, strict=False)
            if item.name and item.name.isidentifier()
        }
        self.names = Names(roots, own, _symbols(roots))
        lines = legend(roots, self.names)
        lines += self.names.abbreviate(gathered(roots[len(items) + len(known) :], AND))
        if lines:
            self.steps.append(Statement("The model.", lines))
        roots = simplified(roots, self.names, self.steps)
        self.nodes = roots[: len(items)]
        self.known = roots[len(items)] if known else None
        self.given = gathered(roots[len(items) + len(known) :], AND)
        self.teacher = Teacher(self.names, methods())
        if holds_unknowns(roots):  # as their answers print
            self.teacher.brackets = "()"
        if any((seen := pinned(event)) and has_symbols(seen[1]) for event in self.given):
            with suppress(InapplicableError, ProbkitError):
                self._assume_possible()

    def _assume_possible(self) -> None:
        """A value that is observed as a symbol lies where the condition has a density."""
        from probkit.working.calculus import conditions
        from probkit.working.integrals import where_observable

        if claims := where_observable(self.given, self.teacher):
            self.teacher.assumed += claims
            reason = f"Take {conditions(claims)[0]}: beyond that, the condition has density 0."
            self.steps.append(Statement(reason))

    def point(self, model: Distribution[Any, Any], name: str) -> Any:
        """A symbol for a value, which is from now on taken to be within the model's support."""
        from probkit.working.calculus import conditions
        from probkit.working.regions import inside, symbol_for

        if isinstance(model.point(), tuple):
            raise InapplicableError
        fresh = symbol_for(name, model.is_discrete, self.names.taken)
        point = sympy.Symbol(fresh.name, **fresh.assumptions0)
        if claims := inside(model, point):
            self.teacher.assumed += claims
            self.steps.append(Statement(f"Take any {point} with {conditions(claims)[0]}."))
        return point

    def work(self, query: Query) -> Quantity:
        """Add the steps that answer a query."""
        plan = self.teacher._remembered(query)
        self.add(steps_of(plan))
        return Quantity(self.teacher.quantity(query), plan.value)

    def work_all(self, queries: Sequence[Query]) -> list[Quantity]:
        """Of many like queries, only the first two show their steps. All are rechecked."""
        shown = len(queries) if len(queries) < 5 else 2
        found = list(map(self.work, queries[:shown]))
        count = len(self.steps)
        found += map(self.work, queries[shown:])
        if hidden := self.steps[count:]:
            self.steps[count:] = [folded("The other values are found in the same way", hidden)]
        return found

    def add(self, steps: Iterable[Step]) -> None:
        said = set(map(repr, self.steps))
        self.steps += [step for step in steps if repr(step) not in said]

    def answer(self, query: Query, result: Any = None) -> Draft:
        if self.known is not None:
            return self._as_variable(query, self.known, result)
        first = query.nodes[0]
        if isinstance(base := as_power(first)[0], Source) and len(query.nodes) == 1:
            self.teacher.subject = base
        found = self.work(query)
        last = self.steps[-1] if self.steps else None
        last = last.step if isinstance(last, Unchecked) else last
        if not isinstance(last, Equation) or last.sides[0].text() != found.text():
            source = "table" if isinstance(last, Masses) else "model"
            self.steps.append(Equation(f"This is read from the {source}.", found, found.value))
        return Draft(found.name, self.steps)

    def _as_variable(self, query: Query, known: Node, result: Any) -> Draft:
        """The question is asked at each value of the known variable, or at a symbol for one."""
        function, name = result._node.operation, self.names.text(known)
        if isinstance(function, Lookup):
            answers = dict(islice(function.table.items(), 12))
        else:
            point = self.point(
                measure([known], self.given).distribution(), name if len(name) == 1 else "t"
            )
            answers = {point: function.formula.xreplace({function.point: point})}
        cases = ([equals(known, value), *query.given] for value in answers)
        found = self.work_all([like(query, query.nodes, case) for case in cases])
        lines = [Equation("", *pair) for pair in zip(found, answers.values(), strict=True)]
        title = self.teacher.quantity(like(query, query.nodes, [known, *query.given]))
        reason = f"So {title} is this function of {name}."
        return Draft(title, [*self.steps, Conclusion(reason, lines, result)])

    def conclude(self, reason: str, name: str, formula: Any) -> Draft:
        quantity = Quantity(name, formula.value)
        return Draft(name, [*self.steps, Equation.worked(reason, quantity, formula)])

    def bar(self, sign: str = " | ") -> str:
        """The conditions, as they follow a name."""
        conditions = [self.known, *self.given] if self.known else self.given
        return sign + self.names.events(conditions) if conditions else ""


def _merged(roots: list[Node]) -> list[Node]:
    """With one node for what is written twice, as deck[0] may be, and one object for each law."""
    seen: dict[Any, Any] = {}
    laws: dict[int, Any] = {}

    def first(node: Node) -> Node:
        if isinstance(node, Reading):
            return seen.setdefault((node.parents, type(node.feature), node.feature), node)  # type: ignore[no-any-return]  # a node
        if type(node) is Source:
            model = node.distribution
            if id(model) not in laws:
                laws[id(model)] = seen.setdefault(fingerprint(model), model)
            if laws[id(model)] is not model:
                return Source(laws[id(model)], node.repeat, node.is_space)
        return node

    nodes = ancestors(roots)
    spend(150 * len(nodes), "reading the model", "use fewer variables")
    if any(isinstance(node, Draws) for node in nodes):
        return roots
    new = dict(zip(nodes, rebuilt(nodes, nodes, first), strict=True))
    for old, node in new.items():
        labelled(node, getattr(old, "label", None))
    return [new[root] for root in roots]


def _symbols(roots: Sequence[Node]) -> set[str]:
    """The names that the user's symbols have taken."""
    held = (
        getattr(n, part, None) for n in ancestors(roots) for part in ("distribution", "law", "size")
    )
    parts = {id(part): part for part in held}.values()
    return {symbol.name for part in parts for symbol in getattr(part, "free_symbols", ())}


@writes("P")
def _probability(result: Any, *events: Any, given: Any = None) -> Draft:
    problem = Problem(map(as_event, events), given)
    return problem.answer(Probability(problem.nodes, problem.given), result)


@writes("E")
def _mean(result: Any, x: Any, given: Any = None) -> Draft:
    problem = Problem([as_variable(x)], given)
    return problem.answer(Mean(problem.nodes[0], problem.given), result)


@writes("Var", "Cov")
def _covariance(result: Any, *variables: Any, given: Any = None) -> Draft:
    problem = Problem(map(as_variable, variables), given)
    return problem.answer(Covariance(problem.nodes[0], problem.nodes[-1], problem.given), result)


@writes("SD")
def _deviation(result: Any, x: Any, given: Any = None) -> Draft:
    problem = Problem([as_variable(x)], given)
    if problem.known is not None:
        raise InapplicableError
    (node,) = problem.nodes
    variance = problem.work(Covariance(node, node, problem.given))
    name = f"SD({problem.names.text(node)}{problem.bar()})"
    return problem.conclude("The standard deviation is the root of that.", name, Root([variance]))


@writes("Corr")
def _correlation(result: Any, *variables: Any, given: Any = None) -> Draft:
    problem = Problem(map(as_variable, variables), given)
    if problem.known is not None:
        raise InapplicableError
    x, y = problem.nodes
    v, w, c = (problem.work(Covariance(a, b, problem.given)) for a, b in ((x, x), (y, y), (x, y)))
    name = f"Corr({problem.names.text(x)}, {problem.names.text(y)}{problem.bar()})"
    return problem.conclude("Divide by both standard deviations.", name, c / Root([v * w]))
