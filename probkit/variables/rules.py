"""The chain rule, total probability and Bayes' rule, with their working.

The engine computes each side of each equation by itself, so `verify()` compares two routes. In a
finite model the terms of a long side come from one pass, and otherwise from a query each.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias, TypeVar, cast

from probkit.budget import DEFAULT_LIMIT, bounded, spend, steps_left, within
from probkit.derivation.steps import Equation, Note, Step
from probkit.derivation.terms import Product, Sum, Term, probability
from probkit.derivation.working import Derivation
from probkit.display import shortened
from probkit.distributions.finite import Finite
from probkit.engine.finite.filtering import successive_chances
from probkit.engine.graph import Apply, Node
from probkit.engine.measure import Counted, measure
from probkit.engine.operations import Linear
from probkit.engine.plan import InapplicableError
from probkit.errors import InputError, LimitError, ProbkitError, UnsupportedError
from probkit.numbers.arithmetic import ratio
from probkit.numbers.comparison import equivalent
from probkit.numbers.conversion import Number
from probkit.numbers.notation import show
from probkit.variables.combinations import sum_of
from probkit.variables.events import Event, all_of, as_event
from probkit.variables.queries import P
from probkit.variables.random_variable import Given, RandomVariable

W = TypeVar("W")
R = TypeVar("R")

Partition: TypeAlias = "RandomVariable[Any, Any] | Iterable[Event[Any]]"

_STEPS_PER_TERM = 100


def _named(event: object, fallback: str) -> Event[Any]:
    found = as_event(event)
    return found if found.name else found.named(fallback)


def _p(*events: Event[Any], given: Sequence[Event[Any]] = (), value: Number | None = None) -> Term:
    def names(some: Sequence[Event[Any]]) -> str:
        ends = some if len(some) < 60 else [*some[:30], *some[-30:]]
        return shortened(", ".join(event.name or "" for event in ends), 80)

    spend(_STEPS_PER_TERM + len(given) // 50, "the working", "use P, which shows none")
    value = P(*events, given=given) if value is None else value
    return probability(names(events), value, names(given))


def _in_one_pass(work: Callable[[], R]) -> R | None:
    """None if the terms must be found one by one, where any error is met again."""
    with suppress(InapplicableError, ProbkitError):
        return within(steps_left() // 2, work)
    return None


@bounded
def chain_rule(*events: Event[W], limit: int = DEFAULT_LIMIT) -> Derivation[W]:
    """P(A1, A2, A3) = P(A1) P(A2 | A1) P(A3 | A1, A2). It stops at a factor that is 0.

    >>> from probkit import Bernoulli, iid
    >>> print(chain_rule(*[toss == 1 for toss in iid(Bernoulli("1/2"), 2)]))
    The chain rule
    1. Each event is conditioned on those before it.
         P(A1, A2) = P(A1) × P(A2 | A1) = 1/2 × 1/2 = 1/4
    """
    if not events:
        raise InputError("chain_rule needs at least one event")
    named = [_named(event, f"A{i}") for i, event in enumerate(events, 1)]
    factors: list[Term] = []
    steps: list[Step] = []
    chances = _in_one_pass(lambda: successive_chances([event._node for event in named]))
    for i, event in enumerate(named):
        factors.append(_p(event, given=named[:i], value=chances[i] if chances else None))
        if factors[-1].value == 0 and i + 1 < len(named):
            steps.append(
                Note(f"{factors[-1]} is 0, so the later factors are not defined or needed.")
            )
            break
    whole = _p(*named)
    reason = "Each event is conditioned on those before it."
    return Derivation(
        "The chain rule",
        [*steps, Equation.worked(reason, whole, Product(factors))],
        cast(W, whole.value),
    )


def _true(title: str, steps: Sequence[Step], result: Any) -> Derivation[Any]:
    """Cases may overlap at a value of a symbol, and densities may be of different dimensions."""
    holds = True
    with suppress(LimitError, UnsupportedError):  # undecided, as long formulas may be
        holds = within(steps_left() // 2, lambda: all(step.holds() for step in steps))
    if not holds:
        raise UnsupportedError(
            "the rule does not apply: its cases overlap, or their densities do not compare. Use P"
        )
    return Derivation(title, steps, result)


def _table(*nodes: Node) -> Counted | None:
    found = _in_one_pass(lambda: measure(nodes, []))
    return found if isinstance(found, Counted) else None


def _cases(partition: Partition) -> tuple[Node, dict[Any, Event[Any]]]:
    """A variable that tells which case happens, and the case at each of its values."""
    if isinstance(partition, RandomVariable):
        law = partition.distribution()
        if not isinstance(law, Finite):
            raise UnsupportedError(
                "the working lists each case, so a partition must be finite: use P"
            )
        spend(_STEPS_PER_TERM * len(law.support), "the working", "use P, which shows none")
        source = partition if partition.name else partition.named("B")
        return source._node, {value: source == value for value in law.support}
    if not isinstance(partition, Iterable):
        raise InputError("a partition is a variable or a list of events, such as [B, ~B]")
    cases = [_named(event, f"B{i}") for i, event in enumerate(partition, 1)]
    nodes = [case._node for case in cases]
    counts = _table(Apply(Linear([1] * len(nodes)), nodes))
    if counts is None or counts.rows.keys() != {(1,)}:
        _require_partition(cases)
    return Apply(Linear(range(len(nodes))), nodes), dict(enumerate(cases))


def _require_partition(cases: list[Event[Any]]) -> None:
    happening = sum_of([case.indicator for case in cases])
    for fault, how in ((happening > 1, "overlap"), (happening == 0, "leave a gap")):
        if not equivalent(chance := P(fault), 0):
            raise InputError(
                f"the events are no partition: they {how} of probability {show(chance)}"
            )


def _total(event: Event[Any], partition: Partition) -> Equation:
    which, cases = _cases(partition)
    if table := _table(event._node, which):
        parts = table.by_last()
        terms = [
            _p(event, given=[case], value=part.probability()) * _p(case, value=part.mass())
            for value, case in cases.items()
            if (part := parts.get(value))
        ]
    else:
        weights = [(case, _p(case)) for case in cases.values()]
        terms = [_p(event, given=[case]) * weight for case, weight in weights if weight.value != 0]
    return Equation.worked(
        "Add up the cases, each weighted by its probability.", _p(event), Sum(terms)
    )


@bounded
def total_probability(
    event: Event[W], partition: Partition, *, limit: int = DEFAULT_LIMIT
) -> Derivation[W]:
    """P(A) = Σ P(A | B) P(B), over a variable's values or over events of which just one happens."""
    step = _total(_named(event, "A"), partition)
    return _true("The law of total probability", [step], step.conclusion)


@bounded
def bayes_rule(
    hypothesis: Event[W],
    given: Given[W],
    partition: Partition | None = None,
    *,
    limit: int = DEFAULT_LIMIT,
) -> Derivation[W]:
    """P(A | B) = P(B | A) P(A)/P(B). P(B) is added up over A and not A, or over a partition.

    >>> from probkit import Bernoulli
    >>> sick = RandomVariable(Bernoulli("1%"), name="sick")
    >>> test = sick.then({1: Bernoulli("0.95"), 0: Bernoulli("0.05")}, name="test")
    >>> bayes_rule(sick == 1, given=test == 1).result
    Fraction(19, 118)
    """
    a = _named(hypothesis, "A")
    b = _named(all_of(given) if isinstance(given, list | tuple | set) else given, "B")
    posterior, prior = _p(a, given=[b]), _p(a)
    if P(b) == 0:
        return _true("Bayes' rule", _with_densities(a, b, posterior), posterior.value)
    if prior.value == 0:
        steps = [
            Equation.worked("What never happens stays impossible.", posterior, _p(a, b) / _p(b))
        ]
    else:
        rule = Equation.worked(
            "Turn the condition round.", posterior, _p(b, given=[a]) * prior / _p(b)
        )
        steps = [_total(b, [a, ~a] if partition is None else partition), rule]
    return _true("Bayes' rule", steps, posterior.value)


def _with_densities(a: Event[Any], b: Event[Any], posterior: Term) -> list[Step]:
    """The rule where B is the value of a continuous variable, and f is its density."""

    def density(*cases: Event[Any]) -> Term:
        jointly = measure([], [b._node], also=[case._node for case in cases]).mass()
        value = ratio(jointly, P(*cases)) if cases else jointly
        return probability(
            b.name or "", value, "".join(case.name or "" for case in cases), sign="f"
        )

    terms = [density(case) * _p(case) for case in (a, ~a) if P(case) != 0]
    turned = terms[0] / density() if P(a) != 0 else _p(a)
    return [
        Equation.worked(
            "Add up the density of what was seen over the cases.", density(), Sum(terms)
        ),
        Equation.worked("Turn the condition round.", posterior, turned),
    ]
