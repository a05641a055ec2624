"""From a graph to the joint weights of some of its nodes.

Nodes are evaluated depth first, each to a column. A node that is the only way out for its
ancestors is summed out on the spot. What remains at the end goes to variable elimination.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from probkit.budget import require, spend
from probkit.distributions.counting import Counting
from probkit.distributions.finite import Finite, Weights, merged, unified
from probkit.distributions.protocol import Distribution
from probkit.engine.finite.associative import associated
from probkit.engine.finite.columns import Column, Tables, Tuples, outer_product
from probkit.engine.finite.factors import Factor
from probkit.engine.finite.rings import (
    FEW_UNKNOWNS,
    MixedWeightsError,
    Ring,
    RingFullError,
    Weight,
    heft,
    least_common_multiple,
)
from probkit.engine.functions import indicator
from probkit.engine.gaps import Gap, Partial, Truth, is_missing, missing, with_gaps
from probkit.engine.graph import (
    ENTER,
    LEAVE,
    Apply,
    Child,
    Listed,
    Node,
    Source,
    count_uses,
    find_modules,
    walk,
)
from probkit.engine.likelihoods import Rows, likelihood_rows, observed_children
from probkit.engine.rewrite import simplified
from probkit.errors import LimitError
from probkit.numbers.conversion import as_outcome
from probkit.numbers.lazy import holds_symbolic

if TYPE_CHECKING:
    from probkit.engine.infinite.latents import Latents

R = TypeVar("R")

_FEW_FORMULAS = 30

_TOO_MANY = (
    "every outcome would be listed. Build the event from iid(...) or draw(...) with arithmetic, "
    "comparisons and count"
)


class ZeroSeenError(Exception):
    """A variable that was taken to be positive is observed at 0, so the query starts again."""


class UnreachedError(Exception):
    """A child put conditions on the symbols at a value that its parent never takes."""


class Engine(Tables):
    """The state of one query."""

    def __init__(
        self, ring: Ring, as_sets: bool, with_zero: bool, by_cdfs: bool, prunes: bool
    ) -> None:
        super().__init__()
        self.ring, self.as_sets, self._with_zero = ring, as_sets, with_zero
        self._prunes = prunes
        """Is a child left out at the values that its parent never takes?"""
        self.by_cdfs = by_cdfs
        """Do the endless operands of an extreme become one, by the product of their cdfs?"""
        self.seen: dict[Node, Any] = {}
        """The children that are only observed. `given` has those that are conditions."""
        self.given: Container[Node] = ()
        self._tables: dict[int, tuple[object, dict[Any, Weight], Weight]] = {}

    def symbolic(self) -> Latents:
        if self.latents is None:
            from probkit.engine.infinite.latents import Latents

            self.latents = Latents(self._with_zero)
        return self.latents

    def columns(
        self, targets: Sequence[Node], evidence: Sequence[Node], events: int = 0
    ) -> list[Column]:
        """The column of each target, and then of each event that the caller will require.

        The last few `events` count by their probability, even where the others are densities.
        """
        roots = simplified([*targets, *evidence], len(targets))
        moves = list(walk(roots))
        modules = find_modules(moves)
        uses = count_uses(roots, (node for move, node in moves if move == LEAVE))
        self.seen = observed_children(roots[len(targets) :], uses)
        self.given = observed_children(roots[len(targets) : len(roots) - events], uses)
        marks: dict[Node, int] = {}
        done: dict[Node, Column] = {}
        for move, node in moves:
            if move == ENTER:
                marks[node] = len(self.factors)
            elif move == LEAVE:
                parents = [done[parent] for parent in node.parents]
                if isinstance(node, Apply) and node.operation.is_associative and parents:
                    own = [parent in modules and uses[parent] == 1 for parent in node.parents]
                    column = associated(self, node.operation, parents, own, marks[node])
                else:
                    column = self._evaluated(node, parents)
                done[node] = self._alone(column, marks[node]) if node in modules else column
        return [done[root] for root in roots]

    def _alone(self, column: Column, since: int) -> Column:
        """The column as a variable with no parents: all that it came from is summed out."""
        if column.narrow is column and len(self.factors) == since + 1:
            return column
        table, scale = self.marginal(since, [column])
        rows = {values[0]: weight for values, weight in table.items() if weight != 0}
        return self.independent(list(rows), list(rows.values()), scale, column.symbolic)

    def _evaluated(self, node: Node, parents: list[Column]) -> Column:
        if isinstance(node, Source):
            return self._source(node)
        if isinstance(node, Listed):
            return self.independent(node.values, node.weights, node.scale)
        if isinstance(node, Child):
            return self._child(node, parents[0])
        assert isinstance(node, Apply)
        return self.applied(node.operation, parents)

    def table_of(self, distribution: Distribution[Any, Any]) -> tuple[dict[Any, Weight], Weight]:
        """The outcomes with their weights, and the scale. An endless family has one: a symbol."""
        if id(distribution) in self._tables:
            return self._tables[id(distribution)][1:]
        if (parts := distribution.components()) is not None:
            self.symbolic().admit(distribution)
            draws = [self.symbolic().new(x) if isinstance(x, Distribution) else x for x, _ in parts]
            return self.ring.table(Weights.of(map(as_outcome, draws), [w for _, w in parts]))
        finite = isinstance(distribution, Finite) and distribution
        if not finite or finite.table_cost() is None or self._is_long_formula(finite):
            return {self.symbolic().new(distribution): 1}, 1
        table, scale = self.ring.table(finite.weights())
        if not finite.is_rational:
            self.symbolic().admit(distribution)
        self._tables[id(distribution)] = distribution, table, scale
        return table, scale

    def _is_long_formula(self, model: Finite[Any, Any]) -> bool:
        """Masses in a continuous variable are better integrated as one formula than one by one."""
        if model.is_rational or not isinstance(model, Counting) or self.latents is None:
            return False
        return bool(self.latents.among(list(model.free_symbols))) and model.size > _FEW_FORMULAS

    def _source(self, node: Source) -> Column:
        if node.is_space and self.as_sets:
            assert isinstance(node.distribution, Finite)
            outcomes = node.distribution.weights().table
            table, scale = self.ring.table(Weights(dict.fromkeys(outcomes, 1), len(outcomes)))
        else:
            table, scale = self.table_of(node.distribution)
        spend(len(table) // 2, "a model this large", "use fewer variables")
        values, weights = list(table), list(table.values())
        even = all(type(weight) is int and weight == 1 for weight in weights)
        if node.repeat is None:
            return self.independent(values, None if even else weights, scale)
        require(len(values) ** min(node.repeat, 10_000), "this space", _TOO_MANY)
        all_weights = None if even else outer_product([weights] * node.repeat)
        return self.independent(Tuples(values, node.repeat), all_weights, scale**node.repeat)

    def _child(self, node: Child, parent: Column) -> Column:
        distinct = dict.fromkeys(parent.values)
        if len(parent.values) > 2 * len(distinct) + 8:
            parent = self.narrowed(parent)
        spend(10 * len(distinct), "this query", "give the parent fewer values")
        rows = self._tables_at(node, parent, distinct)
        scale = least_common_multiple(own for _, own in rows.values())
        places: dict[Any, int] = {}
        size = sum(len(table) for table, _ in rows.values())
        spend(size * (heft([scale]) ** 2 - 1), "this query", "give the parent fewer values")
        entries = {}
        for value, (row, own) in rows.items():
            share = scale // own
            entries[value] = [
                (places.setdefault(x, len(places)), w * share) for x, w in row.items()
            ]
        groups = list(map(entries.__getitem__, parent.values))
        spend(2 * sum(map(len, groups)), "this query", "give the parent fewer values")
        outcomes = unified(list(places))
        column = self.variable(outcomes) if len(places) != 1 else Column((), outcomes)
        keyed = zip(self.assignments(parent.scope), groups, strict=True)
        width = len(parent.scope + column.scope)
        table = {(*key, place)[:width]: weight for key, group in keyed for place, weight in group}
        self.factors.append(Factor(parent.scope + column.scope, table, scale))
        return column

    def _tables_at(self, node: Child, parent: Column, values: Collection[Any]) -> Rows:
        """The child's table at each of the parent's values."""
        never = set(values) - self.reached(parent) if self._prunes else set()
        live = [value for value in values if value not in never] if never else values
        facts = len(self.latents.known) if self.latents else 0
        rows = likelihood_rows(self, node, live) if node in self.seen else None
        rows = rows or {value: self._row(node, value, parent.symbolic) for value in live}
        is_narrower = self.latents and len(self.latents.known) > facts and not self._prunes
        if is_narrower and len(self.reached(parent)) < len(values):
            raise UnreachedError
        return rows | {value: ({}, 1) for value in never}

    def _row(self, node: Child, value: Any, symbolic: bool) -> tuple[dict[Any, Weight], Weight]:
        """The child's table at one value of the parent. Each outcome has the parent's gaps."""
        gaps: list[Gap] = []
        if type(value) is Partial:
            if is_missing(value.gaps):
                return {value: 1}, 1
            value, gaps = value.value, list(value.gaps)
        try:
            if symbolic and holds_symbolic(value):
                cases, own = node.kernel.cases(value, self.symbolic())
                gaps += own
            else:
                cases = [(True, node.kernel(value))]
        except LimitError:
            raise
        except Exception as error:
            return {missing(error): 1}, 1
        table, scale = self.table_of(cases[0][1]) if len(cases) == 1 else self._by_cases(cases)
        return {with_gaps(x, gaps): w for x, w in table.items()} if gaps else table, scale

    def _by_cases(
        self, cases: list[tuple[Truth, Distribution[Any, Any]]]
    ) -> tuple[dict[Any, Weight], Weight]:
        """One table, whose weights hold the indicators of conditions of which just one is true."""
        cases = [case for case in cases if case[0] is not False]
        switches = [self.ring.quotient(indicator(where))[0] for where, _ in cases[:-1]]
        switches.append(1 - sum(switches))  # so that they add up to 1 within a gap too
        parts = [
            (on, *self.table_of(model)) for on, (_, model) in zip(switches, cases, strict=True)
        ]
        scale = least_common_multiple(own for _, _, own in parts)
        pairs = ((x, on * w * (scale // own)) for on, table, own in parts for x, w in table.items())
        return merged(pairs), scale


def run(query: Callable[[Engine], R], as_sets: bool = False, by_cdfs: bool = False) -> R:
    """Run a query on a new engine. With `as_sets`, every outcome of a sample space counts."""
    capacity, defers, with_zero, prunes = FEW_UNKNOWNS, True, False, False
    while True:
        try:
            return query(Engine(Ring(capacity, defers), as_sets, with_zero, by_cdfs, prunes))
        except RingFullError:
            capacity *= 4
        except MixedWeightsError:
            defers = False
        except ZeroSeenError:
            with_zero = True
        except UnreachedError:
            prunes = True
