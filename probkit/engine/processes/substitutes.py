"""Each process of a query, replaced by ordinary variables that have the same joint law."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from probkit.budget import spend
from probkit.distributions.categorical import weighted
from probkit.distributions.families.geometric import Geometric
from probkit.distributions.families.negative_binomial import NegativeBinomial
from probkit.distributions.protocol import Distribution
from probkit.engine.functions import Kernel
from probkit.engine.graph import Apply, Child, Node, Reading, Source, ancestors, rebuilt
from probkit.engine.measure import measure
from probkit.engine.operations import Item, Joint, Operation
from probkit.engine.plan import InapplicableError
from probkit.engine.processes.chances import Chances
from probkit.engine.processes.features import At, Start, Tally, Threshold, Trials, is_endless
from probkit.engine.processes.horizon import Forward, Marks, has_horizon, marks_of
from probkit.engine.processes.outcomes import IF_FINITE, NEVER
from probkit.engine.processes.poisson import Arrivals, poisson_nodes
from probkit.engine.processes.product import (
    Product,
    Readings,
    is_event,
    is_listed,
    reading_of,
    readings_of,
)
from probkit.engine.relations import (
    AND,
    COMPARISONS,
    OR,
    Comparison,
    Complement,
    Endless,
    Membership,
    Relation,
)
from probkit.errors import UnsupportedError
from probkit.numbers.arithmetic import total
from probkit.numbers.lazy import has_symbols

if TYPE_CHECKING:
    from probkit.engine.processes.powers import Power

_FAR = 2000  # beyond this many steps, a family's formula is quicker than its chain


class _IfEnded(Operation):
    def function(self) -> Callable[..., Any]:
        def length(ends: bool, value: Any) -> Any:
            if not ends:
                raise UnsupportedError(f"{NEVER}, which this query does not allow for: {IF_FINITE}")
            return value

        return length


def by_process(readings: Readings) -> list[Readings]:
    groups: defaultdict[Node, Readings] = defaultdict(dict)
    for node, reading in readings.items():
        groups[reading[0]][node] = reading
    return list(groups.values())


@dataclass
class Record:
    """What was computed on the way."""

    chances: Chances = field(default_factory=Chances)
    tables: list[Forward] = field(default_factory=list)
    powers: list[Power] = field(default_factory=list)


def without_processes(
    roots: Sequence[Node],
    required: Sequence[Node],
    record: Record | None = None,
    ties: bool = False,
) -> Sequence[Node]:
    """An equivalent graph, wherever the required events hold."""
    record, nodes = record or Record(), ancestors(roots)
    spend(60 * len(nodes), "a model this large", "use fewer variables")
    new: dict[Node, Node] = {}
    if any(map(is_endless, nodes)):
        marks, experiments = marks_of(roots, required), by_process(readings_of(roots))
        for readings in filter(reads_endless_items, experiments):
            both = substituted([*roots, *required], nodes, _given_letters(readings, nodes))
            return without_processes(both[: len(roots)], both[len(roots) :], record, ties)
        for readings in experiments:
            new |= _for_waits(readings, marks, nodes, record.tables)
    groups: defaultdict[Node, list[Reading]] = defaultdict(list)
    waited = {node.parents[0] for node in nodes if is_endless(node)}
    for node in nodes:
        if isinstance(node, Reading) and node.parents[0] not in waited:
            groups[node.parents[0]].append(node)
    for process, own in groups.items():
        if isinstance(process, Trials):
            new |= _for_trials(process, own)
        elif isinstance(process, Arrivals):
            new |= poisson_nodes(process, own, nodes, roots, ties)
        elif isinstance(process, Start):
            from probkit.engine.processes.powers import state_nodes

            new |= state_nodes(process, own, nodes, record.chances, record.powers)
    return substituted(roots, nodes, new) if new else roots


def substituted(roots: Sequence[Node], nodes: list[Node], new: dict[Node, Node]) -> list[Node]:
    olds = iter(nodes)  # `rebuilt` shows each node in turn, with its new parents
    return rebuilt(roots, nodes, lambda node: new.get(next(olds), node))


def _for_trials(trials: Trials, readings: list[Reading]) -> dict[Node, Node]:
    draws = {reading.feature.end: Source(trials.distribution) for reading in readings}
    if any(map(has_symbols, draws)):
        times = list(draws)
        gaps = [a - b for i, a in enumerate(times) for b in times[:i]]
        if any(gap == 0 or (has_symbols(gap) and not gap.is_nonzero) for gap in gaps):
            raise UnsupportedError("whether these trials are the same depends on their symbols")
    return {reading: draws[reading.feature.end] for reading in readings}


def reads_endless_items(readings: Readings) -> bool:
    """Is the value of a trial read, which has too many values for a state to hold?"""
    return any(
        isinstance(process, Trials)
        and not is_listed(process.distribution)
        and isinstance(feature, At)
        and not (feature.read and (isinstance(node, Reading) or is_event(feature.read[-1])))
        for node, (process, feature) in readings.items()
    )


def _given_letters(readings: Readings, nodes: list[Node]) -> dict[Node, Node]:
    """The waits see only the letters of a trial. Given those, its value is a draw of its own."""
    trials: Any = next(iter(readings.values()))[0]
    own = [node for node in nodes if isinstance(node, Reading) and node.parents[0] is trials]
    ends = {node.feature.end for node in own if isinstance(node.feature, At)}
    if len(ends) > 1 and not all(isinstance(end, int) for end in ends):
        raise UnsupportedError(
            "of trials with endless outcomes, the one at a random time goes "
            "only with tests of the others"
        )
    reads = [read for node in own for read in getattr(node.feature.end, "reads", ())]
    reads += [n.feature.read for n in own if isinstance(n.feature, Tally) and n.feature.read]
    reads = list(dict.fromkeys(reads))
    item = Source(trials.distribution)

    def given(letters: tuple[Any, ...]) -> Distribution[Any, Any]:
        seen = (
            reading_of(
                item,
                read if x is True else (*read, Complement() if x is False else Comparison("==", x)),
            )
            for read, x in zip(reads, letters, strict=True)
        )
        return measure([item], [], also=list(seen)).stand_in_law()

    kernel = Kernel(cache(given))
    items = {
        end: Child(Apply(Joint(), [Reading(trials, At(end, read)) for read in reads]), kernel)
        for end in ends
    }
    return {node: items[node.feature.end] for node in own if isinstance(node.feature, At)}


def family_of(readings: Readings) -> Distribution[Any, Any] | None:
    """The family of a lone wait for some number of successes."""
    (process, feature), *others = readings.values()
    until: Any = feature.end
    counts = type(until) is Threshold and until.noun == "successes"
    if others or not counts or not isinstance(process, Trials) or feature.read is not None:
        return None
    first = Tally(Threshold(until.reads[0], 1, until.noun))
    product = Product({process: (process, first)}, Chances())
    p = total(p for p, state, _ in product.moves(product.start) if product.is_over(state))
    if p == 0:
        return None
    return Geometric(p) if until.goal == 1 else NegativeBinomial(until.goal, p, "trials")


def prefers_family(readings: Readings, marks: Marks) -> bool:
    node, (_, feature) = next(iter(readings.items()))
    goal = getattr(feature.end, "goal", 0)
    far = has_symbols(goal) or max(goal, marks.get(node, [0])[-1]) > _FAR
    return far and family_of(readings) is not None


def _for_waits(
    readings: Readings, marks: Marks, graph: list[Node], tables: list[Forward]
) -> dict[Node, Node]:
    from probkit.engine.processes.first_steps import FirstSteps
    from probkit.engine.processes.stages import stage_nodes

    if has_horizon(readings, marks) and not prefers_family(readings, marks):
        tables.append(Forward(readings, marks))
        return _items(Source(tables[-1].law), readings)
    nodes = list(readings)
    if (family := family_of(readings)) is not None:
        return {nodes[0]: Source(family)}
    try:
        if len(nodes) == 1:
            if (law := FirstSteps(nodes, [])).may_be_infinite():
                return _if_it_ends(nodes[0], graph)
            return {nodes[0]: Source(law.distribution())}
        if (table := FirstSteps([Apply(Joint(), nodes)], []).table()) is not None:
            return _items(Source(table), readings)
    except InapplicableError:
        pass
    return stage_nodes(readings)


def _if_it_ends(wait: Node, graph: list[Node]) -> dict[Node, Node]:
    """Whether a wait ends, and its length if it does. If not, only its tests have values."""
    from probkit.engine.processes.first_steps import FirstSteps

    finite = Apply(Endless("<", 1), [wait])
    run = FirstSteps([wait], [finite])
    ends = Source(FirstSteps([finite], []).distribution())
    if not run.run.rows and run.run.special_runs() != []:
        raise UnsupportedError("the wait ends at only some values of its symbols: use numbers")
    length = Source(run.distribution() if run.run.rows else weighted({0: 1}))
    new: dict[Node, Node] = {wait: Apply(_IfEnded(), [ends, length])}
    for node in graph:
        test, sign = node.operation, getattr(node.operation, "sign", "==")
        sides = [int(parent is wait) for parent in node.parents]
        others = ancestors(parent for parent in node.parents if parent is not wait)
        if sum(sides) != 1 or any(isinstance(other, Reading | Start) for other in others):
            continue
        if isinstance(test, Comparison | Membership | Relation | Endless):
            at_end = COMPARISONS[sign](*[*sides, getattr(test, "side", 0)][:2])
            plain = Apply(test, [length if parent is wait else parent for parent in node.parents])
            other = Apply(Complement(), [ends]) if at_end else ends
            new[node] = Apply(OR if at_end else AND, [plain, other])
    return new


def _items(joint: Node, readings: Readings) -> dict[Node, Node]:
    return {node: Apply(Item(k), [joint]) for k, node in enumerate(readings)}
